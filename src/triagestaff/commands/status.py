"""`course status` and `course attempts`: where the term stands, as text."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

from ..model.errors import CourseError
from ..model.wording import counted, points
from ..sandbox.launcher import FORKS, cores
from ..term.accepting import doubts_in, out_of_date
from ..term.course import Course
from ..term.decisions import find_student
from ..term.facts import Chosen, Extended, Graded, last_of, of_kind
from ..term.rules.doubts import Doubt, command
from ..term.rules.mark import EXCUSED, MISSING, NOT_GRADED, NOT_MARKED, Mark
from ..term.rules.totals import total_of
from ..term.term import Term
from ..term.times import duration, shown
from .why import reasons

MOST_NAMED = 4
MARKS_WORTH_A_PROCESS = 500
A_MINUTE = timedelta(minutes=1)


def aligned(rows: Sequence[Sequence[object]]) -> list[str]:
    widths = [max(len(str(row[i])) for row in rows) for i in range(len(rows[0]))]
    right = [any(isinstance(row[i], int) for row in rows) for i in range(len(widths))]
    return [
        "  ".join(
            f"{cell!s:{'>' if to_right else '<'}{width}}"
            for cell, width, to_right in zip(row, widths, right, strict=True)
        ).rstrip()
        for row in rows
    ]


class Standing(NamedTuple):
    """Of one assignment."""

    row: list[object]
    notes: list[str]
    step: str = ""


def class_status(term: Term) -> list[str]:
    students = term.students(*term.names)
    heading = "Assignment,Due,Handed in,Graded,Marked,Exported,Changed since,Next".split(",")
    found = _standings(term, students)
    rows: list[Sequence[object]] = [heading, *(each.row for each in found)]
    notes = [note for each in found for note in each.notes]
    first = next((f"Next: course {each.step}" for each in found if each.step), "")
    known = {*students, *term.people.dropped, *term.people.teams}
    if strangers := sorted(
        s for s in term.of_class.of_person.keys() - known if _is_provided_for(term, s)
    ):
        notes.append(f"Extended or excused, but not on the roster: {_some(strangers)}")
    size = counted(len(students), "student")
    size += f", and {len(term.people.dropped)} dropped" if term.people.dropped else ""
    return [size, "", *aligned(rows), "", *notes, first or "There is nothing to run now."]


def _standings(term: Term, students: list[str]) -> list[Standing]:
    """A large class's assignments are shared between the cores."""
    jobs = min(cores(), len(students) * len(term.names) // MARKS_WORTH_A_PROCESS)
    if jobs < 2 or not FORKS:
        return [_standing(term, name, students) for name in term.names]
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    bounds = [len(term.names) * share // jobs for share in range(jobs + 1)]
    *shares, last = (term.names[start:end] for start, end in pairwise(bounds))
    with ProcessPoolExecutor(len(shares), get_context("fork")) as pool:
        others = pool.map(partial(_standings_in_a_fork, term.course.root, students), shares)
        own = [_standing(term, name, students) for name in last]
        return [*chain.from_iterable(others), *own]


def _standings_in_a_fork(root: Path, students: list[str], names: list[str]) -> list[Standing]:
    course = Course.find(root)
    with course.gradebook_to_read() as gradebook:  # A connection must not cross a fork.
        term = Term(course, gradebook)
        return [_standing(term, name, students) for name in names]


def _standing(term: Term, name: str, students: list[str]) -> Standing:
    due = term.rules.due(name)
    row: list[object] = [name, shown(due, term.policy.zone) if due else "-"]
    try:
        marks = term.marks(name, students)
        doubts = doubts_in(term, name, [*students, *term.people.dropped])
    except CourseError as error:  # One broken draft must not hide the rest.
        return Standing([*row, *[""] * 5, "mend it"], [f"{name}: {error}"])
    place = _place(marks)
    handed = [mark for mark in marks if mark.attempts and mark.status not in (MISSING, EXCUSED)]
    graded = [mark for mark in handed if mark.is_graded]
    marked = [mark for mark in graded if mark.status != NOT_MARKED]
    out = [mark for mark in marks if mark.last_sent(place)]
    changed = [mark for mark in out if _has_changed(term, mark, place)]
    unsent = [*changed, *(mark for mark in marked if not mark.last_sent(place))]
    waiting = _waiting_for_policy(term, name, unsent)
    unsent = [mark for mark in unsent if mark.student not in waiting]
    step = _next_step(term, name, handed, doubts, unsent, bool(out))
    row += [*map(len, (handed, graded, marked, out, changed)), step.partition(" ")[0]]
    notes = [*_other_dates(term, name, marks), *_listed(name, [*doubts, *waiting.values()])]
    if stale := out_of_date(marks):
        notes.append(f"{name}: the marks that the LMS was given are out of date for {_some(stale)}")
    return Standing(row, notes, step)


def _waiting_for_policy(term: Term, name: str, unsent: Sequence[Mark]) -> dict[str, Doubt]:
    """Exporting these marks to Canvas would not help, until course.toml says who deducts."""
    if term.rules.pulled(name):
        return {}
    ready = (mark for mark in unsent if mark.score is not None and mark.receipt.lms == "canvas")
    return {m.student: doubt for m in map(term.rules.for_canvas_file, ready) for doubt in m.doubts}


def _other_dates(term: Term, name: str, marks: Sequence[Mark]) -> Iterator[str]:
    dates, ours, zone = term.rules.dates_in_lms(name), term.rules.own_due(name), term.policy.zone
    lms = dates.lms.capitalize()
    if ours and dates.usual and abs(ours - dates.usual) >= A_MINUTE:
        yield (
            f"{name}: it is due on {shown(dates.usual, zone)} in {lms}, and on "
            f"{shown(ours, zone)} here. The later date is used."
        )
    if ours and (written := term.policy.rules(name).due) and ours != written:
        yield f"{name}: its due date was moved in nbgrader, from {shown(written, zone)}."
    usual = term.rules.due(name) or datetime.min
    if more := [m.student for m in marks if m.deadline.in_lms and m.deadline.in_lms > usual]:
        yield f"{name}: {lms} gives more time to {_some(more)}. The later date is used."


def _own_date(term: Term, mark: Mark) -> str:
    ours, theirs, zone = mark.deadline.ours, mark.deadline.in_lms, term.policy.zone
    if not ours or not theirs or abs(ours - theirs) < A_MINUTE:
        return ""
    return (
        f"Their due date is {shown(theirs, zone)} in "
        f"{term.rules.dates_in_lms(mark.assignment).lms.capitalize()}, and {shown(ours, zone)} "
        "here. The later date is used."
    )


def _is_provided_for(term: Term, student: str) -> bool:
    latest = {each.assignment: each for each in of_kind(Extended, term.of_class.of_person[student])}
    excused = any(term.of_class.is_excused(name, student) for name in term.names)
    return excused or any(each.days or each.hours or each.until for each in latest.values())


def _place(marks: Sequence[Mark]) -> str:
    """Once an LMS has had some of the marks, a plain table no longer counts."""
    return "lms" if any(mark.last_sent("lms") for mark in marks) else "table"


def _has_changed(term: Term, mark: Mark, place: str) -> bool:
    return mark.differs_from_sent(place) or (
        mark.has_feedback and mark.has_news_for(place, term.now)
    )


def _listed(name: str, doubts: list[Doubt]) -> list[str]:
    by_kind, lines = defaultdict[str, list[Doubt]](list), []
    for doubt in doubts:
        by_kind[doubt.kind].append(doubt)
    for same in by_kind.values():
        lines += [f"{name}, {each.student}: {each}" for each in same[:MOST_NAMED]]
        if more := [each.student for each in same[MOST_NAMED:]]:
            rest = f"{len(more)} more like that ({_some(more)})"
            listing = "" if same[0].kind == "policy" else f" {command('accept', name)} lists them."
            lines.append(f"{name}: {rest}.{listing}")
    return lines


def _some(students: list[str]) -> str:
    return ", ".join(students[:MOST_NAMED]) + (", …" if len(students) > MOST_NAMED else "")


def _next_step(
    term: Term, name: str, handed: list[Mark], doubts: list[Doubt], unsent: list[Mark], again: bool
) -> str:
    count, due, quoted = (
        Counter(mark.status for mark in handed),
        term.rules.due(name),
        shlex.quote(name),
    )
    export = f"export {quoted} --into LMS.csv --out marks.csv{' --only-changed' if again else ''}"
    collect = f"collect {quoted} DOWNLOAD.zip --roster LMS.csv"
    if term.rules.pulled(name):
        collect, export = f"pull {quoted}", f"push {quoted}"
    steps = [
        (term.not_built(name), f"build {quoted}"),
        (count[NOT_GRADED], f"grade {quoted}"),
        (count[NOT_MARKED], f"review {quoted}"),
        (any(mark.score is not None for mark in unsent), export),
        (doubts, f"accept {quoted}"),
        (due and due < term.now and not handed, collect),
    ]
    return next((step for needed, step in steps if needed), "")


def student_status(term: Term, typed: str, why: bool = False) -> list[str]:
    student, begun = term.people.main(find_student(term, typed)[0]), term.begun()
    zone, marks = term.policy.zone, {name: term.mark(name, student) for name in term.names}
    rows: list[list[object]] = [["Assignment", "Due", "Handed in", "Status", "Mark", "Exported"]]
    notes = []
    for name, mark in marks.items():
        due, at, place = mark.deadline.due, mark.lateness.at, _place([mark])
        early = mark.status == MISSING and (due > term.now if due else name not in begun)
        exported = "changed since" if _has_changed(term, mark, place) else "yes"
        rows.append(
            [
                name,
                shown(due, zone) + (" (extended)" if mark.deadline.extended else "")
                if due
                else "-",
                shown(at, zone) if at else "yes" if mark.attempts else "-",
                "not due yet" if early else mark.status,
                "" if mark.score is None else f"{points(mark.score)} / {points(mark.most)}",
                exported if mark.last_sent(place) else "",
            ]
        )
        said = [_own_date(term, mark), mark.note, *map(str, term.rules.withdrawn(mark))]
        if mark.attempt and len(mark.attempts) > 1 and mark.has_feedback:
            said.append(f"Attempt {mark.attempt.number} of {len(mark.attempts)} counts.")
        if mark.lateness.seconds and mark.has_feedback:
            free = (
                f", and {counted(used, 'free day')} used"
                if (used := mark.lateness.free_days)
                else ""
            )
            off = f"{points(mark.penalty)} points off{free}"
            said.append(f"Late by {duration(mark.lateness.seconds)}: {off}.")
        notes += [f"{name}: {' '.join(filter(None, said))}"] if any(said) else []
    if days := term.policy.free_days:
        notes.append(f"Free late days left: {term.rules.free_days_left(student)[1]} of {days}")
    total = total_of(marks, term.policy, begun, term.now)
    if total.so_far is not None:
        remarks = f" ({'; '.join(total.notes)})" if total.notes else ""
        notes.append(
            f"Total{' of what is marked' if total.lacking else ''}: {total.so_far:.2f}%{remarks}"
        )
    who = next((mark.who for mark in marks.values()), student)
    who += ", dropped" if student in term.people.dropped else ""
    who += (
        f", also known as {', '.join(others)}" if (others := term.people.ids(student)[1:]) else ""
    )
    hint = f"{command('status', student, '--why')} lists the facts behind these."
    return [who, "", *aligned(rows), "", *notes, *(reasons(term, student) if why else [hint])]


def attempts_status(term: Term, name: str, student: str) -> list[str]:
    mark, facts, root = term.mark(name, student), term.rules.facts(name, student), term.course.root
    results, chosen = {each.files: each for each in of_kind(Graded, facts)}, last_of(Chosen, facts)
    rows: list[list[object]] = [["Attempt", "Handed in", "Late", "Automatic points", "", "Folder"]]
    for attempt in mark.attempts:
        late, result = mark.deadline.lateness(attempt.at), results.get(attempt.folder.files)
        folder = term.course.attempt_folder(name, attempt.folder)
        folder = folder.relative_to(root) if folder.is_relative_to(root) else folder
        flagged = "yes" if attempt.receipt.late and not attempt.at else ""
        counts = "counts" if attempt is mark.attempt else ""
        rows.append(
            [
                attempt.number,
                shown(attempt.at, term.policy.zone) if attempt.at else "not known",
                duration(late.seconds) if late.seconds else flagged,
                "" if not result else "unreadable" if result.unreadable else points(result.points),
                counts + (" (chosen)" if chosen and chosen.attempt == attempt.folder.key else ""),
                "refused" if attempt.was_refused else folder,
            ]
        )
    score = mark.status if mark.score is None else f"{points(mark.score)} / {points(mark.most)}"
    return [*aligned(rows), "", f"{mark.who}, {name}: {score}. {mark.note}".rstrip()]
