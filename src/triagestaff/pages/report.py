"""`course report`: one offline page about a whole class."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from ..model.assignment import Assignment
from ..model.cells import cell_id
from ..model.errors import CourseError
from ..model.files import write_whole
from ..model.result import ExerciseResult, Result
from ..model.wording import points
from ..term.course import Course
from ..term.rules.mark import EXCUSED, HELD, NOT_MARKED, Mark
from ..term.term import Term
from . import render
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
        term = Term(course, gradebook, assignment)
        everyone, most = term.marks(assignment.name), term.points(assignment.name).of_part
        graded = [mark for mark in everyone if mark.has_feedback]
        if not graded:
            step = "accept" if any(mark.doubts for mark in everyone) else "grade"
            raise CourseError(
                f"There is no mark to report yet. Run `course {step} {assignment.name}` first."
            )
        found = ((m, Result.read(course.graded_folder(m.work.graded))) for m in graded if m.work)
        results = [(mark, result or Result()) for mark, result in found]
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
            for _, result in results
            for exercise, found in result.exercises.items()
            for sentence in found.mistakes.values()
        )
        page = render(
            "report.html",
            assignment=assignment.name,
            graded=len(graded),
            absent=Counter(
                HELD if m.status == NOT_MARKED else m.status for m in everyone if not m.has_feedback
            ),
            complete=complete,
            top=top,
            median=statistics.median(totals),
            bands=[bands[band] for band in range(BANDS)],
            charts=_charts(assignment, results),
            exercises=[_exercise_row(name, most[name], results) for name in automatic],
            questions=[question_row(question, results) for question in assignment.questions],
            mistakes=mistakes.most_common(),
            unknown=_unknown(course, assignment, results),
            alike=alike(course, assignment, graded),
            attention=_attention(everyone, automatic, most),
        )
    write_whole(out, page)


def _total(mark: Mark, parts: list[str]) -> float:
    return sum(mark.parts.get(name) or 0 for name in parts)


def _charts(assignment: Assignment, results: list[tuple[Mark, Result]]) -> list[ScoreChart]:
    measured = [result.measured for _, result in results]
    by_test = ([each[t.id] for each in measured if t.id in each] for t in assignment.tests)
    return [ScoreChart(scores) for scores in by_test if scores]


def _exercise_row(name: str, most: float, results: list[tuple[Mark, Result]]) -> ExerciseRow:
    short = [result for mark, result in results if (mark.parts[name] or 0) < most]
    blank = sum(each.exercises[name].blank for each in short if name in each.exercises)
    scored = any(each.only_falls_short(name) for each in short)
    mean = statistics.mean(mark.parts[name] or 0 for mark, _ in results) / most if scored else None
    return ExerciseRow(name, len(results) - len(short), len(short) - blank, blank, mean)


def _unknown(
    course: Course, assignment: Assignment, results: list[tuple[Mark, Result]]
) -> list[Unknown]:
    groups = defaultdict[tuple[str, str], list[tuple[Mark, ExerciseResult]]](list)
    for mark, result in results:
        for exercise, found in result.exercises.items():
            if found.messages and not found.mistakes and not result.only_falls_short(exercise):
                groups[exercise, found.behaviour].append((mark, found))
    listed = []
    for (exercise, _), members in sorted(groups.items(), key=lambda group: -len(group[1])):
        first, found = members[0]
        cells = course.graded_cells(assignment, first.work.graded) if first.work else []
        example = next((cell.source for cell in cells if cell_id(cell) == exercise), "")
        message, known = next(iter(found.messages.values())), any(found.outcomes.values())
        listed.append(Unknown(exercise, [mark.who for mark, _ in members], message, example, known))
    return listed


def _attention(
    everyone: list[Mark], automatic: list[str], most: dict[str, float]
) -> list[tuple[str, str]]:
    listed = []
    for mark in everyone:
        if mark.status == EXCUSED:
            continue
        reasons = [mark.late] if mark.late else []
        if mark.damage:
            reasons.append(f"The latest upload could not be read: {mark.damage}")
        if not mark.has_feedback:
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
        (
            written if len(marked) == len(most) else [],
            STRUGGLING_IN_WRITING,
            "points for written answers",
        ),
    ]:
        if (earned := _total(mark, parts)) < share * (top := sum(most[name] for name in parts)):
            return [f"Only {points(earned)} of {points(top)} {kind}."]
    return []
