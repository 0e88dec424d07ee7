"""Whose work each upload is. Where a name and an id disagree, nothing is collected."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from nbgrader.api import Gradebook, Student

from ..model.errors import CourseError
from ..model.files import digest
from ..term.receipt import Receipt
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
        self.system, roster = SYSTEMS[uploads[0].lms], known.roster
        self.notes: list[tuple[str, str]] = []
        if roster and roster.lms != self.system.name and self.system.name != "folder":
            raise self._wrong_roster()
        names = {
            s: " ".join(filter(None, [p.first_name, p.last_name])) for s, p in term.people.items()
        }
        self.ids = SYSTEMS[roster.lms].student_ids(roster.people, names) if roster else {}
        self.ids |= {p.lms_user_id: s for s, p in term.people.items() if p.lms_user_id}
        self.before = self._collected_before()

        by_key, problems = defaultdict[tuple[str, str], list[Upload]](list), []
        for upload in uploads:
            # A Moodle group and a participant can have one number.
            by_key[upload.key or upload.path, plain(upload.name) * (upload.lms == "moodle")].append(
                upload
            )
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
            more = f"\n  and {len(problems) - MOST_LISTED} more" * (len(problems) > MOST_LISTED)
            raise CourseError(
                "Nothing was collected, since it is not clear whose this "
                f"is:{''.join(problems[:MOST_LISTED])}{more}"
            )
        if roster and len(self.notes) == len(self.found):
            raise self._wrong_roster()

    def _wrong_roster(self) -> CourseError:
        assert self.known.roster
        return CourseError(
            f"Nobody in the download is in {self.known.roster.path}. It must come from the same "
            "system and course, and from Moodle for the same assignment. Anonymous ids join no "
            "roster, and Brightspace's grades must be exported with names."
        )

    def _collected_before(self) -> dict[str, tuple[str, Receipt]]:
        """By the LMS's id, so that collecting with and without a roster makes one student."""
        course, lms = self.term.course, self.system.name
        names = {"moodle": [self.assignment], "brightspace": course.assignment_names()}.get(lms, [])
        receipts = (
            (student, Receipt.read(course.folder("submitted", name, student)))
            for name in names
            for student in course.students("submitted", name)
            if name == self.assignment or student not in self.term.teams(name)
        )
        return {
            receipt.key: (student, receipt) for student, receipt in receipts if receipt.lms == lms
        }

    def _add(self, uploads: list[Upload]) -> None:
        first, known = uploads[0], self.known
        if not first.key:
            raise Unclear(
                "its name can be read in two ways. Give --roster, and --groups for group work"
            )
        earlier, receipt = self.before.get(first.key, ("", Receipt()))
        whose = self._whose(first, earlier)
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
                earlier if kept else f"group-{named}", uploads, next(iter(people), None), members
            )
        elif whose:
            if first.key in known.matches and earlier in known.people and earlier != whose.key:
                self.misfiled[first.key] = earlier, self.ids[whose.key]
            elif earlier:
                self.ids = {
                    k: f"{s}~{k}" if s == earlier and k != whose.key else s
                    for k, s in self.ids.items()
                }
                self.ids[whose.key] = earlier
            owner = Owner(self.ids[whose.key], uploads, whose)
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

    def enrol(self, gradebook: Gradebook) -> None:
        for key, person in self.known.people.items():
            row = _enrol(gradebook, self.ids[key], person.name, person.email, replace=True)
            if self.system.name == "brightspace" and self.ids[key] != key:
                row.lms_user_id = key
                # They were enrolled from the roster before their work could be told to be theirs.
                gradebook.db.query(Student).filter(
                    Student.id == key, ~Student.submissions.any()
                ).delete(False)
        for owner in self.found.values():
            for member in owner.members:
                _enrol(gradebook, member, "", "")
        gradebook.db.commit()


def _slug(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", name.lower()))


def enrol_owner(gradebook: Gradebook, owner: Owner) -> None:
    _enrol(gradebook, owner.student, owner.uploads[0].name, "")
    gradebook.db.commit()


def _enrol(
    gradebook: Gradebook, student: str, name: str, email: str, replace: bool = False
) -> Student:
    row = gradebook.update_or_create_student(student)
    if name and (replace or not row.last_name):
        last, _, first = name.partition(", ")
        row.last_name, row.first_name, row.email = last, first or None, email or row.email
    return row
