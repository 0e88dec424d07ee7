"""The reference answers agree with scikit-learn far from the course's own data."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets, metrics, naive_bayes, preprocessing
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from lesson_code import checked_exercises, namespace
from scratch_course import ASSIGNMENTS

pytestmark = pytest.mark.xdist_group("sklearn")

SCALERS = {
    "min_max_scale": preprocessing.MinMaxScaler,
    "standardize": preprocessing.StandardScaler,
    "robust_scale": preprocessing.RobustScaler,
}


@pytest.fixture(scope="module")
def ours():
    spaces = [(checked_exercises(a), namespace(a.name)) for a in ASSIGNMENTS.values()]
    return SimpleNamespace(**{name: space[name] for names, space in spaces for name in names})


@st.composite
def problems(draw):
    """Training rows, their labels and new rows, with no ties of distance."""
    classes = draw(st.sampled_from([[0, 1], [-3, 7, 40], ["red", "blue", "green", "x"]]))
    size, width = draw(st.integers(12, 40)), draw(st.integers(1, 6))
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    X = rng.normal(rng.normal(0, 20, width), rng.lognormal(0, 2, width), (size + 8, width))
    return X[:size], np.r_[classes, classes, rng.choice(classes, size - 2 * len(classes))], X[size:]


def agree_on_neighbours(ours, X, y, new, k):
    for metric in ("euclidean", "manhattan", "chebyshev"):
        model = KNeighborsClassifier(k, metric=metric).fit(X, y)
        far = model.kneighbors(new, k + 1)[0]
        untied = new[far[:, k] - far[:, k - 1] > 1e-9]
        assert len(untied) > len(new) / 2
        predicted = ours.knn_predict(X, y, untied, k, getattr(ours, metric))
        assert_array_equal(predicted, model.predict(untied))


def agree_on_bells(ours, X, y, new):
    model = naive_bayes.GaussianNB().fit(X, y)
    scores = np.log(ours.class_priors(y)) + ours.gaussian_log_likelihood(
        new, *ours.fit_gaussian(X, y)
    )
    assert_allclose(scores, model.predict_joint_log_proba(new))
    assert_allclose(ours.to_probabilities(scores), model.predict_proba(new), atol=1e-9)
    assert_array_equal(ours.gaussian_nb_predict(X, y, new), model.predict(new))


def agree_on_counts(ours, X, y, new, alpha):
    cuts = [ours.cut_points(column, 4) for column in X.T]
    B, B_new = (np.transpose(list(map(ours.to_intervals, rows.T, cuts))) for rows in (X, new))
    binner = preprocessing.KBinsDiscretizer(4, encode="ordinal", quantile_method="linear").fit(X)
    assert_array_equal(B_new, binner.transform(new))
    tables = [ours.count_table(column, y, 4, alpha) for column in B.T]
    model = naive_bayes.CategoricalNB(alpha=alpha, min_categories=4).fit(B, y)
    scores = model.class_log_prior_ + ours.count_log_likelihood(B_new, tables)
    assert_allclose(scores, model.predict_joint_log_proba(B_new))

    signals, new_signals = (B > 1) * 1.0, (B_new > 1) * 1.0
    model = naive_bayes.BernoulliNB(alpha=alpha).fit(signals, y)
    scores = ours.bernoulli_log_scores(new_signals, *ours.fit_bernoulli(signals, y, alpha))
    assert_allclose(scores, model.predict_joint_log_proba(new_signals))


@given(problems(), st.integers(1, 10), st.floats(0.1, 5))
def test_classifiers(ours, problem, k, alpha):
    agree_on_neighbours(ours, *problem, k)
    agree_on_bells(ours, *problem)
    agree_on_counts(ours, *problem, alpha)


@pytest.mark.parametrize("name", SCALERS)
@given(
    tenths=arrays(
        int, st.tuples(st.integers(2, 12), st.integers(1, 4)), elements=st.integers(-99, 99)
    )
)
def test_scalers_with_repeats_and_constant_columns(ours, name, tenths):
    X = tenths / 10
    expected = SCALERS[name]().fit(X[1:]).transform(X)
    assert_allclose(getattr(ours, name)(X[1:], X), expected, atol=1e-9)


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("bcd")), min_size=1))
def test_confusion_precision_and_recall(ours, pairs):
    (true, said), classes = np.transpose(pairs), np.array(list("abcd"))
    counts = ours.confusion_counts(true, said, classes)
    assert_array_equal(counts, metrics.confusion_matrix(true, said, labels=classes))
    expected = metrics.precision_recall_fscore_support(
        true, said, labels=classes, average=None, zero_division=0
    )
    assert_allclose(ours.precision_recall(counts), expected[:2])


@given(st.lists(st.tuples(st.integers(0, 1), st.floats(1e-6, 1 - 1e-6)), min_size=1))
def test_log_loss(ours, pairs):
    y, p = np.transpose(pairs)
    assert ours.log_loss(y, p) == pytest.approx(metrics.log_loss(y, p, labels=[0, 1]))


@pytest.mark.parametrize("load", [datasets.load_wine, datasets.load_breast_cancer])
def test_public_data_with_string_labels(ours, load):
    data = load()
    X, new, y, _ = train_test_split(data.data, data.target_names[data.target], random_state=0)
    agree_on_neighbours(ours, ours.standardize(X, X), y, ours.standardize(X, new), 6)
    agree_on_bells(ours, X, y, new)
    agree_on_counts(ours, X, y, new, 1)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    results = ours.compare_scalers(X, y, {name: getattr(ours, name) for name in SCALERS}, folds)
    for name, scaler in SCALERS.items():
        expected = cross_val_score(make_pipeline(scaler(), KNeighborsClassifier()), X, y, cv=folds)
        assert results[name] == pytest.approx(expected.mean())
