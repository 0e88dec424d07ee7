"""Make one call of an answer, and say what it did."""

import re
import sys
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from . import diagnosis
from .by_hand import Borrowed, call_by_hand
from .failures import Stopped, is_blank, origin
from .values import ABSOLUTE_TOLERANCE, difference, fresh_copy, unchanged
from .wording import shorten, show, show_call, show_row

Measure = Callable[[Any], Any]
ANYTHING: Any = object()  # as `expected`: the call has only to return


@dataclass
class Call:
    function: Callable[..., Any]
    arguments: Sequence[Any] = ()
    keywords: Mapping[str, Any] = field(default_factory=dict)
    expected: Any = ANYTHING
    within: float = ABSOLUTE_TOLERANCE
    measure: Measure | None = None
    raises: type[BaseException] | None = None
    returned: Any = None

    def make(self, rebuilds: Collection[str]) -> tuple[str, str]:
        """The call's outcome, and the rest of the sentence that describes a failure."""
        passed, keywords = fresh_copy(list(self.arguments)), fresh_copy(dict(self.keywords))
        try:
            # nbgrader gives no points to a cell that writes to stderr, as a warning would.
            with redirect_stderr(sys.stdout), warnings.catch_warnings(), own_figures():
                warnings.showwarning = _print_warning
                self.returned = call_by_hand(self.function, rebuilds, passed, keywords)
        except Exception as error:
            if is_blank(error):
                raise
            return self._raised(error)
        if self.raises:
            return "no error", f"raised no error, expected {self._wanted}."
        if self.expected is not ANYTHING and (wrong := self._wrong_value()):
            return wrong
        after = {**dict(enumerate(passed, 1)), **keywords}
        for place, before in [*enumerate(self.arguments, 1), *self.keywords.items()]:
            if not unchanged(after[place], before):
                right = "" if self.expected is ANYTHING else "returned the right result, but "
                return "changed", (
                    f"{right}changed argument {place} to {show(after[place])}. "
                    "Expected it to stay as it was."
                )
        return diagnosis.RIGHT, ""

    def shown(self, name: str) -> str:
        return show_call(name, self.arguments, self.keywords)

    @property
    def _wanted(self) -> str:
        if self.raises:
            return self.raises.__name__
        return "no error" if self.expected is ANYTHING else self._measured + show(self.expected)

    @property
    def _measured(self) -> str:
        return self.measure.__name__.replace("_", " ") + " " if self.measure else ""

    def _raised(self, error: Exception) -> tuple[str, str]:
        if isinstance(error, Borrowed):
            owner = "" if "." in str(error) else "scikit-learn's "
            return "borrowed", (
                f"called {owner}{shorten(str(error))}, which this exercise rebuilds."
                "\n  That earns nothing here: work the result out yourself."
            )
        if isinstance(error, Stopped):
            return diagnosis.RAISED + "Stopped", f"was stopped: {error}."
        if self.raises and isinstance(error, self.raises):
            return diagnosis.RIGHT, ""
        name, line = origin(error)
        return diagnosis.RAISED + type(error).__name__, (
            f"raised {type(error).__name__}: {shorten(str(error).strip())}"
            + (f"\n  It happened in {name}, at: {line}" if line else "")
            + f"\n  Expected {self._wanted}."
        )

    def _wrong_value(self) -> tuple[str, str] | None:
        got, measure = self.returned, self.measure
        if got is None and (measure or self.expected is not None):
            return "nothing", f"returned nothing (None), expected {self._wanted}."
        try:
            measured = measure(got) if measure else got
        except Exception:  # A result of the wrong form cannot be measured.
            needed = getattr(measure, "needs", "something")
            complaint = f"returned {show(got)}, expected {needed} with {self._wanted}."
            return diagnosis.wrong_value(got), complaint
        if not (found := difference(measured, self.expected, self.within)):
            return None
        verb = f"gave {self._measured}" if measure else "returned "
        complaint = f"{verb}{found.got}, expected {found.expected}."
        table = self.arguments[0] if self.arguments and not measure else None
        if found.row is not None and isinstance(table, pd.DataFrame) and len(table) == len(got):
            complaint += f"\n  Row {found.row} has {show_row(table, found.row)}."
        # Many wrong results share one measure, so it cannot name a mistake by itself.
        return diagnosis.wrong_value(measured, summary=bool(measure)), complaint


def as_state(complaint: str) -> str:
    """A call's complaint, said of a variable or an attribute."""
    return re.sub("^gave", "has", re.sub("^returned", "is", complaint))


@contextmanager
def own_figures() -> Iterator[None]:
    """Close what a call draws, or the next call would draw on top of it."""

    def open_figures() -> set[int]:
        pyplot = sys.modules.get("matplotlib.pyplot")
        return set(pyplot.get_fignums()) if pyplot else set()

    before = open_figures()
    try:
        yield
    finally:
        for number in open_figures() - before:
            sys.modules["matplotlib.pyplot"].close(number)


def _print_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"(A warning, which costs no points: {message})")
