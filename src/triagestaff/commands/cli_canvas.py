"""The commands that speak to Canvas."""

import sys
from typing import Annotated

import typer
from typer import Argument, Option

from .cli_shared import Name, opened, say

app = typer.Typer()
Address = Annotated[
    str,
    Argument(
        help="The address of the assignment's page in Canvas. Default: the one that was "
        "last pulled."
    ),
]


def _say(line: str) -> None:
    say([line])
    sys.stdout.flush()


@app.command()
def pull(assignment: Name, address: Address = "") -> None:
    """Bring the class, its dates and every attempt from Canvas. Needs CANVAS_TOKEN."""
    from rich.progress import track

    from ..lms.canvas_api.pull import pull

    say(
        pull(
            *opened(assignment),
            address,
            _say,
            lambda files: track(files, f"Downloading {len(files)}") if files else files,
        )
    )


@app.command()
def push(
    assignment: Name,
    yes: Annotated[
        bool, Option("--yes", "--send", help="Send the marks and feedback without asking first.")
    ] = False,
    overwrite: Annotated[
        list[str] | None,
        Option(help="Replace this student's mark, which was changed in Canvas. Can be repeated."),
    ] = None,
) -> None:
    """Send marks and feedback to Canvas. It first shows what would change. Needs CANVAS_TOKEN."""
    from ..lms.canvas_api.push import Push

    def agrees() -> bool:
        try:
            agreed = yes or typer.confirm("Send this to Canvas?")
        except typer.Abort:
            agreed = False
            _say("")
        if not agreed:
            _say("Nothing was posted. To post the marks without being asked, add --yes.")
        return agreed

    if not Push(*opened(assignment), _say, overwrite=overwrite or ()).run(agrees):
        raise typer.Exit(1)


@app.command()
def comment(
    assignment: Name,
    address: Address = "",
    send: Annotated[
        bool,
        Option("--send", help="Post the comments. Without this option, they are only counted."),
    ] = False,
) -> None:
    """Post the feedback as Canvas comments, and change no grade. Needs CANVAS_TOKEN."""
    from ..lms.canvas_api.push import Push

    def agrees() -> bool:
        if not send:
            _say("Nothing was posted. If that is the right assignment, add --send.")
        return send

    if not Push(*opened(assignment), _say, with_marks=False, address=address).run(agrees):
        raise typer.Exit(1)
