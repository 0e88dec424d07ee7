"""`course totals`: a table of the term."""

from collections import Counter
from pathlib import Path
from typing import Any

from ..lms.spreadsheet import as_csv
from ..lms.systems import read_lms_file
from ..model.errors import CourseError
from ..model.files import write_whole
from ..model.wording import counted
from ..term.course import Course
from ..term.rules.mark import MISSING
from ..term.rules.totals import total_of
from ..term.term import Term
from ..term.times import now, read_time


def write_totals(course: Course, out: Path, missing_as_zero: bool, as_of: str) -> list[str]:
    course.require_not_own(out)
    _require_no_roster(out)
    if len(as_of) == len("2027-02-01"):
        as_of += " 23:59:59"
    with course.gradebook() as gradebook:
        term, names = Term(course, gradebook), course.assignment_names()
        at = read_time(as_of, term.policy.zone) if as_of else now()
        if not (students := term.students(*names)):
            raise CourseError(
                "The course has no students yet. `course collect` adds them, together with their "
                "work."
            )
        marks, with_work = {name: term.marks(name, students) for name in names}, term.begun()
        totals = [
            total_of(
                dict(zip(names, own, strict=True)), term.policy, with_work, at, missing_as_zero
            )
            for own in zip(*marks.values(), strict=True)
        ]
        rows: list[list[Any]] = [["student_id", "name", *names, "total", "total_so_far", "note"]]
        for total in totals:
            first = total.marks[names[0]]
            rounded = (each and round(each, 2) for each in (total.percent, total.so_far))
            cells = *map(total.points.get, names), *rounded, "; ".join(total.notes)
            rows.append([first.student, first.name, *cells])
    write_whole(out, as_csv(rows).encode("utf-8-sig"))

    done = sum(total.percent is not None for total in totals)
    lines = [
        f"{counted(done, 'total')} in percent, and {counted(len(totals) - done, 'blank')}, in {out}"
    ]
    lacking = Counter((name, t.marks[name].status) for t in totals for name in t.lacking)
    waiting = [name for name in names if all(name not in (*t.points, *t.lacking) for t in totals)]
    for name in (name for name in names if name not in waiting):
        said = [f"out of {marks[name][0].most:g}", f"weight {term.policy.rules(name).weight:g}"]
        said += [f"{count} {status}" for (other, status), count in lacking.items() if other == name]
        lines.append(f"  {name}: {', '.join(said)}")
    not_due = [name for name in waiting if any(name in t.not_due for t in totals)]
    if not_due:
        lines.append(f"  Not due yet, and not counted: {', '.join(not_due)}")
    if others := [name for name in waiting if name not in not_due]:
        lines.append(f"  Counted for nobody: {', '.join(others)}")
    for name in (n for n in names if any(t.marks[n].doubts for t in totals if n in t.lacking)):
        lines.append(
            f"`course accept {name}` lists the marks in doubt, and says how to settle each one."
        )
    if any(map(term.rules.is_deducted_by_lms, names)):
        lines.append("These totals are before the late penalties that the LMS takes off.")
    if any(status == MISSING for _, status in lacking):
        lines.append("Missing work leaves a total blank. To count it as 0, add --missing-as-zero.")
    return lines


def _require_no_roster(out: Path) -> None:
    """The files that an export writes for an LMS have few columns, and may be replaced."""
    try:
        file = read_lms_file(out)
    except (CourseError, OSError):
        return
    if len(file.header) > 5 and file.column("student_id") is None:
        raise CourseError(
            f"{out} is from {file.lms.capitalize()}, and would be lost if the totals were written "
            "over it. Choose another name for --out."
        )
