"""One mistake costs once: a later exercise is marked as if the earlier one were right."""

import pytest

from example_course import AUTOMATIC, WRONG_MEDIAN, assignment_of, graded, lost, notebook_of
from triagestaff.sandbox.watchdog import GraderFault

RIGHT, WRONG = "def double(x): return 2 * x", "def double(x): return 3 * x"
CACHING = """
kept = []
def quadruple(x):
    kept.append(double(double(x)) if x != 1 else 4)
    return kept[0]
"""


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    return assignment_of(
        tmp_path_factory.mktemp("pair") / "a",
        ("double", "def double(x): return sum([x, x])", "answer"),
        ("d", "assert double(2) == 4", "test", 1),
        ("quadruple", "def quadruple(x): return double(double(x))", "answer"),
        ("q1", "assert quadruple(1) == 4", "test", 3),
        ("q2", "assert quadruple(2) == 8", "test", 2),
        ("q3", "sum(quadruple(x) == 4 * x for x in (10, 20))", "test", 2),
    )


def later(pair, double, quadruple):
    scores = graded(notebook_of(pair, double=double, quadruple=quadruple), pair).scores
    assert scores["d"] == (double == RIGHT)
    return [scores[test] for test in ("q1", "q2", "q3")]


@pytest.mark.parametrize("double", [RIGHT, WRONG, "raise NotImplementedError()"])
@pytest.mark.parametrize(
    ("quadruple", "scores"),
    [
        (CACHING, [3, 0, 0]),
        ("def quadruple(x): return double(double(x)) * (x < 15)", [3, 2, 1]),
        ("def quadruple(x, by=double): return by(by(x))", [3, 2, 2]),
        ("sum = 0\ndef quadruple(x): return double(double(x))", [3, 2, 2]),
    ],
)
def test_the_mark_does_not_depend_on_the_earlier_answer(pair, double, quadruple, scores):
    assert later(pair, double, quadruple) == scores


@pytest.mark.parametrize(
    ("double", "call"),
    [
        (WRONG + "\ntwice = double", "twice"),
        (WRONG + "\nways = {'twice': double}", "ways['twice']"),
        (WRONG + "\nimport functools\ntwice = functools.partial(double)", "twice"),
        ("def twice(x): return 3 * x\ndouble = twice", "twice"),
        ("double = twice = lambda x: 3 * x", "twice"),
    ],
)
def test_an_alias_of_the_wrong_answer_is_put_right_too(pair, double, call):
    assert later(pair, double, f"def quadruple(x): return {call}({call}(x))") == [3, 2, 2]


def test_so_it_is_in_the_students_own_module(pair):
    module = {"mine.py": WRONG + "\ndef quadruple(x): return double(double(x))"}
    answers = {"double": "from mine import double", "quadruple": "from mine import quadruple"}
    assert graded(notebook_of(pair, **answers), pair, module).points == 7


def test_a_reference_that_cannot_step_in_is_our_fault(tmp_path):
    assignment = assignment_of(
        tmp_path / "a",
        ("double", "import no_such_module\n" + RIGHT, "answer"),
        ("d", "assert double(2) == 4", "test", 1),
        ("again", "def again(x): return double(x)", "answer"),
        ("a", "assert again(2) == 4", "test", 1),
    )
    with pytest.raises(GraderFault, match="reference for double did not run"):
        graded(notebook_of(assignment, double=WRONG), assignment)


def test_a_variable_and_a_class_that_build_on_a_wrong_function():
    result = graded(notebook_of(median=WRONG_MEDIAN))
    assert (lost(result), result.points) == ({"median"}, AUTOMATIC - 3)
    assert result.exercises["warm_days"].replaced_by_reference == ["median"]


def test_an_answer_that_builds_on_a_wrong_variable(tmp_path):
    assignment = assignment_of(
        tmp_path / "a",
        ("given", "weekdays = week[:5]", "provided"),
        ("total", "total = weekdays.sum()", "answer"),
        ("t1", "check_value('total', expected=77)", "test", 1),
        ("mean", "mean = total / 5", "answer"),
        ("t2", "check_value('mean', expected=15.4)", "test", 1),
    )
    wrong = "total = 0\nfor each in week:\n    total += each"
    assert graded(notebook_of(assignment, total=wrong), assignment).scores == {"t1": 0, "t2": 1}
