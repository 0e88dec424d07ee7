"""Run an installed command in a fork of a process that has already loaded its libraries."""

import gc
import multiprocessing
import os
import runpy
import sys
import tempfile
from pathlib import Path

PRELOADED = [
    "triagestaff.startup",
    "nbgrader.apps.nbgraderapp",
    "triagestaff.commands.cli",
    *(f"triagestaff.plugins.{name}" for name in ("autograde", "bundle", "export", "feedback")),
    "pytest",  # multiprocessing loads the main program again in each child.
]


def run_forked(command, folder, environment, timeout):
    """The exit status, and all that the command printed."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED)
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as output:
        child = context.Process(target=_become, args=(command, folder, environment, output.name))
        child.start()
        try:
            child.join(timeout)
            if child.exitcode is None:
                raise TimeoutError(f"{command} was still running. It said:\n{output.read()}")
        finally:
            child.kill()
            child.join()
        return child.exitcode, output.read()


def _become(command, folder, environment, output):
    gc.freeze()  # A collection would copy every page of the parent's.
    with Path(output).open("a") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = command
    runpy.run_path(command[0], run_name="__main__")
