"""One assignment in Canvas, after its API's documentation and lib/api/v1/submission.rb."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from canvasapi.course import Course as CanvasCourse
from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError, model_validator
from requests import JSONDecodeError

from ...model.errors import CourseError
from ...term.policy import POLICY_FILE
from ...term.term import Term
from .connection import Address, Connection, Denied


class Reply(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value is not None}


class Attachment(Reply):
    id: int
    display_name: str = ""
    filename: str = ""
    size: int | None = None
    url: str = ""


class Group(Reply):
    id: int = 0
    name: str = ""


class User(Reply):
    name: str = ""
    sortable_name: str = ""
    login_id: str = ""
    sis_user_id: str = ""


class Comment(Reply):
    comment: str = ""


class CanvasAttempt(Reply):
    """One attempt."""

    attempt: int = 0
    submitted_at: AwareDatetime | None = None
    attachments: list[Attachment] = []
    body: str = ""
    url: str = ""
    group: Group = Group()


class CanvasSubmission(CanvasAttempt):
    """A student's, whether or not they have handed anything in."""

    user_id: int
    user: User = User()
    submission_history: list[CanvasAttempt] = []
    submission_comments: list[Comment] = []
    cached_due_date: AwareDatetime | None = None
    late: bool = False
    late_policy_status: str = ""  # which a teacher can set by hand
    seconds_late: float = 0
    excused: bool = False
    entered_score: float | None = None  # before Canvas's own deduction
    grade_matches_current_submission: bool = True
    posted_at: str = ""

    @property
    def student(self) -> str:
        return str(self.user_id)

    def has_comment(self, reference: str) -> bool:
        return any(reference in each.comment for each in self.submission_comments)

    @property
    def due(self) -> AwareDatetime | None:
        """Later than their date, where a teacher has forgiven some or all of the lateness."""
        due, status = self.cached_due_date, self.late_policy_status
        if not due or not self.submitted_at or status not in ("none", "extended", "late"):
            return due
        return max(
            due, self.submitted_at - timedelta(seconds=self.seconds_late if self.late else 0)
        )


class CanvasSettings(Reply):
    name: str
    points_possible: float = 0
    grading_type: str = "points"
    anonymize_students: bool = False
    post_manually: bool = False
    muted: bool = False
    group_category_id: int = 0
    grade_group_students_individually: bool = False


class CanvasAssignment:
    def __init__(self, address: Address, say: Callable[[str], None]) -> None:
        self.address, self.connection = address, Connection(address.site, say)
        course = CanvasCourse(self.connection, {"id": address.course})
        try:
            with self._understood():
                self._assignment = course.get_assignment(address.assignment)
                self.about = CanvasSettings.model_validate(vars(self._assignment))
        except Denied as error:
            raise CourseError(
                f"{address} shows no assignment. {error} Check the address, and that the token is "
                "that of a teacher of this course."
            ) from error
        self._assignment.course_id, self._assignment.id = address.course, address.assignment
        if self.about.anonymize_students:
            raise CourseError(
                f"Canvas hides the students of {self.about.name!r}. Turn anonymous grading off, "
                "or download the submissions and use `course collect`."
            )

    @contextmanager
    def _understood(self) -> Iterator[None]:
        try:
            yield
        except (JSONDecodeError, ValidationError, AttributeError, KeyError, TypeError) as error:
            raise CourseError(
                f"{self.address.site} does not answer as Canvas does. Check the address."
            ) from error

    def submissions(self, *include: str) -> list[CanvasSubmission]:
        with self._understood():
            found = self._assignment.get_submissions(include=list(include))
            by_user = {
                each.user_id: CanvasSubmission.model_validate(_plain(each)) for each in found
            }
        return list(by_user.values())

    def deducts(self) -> bool | None:
        """Whether Canvas's late policy is on. None if this token may not see it."""
        try:
            with self._understood():
                reply = self.connection.request("GET", f"courses/{self.address.course}/late_policy")
                policy = reply.json()["late_policy"] or {}
        except Denied as error:
            return False if error.status == 404 else None
        is_on = policy.get("late_submission_deduction_enabled")
        return bool(is_on and policy.get("late_submission_deduction", 1))

    def require_one_deduction(self, term: Term, name: str) -> bool:
        """Returns whether Canvas deducts."""
        theirs, chosen = self.deducts(), term.policy.deducted_by
        key, ours = f"under [late] in {POLICY_FILE}", term.rules.has_late_rule(name)
        if ours and theirs and chosen != "lms":
            raise CourseError(
                "Canvas's late policy is on, and so is this course's, so late work would be "
                "penalised twice. Turn Canvas's off, in Grades → Settings → Late Policies. Or "
                f'keep it, and put deducted_by = "lms" {key}.'
            )
        if ours and theirs is None and not chosen:
            raise CourseError(
                "This token may not see whether Canvas deducts for late work. If it does, put "
                f'deducted_by = "lms" {key}. If not, put deducted_by = "course".'
            )
        if ours and theirs is False and chosen == "lms":
            raise CourseError(
                f'{POLICY_FILE} has a late rule and deducted_by = "lms", but Canvas\'s late policy '
                'is off, so nobody would deduct. Turn that on, or put deducted_by = "course".'
            )
        return bool(theirs)

    def hides(self, there: CanvasSubmission) -> bool:
        """Whether the student cannot see their grade and our comments yet."""
        return not there.posted_at and (self.about.post_manually or self.about.muted)

    def attach(self, student: str, name: str, content: bytes) -> int:
        with self._understood():
            path = f"{self.address.path}/submissions/{student}/comments/files"
            return self.connection.upload(path, name, content)

    def put(self, student: str, fields: list[tuple[str, object]]) -> CanvasSubmission:
        with self._understood():
            path = f"{self.address.path}/submissions/{student}"
            reply = self.connection.request("PUT", path, _kwargs=fields).json()
            return CanvasSubmission.model_validate({"user_id": student} | reply)


def _plain(found: Any) -> dict[str, Any]:
    """canvasapi makes objects of a submission's own files, and not of its history's."""
    return {**vars(found), "attachments": [vars(each) for each in found.attachments]}
