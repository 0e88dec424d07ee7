"""Compare what a function returned with what was expected, by value and not by container."""

import copy
from collections.abc import Iterator, KeysView, Mapping, Sequence, Set, ValuesView
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..wording import show, show_apart

# Wide enough for any order of arithmetic, far narrower than any change of formula.
RELATIVE_TOLERANCE = 1e-6
ABSOLUTE_TOLERANCE = 1e-9
SMALL = 16


@dataclass(frozen=True)
class Difference:
    """How a result departs from what was expected, and in which row, where that applies."""

    got: str
    expected: str
    row: int | None = None


def as_array(value: Any) -> np.ndarray | None:
    """`value` as an array of floats or of strings, or None if it is neither."""
    try:
        array = np.asarray(list(value) if isinstance(value, KeysView | ValuesView) else value)
        if array.dtype.kind == "O":
            if all(isinstance(item, str) for item in array.flat):
                return array.astype(str)
            if not all(isinstance(item, Real | Decimal | np.bool_) for item in array.flat):
                return None
        elif array.dtype.kind not in "biuf":
            return array if array.dtype.kind == "U" else None
        return array.astype(float)
    except (ValueError, TypeError, OverflowError, MemoryError):
        return None


def difference(got: Any, expected: Any, within: float = ABSOLUTE_TOLERANCE) -> Difference | None:
    """The first way in which `got` is not `expected`.

    An expected tuple stands for several results, and an expected DataFrame fixes the columns.
    """
    if expected is None:
        return None if got is None else Difference(show(got), "None")
    if isinstance(expected, Set):
        same = isinstance(got, Set) and got == expected
        return None if same else Difference(show(got), show(expected))
    if isinstance(expected, pd.Series | pd.DataFrame) and _has_labels(expected):
        got = pd.Series(got) if isinstance(got, Mapping) else got
        if isinstance(got, pd.Series | pd.DataFrame) and list(got.index) != list(expected.index):
            return Difference(f"the labels {show(got.index)}", show(expected.index))
    if isinstance(expected, list) and as_array(expected) is None:  # rows of several lengths
        if not _has_length(got, len(expected)):
            return Difference(show(got), show(expected))
        parts = {f"at [{i}]": pair for i, pair in enumerate(zip(got, expected, strict=True))}
    elif isinstance(expected, tuple):
        if not _has_length(got, len(expected)):
            return Difference(show(got), f"{len(expected)} results: {show(expected)}")
        parts = {
            f"as result {i + 1}": pair for i, pair in enumerate(zip(got, expected, strict=True))
        }
    elif isinstance(expected, Mapping):
        if not _has_keys(got, expected):
            return Difference(show(got), show(expected))
        parts = dict(_entries(got, expected))
    elif isinstance(expected, pd.DataFrame):
        if not isinstance(got, pd.DataFrame):
            return Difference(show(got), "a DataFrame")
        if list(got) != list(expected):
            return Difference(f"the columns {list(got)}", str(list(expected)))
        parts = {f"in column {name!r}": (got[name], expected[name]) for name in expected}
    else:
        return _array_difference(got, expected, within)

    for place, (got_part, expected_part) in parts.items():
        if found := difference(got_part, expected_part, within):
            return Difference(f"{found.got} {place}", found.expected)
    return None


def _has_keys(got: Any, expected: Mapping[Any, Any]) -> bool:
    return isinstance(got, Mapping | pd.Series) and set(got.keys()) == set(expected)


def _entries(got: Any, expected: Mapping[Any, Any], path: str = "") -> Iterator[tuple[str, Any]]:
    """Each place, with both its values. Inside nested dicts, a place is written as in code."""
    for key, value in expected.items():
        if isinstance(value, Mapping) and _has_keys(got[key], value):
            yield from _entries(got[key], value, f"{path}[{key!r}]")
        else:
            yield f"at {path}[{key!r}]" if path else f"for {key!r}", (got[key], value)


def _has_labels(table: pd.Series | pd.DataFrame) -> bool:
    """Whether its index is part of the answer, as after `groupby`, and not just row numbers."""
    return table.index.name is not None or not pd.api.types.is_integer_dtype(table.index)


def _has_length(value: Any, length: int) -> bool:
    if isinstance(value, np.ndarray):
        return bool(value.shape[:1] == (length,))
    return is_sequence(value) and len(value) == length


def is_sequence(value: Any) -> bool:
    if isinstance(value, str | bytes):
        return False
    return isinstance(value, Sequence | KeysView | ValuesView | pd.Series)


def _array_difference(got: Any, expected: Any, within: float) -> Difference | None:
    actual, wanted = as_array(got), as_array(expected)
    if wanted is None:
        raise TypeError(f"A check cannot expect {expected!r}: give numbers or strings.")
    if actual is None:
        return Difference(show(got), show(expected))
    if actual.shape != wanted.shape:
        return Difference(_with_shape(got, actual), _with_shape(expected, wanted))
    if wanted.size == 0:
        return None
    if actual.dtype.kind != wanted.dtype.kind:
        wrong = np.ones(wanted.shape, dtype=bool)
    elif wanted.dtype.kind == "U":
        wrong = np.asarray(actual != wanted)
    else:
        wrong = np.asarray(~np.isclose(actual, wanted, RELATIVE_TOLERANCE, within, equal_nan=True))
    if not wrong.any():
        return None

    first = tuple(int(i) for i in np.argwhere(wrong)[0])
    row = first[0] if first else None
    if wanted.size <= SMALL:
        return Difference(*show_apart(got, expected), row)
    one_got, one_expected = show_apart(np.asarray(got)[first], np.asarray(expected)[first])
    return Difference(
        f"{one_got} at {list(first)}",
        f"{one_expected} ({wrong.sum():,} of {wrong.size:,} values differ)",
        row,
    )


def _with_shape(value: Any, array: np.ndarray) -> str:
    if array.ndim == 0:
        return f"the single value {show(value)}"
    return (
        f"{show(value)} of shape {array.shape}" if array.size <= SMALL else f"shape {array.shape}"
    )


def unchanged(after: Any, before: Any) -> bool:
    """Whether an argument still holds exactly what it held before the call."""
    if isinstance(before, pd.DataFrame | pd.Series):
        return bool(before.equals(after))
    if isinstance(before, np.ndarray):
        if before.dtype.kind == "O":  # which may hold NaN, and NaN does not equal itself
            flat = pd.Series(before.ravel(), dtype=object)
            return after.shape == before.shape and bool(
                flat.equals(pd.Series(after.ravel(), dtype=object))
            )
        return bool(np.array_equal(after, before, equal_nan=before.dtype.kind in "fcmM"))
    if isinstance(before, list | tuple):
        return len(after) == len(before) and all(map(unchanged, after, before))
    if isinstance(before, set):
        return bool(after == before)
    if isinstance(before, dict):
        return list(after) == list(before) and all(unchanged(after[k], before[k]) for k in before)
    if isinstance(before, np.random.Generator | np.random.RandomState):
        return True  # It is there to be drawn from.
    plain = str | Real
    return after is before or (
        isinstance(before, plain) and isinstance(after, plain) and after == before
    )


def fresh_copy(argument: Any) -> Any:
    """A copy of the data in `argument`. Functions, splitters and generators stay themselves."""
    if isinstance(argument, np.ndarray):
        return argument.copy(order="K")  # Its layout decides how fast an answer runs.
    if isinstance(argument, pd.DataFrame | pd.Series):
        return argument.copy()
    if type(argument) in (list, tuple, set):
        return type(argument)(fresh_copy(item) for item in argument)
    if isinstance(argument, dict):
        copied = copy.copy(argument)
        for key, item in argument.items():
            copied[key] = fresh_copy(item)
        return copied
    return argument


def texts_in(value: Any, depth: int = 0) -> Iterator[str | None]:
    """Each string that showing `value` could quote. None stands for what is not plain data."""
    if isinstance(value, str):
        yield str(value)
    elif depth > 6:
        yield None
    elif isinstance(value, pd.DataFrame | pd.Series):
        for part in [*map(list, value.axes), value.to_numpy()]:
            yield from texts_in(part, depth + 1)
    elif isinstance(value, np.ndarray):
        if value.dtype.kind not in "biuf":
            yield from texts_in(value.ravel().tolist(), depth + 1)
    elif isinstance(value, Mapping | list | tuple | set):
        for item in value.items() if isinstance(value, Mapping) else value:
            yield from texts_in(item, depth + 1)
    elif isinstance(value, int):
        if abs(value) >= 2**63:
            yield None
    elif value is not None and not isinstance(value, float | np.number | np.bool_):
        yield None
