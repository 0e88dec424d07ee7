"""Temporary folders: one for each command, and within it one for each process."""

import contextlib
import errno
import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from filelock import FileLock

from ..model.files import MB

PREFIX, IN_USE = "course-grading-", ".in-use"
MOST_FILES = 5000
DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


@contextlib.contextmanager
def command_scratch() -> Iterator[Path]:
    """A new folder. Those that killed commands have left behind are cleared away first."""
    for left in Path(tempfile.gettempdir()).glob(f"{PREFIX}*/{IN_USE}"):
        with contextlib.suppress(OSError):
            if time.time() - left.stat().st_mtime > 0.5:  # or its maker may be about to lock it
                with FileLock(left, timeout=0):
                    shutil.rmtree(left.parent, ignore_errors=True)
    folder = Path(tempfile.mkdtemp(prefix=PREFIX))
    try:
        with FileLock(folder / IN_USE):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


class Scratch:
    """A folder that starts with copies of some files."""

    def __init__(self, parent: Path, files: Mapping[str, Path]) -> None:
        self.path = Path(tempfile.mkdtemp(dir=parent))
        self.given = 0, 0
        for name, source in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, self.path / name)
        self.given = self.written()

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)

    def contents(self) -> set[Path]:
        return {Path(at, name) for at, *both in os.walk(self.path) for name in sum(both, [])}

    def keep_only(self, kept: set[Path]) -> None:
        """For when no process is using it."""
        for path in sorted(self.contents() - kept, reverse=True):
            with contextlib.suppress(OSError):
                path.rmdir() if path.is_dir() and not path.is_symlink() else path.unlink()

    def remove_links(self) -> None:
        self.keep_only({path for path in self.contents() if not path.is_symlink()})

    def written(self) -> tuple[int, int]:
        """The bytes and the files that have been added, or as many as show that it is too many."""
        size, count = -self.given[0], -self.given[1]
        for folder, folders, files in os.walk(self.path):
            count += len(folders) + len(files)
            if count > MOST_FILES:
                break
            for name in files:
                with contextlib.suppress(OSError):
                    size += os.lstat(os.path.join(folder, name)).st_size
        return size, count

    def room(self) -> tuple[float, float]:
        """The MB that the disk still has, and that it had for this folder in all."""
        free = shutil.disk_usage(self.path.parent).free
        if (disk := os.statvfs(self.path.parent)).f_files:
            free = free if disk.f_favail else 0
        return free / MB, (free + self.written()[0]) / MB
