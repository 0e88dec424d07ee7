"""What `course watch` tells a student of one attempt, when no instructor has looked at it."""

from dataclasses import dataclass
from datetime import date, datetime

from ..model.assignment import Assignment
from ..model.files import digest
from ..model.wording import counted
from ..term.facts import Irregular, Judgement, Told, last_of, of_kind
from ..term.rules.attempts import Attempt
from ..term.rules.mark import NOT_GRADED, Mark
from ..term.term import Term
from ..term.times import shown, to_local
from . import render
from .feedback import Feedback, feedback_page, feedbacks_of, result_of, withhold

EARLY, FINAL, OVER_LIMIT, NOTICE = "early feedback", "final feedback", "over the limit", "a notice"
PASSED_OVER = "early feedback, with a note that another attempt was marked"
WITHHELD = (
    "This feedback was made automatically. It leaves out the inputs and expected values of "
    "hidden tests, and any output that may show them."
)
IN_DOUBT = (
    "This upload has arrived. Your instructor has to look at something in it before it gets a "
    "mark, so there is no feedback yet."
)


def unreadable(why: str) -> str:
    return f"This upload could not be read. {why} Put that right, and hand it in again."


def notice_pages(assignment: Assignment, notice: str) -> dict[str, str]:
    """The same page for each of its notebooks."""
    page = render("notice.html", assignment=assignment.name, notice=notice)
    return dict.fromkeys(assignment.notebooks, page)


@dataclass(frozen=True)
class Telling:
    """Feedback on `mark`, or only a notice."""

    term: Term
    mark: Mark
    fact: Told
    notice: str = ""
    counted_instead: str = ""  # says that another attempt has the mark, if so

    @property
    def key(self) -> str:
        return self.fact.attempt

    def feedbacks(self) -> dict[str, Feedback]:
        found = {} if self.notice else feedbacks_of(self.term, self.mark)
        for feedback in found.values():
            attempt = self.mark.attempt
            if attempt and len(self.mark.attempts) > 1 and not self.mark.why_that_one:
                when = f", from {shown(attempt.at, self.mark.deadline.zone)}" if attempt.at else ""
                about = f"This is about your attempt number {attempt.number}{when}."
                feedback.explanations = [about, *feedback.explanations]
            if self.counted_instead:
                feedback.explanations = [self.counted_instead, *feedback.explanations]
                feedback.relabel_pending("not marked")
            if not self.mark.deadline.lateness(self.term.now).closed:
                self._withhold(feedback)
        return found

    def _withhold(self, feedback: Feedback) -> None:
        """Whatever the due date, since work that comes after it can still earn points."""
        assignment = self.term.assignment(self.mark.assignment)
        if withhold(feedback, assignment, result_of(self.term, self.mark)):
            feedback.explanations = [WITHHELD, *feedback.explanations]
        later = [t for t in assignment.tests if t.hidden and t.exercise in assignment.held_out]
        hidden, names = {test.id for test in later}, {test.part for test in later}
        if parts := [p for name, p in feedback.parts.items() if name in names and not p.blank]:
            worth = sum(c.most for part in parts for c in part.checks if c.id in hidden)
            feedback.explanations.append(
                f"Tests on held-out data, worth {counted(worth, 'point')}, are scored later."
            )
            feedback.charts, feedback.penalty = [], 0  # A share of the points would show them.
        for part in parts:
            if not any(check.lost for check in part.checks if check.id not in hidden):
                part.advice = []
            for check in (each for each in part.checks if each.id in hidden):
                check.pending, check.awaits, check.message = True, "scored later", ""

    def pages(self) -> dict[str, str]:
        """By notebook."""
        if self.notice:
            return notice_pages(self.term.assignment(self.mark.assignment), self.notice)
        return {name: feedback_page(each) for name, each in self.feedbacks().items()}


def told_of(term: Term, mark: Mark, place: str) -> list[Told]:
    facts = term.rules.facts(mark.assignment, mark.student)
    return [each for each in of_kind(Told, facts) if each.place == place]


def news_of(term: Term, mark: Mark, attempt: Attempt, place: str) -> Telling | None:
    """None if there is nothing that the student has not been told in that place."""
    name, key, told = mark.assignment, attempt.folder.key, told_of(term, mark, place)
    last = last_of(Told, [each for each in told if each.attempt == key])
    limit, closed = term.policy.rules(name).early_per_day, mark.deadline.lateness(term.now).closed
    kind, own, instead = _standing(term, mark, attempt, last.kind if last else "")
    if limit == 0 or own.status == NOT_GRADED or (last and last.kind == FINAL and kind == EARLY):
        return None
    notice = ""
    if why := term.rules.why_unreadable(mark, attempt):
        kind, notice = NOTICE, unreadable(why)
    elif not own.has_feedback:
        kind, notice = NOTICE, instead or IN_DOUBT
    elif limit and not _is_owed(term, mark, attempt) and _is_over(limit, term, mark, attempt, told):
        kind = OVER_LIMIT
        notice = (
            "This upload has arrived, and counts like any other. It gets no early feedback, since "
            f"you can have that on {counted(limit, 'upload')} a day. The count starts again at "
            f"midnight ({term.policy.zone or 'UTC'})."
        )
    says = digest(notice or (own.fingerprint(term.now), instead, closed))
    fact = Told(
        assignment=name, student=mark.student, place=place, attempt=key, kind=kind, says=says
    )
    return None if last and last.says == says else Telling(term, own, fact, notice, instead)


def _standing(term: Term, mark: Mark, attempt: Attempt, before: str) -> tuple[str, Mark, str]:
    """The kind of feedback, the mark to show, and why its written answers stay unmarked, if so.

    Until work is no longer taken, no page says which attempt is best. A student could otherwise
    learn from that what the daily limit or held-out data should keep from them.
    """
    if mark.score is not None and mark.attempt and mark.deadline.lateness(term.now).closed:
        if mark.attempt.folder == attempt.folder:
            return FINAL, mark, ""
        instead = f"Your mark comes from another attempt, number {mark.attempt.number}."
        return PASSED_OVER, term.rules.alone(mark, attempt), instead
    judged = last_of(Judgement, term.rules.facts(mark.assignment, mark.owner))
    if judged and not mark.doubts:
        own = term.rules.alone(mark, attempt, with_tas=True)
        if own.score is not None and own.work and own.work.cells:
            return FINAL, own, ""
    came_before = judged and (judged.at or term.now) > (attempt.first_seen or term.now)
    own = term.rules.alone(mark, attempt)
    if before == PASSED_OVER or (came_before and mark.score is not None and own.score is None):
        return PASSED_OVER, own, "The TAs have marked another of your attempts, and not this one."
    return EARLY, own, ""


def _is_owed(term: Term, mark: Mark, attempt: Attempt) -> bool:
    """Whatever the daily limit: a TA has read it, or it can no longer be improved on time."""
    read = of_kind(Judgement, term.rules.facts(mark.assignment, mark.owner))
    closes = mark.deadline.closes
    return (
        any(each.files == attempt.folder.files for each in read)
        or mark.deadline.lateness(term.now).closed
        or bool(closes and attempt.at and attempt.at <= closes < term.now)
    )


def _is_over(limit: int, term: Term, mark: Mark, attempt: Attempt, told: list[Told]) -> bool:
    """Each upload goes by its own day, so it is no matter when it was graded."""
    given = {each.attempt for each in told if each.kind in (EARLY, FINAL, PASSED_OVER)}
    facts = of_kind(Irregular, term.rules.facts(mark.assignment, mark.student))
    written = {each.time: datetime.fromisoformat(each.written) for each in facts if each.written}

    def day(each: Attempt) -> date:
        when = written.get(str(each.at)) or each.at or each.first_seen or term.now
        return to_local(when, term.policy.zone).date()

    used = sum(each.folder.key in given and day(each) == day(attempt) for each in mark.attempts)
    return attempt.folder.key not in given and used >= limit
