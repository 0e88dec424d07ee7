"""Run one of nbgrader's converters, and turn its failure into a message."""

import contextlib
import logging
import os
import re
from typing import Any

from nbgrader.converters import NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from ..model.errors import CourseError


class RelativeDirectory(CourseDirectory):
    """nbgrader takes its paths for patterns, so leave out a root that may hold [brackets]."""

    def format_path(
        self, nbgrader_step: str, student_id: str, assignment_id: str, escape: bool = False
    ) -> str:
        path: str = super().format_path(nbgrader_step, student_id, assignment_id, escape)
        root = os.path.join(self.root, "")
        return path.removeprefix(re.escape(root) if escape else root)


def convert(converter: Any, config: Config, assignment: str) -> list[str]:
    """Returns what our own steps had to say to the assignment's author."""
    heard, log = _Listener(), logging.Logger("nbgrader")
    log.addHandler(heard)
    directories = RelativeDirectory(config=config)
    running = converter(coursedir=directories, config=config, log=log)
    running.force = True
    try:
        with contextlib.chdir(directories.root):
            running.start()
    except NbGraderException as error:
        raise CourseError(f"{assignment}: {heard.text or error}") from error
    return heard.notes


class _Listener(logging.Handler):
    """nbgrader logs the cause of a failure, and then raises an error that does not name it."""

    def __init__(self) -> None:
        super().__init__()
        self.text = ""
        self.notes: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if hasattr(record, "for_author"):
            self.notes.append(record.getMessage())
        if record.getMessage().startswith("Traceback") and not self.text:
            lines = record.getMessage().strip().splitlines()
            last_frame = max(i for i, line in enumerate(lines) if line.startswith("  File "))
            first = next(i for i in range(last_frame, len(lines)) if not lines[i].startswith("  "))
            self.text = "\n".join(lines[first:]).partition(": ")[2]
