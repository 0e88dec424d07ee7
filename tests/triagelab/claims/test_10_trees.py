"""What 10-trees says is true of a run, and no mark depends on how a tie is broken."""

from functools import cache
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import load_iris
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from lesson_code import SEEDS, graded_on, heavy, namespace, split_from
from scratch_course import ASSIGNMENTS
from triagelab import FEATURES

NAME = "10-trees"
SOURCES = {cell.id: cell.source for cell in ASSIGNMENTS[NAME].cells}
pytestmark = heavy(NAME)
each_cohort = pytest.mark.parametrize("seed", SEEDS)


@cache
def first_lesson():
    return namespace("01-patients")


def scores_of(X):
    return np.asarray(first_lesson()["early_warning_score"](pd.DataFrame(X, columns=FEATURES)))


def protocol_of(X):
    return first_lesson()["protocol_level"](pd.DataFrame(X, columns=FEATURES), scores_of(X))


@cache
def cohort(seed):
    X, X_test, y, y_test = map(np.asarray, split_from(seed))
    scores = {"train": pd.Series(scores_of(X)), "test": pd.Series(scores_of(X_test))}
    return dict(X_train=X, X_test=X_test, y_train=y, y_test=y_test, warning_scores=scores)


def run(seed, *ids, ties=None):
    """The notebook's names after these provided cells. `ties` seeds the choice among equals."""
    names = namespace(NAME)
    names |= {name: Mock() for name in ("plots", "reveal", "draw_tree", "draw_boxes")}
    if seed != 42:
        names |= cohort(seed)
    if ties is not None:
        rng = np.random.default_rng(ties)
        names["best_split"] = lambda X, y: (
            found[rng.integers(len(found))] if (found := near_best(names, X, y)) else None
        )
    for each in ("small-tree", *ids):
        exec(SOURCES[f"show-{each}"], names)
    return names


def near_best(names, X, y):
    """Every split that some way of rounding, even in 32 bits, could make the best."""
    found = {
        (j, t): names["split_impurity"](X[:, j], y, t)
        for j in range(X.shape[1])
        for t in names["candidate_thresholds"](X[:, j])
    }
    lowest = min(found.values(), default=0)
    return [split for split, impurity in found.items() if impurity < lowest + 1e-6]


def questions(tree, columns):
    if not isinstance(tree, dict):
        return []
    own = columns[tree["feature"]], tree["threshold"]
    return [own, *questions(tree["left"], columns), *questions(tree["right"], columns)]


def test_the_stored_scores_are_those_of_the_first_lesson():
    names = namespace(NAME)
    assert len(names["warning_scores"]) == 4000
    for part in ("train", "test"):
        scores = scores_of(names[f"X_{part}"])
        assert names["warning_scores"][part].to_dict() == dict(enumerate(scores))


def test_the_table_of_levels_is_that_of_the_first_lesson():
    table = [line for line in SOURCES["about-protocol"].splitlines() if line.startswith("|")]
    assert len(table) == 7
    assert any("\n".join(table) in cell.source for cell in ASSIGNMENTS["01-patients"].cells)


def test_the_text_shows_the_small_tree_of_the_setup_cell_and_its_rules():
    names = namespace(NAME)
    assert SOURCES["about-grow_tree"].split("```")[1].removeprefix("python") in SOURCES["setup"]
    rules = names["tree_rules"](names["small_tree"], ["age", "pain"])
    assert SOURCES["about-tree_rules"].split("```")[1].strip().splitlines() == rules


def test_no_tree_that_is_compared_exactly_meets_a_tie():
    names, choices = run(42), []

    def noting(X, y):
        found = near_best(names, X, y)
        choices.append(len(found))
        return found[0] if found else None

    names["best_split"] = noting
    for test in ASSIGNMENTS[NAME].exercises["grow_tree"].tests:
        exec(test.source, names)
    for each in ("best_split-examples", "best_split-sklearn", "show-grow_tree"):
        exec(SOURCES[each], names)
    assert len(choices) > 40 and max(choices) == 1


@pytest.mark.parametrize("ties", range(12))
def test_any_choice_among_equal_splits_passes_and_leaves_the_pictures_true(ties):
    names = run(42, "sum", "boxes", ties=ties)
    exec(SOURCES["best_split-edges"], names)
    assert 19 <= names["number_of_leaves"](names["sum_tree"]) <= 22
    shallow, deep = names["chest_trees"].values()
    assert questions(shallow, "ab") == [("a", 44.5), ("b", 85.5), ("b", 81)]

    def sizes(tree, X):
        if not isinstance(tree, dict):
            return [len(X)]
        yes = X[:, tree["feature"]] <= tree["threshold"]
        return sizes(tree["left"], X[yes]) + sizes(tree["right"], X[~yes])

    assert sizes(deep, names["chest_rows"]).count(1) >= 10


def test_impurity_is_the_chance_that_two_picks_differ():
    names = run(42, "gini_impurity")
    y = names["y_train"][:300]
    assert names["gini_impurity"](y) == pytest.approx(np.mean(y[:, None] != y))
    curve = names["mix_impurities"]
    assert curve[0] == curve[100] == 0 and np.argmax(curve) == 50 and curve[50] == 0.5


@each_cohort
def test_a_shallow_tree_finds_the_protocols_numbers_and_starts_with_the_common_sign(seed):
    names = run(seed, "ages", "grow_tree")
    assert names["age_thresholds"][np.argmin(names["age_impurities"])] == 44.5
    asked = questions(names["triage_tree"], FEATURES)
    assert asked[0] == ("chest_pain", 0.5)
    assert {("age", 44.5), ("pain", 3.5), ("pain", 6.5)} <= set(asked)
    assert np.mean(names["chest_levels"] == 2) > 0.5
    assert np.sum(names["X_train"][:, FEATURES.index("systolic_bp")] <= 80) < 100
    if seed == 42:
        assert [cut for name, cut in asked if name == "systolic_bp"] == [81, 81.5, 81]


@each_cohort
def test_depth_overfits_and_the_score_does_more_than_any_depth(seed):
    names = run(seed, "depth", "score")
    own, held_out, leaves = (column for _, column in names["depth_results"].items())
    assert own.is_monotonic_increasing and own[30] > 0.999 and leaves[30] > 400
    assert held_out.idxmax() in (6, 8, 10) and held_out[30] < held_out[8] - 0.03
    without, given_score = (column for _, column in names["leaf_results"].items())
    assert given_score[20] > max(without.max(), held_out.max()) + 0.03
    assert without[320] < without.max() - 0.02
    if seed == 42:
        assert given_score.idxmax() == 20 and held_out.idxmax() == 10 and leaves[30] > 500
        assert own[30] == 1 and names["depth_model"].get_depth() < 30


@each_cohort
def test_twenty_leaves_cut_the_score_as_the_protocol_does_and_come_near_the_ceiling(seed):
    names = run(seed, "test-set")
    X, y, y_test = names["X_train"], names["y_train"], names["y_test"]
    asked = questions(names["final_tree"], [*FEATURES, "score"])
    assert {("score", cut) for cut in (0.5, 3.5, 5.5, 8.5)} <= set(asked)
    assert np.mean(protocol_of(X) == y) == pytest.approx(0.9, abs=0.03)
    assert np.abs(protocol_of(X) - y).max() == 1
    ceiling = np.mean(protocol_of(names["X_test"]) == y_test)
    assert np.mean(names["final_levels"] == y_test) == pytest.approx(ceiling, abs=0.02)

    patients = pd.DataFrame(X, columns=FEATURES)
    otherwise = first_lesson()["protocol_level"](patients.assign(spo2=100), scores_of(X))
    assert np.mean(otherwise[patients["spo2"] <= 91] <= 2) > 0.5
    assert np.mean(otherwise != protocol_of(X)) < 0.02
    if seed == 42:
        assert "spo2" not in dict(asked)
        assert np.array_equal(names["final_levels"] == 5, protocol_of(names["X_test"]) == 5)
        missed = (y_test == 1) & (names["final_levels"] != 1)
        levels = zip(
            protocol_of(names["X_test"])[missed], names["final_levels"][missed], strict=True
        )
        assert sorted(levels) == [(1, 3), (1, 3), (1, 4), *[(2, 2)] * 7]


def test_standardizing_leaves_the_tree_the_same():
    names = run(42)
    X, y = names["X_train"], names["y_train"]
    raw, scaled = (
        names["tree_predict"](names["grow_tree"](table, y, 5), table)
        for table in (X, StandardScaler().fit_transform(X))
    )
    assert np.array_equal(raw, scaled)


def test_no_cell_but_the_last_uses_the_test_set():
    cells = ASSIGNMENTS[NAME].code_cells
    users = [cell.id for cell in cells if cell.code.uses & {"X_test", "y_test"}]
    assert users == [cells[-1].id]


@given(
    arrays(float, (12, 3), elements=st.integers(-4, 4), fill=st.nothing()),
    arrays(int, 12, elements=st.sampled_from([0, 3, 7]), fill=st.nothing()),
)
def test_splits_are_as_good_as_scikit_learns_and_full_trees_predict_alike(X, y):
    names = namespace(NAME)
    nodes = DecisionTreeClassifier(max_depth=1).fit(X, y).tree_
    assert names["gini_impurity"](y) == pytest.approx(nodes.impurity[0])
    if nodes.node_count > 1:
        feature, threshold = names["best_split"](X, y)
        theirs = np.average(nodes.impurity[1:], weights=nodes.n_node_samples[1:])
        assert names["split_impurity"](X[:, feature], y, threshold) == pytest.approx(theirs)
    ours = names["tree_predict"](names["grow_tree"](X, y, 12), X)
    assert np.array_equal(ours, DecisionTreeClassifier().fit(X, y).predict(X))


@pytest.mark.parametrize("depth", [1, 2, 3, 20])
def test_the_tree_agrees_with_scikit_learn_on_the_irises(depth):
    names, (X, y) = namespace(NAME), load_iris(return_X_y=True)
    tree = names["grow_tree"](X, y, depth)
    model = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(X, y)
    assert np.array_equal(names["tree_predict"](tree, X), model.predict(X))
    assert len(names["tree_rules"](tree, "abcd")) == model.get_n_leaves()


def test_a_tree_that_never_stops_growing_is_told_so():
    answer = "def grow_tree(X, y, max_depth):\n    return {'left': grow_tree(X, y, max_depth)}"
    messages = graded_on(NAME, "grow_tree", grow_tree=answer).exercises["grow_tree"].messages
    assert len(messages) == 3 and all("keeps calling itself" in m for m in messages.values())


def test_a_tree_that_scikit_learn_grew_earns_nothing():
    answer = (
        "def grow_tree(X, y, max_depth):\n"
        "    return from_sklearn(DecisionTreeClassifier(max_depth=max_depth or 1).fit(X, y))"
    )
    result = graded_on(NAME, "grow_tree", grow_tree=answer)
    assert result.points == 0
    assert all("rebuilds" in m for m in result.exercises["grow_tree"].messages.values())
