"""`grade(assignment, submission)`: the one way in which anything is graded."""

import json
import pickle
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from nbformat import NotebookNode

from ..model.assignment import Assignment
from ..model.cells import cell_id
from ..model.errors import CourseError
from ..model.inputs import libraries
from ..model.own_steps import run_steps
from ..model.result import Result
from ..sandbox.channel import Channel
from ..sandbox.launcher import Launcher
from ..sandbox.probe import require_confinement
from ..sandbox.watchdog import GraderFault
from .arrange import arrange
from .job import Job, Options, StepRequest
from .launch import launching
from .repair import repair
from .submission import read_cells, submission_digest

AUTOTEST = re.compile(r"^\s*#+ *(HASHED +)?AUTOTEST +\S", re.MULTILINE)


def grade(assignment: Assignment, submission: Path, options: Options | None = None) -> Result:
    """Grade the files in a folder. Raises `GraderFault` if the fault is not the student's."""
    with launching():
        show_confinement(assignment, options := options or Options())
        return _judged(assignment, submission, options)


def show_confinement(assignment: Assignment, options: Options) -> list[str]:
    """Returns the names of its means, or raises `CourseError` if students' code could get out."""
    with _prepared(assignment, options) as launcher:
        return require_confinement(launcher, assignment.limits)


@contextmanager
def _prepared(assignment: Assignment, options: Options) -> Iterator[Launcher]:
    _require_runnable(assignment)
    with launching() as launcher:
        launcher.prepare([assignment.folder, *options.secrets], assignment.all_modules)
        yield launcher


def _judged(assignment: Assignment, submission: Path, options: Options) -> Result:
    inputs = inputs_of(assignment, submission)
    stages = [stage for stage in ("before", "after") if getattr(assignment.own_steps, stage)]
    with _prepared(assignment, options) as launcher:
        job = Job(assignment, submission.absolute(), options, launcher.hidden, stages)
        try:
            connection, _ = launcher.start("judge")
            with connection:
                channel = Channel(connection)
                channel.send(pickle.dumps(job))
                while isinstance(result := pickle.loads(channel.receive()), StepRequest):
                    channel.send(pickle.dumps(_after_own_steps(job, result)))
        except (EOFError, OSError) as error:
            raise GraderFault("The grading process ended before it had a result.") from error
    if not isinstance(result, Result):
        raise result
    return replace(
        result,
        submission=inputs.submission,
        tests=inputs.tests,
        grader=inputs.grader,
        libraries=_libraries([*inputs.libraries, *result.libraries], assignment),
    )


def _require_runnable(assignment: Assignment) -> None:
    if assignment.language != "Python":
        raise CourseError(
            f"{assignment.name} needs a kernel for {assignment.language}, and only Python can be "
            "run in confinement, so it cannot be graded here."
        )
    for test in assignment.tests:
        if AUTOTEST.search(test.source):  # As a mere comment, it would pass any answer.
            raise CourseError(
                f"The AUTOTEST lines in {test.id} have not been made into tests. Run `course build "
                f"{assignment.name}` first. They cannot be used beside a `setup` cell."
            )


def _after_own_steps(job: Job, asked: StepRequest) -> NotebookNode:
    assignment = job.assignment
    about = {"assignment": assignment.name, "notebook": asked.name, "student": job.options.student}
    steps = getattr(assignment.own_steps, asked.stage)
    return run_steps(steps, assignment.config, asked.notebook, asked.folder, about)


def grade_answers(assignment: Assignment, answers: Mapping[str, str], options: Options) -> Result:
    """Grade the release with these answers typed in. They are the author's, so need no probe."""
    with launching() as launcher, tempfile.TemporaryDirectory(dir=launcher.scratch) as folder:
        for name, part in assignment.parts.items():
            keys, cells = assignment.keys_in(name), part.release.cells
            typed = [
                {**c, "source": answers.get(keys.get(cell_id(c), ""), c.source)} for c in cells
            ]
            Path(folder, part.file_name).write_text(json.dumps({**part.release, "cells": typed}))
        return _judged(assignment, Path(folder), replace(options, pictures=False))


def answers_in(folder: Path, assignment: Assignment) -> dict[str, str]:
    """A result's digests of the answers in these notebooks, found without running them."""
    whole = Result()
    for name, part in assignment.parts.items():
        path = folder / part.file_name
        cells = read_cells(path.read_bytes(), part.limits) if path.exists() else []
        if part.has_setup:
            return repair(cells, part).answers
        whole.include(Result(answers=arrange(cells, part).answers), assignment.keys_in(name))
    return whole.answers


def assignment_inputs(assignment: Assignment) -> Result:
    """An empty result that says what any submission's would be made from."""
    used = _libraries(assignment.all_modules, assignment)
    return Result("", assignment.tests_digest, assignment.grader_digest, used)


def _libraries(modules: Iterable[str], assignment: Assignment) -> dict[str, str]:
    """The assignment's own modules come first, whatever else of that name can be imported."""
    own = {
        name.split("/")[0].removesuffix(".py") for name in assignment.files if name.endswith(".py")
    }
    return libraries(module for module in modules if module.partition(".")[0] not in own)


def inputs_of(assignment: Assignment, submission: Path) -> Result:
    files = submission_digest(submission, assignment.limits)
    return replace(assignment_inputs(assignment), submission=files)
