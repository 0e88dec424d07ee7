"""A tiny assignment with an open-ended exercise, and a written answer that rests on it."""

import nbformat

from example_course import assignment_of, marked_cell
from scratch_course import cell
from triagestaff.model.assignment import Assignment

SCORED = """from labcheck import Score, partial_credit, same_randomness
with same_randomness():
    found = guess()
partial_credit(2 * found, "Higher is better.", Score("Luck", found, 0, 1, {"coin": 0.5}))"""
BLANK = "### BEGIN SOLUTION\n{}\n### END SOLUTION"


def project(folder, tag="show-with:essay", **files):
    assignment = assignment_of(
        folder,
        (
            "guess",
            "def guess():\n    " + BLANK.format("return 1").replace("\n", "\n    "),
            "answer",
        ),
        ("score", SCORED, "test", 2),
        ("show-guess", "my_guess = guess()\nprint('guessed', my_guess)", "provided"),
        ("show-twice", "print(2 * my_guess)", "provided"),
        ("own", BLANK.format("print('mine')"), "answer"),
        files=files,
    )
    notebook = nbformat.read(folder / assignment.file_name, 4)
    for name in ("guess", "show-guess", "own"):
        cell(notebook, name).metadata["tags"] = [tag]
    essay = nbformat.v4.new_markdown_cell("Use it.", id="essay")
    essay.metadata = marked_cell("essay", "", "answer", 3).metadata
    essay.metadata.nbgrader.grade = True
    notebook.cells.append(essay)
    notebook.metadata.kernelspec = {
        "name": "python3",
        "display_name": "Python",
        "language": "python",
    }
    nbformat.write(notebook, folder / "own.ipynb")
    return Assignment(folder)
