"""Three-way merges, by git. A notebook goes cell by cell, so that a conflict has a name."""

import json
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat

from ..model.cells import key_of
from ..model.errors import CourseError

Cells = dict[str, Any]


@dataclass
class Merger:
    new_wins: bool = False  # where both sides changed the same thing
    conflicts: list[str] = field(default_factory=list)

    def value(self, base: Any, mine: Any, new: Any, where: str) -> Any:
        if mine == base or new in (base, mine):
            return new if mine == base else mine
        if all(isinstance(each, dict) for each in (base, mine, new)):
            merged = {
                k: self.value(base.get(k), mine.get(k), new.get(k), where) for k in new | mine
            }
            return {key: value for key, value in merged.items() if value is not None}
        if all(isinstance(each, str) for each in (base, mine, new)):
            return self.text(base + "\n", mine + "\n", new + "\n", where).removesuffix("\n")
        self.conflicts.append(where)
        return new if self.new_wins else mine

    def text(self, base: str, mine: str, new: str, where: str) -> str:
        merged, clashes = _merge_file(base, mine, new)
        if not clashes:
            return merged
        own = merged.partition("<<<<<<< ")[2].splitlines()[1].strip()
        self.conflicts.append(where + (f", at {own[:60]!r}" if own not in ("", "=======") else ""))
        return _merge_file(base, mine, new, "--theirs" if self.new_wins else "--ours")[0]

    def notebook(self, base: str, mine: str, new: str, where: str) -> str:
        old, own, fresh = (_cells(text, where) for text in (base, mine, new))
        merged = {
            key: self.value(old.get(key), own.get(key), fresh.get(key), f"{where}, cell {key}")
            for key in fresh | own
        }
        was, own_order, new_order = ("\n".join([*cells, ""]) for cells in (old, own, fresh))
        order = dict.fromkeys(
            [*_merge_file(was, own_order, new_order, "--union")[0].splitlines(), *merged]
        )
        notebook = nbformat.v4.reads(mine)
        notebook.cells = [nbformat.from_dict(merged[key]) for key in order if merged.get(key)]
        for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
            cell.update(outputs=[], execution_count=None)
        return f"{nbformat.v4.writes(notebook)}\n"


def same_lesson(one: str, other: str, where: str) -> bool:
    return list(_cells(one, where).items()) == list(_cells(other, where).items())


def points_in(notebook: bytes, where: str) -> dict[str, float]:
    cells = _cells(notebook.decode("utf-8-sig", "replace"), where)
    graded = {key: cell["metadata"].get("nbgrader", {}) for key, cell in cells.items()}
    return {key: each["points"] for key, each in graded.items() if each.get("points")}


def _cells(text: str, where: str) -> Cells:
    """Without what Jupyter changes when it only runs and saves a notebook."""
    try:
        cells = {
            key_of(cell): json.loads(json.dumps(cell)) for cell in nbformat.v4.reads(text).cells
        }
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise CourseError(f"{where} is not a readable notebook: {error}") from error
    for cell in cells.values():
        cell.pop("outputs", None), cell.pop("execution_count", None)
        cell["metadata"] = {
            key: value
            for key, value in cell["metadata"].items()
            if key not in ("collapsed", "scrolled", "execution", "trusted", "slideshow")
            and value != []
            if (key, value) != ("editable", True)
        }
    return cells


def _merge_file(base: str, mine: str, new: str, option: str = "--quiet") -> tuple[str, bool]:
    if not shutil.which("git"):
        raise CourseError("Merging your edits needs git, which is not installed.")
    with tempfile.TemporaryDirectory() as folder:
        for name, text in {"mine": mine, "base": base, "new": new}.items():
            Path(folder, name).write_bytes(text.replace("\r\n", "\n").encode())
        command = ["git", "merge-file", "--stdout", option, "mine", "base", "new"]
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    if not 0 <= done.returncode <= 127:  # up to that, the number of conflicts
        raise CourseError(f"git could not merge: {done.stderr}")
    return done.stdout, done.returncode > 0
