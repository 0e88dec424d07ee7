"""One zip of feedback, named so that the LMS's bulk upload gives each student their own."""

from collections.abc import Iterator
from pathlib import Path

from nbgrader.api import Gradebook

from ..model.assignment import Assignment
from ..model.files import replacing, write_zip
from ..pages.feedback import feedbacks_of
from ..term.course import Course
from ..term.marks import Mark
from .systems import SYSTEMS


def write_feedback_zip(
    course: Course, gradebook: Gradebook, assignment: Assignment, everyone: list[Mark], path: Path
) -> int:
    """Returns the number of students in it: those whose latest work has been graded."""
    graded = [mark for mark in everyone if mark.has_feedback]

    def entries() -> Iterator[tuple[str, bytes]]:
        written = set()
        for mark in graded:
            system = SYSTEMS.get(mark.receipt.lms, SYSTEMS["folder"])
            for name, content in system.feedback(
                mark, feedbacks_of(course, gradebook, assignment, mark)
            ):
                if name not in written:  # The LMS gives a group's to all its members.
                    written.add(name)
                    yield name, content

    with replacing(path) as partial:
        write_zip(partial, entries())
    return len(graded)
