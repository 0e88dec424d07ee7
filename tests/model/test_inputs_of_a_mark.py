"""A mark is shown or exported only while it belongs to its inputs, and to nothing else."""

import json
import shutil
import tarfile

import pytest
from nbgrader.converters import GenerateAssignment

from example_course import AUTOMATIC, FILE, NAME, QUESTION, WRONG_MEDIAN, marked_cell, notebook_of
from scratch_course import REPOSITORY, ScratchCourse, cell, insert_after, read, records, zipped

pytestmark = pytest.mark.sweep


def exported(course, name=NAME):
    course.call("export", name, "--out", "out.csv")
    rows = records(course.root / "out.csv", "student_id")
    return {student: row["score"] or row["status"] for student, row in rows.items()}


def replace_in(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


@pytest.fixture
def marked(weather):
    weather.hand_in(NAME, "s", notebook_of(median=WRONG_MEDIAN, **{QUESTION: "First thoughts."}))
    weather.call("grade", NAME)
    weather.mark(NAME, "s", QUESTION, 2, "Good.")
    assert exported(weather) == {"s": "9"}
    return weather


@pytest.mark.parametrize("median", [{}, {"median": WRONG_MEDIAN}])
def test_an_older_gradebook_is_noticed_and_so_is_its_mark_for_other_text(marked, median):
    backup = (marked.root / "gradebook.db").read_bytes()
    marked.hand_in(NAME, "s", notebook_of(**median, **{QUESTION: "Second thoughts."}))
    marked.call("grade", NAME)
    marked.mark(NAME, "s", QUESTION, 1)
    (marked.root / "gradebook.db").write_bytes(backup)

    assert exported(marked) == {"s": "not graded yet"}
    marked.call("grade", NAME)
    assert exported(marked) == {"s": "not fully marked"}
    assert marked.record(NAME, "s").points == AUTOMATIC - 3 * len(median)


def test_a_mark_stands_again_when_the_text_that_it_is_for_comes_back(marked):
    def score_with(text):
        marked.hand_in(NAME, "s", notebook_of(median=WRONG_MEDIAN, **{QUESTION: text}))
        marked.call("grade", NAME)
        return exported(marked)["s"]

    assert [score_with(text) for text in ("", "Other.")] == ["not fully marked"] * 2
    assert score_with("First thoughts.") == "9"
    score_with("Other.")
    marked.mark(NAME, "s", QUESTION, 1)
    assert score_with("First thoughts.") == "9"  # its own mark, not the other text's
    assert score_with("Other.") == "8"


def test_export_names_the_step_that_is_needed_next(marked):
    added = marked_cell("added", "assert median([2]) == 2\n0.5", "test", 1)
    marked.edit_source(NAME, lambda nb: insert_after(nb, "median-examples", added))
    assert "out of date. Run `course build" in marked.call("export", NAME, "--out", "out.csv")
    marked.convert(GenerateAssignment, NAME)
    assert "out of date. Run `course grade" in marked.call("export", NAME, "--out", "out.csv")
    shutil.rmtree(marked.workspace)
    assert "The reference earns 0.5 of 1 points in added" in marked.call("grade", NAME)


def test_the_gradebook_and_the_submissions_are_a_whole_backup(marked):
    marked.mark(NAME, "s", "median-examples", 1)
    added = marked_cell("added", "assert median([2]) == 2", "test", 1)
    marked.edit_source(NAME, lambda nb: insert_after(nb, "median-examples", added))
    marked.convert(GenerateAssignment, NAME)
    for made in ("autograded", ".course", "release", "handouts"):
        shutil.rmtree(marked.root / made)
    assert "repaired" not in marked.call("grade", NAME)
    assert exported(marked) == {"s": "11"}


def test_so_they_are_for_a_course_of_format_1(tmp_path):
    with tarfile.open(REPOSITORY / "tests" / "released" / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    old, name = ScratchCourse.find(tmp_path), "06-handoffs"
    shutil.rmtree(tmp_path / "autograded")
    changed = read(old.folder("submitted", name, "1"))
    cell(changed, "two-bad-ideas").source = "New text."
    (tmp_path / "d.zip").write_bytes(zipped({"a_1_99_handoffs.ipynb": json.dumps(changed)}))
    old.call("collect", name, "d.zip")
    old.call("grade", name)
    assert [exported(old, name)[s] for s in "123"] == ["not fully marked", "21", "18"]


def test_a_build_that_never_reached_the_release_costs_nobody(marked):
    release = marked.folder("release", NAME) / FILE
    stale = release.read_bytes()

    def change(notebook):
        cell(notebook, "draw_week-examples").metadata.nbgrader.points = 5
        insert_after(
            notebook, "warm_days-value", marked_cell("added", "assert warm_days", "test", 2)
        )

    marked.edit_source(NAME, change)
    marked.convert(GenerateAssignment, NAME)
    release.write_bytes(stale)
    marked.call("grade", NAME)
    assert exported(marked) == {"s": "15"}


def test_wording_is_no_input_and_a_new_sentence_needs_no_regrade(marked):
    source = marked.folder("source", NAME)
    replace_in(source / "exercises.toml", "Sort the values first.", "Sort them.")
    replace_in(source / FILE, "One small exercise", "An exercise")
    replace_in(source / FILE, "Return the middle value", "Give the middle value")
    replace_in(source / FILE, "Friday stands out", "Friday is odd")
    (source / "notes.md").write_text("For the lecture.")
    with (source / "mistakes.py").open("a") as catalogue:
        catalogue.write(
            '\n\ndef median__largest(values):\n    "The largest."\n    return max(values)'
        )
    assert exported(marked) == {"s": "9"}
    assert "1 unchanged" in marked.call("grade", NAME)
    assert marked.record(NAME, "s").exercises["median"].mistakes == {"largest": "The largest."}


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("source/example/private/next-week.txt", "14", "15"),
        ("source/example/exercises.toml", '"numpy.median"', '"numpy.sort"'),
        (f"source/example/{FILE}", "np.mean(np.abs(", "np.median(np.abs("),
        ("nbgrader_config.py", "c.Validator.width", "c.Limits.cpu_seconds"),
    ],
)
def test_whatever_bears_on_a_mark_holds_it_back_until_a_regrade(marked, file, old, new):
    replace_in(marked.root / file, old, new)
    assert exported(marked) == {"s": "not graded yet"}
    assert "unchanged" not in marked.call("grade", NAME)


@pytest.mark.parametrize("upgraded", ["scipy", "the grader"])
def test_so_does_a_new_library_or_grader(marked, tmp_path, upgraded):
    site = tmp_path / "site"
    if upgraded == "scipy":
        (site / "scipy-99.dist-info").mkdir(parents=True)
        (site / "scipy-99.dist-info" / "METADATA").write_text("Name: scipy\nVersion: 99\n")
    else:
        shutil.copytree(REPOSITORY / "src", site)
        replace_in(site / "triagestaff" / "engine" / "runner.py", "1e-9", "2e-9")
    said = marked.run("course", "export", NAME, "--out", "out.csv", PYTHONPATH=str(site))
    assert "s: not graded yet" in said


def test_out_of_date_marks_reach_no_student(weather, tmp_path):
    course = weather.copy(tmp_path / "plain")
    for student in ("same", "again"):
        course.hand_in(NAME, student, notebook_of())
    course.call("grade", NAME)
    course.hand_in(NAME, "again", notebook_of(median=WRONG_MEDIAN))
    assert "No feedback for again" in course.run("nbgrader", "generate_feedback", NAME)
    assert course.students("feedback", NAME) == ["same"]
