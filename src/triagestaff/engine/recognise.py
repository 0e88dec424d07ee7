"""Which known mistakes explain an exercise's failed tests."""

from collections.abc import Mapping
from typing import TypeVar

from labcheck.checks.diagnosis import TELLING, fails_too, fitting_mistakes

from ..model.exercise import Exercise

Mistake = TypeVar("Mistake")
# The id of each test that failed -> the outcomes of its calls.
Outcomes = dict[str, list[str]]


def recognised(
    exercise: Exercise, outcomes: Outcomes, known: Mapping[Mistake, Outcomes]
) -> list[Mistake]:
    """By all the tests or, failing that, as the notebook did: by the examples alone."""
    if found := fitting_mistakes(outcomes, known, len(outcomes) < len(exercise.tests)):
        return list(found)
    examples = {mistake: {"": first_example(exercise, theirs)} for mistake, theirs in known.items()}
    found = fitting_mistakes({"": first_example(exercise, outcomes)}, examples)
    return [m for m, failure in found.items() if failure == 0 and _borne_out(outcomes, known[m])]


def _borne_out(outcomes: Outcomes, theirs: Outcomes) -> bool:
    """Small examples can match by chance, and the hidden tests then show that."""
    own = {each for made in outcomes.values() for each in made}
    telling = {each for made in theirs.values() for each in made if each.startswith(TELLING)}
    return bool(telling & own) if telling else fails_too(outcomes, theirs)


def first_example(exercise: Exercise, outcomes: Outcomes) -> list[str]:
    """The outcomes of the first visible test that failed."""
    return next((outcomes[t.id] for t in exercise.tests if not t.hidden and t.id in outcomes), [])
