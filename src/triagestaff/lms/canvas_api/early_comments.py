"""For `course watch`: pull new attempts from Canvas, and comment on them. No grade is sent."""

from collections.abc import Callable, Iterator

from ...model.files import digest
from ...pages.early_feedback import FINAL, Telling, news_of, told_of
from ...pages.feedback import feedbacks_of
from ...term.facts import Fact, Sent
from ...term.ledger import append
from ...term.rules.mark import EXCUSED, Mark
from ...term.term import Term
from .canvas_assignment import CanvasAssignment, CanvasSubmission
from .connection import Denied
from .plan import has_newer_work
from .pull import address_for, pull
from .push import comment_fields


def pull_if_new(term: Term, name: str, say: Callable[[str], None]) -> None:
    canvas, pulled = CanvasAssignment(address_for(term, name, ""), say), term.rules.pulled(name)
    known = pulled.attempts if pulled else {}
    if any(each.attempt > known.get(each.student, 0) for each in canvas.submissions("group")):
        say(f"From Canvas, {pull(term.course, term.assignment(name), '', _silent, iter)[0]}")


def _silent(_: str) -> None:
    pass


def comment_on_news(term: Term, name: str, say: Callable[[str], None]) -> None:
    address = address_for(term, name, "")
    news = [(mark, each) for mark in term.marks(name) for each in _news(term, mark, address.path)]
    if not news:
        return
    canvas = CanvasAssignment(address, say)
    listed = {each.student: each for each in canvas.submissions("submission_comments", "group")}
    for mark, telling in news:
        there = next((listed[own] for own in mark.ids if own in listed), None)
        if not there or not there.attempt or has_newer_work(term, canvas, mark, there):
            continue
        try:
            said = _post(term, canvas, mark, there, telling)
        except Denied as error:
            said = f"Canvas did not take {telling.fact.kind}. {error}"
        if said:
            say(f"{name} {mark.student}: {said}")


def _news(term: Term, mark: Mark, place: str) -> Iterator[Telling]:
    """Of the latest attempt once, and of the one that counts whenever its feedback changes."""
    is_new = all(mark.has_news_for(each, term.now) for each in (place, "lms"))
    if not mark.attempts or mark.status == EXCUSED or not is_new:
        return
    latest, told = mark.attempts[-1], {each.attempt for each in told_of(term, mark, place)}
    found = news_of(term, mark, latest, place)
    if found and not (found.counted_instead and latest.folder.key in told):
        yield found
    if mark.attempt and not mark.attempt.latest:
        found = news_of(term, mark, mark.attempt, place)
        yield from [found] if found and found.fact.kind == FINAL else []


def _post(
    term: Term, canvas: CanvasAssignment, mark: Mark, there: CanvasSubmission, telling: Telling
) -> str:
    place, feedbacks = canvas.address.path, telling.feedbacks()
    # A comment that was posted just before a kill is known by this.
    before = [each.says for each in told_of(term, mark, place) if each.attempt == telling.key]
    reference, said = f"Feedback {digest(telling.key, before, telling.fact.says)[:8]}", ""
    if not there.has_comment(reference):
        fields = comment_fields(canvas, there, telling.notice, feedbacks, reference)
        is_hidden = canvas.hides(canvas.put(there.student, fields))
        said = f"Posted to Canvas: {telling.fact.kind}."
        said += " Canvas hides it until you post this assignment's grades." if is_hidden else ""
    facts: list[Fact] = [telling.fact]
    counts = telling.fact.kind == FINAL and mark.attempt and mark.attempt.folder.key == telling.key
    pushed = [each.parts for each in feedbacks_of(term, mark).values()] if counts else None
    if pushed == [each.parts for each in feedbacks.values()]:  # so a push need not say it again
        whole = mark.fingerprint(term.now)
        facts += [
            Sent(assignment=mark.assignment, student=mark.student, place=place, feedback=whole)
        ]
    append(term.gradebook, facts)
    term.gradebook.db.commit()
    return said
