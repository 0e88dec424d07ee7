"""`course extend`, `drop`, `excuse` and `attempts`: decisions about one student."""

from difflib import get_close_matches
from typing import Any

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..model.files import write_whole
from .attempts import attempts_in
from .course import Course
from .roster import EVERY
from .term import Term
from .times import TIMESTAMP_FILE, read_time, shown, timestamp_text


def find_student(term: Term, typed: str, in_advance: bool = False) -> tuple[str, str]:
    """Their id, from it or their email address in any letter case, and a warning if it is new."""
    decided = (s for s, own in term.arranged.items() if own != type(own)())
    with_work = (
        s for n in term.course.assignment_names() for s in term.course.students("submitted", n)
    )
    on_roster, typed = {*term.people, *with_work}, typed.strip()
    known = on_roster.union(decided)
    fitting = [s for s in known if s.casefold() == typed.casefold()]
    fitting = fitting or [
        s for s, p in term.people.items() if (p.email or "").casefold() == typed.casefold()
    ]
    if typed not in known and len(fitting) > 1:
        raise CourseError(f"{typed!r} could be any of {', '.join(sorted(fitting))}.")
    student = typed if typed in known or not fitting else fitting[0]
    if student in on_roster:
        return student, ""
    named = [
        s
        for s, p in term.people.items()
        if typed.casefold() in f"{p.first_name or ''} {p.last_name or ''}".casefold()
    ]
    close = named[:3] or get_close_matches(typed, sorted(on_roster), 3)
    said = (
        f"Nobody on the roster has the id {typed!r}."
        + f" Did you mean {' or '.join(close)}?" * bool(close)
    )
    if student not in known and (not in_advance or not 0 < len(typed) <= 128):
        raise CourseError(said)
    return student, f"\n{said} This is kept, in case they join."


def extend(
    course: Course,
    assignment: Assignment | None,
    student: str,
    hours: float,
    days: int = 0,
    until: str = "",
) -> str:
    """With no assignment it is for all of them. With no time it is withdrawn."""
    if until and (hours or days or not assignment):
        raise CourseError(
            "--until is for one assignment, and takes the place of --days and --hours."
        )
    with course.gradebook() as gradebook:
        term = Term(course, gradebook)
        student, warning = find_student(term, student, in_advance=True)
        term, names = term.for_one(student), course.assignment_names()
        arranged, key = term.arranged[student], assignment.name if assignment else EVERY
        by: dict[str, Any] = {"days": days, "hours": hours} if days or hours else {}
        if until:
            by = {"until": str(when := read_time(until, term.policy.zone))}
            if (usual := term.due_dates.get(key)) and when <= usual:
                raise CourseError(
                    f"That is not after the due date, {shown(usual, term.policy.zone)}."
                )
        if arranged.extensions is None:  # Take over those that were given through nbgrader.
            given = ((name, term.stored(name).get(student)) for name in names)
            arranged.extensions = {
                name: {"hours": stored.extension.total_seconds() / 3600}
                for name, stored in given
                if stored and stored.extension
            }
        arranged.extensions = {k: v for k, v in (arranged.extensions | {key: by}).items() if v}
        arranged.save(gradebook, student)
        lines = []
        for name in [key] if assignment else names:
            if due := term.mark(name, student).deadline.due:
                lines.append(f"{student}: {name} is due on {shown(due, term.policy.zone)}.")
    if not lines:
        lines.append(f"{student}: noted. It will count once course.toml gives a due date.")
    return "\n".join(lines) + warning * bool(by)


def drop(course: Course, student: str, undo: bool = False) -> str:
    with course.gradebook() as gradebook:
        term = Term(course, gradebook)
        student, _ = find_student(term, student)
        term.arranged[student].dropped = not undo
        term.arranged[student].save(gradebook, student)
    if undo:
        return (
            f"{student} is back in the class. `course status {student}` shows what is left to do."
        )
    return (
        f"{student} is dropped from grading, marking, exports and totals. Nothing was deleted, and "
        f"`course drop {student} --undo` brings them back."
    )


def excuse(course: Course, assignment: Assignment, student: str, undo: bool = False) -> str:
    with course.gradebook() as gradebook:
        term = Term(course, gradebook)
        student, warning = find_student(term, student, in_advance=not undo)
        arranged, name = term.arranged[student], assignment.name
        if undo and name not in arranged.excused:
            return f"{student} was not excused from {name}."
        arranged.excused = [other for other in arranged.excused if other != name] + [name] * (
            not undo
        )
        arranged.save(gradebook, student)
    if undo:
        return f"{student}: {name} counts again."
    return (
        f"{student} is excused from {name}. It gets no mark, and is left out of the total.{warning}"
    )


def change_attempts(
    term: Term, name: str, student: str, choose: str, when: str, number: int
) -> None:
    """`when` is for the attempt of that number, or else for the latest."""
    attempts = attempts_in(term.course.folder("submitted", name, student))
    if not attempts:
        raise CourseError(f"{student} has handed in nothing for {name}.")
    by_number = {str(each.number): each for each in attempts}
    for typed in (choose.lower().removeprefix("auto"), str(number or "")):
        if typed and typed not in by_number:
            raise CourseError(
                f"There is no attempt {typed}. {student} has: {', '.join(sorted(by_number))}."
            )
    if when:
        folder = by_number.get(str(number), attempts[-1]).folder
        write_whole(folder / TIMESTAMP_FILE, timestamp_text(read_time(when, term.policy.zone)))
    if choose:
        term.arranged[student].chosen.pop(name, None)
        if choose in by_number:
            term.arranged[student].chosen[name] = int(choose)
        term.arranged[student].save(term.gradebook, student)
