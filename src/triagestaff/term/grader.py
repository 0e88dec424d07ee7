"""Grade a class: judges work side by side, and this process alone writes the gradebook."""

from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.api import Gradebook

from ..engine.catalogue import Catalogue
from ..engine.grade import assignment_inputs, grade, inputs_of
from ..engine.job import Options
from ..engine.launch import launching
from ..engine.proof import ReferenceFails, require_reference_passes
from ..engine.submission import Unreadable
from ..model.assignment import Assignment
from ..model.cells import is_exercise, is_test, key_of
from ..model.errors import CourseError
from ..model.files import write_whole
from ..model.result import FORMAT, Result
from ..model.variants import mistakes
from ..sandbox.watchdog import GraderFault
from . import lateness
from .course import Course
from .gradebook import require_built, save_result, stored_scores
from .provenance import added_cells, changed_answers, holds
from .stock import grade_unconfined


@dataclass
class Row:
    """One student's line in a run of grading."""

    student: str
    result: Result | None = None
    fault: str = ""  # ours, in place of a result
    fresh: bool = True  # False if nothing had changed, so that the earlier result stands
    points_before: float | None = None

    @property
    def status(self) -> str:
        return self.result.status if self.result else "failed"


class Grader:
    def __init__(self, course: Course, assignment: Assignment, gradebook: Gradebook) -> None:
        self.course, self.assignment, self.gradebook = course, assignment, gradebook
        self.notes: list[str] = []  # on the assignment itself
        assignment_inputs(assignment)  # A bad limit or file is named before anybody is graded.
        mistakes(assignment)
        require_built(gradebook, assignment)

    def grade(self, students: Sequence[str], jobs: int, force: bool) -> Iterator[Row]:
        waiting = []
        for student in students:
            if not force and (result := self._standing_result(student)):
                if result.exercises and self._catalogue.explain(result):
                    result.write(self._folder("autograded", student))
                yield self._row(student, result, fresh=False)
            else:
                waiting.append(student)
        if waiting and self.assignment.has_setup:
            with launching():
                yield from self._judge_all(waiting, jobs)
        else:
            yield from map(self._grade_stock, waiting)

    def _folder(self, step: str, student: str) -> Path:
        return self.course.folder(step, self.assignment.name, student)

    def _standing_result(self, student: str) -> Result | None:
        """The earlier result, if it is whole and nothing that it depends on has changed."""
        result = Result.read(self._folder("autograded", student))
        try:
            today = result and result.format == FORMAT
            current = today and holds(result, self.course, self.assignment, self.gradebook, student)
        except OSError:
            return None
        return result if current else None

    def _row(
        self, student: str, result: Result, fresh: bool = True, before: Result | None = None
    ) -> Row:
        if not result.unreadable:
            submission = self.gradebook.find_submission(self.assignment.name, student)
            lateness.apply_late_penalty(self.course, self.gradebook, submission)
        points = before.points if before and before.scores else None
        return Row(student, replace(result, notebook=None), fresh=fresh, points_before=points)

    def _grade_stock(self, student: str) -> Row:
        before = Result.read(self._folder("autograded", student))
        result = inputs_of(self.assignment, self._folder("submitted", student))
        try:
            grade_unconfined(self.course, self.assignment, student)
            result.scores = stored_scores(self.gradebook, self.assignment.name, student)
        except Unreadable as error:
            result.unreadable = str(error)
        except CourseError as error:
            return Row(student, fault=str(error))
        result.write(self._folder("autograded", student))
        return self._row(student, result, before=before)

    @cached_property
    def _options(self) -> Options:
        added = added_cells(self.course, self.gradebook, self.assignment.name)
        solved, known = self._solved_outputs(), self._catalogue.by_exercise()
        return replace(self.course.options, added_later=added, solved_outputs=solved, known=known)

    @cached_property
    def _catalogue(self) -> Catalogue:
        return self.course.catalogue(self.assignment)

    def _solved_outputs(self) -> dict[str, Any]:
        """What the provided cells show for right answers, if solutions/ is up to date."""
        try:
            solved = Assignment(self.course.folder("solution", self.assignment.name)).cells
        except CourseError:
            return {}
        code = [cell for cell in solved if cell.cell_type == "code"]
        if [cell.source for cell in code] != [c.code.source for c in self.assignment.code_cells]:
            return {}
        provided = (cell for cell in code if not is_test(cell) and not is_exercise(cell))
        return {
            key_of(cell): cell.outputs
            for cell in provided
            if all(output.output_type != "error" for output in cell.outputs)
        }

    def _judge_all(self, students: list[str], jobs: int) -> Iterator[Row]:
        self._require_reference_passes()
        options, catalogue, queue = self._options, self._catalogue, iter(students)
        pool = ThreadPoolExecutor(jobs)  # Each thread only waits for a judge's process.
        try:
            running: dict[Future[Result], str] = {}
            while True:
                # Only a few at a time, so that memory does not grow with the class.
                for student in islice(queue, 2 * jobs - len(running)):
                    running[pool.submit(self._judge, student, options)] = student
                if not running:
                    return
                for done in wait(running, return_when=FIRST_COMPLETED).done:
                    student = running.pop(done)
                    try:
                        catalogue.explain(result := done.result())
                        yield self._save(student, result)
                    except (GraderFault, Exception) as error:
                        self.gradebook.db.rollback()
                        yield Row(student, fault=str(error).strip() or repr(error))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _judge(self, student: str, options: Options) -> Result:
        folder = self._folder("submitted", student)
        try:
            lateness.timestamp(folder)
        except Unreadable as error:
            return replace(inputs_of(self.assignment, folder), unreadable=str(error))
        return grade(self.assignment, folder, options)

    def _require_reference_passes(self) -> None:
        """If it fails a test on this machine, so would students, by our fault."""
        if self.course.is_proven(self.assignment):
            return
        try:
            self.notes = require_reference_passes(self.assignment, self.course.options)
        except ReferenceFails as failure:
            raise CourseError(
                f"The reference solution of {self.assignment.name} failed here, so nobody was "
                f"graded. Check the test, and the limits in nbgrader_config.py. It {failure}"
            ) from failure
        self.course.note_proven(self.assignment)

    def _save(self, student: str, result: Result) -> Row:
        folder, handed = self._folder("autograded", student), self._folder("submitted", student)
        before = Result.read(folder)
        if result.unreadable:  # What TAs marked earlier must still be told from what comes next.
            result.answers = before.answers if before else {}
        else:
            _warn_of_a_fall_to_zero(result, before)
            changed = changed_answers(
                result, before, self.course, self.assignment, self.gradebook, student
            )
            when = lateness.timestamp(handed)
            save_result(self.gradebook, self.assignment, student, result, changed, when)
            write_whole(
                folder / self.assignment.file_name, nbformat.v4.writes(result.notebook) + "\n"
            )
            for name in lateness.EXCHANGE_FILES:
                if (handed / name).is_file() and not (handed / name).is_symlink():
                    write_whole(folder / name, (handed / name).read_bytes())
        result.write(folder)  # Last: if we are killed before this, the student is graded again.
        return self._row(student, result, before=before)


def _warn_of_a_fall_to_zero(result: Result, before: Result | None) -> None:
    """nbgrader's exchange, or a copy by hand, overwrites the earlier upload."""
    start = "This upload is blank, and the one before it earned"
    if (
        result.warnings
        or result.points
        or not before
        or any(e.messages for e in result.exercises.values())
    ):
        return
    if before.points and before.submission != result.submission:
        mend = "If that is a slip, ask for the notebook again."
        result.warnings.append(f"{start} {before.points:g} automatic points. {mend}")
    elif before.submission == result.submission:
        result.warnings += [text for text in before.warnings if text.startswith(start)]
