"""Make a check's calls again, of a copy of the student's code that may have been edited."""

import ast
import contextlib
import signal
import traceback
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...checks.calls import Call, repeated
from ...checks.diagnosis import RAISED, RIGHT
from ...checks.student_code import Definition, function_in, functions_of
from ...checks.values import as_array, fresh_copy
from .edits import Edit
from .places import NOT_FINITE, Place

CALL_SECONDS = 0.3  # A change can make a loop endless.
COPY = "<changed copy>"

Definitions = dict[Any, tuple[Definition, list[str]]]  # see `definition_of`


class Stop(NamedTuple):
    call: int
    outcome: str


class _TooLong(BaseException):
    """Not an Exception, so that the changed code does not catch it."""


class Copies:
    def __init__(
        self, function: Any, own: Definitions, reached: dict[str, Any], calls: Sequence[Call]
    ) -> None:
        self.function, self.own, self.reached, self.calls = function, own, reached, calls
        self.compiled = {item: _compiled(tree) for item, (tree, _) in own.items()}

    def first_failure(self, item: Any = None, edits: Sequence[Edit] = ()) -> Stop | None:
        """With these edits of the function `item`."""
        try:
            with _applied(edits):
                changed = {item: _compiled(self.own[item][0])} if edits else {}
            for number, call in enumerate(self._calls_of(self.compiled | changed)):
                if (outcome := call.make(())[0]) != RIGHT:
                    return Stop(number, outcome)
        except (Exception, _TooLong):
            return Stop(0, RAISED)
        finally:
            _allow(0)
        return None

    def failing(self) -> list[Call]:
        """Those of the calls that the unchanged code fails."""
        try:
            return [call for call in self._calls_of(self.compiled) if call.make(())[0] != RIGHT]
        except (Exception, _TooLong):
            return []
        finally:
            _allow(0)

    def first_warning(self) -> list[Place]:
        """Where NumPy first has to make a NaN or an infinity, in a call whose result holds one."""
        try:
            for call in self._calls_of(self.compiled):
                again = call.again()
                call.make(())
                if call.failed and _is_finite(call.expected) and not _is_finite(call.returned):
                    with np.errstate(all="raise", under="ignore"):
                        again.function(*fresh_copy(list(again.arguments)), **again.keywords)
        except FloatingPointError as error:
            return self._place_of(error)
        except (Exception, _TooLong):
            pass
        finally:
            _allow(0)
        return []

    def place(self, kind: str, item: Any, node: Any) -> Place:
        tree, lines = self.own[item]
        quoted = ast.get_source_segment("".join(lines), node) or ""
        above = [each.name for each in functions_of(tree) if each.lineno <= node.lineno]
        return Place(kind, [tree.name, *above][-1], quoted.partition("\n")[0].strip()[:120])

    def _place_of(self, error: FloatingPointError) -> list[Place]:
        said = str(error).replace("scalar ", "")
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == COPY]
        spans = [(f.lineno, f.colno, f.end_lineno, f.end_colno) for f in frames[-1:]]
        return [
            self.place(kind, item, node)
            for kind in NOT_FINITE
            for item, (tree, _) in self.own.items()
            for node in ast.walk(tree)
            if said.startswith(kind)
            and isinstance(node, ast.expr | ast.AugAssign)
            and (node.lineno, node.col_offset, node.end_lineno, node.end_col_offset) in spans
        ][:1]

    def _calls_of(self, compiled: dict[Any, Any]) -> Iterator[Call]:
        space = {name: fresh_copy(value) for name, value in self.reached.items()}
        space = getattr(function_in(self.function), "__globals__", {}) | space | {"_np": np}
        copies: dict[int, Any] = {}

        def swap(value: Any) -> Any:
            if type(value) is dict:
                return {key: swap(item) for key, item in value.items()}
            return copies.get(id(value), value)

        for item, code in compiled.items():
            exec(code, space, made := {})  # type: ignore[var-annotated]
            copies[id(item)] = made[self.own[item][0].name]
        space |= {name: copies[id(v)] for name, v in self.reached.items() if id(v) in copies}
        for call in repeated(self.calls, swap):
            _allow(CALL_SECONDS)
            yield call


def _allow(seconds: float) -> None:
    """Stop the code after so much of the processor's time. With 0, it may run on."""

    def stop(*_: Any) -> None:
        raise _TooLong

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)


def _is_finite(value: Any) -> bool:
    arrays = map(as_array, value if isinstance(value, tuple) else [value])
    return all(np.isfinite(a).all() for a in arrays if a is not None and a.dtype.kind == "f")


def _compiled(tree: Definition) -> Any:
    return compile(ast.Module([tree], []), COPY, "exec")


@contextlib.contextmanager
def _applied(edits: Sequence[Edit]) -> Iterator[None]:
    before = []
    try:
        for node, name, value in (change for edit in edits for change in edit.changes):
            before.append((node, name, getattr(node, name)))
            setattr(node, name, value)
        yield
    finally:
        for node, name, value in reversed(before):
            setattr(node, name, value)
