"""Starting a course, handing out, lateness, mending a test, and the demo."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from scratch_course import (
    REPOSITORY,
    ScratchCourse,
    cell,
    code,
    insert_after,
    printed,
    read,
    records,
    table,
    zipped,
)
from triagestaff.model.files import read_tree

NAME, FILE = "06-handoffs", "handoffs.ipynb"


def scores(course):
    course.call("export", NAME, "--out", "out.csv")
    return {
        student: row["score"]
        for student, row in records(course.root / "out.csv", "student_id").items()
    }


def mark_all(course, student):
    for question in course.assignment(NAME).questions:
        course.mark(NAME, student, question.id, 3, "Good.")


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
    said = course.run("course", "grade", NAME, **installed)
    assert course.lost(NAME, "s") == set()
    where, attempt = read(course.folder("autograded", NAME, "s")).cells[-2:]
    assert printed(where).startswith(str(site))
    assert "(Landlock) OFF" in said or attempt.outputs[0].ename == "PermissionError"


def test_a_failed_build_changes_nothing(course):
    before = [read_tree(course.root / part) for part in ("release", "solutions", "handouts")]
    answer = "def cost_threshold(a, b):\n    return 0"
    course.edit_source(NAME, lambda nb: cell(nb, "cost_threshold").update(source=answer))
    assert "fails in cell 'cost_threshold-examples'" in course.call("build", NAME, ok=False)
    assert [
        read_tree(course.root / part) for part in ("release", "solutions", "handouts")
    ] == before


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
    (page,) = (student / NAME / "feedback").glob("*/handoffs.html")
    assert '<span class="big">20</span>' in page.read_text()


def test_due_dates_extensions_and_the_late_penalty(course):
    course.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    course.run("nbgrader", "db", "assignment", "add", NAME, "--duedate=2027-02-01 12:00:00 UTC")
    entries = {}
    for student, when in [("1", "2027-02-01 12:30 +0100"), ("2", "2027-02-01 15:00 UTC")]:
        entries[f"a_{student}_{student}_{FILE}"] = json.dumps(course.solved(NAME))
        (course.root / "d.zip").write_bytes(zipped(entries))
        course.call("collect", NAME, "d.zip", "--handed-in-at", when)
    assert "year first" in course.call(
        "collect", NAME, "d.zip", "--handed-in-at", "1/2/27", ok=False
    )
    course.call("grade", NAME)
    mark_all(course, "1")
    mark_all(course, "2")
    assert scores(course) == {"1": "26", "2": "0"}  # The penalty covers what the TAs added later.
    assert records(course.root / "out.csv", "student_id")["2"]["late"] == "3.0 hours late"
    course.call("extend", NAME, "2", "--hours", "4")
    assert scores(course) == {"1": "26", "2": "26"}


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
    said = course.call("grade", NAME)
    assert "20 → 23 automatic points (+3)" in said and "18 → 23 automatic points (+5)" in said
    assert "repaired" not in said
    assert scores(course) == {"exact": "29", "rounder": "29"}
    assert "Good." in records(course.root / "out.csv", "student_id")["exact"]["comments"]

    course.edit_source(NAME, lambda nb: nb.cells.remove(cell(nb, "two-bad-ideas")))
    assert "would lose their work" in course.call("build", NAME, ok=False)
    assert (course.folder("release", NAME) / FILE).exists()
    assert course.grades(NAME, "exact")["two-bad-ideas"] == (None, 3)


def test_the_demo_goes_all_the_way(tmp_path):
    said = ScratchCourse.find(REPOSITORY).run(
        "course", "demo", tmp_path / "demo", "--assignment", NAME
    )
    demo = ScratchCourse.find(tmp_path / "demo")
    assert "9 graded (1 repaired), 1 unreadable, 1 missing" in said
    assert sum(bool(row[3]) for row in table(demo.root / "lms" / f"{NAME}-marks.csv")[2:]) == 5
    assert len(zipfile.ZipFile(demo.root / "lms" / f"{NAME}-feedback.zip").namelist()) == 6
    assert "What to look at" in demo.feedback(NAME, "sample-middling")
    assert (demo.root / "reports" / f"{NAME}.html").exists()


@pytest.mark.parametrize("command", ["report", "review"])
def test_nothing_graded_yet_is_said(course, command):
    assert f"Run `course grade {NAME}`" in course.call(command, NAME, ok=False)
