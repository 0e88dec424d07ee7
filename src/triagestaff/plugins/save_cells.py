"""The step of `nbgrader generate_assignment` that puts the cells into the gradebook."""

from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import SaveCells

from ..model.release import drop_unused_attachments
from ..model.sources import note_built
from ..term.build_notes import sync_for_build
from ..term.course import Course
from ..term.nbgrader_cells import bring_in_line, note_schemes
from ..term.sync import sync
from ..term.term import Term


class SaveChangedCells(SaveCells):
    """`SaveCells` refuses a changed set of cells, so bring the gradebook's set in line first."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> Any:
        # Here, since every course's settings name this step after those that clear the answers.
        drop_unused_attachments(nb)
        about, course = resources["nbgrader"], Course(self.parent.parent.coursedir, self.config)
        name = about["assignment"]
        with course.gradebook() as gradebook:
            for note in sync_for_build(term := Term(course, gradebook), name):
                self.parent.parent.log.warning("%s", note, extra={"for_author": True})
            bring_in_line(term, name, about["notebook"], nb.cells)
        saved = super().preprocess(nb, resources)
        note_built(
            course.folder("source", name) / f"{about['notebook']}.ipynb", course.config, nb.cells
        )
        with course.gradebook() as gradebook:
            term = Term(course, gradebook)
            note_schemes(term, term.assignment(name))
            sync(term, name)
        return saved
