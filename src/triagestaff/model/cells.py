"""The kinds of cell in an nbgrader notebook."""

import re

from nbformat import NotebookNode

from .errors import CourseError
from .files import digest

SETUP = "setup"
SHOW_WITH = "show-with:"  # a tag, followed by a question's id
ADDED = "student-cell-"  # how the id of a cell that the student added starts, once it is graded
HIDDEN_TESTS = re.compile(r"^.*BEGIN HIDDEN TESTS(?s:.*?)END HIDDEN TESTS.*\n?", re.MULTILINE)


def setting(cell: NotebookNode, key: str) -> object:
    # Not nbgrader.utils: the grading processes would have to import all of nbgrader for it.
    return cell.metadata.get("nbgrader", {}).get(key)


def cell_id(cell: NotebookNode) -> str:
    return str(setting(cell, "grade_id") or "")


def key_of(cell: NotebookNode) -> str:
    """What tells one of our cells from the others, whether or not it has nbgrader's metadata."""
    return cell_id(cell) or str(cell.get("id") or digest(cell.source))


def points_of(cell: NotebookNode) -> float:
    points = setting(cell, "points")
    if not isinstance(points, int | float) or points < 0:
        raise CourseError(f"The cell {cell_id(cell)!r} needs a number of points, not {points!r}.")
    return points


def is_test(cell: NotebookNode) -> bool:
    return bool(
        cell.cell_type == "code" and setting(cell, "grade") and not setting(cell, "solution")
    )


def is_exercise(cell: NotebookNode) -> bool:
    return bool(
        cell.cell_type == "code" and setting(cell, "solution") and not setting(cell, "grade")
    )


def is_shown_with(cell: NotebookNode, question: str) -> bool:
    """Whether a TA sees the cell under that question's answer."""
    return SHOW_WITH + question in cell.metadata.get("tags", [])


def is_question(cell: NotebookNode) -> bool:
    """Whether a person marks the cell."""
    return bool(setting(cell, "task") or (setting(cell, "solution") and setting(cell, "grade")))
