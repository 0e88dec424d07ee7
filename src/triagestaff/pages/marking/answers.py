"""What the marking page reads from, and writes to, nbgrader's gradebook."""

import math
from dataclasses import dataclass
from typing import Any

import nbformat
from markupsafe import Markup
from nbformat import NotebookNode
from nbgrader.api import (
    BaseCell,
    Comment,
    Grade,
    Gradebook,
    MissingEntry,
    Notebook,
    Student,
    SubmittedAssignment,
    SubmittedNotebook,
)

from ...model.assignment import Assignment, Question
from ...model.cells import cell_id, is_shown_with
from ...model.errors import CourseError
from ...model.files import digest
from ...model.result import Result
from ...term.attempts import attempts_in
from ...term.course import Course, real_class
from ...term.roster import left_out
from ...term.term import Term
from .. import inert, points
from ..feedback import feedback_for, feedback_page
from .own_work import own_work

Json = dict[str, Any]
LONGEST_COMMENT = 10_000


class Conflict(Exception):
    """Someone else changed the mark, or a regrade changed the answer, since it was shown."""

    def __init__(self, current: Json) -> None:
        self.current = current


@dataclass
class Marking:
    course: Course
    assignment: Assignment
    gradebook: Gradebook

    def overview(self) -> Json:
        return {
            "questions": [
                {
                    "id": question.id,
                    "points": question.points,
                    "prompt": inert.prose(question.prompt),
                    "model": inert.prose(question.model_answer, question.attachments),
                    "guidance": inert.prose(question.guidance),
                    "items": [
                        {"points": p, "html": inert.prose(text)} for p, text in question.items
                    ],
                    **self.progress(question),
                }
                for question in self.assignment.questions
            ],
            "names": self._names(),
        }

    def _names(self) -> dict[str, str]:
        rows = (
            self.gradebook.db.query(SubmittedNotebook.id, Student)
            .join(SubmittedAssignment, SubmittedAssignment.id == SubmittedNotebook.assignment_id)
            .join(Student, Student.id == SubmittedAssignment.student_id)
            .filter(SubmittedAssignment.assignment.has(name=self.assignment.name))
        )
        return {work: _name(student) for work, student in rows}

    def progress(self, question: Question) -> Json:
        """The answers in the order of their random ids, which says nothing about whose they are."""
        session = self.gradebook.db
        cells = (
            session.query(BaseCell.id)
            .join(Notebook, Notebook.id == BaseCell.notebook_id)
            .filter(Notebook.assignment.has(name=self.assignment.name))
            .filter(Notebook.name == question.notebook, BaseCell.name == question.id)
        )
        rows = (
            session.query(
                Grade.notebook_id, Grade.needs_manual_grade, SubmittedAssignment.student_id
            )
            .join(SubmittedNotebook, SubmittedNotebook.id == Grade.notebook_id)
            .join(SubmittedAssignment, SubmittedAssignment.id == SubmittedNotebook.assignment_id)
            .filter(Grade.cell_id.in_(cells))
            .order_by(Grade.notebook_id)
            .all()
        )
        students = set(real_class(student for _, _, student in rows))
        students -= left_out(self.gradebook, self.assignment.name)
        used: dict[str, int] = {}
        for (text,) in session.query(Comment.manual_comment).filter(Comment.cell_id.in_(cells)):
            used[text] = used.get(text, 0) + 1
        return {
            "answers": [work for work, _, student in rows if student in students],
            "waiting": [work for work, waiting, student in rows if waiting and student in students],
            "comments": sorted(filter(None, used), key=lambda text: (-used[text], text))[:30],
        }

    def question(self, number: int) -> Question:
        if number >= len(self.assignment.questions):
            raise CourseError(f"{self.assignment.name} has no question {number + 1}.")
        return self.assignment.questions[number]

    def answer(self, question: Question, work_id: str) -> Json:
        work = self._work(work_id)
        grade, comment = self._row(Grade, work, question.id), self._row(Comment, work, question.id)
        cells = self._cells(work)
        cell = next((each for each in cells if cell_id(each) == question.id), None)
        if cell is None:
            html = inert.plain("This answer is not in the graded notebook. Run `course grade`.")
        elif cell.cell_type == "code":
            html = inert.code(cell.source) + Markup().join(map(inert.output, cell.outputs))
        else:
            html = inert.prose(cell.source, cell.get("attachments"))
        result = Result.read(
            self.course.folder("autograded", self.assignment.name, work.student.id)
        )
        text: object = cell and (cell.source, cell.get("attachments"))
        if with_work := any(is_shown_with(each, question.id) for each in cells):
            html += own_work(cells, self.assignment, question, result)
            text = result and result.answers.get(question.id)
        return {
            "html": html,
            "with_work": with_work,
            "name": _name(work.student),
            "score": grade.auto_score if grade.manual_score is None else grade.manual_score,
            "blank": grade.auto_score == 0,
            "changed": grade.needs_manual_grade and grade.manual_score is not None,
            "comment": comment.manual_comment or "",
            "repairs": [*result.repairs, *filter(None, [result.unreadable])] if result else [],
            "version": digest(grade.manual_score, comment.manual_comment, text),
        }

    def mark(self, question: Question, work_id: str, sent: Json) -> Json:
        score, text = _score(sent.get("score"), question.points), _text(sent.get("comment", ""))
        self._lock(work_id)
        if (current := self.answer(question, work_id))["version"] != sent.get("version"):
            raise Conflict(current)
        work = self._work(work_id)
        grade = self._row(Grade, work, question.id)
        grade.manual_score, grade.needs_manual_grade = score, False
        self._row(Comment, work, question.id).manual_comment = text or None
        self.gradebook.db.commit()
        version, student = self.answer(question, work_id)["version"], work.student.id
        if len(attempts_in(self.course.folder("submitted", self.assignment.name, student))) > 1:
            # Another attempt may now be the likeliest best.
            term = Term(self.course, self.gradebook, self.assignment).for_one(student)
            term.mark(self.assignment.name, student)
        return self.progress(question) | {"version": version}

    def tests(self, work_id: str) -> Json:
        work = self._work(work_id)
        grades, listed = {grade.name: grade for grade in work.grades}, []
        for test in self.assignment.tests:
            if grade := grades.get(test.id):
                listed.append(
                    {
                        "id": test.id,
                        "title": f"{test.exercise}: {test.title}",
                        "points": test.points,
                        "automatic": grade.auto_score,
                        "override": grade.manual_score,
                        "changed": grade.needs_manual_grade,
                        "version": digest(grade.auto_score, grade.manual_score),
                    }
                )
        return {"tests": listed}

    def override(self, work_id: str, sent: Json) -> Json:
        """Set a test's mark, or with no score give it back to the test. The student sees why."""
        test = next((t for t in self.assignment.tests if t.id == sent.get("test")), None)
        if test is None or not test.exercise:
            raise CourseError("That test belongs to no exercise. Change its mark in Formgrader.")
        score = None if sent.get("score") is None else _score(sent["score"], test.points)
        reason = " ".join(_text(sent.get("reason", "")).split())
        if score is not None and not reason:
            raise CourseError("Give a reason. The student will see it.")
        self._lock(work_id)
        work = self._work(work_id)
        grade, comment = self._row(Grade, work, test.id), self._row(Comment, work, test.exercise)
        if digest(grade.auto_score, grade.manual_score) != sent.get("version"):
            raise Conflict(self.tests(work_id))
        start = f"Mark for {test.id} set to "
        lines = [
            line
            for line in (comment.manual_comment or "").splitlines()
            if not line.startswith(start)
        ]
        lines += [] if score is None else [f"{start}{points(score)}: {reason}"]
        comment.manual_comment = "\n".join(lines) or None
        grade.manual_score, grade.needs_manual_grade = (
            score,
            score is None and grade.auto_score is None,
        )
        self.gradebook.db.commit()
        return self.tests(work_id)

    def feedback(self, work_id: str) -> str:
        work = self._work(work_id)
        feedback = feedback_for(
            self.course, self.gradebook, self.assignment.name, work.student.id, work.name
        )
        feedback.student = ""
        return feedback_page(feedback)

    def _lock(self, work_id: str) -> None:
        """Take the database's write lock first, so that no other server can write in between."""
        rows = self.gradebook.db.query(SubmittedNotebook).filter(SubmittedNotebook.id == work_id)
        rows.update({"flagged": SubmittedNotebook.flagged}, synchronize_session=False)

    def _work(self, work_id: str) -> SubmittedNotebook:
        work = self.gradebook.find_submission_notebook_by_id(work_id)
        if work.assignment.name != self.assignment.name:
            raise MissingEntry(f"That work is not for {self.assignment.name}.")
        return work

    def _row(self, kind: Any, work: SubmittedNotebook, name: str) -> Any:
        rows = self.gradebook.db.query(kind).join(BaseCell, BaseCell.id == kind.cell_id)
        if (row := rows.filter(kind.notebook_id == work.id, BaseCell.name == name).first()) is None:
            raise CourseError(
                f"{name} is not in the gradebook. Run `course build {self.assignment.name}`."
            )
        return row

    def _cells(self, work: SubmittedNotebook) -> list[NotebookNode]:
        path = (
            self.course.folder("autograded", self.assignment.name, work.student.id)
            / f"{work.name}.ipynb"
        )
        return nbformat.v4.reads(path.read_text("utf-8")).cells if path.exists() else []


def _name(student: Student) -> str:
    name = " ".join(filter(None, [student.first_name, student.last_name]))
    return f"{name} ({student.id})" if name else str(student.id)


def _score(value: Any, most: float) -> float:
    if type(value) not in (int, float) or not 0 <= value <= most or math.isnan(value):
        raise CourseError(f"The mark must be a number from 0 to {points(most)}.")
    return float(value)


def _text(value: Any) -> str:
    if not isinstance(value, str) or len(value) > LONGEST_COMMENT:
        raise CourseError(f"A comment must be text of at most {LONGEST_COMMENT:,} characters.")
    return value.strip().encode(errors="replace").decode()
