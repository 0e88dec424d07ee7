"""Find a student's notebook among the files handed in, and read its cells. Nothing is run."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ..model.assignment import Assignment
from ..model.code import Code
from ..model.files import digest
from ..model.limits import MB, Limits

# Browsers and mail programs add the second endings.
NOTEBOOK_NAME = re.compile(r"\.ipynb(\.json|\.txt)?$", re.IGNORECASE)
PICTURES = ("image/png", "image/jpeg")


class Unreadable(Exception):
    """There is nothing that can be graded. The message names the cause."""


@dataclass
class HandedCell:
    kind: str
    source: str
    id: str = ""
    nbgrader: dict[str, Any] = field(default_factory=dict)
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def grade_id(self) -> str:
        return str(self.nbgrader.get("grade_id", ""))

    @cached_property
    def code(self) -> Code:
        return Code(self.source if self.kind == "code" else "")


def is_litter(name: str) -> bool:
    return name.startswith((".", "__MACOSX", "__pycache__")) or name in ("Thumbs.db", "desktop.ini")


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not is_litter(name))
        yield from (
            Path(parent, name) for name in [*folders, *sorted(names)] if not is_litter(name)
        )


def handed_in(folder: Path, limits: Limits) -> dict[str, Path]:
    """The ordinary files of a submission, by relative name. Links are never followed."""
    if folder.is_symlink():
        raise Unreadable("The submission's folder is a symbolic link.")
    files, size = {}, 0
    for count, path in enumerate(_walk(folder), 1):
        if count > limits.submission_files:
            raise Unreadable(f"More than {limits.submission_files} files were handed in.")
        if path.is_file() and not path.is_symlink():
            files[path.relative_to(folder).as_posix()] = path
            size += path.stat().st_size
    if size > limits.submission_mb * MB:
        raise Unreadable(
            f"The files take {size / MB:.0f} MB, and the limit is {limits.submission_mb}."
        )
    return files


def submission_digest(folder: Path, limits: Limits) -> str:
    def of(path: Path) -> str:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    try:
        return digest({name: of(path) for name, path in handed_in(folder, limits).items()})
    except Unreadable as error:
        return digest(str(error))


def read_submission(
    folder: Path, assignment: Assignment, exercises_of: Mapping[str, list[str]], limits: Limits
) -> tuple[list[HandedCell], list[str]]:
    """The cells of the notebook to grade, and notes on how it was chosen."""
    files = handed_in(folder, limits)
    names = sorted(
        filter(NOTEBOOK_NAME.search, files), key=lambda name: name != assignment.file_name
    )
    links = [path.name for path in _walk(folder) if path.is_symlink()]
    notes = [f"{name} is a symbolic link, and was not followed." for name in links[:5]]
    found: dict[str, list[HandedCell]] = {}
    broken = any(map(NOTEBOOK_NAME.search, links))
    for name in names:
        try:
            cells = read_cells(files[name].read_bytes(), limits)
            require_own(cells, assignment, exercises_of)
            found[name] = cells
        except Unreadable as error:
            notes.append(f"{name} {error}.")
            broken = True

    best = max(found, key=lambda name: answers_in(found[name], assignment), default=None)
    # A blank copy beside a broken notebook must not turn the broken one into a zero.
    if best is None or (broken and not answers_in(found[best], assignment)):
        others = ", ".join(list(files)[:5]) or "nothing"
        raise Unreadable(" ".join(notes[:5]) or f"No notebook was handed in, only: {others}.")
    if len(found) > 1:
        notes.append(f"Of {len(found)} notebooks, {best} has the most answers, and was graded.")
    elif best != assignment.file_name:
        notes.append(f"{best} was graded as {assignment.file_name}.")
    return found[best], notes


def answers_in(cells: list[HandedCell], assignment: Assignment) -> int:
    written = (cell.code.defines for cell in cells if not cell.code.is_stub)
    return len(set(assignment.exercises) & set().union(*written))


def read_cells(content: bytes, limits: Limits) -> list[HandedCell]:
    """Read leniently: a notebook that Jupyter would call invalid can still hold good work."""
    too_deep = Unreadable(f"is nested more than {limits.nesting} levels deep")
    if not content.strip():
        raise Unreadable("is empty")
    try:
        notebook = json.loads(content)
    except json.JSONDecodeError as error:
        if not error.doc.lstrip().startswith("{"):
            raise Unreadable("is not a notebook, but some other kind of text") from error
        if error.msg.startswith("Unterminated") or len(error.doc.rstrip()) - error.pos < 6:
            raise Unreadable("ends in mid-file") from error
        raise Unreadable(f"is damaged at line {error.lineno}") from error
    except ValueError as error:
        raise Unreadable("is cut off, or is not a notebook's text") from error
    except RecursionError as error:
        raise too_deep from error
    except MemoryError as error:
        raise Unreadable(f"needs more than {limits.memory_mb} MB of memory to open") from error

    level = [notebook]
    for _ in range(limits.nesting + 1):
        containers = [item for item in level if isinstance(item, list | dict)]
        level = [
            x for item in containers for x in (item.values() if isinstance(item, dict) else item)
        ]
    if containers:
        raise too_deep
    listed = _dict(notebook).get("cells")
    if not isinstance(listed, list):
        raise Unreadable("is not a notebook: it has no list of cells")
    if len(listed) > limits.cells:
        raise Unreadable(f"has {len(listed)} cells, and the limit is {limits.cells}")
    cells = [_cell(_dict(each)) for each in listed]
    if sum(len(cell.source) for cell in cells) > limits.source_characters:
        raise Unreadable(f"has more than {limits.source_characters:,} characters in its cells")
    return cells


def _cell(cell: dict[str, Any]) -> HandedCell:
    attachments = {
        text_of(name): {
            mime: text_of(data) for mime, data in _dict(bundle).items() if mime in PICTURES
        }
        for name, bundle in _dict(cell.get("attachments")).items()
    }
    kind = cell.get("cell_type")
    return HandedCell(
        kind if kind in ("code", "markdown") else "raw",
        text_of(cell.get("source")).replace("\r\n", "\n"),
        text_of(cell.get("id")),
        _dict(_dict(cell.get("metadata")).get("nbgrader")),
        attachments,
    )


def require_own(
    cells: list[HandedCell], assignment: Assignment, exercises_of: Mapping[str, list[str]]
) -> None:
    names = {name for cell in cells for name in (cell.grade_id, cell.id, *cell.code.defines)}
    shared = {other: len(names.intersection(theirs)) for other, theirs in exercises_of.items()}
    likeliest = max(shared, key=lambda other: (shared[other], other == assignment.name))
    if likeliest != assignment.name:
        raise Unreadable(f"is the notebook of {likeliest}, not of {assignment.name}")
    if not shared[likeliest] and not names & {question.id for question in assignment.questions}:
        raise Unreadable(f"holds none of the exercises of {assignment.name}")


def text_of(value: Any) -> str:
    """A notebook's string or list of lines as text that can be saved, and anything else as ""."""
    lines = value if isinstance(value, list) else [value]
    return (
        "".join(line for line in lines if isinstance(line, str)).encode(errors="replace").decode()
    )


def _dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
