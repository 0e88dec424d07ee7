"""Find where a slip is, by trying small changes to a copy of the student's code.

A place is named only if a change there, alone or with one other, makes every call pass. Among
hundreds of changes, one can mend a single call by chance. So a change that is found on one failing
call must be confirmed by a second, unless the expected values are too unusual to hit by luck.
"""

import ast
import itertools
import re
import time
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ... import lesson
from ...checks.calls import Call, Member, repeated
from ...checks.diagnosis import EXPLAINED, RAISED, is_hard_to_hit
from ...checks.student_code import (
    Definition,
    definition_of,
    functions_of,
    reached_from,
    unused_parameters,
)
from .edited_copies import Copies, Definitions, Stop
from .edits import Edit, edits_of
from .forked import run_forked
from .places import NOT_CALLED, TO_LOOK_AT, UNUSED, Place

# The processor's time from the start of the search. Single changes find nearly every slip, so they
# get enough for a slow machine to name the same place as a quick one.
SECONDS, SECONDS_FOR_PAIRS = 9.0, 3.0
MOST_PAIRS = 2000
LARGEST = 20_000  # values in a call that is made again
# Code that reaches outside its own values must not be run in forms that nobody wrote.
OUTWARD = {"open", "input", "os", "sys", "shutil", "subprocess", "Path", "get_ipython", "plt"}
OUTWARD |= {"save", "savefig", "savetxt", "to_csv", "plot", "display", "sleep", "exec", "eval"}
PICTURE_PART = re.compile(r"(ax|plt)\.(set_)?([xy]label|[xy]scale|title)")
# These can hit a few round numbers by luck.
NEED_SEVERAL_VALUES = ("step", "transposed", "new axis", "statement")
NEED_A_TELLING_VALUE = ("factor", "arithmetic")
# These only try another value. The other kinds mend a pitfall that the code itself shows.
NEED_CONFIRMING = (
    *NEED_SEVERAL_VALUES,
    *("reversed", "item order", "loop over"),
    *("number", "name", "operator", "surplus", "function", "index", "off by one", "argument order"),
)


def worth_repeating(calls: Sequence[Call]) -> list[Call]:
    """The small ones, not yet made, with the failing ones first. None, if none of them fails."""
    quick = [call for call in calls if call.size <= LARGEST]
    if not any(call.is_on_object for call in calls):
        quick.sort(key=lambda call: (not call.failed, call.size))
    elif len(quick) < len(calls) or not _each_object_is_made(calls):
        return []
    hopeless = any(call.outcome.startswith(EXPLAINED) for call in calls)
    return list(repeated(quick)) if any(call.failed for call in quick) and not hopeless else []


def _each_object_is_made(calls: Sequence[Call]) -> bool:
    """An object needs all its calls in their order, and one from an earlier test lacks some."""
    earlier = set[int]()
    for call in calls:
        if type(call.function) is Member and id(call.function.maker) not in earlier:
            return False
        earlier.add(id(call))
    return True


def find_slip(function: Any, calls: Sequence[Call], answers: Collection[str]) -> list[Place]:
    """The other `answers` are left alone: a change in a right one could make up for the slip."""
    if not calls:
        return []
    given = [value for call in calls for value in [*call.arguments, *call.keywords.values()]]
    reached = reached_from([function, *given])
    own: Definitions = {item: found for item in reached.values() if (found := definition_of(item))}
    if not any(item is function for item in own):
        return []
    nodes = [node for tree, _ in own.values() for node in ast.walk(tree)]
    if not OUTWARD & {getattr(node, "id", getattr(node, "attr", "")) for node in nodes}:
        given_code = lesson.current.provided.keys()
        editable = [
            item
            for item, (tree, lines) in own.items()
            if item is function
            or not (tree.name in answers or "".join(lines).strip() in given_code)
        ]
        search = _Search(Copies(function, own, reached, calls), editable)
        if found := run_forked(search.run, 2 * SECONDS):
            return [Place(*place) for place in found]
    return list(itertools.islice(_plain_to_see(own[function][0]), 1))


def _plain_to_see(answer: Definition) -> Iterator[Place]:
    """What the code shows without being run."""
    for tree in functions_of(answer):
        for node in ast.walk(tree):
            stored = isinstance(node, ast.Attribute) and type(node.ctx) is ast.Store
            if stored and PICTURE_PART.fullmatch(ast.unparse(node)):
                yield Place(NOT_CALLED, tree.name, ast.unparse(node))
        if unused := unused_parameters(tree):
            yield Place(UNUSED, tree.name, " or ".join(unused))


class _Search:
    def __init__(self, copies: Copies, editable: list[Any]) -> None:
        self.copies, self.editable = copies, editable

    def run(self) -> list[Place]:
        lesson.current.silent, began = True, time.process_time()
        if not (before := self.copies.first_failure()):
            return []  # It fails only by chance, or for what ran before it.
        expected = [call.expected for call in self.copies.failing()]
        telling = is_hard_to_hit(expected)
        stops: dict[Any, dict[Edit, Stop]] = {item: {} for item in self.editable}
        warned = self.copies.first_warning()
        singles = self._singles(
            expected, telling, any("in divide" in place.kind for place in warned)
        )
        pairs = self._pairs(before, stops) if telling else ()
        for item, edits in itertools.chain(singles, pairs):
            if time.process_time() - began > (SECONDS if len(edits) == 1 else SECONDS_FOR_PAIRS):
                break
            stop = self.copies.first_failure(item, edits)
            if not stop and not self.copies.first_failure(item, edits):  # and not by chance
                edits.sort(key=lambda edit: (edit.at.lineno, edit.at.col_offset))
                return [self.copies.place(edit.kind, item, edit.at) for edit in edits]
            if stop and len(edits) == 1:
                stops[item][edits[0]] = stop
        return warned

    def _singles(
        self, expected: list[Any], telling: bool, divides_by_zero: bool
    ) -> Iterator[tuple[Any, list[Edit]]]:
        """`expected` is what the failing calls should give."""
        tables = list | tuple | dict | np.ndarray | pd.DataFrame | pd.Series
        several = len(expected) > 3 or any(isinstance(value, tables) for value in expected)
        unsure: tuple[str, ...] = ()
        if not telling:
            unsure += NEED_A_TELLING_VALUE
            unsure += () if several else NEED_SEVERAL_VALUES
            unsure += () if len(expected) > 1 else NEED_CONFIRMING
        unsure += () if divides_by_zero else ("zero",)
        edits = [(item, e) for item in self.editable for e in edits_of(self.copies.own[item][0])]
        # The likeliest kinds come first, in whichever function they are.
        edits.sort(key=lambda each: list(TO_LOOK_AT).index(each[1].kind))
        yield from ((item, [edit]) for item, edit in edits if edit.kind not in unsure)

    def _pairs(
        self, before: Stop, stops: dict[Any, dict[Edit, Stop]]
    ) -> Iterator[tuple[Any, list[Edit]]]:
        pairs = ((item, p) for item in stops for p in _likely_pairs(before, stops[item]))
        yield from itertools.islice(pairs, MOST_PAIRS)


def _likely_pairs(before: Stop, stops: dict[Edit, Stop]) -> Iterator[list[Edit]]:
    """First those in which one edit alone gets further, then any two that each change the value."""
    effects: dict[Stop, Edit] = {}  # Of edits that do the same, the likeliest stands for all.
    for edit, stop in stops.items():
        if stop != before and (stop.call > before.call or not stop.outcome.startswith(RAISED)):
            effects.setdefault(stop, edit)
    effects = {stop: e for stop, e in effects.items() if e.kind not in NEED_A_TELLING_VALUE}
    further = [edit for stop, edit in effects.items() if stop.call > before.call]
    plain = list(effects.values())
    others = [edit for edit in stops if edit.kind not in NEED_A_TELLING_VALUE]
    pairs = itertools.chain(
        itertools.product(further[:3], others),
        itertools.product(plain, others)
        if before.outcome.startswith(RAISED)
        else ((a, b) for i, b in enumerate(plain) for a in plain[:i]),
    )
    # Two changes of one spot are a rewrite, and no longer show where the slip was.
    return ([a, b] for a, b in pairs if a.at is not b.at)
