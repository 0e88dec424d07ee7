"""The step of `nbgrader generate_assignment` that puts the cells into the gradebook."""

from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import SaveCells

from ..model.release import drop_unused_attachments
from ..model.sources import note_built
from ..term.cells import bring_in_line
from ..term.course import Course
from ..term.due_dates import class_due_dates
from ..term.scheme_changes import follow_schemes


class SaveChangedCells(SaveCells):
    """`SaveCells` refuses a changed set of cells, so bring the gradebook's set in line first."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> Any:
        # Here, since every course's settings name this step after those that clear the answers.
        drop_unused_attachments(nb)
        about, course = resources["nbgrader"], Course(self.parent.parent.coursedir, self.config)
        before = bring_in_line(course, about["assignment"], about["notebook"], nb.cells)
        saved = super().preprocess(nb, resources)
        source = course.folder("source", about["assignment"]) / f"{about['notebook']}.ipynb"
        note_built(source, course.config, nb.cells)
        assignment = course.assignment(about["assignment"])
        keys = assignment.keys_in(about["notebook"])
        before = {keys.get(name, name): points for name, points in before.items()}
        with course.gradebook() as gradebook:
            class_due_dates(gradebook, course.policy())
            for note in follow_schemes(gradebook, assignment, before):
                self.parent.parent.log.warning("%s", note, extra={"for_author": True})
        return saved
