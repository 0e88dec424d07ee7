"""What being late costs: by course.toml, or else by nbgrader's plug-in."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo

from .attempts import Attempt
from .due_dates import days_after
from .policy import Late
from .times import shown

Plugin = Callable[[float, float], float]  # from the points earned and the seconds late


@dataclass(frozen=True)
class Lateness:
    """Of one attempt."""

    at: datetime | None = None
    seconds: float = 0
    days: int = 0  # begun, once the grace period is over
    free_days: int = 0  # of those
    closed: bool = False  # It came after the last day.
    doubt: str = ""  # why it cannot be worked out


@dataclass(frozen=True)
class Deadline:
    """One student's, for one assignment."""

    due: datetime | None = None
    extended: bool = False
    zone: tzinfo | None = None
    late: Late | None = None
    plugin: Plugin | None = None

    @property
    def costs(self) -> bool:
        if self.late:
            return bool(self.late.percent_per_day) or self.late.last_day is not None
        return bool(self.plugin and self.due)

    @property
    def closes(self) -> datetime | None:
        """The due date with its grace period, or the end of the last day where one is set."""
        if not self.due or not self.late:
            return self.due
        grace = self.due + timedelta(minutes=self.late.grace_minutes)
        last = self.late.last_day or 0
        end = (
            self.due + last
            if isinstance(last, timedelta)
            else days_after(self.due, last, self.zone)
        )
        return max(grace, end)

    def lateness(
        self, attempt: Attempt, attempts: Sequence[Attempt], free_days: int = 0
    ) -> Lateness:
        at, receipt = attempt.at, attempt.receipt
        if not at or not self.due:
            return Lateness(at, doubt=self._doubt(attempt, attempts) if self.costs else "")
        found = Lateness(at, max(0, (at - self.due).total_seconds()))
        if found.seconds and self.costs and receipt.extended and not self.extended:
            lms = receipt.lms.capitalize()
            return replace(found, doubt=f"{lms} shows an extension. Give it with `course extend`.")
        if not self.late or at <= self.due + timedelta(minutes=self.late.grace_minutes):
            return found
        days = max(1, (at - self.due).days - 1)
        while at > days_after(self.due, days, self.zone):
            days += 1
        if self.late.last_day is not None and self.closes and at > self.closes:
            return replace(found, days=days, closed=True)
        spent = min(days, free_days) if self.late.percent_per_day else 0
        return replace(found, days=days, free_days=spent)

    def _doubt(self, attempt: Attempt, attempts: Sequence[Attempt]) -> str:
        receipt = attempt.receipt
        if not self.due:
            return f"{receipt.late_in_lms}, and course.toml gives no due date." * receipt.late
        if receipt.late:
            return f"{receipt.late_in_lms}, and its time is not known."
        if attempt.latest and any(a.receipt.late or (a.at and a.at > self.due) for a in attempts):
            return "It came after a late attempt, and its time is not known."
        return receipt.doubt

    def penalty(self, lateness: Lateness, earned: float) -> float:
        if lateness.doubt or not lateness.seconds:
            return 0
        if self.late:
            return earned * self._percent(lateness) / 100
        return min(earned, max(0, self.plugin(earned, lateness.seconds))) if self.plugin else 0

    def _percent(self, lateness: Lateness) -> float:
        daily = self.late.percent_per_day if self.late else 0
        return 100 if lateness.closed else min(100, daily * (lateness.days - lateness.free_days))

    def explained(self, lateness: Lateness) -> str:
        """For the student."""
        if lateness.doubt or not (lateness.seconds and lateness.at and self.due and self.costs):
            return ""
        said = (
            f"This came in on {shown(lateness.at, self.zone)}, {_exactly(lateness.seconds)} after "
            f"your {'extended ' * self.extended}due date, {shown(self.due, self.zone)}."
        )
        if not self.late:
            return said
        if not lateness.days:
            return f"{said} That is within the grace period, and costs nothing."
        if lateness.closed:
            return f"{said} That is after the last day for late work, so it earns nothing."
        if not self.late.percent_per_day:
            return f"{said} That is before the last day for late work, and costs nothing."
        said += f" That counts as {_days(lateness.days)} late."
        if lateness.free_days:
            said += f" It used {lateness.free_days} of your free late days."
        if charged := lateness.days - lateness.free_days:
            said += (
                f" At {self.late.percent_per_day:g}% a day, {_days(charged)} "
                f"cost{'s' * (charged == 1)} {self._percent(lateness):g}% of your points."
            )
        return said


def _days(number: int) -> str:
    return f"{number} day{'s' * (number != 1)}"


def _exactly(seconds: float) -> str:
    """Rounded, a minute past four days would look like four."""
    hours, minutes = divmod(math.ceil(seconds / 60), 60)
    parts = {"day": hours // 24, "hour": hours % 24, "minute": minutes}
    return " ".join(f"{n} {unit}{'s' * (n != 1)}" for unit, n in parts.items() if n)
