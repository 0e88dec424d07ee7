"""One student's feedback as data: the gradebook's marks, joined with what grading found."""

from dataclasses import dataclass, field
from typing import Self

from nbformat import NotebookNode

from ..model.assignment import Assignment
from ..model.causes import cause_of, explanation_of
from ..model.cells import (
    ADDED,
    AFTER_HIDDEN,
    FROM_SOLUTION,
    cell_id,
    is_exercise,
    is_question,
    is_test,
)
from ..model.question import MARK_SCHEME, Question
from ..model.result import ExerciseResult, Result
from ..model.wording import counted, points
from ..term.rules.best_attempt import Contender
from ..term.rules.cell_marks import CellMark
from ..term.rules.mark import NOT_GRADED, UNREADABLE, Mark, comments_on
from ..term.term import Term
from ..term.times import shown
from . import render
from .score_chart import ScoreChart

AWAITS_A_TA = "awaiting a TA"


@dataclass
class Check:
    """One graded cell."""

    id: str
    title: str
    score: float
    most: float
    pending: bool
    overridden: bool
    message: str = ""
    explanation: str = ""
    measured: bool = False  # Its points follow from a score.
    failed: bool = False  # as a test with no points can
    extra: float = 0  # credit, which its score includes
    awaits: str = AWAITS_A_TA  # stands in place of its score, while it is pending

    @classmethod
    def of(cls, name: str, cell: CellMark, most: float, title: str, message: str = "") -> Self:
        pending, overridden = cell.score is None, cell.by_hand is not None
        return cls(
            name, title, cell.score or 0, most, pending, overridden, message, extra=cell.extra
        )

    @property
    def lost(self) -> bool:
        return (self.score < self.most or (self.failed and not self.most)) and not self.pending

    @property
    def sign(self) -> str:
        return "✓" if not self.lost else "◐" if self.measured else "✗"


@dataclass
class FeedbackPart:
    """An exercise with its tests, or a written question."""

    name: str
    title: str
    checks: list[Check] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    comment: str = ""
    blank: bool = False
    missed: list[str] = field(default_factory=list)  # of a question's mark scheme
    scheme: Question | None = None  # only for somebody who marks their own answer

    @property
    def score(self) -> float:
        return sum(check.score for check in self.checks if not check.pending)

    @property
    def extra(self) -> float:
        return sum(check.extra for check in self.checks)

    @property
    def most(self) -> float:
        return sum(check.most for check in self.checks)

    @property
    def pending(self) -> bool:
        return any(check.pending for check in self.checks)

    @property
    def awaits(self) -> str:
        return next((check.awaits for check in self.checks if check.pending), "")

    @property
    def lost(self) -> bool:
        return any(check.lost for check in self.checks)

    @property
    def sign(self) -> str:
        return min((check.sign for check in self.checks), key="✗◐✓".index, default="✓")

    @property
    def message(self) -> str:
        """The first failure, unless it only says that another exercise is blank; or each score."""
        failed = [check for check in self.checks if check.lost and check.message]
        if self.sign == "◐":
            return "\n".join(check.message for check in failed)
        first = min(failed, key=lambda check: not check.message.startswith("✗"), default=None)
        return "\n  ".join([first.message, *first.explanation.splitlines()]) if first else ""


@dataclass
class Feedback:
    assignment: str
    student: str
    penalty: float
    repairs: list[str]
    parts: dict[str, FeedbackPart] = field(default_factory=dict)
    # Each cell, with the part that it opens and the check that it is. A test's code is removed.
    work: list[tuple[NotebookNode, FeedbackPart | None, Check | None]] = field(default_factory=list)
    charts: list[ScoreChart] = field(default_factory=list)
    not_final: str = ""  # Only staff see such feedback.
    withheld_until: str = ""
    absent: bool = False  # This notebook was not handed in, and another was.
    explanations: list[str] = field(default_factory=list)  # of its attempt and its lateness

    @property
    def score(self) -> float:
        return max(0, sum(part.score for part in self.parts.values()) - self.penalty)

    @property
    def most(self) -> float:
        return sum(part.most for part in self.parts.values())

    @property
    def pending(self) -> float:
        return sum(check.most for check in self._pending)

    @property
    def _pending(self) -> list[Check]:
        return [check for part in self.parts.values() for check in part.checks if check.pending]

    @property
    def shows_the_solutions_outputs(self) -> bool:
        tags = (cell.get("metadata", {}).get("tags", []) for cell, _, _ in self.work)
        return any(FROM_SOLUTION in each for each in tags)

    def relabel_pending(self, awaits: str) -> None:
        """For answers that no TA is going to mark."""
        for check in self._pending:
            check.awaits = awaits

    @property
    def blank(self) -> list[FeedbackPart]:
        return [
            part for part in self.parts.values() if part.blank and part.lost and not part.comment
        ]

    @property
    def to_look_at(self) -> list[FeedbackPart]:
        return [
            p
            for p in self.parts.values()
            if (p.lost or p.comment or p.missed or p.extra) and p not in self.blank
        ]

    @property
    def praise(self) -> str:
        """For when there is nothing to look at. Only marked work that is right earns any."""
        if self.to_look_at or not any(part.score for part in self.parts.values()):
            return ""
        if self.blank:
            return "Everything that you attempted, and that has been marked, is right."
        return "Nothing: everything that has been marked is right."

    @property
    def untouched(self) -> bool:
        return bool(self.blank) and all(part.blank for part in self.parts.values() if part.most)

    @property
    def notices(self) -> list[str]:
        lost = (
            "1 point was" if points(self.penalty) == "1" else f"{points(self.penalty)} points were"
        )
        for_a_ta = sum(check.most for check in self._pending if check.awaits == AWAITS_A_TA)
        tell = " If that is a slip, tell your instructor." if self.student else ""
        notices = [
            (
                self.absent,
                f"This notebook is not in the work that was graded.{tell}",
            ),
            (
                self.untouched and not self.absent,
                f"This notebook has no answers in it.{tell}",
            ),
            (self.not_final, self.not_final),
            (for_a_ta, f"A TA has yet to mark answers worth {counted(for_a_ta, 'point')}."),
            (
                self.withheld_until,
                f"You can hand in until {self.withheld_until}. So this feedback leaves out the "
                "inputs and expected values of hidden tests, and any output that may show them.",
            ),
            (self.penalty, f"{lost} taken off for lateness."),
        ]
        return [text for applies, text in notices if applies] + self.explanations


def feedback_for(term: Term, mark: Mark, notebook: str, for_staff: bool = False) -> Feedback:
    assert mark.work and (mark.has_feedback or for_staff)
    assignment, result = term.assignment(mark.assignment), result_of(term, mark)
    cells = term.course.graded_notebook(assignment, mark.work.graded, notebook).cells
    feedback = make_feedback(assignment, notebook, cells, mark.work, result)
    feedback.student = mark.name or mark.student
    if mark.team:  # The LMS may give one member's page to them all.
        feedback.student = term.of_class.names().get(mark.team) or mark.team
    until = mark.withheld_until(term.now)
    if until and not for_staff and withhold(feedback, assignment, result):
        feedback.withheld_until = shown(until, mark.deadline.zone)
    if mark.status in (NOT_GRADED, UNREADABLE):
        feedback.not_final = "This is out of date, so the student does not get it."
    elif mark.doubts:
        feedback.not_final = f"The student does not get this yet. {mark.doubts[0].cause}"
    for name, missed in mark.missed.items():
        if part := feedback.parts.get(name):
            part.missed = [f"−{points(lost)}: {words}" for lost, words in missed if words]
            if unworded := sum(lost for lost, words in missed if not words):
                part.missed.append(
                    f"−{points(unworded)}: Part of what the question asks for is missing or not "
                    "right."
                )
    feedback.explanations = [] if mark.status in (NOT_GRADED, UNREADABLE) else mark.explanations
    return feedback


def result_of(term: Term, mark: Mark) -> Result | None:
    return Result.read(term.course.graded_folder(mark.work.graded)) if mark.work else None


def withhold(feedback: Feedback, assignment: Assignment, result: Result | None) -> bool:
    """Take out all that could give a hidden test away. Returns whether there was any."""
    tests, changed = {test.id: test for test in assignment.tests}, False
    for cell, _, check in feedback.work:
        if check and result and (found := result.exercises.get(tests[check.id].part)):
            if tests[check.id].hidden or check.id in found.causes:
                cause = cause_of(found, check.id, check.title), explanation_of(found, check.id)
                changed |= cause != (check.message, check.explanation)
                check.message, check.explanation = cause
        elif cell.get("outputs") and AFTER_HIDDEN in cell.metadata.get("tags", []):
            cell.outputs, changed = [], True
    return changed


def feedbacks_of(term: Term, mark: Mark) -> dict[str, Feedback]:
    """By notebook. There is none for a mark that is in doubt."""
    if not mark.work or not mark.has_feedback:
        return {}
    folder = term.course.graded_folder(mark.work.graded)
    names = term.assignment(mark.assignment).with_feedback
    return {n: feedback_for(term, mark, n) for n in names if (folder / f"{n}.ipynb").exists()}


def feedback_page(feedback: Feedback) -> str:
    return render("feedback.html", feedback=feedback, added=ADDED)


def make_feedback(
    assignment: Assignment,
    notebook: str,
    cells: list[NotebookNode],
    work: Contender,
    result: Result | None,
) -> Feedback:
    feedback = Feedback(
        assignment=assignment.name
        + (f", {notebook}.ipynb" if len(assignment.notebooks) > 1 else ""),
        student="",
        penalty=work.penalties.get(notebook, 0),
        repairs=result.repairs if result else [],
        charts=[ScoreChart([score]) for score in result.measured.values()] if result else [],
        absent=bool(result and notebook in result.absent),
    )
    comments, worth = comments_on(work), work.points.of_cell
    exercises = result.exercises if result else {}
    tests = {test.id: test for test in assignment.tests}
    numbers = {question.id: n for n, question in enumerate(assignment.questions, 1)}

    for cell in cells:
        name, opened, check = cell_id(cell), None, None
        if is_test(cell):
            if name not in tests:
                continue  # It was removed from the assignment after this was graded.
            if (key := tests[name].part) not in feedback.parts:
                feedback.parts[key] = FeedbackPart(
                    key, assignment.title_of(key), blank=key in exercises and exercises[key].blank
                )
                opened = feedback.parts[key] if key == name else None
            part = feedback.parts[key]
            told = exercises[key].messages.get(name, "") if key in exercises else ""
            check = Check.of(name, work.cell(name), worth[name], tests[name].title, told)
            check.failed = bool(told) or part.blank
            check.measured = bool(result and name in result.measured)
            if found := exercises.get(part.name):
                check.explanation = found.explanation(name)
            part.checks.append(check)
            cell = NotebookNode()
        elif is_exercise(cell) and name:
            known = exercises.get(name, ExerciseResult())
            advice = [] if result and result.only_falls_short(name) else _advice(known)
            opened = feedback.parts.get(name) or FeedbackPart(
                name, assignment.title_of(name)
            )  # Its test may stand above it.
            opened.advice, opened.blank = advice, known.blank
        elif is_question(cell) and name in numbers:
            cell.source = MARK_SCHEME.sub("", cell.source)
            opened = FeedbackPart(
                name,
                f"Question {numbers[name]}",
                [Check.of(name, work.cell(name), worth[name], name)],
            )
            opened.blank = work.cell(name).automatic == 0
        if opened:
            feedback.parts[name] = opened
            opened.comment = comments.get(name, "")
        feedback.work.append((cell, opened, check))
    for part in feedback.parts.values():
        part.advice += _set_by_hand(part, work)
    return feedback


def _set_by_hand(part: FeedbackPart, work: Contender) -> list[str]:
    """What was done in Formgrader, which asks for no reason."""
    said = [
        f"A TA set the mark for “{check.title}” to {points(cell.by_hand)}."
        for check, cell in ((check, work.cell(check.id)) for check in part.checks)
        if cell.by_hand is not None
        and cell.automatic not in (None, cell.by_hand)
        and check.id != part.name
        and not cell.comment
    ]
    return said + (
        [f"This mark includes {points(part.extra)} in extra credit."] if part.extra else []
    )


def _advice(result: ExerciseResult) -> list[str]:
    advice = list(result.mistakes.values())
    if result.replaced_by_reference and result.messages:
        earlier = " and ".join(f"`{name}`" for name in result.replaced_by_reference)
        advice.append(
            f"Its tests fail even with {earlier} put right. Look for a fault in it, or in "
            "another function of yours that it calls."
        )
    return advice
