"""Recognise a known mistake by what it does.

An outcome is a short string for what one call did. A mistake is known by its outcomes alone,
so none of its code has to reach a student.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from .values import as_array, is_sequence

RIGHT = "right"
RAISED = "raised "
UNDEFINED = RAISED + "NotDefined"
# Outcomes whose complaint has already given the cause.
EXPLAINED = ("borrowed", RAISED + "Stopped", UNDEFINED)
# Starts the outcome of a wrong value too unusual or too long to share with a mistake by chance.
TELLING = "~"

Mistake = TypeVar("Mistake")
# The id of each test that failed -> the outcomes of its calls.
Outcomes = Mapping[str, Sequence[str]]


def wrong_value(value: Any, summary: bool = False) -> str:
    """The outcome of a call that returned `value`: the same for any container or rounding error."""
    digest, telling = hashlib.sha256(), False
    for part in _parts(value):
        if isinstance(part, str):
            digest.update(part.encode(errors="replace"))
        elif part.dtype.kind == "U":
            digest.update(ascii(part.tolist()).encode())
        else:
            finite = part[np.isfinite(part)].clip(-1e12, 1e12)
            enough = 6 if _multiples(finite, 1 / 4) else 4
            telling |= not _multiples(finite, 1 / 12600)
            telling |= bool(finite.size >= enough and np.ptp(finite))
            # Four significant digits or so. The offset keeps round numbers off the rounding edges.
            coarse = np.arcsinh(np.nan_to_num(part, nan=-1e250).clip(-1e290, 1e290) * 1e7)
            digest.update(str(part.shape).encode())
            digest.update(np.floor(coarse * 1e4 + 0.318).astype("<i8").tobytes())
    return (TELLING if telling and not summary else "=") + digest.hexdigest()[:10]


def _multiples(values: np.ndarray, unit: float) -> bool:
    return bool(np.allclose(values / unit, np.round(values / unit), 0, 1e-4))


def is_hard_to_hit(expected: Sequence[Any]) -> bool:
    """Whether wrong code is very unlikely to return all of these values by luck."""
    arrays = [p.ravel() for each in expected for p in _parts(each) if isinstance(p, np.ndarray)]
    varied = len({value for array in arrays for value in array[:100].tolist()}) >= 6
    return varied or any(wrong_value(each).startswith(TELLING) for each in expected)


def undefined(cause: str) -> str:
    """The outcome of an answer that does not exist: the same for the same kind of cause."""
    return f"{UNDEFINED} {wrong_value(cause.splitlines()[0])}"


def _parts(value: Any, depth: int = 0) -> Iterator[np.ndarray | str]:
    if isinstance(value, Mapping) and depth < 3:
        for key in sorted(value, key=str):
            yield str(key)
            yield from _parts(value[key], depth + 1)
    elif (array := as_array(value)) is not None:
        yield array
    elif is_sequence(value) and depth < 3:
        for item in islice(value, 100):
            yield from _parts(item, depth + 1)
    else:
        yield value.__class__.__name__


def fitting_mistakes(
    outcomes: Outcomes, known: Mapping[Mistake, Outcomes], passed_some: bool = False
) -> dict[Mistake, int]:
    """The mistakes that explain the failed tests, each with the first call that it explains.

    A mistake fits if it alone does the same on every call. It also fits if it alone returns the
    same telling value, and the answer passes none of the calls that the mistake fails.
    """
    calls = [(test, i, each) for test, made in outcomes.items() for i, each in enumerate(made)]
    failed = [call for call in calls if call[2] != RIGHT]
    if not failed or (not passed_some and all(call[2].startswith(RAISED) for call in calls)):
        return {}  # Any typing error raises on every call.
    if alike := [mistake for mistake, theirs in known.items() if theirs == outcomes]:
        return {alike[0]: 0} if len(alike) == 1 else {}
    # The answer may hold two mistakes, or one with a difference: go by telling values alone.
    found: dict[Mistake, int] = {}
    for number, (test, i, outcome) in enumerate(failed):
        alike = [m for m in known if outcome in known[m].get(test, [])[i : i + 1]]
        if outcome.startswith(TELLING) and len(alike) == 1 and fails_too(outcomes, known[alike[0]]):
            found.setdefault(alike[0], number)
    return found if 0 in found.values() else {}  # The first failure is the one that is shown.


def fails_too(outcomes: Outcomes, theirs: Outcomes) -> bool:
    """Whether the answer fails every call that a mistake does, as one with that mistake must."""
    return all(
        test in outcomes
        and all(a != RIGHT or b == RIGHT for a, b in zip(outcomes[test], made, strict=False))
        for test, made in theirs.items()
    )


def recognise(outcomes: Sequence[str], known: Mapping[str, Sequence[str]]) -> str | None:
    """The key of `known` that explains the failure that one test shows, which is its first."""
    found = fitting_mistakes({"": list(outcomes)}, {k: {"": list(v)} for k, v in known.items()})
    return next((key for key, failure in found.items() if failure == 0), None)
