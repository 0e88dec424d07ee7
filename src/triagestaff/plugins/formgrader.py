"""Keep what students wrote or displayed from running in Formgrader."""

import re
from typing import Any

from markupsafe import escape
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_output

from ..model.cells import cell_id
from ..pages import inert


class MakeInert(Preprocessor):
    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        if "submission_id" not in resources:
            return nb, resources  # some other export to HTML
        for name in ("student", "first_name", "last_name", "notebook_path"):  # never escaped there
            resources[name] = resources[name] and str(escape(resources[name]))
        nb.metadata = NotebookNode(language_info={"name": "python"})
        nb.cells = [_inert_cell(cell, number) for number, cell in enumerate(nb.cells)]
        return nb, resources


def _inert_cell(cell: NotebookNode, number: int) -> NotebookNode:
    kept = {"nbgrader": cell.metadata.nbgrader} if re.fullmatch(r"[\w-]+", cell_id(cell)) else {}
    if cell.cell_type == "code":
        cell.outputs = [
            new_output("display_data", {"text/html": _block(inert.output(shown))})
            for shown in cell.outputs
        ]
        cell.execution_count = None
    else:
        cell = new_markdown_cell(_block(inert.prose(cell.source, cell.get("attachments"))))
    cell.update(id=f"cell-{number}", metadata=kept)
    return cell


def _block(html: str) -> str:
    """On one line, so that Markdown passes it on whole, and marked for MathJax to leave alone."""
    one_line = re.sub(r"[\r\n$\\]", lambda match: f"&#{ord(match[0])};", str(html))
    return f'<div class="tex2jax_ignore">{one_line}</div>'
