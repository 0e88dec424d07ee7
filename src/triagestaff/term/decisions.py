"""What an instructor decides about one student. Each decision is a fact, and can be taken back."""

from difflib import get_close_matches

from sqlalchemy import select

from ..model.errors import CourseError
from .facts import EVERY, Chosen, Dropped, Excused, Extended, Fact, Joined, Timed, last_of
from .nbgrader_tables import STUDENTS
from .rules.doubts import command
from .sync import record
from .term import Term
from .times import as_written, read_time, shown


def find_student(term: Term, typed: str, in_advance: bool = False) -> tuple[str, str]:
    """Their id, from it or their email address in any letter case, and a warning if it is new."""
    names, typed = term.of_class.names(), typed.strip()
    with_work = (student for name in term.names for student in term.with_work(name))
    on_roster = {own for each in (*names, *with_work) for own in term.people.ids(each)}
    known = on_roster.union(term.of_class.of_person)
    fitting = [s for s in known if s.casefold() == typed.casefold()]
    emails = term.gradebook.db.connection().execute(select(STUDENTS.c.id, STUDENTS.c.email)).all()
    fitting = fitting or [s for s, email in emails if (email or "").casefold() == typed.casefold()]
    if typed not in known and len(set(map(term.people.main, fitting))) > 1:
        raise CourseError(f"{typed!r} could be any of {', '.join(sorted(fitting))}.")
    student = typed if typed in known or not fitting else min(fitting)
    if student in on_roster:
        return student, ""
    named = [s for s, name in names.items() if typed.casefold() in name.casefold()]
    said = f"Nobody on the roster has the id {typed!r}."
    if close := named[:3] or get_close_matches(typed, sorted(on_roster), 3):
        said += f" Did you mean {' or '.join(close)}?"
    elif typed in term.names:
        said += " That is an assignment's name."
    if student not in known and (not in_advance or not 0 < len(typed) <= 128):
        raise CourseError(said)
    return student, f"{said} Your decision is kept, in case they join the course later.\n"


def extend(term: Term, name: str, typed: str, hours: float, days: int = 0, until: str = "") -> str:
    """With no time it is withdrawn."""
    if until and (hours or days or name == EVERY):
        raise CourseError(
            "--until is for one assignment, and takes the place of --days and --hours."
        )
    (student, warning), zone = find_student(term, typed, in_advance=True), term.policy.zone
    if until and (usual := term.rules.due(name)) and read_time(until, zone) <= usual:
        raise CourseError(f"That is not after the due date, {shown(usual, zone)}.")
    until = until and as_written(until, zone)
    term = record(
        term, Extended(assignment=name, student=student, days=days, hours=hours, until=until)
    )
    lines = [
        f"{student}: {each} is due on {shown(due, zone)}."
        for each in (term.names if name == EVERY else [name])
        if term.rules.due(each) and (due := term.mark(each, student).deadline.due)
    ]
    said = (
        "\n".join(lines)
        or f"{student}: the extension is noted. It will count once course.toml gives a due date."
    )
    if warning and (hours or days or until):
        withdraw = command("extend", name, student, "--hours", 0)
        return f"{warning}{said}\nTo withdraw it, run {withdraw}."
    return said


def drop(term: Term, typed: str, undo: bool = False) -> str:
    student = term.people.main(find_student(term, typed)[0])
    record(term, Dropped(student=student, undo=undo))
    if undo:
        return f"{student} is back in the class. {command('status', student)} shows what is left."
    return (
        f"{student} is dropped from grading, marking, exports and totals. Nothing was deleted, and "
        f"{command('drop', student, '--undo')} brings them back."
    )


def excuse(term: Term, name: str, typed: str, undo: bool = False) -> str:
    student, warning = find_student(term, typed, in_advance=not undo)
    if undo and not term.of_class.is_excused(name, term.people.main(student)):
        return f"{student} was not excused from {name}."
    if members := term.people.members(name, student):
        raise CourseError(f"{student} is a group. Excuse its members: {', '.join(members)}.")
    record(term, Excused(assignment=name, student=student, undo=undo))
    if undo:
        return f"{student}: {name} counts again."
    return (
        f"{warning}{student} is excused from {name}. It gets no mark, and is left out of the total."
    )


def change_attempts(
    term: Term, name: str, student: str, choose: str, when: str, number: int
) -> None:
    """`when` is for the attempt of that number, or else the latest. "auto" takes either back."""
    attempts = [each for each in term.rules.own(name, student).attempts if not each.was_refused]
    if not attempts:
        raise CourseError(f"Nothing has been collected from {student} for {name}.")
    by_number = {str(each.number): each for each in attempts}
    for typed in (choose.lower().removeprefix("auto"), str(number or "")):
        if typed and typed not in by_number:
            raise CourseError(
                f"There is no attempt {typed}. {student} has: {', '.join(sorted(by_number))}."
            )
    facts: list[Fact] = []
    if when:
        folder = by_number.get(str(number), attempts[-1]).folder
        time = "" if when.lower() == "auto" else as_written(when, term.policy.zone)
        facts.append(Timed(assignment=name, student=folder.student, attempt=folder.key, time=time))
    if choose in by_number:
        folder = by_number[choose].folder
        facts.append(Chosen(assignment=name, student=folder.student, attempt=folder.key))
    elif choose and (before := last_of(Chosen, term.rules.facts(name, student))):
        facts.append(Chosen(assignment=name, student=before.student))
    if facts:
        record(term, *facts)


def join(term: Term, first: str, second: str, name: str = "", undo: bool = False) -> str:
    """Two ids as one person, who keeps the first. With an assignment, the second is a group."""
    (student, _), people = find_student(term, first), term.people
    other, _ = find_student(term, second, in_advance=not undo and not name)
    if student in people.teams or (other in people.teams) != bool(name):
        raise CourseError("Give two ids of one student, or a student, a group and --in ASSIGNMENT.")
    if student == other:
        raise CourseError(f"Both of those ids are the same student, {student}.")
    if name:
        record(
            term, Joined(assignment=name, student=student, other=other, undo=undo), others=[other]
        )
        return f"For {name}, {student} is {'no longer' if undo else 'now'} in {other}."
    pairs = [(student, other)]
    if (
        undo
        and people.main(student) == people.main(other)
        and frozenset(pairs[0]) not in people.links
    ):
        pairs += [pair for pair in people.links.values() if other in pair]  # joined through a third
    facts = (Joined(student=a, other=b, undo=undo) for a, b in pairs)
    after = record(term, *facts, others=[*people.ids(student), *people.ids(other)]).people
    if undo:
        return f"{student} and {other} are two people."
    back = command("part", student, other)
    names = term.of_class.names()
    both = " and ".join(f"{s} ({names[s]})" if names.get(s) else s for s in (student, other))
    return (
        f"{both} are one person, whose marks go under {after.main(student)}. "
        f"To take that back, run {back}."
    )


def join_alike(term: Term) -> list[str]:
    """Each set of ids that only look alike, unless some of them are known to be two people."""
    alike, said, done, names = term.people.alike, [], set[str](), term.of_class.names()
    for student in sorted(alike):
        same = {student, *alike[student]}
        if student not in done and all({each, *alike[each]} == same for each in same):
            first, *others = sorted(
                same, key=lambda each: (not names.get(each), each.isdecimal(), each)
            )
            term = record(
                term, *(Joined(student=first, other=each) for each in others), others=others
            )
            said.append(f"{first} is also {', '.join(others)}.")
            done |= same
    left = sorted(alike.keys() - done)
    said += (
        [
            "These ids were not joined, since it is not clear which belong together: "
            f"{', '.join(left)}."
        ]
        if left
        else []
    )
    return said or ["No two ids look alike."]
