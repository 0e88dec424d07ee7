"""What 05-categorical-nb tells students, and gives marks for, is true of its own code."""

import os
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import CategoricalNB

from explanations import in_the_notebook
from lesson_code import SEEDS, graded_on, heavy, namespace, split_from
from scratch_course import ASSIGNMENTS, REPOSITORY
from triagelab import FEATURES

NAME = "05-categorical-nb"
pytestmark = heavy(NAME)
CLASSES_IN_SET_ORDER = """def count_table(values, y, n_values, alpha):
    kinds = np.array(list(set(y)))
    counts = [np.bincount(values[y == c], minlength=n_values) for c in kinds]
    return np.array([(row + alpha) / (row.sum() + alpha * n_values) for row in counts])"""


def run(**data):
    names = namespace(NAME) | data | {"plots": Mock(), "reveal": Mock()}
    names["log_prior"] = np.log(np.bincount(names["y_train"])[1:] / len(names["y_train"]))
    for cell in ASSIGNMENTS[NAME].cells:
        if cell.id.startswith("show-"):
            exec(cell.source, names)
    return names


@pytest.fixture(scope="module")
def lesson():
    return run()


def protocol(X):
    first, patients = namespace("01-patients"), pd.DataFrame(X, columns=FEATURES)
    return np.asarray(first["protocol_level"](patients, first["early_warning_score"](patients)))


def scores_with(lesson, alpha):
    B_train, B_test = (lesson["as_whole_numbers"](lesson[X]) for X in ("X_train", "X_test"))
    tables = [
        lesson["count_table"](values, lesson["y_train"], values.max() + 1, alpha)
        for values in B_train.T
    ]
    with np.errstate(divide="ignore"):
        return lesson["log_prior"] + lesson["count_log_likelihood"](B_test, tables)


def test_equal_widths_leave_the_outer_intervals_nearly_empty(lesson):
    counts, _ = np.histogram(lesson["X_train"][:, FEATURES.index("heart_rate")], 6)
    assert counts[[0, -1]].sum() < 0.02 * counts.sum()


def test_the_rise_at_the_slow_end_is_ten_patients_and_some_very_slow_hearts(lesson):
    rates = lesson["X_train"][lesson["y_train"] == 1, FEATURES.index("heart_rate")]
    assert np.sum(rates < 72) == 10 and np.sum(rates <= 50) >= 5
    assert np.all(np.diff(lesson["pulse_shares"][0, 1:]) > 0)


def test_red_patients_found_and_the_protocols_ceiling(lesson):
    red, alarm = lesson["y_test"] == 1, lesson["your_levels"] == 1
    assert (np.sum(red & alarm), red.sum()) == (26, 40)
    assert np.sum(alarm & ~red) > np.sum(alarm & red)
    assert sorted(protocol(lesson["X_test"][red])) == [1] * 33 + [2] * 7


def test_question_1_copies_are_multiplied_in_again_and_widen_the_gaps(lesson):
    spo2 = FEATURES.index("spo2")
    B_train, B_test = (
        lesson["as_whole_numbers"](lesson[X])[:, [*range(13), *[spo2] * 4]]
        for X in ("X_train", "X_test")
    )
    pasted = CategoricalNB().fit(B_train, lesson["y_train"])
    assert np.allclose(pasted.predict_proba(B_test), lesson["pasted_beliefs"][-1])
    once, five_times = (
        np.diff(np.sort(scores)[:, -2:]).mean()
        for scores in (lesson["honest_scores"], pasted.predict_joint_log_proba(B_test))
    )
    assert five_times > once
    accuracy, confidence, _ = lesson["pasting_effect"].to_numpy().T
    assert np.all(np.diff(accuracy) < 0) and np.all(np.diff(confidence) > 0)


def test_question_1_spo2_outvotes_what_really_set_the_level(lesson):
    y, oxygen = lesson["y_test"] - 1, lesson["oxygen_evidence"]
    once, five_times = (lesson["pasted_beliefs"][i].argmax(axis=1) for i in (0, -1))
    lost = np.flatnonzero((once == y) & (five_times != y))
    assert np.all(oxygen[lost, five_times[lost]] > oxygen[lost, y[lost]])
    with_normal_oxygen = lesson["X_test"][lost]
    with_normal_oxygen[:, FEATURES.index("spo2")] = 98
    assert np.mean(protocol(with_normal_oxygen) == y[lost] + 1) > 0.5


def test_question_1_the_signs_of_breathing_overlap_but_are_not_copies(lesson):
    signs = ["resp_rate", "spo2", "dyspnea"]
    pairs = lesson["orange_correlations"].loc[signs, signs].to_numpy()[np.triu_indices(3, 1)]
    assert np.all((abs(pairs) > 0.5) & (abs(pairs) < 0.8))


def test_question_2_without_smoothing_one_unseen_value_rules_a_level_out(lesson):
    chest_pain = FEATURES.index("chest_pain")
    assert not lesson["X_train"][lesson["y_train"] == 5, chest_pain].any()
    blue = scores_with(lesson, 0)[lesson["X_test"][:, chest_pain] == 1, 4]
    assert blue.size and np.isneginf(blue).all()
    assert np.isfinite(scores_with(lesson, 1)).all()


def test_question_2_with_a_huge_alpha_everybody_is_green(lesson):
    scores = scores_with(lesson, 1_000_000)
    assert set(lesson["levels"][scores.argmax(axis=1)]) == {4}
    assert np.ptp(scores - lesson["log_prior"], axis=1).max() < 0.02


@pytest.mark.parametrize("seed", SEEDS)
def test_the_first_two_predictions_have_the_same_answer_on_any_cohort(seed):
    arrays = [part.to_numpy(dtype=float if part.ndim == 2 else int) for part in split_from(seed)]
    names = run(**dict(zip(["X_train", "X_test", "y_train", "y_test"], arrays, strict=True)))
    gaussian, mixed, counted = (
        np.mean(scores.argmax(axis=1) + 1 == names["y_test"])
        for scores in names["rival_models"].values()
    )
    assert abs(counted - mixed) < 0.05 and mixed - gaussian > 0.1
    slowest, *middle, fastest = names["pulse_shares"][0]
    assert min(middle) < slowest < 0.5 < fastest


@pytest.mark.parametrize("kinds", ["set(y)", "pd.unique(y)", "pd.Series(y).value_counts().index"])
def test_unsorted_classes_are_named_in_the_notebook(kinds):
    answer = CLASSES_IN_SET_ORDER.replace("set(y)", kinds)
    assert "not in sorted order" in in_the_notebook(NAME, "count_table", count_table=answer).text


def test_classes_in_set_order_earn_nothing():
    result = graded_on(NAME, "count_table", count_table=CLASSES_IN_SET_ORDER)
    assert result.points == 0


@pytest.mark.parametrize("hash_seed", "0123")
def test_classes_in_set_order_fail_the_example_in_any_kernel(hash_seed):
    """Each kernel orders a set of strings in its own way."""
    program = (
        "from explanations import in_the_notebook\n"
        f"print(in_the_notebook({NAME!r}, 'count_table', count_table={CLASSES_IN_SET_ORDER!r}))"
    )
    said = subprocess.check_output(
        [sys.executable, "-c", program],
        cwd=REPOSITORY / "tests" / "support",
        env=os.environ | {"PYTHONHASHSEED": hash_seed},
        text=True,
    )
    assert "not in sorted order" in said
