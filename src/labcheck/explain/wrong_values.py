"""What can be said of a result that has the right shape and wrong values."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..checks.values import as_array
from ..wording import show

# What the student's values are, as a function of the expected ones.
FORMULAS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Your values have the right size and the wrong sign.": np.negative,
    "Your values are the squares of the expected ones.": np.square,
    "Your values are the square roots of the expected ones.": np.sqrt,
    "Your values have lost their signs.": np.abs,
    "Your values are 1 minus the expected ones.": lambda x: 1 - x,
    "Your values are 1 over the expected ones.": lambda x: 1 / x,
    "Your values are the logarithms of the expected ones.": np.log,
    "The expected values are the logarithms of yours.": np.exp,
    "Your values are the expected ones with the fractions cut off.": np.trunc,
    "Your values are the expected ones rounded down.": np.floor,
    **{
        f"Your values are the expected ones rounded to {places} decimals.": (
            lambda x, places=places: np.round(x, places)  # type: ignore[misc]
        )
        for places in range(1, 7)
    },
}
PARTS: dict[str, Callable[[np.ndarray], Any]] = {
    "{} itself, unchanged": lambda array: array,
    "the largest value in {}": lambda array: np.sort(array, axis=None)[-1],
    "the smallest value in {}": lambda array: np.sort(array, axis=None)[0],
    "the first value in {}": lambda array: array.flat[0],
    "the last value in {}": lambda array: array.flat[-1],
}
FACTORS = {
    "Your values are percentages: 100 times the expected ones.": 100,
    "Your values are off by the factor between base-2 and natural logarithms.": 1 / np.log(2),
    "Your values are off by the factor between base-10 and natural logarithms.": 1 / np.log(10),
    "Your values are twice the expected ones.": 2,
    "Your values are half the expected ones.": 0.5,
}


@dataclass(frozen=True)
class Pair:
    got: np.ndarray
    wanted: np.ndarray
    inputs: Mapping[str, Any]


def same(a: Any, b: Any) -> bool:
    a, b = np.asarray(a), np.asarray(b)
    if a.shape != b.shape or (a.dtype.kind == "U") != (b.dtype.kind == "U"):
        return False
    return bool((a == b).all() if a.dtype.kind == "U" else np.allclose(a, b, 1e-6, 1e-9))


def number_relations(pair: Pair, others: list[Pair]) -> Iterator[str]:
    got, wanted = pair.got, pair.wanted
    yield from _labels(pair, others)
    yield from _taken_from_an_argument([pair, *others])
    if "U" in (got.dtype.kind, wanted.dtype.kind):
        yield from _reordered(got, wanted)
        return
    yield from _not_finite(got, wanted)
    alike = [
        p
        for p in others
        if p.got.shape == p.wanted.shape and p.got.dtype == p.wanted.dtype == float
    ]
    if got.ndim == 2 and same(got.T, wanted):
        yield "Your result is transposed: its rows should be its columns."
    yield from _shares(pair, alike)
    failing = [p for p in others if not same(p.got, p.wanted)]
    if all(any(p is each for each in alike) for p in failing):
        yield from _formulas([pair, *failing])
    yield from _broken_rules(pair, alike)
    yield from _reordered(got, wanted)
    yield from _where_wrong(got, wanted)


def _labels(pair: Pair, others: list[Pair]) -> Iterator[str]:
    got, wanted = pair.got, pair.wanted
    if got.dtype.kind == wanted.dtype.kind == "U" and np.char.startswith(wanted, got).all():
        yield "Your strings are the expected ones cut short."
    if got.dtype.kind == "U" and wanted.dtype.kind == "f":
        yield "You return strings, and numbers are wanted."

    def positions(each: Pair, name: str) -> bool:
        labels = each.inputs.get(name)
        if not isinstance(labels, np.ndarray | list) or np.ndim(labels) != 1:
            return False
        whole = each.got.dtype.kind == "f" and np.isin(each.got, range(len(labels))).all()
        return bool(whole) and any(
            each.got.max(initial=0) < len(order) and same(order[each.got.astype(int)], each.wanted)
            for order in (np.asarray(labels), np.unique(labels))
        )

    sure = others or wanted.size > 2 or wanted.dtype.kind == "U"
    for name in pair.inputs:
        if sure and all(positions(each, name) for each in [pair, *others]):
            yield f"You return positions, and what stands at them in {name} is wanted."
    if got.dtype.kind == "f" and wanted.dtype.kind == "U":
        yield "You return numbers, and strings are wanted."


def _taken_from_an_argument(pairs: list[Pair]) -> Iterator[str]:
    for name in pairs[0].inputs:
        given = [as_array(pair.inputs.get(name)) for pair in pairs]
        arrays = [each for each in given if each is not None and each.size]
        if len(arrays) < len(pairs) or sum(each.size for each in arrays) < 4:
            continue
        for words, take in PARTS.items():
            varied = any(not same(pair.got, pairs[0].got) for pair in pairs)
            enough = words == "{} itself, unchanged" or varied
            if enough and all(same(p.got, take(a)) for p, a in zip(pairs, arrays, strict=True)):
                yield f"You return {words.format(name)}."


def _not_finite(got: np.ndarray, wanted: np.ndarray) -> Iterator[str]:
    if (np.isnan(got) & ~np.isnan(wanted)).any():
        yield "Your result holds NaN where a number is expected."
    if (np.isinf(got) & np.isfinite(wanted)).any():
        yield "Your result is infinite where a finite number is expected."


def _reordered(got: np.ndarray, wanted: np.ndarray) -> Iterator[str]:
    if got.dtype.kind != wanted.dtype.kind or got.ndim not in (1, 2):
        return
    if got.size < 3 and (got.dtype.kind == "U" or same(got, got.round())):
        return  # Two labels that are both wrong are always in another order.
    if not same(np.sort(got, axis=None), np.sort(wanted, axis=None)):
        return
    if got.ndim == 1:
        reverse = len(got) > 2 and same(got[::-1], wanted)
        yield f"You have the right values, in {'reverse' if reverse else 'another'} order."
    for name, (a, b) in {"rows": (got, wanted), "columns": (got.T, wanted.T)}.items():
        if same(a[np.lexsort(a.T)], b[np.lexsort(b.T)]):
            yield f"You have the right {name}, in another order."
    yield "You have the right values, but some are in the wrong places."


def _formulas(pairs: list[Pair]) -> Iterator[str]:
    """Those that hold in every pair, if two different values show it, or one unusual one."""
    got, wanted = (
        np.concatenate([getattr(p, s).ravel() for p in pairs]) for s in ("got", "wanted")
    )
    differs = ~np.isclose(got, wanted, 1e-6, 1e-9)
    wrong = wanted[differs & np.isfinite(wanted)]
    count = len(np.unique(wrong.round(9)))
    if count < 2 and np.allclose(wrong * 2520, np.round(wrong * 2520), 0, 1e-4):
        return
    if np.allclose(got[differs], 0):
        return  # A 0 is many a small value rounded, or cut off.
    for sentence, formula in FORMULAS.items():
        if same(got, formula(wanted)):
            yield sentence
    for name, size in _sizes(pairs[0]):
        sizes = [dict(_sizes(p)).get(name, np.nan) for p in pairs]
        for verb, power in (("multiplied", 1), ("divided", -1)):
            scaled = (p.wanted * float(n) ** power for p, n in zip(pairs, sizes, strict=True))
            if size > 2 and all(map(same, (p.got for p in pairs), scaled)):
                yield f"Your values are the expected ones {verb} by {size}, the number of {name}."
    for sentence, factor in FACTORS.items():
        if same(got, wanted * factor):
            yield sentence
    labels = any(_among(pairs[0].wanted, each) for each in pairs[0].inputs.values())
    if count >= 2 + labels and np.isfinite(got).all() and np.isfinite(wanted).all():
        at = np.argmax(np.abs(wanted))
        if same(got, wanted + (gap := got[at] - wanted[at])):
            yield f"Each of your values is {abs(gap):.4g} too {'high' if gap > 0 else 'low'}."
        if got[at] and same(got, wanted * (factor := got[at] / wanted[at])):
            yield f"Each of your values is {factor:.4g} times the expected one."


def _among(values: np.ndarray, argument: Any) -> bool:
    whole = isinstance(argument, np.ndarray) and argument.dtype.kind == "i"
    return whole and bool(np.isin(values, argument).all())


def _sizes(pair: Pair) -> Iterator[tuple[str, int]]:
    for name, value in pair.inputs.items():
        shape = value.shape if isinstance(value, np.ndarray) and value.size else ()
        kinds = ["values"] if len(shape) == 1 else ["rows", "columns"]
        yield from ((f"{kind} in {name}", n) for kind, n in zip(kinds, shape, strict=False))


def _shares(pair: Pair, others: list[Pair]) -> Iterator[str]:
    got, wanted, all_wanted = pair.got, pair.wanted, [p.wanted for p in [pair, *others]]
    shares = wanted.ndim and all(w.ndim and np.allclose(w.sum(axis=-1), 1) for w in all_wanted)
    floats = (v for v in pair.inputs.values() if isinstance(v, np.ndarray) and v.dtype.kind == "f")
    if wanted.ndim == 1 and any(each.shape == wanted.shape for each in floats):
        return  # It has a value for each one that was given, and those may sum to 1 by chance.
    if shares and wanted.shape[-1] > 1 and not np.allclose(totals := got.sum(axis=-1), 1):
        what = "Each expected row sums" if got.ndim > 1 else "The expected values sum"
        if same(got / totals[..., None], wanted):
            yield f"{what} to 1. Yours are in the right proportions, but sum to {show(totals)}."
        yield f"{what} to 1, and yours sum to {show(totals)}."


def _broken_rules(pair: Pair, others: list[Pair]) -> Iterator[str]:
    """Rules that every expected result of the test keeps."""
    got, wanted, all_wanted = pair.got, pair.wanted, [p.wanted for p in [pair, *others]]
    if got.size > 2 and np.ptp(got) == 0 < np.ptp(wanted) and np.mean(got != wanted) > 0.25:
        yield f"Every one of your values is {got.flat[0]:.4g}."
    if sum(w.size for w in all_wanted) > 2:
        if all((w >= 0).all() for w in all_wanted) and (got < 0).any():
            yield "No expected value is negative, but at least one of yours is."
        unit = all(((w >= 0) & (w <= 1)).all() for w in all_wanted)
        if unit and any(not same(w, w.round()) for w in all_wanted) and (got > 1 + 1e-9).any():
            yield "Every expected value lies between 0 and 1, but at least one of yours is above 1."


def _where_wrong(got: np.ndarray, wanted: np.ndarray) -> Iterator[str]:
    if got.ndim == 1 and len(got) > 2:
        right = np.isclose(got, wanted, 1e-6, 1e-9)
        if right[0] and not right[1:].any() and not same(wanted, wanted.round()):
            yield "The first value is right, and all the later ones are wrong."
    if got.ndim != 2 or min(got.shape) < 2:
        return
    wrong, gap = ~np.isclose(got, wanted, 1e-6, 1e-9), got - wanted
    for name, axis in (("column", 0), ("row", 1)):
        if wrong.any(axis=axis).sum() == 1 < wrong.sum():
            yield f"Only {name} {np.argmax(wrong.any(axis=axis))} is wrong."
        if same(gap, np.broadcast_to(np.take(gap, [0], axis), gap.shape)):
            yield f"Each {name} is off by a constant of its own: {show(np.take(gap, 0, axis))}."
