"""What grading in place does with a notebook that is not intact, and what it tells the student."""

import copy
import json

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from traitlets.config import Config

from landlock import needs_confinement
from plain_course import (
    check,
    function,
    hidden,
    locked,
    question,
    result_of,
    task,
    typed_into,
    write_source,
)
from scratch_course import cell, code, insert_after, printed
from triagestaff.model.assignment import Assignment
from triagestaff.model.errors import CourseError

CELLS = [
    new_markdown_cell("# Two functions"),
    new_code_cell("import math"),
    locked("given", "RATE = 2"),
    function("double", "RATE * x"),
    check("double-shown", "assert double(2) == 4"),
    hidden("double-hidden", "assert double(31) == 62, 'wanted 62'"),
    function("root", "math.sqrt(x)"),
    hidden("root-hidden", "assert root(9) == 3"),
    new_markdown_cell("Why does it work?"),
    question("why"),
]
RIGHT = {
    "double": "def double(x):\n    return RATE * x",
    "root": "def root(x):\n    return math.sqrt(x)",
    "why": "Because.",
}
WORKER_WARNS = (
    "import multiprocessing, warnings\n"
    "    (worker := multiprocessing.Process(target=warnings.warn, args='?')).start()\n"
    "    return worker.join() or 3"
)
FULL = {"double-shown": 1, "double-hidden": 1, "root-hidden": 1, "why": None}


@pytest.fixture(params=[False, True], ids=["4.5", "4.2"])
def source(request, tmp_path):
    return write_source(tmp_path / "ps1", request.param, ps1=CELLS)


@pytest.fixture
def plain(tmp_path):
    write_source(tmp_path / "ps1", ps1=CELLS)
    return Assignment(tmp_path / "ps1", Config(Limits={"cpu_seconds": 1, "memory_mb": 500}))


def graded(assignment, change=lambda _: None, **answers):
    change(notebook := typed_into(assignment.release, **RIGHT | answers))
    return result_of(assignment, {"ps1.ipynb": notebook})


def without(name):
    return lambda notebook: notebook.cells.remove(cell(notebook, name))


def stripped(notebook):
    for each in notebook.cells:
        each.metadata = {}
        each.pop("id", None)


def retyped_at_the_end(notebook):
    notebook.cells.append(code(cell(notebook, "double").source))
    cell(notebook, "double").source = "def double(x):\n    raise NotImplementedError()"


def stub_copied_below(notebook):
    spare = copy.deepcopy(cell(notebook, "double"))
    spare.source = "def double(x):\n    raise NotImplementedError()"
    insert_after(notebook, "double", spare)


def import_in_a_locked_cell(notebook):
    cell(notebook, "given").source += "\nfrom math import sqrt"
    cell(notebook, "root").source = "root = sqrt"


def after_colabs_import(notebook):
    cell(notebook, "root").source = "from google.colab import drive\n" + RIGHT["root"]


ACCIDENTS = {
    "Missing cells were restored: double-hidden": without("double-hidden"),
    "Missing cells were restored: given": without("given"),
    "Missing cells were restored: a provided cell": lambda nb: nb.cells.pop(1),
    "without their metadata": stripped,
    "Answers were found in other cells: double": retyped_at_the_end,
    "Blank copies": stub_copied_below,
    "Moved cells were put back": lambda nb: nb.cells.insert(0, nb.cells.pop(4)),
    "Edited cells were restored: given": import_in_a_locked_cell,
    "Colab": after_colabs_import,
}


@pytest.mark.parametrize("told", ACCIDENTS)
def test_an_accident_costs_nothing_and_is_told(source, told):
    result = graded(source, ACCIDENTS[told])
    assert result.scores == FULL and told in " ".join(result.repairs)


def test_an_intact_notebook_is_not_called_repaired(source):
    result = graded(source, lambda nb: nb.cells.extend([code(""), code("double = 5")]))
    assert (result.scores, result.repairs, result.exercises) == (FULL, [], {})


def test_what_follows_a_task_is_no_answer_to_a_blank_question(tmp_path):
    with_task = write_source(tmp_path / "ps1", ps1=[*CELLS, task("draw")])
    done = new_markdown_cell("Here is what I drew, and why.")
    result = graded(with_task, lambda nb: nb.cells.append(done), why="YOUR ANSWER HERE")
    assert result.scores == FULL | {"why": 0, "draw": None}


def test_a_guess_at_a_misplaced_answer_never_costs_points(plain):
    def scratch(notebook):
        notebook.cells.append(code("double = math = None"))

    result = graded(plain, scratch, double=cell(plain.release, "double").source)
    assert result.scores["root-hidden"] == 1 and result.repairs == []


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ("while True:\n        pass", "still running after 1 seconds"),
        ("import os; os._exit(1)", "crashed Python"),
        ("return bytearray(2**30)", "more than 500 MB"),
        (
            "import signal\n    signal.signal(2, signal.SIG_IGN)\n    while True: pass",
            "still running",
        ),
    ],
)
def test_a_runaway_answer_loses_only_its_own_tests(plain, body, told):
    result = graded(plain, double=f"def double(x):\n    if x == 2: return 4\n    {body}")
    assert result.scores == FULL | {"double-hidden": 0}
    assert told in result.exercises["double"].messages["double-hidden"]


def test_a_message_quotes_the_students_lines_and_no_hidden_one(plain):
    result = graded(plain, double="def double(x):\n    return x + 1", root="def root(x): x[0]")
    messages = result.exercises["double"].messages | result.exercises["root"].messages
    assert "at: assert double(2) == 4" in messages["double-shown"]
    assert "wanted 62" in messages["double-hidden"] and "(31)" not in messages["double-hidden"]
    assert "TypeError" in messages["root-hidden"] and "in root, at:" in messages["root-hidden"]
    assert "62" not in str(result.exercises["double"].causes)


def test_an_error_in_the_answers_cell_is_given_as_the_cause(plain):
    told = graded(plain, root="def root(x)\n    return 3").exercises["root"].messages
    assert "Your answer's cell stopped with SyntaxError" in told["root-hidden"]


@pytest.mark.parametrize(
    "flood",
    [
        "print('x' * 10**6)",
        "[display(i) for i in range(999)]",
        "from IPython.display import HTML\n    [display(HTML('x' * 10**6)) for _ in range(12)]",
    ],
)
@pytest.mark.parametrize(
    "end", ["return 0", "import os; os.write(2, b'?'); return 3", WORKER_WARNS]
)
def test_no_flood_of_output_hides_a_failure(plain, flood, end):
    assert graded(plain, root=f"def root(x):\n    {flood}\n    {end}").scores["root-hidden"] == 0


@needs_confinement
def test_it_is_confined_and_so_are_its_shell_commands(plain):
    path = str(plain.folder / "ps1.ipynb")
    tries = code(f"print(open({path!r}).read())"), code(f"!cat {path}")
    result = graded(plain, lambda notebook: notebook.cells.extend(tries))
    shown = [printed(each) for each in result.notebooks["ps1"].cells[-2:]]
    assert all("Permission denied" in text and "SOLUTION" not in text for text in shown)


def test_several_notebooks_are_found_by_what_they_hold(tmp_path):
    both = write_source(tmp_path / "ps1", first=CELLS[:6], second=[CELLS[1], *CELLS[6:]])
    first, second = (typed_into(part.release, **RIGHT) for part in both.parts.values())
    assert result_of(both, {"second.ipynb": first, "mine (2).ipynb": second}).scores == FULL

    merged = first | {"cells": first.cells + second.cells}
    assert result_of(both, {"first.ipynb": merged}).scores == FULL

    alone = result_of(both, {"work.ipynb": first})
    assert alone.scores == FULL | {"root-hidden": 0, "why": 0} and alone.absent == ["second"]
    torn = result_of(both, {"first.ipynb": first, "other.ipynb": json.dumps(second)[:300]})
    assert torn.unreadable == "other.ipynb ends in mid-file."


def test_another_language_is_refused_by_name(tmp_path):
    kernel = {"name": "ir", "display_name": "R", "language": "R"}
    in_r = write_source(tmp_path / "ps1", kernel=kernel, ps1=CELLS)
    with pytest.raises(CourseError, match="needs a kernel for R"):
        graded(in_r)
