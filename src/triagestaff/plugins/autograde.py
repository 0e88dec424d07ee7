"""The plug-in that gives `nbgrader autograde` the same grading as `course grade`."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import NbGraderException

from ..engine.launch import launching
from ..model.errors import CourseError
from ..term.course import Course
from ..term.late_plugin import LatePlugin
from ..term.stock import UNCONFINED
from ..term.summary import grade_class


class TwoProcessGrading(NotebookExporter):
    """Take this course's assignments off the converter's list, and grade them here.

    The converter makes its exporter after it has listed the submissions and before it touches
    any. No later hook would do: by then it has deleted the earlier result, followed the
    submission's links, and passed over renamed notebooks and ids such as `ann[2]`.
    """

    parent: Any  # nbgrader's converter

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        converter = self.parent
        course = Course(converter.coursedir, converter.config)
        try:
            with launching():
                failed = [
                    self._take_over(course, name)
                    for name in course.assignment_names()
                    if fnmatchcase(name, course.directories.assignment_id)
                ]
            if any(failed):
                raise CourseError("Some submissions could not be graded: see above.")
        except CourseError as error:
            converter.log.error("%s", error)
            raise NbGraderException(str(error)) from error

    def _take_over(self, course: Course, name: str) -> bool:
        converter, log, assignment = self.parent, self.parent.log, course.assignment(name)
        if not assignment.has_setup:
            log.warning(UNCONFINED.format(name))
            LatePlugin(course)  # nbgrader would not find one that lies in the course's folder.
            return False
        everyone = course.students("submitted", name)
        folders = {course.folder("submitted", name, student) for student in everyone}
        converter.assignments = {
            k: v for k, v in converter.assignments.items() if Path(k) not in folders
        }
        if not (students := course.selected(everyone)):
            return False
        summary = grade_class(
            course,
            assignment,
            students,
            force=converter.force,
            progress=lambda row: log.info("%s: %s", row.student, row.status),
            say=log.info,
        )
        for line in summary.lines():
            log.info("%s", line)
        safety, warn = summary.safety()
        (log.warning if warn else log.info)(safety)
        return summary.failed
