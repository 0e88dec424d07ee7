"""`course accept`: the instructor has looked at a doubt, and the mark stands."""

from ..model.errors import CourseError
from .facts import Accepted, of_kind
from .rules.doubts import KINDS, Doubt, command
from .rules.mark import EXCUSED, MISSING, Mark
from .sync import record
from .term import Term


def doubts_in(term: Term, name: str, students: list[str] | None = None) -> list[Doubt]:
    """A group's are listed once. Marks that an LMS should no longer have come last."""
    marks = term.marks(name, students)
    marks = [m for m in marks if m.student not in term.people.dropped]
    dropped = [m for m in term.dropped(name) if students is None or m.student in students]
    found = [doubt for mark in marks for doubt in mark.doubts]
    return list(
        dict.fromkeys(found + [d for mark in marks + dropped for d in term.rules.withdrawn(mark)])
    )


def out_of_date(marks: list[Mark]) -> list[str]:
    """Those for whom an LMS has a mark that another has replaced, or is going to."""
    return [
        m.who for m in marks if m.differs_from_sent("lms") and m.status not in (MISSING, EXCUSED)
    ]


def accept(term: Term, name: str, student: str, kind: str) -> list[str]:
    """One student's doubts, or everybody's of one kind. With neither, they are only listed."""
    _require_known(kind)
    doubts = doubts_in(term, name, [term.people.main(student)] if student else None)
    if not student and not kind:
        kinds = dict.fromkeys(each.kind for each in doubts if each.can_be_accepted)
        return [
            *(f"{each.student}: {each}" for each in doubts),
            *(
                f"To accept every doubt of one kind: {command('accept', name, '--doubt', each)}"
                for each in kinds
            ),
        ] or [f"{name}: no mark is in doubt."]
    # That the LMS has been put right is another matter than whether the mark is.
    wanted = [
        d for d in doubts if d.kind == kind or (not kind and (d.kind != "sent" or d is doubts[0]))
    ]
    if not (accepted := [each for each in wanted if each.can_be_accepted]):
        if wanted:
            raise CourseError(
                f"That doubt cannot be accepted, and has to be put right. {wanted[0]}"
            )
        return [f"{name}: there is no such doubt, so nothing was changed."]
    facts = (
        Accepted(assignment=name, student=d.student, doubt=d.key, kind=d.kind, cause=d.cause)
        for d in accepted
    )
    term = record(term, *facts)
    students = list(dict.fromkeys(each.student for each in accepted))
    back = command(
        "accept", name, *filter(None, [student]), *(["--doubt", kind] if kind else []), "--undo"
    )
    return [
        *(f"Accepted for {each.student}: {each.cause}" for each in accepted),
        *(
            f"{m.who}: {m.points or m.status}. {m.note}".rstrip()
            for m in term.marks(name, students)
        ),
        f"To take that back, run {back}.",
    ]


def take_back(term: Term, name: str, student: str, kind: str) -> list[str]:
    _require_known(kind)
    if not student and not kind:
        raise CourseError("Name a student, or give a kind of doubt with --doubt.")
    marks = term.marks(name, [student] if student else None) + (
        [] if student else term.dropped(name)
    )
    owners = sorted({each for mark in marks for each in (mark.student, mark.owner)})
    latest = {
        (s, each.doubt): each
        for s in owners
        for each in of_kind(Accepted, term.rules.facts(name, s))
    }
    standing = [each for each in latest.values() if not each.undo and kind in ("", each.kind)]
    if standing:
        record(
            term,
            *(
                Accepted(assignment=name, student=e.student, doubt=e.doubt, undo=True)
                for e in standing
            ),
        )
    return [f"In doubt again, for {each.student}: {each.cause}" for each in standing] or [
        "Nothing was accepted."
    ]


def _require_known(kind: str) -> None:
    if kind and kind not in KINDS:
        raise CourseError(f"--doubt takes one of: {', '.join(KINDS)}.")
