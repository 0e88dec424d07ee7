"""What builds can be graded, and gives nothing away."""

import base64
import subprocess
import time

import psutil
import pytest
from nbgrader.converters import GenerateAssignment

from example_course import AUTOMATIC, FILE, NAME, QUESTION, marked_cell, notebook_of
from scratch_course import SCRIPTS, cell, code, insert_after, printed, read
from triagestaff.model.errors import CourseError
from triagestaff.model.files import read_tree, write_whole

PICTURE = {"image/png": base64.b64encode(b"the model answer, drawn").decode()}


def test_a_release_on_another_subject_holds_nothing_private_and_no_triage(weather):
    def attach(notebook):
        answer, lesson = cell(notebook, QUESTION), cell(notebook, "title")
        answer.source = "![](attachment:a.png)\n\n" + answer.source.replace(
            "is better.", "is better. ![](attachment:b.png)"
        )
        answer.source = "![](figures/key%201.png)\n\n" + answer.source
        answer.attachments = {"a.png": PICTURE, "b.png": PICTURE}
        lesson.source += "\n\n![A thermometer](attachment:my%20picture.png)"
        lesson.attachments = {"my picture.png": {"image/png": "AAAA"}}

    weather.edit_source(NAME, attach)
    write_whole(weather.folder("source", NAME) / "figures" / "key 1.png", "drawn")
    weather.configure('c.CourseDirectory.ignore.remove("private")')  # as in the first release
    weather = type(weather).find(weather.root)
    weather.call("build", NAME)
    files = read_tree(weather.folder("release", NAME))
    assert {name.partition("/")[0] for name in files} == {
        *(FILE, "diagnoses.json", "exercises.toml", "outline.json", "course-libraries.pyz")
    }
    everything = b"".join(files.values()).decode(errors="replace").lower()
    for secret in (PICTURE["image/png"].lower(), "triage", "patient", 'expected=\\"b\\"'):
        assert secret not in everything
    assert list(cell(read(weather.folder("release", NAME)), "title").attachments) == [
        "my picture.png"
    ]

    notebook = notebook_of()
    notebook.cells.append(code("import sys\nprint({'triagelab', 'sklearn'} & set(sys.modules))"))
    weather.hand_in(NAME, "s", notebook)
    weather.run("course", "grade", NAME)
    assert weather.record(NAME, "s").points == AUTOMATIC
    assert printed(read(weather.folder("autograded", NAME, "s")).cells[-1]) == "set()\n"


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("assert len(week) == 7", "The untouched notebook earns 1 of 1 points in added"),
        ("import inspect\nassert 'sorted' in inspect.getsource(median)", "fails in cell 'added'"),
        ("median(week)", "added gave 12 points, and is worth 1"),
        ("check_choice('steadier', 'abc', expected='b')", "with the right choice"),
        ("assert median(np.loadtxt('private/next-week.txt'))", "which reads private/"),
    ],
)
def test_a_test_that_would_not_grade_fairly_is_refused(weather, test, message):
    added = marked_cell("added", test, "test", 1)
    weather.edit_source(NAME, lambda nb: insert_after(nb, "steadier-choice", added))
    before = (weather.root / "gradebook.db").read_bytes()
    with pytest.raises(CourseError, match=message):
        weather.convert(GenerateAssignment, NAME)
    assert (weather.root / "gradebook.db").read_bytes() == before


@pytest.mark.sweep
def test_what_a_killed_command_left_is_cleared_away_by_the_next(weather, tmp_path):
    (temporary := tmp_path / "tmp").mkdir()
    staging = weather.staging(NAME)
    environment = {"TMPDIR": str(temporary), "PATH": str(SCRIPTS), "HOME": str(tmp_path)}
    with subprocess.Popen([SCRIPTS / "course", "build"], cwd=weather.root, env=environment) as run:
        while not (staging / "kernel.json").exists():
            assert run.poll() is None
            time.sleep(0.01)
        for process in [*psutil.Process(run.pid).children(recursive=True), run]:
            process.kill()
    (weather.root / "handouts" / f".{run.pid}-0.partial").touch()
    assert list(temporary.iterdir())
    weather.run("course", "build", **environment)
    assert [*temporary.iterdir(), *weather.root.rglob("*.partial"), *staging.parent.iterdir()] == []


@pytest.mark.parametrize("name", [FILE, "mistakes.py"])
def test_an_editors_backup_of_the_answers_is_not_released(weather, name):
    source = weather.folder("source", NAME)
    (source / f"{name}~").write_bytes((source / name).read_bytes())
    with pytest.raises(CourseError, match=f"Students would get {name}~"):
        weather.convert(GenerateAssignment, NAME)
