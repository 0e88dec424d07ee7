"""What `course watch` tells a student of one attempt, when no instructor has looked at it."""

from dataclasses import dataclass
from datetime import date, datetime

from ..model.files import digest
from ..model.wording import counted
from ..term.facts import Irregular, Told, last_of, of_kind
from ..term.rules.attempts import Attempt
from ..term.rules.mark import NOT_GRADED, Mark
from ..term.term import Term
from ..term.times import shown, to_local
from . import render
from .feedback import Feedback, feedback_page, feedbacks_of, result_of, withhold

EARLY, FINAL, OVER_LIMIT, NOTICE = "early feedback", "final feedback", "over the limit", "a notice"
WITHHELD = (
    "This feedback was made automatically. It leaves out the inputs and expected values of "
    "hidden tests, and any output that may show them."
)
HELD_OUT = "The points that depend on held-out data are left out until work is no longer taken."
IN_DOUBT = (
    "This upload has arrived. Your instructor has to look at something in it before it gets a "
    "mark, so there is no feedback yet."
)


def unreadable(why: str) -> str:
    return f"This upload could not be read. {why} Put that right, and hand it in again."


def notice_page(assignment: str, notice: str) -> str:
    return render("notice.html", assignment=assignment, notice=notice)


@dataclass(frozen=True)
class Telling:
    """Feedback on `mark`, or only a notice."""

    term: Term
    mark: Mark
    fact: Told
    notice: str = ""
    counted_instead: str = ""  # says which attempt has the mark, if another has

    @property
    def key(self) -> str:
        return self.fact.attempt

    def feedbacks(self) -> dict[str, Feedback]:
        found = {} if self.notice else feedbacks_of(self.term, self.mark)
        for feedback in found.values():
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
            feedback.explanations = [HELD_OUT, *feedback.explanations]
            feedback.charts, feedback.penalty = [], 0  # A share of the points would show them.
        for part in parts:
            part.advice = []
            for check in (each for each in part.checks if each.id in hidden):
                check.pending, check.awaits, check.message = True, "scored later", ""

    def pages(self) -> dict[str, str]:
        """By notebook."""
        if self.notice:
            assignment = self.term.assignment(self.mark.assignment)
            return dict.fromkeys(assignment.notebooks, notice_page(assignment.name, self.notice))
        return {name: feedback_page(each) for name, each in self.feedbacks().items()}


def told_of(term: Term, mark: Mark, place: str) -> list[Told]:
    facts = term.rules.facts(mark.assignment, mark.student)
    return [each for each in of_kind(Told, facts) if each.place == place]


def news_of(term: Term, mark: Mark, attempt: Attempt, place: str) -> Telling | None:
    """None if there is nothing that the student has not been told in that place."""
    name, key, told = mark.assignment, attempt.folder.key, told_of(term, mark, place)
    last = last_of(Told, [each for each in told if each.attempt == key])
    limit = term.policy.rules(name).early_per_day
    closes, closed = mark.deadline.closes, mark.deadline.lateness(term.now).closed
    is_marked = bool(mark.score is not None and mark.work and mark.work.cells)
    is_settled = is_marked or bool(mark.score is not None and closes and closes < term.now)
    counts = bool(is_settled and mark.attempt and mark.attempt.folder.key == key)
    if limit == 0 or (last and last.kind == FINAL and not is_settled):
        return None
    own = mark if counts else term.rules.alone(mark, attempt)
    if own.status == NOT_GRADED:
        return None

    kind, notice, instead = FINAL if counts else EARLY, "", ""
    if is_settled and not counts and mark.attempt:
        at = mark.attempt.at
        when = f", the one from {shown(at, mark.deadline.zone)}" if at else ""
        instead = f"Your mark comes from another attempt{when}."
    on_time = bool(closes and attempt.at and attempt.at <= closes)
    is_owed = closed or (counts and (is_marked or on_time))
    if why := term.rules.why_unreadable(mark, attempt):
        kind, notice = NOTICE, unreadable(why)
    elif not own.has_feedback:
        kind, notice = NOTICE, instead or IN_DOUBT
    elif limit and not is_owed and _is_over(limit, term, mark, attempt, told):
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


def _is_over(limit: int, term: Term, mark: Mark, attempt: Attempt, told: list[Told]) -> bool:
    """Each upload goes by its own day, so it is no matter when it was graded."""
    given = {each.attempt for each in told if each.kind in (EARLY, FINAL)}
    facts = of_kind(Irregular, term.rules.facts(mark.assignment, mark.student))
    written = {each.time: datetime.fromisoformat(each.written) for each in facts if each.written}

    def day(each: Attempt) -> date:
        when = written.get(str(each.at)) or each.at or each.first_seen or term.now
        return to_local(when, term.policy.zone).date()

    used = sum(each.folder.key in given and day(each) == day(attempt) for each in mark.attempts)
    return attempt.folder.key not in given and used >= limit
