"""`course check`: one piece of work, graded with no class."""

import json
import re
from pathlib import Path

import pytest

from scratch_course import cell, zipped
from term_course import FILE, NAME, OTHER, WRONG, work
from triagestaff.model.files import read_tree


def page_of(said):
    return Path(re.search("The feedback page is (.*)", said)[1])


def test_it_finds_the_assignment_gives_the_mark_of_grading_and_records_nothing(course, tmp_path):
    notebook = course.solved(NAME, **WRONG)
    cell(notebook, "why-costs").source = cell(course.blank(NAME), "why-costs").source
    (path := tmp_path / "Untitled (3).txt").write_text(json.dumps(notebook))
    before = read_tree(course.root)
    said = course.call("check", path)
    assert read_tree(course.root) == before and page_of(said).parent == tmp_path

    course.hand_in(NAME, "ann", notebook)
    course.call("grade", NAME)
    told, page = course.told(NAME, "ann"), page_of(said).read_text()
    assert f"{NAME}: {told.score:g} of 26 points so far" in said and told.score == 16
    assert told.parts["log_loss"].message in said and told.parts["log_loss"].advice[0] in said
    answered, blank = sorted(course.assignment(NAME).questions, key=lambda q: q.id != "why-logs")
    for text in (" ".join(said.split()), page):
        assert answered.items[0][1][:20] in text and blank.items[0][1][:20] not in text
        assert "TA" not in text


@pytest.mark.parametrize("form", ["work.zip", "download", "folder/"])
def test_a_zip_or_a_folder_gives_the_same(course, tmp_path, form):
    files = {"week 2/mine.ipynb": work(course, name=OTHER), "week 2/.ipynb_checkpoints/a.ipynb": ""}
    if form.endswith("/"):
        (tmp_path / form / "week 2").mkdir(parents=True)
        (tmp_path / form / "week 2/mine.ipynb").write_text(files["week 2/mine.ipynb"])
    else:
        (tmp_path / form).write_bytes(zipped(files))
    earned = sum(test.points for test in course.assignment(OTHER).tests)
    assert f"{OTHER}: {earned:g} of" in course.call("check", tmp_path / form)


def test_what_cannot_be_graded_is_named(course, tmp_path):
    both = zipped({"a.ipynb": work(course), "b.ipynb": work(course, name=OTHER)})
    for name, content, cause in [
        ("cut.ipynb", work(course)[:3000].encode(), "ends in mid-file"),
        ("other.ipynb", b'{"cells": []}', f"no notebook of any of these: {NAME}, {OTHER}"),
        ("broken.zip", both[:200], "it is damaged"),
        ("both.zip", both, "Name one with --assignment"),
    ]:
        (tmp_path / name).write_bytes(content)
        assert cause in course.call("check", tmp_path / name, ok=False)
    assert "20 of 26" in course.call("check", tmp_path / "both.zip", "--assignment", NAME)


def test_a_page_with_mark_schemes_never_lands_among_the_handouts(course):
    said = course.call("check", course.folder("release", NAME) / FILE)
    assert "0 of 26" in said and not page_of(said).is_relative_to(course.root)
    page_of(said).unlink()
    assert "students get" in course.call("check", "release", "--out", "handouts", ok=False)
