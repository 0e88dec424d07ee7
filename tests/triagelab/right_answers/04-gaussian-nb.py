"""Right answers that look nothing like the reference."""

import math
import statistics

import numpy as np
import pandas as pd
from scipy.stats import norm
from sklearn.preprocessing import LabelEncoder


def class_priors__lists(y):
    return [list(y).count(label) / len(y) for label in sorted(set(y))]


def class_priors__pandas(y):
    return pd.Series(y).value_counts(normalize=True).sort_index()


def symptom_posterior__logs_that_warn(symptoms, y):
    groups = pd.DataFrame(symptoms).groupby(y)
    weights = np.exp(np.log(groups.mean()).sum(axis=1) + np.log(groups.size()))
    return weights / weights.sum()


def symptom_posterior__loops(symptoms, y):
    weights = []
    for label in sorted(set(y)):
        rows = [row for row, own in zip(symptoms, y, strict=True) if own == label]
        weights.append(len(rows) * math.prod(sum(c) / len(rows) for c in zip(*rows, strict=True)))
    return tuple(weight / sum(weights) for weight in weights)


def fit_gaussian__pandas(X, y):
    table = pd.DataFrame(X)
    return table.groupby(y).mean(), table.groupby(y).var(ddof=0) + table.var(ddof=0).max() / 1e9


def fit_gaussian__other_sklearn_code(X, y):
    codes = LabelEncoder().fit_transform(y)
    floor = max(map(statistics.pvariance, X.T.tolist())) * 1e-9
    columns = [X[codes == code].T.tolist() for code in range(codes.max() + 1)]
    means = [[statistics.fmean(c) for c in group] for group in columns]
    return [means, [[statistics.pvariance(c) + floor for c in group] for group in columns]]


def gaussian_log_likelihood__loops(X, means, variances):
    result = np.zeros((len(X), len(means)))
    for i in range(len(X)):
        for c in range(len(means)):
            for j in range(X.shape[1]):
                sd = math.sqrt(variances[c][j])
                result[i, c] -= (
                    math.log(sd * math.sqrt(math.tau)) + ((X[i, j] - means[c][j]) / sd) ** 2 / 2
                )
    return result.tolist()


def gaussian_log_likelihood__scipy(X, means, variances):
    return pd.DataFrame(
        {c: norm.logpdf(X, means[c], variances[c] ** 0.5).sum(1) for c in range(len(means))}
    )


def to_probabilities__loops(log_scores):
    rows = [[math.exp(s - max(row)) for s in row] for row in log_scores]
    return [[weight / sum(row) for weight in row] for row in rows]


def to_probabilities__log_total(log_scores):
    return pd.DataFrame(np.exp(log_scores.T - np.logaddexp.reduce(log_scores, axis=1)).T)


def gaussian_nb_predict__by_probabilities(X_train, y_train, X_new):
    scores = gaussian_log_likelihood(X_new, *map(np.array, fit_gaussian(X_train, y_train)))
    chances = to_probabilities(np.array(scores) + np.log(list(class_priors(y_train))))
    return pd.DataFrame(np.array(chances), columns=sorted(set(y_train))).idxmax(axis=1)


def gaussian_nb_predict__self_contained(X_train, y_train, X_new):
    best, winners = np.full(len(X_new), -np.inf), [None] * len(X_new)
    for label in sorted(set(y_train.tolist())):
        own = X_train[y_train == label]
        spread = np.sqrt(own.var(0) + 1e-9 * X_train.var(0).max())
        score = norm.logpdf(X_new, own.mean(0), spread).sum(1) + math.log(len(own))
        for i in np.flatnonzero(score > best):
            best[i], winners[i] = score[i], label
    return winners
