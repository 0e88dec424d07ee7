"""The plug-in through which `nbgrader export` writes its table."""

from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin

from ..lms.spreadsheet import as_csv, left_blank
from ..model.errors import CourseError
from ..model.files import write_whole
from ..term.course import Course
from ..term.term import marks_of


class NoFalseZeros(ExportPlugin):
    """nbgrader's columns and a status, with a blank wherever there is no complete mark."""

    def export(self, gradebook: Gradebook) -> None:
        course = Course(self.parent.coursedir, self.config)
        try:
            course.require_not_own(Path(self.to or "grades.csv"))
        except CourseError as error:
            self.parent.fail(str(error))
        header = """assignment duedate timestamp student_id last_name first_name email raw_score
            late_submission_penalty score max_score status late"""
        rows: list[list[Any]] = [header.split()]
        for stored in gradebook.assignments:
            if self.assignment and stored.name not in map(str, self.assignment):
                continue
            if stored.name not in course.assignment_names():
                self.log.warning("%s is no longer in source/, and was left out.", stored.name)
                continue
            everyone = marks_of(course, gradebook, course.assignment(stored.name))
            everyone = [
                s for s in everyone if not self.student or s.student in map(str, self.student)
            ]
            for s in everyone:
                rows.append(
                    [
                        *(
                            stored.name,
                            stored.duedate,
                            s.submission and s.lateness.at,
                            s.student,
                        ),
                        *(
                            getattr(s.person, name, None)
                            for name in ("last_name", "first_name", "email")
                        ),
                        *(
                            s.raw_score,
                            None if s.score is None else s.penalty,
                            s.score,
                            s.most,
                            s.status,
                            s.late,
                        ),
                    ]
                )
            if any(s.status != "missing" for s in everyone) and (blank := left_blank(everyone)):
                self.log.warning("%s: left blank\n%s", stored.name, "\n".join(blank))
        write_whole(Path(self.to or "grades.csv"), as_csv(rows))
        self.log.info("Wrote %s", self.to or "grades.csv")
