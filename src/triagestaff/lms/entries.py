"""The files in a zip or a folder. Nothing is extracted, and no entry is read until it is wanted."""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from ..engine.submission import is_litter
from ..model.assignment import PACKAGES
from ..model.errors import CourseError
from ..model.files import MB
from ..model.limits import Limits

MOST_ENTRIES = 100_000
DEEPEST_ZIP = 2  # a student's zip, and one more inside it
BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OSError)


class Refused(Exception):
    """The message says what is wrong with an entry."""


@dataclass(frozen=True)
class Entry:
    name: str  # as it stands in the download
    size: int
    read: Callable[[], bytes]
    problem: str = ""
    dated: str = ""  # its own date, and then its zip's, in a form that sorts

    @property
    def parts(self) -> list[str]:
        # macOS spells an accented letter as two characters.
        return [
            p
            for p in re.split(r"[/\\]", unicodedata.normalize("NFC", self.name))
            if p not in ("", ".")
        ]


@contextmanager
def download(path: Path) -> Iterator[list[Entry]]:
    if path.is_dir():
        yield _wanted(_in_folder(path))
        return
    try:
        # Canvas and macOS write UTF-8 names without saying so.
        archive = zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError as error:
        raise CourseError(
            f"The names in {path} are not UTF-8. Unzip it, and collect the folder."
        ) from error
    except BROKEN_ZIP as error:
        raise CourseError(
            f"{path} is neither a folder nor a whole zip file. Download it again."
        ) from error
    with archive:
        yield _wanted(_in_zip(archive, _modified(path.stat())))


class Unpacker:
    """Reads one student's entries, zips within them included, out of one allowance."""

    def __init__(self, limits: Limits, refuse: Callable[[str, str], None]) -> None:
        self.limits, self.refuse = limits, refuse
        self.room = limits.submission_mb * MB
        self.files_left = limits.submission_files

    def unpack(
        self, entry: Entry, file: str, inside: str = "", depth: int = 0
    ) -> Iterator[tuple[str, bytes]]:
        try:
            if entry.problem:
                raise Refused(entry.problem)
            self._require_room(entry.size)
            self.files_left -= 1
            if self.files_left < 0:
                raise Refused(f"the student has more than {self.limits.submission_files} files")
            content = entry.read()
            self.room -= entry.size
            if not file.lower().endswith(".zip"):
                yield file, content
                return
            if depth >= DEEPEST_ZIP:
                raise Refused(f"zips are nested more than {DEEPEST_ZIP} deep")
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                members = _wanted(_in_zip(archive))
                self._require_room(sum(member.size for member in members))
                for member in members:
                    if self.files_left >= 0 and not {*PACKAGES, "site-packages"} & set(
                        member.parts
                    ):
                        name = "/".join([file, *member.parts])
                        yield from self.unpack(member, name, f"{inside}{entry.name}: ", depth + 1)
        except (Refused, CourseError) as error:
            self.refuse(inside + entry.name, str(error))
        except BROKEN_ZIP as error:
            self.refuse(inside + entry.name, f"it is damaged ({error})")

    def _require_room(self, size: int) -> None:
        if size > self.room:
            limit = self.limits.submission_mb
            raise Refused(
                f"it holds {size / MB:,.0f} MB, and a student's files may take {limit:g} MB in all"
            )


def _wanted(entries: Iterator[Entry]) -> list[Entry]:
    wanted = []
    for count, entry in enumerate(entries):
        if count >= MOST_ENTRIES:
            raise CourseError(f"It holds more than {MOST_ENTRIES:,} files.")
        if entry.problem or (entry.parts and not any(map(is_litter, entry.parts))):
            wanted.append(entry)
    return sorted(wanted, key=lambda entry: entry.name)


def _in_folder(folder: Path) -> Iterator[Entry]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_litter(name)]
        for path in (Path(parent, name) for name in folders + names):
            status = path.lstat()
            if not stat.S_ISDIR(status.st_mode):
                problem = (
                    "" if stat.S_ISREG(status.st_mode) else "it is a link, not an ordinary file"
                )
                yield Entry(
                    path.relative_to(folder).as_posix(),
                    status.st_size,
                    path.read_bytes,
                    problem,
                    _modified(status),
                )


def _modified(status: os.stat_result) -> str:
    return f"{datetime.fromtimestamp(status.st_mtime):%Y%m%d%H%M%S.%f}"


def _in_zip(archive: zipfile.ZipFile, saved: str = "") -> Iterator[Entry]:
    def read(info: zipfile.ZipInfo) -> bytes:
        with archive.open(info) as member:
            return member.read(info.file_size + 1)  # and no more, whatever the data expands to

    for info in archive.infolist():
        problems = {
            "it climbs out of the folder": re.search(
                r"^([/\\]|[A-Za-z]:)|(^|[/\\])\.\.([/\\]|$)", info.filename
            ),
            "it is a link, not an ordinary file": stat.S_ISLNK(info.external_attr >> 16),
            "it needs a password": info.flag_bits & 1,
            "it uses an unusual compression": info.compress_type
            not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED),
        }
        if not info.filename.endswith(("/", "\\")):
            problem = next((text for text, holds in problems.items() if holds), "")
            dated = "".join(f"{part:02}" for part in info.date_time) + f" {saved}"
            yield Entry(info.filename, info.file_size, partial(read, info), problem, dated)
