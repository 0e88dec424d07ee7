"""What 03-scaling says is true, and its checks do not pass a usual mistake by luck."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier

from explanations import in_the_notebook
from labcheck import checking
from lesson_code import heavy, namespace
from scratch_course import ASSIGNMENTS
from triagelab import FEATURES

NAME = "03-scaling"
pytestmark = heavy(NAME)
LESSON = ASSIGNMENTS[NAME]


@pytest.fixture(scope="module")
def lesson():
    return SimpleNamespace(**namespace(NAME))


def changed(exercise, old, new):
    reference = LESSON.exercises[exercise].reference
    assert old in reference
    return {exercise: reference.replace(old, new)}


def calls_in(test_id):
    """The arguments and expected value of each check in a test cell."""
    calls = []

    class noting(checking):
        def __call__(self, /, *arguments, expected, **_):
            calls.append(([self._as_passed(each) for each in arguments], expected))

        def __exit__(self, *_):
            pass

    (test,) = (each for each in LESSON.tests if each.id == test_id)
    exec(test.source, namespace(NAME) | {"checking": noting})
    return calls


def test_three_columns_make_up_nearly_all_of_an_unscaled_distance(lesson):
    variances = dict(zip(FEATURES, lesson.X_train.var(axis=0), strict=True))
    widest = variances["age"] + variances["systolic_bp"] + variances["heart_rate"]
    assert widest > 0.95 * sum(variances.values())


def test_what_the_scalers_do_to_rare_signs(lesson):
    X = lesson.X_train
    rare = np.isin(FEATURES, ["consciousness", "chest_pain", "dyspnea", "trauma", "vomiting"])
    assert np.array_equal(lesson.robust_scale(X, X)[:, rare], X[:, rare])
    standardized = lesson.standardize(X, X)
    assert FEATURES[np.ptp(standardized, axis=0).argmax()] == "consciousness"
    loudest_first = np.argsort(-standardized[:, rare].max(axis=0))
    assert np.array_equal(loudest_first, np.argsort((X[:, rare] > 0).mean(axis=0)))


def test_asking_half_the_hospital_crowds_out_the_rare_levels(lesson):
    X = lesson.standardize(lesson.X_train, lesson.X_train)
    model = KNeighborsClassifier(len(X) // 2, algorithm="brute").fit(X, lesson.y_train)
    assert np.mean(model.predict(X[:300]) == 4) > 0.95


def test_question_1_the_best_of_many_test_scores_tends_to_flatter(lesson):
    X, new = (lesson.standardize(lesson.X_train, rows) for rows in (lesson.X_train, lesson.X_test))
    models = (KNeighborsClassifier(k, algorithm="brute") for k in range(1, 32, 2))
    right = np.array([m.fit(X, lesson.y_train).predict(new) == lesson.y_test for m in models])
    rng, excess = np.random.default_rng(0), []
    for _ in range(300):
        seen, unseen = (
            right[:, half].mean(axis=1) for half in rng.permutation(1000).reshape(2, -1)
        )
        excess.append(seen.max() - unseen[seen.argmax()])
    assert np.mean(excess) > 0.005


def test_question_1_scaling_before_the_folds_has_a_small_effect(lesson):
    X, y, folds = lesson.X_train, lesson.y_train, lesson.folds
    fair = lesson.cv_accuracy(X, y, lesson.standardize, 5, "euclidean", folds)
    leaky = lesson.cv_accuracy(lesson.standardize(X, X), y, None, 5, "euclidean", folds)
    assert 0 < abs(fair - leaky) < 0.01


def test_question_2_standardized_noise_makes_up_most_of_each_distance(lesson):
    wide = lesson.add_noise(lesson.X_train, 50, np.random.default_rng(0))
    Z = lesson.standardize(wide, wide)
    assert np.allclose(Z.std(axis=0), 1)
    real, whole = (cdist(rows[:200], rows[200:], "cityblock") for rows in (Z[:, :13], Z))
    assert np.mean(real / whole < 0.5) > 0.99
    nearest_before, nearest_now = (np.argsort(each, axis=1)[:, :9] for each in (real, whole))
    kept = [np.isin(now, was).mean() for now, was in zip(nearest_now, nearest_before, strict=True)]
    assert np.mean(kept) < 0.2
    standing_out = [np.mean(each.mean(axis=1) / each.min(axis=1)) for each in (real, whole)]
    assert standing_out[0] > 2 * standing_out[1]


def test_question_2_validation_would_turn_the_noise_down(lesson):
    rng, scores = np.random.default_rng(1), []
    for amount in (0, 5):
        X = lesson.add_noise(lesson.X_train, amount, rng)
        scores += [
            lesson.cv_accuracy(X, lesson.y_train, lesson.standardize, 9, "manhattan", lesson.folds)
        ]
    assert scores[1] < scores[0] - 0.02


@pytest.mark.parametrize("test_id", ["cv_accuracy-examples", "cv_accuracy-sklearn"])
def test_no_check_of_another_metric_is_met_by_euclidean_distance(lesson, test_id):
    others = [call for call in calls_in(test_id) if call[0][4] != "euclidean"]
    assert len(others) >= 2
    for (X, y, scale, k, _, cv), expected in others:
        assert lesson.cv_accuracy(X, y, scale, k, "euclidean", cv) != pytest.approx(expected)


def test_no_example_of_cv_accuracy_rests_on_a_tie_of_distance():
    for (X, _, scale, k, metric, cv), _ in calls_in("cv_accuracy-examples"):
        assert isinstance(cv, KFold)
        for learn, held_out in cv.split(X):
            Z = scale(X[learn], X) if scale else X
            far = np.sort(cdist(Z[held_out], Z[learn], metric.replace("manhattan", "cityblock")))
            assert np.all(far[:, k] - far[:, k - 1] > 1e-6)


def test_an_ignored_metric_is_named_in_the_notebook():
    told = in_the_notebook(NAME, "cv_accuracy", **changed("cv_accuracy", "metric=metric, a", "a"))
    assert "Does `metric` reach your model?" in told.text


@pytest.mark.parametrize(
    ("exercise", "old", "new"),
    [
        ("cv_accuracy", "metric=metric, a", 'metric="manhattan", a'),
        ("cv_accuracy", "scale(X[learn], X)", "standardize(X[learn], X)"),
        ("cv_accuracy", "(k, metric=metric, a", "(min(5, len(learn)), metric=metric, a"),
        ("cv_accuracy", "cv.split", "KFold(5).split"),
        ("compare_scalers", '5, "euclidean"', '5, "manhattan"'),
        ("compare_scalers", '"euclidean", cv)', '"euclidean", folds)'),
    ],
)
def test_the_examples_notice_an_argument_that_is_replaced(exercise, old, new):
    assert in_the_notebook(NAME, exercise, **changed(exercise, old, new))
