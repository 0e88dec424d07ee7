"""The files that a student handed in, and a notebook's cells. Nothing is run."""

import codecs
import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from ..model.added_cells import without_added_code
from ..model.code import Code
from ..model.files import MB, digest, file_digest
from ..model.limits import Limits
from ..model.packages import OUR_FILES

# Browsers and mail programs add the second endings.
NOTEBOOK_NAME = re.compile(r"\.ipynb(\.json|\.txt)?$", re.IGNORECASE)
NOTEBOOK_TEXT = re.compile(rb'"cell_type"\s*:\s*"(code|markdown)"')
CONFLICT = re.compile(
    rb"^<{7}[^\n]*\n(?P<ours>.*?)(?:^\|{7}.*?)?^={7}\r?\n(?P<theirs>.*?)^>{7}[^\n]*\n?",
    re.MULTILINE | re.DOTALL,
)
MOST_CONFLICTS = 2000
EARLIER = ".earlier"  # in a student's folder: files that were replaced, from before attempts
RECOVERED = "recovered.ipynb"  # what an instructor puts there, to have it graded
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
    saved_outputs: Any = None  # unchecked

    @property
    def grade_id(self) -> str:
        return str(self.nbgrader.get("grade_id", ""))

    @cached_property
    def code(self) -> Code:
        return Code(self.source if self.kind == "code" else "")

    @cached_property
    def is_untouched(self) -> bool:
        """Whether it is as it was handed out, in any release, by nbgrader's checksum."""
        meta = self.nbgrader
        grade, solution = bool(meta.get("grade")), bool(meta.get("solution"))
        locked = not solution and (grade or bool(meta.get("locked")))
        points = meta.get("points") if grade else None
        worth = str(float(points)) if isinstance(points, int | float) and abs(points) < 1e9 else ""
        text = f"{self.source}{self.kind}{grade}{solution}{locked}{self.grade_id}{worth}"
        return meta.get("checksum") == hashlib.md5(text.encode(errors="replace")).hexdigest()


def is_notebook(name: str, read: Callable[[], bytes]) -> bool:
    """By its name, or else by what it holds."""
    if NOTEBOOK_NAME.search(name):
        return True
    content = read()
    is_object = content[:100].removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{")
    return is_object and b'"cells"' in content and bool(NOTEBOOK_TEXT.search(content))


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
        require_within(limits, count, 0)
        if path.is_file() and not path.is_symlink():
            files[path.relative_to(folder).as_posix()] = path
            size += path.stat().st_size
    require_within(limits, 0, size)
    return files


def require_within(limits: Limits, files: int, size: int) -> None:
    if files > limits.submission_files:
        raise Unreadable(f"More than {limits.submission_files} files were handed in.")
    if size > limits.submission_mb * MB:
        raise Unreadable(
            f"The files take {size / MB:.0f} MB, and the limit is {limits.submission_mb:g}."
        )


def beside(folder: Path, limits: Limits, notebook: str) -> dict[str, Path]:
    """The student's other files, by their names as seen from the notebook."""
    found, home, files = {}, PurePosixPath(notebook).parent, handed_in(folder, limits)
    for name in sorted(map(PurePosixPath, files), key=lambda n: n.is_relative_to(home)):
        seen = name.relative_to(home) if name.is_relative_to(home) else name
        if name.as_posix() != notebook and seen.parts[0] not in OUR_FILES:
            found[seen.as_posix()] = files[name.as_posix()]
    return found


def merged_files(ours: Mapping[str, Path], theirs: Mapping[str, Path]) -> dict[str, Path]:
    """Ours stay, and no name is both a file and a folder."""
    files = dict(ours)
    folders = {str(above) for name in files for above in PurePosixPath(name).parents}
    for name, path in theirs.items():
        above = set(map(str, PurePosixPath(name).parents))
        if name not in files and name not in folders and not above & files.keys():
            files[name] = path
            folders |= above
    return files


def submission_digest(folder: Path, limits: Limits) -> str:
    try:
        return digest({name: file_digest(path) for name, path in handed_in(folder, limits).items()})
    except Unreadable as error:
        return digest(str(error))


def attempts_folder(folder: Path) -> Path:
    """Where the other attempts at the work in `folder` are kept, each under its number."""
    return folder.parent / ".attempts" / folder.name


def earlier_notebooks(folder: Path) -> list[Path]:
    attempts = sorted(attempts_folder(folder).glob("[0-9]*"))
    replaced = [old for each in (*attempts, folder) for old in sorted(each.glob(f"{EARLIER}/*"))]
    return [
        path
        for each in (*replaced, *attempts)
        for path in sorted(each.glob("*.ipynb"))
        if not any(part.is_symlink() for part in (path, *path.parents[:2]))
    ]


def links_in(folder: Path) -> list[str]:
    return [path.name for path in _walk(folder) if path.is_symlink()]


def read_cells(content: bytes, limits: Limits) -> list[HandedCell]:
    """Read leniently: a notebook that Jupyter would call invalid can still hold good work."""
    if not (conflicts := len(re.findall(rb"(?m)^<{7}", content))):
        return _read_cells(content, limits)
    with suppress(Unreadable):
        if conflicts <= MOST_CONFLICTS and conflicts == len(re.findall(rb"(?m)^>{7}", content)):
            ours, theirs = (
                _read_cells(CONFLICT.sub(side, content), limits)
                for side in (rb"\g<ours>", rb"\g<theirs>")
            )
            if [c.source for c in ours] == [c.source for c in theirs]:  # Only outputs differ.
                return ours
    line = content[: content.index(b"<" * 7)].count(b"\n") + 1
    raise Unreadable(f"has an unresolved git merge conflict, which starts at line {line}")


def _read_cells(content: bytes, limits: Limits) -> list[HandedCell]:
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
        raise Unreadable(f"needs more than {limits.memory_mb:g} MB of memory to open") from error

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
    cells = [cell for each in listed if (cell := _without_course_code(_cell(_dict(each))))]
    if sum(len(cell.source) for cell in cells) > limits.source_characters:
        raise Unreadable(f"has more than {limits.source_characters:,} characters in its cells")
    return cells


def _without_course_code(cell: HandedCell) -> HandedCell | None:
    """The cells that a build adds serve only the student's own kernel. What they typed stays."""
    if (rest := without_added_code(cell.source)) is None:
        return cell
    return HandedCell("code", rest) if rest.strip() else None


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
        cell.get("outputs"),
    )


def text_of(value: Any) -> str:
    """A notebook's string or list of lines as text that can be saved, and anything else as ""."""
    lines = value if isinstance(value, list) else [value]
    return (
        "".join(line for line in lines if isinstance(line, str)).encode(errors="replace").decode()
    )


def _dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
