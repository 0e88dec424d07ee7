"""A course that commit 621e57b made and stored. make_format_2.py is its recipe."""

import tarfile
import zipfile

import pytest

from scratch_course import REPOSITORY, ScratchCourse, records, table

NAMES = ODDS, SPREAD, PLAIN = "01-odds", "02-spread", "03-plain"


@pytest.fixture
def old(tmp_path):
    with tarfile.open(REPOSITORY / "tests" / "released" / "format-2.tar.xz") as archive:
        archive.extractall(tmp_path / "old", filter="data")
    return ScratchCourse.find(tmp_path / "old")


def marks_in(path):
    """All but the notes, whose wording may change."""
    return {s: row | {"note": ""} for s, row in records(path, "student_id").items()}


def assert_same_marks(course):
    """After the upgrade step for a course that uploads to Canvas."""
    policy = course.root / "course.toml"
    policy.write_text(policy.read_text().replace("[late]", '[late]\ndeducted_by = "course"'))
    for name in NAMES:
        course.call("grade", name)
    now = course.root / "now.csv"
    for name in NAMES:
        course.call("export", name, "--out", now)
        assert marks_in(now) == marks_in(course.root / f"{name}.csv")
        course.call("export", name, "--into", "canvas.csv", "--out", now)
        assert table(now) == table(course.root / f"{name}-canvas.csv")
    course.call("totals", "--out", now, "--missing-as-zero")
    assert table(now) == table(course.root / "totals.csv")


def test_every_mark_tick_comment_attempt_and_extension_holds(old):
    assert_same_marks(old)
    pages = zipfile.ZipFile(old.root / f"{ODDS}-feedback.zip")
    told = {name.split("_")[-3]: pages.read(name).decode() for name in pages.namelist()}
    assert "Think about what becomes of a product." in told["101"]
    assert "Half of it is right." in told["102"]
    assert "Nearly all." in told["103"] and "Of your 2 attempts" in told["103"]
    assert "It used 1 of your free late days." in told["104"]
    assert "Your instructor chose it." in told["108"]


@pytest.mark.sweep
def test_they_hold_after_a_build_too(old):
    old.call("build")
    assert_same_marks(old)
