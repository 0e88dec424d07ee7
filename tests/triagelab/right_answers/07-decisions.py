"""Right answers that look nothing like the reference."""

import math

import numpy as np
import pandas as pd
from scipy.stats import binomtest


def mcnemar__whole_numbers(y, first, second):
    wins = [int(a == t) - int(b == t) for t, a, b in zip(y, first, second, strict=True)]
    n, lead = len(wins) - wins.count(0), abs(sum(wins))
    return sum(math.comb(n, k) for k in range(n + 1) if abs(n - 2 * k) >= lead) / 2**n


def mcnemar__scipy(y, first, second):
    table = pd.DataFrame({"a": first == y, "b": second == y}).query("a != b")
    return binomtest(int(table.a.sum()), len(table)).pvalue if len(table) else 1


def bootstrap_interval__loops(values, n_resamples, rng):
    means = []
    for row in rng.integers(0, len(values), (n_resamples, len(values))):
        means.append(sum(values[i] for i in row) / len(row))
    return [np.quantile(means, 0.025), np.quantile(means, 0.975)]


def bootstrap_interval__pandas(values, n_resamples, rng):
    return (
        pd.DataFrame(rng.choice(values, (n_resamples, len(values))))
        .mean(axis=1)
        .quantile([0.025, 0.975])
    )


def multiclass_log_loss__loops(y, probabilities, classes):
    surprises = [
        -math.log(max(row[list(classes).index(label)], 2**-52))
        for label, row in zip(y, probabilities, strict=True)
    ]
    return sum(surprises) / len(surprises)


def multiclass_log_loss__one_hot(y, probabilities, classes):
    hot = pd.get_dummies(pd.Categorical(y, classes)).to_numpy()
    return -(hot * np.log(probabilities.clip(np.finfo(float).eps))).sum() / len(y)


def cheapest_level__loops(probabilities, costs):
    return [
        min(range(costs.shape[1]), key=lambda d: sum(row * costs[:, d])) for row in probabilities
    ]


def cheapest_level__pandas(probabilities, costs):
    return pd.DataFrame((probabilities[:, :, None] * costs).sum(axis=1)).idxmin(axis=1)


def under_triage_by_group__loops(y_true, y_pred, groups):
    seen = {}
    for true, said, group in zip(y_true, y_pred, groups.tolist(), strict=True):
        seen.setdefault(group, []).append(1 if said - true >= 1 else 0)
    return {group: [len(flags), sum(flags) / len(flags)] for group, flags in seen.items()}


def under_triage_by_group__pandas(y_true, y_pred, groups):
    return pd.Series(y_true < y_pred).groupby(groups).agg(["size", "mean"]).apply(tuple, axis=1)
