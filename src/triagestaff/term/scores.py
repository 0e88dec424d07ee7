"""Read a submission's rows from nbgrader's gradebook, in one query each."""

from typing import Any

from nbgrader.api import BaseCell, Grade, Gradebook, SubmittedAssignment


def by_cell(gradebook: Gradebook, kind: Any, submission: SubmittedAssignment) -> list[Any]:
    """Grades or comments with their cells' names. `.name` would make a query for each."""
    rows = gradebook.db.query(BaseCell.name, kind).join(BaseCell, BaseCell.id == kind.cell_id)
    notebooks = [notebook.id for notebook in submission.notebooks]
    return list(rows.filter(kind.notebook_id.in_(notebooks)).order_by(BaseCell.name))


def scores_of(gradebook: Gradebook, submission: SubmittedAssignment) -> dict[str, float | None]:
    return {name: grade.auto_score for name, grade in by_cell(gradebook, Grade, submission)}
