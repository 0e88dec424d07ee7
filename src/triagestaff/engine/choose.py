"""Which of a student's files are the assignment's notebooks. Collecting and grading both ask."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ..model.assignment import Assignment
from ..model.files import digest
from .submission import (
    NOTEBOOK_NAME,
    HandedCell,
    Unreadable,
    handed_in,
    is_notebook,
    links_in,
    read_cells,
)

RUN = re.compile(rb"""%run +(?:-\w +)*(?:\\"|')?(?:[^"'\\\n]{0,200}/)?([^"'\\/\n]{1,200}\.ipynb)""")
TraitsOf = Mapping[str, list[str]]  # each assignment's `traits`


class Another(Unreadable):
    def __init__(self, assignment: str, wanted: str) -> None:
        super().__init__(f"is the notebook of {assignment}, not of {wanted}")
        self.assignment = assignment


@dataclass(eq=False)
class Candidate:
    name: str
    read: Callable[[], bytes]
    upload: int = 0  # higher for a later upload, where an LMS tells
    answers: int = 0
    problem: str = ""
    belongs_to: str = ""  # another assignment, if that is its problem
    cells: list[HandedCell] = field(default_factory=list)

    @property
    def base(self) -> str:
        return PurePosixPath(self.name).name


def rivals_for(
    candidates: Sequence[Candidate], assignment: Assignment
) -> dict[str, list[Candidate]]:
    """For each of the assignment's notebooks, the files that could be it, by what they hold."""
    parts = assignment.parts
    if len(parts) == 1:
        helpers = _run_by_another(candidates)
        rivals = [each for each in candidates if each not in helpers]
        return {assignment.notebook_name: rivals} if rivals else {}
    found = defaultdict[str, list[Candidate]](list)
    also = defaultdict[str, list[Candidate]](list)  # where two were merged into one file
    in_all = set.intersection(*(part.traits for part in parts.values()))  # such as the header's
    for each in candidates:
        try:
            held = _traits(read_cells(each.read(), assignment.limits))
        except Unreadable as error:
            held, each.problem = set(), str(error)
        shared, named, _, name = max(
            (
                len(held & part.traits - in_all),
                len(name) if re.match(rf"{re.escape(name)}\b", each.base, re.IGNORECASE) else 0,
                -len(part.traits),
                name,
            )
            for name, part in parts.items()
        )
        if shared or named or parts[name].traits <= held:
            found[name].append(each)
        for other, part in parts.items():
            own = part.points.keys() - parts[name].traits
            also[other] += [each] if own and own <= held else []
    return {name: found[name] or also[name] for name in parts if found[name] or also[name]}


def choose_notebook(
    candidates: Sequence[Candidate], part: Assignment, traits_of: TraitsOf
) -> Candidate:
    """The latest that has answers, and otherwise the fullest. Each is told its `problem`."""

    def merit(candidate: Candidate) -> tuple[object, ...]:
        again = re.search(
            r"[-(](\d{1,3})\)?\.(ipynb|json)", candidate.base
        )  # saved or uploaded again
        copy = re.search(r"-Copy(\d{1,3})\.ipynb", candidate.base)
        # A damaged file ranks above a blank one: better no mark than a false 0.
        attempted = 2 if candidate.answers else 1 if candidate.problem else 0
        numbers = [int(found[1]) if found else 0 for found in (again, copy)]
        named = candidate.base == part.file_name
        return attempted, candidate.upload, candidate.answers, numbers[0], named, numbers[1]

    best = candidates[0]
    for candidate in candidates:
        cells = []
        try:
            cells = read_cells(candidate.read(), part.limits)
            _require_own(cells, part, traits_of)
            candidate.answers = len({*answered(cells, part), *_filled_in(cells, part)})
        except Unreadable as error:
            candidate.problem = str(error)
            candidate.belongs_to = error.assignment if isinstance(error, Another) else ""
        if candidate is best or merit(candidate) > merit(best):
            best.cells, candidate.cells, best = [], cells, candidate
    return best


def _run_by_another(notebooks: Sequence[Candidate]) -> list[Candidate]:
    """Those that are helpers, which another one loads with `%run`. Never all of them."""
    runs = {each: set(RUN.findall(each.read())) for each in notebooks if len(notebooks) > 1}
    helpers = [
        each
        for each in notebooks
        if any(each.base.encode(errors="replace") in runs[o] for o in runs if o is not each)
    ]
    return helpers if len(helpers) < len(notebooks) else []


def read_submission(
    folder: Path, assignment: Assignment, traits_of: TraitsOf
) -> tuple[dict[str, Candidate], list[str]]:
    """The file to grade for each notebook that was handed in, and notes on how it was chosen."""
    files, links = handed_in(folder, assignment.limits), links_in(folder)
    every = (Candidate(name, path.read_bytes) for name, path in files.items())
    found = [each for each in every if is_notebook(each.name, each.read)]
    rivals, parts = rivals_for(found, assignment), assignment.parts
    best = {name: choose_notebook(each, parts[name], traits_of) for name, each in rivals.items()}
    notes = [f"{name} is a symbolic link, and was not followed." for name in links[:5]]
    notes += [f"{each.name} {each.problem}." for each in found if each.problem]

    chosen = {name: each for name, each in best.items() if not each.problem}
    lacking = [name for name, part in parts.items() if part.points and name not in chosen]
    linked = any(map(NOTEBOOK_NAME.search, links))
    blank = not all(each.answers for each in chosen.values())
    if not chosen or (lacking and any(c.problem for c in found)) or (linked and (blank or lacking)):
        others = ", ".join([name for name in files if name != "timestamp.txt"][:5]) or "nothing"
        which = f" of {assignment.name}" if found else ""
        raise Unreadable(
            " ".join(notes[:5]) or f"No notebook{which} was handed in, only: {others}."
        )
    for name, each in chosen.items():
        if (readable := sum(not rival.problem for rival in rivals[name])) > 1:
            notes.append(f"Of {readable} notebooks, {each.name} was graded: none has more answers.")
        elif each.name not in (f"{name}.ipynb", f"{assignment.name}.ipynb"):
            notes.append(f"{each.name} was graded as {name}.ipynb.")
    return chosen, notes


def answered(cells: Sequence[HandedCell], assignment: Assignment) -> list[str]:
    """The exercises that these cells make an attempt at."""
    written = set().union(*(c.code.defines for c in cells if not assignment.is_stub(c.code)))
    return [name for name, exercise in assignment.exercises.items() if exercise.names & written]


def _filled_in(cells: Sequence[HandedCell], part: Assignment) -> list[str]:
    """The answer cells that are not as they were handed out, whatever they define."""
    given = {cell.source.strip() for cell in part.release.cells}
    return [
        cell.grade_id
        for cell in cells
        if cell.nbgrader.get("solution") and cell.source.strip() not in given
        if not cell.is_untouched and not part.is_stub(cell.code)
    ]


def _traits(cells: Sequence[HandedCell]) -> set[str]:
    return {
        trait
        for cell in cells
        for trait in (cell.grade_id, cell.id, digest(cell.source.strip()), *cell.code.defines)
    }


def likeliest_assignment(cells: Sequence[HandedCell], traits_of: TraitsOf) -> list[str]:
    """Several if they fit equally well, and none if the cells have nothing of any."""
    held = _traits(cells)
    fits = {name: len(held.intersection(theirs)) for name, theirs in traits_of.items()}
    return [name for name, fit in fits.items() if 0 < fit == max(fits.values())]


def _require_own(cells: list[HandedCell], part: Assignment, traits_of: TraitsOf) -> None:
    held, exercises = _traits(cells), part.exercises
    present = [bool(held & {name, *each.names}) for name, each in exercises.items()]
    same_text = 0 < len(part.texts) <= 2 * len(held & part.texts)
    shared = {other: len(held.intersection(theirs)) for other, theirs in traits_of.items()}
    shared[part.name] = len(held & (part.traits | part.names))
    likeliest = max(shared, key=lambda other: (shared[other], other == part.name))
    # The other may be a longer or an older copy of this one.
    if likeliest != part.name and not (all(present) and same_text):
        raise Another(likeliest, part.name)
    if not any(present) and not held & part.points.keys() and not same_text:
        raise Unreadable(f"holds none of the exercises of {part.name}")
