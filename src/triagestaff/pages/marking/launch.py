"""`course review`: start a Jupyter server that opens on the marking page."""

import os
import subprocess
import sys
from urllib.parse import quote

from ...model.assignment import Assignment
from ...model.errors import CourseError
from ...term.course import Course


def serve(course: Course, assignment: Assignment, port: int | None, browser: bool) -> int:
    if not course.students("autograded", assignment.name):
        raise CourseError(
            f"Nothing has been graded yet. Run `course grade {assignment.name}` first."
        )
    command = [
        *(sys.executable, "-m", "jupyter_server", "--ip=127.0.0.1", "--ServerApp.allow_root=True"),
        "--ServerApp.jpserver_extensions=triagestaff.review=True",
        f"--ServerApp.default_url=/course/review/{quote(assignment.name)}",
        f"--ServerApp.open_browser={browser}",
        *([f"--port={port}", "--ServerApp.port_retries=0"] if port else []),
    ]
    print("Open the address below. Ctrl+C stops the server; marks are saved as you go.", flush=True)
    os.chdir(course.root)  # Formgrader reads the configuration only from here.
    if sys.platform == "win32":
        return subprocess.call(command)
    os.execv(sys.executable, command)
