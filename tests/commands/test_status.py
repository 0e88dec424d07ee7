"""The roster, `course status` and `course totals`."""

import re

import pytest

from scratch_course import records
from term_course import FILE, NAME, OTHER, WRONG, collect, exported, mark_all, set_policy, work
from triagestaff.commands import status
from triagestaff.model.files import read_tree

pytestmark = pytest.mark.sweep


def line(course):
    """The five counts, and the next command."""
    row = re.search(rf"^{NAME} .*?((?: +\d+){{5}}) *(\w*)$", course.call("status"), re.MULTILINE)
    return [*map(int, row[1].split()), row[2]]


def test_status_follows_the_week(course):
    assert line(course) == [0, 0, 0, 0, 0, ""]
    collect(course, {f"a_{s}_{s}_{FILE}": work(course) for s in (1, 2)})
    assert line(course) == [2, 0, 0, 0, 0, "grade"]
    course.call("grade", NAME)
    mark_all(course, "1")
    assert line(course) == [2, 2, 1, 0, 0, "review"]
    mark_all(course, "2")
    assert line(course) == [2, 2, 2, 0, 0, "export"]
    exported(course)
    assert line(course) == [2, 2, 2, 2, 0, ""]
    course.mark(NAME, "1", "why-logs", 3, "Only a comment is new.")
    assert line(course) == [2, 2, 2, 2, 1, "export"]
    assert re.search("26 / 26 +changed since", course.call("status", "1"))
    assert "Nobody on the roster" in course.call("status", "77", ok=False)


def test_dropping_and_excusing_delete_nothing_and_can_be_undone(course):
    entries = {f"a_{s}_{s}_{FILE}": work(course) for s in (1, 2, 3)}
    collect(course, entries)
    course.call("grade", NAME)
    mark_all(course, *"123")
    before = read_tree(course.root / "submitted")
    course.call("drop", "2")
    course.call("excuse", NAME, "3")
    assert "Dropped" in collect(course, entries)
    assert "1 graded" in course.call("grade", NAME, "--force")
    assert exported(course) == {"1": 26, "3": "excused"}
    course.call("drop", "2", "--undo")
    course.call("excuse", NAME, "3", "--undo")
    assert exported(course) == dict.fromkeys("123", 26)
    assert read_tree(course.root / "submitted") == before


def test_totals_count_what_is_due_and_make_no_false_zero(course):
    def totals(*options):
        course.call("totals", "--out", "totals.csv", *options)
        rows = records(course.root / "totals.csv", "student_id")
        return {student: row["total"] for student, row in rows.items()}

    set_policy(course, more=f"weight = 3\n[assignments.{OTHER}]\ndue = 2021-02-08T17:00:00")
    collect(course, {f"a_{s}_{s}_{FILE}": work(course, **WRONG) for s in (1, 2, 3, 4)})
    collect(course, {"a_1_9_spread.ipynb": work(course, name=OTHER)}, name=OTHER)
    for name in (NAME, OTHER):
        course.call("grade", name)
    mark_all(course, *"124", score=1.75)  # 19.5 of 26
    mark_all(course, "1", name=OTHER)
    course.call("extend", OTHER, "4", "--days", "30")
    assert totals("--as-of", "2021-02-05 12:00") == {"1": "75", "2": "75", "3": "", "4": "75"}
    later = "--as-of", "2021-02-09 12:00"
    assert totals(*later) == {"1": "81.25", "2": "", "3": "", "4": "75"}
    assert totals(*later, "--missing-as-zero") == {"1": "81.25", "2": "56.25", "3": "", "4": "75"}


@pytest.mark.parametrize("command", [["totals"], ["export", NAME], ["report", NAME]])
def test_no_output_overwrites_the_courses_own_files(course, command):
    for own in ("gradebook.db", "course.toml", f"source/{NAME}/{FILE}"):
        assert "course's own files" in course.call(*command, "--out", own, ok=False)


def test_a_class_that_is_shared_between_cores_has_the_same_status(course, monkeypatch):
    set_policy(course)
    collect(course, {f"a_{s}_{s}_{FILE}": work(course) for s in (1, 2)})
    course.call("grade", NAME)
    course.mark(NAME, "1", "why-logs", 3)
    alone = course.call("status")
    monkeypatch.setattr(status, "MARKS_WORTH_A_PROCESS", 1)
    monkeypatch.setattr(status, "cores", lambda: 2)
    assert course.call("status") == alone and f"course review {NAME}" in alone


def test_status_loads_neither_nbgraders_classes_nor_pandas(course):
    collect(course, {f"a_1_1_{FILE}": work(course)})
    course.call("grade", NAME)
    said = course.run("course", "status", PYTHONPROFILEIMPORTTIME="1")
    assert f"course review {NAME}" in said and re.search(r"\| +sqlalchemy$", said, re.MULTILINE)
    assert not re.search(r"\| +(nbgrader\.api|nbconvert|pandas|numpy)$", said, re.MULTILINE)


def test_totals_do_not_call_work_that_counts_for_nobody_not_due(course):
    set_policy(course)
    collect(course, {f"a_1_1_{FILE}": work(course)})
    course.call("excuse", NAME, "1")
    said = course.call("totals", "--out", "totals.csv")
    assert (
        f"Counted for nobody: {NAME}" in said and f"Not due yet, and not counted: {OTHER}" in said
    )
