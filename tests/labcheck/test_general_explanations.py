"""An instructor's own exercise, with no catalogue, still says why it failed."""

import linecache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from labcheck import CheckFailed, checking

TABLE = np.array([[1.0, 2.0, 7.0], [3.0, 5.0, 11.0]])


def defined(source):
    names = {"__name__": "__main__", "np": np}
    linecache.cache["<cell>"] = len(source), None, source.splitlines(True), "<cell>"
    exec(compile(source, "<cell>", "exec"), names)
    return names["f"]


def told(function, *calls):
    with pytest.raises(CheckFailed) as failed, checking(function) as check:
        for *arguments, expected in calls:
            check(*arguments, expected=expected)
    return str(failed.value)


@pytest.mark.parametrize(
    ("got", "expected", "said"),
    [
        (TABLE.T, TABLE, "transposed"),
        (TABLE[::-1], TABLE, "right rows, in another order"),
        (TABLE[0, ::-1], TABLE[0], "reverse order"),
        (TABLE + 3, TABLE, "is 3 too high"),
        (TABLE * 7, TABLE, "7 times the expected"),
        (TABLE**2, TABLE, "the squares"),
        (-TABLE, TABLE, "wrong sign"),
        (np.log2(TABLE), np.log(TABLE), "base-2"),
        ((TABLE / 3).round(2), TABLE / 3, "rounded to 2 decimals"),
        (TABLE // 2, TABLE / 2, "fractions cut off"),
        (TABLE.sum(axis=0), TABLE, "an axis is missing"),
        (TABLE, TABLE.sum(axis=1), "an axis too many"),
        (TABLE[:, :1], TABLE[:, 0], "extra axis"),
        ([0, 1, 2, 7, 9], TABLE[0], "2 too many at the two ends"),
        (TABLE[1], (TABLE[0], TABLE[1]), "only result 2 of the 2"),
        ((TABLE, 4), (4, TABLE), "right, but in another order"),
        ((4, TABLE.T), (4, TABLE), "Only result 2 is wrong. Your result is transposed"),
        ({"a": 1}, {"a": 1, "b": 2}, "lacks the keys ['b']"),
        ({"a": 1, "b": 2}, [1, 2], "a dict, whose values are right"),
        ([0.2, 0.6], [0.25, 0.75], "right proportions, but sum to 0.8"),
        (["re", "bl"], ["red", "blue"], "cut short"),
        ([1, np.nan], [1, 0], "holds NaN"),
        ((x for x in [1]), [1], "generator"),
    ],
)
def test_how_a_result_relates_to_the_expected_one(got, expected, said):
    assert said in told(lambda: got, [expected])


@given(st.integers(2, 9), st.integers(1, 99))
def test_one_round_number_shows_no_relation(expected, gap):
    assert "\n" not in told(lambda: expected + gap, [expected])


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return a - a.mean(axis=1)", "a is an array of floats with shape (2, 3)"),
        ("return a - a.mean(axis=1)", "Shapes (2,3) and (2,) do not line up"),
        ("return 1 if a > 0 else 0", "`if` needs one True or False"),
        ("return max(a)", "Python's own `max`"),
        ("return np.linalg.inv(a)", "as many rows as columns"),
        ("return np.linalg.inv(0 * a.T @ a)", "has no inverse"),
        ("return np.max(0, a - 3)", "np.maximum compares"),
        ("return a @ a[0, 0]", "@ is a single number"),
        ("return a ^ 2", "^ is not a power"),
        ("return a[len(a) / 2]", "must be an integer"),
        ("return a.append(1)", "NumPy array, which has no `.append`"),
        ("total = 1\n    return totl", "Did you mean `total`?"),
        ("return math.pi", "Add `import math`"),
        ("return sqrt(a)", "`np.sqrt`"),
        ("return a.sort()[0]", "is None"),
        ("from matplotlib.figure import Figure\n    Figure().gca().xlabel(a)", "`set_xlabel`?"),
        ("from matplotlib.figure import Figure\n    Figure().gca().title(a)", "`set_title`"),
        ("print(a)", "prints, but returns nothing"),
        ("b = a * 2\n    raise NotImplementedError()", "ran your code, then reached"),
        ("'''Say.'''\n    raise NotImplementedError()", "○ f: not attempted yet"),
        ("return 0.3", "never uses its argument a"),
    ],
)
def test_errors_and_omissions_in_plain_words(body, said):
    text = told(defined(f"def f(a):\n    {body}"), [TABLE, TABLE * 13])
    assert said in text and "Use a.any()" not in text


@pytest.mark.parametrize(
    ("body", "expected", "said"),
    [
        ("t = [[0] * 3] * 2; t[0][1] = a[1, 2]; return t", [[0, 11, 0], [0] * 3], "same list"),
        ("return (a / (a > 2) * (a > 2) != np.nan).sum(0)", [1, 1, 2], "NaN equals nothing"),
        ("return a[0].tolist() * 2", [2, 4, 14], "lists, arrays and pandas"),
        ("return 1 - np.log(a / 12)", np.log(1 - TABLE / 12), "which step comes first"),
        ("return a.min(0) - np.log2(a)", TABLE[1] - np.log(TABLE), "A small change in each"),
        ("return np.sqrt(2 - a) + 17", TABLE, "`np.sqrt(2 - a)` takes the root of a negative"),
        ("return 17 + a / (a - 2)", TABLE**1.3, "`a / (a - 2)` divides by 0"),
    ],
)
def test_the_place_of_a_slip(body, expected, said):
    assert said in told(defined(f"def f(a):\n    {body}"), [TABLE, expected])


def test_a_change_that_fits_a_few_round_numbers_needs_a_second_call_to_confirm_it():
    function, first = defined("def f(a):\n    return a[:, [2, 0]]"), [TABLE, [7, 3]]
    assert "Look at" not in told(function, first)
    assert "the indices in `a[:, [2, 0]]`" in told(function, first, [TABLE[::-1], [11, 1]])


def test_a_class_is_told_of_self_and_not_of_cases_that_tried_something_else():
    made = defined(
        "class f:\n    def fit(self, n):\n        self.rate = total = n\n"
        "    def double(self):\n        return 2 * rate"
    )
    with pytest.raises(CheckFailed) as failed, checking(made) as check:
        check.on("one step")
        model = check.new()
        model.fit(1)
        model.double(expected=2)
        check.on("three steps")
        model.fit(3)
    assert "Did you mean `self.rate`?" in str(failed.value) and "three" not in str(failed.value)
    with pytest.raises(CheckFailed, match="sets `self.total`"), checking(made) as check:
        check.attribute(check.new(), "total", expected=1)


def test_no_place_is_named_where_one_round_number_could_be_hit_by_luck():
    assert "Look at" not in told(defined("def f(n):\n    return n / 2"), [12, 4])


def test_the_case_that_fails_is_set_beside_those_that_pass():
    def spread(values):
        return values.std(axis=0)

    with pytest.raises(CheckFailed) as failed, checking(spread) as check:
        check.on("ordinary columns")
        check([[1.0], [3.0]], expected=[1])
        check.on("a constant one")
        check([[5.0], [5.0]], expected=[1])
    assert failed.value.why == "Right on ordinary columns, but wrong on a constant one."
    unnamed = told(spread, [[[1.0], [3.0]], [1]], [[[5.0], [5.0]], [1]])
    assert "values has a constant column" in unnamed


def test_a_small_failing_input_is_shown_before_a_large_one():
    assert told(len, [np.zeros(500), 1], [np.zeros(2), 1]).startswith("✗ len([0.0, 0.0])")


def test_a_slip_is_located_in_a_helper_and_the_search_leaves_no_trace(capsys):
    function = defined(
        "seen = []\n"
        "def steps(n):\n"
        "    count = 0\n"
        "    while n > 1:\n"  # Many changes make this endless.
        "        n = n // 2\n"
        "        count = 1\n"
        "    return count\n"
        "def f(n):\n"
        "    seen.append(n)\n"
        "    print('hello')\n"
        "    return steps(n)"
    )
    text = told(function, [64, 6], [9, 3], [1000, 9])
    assert "In steps, look at what `count = 1` does to the value so far" in text
    assert function.__globals__["seen"] == [64, 9, 1000]
    assert capsys.readouterr().out == "hello\n" * 3


def test_code_that_writes_files_is_never_run_in_changed_forms(tmp_path):
    path = tmp_path / "log"
    source = (
        f"def f(n):\n    with open({str(path)!r}, 'a') as log: log.write('x')\n    return n - 1"
    )
    told(defined(source), [5, 6])
    assert path.read_text() == "x"


def test_an_object_from_an_earlier_block_still_gets_its_message():
    made = defined("class f:\n    def fit(self, n):\n        self.rate = n")
    with checking(made) as check:
        model = check.new()
        model.fit(1)
    with pytest.raises(CheckFailed, match="obj.rate is 1, expected 2"), checking(made) as check:
        check.attribute(model, "rate", expected=2)
