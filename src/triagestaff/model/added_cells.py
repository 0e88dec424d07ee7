"""The code cells that a build adds to a release, and how grading takes them out again."""

import re

from nbformat import NotebookNode, from_dict

from .cells import SETUP, add_tag, cell_id
from .packages import LIBRARIES_FILE

FILES_ID, PROGRESS_ID = "course-files", "course-progress"
# Grading knows these cells by their comments. Add lines freely, but those handed out must stay.
FILES_CHECK = f"""\
# Run this cell first: it loads the course's helpers.
# This notebook needs the files that came with it.
import os
import sys

try:
    open("outline.json").close()
    open("{LIBRARIES_FILE}").close()
except FileNotFoundError:
    raise FileNotFoundError(
        "This notebook is not in the folder that it came in. Unzip the download again, put the "
        "notebook into that folder, and open it there."
    ) from None
sys.path.insert(0, os.path.abspath("{LIBRARIES_FILE}"))"""
PROGRESS = """\
# Where you stand. Run this cell whenever you like.
import labcheck

labcheck.show_progress()"""
# Colab shows the title of a folded cell, and JupyterLab its first line.
UNPACK = '''\
# @title Run this cell first: it unpacks the course's helpers and data
def _unpack_course_files(packed, beside):
    import atexit, base64, io, pathlib, shutil, sys, tempfile, zipfile

    folder = pathlib.Path(tempfile.mkdtemp(prefix="course-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))).extractall(folder)
    for name in beside:
        here = pathlib.Path(name)
        if not here.exists():
            here.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder / name, here)
        elif here.read_bytes() != (folder / name).read_bytes():
            print(f"You have a different {name} here. Rename it and run this again to get ours.")
    loaded = getattr(sys.modules.get("labcheck"), "__file__", None)
    if not loaded or not pathlib.Path(loaded).parents[1].name.startswith("course-"):
        sys.path.insert(0, str(folder))


_unpack_course_files(
    beside=BESIDE,
    packed="""
PACKED""",
)'''
PREDICTION = """\
# Put your prediction's letter in place of the ?, and run this cell. It costs no points.
import labcheck

labcheck.my_prediction("QUESTION", "?")"""
OF_A_PREDICTION = re.compile(r"^(labcheck\.)?my_prediction\(.*\n?", re.MULTILINE)
SHOWS_A_RESULT = re.compile(r"""^if (?:\w+\.)?predicted\(["']([\w-]+)["']\):""", re.MULTILINE)
FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}  # in JupyterLab, and in Colab
ADDED = (FILES_CHECK, PROGRESS, UNPACK, PREDICTION)
PACKED_LINE = re.compile(r'[A-Za-z0-9+/=]{76}|[A-Za-z0-9+/=]*""",|beside=\[.*\],')
GOES_ON = "raises-exception"  # With this tag, JupyterLab's Run All does not stop at an error.


def add_course_cells(notebook: NotebookNode) -> None:
    if not any(cell_id(cell) == SETUP for cell in notebook.cells):
        return
    _ask_for_predictions(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "code" and cell_id(cell) != SETUP:
            add_tag(cell, GOES_ON)
    first = next(i for i, cell in enumerate(notebook.cells) if cell.cell_type == "code")
    notebook.cells.insert(first, locked_cell(notebook, "code", FILES_ID, FILES_CHECK))
    notebook.cells[first].metadata["jupyter"] = {"source_hidden": True}
    notebook.cells.append(locked_cell(notebook, "code", PROGRESS_ID, PROGRESS))


def _ask_for_predictions(notebook: NotebookNode) -> None:
    """Fold each cell that would give a result away, and put one for the prediction above it."""
    cells = []
    for cell in notebook.cells:
        if cell.cell_type == "code" and (found := SHOWS_A_RESULT.search(cell.source)):
            source = PREDICTION.replace("QUESTION", found[1])
            cells.append(locked_cell(notebook, "code", f"my-{cell_id(cell)}"[:64], source))
            cells[-1].metadata.clear()  # It is the student's to edit.
            cell.metadata.update(FOLDED)
        cells.append(cell)
    notebook.cells = cells


def without_added_code(source: str) -> str | None:
    """What a student typed into one of these cells, or None for any other cell."""
    for text in ADDED:
        comments = {line for line in text.splitlines() if line.startswith("#")}
        if comments.intersection(source.splitlines()):
            whole = re.escape(text).replace("BESIDE", ".*").replace("PACKED", r"[\w+/=\n]*")
            if found := re.search(whole, source):
                return source[: found.start()] + source[found.end() :]
            ours, source = set(text.splitlines()), OF_A_PREDICTION.sub("", source)
            lines = (line for line in source.splitlines() if line not in ours)
            return "\n".join(line for line in lines if not PACKED_LINE.fullmatch(line.strip()))
    return None


def locked_cell(notebook: NotebookNode, kind: str, name: str, source: str) -> NotebookNode:
    flags = {"grade": False, "locked": True, "solution": False, "task": False}
    about = {"nbgrader": {**flags, "grade_id": name, "schema_version": 3}}
    cell: NotebookNode = from_dict({"cell_type": kind, "metadata": about, "source": source})
    if kind == "code":
        cell.update(outputs=[], execution_count=None)
    if notebook.nbformat_minor >= 5:
        cell.id = name
    return cell
