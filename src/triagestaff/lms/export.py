"""`course export`: the marks and the feedback zip."""

from functools import partial
from pathlib import Path

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..model.files import write_whole
from ..pages import counted, points
from ..pages.feedback import feedbacks_of
from ..term.course import SAMPLE_PREFIX, Course
from ..term.exported import Sent
from ..term.marks import Mark
from ..term.term import Term
from .feedback_zip import write_feedback_zip
from .marks_column import fill
from .spreadsheet import left_blank, marks_table
from .systems import SYSTEMS, read_lms_file


def export(
    course: Course,
    assignment: Assignment,
    out: Path,
    into: Path | None = None,
    feedback: Path | None = None,
    column: str = "",
    maximum: float | None = None,
    whole_file: bool = False,
    only_changed: bool = False,
) -> list[str]:
    """Write the files, and return what to tell the instructor."""
    name = assignment.name
    feedback = feedback or out.with_name(f"{name}-feedback.zip")
    course.require_not_own(out, feedback)
    if feedback.resolve() in {path.resolve() for path in (out, into) if path}:
        raise CourseError(f"The feedback zip would overwrite {feedback}. Choose another name.")
    if out.suffix.lower() in (".xlsx", ".xls"):
        raise CourseError(
            f"The marks are written as CSV, so call the file {out.with_suffix('.csv')}."
        )
    if into and into.resolve() == out.resolve() and not whole_file:
        raise CourseError(
            f"The marks alone would overwrite {into}. Choose another --out, or add --whole-file."
        )
    with course.lock(name), course.gradebook() as gradebook:
        term = Term(course, gradebook, assignment)
        everyone, place = term.marks(name), "lms" if into else "table"
        everyone = [s for s in everyone if not (into and s.student.startswith(SAMPLE_PREFIX))]
        marks_sent, feedback_sent = (
            Sent(gradebook, name, kind) for kind in (place, f"{place} feedback")
        )
        graded = [mark for mark in everyone if mark.has_feedback]
        unread = feedback_sent.new_of(graded)
        nothing = [f"{name}: nothing has changed since the last export, so nothing was written."]
        advice = ""
        if into:
            file, others = read_lms_file(into), [n for n in course.assignment_names() if n != name]
            filled, system = (
                fill(file, assignment, others, everyone + term.dropped(), column, maximum),
                SYSTEMS[file.lms],
            )
            rows = [row for row in filled.rows if not only_changed or marks_sent.new_of([row.mark])]
            if only_changed and not rows and not unread:
                return nothing
            told = partial(feedbacks_of, course, gradebook, assignment)
            write_whole(
                out,
                file.to_bytes()
                if whole_file
                else system.marks_file(file, filled.place, rows, told),
            )
            written = [row.mark for row in (filled.rows if whole_file else rows)]
            lines = [
                f"{name}: {counted(len(written), 'mark')} filled into {filled.column!r} of {out}",
                *filled.notes,
            ]
            advice = system.advice.format(marks=out.name, feedback=feedback.name)
            advice += (
                " Importing the whole file undoes any mark entered since it was downloaded."
                * whole_file
            )
        elif only_changed and not unread:
            return nothing
        else:
            write_whole(out, marks_table(assignment, everyone))
            blank, written = left_blank(everyone), everyone
            marks = counted(len(everyone) - len(blank), "mark")
            lines = [f"{name}: {marks} and {counted(len(blank), 'blank')} in {out}", *blank]
        lines += _remarks(name, everyone)
        count = write_feedback_zip(
            course, gradebook, assignment, unread if only_changed else graded, feedback
        )
        marks_sent.note(mark for mark in written if mark.is_final)
        feedback_sent.note(graded)
    lines.append(f"Feedback for {counted(count, 'student')} is in {feedback}")
    if same := count - len(unread):
        lines.append(
            f"  For {same} of them it is as in an earlier export. If you uploaded that, add "
            "--only-changed, or they get it twice."
        )
    return [*lines, *filter(None, [advice])]


def _remarks(name: str, everyone: list[Mark]) -> list[str]:
    lines = []
    for each in everyone:
        if each.late and each.score is not None:
            lines.append(f"  {each.who}: {each.late}; {points(each.penalty)} points taken off.")
        lines += [f"  {each.who}: check. {text}" for text in each.warnings]
    if early := sum(each.result.format == 1 for each in everyone if each.result):
        lines.append(
            f"  An earlier version graded {counted(early, 'student')}. "
            f"`course grade {name}` checks those marks with this one."
        )
    return lines
