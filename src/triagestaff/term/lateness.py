"""When work came in, and what nbgrader's due dates, extensions and plug-in make of that."""

import logging
import re
from datetime import UTC, datetime
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook, MissingEntry, SubmittedAssignment
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import parse_utc

from ..engine.submission import Unreadable
from ..model.assignment import Assignment
from ..model.errors import CourseError
from .course import Course

TIMESTAMP_FILE = "timestamp.txt"
EXCHANGE_FILES = (TIMESTAMP_FILE, "submission_secret.txt")  # which nbgrader's exchange adds


def read_time(text: str) -> datetime:
    """As UTC. The year comes first and the zone is given, so that nothing has to be guessed."""
    try:
        when = datetime.fromisoformat(
            re.sub(r" ?(UTC|Z)$", "+00:00", text.strip(), flags=re.IGNORECASE)
            .replace(" +", "+")
            .replace(" -", "-")
        )
    except ValueError:
        when = None
    if when is None or when.tzinfo is None:
        raise CourseError(
            f"Write {text!r} with the year first and a zone, as in '2027-02-01 17:00 +0100'."
        )
    return when.astimezone(UTC).replace(tzinfo=None)


def timestamp(folder: Path) -> datetime | None:
    """When the work was handed in, if nbgrader's exchange or the instructor has said so."""
    path = folder / TIMESTAMP_FILE
    if not path.is_file() or path.is_symlink():
        return None
    text = path.read_text("utf-8-sig", errors="replace").strip()[:100]
    try:
        return parse_utc(text) if text else None
    except (ValueError, OverflowError) as error:
        raise Unreadable(f"{TIMESTAMP_FILE} holds {text!r}, which is not a time.") from error


def apply_late_penalty(
    course: Course, gradebook: Gradebook, submission: SubmittedAssignment
) -> None:
    """Ask nbgrader's plug-in again: a due date, an extension or a TA's mark may have changed."""
    for notebook in submission.notebooks:
        if submission.total_seconds_late or notebook.late_submission_penalty is not None:
            about = {
                "notebook": notebook.name,
                "assignment": submission.name,
                "student": submission.student_id,
            }
            step = AssignLatePenalties(
                config=course.config, log=logging.Logger("quiet", logging.ERROR)
            )
            step.preprocess(
                nbformat.v4.new_notebook(),
                {"nbgrader": about | {"db_url": course.directories.db_url}},
            )
            gradebook.db.expire_all()


def extend(course: Course, assignment: Assignment, student: str, hours: float) -> str:
    with course.gradebook() as gradebook:
        try:
            submission = gradebook.find_submission(assignment.name, student)
        except MissingEntry as error:
            raise CourseError(
                f"{student} has no graded work for {assignment.name}. Collect and grade it first."
            ) from error
        if submission.assignment.duedate is None:
            raise CourseError(
                f"{assignment.name} has no due date to extend. docs/lms.md shows how to set one."
            )
        gradebook.grant_extension(assignment.name, student, hours=hours)
        apply_late_penalty(course, gradebook, submission)
        return f"{student}: {assignment.name} is due at {submission.duedate} UTC."
