"""An assignment's cells in the gradebook, which may come and go after grading has begun."""

from typing import Any

from nbformat import NotebookNode
from nbgrader.api import (
    Comment,
    Grade,
    Gradebook,
    GradeCell,
    MissingEntry,
    Notebook,
    SolutionCell,
    SourceCell,
    SubmittedNotebook,
    TaskCell,
)
from nbgrader.utils import is_grade, is_locked, is_solution, is_task

from ..model.assignment import Assignment
from ..model.cells import cell_id
from .facts import CellsAdded, Scheme, of_kind
from .ledger import append
from .rules.ticks import items_of
from .term import Term


def bring_in_line(term: Term, assignment: str, name: str, cells: list[NotebookNode]) -> None:
    """Give the gradebook's notebook of that name just these cells."""
    gradebook = term.gradebook
    try:
        notebook = gradebook.find_notebook(name, assignment)
    except MissingEntry:
        return
    known = gradebook.db.query(SourceCell.name).filter(SourceCell.notebook_id == notebook.id)
    if added := {cell_id(cell) for cell in cells} - {name for (name,) in known} - {""}:
        append(gradebook, [CellsAdded(assignment=assignment, cells=sorted(added))])
    if notebook.submissions:
        _change_rows(gradebook, notebook, cells)
    gradebook.db.commit()


def note_schemes(term: Term, assignment: Assignment) -> None:
    latest = {s.cell: s for s in of_kind(Scheme, term.of_class.of_assignment[assignment.name])}
    schemes = (
        Scheme(assignment=assignment.name, cell=q.id, items=items_of(q))
        for q in assignment.questions
    )
    append(
        term.gradebook, [each for each in schemes if each.items and each != latest.get(each.cell)]
    )
    term.gradebook.db.commit()


def bring_notebooks_in_line(gradebook: Gradebook, assignment: Assignment) -> None:
    """nbgrader refuses to add, remove or rename a notebook once work has been graded."""
    stored, session = gradebook.find_assignment(assignment.name), gradebook.db
    if not stored.submissions:
        return
    rows = {row.name: row for row in stored.notebooks}
    new = {name: part for name, part in assignment.parts.items() if name not in rows}
    for row in (row for name, row in rows.items() if name not in assignment.parts):
        cells = {cell.name for cell in (*row.grade_cells, *row.task_cells)}
        if renamed := next((name for name, p in new.items() if cells & p.points.keys()), ""):
            row.name = renamed
            del new[renamed]
            continue
        _change_rows(gradebook, row, [])
        for each in [*row.submissions, row]:
            session.delete(each)
    for name in new:
        session.add(row := Notebook(name=name, assignment_id=stored.id))
        session.flush()
        session.add_all(
            SubmittedNotebook(notebook_id=row.id, assignment_id=work.id)
            for work in stored.submissions
        )
    session.commit()


def _change_rows(gradebook: Gradebook, notebook: Notebook, cells: list[NotebookNode]) -> None:
    def is_stored(cell: NotebookNode) -> bool:
        return bool(is_grade(cell) or is_solution(cell) or is_locked(cell) or is_task(cell))

    session = gradebook.db
    for kind, rows, belongs in [
        (GradeCell, notebook.grade_cells, is_grade),
        (TaskCell, notebook.task_cells, is_task),
        (SolutionCell, notebook.solution_cells, is_solution),
        (SourceCell, list(notebook.source_cells), is_stored),
    ]:
        wanted = {cell_id(cell): cell for cell in cells if belongs(cell)}
        for row in rows:
            if wanted.pop(row.name, None) is None:
                for each in [*_marks_and_comments(row), row]:
                    session.delete(each)
        for name, cell in wanted.items():
            row = kind(name=name, notebook_id=notebook.id)
            if kind is not SolutionCell:
                row.cell_type = cell.cell_type
            if kind in (GradeCell, TaskCell):
                row.max_score = cell.metadata.nbgrader.points
            session.add(row)
            session.flush()
            for entry in {
                GradeCell: [Grade],
                SolutionCell: [Comment],
                TaskCell: [Grade, Comment],
            }.get(kind, []):
                session.add_all(
                    entry(cell_id=row.id, notebook_id=s.id) for s in notebook.submissions
                )
    session.commit()


def _marks_and_comments(row: Any) -> list[Any]:
    """The ledger keeps what TAs gave, so it stands again if the cell comes back."""
    return [*(getattr(row, "grades", None) or []), *(getattr(row, "comments", None) or [])]
