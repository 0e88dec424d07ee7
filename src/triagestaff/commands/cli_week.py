"""The commands of one week, from the download to the upload."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ..model.errors import CourseError
from .cli_shared import Name, opened, say

app = typer.Typer()


def lms_file(purpose: str) -> Any:
    return Option(exists=True, dir_okay=False, help=f"The LMS's gradebook or worksheet {purpose}.")


@app.command()
def collect(
    assignment: Name = "",
    path: Annotated[
        Path | None, Argument(exists=True, help="The LMS's zip, or a folder of notebooks.")
    ] = None,
    roster: Annotated[Path | None, lms_file("that lists the class")] = None,
    handed_in_at: Annotated[
        str,
        Option(
            help="When the new and changed work came in, as in '2027-02-01 17:00' or "
            "'2027-02-01 17:00 +0100'."
        ),
    ] = "",
    groups: Annotated[
        Path | None, Option(exists=True, dir_okay=False, help="A table of who is in which group.")
    ] = None,
    match: Annotated[
        list[str] | None,
        Option(
            help="Say which student an id in the download belongs to, as in 20417=ang. Can be "
            "repeated."
        ),
    ] = None,
    undo: Annotated[
        bool, Option("--undo", help="Take back the last collect. Nothing is deleted.")
    ] = False,
) -> None:
    """Bring in an LMS's download, or a folder of notebooks."""
    from ..lms.collect import collect
    from ..lms.systems import read_lms_file
    from ..lms.undo import undo_collect
    from ..term.course import Course

    if undo:
        course = Course.find()
        say(undo_collect(course, assignment and course.assignment(assignment).name, path))
        return
    if not path:
        raise CourseError("Name the assignment and the download: course collect 02-knn work.zip")
    course, source = opened(assignment)
    if bad := [pair for pair in match or [] if not all(pair.partition("="))]:
        raise CourseError(f"Write --match {bad[0]} as ID=STUDENT.")
    matches = {
        key.strip(): whose.strip() for key, _, whose in (p.partition("=") for p in match or [])
    }
    listed = read_lms_file(roster) if roster else None
    say(collect(course, source, path, listed, handed_in_at, groups, matches).lines(source.name))


@app.command()
def grade(
    assignment: Name,
    jobs: Annotated[
        int | None,
        Option(min=1, help="How many students to grade at a time. Default: one for each core."),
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
        int | None,
        Option(
            min=1, max=65535, help="The port to listen on. Default: the first free port from 8888."
        ),
    ] = None,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    new_address: Annotated[
        bool,
        Option(
            "--new-address",
            help="Make a new address for the TAs. The earlier address then stops working.",
        ),
    ] = False,
) -> None:
    """Open the page on which TAs mark written answers."""
    from ..pages.marking.server import serve

    raise typer.Exit(serve(*opened(assignment), port, browser, host, new_address))


@app.command()
def report(
    assignment: Name,
    out: Annotated[
        Path | None,
        Option(dir_okay=False, help="The page to write. Default: reports/ASSIGNMENT.html."),
    ] = None,
) -> None:
    """Write a page on how the class did, and what it got wrong."""
    from ..pages.report import write_report
    from ..term.course import REPORTS

    course, source = opened(assignment)
    out = out or course.root / REPORTS / f"{source.name}.html"
    write_report(course, source, out)
    print(f"The report is in {out}")


@app.command()
def export(
    assignment: Name,
    out: Annotated[Path, Option(dir_okay=False, help="The CSV file to write.")],
    into: Annotated[Path | None, lms_file("to fill in")] = None,
    feedback: Annotated[
        Path | None,
        Option(dir_okay=False, help="The zip of feedback to write. Default: beside the CSV file."),
    ] = None,
    column: Annotated[
        str, Option(help="The title of the LMS's column, if that does not name the assignment.")
    ] = "",
    maximum: Annotated[
        float | None,
        Option(
            min=0.01,
            help="The assignment's maximum points in the LMS, if its file does not give them.",
        ),
    ] = None,
    only_changed: Annotated[
        bool,
        Option(
            "--only-changed",
            help="Leave out the students who have nothing new since the last export.",
        ),
    ] = False,
    whole_file: Annotated[
        bool,
        Option(
            "--whole-file",
            help="Keep every cell of the LMS's file. Importing that undoes any mark entered "
            "since you downloaded it.",
        ),
    ] = False,
) -> None:
    """Write the marks, and a zip of feedback, for the LMS."""
    from ..lms.export import Wanted, export

    course, source = opened(assignment)
    feedback = feedback or out.with_name(f"{source.name}-feedback.zip")
    wanted = Wanted(out, feedback, into, column, maximum, whole_file, only_changed)
    say(export(course, source, wanted))
