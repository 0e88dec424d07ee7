"""`course status` and `course attempts`: where the term stands, as text."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from ..model.errors import CourseError
from ..model.result import Result
from ..pages import counted, points
from ..term.arranging import find_student
from ..term.exported import exported
from ..term.marks import EXCUSED, HELD, MISSING, NOT_GRADED, NOT_MARKED, Mark
from ..term.term import Term
from ..term.times import duration, now, shown
from ..term.totals import begun, total_of

MOST_NAMED = 4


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


def class_status(term: Term) -> list[str]:
    names = term.course.assignment_names()
    students, notes, first = term.students(*names), [], ""
    rows: list[list[object]] = [
        ["Assignment", "Due", "Handed in", "Graded", "Marked", "Exported", "Changed since", "Next"]
    ]
    for name in names:
        due = term.due_dates.get(name)
        row: list[object] = [name, shown(due, term.policy.zone) if due else "-"]
        try:
            marks = term.marks(name, students)
        except CourseError as error:  # One broken draft must not hide the rest.
            rows.append([*row, *[""] * 5, "mend it"])
            notes.append(f"{name}: {error}")
            continue
        sent = exported(term.gradebook, name)
        handed = [mark for mark in marks if mark.status not in (MISSING, EXCUSED)]
        graded = [mark for mark in handed if mark.submission]
        marked = [mark for mark in graded if mark.status != NOT_MARKED]
        out = [mark for mark in handed if mark.student in sent]
        changed = [mark for mark in out if mark.fingerprint != sent[mark.student]]
        unsent = any(
            m.score is not None for m in [*changed, *(m for m in marked if m.student not in sent)]
        )
        step = _next_step(term, name, handed, unsent, bool(due and due < now()))
        rows.append(
            [*row, *map(len, (handed, graded, marked, out, changed)), step.partition(" ")[0]]
        )
        first = first or (step and f"Next: course {step}")
        for status in ("unreadable", HELD):
            if found := [mark.student for mark in handed if mark.status == status]:
                notes.append(f"{name}: {len(found)} {status} ({_some(found)})")

    dropped = [student for student, own in term.arranged.items() if own.dropped]
    strangers = sorted(
        s
        for s, own in term.arranged.items()
        if (own.extensions or own.excused) and s not in (*students, *dropped)
    )
    if notes:
        notes.append("`course status ID` says why.")
    if strangers:
        notes.append(f"Extended or excused, but not on the roster: {_some(strangers)}")
    size = counted(len(students), "student") + f", and {len(dropped)} dropped" * bool(dropped)
    return [size, "", *aligned(rows), "", *notes, first or "There is nothing to run now."]


def _some(students: list[str]) -> str:
    return ", ".join(students[:MOST_NAMED]) + ", …" * (len(students) > MOST_NAMED)


def _next_step(term: Term, name: str, handed: list[Mark], unsent: bool, overdue: bool) -> str:
    count = Counter(mark.status for mark in handed)
    held = next((mark.student for mark in handed if mark.status == HELD), "")
    steps = [
        (not term.is_built(name), f"build {name}"),
        (count[NOT_GRADED], f"grade {name}"),
        (count[NOT_MARKED], f"review {name}"),
        (unsent, f"export {name} --into LMS.csv --out marks.csv"),
        (held, f"attempts {name} {held}"),
        (overdue and not handed, f"collect {name} DOWNLOAD.zip --roster LMS.csv"),
    ]
    return next((step for needed, step in steps if needed), "")


def student_status(term: Term, typed: str) -> list[str]:
    student, with_work = find_student(term, typed)[0], begun(term)
    zone, dropped = term.policy.zone, term.arranged[student].dropped
    marks = {name: term.mark(name, student) for name in term.course.assignment_names()}
    rows: list[list[object]] = [["Assignment", "Due", "Handed in", "Status", "Mark", "Exported"]]
    notes = []
    for name, mark in marks.items():
        due, at = mark.deadline.due, mark.lateness.at
        sent = exported(term.gradebook, name).get(student)
        early = mark.status == MISSING and (due > now() if due else name not in with_work)
        rows.append(
            [
                name,
                shown(due, zone) + " (extended)" * mark.deadline.extended if due else "-",
                shown(at, zone) if at else "yes" if mark.attempts else "-",
                "not due yet" if early else mark.status,
                "" if mark.score is None else f"{points(mark.score)} / {points(mark.most)}",
                "" if not sent else "yes" if sent == mark.fingerprint else "changed since",
            ]
        )
        said = [mark.note]
        if mark.attempt and len(mark.attempts) > 1 and mark.submission:
            said.append(f"Attempt {mark.attempt.number} of {len(mark.attempts)} counts.")
        if mark.lateness.seconds and not mark.doubt:
            free = f", and {counted(mark.lateness.free_days, 'free day')} used" * bool(
                mark.lateness.free_days
            )
            said.append(
                f"Late by {duration(mark.lateness.seconds)}: "
                f"{points(mark.penalty)} points off{free}."
            )
        notes += [f"{name}: {' '.join(filter(None, said))}"] * any(said)
    if term.policy.free_days:
        notes.append(
            f"Free late days left: {term.free_days_left(student)[1]} of {term.policy.free_days}"
        )
    total = total_of(marks, term.policy, with_work, now())
    if total.so_far is not None:
        remarks = f" ({'; '.join(total.notes)})" * bool(total.notes)
        notes.append(
            f"Total{' of what is marked' * bool(total.lacking)}: {total.so_far:.2f}%{remarks}"
        )
    who = next((mark.who for mark in marks.values()), student)
    return [who + ", dropped" * dropped, "", *aligned(rows), *[""] * bool(notes), *notes]


def attempts_status(term: Term, name: str, student: str) -> list[str]:
    mark = term.mark(name, student)
    rows: list[list[object]] = [["Attempt", "Handed in", "Late", "Automatic points", "", "Folder"]]
    for attempt in sorted(mark.attempts, key=lambda a: (a.latest, a.at or datetime.min)):
        counts, late = attempt is mark.attempt, mark.deadline.lateness(attempt, mark.attempts)
        result = mark.result if counts else None
        result = result or Result.read(term.course.attempt_results(name, student, attempt.number))
        rows.append(
            [
                attempt.number,
                shown(attempt.at, term.policy.zone) if attempt.at else "not known",
                duration(late.seconds)
                if late.seconds
                else "yes"
                if attempt.receipt.late and not attempt.at
                else "",
                "" if not result else "unreadable" if result.unreadable else points(result.points),
                "counts" * counts
                + " (chosen)" * (term.arranged[student].chosen.get(name) == attempt.number),
                attempt.folder.relative_to(term.course.root)
                if attempt.folder.is_relative_to(term.course.root)
                else attempt.folder,
            ]
        )
    score = mark.status if mark.score is None else f"{points(mark.score)} / {points(mark.most)}"
    return [*aligned(rows), "", f"{mark.who}, {name}: {score}. {mark.note}".rstrip()]
