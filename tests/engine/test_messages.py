"""What feedback says of a failure names its real cause."""

import pytest
from traitlets.config import Config

from example_course import WRONG_MEDIAN, assignment_of, graded, graded_notebook, notebook_of, told
from triagestaff.model.assignment import Assignment

BROKEN = {
    "def median(values)\n    return 1": "its cell stopped with SyntaxError: expected ':'",
    "def median(values):\nreturn 1": "IndentationError",
    "import nowhere\ndef other(): pass\nmedian = nowhere.median": "No module named 'nowhere'",
    "def median(values):\n    n = 1\nreturn n": "not indented far enough to be inside its function",
    "def median(values):\n    return max(values": "never closed",
    "def medain(values):\n    return 1": "Its cell defines `medain`",
    "def median(values):\n    return statistics.mean(values)": "Add `import statistics`",
    "def median(values):\n    return sorted(valeus)[1]": "Did you mean `values`?",
    "def median(values):\n    n = 2\n    raise NotImplementedError()": "Delete that line",
}


def test_each_way_of_not_being_defined_has_its_own_message_and_group():
    groups = set()
    for answer, said in BROKEN.items():
        result = graded(notebook_of(median=answer))
        assert said in told(result, "median") and not result.exercises["median"].blank
        groups.add(result.exercises["median"].behaviour)
    assert len(groups) == len(BROKEN)


def test_a_variable_whose_cell_fails_is_told_the_error():
    result = graded(notebook_of(warm_days="warm_days = week.lenght"))
    assert "has no value: its cell stopped with AttributeError" in told(result, "warm_days")


@pytest.fixture
def chain(tmp_path):
    check = "with checking(outer) as check:\n    check([1.0, 4.0], 3, expected=[5, 11])"
    check += "\n    check([2.0], 6, expected=[10])"
    return assignment_of(
        tmp_path / "a",
        ("inner", "def inner(x):\n    return sum([x, x])", "answer"),
        ("i", "assert inner(2) == 4", "test", 1),
        ("outer", "def outer(values, n):\n    return [inner(v) + n for v in values]", "answer"),
        ("o", check, "test", 1),
    )


def test_with_two_faults_the_later_exercise_shows_its_own(chain):
    outer = "def outer(values, n):\n    return [inner(v) - n for v in values]"
    result = graded(notebook_of(chain, inner="def inner(x): return x.double", outer=outer), chain)
    assert told(result, "outer") == "✗ outer([1.0, 4.0], 3) returned [-1.0, 5.0], expected [5, 11]."
    assert "the operator in `inner(v) - n`" in result.exercises["outer"].explanation("o")


@pytest.mark.parametrize(
    "leak",
    [
        "return seen",
        "return {seen: 1}",
        "return pd.Series([1.0], [seen])",
        "raise ValueError(seen)",
        "raise NameError(f'name {seen!r} is not defined')",
        "raise type(seen, (Exception,), {})",
        "return type(seen, (), {})()",
        "return getattr(values, seen)",
        "exec(f'def {seen}(): raise NotImplementedError()\\n{seen}()', globals())",
    ],
)
def test_no_text_of_the_reference_comes_out_of_a_second_try(chain, leak):
    outer = f"""import pandas as pd
def outer(values, n):
    seen = "found_" + "".join(inner.__code__.co_names)
    {leak}"""
    result = graded(notebook_of(chain, inner="def inner(x): return 0", outer=outer), chain)
    assert (
        result.exercises["outer"].replaced_by_reference == ["inner"]
        or result.exercises["outer"].blank
    )
    assert "found_sum" not in f"{result.exercises}{graded_notebook(result)}"


def test_a_slip_is_found_with_scikit_learn_loaded(chain):
    outer = "import sklearn\ndef outer(values, n):\n    return [inner(v) - n for v in values]"
    result = graded(notebook_of(chain, outer=outer), chain)
    assert "the operator in `inner(v) - n`" in result.exercises["outer"].slip


def test_the_slow_function_is_named(chain):
    chain = Assignment(chain.folder, Config({"Limits": {"cpu_seconds": 2}}))
    slow = "import time\ndef inner(x):\n    time.sleep(60 * (x == 4))\n    return 2 * x"
    result = graded(notebook_of(chain, inner=slow), chain)
    assert "still running after 2 seconds, mostly in inner" in told(result, "outer")
    assert "Look for a loop" in result.exercises["outer"].explanation("o")


def test_what_nothing_explains_points_to_the_hints():
    result = graded(notebook_of(median=WRONG_MEDIAN.replace("max(values)", "values[0] * 1.37")))
    assert any('hint("median")' in why for why in result.exercises["median"].explanations.values())
