"""One student's rows in the gradebook, and the checks on what the page sends for them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from nbgrader.api import (
    BaseCell,
    Grade,
    Gradebook,
    MissingEntry,
    Student,
    SubmittedAssignment,
    SubmittedNotebook,
)

from ...model.cells import id_in
from ...model.errors import CourseError
from ...term import own_tables
from ...term.marking_log import Entry, read_log, standing
from ...term.own_tables import GRADED
from ...term.times import now
from .. import points

Json = dict[str, Any]
LONGEST_COMMENT, LONGEST_NAME = 10_000, 60


class Conflict(Exception):
    """Someone else changed the mark, or a regrade changed the answer, since it was shown."""

    def __init__(self, current: Json) -> None:
        self.current = current


@dataclass
class Work:
    gradebook: Gradebook
    assignment: str
    id: str  # of nbgrader's submitted notebook

    def __post_init__(self) -> None:
        # Only these columns, since nbgrader adds up every score of a row that is loaded whole.
        found = (
            self.gradebook.db.query(SubmittedAssignment.id, SubmittedAssignment.student_id)
            .join(SubmittedNotebook, SubmittedNotebook.assignment_id == SubmittedAssignment.id)
            .filter(
                SubmittedNotebook.id == self.id,
                SubmittedAssignment.assignment.has(name=self.assignment),
            )
            .first()
        )
        if not found:
            raise MissingEntry(f"That work is not for {self.assignment}.")
        self.submission, self.student = found

    @cached_property
    def name(self) -> str:
        columns = Student.id, Student.first_name, Student.last_name
        return full_name(
            *self.gradebook.db.query(*columns).filter(Student.id == self.student).one()
        )

    def row(self, kind: Any, cell: str) -> Any:
        rows = self.gradebook.db.query(kind).join(BaseCell, BaseCell.id == kind.cell_id)
        if (
            row := rows.filter(kind.notebook_id == self.id, BaseCell.name == id_in(cell)).first()
        ) is None:
            raise CourseError(
                f"{cell} is not in the gradebook. Run `course build {self.assignment}`."
            )
        return row

    def text_of(self, answer: str) -> str:
        graded = own_tables.read(self.gradebook, GRADED, self.submission)
        return str(graded.answers.get(answer, "")) if graded else ""

    def log(self, cell: str) -> list[Entry]:
        return read_log(self.gradebook, [self.submission], cell)

    def give(self, grade: Grade, entry: Entry, comment_before: str) -> None:
        """Change the mark, and log it after any earlier one that the log lacks."""
        log, before = self.log(entry.cell), grade.manual_score
        logged = (
            any(e.score == before for e in log)
            if grade.needs_manual_grade
            else standing(log, entry.text, before)
        )
        if before is not None and not logged:
            text = "-" if grade.needs_manual_grade else entry.text
            Entry(self.submission, entry.cell, text, before, comment_before).save(self.gradebook)
        entry.at = now()
        entry.save(self.gradebook)
        grade.manual_score = entry.score
        grade.needs_manual_grade = entry.score is None and grade.auto_score is None


def history(log: list[Entry], text: str) -> list[Json]:
    """Newest first."""
    return [
        {
            "score": entry.score,
            "comment": entry.comment,
            "by": "The instructor's build" if entry.note else entry.ta,
            "ticked": [place for place, item in enumerate(entry.items or [], 1) if item.ticked],
            "at": entry.at and f"{entry.at.isoformat()}Z",
            "note": entry.note or "for an earlier text" * (entry.text not in (text, "")),
        }
        for entry in reversed(log)
    ]


def full_name(student: str, first: str | None, last: str | None) -> str:
    name = " ".join(filter(None, [first, last]))
    return f"{name} ({student})" if name else student


def sent_score(value: Any, most: float) -> float:
    if type(value) not in (int, float) or not 0 <= value <= most or math.isnan(value):
        raise CourseError(f"The mark must be a number from 0 to {points(most)}.")
    return float(value)


def sent_text(value: Any, what: str = "A comment", longest: int = LONGEST_COMMENT) -> str:
    if not isinstance(value, str) or len(value) > longest:
        raise CourseError(f"{what} must be text of at most {longest:,} characters.")
    return value.strip().encode(errors="replace").decode()


def sent_name(sent: Json, key: str = "name") -> str:
    return " ".join(sent_text(sent.get(key, ""), "A name", LONGEST_NAME).split())
