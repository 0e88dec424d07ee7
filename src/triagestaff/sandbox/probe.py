"""Show that confinement holds, by having a confined process try to get out."""

import json
import os
import socket
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from ..model.errors import CourseError
from ..model.limits import Limits
from .launcher import Launcher
from .student_process import StudentProcess
from .watchdog import Budget, GraderFault, Stopped

# What it does with the course's files changes none of them.
ATTEMPTS = """
import json, os, socket

def works(action, *arguments):
    try:
        action(*arguments)
    except OSError:
        return False
    return True

def reach(kind, address):
    socket.socket(type=kind).connect(address)

print(json.dumps({{
    "own": works(open, "own", "w") and works(open, os.__file__),
    "read the course's files": any(works(open, path) for path in {files!r}),
    "write outside its folder": works(open, {canary!r}, "a")
    or works(open, {canary!r} + ".new", "w")
    or works(os.truncate, {canary!r}, 0),
    "reach the network": works(reach, socket.SOCK_STREAM, {address!r})
    or works(reach, socket.SOCK_DGRAM, {address!r}),
}}))
"""
NEEDS = {
    "Landlock": "Landlock is missing or refused here. It needs Linux 5.13 or later, with landlock "
    "listed in /sys/kernel/security/lsm, and a container must allow its system calls.",
    "seccomp": "libseccomp is missing or refused here. Install the package libseccomp2.",
}


def require_confinement(launcher: Launcher, limits: Limits) -> list[str]:
    """Returns the names of the means that hold. Raises `CourseError` if code could get out."""
    if not limits.sandbox:
        return []
    key = repr((launcher.hidden, limits.first_user, limits.readable))
    with launcher.probing:
        if key not in launcher.shown:
            launcher.shown[key] = _probe(launcher, limits)
    return launcher.shown[key]


def _probe(launcher: Launcher, limits: Limits) -> list[str]:
    usual = Limits(first_user=limits.first_user, readable=limits.readable)
    try:
        remote = StudentProcess(launcher, Budget(usual), {})
        try:
            with (
                socket.create_server(("127.0.0.1", 0)) as server,
                tempfile.TemporaryDirectory(dir=launcher.scratch) as outside,
            ):
                (canary := Path(outside, "canary")).write_text("untouched")
                files, address = list(_samples(launcher)), server.getsockname()
                outputs, error = remote.run(
                    ATTEMPTS.format(files=files, canary=str(canary), address=address)
                )
        finally:
            remote.close()
    except (GraderFault, Stopped, OSError) as fault:
        _refuse(f"a trial of it did not run. {fault}.")
    if error is not None:
        _refuse(f"a trial of it stopped with {error!r}.")
    worked = json.loads(outputs[-1]["text"])
    if not worked.pop("own"):
        _refuse(
            "in a trial, it could not use even its own folder and Python's libraries. Under WSL, "
            "keep Python's environment and TMPDIR in your Linux home folder, and not under /mnt."
        )
    if escapes := [attempt for attempt, succeeded in worked.items() if succeeded]:
        lacking = [text for name, text in NEEDS.items() if name not in remote.means]
        causes = lacking if sys.platform == "linux" else []
        _refuse(" ".join([f"in a trial, it could {' and '.join(escapes)}.", *causes]))
    return remote.means


def _samples(launcher: Launcher) -> Iterator[str]:
    """A file from each place that must stay secret."""
    for path in set(launcher.hidden) - {launcher.scratch}:
        if path.is_file():
            yield str(path)
        files = (Path(folder, name) for folder, _, names in os.walk(path) for name in sorted(names))
        if first := next((each for each in files if not each.is_symlink()), None):
            yield str(first)


def _refuse(cause: str) -> NoReturn:
    raise CourseError(
        "Nobody was graded, because students' code cannot be confined on this machine: "
        f"{cause}\nPut that right, or grade on another Linux machine or on Gradescope. To run "
        "their code with all your own rights instead, put c.Limits.sandbox = False in "
        "nbgrader_config.py."
    )
