"""A plain folder of notebooks."""

import re
from contextlib import suppress

from ..engine.submission import is_notebook
from ..model.assignment import Assignment
from ..model.files import MB
from .entries import BROKEN_ZIP, Entry, is_named_as_work
from .system import Class, Named, System, Upload

ENDING = re.compile(r"\.(ipynb.*|tar[^.]*\.\w+|[^.]+)$", re.IGNORECASE)


class PlainFolder(System):
    name = "folder"

    def uploads(self, entries: Named, assignment: Assignment, known: Class) -> list[Upload]:
        ours = f"(?:{'|'.join(map(re.escape, [*assignment.notebooks, assignment.name]))})"
        found = []
        for entry, path in entries:
            student, _, file = path.partition("/")
            if not file and _is_work(entry, assignment):
                stem = re.sub(r"( \(\d+\)|-Copy\d+)$", "", ENDING.sub("", path))
                student = re.sub(rf"^{ours}([ _-]+|$)|[ _-]+{ours}$", "", stem, flags=re.IGNORECASE)
                file = path
            if student and file:
                found.append(Upload(entry, self.name, student, file, path))
        return found

    def owner(self, upload: Upload, known: Class) -> str | None:
        return known.group_called(upload.key) or None


def _is_work(entry: Entry, assignment: Assignment) -> bool:
    if is_named_as_work(entry.parts[-1]):
        return True
    with suppress(*BROKEN_ZIP):
        if not entry.problem and entry.size <= assignment.limits.submission_mb * MB:
            return is_notebook(entry.name, entry.read)
    return False
