"""Checks of variables and of multiple choice, and partial credit.

They take the variable's name, so that one that was never given a value gets a plain message.
"""

import math
import re
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from .. import lesson
from ..checks import diagnosis
from ..checks.calls import Call, Measure, as_state
from ..checks.values import ABSOLUTE_TOLERANCE
from ..explain.cause import failure
from ..failures import CheckFailed, stopped_with
from ..wording import show


def check_value(
    name: str, *, expected: Any, within: float = ABSOLUTE_TOLERANCE, measure: Measure | None = None
) -> None:
    """Assert that the variable holds `expected`, or that `measure` of it is that."""
    value = _value_of(name)
    call = Call(lambda: value, expected=expected, within=within, measure=measure)
    _, complaint = call.make(rebuilds=())
    if complaint:
        raise failure(name, [(call, f"✗ {name} {as_state(complaint)}")], [call])
    print(f"✓ {name}: 1 check passed.")


def check_choice(
    name: str,
    options: Collection[str],
    *,
    expected: str | Collection[str] | None = None,
    why: Mapping[str, str] | None = None,
) -> None:
    """Assert that the variable names some of `options`, such as "abcd".

    Give `expected` in a hidden test only. `why` says what is wrong with each other option.
    """
    value, listed = _value_of(name), ", ".join(map(repr, options))
    chosen = _chosen(value, options)
    if not chosen:
        complaint = f"✗ {name} is {show(value)}, which is not among the options: {listed}."
        raise CheckFailed(complaint, ["no option"])
    said = (", " if chosen[2:] else " and ").join(map(repr, chosen))
    if expected is None:
        print(f"✓ {name}: you chose {said}. Whether that is right is seen when it is graded.")
    elif not (right := _chosen(expected, options)):
        raise ValueError(f"The expected choice of {name} is not among its options.")
    elif chosen != right:
        reasons = [f"\n  {why[c]}" for c in chosen if c not in right and why and c in why]
        complaint = f"✗ {name}: you chose {said}, which is not the answer.{''.join(reasons)}"
        raise CheckFailed(complaint, [diagnosis.wrong_value(chosen)])


def _chosen(value: Any, options: Collection[str]) -> list[str]:
    """The options that "B", "(b)", "a, c" or ["a", "c"] stands for. None, if any is no option."""

    def plain(text: object) -> str:
        return str(text).strip(" \n\t().").casefold()

    known = {plain(option): option for option in options}
    if type(value) is str and plain(value) not in known:
        letters = all(len(option) == 1 for option in known)
        value = re.split(r",|\band\b", value)
        value = (
            [letter for part in value for letter in re.findall(r"\w", part)] if letters else value
        )
    typed = value if type(value) in (list, tuple, set) else [value]
    # Any other object could give another answer each time that it is asked.
    if not all(type(each) in (str, int) and plain(each) in known for each in typed):
        return []
    return [option for text, option in known.items() if text in map(plain, typed)]


def _value_of(name: str) -> Any:
    notebook = sys._getframe(2).f_globals
    if name not in notebook:
        if error := lesson.current.undefined.get(name):
            cause = stopped_with(error)
            raise CheckFailed(f"✗ {name} has no value: {cause}", [diagnosis.undefined(cause)])
        raise CheckFailed(
            f"○ {name} has no value yet.\n"
            f"  Set `{name} = ...` in its cell, and see that the cell runs without an error.",
            [diagnosis.UNDEFINED],
        )
    return notebook[name]


@dataclass
class Score:
    """How well an open-ended answer did, with an interval. Higher is better."""

    name: str
    value: float
    low: float
    high: float
    baselines: dict[str, float] = field(default_factory=dict)
    put_right: list[str] = field(default_factory=list)  # answers that grading replaced to get it

    def __post_init__(self) -> None:
        self.value, self.low, self.high = map(float, (self.value, self.low, self.high))
        self.baselines = {str(name): float(each) for name, each in self.baselines.items()}
        if not all(map(math.isfinite, [self.value, self.low, self.high, *self.baselines.values()])):
            raise CheckFailed(
                f"✗ {self.name} cannot be worked out from your result.",
                ["no score"],
                "See whether it holds NaN or infinity.",
            )


class PartialCredit(float):
    why = ""
    score: Score | None = None


def partial_credit(points: float, why: str, score: Score | None = None) -> float:
    """As a test's last line: award these points. Feedback gives `why` if any are missing.

    Feedback, the marking page and the report show `score` beside its baselines.
    """
    credit = PartialCredit(points)
    credit.why, credit.score = why, score
    print(why)
    return credit
