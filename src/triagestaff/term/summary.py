"""One run of grading, as `course grade` and `nbgrader autograde` both make it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from ..engine.grade import cores
from ..model.assignment import Assignment
from .course import SAMPLE_PREFIX, Course
from .grader import Grader, Row
from .marks import HELD, Mark
from .roster import left_out
from .term import Term
from .times import duration


@dataclass
class Summary:
    assignment: Assignment
    rows: list[Row]
    missing: list[str]
    notes: list[str] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    confined_by: list[str] | None = None

    @property
    def failed(self) -> bool:
        return any(row.fault for row in self.rows)

    def lines(self) -> list[str]:
        count = Counter(row.status for row in self.rows)
        parts = [f"{count['graded'] + count['repaired']} graded"]
        if count["repaired"]:
            parts[0] += f" ({count['repaired']} repaired)"
        count["missing"] = len(self.missing)
        parts += [f"{count[s]} {s}" for s in ("unreadable", "missing", "failed") if count[s]]
        unchanged = sum(not row.fresh for row in self.rows)
        headline = f"{self.assignment.name}: {', '.join(parts)}"

        rows = [(row.student, row.status, note) for row in self.rows if (note := _note(row))]
        rows += [(student, "missing", "") for student in self.missing]
        rows += [(mark.student, *said) for mark in self.marks for said in _about_attempts(mark)]
        rows += [(row.student, "changed", note) for row in self.rows if (note := _change(row))]
        rows += [
            (row.student, "check", warning)
            for row in self.rows
            for warning in (row.result.warnings if row.result else [])
        ]
        width = max((len(row[0]) for row in rows), default=0)
        return [
            headline + (f"; {unchanged} unchanged since the last run" if unchanged else ""),
            *(f"  {note}" for note in self.notes),
            *(
                f"  {student:{width}}  {status:10}  {note}".rstrip()
                for student, status, note in rows
            ),
        ]

    def safety(self) -> tuple[str, bool]:
        """What protected this run, and whether that deserves a warning."""
        if self.confined_by is None:
            return "No student's code was run.", False
        if not self.confined_by:
            return (
                "Protections: none. Warning: with c.Limits.sandbox = False, students' code had all "
                "your own rights."
            ), True
        return (
            f"Protections: {', '.join(self.confined_by)}. In a trial, confined code could not read "
            "the course, write outside its folder or reach the network."
        ), False


def _note(row: Row) -> str:
    if not row.result:
        return f"{row.fault} The fault is not the student's."
    if row.result.unreadable:
        return f"{row.result.unreadable} Ask for it again; no mark was recorded."
    return " ".join(row.result.repairs)


def _about_attempts(mark: Mark) -> Iterator[tuple[str, str]]:
    if not mark.attempt:
        return
    if mark.doubt:
        yield HELD, mark.doubt
    elif mark.lateness.seconds:
        yield "late", f"By {duration(mark.lateness.seconds)}."
    elif mark.attempt.receipt.late and not mark.lateness.at:
        yield "late", f"{mark.attempt.receipt.late_in_lms}."
    if not mark.attempt.latest and mark.submission:
        why = "You chose it." if mark.chosen else mark.why_that_one
        yield "attempts", f"Number {mark.attempt.number} counts, and not the latest. {why}"
    of_result = mark.result.warnings if mark.result else []
    yield from (("check", warning) for warning in mark.warnings if warning not in of_result)


def _change(row: Row) -> str:
    if not row.result or row.result.unreadable or row.points_before in (None, row.result.points):
        return ""
    before, after = row.points_before or 0, row.result.points
    return f"{before:g} → {after:g} automatic points ({after - before:+g})"


def grade_class(
    course: Course,
    assignment: Assignment,
    students: Sequence[str],
    jobs: int | None = None,
    force: bool = False,
    progress: Callable[[Row], None] = lambda _: None,
    say: Callable[[str], None] = print,
) -> Summary:
    with course.lock(assignment.name, say), course.gradebook() as gradebook:
        rows, grader = [], Grader(course, assignment, gradebook)
        passed_over = left_out(gradebook, assignment.name)
        for row in grader.grade(
            [s for s in students if s not in passed_over], jobs or cores(), force
        ):
            rows.append(row)
            progress(row)
        term = Term(course, gradebook, assignment)
        marks = term.marks(assignment.name, [row.student for row in rows])
        present = {*course.students("submitted", assignment.name), *passed_over}
        missing = sorted(
            s for s in set(term.students()) - present if not s.startswith(SAMPLE_PREFIX)
        )
    notes = list(grader.notes)
    if skipped := sorted(passed_over.intersection(students)):
        notes.append(f"Dropped, excused or in a group, and not graded: {', '.join(skipped)}.")
    rows.sort(key=lambda row: row.student)
    marks.sort(key=lambda mark: mark.student)
    return Summary(assignment, rows, missing, notes, marks, grader.confined_by)
