"""Right answers that look nothing like the reference, and draw their random numbers otherwise."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import resample


def out_of_bag__sets(drawn, n_rows):
    return tuple(sorted(set(range(n_rows)) - set(drawn.tolist())))


def out_of_bag__series(drawn, n_rows):
    rows = pd.Series(np.arange(n_rows))
    return rows[~rows.isin(drawn)]


def out_of_bag__mask(drawn, n_rows):
    unseen = np.ones(n_rows, dtype=bool)
    unseen[drawn] = False
    return np.flatnonzero(unseen)


def out_of_bag__array_of_a_list(drawn, n_rows):
    return np.array([row for row in range(n_rows) if row not in drawn])  # floats, when empty


def grow_forest__one_draw_for_each_row(X, y, n_trees, max_features, rng):
    trees, bags = [], []
    while len(trees) < n_trees:
        tree = new_tree(max_features, rng)
        bags.append([int(rng.random() * len(y)) for _ in y])
        tree.fit([X[row] for row in bags[-1]], [y[row] for row in bags[-1]])
        trees.append(tree)
    return [trees, bags]


def grow_forest__counts_as_weights(X, y, n_trees, max_features, rng):
    counts = rng.multinomial(len(y), np.full(len(y), 1 / len(y)), n_trees)
    trees = tuple(new_tree(max_features, rng).fit(X, y, sample_weight=each) for each in counts)
    return trees, np.array([np.repeat(np.arange(len(y)), each) for each in counts])


def grow_forest__resample(X, y, n_trees, max_features, rng):
    pairs = []
    for seed in rng.integers(2**31, size=n_trees).tolist():
        rows, labels, bag = resample(X, y, np.arange(len(y)), random_state=seed)
        tree = DecisionTreeClassifier(max_features=max_features, random_state=seed)
        pairs.append((tree.fit(rows, labels), pd.Series(bag)))
    return tuple(zip(*pairs, strict=True))


def vote_shares__lists(votes, classes):
    return [[said.count(label) / len(said) for label in classes] for said in votes.T.tolist()]


def vote_shares__table(votes, classes):
    return pd.DataFrame((votes[..., None] == classes).mean(axis=0), columns=classes)


def vote_shares__tally(votes, classes):
    shares = np.zeros((votes.shape[1], len(classes)), dtype=np.float64)
    for said in votes:
        shares[np.arange(len(said)), np.searchsorted(classes, said)] += 1 / len(votes)
    return shares


def out_of_bag_error__counters(votes, bags, y):
    ballots = defaultdict(Counter)
    for said, bag in zip(votes.tolist(), bags, strict=True):
        for row in map(int, out_of_bag(bag, len(y))):
            ballots[row][said[row]] += 1
    wrong = [max(sorted(tally), key=tally.get) != y[row] for row, tally in ballots.items()]
    return sum(wrong) / len(wrong)


def out_of_bag_error__row_by_row(votes, bags, y):
    seen = np.zeros(votes.shape, dtype=bool)
    np.put_along_axis(seen, bags, True, axis=1)
    classes, right = np.union1d(votes, y), []
    for row in np.flatnonzero(~seen.all(axis=0)):
        shares = vote_shares(votes[~seen[:, row]][:, [row]], classes)
        right.append(classes[np.argmax(np.asarray(shares))] == y[row])
    return 1 - np.mean(right)


def shuffle_column__swaps(X, column, rng):
    rows = X.tolist()
    for i in range(len(rows) - 1, 0, -1):
        j = rng.integers(i + 1)
        rows[i][column], rows[j][column] = rows[j][column], rows[i][column]
    return rows


def shuffle_column__sorted_by_random_keys(X, column, rng):
    table = pd.DataFrame(X.copy())
    table[column] = X[np.argsort(rng.random(len(X))), column]
    return table


def shuffle_column__in_the_copy(X, column, rng):
    table = np.array(X)
    rng.shuffle(table[:, column])
    return table


def shuffle_importance__repeats_outside(predict, X, y, n_repeats, rng):
    before, drops = accuracy_score(y, predict(X)), [0.0] * X.shape[1]
    for _ in range(n_repeats):
        for j in reversed(range(X.shape[1])):
            after = accuracy_score(y, predict(np.array(shuffle_column(X, j, rng))))
            drops[j] += (before - after) / n_repeats
    return drops


def shuffle_importance__one_tall_table(predict, X, y, n_repeats, rng):
    rises = {}
    for j, values in enumerate(X.T):
        tall = np.tile(X, (n_repeats, 1))
        tall[:, j] = rng.permuted(np.tile(values, (n_repeats, 1)), axis=1).ravel()
        rises[j] = np.mean(predict(tall) != np.tile(y, n_repeats)) - np.mean(predict(X) != y)
    return pd.Series(rises)


def boosted_forecasts__residuals_kept(X, y, X_new, n_rounds, rate, depth):
    residuals, steps = y - np.mean(y), []
    for seed in range(n_rounds):
        tree = DecisionTreeRegressor(max_depth=depth, random_state=seed).fit(X, residuals)
        residuals -= rate * tree.predict(X)
        steps.append(rate * tree.predict(X_new))
    return (np.mean(y) + np.cumsum(steps, axis=0)).tolist()


def boosted_forecasts__one_table(X, y, X_new, n_rounds, rate, depth):
    both = np.vstack([X, X_new])
    path = np.full((n_rounds + 1, len(both)), sum(y) / len(y))
    tree = DecisionTreeRegressor(max_depth=depth)
    for turn in range(n_rounds):
        tree.fit(X, path[turn, : len(X)] - y)
        path[turn + 1] = path[turn] - rate * tree.predict(both)
    return pd.DataFrame(path[1:, len(X) :])
