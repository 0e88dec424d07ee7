"""Whose file is this? The naming rules of Canvas, Moodle and a plain folder."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..model.assignment import Assignment
from .entries import Entry

MOODLE = re.compile(
    r"(?P<prefix>(?P<name>[^/]*)_(?P<key>\d+)_assignsubmission_(?:file|onlinetext)(?:_?/|_))(?P<file>.+)"
)
UPLOAD = r"_(?:(?P<attachment>\d+)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
CANVAS = re.compile(r"(?:(?P<name>[^/]*?)_)??(?P<late>LATE_)?(?P<key>\d+)" + UPLOAD)
ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<key>[A-Za-z0-9]+)" + UPLOAD)
ENDING = re.compile(r"\.(ipynb(\.json|\.txt)?|[^.]+)$", re.IGNORECASE)


@dataclass(frozen=True)
class Upload:
    entry: Entry
    lms: str  # canvas, moodle or folder
    key: str  # the LMS's id, or the name in a plain folder
    file: str  # as the student named it
    path: str  # the entry's name, less any folder around the whole download
    name: str = ""
    late: bool = False
    attachment: int = 0  # Canvas numbers its uploads in order.


def identify(entries: list[Entry], assignment: Assignment) -> tuple[list[Upload], list[Entry]]:
    """The uploads, by the naming rule that most entries follow, and the entries that do not."""
    usable = [entry for entry in entries if ".." not in entry.parts and entry.parts]
    skip = _wrapping_folders(usable, assignment)
    paths = [(entry, "/".join(entry.parts[skip:])) for entry in usable]

    def by(rule: Callable[[Entry, str], Upload | None]) -> list[Upload]:
        return [upload for entry, path in paths if (upload := rule(entry, path))]

    canvas, anonymous = by(_canvas), by(_anonymous)
    # One student may be called Anon. And `hw_2026_10_ann.ipynb` only looks like Canvas.
    canvas = anonymous if {u.path for u in canvas} <= {u.path for u in anonymous} else canvas
    numbered = [(upload.key, upload.attachment) for upload in canvas if upload.attachment]
    canvas = canvas if 2 * len(set(numbered)) > len(numbered) or not numbered else []
    uploads = by(_moodle)
    if not uploads:
        uploads = (
            canvas if 2 * len(canvas) >= len(paths) else by(partial(_plain, assignment=assignment))
        )
    known = {id(upload.entry) for upload in uploads}
    return uploads, [entry for entry in entries if id(entry) not in known]


def _wrapping_folders(entries: list[Entry], assignment: Assignment) -> int:
    """How many folders stand around everything, as when a download is unzipped and zipped again."""
    depth = 0
    while entries and all(
        len(e.parts) > depth + 1 and e.parts[depth] == entries[0].parts[depth] for e in entries
    ):
        below = [entry.parts[depth + 1 :] for entry in entries]
        one_student = "_assignsubmission_" in entries[0].parts[depth] or (
            any(parts[0] in (assignment.file_name, assignment.name) for parts in below)
            or (len(below) == 1 == len(below[0]) and not CANVAS.fullmatch(below[0][0]))
        )
        if one_student and not (len(below[0]) == 1 and MOODLE.fullmatch(below[0][0])):
            break
        depth += 1
    return depth


def _moodle(entry: Entry, path: str) -> Upload | None:
    found = MOODLE.fullmatch(path)
    return (
        Upload(entry, "moodle", found["key"], found["file"], path, found["name"]) if found else None
    )


def _canvas(
    entry: Entry, path: str, pattern: re.Pattern[str] = CANVAS, prefix: str = ""
) -> Upload | None:
    if not (found := pattern.fullmatch(path)):
        return None
    file, attachment = found["file"] or found["typed"], int((found["attachment"] or "0")[:18])
    name = found.groupdict().get("name") or ""
    return Upload(
        entry, "canvas", prefix + found["key"], file, path, name, bool(found["late"]), attachment
    )


def _anonymous(entry: Entry, path: str) -> Upload | None:
    return _canvas(entry, path, ANONYMOUS, "anon-")  # so that it is never taken for a user id


def _plain(entry: Entry, path: str, assignment: Assignment) -> Upload | None:
    student, _, file = path.partition("/")
    if file:
        return Upload(entry, "folder", student, file, path)
    if not re.search(r"\.(ipynb|zip)\b", path, re.IGNORECASE):
        return None
    ours = f"(?:{re.escape(assignment.name)}|{re.escape(assignment.notebook_name)})"
    stem = re.sub(r"( \(\d+\)|-Copy\d+)$", "", ENDING.sub("", path))
    student = re.sub(rf"^{ours}([ _-]+|$)|[ _-]+{ours}$", "", stem, flags=re.IGNORECASE)
    return Upload(entry, "folder", student, path, path) if student else None
