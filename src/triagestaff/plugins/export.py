"""The plug-in through which `nbgrader export` writes its table."""

from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, Student
from nbgrader.plugins import ExportPlugin

from ..lms.spreadsheet import as_csv, left_blank
from ..model.errors import CourseError
from ..model.files import write_whole
from ..term.course import Course
from ..term.term import Term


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
        term = Term(course, gradebook)
        columns = Student.id, Student.last_name, Student.first_name, Student.email
        people = {student: rest for student, *rest in gradebook.db.query(*columns)}
        for stored in gradebook.assignments:
            if self.assignment and stored.name not in map(str, self.assignment):
                continue
            if stored.name not in course.assignment_names():
                self.log.warning("%s is no longer in source/, and was left out.", stored.name)
                continue
            wanted = {term.people.main(str(each)) for each in self.student}
            everyone = [m for m in term.marks(stored.name) if not wanted or m.student in wanted]
            for mark in everyone:
                when = term.rules.due(stored.name), mark.lateness.at if mark.has_feedback else None
                scores = mark.raw_score, None if mark.score is None else mark.penalty, mark.score
                who = mark.student, *people.get(mark.student, ["", "", ""])
                rows.append([stored.name, *when, *who, *scores, mark.most, mark.status, mark.late])
            if any(s.status != "missing" for s in everyone) and (blank := left_blank(everyone)):
                self.log.warning("%s: left blank\n%s", stored.name, "\n".join(blank))
        write_whole(Path(self.to or "grades.csv"), as_csv(rows))
        self.log.info("Wrote %s", self.to or "grades.csv")
