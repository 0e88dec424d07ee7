"""The commands that make a course, and what it hands out."""

from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .cli_shared import Name, opened, say

app = typer.Typer()


class Shown(StrEnum):
    visible = "at-once"
    after_due_date = "after-due-date"
    after_published = "after-published"
    hidden = "never"


class Side(StrEnum):
    mine = "mine"
    new = "new"


@app.command()
def demo(
    folder: Annotated[
        Path | None, Argument(help="Where to make the course. Default: a new temporary folder.")
    ] = None,
    assignment: Annotated[
        list[str] | None, Option(help="Run only this assignment. Can be repeated.")
    ] = None,
) -> None:
    """Run a teaching week for a simulated class. It uses a scratch course."""
    import tempfile

    from .demo import run_week

    run_week(folder or Path(tempfile.mkdtemp(prefix="triage-demo-")), assignment or [])


@app.command()
def new(
    folder: Annotated[Path, Argument(help="A new or empty folder.")],
    lessons: Annotated[
        list[str] | None,
        Argument(help="The lessons that you want, by name or number: 00 01 02. Default: all."),
    ] = None,
    blank: Annotated[
        bool,
        Option(
            "--blank",
            help="Start with one example and no lessons, for a course on another subject.",
        ),
    ] = False,
) -> None:
    """Make a course of your own, built and with no students."""
    from .new import new_course

    new_course(folder, lessons or [], blank=blank)
    print(
        f"Your course is in {folder}. It holds the answers, so keep it private. To get started, "
        "read docs/instructors.md in that folder."
    )


@app.command()
def next_term(
    folder: Annotated[Path, Argument(help="A new or empty folder.")],
    start: Annotated[datetime, Option(formats=["%Y-%m-%d"], help="The first day of the new term.")],
) -> None:
    """Make next term's course from this one, with its due dates moved and no students."""
    from ..term.course import Course
    from .next_term import next_term

    raise typer.Exit(int(not next_term(Course.find(), folder, start.date(), lambda x: say([x]))))


@app.command()
def upgrade(
    apply: Annotated[
        bool, Option("--apply", help="Make the changes, and build the assignments again.")
    ] = False,
    skip: Annotated[
        list[str] | None, Option(help="Leave this assignment as it is. Can be repeated.")
    ] = None,
    include: Annotated[
        list[str] | None,
        Option(
            help="Add a lesson that the course left out, or take one whose points change. "
            "Separate several with commas."
        ),
    ] = None,
    conflicts: Annotated[
        Side | None,
        Option(
            help="Which text to keep where you and the new version changed the same lines. By "
            "default, such an assignment is left as it is."
        ),
    ] = None,
) -> None:
    """Show what the installed version would change in this course."""
    from ..term.course import Course
    from .upgrade import upgrade

    done = upgrade(
        Course.find(),
        apply,
        skip or [],
        include or [],
        conflicts.value if conflicts else "",
        lambda line: say([line]),
    )
    raise typer.Exit(int(not done))


@app.command()
def build(
    assignment: Annotated[
        str | None, Argument(help="The assignment to build. Default: all of them.")
    ] = None,
) -> None:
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
            handout, *alone = build(course, source)
            others = "".join(f", or as {path} alone" for path in alone)
            print(f"{source.name}: ready to post as {handout}{others}")


@app.command()
def gradescope(
    assignment: Name,
    out: Annotated[Path, Option(dir_okay=False, help="The zip to write.")],
    show_hidden: Annotated[
        Shown, Option(help="When students see the hidden tests.")
    ] = Shown.after_due_date,
    attempts: Annotated[
        int | None,
        Option(min=1, help="How many of a student's uploads are graded. Default: all of them."),
    ] = None,
    minutes: Annotated[
        int, Option(min=1, max=40, help="The timeout that you set in Gradescope.")
    ] = 10,
    library: Annotated[
        list[str] | None,
        Option(help="Another installed library that students may use. Can be repeated."),
    ] = None,
) -> None:
    """Write an autograder for Gradescope."""
    from ..gradescope.autograder_settings import Settings
    from ..gradescope.package import write_autograder

    course, source = opened(assignment)
    settings = Settings(source.name, show_hidden.name, attempts, minutes)
    say(write_autograder(course, source, settings, library or [], out))
