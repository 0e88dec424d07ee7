"""Grade a class: judges work side by side, and this process alone records their results."""

import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import nbformat

from ..engine.catalogue import Catalogue
from ..engine.grade import assignment_inputs, grade, inputs_of, show_confinement
from ..engine.launch import launching
from ..engine.proof import ReferenceFails
from ..engine.submission import Unreadable
from ..model.assignment import Assignment
from ..model.cells import is_exercise, is_test, key_of
from ..model.errors import CourseError
from ..model.files import write_whole
from ..model.own_steps import StepFailed, hook_of, run_hook, run_steps
from ..model.result import Result
from ..model.variants import mistakes
from ..sandbox.watchdog import GraderFault
from .attempt_folders import add_dated, attempts_in, guard_against_overwriting
from .exchange import Exchange, ExchangeUpload
from .facts import Graded, of_kind
from .graded_fact import as_fact
from .ledger import append
from .rules.records import Folder
from .sync import record, sync
from .term import Term
from .timestamps import EXCHANGE_FILES, timestamp


@dataclass
class StudentRun:
    """One student's line in a run of grading."""

    student: str
    points_before: float | None
    waiting: list[Folder]  # the attempts that are still to grade
    results: list[Graded] = field(default_factory=list)  # that this run made
    fault: str = ""  # ours, in place of a result


class Grader:
    def __init__(self, term: Term, assignment: Assignment) -> None:
        self.term, self.course, self.assignment, self.name = (
            term,
            term.course,
            assignment,
            assignment.name,
        )
        self.notes: list[str] = []  # on the assignment itself
        self.confined_by: list[str] | None = None  # None until a student's code has to run
        assignment_inputs(assignment)  # A bad limit or file is named before anybody is graded.
        mistakes(assignment)
        term.require_built(self.name)

    def grade(self, students: Sequence[str], jobs: int, force: bool) -> Iterator[StudentRun]:
        uploads = defaultdict[str, list[ExchangeUpload]](list)
        for upload in Exchange(self.course).uploads(self.name):
            uploads[upload.student].append(upload)
        for student in (each for main in students for each in self.term.people.ids(main)):
            self._keep_earlier_uploads(student, uploads[student])
        self.term = sync(self.term, self.name)
        rows = [self._row(student, force) for student in students]
        yield from (row for row in rows if not row.waiting)
        if waiting := [row for row in rows if row.waiting]:
            with launching():
                yield from self._judge_all(waiting, jobs)

    def _keep_earlier_uploads(self, student: str, uploads: Sequence[ExchangeUpload]) -> None:
        """`nbgrader collect` brings only the last one, and only warns of one that is forged."""
        folder, limits = self.course.folder("submitted", self.name, student), self.course.limits
        guard_against_overwriting(folder, limits)
        known = attempts_in(folder) if uploads else []
        last, times = known and known[-1].latest and known[-1].at, {each.at for each in known}
        for upload in uploads:
            is_own = Exchange(self.course).vouches_for(upload, self.term.gradebook)
            if is_own and last and upload.time < last and upload.time not in times:
                with suppress(Unreadable):
                    add_dated(folder, upload.files(limits), upload.time)

    def _row(self, student: str, force: bool) -> StudentRun:
        mark = self.term.rules.own(self.name, student)
        folders = {
            (a.folder.student, a.folder.files): a.folder
            for a in mark.may_count
            if not a.was_refused
        }
        waiting = [f for f in folders.values() if not f.gone and (force or not self._stands(f))]
        return StudentRun(student, mark.work.graded.points if mark.work else None, waiting)

    def _stands(self, folder: Folder) -> bool:
        """Whether the earlier result is whole, and nothing that it depends on has changed."""
        if folder.files not in self.term.record(self.name, folder.student).current:
            return False
        facts = self.term.rules.facts(self.name, folder.student)
        found = [
            g
            for g in of_kind(Graded, facts)
            if (g.student, g.files) == (folder.student, folder.files)
        ]
        result = Result.read(place := self._place(folder))
        if not found or not found[-1].grader or found[-1].unfinished or not result:
            return False
        if result.exercises and self._catalogue.explain(result):  # A new sentence needs no regrade.
            result.write(place)
            record(self.term, as_fact(result, self.name, folder.student))
        return bool(result.unreadable) or any(place.glob("*.ipynb"))

    def _place(self, folder: Folder) -> Path:
        return self.course.result_folder(self.name, folder.student, folder.files)

    @cached_property
    def _catalogue(self) -> Catalogue:
        return self.course.catalogue(self.assignment)

    def _solved_outputs(self) -> dict[str, Any]:
        """What the provided cells show for right answers, if solutions/ is up to date."""
        try:
            solved = Assignment(self.course.folder("solution", self.name)).cells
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

    def prepare(self) -> None:
        """Once, before any student's code runs."""
        self.confined_by = show_confinement(self.assignment, self.course.options)
        try:
            self.notes = self.course.prove(self.assignment)
        except ReferenceFails as failure:
            raise CourseError(
                f"The reference solution of {self.name} failed here, so nobody was "
                f"graded. Check the test, and the limits in nbgrader_config.py. It {failure}"
            ) from failure
        self._options = replace(
            self.course.options,
            added_later=self.term.added_cells(self.name),
            solved_outputs=self._solved_outputs(),
            known=self._catalogue.by_exercise(),
        )

    def _judge_all(self, waiting: list[StudentRun], jobs: int) -> Iterator[StudentRun]:
        self.prepare()
        queue = iter([(row, folder) for row in waiting for folder in row.waiting])
        pool = ThreadPoolExecutor(jobs)  # Each thread only waits for a judge's process.
        try:
            running: dict[Future[Result], tuple[StudentRun, Folder]] = {}
            while True:
                # Only a few at a time, so that memory does not grow with the class.
                for row, folder in islice(queue, 2 * jobs - len(running)):
                    running[pool.submit(self.judge, folder, row.student)] = row, folder
                if not running:
                    return
                for done in wait(running, return_when=FIRST_COMPLETED).done:
                    row, folder = running.pop(done)
                    row.waiting.remove(folder)
                    try:
                        self.store(row, folder, done.result())
                    except StepFailed as failure:
                        row.fault = f"{failure} The mark is held back."
                    except (GraderFault, Exception) as error:
                        self.term.gradebook.db.rollback()
                        row.fault = (
                            f"{str(error).strip() or repr(error)} Any earlier result was kept."
                        )
                    if not row.waiting:
                        yield row
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _handed(self, folder: Folder) -> Path:
        return self.course.attempt_folder(self.name, folder)

    def judge(self, folder: Folder, student: str) -> Result:
        """It touches no gradebook, so any thread can call it."""
        handed = self._handed(folder)
        run_hook("pre_convert_hook", self.course.config, self.name, student, handed)
        try:
            timestamp(handed)
        except Unreadable as error:
            return replace(inputs_of(self.assignment, handed), unreadable=str(error))
        return grade(self.assignment, handed, replace(self._options, student=student))

    def store(self, row: StudentRun, folder: Folder, result: Result) -> None:
        self._catalogue.explain(result)
        row.results.append(self._save(folder, result))
        if not row.waiting:
            self._finish(row)

    def _save(self, folder: Folder, result: Result) -> Graded:
        """The fact comes last: if we are killed before it, the attempt is graded again."""
        place, handed = (
            self.course.result_folder(self.name, folder.student, result.submission),
            self._handed(folder),
        )
        shutil.rmtree(place, ignore_errors=True)
        for name, notebook in result.notebooks.items():
            write_whole(place / f"{name}.ipynb", nbformat.v4.writes(notebook) + "\n")
        for path in (handed / name for name in EXCHANGE_FILES if result.notebooks):
            if path.is_file() and not path.is_symlink():
                write_whole(place / path.name, path.read_bytes())
        result.write(place)
        more = self.assignment.own_steps.stored or hook_of("post_convert_hook", self.course.config)
        fact = replace(
            as_fact(result, self.name, folder.student),
            unfinished=bool(more and not result.unreadable),
        )
        if more or self.term.submission(self.name, self.term.people.main(folder.student)):
            record(self.term, fact, alone=True)
        else:  # No TA can have marked it, so nbgrader's rows can wait for the end of the run.
            append(self.term.gradebook, [fact])
            self.term.gradebook.db.commit()
        return fact

    def _finish(self, row: StudentRun) -> None:
        """The instructor's own steps that follow the storing of a mark, and their hook."""
        if not (unfinished := [each for each in row.results if each.unfinished]):
            return
        term, assignment = self.term.again(few=True), self.assignment
        if work := term.rules.own(self.name, row.student).work:
            if assignment.own_steps.stored:
                scores = self._run_stored_steps(row.student, work.graded)
                others = [each for each in unfinished if each.files != work.graded.files]
                unfinished = [*others, replace(work.graded, scores=scores, at=None)]
            handed = self._handed(work.attempt.folder)
            run_hook("post_convert_hook", self.course.config, self.name, row.student, handed)
        record(term, *(replace(each, unfinished=False) for each in unfinished), alone=True)

    def _run_stored_steps(self, student: str, graded: Graded) -> dict[str, float | None]:
        """They open the gradebook by themselves, and may set automatic scores there."""
        assignment, place = self.assignment, self.course.graded_folder(graded)
        for name in assignment.notebooks:
            about = {"assignment": self.name, "notebook": name, "student": student}
            notebook = nbformat.v4.reads((place / f"{name}.ipynb").read_text("utf-8"))
            folder = self.course.folder("autograded", self.name, student)
            notebook = run_steps(
                assignment.own_steps.stored, assignment.config, notebook, folder, about
            )
            write_whole(place / f"{name}.ipynb", nbformat.v4.writes(notebook) + "\n")
        scores = self.term.rows(self.name).automatic_scores(student)
        if result := Result.read(place):
            replace(result, scores=scores).write(place)
        return scores
