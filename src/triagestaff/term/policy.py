"""course.toml: due dates, late work, attempts and weights. All of it is optional."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta, tzinfo
from pathlib import Path
from typing import Any, Self

from ..model.errors import CourseError
from .policy_file import END_OF_DAY, AssignmentSection, PolicyFile
from .times import to_utc

POLICY_FILE = "course.toml"
LARGEST_KB = 200
RATES = {"percent_per_day", "points_per_day"}
LATE_KEYS = {*RATES, "grace_minutes", "last_day"}


@dataclass(frozen=True)
class Late:
    percent_per_day: float = 0
    grace_minutes: float = 0
    # The last late day on which work earns anything, or how long after the due date that ends.
    last_day: int | timedelta | None = None
    points_per_day: float = 0

    @property
    def is_daily(self) -> bool:
        return bool(self.percent_per_day or self.points_per_day)

    @property
    def costs(self) -> bool:
        return self.is_daily or self.last_day is not None


@dataclass(frozen=True)
class Rules:
    """For one assignment."""

    due: datetime | None = None
    late: Late | None = None  # With none, nbgrader's plug-in decides.
    attempts: str = ""  # best or latest; "" where there is no course.toml
    weight: float = 1
    droppable: bool = True
    early_per_day: int | None = None  # uploads on which `course watch` gives a student feedback


@dataclass(frozen=True)
class Policy:
    zone: tzinfo | None = None
    free_days: int = 0
    drop_lowest: int = 0
    show_missed: bool = True
    usual: Rules = Rules()
    assignments: Mapping[str, Rules] = field(default_factory=dict)
    deducted_by: str = ""  # course or lms, once the instructor has said
    start: date | None = None  # of the term, from which the next one's dates are moved

    def rules(self, assignment: str) -> Rules:
        return self.assignments.get(assignment, self.usual)

    @classmethod
    def read(cls, path: Path, assignments: Collection[str]) -> Self:
        if not path.exists():
            return cls()
        file = PolicyFile.checked(_load(path), f"{POLICY_FILE}: ", list(assignments))
        late = _late(None, file.late.model_dump(exclude_unset=True), f"{POLICY_FILE}: late")
        if "free_days" in file.late.model_fields_set:
            late = late or Late()
        usual = Rules(late=late, attempts=file.attempts, early_per_day=file.feedback.early_per_day)
        return cls(
            file.timezone,
            file.late.free_days,
            file.totals.drop_lowest,
            file.feedback.show_missed,
            usual,
            {
                name: _rules(name, own, usual, file.timezone)
                for name, own in file.assignments.items()
            },
            file.late.deducted_by or "",
            file.start,
        )


def _load(path: Path) -> dict[str, Any]:
    if path.stat().st_size > LARGEST_KB * 1024:
        raise CourseError(f"{POLICY_FILE} is larger than {LARGEST_KB} KB.")
    try:
        text = path.read_text("utf-8-sig")
        return tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise CourseError(
            f"{POLICY_FILE} is not UTF-8 text. Save it with the UTF-8 encoding."
        ) from error
    except (ValueError, RecursionError) as error:
        raise CourseError(
            f'{POLICY_FILE}: {error}. Words need "quotes", a number has no unit, and a time is '
            "written as in 2027-02-01T17:00:00."
        ) from error


def _late(usual: Late | None, given: dict[str, Any], where: str) -> Late | None:
    """A rate of either kind takes the place of the usual one."""
    if all(map(given.get, RATES)):
        raise CourseError(
            f"{where} has both percent_per_day and points_per_day. Keep only one of them."
        )
    rates = dict.fromkeys(RATES, 0) if RATES & given.keys() else {}
    changes = rates | {key: given[key] for key in LATE_KEYS & given.keys()}
    return replace(usual or Late(), **changes) if changes else usual


def _rules(name: str, own: AssignmentSection, usual: Rules, zone: tzinfo | None) -> Rules:
    where, due = f"{POLICY_FILE}: assignments.{name}", own.due
    if due and not due.tzinfo and not zone:
        raise CourseError(
            f'{where}.due needs a zone. Put a line such as timezone = "America/New_York" at the '
            "top of the file."
        )
    if due and to_utc(due.replace(fold=1), zone) != to_utc(due, zone):
        raise CourseError(
            f"{where}.due must be a time that comes just once on the night when the clocks change."
        )
    late = {key: getattr(own, key) for key in own.model_fields_set}
    if isinstance(own.last_day, date):
        end = datetime.combine(own.last_day, END_OF_DAY, zone or (due.tzinfo if due else None))
        if not due or to_utc(end) < to_utc(due, zone):
            raise CourseError(f"{where}.last_day needs a due date that is not after it.")
        late["last_day"] = to_utc(end) - to_utc(due, zone)
    return Rules(
        due and to_utc(due, zone),
        _late(usual.late, late, where),
        own.attempts or usual.attempts,
        own.weight,
        own.droppable,
        usual.early_per_day if own.early_per_day is None else own.early_per_day,
    )
