"""What the marking page reads and records."""

from dataclasses import dataclass

from markupsafe import Markup
from nbformat import NotebookNode
from nbgrader.api import Gradebook, Student, SubmittedAssignment, SubmittedNotebook
from sqlalchemy import select

from ...model.assignment import Assignment
from ...model.cells import cell_id, is_shown_with
from ...model.errors import CourseError
from ...model.files import digest
from ...model.question import Question
from ...model.result import Result
from ...term.course import Course
from ...term.ledger import take_write_lock
from ...term.rules.mark import NOT_MARKED
from ...term.rules.ticks import items_of
from ...term.sync import sync
from ...term.term import Term
from .. import inert
from ..feedback import feedback_for, feedback_page
from . import left_to_mark, overrides
from .open_answers import hold, needs_renewing, open_elsewhere
from .own_work import own_work
from .rows import Conflict, Json, WorkToMark, full_name, history, sent_name, sent_score, sent_text


@dataclass
class Marking:
    course: Course
    assignment: Assignment
    gradebook: Gradebook

    def __post_init__(self) -> None:
        self.name = self.assignment.name
        self.term = Term(self.course, self.gradebook, self.assignment).again(
            few=True, same_class=True
        )

    def overview(self) -> Json:
        sync(self.term, self.name)  # The lists of what is left come from nbgrader's rows.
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
            .filter(SubmittedAssignment.assignment.has(name=self.name))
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
        waiting, held_up = left_to_mark.overrides_waiting(self.term, self.name), ""
        if not waiting and not any(each["waiting"] for each in questions):
            held_up = left_to_mark.holding_up(marks := self.term.again().marks(self.name))
            if any(mark.status == NOT_MARKED for mark in marks):  # as after a change to course.toml
                sync(self.term, self.name)
        return {
            "questions": questions,
            "overrides": waiting,
            "held_up": held_up,
            "scheme": self._scheme(),
        }

    def _scheme(self) -> str:
        return digest([(each.id, each.points, each.items) for each in self.assignment.questions])

    def progress(self, question: Question) -> Json:
        return left_to_mark.of_question(self.term, self.name, question)

    def question(self, number: int) -> Question:
        if number >= len(self.assignment.questions):
            raise CourseError(f"{self.assignment.name} has no question {number + 1}.")
        return self.assignment.questions[number]

    def open(self, question: Question, sent: Json) -> Json:
        """The `work` that is asked for, or else the next unmarked answer that nobody has open."""
        tab, after = sent_name(sent, "tab"), sent_name(sent, "after")
        take_write_lock(self.gradebook)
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
        graded, marked = work.shown.graded, work.shown.cell(question.id)
        cells = self.course.graded_notebook(self.assignment, graded, question.notebook).cells
        result = Result.read(self.course.graded_folder(graded))
        cell = next((each for each in cells if cell_id(each) == question.id), None)
        html, known = _shown(cell), work.text_of(question.id)
        text: object = cell and (cell.source, cell.get("attachments"))
        if with_work := any(is_shown_with(each, question.id) for each in cells):
            html += own_work(cells, self.assignment, question, result)
            text = result and result.answers.get(question.id)
        stale, doubt = marked.outdated, work.mark.doubt_on(question.id)
        given, by_hand = stale or marked.given, stale.score if stale else marked.by_hand
        is_marked = marked.by_hand is not None and not doubt
        names = select(Student.id, Student.first_name, Student.last_name).filter_by(
            id=work.mark.student
        )
        return {
            "html": html,
            "with_work": with_work,
            "name": full_name(*self.gradebook.db.execute(names).one()),
            "score": marked.automatic if by_hand is None else by_hand,
            "marked": is_marked,
            "by": given.ta if given and is_marked else "",
            "ticked": marked.ticked,
            "extra": marked.extra,
            "blank": marked.automatic == 0,
            "stray": bool(result and question.id in result.stray),
            "changed": bool(stale),
            "new_scheme": bool(stale and stale is marked.given),
            "attempts": len(work.mark.attempts),
            "comment": given.comment if given else "",
            "history": history(marked, known),
            "repairs": [*graded.repairs, *([doubt.cause] if doubt else [])],
            "text": digest(text, known),
            "version": digest(by_hand, bool(stale), text, known, len(marked.history)),
        }

    def mark(self, question: Question, work_id: str, sent: Json) -> Json:
        score, text = (
            sent_score(sent.get("score"), question.points),
            sent_text(sent.get("comment", "")),
        )
        name, ticked = sent_name(sent), self._ticked(question, sent, score)
        take_write_lock(self.gradebook)
        current, work = self.answer(question, work_id), self._work(work_id)
        same = (current["score"], current["comment"], current["ticked"]) == (score, text, ticked)
        # It is saved already if the reply to this very mark was lost.
        saved = name and same and current["marked"] and current["text"] == sent.get("text")
        anothers = name and current["marked"] and current["by"] != name and not sent.get("replace")
        if not saved and (current["version"] != sent.get("version") or anothers):
            raise Conflict(current)
        if not saved:
            items = None if ticked is None else items_of(question, ticked)
            work.give(question.id, score=score, comment=text, items=items, ta=name)
        self.gradebook.db.commit()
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

    def tests(self, work_id: str) -> Json:
        return overrides.tests_of(self._work(work_id))

    def override(self, work_id: str, sent: Json) -> Json:
        take_write_lock(self.gradebook)
        overrides.override(self._work(work_id), sent)
        return self.tests(work_id)

    def feedback(self, work_id: str) -> str:
        work = self._work(work_id)
        feedback = feedback_for(work.term, work.mark, work.notebook, for_staff=True)
        feedback.student = ""
        return feedback_page(feedback)

    def _work(self, work_id: str) -> WorkToMark:
        return WorkToMark(self.term.again(few=True, same_class=True), self.name, work_id)


def _shown(cell: NotebookNode | None) -> Markup:
    if cell is None:
        return inert.plain("This answer is not in the graded notebook. Run `course grade`.")
    if cell.cell_type == "code":
        return inert.code(cell.source) + Markup().join(map(inert.output, cell.outputs))
    return inert.prose(cell.source, cell.get("attachments"))
