"""The `course` command. Each step imports its own work, so that the others start quickly."""

from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from . import startup  # noqa: F401
from .errors import CourseError
from .sandbox.launcher import launching


class Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except CourseError as error:
            typer.secho(str(error), fg="red", err=True)
            raise typer.Exit(1) from error


app = typer.Typer(
    cls=Commands,
    help="Run the course: one command for each step of a teaching week.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


AssignmentName = Annotated[str, typer.Argument(help="Such as 02-knn.")]


@app.command()
def build(
    assignment: Annotated[str | None, typer.Argument(help="Leave out to build all.")] = None,
) -> None:
    """Make release/ and solutions/ from source/. A failure leaves the old ones in place."""
    from .building.build import build
    from .course import Course

    course = Course.find()
    for name in [assignment] if assignment else course.assignment_names():
        build(course, course.assignment(name))
        print(f"{name}: built")


@app.command()
def grade(
    assignment: AssignmentName,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Submissions at a time. Default: all cores.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Grade unchanged work again too.")] = False,
) -> None:
    """Grade what is new or changed, as `nbgrader autograde` does."""
    with launching() as launcher:  # It warms up while the rest loads.
        from rich.progress import MofNCompleteColumn, Progress

        from .course import Course
        from .grading.run import grade

        course = Course.find()
        source = course.assignment(assignment)
        students = course.selected(course.students("submitted", source.name))
        with Progress(*Progress.get_default_columns(), MofNCompleteColumn()) as bar:
            task = bar.add_task("Grading", total=len(students))
            summary = grade(
                course, source, students, launcher, jobs, force, lambda _: bar.advance(task)
            )
    say(*summary.lines())
    safety, warn = summary.safety()
    typer.secho(safety, fg="yellow" if warn else None)
    raise typer.Exit(summary.failed)


def say(*lines: str) -> None:
    """Print lines that may quote a student's file names, without their control characters."""
    for line in lines:
        print("".join(c if c.isprintable() or c == "\n" else "?" for c in line))
