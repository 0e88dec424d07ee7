"""Make one call of an answer, and say what it did."""

import copy
import enum
import re
import sys
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from .. import lesson
from ..failures import NotDefined, Stopped, describe_error, is_blank, origin
from ..wording import MOST_VALUES, shorten, show, show_call, show_row
from . import diagnosis
from .borrowed_code import Borrowed, call_by_hand
from .values import ABSOLUTE_TOLERANCE, difference, fresh_copy, texts_in, unchanged

Measure = Callable[[Any], Any]
GENERATORS = np.random.Generator | np.random.RandomState


class Expecting(enum.Enum):
    ANYTHING = enum.auto()


ANYTHING: Any = Expecting.ANYTHING  # as `expected`: the call has only to return


@dataclass(eq=False)
class Member:
    """Stands for a method or an attribute of the object that an earlier call made."""

    maker: "Call"
    name: str
    is_method: bool

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        found = getattr(self.maker.returned, self.name)
        return found(*arguments, **keywords) if self.is_method else found


@dataclass
class Call:
    function: Callable[..., Any]
    arguments: Sequence[Any] = ()
    keywords: Mapping[str, Any] = field(default_factory=dict)
    expected: Any = ANYTHING
    within: float = ABSOLUTE_TOLERANCE
    measure: Measure | None = None
    raises: type[BaseException] | None = None
    case: str = ""  # what the test says that it tries

    # What making it showed.
    looks_at: str = ""  # which function, method or attribute, and by which measure
    outcome: str = ""
    returned: Any = None
    measured: Any = ANYTHING  # what was compared, if anything was, and may be quoted
    unmeasurable: Exception | None = None
    error_kind: str = ""
    raised_in: str = ""
    printed: bool = False

    def make(self, rebuilds: Collection[str]) -> tuple[str, str]:
        """The call's outcome, and the rest of the sentence that describes a failure."""
        passed, keywords = fresh_copy(list(self.arguments)), fresh_copy(dict(self.keywords))
        # A generator moves on for the next call. Keep where it stood, to make this one again.
        self.arguments = [_as_now(argument) for argument in self.arguments]
        self.keywords = {name: _as_now(value) for name, value in self.keywords.items()}
        self.outcome, complaint = self._make(rebuilds, passed, keywords)
        return self.outcome, complaint

    def again(self, swap: Callable[[Any], Any] = lambda value: value) -> "Call":
        """The same call, not yet made, with `swap` applied to the function and each argument."""
        arguments = [swap(_as_now(argument)) for argument in self.arguments]
        keywords = {name: swap(_as_now(value)) for name, value in self.keywords.items()}
        wanted = self.expected, self.within, self.measure, self.raises
        return Call(swap(self.function), arguments, keywords, *wanted)

    @property
    def is_on_object(self) -> bool:
        return type(self.function) is Member

    @property
    def lacks_member(self) -> bool:
        return self.is_on_object and self.error_kind == "attribute" and not self.raised_in

    @property
    def answer(self) -> Any:
        """The student's function, or their class."""
        return self.function.maker.function if type(self.function) is Member else self.function

    @property
    def failed(self) -> bool:
        return self.outcome != diagnosis.RIGHT

    @property
    def size(self) -> int:
        """How many values its arrays and tables hold."""
        data = np.ndarray | pd.DataFrame | pd.Series
        return sum(
            v.size for v in [*self.arguments, *self.keywords.values()] if isinstance(v, data)
        )

    def shown(self, name: str) -> str:
        return show_call(name, self.arguments, self.keywords)

    def _make(
        self, rebuilds: Collection[str], passed: list[Any], keywords: dict[str, Any]
    ) -> tuple[str, str]:
        output = _Noticing(sys.stdout)
        try:
            # nbgrader gives no points to a cell that writes to stderr, as a warning would.
            with redirect_stderr(sys.stdout), warnings.catch_warnings(), own_figures():
                warnings.showwarning = _print_warning
                with redirect_stdout(output):
                    self.returned = call_by_hand(self.function, rebuilds, passed, keywords)
        except Exception as error:
            if is_blank(error):
                raise
            return self._raised(error)
        finally:
            self.printed = output.used
        if self.raises:
            return "no error", f"raised no error, expected {self._wanted}."
        after: dict[Any, Any] = {**dict(enumerate(passed, 1)), **keywords}
        given = [*enumerate(self.arguments, 1), *self.keywords.items()]
        changed = [place for place, before in given if not unchanged(after[place], before)]
        if self.expected is not ANYTHING and (wrong := self._wrong_value()):
            also = f"\n  It also changed argument {changed[0]} in place." if changed else ""
            return wrong[0], wrong[1] + also
        for place in changed:
            right = "" if self.expected is ANYTHING else "returned the right result, but "
            now = f" to {show(after[place])}" if self._may_quote(after[place]) else ""
            return (
                "changed",
                f"{right}changed argument {place}{now}. Expected it to stay as it was.",
            )
        return diagnosis.RIGHT, ""

    @property
    def _wanted(self) -> str:
        if self.raises:
            return self.raises.__name__
        if self._of_a_picture:
            return getattr(self.measure, "needs", "")
        return "no error" if self.expected is ANYTHING else self._measured + show(self.expected)

    @property
    def _measured(self) -> str:
        return self.measure.__name__.replace("_", " ") + " " if self.measure else ""

    @property
    def _of_a_picture(self) -> bool:
        return getattr(self.measure, "of_a_picture", False)

    def _drawn(self, got: Any) -> str:
        """A measure of a picture gives a value, or a phrase for each of its parts."""
        if isinstance(self.expected, Mapping):
            pairs = [(got[part], asked) for part, asked in self.expected.items()]
        else:
            words = (each if isinstance(each, str) else show(each) for each in (got, self.expected))
            pairs = [tuple(self._measured + each for each in words)]
        said = "\n  It has ".join(
            f"{a}, but the exercise asks for {b}." for a, b in pairs if a != b
        )
        return said and f"returned a plot that has {said}"

    def _may_quote(self, value: Any) -> bool:
        if (quotable := lesson.current.quotable) is None:
            return True
        ours = set(texts_in([self.expected, *self.arguments, *self.keywords.values()]))
        return all(
            text is not None and (text in ours or text in quotable) for text in texts_in(value)
        )

    def _raised(self, error: Exception) -> tuple[str, str]:
        if isinstance(error, Borrowed):
            name = shorten(str(error))
            name = name if "." in name else f"scikit-learn's {name}"
            return "borrowed", (
                f"called {name if self._may_quote(str(error)) else 'the library code'}, which this "
                "exercise rebuilds.\n  That earns nothing here: work the result out yourself."
            )
        if isinstance(error, Stopped):
            return diagnosis.RAISED + "Stopped", f"was stopped: {error}."
        if isinstance(error, NotDefined):
            return diagnosis.undefined(str(error)), f"could not be tried: {error}"
        if self.raises and isinstance(error, self.raises):
            return diagnosis.RIGHT, ""
        if lesson.current.silent:
            return diagnosis.RAISED, "raised an error."
        self.error_kind, lines = describe_error(error)
        self.raised_in = origin(error)[0]
        outcome = f"{diagnosis.RAISED}{type(error).__name__} {self.error_kind}".strip()
        if lesson.current.quotable is not None and type(error).__name__ not in lines[0]:
            outcome = diagnosis.RAISED + "Exception"
        return outcome, "raised " + "\n  ".join([*lines, f"Expected {self._wanted}."])

    def _wrong_value(self) -> tuple[str, str] | None:
        got, measure = self.returned, self.measure
        if got is None and (measure or self.expected is not None):
            return "nothing", f"returned nothing (None), expected {self._wanted}."
        try:
            measured = measure(got) if measure else got
        except Exception as error:  # A result of the wrong form cannot be measured.
            self.unmeasurable = error
            needed = getattr(measure, "needs", "something")
            needed += "" if self._of_a_picture else f" with {self._wanted}"
            seen = show(got) if self._may_quote(got) else "something else"
            complaint = f"returned {seen}, expected {needed}."
            # Objects of one class can lack what is measured, or have it and fail in another way.
            lacks = " lacks" if isinstance(error, AttributeError) else ""
            return diagnosis.wrong_value(got) + lacks, complaint
        if not (found := difference(measured, self.expected, self.within)):
            self.measured = fresh_copy(measured)  # A later call may change what was returned.
            return None
        # Many wrong results share one measure, so it cannot name a mistake by itself.
        outcome = diagnosis.wrong_value(measured, summary=bool(measure))
        if not self._may_quote(measured) and not (measure and self._may_quote(got)):
            wanted = "" if self._of_a_picture else f": {self._wanted}"
            return outcome, f"returned something else than was expected{wanted}."
        self.measured = fresh_copy(measured)
        if self._of_a_picture and (said := self._drawn(measured)):
            return outcome, said
        verb = f"gave {self._measured}" if measure else "returned "
        return outcome, f"{verb}{found.got}, expected {found.expected}." + self._row(found.row)

    def _row(self, row: int | None) -> str:
        """The one row of a large input that a wrong value belongs to."""
        if row is None or self.measure:
            return ""
        tables = [
            table
            for table in self.arguments
            if isinstance(table, pd.DataFrame | np.ndarray)
            and table.ndim == 2
            and len(table) == len(self.returned)
        ]
        if tables and isinstance(tables[0], pd.DataFrame):
            return f"\n  Row {row} has {show_row(tables[0], row)}."
        if len(tables) == 1 and tables[0].size > MOST_VALUES >= tables[0].shape[1]:
            place = next(i for i, each in enumerate(self.arguments, 1) if each is tables[0])
            return f"\n  Row {row} of argument {place} is {show(tables[0][row])}."
        return ""


def repeated(
    calls: Sequence[Call], swap: Callable[[Any], Any] = lambda value: value
) -> Iterator[Call]:
    """Each call's `again`. A method is then called on the new object, and not on the old one."""
    copies: dict[int, Call] = {}
    for call in calls:
        again = copies[id(call)] = call.again(swap)
        if type(member := call.function) is Member:
            again.function = replace(member, maker=copies[id(member.maker)])
        yield again


class _Noticing:
    """A stream that passes everything on, and remembers whether it was written to."""

    def __init__(self, stream: Any) -> None:
        self.stream, self.used = stream, False

    def write(self, text: str) -> Any:
        self.used |= bool(text.strip())
        return self.stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


def _as_now(argument: Any) -> Any:
    return copy.deepcopy(argument) if isinstance(argument, GENERATORS) else argument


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
    print(f"(A warning, which costs no points: {message})", file=sys.stderr)
