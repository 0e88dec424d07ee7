"""Building, handing out, lateness, and mending a test."""

import json

import pytest

from scratch_course import ScratchCourse, cell, code, insert_after, records, zipped
from triagestaff.model.files import read_tree

NAME, FILE = "01-odds", "odds.ipynb"


def scores(course):
    course.call("export", NAME, "--out", "out.csv")
    return {
        student: row["score"]
        for student, row in records(course.root / "out.csv", "student_id").items()
    }


def mark_all(course, student):
    for question in course.assignment(NAME).questions:
        course.mark(NAME, student, question.id, 3, "Good.")


def test_a_failed_build_changes_nothing(course):
    before = [read_tree(course.root / part) for part in ("release", "solutions", "handouts")]
    answer = "def cost_threshold(a, b):\n    return 0"
    course.edit_source(NAME, lambda nb: cell(nb, "cost_threshold").update(source=answer))
    assert "fails in cell 'cost_threshold-examples'" in course.call("build", NAME, ok=False)
    assert [
        read_tree(course.root / part) for part in ("release", "solutions", "handouts")
    ] == before


def test_a_test_that_the_blank_notebook_passes_is_refused(course):
    course.edit_source(NAME, lambda nb: cell(nb, "log_loss-certainty").update(source="pass"))
    said = course.call("build", NAME, ok=False)
    assert "untouched notebook earns 1 of 1 points in log_loss-certainty" in said


def test_nbgraders_exchange_there_and_back(course, tmp_path):
    student = tmp_path / "student"
    student.mkdir()
    (student / "nbgrader_config.py").write_text(
        "c.CourseDirectory.course_id = 'triage'\n"
        f"c.Exchange.root = {str(course.root / 'exchange')!r}\n"
        f"c.Exchange.cache = {str(tmp_path / 'cache')!r}"
    )
    home = ScratchCourse.find(student)
    course.run("nbgrader", "release_assignment", NAME)
    home.run("nbgrader", "fetch_assignment", NAME)
    (student / NAME / FILE).write_text(json.dumps(course.solved(NAME)))
    home.run("nbgrader", "submit", NAME)
    course.run("nbgrader", "collect", NAME)
    course.call("grade", NAME)
    course.run("nbgrader", "generate_feedback", NAME)
    course.run("nbgrader", "release_feedback", NAME)
    home.run("nbgrader", "fetch_feedback", NAME)
    (page,) = (student / NAME / "feedback").glob("*/odds.html")
    assert '<span class="big">20</span>' in page.read_text()


def test_due_dates_extensions_and_the_late_penalty(course):
    course.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    course.run("nbgrader", "db", "assignment", "add", NAME, "--duedate=2021-02-01 12:00:00 UTC")
    entries = {}
    for student, when in [("1", "2021-02-01 12:30 +0100"), ("2", "2021-02-01 15:00 UTC")]:
        entries[f"a_{'LATE_' * (student == '2')}{student}_{student}_{FILE}"] = json.dumps(
            course.solved(NAME)
        )
        (course.root / "d.zip").write_bytes(zipped(entries))
        course.call("collect", NAME, "d.zip", "--handed-in-at", when)
    assert "year first" in course.call(
        "collect", NAME, "d.zip", "--handed-in-at", "1/2/27", ok=False
    )
    course.call("grade", NAME)
    mark_all(course, "1")
    mark_all(course, "2")
    assert scores(course) == {"1": "26", "2": "0"}  # The penalty covers what the TAs added later.
    assert (
        records(course.root / "out.csv", "student_id")["2"]["late"]
        == "3.0 hours late, late in Canvas"
    )
    course.call("extend", NAME, "2", "--hours", "4")
    assert scores(course) == {"1": "26", "2": "26"}


@pytest.mark.sweep
def test_mending_tests_takes_one_build_and_one_grade(course):
    course.hand_in(NAME, "exact", course.solved(NAME))
    course.hand_in(
        NAME,
        "rounder",
        course.solved(
            NAME, cost_threshold="def cost_threshold(a, b): return round(a / (a + b), 2)"
        ),
    )
    course.call("grade", NAME)
    mark_all(course, "exact")
    mark_all(course, "rounder")
    assert scores(course) == {"exact": "26", "rounder": "24"}

    def mend(notebook):
        edited = cell(notebook, "cost_threshold-any-costs")
        edited.source = edited.source.replace("expected=balance", "expected=balance, within=0.01")
        added = code("assert cost_threshold(1, 1) == 0.5")
        added.id, added.metadata = (
            "added",
            {"nbgrader": edited.metadata.nbgrader | {"grade_id": "added", "points": 4}},
        )
        insert_after(notebook, "cost_threshold-any-costs", added)
        notebook.cells.remove(cell(notebook, "log_loss-certainty"))

    course.edit_source(NAME, mend)
    course.call("build", NAME)
    assert scores(course) == {"exact": "", "rounder": ""}
    assert "No feedback for exact" in course.run("nbgrader", "generate_feedback", NAME)
    assert not course.folder("feedback", NAME, "exact").exists()
    said = course.call("grade", NAME)
    assert "20 → 23 automatic points (+3)" in said and "18 → 23 automatic points (+5)" in said
    assert "repaired" not in said
    assert scores(course) == {"exact": "29", "rounder": "29"}
    assert "Good." in records(course.root / "out.csv", "student_id")["exact"]["comments"]

    whole = (source := course.folder("source", NAME) / FILE).read_bytes()
    course.edit_source(NAME, lambda nb: nb.cells.remove(cell(nb, "why-logs")))
    assert "2 of the marks for why-logs no longer count" in course.call("build", NAME)
    source.write_bytes(whole)
    course.call("build", NAME)
    assert scores(course) == {"exact": "29", "rounder": "29"}


@pytest.mark.parametrize("command", ["report", "review"])
def test_nothing_graded_yet_is_said(course, command):
    assert f"Run `course grade {NAME}`" in course.call(command, NAME, ok=False)


def test_a_build_takes_a_policy_that_names_other_assignments(course):
    (course.root / "course.toml").write_text("[assignments.02-spread]\nweight = 2")
    assert "ready to post" in course.call("build", NAME)
