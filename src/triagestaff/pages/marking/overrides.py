"""A TA's mark in place of a test's."""

from ...model.errors import CourseError
from ...model.files import digest
from ...term.rules.cell_marks import test_digest
from .rows import Conflict, Json, WorkToMark, history, sent_name, sent_score, sent_text


def tests_of(work: WorkToMark) -> Json:
    listed, points = [], work.shown.points
    for test in (
        each for each in points.tests.values() if points.notebook_of[each.id] == work.notebook
    ):
        cell, text = work.shown.cell(test.id), work.text_of(test.id)
        given, changed = (
            cell.outdated or cell.given,
            bool(cell.outdated or work.mark.doubt_on(test.id)),
        )
        listed.append(
            {
                "id": test.id,
                "title": f"{test.exercise}: {test.title}".removeprefix(": "),
                "points": test.points,
                "automatic": cell.automatic,
                "override": given.score if given else None,
                "reason": given.comment if given else "",
                "extra": cell.extra,
                "changed": changed,
                "history": history(cell, text),
                "version": digest(cell.automatic, changed, len(cell.history), text),
            }
        )
    return {"tests": listed}


def override(work: WorkToMark, sent: Json) -> None:
    """Set a test's mark, or with no score give it back to the test. The student sees why."""
    current = tests_of(work)
    if not (shown := next((t for t in current["tests"] if t["id"] == sent.get("test")), None)):
        raise CourseError(f"{work.mark.assignment} has no such test. Reload the page.")
    test = work.shown.points.tests[shown["id"]]
    score = None if sent.get("score") is None else sent_score(sent["score"], test.points)
    reason = " ".join(sent_text(sent.get("reason", "")).split())
    if score is not None and not reason:
        raise CourseError("Give a reason. The student will see it.")
    if shown["version"] != sent.get("version"):
        raise Conflict(current)
    work.give(
        test.id, score=score, comment=reason, ta=sent_name(sent), test=test_digest(test.source)
    )
