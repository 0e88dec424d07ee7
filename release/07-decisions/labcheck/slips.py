"""Find where a slip is, by trying small changes to a copy of the student's code.

A place is named only if one change there makes every call pass. Mending only some calls proves
little: among hundreds of changes, one will do that by chance.
"""

import ast
import contextlib
import sys
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd

from . import lesson
from .apart import run_apart
from .calls import Call
from .diagnosis import EXPLAINED, RIGHT, TELLING, wrong_value
from .edits import KINDS, Edit, edits_of
from .reading import definition_of, reached_from, unused_parameters
from .values import fresh_copy

SECONDS = 3.0  # of the processor's time, for the whole search
CALL_SECONDS = 0.3  # A change can make a loop endless.
LARGEST = 20_000  # values in a call that is made again
COPY = "<changed copy>"
# Code that reaches outside its own values must not be run in forms that nobody wrote.
OUTWARD = {"open", "input", "os", "sys", "shutil", "subprocess", "Path", "get_ipython", "plt"}
OUTWARD |= {"save", "savefig", "savetxt", "to_csv", "plot", "display", "sleep", "exec", "eval"}
UNUSED = "unused"
FAR_FETCHED = ("step", "transposed")


@dataclass(frozen=True)
class Slip:
    kind: str
    function: str
    code: str

    def sentence(self, exercise: str) -> str:
        if self.kind == UNUSED:
            return f"{self.function} never uses its argument {self.code}."
        inside = f"In {self.function}, look" if self.function != exercise else "Look"
        return (
            f"{inside} at {KINDS[self.kind].format(self.code)}. "
            "One small change there makes these checks pass."
        )


class _TooLong(BaseException):
    """Not an Exception, so that the changed code does not catch it."""


def worth_repeating(calls: Sequence[Call]) -> list[Call]:
    """The small ones, not yet made, with the failing ones first. None, if none of them fails."""
    quick = sorted((c for c in calls if c.size <= LARGEST), key=lambda c: (not c.failed, c.size))
    hopeless = any(call.outcome.startswith(EXPLAINED) for call in calls)
    return [call.again() for call in quick] if quick and quick[0].failed and not hopeless else []


def find_slip(function: Any, calls: Sequence[Call], answers: Collection[str]) -> Slip | None:
    """The other `answers` are left alone: a change in a right one could make up for the slip."""
    if not calls:
        return None
    given = [value for call in calls for value in [*call.arguments, *call.keywords.values()]]
    reached = reached_from([function, *given])
    own = {item: found for item in reached.values() if (found := definition_of(item))}
    if not any(item is function for item in own):
        return None
    nodes = [node for tree, _ in own.values() for node in ast.walk(tree)]
    if not OUTWARD & {getattr(node, "id", getattr(node, "attr", "")) for node in nodes}:
        found = run_apart(lambda: _Search(function, own, reached, calls).run(answers), 3 * SECONDS)
        if found:
            return Slip(*found)
    unused = unused_parameters(own[function][0])
    return Slip(UNUSED, function.__name__, " or ".join(unused)) if unused else None


class _Search:
    def __init__(
        self,
        function: Any,
        own: dict[Any, tuple[ast.FunctionDef, list[str]]],
        reached: dict[str, Any],
        calls: Sequence[Call],
    ) -> None:
        self.function, self.own, self.reached, self.calls = function, own, reached, calls
        self.compiled = {item: _compiled(tree) for item, (tree, _) in own.items()}
        self.end = self.deadline = time.process_time() + SECONDS

    def run(self, answers: Collection[str]) -> tuple[str, str, str] | None:
        lesson.current.silent = True
        if self._passes(self.compiled):  # It fails only by chance, or for what ran before it.
            return None
        unsure = () if _hard_to_hit(self.calls) else FAR_FETCHED
        for item, (tree, lines) in self.own.items():
            edits = edits_of(tree) if item is self.function or tree.name not in answers else []
            for edit in (each for each in edits if each.kind not in unsure):
                if time.process_time() > self.end:
                    return None
                with _applied(edit), contextlib.suppress(SyntaxError, ValueError, TypeError):
                    changed = self.compiled | {item: _compiled(tree)}
                    if self._passes(changed) and self._passes(changed):
                        quoted = ast.get_source_segment("".join(lines), edit.at) or ""
                        return edit.kind, tree.name, quoted.partition("\n")[0].strip()[:120]
        return None

    def _passes(self, compiled: dict[Any, Any]) -> bool:
        space = {name: fresh_copy(value) for name, value in self.reached.items()}
        space = self.function.__globals__ | space | {"_np": np}
        copies: dict[int, Any] = {}

        def swap(value: Any) -> Any:
            if type(value) is dict:
                return {key: swap(item) for key, item in value.items()}
            return copies.get(id(value), value)

        try:
            for item, code in compiled.items():
                exec(code, space, made := {})  # type: ignore[var-annotated]
                copies[id(item)] = made[item.__code__.co_name]
            space |= {name: copies[id(v)] for name, v in self.reached.items() if id(v) in copies}
            for call in self.calls:
                self.deadline = time.process_time() + CALL_SECONDS
                sys.settrace(self._trace)
                if call.again(swap).make(())[0] != RIGHT:
                    return False
        except (Exception, _TooLong):
            return False
        finally:
            sys.settrace(None)
        return True

    def _trace(self, frame: FrameType, *_: Any) -> Any:
        if frame.f_code.co_filename != COPY:
            return None
        if time.process_time() > self.deadline:
            raise _TooLong
        return self._trace


def _hard_to_hit(calls: Sequence[Call]) -> bool:
    """Whether they expect several values, or an unusual one."""
    several = list | tuple | dict | np.ndarray | pd.DataFrame | pd.Series
    return len(calls) > 3 or any(
        isinstance(call.expected, several) or wrong_value(call.expected).startswith(TELLING)
        for call in calls
    )


def _compiled(tree: ast.FunctionDef) -> Any:
    return compile(ast.Module([tree], []), COPY, "exec")


@contextlib.contextmanager
def _applied(edit: Edit) -> Iterator[None]:
    before = [(node, name, getattr(node, name)) for node, name, _ in edit.changes]
    for node, name, value in edit.changes:
        setattr(node, name, value)
    try:
        yield
    finally:
        for node, name, value in reversed(before):
            setattr(node, name, value)
