"""Copies of the course for tests to work in, and the real commands to run there."""

import contextlib
import csv
import io
import os
import shutil
import subprocess
import sysconfig
import zipfile
from pathlib import Path

import nbformat
from typer.testing import CliRunner

from triagestaff.commands.cli import app
from triagestaff.commands.simulated import filled_in, hand_in, simulate
from triagestaff.model.assignment import Assignment
from triagestaff.model.cells import cell_id
from triagestaff.model.result import Result
from triagestaff.pages.feedback import feedbacks_of
from triagestaff.term.course import Course
from triagestaff.term.term import Term
from warm_commands import run_forked

REPOSITORY = Path(__file__).resolve().parents[2]
TINY_SOURCE = REPOSITORY / "tests" / "support" / "tiny_course" / "source"
SCRIPTS = Path(sysconfig.get_path("scripts"))
ASSIGNMENTS = {
    folder.name: Assignment(folder) for folder in sorted((REPOSITORY / "source").glob("[!.]*/"))
}


class ScratchCourse(Course):
    def run(self, command, *arguments, ok=True, fresh=False, **environment):
        """Run a command in the course's folder, and return all that it printed.

        It is forked from a warm process, unless it is to be `fresh` or is given variables for its
        environment, which Python and its libraries may read only as they load.
        """
        line = [str(SCRIPTS / command), *map(str, arguments)]
        start = _run_fresh if fresh or environment else run_forked
        status, said = start(line, self.root, os.environ | {"COLUMNS": "200"} | environment, 500)
        assert (status == 0) == ok, said
        return said

    def call(self, *arguments, ok=True):
        """Run `course ...` in this process, whose grader is already warm."""
        with contextlib.chdir(self.root):
            done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert (done.exit_code == 0) == ok, done.output
        return done.output

    def copy(self, destination):
        shutil.copytree(self.root, destination, symlinks=True)
        return ScratchCourse.find(destination)

    def solved(self, name, **answers):
        """The notebook of a student who has everything right but the answers given."""
        assignment = self.assignment(name)
        return filled_in(
            self, assignment, simulate(assignment, 1, "").answers(assignment) | answers
        )

    def blank(self, name, *sources):
        """The notebook as it was handed out, with these cells added at its end."""
        notebook = read(self.folder("release", name))
        notebook.cells += map(code, sources)
        return notebook

    def hand_in(self, name, student, notebook):
        hand_in(self, self.assignment(name), student, notebook)
        return self.folder("submitted", name, student) / self.assignment(name).file_name

    def grades(self, name, student):
        """(automatic score, maximum) by cell id, straight from nbgrader's gradebook."""
        with self.gradebook() as gradebook:
            notebooks = gradebook.find_submission(name, student).notebooks
            return {g.name: (g.auto_score, g.max_score) for nb in notebooks for g in nb.grades}

    def lost(self, name, student):
        """The exercises in which the student did not get every automatic point."""
        grades = self.grades(name, student)
        tests = self.assignment(name).tests
        return {test.exercise for test in tests if grades[test.id] != (test.points, test.points)}

    def record(self, name, student):
        return Result.read(self.folder("autograded", name, student))

    def standing(self, name, student):
        with self.gradebook() as gradebook:
            return Term(self, gradebook).mark(name, student)

    def told(self, name, student):
        """The feedback on the assignment's only notebook."""
        with self.gradebook() as gradebook:
            term = Term(self, gradebook)
            (feedback,) = feedbacks_of(term, term.mark(name, student)).values()
            return feedback

    def extra_outputs(self, name, student):
        """What the cells that the student added printed when they were graded."""
        cells = read(self.folder("autograded", name, student)).cells
        return [printed(each) for each in cells if each.id.startswith("student-cell")]

    def feedback(self, name, student):
        (page,) = self.folder("feedback", name, student).glob("*.html")
        return page.read_text("utf-8")

    def configure(self, *lines):
        with (self.root / "nbgrader_config.py").open("a") as config:
            config.write("".join(f"\n{line}" for line in lines))

    def mark(self, name, student, cell_name, score, comment=None):
        """Mark an answer as Formgrader does."""
        where = cell_name, self.assignment(name).notebook_name, name, student
        with self.gradebook() as gradebook:
            grade = gradebook.find_grade(*where)
            grade.manual_score, grade.needs_manual_grade = score, False
            if comment:
                gradebook.find_comment(*where).manual_comment = comment
            gradebook.db.commit()

    def edit_source(self, name, change):
        path = self.folder("source", name) / self.assignment(name).file_name
        notebook = nbformat.read(path, as_version=4)
        change(notebook)
        nbformat.write(notebook, path)


def _run_fresh(command, folder, environment, timeout):
    done = subprocess.run(
        command,
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=timeout,
    )
    return done.returncode, done.stdout


def cell(notebook, name):
    return next(found for found in notebook.cells if cell_id(found) == name)


def read(folder):
    (path,) = folder.glob("*.ipynb")
    return nbformat.read(path, as_version=4)


def printed(found):
    """A cell's output as text, without pictures."""
    return "".join(
        out.get("text") or "\n".join(out.get("traceback", [])) or out.data.get("text/plain", "")
        for out in found.get("outputs", [])
        if "image/png" not in out.get("data", {})
    )


def code(source):
    return nbformat.v4.new_code_cell(source)


def insert_after(notebook, name, *cells):
    at = notebook.cells.index(cell(notebook, name)) + 1
    notebook.cells[at:at] = cells
    return notebook


def zipped(entries):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return content.getvalue()


def table(path, separator=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


def records(path, key):
    header, *rows = table(path)
    return {row[header.index(key)]: dict(zip(header, row, strict=True)) for row in rows}
