"""What the course's nbgrader_config.py says, read without making nbgrader's classes."""

import contextlib
import copy
import importlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from traitlets.config import Config, LazyConfigValue

# The lines that enclose what students must not get: each step, its two settings, and their words.
MARKERS = {
    "ClearSolutions": ("solution", "SOLUTION"),
    "ClearHiddenTests": ("test", "HIDDEN TESTS"),
    "ClearMarkScheme": ("mark_scheme", "MARK SCHEME"),
}


def configured(config: Config, section: str, name: str, default: Any) -> Any:
    value = config[section].get(name, default)
    if isinstance(value, LazyConfigValue):  # as after c.CourseDirectory.ignore.append(...)
        return copy.deepcopy(value).get_value(default)
    return value


def course_root(config: Config) -> Path:
    return Path(configured(config, "CourseDirectory", "root", "")).absolute()


def marker(config: Config, step: str, end: str = "begin") -> str:
    kind, words = MARKERS[step]
    return str(configured(config, step, f"{end}_{kind}_delimeter", f"{end.upper()} {words}"))


def hidden_tests(config: Config) -> re.Pattern[str]:
    begin, end = (re.escape(marker(config, "ClearHiddenTests", each)) for each in ("begin", "end"))
    return re.compile(rf"^.*{begin}(?s:.*?){end}.*\n?", re.MULTILINE)


def cell_timeout(config: Config) -> float | None:
    """In seconds, or None if the course sets none. nbgrader takes None and -1 for no limit."""
    for section in ("Execute", "ExecutePreprocessor"):
        if "timeout" in config[section]:
            seconds = config[section].timeout
            return float(seconds) if seconds and seconds > 0 else float("inf")
    return None


@contextlib.contextmanager
def importing_from(root: Path) -> Iterator[None]:
    """For a plug-in that lies beside the settings."""
    sys.path.append(str(root))
    importlib.invalidate_caches()
    try:
        yield
    finally:  # The last one is ours. The settings may have put it at the front too.
        del sys.path[max(i for i, each in enumerate(sys.path) if each == str(root))]
