"""An exercise gets the better of its state at its checks and at the notebook's end."""

import json
from pathlib import Path

import pytest

from example_course import (
    AUTOMATIC,
    WRONG_MEDIAN,
    assignment_of,
    graded,
    graded_notebook,
    lost,
    notebook_of,
    told,
)
from scratch_course import ASSIGNMENTS, cell, code, insert_after, printed
from triagestaff.engine.grade import grade

pytestmark = pytest.mark.sweep

BY_HALVES = """
def median(values):
    if not len(values):
        raise ValueError
    ordered = sorted(values)
    return (ordered[len(values) // parts] + ordered[(len(values) - 1) // parts]) / 2
"""


@pytest.mark.parametrize("place", ["median-examples", "median-any-length", "faulty"])
@pytest.mark.parametrize(
    "below",
    [
        "median = median(week)",
        "from statistics import median",
        "from numpy import *",
        WRONG_MEDIAN,
        "for parts in (5, 7):\n    pass",
        "del median",
        "sorted = [1]",
        "%reset -f",
    ],
)
def test_nothing_below_its_checks_costs_an_exercise_its_points(place, below):
    notebook = notebook_of(median="parts = 2\n" + BY_HALVES)
    result = graded(insert_after(notebook, place, code(below)))
    assert "median" not in lost(result)
    assert result.repairs == []
    if place == "faulty":  # Every check passed for the student, so nothing was put right.
        assert (result.points, result.exercises) == (AUTOMATIC, {})
        assert not any(
            out.output_type == "error" for out in cell(graded_notebook(result), "show-week").outputs
        )


@pytest.mark.parametrize(
    ("name", "last"),
    [
        ("02-knn", "manhattan = manhattan(X_small, new_point)"),
        ("06-handoffs", "from sklearn.metrics import log_loss"),
    ],
)
def test_so_it_is_in_the_lessons(name, last):
    notebook = notebook_of(ASSIGNMENTS[name])
    notebook.cells.append(code(last))
    result = graded(notebook, ASSIGNMENTS[name])
    assert (result.exercises, result.repairs) == ({}, [])


def test_an_answer_mended_below_its_checks_counts_too():
    notebook = notebook_of(median=WRONG_MEDIAN)
    notebook.cells.append(code("parts = 2\n" + BY_HALVES))
    assert "median" not in lost(graded(notebook))


def test_a_wrong_answer_is_told_what_its_checks_said():
    notebook = notebook_of(median=WRONG_MEDIAN)
    notebook.cells.append(code("median = median(week)"))
    result = graded(notebook)
    assert lost(result) == {"median"}
    assert "median([3.0, 1.0, 8.0]) returned 8.0, expected 3" in told(result, "median")


def test_the_two_states_are_never_mixed(tmp_path):
    assignment = assignment_of(
        tmp_path / "a",
        ("f", "def f(x): return x", "answer"),
        ("one", "assert f(1) == 1", "test", 1),
        ("two", "assert f(2) == 2", "test", 2),
    )
    notebook = notebook_of(assignment, f="def f(x): return 1")
    notebook.cells.append(code("def f(x): return 2"))
    assert graded(notebook, assignment).scores == {"one": 0, "two": 2}


@pytest.mark.parametrize(
    "added",
    [
        "try:\n    from heapq import nsmallest\nexcept ImportError:\n    pass",
        "from heapq import nsmallest\nnsmallest?",
        "??np.sort\nfiles = !ls\nfrom heapq import *",
        "if True:\n    from heapq import nsmallest",
    ],
)
def test_what_was_added_to_the_setup_cell_counts(added):
    answer = BY_HALVES.replace("sorted(values)", "nsmallest(99, values)").replace("parts", "2")
    notebook = notebook_of(median=answer + "\nprint(median([1, 2]))")
    cell(notebook, "setup").source += "\n" + added
    result = graded(notebook)
    assert result.points == AUTOMATIC
    assert printed(cell(graded_notebook(result), "median")) == "1.5\n"


def test_a_reset_above_the_setup_cell():
    notebook = notebook_of()
    notebook.cells.insert(0, code("%reset -f"))
    assert graded(notebook).points == AUTOMATIC


@pytest.mark.parametrize(
    "container",
    [
        "collections.deque({})",
        "array.array('d', {})",
        "dict(enumerate({})).values()",
        "collections.UserList({})",
        "memoryview(array.array('d', {}))",
        "pd.array({})",
        "pd.Index({})",
        "[fractions.Fraction(x) for x in {}]",
    ],
)
def test_a_container_that_the_notebooks_check_accepts_earns_the_points(tmp_path, container):
    setup = (
        "import array, collections, fractions\nimport pandas as pd\nfrom labcheck import checking"
    )
    test = "with checking(f) as check:\n    check(expected=[1, 2])"
    answer = f"def f(): return {container.format('[1.0, 2.0]')}"
    exec(f"{setup}\n{answer}\n{test}", {})
    assignment = assignment_of(
        tmp_path / "a", ("f", answer, "answer"), ("t", test, "test", 1), setup=setup
    )
    assert graded(notebook_of(assignment), assignment).points == 1


def test_an_answer_may_rely_on_what_provided_cells_did_above_it(tmp_path):
    assignment = assignment_of(
        tmp_path / "a",
        ("given", "np.random.seed(5)\nopen('n.txt', 'w').write('7')\nweek.sort()", "provided"),
        ("draw", "draw = np.random.rand()", "answer"),
        ("t1", "check_value('draw', expected=np.random.RandomState(5).rand())", "test", 1),
        ("read", "def read(): return int(open('n.txt').read())", "answer"),
        ("t2", "assert read() == 7", "test", 1),
        ("draw-again", "draw = week[0]", "answer"),
        ("t3", "check_value('draw', expected=8)", "test", 1),
    )
    assert graded(notebook_of(assignment), assignment).scores == {"t1": 1, "t2": 1, "t3": 1}


def test_files_are_found_as_the_notebook_would_find_them():
    files = {"utils/middle.py": "parts = 2\n" + BY_HALVES, "data/three.txt": "3"}
    answers = {
        "median": "from utils.middle import median",
        "warm_days": "warm_days = int(open('data/three.txt').read())",
    }
    assert graded(notebook_of(**answers), files=files).points == AUTOMATIC


def test_an_answer_may_read_a_name_that_only_an_earlier_release_set(tmp_path):
    def version(name):
        return assignment_of(
            tmp_path / name,
            ("given", f"{name} = 2", "provided"),
            ("double", "def double(x): return x + x", "answer"),
            ("d", "assert double(4) == 8", "test", 1),
        )

    notebook = notebook_of(version("factor"), double="def double(x): return factor * x")
    assert graded(notebook, version("example_factor")).points == 1


@pytest.mark.parametrize(
    ("theirs", "answer", "points"),
    [
        ("RATE = 2\ndef grow(x): return RATE * x", "from bank import grow", 1),
        ("RATE = 3", "def grow(x): return bank.RATE * x", 1),
        ("RATE = (", "def grow(x): return bank.RATE * x", 1),
        ("RATE = 3", "from bank import grow", 0),
    ],
)
def test_an_edited_copy_of_a_released_file_counts_where_it_helps(tmp_path, theirs, answer, points):
    assignment = assignment_of(
        tmp_path / "a",
        ("grow", "def grow(x): return x + x", "answer"),
        ("g", "assert grow(4) == 4 * bank.RATE", "test", 1),
        setup="import bank, labcheck",
        files={"bank.py": "RATE = 2"},
    )
    result = graded(notebook_of(assignment, grow=answer), assignment, {"bank.py": theirs})
    assert result.points == points and "course-grading" not in str(result.exercises)


def test_paths_may_be_relative(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assignment = assignment_of(
        Path("a"), ("x", "x = 1", "answer"), ("t", "assert x == 1", "test", 1), files={"n.txt": ""}
    )
    Path("s").mkdir()
    Path("s/own.ipynb").write_text(json.dumps(notebook_of(assignment)))
    assert grade(assignment, Path("s")).points == 1
