"""`course push` and `course comment`: show what would change in Canvas, and send it once."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from ...model.assignment import Assignment
from ...model.wording import counted
from ...pages.feedback import Feedback, feedbacks_of
from ...pages.feedback_summary import summary_text
from ...term.course import Course
from ...term.decisions import find_student
from ...term.facts import Sent
from ...term.ledger import append
from ...term.sync import sync
from ...term.term import Term
from ..system import pages
from .canvas_assignment import CanvasAssignment, CanvasSubmission
from .connection import Denied
from .plan import EX, Change, as_comment, plan
from .pull import address_for

LONGEST_COMMENT = 15_000
ATTACHED = "The attached page has all of it, with your work and any formulas drawn."


def comment_fields(
    canvas: CanvasAssignment,
    there: CanvasSubmission,
    notice: str,
    feedbacks: dict[str, Feedback],
    reference: str,
) -> list[tuple[str, object]]:
    """Of a notice, or else of the feedback, whose pages it uploads."""
    text = as_comment(notice or "\n\n".join(map(summary_text, feedbacks.values())))
    end = f"\n\n{ATTACHED}" if feedbacks else ""
    files = [canvas.attach(there.student, *page) for page in pages("", feedbacks)]
    return [
        ("comment[text_comment]", f"{text[:LONGEST_COMMENT]}{end} ({reference})"),
        # Without its attempt, a comment shows only with the first.
        *([("comment[attempt]", there.attempt)] if there.attempt else []),
        *(("comment[file_ids][]", each) for each in files),
    ]


@dataclass
class Push:
    course: Course
    assignment: Assignment
    say: Callable[[str], None]
    with_marks: bool = True
    address: str = ""
    overwrite: Collection[str] = ()

    def run(self, agrees: Callable[[], bool]) -> bool:
        """Returns whether Canvas took all that was sent."""
        name = self.assignment.name
        with self.course.gradebook() as gradebook:
            term = Term(self.course, gradebook, self.assignment)
            self.overwrite = [find_student(term, each)[0] for each in self.overwrite]
            self.canvas = CanvasAssignment(address_for(term, name, self.address), self.say)
            shown, notes = self._plan(term)
            self._show(shown, notes)
            gradebook.db.commit()  # TAs go on marking while the instructor reads.
            ready = [each for each in shown if not each.why_not]
            has_news = any(each.sets_mark or each.comments for each in ready)
            if has_news and not agrees():
                return True
            with self.course.lock(name):
                term = sync(Term(self.course, gradebook, self.assignment), name)
                agreed = {each.terms for each in ready}
                # Either side may have changed in the meantime.
                now = [each for each in self._plan(term)[0] if not each.why_not]
                if changed := len(agreed - {each.terms for each in now}):
                    left = counted(changed, "student")
                    self.say(
                        f"Something has just changed for {left}. Run the same command again to "
                        "post their marks."
                    )
                return self._send(term, [each for each in now if each.terms in agreed])

    def _plan(self, term: Term) -> tuple[list[Change], list[str]]:
        if self.with_marks:
            self.canvas.require_one_deduction(term, self.assignment.name)
        return plan(term, self.assignment.name, self.canvas, self.with_marks, self.overwrite)

    def _show(self, changes: list[Change], notes: list[str]) -> None:
        ready, title = [each for each in changes if not each.why_not], self.canvas.about.name
        marks = [each for each in ready if each.sets_mark]
        comments = counted(sum(each.comments for each in ready), "student")
        start = f"{counted(len(marks), 'new mark')}, and " if self.with_marks else ""
        name = self.assignment.name
        self.say(f"{start}{comments} with new feedback on {name}, for {title!r} in Canvas.")
        for each in marks:
            again = " again, for their new attempt" if each.old == each.value else ""
            self.say(f"  {each.mark.who}: {each.old or 'no mark'} → {each.value}{again}")
        if (
            left := [f"  {each.mark.who}: {each.why_not}" for each in changes if each.why_not]
            + notes
        ):
            self.say("\n".join(["Left as they are:", *left]))

    def _send(self, term: Term, changes: list[Change]) -> bool:
        sent = failed = hidden = 0
        for change in changes:
            there = change.there
            try:
                if fields := self._fields(term, change):
                    there, sent = self.canvas.put(there.student, fields), sent + 1
            except Denied as error:
                self.say(f"  {change.mark.who}: not posted. {error}")
                failed += 1
                continue
            if fields or change.value != EX:
                self._note(term, change)
            hidden += change.mark.score is not None and self.canvas.hides(there)
        if sent or failed:
            self.say(
                f"Posted {sent}. Run the same command again to post the rest."
                if failed
                else f"Posted {sent}."
            )
        if hidden:
            self.say(
                f"Canvas is hiding this from {counted(hidden, 'student')}. To show it, choose Post "
                "Grades in this assignment's column of Grades."
            )
        return not failed

    def _fields(self, term: Term, change: Change) -> list[tuple[str, object]]:
        fields: list[tuple[str, object]] = []
        if change.sets_mark:
            excuse = change.value == EX
            fields.append(
                ("submission[excuse]", True)
                if excuse
                else ("submission[posted_grade]", change.value)
            )
        if change.comments:
            feedbacks = feedbacks_of(term, change.mark)
            fields += comment_fields(self.canvas, change.there, "", feedbacks, change.reference)
        return fields

    def _note(self, term: Term, change: Change) -> None:
        """Also what Canvas turns out to have, as after a run that was killed."""
        mark, address = change.mark, self.canvas.address
        column, facts = f"{self.canvas.about.name} ({address.assignment})", list[Sent]()
        for place in (address.path, "lms") if self.with_marks else (address.path,):
            sent = Sent(assignment=mark.assignment, student=mark.student, place=place)
            value = replace(sent, column=column, value=change.value, share=mark.share)
            if change.value and value != mark.last_sent(place):
                facts.append(value)
            told = replace(sent, feedback=mark.fingerprint(term.now))
            if mark.score is not None and told != mark.last_sent(place, "feedback"):
                facts.append(told)
        append(term.gradebook, facts)
        term.gradebook.db.commit()
