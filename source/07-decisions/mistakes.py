"""Wrong answers that students really write. Each docstring is what the student is told."""

import numpy as np
from scipy.stats import binom, chi2


def mcnemar__one_sided(y, first, second):
    """Your p-value is what counting a lopsided result in one direction only gives. Either model
    could have been the lucky one.
    """
    b, c = np.sum((first == y) & (second != y)), np.sum((first != y) & (second == y))
    return binom.cdf(min(b, c), b + c, 0.5)


def mcnemar__above_one(y, first, second):
    """In a draw your p-value passes 1, as it does when the two tails overlap. No probability can:
    is the value that you return held to that limit?
    """
    b, c = np.sum((first == y) & (second != y)), np.sum((first != y) & (second == y))
    return 2 * binom.cdf(min(b, c), b + c, 0.5)


def mcnemar__order_matters(y, first, second):
    """Your p-value changes when the two models change places. Which of the two counts lies in the
    lower tail?
    """
    b, c = np.sum((first == y) & (second != y)), np.sum((first != y) & (second == y))
    return min(1, 2 * binom.cdf(c, b + c, 0.5))


def mcnemar__all_disagreements(y, first, second):
    """Your p-value is too small. It is what a coin toss for every disagreement would give, even
    where both models are wrong. Check how many tosses you count, and that you count both tails.
    """
    b, c = np.sum((first == y) & (second != y)), np.sum((first != y) & (second == y))
    return min(1, 2 * binom.cdf(min(b, c), np.sum(first != second), 0.5))


def mcnemar__chi_squared(y, first, second):
    """Your p-value is what the chi-squared or normal approximation in many books gives. The
    exercise asks for the exact chance, from the coin.
    """
    b, c = np.sum((first == y) & (second != y)), np.sum((first != y) & (second == y))
    return chi2.sf((b - c) ** 2 / max(1, b + c), 1)


def mcnemar__chi_squared_corrected(y, first, second):
    """Your p-value is what the chi-squared approximation with a continuity correction gives. It
    comes close, but the exercise asks for the exact chance, from the coin.
    """
    b, c = np.sum((first == y) & (second != y)), np.sum((first != y) & (second == y))
    return chi2.sf((abs(b - c) - 1) ** 2 / (b + c), 1) if b + c else 1.0


def mcnemar__totals_compared(y, first, second):
    """Your p-value is what comparing the two models' total scores gives. What does a patient on
    whom both are right, or both wrong, say about which is better?
    """
    b, c = np.sum(first == y), np.sum(second == y)
    return min(1, 2 * binom.cdf(min(b, c), b + c, 0.5))


def bootstrap_interval__ninety_percent(values, n_resamples, rng):
    """Your interval is too narrow: it leaves out a twentieth at each end. The twentieth is to be
    shared between the two.
    """
    rows = rng.integers(len(values), size=(n_resamples, len(values)))
    return np.percentile(values[rows].mean(axis=1), [5, 95])


def bootstrap_interval__no_replacement(values, n_resamples, rng):
    """Your interval has no width: both ends are the mean of the values themselves. Is each mean
    taken over a resample of its own, drawn with replacement?
    """
    return np.percentile([rng.permutation(values).mean() for _ in range(n_resamples)], [2.5, 97.5])


def bootstrap_interval__fractions_as_percents(values, n_resamples, rng):
    """Both of your ends lie near the lowest of the means. Check their scale: np.percentile counts
    from 0 to 100, and np.quantile from 0 to 1.
    """
    rows = rng.integers(len(values), size=(n_resamples, len(values)))
    return np.percentile(values[rows].mean(axis=1), [0.025, 0.975])


def bootstrap_interval__wrong_axis(values, n_resamples, rng):
    """Your interval is what averaging across the resamples, position by position, gives. Each
    resample, which is a row, needs a mean of its own.
    """
    rows = rng.integers(len(values), size=(n_resamples, len(values)))
    return np.percentile(values[rows].mean(axis=0), [2.5, 97.5])


def bootstrap_interval__values_not_means(values, n_resamples, rng):
    """Your interval shows how the single values spread, but the question is how much their mean
    could vary. Is it the resamples' means that you take the two ends from?
    """
    rows = rng.integers(len(values), size=(n_resamples, len(values)))
    return np.percentile(values[rows], [2.5, 97.5])


def bootstrap_interval__bell_curve(values, n_resamples, rng):
    """Your interval is the centre of the resamples' means, plus or minus 1.96 of their standard
    deviations. That assumes a bell curve: how does the docstring find the two ends?
    """
    means = values[rng.integers(len(values), size=(n_resamples, len(values)))].mean(axis=1)
    return means.mean() - 1.96 * means.std(), means.mean() + 1.96 * means.std()


def bootstrap_interval__bell_curve_about_the_mean(values, n_resamples, rng):
    """Your interval is the values' own mean, plus or minus 1.96 standard errors. That assumes a
    bell curve: how does the docstring find the two ends?
    """
    means = values[rng.integers(len(values), size=(n_resamples, len(values)))].mean(axis=1)
    return values.mean() - 1.96 * means.std(), values.mean() + 1.96 * means.std()


def bootstrap_interval__row_numbers_averaged(values, n_resamples, rng):
    """Your interval is that of the means of the drawn row numbers. What are those numbers meant to
    pick out, and is that what you average?
    """
    rows = rng.integers(len(values), size=(n_resamples, len(values)))
    return np.percentile(rows.mean(axis=1), [2.5, 97.5])


def bootstrap_interval__own_generator(values, n_resamples, rng):
    """Your interval is what a new generator with the seed 0 gives. Do your draws come from the
    `rng` that is passed in, so that the caller decides the seed?
    """
    rows = np.random.default_rng(0).integers(len(values), size=(n_resamples, len(values)))
    return np.percentile(values[rows].mean(axis=1), [2.5, 97.5])


def bootstrap_interval__whole_number_means(values, n_resamples, rng):
    """For integer values, your interval is what cutting each mean to a whole number gives. Does the
    array that holds the means take its type from `values`?
    """
    rows = rng.integers(len(values), size=(n_resamples, len(values)))
    return np.percentile(values[rows].mean(axis=1).astype(values.dtype), [2.5, 97.5])


def multiclass_log_loss__chosen_class(y, probabilities, classes):
    """You return the loss that scoring each row's likeliest class would give, so that being sure
    and wrong costs nothing. It is the true class's column that counts.
    """
    return -np.mean(np.log(probabilities.max(axis=1)))


def multiclass_log_loss__labels_as_positions(y, probabilities, classes):
    """Not every label leads you to its own column. Labels can be strings or any numbers: is it each
    label's place in `classes` that picks the column?
    """
    return -np.mean(
        np.log(np.maximum(probabilities[np.arange(len(y)), y - 1], np.finfo(float).eps))
    )


def multiclass_log_loss__no_floor(y, probabilities, classes):
    """A probability of 0 for the true class makes your loss infinite. The docstring says what to
    count it as: is that the value that reaches the logarithm?
    """
    return -np.mean(np.log(probabilities[y[:, None] == classes]))


def multiclass_log_loss__mean_over_all_cells(y, probabilities, classes):
    """You return the loss that averaging over every cell of the table would give, which is too
    small. Each row counts once: what do you divide by?
    """
    return -np.mean(
        (y[:, None] == classes) * np.log(np.maximum(probabilities, np.finfo(float).eps))
    )


def multiclass_log_loss__every_row_with_every_label(y, probabilities, classes):
    """Your loss is what scoring every row against every patient's label gives. How many
    probabilities should each row contribute?
    """
    picked = probabilities[:, np.searchsorted(classes, y)]
    return -np.mean(np.log(np.maximum(picked, np.finfo(float).eps)))


def multiclass_log_loss__each_class_as_yes_or_no(y, probabilities, classes):
    """Your loss is what the yes-or-no formula gives when it is applied to every class. With a
    column for each class, which of a row's probabilities measures the surprise?
    """
    of_outcome = np.where(y[:, None] == classes, probabilities, 1 - probabilities)
    return -np.mean(np.log(np.maximum(of_outcome, np.finfo(float).eps)).sum(axis=1))


def multiclass_log_loss__columns_from_labels_seen(y, probabilities, classes):
    """Your loss is what numbering only the labels that occur in `y` gives. A class that is absent
    still has a column: what do the columns follow?
    """
    picked = probabilities[np.arange(len(y)), np.unique(y, return_inverse=True)[1]]
    return -np.mean(np.log(np.maximum(picked, np.finfo(float).eps)))


def cheapest_level__costs_transposed(probabilities, costs):
    """These are the decisions that reading the costs with decisions in the rows would give. Which
    axis of `costs` do you weight by the probabilities?
    """
    return np.argmin(probabilities @ costs.T, axis=1)


def cheapest_level__costs_ignored(probabilities, costs):
    """In the first example you choose the likeliest level, even where that is the dearer decision.
    Compare your expected costs with those in its comment.
    """
    return np.argmax(probabilities, axis=1)


def cheapest_level__dearest(probabilities, costs):
    """In the first example you choose the dearer decision in every row. Are your expected costs
    those in its comment, and do you pick the lowest?
    """
    return np.argmax(probabilities @ costs, axis=1)


def cheapest_level__numbered_from_one(probabilities, costs):
    """You return levels, counted from 1. The docstring asks for column numbers."""
    return np.argmin(probabilities @ costs, axis=1) + 1


def under_triage_by_group__direction_reversed(y_true, y_pred, groups):
    """Your shares are those of the patients who were called more urgent than they are. Which way do
    the level numbers run, and which array stands on which side of your comparison?
    """
    return {g: (np.sum(groups == g), np.mean((y_pred < y_true)[groups == g])) for g in set(groups)}


def under_triage_by_group__every_error(y_true, y_pred, groups):
    """Your shares are what counting every wrong level gives. Only the errors in one direction are
    under-triage.
    """
    return {g: (np.sum(groups == g), np.mean((y_pred != y_true)[groups == g])) for g in set(groups)}


def under_triage_by_group__share_of_everyone(y_true, y_pred, groups):
    """Your shares are what dividing by all the patients gives, so a small group always looks safe.
    Each share belongs to its own group.
    """
    return {
        g: (np.sum(groups == g), np.mean((y_pred > y_true) & (groups == g))) for g in set(groups)
    }


def under_triage_by_group__counts(y_true, y_pred, groups):
    """The children's share comes out as 1, though only one of the three was under-triaged. Which
    patients do you count, and do you divide by the size of their group?
    """
    return {g: (np.sum(groups == g), np.sum((y_pred > y_true)[groups == g])) for g in set(groups)}


def under_triage_by_group__levels_missed(y_true, y_pred, groups):
    """The children's share is what counting their one under-triaged patient twice gives, and that
    patient was missed by two levels. Is the share one of levels or of patients?
    """
    short = np.maximum(y_pred - y_true, 0)
    return {g: (np.sum(groups == g), short[groups == g].mean()) for g in set(groups)}


def mcnemar__one_outcome_only(y, first, second):
    """Your p-value is what counting only this exact number of wins gives. A p-value also counts
    every result that is more lopsided: do those reach your total?
    """
    b = c = 0
    for truth, one, two in zip(y, first, second, strict=False):
        if one == truth and two != truth:
            b += 1
        elif two == truth and one != truth:
            c += 1
    return 2 * binom.pmf(min(b, c), b + c, 0.5)


def bootstrap_interval__ends_not_interpolated(values, n_resamples, rng):
    """Your ends are two of the resampled means, picked by position. `np.percentile` interpolates
    between neighbours.
    """
    picks = rng.integers(len(values), size=(n_resamples, len(values)))
    means = np.sort(values[picks].mean(axis=1))
    return means[int(0.025 * n_resamples)], means[int(0.975 * n_resamples)]


def under_triage_by_group__safe_group_left_out(y_true, y_pred, groups):
    """A group in which nobody is under-triaged is missing from your result. It should be there,
    with a share of 0.
    """
    from collections import Counter

    sizes = Counter(groups)
    under = Counter(groups[y_pred > y_true])
    return {g: (sizes[g], n / sizes[g]) for g, n in under.items()}


def mcnemar__both_wrong_counted(y, first, second):
    """Your p-value is what you get when a patient on whom both models are wrong counts as a win for
    one of them. A win needs one model to be right.
    """
    b = c = 0
    for truth, one, two in zip(y, first, second, strict=False):
        if one != two:
            if one == truth:
                b += 1
            else:
                c += 1
    return min(1.0, 2 * binom.cdf(min(b, c), b + c, 0.5))
