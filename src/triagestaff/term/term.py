"""Reads the facts and the folders, and gives them to the rules. It writes nothing."""

import copy
import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Self

from sqlalchemy import select

from ..engine.submission import Unreadable
from ..model.assignment import Assignment
from ..model.cells import cell_id, is_in_gradebook
from ..model.errors import CourseError
from ..model.inputs import libraries
from ..model.result import RESULT_FILE
from . import ledger
from .attempt_folders import attempts_in
from .course import Course, real_class
from .digests import Digests
from .facts import CellsAdded, Fact, Graded, Listed, of_kind
from .late_plugin import late_plugin
from .migration import migrate
from .nbgrader_rows import Rows, SubmissionRow, due_date_edits
from .nbgrader_tables import STUDENTS
from .rules.mark import DROPPED, Mark
from .rules.marks import ClassFacts, Marks
from .rules.records import Folder, Points, WorkRecord
from .times import now

if TYPE_CHECKING:
    from nbgrader.api import Gradebook


def points_in(assignment: Assignment, is_built: bool = True) -> Points:
    cells = ((n, cell) for n, each in assignment.notebooks.items() for cell in each.cells)
    return Points(
        assignment.name,
        {test.id: test for test in assignment.tests},
        {question.id: question for question in assignment.questions},
        {cell_id(cell): notebook for notebook, cell in cells if is_in_gradebook(cell)},
        is_built,
    )


class Term:
    """It reads each thing once, so take `again()` after a change."""

    def __init__(self, course: Course, gradebook: "Gradebook", *known: Assignment) -> None:
        self.course, self.gradebook, self.policy = course, gradebook, course.policy()
        self.names, self.now = course.assignment_names(), now()
        self._assignments = {assignment.name: assignment for assignment in known}
        self._plugin = late_plugin(course, self.assignment)
        self.points, self.digests = cache(self._points), cache(self._digests)
        self._libraries = cache(libraries)
        self._as_stored = False
        migrate(self)
        self._read(few=False)

    def again(self, few: bool = False, same_class: bool = False, as_stored: bool = False) -> Self:
        """With `few`, each student's work is read by itself, and not with the whole class's.

        `as_stored` takes results as they are, whatever has changed since they were made.
        """
        term = copy.copy(self)
        term._as_stored = as_stored
        term._read(few, same_class)
        return term

    def _read(self, few: bool, same_class: bool = False) -> None:
        if not same_class:
            facts = ledger.facts_of_the_class(self.gradebook) + due_date_edits(self.gradebook)
            self.of_class = ClassFacts(facts, self._names_on_roster)
            self.people = self.of_class.people
        self._few, self.rows = few, cache(lambda name: Rows(self.gradebook, name))
        self._stored, self.edits = cache(self._read_stored), cache(self._edits)
        self._folders, self.record = cache(self._find_folders), cache(self._record)
        self.with_work = cache(lambda name: self.course.students("submitted", name))
        self.rules = Marks(
            self.policy, self.names, self.of_class, self.points, self.record, self._plugin
        )

    def _names_on_roster(self) -> dict[str, str]:
        rows = self.gradebook.db.connection().execute(
            select(STUDENTS.c.id, STUDENTS.c.first_name, STUDENTS.c.last_name)
        )
        return {student: " ".join(filter(None, names)) for student, *names in rows}

    def assignment(self, name: str) -> Assignment:
        if name not in self._assignments:
            self._assignments[name] = self.course.assignment(name)
        return self._assignments[name]

    def _points(self, name: str) -> Points:
        return points_in(self.assignment(name), not self.not_built(name))

    def _digests(self, name: str) -> Digests:
        return Digests(self.course.workspace / "digests" / f"{name}.json")

    def _read_stored(
        self, name: str, student: str
    ) -> tuple[dict[str, list[Fact]], dict[str, SubmissionRow]]:
        facts = defaultdict[str, list[Fact]](list)
        with self.gradebook.db.connection().begin_nested():  # so that no TA's mark comes in between
            for each in ledger.facts_of_work(self.gradebook, name, student):
                facts[each.student].append(each)
            return facts, self.rows(name).submissions(student)

    def _facts(self, name: str, student: str) -> list[Fact]:
        return self._stored(name, student if self._few else "")[0][student]

    def submission(self, name: str, student: str) -> SubmissionRow | None:
        return self._stored(name, student if self._few else "")[1].get(student)

    def submissions(self, name: str) -> dict[str, SubmissionRow]:
        return self._stored(name, "")[1]

    def _find_folders(self, name: str, student: str) -> list[Folder]:
        found = attempts_in(self.course.folder("submitted", name, student))
        limits = self.assignment(name).limits if found else self.course.limits
        return [
            each.as_folder(student, self.digests(name).of(each.folder, limits)) for each in found
        ]

    def _record(self, name: str, student: str) -> WorkRecord:
        folders, found = self._folders(name, student), self.submission(name, student)
        facts, written = (
            self._facts(name, student) + self.edits(name, student),
            found.written if found else {},
        )
        results = {each.files: each for each in of_kind(Graded, facts) if each.student == student}
        if found and not written:
            written = {"student": student, "files": list(results)[-1], "attempt": ""}
        if not folders and written.get("student") == student:
            stamp = found.timestamp if found else None
            folders = [Folder(student, 1, written["attempt"], written["files"], stamp, gone=True)]
        current = [
            f.files for f in folders if f.files in results and self._is_current(results[f.files])
        ]
        return WorkRecord(folders, facts, current, written.get("files", ""))

    def _is_current(self, graded: Graded) -> bool:
        assignment = self.assignment(graded.assignment)
        if self._as_stored or assignment.language != "Python":  # which we cannot grade
            return True
        place = self.course.result_folder(graded.assignment, graded.student, graded.files)
        return (
            graded.tests == self.digests(assignment.name).of_tests(assignment)
            and graded.grader in ("", assignment.grader_digest)
            and (not graded.grader or graded.libraries == self._libraries(tuple(graded.libraries)))
            and os.path.exists(os.path.join(place, RESULT_FILE))
        )

    def _edits(self, name: str, student: str) -> list[Fact]:
        """What Formgrader, `nbgrader db` or stock nbgrader has written since `sync` last did."""
        if not (found := self.submission(name, student)) or not found.was_edited:
            return []
        if not (written := found.written):
            return self._graded_by_nbgrader(name, found)
        facts = self._facts(name, written["student"])
        graded = [each for each in of_kind(Graded, facts) if each.files == written["files"]][-1]
        return self.rows(name).edits(found, graded, written["attempt"], facts)

    def _graded_by_nbgrader(self, name: str, found: SubmissionRow) -> list[Fact]:
        """It keeps no digests, but its graded notebooks have the texts that TAs saw."""
        from ..engine.grade import answers_in  # slow to load

        assignment, student, rows = self.assignment(name), found.student, self.rows(name)
        latest = [*self._folders(name, student)[-1:], Folder(student, 1, "", "nbgrader")][0]
        graded = Graded(
            assignment=name,
            student=student,
            files=latest.files,
            scores=rows.automatic_scores(student),
        )
        folder = self.course.folder("autograded", name, student)
        with suppress(Unreadable):
            if assignment.language == "Python" and any(folder.glob("*.ipynb")):
                graded = replace(graded, files="nbgrader", answers=answers_in(folder, assignment))
        if latest.stamp and found.timestamp not in (None, latest.stamp):  # It has been replaced.
            graded = replace(graded, files="nbgrader")
        if latest.stamp:
            found = replace(found, timestamp=None)
        return [graded, *rows.edits(found, graded, latest.key, [])]

    def students(self, *names: str) -> list[str]:
        """The class: those on the roster or with work for these assignments, less the dropped."""
        senders = (s for each in of_kind(Listed, self.of_class.facts) for s in each.senders)
        with_work = (student for name in names for student in self.with_work(name))
        everyone = set(map(self.people.main, {*self.of_class.names(), *senders, *with_work}))
        return [s for s in real_class(everyone - self.people.teams) if s not in self.people.dropped]

    def mark(self, name: str, student: str) -> Mark:
        return self.rules.mark(name, student)

    def marks(self, name: str, students: list[str] | None = None) -> list[Mark]:
        return [self.mark(name, s) for s in (self.students(name) if students is None else students)]

    def dropped(self, name: str) -> list[Mark]:
        found = self.marks(name, sorted(self.people.dropped))
        return [replace(mark, status=DROPPED, doubts=()) for mark in found]

    def begun(self, *among: str) -> set[str]:
        """The assignments, of these or of all, for which somebody in the class has work."""
        students = set(self.students(*self.names)) | self.people.teams
        return {
            name
            for name in among or self.names
            if students.intersection(
                map(self.people.main, [*self.with_work(name), *self.submissions(name)])
            )
        }

    def added_cells(self, name: str) -> list[str]:
        added = of_kind(CellsAdded, self.of_class.of_assignment[name])
        return sorted({cell for each in added for cell in each.cells})

    def not_built(self, name: str) -> str:
        """Why, if so. nbgrader keeps its own copy of the cells, which must agree with source/."""
        assignment, rows = self.assignment(name), Rows(self.gradebook, name)
        advice = f"Run `course build {name}` first."
        if absent := [each for each in assignment.notebooks if each not in rows.notebooks.values()]:
            return f"{name}'s {absent[0]}.ipynb is not in the gradebook yet. {advice}"
        changed = {cell for cell, _ in assignment.points.items() ^ rows.points.items()}
        changed |= {
            test.id for test in assignment.tests if rows.sources.get(test.id) != test.source
        }
        changed |= {
            f"{each}.ipynb" for each in rows.notebooks.values() if each not in assignment.notebooks
        }
        listed = ", ".join(sorted(changed))
        return f"source/ and the gradebook disagree about {listed}. {advice}" if changed else ""

    def require_built(self, name: str) -> None:
        if why := self.not_built(name):
            raise CourseError(why)
