"""See which of the notebook's functions a long call spends its time in."""

import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from types import FrameType

from ..failures.error_context import function_name, in_notebook


class Profiler(threading.Thread):
    """Watches the thread that made it. `report` gets a slow call's name, and its slowest part's."""

    def __init__(self, seconds: float, report: Callable[[str, str], None]) -> None:
        super().__init__(daemon=True)
        self.seconds, self.report = seconds, report
        self.watched, self.ended = threading.get_ident(), threading.Event()

    def run(self) -> None:
        call, began, seen = None, 0.0, Counter[str]()
        while not self.ended.wait(min(0.25, self.seconds / 10)):
            frames = self._functions()
            if not frames or frames[-1] is not call:
                call, began, seen = frames[-1] if frames else None, time.monotonic(), Counter()
                continue
            seen[function_name(frames[0])] += 1
            if time.monotonic() - began > self.seconds:
                self.report(function_name(frames[-1]), seen.most_common(1)[0][0])
                began = float("inf")

    def _functions(self) -> list[FrameType]:
        """The innermost first."""
        frames, frame = [], sys._current_frames().get(self.watched)
        while frame:
            in_a_cell = frame.f_globals.get("get_ipython") and in_notebook(frame)
            if in_a_cell and not function_name(frame).startswith("<"):
                frames.append(frame)
            frame = frame.f_back
        return frames
