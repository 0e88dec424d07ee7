"""Where each student stands in an assignment. Exports and the report all go by this."""

from dataclasses import dataclass, field

from nbgrader.api import Gradebook, Student, SubmittedAssignment

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..model.result import Result
from .course import Course, real_class
from .gradebook import require_built
from .lateness import apply_late_penalty
from .provenance import holds
from .receipt import Receipt

NOT_GRADED, NOT_MARKED = "not graded yet", "not fully marked"


@dataclass
class Mark:
    student: str
    status: str  # graded, repaired, unreadable, missing, or one of the two above
    most: float
    note: str = ""
    person: Student | None = None
    submission: SubmittedAssignment | None = None
    receipt: Receipt = field(default_factory=Receipt)
    result: Result | None = None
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
    def warnings(self) -> list[str]:
        return self.result.warnings if self.result else []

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


def marks_of(course: Course, gradebook: Gradebook, assignment: Assignment) -> list[Mark]:
    people = {student.id: student for student in gradebook.students}
    built = any(each.name == assignment.name for each in gradebook.assignments)
    submissions = (
        {s.student_id: s for s in gradebook.assignment_submissions(assignment.name)}
        if built
        else {}
    )
    most = sum(maxima(assignment).values())
    found, next_step = [], f"Run `course grade {assignment.name}`."
    try:
        require_built(gradebook, assignment)
    except CourseError:
        next_step = f"Run `course build {assignment.name}`, then `course grade {assignment.name}`."
    for student in real_class({*people, *course.students("submitted", assignment.name)}):
        mark = Mark(student, "missing", most, person=people.get(student))
        _assess(mark, course, assignment, gradebook, submissions.get(student))
        if mark.status == NOT_GRADED:
            mark.note = "Its marks are out of date. " * (student in submissions) + next_step
        if mark.submission:
            apply_late_penalty(course, gradebook, mark.submission)
            _add_marks(mark, mark.submission, assignment)
        found.append(mark)
    return found


def _assess(
    mark: Mark,
    course: Course,
    assignment: Assignment,
    gradebook: Gradebook,
    submission: SubmittedAssignment | None,
) -> None:
    handed, graded = (
        course.folder(step, assignment.name, mark.student) for step in ("submitted", "autograded")
    )
    if not handed.is_dir() and not submission:
        return
    mark.receipt, result = Receipt.read(handed), Result.read(graded)
    mark.status = NOT_GRADED
    if is_out_of_date(course, assignment, gradebook, mark.student):
        return
    if result and result.unreadable:
        mark.status, mark.note = result.status, result.unreadable
    elif submission:
        mark.result, mark.submission = result, submission
        mark.note = " ".join([*result.repairs, *result.warnings]) if result else ""
        mark.status = result.status if result else "graded"


def is_out_of_date(
    course: Course, assignment: Assignment, gradebook: Gradebook, student: str
) -> bool:
    """Whether the student has to be graded before their marks can be shown or exported."""
    folder = course.folder("autograded", assignment.name, student)
    result = Result.read(folder)
    if result is None and not assignment.has_setup:  # Stock `nbgrader autograde` leaves none.
        return not any(folder.glob("*.ipynb"))
    return not holds(result, course, assignment, gradebook, student)


def _add_marks(mark: Mark, submission: SubmittedAssignment, assignment: Assignment) -> None:
    part_of = {test.id: test.exercise or test.id for test in assignment.tests}
    mark.parts = dict.fromkeys(maxima(assignment), 0)
    for notebook in submission.notebooks:
        mark.penalty += notebook.late_submission_penalty or 0
        for grade in notebook.grades:
            part = part_of.get(grade.name, grade.name)
            if grade.name not in part_of and grade.auto_score == 0:
                mark.unanswered.add(part)
            so_far = mark.parts.get(part, 0)
            unmarked = grade.needs_manual_grade or (
                grade.auto_score is None and grade.manual_score is None
            )
            mark.parts[part] = None if unmarked or so_far is None else so_far + grade.score
    if waiting := [part for part, score in mark.parts.items() if score is None]:
        mark.status, mark.note = NOT_MARKED, f"A TA has yet to mark {', '.join(waiting)}."
