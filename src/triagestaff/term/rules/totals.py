"""Each student's weighted total for the term."""

from dataclasses import dataclass, field
from datetime import datetime

from ..policy import Policy
from .mark import EXCUSED, MISSING, Mark


@dataclass
class Total:
    """Of one student."""

    marks: dict[str, Mark]
    points: dict[str, float] = field(default_factory=dict)  # of the assignments that count
    lacking: list[str] = field(default_factory=list)  # those that count, and have no mark
    not_due: list[str] = field(default_factory=list)
    lowest: list[str] = field(default_factory=list)  # dropped
    so_far: float | None = None  # in percent

    @property
    def percent(self) -> float | None:
        return None if self.lacking else self.so_far

    @property
    def notes(self) -> list[str]:
        found = [f"{name} {self.marks[name].status}" for name in self.lacking]
        for name, mark in self.marks.items():
            if mark.status == EXCUSED:
                found.append(f"{name} excused")
            if mark.status == MISSING and name in self.points:
                found.append(f"{name} missing, as 0")
            if name in self.not_due and mark.deadline.extended:
                found.append(f"{name} extended")
        return found + [f"{name} dropped as lowest" for name in self.lowest]


def total_of(
    marks: dict[str, Mark],
    policy: Policy,
    begun: set[str],
    at: datetime,
    missing_as_zero: bool = False,
) -> Total:
    """An assignment with no due date counts once it has `begun`."""
    total = Total(marks)
    for name, mark in marks.items():
        if mark.status == EXCUSED or not mark.most:
            continue
        if not (mark.deadline.due <= at if mark.deadline.due else name in begun):
            total.not_due.append(name)
        elif mark.score is not None or (mark.status == MISSING and missing_as_zero):
            total.points[name] = mark.score or 0
        elif policy.rules(name).weight:
            total.lacking.append(name)
    weights = {name: weight for name in total.points if (weight := policy.rules(name).weight)}
    shares = {name: total.points[name] / marks[name].most for name in weights}
    droppable = [name for name in weights if policy.rules(name).droppable]
    droppable.sort(key=lambda name: (shares[name], -weights[name]))
    if not total.lacking:  # or else the lowest are not known yet
        total.lowest = droppable[: min(policy.drop_lowest, len(weights) - 1)]
    if kept := [name for name in weights if name not in total.lowest]:
        earned = sum(shares[name] * weights[name] for name in kept)
        total.so_far = 100 * earned / sum(weights[name] for name in kept)
    return total
