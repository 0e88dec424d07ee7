"""The autograder, through its real `run_autograder`."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from gradescope_container import Container
from plain_course import check, function, handout, hidden, write_source
from scratch_course import REPOSITORY, ScratchCourse, code
from term_course import FILE, NAME, WRONG, work
from triagestaff.commands.simulated import filled_in
from triagestaff.model.files import read_tree
from triagestaff.model.variants import simulated_answers

CAN_MOUNT = (
    sys.platform == "linux"
    and os.geteuid() == 0
    and not subprocess.call(["unshare", "--mount", "true"])
)
pytestmark = [
    pytest.mark.sweep,
    pytest.mark.skipif(not CAN_MOUNT, reason="needs root on Linux, as Gradescope gives"),
]


@pytest.fixture
def container():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)

        def make(course, name, *options):
            course.call("gradescope", name, "--out", Path(folder, "a.zip"), *options)
            return Container(Path(folder)).unpack(Path(folder, "a.zip"))

        yield make


def scores(results):
    return [test["score"] for test in results["tests"]]


def visible(results):
    """All that the student can read at once."""
    shown = [test for test in results.get("tests", []) if test["visibility"] == "visible"]
    return json.dumps([results["output"], results.get("score"), shown], ensure_ascii=False)


@pytest.mark.parametrize("name", ["02-knn", "plain-example"])
def test_the_demo_class_gets_the_marks_that_course_grade_gave(container, shared, name):
    def demo(folder):
        words = "course", "demo", folder, "--assignment", "02-knn"
        ScratchCourse.find(REPOSITORY).run(*words, fresh=True)

    course = ScratchCourse.find(shared("demo", demo))
    box, tests, statuses = container(course, name), course.assignment(name).tests, set()
    for student in course.students("submitted", name):
        files = read_tree(course.folder("submitted", name, student))
        results, record = (
            box.upload({f"my work/{n}": data for n, data in files.items()}),
            course.record(name, student),
        )
        statuses.add(record.status)
        if record.unreadable:
            assert "ends in mid-file" in results["output"] and "not a mark" in results["output"]
        else:
            assert scores(results) == [record.scores[test.id] for test in tests], box.said
    assert statuses == {"graded", "repaired", "unreadable"}


def test_two_plain_notebooks_share_a_folder_and_a_hidden_test_gives_only_its_cause(
    container, course
):
    first = [function("double", "2 * x"), check("a", "open('n', 'w').write(str(double(2)));")]
    second = [function("half", "x / 2"), hidden("b", "assert half(8642) == 4321, 4321")]
    second.append(check("c", "assert open('n').read() == '4'"))
    write_source(course.folder("source", "ps1"), first=first, second=second)
    course.call("build", "ps1")
    files = {
        "one.ipynb": json.dumps(handout(course, "ps1", "first", double="double = lambda x: x + x")),
        "two.ipynb": json.dumps(handout(course, "ps1", "second", half="half = abs")),
    }
    results = container(course, "ps1", "--show-hidden", "at-once").upload(files)
    assert scores(results) == [1, 0, 1]
    assert "failed at an assertion" in visible(results) and "4321" not in visible(results)


def test_a_hang_and_a_crash_cost_what_they_cost_in_the_course(container, course):
    course.configure("c.Limits.cpu_seconds = 3")
    accidents = {
        "log_loss": "def log_loss(y, p):\n    while True: pass",
        "cost_threshold": "import os\ndef cost_threshold(a, b): os._exit(1)",
    }
    course.hand_in(NAME, "s", course.solved(NAME, **accidents))
    course.call("grade", NAME)
    results = container(course, NAME).upload({FILE: work(course, **accidents)})
    assert scores(results) == [
        course.record(NAME, "s").scores[t.id] for t in course.assignment(NAME).tests
    ]
    assert 0 < sum(scores(results)) < 20


def test_the_students_code_is_another_user_and_reaches_nothing(container, course):
    box = container(course, NAME, "--show-hidden", "at-once")
    source = box.root / "source"
    probe = f"""
def log_loss(y, p):
    import os, socket
    def tried(action):
        try: action()
        except OSError: return "no"
        return "YES"
    raise ValueError([os.getuid() > 0, *map(tried, [
        lambda: open({str(source / "assignment" / NAME / FILE)!r}),
        lambda: open({str(source / "settings.json")!r}),
        lambda: open({str(box.root / "results" / "results.json")!r}, "a"),
        lambda: open({str(box.root / "run_autograder")!r}, "a"),
        lambda: open({str(box.root / "submission_metadata.json")!r}),
        lambda: os.listdir(".."),
        lambda: open(f"/proc/{{os.getppid()}}/mem"),
        lambda: os.setuid(0),
        lambda: socket.socket(),
        lambda: open("own.txt", "w"),
    ])])
"""
    assert str([True, *["no"] * 9, "YES"]) in visible(
        box.upload({FILE: work(course, log_loss=probe)})
    )


def test_it_refuses_to_run_anything_without_seccomp(container, course):
    box = container(course, NAME)
    (box.top / "open").mkdir()
    (box.top / "open").chmod(0o777)
    notebook = course.solved(NAME)
    notebook.cells.append(code(f"open({str(box.top / 'open' / 'ran')!r}, 'w')"))
    with (box.top / "site" / "sitecustomize.py").open("a") as file:
        file.write(
            "import pyseccomp\ndef load(self): raise OSError(38, "
            "'No')\npyseccomp.SyscallFilter.load = load\n"
        )
    results = box.upload({FILE: json.dumps(notebook)})
    assert "not of yours" in results["output"] and "seccomp cannot be used" in box.said
    assert not (box.top / "open" / "ran").exists()


def test_hidden_tests_wait_and_a_refused_upload_keeps_the_mark(container, course):
    box = container(course, NAME, "--attempts", "2")
    first = box.upload({FILE: work(course, **WRONG)})
    assert "Rows whose outcome is 0 cost you nothing" in visible(
        first
    ) and "attempt 1 of 2" in visible(first)
    hidden = [test.hidden for test in course.assignment(NAME).tests]
    assert [test["visibility"] == "after_due_date" for test in first["tests"]] == hidden

    torn = box.upload({FILE: work(course)[:500]}, again=True)
    assert "used no attempt" in torn["output"] and torn["tests"] == first["tests"]
    assert sum(scores(box.upload({FILE: work(course)}, again=True))) == 20
    extra = box.upload({FILE: work(course, **WRONG)}, again=True)
    assert "used all 2 attempts" in extra["output"] and sum(scores(extra)) == 20


def test_running_out_of_time_or_a_broken_image_is_said(container, course):
    box = container(course, NAME)
    settings = box.root / "source" / "settings.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"minutes": 0.6}))
    slow = work(course, log_loss="def log_loss(y, p):\n    while True: pass")
    assert "raise Autograder Timeout" in box.upload({FILE: slow})["output"]
    shutil.rmtree(box.top / "site" / "triagestaff" / "gradescope")
    assert "not your fault" in box.upload({FILE: work(course)})["output"]


@pytest.mark.xdist_group("09-real-patients")
def test_the_leaderboard_gives_little_of_the_held_out_year_away(container, built_lesson, tmp_path):
    name = "09-real-patients"
    course = built_lesson(name).copy(tmp_path / "course")
    box, assignment = container(course, name, "--show-hidden", "at-once"), course.assignment(name)
    weak, board = {"predict_urgent": simulated_answers(assignment)[0].cell}, []
    for answers in (weak, {}, weak):
        notebook = filled_in(course, assignment, assignment.references | answers)
        results = box.upload({assignment.file_name: json.dumps(notebook)}, again=True)
        board += [entry["value"] for entry in results["leaderboard"]]
        assert "on 2021 is" in json.dumps(results) and "on 2021 is" not in visible(results)
    assert board[0] < 0.7 and board[1:] == [0.79, 0.79]
