"""Which of several notebooks is the student's work. Collecting and grading both ask here."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ..model.assignment import Assignment
from .submission import NOTEBOOK_NAME, HandedCell, Unreadable, handed_in, links_in, read_cells

RUN = re.compile(rb"""%run +(?:-\w +)*(?:\\"|')?(?:[^"'\\\n]{0,200}/)?([^"'\\/\n]{1,200}\.ipynb)""")


@dataclass
class Candidate:
    name: str
    read: Callable[[], bytes]
    upload: int = 0  # higher for a later upload, where an LMS tells
    answers: int = 0
    problem: str = ""
    cells: list[HandedCell] = field(default_factory=list)


def choose_notebook(
    candidates: Sequence[Candidate], assignment: Assignment, exercises_of: Mapping[str, list[str]]
) -> Candidate:
    """The latest that has answers, and otherwise the fullest. Each is told its `problem`."""

    def merit(candidate: Candidate) -> tuple[object, ...]:
        base = PurePosixPath(candidate.name).name
        again = re.search(r"[-(](\d{1,3})\)?\.ipynb", base)  # downloaded or uploaded again
        copy = re.search(r"-Copy(\d{1,3})\.ipynb", base)
        # A damaged file ranks above a blank one: better no mark than a false 0.
        attempted = 2 if candidate.answers else 1 if candidate.problem else 0
        numbers = [int(found[1]) if found else 0 for found in (again, copy)]
        named = base == assignment.file_name
        return attempted, candidate.upload, candidate.answers, numbers[0], named, numbers[1]

    best = candidates[0]
    for candidate in candidates:
        cells = []
        try:
            cells = read_cells(candidate.read(), assignment.limits)
            if assignment.has_setup:
                _require_own(cells, assignment, exercises_of)
            candidate.answers = len(answered(cells, assignment))
        except Unreadable as error:
            candidate.problem = str(error)
        if candidate is best or merit(candidate) > merit(best):
            best.cells, candidate.cells, best = [], cells, candidate
    return best


def run_by_another(notebooks: Mapping[str, Callable[[], bytes]]) -> set[str]:
    """Those that are helpers, which another one loads with `%run`. Never all of them."""
    if len(notebooks) < 2:
        return set()
    runs = {name: set(RUN.findall(read())) for name, read in notebooks.items()}
    helpers = {
        name
        for name in notebooks
        for other, bases in runs.items()
        if other != name and PurePosixPath(name).name.encode(errors="replace") in bases
    }
    return helpers if len(helpers) < len(notebooks) else set()


def read_submission(
    folder: Path, assignment: Assignment, exercises_of: Mapping[str, list[str]]
) -> tuple[Candidate, list[str]]:
    """The notebook to grade, and notes on how it was chosen."""
    files, links = handed_in(folder, assignment.limits), links_in(folder)
    notes = [f"{name} is a symbolic link, and was not followed." for name in links[:5]]
    notebooks = {name: files[name].read_bytes for name in filter(NOTEBOOK_NAME.search, files)}
    helpers = run_by_another(notebooks)
    found = [Candidate(name, read) for name, read in notebooks.items() if name not in helpers]
    best = choose_notebook(found, assignment, exercises_of) if found else None
    notes += [f"{each.name} {each.problem}." for each in found if each.problem]
    if not best or best.problem or (not best.answers and any(map(NOTEBOOK_NAME.search, links))):
        others = ", ".join(list(files)[:5]) or "nothing"
        raise Unreadable(" ".join(notes[:5]) or f"No notebook was handed in, only: {others}.")
    if (readable := sum(not each.problem for each in found)) > 1:
        notes.append(f"Of {readable} notebooks, {best.name} was graded: none has more answers.")
    elif best.name not in (assignment.file_name, f"{assignment.name}.ipynb"):
        notes.append(f"{best.name} was graded as {assignment.file_name}.")
    return best, notes


def answered(cells: Sequence[HandedCell], assignment: Assignment) -> list[str]:
    """The exercises that these cells make an attempt at."""
    written = set().union(*(c.code.defines for c in cells if not assignment.is_stub(c.code)))
    return [name for name, exercise in assignment.exercises.items() if exercise.names & written]


def _require_own(
    cells: list[HandedCell], assignment: Assignment, exercises_of: Mapping[str, list[str]]
) -> None:
    names = {name for cell in cells for name in (cell.grade_id, cell.id, *cell.code.defines)}
    shared = {other: len(names.intersection(theirs)) for other, theirs in exercises_of.items()}
    shared[assignment.name] = sum(
        bool(names & {name, *exercise.names}) for name, exercise in assignment.exercises.items()
    )
    likeliest = max(shared, key=lambda other: (shared[other], other == assignment.name))
    whole = (
        0 < len(assignment.exercises) == shared[assignment.name]
    )  # Another may be a longer copy.
    if likeliest != assignment.name and not whole:
        raise Unreadable(f"is the notebook of {likeliest}, not of {assignment.name}")
    if not shared[likeliest] and not names & assignment.points.keys():
        raise Unreadable(f"holds none of the exercises of {assignment.name}")
