"""Moodle, after its downloader.php, importziplib.php and offline grading worksheet."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..pages.feedback import Feedback
from ..term.rules.mark import Mark
from .entries import is_named_as_work
from .moodle_worksheet import ENGLISH, SCALE, Layout, layout_of, read_people
from .spreadsheet import as_text
from .system import Class, Column, FeedbackOf, Named, System, Unclear, Upload, UploadRow, pages
from .tables import LmsFile, Person, at, plain, table_bytes

MOODLE = re.compile(
    r"(?P<prefix>(?P<name>[^/]*)_(?P<key>\d+)_assignsubmission_(?:file|onlinetext)(?:_?/|_))(?P<file>.+)"
)
# Those who are in no group share one submission, whose folder has no number.
DEFAULT_GROUP = re.compile(
    r"(?P<name>[^/]*?)_+assignsubmission_(?:file|onlinetext)(?:_?/|_)(?P<file>.+)"
)


class Moodle(System):
    name = "moodle"
    advice = (
        "Upload {feedback} as multiple feedback files, and {marks} as a grading worksheet. Tick "
        "“Allow updating records that have been modified more recently”, or Moodle skips marks."
    )

    def uploads(self, entries: Named, assignment: Assignment, known: Class) -> list[Upload]:
        numbered = ((entry, path, MOODLE.fullmatch(path)) for entry, path in entries)
        found = [
            Upload(e, self.name, m["key"], m["file"], path, m["name"])
            for e, path, m in numbered
            if m
        ]
        shared = [
            Upload(entry, self.name, "", m["file"], path, m["name"])
            for entry, path in entries
            if not MOODLE.fullmatch(path) and (m := DEFAULT_GROUP.fullmatch(path))
        ]
        found += _told_apart(shared, known) if shared else []
        if shared and not found:
            raise CourseError(
                f"This is the work of Moodle's “{shared[0].name}”, who are in no group. Give this "
                "assignment's worksheet as --roster, which says who they are."
            )
        return found

    def owner(self, upload: Upload, known: Class) -> Person | str | None:
        """A group's folder has the group's number, which may also be somebody's participant id."""
        person = known.people.get(upload.key)
        if group := known.group_called(upload.name):
            return group
        if person and not is_called(person, upload.name):
            raise Unclear(
                f"it is named {upload.name!r}, but participant {upload.key} is "
                f"{person.name or 'nameless'}. The worksheet must be this assignment's own. If it "
                f"is theirs, add --match {upload.key}={upload.key}"
            )
        if person and known.groups:  # Earlier versions put the group's name before one member's.
            return (
                person.group
                if plain(upload.name).startswith(plain(person.group + person.name)) and person.group
                else person
            )
        return person

    def read(self, file: LmsFile) -> bool:
        return read_people(file)

    def student_ids(self, people: list[Person], enrolled: Mapping[str, str]) -> dict[str, str]:
        """The email address. Those who share one are told apart by name, which also lasts."""
        sharing = Counter(person.email for person in people)
        alike = Counter((person.email, plain(person.name)) for person in people)

        def own(person: Person) -> str:
            named = f"{person.email}~" + "-".join(re.findall(r"[^\W_]+", person.name.lower()))
            if alike[person.email, plain(person.name)] > 1:
                return f"{named}-{person.key}"
            first = plain(enrolled.get(person.email, "")) == plain(person.name)
            return (
                person.email
                if named not in enrolled and (sharing[person.email] == 1 or first)
                else named
            )

        return {person.key: own(person) if person.email else person.key for person in people}

    def find(self, file: LmsFile, marks: list[Mark]) -> list[Mark | None]:
        ids = self.student_ids(file.people, {mark.student: mark.name for mark in marks})
        by_id, own = (
            {own.lower(): mark for mark in marks for own in mark.ids},
            [m for m in marks if m.receipt.lms == self.name],
        )
        by_key = {mark.receipt.key: mark for mark in own if not mark.team}
        loose, groups = (
            [mark for mark in own if not mark.team],
            {p.group for p in file.people} - {""},
        )
        alike = Counter(map(plain, groups))
        by_group = {
            group: mark
            for group in groups
            for mark in loose
            if mark.receipt.name == group
            or (plain(mark.receipt.name) == plain(group) and alike[plain(group)] == 1)
        }

        def find(person: Person) -> Mark | None:
            mark = by_id.get(ids[person.key])
            if mark and (
                mark.team or (person.email and mark.receipt.lms != self.name and mark.attempts)
            ):
                return mark
            if person.group in by_group:  # collected with no worksheet
                return by_group[person.group]
            if found := by_key.get(person.key):  # or the same number in another assignment
                same = any(own.lower().partition("~")[0] == person.email for own in found.ids)
                if same or (
                    not ("@" in found.student and person.email)
                    and is_called(person, found.receipt.name)
                ):
                    return found
            return mark if mark and not mark.attempts else None

        return [find(person) for person in file.people]

    def column(self, file: LmsFile, assignment: str, others: list[str], title: str) -> Column:
        layout = _layout(file)
        grade = file.column(title) if title else layout.grade
        if grade is None:
            raise CourseError(
                f"Which column of {file.path} holds the grade? Name it with --column: "
                f"{', '.join(file.header)}."
            )
        maxima = [at(person.cells, layout.most or grade + 1) for person in file.people]
        levels = SCALE.split(maxima[0]) if maxima else []
        if len(levels) > 1 or file.column("Scale") is not None:
            raise CourseError(
                f"{file.path} marks on a scale ({', '.join(levels)}), and the course gives points. "
                "In Moodle, set the assignment's grade type to Point, and download the worksheet "
                "again. To choose the levels yourself, export without --into."
            )
        return Column(grade, maxima)

    def why_left(self, file: LmsFile, person: Person, old: str) -> str:
        return "Moodle has locked this mark" if person.locked else ""

    def marks_file(
        self, file: LmsFile, column: Column, rows: list[UploadRow], feedback: FeedbackOf
    ) -> bytes:
        # Moodle wants its own spelling of these titles, and has no use for the rest.
        layout, english = _layout(file), {plain(title): title for title in ENGLISH.values()}
        kept = [i for i in (layout.key, layout.name, column.index, layout.graded) if i is not None]
        lines = [[english.get(plain(file.header[i]), file.header[i].strip()) for i in kept]]
        for row in rows:
            cells = (row.text if i == column.index else at(row.person.cells, i) for i in kept)
            lines.append([cell if cell == "-" else as_text(cell) for cell in cells])
        if layout.graded is None:  # An import needs it.
            if lines[0][0] != ENGLISH["key"]:
                raise CourseError(
                    f"{file.path} lacks the column that says when each grade was last modified, "
                    "which Moodle's import needs. Download the worksheet again."
                )
            lines = [[*line, "-" if i else ENGLISH["graded"]] for i, line in enumerate(lines)]
        return table_bytes(lines)

    def feedback(self, mark: Mark, feedbacks: dict[str, Feedback]) -> Iterator[tuple[str, bytes]]:
        if not (found := MOODLE.fullmatch(mark.receipt.entry)):
            return super().feedback(mark, feedbacks)
        person = found["name"].replace("_", " ").lstrip(".~") or "Participant"
        return pages(person + found["prefix"][len(found["name"]) :], feedbacks)


def is_called(person: Person, name: str) -> bool:
    if not person.name:  # Names are hidden, and the folder has the word for "Participant".
        return not person.group or any(
            plain(name) == plain(cell.rstrip("0123456789")) for cell in person.cells
        )
    return plain(name).endswith(plain(person.name)) or sorted(plain(name)) == sorted(
        plain(person.name)
    )


def is_in_no_group(mark: Mark) -> bool:
    return mark.receipt.lms == "moodle" and bool(
        DEFAULT_GROUP.fullmatch(mark.receipt.entry) and not MOODLE.fullmatch(mark.receipt.entry)
    )


def _layout(file: LmsFile) -> Layout:
    layout = layout_of(file)
    assert layout, "It was read as a worksheet."
    return layout


def _told_apart(shared: list[Upload], known: Class) -> list[Upload]:
    """The default group's files, each under the one member whose it is. The others are refused."""
    name = known.group_called(shared[0].name)
    members = [known.people[key] for key in known.groups.get(name, [])]

    def owners(upload: Upload) -> list[Person]:
        if given := known.matches.get(upload.file, "").lower():
            return [person for person in members if given in (person.key, person.email)]
        words = {plain(word) for word in re.split(r"[\W_]+", upload.file)}
        return [p for p in members if len(members) == 1 or _is_named_in(words, p)]

    found, untold = [], []
    for upload in shared:
        if len(fitting := owners(upload)) == 1:
            (person,), alone = fitting, len(members) == 1
            found.append(replace(upload, key=person.key, name=person.name, shared=not alone))
        else:
            untold.append(upload)
    untold.sort(key=lambda upload: not is_named_as_work(upload.file))
    for person in (p for p in members if all(upload.key != p.key for upload in found)):
        why = f"all who are in no group share Moodle's “{name}”, and no file there has their name"
        if untold:
            match = shlex.quote(f"{untold[0].file}={person.email or person.key}")
            why += f". If this one is theirs, collect again with --match {match}"
        upload = [*untold, *shared][0]
        entry = replace(upload.entry, problem=why)
        found.append(replace(upload, entry=entry, key=person.key, name=person.name))
    return found


def _is_named_in(words: set[str], person: Person) -> bool:
    own = [plain(word) for word in re.split(r"[\W_]+", person.name) if plain(word)]
    whole = {"".join(own), "".join(own[-1:] + own[:-1])} - {""}
    return bool(whole & words) or (len(own) > 1 and set(own) <= words)
