"""The recipe for format-2.tar.xz: three weeks of a simulated class, as release 2 stored them.

Run it with commit 621e57b installed: python make_format_2.py format-2.tar.xz
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

from nbformat import read, v4, write

from triagestaff.commands.simulated import filled_in, simulate
from triagestaff.model.cells import cell_id
from triagestaff.model.template import template_folder
from triagestaff.pages.marking.marking_data import Marking
from triagestaff.term.course import Course

ODDS, SPREAD, PLAIN = "01-odds", "02-spread", "03-plain"
POLICY = """timezone = "America/New_York"
attempts = "best"

[late]
percent_per_day = 10
free_days = 1

[assignments.01-odds]
due = 2026-10-01T17:00:00
weight = 2

[assignments.02-spread]
due = 2026-10-08T17:00:00

[assignments.03-plain]
due = 2026-10-15T17:00:00
"""
ROSTER = (
    f"Student,ID,Section,{ODDS} (71),{SPREAD} (72),{PLAIN} (73)\nPoints Possible,,,100,100,100\n"
) + "".join(f'"Student, Simulated",{n},A,,,\n' for n in range(101, 110))
GROUPS = "name,canvas_user_id,group_name\n,101,Owls\n,102,Owls\n"
HALF_A_LOSS = {"log_loss": "def log_loss(y, p): return -np.mean(y * np.log(np.clip(p, 1e-15, 1)))"}


def run(folder, *arguments):
    subprocess.run([sys.executable, "-m", "triagestaff", *arguments], cwd=folder, check=True)


def collect(course, name, files, at, *options):
    with zipfile.ZipFile(course.root / "download.zip", "w") as download:
        for entry, text in files.items():
            download.writestr(entry, text)
    roster = "--roster", "canvas.csv"
    run(course.root, "collect", name, "download.zip", *roster, "--handed-in-at", at, *options)
    run(course.root, "grade", name)


def work(course, name, **answers):
    assignment = course.assignment(name)
    right = simulate(assignment, 1, "").answers(assignment)
    return json.dumps(filled_in(course, assignment, right | answers))


def mark(course, name, student, number, **sent):
    with course.gradebook() as gradebook:
        marking = Marking(course, course.assignment(name), gradebook)
        question = marking.question(number)
        row = gradebook.find_submission_notebook(question.notebook, name, student).id
        if "ticked" in sent:
            sent["score"] = question.score(sent["ticked"])
        version = marking.answer(question, row)["version"]
        marking.mark(question, row, sent | {"version": version, "name": "Simulated TA"})


def override(course, name, notebook, student, test, score, reason):
    with course.gradebook() as gradebook:
        marking = Marking(course, course.assignment(name), gradebook)
        row = gradebook.find_submission_notebook(notebook, name, student).id
        (version,) = (t["version"] for t in marking.tests(row)["tests"] if t["id"] == test)
        sent = {"test": test, "score": score, "reason": reason, "version": version}
        marking.override(row, sent | {"name": "Simulated TA"})


def week_of_attempts_and_late_work(course):
    def entry(student, upload, late=""):
        return f"studentsimulated_{late}{student}_{upload}_odds.ipynb"

    right, wrong = work(course, ODDS), work(course, ODDS, **HALF_A_LOSS)
    run(course.root, "extend", ODDS, "105", "--days", "3")
    first = {101: right, 102: wrong, 103: right, 106: right[:999], 107: right, 108: wrong}
    collect(course, ODDS, {entry(s, 7000 + s): w for s, w in first.items()}, "2026-10-01 16:00")
    mark(course, ODDS, "103", 0, ticked=[0, 1], comment="Nearly all.")
    other_words = work(course, ODDS, **HALF_A_LOSS, **{"why-costs": "Second thoughts."})
    later = {103: other_words, 104: right, 105: right, 108: right}
    files = {entry(s, 8000 + s, "LATE_"): w for s, w in later.items()}
    collect(course, ODDS, files, "2026-10-04 09:30")
    run(course.root, "attempts", ODDS, "108", "--choose", "1")
    for student in ("101", "102", "104", "105", "108"):
        mark(course, ODDS, student, 0, ticked=[0, 2])
    for student in ("101", "102", "103", "104", "105", "108"):
        mark(course, ODDS, student, 1, score=2.5, comment="Typed, with $p$ in it.")
    override(course, ODDS, "odds", "102", "log_loss-any-size", 0.5, "Half of it is right.")
    with course.gradebook() as gradebook:  # as Formgrader does
        gradebook.find_grade("why-logs", "odds", ODDS, "101").extra_credit = 0.5
        gradebook.db.commit()
    run(course.root, "excuse", ODDS, "109")


def week_of_group_work(course):
    files = {
        "owls_101_9101_spread.ipynb": work(course, SPREAD),
        "studentsimulated_103_9103_spread.ipynb": work(course, SPREAD, spread="spread = max"),
    }
    collect(course, SPREAD, files, "2026-10-08 12:00", "--groups", "groups.csv")


def write_plain_source(folder):
    """Two notebooks with no setup cell, which that release left to stock nbgrader."""

    def cell(make, name, source, **flags):
        about = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        return make(source, metadata={"nbgrader": about | flags | {"grade_id": name}})

    folder.mkdir()
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    for name, body, value in (("double", "2 * x", 14), ("square", "x * x", 49)):
        answer = f"def {name}(x):\n    ### BEGIN SOLUTION\n    return {body}\n    ### END SOLUTION"
        test = f"### BEGIN HIDDEN TESTS\nassert {name}(7) == {value}\n### END HIDDEN TESTS"
        words = {"grade": True, "solution": True, "points": 2}
        cells = [
            cell(v4.new_code_cell, name, answer, solution=True),
            cell(v4.new_code_cell, f"{name}-test", test, grade=True, locked=True, points=3),
            cell(v4.new_markdown_cell, f"why-{name}", "Because.", **words),
        ]
        write(v4.new_notebook(cells=cells, metadata=kernel), folder / f"{name}.ipynb")


def week_of_a_plain_assignment(course):
    def entry(student, name, body):
        notebook = read(course.folder("release", PLAIN) / f"{name}.ipynb", 4)
        answers = {name: f"def {name}(x):\n    return {body}", f"why-{name}": "In my own words."}
        for cell in notebook.cells:
            cell.source = answers.get(cell_id(cell), cell.source)
        return {f"studentsimulated_{student}_9{student}_{name}.ipynb": json.dumps(notebook)}

    files = entry(101, "double", "x + x") | entry(101, "square", "x ** 2")
    files |= entry(102, "double", "x") | entry(102, "square", "x ** 2")
    collect(course, PLAIN, files | entry(103, "double", "x + x"), "2026-10-15 12:00")
    for student, number in (("101", 0), ("101", 1), ("102", 0), ("102", 1), ("103", 0)):
        mark(course, PLAIN, student, number, score=1.5, comment="Seen.")
    override(course, PLAIN, "double", "102", "double-test", 1, "It was close.")


def anonymous(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


with tempfile.TemporaryDirectory() as scratch:
    root = Path(scratch, "course")
    shutil.copytree(template_folder() / "tests" / "tiny_course", root)
    shutil.copy(template_folder() / "nbgrader_config.py", root)
    write_plain_source(root / "source" / PLAIN)
    for name, text in {"course.toml": POLICY, "canvas.csv": ROSTER, "groups.csv": GROUPS}.items():
        (root / name).write_text(text)
    run(root, "build")
    course = Course.find(root)
    week_of_attempts_and_late_work(course)
    week_of_group_work(course)
    week_of_a_plain_assignment(course)
    run(root, "drop", "107")
    for name in (ODDS, SPREAD, PLAIN):
        run(root, "export", name, "--out", f"{name}.csv")
        run(root, "export", name, "--into", "canvas.csv", "--out", f"{name}-canvas.csv")
        (root / f"{name}-feedback.zip").unlink()
    run(root, "totals", "--out", "totals.csv", "--missing-as-zero")
    for rebuilt in ("handouts", ".course"):
        shutil.rmtree(root / rebuilt)
    (root / "download.zip").unlink()
    with tarfile.open(sys.argv[1], "w:xz") as archive:
        archive.add(root, ".", filter=anonymous)
