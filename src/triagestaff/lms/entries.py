"""The files in an archive or a folder. Nothing is extracted, or read until it is wanted."""

import io
import os
import re
import stat
import tarfile
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from ..engine.submission import is_litter
from ..model.archives import BROKEN, COMPRESSED
from ..model.errors import CourseError
from ..model.files import MB
from ..model.limits import Limits
from ..model.packages import OUR_FILES

MOST_ENTRIES = 100_000
DEEPEST = 2  # a student's archive, and one more inside it
# Canvas calls a second work.tar.gz work.tar-1.gz, and a browser work.tar (1).gz.
ARCHIVE = re.compile(r"\.(zip|tgz|tbz2|txz|tar|tar[^./]*\.(gz|bz2|xz))(?=/|$)", re.IGNORECASE)
BROKEN_ZIP = (*BROKEN, ValueError, NotImplementedError)
CLIMBS = re.compile(r"^([/\\]|[A-Za-z]:)|(^|[/\\])\.\.([/\\]|$)")
IS_LINK, CLIMBS_OUT = "it is a link, not an ordinary file", "its path leads out of the folder"
IS_FEEDBACK = b"Feedback from course export"  # whose entries are named as a download's are
TAR_HEADERS = 2048  # bytes that a tar adds to each file


def is_archive(name: str) -> bool:
    return bool(ARCHIVE.search(name.rpartition("/")[2]))


def is_named_as_work(name: str) -> bool:
    return bool(re.search(r"\.(ipynb|zip|tgz|tbz2|txz|tar)\b", name, re.IGNORECASE))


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
        if archive.comment == IS_FEEDBACK:
            raise CourseError(f"{path} is your own feedback. Give the download of students' work.")
        yield _wanted(_in_zip(archive, _modified(path.stat())))


class Unpacker:
    """Reads one student's entries, archives within them included, out of one allowance."""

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
            if not is_archive(file):
                yield file, content
                return
            if depth >= DEEPEST:
                raise Refused(f"archives are nested more than {DEEPEST} deep")
            members = _wanted(self._inside(file, content))
            self._require_room(sum(member.size for member in members))
            for member in members:
                if self.files_left >= 0 and not {*OUR_FILES, "site-packages"} & set(member.parts):
                    name = "/".join([file, *member.parts])
                    yield from self.unpack(member, name, f"{inside}{entry.name}: ", depth + 1)
        except (Refused, CourseError) as error:
            self.refuse(inside + entry.name, str(error))
        except BROKEN_ZIP as error:
            self.refuse(inside + entry.name, f"it is damaged ({error})")

    def _inside(self, file: str, content: bytes) -> Iterator[Entry]:
        if content.startswith(b"PK") or file.lower().endswith(".zip"):
            return _in_zip(zipfile.ZipFile(io.BytesIO(content)))
        # A tar has no index, so it is expanded first, and no further than it could be taken.
        most = int(self.room) + TAR_HEADERS * self.limits.submission_files
        for start, opened in COMPRESSED.items():
            if content.startswith(start):
                content = opened(io.BytesIO(content)).read(most + 1)
                break
        if len(content) > most:
            limit = self.limits.submission_mb
            raise Refused(f"it holds more than the {limit:g} MB that a student's files may take")
        return _in_tar(tarfile.TarFile(fileobj=io.BytesIO(content), errors="replace"))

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
                problem = "" if stat.S_ISREG(status.st_mode) else IS_LINK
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
            CLIMBS_OUT: CLIMBS.search(info.filename),
            IS_LINK: stat.S_ISLNK(info.external_attr >> 16),
            "it needs a password": info.flag_bits & 1,
            "it uses an unusual compression": info.compress_type
            not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED),
        }
        if not info.filename.endswith(("/", "\\")):
            problem = next((text for text, holds in problems.items() if holds), "")
            dated = "".join(f"{part:02}" for part in info.date_time) + f" {saved}"
            yield Entry(info.filename, info.file_size, partial(read, info), problem, dated)


def _in_tar(archive: tarfile.TarFile) -> Iterator[Entry]:
    def read(info: tarfile.TarInfo) -> bytes:
        return (archive.extractfile(info) or io.BytesIO()).read()

    for info in (each for each in archive if not each.isdir()):
        problem = CLIMBS_OUT if CLIMBS.search(info.name) else "" if info.isfile() else IS_LINK
        yield Entry(info.name, info.size, partial(read, info), problem)
