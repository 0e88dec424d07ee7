"""Work out each student's `Mark`, from their attempts, the gradebook and the course's policy."""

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
from ..model.result import Result
from .attempts import Attempt, attempts_in
from .best_attempt import Contender, contender, may_count, still_in
from .course import Course, real_class
from .digests import Digests
from .due_dates import class_due_dates, own_due_date
from .given import Given
from .gradebook import make_current, require_built
from .late_plugin import LatePlugin
from .lateness import Deadline, Lateness
from .marks import DROPPED, EXCUSED, HELD, MISSING, NOT_GRADED, NOT_MARKED, Mark, maxima
from .provenance import belongs_to, is_stored, texts_marked
from .receipt import Receipt
from .roster import read_arrangements, read_teams
from .stored import Stored, read_stored, stored_for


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
        # Stock nbgrader keeps no record of which text a TA's mark is for.
        rule = self.policy.rules(name).attempts if self.assignment(name).has_setup else "latest"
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
            mark = Mark(student, MISSING, sum(maxima(assignment).values()))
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
            elif mark.attempts:
                self._assess(mark, assignment)
            self._marks[name, student] = mark
        return self._marks[name, student]

    def _assess(self, mark: Mark, assignment: Assignment) -> None:
        name, student, deadline = assignment.name, mark.student, mark.deadline
        attempts = self.may_count(name, student, mark.attempts)
        late = [deadline.lateness(each, mark.attempts) for each in attempts]
        fewest = most = 0
        if deadline.due and any(each.days or each.doubt for each in late):
            fewest, most = self.free_days_left(student, name)
            late = [deadline.lateness(each, mark.attempts, most) for each in attempts]
        mark.status, mark.attempt, mark.lateness = NOT_GRADED, attempts[-1], late[-1]
        folder = self.course.folder("autograded", name, student)

        if len(attempts) > 1:
            left = self._settle(mark, assignment, list(zip(attempts, late, strict=True)))
            late = [each.lateness for each in left] or late
            result = Result.read(folder) if left else None
            current = bool(left)
        elif (result := Result.read(folder)) is None:  # Stock `nbgrader autograde` leaves none.
            current = not assignment.has_setup and any(folder.glob("*.ipynb"))
        else:
            current = belongs_to(
                result, assignment, mark.attempt.folder, self.digests(name)
            ) and is_stored(result, assignment, folder, self.stored(name).get(student))
        mark.free_days = (
            min(0 if each.doubt else each.free_days for each in late),
            max(most if each.doubt else each.free_days for each in late),
        )
        self._look_for_doubts(mark, assignment, fewest)
        if current and result and result.unreadable:
            mark.status, mark.note, mark.free_days = result.status, result.unreadable, (0, 0)
        elif current and (stored := self.stored(name).get(student)):
            mark.result, mark.status = result, result.status if result else "graded"
            mark.note = " ".join([*(result.repairs if result else []), *mark.warnings])
            self._keep_in_step(
                mark, name, stored, mark.add_marks(stored, assignment, self.policy.show_missed)
            )
            if mark.doubt and mark.status == NOT_MARKED:
                mark.note += f" {mark.doubt}"
            elif mark.doubt:
                mark.status, mark.note = HELD, mark.doubt

    def _look_for_doubts(self, mark: Mark, assignment: Assignment, free_days: int) -> None:
        assert mark.attempt
        command = f"`course attempts {assignment.name} {mark.student}"
        chosen = self.arranged[mark.student].chosen.get(assignment.name) == mark.attempt.number
        if doubt := mark.lateness.doubt:
            ask = f" Give it with {command} --handed-in-at TIME`."
            mark.doubt = doubt + ask * bool(mark.deadline.due and not mark.attempt.at)
        elif mark.lateness.free_days > free_days:
            mark.doubt = "Its free late days depend on an earlier assignment that is not settled."
        elif (
            len(mark.attempts) > 1
            and not (assignment.has_setup or chosen)
            and self.policy.rules(assignment.name).attempts != "latest"
            and mark.deadline.penalty(mark.lateness, mark.most)
        ):
            mark.doubt = f"Its latest attempt is late. Say which counts: {command} --choose N`."
        mark.chosen = chosen
        if not mark.attempt.latest and not mark.why_that_one:
            mark.why_that_one = "Later ones came after the last day for late work."

    def _settle(
        self, mark: Mark, assignment: Assignment, attempts: list[tuple[Attempt, Lateness]]
    ) -> list[Contender]:
        """Put the likeliest one in the gradebook. Returns none if grading has to come first."""
        name, student = assignment.name, mark.student
        folder, stored = (
            self.course.folder("autograded", name, student),
            self.stored(name).get(student),
        )
        now, given = Result.read(folder), Given()
        if stored:
            given = Given.read(self.gradebook, assignment, stored, texts_marked(now, stored))
        graded = []
        for attempt, lateness in attempts:
            result = Result.read(self.course.attempt_results(name, student, attempt.number))
            if not result or not belongs_to(result, assignment, attempt.folder, self.digests(name)):
                return []
            graded.append(contender(attempt, result, lateness, assignment, given, mark.deadline))
        left = still_in(graded)

        def is_in_place(each: Contender) -> bool:
            same = now and (now.inputs, now.exercises) == (
                each.result.inputs,
                each.result.exercises,
            )
            return bool(same) and is_stored(each.result, assignment, folder, stored)

        # TAs finish an attempt that they have begun, for as long as it could be the best.
        begun = stored and any(
            g.manual_score is not None and not g.needs_manual_grade for g in stored.grades
        )
        readable = [each for each in left if not each.result.unreadable] or left
        best = next(
            (
                c
                for c in readable
                if begun and c.least < c.most and not c.lateness.doubt and is_in_place(c)
            ),
            left[0],
        )
        if best.result.unreadable and (others := [c for c in graded if not c.result.unreadable]):
            mark.doubt = (
                f"Attempt {best.attempt.number} could be the best, but: {best.result.unreadable} "
                f"Ask for it again, or use `course attempts {name} {student} --choose N`."
            )
            best = max(others, key=lambda each: each.merit)
        if not is_in_place(best) and not self._put_in_place(assignment, student, best):
            return []
        mark.attempt, mark.lateness = best.attempt, best.lateness
        mark.damage = "" if best.result.unreadable else graded[-1].result.unreadable
        mark.why_that_one = (
            "It earns the most, after any late penalty."
            if best.known
            else "The one that earns the most will count."
        )
        return left

    def _put_in_place(self, assignment: Assignment, student: str, best: Contender) -> bool:
        name, result = assignment.name, best.result
        graded = (
            self.course.attempt_results(name, student, best.attempt.number) / assignment.file_name
        )
        with self.course.lock_if_free(name) as free:
            if not free or not (result.unreadable or graded.exists()) or not self.is_built(name):
                return False
            notebook = "" if result.unreadable else graded.read_text("utf-8")
            make_current(
                self.course,
                self.gradebook,
                assignment,
                student,
                result,
                best.attempt.folder,
                notebook,
            )
        if stored := stored_for(self.gradebook, name, student):
            self.stored(name)[student] = stored
        return True

    def _keep_in_step(
        self, mark: Mark, name: str, stored: Stored, penalties: dict[str, float]
    ) -> None:
        """So that Formgrader and nbgrader's own API show the same."""
        due, usual = mark.deadline.due, self.due_dates.get(name)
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


def apply_late_penalty(
    course: Course, gradebook: Gradebook, submission: SubmittedAssignment
) -> None:
    Term(course, gradebook).for_one(submission.student_id).mark(
        submission.name, submission.student_id
    )
