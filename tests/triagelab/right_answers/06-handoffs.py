"""Right answers that look nothing like the reference."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
from scipy.special import expit, logit


def fit_bernoulli__pandas(X, y, alpha):
    groups = pd.DataFrame(X).groupby(y)
    return groups.size() / len(y), (groups.sum() + alpha) / (groups.count() + 2 * alpha)


def fit_bernoulli__loops(X, y, alpha):
    priors, present = [], []
    for label in sorted(set(y)):
        priors.append(list(y).count(label) / len(y))
        read = [[v for v in column if not math.isnan(v)] for column in X[y == label].T]
        present.append([(sum(r) + alpha) / (len(r) + alpha + alpha) for r in read])
    return [priors, present]


def bernoulli_log_scores__loops(X, priors, p_present):
    def score(row, prior, chances):
        pairs = [(v, p) for v, p in zip(row, chances, strict=True) if not math.isnan(v)]
        return math.log(prior) + sum(math.log(p if v else 1 - p) for v, p in pairs)

    return [[score(row, *model) for model in zip(priors, p_present, strict=True)] for row in X]


def bernoulli_log_scores__nansum(X, priors, p_present):
    return np.nansum(np.log(np.abs(1 - X[:, None] - p_present)), axis=2) + np.log(priors)


def log_loss__loops(y, p):
    total = 0
    for outcome, chance in zip(y, p, strict=True):
        chance = min(max(chance, 1e-7), 1 - 1e-7)
        total -= math.log(chance) if outcome else math.log1p(-chance)
    return total / len(y)


def log_loss__added_margin(y, p):
    return pd.Series(-y * np.log(p + 1e-12) - (1 - y) * np.log(1 - p + 1e-12)).mean()


def shift_prior__log_odds(p, old_rate, new_rate):
    return pd.Series(expit(logit(p) + logit(new_rate) - logit(old_rate)))


def shift_prior__odds_against_that_warn(p, old_rate, new_rate):
    against = (1 / p - 1) * (1 / new_rate - 1) / (1 / old_rate - 1)
    return list(1 / (1 + against))


def cost_threshold__fraction(cost_false_alarm, cost_miss):
    return 1 - Fraction(cost_miss) / Fraction(cost_miss + cost_false_alarm)


def cost_threshold__bisection(cost_false_alarm, cost_miss):
    low, high = 0, 1
    for _ in range(60):
        p = (low + high) / 2
        low, high = (low, p) if (1 - p) * cost_false_alarm < p * cost_miss else (p, high)
    return low
