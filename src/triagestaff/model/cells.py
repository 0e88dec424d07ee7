"""The kinds of cell in an nbgrader notebook."""

import copy
import re
from collections import Counter
from collections.abc import Iterable, Mapping

from nbformat import NotebookNode

from .errors import CourseError
from .files import digest

SETUP = "setup"
SHOW_WITH = "show-with:"  # a tag, followed by a question's id
ADDED = "student-cell-"  # how the id of a cell that the student added starts, once it is graded
AFTER_HIDDEN = "after-hidden-test"  # the tag of a cell whose outputs could repeat such a test
FROM_SOLUTION = "from-solution"  # the tag of a cell that shows the solution's saved outputs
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


def add_tag(cell: NotebookNode, tag: str) -> None:
    cell.metadata["tags"] = list(dict.fromkeys([*cell.metadata.get("tags", []), tag]))


def is_shown_with(cell: NotebookNode, question: str) -> bool:
    """Whether a TA sees the cell under that question's answer."""
    return SHOW_WITH + question in cell.metadata.get("tags", [])


def is_question(cell: NotebookNode) -> bool:
    """Whether a person marks the cell."""
    return bool(setting(cell, "task") or (setting(cell, "solution") and setting(cell, "grade")))


def is_in_gradebook(cell: NotebookNode) -> bool:
    return is_test(cell) or is_exercise(cell) or is_question(cell)


def unique_keys(cells: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """For each notebook and id, a name within the whole assignment: the id, unless it is shared."""
    pairs = set(cells)
    count = Counter(name for _, name in pairs)
    return {
        (notebook, name): f"{'_'.join(notebook.split())}/{name}" if count[name] > 1 else name
        for notebook, name in pairs
    }


def id_in(key: str) -> str:
    return key.rpartition("/")[2]


def with_keys(notebook: NotebookNode, keys: Mapping[str, str]) -> NotebookNode:
    """With those of `unique_keys` in place of its cells' ids. It is not for saving."""
    if all(name == key for name, key in keys.items()):
        return notebook
    notebook, tags = (
        copy.deepcopy(notebook),
        {SHOW_WITH + n: SHOW_WITH + k for n, k in keys.items()},
    )
    for cell in notebook.cells:
        if cell_id(cell) in keys:
            cell.metadata.nbgrader.grade_id = keys[cell_id(cell)]
        cell.metadata["tags"] = [tags.get(tag, tag) for tag in cell.metadata.get("tags", [])]
    return notebook
