"""The exporter through which `nbgrader generate_feedback` writes the feedback page."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbformat import NotebookNode

from ..model.result import RESULT_FILE
from ..pages.feedback import feedback_for, feedback_page
from ..term.course import Course
from ..term.marks import is_out_of_date


class FeedbackPage(Exporter):
    parent: Any  # nbgrader's converter

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.file_extension = ".html"
        self.course = course = Course(self.parent.coursedir, self.parent.config)
        wanted = course.directories.assignment_id
        with course.gradebook() as gradebook:
            for name in (n for n in course.assignment_names() if fnmatchcase(n, wanted)):
                assignment = course.assignment(name)
                for student in course.selected(course.students("autograded", name)):
                    folder = course.folder("autograded", name, student)
                    found = list(folder.glob(f"{course.directories.notebook_id}.ipynb"))
                    if found and is_out_of_date(course, assignment, gradebook, student):
                        self.parent.assignments.pop(str(folder), None)
                        advice = "No feedback for %s: run `course grade %s` first."
                        self.parent.log.warning(advice, student, name)
                    elif found:  # nbgrader would pass over an id like `ann[2]`, as a pattern.
                        self.parent.assignments[str(folder)] = list(map(str, found))

    def from_filename(
        self, filename: str, resources: Any = None, **_: Any
    ) -> tuple[NotebookNode, Any]:
        name, student = (resources["nbgrader"][key] for key in ("assignment", "student"))
        # For such an id, nbgrader's list of files to ignore fails too, and hidden tests get copied.
        folder = self.course.folder("feedback", name, student)
        for copied in [folder / RESULT_FILE, *folder.glob("*.ipynb")]:
            copied.unlink(missing_ok=True)
        with self.course.gradebook() as gradebook:
            feedback = feedback_for(self.course, gradebook, name, student, Path(filename).stem)
        return feedback_page(feedback), resources | {"output_extension": ".html"}  # type: ignore[return-value]
