"""An exercise that is dropped becomes provided code, so that whatever builds on it still runs."""

import re
from collections.abc import Collection
from itertools import product

from nbformat import NotebookNode

from .cells import cell_id, is_exercise, is_question, is_test

SOLUTION_MARKERS = re.compile(r"^ *### (BEGIN|END) SOLUTION\n?", re.MULTILINE)
GIVEN = "# This one is given to you, and earns no points. Just run it.\n"
WITHDRAWN = "*This question has been dropped. It earns no points, and needs no answer.*"


def drop_exercises(notebook: NotebookNode, names: Collection[str]) -> list[str]:
    """Or written questions. An exercise's tests go too. Returns those that the notebook had."""
    found, kept, dropping = [], [], False
    for cell in notebook.cells if names else []:
        if is_exercise(cell) and (dropping := cell_id(cell) in names):
            found.append(cell_id(cell))
            cell.source = GIVEN + SOLUTION_MARKERS.sub("", cell.source).rstrip()
            cell.metadata.nbgrader.update(solution=False, locked=True)
        elif is_question(cell) and cell_id(cell) in names:
            found.append(cell_id(cell))
            _withdraw(cell)
        if not (dropping and is_test(cell)):
            kept.append(cell)
    notebook.cells = kept or notebook.cells
    for other in [cell_id(cell) for cell in kept if is_exercise(cell)][:1]:
        for cell, name in product(kept, found):  # A lesson shows how to ask for a hint.
            cell.source = cell.source.replace(f'hint("{name}")', f'hint("{other}")')
    return found


def _withdraw(question: NotebookNode) -> None:
    given = GIVEN + SOLUTION_MARKERS.sub("", question.source).rstrip()
    question.source = given if question.cell_type == "code" else WITHDRAWN
    question.pop("attachments", None)
    question.metadata.nbgrader.pop("points", None)
    question.metadata.nbgrader.update(grade=False, solution=False, task=False, locked=True)
