"""Right answers that look nothing like the reference."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd


def gini_impurity__plain_loops(y):
    total = 0
    for label in set(y):
        count = 0
        for other in y:
            count += other == label
        total += count / len(y) * (1 - count / len(y))
    return total


def gini_impurity__pandas(y):
    return 1 - pd.Series(y).value_counts(normalize=True).pow(2).sum()


def gini_impurity__pairs_that_differ(y):
    return sum(n * (len(y) - n) for n in Counter(y.tolist()).values()) / len(y) ** 2


def split_impurity__plain_loops(values, y, threshold):
    left, right = [], []
    for i in range(len(y)):
        (right if values[i] > threshold else left).append(y[i])
    return sum(len(side) / len(y) * gini_impurity(np.array(side)) for side in (left, right))


def split_impurity__from_counts(values, y, threshold):
    table = np.zeros((2, len(set(y))))
    np.add.at(table, ((values > threshold) * 1, np.unique(y, return_inverse=True)[1]), 1)
    return 1 - ((table**2).sum(axis=1) / table.sum(axis=1)).sum() / len(y)


def split_impurity__one_share(values, y, threshold):
    above = values > threshold
    low, high = gini_impurity(y[~above]), gini_impurity(y[above])
    return low + above.mean() * (high - low)


def candidate_thresholds__plain_loops(values):
    return [low + (high - low) / 2 for low, high in pairwise(sorted(set(values.tolist())))]


def candidate_thresholds__rolling_mean(values):
    return pd.Series(values).drop_duplicates().sort_values().rolling(2).mean().dropna()


def candidate_thresholds__gaps(values):
    ordered = np.sort(values)
    gaps = np.diff(ordered)
    return tuple((ordered[1:] - gaps / 2)[gaps > 0])


def best_split__last_of_equals(X, y):
    best, lowest = None, 1
    for j in range(len(X[0])):
        for t in candidate_thresholds(X[:, j]):
            if (impurity := split_impurity(X[:, j], y, t)) <= lowest + 1e-12:
                best, lowest = [j, float(t)], impurity
    return best


def best_split__running_counts(X, y):
    found, members = [], y[:, None] == np.unique(y)
    for j in np.arange(X.shape[1]):
        order = np.argsort(X[:, j])
        ordered, below = X[order, j], members[order].cumsum(axis=0)
        for i in np.flatnonzero(np.diff(ordered)):
            purity = sum(side @ side / side.sum() for side in (below[i], below[-1] - below[i]))
            found.append((purity, j, ordered[i : i + 2].mean()))
    return max(found)[1:] if found else None


def best_split__any_of_equals(X, y):
    splits = [(j, t) for j in range(X.shape[1]) for t in candidate_thresholds(X[:, j])]
    if not splits:
        return None
    gains = np.array([gini_impurity(y) - split_impurity(X[:, j], y, t) for j, t in splits])
    return splits[np.random.default_rng(len(y)).choice(np.flatnonzero(gains > gains.max() - 1e-12))]


def grow_tree__counting_up(X, y, max_depth):
    def grow(rows, depth):
        split = best_split(X[rows], y[rows])
        if split is None or depth >= max_depth or gini_impurity(y[rows]) < 1e-12:
            return pd.Series(y[rows]).mode()[0]
        node = {"right": grow([i for i in rows if X[i, split[0]] > split[1]], depth + 1)}
        node["left"] = grow([i for i in rows if X[i, split[0]] < split[1]], depth + 1)
        return node | {"threshold": split[1], "feature": split[0]}

    return grow(list(range(len(y))), 0)


def grow_tree__without_recursion(X, y, max_depth):
    top = {}
    waiting = [(top, "tree", X, y, max_depth)]
    for parent, side, rows, labels, depth in waiting:
        split = best_split(rows, labels) if depth and np.any(labels != labels[0]) else None
        if split is None:
            parent[side] = commonest_label(labels)
            continue
        parent[side] = node = {"feature": int(split[0]), "threshold": float(split[1])}
        above = rows[:, split[0]] > split[1]
        waiting.append((node, "right", rows[above], labels[above], depth - 1))
        waiting.append((node, "left", rows[~above], labels[~above], depth - 1))
    return top["tree"]


def tree_predict__recursion(tree, X):
    def label(node, row):
        if type(node) is not dict:
            return node
        return label(node["right" if row[node["feature"]] > node["threshold"] else "left"], row)

    return [label(tree, row) for row in X.tolist()]


def tree_predict__all_rows_at_once(tree, X):
    found = np.full(len(X), None)
    if isinstance(tree, dict):
        above = X[:, tree["feature"]] > tree["threshold"]
        found[above] = tree_predict(tree["right"], X[above])
        found[~above] = tree_predict(tree["left"], X[~above])
    else:
        found[:] = tree
    return pd.Series(found)


def tree_predict__both_sides(tree, X):
    if not isinstance(tree, dict):
        return np.repeat(tree, len(X))
    sides = tree_predict(tree["left"], X), tree_predict(tree["right"], X)
    return np.where(X[:, tree["feature"]] <= tree["threshold"], *sides)


def tree_rules__path_passed_down(tree, names, path=""):
    if not isinstance(tree, dict):
        return (path + "level " + str(tree),)
    step = path + names[tree["feature"]] + " {} " + format(tree["threshold"], "g") + " -> "
    left = tree_rules(tree["left"], names, step.format("<="))
    return left + tree_rules(tree["right"], names, step.format(">"))


def tree_rules__without_recursion(tree, names):
    rules, waiting = [], [(tree, [])]
    while waiting:
        node, steps = waiting.pop()
        if isinstance(node, dict):
            for side, sign in ("right", ">"), ("left", "<="):
                step = f"{names[node['feature']]} {sign} {node['threshold']:g}"
                waiting.append((node[side], [*steps, step]))
        else:
            rules.append(" -> ".join([*steps, f"level {node}"]))
    return np.array(rules)
