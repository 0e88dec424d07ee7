"""Call an answer that may do what it likes with its arguments."""

from collections.abc import Callable
from typing import Any

from .. import lesson
from .calls import own_figures
from .values import fresh_copy


def on_copies(function: Callable[..., Any], *arguments: Any) -> Any:
    """Its result for copies of the arguments. What it does to those is never looked at."""
    before, lesson.current.ignores_changes = lesson.current.ignores_changes, True
    try:
        with own_figures():
            return function(*fresh_copy(arguments))
    finally:
        lesson.current.ignores_changes = before
