"""Ordinary nbgrader assignments, with no setup cell, and simulated students' work on them."""

import copy
import json
import shutil
import tempfile
from pathlib import Path

import nbformat
from nbformat import v4
from nbgrader.api import Gradebook

from scratch_course import ScratchCourse
from triagestaff.engine.grade import grade
from triagestaff.model.assignment import Assignment
from triagestaff.model.cells import cell_id

PYTHON = {"name": "python3", "display_name": "Python 3", "language": "python"}
STOCK = 'c.Autograde.exporter_class = "nbconvert.exporters.NotebookExporter"'


def _cell(make, name, source, **flags):
    about = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    return make(source, metadata={"nbgrader": about | flags | {"grade_id": name}})


def answer(name, source):
    return _cell(v4.new_code_cell, name, source, solution=True)


def function(name, body):
    solution = f"    ### BEGIN SOLUTION\n    return {body}\n    ### END SOLUTION"
    return answer(name, f"def {name}(x):\n{solution}")


def check(name, source, points=1):
    return _cell(v4.new_code_cell, name, source, grade=True, locked=True, points=points)


def hidden(name, source, points=1):
    return check(name, f"### BEGIN HIDDEN TESTS\n{source}\n### END HIDDEN TESTS", points)


def locked(name, source):
    return _cell(v4.new_code_cell, name, source, locked=True)


def question(name, points=2, make=v4.new_markdown_cell, source="The model answer."):
    return _cell(make, name, source, grade=True, solution=True, points=points)


def task(name, points=2):
    return _cell(v4.new_markdown_cell, name, "Draw it.", task=True, locked=True, points=points)


def write_source(folder, old=False, kernel=PYTHON, **notebooks):
    """With `old`, in nbformat 4.2, whose cells have no ids."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, cells in notebooks.items():
        notebook = v4.new_notebook(cells=copy.deepcopy(cells), metadata={"kernelspec": kernel})
        for cell in notebook.cells if old else []:
            notebook.nbformat_minor = 2
            del cell["id"]
        nbformat.write(notebook, folder / f"{name}.ipynb")
    return Assignment(folder)


def typed_into(release, **answers):
    notebook = copy.deepcopy(release)
    for cell in notebook.cells:
        cell.source = answers.get(cell_id(cell), cell.source)
    return notebook


def handout(course, name, notebook, /, **answers):
    path = course.folder("release", name) / f"{notebook}.ipynb"
    return typed_into(nbformat.read(path, nbformat.NO_CONVERT), **answers)


def hand_in(course, name, student, **notebooks):
    (folder := course.folder("submitted", name, student)).mkdir(parents=True, exist_ok=True)
    for each, notebook in notebooks.items():
        (folder / f"{each}.ipynb").write_text(json.dumps(notebook))


def result_of(assignment, files):
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_text(content if type(content) is str else json.dumps(content))
        return grade(assignment, Path(folder))


def in_gradebook(course, name):
    """By student, notebook and cell: the automatic points, and whether a TA has to mark it."""
    with Gradebook(course.directories.db_url, course.directories.course_id) as gradebook:
        return {
            (work.student_id, notebook.name, g.name): (g.auto_score, g.needs_manual_grade)
            for work in gradebook.find_assignment(name).submissions
            for notebook in work.notebooks
            for g in notebook.grades
        }


def by_stock_nbgrader(course, name):
    """In a copy of the course, with nbgrader's own executor and real kernels."""
    stock = ScratchCourse.find(shutil.copytree(course.root, course.root.with_name("stock")))
    stock.configure(STOCK)
    stock.run("nbgrader", "autograde", name, fresh=True)
    return in_gradebook(stock, name)
