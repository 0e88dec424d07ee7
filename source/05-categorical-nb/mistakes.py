"""Wrong answers that students really write. Each docstring is what the student is told."""

import numpy as np


def cut_points__equal_widths(values, n_intervals):
    """Your intervals are equally wide, but they should hold equally many values. Are your cuts
    quantiles of all the values?
    """
    return np.unique(np.linspace(values.min(), values.max(), n_intervals + 1)[1:-1])


def cut_points__ends_included(values, n_intervals):
    """The smallest and the largest value are among your cuts. Only the inner quantiles divide the
    intervals: are those the ones that you return?
    """
    return np.unique(np.quantile(values, np.linspace(0, 1, n_intervals + 1)))


def cut_points__repeats_kept(values, n_intervals):
    """Cuts that land on the same value are all in your result, which makes intervals that nothing
    can fall in. Are repeats removed from the cuts that you return?
    """
    return np.quantile(values, np.arange(1, n_intervals) / n_intervals)


def cut_points__repeats_dropped_first(values, n_intervals):
    """Your cuts are the quantiles of the distinct values, in which a common value counts as one
    patient. It is repeated cuts that should go.
    """
    return np.unique(np.quantile(np.unique(values), np.arange(1, n_intervals) / n_intervals))


def cut_points__sorted_in_place(values, n_intervals):
    """The caller's array is different after your call, so its values no longer line up with their
    labels. Look for a step that works in place, as .sort() would.
    """
    values.sort()
    return np.unique(np.quantile(values, np.arange(1, n_intervals) / n_intervals))


def cut_points__not_interpolated(values, n_intervals):
    """Where a quantile falls between two values, your cut is the upper one of them. See how the
    docstring finds a point in between.
    """
    return np.unique(np.sort(values)[np.arange(1, n_intervals) * len(values) // n_intervals])


def cut_points__fractions_as_percents(values, n_intervals):
    """All your cuts lie near the lowest value. Check their scale: np.percentile counts from 0 to
    100, and np.quantile from 0 to 1.
    """
    return np.unique(np.percentile(values, np.arange(1, n_intervals) / n_intervals))


def to_intervals__cut_goes_below(values, cuts):
    """A value exactly on a cut lands in the interval below it. This time the rule is the other way
    round.
    """
    return np.searchsorted(cuts, values)


def to_intervals__numbered_from_one(values, cuts):
    """Your intervals are numbered from 1. They will be used as positions in a table."""
    return np.digitize(values, cuts) + 1


def to_intervals__top_interval_lost(values, cuts):
    """Values beyond the last cut come back as interval 0. No cut lies above them, and they need an
    interval of their own.
    """
    return np.argmax(values[:, None] < cuts, axis=1)


def to_intervals__no_return(values, cuts):
    """Your function ends without handing anything back. Is there a return on every path?"""
    np.digitize(values, cuts)


def to_intervals__nearest_cut(values, cuts):
    """Your numbers are those of the nearest cut. An interval is the stretch between cuts: how many
    of those do two cuts make?
    """
    return np.argmin(np.abs(values[:, None] - cuts), axis=1)


def count_table__not_smoothed(values, y, n_values, alpha):
    """These are the plain shares, zeros and all. Does `alpha` reach the counts that you divide?"""
    counts = np.array([np.bincount(values[y == c], minlength=n_values) for c in np.unique(y)])
    return counts / counts.sum(axis=1, keepdims=True)


def count_table__tiny_constant(values, y, n_values, alpha):
    """A share of 0 comes back as a tiny number, which still all but rules the class out. Smoothing
    adds `alpha` to every count: does it reach yours?
    """
    counts = np.array([np.bincount(values[y == c], minlength=n_values) for c in np.unique(y)])
    return np.maximum(counts / counts.sum(axis=1, keepdims=True), 1e-9)


def count_table__alpha_once_below(values, y, n_values, alpha):
    """Your rows sum to more than 1. How many pretended sightings does a class gain in all, and are
    they all in the total that you divide by?
    """
    counts = np.array([np.bincount(values[y == c], minlength=n_values) for c in np.unique(y)])
    return (counts + alpha) / (counts.sum(axis=1, keepdims=True) + alpha)


def count_table__always_add_one(values, y, n_values, alpha):
    """Your table is what adding one to every count gives, though `alpha` is not 1. Does it reach
    both sides of the division?
    """
    counts = np.array([np.bincount(values[y == c], minlength=n_values) for c in np.unique(y)])
    return (counts + 1) / (counts.sum(axis=1, keepdims=True) + n_values)


def count_table__unseen_value_dropped(values, y, n_values, alpha):
    """A value that never occurs gets no column, so a new patient who has it could not
    be looked up.
    """
    counts = np.array(
        [[np.sum(values[y == c] == v) for v in np.unique(values)] for c in np.unique(y)]
    )
    return (counts + alpha) / (counts + alpha).sum(axis=1, keepdims=True)


def count_table__columns_sum_to_one(values, y, n_values, alpha):
    """Your columns sum to 1, which is P(class | value). The table should hold P(value | class)."""
    counts = np.array([np.bincount(values[y == c], minlength=n_values) for c in np.unique(y)])
    return (counts + alpha) / (counts + alpha).sum(axis=0)


def count_table__shares_smoothed(values, y, n_values, alpha):
    """Your table is what adding `alpha` to the shares gives, so a large class is smoothed as hard
    as a small one. `alpha` stands for pretended sightings: what should it be added to?
    """
    counts = np.array([np.bincount(values[y == c], minlength=n_values) for c in np.unique(y)])
    return (counts / counts.sum(axis=1, keepdims=True) + alpha) / (1 + alpha * n_values)


def count_table__only_zeros_smoothed(values, y, n_values, alpha):
    """Your table is what giving `alpha` only to the counts of 0 produces, so a value never seen can
    be as likely as one that was. Which counts does smoothing change?
    """
    counts = np.array([np.bincount(values[y == c], minlength=n_values) for c in np.unique(y)])
    counts = np.where(counts == 0, alpha, counts)
    return counts / counts.sum(axis=1, keepdims=True)


def count_table__classes_not_sorted(values, y, n_values, alpha):
    """Your rows are right, but the classes are not in sorted order. A set keeps no order that you
    can rely on, and labels need not first appear, or be common, in sorted order.
    """
    counts = np.array([np.bincount(values[y == c], minlength=n_values) for c in set(y)])
    return (counts + alpha) / (counts.sum(axis=1, keepdims=True) + alpha * n_values)


def count_log_likelihood__product_underflows(B, tables):
    """With hundreds of features your result is -inf, which is the logarithm of a product that has
    underflowed to 0. Do you stay in logarithms all the way?
    """
    return np.log(np.prod([table[:, B[:, j]].T for j, table in enumerate(tables)], axis=0))


def count_log_likelihood__no_logarithm(B, tables):
    """Your result is the sum of the probabilities themselves. Is it their logarithms that reach
    your total?
    """
    return sum(table[:, B[:, j]].T for j, table in enumerate(tables))


def count_log_likelihood__last_feature_only(B, tables):
    """Your result is the last feature's term alone. Does every feature's term reach the total?"""
    for j, table in enumerate(tables):
        total = np.log(table[:, B[:, j]]).T
    return total


def count_log_likelihood__classes_in_rows(B, tables):
    """You return the right numbers with rows and columns exchanged. Check the order of the axes,
    both where you read a table and where you build the result.
    """
    return sum(np.log(table[:, B[:, j]]) for j, table in enumerate(tables))


def count_log_likelihood__probabilities_added(B, tables):
    """Your result is the logarithm of the sum of the features' probabilities. How do the chances of
    independent features combine, and what does that become in logarithms?
    """
    return np.log(sum(table[:, B[:, j]].T for j, table in enumerate(tables)))


def mixed_log_scores__prior_twice(log_prior, gaussian_part, counted_part):
    """The prior counts twice in your scores. A patient has only one level to be common or rare."""
    return (log_prior + gaussian_part) + (log_prior + counted_part)


def mixed_log_scores__prior_left_out(log_prior, gaussian_part, counted_part):
    """Your scores are the two parts alone, and neither part includes the prior. Does it reach the
    scores that you return?
    """
    return gaussian_part + counted_part


def mixed_log_scores__logs_multiplied(log_prior, gaussian_part, counted_part):
    """Your scores are the product of the logarithms. What does a product of probabilities become
    among their logarithms?
    """
    return log_prior * gaussian_part * counted_part


def mixed_log_scores__in_place(log_prior, gaussian_part, counted_part):
    """One of the caller's arrays is different after your call. Look for a step that writes into an
    argument, as += would. A new name is not a copy.
    """
    gaussian_part += counted_part + log_prior
    return gaussian_part


def mixed_log_scores__likelihoods_added(log_prior, gaussian_part, counted_part):
    """Your scores are what adding the two likelihoods as probabilities gives, which is the chance
    of one or the other. The patient shows both kinds of feature at once.
    """
    return log_prior + np.log(np.exp(gaussian_part) + np.exp(counted_part))


def mixed_log_scores__parts_averaged(log_prior, gaussian_part, counted_part):
    """Your scores are what averaging the two parts gives, so each feature counts only half. The
    parts are separate evidence, not two opinions on the same evidence.
    """
    return log_prior + np.mean([gaussian_part, counted_part], axis=0)


def repeat_evidence__one_copy_too_many(log_scores, term, copies):
    """You return scores in which the feature counts once more than was asked. With one copy in all,
    nothing should change.
    """
    return log_scores + copies * term


def repeat_evidence__everything_repeated(log_scores, term, copies):
    """Your result is the whole score repeated, prior and all. Only one feature is being copied."""
    return log_scores * copies


def repeat_evidence__cannot_remove(log_scores, term, copies):
    """With 0 copies the feature still counts once. The scores already include it, so it has to come
    out: follow 0 copies through to the value that you return.
    """
    for _ in range(copies - 1):
        log_scores = log_scores + term
    return log_scores


def repeat_evidence__in_place(log_scores, term, copies):
    """One of the caller's arrays is different after your call, so the next call would build on this
    one. Look for a step that writes into an argument, as += would.
    """
    log_scores += (copies - 1) * term
    return log_scores


def repeat_evidence__probability_multiplied(log_scores, term, copies):
    """Your scores are what multiplying the probability by `copies` gives, which moves every class
    alike. What does one more copy of a feature do to the product?
    """
    return log_scores + np.log(copies)


def cut_points__equal_to_an_end_dropped(values, n_intervals):
    """A cut that equals the smallest or the largest value is lost, but the docstring keeps it.
    Which of your steps could drop it together with the two ends?
    """
    edges = np.unique(np.quantile(values, np.linspace(0, 1, n_intervals + 1)))
    return edges[1:-1]


def count_table__alpha_for_each_class(values, y, n_values, alpha):
    """Your rows do not sum to 1. They are what you get when the total below the line gains alpha
    once for each class. How many cells of a row gain alpha above the line?
    """
    classes = np.unique(y)
    rows = []
    for c in classes:
        mine = values[y == c]
        rows.append(
            [
                ((mine == v).sum() + alpha) / (len(mine) + alpha * len(classes))
                for v in range(n_values)
            ]
        )
    return np.array(rows)


def count_table__alpha_cut_to_whole(values, y, n_values, alpha):
    """Your table is what `alpha` without its decimals gives. Is it stored among integers at some
    step? A table of integers cuts off whatever you store in it.
    """
    labels = sorted(set(y))
    counts = np.full((len(labels), n_values), alpha, dtype=int)
    for v, label in zip(values, y, strict=False):
        counts[labels.index(label), v] += 1
    return counts / counts.sum(axis=1, keepdims=True)
