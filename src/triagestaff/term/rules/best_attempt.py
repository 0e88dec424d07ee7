"""Which of a student's attempts counts.

TAs mark the one that could earn most. If another could still beat the mark that they give, it
takes that one's place, and they mark whichever answers differ.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..facts import Graded
from .attempts import Attempt
from .cell_marks import CellMark
from .doubts import Doubt
from .lateness import Deadline, Lateness
from .records import Points


def may_count(
    attempts: Sequence[Attempt], rule: str, deadline: Deadline, in_doubt: Sequence[Attempt]
) -> list[Attempt]:
    """`rule` is course.toml's. With none it is the latest, unless that may be penalised."""
    if len(attempts) == 1 or rule == "best":
        return list(attempts)
    if rule == "latest":
        in_time = [a for a in attempts if a in in_doubt or not deadline.lateness(a.at).closed]
        return (in_time or list(attempts))[-1:]
    costly = [a for a in attempts if a in in_doubt or deadline.charges(a.at)]
    safe = [each for each in attempts if each not in costly][-1:]
    return [each for each in attempts if each in safe or each in costly]


@dataclass(frozen=True)
class Contender:
    """An attempt with its result."""

    points: Points
    graded: Graded
    cells: Mapping[str, CellMark]  # those on which a TA has said anything
    attempt: Attempt
    deadline: Deadline = Deadline()
    lateness: Lateness = Lateness()
    time_doubts: Sequence[Doubt] = ()

    def cell(self, name: str) -> CellMark:
        return self.cells.get(name) or CellMark(self.graded.scores.get(name))

    @cached_property
    def scores(self) -> dict[str, float | None]:
        """By cell. None awaits a TA."""
        automatic, cells = self.graded.scores, self.cells
        return {c: cells[c].score if c in cells else automatic.get(c) for c in self.points.of_cell}

    @cached_property
    def penalties(self) -> dict[str, float]:
        """For each notebook, as nbgrader keeps them."""
        earned: dict[str, float] = {}
        for cell, score in self.scores.items() if self.lateness.seconds else ():
            notebook = self.points.notebook_of[cell]
            earned[notebook] = earned.get(notebook, 0) + (score or 0)
        return self.deadline.penalties(self.lateness, earned)

    def _after_penalty(self, earned: float) -> float:
        penalty = 0 if self.time_doubts else self.deadline.penalty(self.lateness, earned)
        return round(earned - penalty, 6)

    @cached_property
    def least(self) -> float:
        return (
            0 if self.time_doubts else self._after_penalty(sum(filter(None, self.scores.values())))
        )

    @cached_property
    def most(self) -> float:
        """With all the points for whatever is not known yet."""
        return self._after_penalty(
            sum(self._at_most(c) if s is None else s for c, s in self.scores.items())
        )

    def _at_most(self, name: str) -> float:
        cell = self.cell(name)
        if name in self.points.tests and cell.outdated:  # A TA will keep the override, or not.
            return max(cell.automatic or 0, cell.outdated.score or 0) + cell.extra
        return self.points.of_cell[name] + cell.extra

    @property
    def if_mended(self) -> float:
        """The most that it could earn, had no accident befallen it."""
        worth = self.points.of_cell
        return self._after_penalty(sum(max(worth[c], s or 0) for c, s in self.scores.items()))

    @property
    def known(self) -> bool:
        return self.least == self.most and not self.time_doubts

    @property
    def merit(self) -> tuple[object, ...]:
        clear, cheap = not self.time_doubts, -self.lateness.free_days
        return self.most, self.known, clear, cheap, self.attempt.latest, self.attempt.number


def still_in(contenders: Sequence[Contender], last_marked: str) -> list[Contender]:
    """Those that could turn out best, with the one for the TAs first.

    They finish the files that they `last_marked`, for as long as those could be the best.
    """
    if len(contenders) == 1:
        return list(contenders)
    left = sorted(contenders, key=lambda each: each.merit, reverse=True)
    sure = max(each.least for each in left)
    left = left[:1] + [each for each in left[1:] if not left[0].known and each.most >= sure]

    def is_half_marked(each: Contender) -> bool:
        return each.graded.files == last_marked and not each.time_doubts and not each.known

    return sorted(left, key=lambda each: not is_half_marked(each))
