"""`course collect`: put each student's work in submitted/, and never destroy what is there."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..term.attempt_folders import is_folder_name
from ..term.course import HANDOUTS, Course
from ..term.facts import (
    Arrival,
    Collect,
    Enrolled,
    Fact,
    Grouped,
    Listed,
    Strays,
    Worksheet,
    last_of,
    of_kind,
)
from ..term.ledger import append
from ..term.rules.attempts import Attempt
from ..term.sync import sync
from ..term.term import Term
from ..term.times import as_written, from_written, parse_time
from .due_dates import dates_of, new_dates
from .entries import Entry, Unpacker, download, is_named_as_work
from .groups import read_groups
from .owners import Owner, Owners
from .refiling import refile
from .storing import Store
from .system import Class, Upload
from .systems import identify
from .tables import LmsFile, Person
from .uploads import UploadedFile, choose
from .worksheets import worksheet_for_collect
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
        counts += [f"{len(self.refused)} refused"] if self.refused else []
        width = max((len(student) for student, _ in self.notes), default=0)
        return [
            f"{assignment}: {', '.join(counts) or 'nobody has handed anything in'}",
            *(f"  {student:{width}}  {note}" for student, note in self.notes),
            *(f"  refused {name}: {why.removesuffix('.')}." for name, why in self.refused),
        ]


def collect(
    course: Course,
    assignment: Assignment,
    path: Path,
    roster: LmsFile | None = None,
    handed_in_at: str = "",
    groups: Path | None = None,
    matches: Mapping[str, str] | None = None,
) -> Collected:
    if path.resolve().is_relative_to(course.root.resolve() / HANDOUTS):
        raise CourseError(f"{path} is what you handed out. Give the download of students' work.")
    known = Class(roster, read_groups(groups, roster), matches or {})
    with download(path) as entries, course.lock(assignment.name), course.gradebook() as gradebook:
        term = sync(Term(course, gradebook, assignment), assignment.name)
        typed = handed_in_at and as_written(handed_in_at, term.policy.zone)
        uploads, strays = identify(entries, assignment, known)
        collecting = Collecting(term, assignment, path.resolve().name)
        refused = [(e.name, e.problem or "its name does not say whose it is") for e in strays]
        if not uploads:
            reasons = "".join(f"\n  {name}: {why}" for name, why in refused[:20])
            raise CourseError(f"{path} holds no student's work.{reasons}")
        collecting.result.refused += refused
        collecting.take(uploads, known, strays, typed)
        return collecting.finished()


@dataclass
class Collecting:
    term: Term
    assignment: Assignment
    download: str
    result: Collected = field(default_factory=Collected)
    id: int = 0  # of its fact. A collect that changes nothing has none, and so is never undone.
    worksheet: int = 0

    def take(
        self, uploads: list[Upload], known: Class, strays: Sequence[Entry] = (), typed: str = ""
    ) -> None:
        term, name = self.term, self.assignment.name
        require_own_download(term.course, self.assignment, uploads)
        owners = Owners(term, name, uploads, known)
        self.result.notes += owners.notes
        self.note_the_class(owners, worksheet_for_collect(term, name, owners), strays)
        self.take_the_work(owners, typed)

    def note(self, fact: Fact) -> Fact:
        gradebook, name = self.term.gradebook, self.assignment.name
        self.id = (
            self.id or append(gradebook, [Collect(assignment=name, download=self.download)])[0].id
        )
        (stored,) = append(gradebook, [replace(fact, assignment=name, collect=self.id)])
        gradebook.db.commit()
        return stored

    def note_the_class(
        self, owners: Owners, worksheet: Worksheet | None, strays: Sequence[Entry]
    ) -> None:
        name, term = self.assignment.name, self.term
        unowned = [e.name for e in strays if is_named_as_work(e.name)]
        for student in [s for s in owners.found if not is_folder_name(s)]:
            unowned.append(entry := owners.found.pop(student).uploads[0].entry.name)
            self.result.refused.append((entry, f"{student!r} cannot be a student's id"))
        if enrolled := owners.enrol(term.gradebook):
            self.note(Enrolled(students=enrolled))
        self.result.notes += refile(term, owners.misfiled)

        earlier = term.of_class.of_assignment[name]
        if (listed := owners.listed()) not in of_kind(Listed, earlier):
            self.note(listed)
        teams = {s: owner.members for s, owner in owners.found.items() if owner.members}
        placed = {
            team: members
            for each in of_kind(Grouped, earlier)
            for team, members in each.teams.items()
        }
        if changed := [team for team, members in teams.items() if placed.get(team) != members]:
            self.note(Grouped(teams=teams))
            for team in (each for each in changed if each in placed):
                self.result.notes.append((team, f"Its members are now {', '.join(teams[team])}."))
        before = [
            each.entries for each in of_kind(Strays, earlier) if each.download == self.download
        ]
        if unowned != [[], *before][-1]:
            self.note(Strays(download=self.download, entries=unowned))
        if worksheet and worksheet != (current := last_of(Worksheet, earlier)):
            if current and not worksheet.first:
                said = (
                    "This is a different worksheet from the one that was collected before. Only "
                    "its times count from now on."
                )
                self.result.notes.append(("", said))
            self.note(worksheet)
        self.term = term.again(few=True)
        self.worksheet = self.term.rules.worksheet(name) if worksheet else 0
        roster = owners.known.roster
        if roster and (dates := new_dates(self.term, name, roster, owners.ids)):
            self.note(dates)
            self.term = term.again(few=True)

    def take_the_work(self, owners: Owners, typed: str) -> None:
        name, zone = self.assignment.name, self.term.policy.zone
        stores = {s: Store(self.term, name, s, self.note) for s in owners.found}  # type: ignore[arg-type]
        # Where the LMS flags late work, a late time cannot be meant for the rest.
        due, at = self.term.rules.due(name), from_written(typed, zone)
        flagged = {s: [u for u in owner.uploads if u.late] for s, owner in owners.found.items()}
        only_flagged = bool(at and due and at > due) and any(
            all(a.receipt.attachment < upload.attachment for a in stores[student].known().values())
            for student, uploads in flagged.items()
            for upload in uploads
        )
        for student, store in stores.items():
            self._take(
                owners.found[student], store, "" if only_flagged and not flagged[student] else typed
            )

        if at and set(self.result.outcomes.values()) == {"unchanged"}:
            is_late = bool(due and at > due) and any(flagged.values())
            self._correct_the_time(owners, stores, typed, only_flagged=is_late)

    def _correct_the_time(
        self, owners: Owners, stores: Mapping[str, Store], typed: str, only_flagged: bool
    ) -> None:
        """With nothing new, the time is for what was new when this download was last collected."""
        latest, brought_by = dict[str, Attempt](), dict[str, int]()
        for student, store in stores.items():
            dated = {upload.entry.dated for upload in owners.found[student].uploads}
            last = list(store.known().values())[-1]
            lacks_one = last.receipt.late and not last.at
            if (key := last.receipt.attempt) and (lacks_one or last.receipt.dated in dated):
                latest[student] = last
                arrivals = of_kind(Arrival, self.term.rules.facts(self.assignment.name, student))
                brought_by[student] = min(each.collect for each in arrivals if each.attempt == key)
        last_collect = max(brought_by.values(), default=0)
        for student, attempt in latest.items():
            receipt = attempt.receipt
            is_meant = brought_by[student] == last_collect and (receipt.late or not only_flagged)
            if is_meant and (receipt.typed or not attempt.at) and receipt.time != typed:
                corrected = replace(receipt, time=typed, typed=True, no_time="")
                self.note(replace(corrected, made=False, added=[], at=None))
                self.result.notes.append((student, "It now has the time that you gave."))

    def _take(self, owner: Owner, store: Store, typed: str) -> None:
        student, term, attempts = owner.student, self.term, defaultdict[int, list[Upload]](list)
        for upload in sorted(owner.uploads, key=lambda upload: -upload.attachment):
            attempts[Upload.order_of(upload.at) if upload.at else 0].append(upload)
        outcomes, notes = [], []
        for order in sorted(attempts):
            work, already = (
                [u for u in attempts[order] if u.is_work] or attempts[order],
                len(self.result.refused),
            )
            unpacker = Unpacker(term.course.limits, lambda *why: self.result.refused.append(why))
            files = [
                UploadedFile(u, *found) for u in work for found in unpacker.unpack(u.entry, u.file)
            ]
            choice = (
                choose(files, self.assignment, term.course.options.traits_of) if files else None
            )
            arrival = self._arrival(owner, choice.upload if choice else work[0], typed)
            arrival = replace(
                arrival, refused=[f"{name}: {why}" for name, why in self.result.refused[already:]]
            )
            if choice:
                outcomes.append(store.add(choice, arrival))
                notes += choice.notes if order == max(attempts) else []
                continue
            arrival = replace(arrival, refused=arrival.refused or [f"{work[0].path}: it is empty"])
            if arrival not in term.rules.facts(self.assignment.name, student):
                self.note(arrival)
            notes.append("Nothing could be collected. Ask the student for the work again.")
        if outcomes:
            self.result.outcomes[student] = min(outcomes, key=OUTCOMES.index)
        if owner.members and "new" in outcomes:
            notes.append(f"For {', '.join(owner.members)}.")
        if arrival.late:
            notes.append(f"{arrival.lms.capitalize()} marks it as late.")
        if arrival.draft:
            notes.append("It is a draft, which the student has not sent in for marking.")
        if (main := term.people.main(student)) != student and "new" in outcomes:
            notes.append(f"This is {main}.")
        if main in term.people.dropped:
            notes.append("Dropped: the work is kept, and will not be graded.")
        self.result.notes += [(student, note) for note in notes]

    def _arrival(self, owner: Owner, upload: Upload, typed: str) -> Arrival:
        arrival = Arrival(
            assignment=self.assignment.name,
            student=owner.student,
            lms=upload.lms,
            key=upload.key,
            entry=upload.path,
            name=upload.name,
            attachment=upload.attachment,
            dated=upload.entry.dated,
            time=typed,
            typed=bool(typed),
            late=upload.late if upload.lms == "canvas" else None,
        )
        if upload.at and (self.term.policy.zone or not typed):
            return replace(arrival, time=str(upload.at), typed=False)
        if owner.person and upload.lms == "moodle":
            return _by_worksheet(replace(arrival, worksheet=self.worksheet), owner.person, upload)
        return arrival

    def finished(self) -> Collected:
        name, result = self.assignment.name, self.result
        term = sync(self.term, name) if self.id else self.term
        undated = 0
        for student in sorted(set(map(term.people.main, result.outcomes)) - term.people.dropped):
            mark = term.mark(name, student)
            result.notes += [
                (student, str(d)) for d in mark.doubts if d.kind in ("time", "group", "person")
            ]
            if mark.attempt and not mark.attempt.latest and mark.why_that_one.startswith("Your"):
                result.notes.append((student, "The attempt that you chose still counts."))
            last = mark.attempts[-1] if mark.attempts else None
            undated += bool(
                last
                and mark.deadline.costs
                and not last.at
                and last.receipt.late is None
                and not mark.doubts
            )
        if undated:
            result.notes.append(
                ("", f"No time is known for {undated} of these, so they count as on time.")
            )
        return result


def _by_worksheet(arrival: Arrival, person: Person, upload: Upload) -> Arrival:
    if upload.shared and person.late:
        why = "Moodle has one time for all who are in no group, and that is late."
        return replace(arrival, no_time="" if arrival.typed else why, draft=person.draft)
    arrival = replace(arrival, late=person.late, late_by=person.late_by, draft=person.draft)
    arrival = replace(arrival, extended=not dates_of(person))
    if not person.handed_in:
        return arrival
    try:
        if person.handed_in == "-":
            raise CourseError("it shows no submission, so it is older than the download.")
        return replace(arrival, time=str(parse_time(person.handed_in)), typed=False)
    except CourseError as error:
        arrival = replace(arrival, late=person.late or None)
        return (
            arrival
            if arrival.time
            else replace(arrival, no_time=f"The worksheet gives no time: {error}")
        )
