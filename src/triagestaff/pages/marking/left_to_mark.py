"""What is left to mark, and whether the instructor can export."""

from collections import Counter
from typing import Any

from nbgrader.api import Comment, Grade, SubmittedAssignment, SubmittedNotebook
from sqlalchemy import select

from ...model.question import Question
from ...model.wording import counted
from ...term.course import real_class
from ...term.rules.mark import HELD, NOT_GRADED, NOT_MARKED, Mark
from ...term.term import Term
from .rows import Json

MOST_COMMENTS = 30


def _grades(term: Term, assignment: str, *conditions: Any) -> list[tuple[str, bool]]:
    """Each one's work and whether it awaits a TA, in an order that says nothing of whose it is."""
    query = (
        select(Grade.notebook_id, Grade.needs_manual_grade, SubmittedAssignment.student_id)
        .join(SubmittedNotebook, SubmittedNotebook.id == Grade.notebook_id)
        .join(SubmittedAssignment, SubmittedAssignment.id == SubmittedNotebook.assignment_id)
        .where(*conditions)
    )
    rows = sorted(map(tuple, term.gradebook.db.execute(query)))
    students = set(real_class(row[2] for row in rows)) - term.of_class.left_out(assignment)
    return [(work, waiting) for work, waiting, student in rows if student in students]


def of_question(term: Term, assignment: str, question: Question) -> Json:
    cells = [row for row, cell in term.rows(assignment).cells.items() if cell.key == question.id]
    rows = _grades(term, assignment, Grade.cell_id.in_(cells))
    written = select(Comment.manual_comment).where(
        Comment.cell_id.in_(cells), Comment.manual_comment != ""
    )
    used = Counter(term.gradebook.db.scalars(written))
    return {
        "answers": [work for work, _ in rows],
        "waiting": [work for work, waiting in rows if waiting],
        "comments": sorted(used, key=lambda text: (-used[text], text))[:MOST_COMMENTS],
    }


def overrides_waiting(term: Term, assignment: str) -> list[str]:
    """The work in which a TA set a test's mark, and the code or the test has changed since."""
    known = term.rows(assignment)
    cells = [row for row, cell in known.cells.items() if cell.key in known.tests]
    rows = _grades(
        term,
        assignment,
        Grade.needs_manual_grade,
        Grade.manual_score.is_not(None),
        Grade.cell_id.in_(cells),
    )
    return list(dict.fromkeys(work for work, _ in rows))


def holding_up(marks: list[Mark]) -> str:
    """What the instructor has to do before all can be exported, once TAs have nothing left."""
    count = Counter(mark.status for mark in marks)
    if count[NOT_GRADED]:
        return (
            "The instructor has yet to grade the latest work of "
            f"{counted(count[NOT_GRADED], 'student')}, which may bring more."
        )
    if waiting := count[HELD] + count[NOT_MARKED]:
        return (
            f"The instructor has something to settle for {counted(waiting, 'student')}, and can "
            "export the rest."
        )
    return ""
