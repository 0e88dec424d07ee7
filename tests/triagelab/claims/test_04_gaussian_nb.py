"""What 04-gaussian-nb says is true, and its checks do not pass a usual mistake by luck."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.metrics import recall_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import CategoricalNB, GaussianNB

from explanations import in_the_notebook
from lesson_code import SEEDS, graded_on, heavy, namespace, patients_from, split_from
from scratch_course import ASSIGNMENTS
from triagelab import FEATURES, load_patients, load_split

NAME = "04-gaussian-nb"
pytestmark = heavy(NAME)
LESSON = ASSIGNMENTS[NAME]
ORANGE, GREEN, BLUE = 1, 3, 4  # rows of the model's tables
SPIKES = np.isin(FEATURES, ["chest_pain", "consciousness"])
AT_THE_SPIKES = "consciousness == 0 and chest_pain == 0"
STOMACH_ACHE = f"{AT_THE_SPIKES} and trauma == 0 and pain == 5"
X, _, y, _ = load_split()
TRAINING = pd.DataFrame(X, columns=FEATURES).assign(level=y)
FOLDS = StratifiedKFold(5, shuffle=True, random_state=42)


@pytest.fixture(scope="module")
def bells():
    return GaussianNB().fit(X, y)


def features(patients):
    return patients[FEATURES].to_numpy(dtype=float)


def test_why_orange_is_likeliest_and_blue_impossible():
    chest_pain = TRAINING.groupby("level")["chest_pain"].mean()
    assert chest_pain[2] > 0.5 and chest_pain[5] == 0
    assert TRAINING["level"].value_counts().idxmin() == 1


def test_few_patients_share_one_temperature():
    assert TRAINING.query("temperature == 38.3")["level"].value_counts().max() < 20


def test_blue_has_the_only_two_spikes_and_not_the_largest_prior(bells):
    at_floor = np.isclose(bells.var_, bells.epsilon_, atol=0)
    assert at_floor.sum() == 2 and np.array_equal(at_floor[BLUE], SPIKES)
    heights = norm.pdf(0, 0, bells.var_[:, SPIKES] ** 0.5)
    assert np.all(heights[BLUE] > 50 * heights[:BLUE])
    assert bells.class_prior_[BLUE] < bells.class_prior_[GREEN]


@pytest.mark.parametrize(
    ("group", "called_blue", "size"),
    [("trauma == 0 and 4 <= pain <= 6", 775, 927), ("trauma == 1 and pain >= 7", 0, 291)],
)
def test_moderate_pain_is_called_blue_and_a_painful_injury_is_not(group, called_blue, size):
    patients = load_patients().query(f"{AT_THE_SPIKES} and {group}")
    said = namespace(NAME)["gaussian_nb_predict"](X, y, features(patients))
    assert (np.sum(said == 5), len(said)) == (called_blue, size)


@pytest.mark.parametrize("seed", SEEDS)
def test_question_1_holds_on_every_cohort(seed):
    known, _, levels, _ = split_from(seed)
    patients = patients_from(seed).query(STOMACH_ACHE)
    said = GaussianNB().fit(features(known), levels).predict(features(patients))
    assert np.mean(said == 5) > 2 * np.mean(patients["level"] == 5)


def test_question_1_the_spikes_outweigh_pain_that_points_to_green(bells):
    patients = features(TRAINING.query(STOMACH_ACHE))
    assert np.mean(bells.predict(patients) == 5) > 0.8
    without = GaussianNB().fit(X[:, ~SPIKES], y)
    assert np.mean(without.predict(patients[:, ~SPIKES]) == 5) < 0.05
    pain = FEATURES.index("pain")
    by_pain = bells.class_prior_ * norm.pdf(5, bells.theta_[:, pain], bells.var_[:, pain] ** 0.5)
    assert by_pain.argmax() == GREEN


def test_question_1_dropping_throws_evidence_away():
    assert TRAINING.query("consciousness > 0")["level"].value_counts().idxmax() == 1
    before, after = (
        recall_score(y, cross_val_predict(GaussianNB(), rows, y, cv=FOLDS), average=None)
        for rows in (X, X[:, ~SPIKES])
    )
    assert after[ORANGE] < before[ORANGE] / 2


def test_question_1_both_accepted_cures_beat_dropping():
    def accuracy(model, rows):
        return np.mean(cross_val_predict(model, rows, y, cv=FOLDS) == y)

    dropping = accuracy(GaussianNB(), X[:, ~SPIKES])
    assert accuracy(GaussianNB(var_smoothing=1e-4), X) > dropping + 0.1
    right = []
    for learn, held_out in FOLDS.split(X, y):
        rest = GaussianNB().fit(X[learn][:, ~SPIKES], y[learn])
        counted = CategoricalNB(fit_prior=False).fit(X[learn][:, SPIKES], y[learn])
        scores = rest.predict_joint_log_proba(X[held_out][:, ~SPIKES])
        scores += counted.predict_joint_log_proba(X[held_out][:, SPIKES])
        right.extend(rest.classes_[scores.argmax(axis=1)] == y[held_out])
    assert (round(dropping, 3), np.mean(right)) == (0.571, 0.663)


def test_question_2_breathing_and_oxygen_go_together_among_orange_patients():
    orange = TRAINING.query("level == 2")
    assert orange["resp_rate"].corr(orange["spo2"]) < -0.6
    with_chest_pain = orange.query("chest_pain == 1")
    assert len(with_chest_pain.query("resp_rate <= 20 and spo2 >= 96")) > len(with_chest_pain) / 2


CUT_SHORT = {
    "by the first result": "np.apply_along_axis(lambda s: classes[s.argmax()], 1, scores)",
    "by the first class": "classes[scores.argmax(axis=1)].astype(np.array(classes[0]).dtype)",
}


@pytest.mark.parametrize("how", CUT_SHORT)
def test_labels_that_are_cut_short_fail_and_are_told_so(how):
    answer = f"""def gaussian_nb_predict(X_train, y_train, X_new):
    scores = gaussian_log_likelihood(X_new, *fit_gaussian(X_train, y_train))
    scores, classes = scores + np.log(class_priors(y_train)), np.unique(y_train)
    return {CUT_SHORT[how]}"""
    told = in_the_notebook(NAME, "gaussian_nb_predict", gaussian_nb_predict=answer)
    assert "keeps the width" in told.text
    result = graded_on(NAME, "gaussian_nb_predict", gaussian_nb_predict=answer)
    failed = result.exercises["gaussian_nb_predict"].messages
    assert set(failed) == {"gaussian_nb_predict-examples", "gaussian_nb_predict-sklearn"}


@pytest.mark.parametrize(
    ("exercise", "old", "new"),
    [
        ("class_priors", "np.unique(y, return_counts=True)[1]", "(y == CLASSES[:, None]).sum(1)"),
        ("symptom_posterior", "np.unique(y)", "CLASSES"),
        ("fit_gaussian", "np.unique(y)", "CLASSES"),
        ("gaussian_nb_predict", "np.unique(y_train)", "(lambda y: CLASSES)(y_train)"),
    ],
)
def test_the_examples_catch_the_order_of_a_set_however_words_are_hashed(exercise, old, new):
    # A set of words may come out sorted by chance. Here it always does.
    classes = 'np.array(sorted(set(y)) if y.dtype.kind == "U" else list(set(y)))'
    reference = LESSON.exercises[exercise].reference
    assert old in reference
    answer = reference.replace(old, new.replace("CLASSES", classes))
    assert "expected" in in_the_notebook(NAME, exercise, **{exercise: answer}).text
