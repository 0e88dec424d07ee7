"""D2L Brightspace, after its help pages and public tools that read real downloads."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..pages.feedback import Feedback
from ..term.rules.mark import Mark
from ..term.times import parse_time
from .system import (
    Class,
    Column,
    FeedbackOf,
    Named,
    System,
    Unclear,
    Upload,
    UploadRow,
    pages,
    titled_column,
)
from .tables import LmsFile, Person, at, plain, table_bytes, words

ENTRY = re.compile(
    r"(?P<folder>(?P<key>\d+)-\d+ ?- ?(?P<name>[^/]+?) ?- (?P<day>(?:(?! - )[^/])*?\d{4},?) "
    # Unzipping can put another sign in place of a colon.
    r"(?P<hour>\d{1,2})(?:[^\w\s/]|_)?(?P<minute>\d\d)"
    r"(?P<half>\s?[AaPp]\.?[Mm]\.?)?)(?:/| ?- ?)(?P<file>.+)"
)
COLUMN = re.compile(
    r"(.+?) Points Grade(?: *<.*?MaxPoints: *(?P<most>\d[\d.,]*).*>)?", re.IGNORECASE
)
KEYS, END = ["OrgDefinedId", "Username"], "End-of-Line Indicator"


class Brightspace(System):
    name = "brightspace"
    advice = "Give {feedback} to Add Feedback Files, and then import {marks} in Grades."

    def uploads(self, entries: Named, assignment: Assignment, known: Class) -> list[Upload]:
        found = []
        for entry, path in entries:
            if m := ENTRY.fullmatch(path):
                when = _time(m)
                order = Upload.order_of(when) if when else 0
                found.append(
                    Upload(
                        entry, self.name, m["key"], m["file"], path, m["name"], False, order, when
                    )
                )
        return found

    def owner(self, upload: Upload, known: Class) -> Person | str | None:
        """Its downloads have an id that its gradebook lacks, so only the name can join the two."""
        if group := known.group_called(upload.name):
            return group
        fitting = _called(upload.name, list(known.people.values()))
        if len(fitting) > 1:
            either = " or ".join(person.key for person in fitting)
            raise Unclear(
                f"{upload.name} could be {either}. Say which, with --match {upload.key}=USERNAME"
            )
        return next(iter(fitting), None)

    def read(self, file: LmsFile) -> bool:
        titled = any(COLUMN.fullmatch(title.strip()) for title in file.header)
        keys = [column for column in map(file.column, reversed(KEYS)) if column is not None]
        if not keys or not (titled or file.column(END, KEYS[0]) is not None):
            return False
        last, first, email = map(file.column, ("Last Name", "First Name", "Email"))
        for row in (row for row in file.body if len(row) > 1):
            if ids := tuple(filter(None, (at(row, key).lstrip("#").lower() for key in keys))):
                name = ", ".join(filter(None, [at(row, last), at(row, first)]))
                file.people.append(Person(row, ids[0], name, at(row, email).lower(), logins=ids))
        return True

    def find(self, file: LmsFile, marks: list[Mark]) -> list[Mark | None]:
        own = [
            mark
            for mark in marks
            if mark.receipt.lms == self.name and list(mark.ids) == [mark.receipt.key]
        ]
        # Work that was collected with no roster goes by its name, if that is nobody else's.
        loose = [(m, _called(m.receipt.name, file.people)) for m in own]
        claims = Counter(person.key for _, people in loose for person in people)
        by_name = {p[0].key: mark for mark, p in loose if len(p) == 1 == claims[p[0].key]}
        by_id = super().find(
            file, [mark for mark in marks if all(mark is not each for each in own)]
        )
        return [
            max(
                filter(None, [mark, by_name.get(p.key)]),
                key=lambda m: bool(m.attempts),
                default=None,
            )
            for p, mark in zip(file.people, by_id, strict=True)
        ]

    def column(self, file: LmsFile, assignment: str, others: list[str], title: str) -> Column:
        index, found = titled_column(file, COLUMN, assignment, others, title)
        return Column(index, [found["most"]] if found["most"] else [])

    def why_left(self, file: LmsFile, person: Person, old: str) -> str:
        return "exempt" if old.lower() == "exempt" else ""

    def marks_file(
        self, file: LmsFile, column: Column, rows: list[UploadRow], feedback: FeedbackOf
    ) -> bytes:
        keys = [key for key in KEYS if file.column(key) is not None]
        item = COLUMN.sub(r"\1 Points Grade", file.header[column.index].strip())
        lines = [[*keys, item, END]]
        for row in rows:
            lines.append(
                [
                    *("#" + file.cell(row.person.cells, key).lstrip("#") for key in keys),
                    row.text,
                    "#",
                ]
            )
        return table_bytes(lines)

    def feedback(self, mark: Mark, feedbacks: dict[str, Feedback]) -> Iterator[tuple[str, bytes]]:
        found = ENTRY.fullmatch(mark.receipt.entry)
        return pages(f"{found['folder'] if found else mark.student}/", feedbacks)


def _time(found: re.Match[str]) -> datetime | None:
    text = f"{found['day']} {found['hour']}:{found['minute']} {(found['half'] or '').strip()}"
    with suppress(ValueError):
        return datetime.strptime(text, "%b %d, %Y %I:%M %p")
    with suppress(CourseError):
        return parse_time(text)
    return None


def _called(name: str, people: list[Person]) -> list[Person]:
    """At some sites the username stands before the name."""
    given = words(name)
    with_login = [p for p in people if given == sorted([*words(p.name), plain(p.key)])]
    return with_login or [person for person in people if given == words(person.name) != []]
