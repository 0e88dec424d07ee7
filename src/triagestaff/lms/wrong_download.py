"""Refuse a download that is another assignment's, before any of it is stored."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from ..engine.choose import Candidate, choose_notebook
from ..engine.submission import is_notebook
from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..term.course import Course
from .entries import Unpacker
from .system import Upload

MOST_STUDENTS, MOST_NOTEBOOKS = 15, 5  # that are looked at, and of each one's


def require_own_download(course: Course, assignment: Assignment, uploads: Sequence[Upload]) -> None:
    """A few students may hand in the wrong notebook, and grading names those."""
    by_student = defaultdict[str, list[Upload]](list)
    for upload in uploads:
        by_student[upload.key or upload.path].append(upload)
    told = filter(None, (_assignment_of(course, assignment, each) for each in by_student.values()))
    found = Counter(islice(told, MOST_STUDENTS))
    if 2 * found[assignment.name] < found.total():
        del found[assignment.name]
        other = found.most_common(1)[0][0]
        raise CourseError(
            f"Nothing was collected, because the notebooks in this download are those of {other}, "
            f"and not of {assignment.name}. Check the download, and the assignment's name."
        )


def _assignment_of(course: Course, assignment: Assignment, uploads: list[Upload]) -> str:
    """This one, if any of the student's notebooks is. "" if it cannot be told."""
    other = ""
    for candidate in islice(_notebooks(course, uploads), MOST_NOTEBOOKS):
        for part in assignment.parts.values():
            candidate.problem = ""
            if not choose_notebook([candidate], part, course.options.traits_of).problem:
                return assignment.name
        other = other or candidate.belongs_to
    return other


def _notebooks(course: Course, uploads: list[Upload]) -> Iterator[Candidate]:
    unpacker = Unpacker(course.limits, lambda *_: None)  # Collecting says what it refuses.
    for upload in reversed(uploads):
        for name, content in unpacker.unpack(upload.entry, upload.file):
            if is_notebook(name, read := partial(bytes, content)):
                yield Candidate(name, read)
