"""A plain assignment through the commands, with an instructor's own settings."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import nbgrader
import pytest
from nbformat import v4, write

from plain_course import (
    STOCK,
    answer,
    by_stock_nbgrader,
    check,
    function,
    hand_in,
    handout,
    hidden,
    in_gradebook,
    question,
    task,
    write_source,
)
from scratch_course import ScratchCourse, cell, code, records
from term_course import collect, exported
from triagestaff.pages.marking.marking_data import Marking

NAME = "ps1"
CELLS = [function("double", "2 * x"), hidden("t", "assert double(7) == 14", 3)]
RIGHT, WRONG = "def double(x):\n    return x + x", "def double(x):\n    return x"
OWN_STEPS = """
from nbgrader.api import Gradebook
from nbgrader.preprocessors import NbGraderPreprocessor

class Seed(NbGraderPreprocessor):
    def preprocess(self, nb, resources):
        from nbformat.v4 import new_code_cell
        nb.cells.insert(0, new_code_cell(f"WHO = {resources['nbgrader']['student']!r}"))
        return nb, resources

class Forgive(NbGraderPreprocessor):
    def preprocess_cell(self, cell, resources, index):
        if cell.cell_type == "code":
            cell.outputs = [o for o in cell.outputs if o.get("ename") != "KeyError"]
        return cell, resources

class Cap(NbGraderPreprocessor):
    def preprocess(self, nb, resources):
        about = resources["nbgrader"]
        with Gradebook(about["db_url"], "triage") as gradebook:
            where = about["notebook"], about["assignment"], about["student"]
            grade = gradebook.find_grade("t", *where)
            grade.auto_score = min(grade.auto_score, 1.5)
            gradebook.db.commit()
        return nb, resources

class Stricter(NbGraderPreprocessor):
    def preprocess_cell(self, cell, resources, index):
        cell.source = cell.source.replace("True  # ANYTHING", "double(1) == 2")
        return cell, resources

def note(assignment, student, notebooks):
    with open("hooks.txt", "a") as file:
        print(assignment, len(notebooks), file=file)
"""


def built(course, cells=CELLS, **more):
    write_source(course.folder("source", NAME), ps1=cells, **more)
    return course.call("build", NAME)


def submit(course, student, **answers):
    hand_in(course, NAME, student, ps1=handout(course, NAME, NAME, **answers))


@pytest.mark.sweep
def test_own_preprocessors_hooks_and_header_work_as_under_nbgrader(course):
    (course.root / "own_steps.py").write_text(OWN_STEPS)
    header = [answer("name", "NAME = 'Me'"), check("named", "assert NAME")]
    write(v4.new_notebook(cells=header), course.root / "header.ipynb")
    course.configure(
        "import sys; sys.path.insert(0, str(root))",
        "c.IncludeHeaderFooter.header = 'header.ipynb'",
        "c.GenerateAssignment.preprocessors.insert(2, 'own_steps.Stricter')",
        "c.Autograde.sanitize_preprocessors.append('own_steps.Seed')",
        "c.Autograde.autograde_preprocessors.insert(1, 'own_steps.Forgive')",
        "c.Autograde.autograde_preprocessors.append('own_steps.Cap')",
        "c.Autograde.pre_convert_hook = c.Autograde.post_convert_hook = 'own_steps.note'",
        "c.IgnorePattern.enabled, c.IgnorePattern.pattern = True, 'harmless'",
        "c.Autograde.exclude_overwriting = {'ps1': ['mine.py']}",
    )
    source = course.folder("source", NAME)
    more = {
        "seeded": "assert globals().get('WHO') != 'bo'",
        "changed": "assert True  # ANYTHING",
        "files": "import mine, ours\nassert (mine.N, ours.N) in [(1, 1), (2, 1)]\nmine.N / 2",
    }
    write_source(source, ps1=[*CELLS, *(check(*each) for each in more.items())])
    for module in ("mine.py", "ours.py"):
        (source / module).write_text("N = 1")
    course.run("course", "build", NAME)
    noisy = "import sys\ndef double(x):\n    print('harmless', file=sys.stderr)\n    return 2 * x"
    for student, double in {"ann": noisy, "bo": WRONG, "cy": "def double(x): {}[x]"}.items():
        submit(course, student, double=double, name="NAME = 'x'" * (student != "bo"))
        for module in ("mine.py", "ours.py"):
            edited = f"N = {2 if student == 'ann' else 1}"
            (course.folder("submitted", NAME, student) / module).write_text(edited)

    expected = by_stock_nbgrader(course, NAME)
    assert [expected[s, NAME, "t"][0] for s in ("ann", "bo", "cy")] == [1.5, 0, 1.5]
    course.run("course", "grade", NAME)
    assert in_gradebook(course, NAME) == expected
    assert (course.root / "hooks.txt").read_text() == "ps1 1\n" * 6
    assert "3 unchanged" in course.run("nbgrader", "autograde", NAME)

    (course.root / "own_steps.py").write_text(OWN_STEPS.replace("1.5", "1 / 0"))
    assert "Your own Cap failed" in course.run("course", "grade", NAME, ok=False)
    assert "0 marks" in course.run("course", "export", NAME, "--out", "marks.csv")
    assert "own preprocessor Seed" in course.run(
        "course", "gradescope", NAME, "--out", "a.zip", ok=False
    )


def test_an_executor_of_ones_own_is_refused_by_name(course):
    built(course)
    submit(course, "s", double=RIGHT)
    course.configure(
        "from nbgrader.preprocessors import Execute\nclass Mine(Execute): pass",
        "c.Autograde.autograde_preprocessors = [Mine]",
    )
    assert "Mine would run students' code unconfined" in course.call("grade", NAME, ok=False)


@pytest.mark.sweep
@pytest.mark.parametrize("own_settings", [False, True])
def test_autotest_lines_grade_as_the_tests_that_the_build_made(course, own_settings):
    guide = Path(nbgrader.__file__).parent / "docs" / "source" / "user_guide"
    shutil.copy(guide / "autotests.yml", course.root)
    if not own_settings:  # as an instructor who comes from nbgrader has them
        (course.root / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'triage'")
    built(course, [CELLS[0], check("t", "### AUTOTEST double(7)", 3)])
    submit(course, "ann", double=RIGHT), submit(course, "bo", double=WRONG)
    course.call("grade", NAME)
    assert exported(course, NAME) == {"ann": 3, "bo": 0}
    shutil.rmtree(course.root / ".course")
    assert "course build" in course.call("grade", NAME, ok=False)


def test_an_edited_test_gives_no_mark_until_it_is_built_and_graded(course):
    built(course, [CELLS[0], hidden("t", "assert type(double(7)) is int", 3)])
    submit(course, "s", double="def double(x):\n    return x * 2.0")
    course.call("grade", NAME)
    assert exported(course, NAME) == {"s": 0}
    write_source(course.folder("source", NAME), ps1=CELLS)
    assert "disagree about t" in course.call("grade", NAME, ok=False)
    assert exported(course, NAME) == {"s": "not graded yet"}
    course.call("build", NAME), course.call("grade", NAME)
    assert exported(course, NAME) == {"s": 3}


def test_a_reference_that_needs_what_students_code_cannot_have_stops_the_grading(course, tmp_path):
    (tmp_path / "two.txt").write_text("2")
    reads = code(f"TWO = int(open({str(tmp_path / 'two.txt')!r}).read())")
    said = built(course, [reads, function("double", "TWO * x"), CELLS[1]])
    assert "cannot be graded here" in said and "PermissionError" in said
    submit(course, "s", double=RIGHT)
    assert "c.Limits.readable" in course.call("grade", NAME, ok=False)


def test_a_source_with_no_solutions_and_its_authors_own_kernel_is_graded(course):
    kernel = {"name": "conda-root-py", "display_name": "Python [Root]", "language": "python"}
    built(course, [function("double", "None"), CELLS[1]], kernel=kernel)
    submit(course, "s", double=RIGHT)
    course.call("grade", NAME)
    assert exported(course, NAME) == {"s": 3}


def test_last_weeks_notebook_is_known_though_its_ids_are_the_same(course):
    for name, body in (("ps0", "-x"), (NAME, "2 * x")):
        asked = v4.new_markdown_cell(f"Work out {body}.")
        tests = check("t", f"assert f(1) == (lambda x: {body})(1)")
        write_source(course.folder("source", name), ps1=[asked, function("f", body), tests])
        course.run("nbgrader", "generate_assignment", name)
    hand_in(course, NAME, "s", ps1=handout(course, "ps0", NAME, f="f = lambda x: -x"))
    assert "is the notebook of ps0" in course.call("grade", NAME)


@pytest.mark.sweep
def test_a_week_of_two_notebooks_that_share_their_ids(course):
    (course.root / "course.toml").write_text('attempts = "best"')
    cells = [*CELLS, question("why")]
    built(course, cells, more=[v4.new_markdown_cell("Part two"), *cells, task("draw")])

    def upload(number, first, *added):
        one = handout(course, NAME, NAME, double=first, why="One.")
        two = handout(course, NAME, "more", double=RIGHT, why="Two.")
        two.cells += added
        files = {f"ann_1_{number}1_a.ipynb": one, f"ann_1_{number}2_b.ipynb": two}
        collect(course, {entry: json.dumps(nb) for entry, nb in files.items()}, name=NAME)
        course.call("grade", NAME)

    upload(1, RIGHT, code("print('my drawing')"))
    upload(2, WRONG)
    with course.gradebook() as gradebook:
        marking, seen = Marking(course, course.assignment(NAME), gradebook), []
        for each, score in zip(marking.assignment.questions, (0.5, 2, 1), strict=True):
            (work,) = marking.progress(each)["waiting"]
            seen.append((shown := marking.answer(each, work))["html"])
            marking.mark(each, work, {"score": score, "version": shown["version"]})
        (test,) = marking.tests(work)["tests"]
        marking.override(work, test | {"test": test["id"], "score": 2.5, "reason": "Untidy."})
    assert all(text in html for text, html in zip(("Two.", "drawing", "One."), seen, strict=True))
    assert exported(course, NAME) == {"1": 9}
    course.call("report", NAME)
    (packed,) = (archive := zipfile.ZipFile(course.root / f"{NAME}-feedback.zip")).namelist()
    told = archive.read(packed).decode()
    assert "Untidy." in told and "3.5 of 5 points" in told and "5.5 of 7 points" in told


@pytest.mark.sweep
@pytest.mark.parametrize("language", ["python", "R"])
def test_marks_from_stock_nbgrader_are_kept(course, language):
    built(course, [*CELLS, question("why")])
    for student in ("ann", "bo"):
        submit(course, student, double=RIGHT, why="First words.")
    stock = course.copy(course.root.with_name("stock"))
    stock.configure(STOCK)
    stock.run("nbgrader", "autograde", NAME, fresh=True)
    shutil.copy(course.root / "nbgrader_config.py", stock.root)
    course = ScratchCourse.find(stock.root)
    for student in ("ann", "bo"):
        course.mark(NAME, student, "why", 1.5)
    if language == "R":
        course.edit_source(NAME, lambda nb: nb.metadata.kernelspec.update(language="R"))
        assert "needs a kernel for R" in course.call("grade", NAME, ok=False)
        assert exported(course, NAME) == {"ann": 4.5, "bo": 4.5}
        return
    changed = handout(course, NAME, NAME, double=RIGHT)
    cell(changed, "why").source = "Other words."
    hand_in(course, NAME, "bo", ps1=changed)
    course.call("grade", NAME)
    assert exported(course, NAME) == {"ann": 4.5, "bo": "not fully marked"}


def test_a_test_that_follows_no_exercise_can_be_overridden_with_a_reason(course):
    built(
        course,
        [question("code", make=v4.new_code_cell, source="x = 1"), check("t", "assert x == 1", 3)],
    )
    submit(course, "s", code="x = 2")
    course.call("grade", NAME)
    course.mark(NAME, "s", "code", 1)
    with course.gradebook() as gradebook:
        marking = Marking(course, course.assignment(NAME), gradebook)
        work = gradebook.find_submission_notebook(NAME, NAME, "s").id
        sent = marking.tests(work)["tests"][0] | {"test": "t", "score": 2, "reason": "Close."}
        assert marking.override(work, sent)["tests"][0]["reason"] == "Close."
        assert "Close." in marking.feedback(work)
    assert exported(course, NAME) == {"s": 3}
    submit(course, "s", code="x = 3")
    course.call("grade", NAME)
    course.mark(NAME, "s", "code", 1)
    assert exported(course, NAME) == {"s": "not fully marked"}


def test_a_second_notebook_that_comes_late_is_a_late_attempt(course):
    rules = 'timezone = "UTC"\n[late]\npercent_per_day = 10\n[assignments.ps1]\ndue = 2026-10-01'
    built(course, more=[function("half", "x / 2"), hidden("h", "assert half(2) == 1", 7)])
    (course.root / "course.toml").write_text(rules)
    answers = {"double": RIGHT, "half": "half = lambda x: x / 2"}
    for name, day in ((NAME, "01"), ("more", "03")):
        files = {f"ann/{name}.ipynb": json.dumps(handout(course, NAME, name, **answers))}
        collect(course, files, name=NAME, at=f"2026-10-{day} 12:00")
    course.call("grade", NAME)
    assert exported(course, NAME) == {"ann": 8}


@pytest.mark.sweep
def test_notebooks_can_be_added_renamed_and_removed_after_marking(course):
    def after_building(total):
        course.call("build", NAME), course.call("grade", NAME)
        course.call("export", NAME, "--out", "marks.csv")
        row = records(course.root / "marks.csv", "student_id")["s"]
        assert (row["score"], row["max_score"]) == ("4.5", total)

    built(course, [*CELLS, question("why")])
    submit(course, "s", double=RIGHT, why="Words.")
    course.call("grade", NAME)
    course.mark(NAME, "s", "why", 1.5)
    source = course.folder("source", NAME)
    shutil.copy(source / "ps1.ipynb", source / "ps1-Copy1.ipynb")
    assert "ps1-Copy1.ipynb is a copy of ps1.ipynb" in course.call("build", NAME, ok=False)
    (source / "ps1-Copy1.ipynb").unlink()
    write_source(source, more=[function("half", "x / 2"), hidden("h", "assert half(2) == 1")])
    write_source(source, lecture=[code("1 + 1")])
    after_building("6")
    assert "more.ipynb was not handed in" in course.call("grade", NAME)
    assert len(zipfile.ZipFile(course.root / f"{NAME}-feedback.zip").namelist()) == 2
    (source / "ps1.ipynb").rename(source / "first.ipynb")
    (source / "more.ipynb").unlink()
    after_building("5")
    course.run("nbgrader", "generate_feedback", NAME)
    (source / "first.ipynb").unlink()
    assert "no longer count" in course.call("build", NAME)


def test_feedback_and_the_report_read_well_for_a_notebook_made_in_the_side_panel(course):
    cells = [
        v4.new_markdown_cell('<div class="alert">Work <b>alone</b>.<script>go()</script></div>'),
        answer("cell-0123456789abcdef", RIGHT),
        check("cell-fedcba9876543210", "assert double(1) == 2", 0),
        CELLS[1],
    ]
    built(course, cells)
    submit(course, "s", **{"cell-0123456789abcdef": WRONG})
    course.call("grade", NAME), course.call("report", NAME)
    course.run("nbgrader", "generate_feedback", NAME)
    page = course.feedback(NAME, "s")
    assert "Work <b>alone</b>." in page and "go()" not in page
    assert ">Exercise 1<" in page and re.search(r"Test 1</span>[^✓]*?✗ 0 / 0", page)
    assert "mistakes.py" not in (course.root / "reports" / f"{NAME}.html").read_text()
