"""Time `course grade` against stock `nbgrader autograde` on the same simulated submissions.

python benchmarks/grading.py [--students 30] [ASSIGNMENT ...]
"""

import argparse
import contextlib
import random
import shutil
import statistics
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path

import psutil

from triagestaff.commands.simulated import filled_in, hand_in, simulate
from triagestaff.term.course import Course

REPOSITORY = Path(__file__).resolve().parents[1]
SCRIPTS = Path(sysconfig.get_path("scripts"))
SCALED, PLAIN = "07-decisions", "plain-example"
STOCK = '\nc.Autograde.exporter_class = "nbconvert.exporters.NotebookExporter"\n'


def with_class(
    built: Course, folder: Path, name: str, numbers: range, stock: bool = False, blank: bool = False
) -> Path:
    shutil.copytree(built.root, folder)
    course = Course.find(folder)
    assignment = course.assignment(name)
    for number in numbers:
        work = simulate(assignment, random.Random(number).uniform(0.6, 1), f"{name} {number}")
        answers = {k: f"{text}\n# {number}" for k, text in work.answers(assignment).items()}
        hand_in(
            course,
            assignment,
            f"s{number}",
            filled_in(course, assignment, {} if blank else answers),
        )
    with (folder / "nbgrader_config.py").open("a") as config:
        config.write(STOCK if stock else "")
    return folder


def timed(command: list[str], folder: Path, memory: bool = False) -> tuple[float, float]:
    """Seconds until the command has finished, and its peak memory in MB."""
    began, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    run = subprocess.Popen([SCRIPTS / command[0], *command[1:]], cwd=folder, **quiet)
    while memory and run.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = [parent := psutil.Process(run.pid), *parent.children(recursive=True)]
            peak = max(peak, sum(process.memory_full_info().pss for process in family))
        time.sleep(0.1)
    if run.wait():
        raise SystemExit(f"{command} failed in {folder}")
    return time.perf_counter() - began, peak / 2**20


def compare(built: Course, scratch: Path, names: list[str], size: int) -> None:
    print("| Assignment | Stock | Ours | × stock | Blank |")
    print("|---|--:|--:|--:|--:|")
    rows = []
    for name in names:
        grade, autograde = ["course", "grade", name, "--jobs", "2"], ["nbgrader", "autograde", name]
        ours, blank, stock = (
            timed(command, with_class(built, scratch / f"{name}-{i}", name, range(size), **kind))[0]
            for i, (command, kind) in enumerate(
                [(grade, {}), (grade, {"blank": True}), (autograde, {"stock": True})]
            )
        )
        rows.append((stock, ours, blank))
        report(name, *rows[-1])
    if len(rows) > 1:
        report("All", *map(sum, zip(*rows, strict=True)))


def report(name: str, stock: float, ours: float, blank: float) -> None:
    print(
        f"| {name} | {stock:.0f} s | {ours:.1f} s | {stock / ours:.1f} | {blank:.1f} s |",
        flush=True,
    )


def start_up(folder: Path) -> None:
    commands = ["course", "--help"], ["nbgrader", "--version"]
    times = [[timed(command, folder)[0] for command in commands] for _ in range(9)]
    ours, theirs = map(statistics.median, zip(*times, strict=True))
    print(
        f"course --help: {ours:.2f} s, or {ours / theirs:.2f} of nbgrader --version\n", flush=True
    )


def scale(built: Course, scratch: Path, name: str, size: int) -> None:
    small, large = (
        timed(
            ["course", "grade", name, "--jobs", "2"],
            with_class(built, scratch / f"{name}-n{n}", name, range(n)),
            memory=True,
        )
        for n in (size, 10 * size)
    )
    print(
        f"\n{name}, {size} to {10 * size} submissions: time × {large[0] / small[0]:.1f}, ", end=""
    )
    print(f"peak memory × {large[1] / small[1]:.2f} ({small[1]:.0f} to {large[1]:.0f} MB)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignments", nargs="*")
    parser.add_argument("--students", type=int, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "built")
        shutil.copytree(REPOSITORY / "source", root / "source")
        shutil.copy(REPOSITORY / "nbgrader_config.py", root)
        shutil.copytree(REPOSITORY / "docs" / PLAIN, root / "source" / PLAIN)
        built = Course.find(root)
        names = options.assignments or built.assignment_names()
        for name in names:
            timed(["course", "build", name], root)
        start_up(root)
        lessons = [name for name in names if name != PLAIN]
        for group in filter(None, [lessons, [name for name in names if name == PLAIN]]):
            compare(built, Path(folder), group, options.students)
            scale(built, Path(folder), SCALED if SCALED in group else group[-1], options.students)


if __name__ == "__main__":
    main()
