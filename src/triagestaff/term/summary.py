"""One run of grading, as `course grade` and `nbgrader autograde` both make it."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..model.assignment import Assignment
from ..sandbox.confine import Protections
from ..sandbox.launcher import Launcher
from .course import SAMPLE_PREFIX, Course
from .grader import Grader, Outcome
from .receipt import Receipt
from .stock import UNCONFINED


@dataclass
class Summary:
    assignment: Assignment
    outcomes: list[Outcome]
    missing: list[str]
    flagged_late: list[str]
    protections: Protections | None

    @property
    def failed(self) -> bool:
        return any(outcome.status == "failed" for outcome in self.outcomes)

    def lines(self) -> list[str]:
        count = Counter(outcome.status for outcome in self.outcomes)
        parts = [f"{count['graded'] + count['repaired']} graded"]
        if count["repaired"]:
            parts[0] += f" ({count['repaired']} repaired)"
        count["missing"] = len(self.missing)
        parts += [f"{count[s]} {s}" for s in ("unreadable", "missing", "failed") if count[s]]
        unchanged = sum(not outcome.fresh for outcome in self.outcomes)
        headline = f"{self.assignment.name}: {', '.join(parts)}"

        advice = {
            "unreadable": " Ask for it again; no mark was recorded.",
            "failed": " The fault is not the student's; any earlier result was kept.",
        }
        rows = [
            (o.student, o.status, " ".join(o.notes) + advice.get(o.status, ""))
            for o in self.outcomes
            if o.notes
        ]
        rows += [(student, "missing", "") for student in self.missing]
        rows += [(student, "late", "Canvas marks it as late.") for student in self.flagged_late]
        rows += [
            (
                o.student,
                "changed",
                f"{o.before:g} → {o.after:g} automatic points ({o.after - o.before:+g})",
            )
            for o in self.outcomes
            if o.before is not None and o.after is not None and o.before != o.after
        ]
        width = max((len(row[0]) for row in rows), default=0)
        return [
            headline + (f"; {unchanged} unchanged since the last run" if unchanged else ""),
            *(
                f"  {student:{width}}  {status:10}  {note}".rstrip()
                for student, status, note in rows
            ),
        ]

    def safety(self) -> tuple[str, bool]:
        """What protected this run, and whether that deserves a warning."""
        held = self.protections
        if not self.assignment.has_setup:
            return UNCONFINED.format(self.assignment.name), True
        if held is None:
            return "No student's code was run.", False
        means = {
            "files (Landlock)": held.landlock,
            "network, processes and file modes (seccomp)": held.seccomp,
            "private network and IPC (namespaces)": held.namespaces,
            "memory and file size (resource limits)": held.limits,
        }
        text = (
            "Protections: "
            + "; ".join(f"{what} {'on' if on else 'OFF'}" for what, on in means.items())
            + "."
        )
        if not held.landlock:
            text += " Warning: with no file confinement, students' code had all your own rights."
        return text, not (held.landlock and held.seccomp)


def grade(
    course: Course,
    assignment: Assignment,
    students: Sequence[str],
    launcher: Launcher,
    jobs: int | None = None,
    force: bool = False,
    progress: Callable[[Outcome], None] = lambda _: None,
    say: Callable[[str], None] = print,
) -> Summary:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with course.lock(assignment.name, say), course.gradebook() as gradebook:
        grader, outcomes = Grader(course, assignment, gradebook, launcher), []
        for outcome in grader.grade(students, jobs or cores or 1, force):
            outcomes.append(outcome)
            progress(outcome)
        present = set(course.students("submitted", assignment.name))
        missing = sorted(
            s.id
            for s in gradebook.students
            if s.id not in present and not s.id.startswith(SAMPLE_PREFIX)
        )
    late = [
        s for s in students if Receipt.read(course.folder("submitted", assignment.name, s)).late
    ]
    return Summary(
        assignment, sorted(outcomes, key=lambda o: o.student), missing, late, grader.protections
    )
