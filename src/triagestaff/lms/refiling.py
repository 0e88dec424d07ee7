"""Move work that a wrong `--match` gave to another student, with all that TAs did on it."""

import os
from collections.abc import Mapping

from nbgrader.api import Gradebook, SubmittedAssignment

from ..engine.submission import attempts_folder
from ..model.errors import CourseError
from ..term.course import Course
from ..term.receipt import Receipt


def refile(
    course: Course, gradebook: Gradebook, misfiled: Mapping[str, tuple[str, str]]
) -> list[tuple[str, str]]:
    """By the LMS's id: whom the work is with, and whose it is. Returns a note for each move."""
    moves = {
        (name, old): new
        for key, (old, new) in misfiled.items()
        for name in course.assignment_names()
        if Receipt.read(course.folder("submitted", name, old)).key == key
    }
    for (name, old), new in moves.items():
        if course.folder("submitted", name, new).exists() and (name, new) not in moves:
            raise CourseError(
                f"{old}'s work on {name} cannot go to {new}, who has some. Give a --match for "
                "that too."
            )
    for (name, old), new in moves.items():  # in two steps, since two students may change places
        _move(course, gradebook, name, old, f"{new}~moving")
    for (name, _), new in moves.items():
        _move(course, gradebook, name, f"{new}~moving", new)
    gradebook.db.commit()
    return [
        (new, f"Moved from {old}: {name}. Export it again, and check {old}'s mark in the LMS.")
        for (name, old), new in moves.items()
    ]


def _move(course: Course, gradebook: Gradebook, name: str, old: str, new: str) -> None:
    for step in ("submitted", "autograded", "feedback"):
        source, target = (course.folder(step, name, student) for student in (old, new))
        for here, there in [(source, target), (attempts_folder(source), attempts_folder(target))]:
            if here.exists():
                os.renames(here, there)
    work = gradebook.db.query(SubmittedAssignment).filter(
        SubmittedAssignment.assignment.has(name=name)
    )
    work.filter_by(student_id=old).update({"student_id": new}, False)
