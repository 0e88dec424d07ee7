"""Points are counted by the judge, and never read back from what a cell shows."""

import statistics
import subprocess
import sys

import pytest
from traitlets.config import Config

from example_course import AUTOMATIC, EXAMPLE, assignment_of, graded, lost, notebook_of, told
from labcheck.checks.borrowed_code import Borrowed, call_by_hand
from scratch_course import ASSIGNMENTS
from triagestaff.engine.job import Options
from triagestaff.model.assignment import Assignment
from triagestaff.model.errors import CourseError
from triagestaff.model.limits import Limits
from triagestaff.sandbox.watchdog import GraderFault

ANSWER = ("f", "def f(): return 1", "answer")


@pytest.mark.parametrize(
    "limits", [{"display_mb": 0.5}, {"display_mb": 1e-6}, {"output_characters": 1}]
)
def test_cutting_outputs_changes_no_mark(limits):
    assignment = Assignment(EXAMPLE.folder, Config(Limits=limits))
    assert graded(notebook_of(blank=True), assignment).points == 0
    assert graded(notebook_of(), assignment).points == AUTOMATIC


@pytest.mark.parametrize(
    "limits",
    [
        {"cpu_seconds": 0},
        {"memory_mb": -1},
        {"cells": 0.5},
        {"reply_mb": float("nan")},
        {"sandbox": "no"},
    ],
)
def test_a_limit_that_makes_no_sense_is_named(limits):
    with pytest.raises(CourseError, match=f"c.Limits.{next(iter(limits))} must be"):
        Limits.from_config(Config(Limits=limits))


def test_a_tests_last_line_is_its_points_in_any_kind_of_number(tmp_path):
    last_lines = {
        "np.float64(0.0)": 0,
        "np.int8(1)": 1,
        "np.array(0.5)": 0.5,
        "np.float32(1.5)": 1.5,
        "False": 0,
        "np.False_": 0,
        "True": 2,
        "np.nan": 0,
        "-3": 0,
        "'0'": 2,
        "0;": 2,
        "print('x' * 10**6)\n0.25": 0.25,
        "for _ in range(300): display(1)\n0.25": 0.25,
        "for _ in range(300): display(1)\nassert False": 0,
    }
    tests = [(f"t{i}", source, "test", 2) for i, source in enumerate(last_lines)]
    assignment = assignment_of(tmp_path / "a", ANSWER, *tests)
    scores = graded(notebook_of(assignment), assignment).scores
    assert dict(zip(last_lines, scores.values(), strict=True)) == last_lines


def test_more_than_a_test_is_worth_is_held_back(tmp_path):
    assignment = assignment_of(tmp_path / "a", ANSWER, ("t", "f()", "test", 1))
    with pytest.raises(GraderFault, match="t gave 7 points, and is worth 1"):
        graded(notebook_of(assignment, f="def f(): return 7"), assignment)


@pytest.mark.parametrize(
    "body",
    [
        "[abs(i) + (lambda: 0)() for i in range(50_000)]\n    return theirs(y, p, labels=[0, 1])",
        "return ThreadPoolExecutor().submit(theirs, y, p, labels=[0, 1]).result()",
        "sys.setprofile(None)\n    return theirs(y, p, labels=[0, 1])",
    ],
)
def test_borrowing_is_seen_however_late_and_wherever(body):
    answer = (
        "import sys\nfrom concurrent.futures import ThreadPoolExecutor\n"
        f"from sklearn.metrics import log_loss as theirs\ndef log_loss(y, p):\n    {body}"
    )
    assignment = ASSIGNMENTS["06-handoffs"]
    options = Options(only="log_loss", pictures=False)
    result = graded(notebook_of(assignment, log_loss=answer), assignment, options=options)
    assert result.points == 0 and "called scikit-learn's log_loss" in told(result, "log_loss")


def test_any_librarys_code_can_be_ruled_out():
    result = graded(notebook_of(median="def median(values): return np.median(values)"))
    assert lost(result) == {"median"} and "called numpy.median" in told(result, "median")


def test_the_library_works_again_afterwards():
    with pytest.raises(Borrowed):
        call_by_hand(lambda: statistics.median([1]), ["statistics.median"], [])
    assert statistics.median([1, 3]) == 2


def test_a_library_first_imported_inside_the_answer_is_watched_too():
    program = """
import sys
from labcheck.checks.borrowed_code import call_by_hand
assert "colorsys" not in sys.modules
call_by_hand(lambda: __import__("colorsys").rgb_to_hsv(0, 0, 0), ["colorsys.rgb_to_hsv"], [])
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stderr.endswith("Borrowed: colorsys.rgb_to_hsv\n")


def test_an_endless_generator_loses_its_own_test(tmp_path):
    assignment = assignment_of(
        tmp_path / "a",
        ("f", "def f(): yield 1", "answer"),
        ("t", "assert list(f()) == [1]", "test", 1),
        config=Config(Limits={"cpu_seconds": 0.5}),
    )
    result = graded(notebook_of(assignment, f="def f():\n    while True: yield 1"), assignment)
    assert result.points == 0 and "no end in sight" in told(result, "f")
