"""A table of students, as an LMS exports it or a spreadsheet saves it again."""

import codecs
import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import webencodings

from ..model.errors import CourseError
from ..model.files import MB

LARGEST_MB = 50
LARGEST_SHEET = 20_000, 2_000  # rows and columns
HEADER_WITHIN = 30  # rows from the top
BYTE_ORDER_MARKS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE


def plain(text: str) -> str:
    """Text with only its letters and digits, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def words(name: str) -> list[str]:
    """In an order that is the same for "Ann Ng" and "Ng, Ann"."""
    return sorted(filter(None, map(plain, re.split(r"[\s,_]+", name))))


def number(text: str) -> float | None:
    """A number with a decimal point or comma. None if it is none, or if it could be two."""
    text = re.sub(r"\s", "", text)
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        return None  # one, or one thousand?
    if re.fullmatch(r"\d([.,]\d+)?[eE][+-]?\d{1,2}", text):
        return float(text.replace(",", "."))
    found = re.fullmatch(r"(\d+|\d{1,3}(?:[.,']\d{3})+)(?:[.,](\d+))?", text)
    return float(f"{plain(found[1])}.{found[2] or 0}") if found else None


def as_id(text: str) -> str:
    """A spreadsheet may have saved 1042 as 1042.0 or 1,042. "" if it is no whole number."""
    found = re.fullmatch(r"(\d{1,18}|\d{1,3}(?:[,.\s]\d{3}){1,5})(?:[.,]00?)?", text)
    return str(int(plain(found[1]))) if found else ""


def at(row: list[str], column: int | None) -> str:
    return row[column].strip() if column is not None and column < len(row) else ""


@dataclass
class Person:
    cells: list[str]  # the row itself
    key: str  # what the LMS's file knows them by
    name: str
    email: str = ""
    group: str = ""
    logins: tuple[str, ...] = ()  # other ids of theirs, in lower case
    handed_in: str = ""  # the time, as the file has it
    late: bool | None = None  # None where the file does not say
    late_by: str = ""  # in Moodle's words
    draft: bool = False
    due: str = ""  # their own, as the file has it
    extension: str = ""  # until when
    locked: bool = False  # Their mark cannot be changed.


@dataclass
class LmsFile:
    path: Path
    rows: list[list[str]]
    separator: str = ","
    newline: str = "\r\n"
    encoding: str = "utf-8-sig"  # in which to write it back
    lms: str = ""
    header: list[str] = field(default_factory=list)
    body: list[list[str]] = field(default_factory=list)
    people: list[Person] = field(default_factory=list)
    has_dates: bool = False  # so that a person with no due date has none in the LMS

    def column(self, *names: str) -> int | None:
        wanted = set(map(plain, names))
        return next((i for i, title in enumerate(self.header) if plain(title) in wanted), None)

    def cell(self, row: list[str], *names: str) -> str:
        return at(row, self.column(*names))

    def to_bytes(self) -> bytes:
        return table_bytes(self.rows, self.separator, self.newline, self.encoding)


def table_bytes(
    rows: list[list[str]],
    separator: str = ",",
    newline: str = "\r\n",
    encoding: str = "utf-8-sig",
    quote_all: bool = False,
) -> bytes:
    text = io.StringIO()
    quoting = csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    csv.writer(text, delimiter=separator, lineterminator=newline, quoting=quoting).writerows(rows)  # type: ignore[arg-type]
    return text.getvalue().encode(encoding)


def readings(path: Path) -> Iterator[LmsFile]:
    """The file with each separator or sheet, and each row that could be its header."""
    if path.stat().st_size > LARGEST_MB * MB:
        raise CourseError(
            f"{path} is larger than {LARGEST_MB} MB, which is too large for a roster or a file of "
            "marks."
        )
    for file in _sheets(path) if zipfile.is_zipfile(path) else _separated(path):
        filled = [row for row in file.rows if any(map(str.strip, row))]
        for position in range(min(HEADER_WITHIN, len(filled))):
            file.header, file.body, file.people = filled[position], filled[position + 1 :], []
            if sum(map(bool, file.header)) > 1:
                yield file


def _separated(path: Path) -> Iterator[LmsFile]:
    content = path.read_bytes()
    if content.startswith((b"\xd0\xcf\x11\xe0", b"PK\x03\x04")):
        raise CourseError(f"{path} is an old, locked or damaged workbook. Save it as .xlsx or CSV.")
    try:
        text, _ = webencodings.decode(content, "utf-8", errors="strict")  # or as its BOM says
    except UnicodeDecodeError as error:
        raise CourseError(
            f"{path} is not UTF-8 text, so its names cannot be read with certainty. Save it as "
            "UTF-8: in Excel, choose “CSV UTF-8”. An .xlsx workbook will do as well."
        ) from error
    bare = not content.startswith(BYTE_ORDER_MARKS)
    newline, unpaired = "\r\n" if "\r\n" in text else "\n", None
    for separator in ",;\t|":
        try:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))
        except csv.Error as error:
            if any(line.count(separator) > 2 for line in text[:2000].splitlines()[:HEADER_WITHIN]):
                unpaired = error
            continue
        yield LmsFile(path, rows, separator, newline, "utf-8" if bare else "utf-8-sig")
    if unpaired:
        raise CourseError(
            f"{path} cannot be read: its quotation marks do not pair up ({unpaired})."
        )


def _sheets(path: Path) -> list[LmsFile]:
    import openpyxl  # slow to load

    try:
        with zipfile.ZipFile(path) as archive:
            if "[Content_Types].xml" not in archive.namelist():
                raise ValueError("it is a zip of other files, and a gradebook file is needed here.")
            if sum(info.file_size for info in archive.infolist()) > LARGEST_MB * MB:
                raise ValueError(f"it holds more than {LARGEST_MB} MB")
        found = []
        for sheet in openpyxl.load_workbook(
            io.BytesIO(path.read_bytes()), True, data_only=True
        ).worksheets:
            sheet.reset_dimensions()  # which programs often state wrongly
            rows: list[list[str]] = []
            for row in sheet.values:
                if len(rows) >= LARGEST_SHEET[0] or len(row) > LARGEST_SHEET[1]:
                    raise ValueError(
                        "a sheet has over {:,} rows or {:,} columns".format(*LARGEST_SHEET)
                    )
                rows.append(["" if value is None else str(value) for value in row])
            found.append(LmsFile(path, rows))
    except Exception as error:  # It has many ways to refuse a file.
        raise CourseError(f"{path} cannot be read as an .xlsx workbook: {error}") from error
    return found
