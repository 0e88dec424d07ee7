"""Changing a lesson, upgrading a course, and the report's list of work that is alike."""

import re
import shutil
import tarfile
from importlib import metadata

import nbformat
import pytest

from example_course import WRONG_MEDIAN
from scratch_course import ASSIGNMENTS, REPOSITORY, TINY_SOURCE, ScratchCourse, cell, read
from term_course import NAME, OTHER, WRONG, exported, mark_all
from triagestaff.commands import new, upgrade
from triagestaff.model.files import read_tree
from triagestaff.model.packages import LIBRARIES_FILE

slow = pytest.mark.sweep


def test_a_scheme_that_does_not_add_up_is_refused_before_anything_runs(course):
    def edit(notebook):
        cell(notebook, "why-logs").metadata.nbgrader.points = 6
        cell(notebook, "setup").source = "raise SystemExit('It ran.')"

    course.edit_source(NAME, edit)
    assert "why-logs is worth 6 points" in course.call("build", ok=False)


@slow
@pytest.mark.parametrize("how", ["one line", "deleted cells"])
def test_a_dropped_exercise_leaves_nothing_behind_and_costs_nobody(course, how):
    course.hand_in(NAME, "early", course.solved(NAME, **WRONG))
    course.call("grade", NAME)
    mark_all(course, "early")
    guide = course.folder("source", NAME) / "exercises.toml"
    hints = '[log_loss]\nhints = ["Clip first."]\n'
    guide.write_text(hints + "dropped = true\n" * (how == "one line"))
    if how == "deleted cells":
        course.edit_source(
            NAME, lambda nb: nb.update(cells=[c for c in nb.cells if "log_loss" not in c.source])
        )
    course.call("build", NAME)
    released = read_tree(course.folder("release", NAME))
    for name in released.keys() - {"odds.ipynb", LIBRARIES_FILE}:
        assert b"log_loss" not in released[name].replace(b"def log_loss", b"")
    course.hand_in(NAME, "later", course.solved(NAME))
    assert "repaired" not in course.call("grade", NAME)
    mark_all(course, "later")
    assert exported(course) == {"early": 22, "later": 22} and not course.lost(NAME, "early")


@slow
def test_what_builds_on_a_dropped_exercise_uses_the_given_answer(tmp_path):
    course = ScratchCourse.find(new.new_course(tmp_path / "course", blank=True).root)
    course.hand_in("example", "ann", course.solved("example", median=WRONG_MEDIAN))
    guide = course.folder("source", "example") / "exercises.toml"
    shutil.copytree(guide.parent, guide.parent.with_name("a-copy"))
    guide.write_text(guide.read_text().replace("[median]", "[median]\ndropped = true"))
    course.call("build", "example")
    course.call("grade", "example")
    assert "median" not in course.assignment("example").exercises
    assert not course.lost("example", "ann")


@pytest.fixture
def package(tmp_path, monkeypatch):
    """An installed package whose lessons are the tiny course's."""
    folder = tmp_path / "package"
    shutil.copytree(TINY_SOURCE, folder / "source")
    shutil.copy(REPOSITORY / "nbgrader_config.py", folder)
    for module in (new, upgrade):
        monkeypatch.setattr(module, "template_folder", lambda: folder)
    return ScratchCourse.find(folder)


def add_line(course, name, cell_name, line):
    course.edit_source(
        name, lambda nb: cell(nb, cell_name).update(source=f"{cell(nb, cell_name).source}\n{line}")
    )


@slow
def test_an_upgrade_keeps_edits_and_submissions_and_names_conflicts(package, tmp_path):
    course = ScratchCourse.find(new.new_course(tmp_path / "course").root)
    assert "up to date" in course.call("upgrade")
    course.hand_in(OTHER, "ann", course.solved(OTHER))
    course.configure("c.Limits.cpu_seconds = 99")
    add_line(course, NAME, "log_loss", "# Mine alone.")
    for whose, text in [(course, "# Mine."), (package, "# New.")]:
        add_line(whose, NAME, "cost_threshold", text)
    for name in (NAME, OTHER):
        add_line(package, name, "setup", "# Improved.")
    settings = package.root / "nbgrader_config.py"
    settings.write_text(settings.read_text().replace("timeout = 120", "timeout = 150"))
    shutil.copytree(TINY_SOURCE / OTHER, package.root / "source" / "03-more")

    before = read_tree(course.root)
    said = course.call("upgrade")
    assert "odds.ipynb, cell cost_threshold" in said and "03-more: new" in said
    assert f"{OTHER}: kept as it is, since it has submissions" in said
    assert read_tree(course.root) == before

    course.call("upgrade", "--apply")
    config = ScratchCourse.find(course.root).config
    assert (config.Execute.timeout, config.Limits.cpu_seconds) == (150, 99)
    assert (course.root / "handouts" / "03-more.zip").exists()
    for path in (f"source/{NAME}/odds.ipynb", f"source/{OTHER}/spread.ipynb"):
        assert (course.root / path).read_bytes() == before[path]

    course.call("upgrade", "--apply", "--conflicts", "mine")
    text = (course.folder("release", NAME) / "odds.ipynb").read_text()
    assert all(kept in text for kept in ("# Mine alone.", "# Mine.", "# Improved."))
    assert "# New." not in text and "conflict" not in course.call("upgrade")

    before = read_tree(course.root / "source")
    add_line(package, NAME, "setup", "1 / 0")
    assert "put back as it was" in course.call("upgrade", "--apply", ok=False)
    assert read_tree(course.root / "source") == before


@slow
def test_a_course_takes_the_lessons_that_are_wanted_and_is_offered_new_ones(package, tmp_path):
    folder = tmp_path / "course"
    assert f"'3'. The lessons are: {NAME}, {OTHER}." in package.call("new", folder, "2,3", ok=False)
    assert "has no lessons" in package.call("new", folder, "2", "--blank", ok=False)
    assert "folder comes first" in package.call("new", "1", "2", ok=False)
    package.call("new", folder, "2")
    course = ScratchCourse.find(folder)
    assert course.assignment_names() == [OTHER] and "up to date" in course.call("upgrade")

    for name in ("03-more", "04-also", "05-last"):
        shutil.copytree(TINY_SOURCE / OTHER, package.root / "source" / name)
    own = course.root / "source" / "04-Also"
    own.mkdir()
    shutil.copy(TINY_SOURCE / OTHER / "spread.ipynb", own / "mine.ipynb")
    said = course.call("upgrade", "--apply", "--include", NAME.upper(), "--skip", "5")
    assert f"{NAME}: new" in said and "03-more: new" in said and "04-also: not added" in said
    assert course.assignment_names() == [NAME, OTHER, "03-more", "04-Also"]
    assert list(read_tree(own)) == ["mine.ipynb"]
    assert (course.root / "handouts" / f"{NAME}.ipynb").exists()
    assert "05-last" not in course.call("upgrade")
    assert "05-last: new" in course.call("upgrade", "--include", "05")
    assert "both" in course.call("upgrade", "--include", "05", "--skip", "5", ok=False)

    (course.root / "course.toml").write_text("[assignments.08-gone]\n[assignments.09-too]\n")
    assert "also lacks 09-too. Delete the section" in course.call("status", ok=False)


@slow
def test_lessons_are_added_together_when_the_plan_names_them_already(package, tmp_path):
    shutil.copytree(TINY_SOURCE / OTHER, package.root / "source" / "03-more")
    package.call("new", tmp_path / "course", "1")
    course = ScratchCourse.find(tmp_path / "course")
    (course.root / "course.toml").write_text(f"[assignments.{OTHER}]\n[assignments.03-more]\n")
    before = read_tree(course.root, hidden=True)
    assert "--include" in course.call("upgrade", "--apply", "--include", "2", ok=False)
    assert read_tree(course.root, hidden=True) == before
    assert f"Upgraded {OTHER}, 03-more." in course.call("upgrade", "--apply", "--include", "2,3")
    assert (course.root / "handouts" / "03-more.zip").exists()


@slow
def test_a_deleted_lesson_with_submissions_returns_only_as_it_was(package, tmp_path):
    course = ScratchCourse.find(new.new_course(tmp_path / "course").root)
    course.hand_in(NAME, "ann", course.solved(NAME))
    shutil.rmtree(folder := course.folder("source", NAME))
    course.call("upgrade", "--apply", "--include", NAME)
    assert read_tree(folder) == read_tree(package.folder("source", NAME))

    shutil.rmtree(folder)
    add_line(package, NAME, "setup", "# Changed.")
    assert "for another version" in course.call("upgrade", "--apply", "--include", NAME)
    assert not folder.exists() and "up to date" in course.call("upgrade")
    (course.root / "course.toml").write_text(f"[assignments.{NAME}]\n")
    assert "for another version" in course.call("upgrade", "--include", NAME, ok=False)


@slow
def test_an_upgrade_keeps_the_points_that_students_may_have_been_told(package, tmp_path):
    course = ScratchCourse.find(new.new_course(tmp_path / "course").root)
    test, before = course.assignment(NAME).tests[0], read_tree(course.folder("source", NAME))
    package.edit_source(NAME, lambda nb: cell(nb, test.id).metadata.nbgrader.update(points=7))
    assert f"add --include {NAME}" in course.call("upgrade", "--apply")
    waiting = course.exchange / "triage" / "inbound" / f"bo+{NAME}+2027-02-01 10:00:00.0 UTC+x"
    waiting.mkdir(parents=True)
    assert "since it has submissions" in course.call("upgrade", "--apply", "--include", NAME)
    assert read_tree(course.folder("source", NAME)) == before

    waiting.rmdir()
    course.call("upgrade", "--apply", "--include", NAME)
    assert course.assignment(NAME).points[test.id] == 7


@slow
def test_a_course_of_the_first_release_upgrades_to_todays_lesson(tmp_path):
    with tarfile.open(REPOSITORY / "tests" / "released" / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    course, name = ScratchCourse.find(tmp_path), "06-handoffs"
    assert f"{name}: kept as it is, since it has submissions" in course.call("upgrade")
    for part in ("submitted", "autograded"):
        shutil.rmtree(tmp_path / part)
    (tmp_path / "gradebook.db").unlink()
    ours = nbformat.v4.new_markdown_cell("Office hours are on Fridays.")
    course.edit_source(name, lambda notebook: notebook.cells.append(ours))
    others = [f"--skip={each}" for each in ASSIGNMENTS if each != name]
    said = course.call("upgrade", "--apply", *others)
    assert "conflict" not in said and "02-knn" not in said
    cells = [c.source for c in read(course.folder("source", name)).cells if c.id != ours.id]
    assert cells == [c.source for c in read(REPOSITORY / "source" / name).cells]
    assert ours.source in (tmp_path / "handouts" / f"{name}.ipynb").read_text()
    assert (tmp_path / "nbgrader_config.py").read_text() == (
        REPOSITORY / "nbgrader_config.py"
    ).read_text()


def test_the_version(built):
    assert f"course {metadata.version('triage-course')} " in built.call("--version")


@slow
def test_long_likeness_is_listed_and_short_right_answers_are_not(course):
    essay = (
        "A miss costs far more than a false alarm does, so the cut has to move down. "
        "My uncle runs a lifeboat station and reasons in just the same way about storms at sea."
    )
    commented = (
        "def cost_threshold(a, b):\n"
        "    # I tried the other way round first, and it made no sense for the lifeboat\n"
        "    # so here the alarm is on top\n"
        "    both_costs_together = a + b\n"
        "    return a / both_costs_together"
    )
    short = {
        "why-logs": "Small numbers underflow, and logs turn products into sums.",
        "why-costs": "No.",
    }
    for student, answers in {
        "ann": {"why-costs": essay},
        "bo": {"why-costs": f"Well. {essay.upper()}\n\nThat is all."},
        "cy": {"cost_threshold": commented},
        "di": {"cost_threshold": commented.replace("    ", "  ")},
        "ed": {},
    }.items():
        course.hand_in(NAME, student, course.solved(NAME, **short | answers))
    course.call("grade", NAME)
    course.call("report", NAME, "--out", "report.html")
    page = (course.root / "report.html").read_text()
    found = re.findall(r'card alike">.*?<h3>(.*?)</h3>.*?<p>(.*?)</p>', page, re.DOTALL)
    assert found == [("Code", "cy, di"), ("Question 2", "ann, bo")] and "no verdict" in page
