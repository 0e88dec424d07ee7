"""Run an exercise's visible tests out of sight, to learn how it stands now."""

import contextlib
import io
from collections.abc import Collection
from itertools import takewhile
from typing import Any

from .. import lesson
from ..checks import diagnosis
from ..failures import CheckFailed, NotAttempted, is_blank, not_attempted
from ..lesson import Part

PASSES, FAILS, BLANK, UNDEFINED, UNKNOWN = "passes", "fails", "blank", "undefined", "unknown"


def state_of(part: Part, notebook: dict[str, Any]) -> str:
    if any(name not in notebook for name in part.names):
        return UNDEFINED
    silent, lesson.current.silent = lesson.current.silent, True
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            space = dict(notebook)
            for source in part.examples:
                exec(compile(source, "<examples>", "exec"), space)
    except (NameError, SyntaxError):  # A cell that the examples need has not run.
        return UNKNOWN
    except Exception as error:
        failed = not_attempted(error) if is_blank(error) else error
        if isinstance(failed, CheckFailed) and diagnosis.UNDEFINED in failed.outcomes:
            return UNDEFINED
        own = isinstance(failed, NotAttempted) and failed.name.partition(".")[0] in part.names
        return BLANK if own else FAILS
    finally:
        lesson.current.silent = silent
    return PASSES if part.examples else UNKNOWN


def failing(names: Collection[str], notebook: dict[str, Any], before: str = "") -> list[str]:
    """Those that fail of the exercises that define these names, above the one named `before`."""
    above = takewhile(lambda part: before not in (part.title, *part.names), lesson.current.parts)
    used = (part for part in above if set(part.names) & set(names))
    return [part.title for part in used if state_of(part, notebook) == FAILS]


def mend_first(titles: list[str]) -> str:
    if len(titles) == 1:
        return f"{titles[0]}, which fails its own checks. Mend that first."
    return f"{' and '.join(titles)}, which fail their own checks. Mend those first."
