"""Wrong answers that students really write. Each docstring is what the student is told."""

from collections import Counter

import numpy as np


def euclidean__no_root(a, b):
    """You return the square of the distance. The formula has one more step."""
    return np.sum((a - b) ** 2, axis=-1)


def euclidean__all_rows_summed(a, b):
    """Many rows give you one number, because the sum runs over the whole table. Say which axis it
    should run along.
    """
    return np.sqrt(np.sum((a - b) ** 2))


def euclidean__down_the_columns(a, b):
    """You get one number for each feature, not for each row. The sum runs along the wrong axis."""
    return np.sqrt(np.sum((a - b) ** 2, axis=0))


def euclidean__rows_only(a, b):
    """Rows work, but a single point has no axis 1. There is a way to name the last axis
    of either.
    """
    return np.sqrt(np.sum((a - b) ** 2, axis=1))


def euclidean__expanded_square(a, b):
    """For points that are equal or nearly so, rounding makes your squared distance slightly
    negative, and its root is NaN. Multiplying the square out is what lets that happen.
    """
    return np.sqrt(np.sum(a**2, axis=-1) - 2 * (a @ b) + np.sum(b**2))


def manhattan__gaps_cancel(a, b):
    """Some of your gaps are negative and cancel the others. A gap has a size, but no direction."""
    return np.sum(a - b, axis=-1)


def manhattan__size_taken_last(a, b):
    """Gaps in opposite directions cancel before you take the size. Look at the order of your two
    steps.
    """
    return np.abs(np.sum(a - b, axis=-1))


def manhattan__all_rows_summed(a, b):
    """Many rows give you one total. Each row needs a sum of its own."""
    return np.sum(np.abs(a - b))


def manhattan__mean_gap(a, b):
    """You return the average gap. A walk through the streets covers all of them."""
    return np.mean(np.abs(a - b), axis=-1)


def manhattan__no_return(a, b):
    """Your function ends without handing anything back. Is there a return on every path?"""
    print(np.sum(np.abs(a - b), axis=-1))


def chebyshev__negative_gaps_lost(a, b):
    """A wide gap in the negative direction is overlooked. A gap has a size, but no direction."""
    return np.max(a - b, axis=-1)


def chebyshev__size_taken_last(a, b):
    """You pick the largest signed gap and then take its size, so a wide negative gap loses. Look at
    the order of your two steps.
    """
    return np.abs(np.max(a - b, axis=-1))


def chebyshev__widest_of_all_rows(a, b):
    """You return the widest gap in the whole table. Each row has a widest gap of its own."""
    return np.max(np.abs(a - b))


def chebyshev__position_of_gap(a, b):
    """You return which feature has the widest gap, not how wide it is."""
    return np.argmax(np.abs(a - b), axis=-1)


def nearest_neighbors__unstable_sort(X_train, x, k, distance):
    """Rows at equal distance come back in no fixed order. NumPy's default sort makes no promise
    about ties: see its help.
    """
    return np.argsort(distance(X_train, x))[:k]


def nearest_neighbors__higher_row_first(X_train, x, k, distance):
    """At equal distance you put the higher row first. Reversing a sorted list reverses its ties
    too.
    """
    return np.argsort(-distance(X_train, x), kind="stable")[::-1][:k]


def nearest_neighbors__farthest(X_train, x, k, distance):
    """These are the farthest rows. Look at which end of the sorted order you keep."""
    return np.argsort(distance(X_train, x), kind="stable")[-k:]


def nearest_neighbors__distances_returned(X_train, x, k, distance):
    """You return the smallest distances themselves. The caller needs to know which rows they belong
    to.
    """
    return np.sort(distance(X_train, x))[:k]


def nearest_neighbors__distance_ignored(X_train, x, k, distance):
    """You measure with a ruler whichever distance you are given. The last argument is there to be
    called.
    """
    return np.argsort(np.linalg.norm(X_train - x, axis=1), kind="stable")[:k]


def nearest_neighbors__nearest_skipped(X_train, x, k, distance):
    """You skip the very nearest row. The new point is not one of the training rows, so nothing
    needs leaving out.
    """
    return np.argsort(distance(X_train, x), kind="stable")[1 : k + 1]


def majority_vote__position_returned(labels):
    """You return the winner's position among the classes, not its label."""
    return np.argmax(np.unique(labels, return_counts=True)[1])


def majority_vote__first_seen_wins(labels):
    """On a tie, you pick the label that comes first in the input. The docstring has
    another rule.
    """
    return Counter(labels).most_common(1)[0][0]


def majority_vote__largest_wins(labels):
    """On a tie, you pick the largest label. The docstring asks for the other end."""
    return max((count, label) for label, count in Counter(labels).items())[1]


def majority_vote__small_integers_only(labels):
    """Your count works only for whole numbers from 0 up. Labels can be strings, fractions or
    negative.
    """
    return np.bincount(labels).argmax()


def majority_vote__votes_returned(labels):
    """You return how many votes the winner got, not who won."""
    return max(Counter(labels).values())


def knn_predict__k_ignored(X_train, y_train, X_new, k, distance):
    """Only the nearest neighbour has a say, whatever k is."""
    return [y_train[nearest_neighbors(X_train, x, 1, distance)[0]] for x in X_new]


def knn_predict__distance_ignored(X_train, y_train, X_new, k, distance):
    """Your predictions are always the Euclidean ones. Pass on the distance that you were given."""
    return [majority_vote(y_train[nearest_neighbors(X_train, x, k, euclidean)]) for x in X_new]


def knn_predict__rows_vote(X_train, y_train, X_new, k, distance):
    """The neighbours' row numbers are voting. It is their labels that should."""
    return [majority_vote(nearest_neighbors(X_train, x, k, distance)) for x in X_new]


def knn_predict__return_inside_loop(X_train, y_train, X_new, k, distance):
    """Only the first new row gets a prediction. Look at how far your return is indented."""
    predictions = []
    for x in X_new:
        predictions.append(majority_vote(y_train[nearest_neighbors(X_train, x, k, distance)]))
        return predictions


def knn_predict__numeric_result_array(X_train, y_train, X_new, k, distance):
    """You collect the predictions in an array of numbers, and a string label does not fit in it."""
    predictions = np.zeros(len(X_new))
    for i, x in enumerate(X_new):
        predictions[i] = majority_vote(y_train[nearest_neighbors(X_train, x, k, distance)])
    return predictions


def confusion_counts__transposed(y_true, y_pred, classes):
    """Your rows are the predicted classes and your columns the true ones. It should be the other
    way round.
    """
    return [[np.sum((y_true == t) & (y_pred == p)) for t in classes] for p in classes]


def confusion_counts__labels_as_positions(y_true, y_pred, classes):
    """You use a label as a position, which works only for the labels 1, 2, 3 and so on. Find where
    each label stands in `classes`.
    """
    counts = np.zeros((len(classes), len(classes)))
    for t, p in zip(y_true, y_pred, strict=True):
        counts[t - 1, p - 1] += 1
    return counts


def confusion_counts__repeats_counted_once(y_true, y_pred, classes):
    """No cell ever gets past 1. An assignment, or a += through arrays of positions, counts a
    repeated pair only once.
    """
    counts = np.zeros((len(classes), len(classes)))
    counts[np.searchsorted(classes, y_true), np.searchsorted(classes, y_pred)] += 1
    return counts


def confusion_counts__absent_class_dropped(y_true, y_pred, classes):
    """A class that never occurs loses its row and column. The size of the matrix should come from
    `classes`.
    """
    seen = np.union1d(y_true, y_pred)
    return [[np.sum((y_true == t) & (y_pred == p)) for p in seen] for t in seen]


def precision_recall__swapped(counts):
    """Precision and recall have changed places. Which totals count those who were called a class:
    the rows' or the columns'?
    """
    right = np.diag(counts)
    return right / np.maximum(counts.sum(axis=1), 1), right / np.maximum(counts.sum(axis=0), 1)


def precision_recall__zero_by_zero(counts):
    """A class that is never predicted, or never true, gives you 0 / 0 and so NaN. The docstring
    says what to give there.
    """
    return np.diag(counts) / counts.sum(axis=0), np.diag(counts) / counts.sum(axis=1)


def precision_recall__divided_by_everyone(counts):
    """You divide by all the patients. Each of the two figures has a smaller group below
    the line.
    """
    return np.diag(counts) / counts.sum(), np.diag(counts) / counts.sum()


def precision_recall__averaged(counts):
    """You return the averages over the classes. Each class needs its own two values."""
    right = np.diag(counts)
    return np.mean(right / np.maximum(counts.sum(axis=0), 1)), np.mean(
        right / np.maximum(counts.sum(axis=1), 1)
    )
