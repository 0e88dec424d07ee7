"""The step of `nbgrader generate_assignment` that makes a release self-contained."""

import json
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor

from labcheck.lesson import DIAGNOSES_FILE

from ..engine.catalogue import Behaviours
from ..model.assignment import Assignment
from ..model.files import lab_files
from ..term.course import Course


class BundleLab(NbGraderPreprocessor):
    """Add `triagelab`, its data, and what each known mistake does on the visible examples.

    A preprocessor and not a hook, because nbgrader swallows a hook's failure.
    """

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        assignment = Assignment(Path(resources["metadata"]["path"]))
        if assignment.has_setup:
            course = Course(self.parent.parent.coursedir, self.config)
            diagnoses = Behaviours.of(course, assignment).on_visible_tests()
            files = {f"triagelab/{name}": content for name, content in lab_files().items()}
            files[DIAGNOSES_FILE] = (json.dumps(diagnoses, indent=1) + "\n").encode()
            resources["outputs"] = files
        return nb, resources
