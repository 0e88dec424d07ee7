"""Errors that a notebook shows as a plain message, with no traceback through the course's code."""

import linecache
import traceback
from collections.abc import Sequence

from .wording import shorten


class CheckFailed(AssertionError):
    """A check did not pass. `outcomes` says what each of its calls did."""

    def __init__(self, observed: str, outcomes: Sequence[str] = (), why: str | None = None) -> None:
        super().__init__(f"{observed}\n  {why}" if why else observed)
        self.observed = observed
        self.outcomes = list(outcomes)

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


class Stopped(Exception):
    """The grader had to stop a student's code, or it stopped itself. The message says why."""


class NotAttempted(CheckFailed):
    """An exercise still holds its `raise NotImplementedError()` line."""


def is_blank(error: BaseException | None) -> bool:
    """Whether it comes from an exercise's stub. A library's own complaint has a message."""
    return isinstance(error, NotImplementedError) and not error.args


def not_attempted(error: BaseException) -> NotAttempted:
    name = origin(error)[0].removeprefix("<module>")
    return NotAttempted(
        f"○ {name or 'This exercise'}: not attempted yet.\n"
        "  Put your code in place of its `raise NotImplementedError()`, and run its cell again."
    )


def origin(error: BaseException) -> tuple[str, str]:
    """The notebook's function in which `error` arose, and that line of code."""
    # An error copied from another process has no traceback, so it carries the answer.
    name, line = getattr(error, "notebook_origin", ("", ""))
    if not hasattr(error, "notebook_origin"):
        for frame, number in traceback.walk_tb(error.__traceback__):
            if frame.f_globals.get("__name__") == "__main__":
                name = frame.f_code.co_qualname.partition(".<locals>")[0]
                line = linecache.getline(frame.f_code.co_filename, number).strip()
    return name, shorten(line)
