"""Write each exercise's and question's points into the notebook's text, from its cells."""

import re

from nbformat import NotebookNode

from .added_cells import locked_cell
from .cells import HIDDEN_TESTS, SETUP, cell_id, is_exercise, is_question, is_test, points_of
from .wording import counted

TYPED = re.compile(r" *\([\d.]+ points?\)")
HEADING = re.compile(r"^#+ .*\S", re.MULTILINE)


def show_points(notebook: NotebookNode) -> None:
    if not any(cell_id(cell) == SETUP for cell in notebook.cells):
        return
    cells: list[NotebookNode] = []
    for number, cell in enumerate(notebook.cells):
        text = ""
        if is_exercise(cell):
            text = _of_exercise(cell_id(cell), notebook.cells[number + 1 :])
        elif is_question(cell):
            prompt = cell if cell.metadata.nbgrader.get("task") else cells[-1]
            asks = prompt.cell_type == "markdown" and (prompt is cell or not is_question(prompt))
            worth = counted(points_of(cell), "point")
            if asks:
                prompt.source = _with_points(prompt.source, f"({worth})")
            else:
                text = f"**{worth}**"
        if text:
            cells.append(locked_cell(notebook, "markdown", f"points-{cell_id(cell)}"[:64], text))
        cells.append(cell)
    notebook.cells = cells


def _of_exercise(name: str, below: list[NotebookNode]) -> str:
    end = next((i for i, cell in enumerate(below) if is_exercise(cell)), len(below))
    tests = [cell for cell in below[:end] if is_test(cell)]
    points = sum(map(points_of, tests))
    hidden = sum(points_of(test) for test in tests if HIDDEN_TESTS.search(test.source))
    share = (
        "" if not hidden else f", {'all' if hidden == points else f'{hidden:g}'} from hidden tests"
    )
    return f"**`{name}`: {counted(points, 'point')}**{share}." if points else ""


def _with_points(prompt: str, points: str) -> str:
    """In place of any that its author typed, or else after its last heading."""
    headings = list(HEADING.finditer(prompt))
    start = headings[-1].start() if headings else 0
    if typed := TYPED.search(prompt, start):
        return f"{prompt[: typed.start()]} {points}{prompt[typed.end() :]}"
    if headings:
        return f"{prompt[: headings[-1].end()]} {points}{prompt[headings[-1].end() :]}"
    return f"{prompt}\n\n{points}"
