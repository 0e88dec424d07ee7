"""Checks of functions and classes.

with checking(double) as check:
    check([1.0, 2.0], expected=[2.0, 4.0])
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import TracebackType
from typing import Any, Self

import numpy as np

from .. import lesson
from ..checks.calls import ANYTHING, Call, Measure, Member, as_state
from ..checks.values import ABSOLUTE_TOLERANCE
from ..explain.cause import failure
from ..failures import is_blank, not_attempted

MOST_STEPS_SHOWN = 4


class checking:
    """Run calls of `function`, then raise `CheckFailed` for the first one that went wrong.

    All the calls are made, since their outcomes together tell one mistake from another.
    Lists of numbers or strings are passed as NumPy arrays unless `arrays` is false.
    """

    def __init__(self, function: Callable[..., Any], arrays: bool = True) -> None:
        self.function = function
        self.arrays = arrays
        self.name = _exercise_name(function, sys._getframe(1).f_globals)
        self.outcomes: list[str] = []
        self.notebook = sys._getframe(1).f_globals
        self.calls: list[Call] = []
        self.complaint = ""
        self.complaints: list[tuple[Call, str]] = []
        self.case = ""

    def __enter__(self) -> Self:
        return self

    def __call__(self, /, *arguments: Any, **options: Any) -> None:
        """Assert that the call returns `expected=`, or `raises=` an error of that kind.

        With `measure=`, it is `measure(result)` that must be expected, and `within=` is the
        tolerance. The arguments must stay unchanged. Other keywords go to the function.
        """
        if "expected" not in options and "raises" not in options:
            raise TypeError("A check needs `expected=` or `raises=`.")
        call = self._call(self.function, *arguments, **options)
        self._make(call, self.name)

    def on(self, case: str) -> None:
        """Name the case that the next calls try, to complete "wrong on ..."."""
        self.case = case

    def new(self, /, *arguments: Any, **keywords: Any) -> "Instance":
        """An object of the class. Calls of its methods are checked, and may expect nothing."""
        call = self._call(self.function, *arguments, **keywords)
        self._make(call, self.name)
        return Instance(self, call, [f"obj = {call.shown(self.name)}"])

    def attribute(self, instance: "Instance", name: str, *, expected: Any, **options: Any) -> None:
        """Assert that an object from `new` now holds this value."""
        call = self._call(Member(instance._maker, name, False), expected=expected, **options)
        self._make(call, f"obj.{name}", instance._steps, called=False)

    def __exit__(self, _: object, error: BaseException | None, trace: TracebackType | None) -> None:
        if error is not None:
            if is_blank(error):
                raise not_attempted(error, self.name) from None
            return
        if not self.outcomes:
            raise ValueError(f"This test makes no call of {self.name}.")
        if not self.complaint:
            count = len(self.outcomes)
            print(f"✓ {self.name}: {count} check{'s' if count > 1 else ''} passed.")
            return
        raise failure(self.name, self.complaints, self.calls, self.function, self.notebook)

    def _call(
        self,
        function: Callable[..., Any],
        /,
        *arguments: Any,
        expected: Any = ANYTHING,
        within: float = ABSOLUTE_TOLERANCE,
        measure: Measure | None = None,
        raises: type[BaseException] | None = None,
        **keywords: Any,
    ) -> Call:
        given = [self._as_passed(argument) for argument in arguments]
        keywords = {name: self._as_passed(value) for name, value in keywords.items()}
        return Call(function, given, keywords, expected, within, measure, raises, self.case)

    def _as_passed(self, argument: Any) -> Any:
        if isinstance(argument, Instance):
            return argument._maker.returned
        listed = isinstance(argument, list) and not any(isinstance(x, np.ndarray) for x in argument)
        return np.array(argument) if listed and self.arrays else argument

    def _make(self, call: Call, name: str, after: Sequence[str] = (), called: bool = True) -> None:
        outcome, complaint = call.make(lesson.current.rebuilds(self.name))
        call.looks_at = f"{name} {getattr(call.measure, '__name__', '')}"
        if call.lacks_member:
            how = f"An object keeps a value when a method sets `{name.replace('obj.', 'self.')}`."
            if called:
                how = "An object has a method when its `def` is indented directly under the class."
            complaint += f"\n  {how}"
        self.outcomes.append(outcome)
        self.calls.append(call)
        if lesson.current.calls is not None:
            lesson.current.calls.append(call)
        if complaint:
            said = f"{call.shown(name)} {complaint}" if called else f"{name} {as_state(complaint)}"
            if after:
                cut = [after[0], "...", *after[1 - MOST_STEPS_SHOWN :]]
                steps = after if len(after) <= MOST_STEPS_SHOWN else cut
                said += f"\n  That was after: {'; '.join(steps)}"
            self.complaints.append((call, f"✗ {said}"))
            self.complaint = self.complaints[0][1]


@dataclass
class Instance:
    """An object under test. Its methods take the same options as a check."""

    _check: checking
    _maker: Call
    _steps: list[str]

    def __getattr__(self, name: str) -> Callable[..., None]:
        if name.startswith("_"):
            raise AttributeError(name)

        def checked(*arguments: Any, **options: Any) -> None:
            call = self._check._call(Member(self._maker, name, True), *arguments, **options)
            self._check._make(call, f"obj.{name}", self._steps)
            self._steps.append(call.shown(f"obj.{name}"))

        return checked


def _exercise_name(function: Callable[..., Any], notebook: dict[str, Any]) -> str:
    """The name that the notebook knows `function` by, even if it is a lambda or an alias."""
    own = str(getattr(function, "__name__", "your function"))
    names = (name for name in (own, *lesson.current.exercises) if name in lesson.current.exercises)
    return next((name for name in names if notebook.get(name) is function), own)
