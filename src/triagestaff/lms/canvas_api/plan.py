"""What a push would change in Canvas, going by what is there now."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

from ...model.errors import CourseError
from ...model.files import digest
from ...term.facts import Arrival, of_kind
from ...term.rules.doubts import command
from ...term.rules.mark import EXCUSED, MISSING, Mark
from ...term.term import Term
from ...term.times import to_utc
from ..tables import number
from .canvas_assignment import CanvasAssignment, CanvasSubmission

EX = "EX"
BY_POINTS = ("points", "percent", "letter_grade")  # the kinds of grade that take a number of points


@dataclass(frozen=True)
class Change:
    mark: Mark
    there: CanvasSubmission
    value: str = ""  # that Canvas should have; "" if only feedback is to go
    feedback: str = ""  # a digest, if the student has something new to read
    reference: str = ""  # in the comment, by which a second run knows it
    why_not: str = ""

    @property
    def old(self) -> str:
        score = self.there.entered_score
        return EX if self.there.excused else "" if score is None else f"{score:.2f}"

    @property
    def sets_mark(self) -> bool:
        # After a new attempt, Canvas asks for a grade until it is given one again.
        is_asked_for = self.value != EX and not self.there.grade_matches_current_submission
        return bool(self.value) and (self.value != self.old or is_asked_for)

    @property
    def comments(self) -> bool:
        return bool(self.feedback) and not self.there.has_comment(self.reference)

    @property
    def terms(self) -> tuple[object, ...]:
        """What the instructor agrees to."""
        return self.there.student, self.there.attempt, self.old, self.value, self.feedback


def plan(
    term: Term, name: str, canvas: CanvasAssignment, with_marks: bool, overwrite: Collection[str]
) -> tuple[list[Change], list[str]]:
    """For each student whom Canvas lists, and notes on the others."""
    about, everyone = canvas.about, canvas.submissions("submission_comments", "group")
    if with_marks and (about.grading_type not in BY_POINTS or about.points_possible <= 0):
        raise CourseError(
            f"{about.name!r} takes no points in Canvas. Edit it there: give it Points, and set "
            "Display Grade as to Points."
        )
    of_class = term.marks(name)
    marks = {own: mark for mark in of_class for own in mark.ids}
    changes = [
        _change(term, canvas, marks[each.student], each, with_marks, overwrite)
        for each in everyone
        if each.student in marks
    ]
    if about.group_category_id and not about.grade_group_students_individually:
        changes = _by_whole_groups(changes)
    listed = {change.mark.student for change in changes}
    left = [m for m in of_class if m.attempts and m.student not in listed]
    notes = [f"  {mark.who}: has work here, but Canvas does not list them." for mark in left]
    notes += [
        f"  {mark.who}: {doubt}"
        for mark in [*of_class, *term.dropped(name)]
        for doubt in term.rules.withdrawn(mark)
        if with_marks and mark.status != EXCUSED
    ]
    return changes, notes


def _change(
    term: Term,
    canvas: CanvasAssignment,
    mark: Mark,
    there: CanvasSubmission,
    with_marks: bool,
    overwrite: Collection[str],
) -> Change:
    change, name, place = Change(mark, there), mark.assignment, canvas.address.path
    if mark.status != EXCUSED and has_newer_work(term, canvas, mark, there):
        steps = f"{command('pull', name, canvas.address)}, then {command('grade', name)}"
        return replace(change, why_not=f"Canvas has a newer attempt. Run {steps}.")
    if mark.receipt.lms == "canvas" and not (mark.team or there.attempt or there.submitted_at):
        why = "Their work came from Canvas, but this assignment has none of theirs."
        return replace(change, why_not=f"{why} Check the address.")
    if mark.score is None and mark.status != EXCUSED:
        waits = "" if mark.status == MISSING else f"{mark.status}. {mark.note}".rstrip()
        return replace(change, why_not=waits)
    if mark.status == EXCUSED and not there.excused and _was_excused_in_canvas(term, mark):
        again = f"Run {command('pull', name)} again."
        return replace(change, why_not=f"Canvas no longer excuses them. {again}")
    if with_marks and mark.score is not None and _has_other_date(term, mark, there):
        again = f"Run {command('pull', name)} again."
        return replace(change, why_not=f"Their due date has changed in Canvas. {again}")
    if mark.score is not None and mark.has_news_for(place, term.now):
        told, last = mark.fingerprint(term.now), mark.last_sent(place, "feedback")
        reference = f"Feedback {digest(told, last.id if last else 0)[:8]}"
        change = replace(change, feedback=told, reference=reference)
    if not with_marks:
        return change
    share = (mark.score or 0) / (mark.most or 1)
    value = EX if mark.score is None else f"{share * canvas.about.points_possible:.2f}"
    change = replace(change, value=value)
    # Canvas copies what one member of a group is given to the others.
    members = term.marks(name, term.people.members(name, mark.team))
    copied = [text for each in members if each.last_sent(place) for text in _ours(each, place)]
    if change.old in (value, *_ours(mark, place), *copied) or set(overwrite) & set(mark.ids):
        return change
    replace_it = command("push", name, "--overwrite", mark.student)
    why = f"Canvas has {change.old or 'no mark'}, which did not come from here. Ours is {value}."
    return replace(change, why_not=f"{why} To replace it, run {replace_it}.")


def _ours(mark: Mark, place: str) -> list[str]:
    """What Canvas can hold if nobody has changed it: our last push, or any file since then."""
    pushed = mark.last_sent(place)
    since = [s.value for s in mark.sent if s.place == "lms" and (not pushed or s.id > pushed.id)]
    written = [pushed.value if pushed else "", *filter(None, since)]
    if EX in written:  # An excuse that is lifted leaves no mark.
        written.append("")
    return [text if (found := number(text)) is None else f"{found:.2f}" for text in written]


def has_newer_work(
    term: Term, canvas: CanvasAssignment, mark: Mark, there: CanvasSubmission
) -> bool:
    pulled = term.rules.pulled(mark.assignment)
    if pulled and pulled.address == str(canvas.address):
        return there.attempt > pulled.attempts.get(there.student, 0)
    arrivals = of_kind(Arrival, term.rules.facts(mark.assignment, mark.owner))
    is_known = {each.attachment for each in arrivals} & {file.id for file in there.attachments}
    return there.attempt > len(mark.attempts) and not is_known


def _was_excused_in_canvas(term: Term, mark: Mark) -> bool:
    excuse = term.of_class.last_excuse(mark.assignment, mark.student)
    return bool(excuse and excuse.collect)


def _has_other_date(term: Term, mark: Mark, there: CanvasSubmission) -> bool:
    """Only where that could change the mark."""
    pulled = term.rules.dates_in_lms(mark.assignment).own.get(mark.student)
    now = there.due and to_utc(there.due)
    was_late = any(mark.deadline.charges(each.at) for each in mark.attempts)
    return now != pulled and mark.deadline.costs and (was_late or there.late)


def _by_whole_groups(changes: list[Change]) -> list[Change]:
    """Canvas gives one member's mark to all who are not excused, so all of them go or none."""
    groups = defaultdict[int, list[Change]](list)
    for each in changes:
        if each.there.group.id and not each.value == each.old == EX:
            groups[each.there.group.id].append(each)

    def with_group(change: Change) -> Change:
        others = [each for each in groups.get(change.there.group.id, ()) if each.value != EX]
        odd = [each for each in others if each.why_not or each.value != change.value]
        if not odd or change.why_not or change.value in ("", EX) or not change.sets_mark:
            return change
        why = (
            f"Canvas would give this mark to {odd[0].mark.student} too, who should not have it. "
            "Settle that, or tick “Assign Grades to Each Student Individually” in Canvas."
        )
        return replace(change, why_not=why)

    return list(map(with_group, changes))


def as_comment(text: str) -> str:
    """Canvas may drop what looks like a tag, such as <array of 100>."""
    return re.sub(r"<(?=[A-Za-z/!?])", "＜", text)
