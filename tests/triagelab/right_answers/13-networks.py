"""Right answers that look nothing like the reference."""

import math
import random

import numpy as np
import pandas as pd
from scipy.special import logsumexp


def softmax__lists(scores):
    powers = [[math.exp(score - max(row)) for score in row] for row in scores.tolist()]
    return [[power / sum(row) for power in row] for row in powers]


def softmax__table_from_logarithms(scores):
    return pd.DataFrame(np.exp(scores.T - np.logaddexp.reduce(scores.T.astype(float))).T)


def softmax__gaps_between_pairs(scores):
    return 1 / np.exp(np.minimum(scores[:, None, :] - scores[:, :, None], 600)).sum(axis=2)


def cross_entropy__row_by_row(scores, y):
    total = 0
    for row, true in zip(scores.tolist(), y, strict=True):
        top = max(row)
        total += top + math.log(sum(math.exp(score - top) for score in row)) - row[true]
    return total / len(y)


def cross_entropy__scipy(scores, y):
    return logsumexp(scores - np.take_along_axis(scores, y[:, None], axis=1), axis=1).mean()


def cross_entropy__mask(scores, y):
    true = y[:, None] == np.arange(scores.shape[1])
    return np.logaddexp.reduce(1.0 * scores, axis=1).mean() - scores[true].mean()


def forward_pass__unit_by_unit(X, W1, b1, W2, b2):
    units = [(X.dot(column) + bias).clip(min=0) for column, bias in zip(W1.T, b1, strict=True)]
    scores = b2 + sum(np.outer(unit, row) for unit, row in zip(units, W2, strict=True))
    return [np.transpose(units).tolist(), scores.tolist()]


def forward_pass__tables(X, W1, b1, W2, b2):
    sums = pd.DataFrame(np.dot(X, W1) + b1)
    hidden = (sums + sums.abs()) / 2
    return hidden, hidden.dot(W2) + b2


def forward_pass__biases_as_weights(X, W1, b1, W2, b2):
    hidden = np.insert(X, 0, 1, axis=1) @ np.vstack([b1, W1])
    hidden[hidden < 0] = 0
    return hidden, np.insert(hidden, 0, 1, axis=1) @ np.vstack([b2, W2])


def forward_pass__added_in_place(X, W1, b1, W2, b2):
    hidden = X @ W1
    hidden += b1
    hidden[hidden < 0] = 0
    scores = hidden @ W2
    scores += b2
    return hidden, scores


def score_slopes__lists(scores, y):
    rows = np.asarray(softmax(scores)).tolist()
    for row, true in zip(rows, y, strict=True):
        row[true] -= 1
    return [[error / len(rows) for error in row] for row in rows]


def score_slopes__table(scores, y):
    true = np.equal.outer(y, range(scores.shape[1]))
    return pd.DataFrame(np.exp(scores - logsumexp(scores, axis=1, keepdims=True)) - true) / y.size


def score_slopes__in_a_copy(scores, y):
    shares = np.array(softmax(scores)) / len(scores)
    shares[range(len(y)), y] -= 1 / len(scores)
    return shares


def layer_slopes__entry_by_entry(inputs, weights, slopes):
    return [
        [[float(np.sum(column * known)) for known in slopes.T] for column in inputs.T],
        [float(known.sum()) for known in slopes.T],
        np.column_stack([(slopes * row).sum(axis=1) for row in weights]).tolist(),
    ]


def layer_slopes__tables(inputs, weights, slopes):
    known = pd.DataFrame(slopes)
    return pd.DataFrame(inputs).T.dot(known), known.sum(), known.dot(weights.T)


def layer_slopes__broadcast(inputs, weights, slopes):
    spread = slopes[:, None, :]
    return (inputs[:, :, None] * spread).sum(axis=0), sum(slopes), (spread * weights).sum(axis=2)


def layer_slopes__filled_in_row_by_row(inputs, weights, slopes):
    for_weights, for_inputs = np.zeros_like(weights), np.zeros_like(inputs)
    for i, known in enumerate(slopes):
        for_weights += np.outer(inputs[i], known)
        for_inputs[i] = weights @ known
    return for_weights, slopes.sum(axis=0), for_inputs


def backpropagate__written_out(X, y, W1, b1, W2, b2):
    sums = X @ W1 + b1
    hidden = sums * (sums > 0)
    errors = np.array(softmax(hidden @ W2 + b2))
    errors[range(len(y)), y] -= 1
    back = errors @ W2.T * np.sign(hidden)
    totals = X.T @ back, back.sum(axis=0), hidden.T @ errors, errors.sum(axis=0)
    return [(total / len(y)).tolist() for total in totals]


def backpropagate__switched_off_in_place(X, y, W1, b1, W2, b2):
    hidden, scores = (np.array(each) for each in forward_pass(X, W1, b1, W2, b2))
    *second, back = layer_slopes(hidden, W2, np.array(score_slopes(scores, y)))
    back = np.array(back)
    back[hidden == 0] = 0
    first = layer_slopes(X, W1, back)
    return pd.DataFrame(first[0]), pd.Series(first[1]), *second


def backpropagate__unit_by_unit(X, y, W1, b1, W2, b2):
    hidden, scores = map(np.array, forward_pass(X, W1, b1, W2, b2))
    last = np.array(score_slopes(scores, y))
    first, lifts = np.zeros(W1.shape), np.zeros(len(b1))
    for unit, awake in enumerate(hidden.T > 0):
        back = last[awake] @ W2[unit]
        first[:, unit], lifts[unit] = back @ X[awake], back.sum()
    return first, lifts, hidden.T @ last, last.sum(axis=0)


def mini_batches__drawn_from_a_hat(n_rows, size, rng):
    hat, batches = list(range(n_rows)), []
    while hat:
        batches.append([hat.pop(rng.integers(len(hat))) for _ in range(min(size, len(hat)))])
    return batches


def mini_batches__sorted_by_random_keys(n_rows, size, rng):
    order = pd.Series(rng.random(n_rows)).sort_values().index.to_series()
    return tuple(order.iloc[start : start + size] for start in range(0, n_rows, size))


def mini_batches__a_batch_for_each_row(n_rows, size, rng):
    homes = np.arange(n_rows) // size
    rng.shuffle(homes)
    return [np.flatnonzero(homes == number) for number in range(homes.max() + 1)]


def mini_batches__choice_and_split(n_rows, size, rng):
    return np.split(rng.choice(n_rows, n_rows, replace=False), range(size, n_rows, size))


def mini_batches__seed_for_the_standard_library(n_rows, size, rng):
    order = random.Random(int(rng.integers(2**62))).sample(range(n_rows), n_rows)
    return [tuple(order[start : start + size]) for start in range(0, n_rows, size)]
