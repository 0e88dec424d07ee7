"""Marks as CSV: `course export`'s table, and the one that `nbgrader export` writes."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin

from ..model.assignment import Assignment
from ..model.files import write_whole
from ..term.course import Course
from ..term.marks import Standing, maxima, standings


def as_csv(rows: Iterable[list[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return f"{round(value, 4):g}"
    # A spreadsheet would run it as a formula.
    if isinstance(value, str) and (
        value.lstrip().startswith(("=", "+", "-", "@")) or value[:1] in ("\t", "\r")
    ):
        return f"'{value}"
    return value


def marks_table(assignment: Assignment, everyone: list[Standing]) -> bytes:
    parts = list(maxima(assignment))
    rows: list[list[Any]] = [
        [
            "student_id",
            "name",
            "status",
            "score",
            "max_score",
            "late",
            "late_penalty",
            *parts,
            "note",
            "comments",
        ]
    ]
    for each in everyone:
        notebooks = each.submission.notebooks if each.submission else []
        comments = [
            f"{c.name}: {c.manual_comment}"
            for nb in notebooks
            for c in nb.comments
            if c.manual_comment
        ]
        rows.append(
            [
                *(
                    each.student,
                    each.name,
                    each.status,
                    each.score,
                    each.most,
                    each.late,
                    each.penalty or None,
                ),
                *map(each.parts.get, parts),
                *(each.note, "\n".join(sorted(comments))),
            ]
        )
    return as_csv(rows).encode("utf-8-sig")  # Without the mark, Excel misreads names.


def left_blank(everyone: list[Standing]) -> list[str]:
    return [f"  {s.who}: {s.status}. {s.note}".rstrip() for s in everyone if s.score is None]


class NoFalseZeros(ExportPlugin):
    """nbgrader's columns and a status, with a blank wherever there is no complete mark."""

    def export(self, gradebook: Gradebook) -> None:
        course = Course(self.parent.coursedir, self.config)
        header = """assignment duedate timestamp student_id last_name first_name email raw_score
            late_submission_penalty score max_score status late"""
        rows: list[list[Any]] = [header.split()]
        for stored in gradebook.assignments:
            if self.assignment and stored.name not in map(str, self.assignment):
                continue
            if stored.name not in course.assignment_names():
                self.log.warning("%s is no longer in source/, and was left out.", stored.name)
                continue
            everyone = standings(course, gradebook, course.assignment(stored.name))
            everyone = [
                s for s in everyone if not self.student or s.student in map(str, self.student)
            ]
            for s in everyone:
                rows.append(
                    [
                        *(
                            stored.name,
                            stored.duedate,
                            s.submission and s.submission.timestamp,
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
