"""Wrong answers that students really write. Each docstring is what the student is told."""

from collections import Counter

import numpy as np


def euclidean__no_root(a, b):
    """You return the square of the distance. Does the last step of the formula reach the value that
    you return?
    """
    return np.sum((a - b) ** 2, axis=-1)


def euclidean__all_rows_summed(a, b):
    """A table gives you a single number, not an array with one for each row. Which axis do you sum
    along, and does a table of one row still give an array?
    """
    return np.sqrt(np.sum((a - b) ** 2))


def euclidean__down_the_columns(a, b):
    """You get one number for each feature, not for each row. Which way through the table do you add
    up?
    """
    return np.sqrt(np.sum((a - b) ** 2, axis=0))


def euclidean__rows_only(a, b):
    """Rows work, but a single point stops with an error. A point has only one axis: does each of
    your steps work for that too? There is a way to name the last axis of either.
    """
    return np.sqrt(np.sum((a - b) ** 2, axis=1))


def euclidean__expanded_square(a, b):
    """For points that are equal or nearly so, your result is NaN, which is the root of a number
    just below 0. Can rounding take yours there, as it can when the square is multiplied out?
    """
    return np.sqrt(np.sum(a**2, axis=-1) - 2 * (a @ b) + np.sum(b**2))


def euclidean__difference_of_lengths(a, b):
    """Your result is the difference between the two points' distances from the origin. Two points
    can be equally far from the origin, and still far from each other.
    """
    return np.abs(np.linalg.norm(a, axis=-1) - np.linalg.norm(b))


def euclidean__difference_of_squares(a, b):
    """Your result is what subtracting the squared coordinates gives. Is a difference of squares the
    same as the square of a gap?
    """
    return np.sqrt(np.abs(np.sum(a**2 - b**2, axis=-1)))


def manhattan__gaps_cancel(a, b):
    """Your result is the total of the gaps with their signs, so negative ones cancel the others. A
    gap has a size, but no direction: is it the sizes that you add up?
    """
    return np.sum(a - b, axis=-1)


def manhattan__size_taken_last(a, b):
    """Gaps in opposite directions cancel in your total. Does each gap lose its sign before they are
    added?
    """
    return np.abs(np.sum(a - b, axis=-1))


def manhattan__all_rows_summed(a, b):
    """A table gives you a single total. Each row needs a sum of its own, in an array even if there
    is only one row.
    """
    return np.sum(np.abs(a - b))


def manhattan__mean_gap(a, b):
    """You return the average gap. A walk through the streets covers all of them."""
    return np.mean(np.abs(a - b), axis=-1)


def manhattan__no_return(a, b):
    """Your function ends without handing anything back. Is there a return on every path?"""
    print(np.sum(np.abs(a - b), axis=-1))


def manhattan__straight_line(a, b):
    """Your result is the straight-line distance. A walk through the streets cannot cut across a
    block.
    """
    return np.linalg.norm(a - b, axis=-1)


def chebyshev__negative_gaps_lost(a, b):
    """Your result is the largest gap with its sign, so a wide negative one is overlooked or comes
    back below 0. Is it the sizes of the gaps that you pick from?
    """
    return np.max(a - b, axis=-1)


def chebyshev__size_taken_last(a, b):
    """Your result is the size of the largest signed gap, and a wider negative gap loses to it. Does
    each gap lose its sign before you pick the widest?
    """
    return np.abs(np.max(a - b, axis=-1))


def chebyshev__widest_of_all_rows(a, b):
    """A table gives you a single gap. Each row has a widest gap of its own, in an array even if
    there is only one row.
    """
    return np.max(np.abs(a - b))


def chebyshev__position_of_gap(a, b):
    """You return which feature has the widest gap, not how wide it is."""
    return np.argmax(np.abs(a - b), axis=-1)


def chebyshev__gap_between_largest(a, b):
    """Your result is the gap between the two points' largest coordinates, which may belong to
    different features. Which pairs of numbers should be compared?
    """
    return np.abs(a.max(axis=-1) - b.max())


def nearest_neighbors__unstable_sort(X_train, x, k, distance):
    """When many rows are equally near, you do not return them once each, lowest first. Try a few
    rows at equal distance: what does your way of picking them do with ties?
    """
    return np.argsort(distance(X_train, x))[:k]


def nearest_neighbors__higher_row_first(X_train, x, k, distance):
    """At equal distance you put the higher row first. Which of two tied rows does your way of
    picking them prefer?
    """
    return np.argsort(-distance(X_train, x), kind="stable")[::-1][:k]


def nearest_neighbors__farthest(X_train, x, k, distance):
    """These are the farthest rows. Look at which end of the sorted order you keep."""
    return np.argsort(distance(X_train, x), kind="stable")[-k:]


def nearest_neighbors__distances_returned(X_train, x, k, distance):
    """You return the smallest distances themselves. The caller needs to know which rows they belong
    to: is it row numbers that reach your return line?
    """
    return np.sort(distance(X_train, x))[:k]


def nearest_neighbors__distance_ignored(X_train, x, k, distance):
    """Given `manhattan`, you pick the row that is nearest in a straight line. Follow `distance`
    from your arguments to where the rows are measured.
    """
    return np.argsort(np.linalg.norm(X_train - x, axis=1), kind="stable")[:k]


def nearest_neighbors__nearest_skipped(X_train, x, k, distance):
    """You skip the very nearest row. It counts like any other, even at distance 0."""
    return np.argsort(distance(X_train, x), kind="stable")[1 : k + 1]


def nearest_neighbors__rows_renumbered(X_train, x, k, distance):
    """Your row numbers are what taking each chosen row out of the table gives: the rows after it
    move up. Which table should the numbers refer to?
    """
    left, chosen = distance(X_train, x), []
    for _ in range(k):
        chosen.append(np.argmin(left))
        left = np.delete(left, chosen[-1])
    return chosen


def majority_vote__position_returned(labels):
    """You return the winner's position among the classes, not its label."""
    return np.argmax(np.unique(labels, return_counts=True)[1])


def majority_vote__first_seen_wins(labels):
    """On the example's tie you return the label that comes first in the input. The docstring has
    another rule.
    """
    return Counter(labels).most_common(1)[0][0]


def majority_vote__largest_wins(labels):
    """On the example's tie you return the largest of the tied labels. The docstring asks for the
    other end, whatever order the votes come in.
    """
    return max((count, label) for label, count in Counter(labels).items())[1]


def majority_vote__small_integers_only(labels):
    """Your vote works on small whole numbers, but stops with an error on strings. Which step treats
    a label as a number? Labels can also be fractions or negative.
    """
    return np.bincount(labels).argmax()


def majority_vote__votes_returned(labels):
    """You return how many votes the winner got, not who won."""
    return max(Counter(labels).values())


def majority_vote__smallest_of_all(labels):
    """On the example's tie you return the smallest label of all, though others have more votes. A
    winner need not have over half: which labels take part in the tie?
    """
    label, votes = Counter(labels).most_common(1)[0]
    return label if votes > len(labels) / 2 else min(labels)


def majority_vote__order_of_a_set(labels):
    """You settle one tie rightly, but give the other to the larger label. Does the order of a set
    decide your ties? A set is not sorted, though one of small numbers can look as if it were.
    """
    return max(set(labels), key=list(labels).count)


def knn_predict__k_ignored(X_train, y_train, X_new, k, distance):
    """With k = 3 you predict what the nearest neighbour alone would say. Follow k, and the
    neighbours' labels, all the way into the vote.
    """
    return [y_train[nearest_neighbors(X_train, x, 1, distance)[0]] for x in X_new]


def knn_predict__distance_ignored(X_train, y_train, X_new, k, distance):
    """Given `manhattan`, you predict the label that the Euclidean distance gives. Follow `distance`
    from your arguments to where the rows are measured.
    """
    return [majority_vote(y_train[nearest_neighbors(X_train, x, k, euclidean)]) for x in X_new]


def knn_predict__rows_vote(X_train, y_train, X_new, k, distance):
    """Your predictions are what a vote among the neighbours' row numbers gives. Is it their labels
    that reach the vote?
    """
    return [majority_vote(nearest_neighbors(X_train, x, k, distance)) for x in X_new]


def knn_predict__return_inside_loop(X_train, y_train, X_new, k, distance):
    """Only the first new row gets a prediction. Does your function go through all the rows before
    it returns, and does it return all their predictions?
    """
    predictions = []
    for x in X_new:
        predictions.append(majority_vote(y_train[nearest_neighbors(X_train, x, k, distance)]))
        return predictions


def knn_predict__numeric_result_array(X_train, y_train, X_new, k, distance):
    """The examples with number labels and one feature work, but those with string labels and two
    features stop with an error. Does some step turn a label into a number, or store it among
    numbers?
    """
    predictions = np.zeros(len(X_new))
    for i, x in enumerate(X_new):
        predictions[i] = majority_vote(y_train[nearest_neighbors(X_train, x, k, distance)])
    return predictions


def knn_predict__labels_averaged(X_train, y_train, X_new, k, distance):
    """With k = 3 your result is the average of the neighbours' labels, which need not be a label at
    all. Labels are names, even when they look like numbers.
    """
    return [np.mean(y_train[nearest_neighbors(X_train, x, k, distance)]) for x in X_new]


def knn_predict__labels_cut_to_the_first(X_train, y_train, X_new, k, distance):
    """A long label is cut to the length of your first prediction. An array of strings has a fixed
    width, which np.apply_along_axis, for one, takes from its first result. A list has none.
    """
    return np.apply_along_axis(
        lambda x: majority_vote(y_train[nearest_neighbors(X_train, x, k, distance)]), 1, X_new
    )


def confusion_counts__transposed(y_true, y_pred, classes):
    """Your rows are the predicted classes and your columns the true ones. It should be the other
    way round.
    """
    return [[np.sum((y_true == t) & (y_pred == p)) for t in classes] for p in classes]


def confusion_counts__labels_as_positions(y_true, y_pred, classes):
    """The labels 1 and 2 work, but other labels do not, and strings stop with an error. A label is
    not a position: is it each label's place in `classes` that picks the cell?
    """
    counts = np.zeros((len(classes), len(classes)))
    for t, p in zip(y_true, y_pred, strict=True):
        counts[t - 1, p - 1] += 1
    return counts


def confusion_counts__repeats_counted_once(y_true, y_pred, classes):
    """A pair that occurs twice is counted once. Does each repeat add to its cell? An assignment
    would not, nor would a += through arrays of positions.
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
    """Precision and recall have changed places. Check the order in which you return them. And which
    totals count those who were called a class: the rows' or the columns'?
    """
    right = np.diag(counts)
    return right / np.maximum(counts.sum(axis=1), 1), right / np.maximum(counts.sum(axis=0), 1)


def precision_recall__zero_by_zero(counts):
    """A class that is never predicted, or never true, gives you NaN, as 0 / 0 does. The docstring
    says what to give there: does that reach the arrays that you return?
    """
    return np.diag(counts) / counts.sum(axis=0), np.diag(counts) / counts.sum(axis=1)


def precision_recall__divided_by_everyone(counts):
    """Your result is what dividing by all the patients gives. Each of the two figures has a smaller
    group below the line.
    """
    return np.diag(counts) / counts.sum(), np.diag(counts) / counts.sum()


def precision_recall__averaged(counts):
    """You return the averages over the classes. Each class needs its own two values."""
    right = np.diag(counts)
    return np.mean(right / np.maximum(counts.sum(axis=0), 1)), np.mean(
        right / np.maximum(counts.sum(axis=1), 1)
    )


def precision_recall__totals_as_errors(counts):
    """Your result is what counting the right predictions twice below the line gives. What does the
    total of a row or a column already include?
    """
    right = np.diag(counts)
    return right / np.maximum(right + counts.sum(axis=0), 1), right / np.maximum(
        right + counts.sum(axis=1), 1
    )


def precision_recall__first_class_only(counts):
    """Your two numbers are those of the first class alone. Here every class takes its turn as the
    positive one.
    """
    return counts[0, 0] / max(counts[:, 0].sum(), 1), counts[0, 0] / max(counts[0].sum(), 1)


def precision_recall__second_class_only(counts):
    """Your two numbers are those of the second class alone, as for a yes-or-no test. Here every
    class takes its turn as the positive one.
    """
    return counts[1, 1] / max(counts[:, 1].sum(), 1), counts[1, 1] / max(counts[1].sum(), 1)


def manhattan__signs_dropped_first(a, b):
    """Your distance is too small for points on opposite sides of 0, as it is when the signs are
    dropped before subtracting. At which step do yours go?
    """
    return np.abs(np.abs(a) - np.abs(b)).sum(axis=-1)


def knn_predict__votes_carried_over(X_train, y_train, X_new, k, distance):
    """Your first row is right, but later rows get the vote of all the neighbours so far. Each row
    starts with no votes.
    """
    answers, votes = [], []
    for x in X_new:
        for row in nearest_neighbors(X_train, x, k, distance):
            votes.append(y_train[row])
        answers.append(majority_vote(np.array(votes)))
    return np.array(answers)
