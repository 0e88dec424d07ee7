"""A plain folder of notebooks."""

import re

from ..model.assignment import Assignment
from .system import Class, Named, System, Upload

ENDING = re.compile(r"\.(ipynb(\.json|\.txt)?|[^.]+)$", re.IGNORECASE)


class Folder(System):
    name = "folder"

    def uploads(self, entries: Named, assignment: Assignment, known: Class) -> list[Upload]:
        ours = f"(?:{'|'.join(map(re.escape, [*assignment.notebooks, assignment.name]))})"
        found = []
        for entry, path in entries:
            student, _, file = path.partition("/")
            if not file and re.search(r"\.(ipynb|zip)\b", path, re.IGNORECASE):
                stem = re.sub(r"( \(\d+\)|-Copy\d+)$", "", ENDING.sub("", path))
                student = re.sub(rf"^{ours}([ _-]+|$)|[ _-]+{ours}$", "", stem, flags=re.IGNORECASE)
                file = path
            if student and file:
                found.append(Upload(entry, self.name, student, file, path))
        return found

    def owner(self, upload: Upload, known: Class) -> str | None:
        return known.group_called(upload.key) or None
