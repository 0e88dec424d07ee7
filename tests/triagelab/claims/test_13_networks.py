"""What 13-networks says is true of a run, on other cohorts, and for any right way of shuffling."""

from functools import cache
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from labcheck import CheckFailed
from lesson_code import SEEDS, graded_on, heavy, namespace, right_answers, split_from
from scratch_course import ASSIGNMENTS
from triagelab import FEATURES

NAME = "13-networks"
pytestmark = heavy(NAME)
SOURCES = {cell.id: cell.source for cell in ASSIGNMENTS[NAME].cells}
PULSE_CELLS = ["pulse", "tools", "training", "risk"]
SHUFFLES = {each.name: each.cell for each in right_answers(NAME) if each.exercise == "mini_batches"}


def after(names, *ids):
    """The notebook's names after these provided cells, with nothing drawn."""
    names |= {"plots": Mock(), "draw_risk": Mock(), "reveal": Mock(), "predicted": Mock()}
    for each in ids:
        exec(SOURCES[f"show-{each}"], names)
    return names


@cache
def on_cohort(seed):
    names = namespace(NAME)
    if seed != 42:
        X, X_test, levels, levels_test = (np.asarray(part) for part in split_from(seed))
        names |= {"X_train": X, "X_test": X_test, "y_train": levels - 1, "y_test": levels_test - 1}
    return after(names, "cross_entropy", *PULSE_CELLS, "race", "test-set")


def risks_at(names, network, *pulses):
    scaled = names["pulse_scaler"].transform(np.reshape(pulses, (-1, 1)))
    return special.softmax(names["network_scores"](network, scaled), axis=1)[:, 1]


def library_with(network, X, y, **settings):
    """An MLPClassifier that holds these weights, and takes steps of plain descent."""
    model = MLPClassifier(
        [len(network[1])], solver="sgd", momentum=0, alpha=0, shuffle=False, **settings
    )
    model.partial_fit(X, y, classes=range(len(network[3])))
    copies = [part.copy() for part in network]
    model.coefs_, model.intercepts_ = copies[::2], copies[1::2]
    return model


def assert_same_weights(network, model):
    for ours, theirs in zip(
        network[::2] + network[1::2], model.coefs_ + model.intercepts_, strict=True
    ):
        assert_allclose(ours, theirs, atol=1e-9)


@given(st.integers(0, 10**6), st.integers(1, 20), st.integers(1, 6), st.integers(3, 6))
def test_the_references_agree_with_scikit_learn_on_generated_networks(seed, rows, units, classes):
    names, rng = on_cohort(42), np.random.default_rng(seed)
    X, y = rng.normal(size=(rows, rng.integers(1, 6))), rng.integers(classes, size=rows)
    shapes = [(X.shape[1], units), units, (units, classes), classes]
    network = [rng.normal(0, 0.7, shape) for shape in shapes]
    model = library_with(network, X, y, learning_rate_init=0.3)
    scores, chances = names["network_scores"](network, X), model.predict_proba(X)
    assert_allclose(names["softmax"](scores), chances)
    assert_allclose(names["cross_entropy"](scores, y), log_loss(y, chances, labels=range(classes)))
    stepped = names["take_steps"](network, X, y, [range(rows)], 0.3)
    assert_same_weights(stepped, model.partial_fit(X, y))


def test_five_epochs_on_the_wine_data_end_at_scikit_learns_weights():
    names, rng = on_cohort(42), np.random.default_rng(0)
    X, y = load_wine(return_X_y=True)
    X, network = StandardScaler().fit_transform(X), names["random_network"](13, 8, 3)
    model = library_with(network, X, y, learning_rate_init=0.1, batch_size=16)
    for _ in range(5):
        batches = names["mini_batches"](len(y), 16, rng)
        network = names["take_steps"](network, X, y, batches, 0.1)
        order = np.concatenate(batches)
        model.partial_fit(X[order], y[order])
    assert_same_weights(network, model)
    assert model.score(X, y) > 0.9


def test_softmax_is_to_probabilities_and_a_shift_changes_neither_it_nor_the_loss():
    names, scores = namespace(NAME), np.random.default_rng(0).normal(0, 3, (4, 5))
    moved, y = scores - [[700], [-700], [3], [0]], np.array([0, 4, 2, 2])
    assert_allclose(
        names["softmax"](moved), namespace("04-gaussian-nb")["to_probabilities"](scores)
    )
    assert_allclose(names["cross_entropy"](moved, y), names["cross_entropy"](scores, y))
    with np.errstate(over="ignore"):
        assert np.exp([1000, -1000]).tolist() == [np.inf, 0]


def test_the_slopes_of_the_layer_with_one_number_of_each():
    slopes = namespace(NAME)["layer_slopes"](*np.reshape([2.0, 3.0, 5.0], (3, 1, 1)))
    assert [each.item() for each in slopes] == [2 * 5, 5, 3 * 5]


def test_the_librarys_logistic_regression_is_a_softmax_of_weighted_sums():
    names = on_cohort(42)
    model, X = names["straight_model"], names["scaled_train"]
    assert_allclose(names["softmax"](X @ model.coef_.T + model.intercept_), model.predict_proba(X))


@pytest.mark.parametrize("seed", SEEDS)
def test_one_weight_calls_slow_pulses_safest_and_two_units_see_both_ends(seed):
    names = on_cohort(seed)
    pulses, urgent = names["raw_pulses"][:, 0], names["urgent_train"]
    assert urgent[pulses <= 50].mean() > 3 * urgent[(pulses > 50) & (pulses <= 90)].mean()
    assert np.sum(pulses > 110) > 3 * np.sum(pulses <= 50)
    assert np.all(np.diff(names["line_risks"]) > 0)

    network = names["pulse_network"]
    slow, normal, fast = risks_at(names, network, 40, 75, 120)
    assert min(slow, fast) > 2.5 * normal
    low, high = names["switching_pulses"](network)
    assert network[0][0, 0] < 0 < network[0][0, 1] and 55 < low < 70 and 80 < high < 98


def test_the_second_layer_starts_with_no_opinion():
    names = on_cohort(42)
    assert risks_at(names, names["pulse_start"], 40, 75, 120).tolist() == [0.5] * 3


def test_from_a_random_start_two_units_sometimes_miss_the_slow_end():
    names, missed = on_cohort(42), 0
    data = names["scaled_pulses"], names["urgent_train"], names["whole_batches"]
    for rng in map(np.random.default_rng, range(8)):
        start = [rng.normal(size=(1, 2)), np.zeros(2), rng.normal(0, 0.7, (2, 2)), np.zeros(2)]
        slow, normal = risks_at(names, names["take_steps"](start, *data, 1), 40, 75)
        missed += slow < normal + 0.05
    assert 0 < missed < 8


def test_without_relu_a_hundred_units_make_one_straight_line():
    names = on_cohort(42)
    model = MLPClassifier([100], activation="identity", solver="lbfgs", alpha=0, random_state=0)
    model.fit(names["scaled_pulses"], names["urgent_train"])
    assert_allclose(model.predict_proba(names["scaled_grid"])[:, 1], names["line_risks"], atol=0.01)


@pytest.mark.parametrize("seed", SEEDS)
def test_from_zeros_only_the_last_biases_move(seed):
    names = after(on_cohort(seed), "zeros")
    assert [part.any() for part in names["zero_network"]] == [False, False, False, True]
    assert_allclose(names["zero_risks"], names["urgent_train"].mean(), atol=1e-4)


def assert_small_batches_win(names):
    assert names["small_batch_losses"][1] < names["one_batch_losses"][-1]
    assert names["small_batch_losses"][-1] < names["one_batch_losses"][-1] - 0.3


def assert_the_network_is_between_its_rivals(names):
    straight, narrow, wide, forest = names["rival_accuracies"].values()
    assert max(straight + 0.06, narrow) < wide < forest - 0.03


@pytest.mark.parametrize("seed", SEEDS)
def test_small_batches_win_and_learned_features_beat_raw_columns_but_not_the_forest(seed):
    names = on_cohort(seed)
    assert_small_batches_win(names)
    assert_the_network_is_between_its_rivals(names)
    straight_loss = names["cross_entropy"](names["straight_scores"], names["y_train"])
    assert names["small_batch_losses"][-1] < straight_loss - 0.1


@pytest.mark.parametrize("seed", SEEDS)
def test_the_ends_of_the_pulse_explain_little_of_the_gain(seed):
    names = on_cohort(seed)

    def with_ends(part):
        scaled = names[f"scaled_{part}"]
        pulses = scaled[:, [FEATURES.index("heart_rate")]]
        return np.hstack([scaled, names["forward_pass"](pulses, *names["pulse_network"])[0]])

    model = LogisticRegression(max_iter=1000).fit(with_ends("train"), names["y_train"])
    straight, _, wide, _ = names["rival_accuracies"].values()
    assert model.score(with_ends("test"), names["y_test"]) - straight < (wide - straight) / 3


@pytest.mark.parametrize("shuffle", SHUFFLES)
def test_the_loose_figures_hold_for_every_way_of_shuffling(shuffle):
    names = namespace(NAME, mini_batches=SHUFFLES[shuffle])
    after(names, "cross_entropy", *PULSE_CELLS, "race", "test-set")
    assert_small_batches_win(names)
    assert_the_network_is_between_its_rivals(names)
    assert round(names["small_batch_losses"][-1], 1) == 0.5
    assert round(names["rival_accuracies"]["32 units"], 1) == 0.8
    assert_allclose(names["one_batch_losses"], on_cohort(42)["one_batch_losses"])


@pytest.mark.parametrize("which", [0, 1, 2])
def test_the_exact_figures_hold_for_other_ways_of_rounding(which):
    ways = {}
    for each in right_answers(NAME):
        ways.setdefault(each.exercise, []).append(each.cell)
    # The slopes of the scores are left alone: a loop over 3,000 rows in each step would be slow.
    answers = {name: ways[name][which] for name in ("forward_pass", "layer_slopes")}
    names = after(namespace(NAME, **answers), *PULSE_CELLS)
    assert_allclose(names["network_risks"], on_cohort(42)["network_risks"], atol=1e-6)


def test_no_fair_shuffle_fails_by_bad_luck():
    names, tests = namespace(NAME), ASSIGNMENTS[NAME].exercises["mini_batches"].tests
    reference = names["mini_batches"]
    for luck in range(200):

        def mini_batches(n_rows, size, rng, luck=luck):
            return reference(n_rows, size, np.random.default_rng([luck, rng.integers(2**62)]))

        for test in tests:
            exec(test.source, names | {"mini_batches": mini_batches})


@pytest.mark.parametrize(
    "order",
    [
        "np.roll(np.arange(n_rows), rng.integers(n_rows))",
        "np.arange(n_rows)[::-1]",
        "rng.permutation(n_rows) + 1",
        "np.argsort(np.arange(n_rows) + rng.normal(0, 2, n_rows))",
    ],
)
def test_a_poor_shuffle_fails_the_hidden_test(order):
    source = "def mini_batches(n_rows, size, rng):\n"
    source += f"    return np.split({order}, range(size, n_rows, size))"
    with pytest.raises(CheckFailed):
        exec(SOURCES["mini_batches-any-shuffle"], namespace(NAME, mini_batches=source))


@pytest.mark.parametrize(
    ("exercise", "module", "body"),
    [
        ("softmax", "scipy.special", "m.softmax(a[0], axis=1)"),
        ("softmax", "sklearn.utils.extmath", "m.softmax(1.0 * a[0])"),
        (
            "cross_entropy",
            "scipy.special",
            "-m.log_softmax(a[0], 1)[range(len(a[1])), a[1]].mean()",
        ),
        ("cross_entropy", "sklearn.metrics", "m.log_loss(a[1], softmax(a[0]))"),
        ("backpropagate", "sklearn.neural_network", "m.MLPClassifier().fit(*a[:2]).coefs_"),
    ],
)
def test_calling_the_code_that_is_being_rebuilt_earns_nothing(exercise, module, body):
    answer = f"import {module} as m\ndef {exercise}(*a):\n    return {body}"
    result = graded_on(NAME, exercise, **{exercise: answer})
    assert result.points == 0
    messages = result.exercises[exercise].messages.values()
    assert all("which this exercise rebuilds" in message for message in messages)


def test_no_cell_but_the_last_uses_the_test_set():
    cells = ASSIGNMENTS[NAME].code_cells
    users = [cell.id for cell in cells if cell.code.uses & {"X_test", "y_test", "levels_test"}]
    assert users == ["setup", cells[-1].id]
