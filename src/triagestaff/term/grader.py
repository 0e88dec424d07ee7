"""Grade a class: judges work side by side, and this process alone writes the gradebook."""

import json
import pickle
import platform
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.api import Gradebook

from ..engine.catalogue import Behaviours
from ..engine.findings import findings
from ..engine.submission import Unreadable, submission_digest
from ..engine.verdict import Case, Verdict
from ..model.assignment import Assignment, cell_id, is_exercise, is_test
from ..model.errors import CourseError
from ..model.files import digest, libraries_digest, write_whole
from ..model.result import Record
from ..plugins.save_cells import added_since_grading
from ..sandbox.channel import Channel
from ..sandbox.confine import Protections
from ..sandbox.launcher import Launcher
from ..sandbox.watchdog import GraderFault
from . import gradebook as marks
from . import lateness
from .course import Course
from .stock import grade_unconfined


@dataclass
class Outcome:
    student: str
    status: str  # graded, repaired, unreadable, or failed if the fault is ours
    notes: list[str] = field(default_factory=list)
    fresh: bool = True  # False if nothing had changed, so that the earlier result stands
    before: float | None = None  # the automatic points
    after: float | None = None


class Grader:
    def __init__(
        self, course: Course, assignment: Assignment, gradebook: Gradebook, launcher: Launcher
    ) -> None:
        marks.require_built(gradebook, course, assignment)
        self.course, self.assignment, self.gradebook, self.launcher = (
            course,
            assignment,
            gradebook,
            launcher,
        )
        self.limits = course.limits
        self.setting = digest(libraries_digest(), self.limits)
        self.protections: Protections | None = None

    def grade(self, students: Sequence[str], jobs: int, force: bool) -> Iterator[Outcome]:
        waiting = []
        for student in students:
            if not force and (record := self._current_record(student)):
                yield self._outcome(student, record, fresh=False)
            else:
                waiting.append(student)
        if waiting and self.assignment.has_setup:
            yield from self._judge_all(waiting, jobs)
        else:
            for student in waiting:
                yield self._grade_stock(student)

    def _folder(self, step: str, student: str) -> Path:
        return self.course.folder(step, self.assignment.name, student)

    def _new_record(self, student: str) -> Record:
        submission = submission_digest(self._folder("submitted", student), self.limits)
        return Record(submission, self.assignment.tests_digest, self.setting)

    def _current_record(self, student: str) -> Record | None:
        """The earlier result, if it is whole and nothing that it depends on has changed."""
        folder = self._folder("autograded", student)
        old = Record.read(folder)
        try:
            new = old and self._new_record(student)
        except OSError:
            return None
        if not (old and new) or (old.submission, old.tests, old.grader) != (
            new.submission,
            new.tests,
            new.grader,
        ):
            return None
        stored = marks.stored_scores(self.gradebook, self.assignment.name, student)
        whole = stored == old.scores and (folder / self.assignment.file_name).exists()
        return old if whole or old.unreadable else None

    def _outcome(
        self, student: str, record: Record, fresh: bool = True, before: Record | None = None
    ) -> Outcome:
        def points(of: Record | None) -> float | None:
            return sum(filter(None, of.scores.values())) if of and of.scores else None

        if not record.unreadable:
            submission = self.gradebook.find_submission(self.assignment.name, student)
            lateness.apply_late_penalty(self.course, self.gradebook, submission)
        notes = [record.unreadable] if record.unreadable else record.repairs
        after = None if record.unreadable else points(record)
        return Outcome(student, record.status, notes, fresh, points(before), after)

    def _grade_stock(self, student: str) -> Outcome:
        before, record = Record.read(self._folder("autograded", student)), self._new_record(student)
        try:
            grade_unconfined(self.course, self.assignment, student)
            record.scores = marks.stored_scores(self.gradebook, self.assignment.name, student)
        except Unreadable as error:
            record.unreadable = str(error)
        except CourseError as error:
            return Outcome(student, "failed", [str(error)])
        record.write(self._folder("autograded", student))
        return self._outcome(student, record, before=before)

    @cached_property
    def _case(self) -> Case:
        course, assignment = self.course, self.assignment
        release = course.folder("release", assignment.name)
        return Case(
            assignment,
            nbformat.read(release / assignment.file_name, as_version=4),
            release,
            course.exercises_of(),
            self.limits,
            added_since_grading(course, assignment.name),
            self._solved_outputs(),
        )

    def _solved_outputs(self) -> dict[str, Any]:
        """What the provided cells show for right answers, if solutions/ is up to date."""
        try:
            solved = Assignment(self.course.folder("solution", self.assignment.name)).cells
        except CourseError:
            return {}
        code, ours = (
            [c for c in cells if c.cell_type == "code"] for cells in (solved, self.assignment.cells)
        )
        if [cell.source for cell in code] != [cell.source for cell in ours]:
            return {}
        provided = (cell for cell in code if not is_test(cell) and not is_exercise(cell))
        return {
            c.id: c.outputs for c in provided if all(o.output_type != "error" for o in c.outputs)
        }

    def _judge_all(self, students: list[str], jobs: int) -> Iterator[Outcome]:
        case, queue = self._case, iter(students)
        self.launcher.prepare(self.course.secrets(), self.limits.sandbox)
        pool = ThreadPoolExecutor(jobs)  # Each thread only waits for a judge's process.
        try:
            rehearsal = pool.submit(self._rehearse, case)
            running: dict[Future[tuple[Record, Verdict | None]], str] = {}
            behaviours = None
            while True:
                # Only a few at a time, so that memory does not grow with the class.
                for student in islice(queue, 2 * jobs - len(running)):
                    running[pool.submit(self._judge, case, student)] = student
                if not running:
                    return
                behaviours = behaviours or Behaviours.of(self.course, self.assignment)
                rehearsal.result()
                for done in wait(running, return_when=FIRST_COMPLETED).done:
                    student = running.pop(done)
                    try:
                        yield self._save(student, *done.result(), behaviours)
                    except (GraderFault, Exception) as error:
                        self.gradebook.db.rollback()
                        yield Outcome(student, "failed", [str(error).strip() or repr(error)])
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _ask_judge(self, case: Case) -> Verdict:
        try:
            connection, _ = self.launcher.start("judge")
            with connection:
                channel = Channel(connection)
                channel.send(pickle.dumps(case))
                answer: Verdict | BaseException = pickle.loads(channel.receive())
        except (EOFError, OSError) as error:
            raise GraderFault("The grading process ended before it had a result.") from error
        if isinstance(answer, BaseException):
            raise answer
        self.protections = answer.protections
        return answer

    def _judge(self, case: Case, student: str) -> tuple[Record, Verdict | None]:
        record = self._new_record(student)
        try:
            lateness.timestamp(self._folder("submitted", student))
            return record, self._ask_judge(
                replace(case, submission=self._folder("submitted", student))
            )
        except Unreadable as error:
            return replace(record, unreadable=str(error)), None

    def _rehearse(self, case: Case) -> None:
        """Grade the reference first. If it loses a point, so would students, by our fault."""
        passed = (
            self.course.workspace
            / "rehearsed"
            / digest(self.assignment.tests_digest, self.setting, platform.release())
        )
        if passed.exists():
            return
        with tempfile.TemporaryDirectory(dir=self.launcher.scratch) as folder:
            cells = [
                cell for cell in self.assignment.cells if cell_id(cell) in self.assignment.exercises
            ]
            Path(folder, self.assignment.file_name).write_text(json.dumps({"cells": cells}))
            try:
                verdict = self._ask_judge(replace(case, submission=Path(folder), pictures=False))
                problems = [
                    f"{name}: {test.message}" for name, test in verdict.tests.items() if test.failed
                ]
            except (GraderFault, Unreadable) as error:
                problems = [str(error)]
        if problems:
            raise CourseError(
                f"The reference solution of {self.assignment.name} does not pass here, so nobody "
                f"was graded. Check the test, and the limits in nbgrader_config.py.\n{problems[0]}"
            )
        write_whole(passed, "")

    def _save(
        self, student: str, record: Record, verdict: Verdict | None, behaviours: Behaviours
    ) -> Outcome:
        folder = self._folder("autograded", student)
        before = Record.read(folder)
        if verdict is None:  # What TAs marked earlier must still be told from what comes next.
            record.answers = before.answers if before else {}
        else:
            own = {
                *self.assignment.exercises,
                *(question.id for question in self.assignment.questions),
            }
            record.answers = {
                cell_id(cell): digest(cell.source.strip(), cell.get("attachments"))
                for cell in verdict.cells
                if cell_id(cell) in own
            }
            changed = {
                n
                for n, text in record.answers.items()
                if not before or before.answers.get(n) != text
            }
            record.repairs, record.findings = verdict.repairs, findings(verdict, behaviours)
            notebook = nbformat.from_dict({**self._case.release, "cells": verdict.cells})
            text = nbformat.v4.writes(notebook) + "\n"
            handed_in_at = lateness.timestamp(self._folder("submitted", student))
            marks.save_marks(
                self.gradebook, self.assignment, student, verdict.cells, changed, handed_in_at
            )
            record.scores = marks.stored_scores(self.gradebook, self.assignment.name, student)
            write_whole(folder / self.assignment.file_name, text)
            for name in (
                lateness.TIMESTAMP_FILE,
                "submission_secret.txt",
            ):  # The exchange wants them.
                path = self._folder("submitted", student) / name
                if path.is_file() and not path.is_symlink():
                    write_whole(folder / name, path.read_bytes())
        record.write(folder)  # Last: if we are killed before this, the student is graded again.
        return self._outcome(student, record, before=before)
