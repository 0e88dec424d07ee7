"""The `course` command. Each step imports its own work, so that the others start quickly."""

import math
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperGroup

from .. import startup  # noqa: F401
from ..model.errors import CourseError

if TYPE_CHECKING:
    from ..model.assignment import Assignment
    from ..term.course import Course
    from ..term.term import Term


class Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        with suppress(ValueError):  # Only the main thread can ask.
            signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that work is cleared away
        try:
            return super().invoke(ctx)
        except (CourseError, OSError) as error:
            typer.secho(printable(str(error)), fg="red", err=True)
            raise typer.Exit(1) from error


app = typer.Typer(
    cls=Commands,
    help="Run the course: one command for each step of a teaching week.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Its boxes take longer to load than all the rest of the help.
)
Name = Annotated[str, Argument(help="Such as 02-knn.")]
Student = Annotated[str, Argument(help="The student's id.")]
Undo = Annotated[bool, Option("--undo", help="Take it back.")]


class Shown(StrEnum):
    visible = "at-once"
    after_due_date = "after-due-date"
    after_published = "after-published"
    hidden = "never"


class Side(StrEnum):
    mine = "mine"
    new = "new"


def lms_file(purpose: str) -> Any:
    return Option(exists=True, dir_okay=False, help=f"The LMS's gradebook or worksheet {purpose}.")


def opened(name: str) -> "tuple[Course, Assignment]":
    from ..term.course import Course

    course = Course.find()
    return course, course.assignment(name)


@contextmanager
def this_term() -> "Iterator[Term]":
    from ..term.course import Course
    from ..term.term import Term

    course = Course.find()
    with course.gradebook() as gradebook:
        yield Term(course, gradebook)


def printable(text: str) -> str:
    """Messages quote students' file names, which must not be able to steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text)


def say(lines: list[str]) -> None:
    print(printable("\n".join(lines)))


def _print_version(asked: bool) -> None:
    if asked:
        from .version import version

        print(version())
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def demo(
    folder: Annotated[Path | None, Argument(help="Default: a new temporary folder.")] = None,
    assignment: Annotated[list[str] | None, Option(help="Only this one. Can be repeated.")] = None,
) -> None:
    """Run a whole teaching week for a simulated class, in a scratch course."""
    import tempfile

    from .demo import run_week

    run_week(folder or Path(tempfile.mkdtemp(prefix="triage-demo-")), assignment or [])


@app.command()
def new(
    folder: Annotated[Path, Argument(help="A new or empty folder.")],
    blank: Annotated[
        bool, Option("--blank", help="For another subject: one example in place of the lessons.")
    ] = False,
) -> None:
    """Make a course of your own, built and with no students."""
    from .new import new_course

    new_course(folder, blank=blank)
    print(f"Your course is in {folder}. Keep it private, and read docs/instructors.md there.")


@app.command()
def upgrade(
    apply: Annotated[bool, Option("--apply", help="Make the changes, and build.")] = False,
    skip: Annotated[
        list[str] | None, Option(help="Leave this assignment. Can be repeated.")
    ] = None,
    conflicts: Annotated[
        Side | None, Option(help="Whose text stands where both changed it. Default: leave it all.")
    ] = None,
) -> None:
    """Show what the installed lessons and settings would change in this course."""
    from ..term.course import Course
    from .upgrade import upgrade

    done = upgrade(
        Course.find(),
        apply,
        skip or [],
        conflicts.value if conflicts else "",
        lambda line: say([line]),
    )
    raise typer.Exit(int(not done))


@app.command()
def build(assignment: Annotated[str | None, Argument(help="Default: all of them.")] = None) -> None:
    """Make the release, its handouts and the solution. A failure leaves the old ones in place."""
    from ..engine.launch import launching

    with launching(Path("source", assignment) if assignment else None):
        from ..engine.proof import require_schemes_add_up
        from ..term.course import Course
        from .build import build

        course = Course.find()
        sources = [
            *map(course.assignment, [assignment] if assignment else course.assignment_names())
        ]
        course.policy()  # What is quick to find wrong comes first.
        for source in sources:
            require_schemes_add_up(source)
        for source in sources:
            handout = build(course, source)
            alone = f", or as {handout.with_suffix('.ipynb')} alone" * source.has_setup
            print(f"{source.name}: ready to post as {handout}{alone}")


@app.command()
def collect(
    assignment: Name,
    path: Annotated[Path, Argument(exists=True, help="The LMS's zip, or a folder of notebooks.")],
    roster: Annotated[Path | None, lms_file("that lists the class")] = None,
    handed_in_at: Annotated[
        str, Option(help="For new and changed work: '2027-02-01 17:00', or with '+0100'.")
    ] = "",
    groups: Annotated[
        Path | None, Option(exists=True, dir_okay=False, help="A table of who is in which group.")
    ] = None,
    match: Annotated[
        list[str] | None, Option(help="Whose an id in the download is: 20417=ang. Can be repeated.")
    ] = None,
) -> None:
    """Put an LMS's download, or a folder of notebooks, into submitted/."""
    from ..lms.collect import collect
    from ..lms.systems import read_lms_file
    from ..term.times import read_time

    course, source = opened(assignment)
    when = read_time(handed_in_at, course.policy().zone) if handed_in_at else None
    if bad := [pair for pair in match or [] if not all(pair.partition("="))]:
        raise CourseError(f"Write --match {bad[0]} as ID=STUDENT.")
    matches = {
        key.strip(): whose.strip() for key, _, whose in (p.partition("=") for p in match or [])
    }
    listed = read_lms_file(roster) if roster else None
    say(collect(course, source, path, listed, when, groups, matches).lines(source.name))


@app.command()
def grade(
    assignment: Name,
    jobs: Annotated[
        int | None, Option(min=1, help="How many at a time. Default: all cores.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Grade unchanged work again too.")] = False,
) -> None:
    """Grade what is new or changed, as `nbgrader autograde` does."""
    from ..engine.launch import launching

    with launching(Path("source", assignment)):  # It warms up while the rest loads.
        from rich.progress import MofNCompleteColumn, Progress

        from ..term.summary import grade_class

        course, source = opened(assignment)
        students = course.selected(course.students("submitted", source.name))
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        with Progress(*columns, refresh_per_second=2) as bar:
            task = bar.add_task("Grading", total=len(students))
            summary = grade_class(
                course, source, students, jobs, force, lambda _: bar.advance(task)
            )
    say(summary.lines())
    safety, warn = summary.safety()
    typer.secho(safety, fg="yellow" if warn else None)
    raise typer.Exit(int(summary.failed))


@app.command()
def review(
    assignment: Name,
    port: Annotated[
        int | None, Option(min=1, max=65535, help="Default: a free one from 8888.")
    ] = None,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    new_address: Annotated[
        bool, Option("--new-address", help="Make the earlier address stop working.")
    ] = False,
) -> None:
    """Open the page on which TAs mark written answers."""
    from ..pages.marking.launch import serve

    raise typer.Exit(serve(*opened(assignment), port, browser, host, new_address))


@app.command()
def report(
    assignment: Name,
    out: Annotated[
        Path | None, Option(dir_okay=False, help="Default: reports/ASSIGNMENT.html.")
    ] = None,
) -> None:
    """Write one page on how the class did, and what it misunderstood."""
    from ..pages.report import write_report

    course, source = opened(assignment)
    out = out or course.root / "reports" / f"{source.name}.html"
    write_report(course, source, out)
    print(f"The report is in {out}")


@app.command()
def export(
    assignment: Name,
    out: Annotated[Path, Option(dir_okay=False, help="The CSV file to write.")],
    into: Annotated[Path | None, lms_file("to fill in")] = None,
    feedback: Annotated[
        Path | None, Option(dir_okay=False, help="The zip. Default: beside the CSV.")
    ] = None,
    column: Annotated[str, Option(help="The LMS's column, if its title does not tell.")] = "",
    maximum: Annotated[
        float | None, Option(min=0.01, help="The LMS's maximum, if its file has none.")
    ] = None,
    only_changed: Annotated[
        bool,
        Option("--only-changed", help="Leave out those with nothing new since the last export."),
    ] = False,
    whole_file: Annotated[
        bool, Option("--whole-file", help="Keep every cell of the LMS's file, however old.")
    ] = False,
) -> None:
    """Write the marks, and a zip of feedback for the LMS's bulk upload."""
    from ..lms.export import export

    say(export(*opened(assignment), out, into, feedback, column, maximum, whole_file, only_changed))


@app.command()
def comment(
    assignment: Name,
    address: Annotated[str, Argument(help="Of the assignment's page in Canvas.")],
    send: Annotated[
        bool, Option("--send", help="Post them. Without it, they are only counted.")
    ] = False,
) -> None:
    """Post marks and reasons as Canvas comments, which a phone can show. Needs CANVAS_TOKEN."""
    from ..lms.canvas_comments import post_comments

    raise typer.Exit(
        int(not post_comments(*opened(assignment), address, send, lambda line: say([line])))
    )


@app.command()
def gradescope(
    assignment: Name,
    out: Annotated[Path, Option(dir_okay=False, help="The zip to write.")],
    show_hidden: Annotated[
        Shown, Option(help="When students see the hidden tests.")
    ] = Shown.after_due_date,
    attempts: Annotated[
        int | None, Option(min=1, help="How many are graded. Default: all.")
    ] = None,
    minutes: Annotated[
        int, Option(min=1, max=40, help="The timeout that you set in Gradescope.")
    ] = 10,
    library: Annotated[
        list[str] | None,
        Option(help="Another installed one that students may use. Can be repeated."),
    ] = None,
) -> None:
    """Write an autograder for Gradescope."""
    from ..gradescope.package import write_autograder
    from ..gradescope.settings import Settings

    course, source = opened(assignment)
    settings = Settings(source.name, show_hidden.name, attempts, minutes)
    say(write_autograder(course, source, settings, library or [], out))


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
