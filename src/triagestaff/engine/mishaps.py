"""Lost points that look like an accident. The instructor is told, with the way to mend each."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ..model.assignment import Assignment
from ..model.code import Code
from ..model.result import IN_EARLIER_UPLOAD, ExerciseResult
from .choose import answered
from .matching import Repaired
from .runner import TestResult
from .schedule import Schedule
from .submission import RECOVERED, HandedCell, Unreadable, earlier_notebooks, read_cells

MOST_LOOKED_AT, MOST_LIBRARIES = 20, 100
NO_FILE = re.compile(r"(?:FileNotFoundError: |OSError: (?=Cannot save)|: (?=File `))(.{1,200})")
RAISED = re.compile(r"Error|Exception|has no value")


def work_elsewhere(
    assignment: Assignment, folder: Path, files: Mapping[str, Path], blank: list[str]
) -> Iterator[str]:
    """Exercises that are blank in the notebook, and answered in a script or an earlier upload."""
    limits = assignment.limits
    scripts = [path for name, path in files.items() if name.endswith(".py")]
    earlier = earlier_notebooks(folder) if blank else []
    for path in [*scripts[:MOST_LOOKED_AT], *earlier[:MOST_LOOKED_AT]] if blank else []:
        try:
            if path in earlier:
                cells = read_cells(path.read_bytes()[: int(limits.submission_mb * 2**20)], limits)
            else:
                text = path.read_text("utf-8", "replace")[: limits.source_characters]
                cells = [HandedCell("code", statement) for statement in Code(text).statements()]
        except Unreadable:
            continue
        if found := [name for name in answered(cells, assignment) if name in blank]:
            name, listed = Path(os.path.relpath(path, folder)).as_posix(), ", ".join(found)
            if path in earlier:
                where, mend = f"{IN_EARLIER_UPLOAD}, {name},", "copy it"
            else:
                where, mend = name, "paste it into a copy of the notebook, and save that"
            yield (
                f"Left blank, though {where} has answers: {listed}. If that should count, {mend} "
                f"as {RECOVERED} in the student's folder in submitted/, and grade again."
            )


def another_scale(notebook: Repaired, tests: Mapping[str, TestResult]) -> Iterator[str]:
    """A student stops improving an open-ended answer by the points that their notebook promises."""
    for name, cell in notebook.handed:
        test, told = tests.get(name), cell.nbgrader.get("points")
        if not (test and test.score and test.lost):
            continue
        if isinstance(told, int | float) and told != test.most:
            yield (
                f"Their notebook is from a version in which {name} had other points than the "
                f"{test.most:g} that it has now, so they may have worked to another scale. To mark "
                "on that scale, put that version back into source/, build, and grade again."
            )
            return


def missing_files(exercises: Mapping[str, ExerciseResult]) -> Iterator[str]:
    for name, result in exercises.items():
        if found := NO_FILE.search("\n".join(result.messages.values())):
            said = found[1].rstrip(".")
            yield (
                f"Points were lost because a file is missing, in {name}: {said}. Ask the student "
                "for it, put it beside the notebook in submitted/, and grade again."
            )


def missing_libraries(
    assignment: Assignment,
    plan: Schedule,
    missing: Mapping[str, set[str]],
    exercises: Mapping[str, ExerciseResult],
) -> Iterator[str]:
    for module, undefined in list(missing.items())[:MOST_LOOKED_AT]:
        hurt = [
            name
            for name, result in exercises.items()
            if name in assignment.exercises and any(map(RAISED.search, result.messages.values()))
            # `from module import *` leaves no names to go by.
            if not undefined or plan.reached_from(assignment.exercises[name].names) & undefined
        ]
        if hurt and module != "google":  # Colab's own, which no answer can need
            yield missing_module(module, hurt)


def missing_module(module: str, exercises: list[str]) -> str:
    return (
        f"Points were lost without the module {module}, in {', '.join(exercises)}. If it is a "
        "library that you allow, install it and grade again. If it is the student's own file, ask "
        "for it."
    )


def imported(code: Iterable[Code], missing: Iterable[str]) -> dict[str, str]:
    """What the student's code imports or tried to, so that installing it brings a regrade."""
    found = sorted({module.partition(".")[0] for each in code for module in each.modules})
    return dict.fromkeys([*missing, *found][:MOST_LIBRARIES], "")
