"""`course new` and `course demo`, which start from the real lessons, by the installed scripts."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from lesson_code import END_TO_END as NAME
from scratch_course import (
    ASSIGNMENTS,
    REPOSITORY,
    SCRIPTS,
    ScratchCourse,
    code,
    printed,
    read,
    table,
)
from triagestaff.model.files import read_tree

pytestmark = pytest.mark.sweep  # Each proves a real lesson anew.

FILE = ASSIGNMENTS[NAME].file_name


def test_a_course_from_a_git_url_works_and_hides_the_packaged_solutions(tmp_path):
    """pip builds the same wheel from the URL that it would be handed ready-made."""
    clone, site, folder = tmp_path / "clone", tmp_path / "site", tmp_path / "my course"
    shutil.copytree(
        REPOSITORY,
        clone,
        ignore=shutil.ignore_patterns(".*", "__pycache__", "tests", "autograded", "submitted"),
    )
    for command in (
        "init -q",
        "add -A",
        "-c user.name=test -c user.email=test@example.org commit -qm test",
    ):
        subprocess.run(["git", *command.split()], cwd=clone, check=True)
    install = ["install", "-q", "--no-index", "--no-deps", "--no-build-isolation", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", *install, f"git+{clone.as_uri()}"], check=True)
    shutil.rmtree(clone)
    packaged = site / "triagestaff" / "template" / "source"
    for other in packaged.iterdir():  # only to save time
        if other.name != NAME:
            shutil.rmtree(other)

    installed = {"PYTHONPATH": str(site)}
    ScratchCourse.find(REPOSITORY).run("course", "new", folder, **installed)
    course = ScratchCourse.find(folder)
    assert course.assignment_names() == [NAME] and not (folder / "submitted").exists()
    assert (folder / "docs" / "instructors.md").exists()
    assert "not empty" in course.call("new", folder, ok=False)
    with zipfile.ZipFile(folder / "handouts" / f"{NAME}.zip") as archive:
        unzipped = {
            name.removeprefix(f"{NAME}/"): archive.read(name) for name in archive.namelist()
        }
    assert unzipped == read_tree(REPOSITORY / "release" / NAME)

    notebook = course.solved(NAME)
    notebook.cells += [
        code("import triagestaff\nprint(triagestaff.__file__)"),
        code(f"open({str(packaged / NAME / FILE)!r})"),
    ]
    course.hand_in(NAME, "s", notebook)
    course.run("course", "grade", NAME, **installed)
    assert course.lost(NAME, "s") == set()
    where, attempt = read(course.folder("autograded", NAME, "s")).cells[-2:]
    assert printed(where).startswith(str(site))
    assert attempt.outputs[0].ename == "PermissionError"

    # Outside any course, `course check` uses the package's lessons, and writes nothing there.
    wrong = course.solved(NAME, log_loss="def log_loss(y, p): return 0")
    (tmp_path / "mine.ipynb").write_text(json.dumps(wrong))
    before, cache = read_tree(site, hidden=True), {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    command = [SCRIPTS / "course", "check", "mine.ipynb"]
    said = subprocess.check_output(
        command, cwd=tmp_path, env=os.environ | installed | cache, text=True
    )
    assert said.startswith(f"{NAME}: ") and "✗ log_loss(" in said
    assert read_tree(site, hidden=True) == before and (tmp_path / "mine-check.html").exists()


def test_the_demo_goes_all_the_way(tmp_path):
    said = ScratchCourse.find(REPOSITORY).run(
        "course", "demo", tmp_path / "demo", "--assignment", NAME, fresh=True
    )
    demo = ScratchCourse.find(tmp_path / "demo")
    assert said.count("9 graded (1 repaired), 1 unreadable, 1 missing") == 2
    assert said.count("Protections: Landlock") == 2
    for name in (NAME, "plain-example"):
        assert sum(bool(row[3]) for row in table(demo.root / "lms" / f"{name}-marks.csv")[2:]) == 5
        assert len(zipfile.ZipFile(demo.root / "lms" / f"{name}-feedback.zip").namelist()) == 6
        assert "What to look at" in demo.feedback(name, "sample-middling")
        assert (demo.root / "reports" / f"{name}.html").exists()
    assert "Next: course review" in said and len(table(demo.root / "lms" / "totals.csv")) == 9
