"""A source notebook as nbgrader grades it: with the header, the footer and any generated tests."""

import json
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from traitlets.config import Config

from .cells import cell_id, is_exercise, is_question, setting
from .errors import CourseError
from .files import digest, write_whole
from .settings import configured, course_root

BUILT = Path(".course", "built")  # below the course's folder


def read_source(path: Path, config: Config) -> NotebookNode:
    def cells_of(end: str) -> list[NotebookNode]:
        name = configured(config, "IncludeHeaderFooter", end, "")
        return _read(course_root(config) / name).cells if name else []

    notebook = _read(path)
    notebook.cells = [*cells_of("header"), *notebook.cells, *cells_of("footer")]
    return notebook


def _read(path: Path) -> NotebookNode:
    try:
        notebook: NotebookNode = nbformat.convert(nbformat.reader.reads(path.read_text("utf-8")), 4)
    except (OSError, ValueError, nbformat.ValidationError) as error:
        raise CourseError(f"{path} is not a readable notebook: {error}") from error
    return notebook


def note_built(path: Path, config: Config, cells: list[NotebookNode]) -> None:
    """AUTOTEST lines, and an instructor's own preprocessors, make tests that only a build knows."""
    kept = {"source": _digest(read_source(path, config)), "cells": list(filter(cell_id, cells))}
    write_whole(_record(path, config), json.dumps(kept))


def as_built(notebook: NotebookNode, path: Path, config: Config) -> None:
    """Give it the tests and provided code of its last build, unless it was edited after that."""
    record = _record(path, config)
    kept = nbformat.from_dict(json.loads(record.read_bytes()) if record.exists() else {})
    if kept.get("source") != _digest(notebook):
        return
    built = {cell_id(cell): cell for cell in kept.cells}
    cells = [cell for cell in notebook.cells if not cell_id(cell) or cell_id(cell) in built]
    after = -1
    for name, cell in built.items():
        place = next((i for i, each in enumerate(cells) if cell_id(each) == name), None)
        if place is None:
            cells.insert(place := after + 1, cell)
        elif cell.cell_type == "code" and not is_exercise(cell) and not is_question(cell):
            cells[place] = cell
        else:  # The build has taken its answer out.
            cells[place].metadata.nbgrader = cell.metadata.nbgrader
        after = place
    notebook.cells = cells


def _record(path: Path, config: Config) -> Path:
    return course_root(config) / BUILT / path.parent.name / f"{path.stem}.json"


def _digest(notebook: NotebookNode) -> str:
    flags = "grade_id", "points", "grade", "solution", "task", "locked"
    return digest(
        [
            ([setting(cell, flag) for flag in flags], cell.cell_type == "code" and cell.source)
            for cell in notebook.cells
            if cell_id(cell) or cell.cell_type == "code"
        ]
    )
