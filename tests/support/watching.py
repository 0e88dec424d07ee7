"""A running `course watch`, and simulated students who use nbgrader's exchange."""

import contextlib
import logging
import os
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from bs4 import BeautifulSoup
from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import (
    ExchangeFetchFeedback,
    ExchangeReleaseAssignment,
    ExchangeSubmit,
)
from traitlets.config import Config

from scratch_course import SCRIPTS

PATIENCE = 120  # seconds, after which a test has failed


def eventually(find, why=lambda: ""):
    ends = time.monotonic() + PATIENCE
    while not (found := find()):
        assert time.monotonic() < ends, why()
        time.sleep(0.05)
    return found


@dataclass
class Watcher:
    process: subprocess.Popen
    path: Path

    @property
    def log(self):
        return self.path.read_text()

    def wait_for(self, pattern, times=1):
        def logged():
            assert self.process.poll() is None, self.log
            return len(re.findall(pattern, self.log)) >= times

        eventually(logged, lambda: f"No {pattern!r} in:\n{self.log}")


@contextlib.contextmanager
def watching(course, *arguments):
    """It is killed at the end, as by a power cut."""
    path = course.root.with_name(f"watch-{time.monotonic_ns()}.log")
    command = [SCRIPTS / "course", "watch", *map(str, arguments)]
    with (
        path.open("w") as log,
        subprocess.Popen(command, cwd=course.root, stdout=log, stderr=log) as process,
    ):
        try:
            watcher = Watcher(process, path)
            watcher.wait_for("Watching")
            yield watcher
        finally:
            process.kill()


def _run(step, course, name, home=None, student="*"):
    config = Config()
    config.Exchange.root = str(course.exchange)
    config.CourseDirectory.update(root=str(course.root), assignment_id=name, student_id=student)
    config.CourseDirectory.course_id = course.directories.course_id
    if home:
        config.Exchange.update(assignment_dir=str(home), cache=str(home / ".cache"))
    quiet = logging.Logger("exchange")
    quiet.addHandler(logging.NullHandler())
    own = {"coursedir": CourseDirectory(config=config), "authenticator": Authenticator()}
    (made := step(config=config, log=quiet, **own)).start()
    return made


def release(course, *names):
    for name in names:
        _run(ExchangeReleaseAssignment, course, name)


@dataclass
class Learner:
    """It runs the classes behind `nbgrader submit` and `nbgrader fetch_feedback`."""

    course: object
    id: str
    assignment: str

    @property
    def home(self):
        return self.course.root.with_name(f"home-{self.id}")

    def submit(self, files, under=None):
        """Returns the upload's folder in the exchange."""
        folder = self.home / self.assignment
        folder.mkdir(parents=True, exist_ok=True)
        for old in filter(Path.is_file, folder.iterdir()):
            old.unlink()
        for name, content in files.items():
            (folder / name).write_text(content)
        done = _run(ExchangeSubmit, self.course, self.assignment, self.home, under or self.id)
        return Path(done.inbound_path, done.assignment_filename)

    def pages(self):
        """The text of each page that has come, oldest first."""
        if not os.path.isdir(self.course.exchange / self.course.directories.course_id / "feedback"):
            return []
        _run(ExchangeFetchFeedback, self.course, self.assignment, self.home, self.id)
        found = sorted((self.home / self.assignment).glob("feedback/*/*.html"))
        pages = (BeautifulSoup(path.read_text(), "html.parser").main for path in found)
        return [" ".join(page.get_text().split()) for page in pages]
