"""Time `course grade` against stock `nbgrader autograde` on the same simulated submissions.

python benchmarks/grading.py [--students 30] [--no-stock] [ASSIGNMENT ...]
"""

import argparse
import contextlib
import math
import os
import random
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import nbformat
import psutil

from triagestaff.commands.simulated import filled_in, hand_in, simulate
from triagestaff.model.assignment import cell_id, is_test
from triagestaff.sandbox.launcher import bare_environment
from triagestaff.term.course import Course

REPOSITORY = Path(__file__).resolve().parents[1]
SCRIPTS = Path(sysconfig.get_path("scripts"))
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


def timed(command: list[str], *folders: Path, memory: bool = False) -> tuple[float, float]:
    """Seconds until the command has finished in all the folders, and its peak memory in MB."""
    began, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    runs = [psutil.Popen([SCRIPTS / command[0], *command[1:]], cwd=f, **quiet) for f in folders]
    while memory and runs[0].poll() is None:
        with contextlib.suppress(psutil.Error):
            family = [runs[0], *runs[0].children(recursive=True)]
            peak = max(peak, sum(process.memory_full_info().pss for process in family))
        time.sleep(0.5)
    if any(run.wait() for run in runs):
        raise SystemExit(f"{command} failed in {folders}")
    return time.perf_counter() - began, peak / 2**20


def cells_alone(folders: list[Path], name: str) -> float:
    """Seconds that the cells and tests take in warm, unconfined IPythons, with both cores busy."""
    runs = [
        subprocess.Popen(
            [sys.executable, __file__, name, "--cells-of", folder],
            env=bare_environment(folder),
            stdout=subprocess.PIPE,
        )
        for folder in folders
    ]
    return sum(float(run.communicate()[0]) for run in runs)


def run_cells(course: Course, name: str) -> float:
    from triagestaff.sandbox.shell import start_shell

    shell, assignment = start_shell(), course.assignment(name)
    tests = {test.id: test.source for test in assignment.tests}
    os.chdir(assignment.folder)
    students, seconds = course.students("submitted", name), []
    for student in [students[0], *students]:  # The first only warms the libraries.
        cells = nbformat.read(
            course.folder("submitted", name, student) / assignment.file_name, 4
        ).cells
        began = time.perf_counter()
        for cell in cells:
            if cell.cell_type == "code":
                shell.run(tests[cell_id(cell)] if is_test(cell) else cell.source, 20_000)
        seconds.append(time.perf_counter() - began)
    return sum(seconds[1:])


def compare(built: Course, scratch: Path, names: list[str], size: int, stock: bool) -> None:
    print("| Assignment | Stock | Two stock | Ours | × stock | × two | Beyond the cells | Blank |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    rows = []
    for name in names:
        grade, autograde = ["course", "grade", name, "--jobs", "2"], ["nbgrader", "autograde", name]
        ours = timed(grade, with_class(built, scratch / name, name, range(size)))[0]
        blank = timed(
            grade, with_class(built, scratch / f"{name}-blank", name, range(size), blank=True)
        )[0]
        whole, *halves = (
            with_class(built, scratch / f"{name}-stock-{i}", name, numbers, stock=True)
            for i, numbers in enumerate([range(size), range(0, size, 2), range(1, size, 2)])
        )
        one, two = (timed(autograde, *f)[0] if stock else math.nan for f in ([whole], halves))
        rows.append((one, two, ours, blank, cells_alone(halves, name), size))
        report(name, *rows[-1])
    report("All", *map(sum, zip(*rows, strict=True)))


def report(
    name: str, one: float, two: float, ours: float, blank: float, cells: float, size: float
) -> None:
    times = [
        f"{one:.0f} s",
        f"{two:.0f} s",
        f"{ours:.1f} s",
        f"{one / ours:.1f}",
        f"{two / ours:.1f}",
    ]
    # For each submission. Both cores are charged for the whole run, start-up and idling included.
    each = [f"{seconds / size:.2f} s" for seconds in (2 * ours - cells, 2 * blank)]
    print("|", " | ".join([name, *times, *each]), "|", flush=True)


def scale(built: Course, scratch: Path, name: str, size: int) -> None:
    small, large = (
        timed(
            ["course", "grade", name, "--jobs", "2"],
            with_class(built, scratch / f"n{n}", name, range(n)),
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
    parser.add_argument("--no-stock", action="store_true")
    parser.add_argument("--cells-of", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.cells_of:
        print(run_cells(Course.find(options.cells_of), *options.assignments))
        return
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "built")
        shutil.copytree(REPOSITORY / "source", root / "source")
        shutil.copy(REPOSITORY / "nbgrader_config.py", root)
        built = Course.find(root)
        names = options.assignments or built.assignment_names()
        for name in names:
            timed(["course", "build", name], root)
        compare(built, Path(folder), names, options.students, not options.no_stock)
        scale(built, Path(folder), names[-1], options.students)


if __name__ == "__main__":
    main()
