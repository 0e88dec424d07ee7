"""What 11-forests says is true of a run, and its checks accept any right way of drawing."""

from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_diabetes, load_wine
from sklearn.ensemble import (
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.inspection import permutation_importance
from sklearn.tree import DecisionTreeClassifier

from labcheck import CheckFailed
from lesson_code import SEEDS, graded_on, heavy, namespace, right_answers, split_from
from scratch_course import ASSIGNMENTS, REPOSITORY
from triagelab import FEATURES
from triagestaff.model.variants import mistakes

NAME = "11-forests"
pytestmark = heavy(NAME)
LESSON = ASSIGNMENTS[NAME]
RANDOM = ["grow_forest", "shuffle_column", "shuffle_importance"]
PAIN, OXYGEN, CONSCIOUSNESS = map(FEATURES.index, ["pain", "spo2", "consciousness"])


def run(**answers):
    """The notebook's names after all its provided cells."""
    names = namespace(NAME, **answers) | {"plots": Mock(), "predicted": lambda _: False}
    for cell in LESSON.cells:
        if cell.id.startswith("show-"):
            exec(cell.source, names)
    return names


@pytest.fixture(scope="module")
def solved():
    return run()


@pytest.fixture(scope="module")
def ours():
    return namespace(NAME)


def winners(names, votes):
    levels = names["ALL_LEVELS"]
    return levels[np.asarray(names["vote_shares"](votes, levels)).argmax(axis=1)]


def test_two_bags_give_trees_that_are_as_good_and_disagree(solved):
    first, second = solved["two_votes"]
    assert np.mean(first != second) == pytest.approx(1 / 4, abs=0.03)
    assert np.ptp((solved["two_votes"] == solved["y_test"]).mean(axis=1)) < 0.03
    assert all(len(set(bag)) < 10 for bag in solved["small_bags"])
    assert [round((1 - 1 / n) ** n, 2) for n in (100, 3000, 10**6)] == [0.37] * 3
    left_out = [len(solved["out_of_bag"](bag, 3000)) for bag in solved["forest_bags"]]
    assert np.mean(left_out) / 3000 == pytest.approx(0.37, abs=0.005)


def test_the_vote_beats_the_best_tree_and_levels_off(solved):
    accuracy, table = solved["accuracy_by_size"], solved["voting_table"]
    assert accuracy[100] > solved["single_accuracies"].max() + 0.05
    assert abs(accuracy[100] - accuracy[25]) < 0.02 and accuracy[25] > accuracy[1] + 0.1
    alike, different = table.loc["the vote is right"] - table.loc["one tree is right"]
    assert alike < 0.02 and different > 0.1


def test_the_out_of_bag_error_is_honest_and_prefers_four_columns(solved):
    training, out_of_bag, test = solved["three_errors"].values()
    assert training < 0.001 and out_of_bag == pytest.approx(test, abs=0.025)
    tree, forest = solved["errors_by_columns"].loc[["one tree", "the forest"]].to_dict("records")
    assert tree[1] > tree[2] > tree[4] > tree[13] > forest[1] > forest[13] > forest[4]


def test_trees_with_all_the_columns_tend_to_ask_the_same_question_first(solved):
    def commonest_first_question(trees):
        return np.bincount([tree.tree_.feature[0] for tree in trees]).max() / len(trees)

    X, y, rng = solved["X_train"], solved["y_train"], np.random.default_rng(0)
    assert commonest_first_question(solved["grow_forest"](X, y, 15, 13, rng)[0]) > 0.6
    assert commonest_first_question(solved["forest_trees"]) < 0.4


def test_what_the_two_importances_show(solved):
    impurity, shuffled = (column for _, column in solved["both_importances"].items())
    assert impurity["noise"] == pytest.approx(impurity["spo2"], abs=0.015)
    assert np.sum(impurity < impurity["noise"]) >= 5
    assert shuffled.idxmax() == "pain" and shuffled["spo2"] > 0.025
    assert np.abs([*shuffled[["noise", "consciousness"]], *solved["pain_drops"]]).max() < 0.02
    assert len(set(solved["noisy_train"][:, -1])) == 3000


def test_the_model_answers_experiments_show_what_pain_is_worth(solved):
    X, y, X_test, y_test = (solved[part] for part in ("X_train", "y_train", "X_test", "y_test"))
    rng, copies = np.random.default_rng(0), [PAIN, 13, 14, 15, 16]
    together = solved["five_pains_test"].copy()
    together[:, copies] = rng.permutation(together[:, copies])
    trees, _ = solved["grow_forest"](np.delete(X, PAIN, 1), y, 25, 4, rng)
    for forest, table in [(solved["pain_trees"], together), (trees, np.delete(X_test, PAIN, 1))]:
        said = winners(solved, solved["votes_of"](forest, table))
        assert np.mean(said == y_test) < solved["five_pains_accuracy"] - 0.1


def test_unresponsive_patients_are_rare_and_red_by_the_protocol(ours):
    first = namespace("01-patients")
    patients = pd.DataFrame(ours["X_train"], columns=FEATURES)
    assert np.mean(patients["consciousness"] > 0) < 0.02
    patients["consciousness"] = 3
    assert set(first["protocol_level"](patients, first["early_warning_score"](patients))) == {1}


def test_on_real_visits_boosting_must_be_stopped_and_many_trees_beat_one(solved):
    learned, watched = (column for _, column in solved["boosting_errors"].items())
    assert learned.is_monotonic_decreasing and 10 < solved["best_round"] < 100
    assert watched[400] > watched[1] > watched.min() + 0.002
    tree, forest, late, stopped, library = solved["next_year_aucs"].values()
    assert tree < 0.57 and min(forest, late, library) > tree + 0.04
    assert late + 0.02 < stopped and max(forest, stopped, library) < 0.7


def test_the_librarys_boosting_is_as_described_and_is_the_projects_baseline(solved):
    default, booster = HistGradientBoostingClassifier(), solved["library_booster"]
    assert (default.loss, default.max_bins) == ("log_loss", 255)
    assert booster.n_iter_ < booster.max_iter
    rows = solved["next_year_X"][:50]
    scores = booster.decision_function(rows)
    assert booster.predict_proba(rows)[:, 1] == pytest.approx(1 / (1 + np.exp(-scores)))
    baselines = (REPOSITORY / "benchmarks" / "baselines.py").read_text("utf-8")
    assert "HistGradientBoostingClassifier(" in baselines


@pytest.mark.parametrize("seed", SEEDS)
def test_the_rules_hold_in_every_cohort(ours, seed):
    rng = np.random.default_rng(seed)
    X, X_test, y, y_test = (np.asarray(part, dtype=float) for part in split_from(seed))
    grow, votes_of = ours["grow_forest"], ours["votes_of"]

    def errors(n_trees, max_features):
        trees, bags = grow(X, y, n_trees, max_features, rng)
        votes = votes_of(trees, X_test)
        out_of_bag = ours["out_of_bag_error"](votes_of(trees, X), np.array(bags), y)
        return np.mean(votes != y_test), np.mean(winners(ours, votes) != y_test), out_of_bag

    def drops(trees, table):
        def predict(rows):
            return winners(ours, votes_of(trees, rows))

        return ours["shuffle_importance"](predict, table, y_test, 1, rng)

    tree, vote, out_of_bag = errors(50, 4)
    better_tree, _, with_all_columns = errors(50, 13)
    assert vote < tree - 0.08 and out_of_bag == pytest.approx(vote, abs=0.035)
    assert better_tree < tree and out_of_bag < with_all_columns
    assert out_of_bag < errors(40, 1)[2] < better_tree

    alike = votes_of([DecisionTreeClassifier(random_state=n).fit(X, y) for n in range(3)], X_test)
    assert np.mean(winners(ours, alike) != y_test) > np.mean(alike != y_test) - 0.02

    noisy, noisy_test = (np.column_stack([t, rng.normal(size=len(t))]) for t in (X, X_test))
    trees, _ = grow(noisy, y, 15, 4, rng)
    impurity = np.mean([tree.feature_importances_ for tree in trees], axis=0)
    assert impurity[-1] == pytest.approx(impurity[OXYGEN], abs=0.02)
    assert np.sum(impurity < impurity[-1]) >= 5
    shuffled = drops(trees, noisy_test)
    assert abs(shuffled[-1]) < 0.02 < shuffled[OXYGEN] and shuffled[CONSCIOUSNESS] < 0.02

    pasted = [*range(13)] + [PAIN] * 4
    five = drops(grow(X[:, pasted], y, 40, 4, rng)[0], X_test[:, pasted])
    assert five[[PAIN, 13, 14, 15, 16]].max() < shuffled[PAIN] / 5


def test_the_extract_is_every_third_visit_of_the_projects_2018_and_2019(ours):
    from nhamcs import PLAUSIBLE, load_visits

    raw = load_visits(2018, 2019).query("1 <= IMMEDR <= 5")[::3].reset_index(drop=True)
    wanted = pd.DataFrame({"year": raw["YEAR"], "age": raw["AGE"]})
    for name, code in {
        "systolic_bp": "BPSYS",
        "heart_rate": "PULSE",
        "resp_rate": "RESPR",
        "spo2": "POPCT",
        "temperature": "TEMPF",
    }.items():
        usable = raw[code].where(raw[code].between(*PLAUSIBLE[code]))
        wanted[name] = usable.fillna(usable[raw["YEAR"] == 2018].median())
    wanted["temperature"] = ((wanted["temperature"] - 320) / 18).round(1)
    wanted["urgent"] = (raw["IMMEDR"] <= 2).astype(int)
    pd.testing.assert_frame_equal(ours["real_visits"], wanted, check_dtype=False)
    assert set(ours["real_visits"]["year"]) == {2018, 2019}


def test_students_get_the_credit_and_the_conditions_of_use():
    notebook = " ".join(cell.source for cell in LESSON.cells)
    for text in (notebook, (REPOSITORY / "release" / NAME / "DATA.md").read_text("utf-8")):
        for words in [
            "NCHS, NHAMCS emergency department public-use files, 2018, 2019",
            "https://www.cdc.gov/nchs/data_access/restrictions.htm",
            "only for statistical analysis and reporting",
            "re-identification",
        ]:
            assert words in text


def assert_the_forest_agrees(ours, X, y):
    forest = RandomForestClassifier(40, oob_score=True, random_state=0).fit(X, y)
    votes = forest.classes_[ours["votes_of"](forest.estimators_, X).astype(int)]
    assert ours["vote_shares"](votes, forest.classes_) == pytest.approx(forest.predict_proba(X))
    bags = np.array(forest.estimators_samples_)
    assert ours["out_of_bag_error"](votes, bags, y) == pytest.approx(1 - forest.oob_score_)


def assert_the_boosting_agrees(ours, X, y, n_rounds, rate, depth):
    """On the training rows, where it does not matter which of two equal splits is taken."""
    model = GradientBoostingRegressor(n_estimators=n_rounds, learning_rate=rate, max_depth=depth)
    stages = np.array(list(model.fit(X, y).staged_predict(X)))
    assert ours["boosted_forecasts"](X, y, X, n_rounds, rate, depth) == pytest.approx(stages)


@settings(max_examples=8, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from([[0, 1], [-3, 7, 40], ["red", "blue", "x"]]))
def test_the_references_agree_with_scikit_learn_on_generated_data(ours, seed, classes):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rng.integers(15, 40), rng.integers(1, 5)))
    assert_the_forest_agrees(ours, X, rng.choice(classes, len(X)))
    assert_the_boosting_agrees(ours, X, rng.normal(size=len(X)), 4, rng.uniform(0.1, 0.9), 2)


def test_the_references_agree_with_scikit_learn_on_public_data(ours):
    assert_the_boosting_agrees(ours, *load_diabetes(return_X_y=True), 10, 0.2, 2)
    X, y = load_wine(return_X_y=True)
    assert_the_forest_agrees(ours, X, y)

    rng, tree = np.random.default_rng(0), DecisionTreeClassifier(random_state=0).fit(X, y)
    theirs = permutation_importance(tree, X, y, n_repeats=20, random_state=0).importances_mean
    drops = ours["shuffle_importance"](tree.predict, X, y, 20, rng)
    assert drops == pytest.approx(theirs, abs=0.03) and drops.max() > 0.2


def outcomes(ours, exercise, answer, seed):
    """What the exercise's tests make of an answer that is handed other random numbers."""
    names, found = dict(ours), []
    exec(answer, names)
    function = names[exercise]
    names[exercise] = lambda *given: function(
        *given[:-1], np.random.default_rng([seed, given[-1].integers(2**32)])
    )
    for test in LESSON.exercises[exercise].tests:
        try:
            exec(test.source, names)
        except CheckFailed as error:
            found.append(error.outcomes)
    return found


@pytest.mark.parametrize("answer", [a for a in right_answers(NAME) if a.exercise in RANDOM])
def test_a_right_answer_passes_whatever_it_draws(ours, answer):
    assert not any(outcomes(ours, answer.exercise, answer.cell, seed) for seed in range(3))


@pytest.mark.parametrize("mistake", [m for m in mistakes(LESSON) if m.exercise in RANDOM])
def test_a_mistake_behaves_alike_on_the_examples_whatever_it_draws(ours, mistake, monkeypatch):
    monkeypatch.setattr("labcheck.explain.cause.find_slip", lambda *_: [])  # It takes seconds.
    first, *others = (outcomes(ours, mistake.exercise, mistake.cell, s)[0] for s in range(1, 9))
    assert all(other == first for other in others)


@pytest.mark.parametrize(
    ("change", "passes"),
    [
        ("for i in range(1, n): j = rng.integers(i); v[[i, j]] = v[[j, i]]", True),
        ("rng.shuffle(v[:-1])", True),
        ("rng.shuffle(v[1:])", True),
        ("next(_ for _ in range(99) if rng.shuffle(v) or (v != X[:, column]).any())", True),
        ("v[:] = np.roll(v, rng.integers(1, n))", False),
        ("for i, j in rng.integers(n, size=(n, 2)): v[[i, j]] = v[[j, i]]", False),
    ],
)
def test_a_flawed_shuffle_fails_its_own_tests_or_spoils_no_importance(change, passes, monkeypatch):
    monkeypatch.setattr("labcheck.explain.cause.find_slip", lambda *_: [])
    shuffle = f"""def shuffle_column(X, column, rng):
    table = X.copy()
    v, n = table[:, column], len(X)
    {change}
    return table"""
    names = namespace(NAME)
    assert len(outcomes(names, "shuffle_column", shuffle, 0)) == (0 if passes else 2)
    if passes:
        exec(shuffle, names)
        assert not outcomes(names, "shuffle_importance", "", 0)


def test_no_test_of_boosting_depends_on_the_trees_seeds(ours):
    for _ in range(10):  # The reference gives its trees no seed.
        for test in LESSON.exercises["boosted_forecasts"].tests:
            exec(test.source, dict(ours))


@pytest.mark.parametrize(
    ("exercise", "imported", "body"),
    [
        ("grow_forest", "ensemble import RandomForestClassifier", "(a[2]).fit(*a[:2])"),
        ("shuffle_importance", "inspection import permutation_importance", "(*a[:3])"),
        ("boosted_forecasts", "ensemble import GradientBoostingRegressor", "().fit(*a[:2])"),
    ],
)
def test_calling_the_code_that_is_being_rebuilt_earns_nothing(exercise, imported, body):
    answer = f"from sklearn.{imported} as f\ndef {exercise}(*a):\n    return f{body}"
    result = graded_on(NAME, exercise, **{exercise: answer})
    assert result.points == 0
    assert all("rebuilds" in said for said in result.exercises[exercise].messages.values())
