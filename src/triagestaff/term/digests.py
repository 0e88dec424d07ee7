"""Digests of one assignment's tests and submissions, kept for as long as no file changes."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..engine.submission import is_litter, submission_digest
from ..model.assignment import Assignment
from ..model.files import digest, file_digest, write_whole
from ..model.limits import Limits

# Some file systems' clocks are so coarse that a second change within this time might not show.
SETTLED_NS = 3 * 10**9


class Digests:
    def __init__(self, path: Path) -> None:
        self.path, self.known, self.changed = path, dict[str, list[str]](), False
        self.tests = ""
        with suppress(OSError, ValueError):
            self.known = json.loads(path.read_bytes())

    def of(self, folder: Path, limits: Limits) -> str:
        try:
            files = list(_stamps(str(folder), limits.submission_files))
        except (OSError, RecursionError):
            return submission_digest(folder, limits)
        stamp = digest(files, limits.submission_mb, limits.submission_files)
        kept, found = self.known.get(str(folder), ["", ""])
        if kept != stamp:
            found = submission_digest(folder, limits)
            if all(time.time_ns() - changed > SETTLED_NS for *_, changed in files):
                self.known[str(folder)], self.changed = [stamp, found], True
        return found

    def of_tests(self, assignment: Assignment) -> str:
        """Working it out takes nbgrader's preprocessors, which are slow to load."""
        if not self.tests:
            config, folder = assignment.config, assignment.folder
            stamp = digest(
                json.dumps(assignment.notebooks),
                [(name, file_digest(folder / name)) for name in assignment.files],
                sorted((name, repr(section)) for name, section in config.items() if section),
                assignment.own_steps.digest(config),
                assignment.grader_digest,
            )
            if self.known.get("tests", [""])[0] != stamp:
                self.known["tests"], self.changed = [stamp, assignment.tests_digest], True
            self.tests = self.known["tests"][1]
        return self.tests

    def save(self) -> None:
        if self.changed:
            write_whole(self.path, json.dumps(self.known))
            self.changed = False


def _stamps(folder: str, most: int) -> Iterator[tuple[str, int, int, int, int]]:
    entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    for entry in [each for each in entries if not is_litter(each.name)][: most + 1]:
        status = entry.stat(follow_symlinks=False)
        yield entry.path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        if entry.is_dir(follow_symlinks=False):
            yield from _stamps(entry.path, most)
