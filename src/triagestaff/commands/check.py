"""`course check`: grade one piece of work, with no roster and no gradebook."""

import os
import tempfile
import textwrap
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from ..engine.choose import likeliest_assignment
from ..engine.grade import grade
from ..engine.proof import ReferenceFails
from ..engine.submission import Unreadable, handed_in, is_notebook, read_cells
from ..lms.entries import Entry, Unpacker, is_archive
from ..model.assignment import Assignment
from ..model.cells import with_keys
from ..model.errors import CourseError
from ..model.files import write_whole
from ..model.result import Result
from ..model.template import template_folder
from ..model.wording import counted
from ..pages.feedback import Feedback, feedback_page, make_feedback
from ..pages.feedback_summary import summary_text
from ..sandbox.watchdog import GraderFault
from ..term.course import Course, NotInACourse
from ..term.graded_fact import as_fact
from ..term.rules.attempts import Attempt
from ..term.rules.best_attempt import Contender
from ..term.rules.records import Folder
from ..term.term import points_in


class InstalledCourse(Course):
    """The lessons that come with the package, whose folder may not be ours to write in."""

    @property
    def workspace(self) -> Path:
        return user_cache_path("triage-course")


def check(path: Path, name: str, out: Path | None) -> list[str]:
    try:
        course = Course.find()
    except NotInACourse:
        course = InstalledCourse.find(template_folder())
    course.require_not_own(out)
    with tempfile.TemporaryDirectory(prefix="course-check-") as scratch:
        try:
            notes = _unpack(path, folder := Path(scratch, "work"), course)
            assignment = course.assignment(name or _assignment_of(folder, course))
            result = _graded(course, assignment, folder)
        except Unreadable as error:
            raise CourseError(f"{path} was not graded. {error}") from error
    lines, place = [], out or _place_for_pages(course, path)
    for notebook in assignment.with_feedback:
        feedback = _feedback(assignment, notebook, result)
        feedback.explanations += [*notes, *result.warnings]
        own = f"-{notebook}" if len(assignment.with_feedback) > 1 else ""
        page = place / f"{path.resolve().stem}{own}-check.html"
        write_whole(page, feedback_page(feedback))
        lines += [summary_text(feedback), *feedback.repairs, *_schemes(feedback)]
        lines += ["", f"The feedback page is {page}", ""]
    return lines[:-1]


def _unpack(path: Path, into: Path, course: Course) -> list[str]:
    """Returns a note for each file that was left out."""
    notes: list[str] = []
    unpacker = Unpacker(
        course.limits, lambda file, why: notes.append(f"{file} was left out: {why}.")
    )
    into.mkdir()
    found = handed_in(path.resolve(), course.limits) if path.is_dir() else {path.name: path}
    for name, file in found.items():
        is_renamed_zip = file == path and not is_archive(name) and zipfile.is_zipfile(file)
        entry, name = Entry(name, file.stat().st_size, file.read_bytes), name.lstrip(".")
        for inner, content in unpacker.unpack(entry, f"{name}.zip" if is_renamed_zip else name):
            write_whole(into / inner, content)
    if notes and not any(into.iterdir()):
        raise Unreadable(" ".join(notes))
    return notes


def _assignment_of(folder: Path, course: Course) -> str:
    found, problems = set[str](), []
    for name, path in handed_in(folder, course.limits).items():
        try:
            if is_notebook(name, path.read_bytes):
                cells = read_cells(path.read_bytes(), course.limits)
                found.update(likeliest_assignment(cells, course.options.traits_of))
        except Unreadable as error:
            problems.append(f"{name} {error}.")
    if len(found) > 1:
        raise Unreadable(f"It has work for {', '.join(sorted(found))}. Name one with --assignment.")
    if not found:
        names = ", ".join(course.assignment_names())
        raise Unreadable(" ".join(problems[:5]) or f"It has no notebook of any of these: {names}.")
    return found.pop()


def _graded(course: Course, assignment: Assignment, folder: Path) -> Result:
    try:
        result = grade(assignment, folder, course.options)
        if result.unreadable:
            raise Unreadable(result.unreadable)
        # Most of a catalogue is not needed, and working it out would take far longer than grading.
        if wrong := [name for name, each in result.exercises.items() if not each.blank]:
            course.prove(assignment)
            course.catalogue(assignment, wrong).explain(result)
    except ReferenceFails as failure:
        raise CourseError(
            f"{assignment.name} cannot be graded here, through no fault of this work. Its "
            f"reference solution {failure}"
        ) from failure
    except GraderFault as fault:
        raise CourseError(f"Grading failed, through no fault of this work. {fault}") from fault
    return result


def _feedback(assignment: Assignment, notebook: str, result: Result) -> Feedback:
    attempt = Attempt(Folder("", 1, "", result.submission))
    work = Contender(points_in(assignment), as_fact(result, assignment.name, ""), {}, attempt)
    cells = with_keys(result.notebooks[notebook], assignment.keys_in(notebook)).cells
    feedback = make_feedback(assignment, notebook, cells, work, result)
    feedback.repairs = [e for e in feedback.repairs if not e.endswith(f"as {notebook}.ipynb.")]
    feedback.relabel_pending("yours to mark")
    for question in assignment.questions:
        if (part := feedback.parts.get(question.id)) and part.pending:
            part.scheme = question
    if feedback.pending:
        worth = counted(feedback.pending, "point")
        feedback.explanations.append(f"Your written answers, worth {worth}, are yours to mark.")
    return feedback


def _schemes(feedback: Feedback) -> Iterator[str]:
    for part in feedback.parts.values():
        if scheme := part.scheme:
            yield f"\n{part.title}: give yourself the points for each of these that you said."
            items = [f"{counted(worth, 'point')}: {words}" for worth, words in scheme.items]
            for text in filter(None, [*items, scheme.guidance]):
                yield textwrap.fill(text, 100, initial_indent="  ", subsequent_indent="    ")


def _place_for_pages(course: Course, path: Path) -> Path:
    """A page has mark schemes, so it must not land among files that are handed out."""
    beside = path.resolve().parent
    with suppress(CourseError):
        course.require_not_own(beside)
        if os.access(beside, os.W_OK):
            return beside
    return Path(tempfile.mkdtemp(prefix="course-feedback-"))
