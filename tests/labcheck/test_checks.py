"""What a student reads while working: messages and hints."""

import shutil

import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

from labcheck import CheckFailed, checking
from labcheck.checks.diagnosis import recognise, wrong_value
from labcheck.checks.values import difference
from scratch_course import REPOSITORY, cell, code, printed, read


def verdict(got, expected):
    try:
        with checking(lambda: got) as check:
            check(expected=expected)
    except CheckFailed as failure:
        return str(failure)


@pytest.mark.parametrize(
    "got", [[1, 2], (1.0, 2.0), range(1, 3), pd.Series([1, 2], index=[9, 8]), np.float32([1, 2])]
)
def test_any_container_will_do(got):
    assert verdict(got, np.array([1, 2])) is None


@pytest.mark.parametrize(
    ("got", "expected", "told"),
    [
        (None, 1, "returned nothing (None), expected 1."),
        ([[1], [2]], [1, 2], "of shape (2, 1), expected [1, 2] of shape (2,)"),
        ("1", 1, "returned '1', expected 1."),
        (1.0001, 1, "returned 1.0001, expected 1."),
        (np.nan, 0, "returned nan"),
        ([1, [2]], [1, 2], "returned [1, [2]]"),
        (np.arange(99) % 98, np.arange(99), "0 at [98], expected 98 (1 of 99 values differ)"),
        (([1], [2]), ([1], [3]), "[2] as result 2, expected [3]"),
        ({"a": 1}, {"b": 1}, "expected {'b': 1}"),
        (type("Agreeable", (), {"__eq__": lambda *_: True})(), 1, "Agreeable"),
    ],
)
def test_a_failure_says_what_came_back_and_what_was_expected(got, expected, told):
    assert told in verdict(got, expected)


def test_a_block_with_no_call_cannot_pass():
    with pytest.raises(ValueError, match="no call"), checking(len):
        pass


def test_no_sentence_unless_exactly_one_mistake_fits():
    half, other = wrong_value(0.5**0.5), wrong_value(7)
    assert recognise([half, other], {"a": [half, "right"]}) == "a"
    assert recognise([half, other], {"a": [half, "right"], "b": [half, "nothing"]}) is None
    assert recognise([other, half], {"a": [other, "right"]}) is None  # 7 could be a coincidence
    assert recognise(["raised TypeError"], {"a": ["raised TypeError"]}) is None


def test_in_a_real_kernel_a_mistake_is_explained_and_hints_come_one_at_a_time(tmp_path):
    folder = shutil.copytree(REPOSITORY / "release" / "03-scaling", tmp_path / "work")
    notebook = read(folder)
    # Not the catalogue's code, and with a second slip: nothing guards against a spread of 0.
    own = "standardize = lambda A, X: (X - A.mean(0)) / pd.DataFrame(A).std().values"
    noisy = """def min_max_scale(A, X):
    np.log(0)
    return (X - A.min(0)) / np.where(np.ptp(A, 0), np.ptp(A, 0), 1)"""
    notebook.cells = [
        *(cell(notebook, "setup"), code(own), cell(notebook, "standardize-examples")),
        *(code(noisy), cell(notebook, "min_max_scale-examples")),
        *(code('hint("standardize")') for _ in range(3)),
        code('hint("standardise")'),
        code("plots.bars({'a': 1}, title='t', xlabel='x', ylabel='y')"),
        code("import matplotlib.pyplot as plt\nplt.plot([1, 2]);"),
    ]
    NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": folder}}).execute()
    _, _, explained, _, warned, first, second, third, typo, _, own_plot = notebook.cells

    assert printed(explained).splitlines()[-2:] == [
        "✗ standardize([[1.0], [3.0]], [[3.0]]) returned [[0.707]], expected [[1.0]].",
        "  Your spread is a little too wide, as if it divides by n - 1. "
        "Some libraries do that unless they are told otherwise.",
    ]
    assert {output.name for output in warned.outputs} == {"stdout"} and "✓" in printed(warned)
    assert printed(first).startswith("Hint 1 of 2") and printed(second).startswith("Hint 2 of 2")
    assert "all the hints" in printed(third) and "standardize" in printed(typo)
    assert "image/png" in own_plot.outputs[0].data


@pytest.mark.parametrize(
    ("given", "change"),
    [([3, 1], list.sort), ({"a": None}, lambda d: d.update(a=1)), ([len, abs], list.reverse)],
)
def test_a_change_to_any_item_of_an_argument_is_seen(given, change):
    with pytest.raises(CheckFailed, match="changed arg"), checking(change, arrays=False) as check:
        check(given, expected=None)


def test_a_place_in_nested_dicts_is_written_as_in_code():
    tree = {"cut": 1, "left": {"cut": 2, "right": {"cut": 3}}}
    wrong = {"cut": 1, "left": {"cut": 2, "right": {"cut": 4}}}
    assert difference(wrong, tree).got == "4 at ['left']['right']['cut']"
    assert difference(tree | {"left": 7}, tree).got == "7 for 'left'"
