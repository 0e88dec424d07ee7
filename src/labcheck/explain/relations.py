"""How a wrong result relates to the expected one. Each sentence is true of the values alone."""

import itertools
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..checks.calls import ANYTHING, Call, Member
from ..checks.values import ABSOLUTE_TOLERANCE, as_array, difference, is_sequence
from ..failures.error_context import has_instead
from ..wording import show
from .wrong_shapes import shape_relations
from .wrong_values import Pair, number_relations


@dataclass(frozen=True)
class Compared:
    got: Any
    expected: Any
    inputs: Mapping[str, Any]  # the call's arguments, by the names that the student knows
    within: float

    def as_array(self) -> np.ndarray | None:
        """What was returned, rounded to the expected values where an example has rounded those."""
        got, wanted = as_array(self.got), as_array(self.expected)
        if got is None or wanted is None or self.within <= ABSOLUTE_TOLERANCE:
            return got
        for value in wanted.ravel()[:100] if got.dtype == wanted.dtype == float else ():
            got = np.where(np.abs(got - value) <= self.within, value, got)
        return got

    def part(self, key: Any) -> "Compared":
        listed = isinstance(self.expected, tuple | list)
        got = list(self.got)[key] if listed else self.got[key]
        return replace(self, got=got, expected=self.expected[key])


def relation(call: Call, calls: Sequence[Call], parameters: Sequence[str]) -> str:
    """Of `call`, or "". A relation between few numbers must hold in the other calls too."""
    if call.outcome == "nothing":
        if call.printed:
            return "Your function prints, but returns nothing. Hand the value back with `return`."
        return "Either this call reaches no `return`, or what it returns is still None."
    if call.outcome == "changed":
        return (
            "`b = a` makes no copy, and +=, `a[i] = ...` and sort() work in place. "
            "Build a new array, or work on `a.copy()`."
        )
    if call.lacks_member and type(lacked := call.function) is Member:
        return has_instead(lacked.maker.returned, lacked.name)
    if call.unmeasurable:
        return _unusable(call)
    if call.measured is ANYTHING:
        return ""

    def compared(each: Call) -> Compared:
        names = itertools.chain(
            parameters, (f"argument {n}" for n in range(len(parameters) + 1, 99))
        )
        inputs = dict(zip(names, each.arguments, strict=False)) | dict(each.keywords)
        return Compared(each.measured, each.expected, inputs, each.within)

    alike = [c for c in calls if c.looks_at == call.looks_at and c.measured is not ANYTHING]
    others = [compared(each) for each in alike if each is not call]
    with np.errstate(all="ignore"):
        if call.measure:  # Only its kind can be read from a summary.
            return next(_wrong_kind(call.returned), "")
        said = next(_relations(compared(call), others), "")
    if type(member := call.function) is Member and not member.is_method:
        return said.replace("You return", "It holds").replace("Your result", "It")
    return said


def _unusable(call: Call) -> str:
    as_index = isinstance(call.unmeasurable, IndexError) and "integer" in str(call.unmeasurable)
    if as_index and np.asarray(call.returned).dtype.kind == "f":
        return "Your result holds floats, so it cannot be used as positions, as integers can."
    read = getattr(getattr(call.measure, "__code__", None), "co_names", ())
    lacking = [name for name in read if f"has no attribute '{name}'" in str(call.unmeasurable)]
    if lacking and call.is_on_object:
        instead = has_instead(call.returned, lacking[0])
        return f"What it returns has no `.{lacking[0]}`. {instead}".strip()
    return next(_wrong_kind(call.returned), "")


def _wrong_kind(got: Any) -> Iterator[str]:
    if isinstance(got, Iterator) and type(got).__name__ != "Handle":
        yield "You return a generator, whose values have not been worked out yet. Make it a list."
    if callable(got) and got.__class__.__name__ in ("method", "builtin_function_or_method"):
        yield "You return a method, not its result. Call it, with parentheses."


def _relations(this: Compared, others: list[Compared]) -> Iterator[str]:
    got, expected = this.got, this.expected
    yield from _wrong_kind(got)
    if isinstance(expected, tuple):
        yield from _several_results(this, others)
    elif isinstance(expected, Mapping | pd.DataFrame):
        yield from _named_results(this, others)
    elif isinstance(got, Mapping):
        right = not difference([*got.values()], expected)
        if right:
            yield "You return a dict, whose values are right. Only the values are wanted."
        else:
            yield "You return a dict, and no dict is wanted here."
    elif isinstance(got, Set) and not isinstance(expected, Set):
        yield "You return a set, which has no order. A list or an array is wanted."
    elif isinstance(got, tuple) and (at := _places_of(expected, got)):
        yield f"You return {len(got)} results. Only result {at[0] + 1} is wanted."
    elif (wanted := as_array(expected)) is None:
        return
    elif (actual := this.as_array()) is None:
        yield from _not_an_array(got)
    elif actual.shape != wanted.shape:
        yield from shape_relations(actual, wanted, this.inputs)
    else:
        pairs = [Pair(c.as_array(), as_array(c.expected), c.inputs) for c in others]  # type: ignore[arg-type]
        usable = [p for p in pairs if p.got is not None and p.wanted is not None]
        yield from number_relations(Pair(actual, wanted, this.inputs), usable)


def _places_of(value: Any, among: Sequence[Any]) -> list[int]:
    return [i for i, each in enumerate(among) if not difference(each, value)]


def _not_an_array(got: Any) -> Iterator[str]:
    if is_sequence(got) and len(got):
        if any(item is None for item in got):
            yield "Your result holds None, which is what a function without `return` gives."
        elif len({np.shape(as_array(item)) for item in got}) > 1:  # type: ignore[arg-type]
            yield "The rows of your result have different lengths."


def _several_results(this: Compared, others: list[Compared]) -> Iterator[str]:
    got, expected, count = this.got, this.expected, len(this.expected)
    if alone := [i for i, each in enumerate(expected) if not difference(got, each)]:
        yield f"You return only result {alone[0] + 1} of the {count}. Return them all, in order."
    if isinstance(got, Mapping):
        yield f"You return a dict, and {count} results in order are wanted, with commas between."
    if not (is_sequence(got) or isinstance(got, np.ndarray) and got.ndim):
        yield f"You return one result, and {count} are wanted, with commas between."
        return
    if len(got) != count:
        yield f"{count} results are wanted, and what you return has {len(got)} items."
        return
    if all(_places_of(each, list(got)) for each in expected):
        yield "Your results are right, but in another order. See the docstring for it."
    if all(np.ndim(as_array(each)) == 0 for each in [*got, *expected]):  # type: ignore[arg-type]
        listed = [
            replace(c, expected=list(c.expected))
            for c in [this, *others]
            if type(c.expected) is tuple
        ]
        yield from _relations(listed[0], listed[1:])
    yield from _first_wrong_part(this, others, {i: f"result {i + 1}" for i in range(count)})


def _named_results(this: Compared, others: list[Compared]) -> Iterator[str]:
    got, expected = this.got, this.expected
    kind, key = ("dict", "key") if isinstance(expected, Mapping) else ("DataFrame", "column")
    if not isinstance(got, Mapping | pd.Series if kind == "dict" else pd.DataFrame):
        yield f"A {kind} is wanted, and what you return has the type {got.__class__.__name__}."
        return
    missing = [each for each in expected if each not in got.keys()]  # noqa: SIM118
    extra = [each for each in got.keys() if each not in expected]  # noqa: SIM118
    said = [f"lacks the {key}s {show(missing)}"] if missing else []
    if extra:
        said.append(f"has the {key}s {show(extra)}, which are not wanted")
    if said:
        yield f"Your {kind} {' and '.join(said)}."
    elif kind == "DataFrame" and list(got) != list(expected):
        yield "The columns are the right ones, but in another order."
    else:
        yield from _first_wrong_part(this, others, {k: f"{key} {show(k)}" for k in expected})


def _first_wrong_part(
    this: Compared, others: list[Compared], names: Mapping[Any, str]
) -> Iterator[str]:
    parts = {key: this.part(key) for key in names}
    wrong = [key for key, part in parts.items() if difference(part.got, part.expected)]
    if not wrong:
        return
    key, alike = wrong[0], list[Compared]()
    if isinstance(this.expected, Mapping):  # Its values are all of one kind.
        alike = [parts[each] for each in names if each != key]
    for other in others:
        try:
            alike.append(other.part(key))
        except (LookupError, TypeError):
            continue
    only = len(wrong) == 1 < len(names)
    lead = f"Only {names[key]} is wrong." if only else f"Look at {names[key]}."
    nested = isinstance(parts[key].expected, Mapping)
    if found := next(_relations(parts[key], alike), ""):
        yield f"{lead} Inside it: {found}" if nested else f"{lead} {found}"
    if only and isinstance(this.expected, tuple):
        yield lead
