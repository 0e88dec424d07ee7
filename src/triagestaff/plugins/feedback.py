"""The feedback page, and the exporter through which `nbgrader generate_feedback` writes it."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import Exporter
from nbformat import NotebookNode
from nbgrader.api import Gradebook

from ..model.result import RECORD_FILE, Record
from ..pages import render
from ..pages.feedback import Sheet, make_sheet
from ..term.course import Course
from ..term.lateness import apply_late_penalty


def sheet_for(
    course: Course, gradebook: Gradebook, assignment: str, student: str, notebook: str
) -> Sheet:
    folder = course.folder("autograded", assignment, student)
    apply_late_penalty(course, gradebook, gradebook.find_submission(assignment, student))
    return make_sheet(
        nbformat.v4.reads((folder / f"{notebook}.ipynb").read_text("utf-8")),
        gradebook.find_submission_notebook(notebook, assignment, student),
        Record.read(folder),
    )


def feedback_page(sheet: Sheet) -> str:
    return render("feedback.html", sheet=sheet)


class FeedbackPage(Exporter):
    parent: Any  # nbgrader's converter

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.file_extension = ".html"
        self.course = course = Course(self.parent.coursedir, self.parent.config)
        # nbgrader takes a student's folder for a pattern, and so passes over an id like `ann[2]`.
        for name in course.assignment_names():
            if fnmatchcase(name, course.directories.assignment_id):
                for student in course.selected(course.students("autograded", name)):
                    folder = course.folder("autograded", name, student)
                    if found := list(folder.glob(f"{course.directories.notebook_id}.ipynb")):
                        self.parent.assignments[str(folder)] = list(map(str, found))

    def from_filename(
        self, filename: str, resources: Any = None, **_: Any
    ) -> tuple[NotebookNode, Any]:
        about = resources["nbgrader"]
        # For such an id, nbgrader's list of files to ignore fails too, and hidden tests get copied.
        folder = self.course.folder("feedback", about["assignment"], about["student"])
        for copied in [folder / RECORD_FILE, *folder.glob("*.ipynb")]:
            copied.unlink(missing_ok=True)
        with self.course.gradebook() as gradebook:
            sheet = sheet_for(
                self.course, gradebook, about["assignment"], about["student"], Path(filename).stem
            )
        return feedback_page(sheet), resources | {"output_extension": ".html"}  # type: ignore[return-value]
