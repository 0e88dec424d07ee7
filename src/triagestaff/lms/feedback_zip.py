"""One zip of feedback, named so that the LMS's bulk upload gives each student their own."""

import io
from collections.abc import Iterator
from pathlib import Path

from nbgrader.api import Gradebook

from ..model.assignment import Assignment
from ..model.files import replacing, write_zip
from ..pages.feedback import feedback_for, feedback_page
from ..pages.feedback_notebook import feedback_notebook
from ..term.course import Course
from ..term.marks import Mark
from .names import MOODLE


def write_feedback_zip(
    course: Course,
    gradebook: Gradebook,
    assignment: Assignment,
    everyone: list[Mark],
    path: Path,
) -> int:
    """Returns the number of students in it: those whose latest work has been graded."""
    graded = [mark for mark in everyone if mark.submission and not mark.doubt]
    with replacing(path) as partial:
        write_zip(
            partial,
            (entry for each in graded for entry in _entries(course, gradebook, assignment, each)),
        )
    return len(graded)


def _entries(
    course: Course, gradebook: Gradebook, assignment: Assignment, mark: Mark
) -> Iterator[tuple[str, bytes]]:
    receipt, folder = (
        mark.receipt,
        course.folder("autograded", assignment.name, mark.student),
    )
    feedbacks = {
        name: feedback_for(course, gradebook, assignment.name, mark.student, name, mark)
        for name in assignment.notebooks
        if (folder / f"{name}.ipynb").exists()
    }
    pages = (
        (f"{name}-feedback.html", feedback_page(feedback).encode())
        for name, feedback in feedbacks.items()
    )
    if receipt.lms == "canvas":
        # The student receives it under the name that they handed in, so it must be of that kind.
        if receipt.entry.lower().endswith(".zip"):
            write_zip(packed := io.BytesIO(), pages)
            content = packed.getvalue()
        else:
            content = feedback_notebook(list(feedbacks.values())).encode()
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
        yield from ((f"{mark.student}/{name}", page) for name, page in pages)
