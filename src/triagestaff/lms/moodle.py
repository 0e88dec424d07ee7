"""Moodle, after its downloader.php, importziplib.php and offline grading worksheet."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..pages.feedback import Feedback
from ..term.rules.mark import Mark
from .spreadsheet import as_text
from .system import Class, Column, FeedbackOf, Named, Row, System, Unclear, Upload, pages
from .tables import LmsFile, Person, at, number, plain, table_bytes

MOODLE = re.compile(
    r"(?P<prefix>(?P<name>[^/]*)_(?P<key>\d+)_assignsubmission_(?:file|onlinetext)(?:_?/|_))(?P<file>.+)"
)
PARTICIPANT = re.compile(r"\D+?(\d{1,18})")  # "Participant 123", in the site's language
# Words of the worksheet, in its commonest languages.
DRAFT = re.compile(r"\b(draft|entwurf|brouillon|borrador|bozza|rascunho|concept)\b")
LATE = re.compile(r"\b(late|zu spät|verspätet|en retard|tarde|in ritardo|atrasado|te laat)\b")
ON_TIME = re.compile(r"submitted for grading( *- *(graded|released|.* early))*")
GROUP = "Group Gruppe Groupe Grupo Gruppo Groep".split()


class Moodle(System):
    name = "moodle"
    advice = (
        "Upload {feedback} as multiple feedback files, and {marks} as a grading worksheet. Tick "
        "“Allow updating records that have been modified more recently”, or Moodle skips marks."
    )

    def uploads(self, entries: Named, assignment: Assignment, known: Class) -> list[Upload]:
        found = ((entry, path, MOODLE.fullmatch(path)) for entry, path in entries)
        return [
            Upload(e, self.name, m["key"], m["file"], path, m["name"]) for e, path, m in found if m
        ]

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
        """Its headers follow the site's language, so in others go by what a column holds."""
        if (key := file.column("Identifier")) is None:
            key = next(i for i, title in enumerate(file.header) if title.strip())
            first = at(file.body[0], key) if file.body and len(file.header) > 5 else ""
            if PARTICIPANT.fullmatch(at(file.header, key)) or not PARTICIPANT.fullmatch(first):
                return False
        listed = [(row, m[1]) for row in file.body if (m := PARTICIPANT.fullmatch(at(row, key)))]
        email, name, status = map(file.column, ("Email address", "Full name", "Status"))
        if email is None:
            columns = range(len(file.header))
            email = next(
                (i for i in columns if any(re.fullmatch(r"\S+@\S+", at(r, i)) for r, _ in listed)),
                None,
            )
        if email is not None:  # With names hidden, it has neither.
            name, status = (
                key + 1 if name is None else name,
                email + 1 if status is None else status,
            )
        group, handed_in = file.column(*GROUP), _last_modified(file)[0]
        for row, participant in listed:
            said = at(row, status).casefold()
            person = Person(
                row, str(int(participant)), at(row, name), at(row, email).lower(), at(row, group)
            )
            person.handed_in, person.extended = at(row, handed_in), "extension granted" in said
            person.draft, on_time = bool(DRAFT.search(said)), ON_TIME.fullmatch(said)
            person.late = True if LATE.search(said) else False if on_time else None
            file.people.append(person)
        return True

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
        """Moodle puts the grade and its maximum side by side."""

        def values(column: int) -> set[str]:
            return {at(person.cells, column) for person in file.people}

        grade, limit = file.column(title or "Grade"), file.column("Maximum Grade")
        if grade is None:
            fitting = [
                i - 1
                for i in range(1, len(file.header))
                if len(values(i)) == 1 and number(*values(i))
                if all(not value or number(value) is not None for value in values(i - 1))
            ]
            if title or len(fitting) != 1:
                raise CourseError(
                    f"Which column of {file.path} holds the grade? Name it with --column: "
                    f"{', '.join(file.header)}."
                )
            grade = fitting[0]
        return Column(
            grade, [at(p.cells, grade + 1 if limit is None else limit) for p in file.people]
        )

    def why_left(self, file: LmsFile, person: Person, old: str) -> str:
        return "Moodle has locked this mark" * (
            file.cell(person.cells, "Grade can be changed").lower() == "no"
        )

    def marks_file(
        self, file: LmsFile, column: Column, rows: list[Row], feedback: FeedbackOf
    ) -> bytes:
        # Moodle wants its own spelling of these titles, and has no use for the rest.
        key = file.column("Identifier") or next(i for i, t in enumerate(file.header) if t.strip())
        kept = [
            i
            for i in (key, file.column("Full name"), column.index, _last_modified(file)[1])
            if i is not None
        ]
        english = {
            plain(t): t for t in ("Identifier", "Full name", "Grade", "Last modified (grade)")
        }
        lines = [[english.get(plain(file.header[i]), file.header[i].strip()) for i in kept]]
        for row in rows:
            cells = (row.text if i == column.index else at(row.person.cells, i) for i in kept)
            lines.append([cell if cell == "-" else as_text(cell) for cell in cells])
        if _last_modified(file)[1] is None:  # An import needs it.
            lines = [[*line, "-" if i else "Last modified (grade)"] for i, line in enumerate(lines)]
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


def _last_modified(file: LmsFile) -> tuple[int | None, int | None]:
    """The submission's column and the grade's. In any language they differ only in the brackets."""
    if file.column("Identifier") is not None:
        return file.column("Last modified (submission)"), file.column("Last modified (grade)")
    starts = [re.split("[(（]", title)[0] for title in file.header]
    return next(
        ((i, i + 1) for i, (a, b) in enumerate(pairwise(starts)) if a == b != ""), (None, None)
    )
