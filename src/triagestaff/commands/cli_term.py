"""The commands about the whole term, or about one student."""

import gc
import math
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..model.errors import CourseError
from .cli_shared import Name, Student, Undo, say, this_term

app = typer.Typer()
InGroup = Annotated[
    str, Option("--in", help="The assignment for which the student joins or leaves a group.")
]


@app.command()
def status(
    student: Annotated[str, Argument(help="A student's id. Default: the whole class.")] = "",
    why: Annotated[
        bool, Option("--why", help="Add every fact behind that student's marks.")
    ] = False,
) -> None:
    """Show what to run next. Name a student to see their term."""
    if why and not student:
        raise CourseError("--why needs a student's id.")
    gc.disable()  # All that it reads stays in use until it ends.
    try:
        from .status import class_status, student_status

        with this_term(only_read=True) as term:
            say(student_status(term, student, why) if student else class_status(term))
    finally:
        gc.freeze()
        gc.enable()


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
    from .totals_table import write_totals

    say(write_totals(Course.find(), out, missing_as_zero, as_of))


@app.command()
def extend(
    assignment: Annotated[
        str, Argument(help="The assignment's name, such as 02-knn, or all for every assignment.")
    ],
    student: Student,
    hours: Annotated[
        float | None,
        Option(
            min=0,
            max=24 * 366,
            help="How many more hours the student has. 0 withdraws the extension.",
        ),
    ] = None,
    days: Annotated[
        int | None, Option(min=0, max=366, help="How many more days the student has.")
    ] = None,
    until: Annotated[str, Option(help="A new due date: '2027-02-03 17:00'.")] = "",
) -> None:
    """Give one student an extension, before or after they hand in."""
    from ..term.decisions import extend

    if (hours is None and days is None and not until) or math.isnan(hours or 0):
        raise CourseError("Say how long the extension is, with --days, --hours or --until.")
    with this_term() as term:
        name = "all" if assignment.lower() in ("all", "*") else term.assignment(assignment).name
        say([extend(term, name, student, hours or 0, days or 0, until)])


@app.command()
def excuse(assignment: Name, student: Student, undo: Undo = False) -> None:
    """Leave one assignment out of one student's term."""
    from ..term.decisions import excuse

    with this_term() as term:
        say([excuse(term, term.assignment(assignment).name, student, undo)])


@app.command()
def drop(student: Student, undo: Undo = False) -> None:
    """Take a student out of the class. Nothing is deleted."""
    from ..term.decisions import drop

    with this_term() as term:
        say([drop(term, student, undo)])


@app.command()
def attempts(
    assignment: Name,
    student: Student,
    choose: Annotated[
        str,
        Option(
            help="The number of the attempt that should count. Give auto to take your choice back."
        ),
    ] = "",
    handed_in_at: Annotated[
        str,
        Option(
            help="When the attempt came in, as in '2027-02-01 17:00'. Give auto to take that "
            "time back."
        ),
    ] = "",
    attempt: Annotated[
        int,
        Option(
            min=0,
            show_default=False,
            help="The number of the attempt that the time is for. Default: the latest.",
        ),
    ] = 0,
) -> None:
    """List a student's attempts. You can choose the one that counts, or say when one came in."""
    from ..term.decisions import change_attempts, find_student
    from ..term.rules.mark import NOT_GRADED
    from ..term.summary import grade_class
    from .status import attempts_status

    with this_term() as term:
        source, student = term.assignment(assignment), find_student(term, student)[0]
        student = term.mark(source.name, student).owner
        change_attempts(term, source.name, student, choose, handed_in_at, attempt)
        waits = term.again(few=True).mark(source.name, student).status == NOT_GRADED
        if waits and (choose or handed_in_at):
            summary = grade_class(term.course, source, [student])
            if summary.failed:
                raise CourseError(summary.rows[0].fault)
        say(attempts_status(term.again(few=True), source.name, student))


@app.command()
def accept(
    assignment: Name,
    student: Annotated[
        str,
        Argument(
            help="A student's id. Leave it out to list the doubts, or to accept one kind for all."
        ),
    ] = "",
    doubt: Annotated[
        str, Option(help="Accept only this kind of doubt, such as time or draft.")
    ] = "",
    undo: Undo = False,
) -> None:
    """List the marks that are in doubt. Once you have checked one, accept it."""
    from ..term.accepting import accept, take_back
    from ..term.decisions import find_student

    with this_term() as term:
        name, student = term.assignment(assignment).name, student and find_student(term, student)[0]
        say((take_back if undo else accept)(term, name, student, doubt.lower()))


@app.command()
def join(
    student: Annotated[
        str, Argument(help="The id under which the student's marks should go.")
    ] = "",
    other: Annotated[
        str, Argument(help="The student's other id. With --in, the id of a group.")
    ] = "",
    assignment: InGroup = "",
    alike: Annotated[
        bool, Option("--alike", help="Join every set of ids that have the same name.")
    ] = False,
) -> None:
    """Say that two ids are one person. With --in, put a student into a group."""
    from ..term.decisions import join, join_alike

    if bool(other) == alike or (alike and student):
        raise CourseError(
            "Give the two ids of one student, or add --alike to join all the ids that look alike."
        )
    with this_term() as term:
        name = assignment and term.assignment(assignment).name
        say(join_alike(term) if alike else [join(term, student, other, name)])


@app.command()
def part(
    student: Student,
    other: Annotated[str, Argument(help="The other id. With --in, the id of the student's group.")],
    assignment: InGroup = "",
) -> None:
    """Say that two ids are two people. With --in, take a student out of a group."""
    from ..term.decisions import join

    with this_term() as term:
        name = assignment and term.assignment(assignment).name
        say([join(term, student, other, name, undo=True)])


@app.command()
def student_data(
    student: Student, out: Annotated[Path, Option(dir_okay=False, help="The zip to write.")]
) -> None:
    """Write all that the course holds about one student, as a zip."""
    from .student_data.as_zip import write_data

    with this_term() as term:
        say(write_data(term, student, out))


@app.command()
def erase(
    student: Student,
    yes: Annotated[bool, Option("--yes", help="Erase without asking first.")] = False,
) -> None:
    """Erase all that the course holds about one student. It first shows what will go."""
    from ..term.course import Course
    from .student_data.erasing import erase

    def agrees() -> bool:
        with suppress(typer.Abort):
            return yes or typer.confirm("Erase this? It cannot be taken back.")
        return False

    raise typer.Exit(int(not erase(Course.find(), student, agrees, say)))
