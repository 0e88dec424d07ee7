"""Every upload of a student's, each in a whole folder.

The latest is where nbgrader expects it. The others are beside that folder and not in it, where
`nbgrader collect --update` would delete them and a student could hand in a forged one.
"""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import count
from pathlib import Path
from uuid import uuid4

from ..engine.submission import Unreadable, attempts_folder, handed_in
from ..model.files import digest
from ..model.limits import Limits
from .rules.records import Folder
from .timestamps import TIMESTAMP_FILE, timestamp

LAST_GRADED = "last-graded"
COLLECTED = ".collected.json"  # It differs in every folder, and ties that to its arrivals.


@dataclass
class AttemptFolder:
    number: int  # in the order in which they were collected
    folder: Path
    latest: bool

    @cached_property
    def at(self) -> datetime | None:
        try:
            return timestamp(self.folder)
        except Unreadable:
            return None  # Grading says so.

    @cached_property
    def token(self) -> str:
        """Empty unless `course collect` brought it."""
        try:
            with open(os.path.join(self.folder, COLLECTED), "rb", buffering=0) as file:
                return digest(file.read())
        except OSError:
            return ""

    @property
    def key(self) -> str:
        return self.token or str(self.at or self.number)

    def files(self, limits: Limits) -> dict[str, bytes]:
        """Without its time."""
        return _work(self.folder, limits)

    def as_folder(self, student: str, files: str) -> Folder:
        seconds = self.at and os.path.getmtime(os.path.join(self.folder, TIMESTAMP_FILE))
        stamped = datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None) if seconds else None
        return Folder(
            student, self.number, self.key, files, self.at, self.latest, bool(self.token), stamped
        )


def is_folder_name(name: str) -> bool:
    return (
        0 < len(name.encode(errors="replace")) <= 128
        and name.isprintable()
        and not set(name) & set("/\\")
        and name[0] != "."
    )


def attempts_in(folder: Path) -> list[AttemptFolder]:
    """The latest comes last, and has the first number that no other has."""
    kept = attempts_folder(folder)
    names = os.listdir(kept) if os.path.isdir(kept) else []
    numbers = sorted(int(name) for name in names if name.isdecimal())
    found = [AttemptFolder(n, kept / str(n), False) for n in numbers]
    if folder.is_dir():
        found.append(AttemptFolder(next(n for n in count(1) if n not in numbers), folder, True))
    return found


def add_attempt(folder: Path, files: Mapping[str, bytes], latest: bool) -> AttemptFolder:
    """Its files arrive together or not at all."""
    kept, known = attempts_folder(folder), attempts_in(folder)
    new = _filled(kept, {**files, COLLECTED: json.dumps({"token": uuid4().hex}).encode()})
    if latest and known and known[-1].latest:
        shutil.rmtree(kept / LAST_GRADED, ignore_errors=True)
        folder.rename(kept / str(known[-1].number))
    new.rename(place := folder if latest else kept / str(_next_number(known)))
    with suppress(OSError):
        os.removedirs(kept)  # if this is the only one
    return next(each for each in attempts_in(folder) if each.folder == place)


def _next_number(known: Sequence[AttemptFolder]) -> int:
    return max((each.number for each in known), default=0) + 1


def guard_against_overwriting(folder: Path, limits: Limits) -> None:
    """Keep a copy of dated work that `course collect` did not bring, which the next one replaces.

    If it has been replaced since, the copy becomes an attempt of its own.
    """
    kept = attempts_folder(folder)
    copy, known = kept / LAST_GRADED, attempts_in(folder)
    if not known or not known[-1].latest:
        return
    with suppress(Unreadable):
        when = timestamp(folder)
        if not copy.is_dir() and (not when or known[-1].token):
            return
        files = _work(folder, limits)
        if copy.is_dir():
            changed = timestamp(copy) != when, _work(copy, limits) != files
            if not any(changed):
                return
            if all(changed):
                copy.rename(kept / str(known[-1].number))
            else:
                shutil.rmtree(copy)
        if when:
            _filled(kept, files | {TIMESTAMP_FILE: (folder / TIMESTAMP_FILE).read_bytes()}).rename(
                copy
            )


def add_dated(folder: Path, files: Mapping[str, bytes], when: datetime) -> AttemptFolder:
    """As the latest attempt, or else just before that."""
    known, kept = attempts_in(folder), attempts_folder(folder)
    if not known or not known[-1].latest or when > (known[-1].at or datetime.min):
        return add_attempt(folder, files, latest=True)
    number = known[-1].number
    return AttemptFolder(number, _filled(kept, files).rename(kept / str(number)), False)


def _work(folder: Path, limits: Limits) -> dict[str, bytes]:
    found = handed_in(folder, limits)
    return {name: path.read_bytes() for name, path in found.items() if name != TIMESTAMP_FILE}


def _filled(kept: Path, files: Mapping[str, bytes]) -> Path:
    shutil.rmtree(new := kept / "partial", ignore_errors=True)  # a killed command's
    for name, content in files.items():
        (new / name).parent.mkdir(parents=True, exist_ok=True)
        (new / name).write_bytes(content)
    return new
