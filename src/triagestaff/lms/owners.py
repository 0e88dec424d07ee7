"""Whose work each upload is. Where a name and an id disagree, nothing is collected."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from nbgrader.api import Gradebook, Student

from ..model.errors import CourseError
from ..model.files import digest
from ..term.course import SAMPLE_PREFIX
from ..term.facts import Arrival, Listed, of_kind
from ..term.term import Term
from .system import Class, Unclear, Upload
from .systems import SYSTEMS
from .tables import Person, plain

MOST_LISTED = 20


@dataclass
class Owner:
    student: str  # a student's id, or a team's
    uploads: list[Upload]
    person: Person | None = None  # whose row has the time and the status
    members: list[str] = field(default_factory=list)


class Owners:
    def __init__(self, term: Term, assignment: str, uploads: list[Upload], known: Class) -> None:
        self.term, self.assignment, self.known = term, assignment, known
        roster = known.roster
        self.system = SYSTEMS[roster.lms if roster and not uploads else uploads[0].lms]
        self.notes: list[tuple[str, str]] = []
        if roster and roster.lms != self.system.name and self.system.name != "folder":
            raise self._wrong_roster()
        self.ids = (
            SYSTEMS[roster.lms].student_ids(roster.people, term.of_class.names()) if roster else {}
        )
        linked = term.gradebook.db.query(Student.lms_user_id, Student.id)
        self.ids |= {key: student for key, student in linked if key}
        self.also: dict[str, str] = {}  # ids that this roster shows to be somebody's
        self.before = self._collected_before()

        by_key, problems = defaultdict[tuple[str, str], list[Upload]](list), []
        for upload in uploads:
            # A Moodle group and a participant can have one number.
            by_key[
                upload.key or upload.path, plain(upload.name) if upload.lms == "moodle" else ""
            ].append(upload)
        self.misfiled: dict[
            str, tuple[str, str]
        ] = {}  # by the LMS's id: with whom, and whose it is
        self.found: dict[str, Owner] = {}
        for theirs in by_key.values():
            try:
                self._add(theirs)
            except Unclear as why:
                problems.append(f"\n  {theirs[0].path}: {why}.")
        if problems:
            more = (
                f"\n  and {len(problems) - MOST_LISTED} more" if len(problems) > MOST_LISTED else ""
            )
            raise CourseError(
                "Nothing was collected, since it is not clear whose this "
                f"is:{''.join(problems[:MOST_LISTED])}{more}"
            )
        if roster and len(self.notes) == len(self.found) > 0:
            raise self._wrong_roster()

    def _wrong_roster(self) -> CourseError:
        assert self.known.roster
        return CourseError(
            f"Nobody in the download is in {self.known.roster.path}. It must come from the same "
            "system and course, and from Moodle for the same assignment. Anonymous ids cannot be "
            "matched to a roster, and Brightspace's grades must be exported with names."
        )

    def _collected_before(self) -> dict[str, tuple[str, Arrival]]:
        """By the LMS's id, so that collecting with and without a roster makes one student."""
        term, lms = self.term, self.system.name
        return {
            arrival.key: (arrival.student, arrival)
            for name in {"moodle": [self.assignment], "brightspace": term.names}.get(lms, [])
            for student in term.with_work(name)
            if name == self.assignment or student not in term.people.teams
            for arrival in of_kind(Arrival, term.rules.facts(name, student))
            if arrival.lms == lms
        }

    def _add(self, uploads: list[Upload]) -> None:
        first, known = uploads[0], self.known
        if not first.key:
            raise Unclear(
                "its name can be read in two ways. Give --roster, and --groups for group work"
            )
        earlier, receipt = self.before.get(first.key, ("", Arrival()))
        whose = self._whose(first, earlier)
        if isinstance(whose, Person) and earlier in self.term.people.teams:
            earlier = ""  # A group has their number.
        if isinstance(whose, str):
            members = [self.ids.get(key, key) for key in known.groups[whose]]
            named = _slug(whose)
            if sum(_slug(group) == named for group in known.groups) > 1:
                named += f"-{digest(whose)[:4]}"  # as for C++ and C#
            kept = (
                earlier
                and plain(receipt.name) == plain(first.name)
                and earlier not in self.ids.values()
            )
            people = [known.people[key] for key in known.groups[whose] if key in known.people]
            owner = Owner(
                earlier if kept else self._renamed(members) or f"group-{named}",
                uploads,
                next(iter(people), None),
                members,
            )
        elif whose:
            student = self.ids[whose.key]
            if (
                first.key in known.matches
                and earlier in known.people
                and earlier not in (whose.key, first.key)
            ):
                self.misfiled[first.key] = earlier, self.ids[whose.key]
            elif earlier == first.key and first.lms == "moodle":  # It came with no worksheet.
                self.also[earlier], student = student, earlier
            elif earlier:
                if first.lms == "moodle" and "~" not in student + earlier:  # a new email address
                    self.also[student] = earlier
                self.ids = {
                    k: f"{s}~{k}" if s == earlier and k != whose.key else s
                    for k, s in self.ids.items()
                }
                student = self.ids[whose.key] = earlier
            owner = Owner(student, uploads, whose)
        else:
            owner = Owner(earlier or first.key, uploads)
            if known.roster and known.roster.lms == first.lms:
                self.notes.append((owner.student, f"Not in {known.roster.path.name}."))
        if other := self.found.get(owner.student):
            if other.uploads[0].key != first.key and (not owner.members or first.lms == "moodle"):
                raise Unclear(
                    f"both {other.uploads[0].key} and {first.key} seem to be {owner.student}. "
                    "Say who each is, with --match ID=USERNAME"
                )
            other.uploads += uploads
        else:
            self.found[owner.student] = owner

    def _renamed(self, members: list[str]) -> str:
        """The id of a group whose name has gone, and that had most of these members."""
        people, names = self.term.people, {f"group-{_slug(each)}" for each in self.known.groups}
        before = Counter(people.team_of(self.assignment).get(people.main(m), "") for m in members)
        for team, shared in before.items():
            size = max(len(members), len(people.members(self.assignment, team)))
            if team and team not in names and 2 * shared > size:
                return team
        return ""

    def _whose(self, upload: Upload, earlier: str) -> Person | str | None:
        known = self.known
        if (named := known.matches.get(upload.key)) is not None:
            person = next(
                (p for p in known.people.values() if named.lower() in (p.key, p.email, *p.logins)),
                None,
            )
            if not person and not known.group_called(named):
                raise Unclear(f"--match gives {named!r}, who is not on the --roster")
            return person or known.group_called(named)
        if upload.lms == "brightspace" and earlier:  # Its ids last, so a match is needed only once.
            linked = [
                key
                for key, student in self.ids.items()
                if student == earlier and key in known.people
            ]
            if linked:
                return known.people[linked[0]]
        return self.system.owner(upload, known)

    def listed(self) -> Listed:
        """With every other id that the roster, or an earlier one, gives to just one person."""
        roster, claims = self.known.roster, defaultdict[str, set[str]](set)
        for key, person in self.known.people.items():
            own = [
                person.email,
                *person.logins,
                *([key] if roster and roster.lms != "moodle" else []),
            ]
            for other in (each for each in own if each and not each.startswith(SAMPLE_PREFIX)):
                claims[other].add(self.ids[key])
        students = [self.ids[key] for key in self.known.people]
        # A number may be somebody else's id in the LMS, so it counts only as a file's name.
        also = {o: s for o, (s, *more) in claims.items() if not more and not o.isdecimal()}
        before = self.term.of_class.names()
        for sender in (s for s in self.found if self.system.name == "folder"):
            fitting = claims.get(sender.lower()) or {
                self.term.people.main(own)
                for student in before
                for own in self.term.people.ids(student)
                if own.lower() == sender.lower() != sender
            }
            if len(fitting) == 1 and not (sender.isdecimal() and sender in before):
                (also[sender],) = fitting
        also = {
            other: s
            for other, s in (also | self.also).items()
            if other != s and other not in students
        }
        return Listed(
            assignment=self.assignment,
            lms=self.system.name,
            senders=sorted(self.found),
            roster=students,
            also=also,
        )

    def enrol(self, gradebook: Gradebook) -> list[str]:
        """Returns those who are new."""
        before = set(self.term.of_class.names())
        for key, person in self.known.people.items():
            row = _enrol(gradebook, self.ids[key], person.name, person.email, replace=True)
            if self.system.name == "brightspace" and self.ids[key] != key:
                row.lms_user_id = key
                # They were enrolled from the roster before their work could be told to be theirs.
                gradebook.db.query(Student).filter(
                    Student.id == key, ~Student.submissions.any()
                ).delete(False)
        for owner in self.found.values():
            _enrol(gradebook, owner.student, owner.uploads[0].name, "")
            for member in owner.members:
                _enrol(gradebook, member, "", "")
        gradebook.db.commit()
        return sorted({student for (student,) in gradebook.db.query(Student.id)} - before)


def _slug(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", name.lower()))


def _enrol(
    gradebook: Gradebook, student: str, name: str, email: str, replace: bool = False
) -> Student:
    row = gradebook.update_or_create_student(student)
    if name and (replace or not row.last_name):
        last, _, first = name.partition(", ")
        row.last_name, row.first_name, row.email = last, first or None, email or row.email
    return row
