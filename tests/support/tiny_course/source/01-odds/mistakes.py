"""Wrong answers for simulated students. Each docstring is what the student is told."""

import numpy as np


def class_priors__counts(y):
    """These are counts. Divide them by the length of `y`."""
    return np.unique(y, return_counts=True)[1]


def class_priors__all_alike(y):
    """Every class gets the same share, however common it is."""
    classes = len(np.unique(y))
    return np.full(classes, 1 / classes)


def posterior__no_prior(likelihoods, y):
    """The priors are left out."""
    return likelihoods / likelihoods.sum()


def posterior__not_normalised(likelihoods, y):
    """Your scores do not sum to 1."""
    return likelihoods * np.asarray(class_priors(y))


def to_probabilities__by_column(log_scores):
    """Your columns sum to 1, and it is the rows that should."""
    weights = np.exp(log_scores - log_scores.max())
    return weights / weights.sum(axis=0)


def to_probabilities__underflow(log_scores):
    """Very low scores all become 0. Subtract each row's highest first."""
    return np.exp(log_scores) / np.exp(log_scores).sum(axis=1, keepdims=True)


def log_loss__only_the_ones(y, p):
    """Rows whose outcome is 0 cost you nothing."""
    return -np.mean(y * np.log(np.maximum(p, 1e-15)))


def log_loss__summed(y, p):
    """This is the sum, and the mean is wanted."""
    return -np.sum(np.log(np.maximum(np.where(y == 1, p, 1 - p), 1e-15)))


def cost_threshold__swapped(cost_false_alarm, cost_miss):
    """The two costs have changed places."""
    return cost_miss / (cost_false_alarm + cost_miss)


def cost_threshold__odds(cost_false_alarm, cost_miss):
    """These are odds, and a probability is wanted."""
    return cost_false_alarm / cost_miss
