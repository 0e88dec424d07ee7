"""The `course` command. Each step imports its own work, so that the others start quickly."""

import signal
import sys
from contextlib import suppress
from typing import Annotated, Any

import typer
from typer import Option
from typer.core import TyperGroup

from .. import startup  # noqa: F401
from ..model.errors import CourseError
from . import cli_at_once, cli_canvas, cli_setup, cli_term, cli_week
from .cli_shared import printable
from .lazy_nbgrader import defer_nbgraders_extensions


class Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        with suppress(ValueError):  # Only the main thread can ask.
            signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that work is cleared away
        defer_nbgraders_extensions()
        try:
            return super().invoke(ctx)
        except (CourseError, OSError) as error:
            typer.secho(printable(str(error)), fg="red", err=True)
            raise typer.Exit(1) from error


app = typer.Typer(
    cls=Commands,
    help="Run the course: one command for each step of a week and a term.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Its boxes take longer to load than all the rest of the help.
)
for part in (cli_setup, cli_week, cli_at_once, cli_canvas, cli_term):
    app.add_typer(part.app)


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
