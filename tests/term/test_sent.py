"""What an export wrote is known, and writing a file is not uploading it."""

import zipfile

import pytest

from scratch_course import cell, table
from term_course import FILE, NAME, WRONG, collect, gradebook_of, graded_and_marked, pasted, work

pytestmark = pytest.mark.sweep


@pytest.fixture
def sent(course):
    roster = gradebook_of(course, 100, ann="Ng, Ann", bo="Li, Bo")
    collect(
        course,
        {f"ngann_1_1_{FILE}": work(course), f"libo_2_2_{FILE}": work(course, **WRONG)},
        "--roster",
        roster,
    )
    graded_and_marked(course)
    course.call("export", NAME, "--into", roster, "--out", "up.csv")
    return course


def changes(course, out="up.csv", *options):
    said = course.call(
        "export", NAME, "--into", "lms.csv", "--out", out, "--only-changed", *options
    )
    return said, {
        row[1]: row[-1]
        for row in (table(course.root / out)[2:] if (course.root / out).exists() else [])
    }


def test_a_mark_goes_again_when_its_written_value_differs(sent):
    assert changes(sent, "a.csv")[1] == {}
    assert changes(sent, "b.csv", "--maximum", 26)[1] == {"1": "26.00", "2": "22.00"}
    assert changes(sent, "c.csv")[1] == {"1": "100.00", "2": "84.62"}
    sent.edit_source(
        NAME, lambda nb: cell(nb, "log_loss-any-size").metadata.nbgrader.update(points=1)
    )
    sent.call("build", NAME)
    assert f"Run `course grade {NAME}`" in changes(sent, "d.csv")[0]
    sent.call("grade", NAME)
    assert "out of date for 2" in sent.call("status")
    assert changes(sent, "e.csv")[1]["2"] == "88.00"


def test_no_export_loses_what_an_earlier_file_held(sent):
    sent.mark(NAME, "1", "why-logs", 2)
    assert changes(sent)[1] == changes(sent)[1] == {"1": "96.15"}
    assert len(table(sent.root / "up-earlier-1.csv")) == 4
    sent.mark(NAME, "2", "why-logs", 2)
    assert changes(sent)[1] == {"1": "96.15", "2": "80.77"}
    assert len(zipfile.ZipFile(sent.root / f"{NAME}-feedback.zip").namelist()) == 2


def test_a_mark_that_is_held_for_a_while_leaves_the_file_and_comes_back(sent):
    sent.mark(NAME, "1", "why-logs", 2)
    assert changes(sent)[1] == {"1": "96.15"}
    sent.mark(NAME, "1", "why-logs", 30)
    said, marks = changes(sent)
    assert not marks and "no longer holds a mark for student 1" in said
    sent.mark(NAME, "1", "why-logs", 2)
    assert changes(sent)[1] == {"1": "96.15"}
    assert len(zipfile.ZipFile(sent.root / f"{NAME}-feedback.zip").namelist()) == 1


def test_our_own_files_are_no_download_and_the_lmss_are_not_overwritten(sent):
    assert "your own feedback" in sent.call("collect", NAME, f"{NAME}-feedback.zip", ok=False)
    assert "you handed out" in sent.call("collect", NAME, f"handouts/{NAME}.zip", ok=False)
    assert "would be lost" in sent.call("totals", "--out", "lms.csv", ok=False)


def test_a_mark_that_was_withdrawn_is_named_until_that_is_seen_to(sent):
    sent.call("drop", "2")
    for said in (changes(sent)[0], sent.call("status")):
        assert "The LMS was given 84.62 for them, and they are now dropped" in said
    sent.call(*pasted(said, "accept"))
    assert "nothing has changed" in changes(sent)[0] and "84.62" not in sent.call("status")
