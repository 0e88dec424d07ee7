"""What the marking page reads from, and writes to, nbgrader's gradebook."""

from dataclasses import dataclass

from markupsafe import Markup
from nbformat import NotebookNode
from nbgrader.api import Comment, Grade, Gradebook, Student, SubmittedAssignment, SubmittedNotebook

from ...model.assignment import Assignment, Question
from ...model.cells import cell_id, is_shown_with
from ...model.errors import CourseError
from ...model.files import digest
from ...model.result import Result
from ...term import own_tables
from ...term.attempts import attempts_in
from ...term.course import Course
from ...term.marking_log import Entry, items_of, standing
from ...term.scheme_changes import SENT_BACK
from ...term.term import Term
from .. import inert
from ..feedback import feedback_for, feedback_page
from . import overrides, progress
from .open_answers import hold, needs_renewing, open_elsewhere
from .own_work import own_work
from .rows import Conflict, Json, Work, full_name, history, sent_name, sent_score, sent_text


@dataclass
class Marking:
    course: Course
    assignment: Assignment
    gradebook: Gradebook

    def overview(self) -> Json:
        state = self.state({})
        for question, shown in zip(self.assignment.questions, state["questions"], strict=True):
            shown.update(
                id=question.id,
                points=question.points,
                prompt=inert.lesson(question.prompt),
                model=inert.prose(question.model_answer, question.attachments),
                guidance=inert.prose(question.guidance),
                items=[{"points": p, "html": inert.prose(text)} for p, text in question.items],
            )
        rows = (
            self.gradebook.db.query(
                SubmittedNotebook.id, Student.id, Student.first_name, Student.last_name
            )
            .join(SubmittedAssignment, SubmittedAssignment.id == SubmittedNotebook.assignment_id)
            .join(Student, Student.id == SubmittedAssignment.student_id)
            .filter(SubmittedAssignment.assignment.has(name=self.assignment.name))
        )
        return state | {"names": {work: full_name(*student) for work, *student in rows}}

    def state(self, sent: Json) -> Json:
        """What is left. Asking also keeps the tab's answer its own, or gives it up."""
        if tab := sent_name(sent, "tab"):
            work, name = (
                sent_name(sent, "work"),
                sent_text(sent.get("question", ""), "A question", 128),
            )
            if not work or (
                needs_renewing(self.gradebook, tab)
                and work not in open_elsewhere(self.gradebook, tab, name)
            ):
                hold(self.gradebook, tab, sent_name(sent), name, work)
        questions = [self.progress(question) for question in self.assignment.questions]
        waiting = progress.overrides_waiting(self.gradebook, self.assignment)
        left = waiting or any(each["waiting"] for each in questions)
        held_up = "" if left else progress.holding_up(self.course, self.gradebook, self.assignment)
        return {
            "questions": questions,
            "overrides": waiting,
            "held_up": held_up,
            "scheme": self._scheme(),
        }

    def _scheme(self) -> str:
        return digest([(each.id, each.points, each.items) for each in self.assignment.questions])

    def progress(self, question: Question) -> Json:
        return progress.of_question(self.gradebook, self.assignment.name, question)

    def question(self, number: int) -> Question:
        if number >= len(self.assignment.questions):
            raise CourseError(f"{self.assignment.name} has no question {number + 1}.")
        return self.assignment.questions[number]

    def open(self, question: Question, sent: Json) -> Json:
        """The `work` that is asked for, or else the next unmarked answer that nobody has open."""
        tab, after = sent_name(sent, "tab"), sent_name(sent, "after")
        own_tables.take_write_lock(self.gradebook)
        found, taken = self.progress(question), open_elsewhere(self.gradebook, tab, question.id)
        free = [work for work in found["waiting"] if work not in taken]
        work = sent_name(sent, "work") or next(
            (w for w in free if w >= after), next(iter(free), "")
        )
        if not work and (sent.get("stay") or not found["waiting"]):
            work = after if after in found["answers"] else next(iter(found["answers"]), "")
        hold(self.gradebook, tab, sent_name(sent), question.id, "" if work in taken else work)
        answer = self.answer(question, work) | {"open_by": taken.get(work, "")} if work else None
        return {"work": work, "answer": answer, "progress": found}

    def answer(self, question: Question, work_id: str) -> Json:
        work = self._work(work_id)
        grade, comment = work.row(Grade, question.id), work.row(Comment, question.id)
        folder = self.course.folder("autograded", self.assignment.name, work.student)
        cells = self.course.graded_notebook(self.assignment, work.student, question.notebook).cells
        result = Result.read(folder)
        cell = next((each for each in cells if cell_id(each) == question.id), None)
        html, known = _shown(cell), work.text_of(question.id)
        text: object = cell and (cell.source, cell.get("attachments"))
        if with_work := any(is_shown_with(each, question.id) for each in cells):
            html += own_work(cells, self.assignment, question, result)
            text = result and result.answers.get(question.id)
        log, stale = (
            work.log(question.id),
            grade.needs_manual_grade and grade.manual_score is not None,
        )
        entry = standing(log, known, grade.manual_score)
        return {
            "html": html,
            "with_work": with_work,
            "name": work.name,
            "score": grade.auto_score if grade.manual_score is None else grade.manual_score,
            "marked": grade.manual_score is not None and not stale,
            "by": entry.ta if entry and not stale else "",
            "ticked": entry.ticked(question) if entry and not stale else None,
            "extra": grade.extra_credit or 0,
            "blank": grade.auto_score == 0,
            "stray": bool(result and question.id in result.stray),
            "changed": stale,
            "new_scheme": bool(stale and entry and entry.note == SENT_BACK),
            "attempts": len(
                attempts_in(self.course.folder("submitted", self.assignment.name, work.student))
            ),
            "comment": comment.manual_comment or "",
            "history": history(log, known),
            "repairs": [*result.repairs, *filter(None, [result.unreadable])] if result else [],
            "text": digest(text, known),
            "version": digest(
                grade.manual_score, stale, comment.manual_comment, text, known, len(log)
            ),
        }

    def mark(self, question: Question, work_id: str, sent: Json) -> Json:
        score, text = (
            sent_score(sent.get("score"), question.points),
            sent_text(sent.get("comment", "")),
        )
        name, ticked = sent_name(sent), self._ticked(question, sent, score)
        own_tables.take_write_lock(self.gradebook)
        current, work = self.answer(question, work_id), self._work(work_id)
        same = (current["score"], current["comment"], current["ticked"]) == (score, text, ticked)
        # It is saved already if the reply to this very mark was lost.
        saved = name and same and current["marked"] and current["text"] == sent.get("text")
        anothers = name and current["marked"] and current["by"] != name and not sent.get("replace")
        if not saved and (current["version"] != sent.get("version") or anothers):
            raise Conflict(current)
        if not saved:
            items = None if ticked is None else items_of(question, ticked)
            entry = Entry(
                work.submission, question.id, work.text_of(question.id), score, text, items, name
            )
            work.give(work.row(Grade, question.id), entry, current["comment"])
            work.row(Comment, question.id).manual_comment = text or None
        self.gradebook.db.commit()
        if current["attempts"] > 1:
            self._settle_attempts(work)
        if sent.get("go_on"):
            return self.open(question, {**sent, "work": "", "after": work_id, "stay": True})
        return self.progress(question) | {"version": self.answer(question, work_id)["version"]}

    def _ticked(self, question: Question, sent: Json, score: float) -> list[int] | None:
        """None for a mark that was typed."""
        if (ticked := sent.get("ticked")) is None or not question.items:
            return None
        if sent.get("scheme", self._scheme()) != self._scheme():
            raise CourseError(
                "The mark scheme has changed. Reload the page, and tick its items again."
            )
        places = range(len(question.items))
        if not isinstance(ticked, list) or not all(type(i) is int and i in places for i in ticked):
            raise CourseError("The ticked items must be places in the mark scheme.")
        return sorted(set(ticked)) if abs(question.score(set(ticked)) - score) < 1e-6 else None

    def _settle_attempts(self, work: Work) -> None:
        """Another of the student's attempts may now be the likeliest best."""
        term = Term(self.course, self.gradebook, self.assignment).for_one(work.student)
        term.mark(self.assignment.name, work.student)

    def tests(self, work_id: str) -> Json:
        return overrides.tests_of(self._work(work_id), self.assignment)

    def override(self, work_id: str, sent: Json) -> Json:
        overrides.override(work := self._work(work_id), self.assignment, sent)
        self._settle_attempts(work)
        return self.tests(work_id)

    def feedback(self, work_id: str) -> str:
        work, name = self._work(work_id), self.assignment.name
        mark = (
            Term(self.course, self.gradebook, self.assignment)
            .for_one(work.student)
            .mark(name, work.student)
        )
        notebook = self.gradebook.find_submission_notebook_by_id(work_id).name
        feedback = feedback_for(
            self.course, self.gradebook, name, work.student, notebook, mark, for_staff=True
        )
        feedback.student = ""
        return feedback_page(feedback)

    def _work(self, work_id: str) -> Work:
        return Work(self.gradebook, self.assignment.name, work_id)


def _shown(cell: NotebookNode | None) -> Markup:
    if cell is None:
        return inert.plain("This answer is not in the graded notebook. Run `course grade`.")
    if cell.cell_type == "code":
        return inert.code(cell.source) + Markup().join(map(inert.output, cell.outputs))
    return inert.prose(cell.source, cell.get("attachments"))
