"""nbgrader's own rows, read in a few queries, and what others have changed in them as facts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import Table, or_, select

from ..model.cells import unique_keys
from .facts import DueSet, Extended, Fact, Graded, Judgement, Timed, of_kind
from .ledger import MIRROR
from .nbgrader_tables import (
    ASSIGNMENTS,
    CELLS,
    COMMENTS,
    GRADE_CELLS,
    GRADES,
    NOTEBOOKS,
    SOURCE_CELLS,
    SUBMISSIONS,
    SUBMITTED_NOTEBOOKS,
    TASK_CELLS,
)
from .rules.cell_marks import test_digest

if TYPE_CHECKING:
    from nbgrader.api import Gradebook

OVERRIDE = re.compile(r"^Mark for (?P<test>\S+) set to (?P<score>[\d.]+): (?P<reason>.*)\n?", re.M)
UNTOUCHED = [None, None, False]


class Cell(NamedTuple):
    key: str  # what `Assignment` calls it
    notebook: str  # the id of nbgrader's row
    has_grade: bool
    has_comment: bool


@dataclass
class SubmissionRow:
    id: str
    student: str
    timestamp: datetime | None
    extension: timedelta | None
    # By the id of the cell's row, and only where a person has entered something.
    grades: dict[str, list[Any]] = field(default_factory=dict)  # score, extra credit, needs a TA
    comments: dict[str, str] = field(default_factory=dict)
    written: dict[str, Any] = field(
        default_factory=dict
    )  # what `sync` last wrote, and for which work

    @property
    def editable(self) -> dict[str, Any]:
        extension = self.extension.total_seconds() if self.extension else 0
        times = {"timestamp": str(self.timestamp or ""), "extension": extension}
        return {"grades": self.grades, "comments": self.comments, **times}

    @property
    def was_edited(self) -> bool:
        return any(self.written.get(name) != value for name, value in self.editable.items())


@dataclass
class Rows:
    """Of one assignment."""

    gradebook: "Gradebook"
    name: str

    def _all(self, query: Any) -> Sequence[Any]:
        return list(self.gradebook.db.connection().execute(query))

    @cached_property
    def id(self) -> str:
        return str(
            self.gradebook.db.connection().scalar(
                select(ASSIGNMENTS.c.id).where(ASSIGNMENTS.c.name == self.name)
            )
            or ""
        )

    @cached_property
    def notebooks(self) -> dict[str, str]:
        """Each one's name, by its id."""
        return dict(
            self._all(
                select(NOTEBOOKS.c.id, NOTEBOOKS.c.name).where(NOTEBOOKS.c.assignment_id == self.id)
            )
        )

    @cached_property
    def cells(self) -> dict[str, Cell]:
        """By the id of the row. A question has two, for its grade and for its comment."""
        columns = CELLS.c.id, CELLS.c.notebook_id, CELLS.c.name, CELLS.c.type
        rows = self._all(select(*columns).where(CELLS.c.notebook_id.in_(self.notebooks)))
        keys = unique_keys((self.notebooks[notebook], name) for _, notebook, name, _ in rows)
        return {
            row: Cell(
                keys[self.notebooks[nb], name], nb, kind != "SolutionCell", kind != "GradeCell"
            )
            for row, nb, name, kind in rows
        }

    @cached_property
    def points(self) -> dict[str, float]:
        """At the last build."""
        queries = (
            select(kind).where(kind.c.id.in_(self.cells)) for kind in (GRADE_CELLS, TASK_CELLS)
        )
        return {self.cells[row].key: most for query in queries for row, most in self._all(query)}

    @cached_property
    def sources(self) -> dict[str, str]:
        """At the last build."""
        columns = SOURCE_CELLS.c.notebook_id, SOURCE_CELLS.c.name, SOURCE_CELLS.c.source
        rows = self._all(select(*columns).where(SOURCE_CELLS.c.notebook_id.in_(self.notebooks)))
        keys = {(c.notebook, c.key.rpartition("/")[2]): c.key for c in self.cells.values()}
        return {keys[nb, name]: source for nb, name, source in rows if (nb, name) in keys}

    @cached_property
    def tests(self) -> set[str]:
        return self.points.keys() - {cell.key for cell in self.cells.values() if cell.has_comment}

    def of_work(self, kind: Table, student: str, *columns: Any) -> Any:
        """A query for the grades or comments: the submission's id, the cell's, and the columns."""
        return (
            select(SUBMITTED_NOTEBOOKS.c.assignment_id, kind.c.cell_id, *columns)
            .join(SUBMITTED_NOTEBOOKS, SUBMITTED_NOTEBOOKS.c.id == kind.c.notebook_id)
            .where(SUBMITTED_NOTEBOOKS.c.assignment_id.in_(self.work(student, SUBMISSIONS.c.id)))
        )

    def work(self, student: str, *columns: Any) -> Any:
        whose = [SUBMISSIONS.c.student_id == student] if student else []
        return select(*columns).where(SUBMISSIONS.c.assignment_id == self.id, *whose)

    def students(self) -> list[str]:
        return [student for (student,) in self._all(self.work("", SUBMISSIONS.c.student_id))]

    def submissions(self, student: str = "") -> dict[str, SubmissionRow]:
        """By student: everybody's, or the one's."""
        work = SUBMISSIONS.c
        columns = work.id, work.student_id, work.timestamp, work.extension
        found = {row[0]: SubmissionRow(*row) for row in self._all(self.work(student, *columns))}
        if not found:
            return {}
        marks = GRADES.c.manual_score, GRADES.c.extra_credit, GRADES.c.needs_manual_grade
        entered = or_(GRADES.c.manual_score.is_not(None), GRADES.c.extra_credit.is_not(None))
        for key, cell, *values in self._all(self.of_work(GRADES, student, *marks).where(entered)):
            found[key].grades[cell] = values
        comments = self.of_work(COMMENTS, student, COMMENTS.c.manual_comment)
        for key, cell, text in self._all(comments.where(COMMENTS.c.manual_comment != "")):
            found[key].comments[cell] = text
        for key, shows in self._all(
            MIRROR.select().where(MIRROR.c.key.in_(self.work(student, work.id)))
        ):
            found[key].written = shows
        return {each.student: each for each in found.values()}

    def automatic_scores(self, student: str) -> dict[str, float | None]:
        rows = self._all(self.of_work(GRADES, student, GRADES.c.auto_score))
        return {self.cells[cell].key: score for _, cell, score in rows if cell in self.cells}

    def edits(
        self, work: SubmissionRow, graded: Graded, attempt: str, facts: Sequence[Fact]
    ) -> list[Fact]:
        """What differs from the last write, which was for that result and that attempt's key."""
        about: dict[str, Any] = {"assignment": self.name, "student": graded.student}
        found: list[Fact] = list(self._judgements(work, graded, of_kind(Judgement, facts)))
        now = work.editable
        if now["extension"] != work.written.get("extension", 0):
            found.append(Extended(**about, hours=now["extension"] / 3600))
        if now["timestamp"] != work.written.get("timestamp", ""):
            time = now["timestamp"] and f"{now['timestamp']}+00:00"
            found.append(Timed(**about, attempt=attempt, time=time))
        return found

    def _judgements(
        self, work: SubmissionRow, graded: Graded, earlier: Sequence[Judgement]
    ) -> Iterator[Judgement]:
        def by_key(values: dict[str, Any]) -> dict[str, Any]:
            return {self.cells[row].key: each for row, each in values.items() if row in self.cells}

        def without_reasons(comments: dict[str, str]) -> dict[str, str]:
            return {key: OVERRIDE.sub("", text).strip() for key, text in by_key(comments).items()}

        grades, grades_before = by_key(work.grades), by_key(work.written.get("grades", {}))
        comments, comments_before = map(
            without_reasons, (work.comments, work.written.get("comments", {}))
        )
        reasons = {
            (m["test"], float(m["score"])): m["reason"]
            for t in work.comments.values()
            for m in OVERRIDE.finditer(t)
        }
        for key in sorted({*grades, *grades_before, *comments, *comments_before}):
            (score, extra, waits), before = (
                grades.get(key, UNTOUCHED),
                grades_before.get(key, UNTOUCHED),
            )
            comment, text = comments.get(key, ""), graded.answers.get(key, "")
            if [score, extra, waits] == before and comment == comments_before.get(key, ""):
                continue
            same_text = (
                e
                for e in reversed(earlier)
                if e.cell == key and (e.files == graded.files or e.text == text != "")
            )
            last = next(same_text, None)
            if last and [score, waits] == [before[0], before[2]]:  # Its ticks and its TA stay.
                kept = last.comment if key in self.tests else comment
                yield replace(last, comment=kept, extra=extra or 0, at=None, id=Fact.id)
                continue
            is_test = key in self.tests and score is not None
            yield Judgement(
                assignment=self.name,
                student=graded.student,
                cell=key,
                text=text,
                files=graded.files,
                score=None if waits else score,
                extra=extra or 0,
                most=self.points.get(key),
                comment=reasons.get((key, round(score, 2)), "") if is_test else comment,
                test=test_digest(self.sources[key]) if is_test and key in self.sources else "",
                automatic=graded.scores.get(key),
            )


def due_date_edits(gradebook: "Gradebook") -> list[Fact]:
    """As `nbgrader db assignment add --duedate` makes them."""
    rows = select(ASSIGNMENTS.c.name, ASSIGNMENTS.c.duedate, MIRROR.c.shows)
    rows = rows.outerjoin(MIRROR, MIRROR.c.key == ASSIGNMENTS.c.id)
    return [
        DueSet(assignment=name, time=f"{due}+00:00" if due else "", over=written or "")
        for name, due, written in gradebook.db.connection().execute(rows)
        if str(due or "") != (written or "")
    ]
