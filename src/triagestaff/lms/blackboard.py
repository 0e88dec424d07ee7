"""Blackboard Learn, after its help pages and public tools that read real downloads."""

import re
from contextlib import suppress
from datetime import datetime
from itertools import pairwise

from ..model.assignment import Assignment
from ..pages.feedback_summary import summary_html
from .entries import BROKEN_ZIP, Entry
from .system import (
    Class,
    Column,
    FeedbackOf,
    Named,
    System,
    Unclear,
    Upload,
    UploadRow,
    titled_column,
)
from .tables import LmsFile, Person, at, table_bytes

# The word before the time is "attempt", in the site's language.
ENTRY = re.compile(
    r"(?P<stem>(?P<who>[^/]+?)_[^\W\d_]+_(?P<at>\d{4}(?:-\d\d){5}))(?:\.txt|_(?P<file>.+))"
)
NAME_LINE = re.compile(r"[^:]*: *(?P<name>.*?) *\((?P<user>[^()]+)\)\s*")
COLUMN = re.compile(r"(.+?) *\[[^\]:]*: *(?P<most>\d[\d.,]*)[^\]]*\] *\|(?P<id>\d+)")
LONGEST_NOTE = 2**20


class Blackboard(System):
    name = "blackboard"
    advice = (
        "Upload {marks} in the Grade Center: it has each student's feedback too. Blackboard "
        "takes no zip, so {feedback} is for anyone who wants their whole page."
    )

    def uploads(self, entries: Named, assignment: Assignment, known: Class) -> list[Upload]:
        found = [
            (e, path, m) for e, path in entries if (m := ENTRY.fullmatch(path)) and _time(m["at"])
        ]
        if 2 * len(found) < len(entries):
            return []
        notes = {m["stem"]: _lines(entry) for entry, _, m in found if not m["file"]}
        # Both the title and a username may hold underscores. Only the first line is Blackboard's
        # for certain, since a student's own text follows.
        names, titles = {}, set()
        for _, _, m in found:
            said = NAME_LINE.fullmatch(next(iter(notes.get(m["stem"], [])), "")[:500])
            if said and m["who"].lower().endswith(f"_{said['user'].lower()}"):
                names[m["who"]] = said["name"]
                titles.add(m["who"][: -len(said["user"])])
        uploads = []
        for entry, path, m in found:
            who, when = m["who"], _time(m["at"])
            assert when
            tails = [who[split.end() :].lower() for split in re.finditer("_", who)]
            by_title = [
                who.removeprefix(title).lower() for title in titles if who.startswith(title)
            ]
            users = (
                by_title
                or [t for t in tails if t in known.people or known.group_called(t)]
                or tails
            )
            file = (
                _original_name(path, notes.get(m["stem"], []))
                or m["file"]
                or "Blackboard's note.txt"
            )
            key, order = users[0] if len(users) == 1 else "", Upload.order_of(when)
            uploads.append(
                Upload(
                    entry,
                    self.name,
                    key,
                    file,
                    path,
                    names.get(who, ""),
                    False,
                    order,
                    when,
                    bool(m["file"]),
                )
            )
        return uploads

    def owner(self, upload: Upload, known: Class) -> Person | str | None:
        if upload.key not in known.people and upload.key.lstrip("0") in known.people:
            raise Unclear(
                "the roster has lost this username's leading zeros. Use Blackboard's own file"
            )
        return known.people.get(upload.key) or known.group_called(upload.key) or None

    def read(self, file: LmsFile) -> bool:
        titled = any(COLUMN.fullmatch(title.strip()) for title in file.header)
        key, last, first = map(file.column, ("Username", "Last Name", "First Name"))
        if key is None and titled and len(file.header) > 3:  # in another language
            last, first, key = range(3)
        if key is None or not (titled or last is not None):
            return False
        for row in (row for row in file.body if at(row, key)):
            name = ", ".join(filter(None, [at(row, last), at(row, first)]))
            file.people.append(Person(row, at(row, key).lower(), name))
        return True

    def column(self, file: LmsFile, assignment: str, others: list[str], title: str) -> Column:
        index, found = titled_column(file, COLUMN, assignment, others, title)
        return Column(index, [found["most"]])

    def why_left(self, file: LmsFile, person: Person, old: str) -> str:
        return "exempt" if old.lower() == "exempt" else ""

    def marks_file(
        self, file: LmsFile, column: Column, rows: list[UploadRow], feedback: FeedbackOf
    ) -> bytes:
        key = file.column("Username")
        titles = ["Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format"]
        lines = [
            [
                "Username" if key is not None else file.header[2],
                file.header[column.index].strip(),
                *titles,
            ]
        ]
        for row in rows:
            cells = row.person.cells
            notes = [file.cell(cells, titles[0]), file.cell(cells, titles[1]) or "SMART_TEXT"]
            told = "".join(map(summary_html, feedback(row.mark).values()))
            lines.append([at(cells, 2 if key is None else key), row.text, *notes, told, "HTML"])
        return table_bytes(lines, quote_all=True)


def _time(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    return None


def _lines(note: Entry) -> list[str]:
    with suppress(*BROKEN_ZIP):
        if not note.problem and note.size < LONGEST_NOTE:
            return note.read().decode("utf-8-sig", "replace").splitlines()
    return []


def _original_name(path: str, note: list[str]) -> str:
    """Each file has two indented lines: its own name, and the zip's, which may differ."""
    values = [line.partition(": ")[2].strip() for line in note if line.startswith("\t")]
    own = next((first for first, second in pairwise(values) if second == path), "")
    return re.split(r"[/\\]", own)[-1]
