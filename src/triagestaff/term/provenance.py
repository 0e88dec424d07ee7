"""What the gradebook's marks were made from. It is kept in the gradebook, and so with any backup.

nbgrader passes over the tables here.
"""

import contextlib
import json
from collections.abc import Iterable
from typing import Any

from nbgrader.api import Gradebook, MissingEntry, SubmittedAssignment
from sqlalchemy import JSON, Column, MetaData, String, Table, inspect
from sqlalchemy.schema import CreateTable

from ..engine.grade import is_current
from ..engine.repair import repair
from ..engine.submission import EARLIER, Unreadable, read_cells
from ..model.assignment import Assignment
from ..model.result import Result
from . import format_1
from .course import Course
from .lateness import timestamp
from .scores import scores_of


def _table(name: str, *columns: Column[Any]) -> Table:
    return Table(name, MetaData(), Column("key", String(128), primary_key=True), *columns)


# By the id of nbgrader's submission: digests of the inputs, the files, and each answer's text.
GRADED = _table(
    "course_graded",
    Column("inputs", String(32)),
    Column("files", String(32)),
    Column("answers", JSON),
)
# By the same id: for each TA's mark whose answer has changed, a digest of the text it is for.
SET_ASIDE = _table("course_set_aside", Column("answers", JSON))
# By assignment: cells that were added after it was first built.
ADDED = _table("course_added_cells", Column("cells", JSON))


def _read(gradebook: Gradebook, table: Table, key: str) -> Any:
    if not inspect(gradebook.db.connection()).has_table(table.name):
        return None
    return gradebook.db.execute(table.select().where(table.c.key == key)).first()


def _write(gradebook: Gradebook, table: Table, key: str, **values: Any) -> None:
    """As part of the caller's transaction."""
    gradebook.db.execute(CreateTable(table, if_not_exists=True))
    gradebook.db.execute(table.delete().where(table.c.key == key))
    gradebook.db.execute(table.insert().values(key=key, **values))


def note_inputs(gradebook: Gradebook, submission: SubmittedAssignment, result: Result) -> None:
    made_from = {"inputs": result.inputs, "files": result.submission, "answers": result.answers}
    _write(gradebook, GRADED, submission.id, **made_from)


def texts_marked(gradebook: Gradebook, submission: SubmittedAssignment) -> list[dict[str, str]]:
    """Digests of the answers as last graded, and of the texts that the marks set aside are for."""
    rows = (_read(gradebook, table, submission.id) for table in (GRADED, SET_ASIDE))
    return [dict(row.answers) if row else {} for row in rows]


def note_set_aside(
    gradebook: Gradebook, submission: SubmittedAssignment, answers: dict[str, str]
) -> None:
    _write(gradebook, SET_ASIDE, submission.id, answers=answers)


def holds(
    result: Result | None,
    course: Course,
    assignment: Assignment,
    gradebook: Gradebook,
    student: str,
) -> bool:
    """Whether a result belongs to today's inputs, and the gradebook's marks belong to it."""
    if result is None:
        return False
    current = format_1.is_current if result.format == 1 else is_current
    if not current(result, assignment, course.folder("submitted", assignment.name, student)):
        return False
    if result.unreadable:
        return True
    if not any(course.folder("autograded", assignment.name, student).glob("*.ipynb")):
        return False
    try:
        submission = gradebook.find_submission(assignment.name, student)
    except MissingEntry:
        return False
    noted = _read(gradebook, GRADED, submission.id)
    same = (
        noted.inputs == result.inputs if noted else result.format == 1 or not assignment.has_setup
    )
    return bool(same) and scores_of(gradebook, submission) == result.scores


def changed_answers(
    result: Result,
    before: Result | None,
    course: Course,
    assignment: Assignment,
    gradebook: Gradebook,
    student: str,
) -> set[str]:
    """The answers whose text is not the one that a TA may have marked in this gradebook."""
    try:
        submission = gradebook.find_submission(assignment.name, student)
    except MissingEntry:
        return set()
    scores = scores_of(gradebook, submission)
    if noted := _read(gradebook, GRADED, submission.id):
        files, marked = noted.files, [noted.answers]
    elif before and (before.unreadable or (before.format == 1 and before.scores == scores)):
        files, marked = before.submission, [before.answers]
    else:
        files, marked = "", _possibly_marked(result, course, assignment, submission, scores)
    changed = {n for n, text in result.answers.items() if any(m.get(n) != text for m in marked)}
    # The same files hold the same code, whichever of its cells a later grader takes for the answer.
    return changed - set(assignment.exercises) if files == result.submission else changed


def _possibly_marked(
    result: Result,
    course: Course,
    assignment: Assignment,
    submission: SubmittedAssignment,
    scores: dict[str, float | None],
) -> list[dict[str, str]]:
    """A gradebook of format 1 does not say which upload it knows, so look at all that we have."""
    folder = course.folder("submitted", assignment.name, submission.student_id)
    found = []
    for path in folder.glob(f"{EARLIER}/*/*.ipynb"):
        with contextlib.suppress(Unreadable):
            found.append(
                repair(read_cells(path.read_bytes(), assignment.limits), assignment).answers
            )
    overwritten = scores != result.scores or timestamp(folder) not in (None, submission.timestamp)
    return found or [{}] * overwritten


def added_cells(course: Course, gradebook: Gradebook, assignment: str) -> list[str]:
    """Cells that students cannot be said to have deleted, since they may never have had them."""
    noted = _read(gradebook, ADDED, assignment)
    earlier = course.workspace / "added" / f"{assignment}.json"  # where format 1 kept them
    if not noted and earlier.exists():
        note_added_cells(gradebook, assignment, cells := json.loads(earlier.read_bytes()))
        return list(cells)
    return list(noted.cells) if noted else []


def note_added_cells(gradebook: Gradebook, assignment: str, cells: Iterable[str]) -> None:
    _write(gradebook, ADDED, assignment, cells=sorted(cells))
    gradebook.db.commit()
