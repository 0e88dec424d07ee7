"""Every upload of a student's, each in a whole folder.

The latest is where nbgrader expects it. The others are beside that folder and not in it, where
`nbgrader collect --update` would delete them and a student could hand in a forged one.
"""

import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from ..engine.submission import Unreadable, attempts_folder, handed_in
from ..model.files import write_whole
from ..model.limits import Limits
from .receipt import RECEIPT_FILE, Receipt
from .times import TIMESTAMP_FILE, parse_timestamp, timestamp

LAST_GRADED = "last-graded"


@dataclass
class Attempt:
    number: int  # in the order in which they were collected
    folder: Path
    receipt: Receipt
    latest: bool

    @cached_property
    def at(self) -> datetime | None:
        try:
            return timestamp(self.folder)
        except Unreadable:
            return None  # Grading says so.

    def files(self, limits: Limits) -> dict[str, bytes]:
        """Without its time."""
        return _work(self.folder, limits)


def attempts_in(folder: Path) -> list[Attempt]:
    """The latest comes last."""
    kept = attempts_folder(folder)
    numbers = sorted(int(n) for n in os.listdir(kept) if n.isdecimal()) if kept.is_dir() else []
    found = [Attempt(n, kept / str(n), Receipt.read(kept / str(n)), False) for n in numbers]
    if folder.is_dir():
        receipt = Receipt.read(folder)
        own = 0 < receipt.attempt <= len(numbers) + 1 and receipt.attempt not in numbers
        number = receipt.attempt if own else max(numbers, default=0) + 1
        found.append(Attempt(number, folder, receipt, True))
    return found


def add_attempt(folder: Path, files: Mapping[str, bytes], receipt: Receipt, latest: bool) -> int:
    """Its files, time and receipt arrive together or not at all. Returns its number."""
    kept, known = attempts_folder(folder), attempts_in(folder)
    number = max((each.number for each in known), default=0) + 1
    new = _filled(kept, {**files, RECEIPT_FILE: replace(receipt, attempt=number).to_bytes()})
    before = known[-1] if known and known[-1].latest else None
    if before and latest:
        shutil.rmtree(kept / LAST_GRADED, ignore_errors=True)
        folder.rename(kept / str(before.number))
    elif before:
        write_whole(
            folder / RECEIPT_FILE, replace(before.receipt, attempt=before.number).to_bytes()
        )
    new.rename(folder if latest else kept / str(number))
    with suppress(OSError):
        os.removedirs(kept)  # if this is the only one
    return number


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
        if not copy.is_dir() and (not when or known[-1].receipt.attempt):
            return
        files = _work(folder, limits)
        if copy.is_dir():
            changed = timestamp(copy) != when, _work(copy, limits) != files
            if not any(changed):
                return
            if all(changed):
                copy.rename(kept / str(max((a.number for a in known[:-1]), default=0) + 1))
            else:
                shutil.rmtree(copy)
        if when:
            _filled(kept, files | {TIMESTAMP_FILE: (folder / TIMESTAMP_FILE).read_bytes()}).rename(
                copy
            )


def add_from_exchange(folder: Path, handed: Sequence[Path], limits: Limits) -> None:
    """`nbgrader collect` brings only the last of a student's uploads, so fetch the earlier ones."""
    known = attempts_in(folder)
    if not known or not known[-1].latest or not (last := known[-1].at):
        return
    kept, times = attempts_folder(folder), {each.at for each in known}
    number = max(each.number for each in known) - (not known[-1].receipt.attempt)
    for upload in handed:
        with suppress(Unreadable):
            # The name's time is the one that nbgrader goes by.
            text = upload.name.split("+")[-2].encode()
            if (when := parse_timestamp(text)) and when < last and when not in times:
                files, number = _work(upload, limits) | {TIMESTAMP_FILE: text}, number + 1
                _filled(kept, files).rename(kept / str(number))


def _work(folder: Path, limits: Limits) -> dict[str, bytes]:
    found = handed_in(folder, limits)
    return {name: path.read_bytes() for name, path in found.items() if name != TIMESTAMP_FILE}


def _filled(kept: Path, files: Mapping[str, bytes]) -> Path:
    shutil.rmtree(new := kept / "partial", ignore_errors=True)  # a killed command's
    for name, content in files.items():
        (new / name).parent.mkdir(parents=True, exist_ok=True)
        (new / name).write_bytes(content)
    return new
