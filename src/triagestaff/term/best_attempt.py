"""Which of a student's attempts counts.

The gradebook holds one attempt, so TAs mark the one that could earn most. If another could still
beat the mark that they give, it takes that one's place, and they mark whichever answers differ.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ..model.assignment import Assignment
from ..model.result import Result
from .attempts import Attempt
from .given import Given
from .lateness import Deadline, Lateness


@dataclass
class Contender:
    attempt: Attempt
    result: Result
    lateness: Lateness
    # After any penalty, with no points and with all of them for whatever is not known yet.
    least: float
    most: float

    @property
    def known(self) -> bool:
        return self.least == self.most and not self.result.unreadable and not self.lateness.doubt

    @property
    def merit(self) -> tuple[object, ...]:
        clear = not self.result.unreadable and not self.lateness.doubt
        cheap = -self.lateness.free_days
        return (
            round(self.most, 6),
            self.known,
            clear,
            cheap,
            self.attempt.latest,
            self.attempt.number,
        )


def may_count(
    attempts: Sequence[Attempt], rule: str, chosen: int, deadline: Deadline
) -> list[Attempt]:
    """`rule` is course.toml's. With none it is the latest, unless that may be penalised."""
    if len(attempts) == 1:
        return list(attempts)
    if named := [attempt for attempt in attempts if attempt.number == chosen]:
        return named
    if rule == "best":
        return list(attempts)
    late = {each.number: deadline.lateness(each, attempts) for each in attempts}
    if rule == "latest":
        return ([each for each in attempts if not late[each.number].closed] or list(attempts))[-1:]
    costly = [
        a for a in attempts if deadline.costs and (late[a.number].seconds or late[a.number].doubt)
    ]
    return [each for each in attempts if each not in costly][-1:] + costly


def contender(
    attempt: Attempt,
    result: Result,
    lateness: Lateness,
    assignment: Assignment,
    given: Given,
    deadline: Deadline,
) -> Contender:
    least = most = 0.0
    for name, points in assignment.points.items():
        score = None
        if not result.unreadable:
            score = given.score(name, result.answers.get(assignment.answer_of(name)))
            score = result.scores.get(name) if score is None else score
        least, most = least + (score or 0), most + (points if score is None else score)
    least, most = (earned - deadline.penalty(lateness, earned) for earned in (least, most))
    return Contender(attempt, result, lateness, 0 if lateness.doubt else least, most)


def still_in(contenders: Sequence[Contender]) -> list[Contender]:
    """Those that could turn out best, likeliest first. A damaged upload that was redone is out."""
    left = [c for c in contenders if not c.result.unreadable or c is contenders[-1]]
    left.sort(key=lambda each: each.merit, reverse=True)
    sure = max(each.least for each in left)
    return left[:1] + [each for each in left[1:] if not left[0].known and each.most >= sure]
