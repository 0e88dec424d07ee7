"""Grade a class: judges work side by side, and this process alone writes the gradebook."""

from collections import defaultdict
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
from ..engine.grade import assignment_inputs, grade, inputs_of, show_confinement
from ..engine.job import Options
from ..engine.launch import launching
from ..engine.proof import ReferenceFails
from ..engine.submission import Unreadable
from ..model.assignment import Assignment
from ..model.cells import is_exercise, is_test, key_of
from ..model.errors import CourseError
from ..model.files import write_whole
from ..model.own_steps import StepFailed, run_hook, run_steps
from ..model.result import FORMAT, RESULT_FILE, Result
from ..model.variants import mistakes
from ..sandbox.watchdog import GraderFault
from .attempts import Attempt, add_from_exchange, guard_against_overwriting
from .course import Course
from .gradebook import make_current, require_built, stored_scores
from .provenance import added_cells, belongs_to, is_stored
from .term import Term
from .times import timestamp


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


@dataclass
class Work:
    """The attempts of one student's that may count, and those of them that are still to grade."""

    student: str
    attempts: list[Attempt]
    waiting: list[Attempt]
    before: Result | None
    fault: str = ""


class Grader:
    def __init__(self, course: Course, assignment: Assignment, gradebook: Gradebook) -> None:
        self.course, self.assignment, self.gradebook = course, assignment, gradebook
        self.notes: list[str] = []  # on the assignment itself
        self.confined_by: list[str] | None = None  # None until a student's code has to run
        assignment_inputs(assignment)  # A bad limit or file is named before anybody is graded.
        mistakes(assignment)
        require_built(gradebook, assignment)
        self.term = Term(course, gradebook, assignment)

    def grade(self, students: Sequence[str], jobs: int, force: bool) -> Iterator[Row]:
        waiting = []
        for student in students:
            if (work := self._work(student, force)).waiting:
                waiting.append(work)
            else:
                yield self._row(work, fresh=False)
        if waiting:
            with launching():
                yield from self._judge_all(waiting, jobs)

    def _work(self, student: str, force: bool) -> Work:
        name = self.assignment.name
        folder = self.course.folder("submitted", name, student)
        guard_against_overwriting(folder, self.course.limits)
        add_from_exchange(folder, self._in_exchange.get(student, []), self.course.limits)
        attempts = self.term.may_count(name, student, self.term.attempts(name, student))
        work = Work(student, attempts, [], Result.read(self._graded(student)))
        work.waiting = [each for each in attempts if force or not self._stands(work, each)]
        return work

    @cached_property
    def _in_exchange(self) -> dict[str, list[Path]]:
        """Each student's uploads, which are named `student+assignment+time+random`."""
        root, found = self.course.config.Exchange.get("root"), defaultdict[str, list[Path]](list)
        inbound = Path(root, self.course.directories.course_id, "inbound") if root else None
        for path in sorted(inbound.glob("*+*+*+*")) if inbound else []:
            student, assignment, *_ = path.name.rsplit("+", 3)
            found[student] += [path] * (assignment == self.assignment.name)
        return found

    def _graded(self, student: str) -> Path:
        return self.course.folder("autograded", self.assignment.name, student)

    def _place(self, work: Work, attempt: Attempt) -> Path:
        if len(work.attempts) == 1:
            return self._graded(work.student)
        return self.course.attempt_results(self.assignment.name, work.student, attempt.number)

    def _stands(self, work: Work, attempt: Attempt) -> bool:
        """Whether the earlier result is whole, and nothing that it depends on has changed."""
        folder, alone = self._place(work, attempt), len(work.attempts) == 1
        result = work.before if alone else Result.read(folder)
        if not result or result.format != FORMAT:
            return False
        if alone:
            stored = self.term.stored(self.assignment.name).get(work.student)
            whole = is_stored(result, self.assignment, folder, stored)
        else:
            whole = (folder / self.assignment.file_name).exists()
        try:
            digests = self.term.digests(self.assignment.name)
            if not whole or not belongs_to(result, self.assignment, attempt.folder, digests):
                return False
        except OSError:
            return False
        if result.exercises and self._catalogue.explain(result):
            result.write(folder)
        return True

    def _row(self, work: Work, fresh: bool = True) -> Row:
        if work.fault:
            return Row(work.student, fault=work.fault)
        if len(work.attempts) > 1:  # This puts the best one in the gradebook.
            self.term.for_one(work.student).mark(self.assignment.name, work.student)
        points = work.before.points if work.before and work.before.scores else None
        if not (result := Result.read(self._graded(work.student))):
            return Row(work.student, fault="Its attempts could not be compared.")
        return Row(work.student, result, fresh=fresh, points_before=points)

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

    def _judge_all(self, waiting: list[Work], jobs: int) -> Iterator[Row]:
        self.confined_by = show_confinement(self.assignment, self.course.options)
        try:
            self.notes = self.course.prove(self.assignment)
        except ReferenceFails as failure:
            raise CourseError(
                f"The reference solution of {self.assignment.name} failed here, so nobody was "
                f"graded. Check the test, and the limits in nbgrader_config.py. It {failure}"
            ) from failure
        options, catalogue = self._options, self._catalogue
        queue = iter([(work, attempt) for work in waiting for attempt in work.waiting])
        pool = ThreadPoolExecutor(jobs)  # Each thread only waits for a judge's process.
        try:
            running: dict[Future[Result], tuple[Work, Attempt]] = {}
            while True:
                # Only a few at a time, so that memory does not grow with the class.
                for work, attempt in islice(queue, 2 * jobs - len(running)):
                    theirs = replace(options, student=work.student)
                    running[pool.submit(self._judge, attempt.folder, theirs)] = work, attempt
                if not running:
                    return
                for done in wait(running, return_when=FIRST_COMPLETED).done:
                    work, attempt = running.pop(done)
                    work.waiting.remove(attempt)
                    try:
                        catalogue.explain(result := done.result())
                        self._save(work, attempt, result)
                    except (GraderFault, Exception) as error:
                        self.gradebook.db.rollback()
                        cause = str(error).strip() or repr(error)
                        work.fault = f"{cause} Any earlier result was kept."
                    if not work.waiting:
                        yield self._finished(work)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _finished(self, work: Work) -> Row:
        """With the instructor's own steps that follow the storing of a mark, and their hook."""
        row, assignment = self._row(work), self.assignment
        if not row.result or row.result.unreadable:
            return row
        self.gradebook.db.commit()  # They open the gradebook by themselves.
        places = [self._graded(work.student)]
        try:
            if assignment.own_steps.stored:
                mark = self.term.for_one(work.student).mark(assignment.name, work.student)
                places.append(self._place(work, mark.attempt or work.attempts[-1]))
                self._run_stored_steps(work.student, row.result, places)
            self._run_hook("post_convert_hook", work.student, work.attempts[-1].folder)
        except StepFailed as failure:
            for place in places:  # so that it is not exported, and is tried again
                (place / RESULT_FILE).unlink(missing_ok=True)
            return Row(work.student, fault=f"{failure} The mark is held back.")
        return row

    def _run_stored_steps(self, student: str, result: Result, places: list[Path]) -> None:
        assignment = self.assignment
        for name in assignment.notebooks:
            about = {"assignment": assignment.name, "notebook": name, "student": student}
            notebook = nbformat.v4.reads((places[0] / f"{name}.ipynb").read_text("utf-8"))
            steps, config = assignment.own_steps.stored, assignment.config
            text = nbformat.v4.writes(run_steps(steps, config, notebook, places[0], about))
            for place in places:
                write_whole(place / f"{name}.ipynb", text + "\n")
        result.scores = stored_scores(
            self.gradebook, assignment.name, student
        )  # They may set some.
        for place in places:
            result.write(place)

    def _run_hook(self, name: str, student: str, folder: Path) -> None:
        run_hook(name, self.course.config, self.assignment.name, student, folder)

    def _judge(self, folder: Path, options: Options) -> Result:
        self._run_hook("pre_convert_hook", options.student, folder)
        try:
            timestamp(folder)
        except Unreadable as error:
            return replace(inputs_of(self.assignment, folder), unreadable=str(error))
        return grade(self.assignment, folder, options)

    def _save(self, work: Work, attempt: Attempt, result: Result) -> None:
        texts = dict.fromkeys(self.assignment.notebooks, "")
        texts |= {name: nbformat.v4.writes(each) + "\n" for name, each in result.notebooks.items()}
        if len(work.attempts) > 1:
            for name, text in texts.items():
                write_whole(self._place(work, attempt) / f"{name}.ipynb", text)
            result.write(self._place(work, attempt))
            return
        if not result.unreadable and attempt.latest:
            _warn_of_a_fall_to_zero(result, work.before)
        make_current(
            self.course,
            self.gradebook,
            self.assignment,
            work.student,
            result,
            attempt.folder,
            texts,
        )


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
