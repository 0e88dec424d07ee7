"""The exporter through which `nbgrader generate_feedback` writes the feedback page."""

import weakref
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbformat import NotebookNode

from ..model.result import RESULT_FILE
from ..pages.feedback import feedback_for, feedback_page
from ..term.course import Course
from ..term.sync import sync
from ..term.term import Term


class FeedbackPage(Exporter):
    parent: Any  # nbgrader's converter

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.file_extension = ".html"
        self.course = course = Course(self.parent.coursedir, self.parent.config)
        wanted = course.directories.assignment_id
        gradebook, self.terms = course.gradebook(), dict[str, Term]()
        weakref.finalize(self, gradebook.close)
        term = Term(course, gradebook)
        for name in (each for each in term.names if fnmatchcase(each, wanted)):
            for student in course.students("autograded", name):
                self.parent.assignments.pop(str(course.folder("autograded", name, student)), None)
            self.terms[name] = sync(term, name)
            students = set(course.students("autograded", name)) - term.of_class.left_out(name)
            for student in course.selected(sorted(students)):
                self._list(name, student)

    def _list(self, name: str, student: str) -> None:
        course, term = self.course, self.terms[name]
        folder, mark = course.folder("autograded", name, student), term.mark(name, student)
        found = folder.glob(f"{course.directories.notebook_id}.ipynb")
        paths = [str(path) for path in found if path.stem in term.assignment(name).with_feedback]
        if paths and mark.has_feedback:
            # nbgrader would pass over an id like `ann[2]`, as a pattern.
            self.parent.assignments[str(folder)] = paths
        elif paths:
            self.parent.log.warning("No feedback for %s: %s. %s", student, mark.status, mark.note)
            for page in course.folder("feedback", name, student).glob("*.html"):
                page.unlink()  # or else its mark would be released

    def from_filename(
        self, filename: str, resources: Any = None, **_: Any
    ) -> tuple[NotebookNode, Any]:
        name, student = (resources["nbgrader"][key] for key in ("assignment", "student"))
        # For such an id, nbgrader's list of files to ignore fails too, and hidden tests get copied.
        folder = self.course.folder("feedback", name, student)
        for copied in [folder / RESULT_FILE, *folder.glob("*.ipynb")]:
            copied.unlink(missing_ok=True)
        term = self.terms[name]
        feedback = feedback_for(term, term.mark(name, student), Path(filename).stem)
        return feedback_page(feedback), resources | {"output_extension": ".html"}  # type: ignore[return-value]
