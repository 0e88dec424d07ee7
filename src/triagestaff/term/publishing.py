"""The gate through which everything passes on its way into release/ and handouts/."""

import hashlib
import html
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import groupby

from bs4 import UnicodeDammit

from ..engine.submission import Unreadable, read_cells
from ..model.archives import Unopened, with_contents
from ..model.assignment import MISTAKES_FILE, PRIVATE, Assignment
from ..model.cells import is_in_gradebook
from ..model.errors import CourseError
from ..model.files import MB, package_files, read_tree
from ..model.settings import MARKERS, marker
from .course import Course

LONGEST_TEXT = 20 * MB  # A larger file is data, and is searched only for the fixed words below.
# In letters and digits. A shorter passage may well stand in a provided module by chance.
SHORTEST_PASSAGE, SHORTEST_DEFINITION, SHORTEST_FILE = 60, 12, 20
OUR_OWN = {
    b"CREATE TABLE submitted_assignment": "is a gradebook",
    b"student_id,name,status,score,max_score": "holds students' marks",
    b",total,total_so_far,note": "holds students' marks",
    b"    Points Possible,": "holds students' marks",
    b"duedate,timestamp,student_id": "holds students' marks",
    b"<title>Feedback: ": "holds a student's feedback",
    b"Feedback to Learner": "holds students' feedback",
}


def require_public(course: Course, assignment: Assignment, files: Mapping[str, bytes]) -> None:
    """Raise `CourseError` if any of these files of its release holds something private."""
    gate = _Gate(course, assignment)
    for name, content in files.items():
        if content in gate.libraries:
            continue
        try:
            found = (
                f"{inner}, which {why}"
                for inner, data in with_contents(name, content)
                for why in gate.objections(inner, data)
            )
            objection = next(found, "")
        except Unopened as why:
            objection = f"{name}, which cannot be checked for answers, since {why}"
        if objection:
            raise CourseError(
                f"Students would get {objection}. Delete {name} from source/{assignment.name}/, or "
                f"move it into {PRIVATE}/ there."
            )


class _Gate:
    def __init__(self, course: Course, assignment: Assignment) -> None:
        self.course, self.assignment = course, assignment
        packages = (package_files(name).values() for name in assignment.packages)
        self.libraries = {content for package in packages for content in package}
        words = {marker(course.config, step) for step in MARKERS}
        words |= {f"BEGIN {usual}" for _, usual in MARKERS.values()}
        codes = "utf-8", "utf-16-le", "utf-16-be"
        self.fixed = {w.encode(code): "holds answers" for w in words for code in codes} | OUR_OWN
        self.graded = {p.file_name for p in assignment.parts.values() if p.exercises or p.points}

    def objections(self, name: str, content: bytes) -> Iterator[str]:
        yield from (why for words, why in self.fixed.items() if words in content)
        if name in self.graded:  # nbgrader has cleared it, and it may give an earlier answer.
            return
        if original := self._private.get(_fingerprint(content)):
            yield f"is a copy of {original}"
        if not 0 < len(content) <= LONGEST_TEXT:
            return
        text = UnicodeDammit(content, ["utf-8"], user_encodings=["latin-1"]).unicode_markup or ""
        if '"nbgrader"' in text:
            with suppress(Unreadable):
                cells = read_cells(text.encode(), self.course.limits)
                if any(cell.nbgrader.get("solution") and not cell.is_untouched for cell in cells):
                    yield "is a notebook with its answers filled in"
                text = "\n".join(cell.source for cell in cells)
        readings = _squeezed(text), _squeezed(html.unescape(re.sub(r"<[^<>]*>", "", text)))
        for what, passages in self._passages:
            if any(all(passage in each for passage in passages) for each in readings):
                yield f"holds {what}"

    @cached_property
    def _private(self) -> dict[str, str]:
        """By their content. An earlier week's held-out data may be given to students now."""
        found = {}
        for name in (n for n in self.course.assignment_names() if n >= self.assignment.name):
            folder = self.course.folder("source", name)
            files = {f"{PRIVATE}/{n}": data for n, data in read_tree(folder / PRIVATE).items()}
            if (folder / MISTAKES_FILE).is_file():
                files[MISTAKES_FILE] = (folder / MISTAKES_FILE).read_bytes()
            for path in (path for path, data in files.items() if len(data) >= SHORTEST_FILE):
                found[_fingerprint(files[path])] = f"{name}/{path}"
        return found

    @cached_property
    def _passages(self) -> list[tuple[str, list[str]]]:
        """What a copy holds of each answer or hidden test, even with its markers taken out."""
        found, config = [], self.course.config
        markers = [marker(config, step, end) for step in MARKERS for end in ("begin", "end")]
        for part in (p for p in self.assignment.parts.values() if p.file_name in self.graded):
            given = {_squeezed(line) for c in part.release.cells for line in c.source.splitlines()}
            for cell in filter(is_in_gradebook, part.cells):
                lines = [
                    squeezed
                    for line in cell.source.splitlines()
                    if (squeezed := _squeezed(line)) and not any(m in line for m in markers)
                ]
                runs = [
                    "".join(run) for shown, run in groupby(lines, given.__contains__) if not shown
                ]
                what, whole = (
                    f"the answer or test in {cell.metadata.nbgrader.grade_id}",
                    "".join(lines),
                )
                defines = re.search(r"^(def|class) ", cell.source, re.MULTILINE)
                if len("".join(runs)) >= SHORTEST_PASSAGE:
                    found.append((what, runs))
                elif runs and defines and len(whole) >= SHORTEST_DEFINITION:
                    found.append((what, [whole]))
        path = self.assignment.folder / MISTAKES_FILE
        text = path.read_text("utf-8", "replace") if path.is_file() else ""
        mistakes = re.findall(r"^(?:def|class) \w+__\w+", text, re.MULTILINE)
        return found + [("the catalogue of mistakes", [_squeezed(each)]) for each in mistakes]


def _squeezed(text: str) -> str:
    """The same in a script, a notebook's JSON or a web page, however it is laid out."""
    return re.sub(r"\\+[nt]|\W", "", text)


def _fingerprint(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n").strip()).hexdigest()
