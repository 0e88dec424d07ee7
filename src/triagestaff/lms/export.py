"""`course export`: the marks and the feedback zip."""

from pathlib import Path

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..model.files import write_whole
from ..pages import counted, points
from ..term.course import SAMPLE_PREFIX, Course
from ..term.exported import note_exported
from ..term.term import marks_of
from .feedback_zip import write_feedback_zip
from .marks_column import fill
from .spreadsheet import left_blank, marks_table
from .tables import read_lms_file


def export(
    course: Course,
    assignment: Assignment,
    out: Path,
    into: Path | None = None,
    feedback: Path | None = None,
    column: str = "",
    maximum: float | None = None,
) -> list[str]:
    """Write the files, and return what to tell the instructor."""
    feedback = feedback or out.with_name(f"{assignment.name}-feedback.zip")
    if feedback.resolve() in {path.resolve() for path in (out, into) if path}:
        raise CourseError(f"The feedback zip would overwrite {feedback}. Choose another name.")
    with course.lock(assignment.name), course.gradebook() as gradebook:
        everyone = marks_of(course, gradebook, assignment)
        if into:
            everyone = [s for s in everyone if not s.student.startswith(SAMPLE_PREFIX)]
            file = read_lms_file(into)
            others = [name for name in course.assignment_names() if name != assignment.name]
            filled = fill(file, assignment, others, everyone, column, maximum)
            write_whole(out, file.to_bytes())
            marks = counted(filled.count, "mark")
            lines = [
                f"{assignment.name}: {marks} filled into {filled.column!r} of {out}",
                *filled.notes,
            ]
        else:
            write_whole(out, marks_table(assignment, everyone))
            blank = left_blank(everyone)
            marks, blanks = (
                counted(len(everyone) - len(blank), "mark"),
                counted(len(blank), "blank"),
            )
            lines = [f"{assignment.name}: {marks} and {blanks} in {out}", *blank]
        for each in everyone:
            if each.late and not each.doubt:
                lines.append(f"  {each.who}: {each.late}; {points(each.penalty)} points taken off.")
            lines += [f"  {each.who}: check. {text}" for text in each.warnings]
        if early := sum(each.result.format == 1 for each in everyone if each.result):
            lines.append(
                f"  An earlier version graded {counted(early, 'student')}. "
                f"`course grade {assignment.name}` checks those marks with this one."
            )
        count = write_feedback_zip(course, gradebook, assignment, everyone, feedback)
        note_exported(gradebook, assignment.name, filled.marks if into else everyone, bool(into))
    return [*lines, f"Feedback for {counted(count, 'student')} is in {feedback}"]
