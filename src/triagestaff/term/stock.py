"""Assignments with no `setup` cell are graded by nbgrader's own steps."""

import glob
import shutil
from pathlib import Path

from nbgrader.converters import Autograde

from ..engine.submission import Unreadable, handed_in, read_cells
from ..model.assignment import Assignment
from ..model.files import replace_folder
from .course import Course

UNCONFINED = "{} has no `setup` cell, so stock nbgrader runs it: unconfined, with your own rights."


def grade_unconfined(
    course: Course, assignment: Assignment, student: str, handed: Path | None = None
) -> None:
    """`handed` is the attempt to grade, if not the latest."""
    latest = course.folder("submitted", assignment.name, student)
    files = handed_in(handed or latest, course.limits)
    names = [name for name in files if name.removesuffix(".ipynb") in assignment.notebooks]
    if not names:
        raise Unreadable(f"No notebook is called {' or '.join(assignment.notebooks)}.")
    for name in names:
        try:
            read_cells(files[name].read_bytes(), course.limits)
        except Unreadable as error:
            raise Unreadable(f"{name} {error}.") from error
    # nbgrader deletes the earlier result before it starts, so let it work elsewhere.
    staging = str(course.staging(assignment.name).relative_to(course.root))
    folders = {"student_id": glob.escape(student), "autograded_directory": staging}
    if handed and handed != latest:
        folders["submitted_directory"] = elsewhere = f"{staging}/.submitted"
        copy = course.directories.format_path(elsewhere, student, assignment.name)
        shutil.copytree(handed, copy, symlinks=True)
    course.convert(Autograde, assignment.name, **folders)
    graded = Path(course.directories.format_path(staging, student, assignment.name))
    replace_folder(graded, course.folder("autograded", assignment.name, student))
