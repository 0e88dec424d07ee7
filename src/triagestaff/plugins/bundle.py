"""The first step of `nbgrader generate_assignment`: prove the assignment, and pack its files."""

import json
import shutil
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor

from ..engine.checker_files import checker_files
from ..engine.launch import launching
from ..engine.proof import require_gradable
from ..model.added_cells import add_course_cells
from ..model.assignment import PRIVATE, Assignment
from ..model.dropping import drop_exercises
from ..model.errors import CourseError
from ..model.files import LITTER, list_tree, read_tree
from ..model.points import show_points
from ..term.course import Course
from ..term.publishing import require_public


class BundleLab(NbGraderPreprocessor):
    """Add the checker and what it reads, the points, and the first and last code cells.

    A preprocessor and not a hook, because nbgrader swallows a hook's failure.
    """

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        converter = self.parent.parent
        course = Course(converter.coursedir, self.config)
        assignment = course.assignment(resources["nbgrader"]["assignment"])
        release = course.folder("release", assignment.name)
        drop_exercises(nb, assignment.dropped)
        _keep_only_what_is_public(course, assignment, release)
        with launching():
            for note in require_gradable(assignment, course.options):
                converter.log.warning("%s: %s", assignment.name, note, extra={"for_author": True})
            resources["outputs"] = checker_files(assignment, course.catalogue(assignment))
        show_points(nb)
        add_course_cells(nb)
        return nb, resources


def _keep_only_what_is_public(course: Course, assignment: Assignment, release: Path) -> None:
    """nbgrader has already copied every file that the course's settings do not name."""
    for name in list_tree(assignment.folder, hidden=True):
        if name not in assignment.released_files and not name.endswith(".ipynb"):
            (release / name).unlink(missing_ok=True)
    for path in list(release.glob("*")):
        if path.is_dir() and (path.name.casefold() == PRIVATE or path.name in LITTER):
            shutil.rmtree(path)
    cleared = {p.file_name: json.dumps(p.release).encode() for p in assignment.parts.values()}
    try:
        require_public(course, assignment, read_tree(release, hidden=True) | cleared)
    except CourseError:
        shutil.rmtree(release, ignore_errors=True)
        raise
