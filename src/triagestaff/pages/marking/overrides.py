"""A TA's mark in place of a test's."""

from nbgrader.api import Comment, Grade

from ...model.assignment import Assignment
from ...model.errors import CourseError
from ...model.files import digest
from ...term import own_tables
from ...term.marking_log import Entry, override_reasons, standing
from ...term.stored import by_cell
from .. import points
from .rows import Conflict, Json, Work, history, sent_name, sent_score, sent_text


def tests_of(work: Work, assignment: Assignment) -> Json:
    grades, comments = (
        by_cell(work.gradebook, kind, assignment.name, [work.id]) for kind in (Grade, Comment)
    )
    reasons = override_reasons("\n".join(each.manual_comment or "" for each in comments.values()))
    log, listed = work.log(""), []
    for test in assignment.tests:
        if grade := grades.get(test.id):
            own, text = (
                [entry for entry in log if entry.cell == test.id],
                work.text_of(test.exercise),
            )
            if not test.exercise and (entry := standing(own, text, grade.manual_score)):
                reasons[test.id] = entry.comment
            marks = grade.auto_score, grade.manual_score, grade.needs_manual_grade
            listed.append(
                {
                    "id": test.id,
                    "title": f"{test.exercise}: {test.title}".removeprefix(": "),
                    "points": test.points,
                    "automatic": grade.auto_score,
                    "override": grade.manual_score,
                    "reason": reasons.get(test.id, ""),
                    "extra": grade.extra_credit or 0,
                    "changed": grade.needs_manual_grade,
                    "history": history(own, text),
                    "version": digest(marks, len(own), text),
                }
            )
    return {"tests": listed}


def override(work: Work, assignment: Assignment, sent: Json) -> None:
    """Set a test's mark, or with no score give it back to the test. The student sees why."""
    test = next((t for t in assignment.tests if t.id == sent.get("test")), None)
    if test is None:
        raise CourseError(f"{assignment.name} has no such test. Reload the page.")
    score = None if sent.get("score") is None else sent_score(sent["score"], test.points)
    reason = " ".join(sent_text(sent.get("reason", "")).split())
    if score is not None and not reason:
        raise CourseError("Give a reason. The student will see it.")
    own_tables.take_write_lock(work.gradebook)
    grade = work.row(Grade, test.id)
    current = tests_of(work, assignment)
    shown = next(each for each in current["tests"] if each["id"] == test.id)
    if shown["version"] != sent.get("version"):
        raise Conflict(current)
    if test.exercise:  # Otherwise nbgrader has no comment for it, and the log alone has the reason.
        comment, start = work.row(Comment, test.exercise), f"Mark for {test.id} set to "
        lines = [x for x in (comment.manual_comment or "").splitlines() if not x.startswith(start)]
        lines += [] if score is None else [f"{start}{points(score)}: {reason}"]
        comment.manual_comment = "\n".join(lines) or None
    entry = Entry(
        work.submission, test.id, work.text_of(test.exercise), score, reason, None, sent_name(sent)
    )
    work.give(grade, entry, shown["reason"])
    work.gradebook.db.commit()
