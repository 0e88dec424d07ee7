"""The commands about the whole term, or about one student."""

import math
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..model.errors import CourseError
from .cli_shared import Name, Student, Undo, opened, say, this_term

app = typer.Typer()


@app.command()
def status(student: Annotated[str, Argument(help="Default: the whole class.")] = "") -> None:
    """Show where each assignment stands and what to run next, or one student's term."""
    from .status import class_status, student_status

    with this_term() as term:
        say(student_status(term, student) if student else class_status(term))


@app.command()
def totals(
    out: Annotated[Path, Option(dir_okay=False, help="The CSV file to write.")],
    missing_as_zero: Annotated[
        bool, Option("--missing-as-zero", help="Count work that is due and not handed in as 0.")
    ] = False,
    as_of: Annotated[str, Option(help="Count what is due by this time. Default: now.")] = "",
) -> None:
    """Write each student's marks and weighted total."""
    from ..term.course import Course
    from .totals import write_totals

    say(write_totals(Course.find(), out, missing_as_zero, as_of))


@app.command()
def extend(
    assignment: Annotated[str, Argument(help="Such as 02-knn, or all.")],
    student: Student,
    hours: Annotated[
        float | None, Option(min=0, max=24 * 366, help="After the due date. 0 withdraws it.")
    ] = None,
    days: Annotated[int | None, Option(min=0, max=366, help="After the due date.")] = None,
    until: Annotated[str, Option(help="A new due date: '2027-02-03 17:00'.")] = "",
) -> None:
    """Give one student an extension, before or after they hand in."""
    from ..term.arranging import extend
    from ..term.course import Course

    if (hours is None and days is None and not until) or math.isnan(hours or 0):
        raise CourseError("Say how long, with --days, --hours or --until.")
    course = Course.find()
    source = None if assignment.lower() in ("all", "*") else course.assignment(assignment)
    say([extend(course, source, student, hours or 0, days or 0, until)])


@app.command()
def excuse(assignment: Name, student: Student, undo: Undo = False) -> None:
    """Leave one assignment out of one student's term."""
    from ..term.arranging import excuse

    say([excuse(*opened(assignment), student, undo)])


@app.command()
def drop(student: Student, undo: Undo = False) -> None:
    """Take a student out of the class. Nothing is deleted."""
    from ..term.arranging import drop
    from ..term.course import Course

    say([drop(Course.find(), student, undo)])


@app.command()
def attempts(
    assignment: Name,
    student: Student,
    choose: Annotated[str, Option(help="The number of the one that counts, or auto.")] = "",
    handed_in_at: Annotated[str, Option(help="Its time: '2027-02-01 17:00'.")] = "",
    attempt: Annotated[
        int, Option(min=0, help="The one that the time is for. Default: the latest.")
    ] = 0,
) -> None:
    """List a student's attempts, choose the one that counts, or say when one came in."""
    from ..term.arranging import change_attempts, find_student
    from ..term.summary import grade_class
    from .status import attempts_status

    course, source = opened(assignment)
    with course.lock(source.name), this_term() as term:
        student, _ = find_student(term, student)
        student = term.owner(source.name, student)
        change_attempts(term, source.name, student, choose, handed_in_at, attempt)
    if (choose or handed_in_at) and (summary := grade_class(course, source, [student])).failed:
        raise CourseError(summary.rows[0].fault)
    with this_term() as term:
        say(attempts_status(term, source.name, student))
