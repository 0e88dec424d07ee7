"""Right answers that look nothing like the reference."""

import statistics

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score
from sklearn.neighbors import KNeighborsClassifier


def min_max_scale__loops(X_train, X):
    limits = [(min(column), max(column)) for column in X_train.T]
    return [
        [(v - lo) / ((hi - lo) or 1) for v, (lo, hi) in zip(row, limits, strict=True)] for row in X
    ]


def min_max_scale__pandas(X_train, X):
    known = pd.DataFrame(X_train)
    return (pd.DataFrame(X) - known.min()) / (known.max() - known.min()).replace(0, 1)


def standardize__statistics(X_train, X):
    result = X.copy()
    for j, column in enumerate(X_train.T.tolist()):
        result[:, j] -= statistics.fmean(column)
        result[:, j] /= statistics.pstdev(column) or 1
    return result


def standardize__pandas(X_train, X):
    known = pd.DataFrame(X_train)
    factor = 1 / known.std(ddof=0).replace(0, 1)
    return pd.DataFrame(X) * factor - known.mean() * factor


def robust_scale__by_rank(X_train, X):
    columns = []
    for known, wanted in zip(np.sort(X_train, axis=0).T, X.T, strict=True):
        q1, q2, q3 = np.interp([0.25, 0.5, 0.75], np.linspace(0, 1, len(known)), known)
        columns.append((wanted - q2) / (q3 - q1 if q3 > q1 else 1))
    return tuple(zip(*columns, strict=True))


def robust_scale__pandas(X_train, X):
    summary = pd.DataFrame(X_train).describe().T
    return (pd.DataFrame(X) - summary["50%"]) / (summary["75%"] - summary["25%"]).replace(0, 1)


def cv_accuracy__two_calls(X, y, scale, k, metric, cv):
    total = 0
    for train, valid in cv.split(X, y):
        A, B = X[train], X[valid]
        if scale is not None:
            A, B = scale(A, A), scale(A, B)
        model = KNeighborsClassifier(n_neighbors=k, metric=metric, n_jobs=2).fit(A, y[train])
        total += accuracy_score(y[valid], model.predict(B))
    return total / cv.get_n_splits()


def cv_accuracy__pandas(X, y, scale, k, metric, cv):
    def score(train, valid):
        both = X[np.r_[train, valid]]
        both = np.array(scale(both[: len(train)], both)) if scale else both
        model = KNeighborsClassifier(k, metric=metric, algorithm="ball_tree")
        return model.fit(both[: len(train)], y[train]).score(both[len(train) :], y[valid])

    return pd.Series([score(*fold) for fold in cv.split(X, y)]).mean()


def compare_scalers__backwards(X, y, scalers, cv):
    results = {}
    for name in reversed(scalers):
        results[name] = cv_accuracy(X, y, scalers[name], k=5, metric="euclidean", cv=cv)
        print(name, results[name])
    return results


def compare_scalers__series(X, y, scalers, cv):
    return pd.Series(
        [cv_accuracy(X, y, f, 5, "euclidean", cv) for f in scalers.values()], list(scalers)
    )


def choose_k__loop(ks, scores):
    best = 0
    for i in range(len(ks)):
        if scores[i] > scores[best] or (scores[i] == scores[best] and ks[i] < ks[best]):
            best = i
    return ks[best]


def choose_k__pandas(ks, scores):
    return pd.Series(scores, index=ks).sort_index().idxmax()


def add_noise__fill_in(X, n_columns, rng):
    wider = np.empty((X.shape[0], X.shape[1] + n_columns))
    wider[:, : X.shape[1]] = X
    wider[:, X.shape[1] :] = rng.normal(0, 1, (X.shape[0], n_columns))
    return wider


def add_noise__lists(X, n_columns, rng):
    noise = rng.normal(size=len(X) * n_columns).tolist()
    return [row + noise[i * n_columns : (i + 1) * n_columns] for i, row in enumerate(X.tolist())]
