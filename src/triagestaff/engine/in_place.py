"""Grade a plain nbgrader assignment: each notebook runs from the top, tests included."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from nbformat import NotebookNode, from_dict

from labcheck import lesson

from ..model.assignment import Assignment
from ..model.cells import AFTER_HIDDEN, add_tag, cell_id, is_test
from ..model.code import Code
from ..model.files import file_digest
from ..model.outline import given_statements
from ..model.result import ExerciseResult, Result
from ..sandbox.launcher import Launcher
from ..sandbox.scratch import Scratch
from ..sandbox.shell import Output
from ..sandbox.student_process import StudentProcess
from ..sandbox.watchdog import Budget, GraderFault, Stopped
from .arrange import RESTORED, arrange
from .choose import read_submission
from .job import Job, StepRequest
from .matching import Repaired
from .mishaps import imported, missing_files, missing_module
from .outputs import OutputFilter, has_error, note_output, stopped_output
from .scoring import score_outputs
from .submission import beside, merged_files

RunSteps = Callable[[StepRequest], NotebookNode]


def grade_in_place(job: Job, launcher: Launcher, run_steps: RunSteps) -> Result:
    assignment, options = job.assignment, job.options
    chosen, notes = read_submission(job.submission, assignment, options.traits_of)
    handed = beside(job.submission, assignment.limits, next(iter(chosen.values())).name)
    ours = {name: assignment.folder / name for name in assignment.released_files}
    theirs = {name: handed[name] for name in assignment.files_to_edit if name in handed}
    notebooks = {f"{name}.ipynb": job.submission / each.name for name, each in chosen.items()}
    files = merged_files(ours | theirs | notebooks, handed)

    def arranged(mended: bool) -> dict[str, Repaired]:
        return {
            name: arrange(chosen[name].cells, part, options.added_later, mended)
            for name, part in assignment.parts.items()
            if name in chosen
        }

    def graded(arrangement: dict[str, Repaired]) -> Result:
        scratch = Scratch(launcher.scratch, files)
        try:
            for name in (name for name, path in ours.items() if path.stat().st_mode & 0o100):
                (scratch.path / name).chmod(0o700)  # A test may run it as a program.
            return _Submission(job, launcher, run_steps, scratch).result(arrangement)
        finally:
            scratch.remove()

    as_handed, mended = arranged(False), arranged(True)
    differs = _code(as_handed) != _code(mended)
    result = graded(as_handed)
    if differs and result.exercises:
        result = max(result, graded(mended), key=lambda each: each.points)
    warnings = [*result.warnings, *missing_files(result.exercises)]
    if result.exercises:
        warnings += _edits_set_aside(assignment, handed)
    return replace(result, repairs=notes + result.repairs, warnings=warnings)


def _code(arrangement: dict[str, Repaired]) -> list[str]:
    cells = (cell for each in arrangement.values() for cell in each.cells)
    return [cell.source for cell in cells if cell.cell_type == "code"]


def _edits_set_aside(assignment: Assignment, handed: dict[str, Path]) -> Iterator[str]:
    for name in sorted(handed.keys() & {*assignment.released_files} - {*assignment.files_to_edit}):
        if name.endswith(".py") and file_digest(handed[name]) != file_digest(
            assignment.folder / name
        ):
            yield (
                f"Points were lost, and their {name} is not the course's, which was used. If "
                "students are meant to edit it, list it in c.Autograde.exclude_overwriting."
            )


@dataclass
class _Submission:
    """Its notebooks run one after the other in one folder, as under nbgrader."""

    job: Job
    launcher: Launcher
    run_steps: RunSteps
    scratch: Scratch
    hidden_test_ran: bool = False

    def result(self, arrangement: dict[str, Repaired]) -> Result:
        assignment, whole = self.job.assignment, Result()
        for name, part in assignment.parts.items():
            if name in arrangement:
                result = self._graded(part, arrangement[name])
            else:
                result = _not_handed_in(part)
            if len(assignment.parts) > 1:
                result.repairs = [f"{name}.ipynb: {note}" for note in result.repairs]
            whole.include(result, assignment.keys_in(name))
        return whole

    def _graded(self, part: Assignment, repaired: Repaired) -> Result:
        notebook = self._after_steps("before", part, _notebook(part, repaired.cells))
        run = _Run(self.launcher, Budget(part.limits), self.scratch)
        cells = [cell for cell in notebook.cells if _runs(cell)]
        try:
            reported = [run.cell(cell.source, not is_test(cell)) for cell in cells]
        finally:
            run.close()
        checked, errors = OutputFilter(part.limits), {}
        for cell, (outputs, error) in zip(cells, reported, strict=True):
            cell.outputs, errors[cell_id(cell)] = from_dict(checked(outputs)), error
        notebook = self._after_steps("after", part, notebook)
        self._tag_what_follows_a_hidden_test(notebook, part)

        lesson.current.given = given_statements(part)
        result = score_outputs(notebook, part, repaired, errors)
        lost = [name for name, each in result.exercises.items() if each.messages]
        if lost and run.lacked_room:
            raise GraderFault(run.lacked_room)
        result.warnings += [missing_module(name, lost) for name in run.missing if lost]
        if run.went_on:
            result.repairs = [
                *result.repairs,
                "A cell was run on past input() or Colab's own code.",
            ]
        result.libraries = imported([Code(cell.source) for cell in cells], run.missing)
        return result

    def _tag_what_follows_a_hidden_test(self, notebook: NotebookNode, part: Assignment) -> None:
        """From there on the student's code has seen that test, and any output could repeat it."""
        hidden = {test.id for test in part.tests if test.hidden}
        for cell in notebook.cells:
            self.hidden_test_ran |= cell_id(cell) in hidden
            if self.hidden_test_ran and cell.cell_type == "code":
                add_tag(cell, AFTER_HIDDEN)

    def _after_steps(self, stage: str, part: Assignment, notebook: NotebookNode) -> NotebookNode:
        if stage in self.job.own_stages:
            self.scratch.remove_links()  # The steps have the instructor's rights.
            request = StepRequest(stage, part.notebook_name, notebook, self.scratch.path)
            notebook = self.run_steps(request)
            for number, cell in enumerate(notebook.cells):
                cell.setdefault("id", f"step-cell-{number}")
        return notebook


def _runs(cell: NotebookNode) -> bool:
    skipped = "skip-execution" in cell.metadata.get("tags", []) or cell.id.startswith(RESTORED)
    return cell.cell_type == "code" and bool(cell.source.strip()) and not skipped


def _notebook(part: Assignment, cells: list[NotebookNode]) -> NotebookNode:
    notebook: NotebookNode = from_dict({**part.release, "nbformat_minor": 5, "cells": cells})
    return notebook


def _not_handed_in(part: Assignment) -> Result:
    """As under nbgrader, it earns nothing and the other notebooks count."""
    blank = arrange([], part)
    result = Result(scores=dict.fromkeys(part.points, 0.0), answers=blank.answers)
    result.untouched = [*part.exercises, *(question.id for question in part.questions)]
    result.notebooks = {part.notebook_name: _notebook(part, blank.cells)}
    result.exercises = {test.part: ExerciseResult(blank=True) for test in part.tests}
    result.absent = [part.notebook_name]
    return result


@dataclass
class _Run:
    """One notebook's process. After a crash, a new one goes through the earlier cells again."""

    launcher: Launcher
    budget: Budget
    scratch: Scratch
    missing: list[str] = field(default_factory=list)  # modules
    lacked_room: str = ""
    went_on: bool = False  # with the rest of a cell, after an error
    _process: StudentProcess | None = None
    _done: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._files_at_first = self.scratch.contents()

    def close(self) -> None:
        if self._process:
            self._process.close()
            self.lacked_room = self.lacked_room or self._process.lack_of_room()
        self._process = None

    def cell(self, source: str, may_go_on: bool) -> tuple[list[Output], Exception | None]:
        try:
            outputs, error = self._running().run(source, as_kernel=True)
        except Stopped as stop:
            self.close()
            outputs, error = [], stop
        outputs = outputs if isinstance(outputs, list) else []
        if isinstance(error, Stopped):
            self._done += Code(source).definitions
            kept = (each for each in outputs if not has_error([each]))
            return [*kept, stopped_output(str(error))], error
        self._done.append(source)
        module = getattr(error, "missing_module", "")
        if may_go_on and (module == "google" or isinstance(error, EOFError)):
            self.went_on = True  # It ran for the student, who had Colab or a keyboard.
            for statement in Code(source).statements():
                self.cell(statement, False)
        elif module not in ("", "google", *self.missing):
            self.missing.append(module)
        if error is not None and not has_error(outputs):
            outputs.append(note_output(type(error).__name__, str(error)))
        return outputs, error

    def _running(self) -> StudentProcess:
        while not self._process:
            self.budget.charge(1)  # so that even quick crashes come to an end
            self.scratch.keep_only(self._files_at_first)
            process = self._process = StudentProcess(self.launcher, self.budget, self.scratch)
            for place, source in enumerate(self._done):
                try:
                    process.run(source, as_kernel=True)
                except Stopped:
                    del self._done[place]
                    self.close()
                    break
        return self._process
