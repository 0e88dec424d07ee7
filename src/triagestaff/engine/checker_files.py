"""The checker that a release carries, and the files that it reads."""

import json

import tomlkit

from labcheck.lesson import DIAGNOSES_FILE, EXERCISES_FILE, OUTLINE_FILE

from ..model.assignment import Assignment
from ..model.outline import outline
from ..model.packages import LIBRARIES_FILE, packed
from .catalogue import Catalogue


def checker_files(assignment: Assignment, catalogue: Catalogue) -> dict[str, bytes]:
    """A plain assignment gets none."""
    if not assignment.has_setup:
        return {}
    files = {LIBRARIES_FILE: packed(assignment.packages)}
    read = {DIAGNOSES_FILE: catalogue.on_visible_tests(), OUTLINE_FILE: outline(assignment)}
    for name, content in read.items():
        files[name] = (json.dumps(content, indent=1) + "\n").encode()
    if assignment.guide.keys() - assignment.guided:
        kept = {name: each for name, each in assignment.guide.items() if name in assignment.guided}
        files[EXERCISES_FILE] = tomlkit.dumps(kept).encode()
    return files
