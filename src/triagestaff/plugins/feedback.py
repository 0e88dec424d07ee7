"""The exporter through which `nbgrader generate_feedback` writes the feedback page."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbconvert.exporters import Exporter
from nbformat import NotebookNode

from ..model.result import RESULT_FILE
from ..pages.feedback import feedback_for, feedback_page
from ..term.course import Course
from ..term.marks import NOT_GRADED, Mark
from ..term.roster import left_out
from ..term.term import Term


class FeedbackPage(Exporter):
    parent: Any  # nbgrader's converter

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.file_extension = ".html"
        self.course = course = Course(self.parent.coursedir, self.parent.config)
        wanted = course.directories.assignment_id
        self.marks: dict[tuple[str, str], Mark] = {}
        with course.gradebook() as gradebook:
            term = Term(course, gradebook)
            for name in (n for n in course.assignment_names() if fnmatchcase(n, wanted)):
                passed_over = left_out(gradebook, name)
                for mark in term.marks(name, course.selected(course.students("autograded", name))):
                    self.marks[name, mark.student] = mark
                    folder = course.folder("autograded", name, mark.student)
                    found = list(folder.glob(f"{course.directories.notebook_id}.ipynb"))
                    found = [
                        path for path in found if path.stem in term.assignment(name).with_feedback
                    ]
                    self.parent.assignments.pop(str(folder), None)
                    if not found or mark.student in passed_over:
                        continue
                    if mark.status == NOT_GRADED or not mark.attempt:
                        advice = "No feedback for %s: run `course grade %s` first."
                        self.parent.log.warning(advice, mark.student, name)
                    else:  # nbgrader would pass over an id like `ann[2]`, as a pattern.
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
            feedback = feedback_for(
                self.course,
                gradebook,
                name,
                student,
                Path(filename).stem,
                self.marks[name, student],
            )
        return feedback_page(feedback), resources | {"output_extension": ".html"}  # type: ignore[return-value]
