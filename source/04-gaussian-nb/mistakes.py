"""Wrong answers that students really write. Each docstring is what the student is told."""

from collections import Counter

import numpy as np
import pandas as pd


def class_priors__counts(y):
    """You return how many rows each class has. Shares sum to 1."""
    return np.unique(y, return_counts=True)[1]


def class_priors__divided_by_classes(y):
    """You divide each count by the number of classes. A share is a part of all the rows."""
    counts = np.unique(y, return_counts=True)[1]
    return counts / len(counts)


def class_priors__commonest_first(y):
    """Your shares are ordered from the commonest class to the rarest. They should follow the sorted
    labels.
    """
    return pd.Series(y).value_counts(normalize=True)


def class_priors__order_of_appearance(y):
    """Your shares follow the order in which the labels first appear. They should follow the sorted
    labels.
    """
    return [count / len(y) for count in Counter(y).values()]


def class_priors__small_integers_only(y):
    """You count every whole number from 0 up as a class. The classes are only the labels that
    occur, and may be strings.
    """
    return np.bincount(y) / len(y)


def symptom_posterior__prior_left_out(symptoms, y):
    """A rare class gets the same start as a common one. One factor of Bayes' theorem is missing."""
    scores = np.array([symptoms[y == c].mean(axis=0).prod() for c in np.unique(y)])
    return scores / scores.sum()


def symptom_posterior__not_normalised(symptoms, y):
    """Your products are right, but they do not sum to 1. One step remains."""
    return class_priors(y) * [symptoms[y == c].mean(axis=0).prod() for c in np.unique(y)]


def symptom_posterior__counted_jointly(symptoms, y):
    """You count the patients who have all the symptoms at once. The naive assumption takes each
    symptom's share by itself.
    """
    scores = np.array([symptoms[y == c].all(axis=1).sum() for c in np.unique(y)])
    return scores / scores.sum()


def symptom_posterior__shares_added(symptoms, y):
    """You add the symptoms' shares. That is not how the chances of independent events combine."""
    scores = class_priors(y) * [symptoms[y == c].mean(axis=0).sum() for c in np.unique(y)]
    return scores / scores.sum()


def fit_gaussian__no_floor(X, y):
    """A feature that is constant within a class keeps a variance of 0. The floor is missing."""
    groups = [X[y == c] for c in np.unique(y)]
    return [g.mean(axis=0) for g in groups], [g.var(axis=0) for g in groups]


def fit_gaussian__fixed_floor(X, y):
    """Your floor is 1e-9 whatever the data. It should grow with the widest column of X."""
    groups = [X[y == c] for c in np.unique(y)]
    return [g.mean(axis=0) for g in groups], [g.var(axis=0) + 1e-9 for g in groups]


def fit_gaussian__floor_for_each_column(X, y):
    """Each column gets a floor from its own variance. All of them should share one, set by the
    widest column.
    """
    groups = [X[y == c] for c in np.unique(y)]
    return [g.mean(axis=0) for g in groups], [g.var(axis=0) + 1e-9 * X.var(axis=0) for g in groups]


def fit_gaussian__sample_variance(X, y):
    """Your variances are too large: they divide by n - 1, which is pandas' habit unless it is told
    otherwise.
    """
    groups = pd.DataFrame(X).groupby(y)
    return groups.mean(), groups.var() + 1e-9 * X.var(axis=0).max()


def fit_gaussian__deviations(X, y):
    """You return standard deviations where variances are wanted."""
    groups, floor = [X[y == c] for c in np.unique(y)], 1e-9 * X.var(axis=0).max()
    return [g.mean(axis=0) for g in groups], [g.std(axis=0) + floor for g in groups]


def fit_gaussian__labels_from_zero(X, y):
    """You look for the labels 0, 1, 2 and so on, and find no rows for some of them. Use the labels
    that really occur.
    """
    groups, floor = [X[y == c] for c in range(len(set(y)))], 1e-9 * X.var(axis=0).max()
    return [g.mean(axis=0) for g in groups], [g.var(axis=0) + floor for g in groups]


def gaussian_log_likelihood__density_first(X, means, variances):
    """You work out the density and then take its logarithm, but far from the mean it has already
    underflowed to 0. Stay in logarithms all the way.
    """
    gaps = X[:, None] - means
    return np.log(
        np.prod(np.exp(-(gaps**2) / (2 * variances)) / np.sqrt(2 * np.pi * variances), axis=2)
    )


def gaussian_log_likelihood__height_left_out(X, means, variances):
    """Every bell scores 0 at its mean, however wide it is. The term that sets a bell's height is
    missing.
    """
    return -0.5 * np.sum((X[:, None] - means) ** 2 / variances, axis=2)


def gaussian_log_likelihood__variance_squared(X, means, variances):
    """You square the variances, as if they were standard deviations. They are σ² already."""
    return -0.5 * np.sum(
        np.log(2 * np.pi * variances**2) + (X[:, None] - means) ** 2 / variances**2, axis=2
    )


def gaussian_log_likelihood__half_misplaced(X, means, variances):
    """Distance from the mean costs twice what it should. The half applies to both terms."""
    return np.sum(
        -0.5 * np.log(2 * np.pi * variances) - (X[:, None] - means) ** 2 / variances, axis=2
    )


def gaussian_log_likelihood__classes_in_rows(X, means, variances):
    """Your result has a row for each class and a column for each case. It should be the other way
    round.
    """
    return (
        -0.5
        * np.sum(np.log(2 * np.pi * variances) + (X[:, None] - means) ** 2 / variances, axis=2).T
    )


def to_probabilities__no_shift(log_scores):
    """Very low scores all underflow to 0, and 0 / 0 is NaN. Move the scores before you
    exponentiate.
    """
    weights = np.exp(log_scores)
    return weights / weights.sum(axis=1, keepdims=True)


def to_probabilities__one_shift_for_all(log_scores):
    """You shift all the rows by the same number, so a row far below the others still underflows.
    Each row needs its own.
    """
    weights = np.exp(log_scores - log_scores.max())
    return weights / weights.sum(axis=1, keepdims=True)


def to_probabilities__shifted_by_minimum(log_scores):
    """You shift by each row's lowest score, so the others can overflow, and a score of -inf spoils
    its row.
    """
    weights = np.exp(log_scores - log_scores.min(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def to_probabilities__logs_divided(log_scores):
    """You divide the log scores by their total. The logarithm has to be undone first."""
    return log_scores / log_scores.sum(axis=1, keepdims=True)


def to_probabilities__in_place(log_scores):
    """You shift the caller's scores in place: -= changes the array that you were given."""
    log_scores -= log_scores.max(axis=1, keepdims=True)
    return np.exp(log_scores) / np.exp(log_scores).sum(axis=1, keepdims=True)


def gaussian_nb_predict__position_returned(X_train, y_train, X_new):
    """You return the winning column's position, not the label that it stands for."""
    scores = gaussian_log_likelihood(X_new, *fit_gaussian(X_train, y_train))
    return np.argmax(scores + np.log(class_priors(y_train)), axis=1)


def gaussian_nb_predict__prior_left_out(X_train, y_train, X_new):
    """A rare class wins as easily as a common one. The prior never enters your scores."""
    scores = gaussian_log_likelihood(X_new, *fit_gaussian(X_train, y_train))
    return np.unique(y_train)[np.argmax(scores, axis=1)]


def gaussian_nb_predict__prior_not_logged(X_train, y_train, X_new):
    """The prior counts for too little: you add a plain probability to a logarithm."""
    scores = gaussian_log_likelihood(X_new, *fit_gaussian(X_train, y_train))
    return np.unique(y_train)[np.argmax(scores + class_priors(y_train), axis=1)]


def gaussian_nb_predict__product_underflows(X_train, y_train, X_new):
    """With hundreds of features every class's likelihood underflows to 0, and the first class
    always wins. Compare the logarithms themselves.
    """
    scores = gaussian_log_likelihood(X_new, *fit_gaussian(X_train, y_train))
    return np.unique(y_train)[np.argmax(np.exp(scores) * class_priors(y_train), axis=1)]
