"""Which LMS a download or a table comes from."""

from pathlib import Path

from ..model.assignment import Assignment
from ..model.errors import CourseError
from .blackboard import Blackboard
from .brightspace import Brightspace
from .canvas import Canvas
from .entries import Entry
from .folder import PlainFolder
from .moodle import Moodle
from .system import Class, System, Upload
from .tables import LmsFile, readings

# The strictest naming rules come first.
SYSTEMS: dict[str, System] = {
    each.name: each for each in (Brightspace(), Moodle(), Blackboard(), Canvas(), PlainFolder())
}


def read_lms_file(path: Path) -> LmsFile:
    for file in readings(path):
        # In another language, Moodle's is known only by what its first column holds.
        for name in ("canvas", "brightspace", "blackboard", "moodle"):
            if SYSTEMS[name].read(file):
                file.lms = name
                return file
    raise CourseError(
        f"{path} is not a Canvas gradebook or a Moodle grading worksheet, nor the grades of "
        "Blackboard or Brightspace: it has no column ID, Identifier, Username or OrgDefinedId."
    )


def identify(
    entries: list[Entry], assignment: Assignment, known: Class | None = None
) -> tuple[list[Upload], list[Entry]]:
    """The uploads, by the first naming rule that fits, and the entries that do not follow it."""
    usable = [entry for entry in entries if ".." not in entry.parts and entry.parts]
    around = _common_folders(usable)

    def by(system: System, skip: int) -> list[Upload]:
        named = [(entry, "/".join(entry.parts[skip:])) for entry in usable]
        return system.uploads(named, assignment, known or Class())

    *strict, folder = SYSTEMS.values()
    tried = (by(system, skip) for skip in range(around + 1) for system in strict)
    uploads = next(filter(None, tried), None) or by(folder, _wrapping(usable, around, assignment))
    taken = {upload.entry.name for upload in uploads}
    strays = [entry for entry in entries if entry.name not in taken]
    if uploads and uploads[0].lms == "brightspace":
        strays = [entry for entry in strays if entry.parts[-1:] != ["index.html"]]
    return uploads, strays


def _common_folders(entries: list[Entry]) -> int:
    """How many stand around everything, as when a download is unzipped and zipped again."""
    depth = 0
    while entries and all(
        len(e.parts) > depth + 1 and e.parts[depth] == entries[0].parts[depth] for e in entries
    ):
        depth += 1
    return depth


def _wrapping(entries: list[Entry], around: int, assignment: Assignment) -> int:
    """Those of them that are not the folder of the only student."""
    ours = {assignment.name, *(f"{name}.ipynb" for name in assignment.notebooks)}
    for depth in range(around):
        below = [entry.parts[depth + 1 :] for entry in entries]
        if any(p[0] in ours for p in below) or len(below) == 1 == len(below[0]):
            return depth
    return around
