"""One student's work as a TA sees it, and the checks on what the page sends for them."""

import math
from dataclasses import replace
from typing import Any

from nbgrader.api import MissingEntry, SubmittedAssignment, SubmittedNotebook
from sqlalchemy import select

from ...model.errors import CourseError
from ...model.wording import points
from ...term.facts import Judgement
from ...term.rules.cell_marks import CellMark
from ...term.rules.ticks import Item
from ...term.sync import record
from ...term.term import Term

Json = dict[str, Any]
LONGEST_COMMENT, LONGEST_NAME = 10_000, 60


class Conflict(Exception):
    """Someone else changed the mark, or a regrade changed the answer, since it was shown."""

    def __init__(self, current: Json) -> None:
        self.current = current


class WorkToMark:
    """The page knows it by the id of nbgrader's submitted notebook, which names nobody."""

    def __init__(self, term: Term, assignment: str, work: str) -> None:
        rows = term.rows(assignment)
        query = select(SubmittedAssignment.student_id, SubmittedNotebook.notebook_id)
        query = query.join(
            SubmittedNotebook, SubmittedNotebook.assignment_id == SubmittedAssignment.id
        )
        query = query.where(
            SubmittedNotebook.id == work, SubmittedAssignment.assignment_id == rows.id
        )
        if not (found := term.gradebook.db.execute(query).first()):
            raise MissingEntry(
                f"That work is not for {assignment}, or was taken back. Reload the page."
            )
        self.term, self.notebook = term, rows.notebooks[found.notebook_id]
        self.mark = term.rules.own(assignment, term.people.main(found.student_id))
        if not self.mark.work:
            raise CourseError(f"That work has no result. Run `course grade {assignment}`.")
        self.shown = self.mark.work

    def text_of(self, cell: str) -> str:
        return self.shown.graded.answers.get(self.shown.points.answer_of(cell), "")

    def give(self, cell: str, **said: Any) -> None:
        graded, before = self.shown.graded, self.shown.cell(cell)
        given = Judgement(
            assignment=graded.assignment,
            student=graded.student,
            cell=cell,
            text=self.text_of(cell),
            files=graded.files,
            extra=before.extra,
            most=self.shown.points.of_cell[cell],
            automatic=before.automatic,
        )
        record(self.term, replace(given, **said), alone=True)


def history(cell: CellMark, text: str) -> list[Json]:
    """Newest first."""
    return [
        {
            "score": each.score,
            "comment": each.comment,
            "by": each.ta,
            "ticked": [
                place for place, item in enumerate(each.items or [], 1) if Item(*item).ticked
            ],
            "at": f"{each.at.isoformat()}Z" if each.at and each.ta else None,
            "note": "" if each.text == text else "for an earlier text",
        }
        for each in reversed(cell.history)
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
