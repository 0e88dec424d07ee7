"""Let an assignment's cells be added or removed after grading has begun."""

import json
from pathlib import Path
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
    TaskCell,
)
from nbgrader.preprocessors import SaveCells
from nbgrader.utils import is_grade, is_locked, is_solution, is_task

from ..model.assignment import cell_id
from ..model.errors import CourseError
from ..model.files import write_whole
from ..term.course import Course


def added_since_grading(course: Course, assignment: str) -> list[str]:
    """Cells that students cannot be said to have deleted, since they may never have had them."""
    path = _added_file(course, assignment)
    return json.loads(path.read_bytes()) if path.exists() else []


def _added_file(course: Course, assignment: str) -> Path:
    return course.workspace / "added" / f"{assignment}.json"


class MendCells(SaveCells):
    """`SaveCells` refuses a changed set of cells, so bring the gradebook's set in line first."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> Any:
        about = resources["nbgrader"]
        course = Course(self.parent.parent.coursedir, self.config)
        with course.gradebook() as gradebook:
            try:
                notebook = gradebook.find_notebook(about["notebook"], about["assignment"])
            except MissingEntry:
                notebook = None
            if notebook and notebook.submissions:
                known = {cell.name for cell in notebook.source_cells}
                _mend(gradebook, notebook, nb.cells)
                added = {cell_id(cell) for cell in nb.cells} - known - {""}
                added.update(added_since_grading(course, about["assignment"]))
                write_whole(_added_file(course, about["assignment"]), json.dumps(sorted(added)))
        return super().preprocess(nb, resources)


def _mend(gradebook: Gradebook, notebook: Notebook, cells: list[NotebookNode]) -> None:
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
