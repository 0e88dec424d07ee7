"""Digests of submissions, kept for as long as no file changes. A term's work is a gigabyte."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..engine.submission import is_litter, submission_digest
from ..model.files import digest, write_whole
from ..model.limits import Limits

SETTLED_NS = (
    3 * 10**9
)  # Some file systems' clocks are so coarse that a second change might not show.


class Digests:
    def __init__(self, path: Path) -> None:
        self.path, self.known, self.changed = path, dict[str, list[str]](), False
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
