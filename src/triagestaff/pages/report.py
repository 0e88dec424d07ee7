"""`course report`: one offline page about a whole class."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import nbformat

from ..model.assignment import Assignment, Question, cell_id
from ..model.errors import CourseError
from ..model.files import write_whole
from ..term.course import Course
from ..term.marks import Standing, maxima, standings
from . import points, render

STRUGGLING = 0.5  # of the automatic points
BANDS = 10


@dataclass
class ExerciseRow:
    name: str
    right: int
    wrong: int
    blank: int


@dataclass
class QuestionRow:
    points: float
    answered: int
    marks: list[float]  # of the answers, so that blanks do not drag an early mean to 0


@dataclass
class Unknown:
    """Answers that fail alike, in a way that the catalogue does not have."""

    exercise: str
    students: list[str]
    message: str
    example: str


def write_report(course: Course, assignment: Assignment, out: Path) -> None:
    with course.gradebook() as gradebook:
        everyone = standings(course, gradebook, assignment)
        graded = [standing for standing in everyone if standing.submission]
        if not graded:
            raise CourseError(
                f"Nothing has been graded yet. Run `course grade {assignment.name}` first."
            )
        most = maxima(assignment)
        written = {question.id for question in assignment.questions}
        automatic = [name for name in most if name not in written]
        # While TAs are still marking, only the automatic points compare like with like.
        complete = all(standing.score is not None for standing in graded)
        counted = list(most) if complete or not automatic else automatic
        totals = [(s.score or 0) if complete else _total(s, counted) for s in graded]
        top = sum(most[name] for name in counted)
        bands = Counter(min(BANDS - 1, int(BANDS * total / (top or 1))) for total in totals)
        mistakes = Counter(
            (exercise, sentence)
            for standing in graded
            for exercise, finding in (standing.record.findings if standing.record else {}).items()
            for sentence in finding.mistakes.values()
        )
        page = render(
            "report.html",
            assignment=assignment.name,
            graded=len(graded),
            absent=Counter(standing.status for standing in everyone if not standing.submission),
            complete=complete,
            top=top,
            median=statistics.median(totals),
            bands=[bands[band] for band in range(BANDS)],
            exercises=[_exercise_row(name, most[name], graded) for name in automatic],
            questions=[_question_row(question, graded) for question in assignment.questions],
            mistakes=mistakes.most_common(),
            unknown=_unknown(course, assignment, graded),
            attention=_attention(everyone, automatic, sum(most[name] for name in automatic)),
        )
    write_whole(out, page)


def _total(standing: Standing, parts: list[str]) -> float:
    return sum(standing.parts.get(name) or 0 for name in parts)


def _exercise_row(name: str, most: float, graded: list[Standing]) -> ExerciseRow:
    short = [standing for standing in graded if (standing.parts[name] or 0) < most]
    findings = [s.record.findings.get(name) for s in short if s.record]
    blank = sum(finding.blank for finding in findings if finding)
    return ExerciseRow(name, len(graded) - len(short), len(short) - blank, blank)


def _question_row(question: Question, graded: list[Standing]) -> QuestionRow:
    marks = [s.parts[question.id] for s in graded if question.id not in s.unanswered]
    return QuestionRow(question.points, len(marks), [mark for mark in marks if mark is not None])


def _unknown(course: Course, assignment: Assignment, graded: list[Standing]) -> list[Unknown]:
    groups: dict[tuple[str, str], list[tuple[Standing, str]]] = defaultdict(list)
    for standing in graded:
        for exercise, finding in (standing.record.findings if standing.record else {}).items():
            if finding.messages and not finding.mistakes:
                groups[exercise, finding.behaviour].append(
                    (standing, next(iter(finding.messages.values())))
                )
    found = []
    for (exercise, _), members in sorted(groups.items(), key=lambda group: -len(group[1])):
        first, message = members[0]
        path = course.folder("autograded", assignment.name, first.student) / assignment.file_name
        cells = nbformat.v4.reads(path.read_text("utf-8")).cells
        example = next((cell.source for cell in cells if cell_id(cell) == exercise), "")
        found.append(Unknown(exercise, [standing.who for standing, _ in members], message, example))
    return found


def _attention(
    everyone: list[Standing], automatic: list[str], most: float
) -> list[tuple[str, str]]:
    listed = []
    for standing in everyone:
        reasons = [standing.late] if standing.late else []
        if not standing.submission:
            reasons.append(f"{standing.status.capitalize()}. {standing.note}")
        elif unchecked := [name for name in automatic if standing.parts[name] is None]:
            reasons.append(f"A TA's override of {', '.join(unchecked)} needs another look.")
        elif (total := _total(standing, automatic)) < STRUGGLING * most:
            reasons.append(f"Only {points(total)} of {points(most)} automatic points.")
        if reasons:
            listed.append((standing.who, "; ".join(reversed(reasons))))
    return listed
