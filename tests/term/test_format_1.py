"""A course that commit 520ce90 made and stored. make_format_1.py is its recipe."""

import shutil
import tarfile

import pytest

from scratch_course import ASSIGNMENTS, REPOSITORY, ScratchCourse, table

NAME = "06-handoffs"


@pytest.fixture
def old(tmp_path):
    with tarfile.open(REPOSITORY / "tests" / "released" / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path / "old", filter="data")
    return ScratchCourse.find(tmp_path / "old")


def assert_same_marks(course):
    course.call("export", NAME, "--out", "now.csv")
    now, then = (table(course.root / name) for name in ("now.csv", "marks.csv"))
    note = then[0].index("note")  # Its advice may change.
    assert [row[:note] + row[note + 1 :] for row in now] == [r[:note] + r[note + 1 :] for r in then]
    course.call("export", NAME, "--into", "canvas.csv", "--out", "now.csv")
    marks = {row[1]: row[-1] for row in table(course.root / "now.csv") if row[-1]}
    assert [marks.get(s) for s in "1234567"] == ["100.00", "80.77", "69.23", "0.00", *[None] * 3]


@pytest.mark.sweep
def test_it_opens_regrades_and_rebuilds_with_the_same_marks(old):
    assert_same_marks(old)
    old.call("report", NAME)
    old.call("grade", NAME, "--force")
    assert_same_marks(old)
    assert "Run `course upgrade --apply`" in old.call("build", NAME, ok=False)
    settings = old.root / "nbgrader_config.py"
    settings.write_text(settings.read_text().replace("# SaveCells, but", "# Mine, but"))
    had = old.assignment_names()
    others = [f"--skip={each}" for each in ASSIGNMENTS if each not in had]
    assert "because of conflicts" in old.call("upgrade", "--apply", *others)
    assert "# Mine, but" in settings.read_text()
    old.call("build", NAME)
    old.run("nbgrader", "autograde", NAME)
    assert_same_marks(old)
    old.run("nbgrader", "generate_feedback", NAME)
    assert "Half of it is right." in old.feedback(NAME, "2")


@pytest.mark.xdist_group(NAME)
@pytest.mark.sweep
def test_notebooks_handed_out_then_grade_against_todays_lessons(old, built_lesson, tmp_path):
    course = built_lesson(NAME).copy(tmp_path / "course")
    shutil.copytree(old.root / "submitted", course.root / "submitted")
    course.call("grade", NAME)
    assert [course.lost(NAME, s) for s in "123"] == [set(), {"log_loss"}, {"fit_bernoulli"}]
