"""Marks as a CSV table, with a column for each exercise."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from ..term.rules.mark import Mark
from ..term.rules.records import Points


def as_csv(rows: Iterable[list[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return f"{round(value, 4):g}"
    return as_text(value) if isinstance(value, str) else value


def as_text(value: str) -> str:
    """So that a spreadsheet does not run it as a formula."""
    formula = value.lstrip().startswith(("=", "+", "-", "@")) or value[:1] in ("\t", "\r")
    return f"'{value}" if formula else value


def marks_table(points: Points, everyone: list[Mark]) -> bytes:
    parts = list(points.of_part)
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
        comments = [f"{name}: {text}" for name, text in each.comments.items()]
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
