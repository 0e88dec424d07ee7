"""The processes that grade. This module loads quickly, so that they can be started first."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..sandbox.launcher import Launcher, new_launcher

_running: list[Launcher] = []


@contextmanager
def launching() -> Iterator[Launcher]:
    """All the grading within the outermost such block shares one warm fork server."""
    if _running:
        yield _running[0]
        return
    with new_launcher("triagestaff.engine") as launcher:
        _running.append(launcher)
        try:
            yield launcher
        finally:
            _running.clear()
