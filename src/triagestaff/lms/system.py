"""What the course needs to know about an LMS. Each has one file with a subclass."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..pages.feedback import Feedback, feedback_page
from ..term.rules.mark import Mark
from .entries import Entry
from .tables import LmsFile, Person, plain

Named = Sequence[tuple[Entry, str]]  # each entry, and its name less any folder around them all


@dataclass(frozen=True)
class Upload:
    entry: Entry
    lms: str
    key: str  # the LMS's id, or the name in a plain folder
    file: str  # as the student named it
    path: str  # the entry's name, less any folder around the whole download
    name: str = ""
    late: bool = False
    attachment: int = 0  # higher for a later upload
    at: datetime | None = None  # in the course's zone, unless it names one
    is_work: bool = True  # and not only the LMS's own note of it
    shared: bool = False  # It lay in one submission with other students' files.

    @staticmethod
    def order_of(at: datetime) -> int:
        return int(f"{at:%Y%m%d%H%M%S}")


@dataclass
class Class:
    """What is known of the students when a download is collected."""

    roster: LmsFile | None = None
    groups: dict[str, list[str]] = field(default_factory=dict)  # each one's students, by its name
    matches: Mapping[str, str] = field(default_factory=dict)  # a download's id -> a roster's

    def __post_init__(self) -> None:
        self.people = {person.key: person for person in self.roster.people} if self.roster else {}

    def group_called(self, name: str, member: str = "") -> str:
        fitting = [group for group in self.groups if plain(group) == plain(name) != ""]
        fitting = [group for group in fitting if member in self.groups[group]] or fitting
        if len(fitting) > 1 and name not in fitting:
            raise Unclear(f"it could be the work of the group {' or '.join(fitting)}")
        return name if name in fitting else next(iter(fitting), "")


class Unclear(Exception):
    """Whose work it is cannot be told. The message says why."""


@dataclass(frozen=True)
class Column:
    index: int
    maxima: list[str]  # as the file states them


@dataclass(frozen=True)
class UploadRow:
    """One student's line of an upload."""

    person: Person
    text: str
    mark: Mark


FeedbackOf = Callable[[Mark], dict[str, Feedback]]  # by notebook


class System:
    name = ""
    excused = ""  # what its gradebook takes for that, if anything
    advice = ""  # on uploading the {marks} and the {feedback}

    def uploads(self, entries: Named, assignment: Assignment, known: Class) -> list[Upload]:
        """Those that follow its naming rule. None, if the download is not from this system."""
        raise NotImplementedError

    def owner(self, upload: Upload, known: Class) -> Person | str | None:
        """A person on the roster, a group's name, or None for a stranger. May raise `Unclear`."""
        return known.people.get(upload.key)

    def read(self, file: LmsFile) -> bool:
        """Fill in the file's people, if it is this system's."""
        return False

    def student_ids(self, people: list[Person], enrolled: Mapping[str, str]) -> dict[str, str]:
        """By key, an id that lasts all term. `enrolled` gives the names of those in the course."""
        return {person.key: person.key for person in people}

    def find(self, file: LmsFile, marks: list[Mark]) -> list[Mark | None]:
        """The mark of each of the file's people. Another system's numbers mean nothing here."""
        by_id = {
            own.lower(): m
            for m in marks
            for own in m.ids
            if m.receipt.lms in (self.name, "folder") or not own.isdecimal()
        }
        named = ([by_id[i] for i in (p.key, *p.logins, p.email) if i in by_id] for p in file.people)
        return [max(each, key=lambda mark: bool(mark.attempts), default=None) for each in named]

    def column(self, file: LmsFile, assignment: str, others: list[str], title: str) -> Column:
        raise NotImplementedError

    def why_left(self, file: LmsFile, person: Person, old: str) -> str:
        """Why a cell must stay as it is."""
        return ""

    def marks_file(
        self, file: LmsFile, column: Column, rows: list[UploadRow], feedback: FeedbackOf
    ) -> bytes:
        """Only what identifies these students, and their marks."""
        raise NotImplementedError

    def feedback(self, mark: Mark, feedbacks: dict[str, Feedback]) -> Iterator[tuple[str, bytes]]:
        """The student's entries in the zip of feedback."""
        return pages(f"{mark.student}/", feedbacks)


def pages(prefix: str, feedbacks: dict[str, Feedback]) -> Iterator[tuple[str, bytes]]:
    for name, feedback in feedbacks.items():
        yield f"{prefix}{name}-feedback.html", feedback_page(feedback).encode()


def titled_column(
    file: LmsFile, pattern: re.Pattern[str], assignment: str, others: list[str], title: str
) -> tuple[int, re.Match[str]]:
    """Of the columns that fit the pattern, whose first group is their title, the assignment's."""
    columns = {
        i: found for i, t in enumerate(file.header) if (found := pattern.fullmatch(t.strip()))
    }

    def naming(name: str) -> list[int]:
        """The columns whose title holds "02-knn" or, failing that, the word "knn"."""
        own = set(re.findall(r"[^\W\d_]+", name.casefold()))
        whole = [i for i, found in columns.items() if plain(name) in plain(found[1])]
        return whole or [
            i
            for i, found in columns.items()
            if own and own <= set(re.findall(r"[^\W_]+", found[1].casefold()))
        ]

    if title:
        spellings = {
            i: (found[0], found[1], found.groupdict().get("id") or "")
            for i, found in columns.items()
        }
        fitting = [i for i in columns if plain(title) in map(plain, spellings[i])]
    else:
        fitting = naming(assignment)
        fitting = [i for i in fitting if plain(columns[i][1]) == plain(assignment)] or fitting
        if not fitting and len(columns) == 1 and not any(map(naming, others)):
            fitting = list(columns)
    if len(fitting) != 1:
        listed = ", ".join(repr(found[0]) for found in columns.values()) or "none"
        raise CourseError(
            f"Which column of {file.path} is {title or assignment}? Name it with --column. "
            f"Its assignments: {listed}."
        )
    return fitting[0], columns[fitting[0]]
