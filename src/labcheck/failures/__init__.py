"""Errors that a notebook shows as a plain message, with no traceback through the course's code."""

import builtins
import re
from collections.abc import Sequence

from .. import lesson
from ..wording import shorten
from .error_context import context_of
from .plain_words import message_of, plain_words


class CheckFailed(AssertionError):
    """A check did not pass. `outcomes` says what each of its calls did."""

    guarded = False  # whether its text was held to `Lesson.quotable`

    def __init__(self, observed: str, outcomes: Sequence[str] = (), why: str | None = None) -> None:
        super().__init__("\n  ".join([observed, *(why or "").splitlines()]))
        self.observed = observed
        self.outcomes = list(outcomes)
        self.why = why or ""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


class Stopped(Exception):
    """The grader had to stop a student's code, or it stopped itself. The message says why."""


class NotAttempted(CheckFailed):
    """An exercise still holds its `raise NotImplementedError()` line, and nothing else."""

    name = ""  # of the function that holds it


class NotDefined(NameError):
    """An answer does not exist. The message says what became of its cell."""


def is_blank(error: BaseException | None) -> bool:
    """Whether it comes from an exercise's stub. A library's own complaint has a message."""
    return isinstance(error, NotImplementedError) and not error.args


def left_over_raise(error: BaseException) -> str:
    """What happened, if an answer was typed beside the `raise` line and that was not deleted."""
    context, given = context_of(error), set(lesson.current.given)
    if set(context.below) - given:
        return (
            "stopped at `raise NotImplementedError()`, so your code below that line never ran."
            "\n  Delete that line."
        )
    if set(context.above) - given:
        in_function = context.function not in ("", "<module>")
        result = ", and see that the function returns its result" if in_function else ""
        reached = "ran your code, then reached `raise NotImplementedError()`."
        return f"{reached}\n  Delete that line{result}."
    return ""


def not_attempted(error: BaseException, needed_by: str = "") -> CheckFailed:
    context, quotable = context_of(error), lesson.current.quotable
    context = context if quotable is None else context.quoting_only(quotable)
    name = context.function.removeprefix("<module>")
    if happened := left_over_raise(error):
        left_over = CheckFailed(f"✗ {name or 'This cell'} {happened}", ["left-over raise"])
        left_over.guarded = quotable is not None
        return left_over
    needed = f", and {needed_by} needs it" if needed_by not in ("", name.partition(".")[0]) else ""
    blank = NotAttempted(
        f"○ {name or 'This exercise'}: not attempted yet{needed if name else ''}.\n"
        "  Put your code in place of its `raise NotImplementedError()`, and run its cell again."
    )
    blank.name = name
    return blank


def describe_error(error: BaseException) -> tuple[str, list[str]]:
    """The kind of error, and lines that say what it was, where it arose and what it means."""
    context, quotable = context_of(error), lesson.current.quotable
    name, message = type(error).__name__, shorten(message_of(error))
    if quotable is not None:
        context, message = context.quoting_only(quotable), ""
        name = name if hasattr(builtins, name) else "an error"
    kind, meaning = plain_words(error, context, quotable)
    cause = lesson.current.undefined.get(kind.removeprefix("no ")) if " " in kind else None
    if cause is not None and cause is not error and quotable is None:
        meaning = f"`{kind[3:]}` does not exist: its cell stopped with {type(cause).__name__}."
    if kind == "ambiguous":  # The libraries' advice, to use any() or all(), is usually wrong here.
        message = message.partition(" Use a.")[0]
    elif isinstance(error, SyntaxError):  # Its file's name means nothing in a notebook.
        message = re.sub(r" \([^()]*, line \d+\)$", "", message)
    elif meaning:
        message = message.partition("\n")[0]
    lines = [f"{name}: {message}".removesuffix(": ")]
    if context.line:
        place = f"in {context.function}, " if context.function not in ("", "<module>") else ""
        lines.append(f"It happened {place}at: {context.line}")
    if context.values and not isinstance(error, NameError) and kind != "module-attribute":
        held = ", ".join(f"{name} is {text}" for name, text in context.values.items())
        lines.append(f"At that point {held}.")
    return kind, [*lines, *([meaning] if meaning else [])]


def stopped_with(error: BaseException) -> str:
    if is_blank(error) and (happened := left_over_raise(error)):
        return f"its cell {happened}"
    return "its cell stopped with " + "\n  ".join(describe_error(error)[1])


def origin(error: BaseException) -> tuple[str, str]:
    """The notebook's function in which `error` arose, and that line of code."""
    context = context_of(error)
    return context.function, context.line
