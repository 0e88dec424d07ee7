"""`course collect --undo`: take back the last collect. Its files are put aside, not deleted."""

import os
from pathlib import Path

from nbgrader.api import Student

from ..engine.submission import attempts_folder
from ..model.errors import CourseError
from ..model.wording import counted
from ..term.attempt_folders import attempts_in
from ..term.course import Course
from ..term.facts import Arrival, Collect, Enrolled, Listed, Undone, last_of, of_kind
from ..term.ledger import append, facts_of_work
from ..term.rules.doubts import command
from ..term.sync import sync
from ..term.term import Term
from ..term.times import shown


def undo_collect(course: Course, name: str = "", download: Path | None = None) -> list[str]:
    """The fact comes last, so that running it again after a kill finishes the same one."""
    with course.gradebook() as gradebook:
        name = _last(Term(course, gradebook), name).assignment
        with course.lock(name):
            term = sync(Term(course, gradebook), name)
            collect = _last(term, name)
            if download and download.resolve().name != collect.download:
                raise CourseError(
                    f"The last collect for {name} was of {collect.download}. Collects are taken "
                    f"back from the last one, with {command('collect', name, '--undo')}."
                )
            arrivals = [
                a
                for a in of_kind(Arrival, facts_of_work(gradebook, name))
                if a.collect == collect.id
            ]
            for arrival in reversed(arrivals):
                _put_aside(course, arrival)
            append(gradebook, [Undone(assignment=name, target=collect.id)])
            enrolled = [
                each
                for each in of_kind(Enrolled, term.of_class.facts)
                if each.collect == collect.id
            ]
            for other in [each for each in term.names if each != name and term.with_work(each)]:
                sync(term, other)  # Its roster may have joined two ids.
            term = sync(term, name)
            _unenrol(term, {student for each in enrolled for student in each.students})
            still_there = [d for mark in term.marks(name) for d in term.rules.withdrawn(mark)]
    when = f", of {shown(collect.at, term.policy.zone)}" if collect.at else ""
    students = len({each.student for each in arrivals})
    return [
        f"{name}: took back the collect of {collect.download}{when}.",
        f"  This affects {counted(students, 'student')}."
        if students
        else "  It had brought no work, and only changed the roster, its dates or its groups.",
        *(f"  {doubt.student}: {doubt}" for doubt in still_there),
        "`course status` shows what to run next.",
    ]


def _last(term: Term, name: str) -> Collect:
    facts = term.of_class.of_assignment[name] if name else term.of_class.facts
    if not (collect := last_of(Collect, facts)):
        raise CourseError(f"There is no collect to take back{f' for {name}' if name else ''}.")
    return collect


def _put_aside(course: Course, arrival: Arrival) -> None:
    folder = course.folder("submitted", arrival.assignment, arrival.student)
    aside = attempts_folder(folder) / f"taken-back-{arrival.id}"
    for attempt in (each for each in attempts_in(folder) if each.key == arrival.attempt):
        if arrival.made:
            aside.parent.mkdir(parents=True, exist_ok=True)
            attempt.folder.rename(aside)
        for file in (file for file in arrival.added if (attempt.folder / file).exists()):
            os.renames(attempt.folder / file, aside / file)
    if (left := attempts_in(folder)) and not left[-1].latest:
        next((each for each in left if each.number == arrival.after), left[-1]).folder.rename(
            folder
        )


def _unenrol(term: Term, students: set[str]) -> None:
    """Those whom only that collect had brought."""
    for each in of_kind(Listed, term.of_class.facts):
        students -= {*each.senders, *each.roster}
    for name in term.names:
        students -= {*term.with_work(name), *term.people.team_of(name)}
    rows = term.gradebook.db.query(Student).filter(
        Student.id.in_(students), ~Student.submissions.any()
    )
    rows.delete(False)
    term.gradebook.db.commit()
