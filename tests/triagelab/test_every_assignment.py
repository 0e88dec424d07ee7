"""Each assignment through nbgrader's own commands, with every mistake and every right answer."""

import html
import itertools
import re
import shutil
from collections import defaultdict

import pytest

from lesson_code import open_ended, right_answers, swept
from scratch_course import ASSIGNMENTS, REPOSITORY, ScratchCourse, cell, read
from triagestaff.commands.simulated import filled_in, samples
from triagestaff.model.cells import HIDDEN_TESTS
from triagestaff.model.files import read_tree
from triagestaff.model.variants import mistakes


def dealt(variants, prefix):
    """Students of whom the n-th has each exercise's n-th variant."""
    students, seen = defaultdict(list), defaultdict(int)
    for variant in variants:
        students[f"{prefix}{seen[variant.exercise]}"].append(variant)
        seen[variant.exercise] += 1
    return students


@pytest.fixture(scope="module", params=swept())
def name(request):
    return request.param


@pytest.fixture(scope="module")
def graded(built_lesson, shared, name):
    built = built_lesson(name)

    def make(folder):
        course, assignment = built.copy(folder), ASSIGNMENTS[name]
        for student in samples(assignment):
            committed = REPOSITORY / "submitted" / student / name
            shutil.copytree(committed, course.folder("submitted", name, student))
        course.hand_in(name, "solution", read(course.folder("solution", name)))
        course.hand_in(name, "untouched", read(course.folder("release", name)))
        for student, variants in (
            dealt(mistakes(assignment), "wrong") | dealt(right_answers(name), "right")
        ).items():
            course.hand_in(
                name, student, course.solved(name, **{v.exercise: v.cell for v in variants})
            )
        if name == "02-knn":  # `course build` has run the same converter on the others.
            course.run("nbgrader", "generate_assignment", name, "--force")
            assert read_tree(course.folder("release", name)) == read_tree(
                built.folder("release", name)
            )
        course.run("nbgrader", "autograde", name, "--force", fresh=True)
        course.run("nbgrader", "generate_feedback", name)

    return ScratchCourse.find(shared(f"graded-{name}", make))


def text_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", page)).split())


def test_the_solution_earns_every_automatic_point_and_the_release_none(graded, name):
    assert graded.lost(name, "solution") == set()
    assert {score for score, _ in graded.grades(name, "untouched").values()} == {0}
    assert graded.record(name, "untouched").repairs == []
    assert "<h3>Not attempted</h3>" in graded.feedback(name, "untouched")


def test_validate_tells_the_two_apart(graded, name, tmp_path):
    file_name = ASSIGNMENTS[name].file_name
    solved = shutil.copytree(graded.folder("release", name), tmp_path / name) / "solved.ipynb"
    shutil.copy(graded.folder("submitted", name, "sample-strong") / file_name, solved)
    said = graded.run("nbgrader", "validate", solved, solved.with_name(file_name))
    _, on_solved, on_blank = said.split("Validating '")
    assert "Success!" in on_solved
    assert "VALIDATION FAILED" in on_blank and "not attempted yet" in on_blank


def test_every_mistake_loses_points_and_gets_its_own_sentence(graded, name):
    catalogue = mistakes(ASSIGNMENTS[name])
    for student, made in dealt(catalogue, "wrong").items():
        assert graded.lost(name, student) == {mistake.exercise for mistake in made}
        exercises = graded.record(name, student).exercises
        assert {(e, m) for e in exercises for m in exercises[e].mistakes} == {
            (m.exercise, m.name) for m in made
        }
        page = text_of(graded.feedback(name, student))
        for mistake in made:
            assert mistake.sentence.replace("`", "") in page
            if ASSIGNMENTS[name].exercises[mistake.exercise].code.classes:
                assert re.search(rf"✗ obj\.[^✗]* after: obj = {mistake.exercise}\(", page)
            elif ASSIGNMENTS[name].exercises[mistake.exercise].is_choice:
                assert f"✗ {mistake.exercise}: you chose" in page
            elif mistake.exercise in open_ended(ASSIGNMENTS[name]):
                assert re.search(rf"✗ {mistake.exercise} (returned|needs) ", page)
            else:
                assert f"✗ {mistake.exercise}(" in page


def test_every_right_answer_gets_full_marks_and_no_diagnosis(graded, name):
    for student in dealt(right_answers(name), "right"):
        assert graded.lost(name, student) == set()
        assert graded.record(name, student).exercises == {}


def test_feedback_shows_no_hidden_test_mark_scheme_or_solution(graded, name):
    assignment = ASSIGNMENTS[name]
    released = " ".join(
        " ".join(c.source for c in read(graded.folder("release", name)).cells).split()
    )
    secret = [
        line
        for test in assignment.tests
        for part in HIDDEN_TESTS.findall(test.source)
        for line in part.splitlines()
    ]
    secret += [item for question in assignment.questions for _, item in question.items]
    solutions = [
        line
        for exercise in assignment.exercises.values()
        for line in exercise.reference.splitlines()
    ]
    solutions += [question.model_answer[:60] for question in assignment.questions]
    for student, lines in {
        "wrong0": secret,
        "wrong1": secret,
        "untouched": secret + solutions,
    }.items():
        page = text_of(graded.feedback(name, student))
        own = " ".join(
            " ".join(
                c.source for c in read(graded.folder("submitted", name, student)).cells
            ).split()
        )
        for line in (" ".join(line.split()) for line in lines):
            assert len(line) < 15 or line in released or line in own or line not in page


def test_the_sample_students_and_their_results_are_up_to_date(graded, name):
    totals = []
    for student, work in samples(ASSIGNMENTS[name]).items():
        fresh = filled_in(graded, ASSIGNMENTS[name], work.answers(ASSIGNMENTS[name]))
        assert read(REPOSITORY / "submitted" / student / name) == fresh
        committed = REPOSITORY / "autograded" / student / name
        now = graded.folder("autograded", name, student)
        assert [c.source for c in read(committed).cells] == [c.source for c in read(now).cells]
        scores = graded.record(name, student).scores
        assert type(graded.record(name, student)).read(committed).scores == scores
        totals.append(sum(filter(None, scores.values())))
    strong, middling, barely_started = totals
    assert strong > middling > barely_started > 0


def test_each_picture_is_shown_or_fails_for_the_students_own_reason(graded, name):
    def shows(found, kind):
        return any(kind in (out.get("ename"), *out.get("data", {})) for out in found.outputs)

    solution = read(graded.folder("solution", name))
    for student in ["sample-middling", *dealt(mistakes(ASSIGNMENTS[name]), "wrong")]:
        notebook, failed = read(graded.folder("autograded", name, student)), False
        for ours in (each for each in solution.cells if each.id.startswith("show-")):
            theirs = cell(notebook, ours.id)
            assert failed or not shows(theirs, "NameError"), (student, ours.id)
            fails = any(out.output_type == "error" for out in theirs.outputs)
            assert fails or shows(theirs, "image/png") == shows(ours, "image/png")
            failed |= fails


def test_no_result_shows_a_path_of_the_grading_machine(graded, name):
    results = [graded.root.glob(f"{step}/*/{name}/*") for step in ("autograded", "feedback")]
    results += [REPOSITORY.glob(f"{step}/{name}/*.ipynb") for step in ("autograded/*", "solutions")]
    for path in itertools.chain(*results):
        text = path.read_text("utf-8")
        assert not re.search(r"site-packages|/src/triage|/tmp/(course|ipykernel)", text), path
