"""One run of grading, as `course grade` and `nbgrader autograde` both make it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from ..model.assignment import Assignment
from ..sandbox.launcher import cores
from .course import SAMPLE_PREFIX, Course
from .grader import Grader, StudentRun
from .rules.doubts import nothing_collected
from .rules.mark import HELD, MISSING, UNREADABLE, Mark
from .sync import sync
from .term import Term
from .times import duration


@dataclass
class Summary:
    assignment: Assignment
    rows: list[StudentRun]
    marks: dict[str, Mark]  # of those rows, and of everybody else who is missing or held back
    notes: list[str] = field(default_factory=list)
    confined_by: list[str] | None = None

    @property
    def failed(self) -> bool:
        return any(row.fault for row in self.rows)

    def lines(self) -> list[str]:
        rows_of = {row.student: row for row in self.rows}
        count = Counter(_outcome(mark, rows_of.get(s)) for s, mark in self.marks.items())
        parts = [f"{count['graded'] + count['repaired']} graded"]
        if count["repaired"]:
            parts[0] += f" ({count['repaired']} repaired)"
        parts += [f"{count[s]} {s}" for s in (UNREADABLE, MISSING, "failed") if count[s]]
        if held := sum(bool(m.doubts) and m.status != UNREADABLE for m in self.marks.values()):
            parts.append(f"{held} {HELD}")
        unchanged = sum(not row.results and not row.fault for row in self.rows)
        headline = f"{self.assignment.name}: {', '.join(parts)}"
        rows = [
            (s, *said)
            for s, mark in sorted(self.marks.items())
            for said in _about(mark, rows_of.get(s))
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


def _outcome(mark: Mark, row: StudentRun | None) -> str:
    if row and row.fault:
        return "failed"
    if row and mark.work and mark.status != UNREADABLE:
        return "repaired" if mark.work.graded.repairs else "graded"
    return mark.status


def _about(mark: Mark, row: StudentRun | None) -> Iterator[tuple[str, str]]:
    if (outcome := _outcome(mark, row)) == "failed" and row:
        yield outcome, f"{row.fault} The fault is not the student's."
        return
    if outcome == MISSING:
        yield outcome, ""
    yield from ((UNREADABLE if outcome == UNREADABLE else HELD, str(d)) for d in mark.doubts)
    if not row or not mark.work or not mark.attempt or outcome == UNREADABLE:
        return
    if outcome == "repaired":
        yield outcome, " ".join(mark.work.graded.repairs)
    notebook_of = mark.work.points.notebook_of
    with_points = {notebook_of[cell] for cell in mark.work.points.of_cell}
    for name in (each for each in mark.work.graded.absent if each in with_points):
        yield MISSING, f"{name}.ipynb was not handed in, and earns nothing."
    if mark.lateness.seconds and not mark.doubts:
        yield "late", f"By {duration(mark.lateness.seconds)}."
    elif mark.attempt.receipt.late and not mark.doubts:
        yield "late", f"{mark.attempt.receipt.lms.capitalize()} marks it as late."
    if not mark.attempt.latest:
        why = mark.why_that_one.replace("Your instructor", "You")
        yield "attempts", f"Number {mark.attempt.number} counts, and not the latest. {why}"
    if (before := row.points_before) is not None and before != (after := mark.work.graded.points):
        yield "changed", f"{before:g} → {after:g} automatic points ({after - before:+g})"


def grade_class(
    course: Course,
    assignment: Assignment,
    students: Sequence[str],
    jobs: int | None = None,
    force: bool = False,
    progress: Callable[[StudentRun], None] = lambda _: None,
    say: Callable[[str], None] = print,
) -> Summary:
    name = assignment.name
    with course.lock(name, say), course.gradebook() as gradebook:
        term = Term(course, gradebook, assignment)
        rows, grader = [], Grader(term, assignment)
        wanted, passed_over = set(map(term.people.main, students)), term.of_class.left_out(name)
        for row in grader.grade(sorted(wanted - passed_over), jobs or cores(), force):
            rows.append(row)
            progress(row)
        term = sync(term, name)
        marks = {row.student: term.mark(name, row.student) for row in rows}
        for mark in term.marks(name):
            own = [doubt for doubt in mark.doubts if doubt.student == mark.student]
            if (own or mark.status == MISSING) and not mark.student.startswith(SAMPLE_PREFIX):
                marks.setdefault(mark.student, replace(mark, doubts=own))
    notes = list(grader.notes)
    if not course.students("submitted", name):
        notes.append(nothing_collected(name))
    if skipped := sorted(passed_over & wanted):
        notes.append(f"Dropped, excused or in a group, and not graded: {', '.join(skipped)}.")
    return Summary(assignment, rows, marks, notes, grader.confined_by)
