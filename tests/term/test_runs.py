"""A run of `course grade`: interrupted, repeated, doubled, starved, and on other assignments."""

import contextlib
import os
import subprocess
import sys
import time

import nbformat
import psutil
import pytest

from scratch_course import SCRIPTS, cell, code, insert_after

NAME, QUESTION = "01-odds", "why-logs"
WRONG = {"log_loss": "def log_loss(y, p): return 0"}


def start_grading(course, *options):
    command = [SCRIPTS / "course", "grade", NAME, *options]
    return subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True)


def hand_in_class(course, size):
    for number in range(size):
        course.hand_in(NAME, f"s{number}", course.solved(NAME, **(WRONG if number % 2 else {})))


def assert_right_marks(course, size):
    for number in range(size):
        assert course.lost(NAME, f"s{number}") == ({"log_loss"} if number % 2 else set())


def add_test(course, source, points=1, name="added"):
    meta = {"grade": True, "grade_id": name, "locked": True, "points": points}
    test = code(source)
    test.id, test.metadata = name, {"nbgrader": meta | {"schema_version": 3, "solution": False}}
    course.edit_source(NAME, lambda nb: insert_after(nb, "cost_threshold-any-costs", test))


def test_killed_again_and_again_it_still_ends_right_and_leaves_nothing_running(course):
    hand_in_class(course, 8)
    for finished in (1, 4):
        with start_grading(course) as run:
            while (
                len(list(course.root.glob("autograded/*/*/*.ipynb"))) < finished
                and run.poll() is None
            ):
                time.sleep(0.005)
            helpers = psutil.Process(run.pid).children(recursive=True)
            run.kill()
        assert helpers
        for _ in range(300):
            with contextlib.suppress(psutil.Error):
                helpers = [
                    p for p in helpers if p.is_running() and p.status() != psutil.STATUS_ZOMBIE
                ]
            time.sleep(0.1 * bool(helpers))
        assert helpers == []
    (course.folder("autograded", NAME, "s0") / "odds.ipynb").unlink(missing_ok=True)
    assert "8 graded" in course.call("grade", NAME)
    assert_right_marks(course, 8)
    course.run("nbgrader", "generate_feedback", NAME)
    assert all(course.feedback(NAME, f"s{number}") for number in range(8))


def test_two_graders_at_once(course):
    hand_in_class(course, 4)
    with start_grading(course) as first, start_grading(course) as second:
        said = first.communicate()[0] + second.communicate()[0]
    assert (first.returncode, second.returncode) == (0, 0)
    assert said.count("4 unchanged") == 1
    assert_right_marks(course, 4)


def test_only_changes_are_graded_again_and_the_tas_work_survives(course):
    hand_in_class(course, 3)
    course.call("grade", NAME)
    for student in ("s0", "s1", "s2"):
        course.mark(NAME, student, QUESTION, 2, "Well put.")
    course.mark(NAME, "s2", "log_loss-any-size", 0.5)
    course.hand_in(NAME, "s1", course.solved(NAME, **{QUESTION: "Second thoughts."}))

    said = course.call("grade", NAME)
    assert "2 unchanged" in said and "s1  changed" in said and "(+4)" in said
    assert "unchanged" not in course.call("grade", NAME, "--force")
    with course.gradebook() as gradebook:
        for student in ("s0", "s1", "s2"):
            grade = gradebook.find_grade(QUESTION, "odds", NAME, student)
            assert (grade.score, grade.needs_manual_grade) == (2, student == "s1")
            assert gradebook.find_comment(QUESTION, "odds", NAME, student).comment == "Well put."
        override = gradebook.find_grade("log_loss-any-size", "odds", NAME, "s2")
        assert (override.score, override.needs_manual_grade) == (0.5, False)


def test_a_fault_of_ours_keeps_the_earlier_result(course):
    hand_in_class(course, 2)
    course.call("grade", NAME)
    notebook = course.folder("autograded", NAME, "s1") / "odds.ipynb"
    earlier = notebook.read_bytes()

    sleepy = course.solved(NAME)
    sleepy.cells.append(code("import time\nopen('asleep', 'w')\ntime.sleep(50)"))
    course.hand_in(NAME, "s1", sleepy)
    with start_grading(course) as run:
        family = []
        while not any(os.path.exists(f"/proc/{process.pid}/cwd/asleep") for process in family):
            assert run.poll() is None
            time.sleep(0.1)
            family = psutil.Process(run.pid).children(recursive=True)
        (judge,) = (p for p in family if os.path.exists(f"/proc/{p.pid}/cwd/mistakes.py"))
        judge.kill()  # as a machine that is short of memory would
        said = run.communicate()[0]
    assert run.returncode == 1 and "1 failed" in said and "not the student's" in said

    course.configure("c.Limits.cells = 2")
    assert "nobody was graded" in course.call("grade", NAME, ok=False)
    assert notebook.read_bytes() == earlier
    assert_right_marks(course, 2)


def test_an_edited_test_is_refused_until_it_is_built(course):
    hand_in_class(course, 1)
    course.edit_source(
        NAME, lambda nb: cell(nb, "log_loss-any-size").metadata.nbgrader.update(points=5)
    )
    for command in (["course", "grade"], ["nbgrader", "autograde"]):
        said = course.run(*command, NAME, ok=False)
        assert "disagree about log_loss-any-size" in said and f"course build {NAME}" in said


def test_an_instructors_plain_tests_work_across_the_two_processes(course):
    add_test(
        course,
        "assert cost_threshold(cost_miss=3, cost_false_alarm=1) == 0.25\n"
        "try:\n    cost_threshold(0, 0)\nexcept ZeroDivisionError:\n    pass\nelse:\n"
        "    assert False\n"
        "import pandas as pd\nassert cost_threshold(pd.Series([1], index=['a']), 9)['a'] == 0.1\n"
        "1.5",
        points=2,
    )
    course.run("nbgrader", "generate_assignment", NAME, "--force")
    hand_in_class(course, 1)
    course.call("grade", NAME)
    assert course.grades(NAME, "s0")["added"] == (1.5, 2)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
@pytest.mark.sweep
def test_a_busy_machine_does_not_make_a_time_out(course):
    """The answer needs 1 s of its 2, and shares its core with five other processes."""
    course.configure("c.Limits.cpu_seconds = 2")
    core = min(os.sched_getaffinity(0))
    slow = course.solved(NAME)
    cell(slow, "log_loss").source = (
        "import time\nopen('working', 'w')\ntime.sleep(0.5)\nend = time.process_time() + 1\n"
        "while time.process_time() < end:\n    pass\nprint('finished')\n"
        + cell(slow, "log_loss").source
    )
    course.hand_in(NAME, "slow", slow)
    with start_grading(course) as run, contextlib.ExitStack() as rivals:
        while not (
            working := [
                p
                for p in psutil.Process(run.pid).children(True)
                if os.path.exists(f"/proc/{p.pid}/cwd/working")
            ]
        ):
            assert run.poll() is None
            time.sleep(0.05)
        for _ in range(5):
            rival = rivals.enter_context(
                subprocess.Popen(
                    [
                        sys.executable,
                        "-c",
                        "import time\nend = time.time() + 7\nwhile time.time() < end: pass",
                    ]
                )
            )
            os.sched_setaffinity(rival.pid, {core})
        working[0].cpu_affinity([core])
        run.communicate()
    assert course.lost(NAME, "slow") == set()
    graded = nbformat.read(course.folder("autograded", NAME, "slow") / "odds.ipynb", 4)
    assert cell(graded, "log_loss").outputs[0].text == "finished\n"


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("c.Limits.cpu = 3", "c.Limits.cpu is not known here. It takes: cpu_seconds"),
        ("c.Limits.cells = '9'", "must be a number"),
    ],
)
def test_a_mistyped_limit_is_named(course, setting, message):
    course.configure(setting)
    assert message in course.call("grade", NAME, ok=False)
