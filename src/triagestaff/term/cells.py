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
from ..model.errors import CourseError
from .course import Course
from .provenance import added_cells, note_added_cells


def stored_sources(gradebook: Gradebook, notebook: Notebook) -> dict[str, str]:
    """By cell. nbgrader's own lists of cells take a query for each."""
    rows = gradebook.db.query(SourceCell.name, SourceCell.source)
    return dict(rows.filter(SourceCell.notebook_id == notebook.id).all())


def stored_points(gradebook: Gradebook, notebook: Notebook) -> dict[str, float]:
    """What each cell was worth at the last build."""
    points: dict[str, float] = {}
    for kind in (GradeCell, TaskCell):
        rows = gradebook.db.query(kind.name, kind.max_score)
        points.update(rows.filter(kind.notebook_id == notebook.id).all())
    return points


def bring_in_line(
    course: Course, assignment: str, name: str, cells: list[NotebookNode]
) -> dict[str, float]:
    """Give the gradebook's notebook of that name just these cells. Returns the points it had."""
    with course.gradebook() as gradebook:
        try:
            notebook = gradebook.find_notebook(name, assignment)
        except MissingEntry:
            return {}
        known, points = set(stored_sources(gradebook, notebook)), stored_points(gradebook, notebook)
        if added := {cell_id(cell) for cell in cells} - known - {""}:
            earlier = added_cells(course, gradebook, assignment)
            note_added_cells(gradebook, assignment, added.union(earlier))
        if notebook.submissions:
            _change_rows(gradebook, notebook, cells)
        return points


def bring_notebooks_in_line(gradebook: Gradebook, assignment: Assignment) -> None:
    """nbgrader refuses to add, remove or rename a notebook once work has been graded."""
    stored, session = gradebook.find_assignment(assignment.name), gradebook.db
    if not stored.submissions:
        return
    rows = {row.name: row for row in stored.notebooks}
    new = {name: part for name, part in assignment.parts.items() if name not in rows}
    for row in (row for name, row in rows.items() if name not in assignment.parts):
        cells = stored_points(gradebook, row).keys()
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
    grades, comments = getattr(row, "grades", None) or [], getattr(row, "comments", None) or []
    # An override goes with its test, and its reason stays in the exercise's comment.
    marked = getattr(row, "cell_type", "") == "markdown" and any(
        g.manual_score is not None for g in grades
    )
    if marked or any(comment.manual_comment for comment in comments):
        raise CourseError(
            f"TAs have marked or commented on {row.name!r}, and removing or renaming that cell "
            "would lose their work. Put it back."
        )
    return [*grades, *comments]
