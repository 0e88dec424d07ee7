"""The commands that give feedback within seconds."""

import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .cli_shared import printable, say

app = typer.Typer()


@app.command()
def check(
    file: Annotated[Path, Argument(exists=True, help="A notebook, a zip or a folder.")],
    assignment: Annotated[
        str, Option(help="The assignment's name. Default: the one that the work is a copy of.")
    ] = "",
    out: Annotated[
        Path | None,
        Option(file_okay=False, help="The folder for the feedback page. Default: beside FILE."),
    ] = None,
) -> None:
    """Grade one piece of work, and say what it lost and why. Nothing is recorded."""
    from ..engine.launch import launching

    with launching():  # It warms up while the rest loads.
        from .check import check

        say(check(file, assignment, out))


@app.command()
def watch(
    assignments: Annotated[
        list[str] | None,
        Argument(help="The assignments to watch. Default: all that are handed out."),
    ] = None,
    jobs: Annotated[
        int | None,
        Option(min=1, help="How many students to grade at a time. Default: one for each core."),
    ] = None,
    canvas_every: Annotated[
        float, Option(min=1, help="How many seconds to wait between two looks at Canvas.")
    ] = 60,
) -> None:
    """Grade each new upload and release its feedback, until stopped. No mark goes to an LMS."""
    from ..term.course import Course
    from .watch import watch

    def log(line: str) -> None:
        sys.stdout.write(
            f"{datetime.now():%Y-%m-%d %H:%M:%S} {printable(' '.join(line.split()))}\n"
        )
        sys.stdout.flush()

    course = Course.find()
    names = [course.assignment(name).name for name in assignments or []]
    with suppress(KeyboardInterrupt):
        watch(course, names, jobs, canvas_every, log)
