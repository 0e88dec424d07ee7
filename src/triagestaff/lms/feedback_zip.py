"""One zip of feedback, named so that the LMS's bulk upload gives each student their own."""

import io
from collections.abc import Iterator
from pathlib import Path

from nbgrader.api import Gradebook

from ..model.assignment import Assignment
from ..model.files import replacing, write_zip
from ..pages.feedback_notebook import feedback_notebook
from ..plugins.feedback import feedback_page, sheet_for
from ..term.course import Course
from ..term.marks import Standing
from .names import MOODLE


def write_feedback_zip(
    course: Course,
    gradebook: Gradebook,
    assignment: Assignment,
    everyone: list[Standing],
    path: Path,
) -> int:
    """Returns the number of students in it: those whose latest work has been graded."""
    graded = [standing for standing in everyone if standing.submission]
    with replacing(path) as partial:
        write_zip(
            partial,
            (entry for each in graded for entry in _entries(course, gradebook, assignment, each)),
        )
    return len(graded)


def _entries(
    course: Course, gradebook: Gradebook, assignment: Assignment, standing: Standing
) -> Iterator[tuple[str, bytes]]:
    receipt, folder = (
        standing.receipt,
        course.folder("autograded", assignment.name, standing.student),
    )
    sheets = {
        name: sheet_for(course, gradebook, assignment.name, standing.student, name)
        for name in assignment.notebooks
        if (folder / f"{name}.ipynb").exists()
    }
    pages = (
        (f"{name}-feedback.html", feedback_page(sheet).encode()) for name, sheet in sheets.items()
    )
    if receipt.lms == "canvas":
        # The student receives it under the name that they handed in, so it must be of that kind.
        if receipt.entry.lower().endswith(".zip"):
            write_zip(packed := io.BytesIO(), pages)
            content = packed.getvalue()
        else:
            content = feedback_notebook(list(sheets.values())).encode()
        start, _, last = receipt.entry.rpartition("_")
        yield (
            f"{start}_{'feedback-' * last.startswith('link')}{last}",
            content,
        )  # Canvas skips "link…".
    elif receipt.lms == "moodle" and (found := MOODLE.fullmatch(receipt.entry)):
        person = found["name"].replace("_", " ").lstrip(".~") or "Participant"
        prefix = person + found["prefix"][len(found["name"]) :]
        yield from ((prefix + name, page) for name, page in pages)
    else:
        yield from ((f"{standing.student}/{name}", page) for name, page in pages)
