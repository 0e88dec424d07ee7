"""The class, its due dates and its marks, from the gradebook and the course's policy."""

import copy
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Self

from nbgrader.api import Gradebook, Student, SubmittedAssignment, SubmittedNotebook
from sqlalchemy.orm import load_only

from ..model.assignment import Assignment
from ..model.errors import CourseError
from .assessment import Assessment
from .attempts import Attempt, attempts_in
from .best_attempt import may_count
from .course import Course, real_class
from .digests import Digests
from .due_dates import class_due_dates, own_due_date
from .gradebook import require_built
from .late_plugin import LatePlugin
from .lateness import Deadline
from .marks import DROPPED, EXCUSED, HELD, MISSING, NOT_GRADED, Mark, maxima
from .receipt import Receipt
from .roster import read_arrangements, read_teams
from .stored import Stored, read_stored


class Term:
    """It reads each thing once, so make a new one after a change."""

    def __init__(self, course: Course, gradebook: Gradebook, *known: Assignment) -> None:
        self.course, self.gradebook, self.policy = course, gradebook, course.policy()
        self.due_dates = class_due_dates(gradebook, self.policy)
        self.arranged = read_arrangements(gradebook)
        self._teams = read_teams(gradebook)
        self._team_of = {
            (name, member): team
            for name, teams in self._teams.items()
            for team, members in teams.items()
            for member in members
        }
        self._plugin = LatePlugin(course)
        self._assignments = {assignment.name: assignment for assignment in known}
        self._digests: dict[str, Digests] = {}
        self._student = ""
        self._stored: dict[str, dict[str, Stored]] = {}
        self._marks: dict[tuple[str, str], Mark] = {}
        self._behind: list[tuple[type, str, dict[str, object]]] = []  # nbgrader's rows to update

    def for_one(self, student: str) -> Self:
        """Reads that student's rows afresh, and nobody else's."""
        one = copy.copy(self)
        one._student, one._stored, one._marks, one._behind = student, {}, {}, []
        if self._teams:  # A team's mark depends on its members, and theirs on the team.
            one._student = ""
        vars(one).pop("people", None)
        return one

    @cached_property
    def people(self) -> dict[str, Student]:
        names = load_only(Student.first_name, Student.last_name, Student.email, Student.lms_user_id)
        rows = self.gradebook.db.query(Student).options(names)
        found = rows.filter_by(id=self._student).all() if self._student else rows.all()
        return {person.id: person for person in found}

    def assignment(self, name: str) -> Assignment:
        if name not in self._assignments:
            self._assignments[name] = self.course.assignment(name)
        return self._assignments[name]

    def stored(self, name: str) -> dict[str, Stored]:
        if name not in self._stored:
            self._stored[name] = read_stored(self.gradebook, name, self._student)
        return self._stored[name]

    def digests(self, name: str) -> Digests:
        if name not in self._digests:
            self._digests[name] = Digests(self.course.workspace / "digests" / f"{name}.json")
        return self._digests[name]

    def teams(self, name: str) -> dict[str, list[str]]:
        return self._teams.get(name, {})

    def owner(self, name: str, student: str) -> str:
        return self._team_of.get((name, student), student)

    def students(self, *names: str) -> list[str]:
        """The class: those on the roster or with work for these assignments, less the dropped."""
        with_work = (s for name in names for s in self.course.students("submitted", name))
        everyone = {*self.people, *with_work}.difference(*self._teams.values())
        return [s for s in real_class(everyone) if not self.arranged[s].dropped]

    def dropped(self) -> list[Mark]:
        found = [student for student, own in self.arranged.items() if own.dropped]
        return [Mark(student, DROPPED, 0, person=self.people.get(student)) for student in found]

    def marks(self, name: str, students: list[str] | None = None) -> list[Mark]:
        found = [
            self._mark(name, s) for s in (self.students(name) if students is None else students)
        ]
        self.digests(name).save()
        for kind, key, values in self._behind:
            self.gradebook.db.query(kind).filter_by(id=key).update(values, False)
        if self._behind:
            self.gradebook.db.commit()
            self._behind.clear()
        if waiting := [mark for mark in found if mark.status == NOT_GRADED and not mark.note]:
            step = f"`course grade {name}`"
            step = step if self.is_built(name) else f"`course build {name}`, then {step}"
            for mark in waiting:
                old = "Its marks are out of date. " * (mark.owner in self.stored(name))
                mark.note = f"{old}Run {step}."
        return found

    def mark(self, name: str, student: str) -> Mark:
        return self.marks(name, [student])[0]

    def is_built(self, name: str) -> bool:
        with suppress(CourseError):
            require_built(self.gradebook, self.assignment(name))
            return True
        return False

    def deadline(self, name: str, student: str) -> Deadline:
        usual, stored, zone = (
            self.due_dates.get(name),
            self.stored(name).get(student),
            self.policy.zone,
        )
        due = own_due_date(
            name, usual, self.arranged[student], stored.extension if stored else None, zone
        )
        if due:  # A team has as long as any of its members.
            own = (self.deadline(name, member).due for member in self.teams(name).get(student, []))
            due = max([due, *filter(None, own)])
        plugin = self._plugin.asked_about(self.assignment(name), student)
        return Deadline(due, due != usual, zone, self.policy.rules(name).late, plugin)

    def attempts(self, name: str, student: str) -> list[Attempt]:
        folder, stored = (
            self.course.folder("submitted", name, student),
            self.stored(name).get(student),
        )
        found = attempts_in(folder)
        if stored and not found:  # Files that were taken away change no mark.
            found = [Attempt(1, folder, Receipt(), True)]
        if stored and len(found) == 1 and not found[0].at:
            found[0].at = stored.timestamp
        return found

    def may_count(self, name: str, student: str, attempts: list[Attempt]) -> list[Attempt]:
        rule = self.policy.rules(name).attempts
        chosen = self.arranged[student].chosen.get(name, 0)
        return may_count(attempts, rule, chosen, self.deadline(name, student))

    def free_days_left(self, student: str, before: str = "") -> tuple[int, int]:
        """The fewest and the most. They are spent in the order of the due dates."""
        if members := self.teams(before).get(student):
            left = [self.free_days_left(member, before) for member in members]
            return min(each[0] for each in left), min(each[1] for each in left)
        names = self.course.assignment_names()
        order = sorted((n for n in names if self.due_dates.get(n)), key=self._due_order)
        fewest = most = self.policy.free_days
        for name in order[: order.index(before) if before in order else None] if most else []:
            at_least, at_most = self._mark(name, student).free_days
            fewest, most = max(0, fewest - at_most), max(0, most - at_least)
        return fewest, most

    def _due_order(self, name: str) -> tuple[datetime | None, str]:
        return self.due_dates[name], name

    def _mark(self, name: str, student: str) -> Mark:
        if (name, student) not in self._marks:
            assignment = self.assignment(name)
            mark = Mark(student, MISSING, sum(maxima(assignment).values()), "", assignment)
            mark.person, mark.deadline = self.people.get(student), self.deadline(name, student)
            mark.attempts = self.attempts(name, student)
            mark.receipt = mark.attempts[-1].receipt if mark.attempts else mark.receipt
            if name in self.arranged[student].excused:
                mark.status = EXCUSED
            elif (team := self.owner(name, student)) != student:
                alone = bool(mark.attempts)
                mark = replace(
                    self._mark(name, team),
                    student=student,
                    person=mark.person,
                    team=team,
                    also_alone=alone,
                )
            elif mark.attempts and not mark.attempts[-1].latest:
                mark.status, mark.note = (
                    HELD,
                    "Its latest upload is not in submitted/. Collect it again.",
                )
            elif mark.attempts and (penalties := Assessment(self, assignment, mark).fill_in()):
                self._keep_in_step(mark, name, penalties)
            self._marks[name, student] = mark
        return self._marks[name, student]

    def _keep_in_step(self, mark: Mark, name: str, penalties: dict[str, float]) -> None:
        """So that Formgrader and nbgrader's own API show the same."""
        due, usual, stored = (
            mark.deadline.due,
            self.due_dates.get(name),
            self.stored(name)[mark.student],
        )
        extension = (due - usual if due and usual else None) or None
        if (stored.timestamp, stored.extension or None) != (mark.lateness.at, extension):
            times: dict[str, object] = {"timestamp": mark.lateness.at, "extension": extension}
            self._behind.append((SubmittedAssignment, stored.id, times))
        self._behind += [
            (SubmittedNotebook, key, {"late_submission_penalty": penalty or None})
            for key, penalty in penalties.items()
            if penalty != (stored.penalties[key] or 0)
        ]


def marks_of(course: Course, gradebook: Gradebook, assignment: Assignment) -> list[Mark]:
    return Term(course, gradebook, assignment).marks(assignment.name)
