"""The autograder's program. It starts in /autograder. With `--check`, it grades the reference."""

import json
import os
import signal
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from traitlets.config import Config

from .. import startup  # noqa: F401
from ..engine.catalogue import Catalogue
from ..engine.grade import grade, show_confinement
from ..engine.job import Options
from ..engine.launch import launching
from ..engine.proof import require_reference_passes
from ..model.assignment import Assignment
from ..model.files import write_whole
from ..model.variants import mistakes
from ..sandbox.watchdog import GraderFault
from .autograder_settings import Settings
from .container import FIRST_USER, close_folders, memory_for_student
from .history import History, Json
from .results_json import not_graded, results_of

SPARE_SECONDS = 30  # Past its timeout, Gradescope gives 0 and shows nothing.
OUR_FAULT = (
    "This upload was not graded, through a fault of the autograder's and not of yours. It used no "
    "attempt. Upload it again, and tell your instructor if this comes back."
)


class OutOfTime(BaseException):
    pass


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    def stop(*_: object) -> None:
        raise OutOfTime

    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, max(seconds, 0.01))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def opened(root: Path, settings: Settings) -> tuple[Assignment, Options]:
    closed = close_folders(root)
    config = Config(settings.config)
    config.CourseDirectory.root = str(root / "source")
    config.Limits.update(sandbox=True, first_user=FIRST_USER)
    assignment = Assignment(root / "source" / "assignment" / settings.assignment, config)
    return assignment, Options(closed, settings.traits_of, settings.added_later, pictures=False)


def graded(root: Path, settings: Settings, history: History) -> Json:
    if settings.attempts and history.attempts >= settings.attempts:
        return not_graded(
            f"This upload was not graded: you have used all {settings.attempts} attempts.", history
        )
    assignment, options = opened(root, settings)
    allowed, limits = assignment.limits.memory_mb, assignment.limits
    limits.memory_mb = min(allowed, memory_for_student())
    listed = {f"{m.exercise}__{m.name}": m for m in mistakes(assignment) if settings.outcomes}
    known = {listed[name]: outcomes for name, outcomes in settings.outcomes.items()}
    catalogue = Catalogue(assignment, known)
    with launching(assignment.folder):
        result = grade(
            assignment, root / "submission", replace(options, known=catalogue.by_exercise())
        )
    if result.unreadable:
        return not_graded(
            f"This upload could not be read, and used no attempt. {result.unreadable}", history
        )
    catalogue.explain(result)
    print(*result.warnings, sep="\n")  # for staff
    told = " ".join(text for each in result.exercises.values() for text in each.messages.values())
    cells = (cell for notebook in result.notebooks.values() for cell in notebook.cells)
    outputs = (out for cell in cells for out in cell.get("outputs", []))
    remarks = list(
        dict.fromkeys(
            out.evalue.replace("This cell", "One of your cells")
            for out in outputs
            if out.get("ename") == "Stopped"
        )
    )
    told += " ".join(remarks)
    if limits.memory_mb < allowed and ("MB of memory" in told or "crashed Python" in told):
        remarks.append(
            f"Your code may have run out of memory. It has {limits.memory_mb:g} MB here, and the "
            f"course allows {allowed:g}. If it needs that, ask your instructor to raise Container "
            "Specifications in the assignment's settings, and to run the autograder again."
        )
    return results_of(result, assignment, settings, history, remarks)


def run(root: Path) -> None:
    began, history = time.monotonic(), History.read(root / "submission_metadata.json")

    def write(results: Json) -> None:
        results["execution_time"] = round(time.monotonic() - began)
        write_whole(root / "results" / "results.json", json.dumps(results))

    write(not_graded(OUR_FAULT, history))  # in case we are killed
    settings = Settings.read(root / "source")
    try:
        with time_limit(60 * settings.minutes - SPARE_SECONDS):
            results = graded(root, settings, history)
    except OutOfTime:
        results = not_graded(
            "This upload was not graded, and used no attempt: it did not finish in "
            f"{settings.minutes:g} minutes. Look for an endless loop or a very slow cell. If it "
            "has neither, ask your instructor to raise Autograder Timeout.",
            history,
        )
    except (GraderFault, Exception):
        traceback.print_exc()
        return
    write(results)


if __name__ == "__main__":
    os.umask(0o077)
    if sys.argv[1:] == ["--check"]:
        with launching():
            to_grade = opened(Path.cwd(), Settings.read(Path("source")))
            show_confinement(*to_grade)
            require_reference_passes(*to_grade)
        print("The reference solution passes.")
    else:
        run(Path.cwd())
