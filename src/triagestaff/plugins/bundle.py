"""The first step of `nbgrader generate_assignment`: prove the assignment, and pack its files."""

import json
import shutil
from pathlib import Path
from typing import Any

import tomlkit
from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor

from labcheck.lesson import DIAGNOSES_FILE, EXERCISES_FILE, OUTLINE_FILE

from ..engine.launch import launching
from ..engine.proof import require_gradable
from ..model.added_cells import add_course_cells
from ..model.assignment import PRIVATE
from ..model.dropping import drop_exercises
from ..model.files import package_files
from ..model.outline import outline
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
        if not assignment.has_setup:
            return nb, resources
        for name in set(assignment.files) - set(assignment.released_files):
            (release / name).unlink(missing_ok=True)

        with launching():
            for note in require_gradable(assignment, course.options):
                converter.log.warning("%s: %s", assignment.name, note, extra={"for_author": True})
            course.note_proven(assignment)
            diagnoses = course.catalogue(assignment).on_visible_tests()
        files = {
            Path(package, name).as_posix(): content
            for package in assignment.packages
            for name, content in package_files(package).items()
        }
        for name, content in {DIAGNOSES_FILE: diagnoses, OUTLINE_FILE: outline(assignment)}.items():
            files[name] = (json.dumps(content, indent=1) + "\n").encode()
        if assignment.guide.keys() - assignment.guided:
            kept = {
                name: each for name, each in assignment.guide.items() if name in assignment.guided
            }
            files[EXERCISES_FILE] = tomlkit.dumps(kept).encode()
        resources["outputs"] = files
        show_points(nb)
        add_course_cells(nb)
        return nb, resources
