"""Which of a student's files make up the submission."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ..engine.submission import NOTEBOOK_NAME, Unreadable, answers_in, read_cells, require_own
from ..model.assignment import Assignment
from ..model.limits import Limits
from ..term.lateness import TIMESTAMP_FILE
from .names import Upload


@dataclass(frozen=True)
class File:
    upload: Upload
    name: str  # with the zips and folders that it lay in
    content: bytes

    @property
    def base(self) -> str:
        return PurePosixPath(self.name).name


@dataclass
class Choice:
    upload: Upload
    files: dict[str, bytes] = field(default_factory=dict)  # by the name to store them under
    notes: list[str] = field(default_factory=list)
    has_notebook: bool = False


def choose(
    files: list[File], assignment: Assignment, exercises_of: dict[str, list[str]], limits: Limits
) -> Choice:
    notebooks = [file for file in files if NOTEBOOK_NAME.search(file.name)]
    choice = Choice(files[-1].upload)
    if not notebooks:
        choice.files = {file.base: file.content for file in files}
        return choice

    problems = {}

    def merit(file: File) -> tuple[object, ...]:
        try:
            cells = read_cells(file.content, limits)
            if assignment.has_setup:
                require_own(cells, assignment, exercises_of)
            answers = answers_in(cells, assignment)
        except Unreadable as error:
            problems[file.name], answers = str(error), -1
        copy = re.search(r"(?:-(?:Copy)?|\()(\d{1,3})\)?\.ipynb", file.base)
        # Canvas says which upload is the latest. Elsewhere, the fullest is the best guess.
        # A damaged file still ranks above a blank one: better no mark than a false 0.
        attempted = 2 if answers > 0 else 1 if answers < 0 else 0
        return attempted, file.upload.attachment, answers, int(copy[1]) if copy else 0

    for name in assignment.notebooks:
        several = len(assignment.notebooks) > 1
        rivals = [
            file
            for file in notebooks
            if not several or re.match(rf"{re.escape(name)}\b", file.base)
        ]
        if not rivals:
            continue
        best = max(rivals, key=merit) if len(rivals) > 1 else rivals[0]
        choice.upload, choice.has_notebook = best.upload, True
        choice.files[f"{name}.ipynb"] = best.content
        if len(rivals) > 1:
            dated = len({file.upload.attachment for file in rivals}) > 1
            why = "the latest upload with answers" if dated else "it has the most answers"
            others = (
                f"{f.name} ({problems[f.name]})" if f.name in problems else f.name
                for f in rivals
                if f is not best
            )
            choice.notes.append(f"Chose {best.name} ({why}) over {', '.join(others)}.")
        elif ".zip/" in best.name.lower():
            choice.notes.append(f"Took {best.name}.")
    for file in sorted(files, key=lambda file: file.upload.attachment):
        # Only an instructor's own folder can say when work came in.
        stamp = (
            file.base == TIMESTAMP_FILE
            and file.upload.lms == "folder"
            and ".zip/" not in file.name.lower()
        )
        if stamp or file.base.endswith(".py"):
            choice.files[file.base] = file.content
    return choice
