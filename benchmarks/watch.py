"""Time `course watch`: one upload, a burst beside `course grade`, and memory over many uploads.

python benchmarks/watch.py [--burst 200] [--uploads 1000] [ASSIGNMENT]
"""

import argparse
import json
import random
import secrets
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import psutil
from grading import SCRIPTS, timed

from triagestaff.commands.new import new_course
from triagestaff.commands.simulated import filled_in, simulate
from triagestaff.term.course import Course

SINGLES, CLASS = 9, 200


def notebook(course: Course, name: str, number: int) -> str:
    assignment = course.assignment(name)
    work = simulate(assignment, random.Random(number).uniform(0.6, 1), f"{name} {number}")
    answers = {k: f"{text}\n# {number}" for k, text in work.answers(assignment).items()}
    return json.dumps(filled_in(course, assignment, answers))


def submit(course: Course, name: str, file: str, number: int, text: str) -> None:
    """What `nbgrader submit` leaves in the exchange."""
    when = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f} UTC"
    folder = course.exchange / "triage" / "inbound" / f"s{number % CLASS}+{name}+{when}+{number}"
    folder.mkdir()
    files = {file: text, "timestamp.txt": when, "submission_secret.txt": secrets.token_hex(64)}
    for each, content in files.items():
        (folder / each).write_text(content)


class Watcher:
    def __init__(self, course: Course, name: str, run: "subprocess.Popen[str]") -> None:
        self.course, self.name, self.run = course, name, run
        self.file = course.assignment(name).file_name

    def wait_for(self, words: str, times: int = 1) -> None:
        assert self.run.stdout
        while times:
            if not (line := self.run.stdout.readline()) or "fault" in line:
                raise SystemExit(f"course watch failed. {line}")
            times -= words in line

    def seconds_for(self, notebooks: dict[int, str]) -> float:
        began = time.perf_counter()
        for number, text in notebooks.items():
            submit(self.course, self.name, self.file, number, text)
        self.wait_for("automatic points. Released", len(notebooks))
        return time.perf_counter() - began

    def megabytes(self) -> float:
        time.sleep(3)  # until no judge is left
        family = [parent := psutil.Process(self.run.pid), *parent.children(recursive=True)]
        return sum(process.memory_full_info().pss for process in family) / 2**20


@contextmanager
def watching(course: Course, name: str) -> Iterator[Watcher]:
    timed(["nbgrader", "release_assignment", name], course.root)
    command = [SCRIPTS / "course", "watch", "--jobs", "2"]
    with subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True) as run:
        try:
            (watcher := Watcher(course, name, run)).wait_for("Watching")
            yield watcher
        finally:
            run.terminate()


def times(folder: Path, name: str, burst: int) -> None:
    course = new_course(folder / "watched", [name], say=lambda _: None)
    course.prove(course.assignment(name))
    by_hand = Course.find(shutil.copytree(course.root, folder / "by hand"))
    notebooks = {number: notebook(course, name, number) for number in range(burst + SINGLES)}
    singles = [{number: notebooks.pop(number)} for number in range(burst, burst + SINGLES)]
    with watching(course, name) as watcher:
        ours = watcher.seconds_for(notebooks)
        watcher.megabytes()
        pairs = [
            (watcher.seconds_for(each), timed(["nbgrader", "--version"], course.root)[0])
            for each in singles
        ]
    one, theirs = map(statistics.median, zip(*pairs, strict=True))
    print(f"One upload: {one:.2f} s, or {one / theirs:.2f} of nbgrader --version.", flush=True)
    timed(["nbgrader", "release_assignment", name], by_hand.root)
    for number, text in notebooks.items():
        submit(by_hand, name, watcher.file, number, text)
    timed(["nbgrader", "collect", name], by_hand.root)
    grade = timed(["course", "grade", name, "--jobs", "2"], by_hand.root)[0]
    print(f"{burst} at once: {ours:.0f} s, or {ours / grade:.2f} of course grade.", flush=True)


def memory(folder: Path, uploads: int) -> None:
    """With the small example, so that a leak in the watcher would stand out."""
    course, name = new_course(folder / "small", say=lambda _: None, blank=True), "example"
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write('c.CourseDirectory.course_id = "triage"\n')
    with watching(course := Course.find(course.root), name) as watcher:
        for start in range(0, uploads, CLASS):
            numbers = range(start, min(uploads, start + CLASS))
            watcher.seconds_for({number: notebook(course, name, number) for number in numbers})
            print(f"After {numbers[-1] + 1} uploads: {watcher.megabytes():.0f} MB.", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignment", nargs="?", default="06-handoffs")
    parser.add_argument("--burst", type=int, default=200)
    parser.add_argument("--uploads", type=int, default=1000)
    wanted = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if wanted.burst:
            times(Path(folder), wanted.assignment, wanted.burst)
        if wanted.uploads:
            memory(Path(folder), wanted.uploads)


if __name__ == "__main__":
    main()
