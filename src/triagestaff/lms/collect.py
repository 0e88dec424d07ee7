"""`course collect`: put each student's work in submitted/, and never destroy what is there."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..term.course import Course
from ..term.roster import save_teams
from ..term.term import Term
from ..term.times import read_time, to_utc
from .entries import Unpacker, download
from .groups import read_groups
from .owners import Owner, Owners, enrol_owner
from .refiling import refile
from .storing import Arrival, Store, is_folder_name
from .system import Class, Upload
from .systems import identify
from .tables import LmsFile, Person
from .uploads import File, choose
from .wrong_download import require_own_download

OUTCOMES = ("new", "replaced", "earlier", "unchanged", "without a notebook")


@dataclass
class Collected:
    outcomes: dict[str, str] = field(default_factory=dict)  # by student
    notes: list[tuple[str, str]] = field(default_factory=list)
    refused: list[tuple[str, str]] = field(default_factory=list)

    def lines(self, assignment: str) -> list[str]:
        outcomes = list(self.outcomes.values())
        counts = [f"{outcomes.count(kind)} {kind}" for kind in OUTCOMES if kind in outcomes]
        counts += [f"{len(self.refused)} refused"] * bool(self.refused)
        width = max((len(student) for student, _ in self.notes), default=0)
        return [
            f"{assignment}: {', '.join(counts)}",
            *(f"  {student:{width}}  {note}" for student, note in self.notes),
            *(f"  refused {name}: {why.removesuffix('.')}." for name, why in self.refused),
        ]


def collect(
    course: Course,
    assignment: Assignment,
    path: Path,
    roster: LmsFile | None = None,
    handed_in_at: datetime | None = None,
    groups: Path | None = None,
    matches: Mapping[str, str] | None = None,
) -> Collected:
    result, name = Collected(), assignment.name
    known = Class(roster, read_groups(groups, roster), matches or {})
    with download(path) as entries, course.lock(name), course.gradebook() as gradebook:
        term = Term(course, gradebook, assignment)
        uploads, strays = identify(entries, assignment, known)
        result.refused += [
            (e.name, e.problem or "its name does not say whose it is") for e in strays
        ]
        if not uploads:
            reasons = "".join(f"\n  {name}: {why}" for name, why in result.refused[:20])
            raise CourseError(f"{path} holds no student's work.{reasons}")
        require_own_download(course, assignment, uploads)
        owners, stores = Owners(term, name, uploads, known), {}
        result.notes += owners.notes
        owners.enrol(gradebook)
        result.notes += refile(course, gradebook, owners.misfiled)
        for student, owner in owners.found.items():
            if is_folder_name(student):
                stores[student] = Store(course.folder("submitted", name, student), course.limits)
            else:
                result.refused.append(
                    (owner.uploads[0].entry.name, f"{student!r} cannot be a student's id")
                )
        save_teams(gradebook, name, {s: o.members for s, o in owners.found.items() if o.members})

        term = Term(course, gradebook, assignment)

        # Where the LMS flags late work, a late time cannot be meant for the rest.
        due = term.due_dates.get(name)
        flags = any(
            u.late and store.is_new(u)
            for s, store in stores.items()
            for u in owners.found[s].uploads
        )
        only_flagged = bool(flags and handed_in_at and due and handed_in_at > due)
        for student, store in stores.items():
            owner = owners.found[student]
            on_time = only_flagged and not any(upload.late for upload in owner.uploads)
            _collect_one(term, assignment, owner, store, None if on_time else handed_in_at, result)

        # With nothing new in the download, the time can only be meant for work that lacks one.
        if handed_in_at and set(result.outcomes.values()) == {"unchanged"}:
            dated = [student for student, store in stores.items() if store.give_time(handed_in_at)]
            result.notes += [(student, "It now has the time that you gave.") for student in dated]
        asked = _times_lacking(term, name, result)
        said_again = {(student, f"{note.partition(',')[0]}.") for student, note in asked}
        result.notes = [each for each in result.notes if each not in said_again] + asked
    return result


def _collect_one(
    term: Term,
    assignment: Assignment,
    owner: Owner,
    store: Store,
    at: datetime | None,
    result: Collected,
) -> None:
    student, attempts = owner.student, defaultdict[int, list[Upload]](list)
    for upload in sorted(owner.uploads, key=lambda upload: -upload.attachment):
        attempts[upload.attachment if upload.at else 0].append(upload)
    outcomes, notes = [], []
    for order in sorted(attempts):
        work = [upload for upload in attempts[order] if upload.is_work] or attempts[order]
        unpacker = Unpacker(term.course.limits, lambda *why: result.refused.append(why))
        files = [File(u, *found) for u in work for found in unpacker.unpack(u.entry, u.file)]
        if not files:
            notes.append("Nothing could be collected. Ask for it again.")
            continue
        arrival = Arrival(choose(files, assignment, term.course.options.traits_of), at)
        if when := work[0].at:
            arrival = _with_time_in_name(arrival, when, term)
        elif owner.person and work[0].lms == "moodle":
            arrival = _with_own_time(arrival, owner.person, term)
        outcomes.append(store.add(arrival))
        notes += arrival.choice.notes if order == max(attempts) else []
    if outcomes:
        result.outcomes[student] = min(outcomes, key=OUTCOMES.index)
        enrol_owner(term.gradebook, owner)
    if owner.members and "new" in outcomes:
        notes.append(f"For {', '.join(owner.members)}.")
    if (team := term.owner(assignment.name, student)) != student:
        notes.append(f"This is kept, but they are in {team}, whose work counts.")
    if term.arranged[student].dropped:
        notes.append("Dropped: the work is kept, and will not be graded.")
    elif "replaced" in outcomes and assignment.name in term.arranged[student].chosen:
        notes.append("The attempt that you chose still counts.")
    result.notes += [(student, note) for note in notes]


def _with_time_in_name(arrival: Arrival, when: datetime, term: Term) -> Arrival:
    if term.policy.zone:
        return replace(arrival, at=to_utc(when, term.policy.zone), own_time=True)
    doubt = "Its time names no zone. Set timezone in course.toml, and collect it again."
    return arrival if arrival.at else replace(arrival, doubt=doubt)


def _with_own_time(arrival: Arrival, person: Person, term: Term) -> Arrival:
    arrival = replace(arrival, late=person.late, draft=person.draft, extended=person.extended)
    if not person.handed_in:
        return arrival
    try:
        if person.handed_in == "-":
            raise CourseError("it shows no submission, so it is older than the download.")
        return replace(arrival, at=read_time(person.handed_in, term.policy.zone), own_time=True)
    except CourseError as error:
        return (
            arrival
            if arrival.at
            else replace(arrival, doubt=f"The worksheet gives no time: {error}")
        )


def _times_lacking(term: Term, name: str, result: Collected) -> list[tuple[str, str]]:
    notes, undated = [], []
    for student in (s for s in result.outcomes if not term.arranged[s].dropped):
        attempts, deadline = term.attempts(name, student), term.deadline(name, student)
        if attempts and deadline.costs and not attempts[-1].at:
            if doubt := deadline.lateness(attempts[-1], attempts).doubt:
                ask = f" Give it with `course attempts {name} {student} --handed-in-at TIME`."
                notes.append((student, doubt + ask * bool(deadline.due)))
            elif attempts[-1].receipt.lms != "canvas":
                undated.append(student)
    if undated:
        notes.append(
            ("", f"No time is known for {len(undated)} of these, so they count as on time.")
        )
    return notes
