"""Put an assignment's marks into its column of an LMS's file."""

import re
from dataclasses import dataclass, field

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..term.rules.mark import EXCUSED, Mark
from .system import Column, UploadRow
from .systems import SYSTEMS
from .tables import LmsFile, at, number


@dataclass
class Filled:
    column: str
    place: Column
    rows: list[UploadRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def fill(
    file: LmsFile,
    assignment: Assignment,
    others: list[str],
    everyone: list[Mark],
    title: str = "",
    maximum: float | None = None,
) -> Filled:
    system = SYSTEMS[file.lms]
    place = system.column(file, assignment.name, others, title)
    column, stated = place.index, place.maxima
    result = Filled(file.header[column].strip(), place)
    clear = {number(each): each for each in stated if number(each)}
    said = " and ".join(list(clear.values())[:2] or stated[:1])
    if not (maximum := maximum or number(said)):
        raise CourseError(
            f"{file.path} gives no clear maximum for {result.column!r}"
            + (f", only {said!r}" if said else "")
            + ". Give the maximum with --maximum."
        )
    decimals = re.search(r"([.,])\d+$", said)
    # Canvas reads a file with semicolons in a language that has decimal commas.
    comma = decimals[1] == "," if decimals else file.separator == ";" and file.lms == "canvas"

    pairs = list(zip(file.people, system.find(file, everyone), strict=True))
    if not any(mark and mark.attempts for _, mark in pairs):
        raise CourseError(
            f"Nobody in {file.path} has work for {assignment.name} here. A Moodle worksheet must "
            "be this assignment's own, and Canvas's anonymous ids cannot be matched to a "
            "gradebook."
        )
    for person, mark in pairs:
        who, old = f"{person.name} ({person.key})".strip(), at(person.cells, column)
        if why := system.why_left(file, person, old):
            result.notes.append(f"  {who}: {why}; left as it was.")
        elif mark is None:
            result.notes.append(f"  {who}: only in {file.path.name}; left as it was.")
        elif mark.score is None and not (mark.status == EXCUSED and system.excused):
            kept = f"the file's {old} was left" if old else "left blank"
            result.notes.append(f"  {who}: {mark.status}; {kept}. {mark.note}".rstrip())
        else:
            text = system.excused
            if mark.score is not None:
                text = f"{mark.score / (mark.most or 1) * maximum:.2f}".replace(".", ".,"[comma])
            person.cells.extend([""] * (column + 1 - len(person.cells)))
            person.cells[column] = text
            result.rows.append(UploadRow(person, text, mark))
    paired = {mark.student for _, mark in pairs if mark}
    result.notes += [
        f"  {each.who}: handed in work, but is not in {file.path.name}, or fits several of its "
        "rows."
        for each in everyone
        if each.student not in paired and each.attempts
    ]
    return result
