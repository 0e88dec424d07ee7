"""The `course` command. Each step imports its own work, so that the others start quickly."""

import signal
import sys
from contextlib import suppress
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


def lms_file(purpose: str) -> Any:
    return Option(
        exists=True, dir_okay=False, help=f"The Canvas gradebook or Moodle worksheet {purpose}."
    )


def opened(name: str) -> "tuple[Course, Assignment]":
    from ..term.course import Course

    course = Course.find()
    return course, course.assignment(name)


def printable(text: str) -> str:
    """Messages quote students' file names, which must not be able to steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else "?" for c in text)


def say(lines: list[str]) -> None:
    print(printable("\n".join(lines)))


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
def build(assignment: Annotated[str | None, Argument(help="Default: all of them.")] = None) -> None:
    """Make the release, its handouts and the solution. A failure leaves the old ones in place."""
    from ..engine.launch import launching

    with launching(Path("source", assignment) if assignment else None):
        from ..term.course import Course
        from .build import build

        course = Course.find()
        for name in [assignment] if assignment else course.assignment_names():
            source = course.assignment(name)
            handout = build(course, source)
            alone = f", or as {handout.with_suffix('.ipynb')} alone" * source.has_setup
            print(f"{source.name}: ready to post as {handout}{alone}")


@app.command()
def collect(
    assignment: Name,
    path: Annotated[Path, Argument(exists=True, help="The LMS's zip, or a folder of notebooks.")],
    roster: Annotated[Path | None, lms_file("that lists the class")] = None,
    handed_in_at: Annotated[
        str, Option(help="For new and changed work: '2027-02-01 17:00 +0100'.")
    ] = "",
) -> None:
    """Put a Canvas or Moodle download, or a folder of notebooks, into submitted/."""
    from ..lms.collect import collect
    from ..lms.tables import read_lms_file
    from ..term.lateness import read_time

    course, source = opened(assignment)
    when = read_time(handed_in_at) if handed_in_at else None
    say(
        collect(course, source, path, read_lms_file(roster) if roster else None, when).lines(
            source.name
        )
    )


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
def extend(
    assignment: Name,
    student: Annotated[str, Argument(help="The student's id.")],
    hours: Annotated[
        float, Option(min=0, max=24 * 366, help="After the due date. 0 withdraws it.")
    ],
) -> None:
    """Give one student an extension."""
    from ..term.lateness import extend

    print(extend(*opened(assignment), student, hours))


@app.command()
def review(
    assignment: Name,
    port: Annotated[
        int | None, Option(min=1, max=65535, help="Default: a free one from 8888.")
    ] = None,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
) -> None:
    """Open the page on which TAs mark written answers."""
    from ..pages.marking.launch import serve

    raise typer.Exit(serve(*opened(assignment), port, browser))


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
) -> None:
    """Write the marks, and a zip of feedback for the LMS's bulk upload."""
    from ..lms.export import export

    say(export(*opened(assignment), out, into, feedback, column, maximum))
