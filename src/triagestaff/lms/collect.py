"""`course collect`: put each student's work in submitted/, and never destroy what is there."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from nbgrader.api import Gradebook

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..term.course import Course
from ..term.receipt import Receipt
from ..term.term import Term
from ..term.times import read_time
from .entries import Unpacker, download
from .names import Upload, identify
from .storing import Arrival, Store, is_folder_name
from .tables import LmsFile, Person, plain
from .uploads import File, choose


@dataclass
class Collected:
    outcomes: dict[str, str] = field(default_factory=dict)  # by student
    notes: list[tuple[str, str]] = field(default_factory=list)
    refused: list[tuple[str, str]] = field(default_factory=list)

    def lines(self, assignment: str) -> list[str]:
        outcomes = list(self.outcomes.values())
        kinds = ("new", "replaced", "earlier", "unchanged", "without a notebook")
        counts = [f"{outcomes.count(kind)} {kind}" for kind in kinds if kind in outcomes]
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
) -> Collected:
    result, exercises_of = Collected(), course.exercises_of()
    with download(path) as entries, course.lock(assignment.name), course.gradebook() as gradebook:
        term = Term(course, gradebook, assignment)
        uploads, strays = identify(entries, assignment)
        result.refused += [
            (e.name, e.problem or "its name does not say whose it is") for e in strays
        ]
        if not uploads:
            reasons = "".join(f"\n  {name}: {why}" for name, why in result.refused[:20])
            raise CourseError(f"{path} holds no student's work.{reasons}")
        by_key: dict[str, list[Upload]] = defaultdict(list)
        for upload in uploads:
            by_key[upload.key].append(upload)
        ids = _student_ids(term, assignment, uploads, roster, result)
        people = {person.key: person for person in roster.people} if roster else {}
        for person in people.values():
            _enrol(gradebook, ids.get(person.key) or person.key, person)

        # Where the LMS flags late work, a late time cannot be meant for the rest.
        due = term.due_dates.get(assignment.name)
        only_flagged = bool(handed_in_at and due and handed_in_at > due)
        stores = {
            key: Store(course.folder("submitted", assignment.name, ids[key]), course.limits)
            for key in by_key
            if is_folder_name(ids[key])
        }
        only_flagged &= any(
            u.late and store.is_new(u) for k, store in stores.items() for u in by_key[k]
        )
        for key, theirs in by_key.items():
            student = ids[key]
            if key not in stores:
                why = f"{student!r} cannot be a student's id"
                result.refused.append((theirs[0].entry.name, why))
                continue
            unpacker = Unpacker(course.limits, lambda *why: result.refused.append(why))
            newest_first = sorted(theirs, key=lambda upload: -upload.attachment)
            files = [
                File(u, *found) for u in newest_first for found in unpacker.unpack(u.entry, u.file)
            ]
            if not files:
                result.notes.append((student, "Nothing could be collected. Ask for it again."))
                continue
            choice = choose(files, assignment, exercises_of)
            arrival = Arrival(
                choice, None if only_flagged and not choice.upload.late else handed_in_at
            )
            if choice.upload.lms == "moodle" and key in people:
                arrival = _with_own_time(arrival, people[key], term)
            result.outcomes[student] = stores[key].add(arrival)
            result.notes += [(student, note) for note in choice.notes]
            if term.arranged[student].dropped:
                result.notes.append((student, "Dropped: the work is kept, and will not be graded."))
            elif (
                result.outcomes[student] == "replaced"
                and assignment.name in term.arranged[student].chosen
            ):
                result.notes.append((student, "The attempt that you chose still counts."))
            _enrol(gradebook, student, Person([], key, choice.upload.name), replace=False)

        # With nothing new in the download, the time can only be meant for work that lacks one.
        if handed_in_at and set(result.outcomes.values()) == {"unchanged"}:
            dated = [ids[key] for key, store in stores.items() if store.give_time(handed_in_at)]
            result.notes += [(student, "It now has the time that you gave.") for student in dated]
        asked = _times_lacking(term, assignment.name, result)
        said_again = {(student, f"{note.partition(',')[0]}.") for student, note in asked}
        result.notes = [each for each in result.notes if each not in said_again] + asked
    return result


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


def _student_ids(
    term: Term,
    assignment: Assignment,
    uploads: list[Upload],
    roster: LmsFile | None,
    result: Collected,
) -> dict[str, str]:
    lms, ids = uploads[0].lms, {upload.key: upload.key for upload in uploads}
    if roster and lms != "folder":
        people = {person.key: person for person in roster.people}
        if roster.lms != lms or not ids.keys() & people.keys():
            raise CourseError(
                f"Nobody in the download is in {roster.path}. "
                "It must come from the same system and "
                "course, and from Moodle for the same assignment. Anonymous ids join no roster."
            )
        result.notes += [(key, f"Not in {roster.path.name}.") for key in ids if key not in people]
    if roster and roster.lms == "moodle":
        ids |= _by_email(term, roster.people)
    if lms == "moodle":  # Work collected with and without the roster must not become two students.
        for student in term.course.students("submitted", assignment.name):
            receipt = Receipt.read(term.course.folder("submitted", assignment.name, student))
            if receipt.lms == lms:
                ids = {
                    k: f"{s}~{k}" if s == student and k != receipt.key else s
                    for k, s in ids.items()
                }
                ids[receipt.key] = student
    return ids


def _by_email(term: Term, people: list[Person]) -> dict[str, str]:
    """Those who share an address are told apart by name, which also lasts all term."""
    sharing = Counter(person.email for person in people)
    alike = Counter((person.email, plain(person.name)) for person in people)

    def own(person: Person) -> str:
        named = f"{person.email}~" + "-".join(re.findall(r"[^\W_]+", person.name.lower()))
        if alike[person.email, plain(person.name)] > 1:
            return f"{named}-{person.key}"
        known = term.people.get(person.email)
        first = known and plain(known.last_name or "") == plain(person.name.partition(", ")[0])
        alone = sharing[person.email] == 1
        return person.email if named not in term.people and (alone or first) else named

    return {person.key: own(person) for person in people if person.email}


def _enrol(gradebook: Gradebook, student: str, person: Person, replace: bool = True) -> None:
    row = gradebook.update_or_create_student(student)
    if person.name and (replace or not row.last_name):
        last, _, first = person.name.partition(", ")
        row.last_name, row.first_name, row.email = last, first or None, person.email or row.email
        gradebook.db.commit()
