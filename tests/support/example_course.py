"""The authoring page's example assignment, and ways to change it and to answer it."""

import json
import shutil
import tempfile
from pathlib import Path

import nbformat

from scratch_course import REPOSITORY, cell, code
from triagestaff.commands.simulated import simulate
from triagestaff.engine.grade import grade
from triagestaff.model.assignment import Assignment
from triagestaff.model.cells import cell_id

NAME, FILE, QUESTION = "example", "weather.ipynb", "faulty"
EXAMPLE = Assignment(REPOSITORY / "docs" / NAME)
AUTOMATIC = 10
WRONG_MEDIAN = "def median(values):\n    return float(max(values))"


def notebook_of(assignment=EXAMPLE, blank=False, **answers):
    """That of a student who has everything right but the answers given."""
    notebook = nbformat.from_dict(json.loads(json.dumps(assignment.release)))
    right = {} if blank else simulate(assignment, 1, "").answers(assignment)
    for each in notebook.cells:
        each.source = (right | answers).get(cell_id(each), each.source)
    return notebook


def graded(notebook, assignment=EXAMPLE, files=None, options=None):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in {assignment.file_name: json.dumps(notebook), **(files or {})}.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text)
        return grade(assignment, Path(folder), options)


def graded_notebook(result):
    (notebook,) = result.notebooks.values()
    return notebook


def lost(result):
    return {name for name, each in result.exercises.items() if each.blank or each.messages}


def told(result, exercise):
    return "\n".join(result.exercises[exercise].messages.values())


def marked_cell(name, source, kind, points=None):
    """A cell for a source notebook. Its kind is answer, test or provided."""
    made = code(source)
    made.id = name
    flags = {"grade": kind == "test", "solution": kind == "answer", "locked": kind != "answer"}
    worth = {} if points is None else {"points": points}
    made.metadata["nbgrader"] = {"grade_id": name, "schema_version": 3, **flags, **worth}
    return made


def assignment_of(folder, *cells, setup=None, config=None, files=None):
    """The example's setup, then these (id, source, kind, points)."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    first = marked_cell("setup", setup or cell(EXAMPLE, "setup").source, "provided")
    notebook = nbformat.v4.new_notebook(cells=[first, *(marked_cell(*each) for each in cells)])
    nbformat.write(notebook, folder / "own.ipynb")
    for name, text in (files or {}).items():
        (folder / name).write_text(text)
    return Assignment(folder, config) if config else Assignment(folder)
