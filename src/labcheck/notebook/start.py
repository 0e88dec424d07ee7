"""The first call in a notebook."""

import json
import sys
import tomllib
from pathlib import Path
from typing import Any

from ..lesson import DIAGNOSES_FILE, EXERCISES_FILE, OUTLINE_FILE, Part, being_graded, current
from .alt_text import describe_figures
from .kernel import watch_cells


def begin() -> None:
    """Load the notebook's hints and points, and keep the errors in provided cells short."""
    # They lie beside the libraries' file, or beside this package if the notebook unpacked it.
    beside = (each for each in Path(__file__).parents[2:4] if (each / OUTLINE_FILE).exists())
    folder = next(beside, Path())

    def read(name: str, parse: Any) -> Any:
        return parse((folder / name).read_text("utf-8")) if (folder / name).exists() else {}

    current.exercises = read(EXERCISES_FILE, tomllib.loads)
    current.diagnoses = read(DIAGNOSES_FILE, json.loads)
    if not being_graded():
        outline = read(OUTLINE_FILE, json.loads)
        current.parts = [Part(**part) for part in outline.pop("parts", [])]
        vars(current).update(outline)
    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        watch_cells(shell)
        describe_figures(shell)
