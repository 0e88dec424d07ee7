"""Where each student stands in an assignment. Exports and the report all go by this."""

from dataclasses import dataclass, field

from nbgrader.api import Gradebook, Student, SubmittedAssignment

from ..engine.submission import submission_digest
from ..model.assignment import Assignment
from ..model.result import Record
from .course import Course, real_class
from .lateness import apply_late_penalty
from .receipt import Receipt

NOT_GRADED, NOT_MARKED = "not graded yet", "not fully marked"


@dataclass
class Standing:
    student: str
    status: str  # graded, repaired, unreadable, missing, or one of the two above
    most: float
    note: str = ""
    person: Student | None = None
    submission: SubmittedAssignment | None = None
    receipt: Receipt = field(default_factory=Receipt)
    record: Record | None = None
    parts: dict[str, float | None] = field(default_factory=dict)  # None while it awaits a TA
    unanswered: set[str] = field(default_factory=set)  # written questions
    penalty: float = 0

    @property
    def name(self) -> str:
        names = [self.person.first_name, self.person.last_name] if self.person else []
        return " ".join(filter(None, names))

    @property
    def who(self) -> str:
        return f"{self.student} ({self.name})" if self.name else self.student

    @property
    def raw_score(self) -> float | None:
        """None unless every mark is in. Nothing else may be exported as a total."""
        complete = self.status in ("graded", "repaired")
        return sum(filter(None, self.parts.values())) if complete else None

    @property
    def score(self) -> float | None:
        return None if self.raw_score is None else max(0, self.raw_score - self.penalty)

    @property
    def late(self) -> str:
        hours = self.submission.total_seconds_late / 3600 if self.submission else 0
        said = [f"{hours:.1f} hours late"] * (hours > 0) + ["late in Canvas"] * self.receipt.late
        return ", ".join(said)


def maxima(assignment: Assignment) -> dict[str, float]:
    """The points of each exercise and each written question, in the notebook's order."""
    points: dict[str, float] = {}
    for test in assignment.tests:
        points[test.exercise or test.id] = points.get(test.exercise or test.id, 0) + test.points
    for question in assignment.questions:
        points[question.id] = points.get(question.id, 0) + question.points
    return points


def standings(course: Course, gradebook: Gradebook, assignment: Assignment) -> list[Standing]:
    people = {student.id: student for student in gradebook.students}
    built = any(each.name == assignment.name for each in gradebook.assignments)
    submissions = (
        {s.student_id: s for s in gradebook.assignment_submissions(assignment.name)}
        if built
        else {}
    )
    most = sum(maxima(assignment).values())
    found = []
    for student in real_class({*people, *course.students("submitted", assignment.name)}):
        standing = Standing(student, "missing", most, person=people.get(student))
        _assess(standing, course, assignment, submissions.get(student))
        if standing.submission:
            apply_late_penalty(course, gradebook, standing.submission)
            _add_marks(standing, standing.submission, assignment)
        found.append(standing)
    return found


def _assess(
    standing: Standing,
    course: Course,
    assignment: Assignment,
    submission: SubmittedAssignment | None,
) -> None:
    handed, graded = (
        course.folder(step, assignment.name, standing.student)
        for step in ("submitted", "autograded")
    )
    if not handed.is_dir() and not submission:
        return
    standing.receipt, record = Receipt.read(handed), Record.read(graded)
    standing.status, standing.note = NOT_GRADED, f"Run `course grade {assignment.name}`."
    if (
        not assignment.has_setup
        and submission
        and any(graded.glob("*.ipynb"))
        and not (record and record.unreadable)
    ):
        standing.status, standing.note, standing.submission = "graded", "", submission
    elif record and record.tests == assignment.tests_digest:
        if handed.is_dir() and record.submission != submission_digest(handed, course.limits):
            return
        if record.unreadable:
            standing.status, standing.note = record.status, record.unreadable
        elif submission:
            standing.status, standing.note = record.status, " ".join(record.repairs)
            standing.record, standing.submission = record, submission


def _add_marks(standing: Standing, submission: SubmittedAssignment, assignment: Assignment) -> None:
    part_of = {test.id: test.exercise or test.id for test in assignment.tests}
    standing.parts = dict.fromkeys(maxima(assignment), 0)
    for notebook in submission.notebooks:
        standing.penalty += notebook.late_submission_penalty or 0
        for grade in notebook.grades:
            part = part_of.get(grade.name, grade.name)
            if grade.name not in part_of and grade.auto_score == 0:
                standing.unanswered.add(part)
            so_far = standing.parts.get(part, 0)
            unmarked = grade.needs_manual_grade or (
                grade.auto_score is None and grade.manual_score is None
            )
            standing.parts[part] = None if unmarked or so_far is None else so_far + grade.score
    if waiting := [part for part, score in standing.parts.items() if score is None]:
        standing.status, standing.note = NOT_MARKED, f"A TA has yet to mark {', '.join(waiting)}."
