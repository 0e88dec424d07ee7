"""What can be said of a result whose shape is wrong."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..wording import show
from .wrong_values import same


def shape_relations(
    got: np.ndarray, wanted: np.ndarray, inputs: Mapping[str, Any]
) -> Iterator[str]:
    if same(got.squeeze(), wanted.squeeze()) and got.ndim != wanted.ndim:
        if got.ndim > wanted.ndim:
            yield "The values are right, but wrapped in an extra axis of length 1."
        yield "The values are right, but an axis of length 1 has been lost."
    if got.ndim == 2 and same(got.T, wanted):
        yield "Your result is transposed: its rows should be its columns."
    if got.size == wanted.size and same(got.ravel(), wanted.ravel()):
        yield f"The values are right and in order, but they should have the shape {wanted.shape}."
    if got.size == 0:
        yield "Your result is empty."
    if wanted.ndim and len(wanted) > 1:
        for end, at in (("first", 0), ("last", -1)):
            if same(got.squeeze(), wanted[at].squeeze()) and (got.ndim or wanted.ndim > 1):
                yield f"You return only the {end} of the {len(wanted)} expected {_items(wanted)}."
    if got.ndim < wanted.ndim:
        yield from _collapsed(got, wanted, inputs)
    elif got.ndim > wanted.ndim:
        yield from _not_collapsed(got, wanted, inputs)
    else:
        yield from _other_lengths(got, wanted, inputs)


def _items(array: np.ndarray) -> str:
    return "rows" if array.ndim > 1 else "values"


def _collapsed(got: np.ndarray, wanted: np.ndarray, inputs: Mapping[str, Any]) -> Iterator[str]:
    if got.ndim == 0:
        each = _one_for_each(len(wanted), inputs) if wanted.ndim == 1 else ""
        yield f"You return one value, and {each or f'{wanted.size} are wanted'}."
    yield f"Your result is {got.ndim}-D, and should be {wanted.ndim}-D: an axis is missing."


def _not_collapsed(got: np.ndarray, wanted: np.ndarray, inputs: Mapping[str, Any]) -> Iterator[str]:
    if wanted.ndim == 0:
        each = _one_for_each(len(got), inputs).replace(" is wanted", "")
        which = f": {each}" if each and got.ndim == 1 else ""
        yield f"One value is wanted, and you return an array of {got.size}{which}."
    yield f"Your result is {got.ndim}-D, and should be {wanted.ndim}-D: it has an axis too many."


def _other_lengths(got: np.ndarray, wanted: np.ndarray, inputs: Mapping[str, Any]) -> Iterator[str]:
    axes = [axis for axis in range(got.ndim) if got.shape[axis] != wanted.shape[axis]]
    if got.ndim == 2 and got.shape == wanted.shape[::-1]:
        yield "Your result's shape is the wrong way round: its rows should be its columns."
    if len(axes) > 1:
        more = {got.shape[axis] > wanted.shape[axis] for axis in axes}
        if got.ndim == 2 and len(more) == 1:
            yield f"Your result has too {'many' if more.pop() else 'few'} rows and columns."
        return
    axis, items = axes[0], "values" if got.ndim == 1 else "columns" if axes[0] else "rows"
    have, need = got.shape[axis], wanted.shape[axis]
    if got.ndim == 1:
        for name, table in _arrays(inputs).items():
            if table.ndim == 2 and table.shape in ((need, have), (have, need)):
                yours, theirs = ("column", "row")[:: 1 if len(table) == need else -1]
                yield (
                    f"You return as many values as {name} has {yours}s, and one for each {theirs} "
                    "is wanted."
                )
    short, long = sorted((got, wanted), key=lambda each: each.shape[axis])
    gap = abs(have - need)
    for start in range(gap + 1) if short.size > 2 and gap < 100 else ():
        if same(short, np.take(long, range(start, start + min(have, need)), axis)):
            where = "end" if start == 0 else "start" if start == gap else "two ends"
            fault = "too many" if have > need else "missing"
            yield f"Your {items} are right, but with {gap} {fault} at the {where}."
    comparable = got.ndim == 1 and got.dtype.kind == wanted.dtype.kind
    if comparable and np.isin(short, long).all() and (odd := long[~np.isin(long, short)]).size:
        yield f"Your result {'should not hold' if have > need else 'lacks'} {show(odd)}."
    yield f"Your result has {have} {items}, and should have {need}."


def _arrays(inputs: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in inputs.items() if isinstance(value, np.ndarray)}


def _one_for_each(count: int, inputs: Mapping[str, Any]) -> str:
    names = [name for name, value in _arrays(inputs).items() if value.shape[:1] == (count,)]
    return f"one for each row of {names[0]} is wanted" if len(names) == 1 and count > 1 else ""
