"""Results that the first release stored. They stand until the work is graded again."""

from pathlib import Path

from ..engine.submission import submission_digest
from ..model.assignment import Assignment
from ..model.cells import SETUP, cell_id, is_exercise, is_question, is_test
from ..model.files import digest
from ..model.result import Result


def is_current(result: Result, assignment: Assignment, submission: Path) -> bool:
    """By that release's own digests, of which the grader's can no longer be checked."""
    cells = assignment.cells
    judged = [c.source for c in cells if is_test(c) or is_exercise(c) or cell_id(c) == SETUP]
    points = [
        (cell_id(c), c.metadata.nbgrader.get("points"))
        for c in cells
        if is_test(c) or is_question(c)
    ]
    beside = {name: (assignment.folder / name).read_bytes() for name in assignment.files}
    return result.tests == digest(judged, points, beside) and (
        not submission.exists()
        or result.submission == submission_digest(submission, assignment.limits)
    )
