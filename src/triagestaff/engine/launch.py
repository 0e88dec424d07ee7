"""The processes that grade. This module loads quickly, so that they can be started first."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..model.errors import CourseError
from ..sandbox.launcher import Launcher, new_launcher

_running: list[Launcher] = []


@contextmanager
def launching(likely: Path | None = None) -> Iterator[Launcher]:
    """All the grading within the outermost such block shares one warm fork server.

    It starts on the imports of the assignment in the `likely` folder, if there is one.
    """
    if _running:
        yield _running[0]
        return
    with new_launcher("triagestaff.engine") as launcher:
        _running.append(launcher)
        try:
            if likely:
                from ..model.assignment import Assignment

                with suppress(CourseError, OSError):
                    launcher.preload(Assignment(likely).all_modules)
            yield launcher
        finally:
            _running.clear()
