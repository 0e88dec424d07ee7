"""What 01-patients says is true of a run, and its checks leave nothing to luck."""

import numpy as np
import pytest
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from explanations import in_feedback, in_the_notebook, load
from lesson_code import graded_on, heavy, namespace
from triagelab import FEATURES, load_patients, load_split

NAME = "01-patients"
pytestmark = heavy(NAME)
NO_SEED = next(attempt["code"] for attempt in load("first") if attempt["id"] == "B017")


@pytest.fixture(scope="module")
def lesson():
    return namespace(NAME)


def with_protocol(lesson, patients):
    score = lesson["early_warning_score"](patients)
    return patients.assign(protocol=lesson["protocol_level"](patients, score))


@pytest.fixture(scope="module")
def cohort(lesson):
    return with_protocol(lesson, load_patients())


def test_the_nurse_moves_nearly_one_in_ten_by_one_level(cohort):
    moves = (cohort.level - cohort.protocol).abs()
    assert moves.max() == 1 and 0.09 < moves.mean() < 0.1


def test_the_features_do_not_predict_the_nurse(cohort):
    train, test = train_test_split(cohort, random_state=0)
    given = [*FEATURES, "protocol"]
    for leaf in (1, 5, 25):
        tree = DecisionTreeClassifier(min_samples_leaf=leaf, random_state=0)
        accuracy = tree.fit(train[given], train.level).score(test[given], test.level)
        assert accuracy <= np.mean(test.protocol == test.level)


def test_either_leak_scores_99_in_a_hundred():
    X_train, X_test, y_train, y_test = load_split()
    tree = DecisionTreeClassifier(random_state=0).fit(np.c_[X_train, y_train], y_train)
    assert tree.score(np.c_[X_test, y_test], y_test) >= 0.99
    memory = KNeighborsClassifier(1).fit(np.r_[X_train, X_test], np.r_[y_train, y_test])
    assert memory.score(X_test, y_test) >= 0.99


def test_the_protocol_finds_33_red_test_patients_and_calls_the_others_orange(lesson, cohort):
    test = cohort.loc[lesson["split_patients"](cohort, 42)[1].index]
    assert test.query("level == 1").protocol.value_counts().to_dict() == {1: 33, 2: 7}
    assert len(test.query("protocol == 2 and level > 1")) > 10 * 7


def test_a_plain_split_leaves_the_red_patients_to_luck(cohort):
    red = (cohort.level == 1).to_numpy()
    plain = [train_test_split(red, random_state=seed)[1].sum() for seed in range(100)]
    assert min(plain) <= 30 and max(plain) >= 50
    for seed in range(10):
        assert train_test_split(red, random_state=seed, stratify=cohort.level)[1].sum() in (39, 40)


def test_children_have_adult_vital_signs_and_no_reading_is_missing(cohort):
    signs = ["heart_rate", "resp_rate", "spo2", "temperature"]
    young, adults = cohort.query("age <= 5"), cohort.query("age >= 18")
    assert len(young) > 100
    assert np.allclose(young[signs].mean(), adults[signs].mean(), rtol=0.03)
    assert 111 <= young.systolic_bp.median() <= 219
    assert cohort.notna().all(axis=None)


def test_red_signs_are_the_most_abnormal_but_all_the_levels_overlap(cohort):
    levels = cohort.assign(spo2=-cohort.spo2).groupby("level")[["heart_rate", "resp_rate", "spo2"]]
    assert (levels.median().idxmax() == 1).all()
    assert (levels.quantile(0.05).max() < levels.quantile(0.95).min()).all()
    assert cohort.query("heart_rate == 85").level.nunique() == 5
    assert np.ptp(cohort.systolic_bp) > 100


def test_breathing_alone_passes_the_first_two_examples():
    answer = """def early_warning_score(patients):
    return np.array([3, 1, 0, 2, 3])[np.searchsorted([8, 11, 20, 24], patients["resp_rate"])]"""
    result = graded_on(NAME, "early_warning_score", early_warning_score=answer)
    outcomes = result.exercises["early_warning_score"].outcomes["early_warning_score-examples"]
    assert outcomes[:2] == ["right", "right"]


@pytest.mark.parametrize("state", [0, 1, 7, 42])
def test_a_split_without_a_seed_fails_the_examples_and_is_told_why(state):
    answer = f"np.random.seed({state})\n{NO_SEED}"
    assert (
        "Does `seed` reach" in in_the_notebook(NAME, "split_patients", split_patients=answer).text
    )


@pytest.mark.parametrize("name", [NAME])
def test_a_split_without_a_seed_earns_nothing_and_feedback_says_why(built_lesson, name):
    assert graded_on(name, "split_patients", split_patients=NO_SEED).points == 0
    course = built_lesson(name)
    catalogue = course.catalogue(course.assignment(name))
    told = in_feedback(catalogue, "split_patients", split_patients=NO_SEED)
    assert "Does `seed` reach" in told.text


def test_an_answer_that_needs_distinct_index_labels_loses_points():
    answer = """def protocol_level(patients, score):
    levels = {}
    for (label, p), s in zip(patients.iterrows(), score):
        levels[label] = (
            1 if s >= 9 or p.consciousness >= 2 or p.systolic_bp <= 80
            else 2 if s >= 6 or (p.chest_pain and p.age >= 45) or p.spo2 <= 91
            else 3 if s >= 4 or p.pain >= 7 or p.temperature >= 39 or p.chest_pain
            else 4 if s >= 1 or p.pain >= 4 or p.trauma
            else 5
        )
    return [levels[label] for label in patients.index]"""
    result = graded_on(NAME, "protocol_level", protocol_level=answer)
    assert list(result.exercises["protocol_level"].messages) == ["protocol_level-most-urgent"]
