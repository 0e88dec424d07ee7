"""The plug-in that gives `nbgrader autograde` the same grading as `course grade`."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import NbGraderException

from ..engine.launch import launching
from ..model.errors import CourseError
from ..term.course import Course
from ..term.summary import grade_class


class TwoProcessGrading(NotebookExporter):
    """Empty the converter's list, so that it runs nothing unconfined, and grade them here.

    The converter makes its exporter after it has listed the submissions and before it touches
    any. No later hook would do: by then it has deleted the earlier result, followed the
    submission's links, and passed over renamed notebooks and ids such as `ann[2]`.
    """

    parent: Any  # nbgrader's converter

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        converter = self.parent
        course = Course(converter.coursedir, converter.config)
        listed, converter.assignments = set(map(Path, converter.assignments)), {}
        names = course.assignment_names()
        known = {
            course.folder("submitted", n, s) for n in names for s in course.students("submitted", n)
        }
        for folder in sorted(listed - known):
            converter.log.warning("%s was not graded: its assignment is not in source/.", folder)
        try:
            with launching():
                failed = [
                    self._take_over(course, name)
                    for name in names
                    if fnmatchcase(name, course.directories.assignment_id)
                ]
            if any(failed):
                raise CourseError("Some submissions could not be graded: see above.")
        except CourseError as error:
            converter.log.error("%s", error)
            raise NbGraderException(str(error)) from error

    def _take_over(self, course: Course, name: str) -> bool:
        converter, log, assignment = self.parent, self.parent.log, course.assignment(name)
        if not (students := course.selected(course.students("submitted", name))):
            return False
        summary = grade_class(
            course,
            assignment,
            students,
            force=converter.force,
            progress=lambda row: log.info("%s: %s", row.student, "failed" if row.fault else "done"),
            say=log.info,
        )
        for line in summary.lines():
            log.info("%s", line)
        safety, warn = summary.safety()
        (log.warning if warn else log.info)(safety)
        return summary.failed
