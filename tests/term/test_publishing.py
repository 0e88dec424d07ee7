"""Nothing private gets into release/ or handouts/, for either kind of assignment."""

import bz2
import gzip
import io
import json
import re
import tarfile

import nbformat
import pytest
from nbconvert import HTMLExporter

from plain_course import answer, check, write_source
from scratch_course import code, zipped
from triagestaff.model.errors import CourseError
from triagestaff.model.files import read_tree, write_whole
from triagestaff.term.publishing import require_public

NAME = "01-odds"
UNMARKED = "def spread(values):\n    return max(values) - min(values)"  # The whole cell is cleared.


def tarred(name, content):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def without_markers(source):
    return re.sub(rb"(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)", b"", source)


def as_script(source):
    cells = nbformat.reads(source.decode(), 4).cells
    return "\n".join(line for c in cells for line in c.source.splitlines() if "###" not in line)


def as_page(source):
    notebook = nbformat.reads(without_markers(source).decode(), 4)
    return HTMLExporter(template_name="basic").from_notebook_node(notebook)[0].encode()


DISGUISES = {
    "a backup": lambda source: source,
    "a swap file": lambda source: b"b0VIM\0\0" + source[::-1] + source[2000:3000],
    "as Windows saves it": lambda source: source.decode().encode("utf-16"),
    "zipped": lambda source: zipped({"old/a.txt": source}),
    "in a zip in a tar": lambda source: tarred("data", zipped({"a": source})),
    "gzipped twice": lambda source: gzip.compress(gzip.compress(source)),
    "bzipped": lambda source: bz2.compress(source, 1),
    "with no markers": without_markers,
    "as a script": lambda source: without_markers(as_script(source).encode()),
    "as a web page": as_page,
    "a torn zip": lambda source: zipped({"a": source})[:-30],
    "in 7-Zip": lambda _: b"7z\xbc\xaf\x27\x1c...",
}


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_copy_of_the_answers_is_known_by_its_content(built, disguise):
    assignment = built.assignment(NAME)
    content = DISGUISES[disguise]((assignment.folder / "odds.ipynb").read_bytes())
    with pytest.raises(CourseError, match="Students would get data.bin"):
        require_public(built, assignment, {"data.bin": content})


def test_so_are_marks_private_files_and_another_weeks_answers(course):
    course.hand_in(NAME, "s", solved := course.solved(NAME))
    course.call("grade", NAME), course.call("export", NAME, "--out", "marks.csv")
    write_whole(course.root / "source" / "02-spread" / "private" / "y.txt", "held out\n" * 5)
    names = "gradebook.db", "marks.csv", f"{NAME}-feedback.zip", "source/02-spread/spread.ipynb"
    for content in (
        *((course.root / name).read_bytes() for name in names),
        b"held out\r\n" * 5,
        zipped({"best-of-last-year.ipynb": json.dumps(solved)}),
        (course.folder("source", NAME) / "mistakes.py").read_bytes()[:-50],
    ):
        with pytest.raises(CourseError, match="Students would get a"):
            require_public(course, course.assignment(NAME), {"a": content})


def test_data_helpers_and_a_blank_copy_pass(built):
    blank = (built.folder("release", NAME) / "odds.ipynb").read_bytes()
    files = {
        "data.zip": zipped({"a.csv": "x,y\n1,2\n" * 1000, "blank.ipynb": blank}),
        "helpers.py": b"import numpy as np\ndef share(scores):\n    return scores / scores.sum()\n",
    }
    assert require_public(built, built.assignment(NAME), files) is None


@pytest.mark.parametrize(
    "command", [["course", "build"], ["nbgrader", "generate_assignment", "--force"]]
)
@pytest.mark.parametrize("name", ["ps1.ipynb~", "#ps1.ipynb#", "old/solution.py", "key.ipynb"])
def test_a_plain_assignment_is_held_at_the_same_gate(course, command, name):
    source = course.folder("source", "ps1")
    write_source(source, ps1=[answer("spread", UNMARKED), check("t", "assert spread([1, 3]) == 2")])
    content = UNMARKED if name.endswith(".py") else (source / "ps1.ipynb").read_text()
    if name == "key.ipynb":
        content = nbformat.writes(
            nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(UNMARKED)])
        )
    write_whole(source / name, content)
    assert f"Students would get {name}" in course.run(*command, "ps1", ok=False)
    assert not read_tree(course.folder("release", "ps1"), hidden=True)
    assert not list(course.root.glob("handouts/ps1*"))


def test_marks_and_answers_are_never_written_where_students_get_them(course):
    course.hand_in(NAME, "s", course.solved(NAME))
    course.call("grade", NAME)
    (course.root / "link").symlink_to(course.root / "handouts")
    before = {each: read_tree(course.root / each) for each in ("release", "handouts", "exchange")}
    for words in (
        ["export", NAME, "--out", f"release/{NAME}/marks.csv"],
        ["export", NAME, "--out", "marks.csv", "--feedback", "link/all.zip"],
        ["gradescope", NAME, "--out", "reports/../handouts/a.zip"],
        ["report", NAME, "--out", "release/report.html"],
        ["totals", "--out", "exchange/totals.csv"],
    ):
        assert "a folder that students get" in course.call(*words, ok=False)
    assert "students get" in course.run("nbgrader", "export", "--to", "release/a.csv", ok=False)
    assert before == {each: read_tree(course.root / each) for each in before}


def test_what_the_solutions_write_is_not_published(course):
    source, saves = course.folder("source", "ps1"), "open('answer.txt', 'w').write(str(x))"
    write_source(source, ps1=[answer("x", "x = 42"), code(saves), check("t", "assert x")])
    (source / ".env").write_text("PASSWORD=made up")
    (source / ".ps1.ipynb.swp").write_bytes((source / "ps1.ipynb").read_bytes())
    course.call("build", "ps1")
    assert list(read_tree(source)) == ["ps1.ipynb"]
    assert list(read_tree(course.folder("release", "ps1"), hidden=True)) == ["ps1.ipynb"]
    (source / "answer.txt").write_text("42")  # as after its author has run it in Jupyter
    assert "answer.txt, which running the solutions makes" in course.call("build", "ps1", ok=False)
