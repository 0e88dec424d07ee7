"""Write a graded notebook into nbgrader's gradebook, keeping the TAs' work."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from nbformat import NotebookNode
from nbgrader.api import BaseCell, Comment, Grade, Gradebook, MissingEntry, SubmittedAssignment
from nbgrader.utils import compute_checksum, determine_grade, is_grade, is_solution

from ..model.assignment import Assignment, cell_id
from ..model.errors import CourseError
from .course import Course


def require_built(gradebook: Gradebook, course: Course, assignment: Assignment) -> None:
    """Tests come from source/ and points from the gradebook, so the two must agree."""
    advice = f"Run `course build {assignment.name}` first."
    try:
        notebook = gradebook.find_notebook(assignment.notebook_name, assignment.name)
    except MissingEntry as error:
        raise CourseError(f"{assignment.name} is not in the gradebook yet. {advice}") from error
    if not assignment.has_setup:
        return
    if not (course.folder("release", assignment.name) / assignment.file_name).exists():
        raise CourseError(f"{assignment.name} has no release. {advice}")
    sources = {cell.name: cell.source for cell in notebook.source_cells}
    points = {cell.name: cell.max_score for cell in notebook.grade_cells + notebook.task_cells}
    ours = {each.id: each.points for each in assignment.tests} | {
        q.id: q.points for q in assignment.questions
    }
    changed = {name for name in ours | points if ours.get(name) != points.get(name)}
    changed |= {test.id for test in assignment.tests if sources.get(test.id) != test.source}
    if changed:
        names = ", ".join(sorted(changed))
        raise CourseError(f"source/ and the gradebook disagree about {names}. {advice}")


def automatic_scores(cells: list[NotebookNode]) -> dict[str, float | None]:
    return {cell_id(cell): determine_grade(cell)[0] for cell in cells if is_grade(cell)}


def stored_scores(gradebook: Gradebook, assignment: str, student: str) -> dict[str, float | None]:
    try:
        submission = gradebook.find_submission(assignment, student)
    except MissingEntry:
        return {}
    return {name: grade.auto_score for name, grade in _by_cell(gradebook, Grade, submission)}


def _by_cell(gradebook: Gradebook, kind: Any, submission: SubmittedAssignment) -> list[Any]:
    """Grades or comments with their cells' names. `.name` would make a query for each."""
    rows = gradebook.db.query(BaseCell.name, kind).join(BaseCell, BaseCell.id == kind.cell_id)
    notebooks = [notebook.id for notebook in submission.notebooks]
    return list(rows.filter(kind.notebook_id.in_(notebooks)).order_by(BaseCell.name))


def save_marks(
    gradebook: Gradebook,
    assignment: Assignment,
    student: str,
    cells: list[NotebookNode],
    changed: Collection[str],
    handed_in_at: datetime | None,
) -> None:
    """`changed` names the answers whose text is not the one that a TA may have marked."""
    gradebook.update_or_create_student(student)
    try:
        submission = gradebook.find_submission(assignment.name, student)
    except MissingEntry:
        with gradebook.db.no_autoflush:  # or SQLAlchemy warns about nbgrader's half-made rows
            submission = gradebook.add_submission(assignment.name, student)
    submission.timestamp = handed_in_at or submission.timestamp
    scores = automatic_scores(cells)
    answer_of = {test.id: test.exercise for test in assignment.tests}
    for name, grade in _by_cell(gradebook, Grade, submission):
        grade.auto_score = scores.get(name)
        if grade.manual_score is None:
            grade.needs_manual_grade = grade.auto_score is None
        elif answer_of.get(name, name) in changed:
            grade.needs_manual_grade = True
    blank = {
        cell_id(cell)
        for cell in cells
        if is_solution(cell) and cell.metadata.nbgrader.get("checksum") == compute_checksum(cell)
    }
    for name, comment in _by_cell(gradebook, Comment, submission):
        comment.auto_comment = "No response." if name in blank else None
    gradebook.db.commit()
