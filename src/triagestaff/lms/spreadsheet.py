"""Marks as a CSV table, with a column for each exercise."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from ..model.assignment import Assignment
from ..term.marks import Mark, maxima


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


def marks_table(assignment: Assignment, everyone: list[Mark]) -> bytes:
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


def left_blank(everyone: list[Mark]) -> list[str]:
    return [f"  {s.who}: {s.status}. {s.note}".rstrip() for s in everyone if s.score is None]
