"""`course report`: one offline page about a whole class."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from ..model.assignment import Assignment
from ..model.cells import cell_id
from ..model.errors import CourseError
from ..model.files import write_whole
from ..term.course import Course
from ..term.marks import EXCUSED, Mark, maxima
from ..term.term import marks_of
from . import points, render
from .alike import alike
from .report_questions import question_row
from .score_chart import ScoreChart

# Below these shares of the points that have been marked, in all and for written answers.
STRUGGLING, STRUGGLING_IN_WRITING = 0.6, 0.35
BANDS = 10


@dataclass
class ExerciseRow:
    name: str
    right: int
    wrong: int
    blank: int
    mean: float | None  # share of the points, where they follow from a score


@dataclass
class Unknown:
    """Answers that fail alike, in a way that the catalogue does not have."""

    exercise: str
    students: list[str]
    message: str
    example: str
    has_outcomes: bool  # by which a catalogue could know it. A plain `assert` has none.


def write_report(course: Course, assignment: Assignment, out: Path) -> None:
    course.require_not_own(out)
    with course.gradebook() as gradebook:
        everyone = marks_of(course, gradebook, assignment)
        graded = [mark for mark in everyone if mark.submission]
        if not graded:
            raise CourseError(
                f"Nothing has been graded yet. Run `course grade {assignment.name}` first."
            )
        most = maxima(assignment)
        written = {question.id for question in assignment.questions}
        automatic = [name for name in most if name not in written]
        # While TAs are still marking, only the automatic points compare like with like.
        complete = all(mark.score is not None for mark in graded)
        counted = list(most) if complete or not automatic else automatic
        totals = [(s.score or 0) if complete else _total(s, counted) for s in graded]
        top = sum(most[name] for name in counted)
        bands = Counter(min(BANDS - 1, int(BANDS * total / (top or 1))) for total in totals)
        mistakes = Counter(
            (exercise, sentence)
            for mark in graded
            for exercise, found in (mark.result.exercises if mark.result else {}).items()
            for sentence in found.mistakes.values()
        )
        page = render(
            "report.html",
            assignment=assignment.name,
            graded=len(graded),
            absent=Counter(mark.status for mark in everyone if not mark.submission),
            complete=complete,
            top=top,
            median=statistics.median(totals),
            bands=[bands[band] for band in range(BANDS)],
            charts=_charts(assignment, graded),
            exercises=[_exercise_row(name, most[name], graded) for name in automatic],
            questions=[question_row(question, graded) for question in assignment.questions],
            mistakes=mistakes.most_common(),
            unknown=_unknown(course, assignment, graded),
            alike=alike(course, assignment, graded),
            attention=_attention(everyone, automatic, most),
        )
    write_whole(out, page)


def _total(mark: Mark, parts: list[str]) -> float:
    return sum(mark.parts.get(name) or 0 for name in parts)


def _charts(assignment: Assignment, graded: list[Mark]) -> list[ScoreChart]:
    measured = [mark.result.measured for mark in graded if mark.result]
    by_test = ([each[t.id] for each in measured if t.id in each] for t in assignment.tests)
    return [ScoreChart(scores) for scores in by_test if scores]


def _exercise_row(name: str, most: float, graded: list[Mark]) -> ExerciseRow:
    short = [mark for mark in graded if (mark.parts[name] or 0) < most]
    exercises = [s.result.exercises.get(name) for s in short if s.result]
    blank = sum(found.blank for found in exercises if found)
    scored = any(mark.result and mark.result.only_falls_short(name) for mark in short)
    mean = statistics.mean(mark.parts[name] or 0 for mark in graded) / most if scored else None
    return ExerciseRow(name, len(graded) - len(short), len(short) - blank, blank, mean)


def _unknown(course: Course, assignment: Assignment, graded: list[Mark]) -> list[Unknown]:
    groups: dict[tuple[str, str], list[tuple[Mark, str]]] = defaultdict(list)
    for mark in graded:
        for exercise, found in (mark.result.exercises if mark.result else {}).items():
            works = mark.result and mark.result.only_falls_short(exercise)
            if found.messages and not found.mistakes and not works:
                groups[exercise, found.behaviour].append(
                    (mark, next(iter(found.messages.values())))
                )
    listed = []
    for (exercise, _), members in sorted(groups.items(), key=lambda group: -len(group[1])):
        first, message = members[0]
        cells = course.graded_cells(assignment, first.owner)
        example = next((cell.source for cell in cells if cell_id(cell) == exercise), "")
        known = bool(first.result and any(first.result.exercises[exercise].outcomes.values()))
        listed.append(Unknown(exercise, [mark.who for mark, _ in members], message, example, known))
    return listed


def _attention(
    everyone: list[Mark], automatic: list[str], most: dict[str, float]
) -> list[tuple[str, str]]:
    listed = []
    for mark in everyone:
        if mark.status == EXCUSED:
            continue
        reasons = [*filter(None, [mark.late, mark.doubt]), *mark.warnings]
        if not mark.submission:
            reasons.append(f"{mark.status.capitalize()}. {mark.note}")
        elif unchecked := [name for name in automatic if mark.parts[name] is None]:
            reasons.append(f"A TA's override of {', '.join(unchecked)} needs another look.")
        else:
            reasons += _struggles(mark, automatic, most)
        if reasons:
            listed.append(
                (
                    mark.who,
                    " ".join(f"{each.strip().removesuffix('.')}." for each in reversed(reasons)),
                )
            )
    return listed


def _struggles(mark: Mark, automatic: list[str], most: dict[str, float]) -> list[str]:
    marked = [name for name in most if mark.parts[name] is not None]
    written = [name for name in marked if name not in automatic]
    for parts, share, kind in [
        (automatic, STRUGGLING, "automatic points"),
        (marked, STRUGGLING, "points marked so far"),
        (written * (len(marked) == len(most)), STRUGGLING_IN_WRITING, "points for written answers"),
    ]:
        if (earned := _total(mark, parts)) < share * (top := sum(most[name] for name in parts)):
            return [f"Only {points(earned)} of {points(top)} {kind}."]
    return []
