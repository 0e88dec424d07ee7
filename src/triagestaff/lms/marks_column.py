"""Fill one column of the file that Canvas or Moodle exported, and leave all else as it was."""

import re
from dataclasses import dataclass, field

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..term.marks import Mark
from .tables import CANVAS_COLUMN, LmsFile, Person, at, number, plain


@dataclass
class Filled:
    column: str
    marks: list[Mark] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def count(self) -> int:
        return len(self.marks)


def fill(
    file: LmsFile,
    assignment: Assignment,
    others: list[str],
    everyone: list[Mark],
    title: str = "",
    maximum: float | None = None,
) -> Filled:
    if file.lms == "canvas":
        column = _canvas_column(file, assignment, others, title)
        key = file.column("ID")
        stated = [
            at(row, column)
            for row in file.body
            if not at(row, key) and re.match(r"\d", at(row, column))
        ]
    else:
        column, limit = _moodle_columns(file, title)
        stated = [at(person.cells, limit) for person in file.people]
    result, clear = Filled(file.header[column].strip()), {number(s): s for s in stated if number(s)}
    said = " and ".join(list(clear.values())[:2] or stated[:1])
    if not (maximum := maximum or number(said)):
        raise CourseError(
            f"{file.path} gives no clear maximum for {result.column!r}"
            + (f", only {said!r}" if said else "")
            + ". Give it with --maximum."
        )
    decimals = re.search(r"([.,])\d+$", said)
    comma = decimals[1] == "," if decimals else file.separator == ";"

    pairs = _pair(file, everyone)
    if not any(mark and mark.status != "missing" for _, mark in pairs):
        raise CourseError(
            f"Nobody in {file.path} has work for {assignment.name} here. A Moodle worksheet "
            "must be this assignment's own, and Canvas's anonymous ids join no gradebook."
        )
    for person, mark in pairs:
        who, old = f"{person.name} ({person.key})".strip(), at(person.cells, column)
        if old.upper() == "EX":
            result.notes.append(f"  {who}: excused, and left so.")
        elif mark is None:
            result.notes.append(f"  {who}: only in {file.path.name}; left as it was.")
        elif mark.score is None:
            kept = f"the file's {old} was left" if old else "left blank"
            result.notes.append(f"  {who}: {mark.status}; {kept}. {mark.note}".rstrip())
        elif at(person.cells, file.column("Grade can be changed")).lower() == "no":
            result.notes.append(f"  {who}: Moodle has locked this mark; left as it was.")
        else:
            text = f"{mark.score / mark.most * maximum:.2f}"
            person.cells.extend([""] * (column + 1 - len(person.cells)))
            person.cells[column] = text.replace(".", ",") if comma else text
            result.marks.append(mark)
    paired = {mark.student for _, mark in pairs if mark}
    unlisted = [s for s in everyone if s.student not in paired and s.status != "missing"]
    result.notes += [
        f"  {s.who}: handed in work, but is not in {file.path.name}." for s in unlisted
    ]
    return result


def _pair(file: LmsFile, everyone: list[Mark]) -> list[tuple[Person, Mark | None]]:
    by_id = {mark.student.lower(): mark for mark in everyone}
    by_key = {s.receipt.key: s for s in everyone if s.receipt.lms == file.lms}

    def find(person: Person) -> Mark | None:
        if file.lms == "canvas":
            logins = (
                at(person.cells, file.column(name)).lower()
                for name in ("SIS Login ID", "SIS User ID")
            )
            named = [by_id[i] for i in (person.key, *logins) if i in by_id]
            # Another system's numbers, or a folder's, may equal a different student's Canvas id.
            named = [
                s
                for s in named
                if s.receipt.lms != "moodle"
                and by_key.get(s.receipt.key) in (None, by_key.get(person.key))
            ]
            return max(named, key=lambda s: s.status != "missing", default=None)
        if found := by_key.get(person.key):
            same = (
                found.student.lower().partition("~")[0] == person.email
                if "@" in found.student and person.email
                else (
                    not person.name
                    or sorted(plain(person.name)) == sorted(plain(found.receipt.name))
                )
            )
            return found if same else None  # The same number in another assignment's worksheet.
        found = by_id.get(person.email)
        return found if found and found.receipt.lms != "moodle" else None

    return [(person, find(person)) for person in file.people]


def _canvas_column(file: LmsFile, assignment: Assignment, others: list[str], title: str) -> int:
    columns = {
        i: found
        for i, text in enumerate(file.header)
        if (found := CANVAS_COLUMN.fullmatch(text.strip()))
    }

    def naming(name: str) -> list[int]:
        """The columns whose title holds "02-knn" or, failing that, the word "knn"."""
        words = set(re.findall(r"[^\W\d_]+", name.casefold()))
        whole = [i for i, found in columns.items() if plain(name) in plain(found[1])]
        return whole or [
            i
            for i, found in columns.items()
            if words <= set(re.findall(r"[^\W_]+", found[1].casefold()))
        ]

    if title:
        fitting = [
            i
            for i, found in columns.items()
            if plain(title) in map(plain, (found[0], *found.groups()))
        ]
    else:
        fitting = naming(assignment.name)
        fitting = [i for i in fitting if plain(columns[i][1]) == plain(assignment.name)] or fitting
        if not fitting and len(columns) == 1 and not any(map(naming, others)):
            fitting = list(columns)
    if len(fitting) != 1:
        listed = ", ".join(repr(found[0]) for found in columns.values()) or "none"
        raise CourseError(
            f"Which column of {file.path} is {title or assignment.name}? Name it with --column. "
            f"Its assignments: {listed}."
        )
    return fitting[0]


def _moodle_columns(file: LmsFile, title: str) -> tuple[int, int]:
    """The columns of the grade and of its maximum, which Moodle puts side by side."""
    grade, limit = file.column(title or "Grade"), file.column("Maximum Grade")
    if grade is not None:
        return grade, grade + 1 if limit is None else limit

    def values(column: int) -> set[str]:
        return {at(person.cells, column) for person in file.people}

    fitting = [
        i - 1
        for i in range(1, len(file.header))
        if len(values(i)) == 1
        and number(*values(i))
        and all(not v or number(v) is not None for v in values(i - 1))
    ]
    if title or len(fitting) != 1:
        raise CourseError(
            f"Which column of {file.path} holds the grade? "
            f"Name it with --column: {', '.join(file.header)}."
        )
    return fitting[0], fitting[0] + 1
