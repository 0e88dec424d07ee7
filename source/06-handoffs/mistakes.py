"""Wrong answers that students really write. Each docstring is what the student is told."""

import numpy as np


def fit_bernoulli__silence_as_no(X, y, alpha):
    """Your shares are what counting a missing reading as a 0 gives. Each signal has its own number
    of readings: does the number that you divide by leave out the missing ones?
    """
    groups = [X[y == c] for c in np.unique(y)]
    present = [(np.nansum(g, axis=0) + alpha) / (len(g) + 2 * alpha) for g in groups]
    return [len(g) / len(X) for g in groups], present


def fit_bernoulli__nan_spreads(X, y, alpha):
    """One missing reading turns its signal's share into NaN. Does a NaN still reach one of your
    sums? Only the ones and the zeros that are really there should count.
    """
    groups = [X[y == c] for c in np.unique(y)]
    present = [(g.sum(axis=0) + alpha) / (len(g) + 2 * alpha) for g in groups]
    return [len(g) / len(X) for g in groups], present


def fit_bernoulli__whole_row_dropped(X, y, alpha):
    """Your result is what leaving out every row with a missing reading gives. Its other signals,
    and its class, should still count.
    """
    whole = ~np.isnan(X).any(axis=1)
    groups = [X[whole & (y == c)] for c in np.unique(y)]
    present = [(g.sum(axis=0) + alpha) / (len(g) + 2 * alpha) for g in groups]
    return [len(g) / whole.sum() for g in groups], present


def fit_bernoulli__alpha_once_below(X, y, alpha):
    """Your probabilities are too high. Smoothing pretends to have seen extra zeros as well as extra
    ones: are both in the total that you divide by?
    """
    groups = [X[y == c] for c in np.unique(y)]
    present = [
        (np.nansum(g, axis=0) + alpha) / (np.isfinite(g).sum(axis=0) + alpha) for g in groups
    ]
    return [len(g) / len(X) for g in groups], present


def fit_bernoulli__priors_smoothed(X, y, alpha):
    """Your priors are what smoothing them too gives. They should be plain shares of the rows."""
    groups = [X[y == c] for c in np.unique(y)]
    present = [
        (np.nansum(g, axis=0) + alpha) / (np.isfinite(g).sum(axis=0) + 2 * alpha) for g in groups
    ]
    return [(len(g) + alpha) / (len(X) + alpha * len(groups)) for g in groups], present


def fit_bernoulli__missing_filled_with_half(X, y, alpha):
    """Your shares are what counting a missing reading as half a 1 and half a 0 gives. Which counts
    does the docstring let it enter?
    """
    groups = [np.nan_to_num(X[y == c], nan=0.5) for c in np.unique(y)]
    present = [(g.sum(axis=0) + alpha) / (len(g) + 2 * alpha) for g in groups]
    return [len(g) / len(X) for g in groups], present


def fit_bernoulli__classes_not_sorted(X, y, alpha):
    """Your numbers are right, but the classes are not in sorted order. A set keeps no order that
    you can rely on, and labels need not first appear in sorted order.
    """
    groups = [X[y == c] for c in set(y)]
    present = [
        (np.nansum(g, axis=0) + alpha) / (np.isfinite(g).sum(axis=0) + 2 * alpha) for g in groups
    ]
    return [len(g) / len(X) for g in groups], present


def bernoulli_log_scores__absence_ignored(X, priors, p_present):
    """A signal that reads 0 adds nothing to your score. An alarm that stays quiet is evidence too:
    does its term reach the total?
    """
    return np.log(priors) + (X == 1) @ np.log(p_present).T


def bernoulli_log_scores__silence_as_no(X, priors, p_present):
    """A missing reading is scored as if it were a 0. Follow a NaN through your tests: which one
    catches it? It is not 1, not 0, and not even equal to itself.
    """
    return np.log(priors) + (X == 1) @ np.log(p_present).T + (X != 1) @ np.log(1 - p_present).T


def bernoulli_log_scores__nan_spreads(X, priors, p_present):
    """One missing reading turns the row's scores into NaN, as any arithmetic with NaN does. It
    should add nothing.
    """
    return np.log(priors) + X @ np.log(p_present).T + (1 - X) @ np.log(1 - p_present).T


def bernoulli_log_scores__prior_left_out(X, priors, p_present):
    """These are the log likelihoods alone. This time the scores include the prior: does it reach
    the ones that you return?
    """
    return (X == 1) @ np.log(p_present).T + (X == 0) @ np.log(1 - p_present).T


def bernoulli_log_scores__missing_filled_with_half(X, priors, p_present):
    """Your scores are what treating a missing reading as half a 1 and half a 0 gives. That still
    favours one class: how much evidence is a missing reading?
    """
    X = np.nan_to_num(X, nan=0.5)
    return np.log(priors) + X @ np.log(p_present).T + (1 - X) @ np.log(1 - p_present).T


def bernoulli_log_scores__whole_row_dropped(X, priors, p_present):
    """The example with a missing reading gets the log prior alone. Does the signal that was read
    still reach the score?
    """
    scores = X @ np.log(p_present).T + (1 - X) @ np.log(1 - p_present).T
    return np.log(priors) + np.nan_to_num(scores)


def bernoulli_log_scores__complement_of_logarithm(X, priors, p_present):
    """Your scores are what 1 - log(p) for a reading of 0 gives. It is probabilities that sum to 1,
    not their logarithms.
    """
    logs = np.log(p_present).T
    return np.log(priors) + (X == 1) @ logs + (X == 0) @ (1 - logs)


def log_loss__no_margin(y, p):
    """A prediction that is certain and wrong gives you a loss that is not finite. Does a 0 still
    reach a logarithm? Both ends need a margin, and one that is too small is rounded away next to 1.
    """
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))


def log_loss__sign_lost(y, p):
    """Your loss is negative. The logarithm of a probability is below 0, and a loss
    should be above.
    """
    p = np.clip(p, 1e-15, 1 - 1e-15)
    return np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))


def log_loss__summed(y, p):
    """Your result equals the total surprise of these rows. Log loss is for one row on average: do
    you return a mean over the rows?
    """
    p = np.clip(p, 1e-15, 1 - 1e-15)
    return -np.sum(y * np.log(p) + (1 - y) * np.log(1 - p))


def log_loss__zeros_ignored(y, p):
    """Rows whose outcome is 0 cost you nothing, so predicting 1 for everything would be perfect.
    The formula has two terms: do both reach your result?
    """
    return -np.mean(y * np.log(np.clip(p, 1e-15, 1)))


def log_loss__wide_margin(y, p):
    """Your loss is what a margin of 0.001 gives, which changes honest probabilities and forgives
    certainty. The docstring gives the margin's limit.
    """
    p = np.clip(p, 0.001, 0.999)
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))


def log_loss__certain_rows_skipped(y, p):
    """A prediction that is certain and wrong costs you too little, as it does when such a row is
    left out. It should be the dearest of all: see what the docstring does at 0 and 1.
    """
    unsure = (p > 0) & (p < 1)
    return -np.sum(np.log(np.where(y == 1, p, 1 - p)[unsure])) / len(y)


def shift_prior__not_normalised(p, old_rate, new_rate):
    """Your result is what rescaling only the chance of a miss gives. The other outcome changes too,
    and the two must sum to 1: does that step reach the value that you return?
    """
    return p * new_rate / old_rate


def shift_prior__rates_swapped(p, old_rate, new_rate):
    """Your probabilities fall when the base rate rises. Which prior is divided out, and which
    multiplied in?
    """
    missed, made_it = p * old_rate / new_rate, (1 - p) * (1 - old_rate) / (1 - new_rate)
    return missed / (missed + made_it)


def shift_prior__other_outcome_unchanged(p, old_rate, new_rate):
    """Your result is what updating the prior of a miss, but not that of making it, gives. When one
    rises, the other falls.
    """
    missed = p * new_rate / old_rate
    return missed / (missed + 1 - p)


def shift_prior__odds_of_certainty(p, old_rate, new_rate):
    """A p of 1 comes back as NaN, though certainty should stay certainty. Does some step divide by
    0 there, as turning it into odds would?
    """
    odds = p / (1 - p) * new_rate / (1 - new_rate) * (1 - old_rate) / old_rate
    return odds / (1 + odds)


def shift_prior__difference_added(p, old_rate, new_rate):
    """Every probability moves by the difference between the two rates, which can take it past 0 or
    1. How does a prior enter Bayes' rule?
    """
    return p + (new_rate - old_rate)


def cost_threshold__costs_swapped(cost_false_alarm, cost_miss):
    """Your threshold rises as a miss gets dearer. A dearer miss should make you act sooner."""
    return cost_miss / (cost_false_alarm + cost_miss)


def cost_threshold__odds_returned(cost_false_alarm, cost_miss):
    """You return the ratio of the costs, which is the odds at the threshold and can pass 1. A
    probability is wanted.
    """
    return cost_false_alarm / cost_miss


def cost_threshold__always_half(cost_false_alarm, cost_miss):
    """You return one half, which is the threshold only when both errors cost the same. Does each of
    the two costs reach your result?
    """
    return 0.5


def cost_threshold__figure_typed_in(cost_false_alarm, cost_miss):
    """You return the depot's threshold whatever the costs are. Does your result come from the two
    arguments, or from numbers set somewhere else?
    """
    return 2 / (2 + 18)


def fit_bernoulli__row_dropped_from_counts(X, y, alpha):
    """Your priors are right, but `p_present` is what leaving out every row with a missing reading
    gives. The other signals of such a row should still count.
    """
    groups = [X[y == c] for c in np.unique(y)]
    whole = [g[~np.isnan(g).any(axis=1)] for g in groups]
    present = [(g.sum(axis=0) + alpha) / (len(g) + 2 * alpha) for g in whole]
    return [len(g) / len(y) for g in groups], present
