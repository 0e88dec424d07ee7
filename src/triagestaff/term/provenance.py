"""What the gradebook's marks were made from, and whether they still belong to it."""

import contextlib
import json
from collections.abc import Iterable
from pathlib import Path

from nbgrader.api import Gradebook

from ..engine.grade import answers_in, is_current
from ..engine.repair import repair
from ..engine.submission import Unreadable, earlier_notebooks, read_cells
from ..model.assignment import Assignment
from ..model.result import Result
from . import format_1, own_tables
from .course import Course
from .digests import Digests
from .own_tables import ADDED
from .stored import Stored
from .times import timestamp


def belongs_to(result: Result, assignment: Assignment, handed: Path, digests: Digests) -> bool:
    """Whether a result is from today's inputs."""
    if result.format == 1:
        return format_1.is_current(result, assignment, handed)
    return is_current(result, assignment, handed, digests.of)


def is_stored(result: Result, assignment: Assignment, graded: Path, stored: Stored | None) -> bool:
    """Whether the gradebook's marks, and the graded notebook, are this result's."""
    if result.unreadable:
        return True
    if not stored or not any((graded / f"{name}.ipynb").exists() for name in assignment.notebooks):
        return False
    if stored.graded:
        return bool(stored.graded.inputs == result.inputs and stored.scores == result.scores)
    return result.format == 1 and stored.scores == result.scores


def texts_marked(before: Result | None, stored: Stored) -> dict[str, str]:
    """Digests of the answers that the gradebook's marks are for, where that is known."""
    if stored.graded:
        return dict(stored.graded.answers)
    if before and (before.unreadable or (before.format == 1 and before.scores == stored.scores)):
        return before.answers
    return {}


def texts_in_graded(graded: Path, assignment: Assignment, before: Result | None) -> dict[str, str]:
    """Stock nbgrader keeps no digests, but its graded notebooks have the texts that TAs saw."""
    with contextlib.suppress(Unreadable):
        if not (before and before.answers) and any(graded.glob("*.ipynb")):
            return answers_in(graded, assignment)
    return {}


def changed_answers(
    result: Result,
    before: Result | None,
    assignment: Assignment,
    stored: Stored,
    handed: Path,
    texts: dict[str, str],
) -> set[str]:
    """The answers whose text is not the one that a TA may have marked in this gradebook."""
    if texts:
        files = stored.graded.files if stored.graded else before and before.submission
        marked = [texts]
    else:
        files, marked = "", _possibly_marked(result, assignment, stored, handed)
    changed = {n for n, text in result.answers.items() if any(m.get(n) != text for m in marked)}
    # The same files hold the same code, whichever of its cells a later grader takes for the answer.
    return changed - {"", *assignment.exercises} if files == result.submission else changed


def _possibly_marked(
    result: Result, assignment: Assignment, stored: Stored, handed: Path
) -> list[dict[str, str]]:
    """A gradebook of format 1 does not say which upload it knows, so look at all that we have."""
    found = []
    for path in earlier_notebooks(handed):
        with contextlib.suppress(Unreadable):
            found.append(
                repair(read_cells(path.read_bytes(), assignment.limits), assignment).answers
            )
    overwritten = stored.scores != result.scores or timestamp(handed) not in (
        None,
        stored.timestamp,
    )
    return found or [{}] * overwritten


def added_cells(course: Course, gradebook: Gradebook, assignment: str) -> list[str]:
    """Cells that students cannot be said to have deleted, since they may never have had them."""
    noted = own_tables.read(gradebook, ADDED, assignment)
    earlier = course.workspace / "added" / f"{assignment}.json"  # where format 1 kept them
    if not noted and earlier.exists():
        note_added_cells(gradebook, assignment, cells := json.loads(earlier.read_bytes()))
        return list(cells)
    return list(noted.cells) if noted else []


def note_added_cells(gradebook: Gradebook, assignment: str, cells: Iterable[str]) -> None:
    own_tables.write(gradebook, ADDED, assignment, cells=sorted(cells))
    gradebook.db.commit()
