"""Move work that a wrong `--match` gave to another student, with all that TAs did on it."""

import os
from collections.abc import Mapping
from dataclasses import replace

from ..engine.submission import attempts_folder
from ..model.errors import CourseError
from ..term.course import Course
from ..term.facts import Arrival, Moved, Sent, of_kind
from ..term.sync import record, sync
from ..term.term import Term


def refile(term: Term, misfiled: Mapping[str, tuple[str, str]]) -> list[tuple[str, str]]:
    """By the LMS's id: whom the work is with, and whose it is. Returns a note for each move."""
    course = term.course
    moves = {
        (name, old): new
        for key, (old, new) in misfiled.items()
        for name in term.names
        if any(
            a.key == key and a.student == old for a in of_kind(Arrival, term.rules.facts(name, old))
        )
    }
    if not moves:
        return []
    for (name, old), new in moves.items():
        if course.folder("submitted", name, new).exists() and (name, new) not in moves:
            raise CourseError(
                f"{old}'s work on {name} cannot go to {new}, who already has work there. Give a "
                "--match for that work too."
            )
        term = sync(term, name, [old])
    copies = [
        replace(fact, student=new)
        for (name, old), new in moves.items()
        for fact in term.rules.facts(name, old)
        if fact.student == old and not isinstance(fact, Sent)
    ]
    for (name, old), new in moves.items():  # in two steps, since two students may change places
        _move(course, name, old, f"{new}~moving")
    for (name, _), new in moves.items():
        _move(course, name, f"{new}~moving", new)
    record(
        term,
        *(Moved(assignment=name, student=old, to=new) for (name, old), new in moves.items()),
        *copies,
    )
    return [
        (new, f"Moved from {old}: {name}. Export it again, and check {old}'s mark in the LMS.")
        for (name, old), new in moves.items()
    ]


def _move(course: Course, name: str, old: str, new: str) -> None:
    for step in ("submitted", "autograded", "feedback"):
        source, target = (course.folder(step, name, student) for student in (old, new))
        for here, there in [(source, target), (attempts_folder(source), attempts_folder(target))]:
            if here.exists():
                os.renames(here, there)
