"""What nbgrader's gradebook holds for an assignment, read in a few queries for any class."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nbgrader.api import (
    Assignment,
    BaseCell,
    Comment,
    Grade,
    Gradebook,
    Notebook,
    SubmittedAssignment,
    SubmittedNotebook,
)
from sqlalchemy import select
from sqlalchemy.orm import load_only

from ..model.cells import unique_keys
from . import own_tables
from .marking_log import Entry, read_log
from .own_tables import GRADED


class StoredGrade(NamedTuple):
    notebook: str  # the id of nbgrader's row
    cell: str
    auto_score: float | None
    manual_score: float | None
    extra_credit: float | None
    needs_manual_grade: bool


@dataclass
class Stored:
    """One student's rows, as they were when they were read."""

    submission: SubmittedAssignment
    id: str
    timestamp: Any
    extension: Any
    penalties: dict[str, float | None] = field(default_factory=dict)  # by the id of each notebook
    grades: list[StoredGrade] = field(default_factory=list)
    comments: dict[str, str] = field(default_factory=dict)  # the TAs', by cell
    graded: Any = None  # its row in course_graded
    log: dict[str, list[Entry]] = field(default_factory=dict)  # by cell

    def text_of(self, answer: str) -> str:
        """A digest of it, where that is known."""
        return str(self.graded.answers.get(answer, "")) if self.graded else ""

    @property
    def scores(self) -> dict[str, float | None]:
        return {name: automatic for _, name, automatic, *_ in self.grades}


def cell_keys(gradebook: Gradebook, assignment: str) -> dict[str, str]:
    """What `Assignment` calls each cell, by the id of nbgrader's row for it."""
    rows = gradebook.db.execute(
        select(BaseCell.id, Notebook.name, BaseCell.name)
        .join(Notebook, Notebook.id == BaseCell.notebook_id)
        .join(Assignment, Assignment.id == Notebook.assignment_id)
        .where(Assignment.name == assignment)
    ).all()
    keys = unique_keys((notebook, name) for _, notebook, name in rows)
    return {row: keys[notebook, name] for row, notebook, name in rows}


def read_stored(gradebook: Gradebook, assignment: str, student: str = "") -> dict[str, Stored]:
    """By student: everybody's, or the one's."""
    session, work, notebook = gradebook.db, SubmittedAssignment, SubmittedNotebook
    wanted = [work.assignment_id.in_(select(Assignment.id).where(Assignment.name == assignment))]
    wanted += [work.student_id == student] if student else []
    ids = select(work.id).where(*wanted)
    # Left to itself, nbgrader adds up every score of each row that is loaded.
    few = load_only(work.student_id, work.timestamp, work.extension)
    rows = session.query(work).options(few).filter(*wanted).populate_existing()
    found = {row.student_id: Stored(row, row.id, row.timestamp, row.extension) for row in rows}
    by_id, by_notebook = {each.id: each for each in found.values()}, {}

    def of_notebooks(*columns: Any) -> Any:
        return select(*columns).where(notebook.assignment_id.in_(ids))

    def of_cells(kind: Any, *columns: Any) -> Any:
        rows = select(kind.notebook_id, kind.cell_id, *columns)
        return rows.where(kind.notebook_id.in_(of_notebooks(notebook.id)))

    run, names = session.connection().execute, cell_keys(gradebook, assignment)
    columns = notebook.id, notebook.assignment_id, notebook.late_submission_penalty
    for key, owner, penalty in run(of_notebooks(*columns)):
        if owner in by_id:  # Another command may have added it just now.
            by_notebook[key], by_id[owner].penalties[key] = by_id[owner], penalty
    marks = Grade.auto_score, Grade.manual_score, Grade.extra_credit, Grade.needs_manual_grade
    for key, cell, *scores in run(of_cells(Grade, *marks)).all():
        if key in by_notebook and cell in names:
            by_notebook[key].grades.append(StoredGrade(key, names[cell], *scores))
    written = of_cells(Comment, Comment.manual_comment).where(Comment.manual_comment != "")
    for key, cell, text in run(written):
        if key in by_notebook and cell in names:
            by_notebook[key].comments[names[cell]] = text
    for row in own_tables.select(gradebook, GRADED, GRADED.c.key.in_(ids)):
        if row.key in by_id:
            by_id[row.key].graded = row
    for entry in read_log(gradebook, ids):
        if entry.submission in by_id:
            by_id[entry.submission].log.setdefault(entry.cell, []).append(entry)
    return found


def stored_for(gradebook: Gradebook, assignment: str, student: str) -> Stored | None:
    return read_stored(gradebook, assignment, student).get(student)


def by_cell(
    gradebook: Gradebook, kind: Any, assignment: str, notebooks: Iterable[str]
) -> dict[str, Any]:
    """The grades or the comments of the submitted notebooks with these ids."""
    names = cell_keys(gradebook, assignment)
    rows = gradebook.db.query(kind).filter(kind.notebook_id.in_(list(notebooks)))
    return {names[row.cell_id]: row for row in rows}
