"""Write a result into nbgrader's gradebook, keeping the TAs' work."""

from collections.abc import Collection
from datetime import datetime

from nbgrader.api import Comment, Grade, Gradebook, MissingEntry

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..model.result import Result
from .provenance import note_inputs, note_set_aside, texts_marked
from .scores import by_cell, scores_of


def require_built(gradebook: Gradebook, assignment: Assignment) -> None:
    """Tests come from source/ and points from the gradebook, so the two must agree."""
    advice = f"Run `course build {assignment.name}` first."
    try:
        notebook = gradebook.find_notebook(assignment.notebook_name, assignment.name)
    except MissingEntry as error:
        raise CourseError(f"{assignment.name} is not in the gradebook yet. {advice}") from error
    if not assignment.has_setup:
        return
    sources = {cell.name: cell.source for cell in notebook.source_cells}
    points = {cell.name: cell.max_score for cell in notebook.grade_cells + notebook.task_cells}
    ours = assignment.points
    changed = {name for name in ours | points if ours.get(name) != points.get(name)}
    changed |= {test.id for test in assignment.tests if sources.get(test.id) != test.source}
    if changed:
        names = ", ".join(sorted(changed))
        raise CourseError(f"source/ and the gradebook disagree about {names}. {advice}")


def stored_scores(gradebook: Gradebook, assignment: str, student: str) -> dict[str, float | None]:
    try:
        submission = gradebook.find_submission(assignment, student)
    except MissingEntry:
        return {}
    return scores_of(gradebook, submission)


def save_result(
    gradebook: Gradebook,
    assignment: Assignment,
    student: str,
    result: Result,
    changed: Collection[str],
    handed_in_at: datetime | None,
) -> None:
    """`changed` names the answers whose text is not the one that a TA may have marked."""
    try:
        submission = gradebook.find_submission(assignment.name, student)
    except MissingEntry:
        gradebook.update_or_create_student(student)
        with gradebook.db.no_autoflush:  # or SQLAlchemy warns about nbgrader's half-made rows
            submission = gradebook.add_submission(assignment.name, student)
    submission.timestamp = handed_in_at or submission.timestamp
    answer_of = {test.id: test.exercise for test in assignment.tests}
    last_graded, set_aside = texts_marked(gradebook, submission)
    for name, grade in by_cell(gradebook, Grade, submission):
        grade.auto_score, answer = result.scores.get(name), answer_of.get(name, name)
        if grade.manual_score is None:
            grade.needs_manual_grade = grade.auto_score is None
        elif grade.needs_manual_grade:  # It stands again if the text that it is for has come back.
            grade.needs_manual_grade = set_aside.get(name, "") != result.answers.get(answer)
        elif answer in changed:
            grade.needs_manual_grade, set_aside[name] = True, last_graded.get(answer, "")
    if set_aside:
        note_set_aside(gradebook, submission, set_aside)
    for name, comment in by_cell(gradebook, Comment, submission):
        comment.auto_comment = "No response." if name in result.untouched else None
    note_inputs(gradebook, submission, result)
    gradebook.db.commit()
