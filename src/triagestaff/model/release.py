"""What students are handed, worked out from the source alone, so that it cannot be out of date."""

import copy
import logging
from typing import Any
from urllib.parse import unquote

from nbformat import NotebookNode
from traitlets.config import Config

from .points import show_points

STEPS = (
    "LockCells ClearMarkScheme ClearSolutions ClearOutput ClearHiddenTests ComputeChecksums".split()
)


def blank_notebook(source: NotebookNode, config: Config) -> NotebookNode:
    """By nbgrader's own steps and the course's settings for them. May raise what they raise."""
    from nbgrader import preprocessors  # slow, and the grading processes have no need of it

    settings: Any = config.copy()
    settings.ClearMarkScheme.update(enforce_metadata=False, check_attachment_leakage=False)
    notebook, log = copy.deepcopy(source), logging.Logger("quiet", logging.CRITICAL)
    show_points(notebook)
    for step in STEPS:
        notebook, _ = getattr(preprocessors, step)(config=settings, log=log).preprocess(
            notebook, {}
        )
    drop_unused_attachments(notebook)
    return notebook


def drop_unused_attachments(notebook: NotebookNode) -> None:
    """nbgrader clears a model answer's text, and leaves its pictures in the file."""
    for cell in notebook.cells:
        text = cell.source + unquote(cell.source)
        attached = cell.pop("attachments", None) or {}
        if kept := {name: data for name, data in attached.items() if f"attachment:{name}" in text}:
            cell.attachments = kept
