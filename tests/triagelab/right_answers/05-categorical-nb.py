"""Right answers that look nothing like the reference."""

import bisect
import math
import statistics

import numpy as np
import pandas as pd


def cut_points__statistics(values, n_intervals):
    return sorted(set(statistics.quantiles(values, n=n_intervals, method="inclusive")))


def cut_points__pandas(values, n_intervals):
    return pd.Series(values).quantile(np.linspace(0, 1, n_intervals + 1)[1:-1]).drop_duplicates()


def to_intervals__bisect(values, cuts):
    return [bisect.bisect(list(cuts), value) for value in values]


def to_intervals__pandas(values, cuts):
    return pd.cut(values, [-np.inf, *cuts, np.inf], right=False, labels=range(len(cuts) + 1))


def count_table__loops(values, y, n_values, alpha):
    table = {label: [alpha] * n_values for label in sorted(set(y))}
    for value, label in zip(values, y, strict=True):
        table[label][value] += 1
    return [[count / sum(row) for count in row] for row in table.values()]


def count_table__crosstab(values, y, n_values, alpha):
    table = pd.crosstab(y, values).reindex(columns=range(n_values), fill_value=0) + alpha
    return table.div(table.sum(axis=1), axis=0)


def count_log_likelihood__loops(B, tables):
    return [
        [
            math.fsum(math.log(tables[j][c][v]) for j, v in enumerate(row))
            for c in range(len(tables[0]))
        ]
        for row in B
    ]


def count_log_likelihood__one_hot(B, tables):
    hot = np.hstack([np.eye(t.shape[1])[column] for t, column in zip(tables, B.T, strict=True)])
    return hot @ np.log(np.hstack(tables)).T


def mixed_log_scores__loops(log_prior, gaussian_part, counted_part):
    rows = zip(gaussian_part, counted_part, strict=True)
    return [[math.fsum(terms) for terms in zip(g, c, log_prior, strict=True)] for g, c in rows]


def mixed_log_scores__two_posteriors(log_prior, gaussian_part, counted_part):
    return pd.DataFrame(gaussian_part + log_prior).add(counted_part + log_prior).sub(log_prior)


def repeat_evidence__take_out_first(log_scores, term, copies):
    scores = log_scores - term
    for _ in range(copies):
        scores += term
    return scores.tolist()


def repeat_evidence__weights(log_scores, term, copies):
    return np.tensordot([1, -1, copies], [log_scores, term, term], axes=1)
