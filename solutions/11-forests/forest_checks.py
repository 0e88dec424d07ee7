"""Checks of random results. They ask what is true of a result, and not how it was drawn."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

ENOUGH_BAGS = 15  # They hold each of 3 rows, but for a chance of 1 in 28 million.
MOST_KEPT = 12  # A shuffle keeps more places, or more neighbours, about once in 10 billion.


def row_numbers_that_are(rows: Any) -> str:
    """Floats would pass as equal, and then fail as an index in a later exercise."""
    kind = np.array(list(rows)).dtype.kind
    return "integers" if kind in "iu" else "floats" if kind == "f" else "not integers"


INTEGERS = {"measure": row_numbers_that_are, "expected": "integers"}


def drawn_from_rng(call: Callable[[Any], Any], part: Callable[[Any], Any]) -> dict[str, Any]:
    """The options for a check that is given `default_rng(0)`.

    `call` repeats that call with any generator, and `part` picks what is random in a result.
    """

    def draws_that(result: Any) -> str:
        if part(result) is None:
            return "are not known"
        again, other = (part(call(np.random.default_rng(seed))) for seed in (0, 1))
        if not np.array_equal(part(result), again):
            return "differ for the same seed"
        return "are alike for another seed" if np.array_equal(again, other) else "follow the seed"

    return {"measure": draws_that, "expected": "follow the seed"}


def bags_of(forest: Any) -> list[list[int]] | None:
    if _form(forest) != "trees, bags":
        return None
    _, bags = forest
    return [list(bag) for bag in bags]


def sound_forest(X: np.ndarray, y: np.ndarray, n_trees: int, max_features: int) -> dict[str, Any]:
    """The options for a check of `grow_forest`.

    Each row must have a label of its own. Then a tree gets right just the rows that it has seen.
    """
    expected = {
        "the form of the result": "trees, bags",
        "the number of trees": n_trees,
        "the number of bags": n_trees,
        "the rows in each bag": "as many as X has",
        "all bags are alike": n_trees == 1,
        "some bag holds a row twice": True,
        "the rows that each tree gets right": "just those in its bag",
        "the rows that each tree learned from, repeats included": "as many as X has",
        "max_features": max_features,
    }
    if n_trees >= ENOUGH_BAGS:
        expected["the rows that no bag holds"] = "none"

    def findings(result: Any) -> Iterator[Any]:
        yield _form(result)
        trees, bags = result
        trees, bags = list(trees), [np.asarray(bag, dtype=int) for bag in bags]
        yield len(trees)
        yield len(bags)
        yield _count([len(bag) for bag in bags], y)
        yield len({tuple(bag) for bag in bags}) == 1
        yield any(len(set(bag)) < len(bag) for bag in bags)
        yield _rows_known(trees, bags, X, y)
        yield _count([tree.tree_.weighted_n_node_samples[0] for tree in trees], y)
        yield trees[-1].max_features
        yield _never_drawn(bags, y)

    def a_forest_with(result: Any) -> dict[str, Any]:
        found: dict[str, Any] = dict.fromkeys(expected, "not known")
        for name, finding in zip(expected, findings(result), strict=False):
            found[name] = finding
            if finding != expected[name]:  # What follows the first fault may depend on luck.
                break
        return found

    return {"measure": a_forest_with, "expected": expected}


def _form(result: Any) -> str:
    def kind(part: Any) -> str:
        if hasattr(part, "predict"):
            return "one tree"
        first = next(iter(part))
        if hasattr(first, "predict"):
            return "trees"
        return {0: "one bag", 1: "bags"}.get(np.ndim(first), "tables")

    try:
        kinds = [kind(part) for part in result]
    except (TypeError, ValueError, StopIteration):
        return "something else"
    if set(kinds) == {"one tree"}:
        return "trees alone"
    return ", ".join(kinds) if len(kinds) == 2 else "something else"


def _count(sizes: Sequence[float], y: np.ndarray) -> str:
    if min(sizes) < len(y):
        return "fewer than X has"
    return "more than X has" if max(sizes) > len(y) else "as many as X has"


def _never_drawn(bags: list[np.ndarray], y: np.ndarray) -> str:
    held = np.concatenate(bags) % len(y)
    return ", ".join(f"row {row}" for row in range(len(y)) if row not in held) or "none"


def _rows_known(trees: list[Any], bags: list[np.ndarray], X: np.ndarray, y: np.ndarray) -> str:
    try:
        said = np.array([tree.predict(X) for tree in trees])
    except ValueError:  # It is not fitted, or it was fitted on other columns.
        return "none: it cannot predict from X"
    known = said == y
    if all(set(y[right]) == set(y[bag]) for right, bag in zip(known, bags, strict=True)):
        return "just those in its bag"
    one_tree_refitted = len(trees) > 1 and trees[0] is trees[-1]
    if known.all() and not one_tree_refitted:  # whose last bag may hold every row by luck
        return "all of them"
    if any(set(labels) != set(y[right]) for labels, right in zip(said, known, strict=True)):
        return "few: it gives rows the labels of other rows"
    return "the same for every tree" if (known == known[0]).all() else "not just those in its bag"


def two_shuffles(X: np.ndarray, column: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """The options for a check of `shuffle_column`, and for a second check of the same call.

    The column needs a dozen different values or more, so that no order comes up by luck.
    """
    first_order: list[float] = []
    expected = {
        "the shape": _shape(X),
        "the other columns": "as they were",
        "the values in the column": "each as often as before",
        "the order of the column": "new",
    }

    def options(is_first: bool) -> dict[str, Any]:
        def a_table_with(result: Any) -> dict[str, Any]:
            table = np.asarray(result, dtype=float)
            if table.shape != X.shape:
                return dict.fromkeys(expected, "not known") | {"the shape": _shape(table)}
            before, after = X[:, column].tolist(), table[:, column].tolist()
            if is_first:
                first_order[:] = after
            others, values, order = "as they were", "each as often as before", "new"
            if not np.array_equal(np.delete(table, column, 1), np.delete(X, column, 1)):
                rows_kept = sorted(table.tolist()) == sorted(X.tolist())
                others = "moved along with the column" if rows_kept else "changed"
            if sorted(after) != sorted(before):
                values = (
                    "some repeated, and some lost" if set(after) <= set(before) else "other values"
                )
                order = "not known"
            elif after == before:
                order = "as it was"
            elif _partly_kept(before, after):
                order = "partly as it was"
            elif after == first_order and not is_first:
                order = "the same as in the call before"
            return dict(zip(expected, [_shape(table), others, values, order], strict=True))

        return {"measure": a_table_with, "expected": expected}

    return options(is_first=True), options(is_first=False)


def _partly_kept(before: list[float], after: list[float]) -> bool:
    """A weak shuffle must fail here, or it would spoil a right `shuffle_importance`."""
    if len(set(before)) < len(before):  # Repeated values keep places by luck.
        return False
    places = sum(old == new for old, new in zip(before, after, strict=True))
    neighbours = len(set(pairwise(before)) & set(pairwise(after)))
    return max(places, neighbours) > MOST_KEPT


def _shape(table: np.ndarray) -> str:
    return " × ".join(map(str, table.shape)) or "a single value"


def rounded_importances(importances: Any) -> np.ndarray:
    """On thousands of rows, luck does not reach the first decimal."""
    tenths = np.round(np.asarray(importances, dtype=float), 1)
    return np.where(tenths == 0, 0.0, tenths)  # not -0.0


def an_importance(importances: Any) -> str:
    """For one column, where a single shuffle gives a drop of either 0 or 1/3."""
    (drop,) = np.ravel(importances)
    if np.isclose(drop, [0, 1 / 3], atol=1e-4).any():
        return "exactly 0 or 1/3"
    return "between 0 and 1/3" if 0 < drop < 1 / 3 else "below 0 or above 1/3"
