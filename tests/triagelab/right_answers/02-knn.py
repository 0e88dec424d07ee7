"""Right answers that look nothing like the reference."""

import heapq
import math
import sys
from collections import Counter

import numpy as np
import pandas as pd


def euclidean__plain_python(a, b):
    return math.dist(a, b) if a.ndim == 1 else [math.dist(row, b) for row in a]


def euclidean__expanded_but_guarded(a, b):
    return np.sqrt(np.maximum((a * a).sum(-1) - 2 * a.dot(b) + b.dot(b), 0))


def manhattan__norm(a, b):
    return np.linalg.norm(b - a, ord=1, axis=a.ndim - 1)


def manhattan__column_by_column(a, b):
    total = 0
    for j in range(len(b)):
        total = total + abs(a[..., j] - b[j])
    return total.tolist()


def chebyshev__plain_python(a, b):
    def one(row):
        return max(abs(u - v) for u, v in zip(row, b, strict=True))

    return tuple(one(row) for row in a) if a.ndim == 2 else one(a)


def chebyshev__pandas(a, b):
    gaps = pd.DataFrame(np.atleast_2d(a)).sub(b).abs().max(axis="columns")
    return gaps if a.ndim == 2 else gaps.iloc[0]


def nearest_neighbors__heap(X_train, x, k, distance):
    far = list(distance(X_train, x))
    return tuple(heapq.nsmallest(k, range(len(far)), key=far.__getitem__))


def nearest_neighbors__pandas(X_train, x, k, distance):
    return pd.Series(distance(X_train, x)).sort_values(kind="mergesort").index[:k]


def majority_vote__counter(labels):
    return min(Counter(labels.tolist()).items(), key=lambda pair: (-pair[1], pair[0]))[0]


def majority_vote__pandas(labels):
    print("voting", file=sys.stderr)
    return pd.Series(labels).mode().iloc[0]


def knn_predict__slow_loops(X_train, y_train, X_new, k, distance):
    predictions = []
    for x in X_new:
        pairs = []
        for i in range(len(X_train)):
            pairs.append((distance(X_train[i], x), i))
        pairs.sort()
        votes = [y_train[i] for _, i in pairs[:k]]
        predictions.append(max(sorted(set(votes)), key=votes.count))
    return predictions


def knn_predict__all_at_once(X_train, y_train, X_new, k, distance):
    order = np.argsort([distance(X_train, x) for x in X_new], axis=1, kind="stable")[:, :k]
    classes = np.unique(y_train)
    return pd.Series(classes[(y_train[order][..., None] == classes).sum(axis=1).argmax(axis=1)])


def confusion_counts__tally(y_true, y_pred, classes):
    tally = Counter(zip(y_true, y_pred, strict=True))
    return [[tally[t, p] for p in classes] for t in classes]


def confusion_counts__crosstab(y_true, y_pred, classes):
    return pd.crosstab(y_true, y_pred).reindex(index=classes, columns=classes).fillna(0)


def precision_recall__warns(counts):
    return np.nan_to_num(counts.diagonal() / np.array([counts.sum(0), counts.sum(1)]))


def precision_recall__loops(counts):
    precision, recall = [], []
    for i, row in enumerate(counts):
        precision.append(row[i] / sum(counts[:, i]) if row[i] else 0)
        recall.append(row[i] / sum(row) if row[i] else 0)
    return [precision, recall]
