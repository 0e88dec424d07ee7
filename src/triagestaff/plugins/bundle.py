"""The first step of `nbgrader generate_assignment`: prove the assignment, and pack its files."""

import shutil
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor

from ..engine.checker_files import checker_files
from ..engine.launch import launching
from ..engine.proof import require_gradable
from ..model.added_cells import add_course_cells
from ..model.assignment import PRIVATE
from ..model.dropping import drop_exercises
from ..model.points import show_points
from ..term.course import Course


class BundleLab(NbGraderPreprocessor):
    """Add the checker and what it reads, the points, and the first and last code cells.

    A preprocessor and not a hook, because nbgrader swallows a hook's failure.
    """

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        converter = self.parent.parent
        course = Course(converter.coursedir, self.config)
        assignment = course.assignment(resources["nbgrader"]["assignment"])
        release = course.folder("release", assignment.name)
        # nbgrader has copied these already, unless the course's settings happen to name them.
        for path in release.glob("*/"):
            if path.name.casefold() == PRIVATE and path.is_dir():
                shutil.rmtree(path)
        drop_exercises(nb, assignment.dropped)
        for name in set(assignment.files) - set(assignment.released_files):
            (release / name).unlink(missing_ok=True)
        with launching():
            for note in require_gradable(assignment, course.options):
                converter.log.warning("%s: %s", assignment.name, note, extra={"for_author": True})
            resources["outputs"] = checker_files(assignment, course.catalogue(assignment))
        show_points(nb)
        add_course_cells(nb)
        return nb, resources
