"""What is left to mark, and whether the instructor can export."""

from collections import Counter
from typing import Any

from nbgrader.api import Comment, Grade, Gradebook, SubmittedAssignment, SubmittedNotebook
from sqlalchemy import select

from ...model.assignment import Assignment, Question
from ...term.course import Course, real_class
from ...term.marks import HELD, NOT_GRADED, NOT_MARKED
from ...term.roster import left_out
from ...term.stored import cell_keys
from ...term.term import marks_of
from .. import counted
from .rows import Json

MOST_COMMENTS = 30


def _grades(gradebook: Gradebook, assignment: str, *conditions: Any) -> list[tuple[str, bool]]:
    """Each one's work and whether it awaits a TA, in an order that says nothing of whose it is."""
    query = (
        select(Grade.notebook_id, Grade.needs_manual_grade, SubmittedAssignment.student_id)
        .join(SubmittedNotebook, SubmittedNotebook.id == Grade.notebook_id)
        .join(SubmittedAssignment, SubmittedAssignment.id == SubmittedNotebook.assignment_id)
        .where(*conditions)
    )
    rows = sorted(map(tuple, gradebook.db.execute(query)))
    students = set(real_class(row[2] for row in rows)) - left_out(gradebook, assignment)
    return [(work, waiting) for work, waiting, student in rows if student in students]


def of_question(gradebook: Gradebook, assignment: str, question: Question) -> Json:
    cells = [row for row, key in cell_keys(gradebook, assignment).items() if key == question.id]
    rows = _grades(gradebook, assignment, Grade.cell_id.in_(cells))
    written = select(Comment.manual_comment).where(
        Comment.cell_id.in_(cells), Comment.manual_comment != ""
    )
    used = Counter(gradebook.db.scalars(written))
    return {
        "answers": [work for work, _ in rows],
        "waiting": [work for work, waiting in rows if waiting],
        "comments": sorted(used, key=lambda text: (-used[text], text))[:MOST_COMMENTS],
    }


def overrides_waiting(gradebook: Gradebook, assignment: Assignment) -> list[str]:
    """The work in which a TA set a test's mark, and the code has changed since."""
    tests = {test.id for test in assignment.tests}
    cells = [row for row, key in cell_keys(gradebook, assignment.name).items() if key in tests]
    rows = _grades(gradebook, assignment.name, Grade.needs_manual_grade, Grade.cell_id.in_(cells))
    return list(dict.fromkeys(work for work, _ in rows))


def holding_up(course: Course, gradebook: Gradebook, assignment: Assignment) -> str:
    """What the instructor has to do before all can be exported, once TAs have nothing left."""
    count = Counter(mark.status for mark in marks_of(course, gradebook, assignment))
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
