"""Where confinement cannot be shown, nobody is graded. Each weaker system is simulated."""

import errno
import re
import sys
from pathlib import Path

import pytest

from landlock import needs_confinement, on_linux, with_landlock, without_landlock
from scratch_course import code
from triagestaff.model.errors import CourseError
from triagestaff.sandbox import launcher, seatbelt

NAME = "02-spread"
NO_SECCOMP = "from triagestaff.sandbox import linux\nlinux.seccomp = lambda: None\n"
NO_NAMESPACES = "linux._enter_namespaces = lambda: False\n"


def weakened(folder, environment, *lines):
    with (folder / "sitecustomize.py").open("a") as file:
        file.writelines(lines)
    return environment


def leaves_a_trace(course, trace):
    notebook = course.solved(NAME)
    notebook.cells.append(code(f"open({str(trace)!r}, 'w')"))
    course.hand_in(NAME, "s", notebook)


@on_linux
@pytest.mark.parametrize("command", [["course", "grade"], ["nbgrader", "autograde"]])
def test_with_no_landlock_nobody_is_graded(course, tmp_path, command):
    leaves_a_trace(course, tmp_path / "ran")
    said = course.run(*command, NAME, ok=False, **without_landlock(tmp_path / "s", errno.EPERM))
    assert "Nobody was graded" in said and "could read the course's files and write" in said
    assert "Landlock is missing" in said and "c.Limits.sandbox = False" in said
    assert not (tmp_path / "ran").exists() and not course.record(NAME, "s")


@on_linux
def test_only_the_instructors_own_setting_grades_without_it(course, tmp_path):
    leaves_a_trace(course, tmp_path / "ran")
    course.configure("c.Limits.sandbox = False")
    said = course.run("course", "grade", NAME, **without_landlock(tmp_path / "s"))
    assert "Protections: none" in said and (tmp_path / "ran").exists()
    assert course.lost(NAME, "s") == set()


@needs_confinement
@pytest.mark.parametrize(
    ("version", "lacking", "escape"),
    [
        (1, [NO_SECCOMP], "write outside its folder"),
        (4, [NO_SECCOMP, NO_NAMESPACES], "reach the network"),
    ],
)
def test_a_gap_that_landlock_leaves_is_found(course, tmp_path, version, lacking, escape):
    leaves_a_trace(course, tmp_path / "ran")
    environment = weakened(tmp_path / "s", with_landlock(tmp_path / "s", version), *lacking)
    said = course.run("course", "grade", NAME, ok=False, **environment)
    assert f"it could {escape}" in said and "libseccomp2" in said


@needs_confinement
def test_shared_data_can_be_opened_to_students_and_the_course_cannot(course, tmp_path):
    (tmp_path / "shared.txt").write_text("for all")
    course.configure(f"c.Limits.readable = [{str(tmp_path)!r}]")
    paths = tmp_path / "shared.txt", course.root / "nbgrader_config.py"
    course.hand_in(NAME, "s", course.blank(NAME, *(f"open({str(p)!r}).read()" for p in paths)))
    course.call("grade", NAME)
    shared, own = course.extra_outputs(NAME, "s")
    assert shared == "'for all'" and "PermissionError" in own


@pytest.mark.sweep
@on_linux
@pytest.mark.parametrize("holds", [True, False])
def test_processes_that_start_afresh_as_on_macos_are_probed_too(course, tmp_path, holds):
    course.hand_in(NAME, "s", course.solved(NAME))
    (folder := tmp_path / "s").mkdir()
    lines = ["from triagestaff.sandbox import launcher, linux\n", "launcher.FORKS = False\n"]
    if not holds:  # It reports success, and confines nothing.
        lines.append("linux.confine = lambda *_: ['Seatbelt']\n")
    environment = weakened(folder, {"PYTHONPATH": str(folder)}, *lines)
    said = course.run("course", "grade", NAME, ok=holds, **environment)
    assert ("1 graded" if holds else "Nobody was graded") in said


def test_seatbelts_rules_name_real_paths_and_never_all_paths(tmp_path):
    (real := tmp_path / 'a "real" folder').mkdir()
    (link := tmp_path / "link").symlink_to(real)
    rules = seatbelt.profile(link, [])
    assert rules.splitlines()[1] == "(deny default)" and "network" not in rules
    assert re.findall(r"\(allow file-write\* (.*)\)", rules) == [
        f'(subpath "{tmp_path}/a \\"real\\" folder")'
    ]
    unbounded = re.findall(r"\(allow (file[^()]*)\)", seatbelt.profile(link, [Path("/usr")]))
    assert unbounded == ["file-read-metadata"]


def test_windows_is_sent_to_wsl(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(CourseError, match="WSL 2"), launcher.new_launcher("triagestaff.engine"):
        pass
