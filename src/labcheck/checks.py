"""The assertions that test cells are written with.

with checking(double) as check:
    check([1.0, 2.0], expected=[2.0, 4.0])
"""

import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr
from types import TracebackType
from typing import Any, Self

import numpy as np
import pandas as pd

from . import diagnosis, lesson
from .by_hand import Borrowed, call_by_hand
from .failures import CheckFailed, Stopped, not_attempted, origin
from .values import ABSOLUTE_TOLERANCE, difference, fresh_copy, unchanged
from .wording import shorten, show, show_call, show_row

Measure = Callable[[Any], Any]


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
        self.complaint = ""

    def __enter__(self) -> Self:
        return self

    def __call__(
        self,
        *arguments: Any,
        expected: Any,
        within: float = ABSOLUTE_TOLERANCE,
        measure: Measure | None = None,
    ) -> None:
        """Assert that the call returns `expected` and leaves its arguments unchanged.

        With `measure`, it is `measure(result)` that must be `expected`.
        """
        given = [_as_passed(argument) for argument in arguments] if self.arrays else list(arguments)
        outcome, complaint = self._judge(given, expected, within, measure)
        self.outcomes.append(outcome)
        if complaint and not self.complaint:
            self.complaint = f"✗ {show_call(self.name, given)} {complaint}"

    def __exit__(self, _: object, error: BaseException | None, trace: TracebackType | None) -> None:
        if isinstance(error, NotImplementedError) and not error.args:
            raise not_attempted(error) from None
        if error is not None:
            return
        if not self.outcomes:
            raise ValueError(f"This test makes no call of {self.name}.")
        if not self.complaint:
            count = len(self.outcomes)
            print(f"✓ {self.name}: {count} check{'s' * (count > 1)} passed.")
            return
        known = lesson.current.diagnoses.get(self.name, {})
        raise CheckFailed(self.complaint, self.outcomes, diagnosis.recognise(self.outcomes, known))

    def _judge(
        self, given: Sequence[Any], expected: Any, within: float, measure: Measure | None
    ) -> tuple[str, str]:
        """The call's outcome, and the rest of the sentence that describes a failure."""
        passed = fresh_copy(given)
        try:
            # nbgrader gives no points to a cell that writes to stderr, as a warning would.
            with redirect_stderr(sys.stdout), warnings.catch_warnings():
                warnings.showwarning = _print_warning
                got = call_by_hand(self.function, lesson.current.rebuilds(self.name), passed)
        except Borrowed as error:
            return "borrowed", (
                f"called scikit-learn's {shorten(str(error))}, which this exercise rebuilds."
                "\n  That earns nothing here: work the result out yourself."
            )
        except Stopped as error:
            return diagnosis.RAISED + "Stopped", f"was stopped: {error}."
        except Exception as error:
            if isinstance(error, NotImplementedError) and not error.args:
                raise
            name, line = origin(error)
            return diagnosis.RAISED + type(error).__name__, (
                f"raised {type(error).__name__}: {shorten(str(error).strip())}"
                + (f"\n  It happened in {name}, at: {line}" if line else "")
                + f"\n  Expected {_named(measure)}{show(expected)}."
            )

        if got is None:
            return (
                "nothing",
                f"returned nothing (None), expected {_named(measure)}{show(expected)}.",
            )
        try:
            measured = measure(got) if measure else got
        except Exception:  # A result of the wrong form cannot be measured.
            wanted = f"something with {_named(measure)}{show(expected)}"
            return diagnosis.wrong_value(got), f"returned {show(got)}, expected {wanted}."
        if found := difference(measured, expected, within):
            verb = f"gave {_named(measure)}" if measure else "returned "
            complaint = f"{verb}{found.got}, expected {found.expected}."
            table = given[0] if given and found.row is not None and not measure else None
            if found.row is not None and isinstance(table, pd.DataFrame) and len(table) == len(got):
                complaint += f"\n  Row {found.row} has {show_row(table, found.row)}."
            # Many wrong results share one measure, so it cannot name a mistake by itself.
            return diagnosis.wrong_value(measured, summary=bool(measure)), complaint
        for position, (after, before) in enumerate(zip(passed, given, strict=True), 1):
            if not unchanged(after, before):
                return "changed", (
                    f"returned the right result, but changed argument {position} to {show(after)}. "
                    "Expected it to stay as it was."
                )
        return diagnosis.RIGHT, ""


def accuracy_on(y_true: np.ndarray) -> Measure:
    """A `measure` for predictions: the share of them that equal `y_true`."""

    def accuracy(predicted: Any) -> float:
        from sklearn.metrics import accuracy_score

        return float(accuracy_score(y_true, np.asarray(predicted).tolist()))

    return accuracy


def _exercise_name(function: Callable[..., Any], notebook: dict[str, Any]) -> str:
    """The name that the notebook knows `function` by, even if it is a lambda or an alias."""
    own = str(getattr(function, "__name__", "your function"))
    names = (name for name in (own, *lesson.current.exercises) if name in lesson.current.exercises)
    return next((name for name in names if notebook.get(name) is function), own)


def _as_passed(argument: Any) -> Any:
    if isinstance(argument, list) and not any(isinstance(item, np.ndarray) for item in argument):
        return np.array(argument)
    return argument


def _named(measure: Measure | None) -> str:
    return measure.__name__.replace("_", " ") + " " if measure else ""


def _print_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"(A warning, which costs no points: {message})")
