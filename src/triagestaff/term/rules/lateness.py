"""Each student's own due date, and what being late costs."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from ...model.wording import counted
from ..facts import Extended
from ..policy import Late
from ..times import from_written, shown, to_local, to_utc


def days_after(when: datetime, days: int, zone: tzinfo | None) -> datetime:
    """Where the clocks change in between, by the clock or by 24 hours, whichever is longer."""
    span = timedelta(days=days)
    return max(when + span, to_utc(to_local(when, zone) + span))


def extended(due: datetime, extensions: Iterable[Extended], zone: tzinfo | None) -> datetime:
    """The latest date holds."""
    dates = (
        from_written(by.until, zone) or days_after(due, by.days, zone) + timedelta(hours=by.hours)
        for by in extensions
    )
    return max([due, *dates])


@dataclass(frozen=True)
class Lateness:
    """Of one attempt."""

    at: datetime | None = None
    seconds: float = 0
    days: int = 0  # begun, once the grace period is over
    free_days: int = 0  # of those
    closed: bool = False  # It came after the last day.


@dataclass(frozen=True)
class Deadline:
    """One student's, for one assignment."""

    due: datetime | None = None
    usual: datetime | None = None  # the class's
    zone: tzinfo | None = None
    late: Late | None = None
    plugin: Callable[[float, float], float] | None = None  # from the points and the seconds late
    ours: datetime | None = None  # by course.toml and `course extend` alone
    in_lms: datetime | None = None
    # Other dates that could be the true one, each with the reason.
    rivals: Sequence[tuple[datetime, str]] = ()
    by_lms: bool = False  # The LMS deducts for late work, so nothing is taken off here.

    @property
    def extended(self) -> bool:
        return self.due != self.usual

    @property
    def costs(self) -> bool:
        return not self.by_lms and (
            self.late.costs if self.late else bool(self.plugin and self.due)
        )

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

    def lateness(self, at: datetime | None, free_days: int = 0) -> Lateness:
        if not at or not self.due or at <= self.due:
            return Lateness(at)
        seconds = (at - self.due).total_seconds()
        if self.by_lms or not self.late or seconds <= 60 * self.late.grace_minutes:
            return Lateness(at, seconds)
        days = max(1, (at - self.due).days - 1)
        while at > days_after(self.due, days, self.zone):
            days += 1
        if self.late.last_day is not None and self.closes and at > self.closes:
            return Lateness(at, seconds, days, closed=True)
        return Lateness(at, seconds, days, min(days, free_days) if self.late.is_daily else 0)

    def days(self, at: datetime | None) -> int:
        """That work from this time is charged for. Under nbgrader's plug-in, one if it is late."""
        found = self.lateness(at)
        if not self.late:
            return int(bool(found.seconds and self.costs))
        return found.days if self.late.is_daily or found.closed else 0

    def charges(self, at: datetime | None) -> bool:
        return self.days(at) > 0

    def penalty(self, lateness: Lateness, earned: float) -> float:
        if not lateness.seconds or self.by_lms:
            return 0
        if self.late:
            fixed = self.late.points_per_day * (lateness.days - lateness.free_days)
            return min(earned, fixed + earned * self._percent(lateness) / 100)
        return min(earned, max(0, self.plugin(earned, lateness.seconds))) if self.plugin else 0

    def penalties(self, lateness: Lateness, earned: Mapping[str, float]) -> dict[str, float]:
        """By notebook. nbgrader's plug-in judges each one, and course.toml's rule the whole."""
        if not self.late or not (total := sum(earned.values())):
            return {name: self.penalty(lateness, each) for name, each in earned.items()}
        whole = self.penalty(lateness, total)
        return {name: whole * (each / total) for name, each in earned.items()}

    def _percent(self, lateness: Lateness) -> float:
        daily = self.late.percent_per_day if self.late else 0
        return 100 if lateness.closed else min(100, daily * (lateness.days - lateness.free_days))

    def explained(self, lateness: Lateness) -> str:
        """For the student."""
        if not (lateness.seconds and lateness.at and self.due and (self.costs or self.by_lms)):
            return ""
        said = (
            f"This came in on {shown(lateness.at, self.zone)}, {_exactly(lateness.seconds)} after "
            f"your {'extended ' if self.extended else ''}due date, {shown(self.due, self.zone)}."
        )
        if self.by_lms:
            return f"{said} These points are before any late penalty in your gradebook."
        if not self.late:
            return said
        if not lateness.days:
            return f"{said} That is within the grace period, and costs nothing."
        if lateness.closed:
            return f"{said} That is after the last day for late work, so it earns nothing."
        if not self.late.is_daily:
            return f"{said} That is before the last day for late work, and costs nothing."
        said += f" That counts as {counted(lateness.days, 'day')} late."
        if lateness.free_days:
            said += f" It used {lateness.free_days} of your free late days."
        if charged := lateness.days - lateness.free_days:
            if each := self.late.points_per_day:
                rate, cost = counted(each, "point"), counted(each * charged, "point")
            else:
                rate = f"{self.late.percent_per_day:g}%"
                cost = f"{self._percent(lateness):g}% of your points"
            verb = "costs" if charged == 1 else "cost"
            said += f" At {rate} a day, {counted(charged, 'day')} {verb} {cost}."
        return said


def _exactly(seconds: float) -> str:
    """Rounded, a minute past four days would look like four."""
    hours, minutes = divmod(math.ceil(seconds / 60), 60)
    parts = {"day": hours // 24, "hour": hours % 24, "minute": minutes}
    return " ".join(counted(n, unit) for unit, n in parts.items() if n)
