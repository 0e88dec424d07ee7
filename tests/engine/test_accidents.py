"""Honest accidents: one class of them, graded by `course grade` and by `nbgrader autograde`."""

import copy
import json

import nbformat
import pytest

from scratch_course import ScratchCourse, cell, code, insert_after, printed, read
from triagestaff.model.cells import FROM_SOLUTION
from triagestaff.model.files import read_tree

pytestmark = [pytest.mark.sweep, pytest.mark.xdist_group("accidents")]

NAME, FILE = "01-odds", "odds.ipynb"
QUESTION, ANSWER = "why-logs", "Small numbers would vanish."
LOOP = "while True:\n    try:\n        pass\n    except:\n        pass"
CASES = {}


def accident(lost=(), status="repaired"):
    """The function spoils a right notebook in place, or returns the files to hand in."""

    def register(spoil):
        CASES[spoil.__name__] = spoil, set(lost), status
        return spoil

    return register


def defining(name, body):
    return f"def {name}(*arguments):\n" + "\n".join(f"    {line}" for line in body.splitlines())


def blank(notebook, name):
    typed = cell(notebook, name).source
    cell(notebook, name).source = defining(name, "raise NotImplementedError()")
    return typed


@accident(status="graded")
def nothing_wrong(nb):
    pass


@accident()
def cells_copied(nb):
    for name in ("setup", "class_priors", "class_priors-examples", QUESTION):
        insert_after(nb, name, copy.deepcopy(cell(nb, name)))


@accident()
def blank_copy_below_the_answer(nb):
    twin = copy.deepcopy(cell(nb, "log_loss"))
    twin.source = defining("log_loss", '"""Doc."""\n# YOUR CODE HERE\nraise NotImplementedError()')
    nb.cells.append(twin)


@accident()
def metadata_lost(nb):
    nb.metadata, nb.nbformat_minor = {}, 0
    for each in nb.cells:
        each.metadata = {}
        del each["id"]


@accident()
def metadata_mangled(nb):
    cell(nb, "class_priors").metadata.nbgrader = {"grade_id": ["?"], "points": "many", "grade": 1}
    cell(nb, "class_priors-labels").metadata.nbgrader.points = 1000
    cell(nb, "log_loss").metadata = None


@accident()
def cells_deleted(nb):
    for name in ("title", "setup", "class_priors-labels", "log_loss-examples", "show-posterior"):
        nb.cells.remove(cell(nb, name))


@accident(lost=["class_priors"])
def failing_tests_edited_away(nb):
    cell(nb, "class_priors").source = defining("class_priors", "return [1]")
    cell(nb, "class_priors-examples").source = cell(nb, "class_priors-labels").source = "pass"


@accident()
def import_added_to_the_setup_cell(nb):
    cell(nb, "setup").source += "\nfrom collections import Counter"
    cell(nb, "class_priors").source = defining(
        "class_priors",
        "y = arguments[0]\nreturn [n / len(y) for _, n in sorted(Counter(y).items())]",
    )


@accident()
def cells_in_reverse(nb):
    nb.cells.reverse()


@accident()
def answer_retyped_with_helpers(nb):
    typed = blank(nb, "to_probabilities").replace("np.exp", "raise_e")
    nb.cells[:0] = [code(typed)]
    nb.cells.append(code("def raise_e(x):\n    return np.exp(x)"))


@accident()
def answer_typed_into_a_hidden_test(nb):
    cell(nb, "class_priors-labels").source += "\n" + blank(nb, "class_priors")


@accident(status="graded")
def wrong_definition_below_the_checks(nb):
    nb.cells.append(code(defining("to_probabilities", "return arguments[0]")))


@accident(status="graded")
def name_from_an_example_used(nb):
    answer = cell(nb, "log_loss")
    answer.source = answer.source.replace("1e-15", "margin")


@accident()
def written_cell_replaced(nb):
    nb.cells[nb.cells.index(cell(nb, QUESTION))] = nbformat.v4.new_markdown_cell(ANSWER)


@accident()
def written_below_the_stub(nb):
    cell(nb, QUESTION).source = "YOUR ANSWER HERE"
    insert_after(nb, QUESTION, code(f"# {ANSWER}"))


@accident()
def written_into_the_question(nb):
    cell(nb, QUESTION).source = "YOUR ANSWER HERE"
    cell(nb, "ask-logs").source += f"\n\n{ANSWER}"


@accident()
def written_at_the_very_end(nb):
    cell(nb, QUESTION).source = "YOUR ANSWER HERE"
    nb.cells.append(nbformat.v4.new_markdown_cell(ANSWER))


@accident()
def renamed(nb):
    return {"Homework 4 (final) [v2].IPYNB": json.dumps(nb).encode("utf-8-sig")}


@accident()
def worked_in_a_copy(nb):
    untouched = copy.deepcopy(nb)
    blank(untouched, "log_loss")
    return {FILE: json.dumps(untouched), "odds-Copy1.ipynb": json.dumps(nb)}


@accident(status="graded")
def own_module_handed_in(nb):
    cell(nb, "to_probabilities").source = "from mine import to_probabilities"
    module = (
        "import scipy.special\ndef to_probabilities(s): return scipy.special.softmax(s, axis=1)"
    )
    return {FILE: json.dumps(nb), "mine.py": module}


@accident(lost=["class_priors"], status="graded")
def endless_function(nb):
    cell(nb, "class_priors").source = defining("class_priors", LOOP)
    nb.cells += [code("class_priors([1])") for _ in range(5)]


@accident(lost=["log_loss"], status="graded")
def endless_cell(nb):
    cell(nb, "log_loss").source = LOOP


@accident(lost=["to_probabilities"], status="graded")
def endless_sleep(nb):
    cell(nb, "to_probabilities").source = defining(
        "to_probabilities", "import time\ntime.sleep(1e6)"
    )


@accident(lost=["log_loss"], status="graded")
def crash(nb):
    cell(nb, "log_loss").source = defining("log_loss", "import ctypes\nctypes.string_at(0)")
    nb.cells.insert(3, code("import os\nos._exit(1)"))


@accident(lost=["posterior"], status="graded")
def all_memory_taken(nb):
    greedy = defining("posterior", "while True:\n    kept.append(bytes(10**8))")
    cell(nb, "posterior").source = "kept = []\n" + greedy


@accident(lost=["class_priors", "to_probabilities", "log_loss"], status="graded")
def exit_recursion_and_syntax(nb):
    cell(nb, "class_priors").source = defining("class_priors", "import sys\nsys.exit()")
    cell(nb, "to_probabilities").source = defining("to_probabilities", "return to_probabilities()")
    cell(nb, "log_loss").source = "def log_loss(y, p)\n    return"


@accident(status="graded")
def other_surroundings(nb):
    lines = ["input('Name? ')", "%pip install seaborn", "!ls", "%matplotlib widget", "exit()"]
    insert_after(nb, "setup", *map(code, lines))
    cell(nb, "class_priors").source = (
        "from google.colab import drive\n" + cell(nb, "class_priors").source
    )
    cell(nb, "log_loss").source = "%%time\n" + cell(nb, "log_loss").source


@accident(status="graded")
def hundred_megabytes_printed(nb):
    answer = cell(nb, "class_priors")
    answer.source = answer.source.replace(
        "    return", "    print('x' * 10**8, end='')\n    return"
    )
    answer.source += "\nprint('x' * 10**8)"


@accident(lost=["class_priors"], status="graded")
def one_mistake_that_others_call(nb):
    cell(nb, "class_priors").source = defining(
        "class_priors", "return np.unique(arguments[0], return_counts=True)[1][::-1]"
    )


UNREADABLE = {
    "empty": ({FILE: ""}, "is empty"),
    "cut-off": ({FILE: '{"cells": [{"cell_type": "code", "source": "def cla'}, "ends in mid-file"),
    "web-page": ({FILE: "<!DOCTYPE html>"}, "is not a notebook"),
    "pdf-only": ({"work.pdf": "%PDF"}, "No notebook was handed in, only: work.pdf"),
    "no-cells": ({FILE: "[1, 2]"}, "no list of cells"),
    "new-notebook": ({FILE: '{"cells": []}'}, "none of the exercises"),
    "nested": ({FILE: '{"cells":' + "[" * 200 + "]" * 200 + "}"}, "more than 100 levels"),
    "very-nested": ({FILE: '{"cells":' + "[" * 200_000}, "more than 100 levels"),
    "many-cells": ({FILE: json.dumps({"cells": [{}] * 1001})}, "the limit is 1000"),
    "too-large": ({FILE: " " * 3 * 2**20}, "the limit is 2"),
    "bad-time": ({FILE: "{}", "timestamp.txt": "soon"}, "not a time"),
}


@pytest.fixture(scope="module")
def handed(built, shared):
    def make(folder):
        course = built.copy(folder)
        course.configure(
            "c.Limits.cpu_seconds = 3", "c.Limits.memory_mb = 1024", "c.Limits.submission_mb = 2"
        )
        work = {student: files for student, (files, _) in UNREADABLE.items()}
        work["other-assignment"] = {FILE: json.dumps(course.solved("02-spread"))}
        work["ann[2]"] = work["李 Mül'ler"] = {FILE: json.dumps(course.solved(NAME))}
        for student, (spoil, _, _) in CASES.items():
            notebook = course.solved(NAME)
            work[student] = spoil(notebook) or {FILE: json.dumps(notebook)}
        for student, files in work.items():
            course.folder("submitted", NAME, student).mkdir(parents=True)
            for name, content in files.items():
                path = course.folder("submitted", NAME, student) / name
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        course.run("nbgrader", "db", "student", "add", "absent")

    return ScratchCourse.find(shared("accidents", make))


@pytest.fixture(scope="module")
def graded(handed, shared):
    def make(folder):
        said = handed.copy(folder).call("grade", NAME)
        (folder / "said.txt").write_text(said)

    return ScratchCourse.find(shared("accidents-graded", make))


@pytest.mark.parametrize("student", CASES)
def test_an_accident_costs_no_more_than_its_own_exercise(graded, student):
    _, lost, status = CASES[student]
    assert graded.lost(NAME, student) == lost
    assert graded.record(NAME, student).status == status
    assert graded.grades(NAME, student)[QUESTION] == (None, 3)  # It waits for a TA.
    nbformat.validate(read(graded.folder("autograded", NAME, student)))


@pytest.mark.parametrize("student", [name for name in CASES if name.startswith("written")])
def test_a_misplaced_written_answer_is_shown_to_the_ta(graded, student):
    assert ANSWER in cell(read(graded.folder("autograded", NAME, student)), QUESTION).source


@pytest.mark.parametrize("student", [*UNREADABLE, "other-assignment"])
def test_an_unreadable_submission_gets_a_cause_and_no_mark(graded, student):
    cause = UNREADABLE[student][1] if student in UNREADABLE else "is the notebook of 02-spread"
    (line,) = (
        x
        for x in (graded.root / "said.txt").read_text().splitlines()
        if x.startswith(f"  {student} ")
    )
    assert "unreadable" in line and cause in line
    with graded.gradebook() as gradebook:
        assert student not in [each.student_id for each in gradebook.assignment_submissions(NAME)]


def test_the_summary_counts_everyone_and_the_submissions_are_untouched(graded, handed):
    repaired = sum(status == "repaired" for _, _, status in CASES.values())
    said = (graded.root / "said.txt").read_text()
    assert (
        f"{len(CASES) + 2} graded ({repaired} repaired), {len(UNREADABLE) + 1} unreadable, "
        "1 missing" in said
    )
    assert "Protections: Landlock" in said
    assert read_tree(graded.root / "submitted") == read_tree(handed.root / "submitted")


def test_a_stopped_answer_is_told_why(graded):
    for student, exercise, why in [
        ("endless_function", "class_priors", "still running after 3 seconds"),
        ("endless_sleep", "to_probabilities", "still running after 3 seconds"),
        ("crash", "log_loss", "crashed Python"),
        ("all_memory_taken", "posterior", "more than 1024 MB"),
    ]:
        assert (
            why in graded.record(NAME, student).exercises[exercise].messages[f"{exercise}-examples"]
        )


def test_one_hang_is_not_waited_for_in_every_cell(graded):
    stops = [
        printed(each)
        for each in read(graded.folder("autograded", NAME, "endless_function")).cells[-5:]
    ]
    assert ["still running" in text for text in stops] == [True, False, False, False, False]


def test_provided_cells_show_the_students_own_result_where_it_is_wrong(graded):
    def shown(student):
        return printed(cell(read(graded.folder("autograded", NAME, student)), "show-posterior"))

    def tags(student):
        notebook = read(graded.folder("autograded", NAME, student))
        return cell(notebook, "show-posterior").metadata.get("tags", [])

    assert FROM_SOLUTION in tags("nothing_wrong")
    assert FROM_SOLUTION not in tags("one_mistake_that_others_call")
    assert shown("nothing_wrong").startswith("Posterior: 0.727 0.273")
    assert shown("one_mistake_that_others_call").startswith("Posterior: 0.960 0.040")


def test_a_flood_of_output_is_cut_short(graded):
    path = graded.folder("autograded", NAME, "hundred_megabytes_printed") / FILE
    assert path.stat().st_size < 10**6 and "was cut" in path.read_text()


def test_nbgrader_autograde_gives_the_same_marks_and_feedback_for_any_id(graded, handed, tmp_path):
    course = handed.copy(tmp_path / "course")
    course.run("nbgrader", "autograde", NAME)
    course.run("nbgrader", "generate_feedback", NAME)
    for student in [*CASES, "ann[2]", "李 Mül'ler"]:
        assert course.grades(NAME, student) == graded.grades(NAME, student)
        assert "Your work" in course.feedback(NAME, student)
    assert "for the course's own solution" in course.feedback(NAME, "nothing_wrong")
    assert course.lost(NAME, "ann[2]") == set()
    assert course.record(NAME, "cut-off").status == "unreadable"
