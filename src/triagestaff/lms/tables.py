"""The file of students and marks that Canvas or Moodle exports, read so that it can be refilled."""

import codecs
import csv
import io
import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from ..model.errors import CourseError

LARGEST_MB = 50
HEADER_WITHIN = 30  # rows from the top
CANVAS_COLUMN = re.compile(r"(.+)\((\d+)\)")
PARTICIPANT = re.compile(r"\D+?(\d+)")  # "Participant 123", in the site's language
# Words in Moodle's Status column, in its commonest languages.
DRAFT = re.compile(r"\b(draft|entwurf|brouillon|borrador|bozza|rascunho|concept)\b")
LATE = re.compile(r"\b(late|zu spät|verspätet|en retard|tarde|in ritardo|atrasado|te laat)\b")


def plain(text: str) -> str:
    """Text with only its letters and digits, in lower case."""
    return "".join(filter(str.isalnum, text.casefold()))


def number(text: str) -> float | None:
    """A number with a decimal point or comma. None if it is none, or if it could be two."""
    text = re.sub(r"\s", "", text)
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        return None  # one, or one thousand?
    if re.fullmatch(r"\d([.,]\d+)?[eE][+-]?\d{1,2}", text):
        return float(text.replace(",", "."))
    found = re.fullmatch(r"(\d+|\d{1,3}(?:[.,']\d{3})+)(?:[.,](\d+))?", text)
    return float(f"{plain(found[1])}.{found[2] or 0}") if found else None


@dataclass
class Person:
    cells: list[str]  # the row itself
    key: str  # Canvas's user id, or Moodle's participant id
    name: str
    email: str = ""
    handed_in: str = ""  # the time, as the file has it
    late: bool = False
    draft: bool = False
    extended: bool = False


@dataclass
class LmsFile:
    path: Path
    rows: list[list[str]]
    separator: str
    newline: str
    encoding: str
    lms: str = ""
    header: list[str] = field(default_factory=list)
    body: list[list[str]] = field(default_factory=list)
    people: list[Person] = field(default_factory=list)

    def column(self, *names: str) -> int | None:
        wanted = set(map(plain, names))
        return next((i for i, title in enumerate(self.header) if plain(title) in wanted), None)

    def to_bytes(self) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator, lineterminator=self.newline).writerows(self.rows)
        return text.getvalue().encode(self.encoding)


def at(row: list[str], column: int | None) -> str:
    return row[column].strip() if column is not None and column < len(row) else ""


def read_lms_file(path: Path) -> LmsFile:
    if path.stat().st_size > LARGEST_MB * 2**20:
        raise CourseError(f"{path} is larger than {LARGEST_MB} MB, so it is no file of marks.")
    content = path.read_bytes()
    encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        raise CourseError(
            f"{path} is not UTF-8 text. Save it as “CSV UTF-8”, or export it again."
        ) from error

    problem = "it has neither Canvas's ID column nor Moodle's “Participant 123” identifiers"
    for separator in ",;\t|":
        try:
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True))
        except csv.Error as error:
            header = text[:2000].splitlines()[:HEADER_WITHIN]
            if any(line.count(separator) > 2 for line in header):
                problem = f"its quotation marks do not pair up ({error})"
            continue
        file = LmsFile(path, rows, separator, "\r\n" if "\r\n" in text else "\n", encoding)
        filled = [row for row in rows if any(map(str.strip, row))]
        for position in range(min(HEADER_WITHIN, len(filled))):
            file.header, file.body = filled[position], filled[position + 1 :]
            if sum(map(bool, file.header)) > 2 and (_read_canvas(file) or _read_moodle(file)):
                return file
    raise CourseError(f"{path} is not a Canvas gradebook or a Moodle grading worksheet: {problem}.")


def _read_canvas(file: LmsFile) -> bool:
    key, name = file.column("ID"), file.column("Student", "LastName")
    if key is None or (
        name is None and not any(CANVAS_COLUMN.fullmatch(t.strip()) for t in file.header)
    ):
        return False
    for row in file.body:
        # A spreadsheet may have saved 1042 as 1042.0 or 1,042.
        found = re.fullmatch(r"(\d+|\d{1,3}(?:[,.\s]\d{3})+)(?:[.,]00?)?", at(row, key))
        if found:
            names = filter(None, [at(row, name or 0), at(row, file.column("FirstName"))])
            file.people.append(Person(row, str(int(plain(found[1]))), ", ".join(names)))
        elif re.match(r"\d", at(row, key)):
            raise CourseError(
                f"{file.path}: {at(row, key)!r} is not a Canvas user id. Export the file again."
            )
    file.lms = "canvas"
    return True


def _read_moodle(file: LmsFile) -> bool:
    """Its headers follow the site's language, so in other languages go by what a column holds."""
    key = file.column("Identifier")
    if key is None:
        key = next(i for i, title in enumerate(file.header) if title.strip())
        if (
            not file.body
            or PARTICIPANT.fullmatch(at(file.header, key))
            or not PARTICIPANT.fullmatch(at(file.body[0], key))
        ):
            return False
        if len(file.header) < 6:
            return False
    listed = [
        (row, found[1]) for row in file.body if (found := PARTICIPANT.fullmatch(at(row, key)))
    ]
    email, name = file.column("Email address"), file.column("Full name")
    if email is None:
        addresses = (
            i
            for i in range(len(file.header))
            if any(re.fullmatch(r"\S+@\S+", at(r, i)) for r, _ in listed)
        )
        email = next(addresses, None)
    if name is None and email is not None:  # With names hidden, it has neither.
        name = key + 1
    file.people = [
        Person(row, str(int(id_)), at(row, name), at(row, email).lower()) for row, id_ in listed
    ]
    status, changed = file.column("Status"), file.column("Last modified (submission)")
    if changed is None and not file.column("Grade"):  # Their titles differ only in the brackets.
        starts = [title.partition("(")[0].partition("（")[0] for title in file.header]
        changed = next(
            (i for i, pair in enumerate(pairwise(starts)) if pair[0] == pair[1] != ""), None
        )
    if status is None and email is not None:
        status = email + 1
    for person in file.people:
        said = at(person.cells, status).casefold()
        person.handed_in, person.draft = at(person.cells, changed), bool(DRAFT.search(said))
        person.late, person.extended = bool(LATE.search(said)), "extension granted" in said
    file.lms = "moodle"
    return True
