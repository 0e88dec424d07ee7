"""`grade(assignment, submission)`: the one way in which anything is graded."""

import json
import os
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ..model.assignment import Assignment
from ..model.cells import cell_id
from ..model.inputs import libraries
from ..model.limits import Limits
from ..model.result import Result
from ..sandbox.channel import Channel
from ..sandbox.launcher import Launcher
from ..sandbox.probe import require_confinement
from ..sandbox.watchdog import GraderFault
from .job import Job, Options
from .launch import launching
from .submission import submission_digest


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
    with launching() as launcher:
        launcher.prepare([assignment.folder, *options.secrets], assignment.all_modules)
        yield launcher


def _judged(assignment: Assignment, submission: Path, options: Options) -> Result:
    inputs = inputs_of(assignment, submission)
    with _prepared(assignment, options) as launcher:
        job = Job(assignment, submission.absolute(), options, launcher.hidden)
        try:
            connection, _ = launcher.start("judge")
            with connection:
                channel = Channel(connection)
                channel.send(pickle.dumps(job))
                result: Result | GraderFault = pickle.loads(channel.receive())
        except (EOFError, OSError) as error:
            raise GraderFault("The grading process ended before it had a result.") from error
    if isinstance(result, GraderFault):
        raise result
    return replace(
        result,
        submission=inputs.submission,
        tests=inputs.tests,
        grader=inputs.grader,
        libraries=_libraries([*inputs.libraries, *result.libraries], assignment),
    )


def grade_answers(assignment: Assignment, answers: Mapping[str, str], options: Options) -> Result:
    """Grade the release with these answers typed in. They are the author's, so need no probe."""
    cells = [
        {**cell, "source": answers.get(cell_id(cell), cell.source)}
        for cell in assignment.release.cells
    ]
    with launching() as launcher, tempfile.TemporaryDirectory(dir=launcher.scratch) as folder:
        Path(folder, assignment.file_name).write_text(json.dumps({"cells": cells}))
        return _judged(assignment, Path(folder), replace(options, pictures=False))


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


def is_current(
    result: Result,
    assignment: Assignment,
    submission: Path,
    digest_of: Callable[[Path, Limits], str] = submission_digest,
) -> bool:
    """Whether grading again would start from the same inputs. Files taken away change nothing."""
    return (
        result.tests == assignment.tests_digest
        and result.grader == assignment.grader_digest
        and result.libraries == libraries(result.libraries)
        and (
            not submission.exists() or result.submission == digest_of(submission, assignment.limits)
        )
    )


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
