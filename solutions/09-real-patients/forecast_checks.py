"""Call `predict_urgent` as grading does, and say what is wrong with what it did."""

import contextlib
import io
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from nhamcs import INPUTS, load_visits, to_be_scored

from labcheck import CheckFailed, on_copies, same_randomness
from labcheck.failures import Stopped, origin

Model = Callable[[pd.DataFrame, pd.DataFrame], Any]

ABSENT = {
    "IMMEDR": "is the triage level, the very thing to be predicted",
    **dict.fromkeys(
        ["WAITTIME", "LOV", "NUMMED", "ADMITHOS", "OBSHOS", "TRANOTH", "DIEDED"],
        "is a leak: it is known only after triage",
    ),
    "INJURY": "is a leak: it comes in part from diagnoses, which are made after triage",
    "TOTCHRON": "may be a leak: it can be charted after triage",
    "RACERETH": "is for the audit, and is not an input",
    "HOSPCODE": "is a number that the survey gives out afresh each year",
    "PATWT": "is the survey's weight, and no fact about the patient",
}
# What code puts in place of a column that it does not find.
FILLERS = np.nan, 0, -9


def forecast(model: Model, train: pd.DataFrame, visits: pd.DataFrame) -> np.ndarray:
    """The model's probabilities for `visits`, of which it is shown only the inputs."""
    try:
        returned = _call(model, train, visits[INPUTS])
    except (KeyError, AttributeError, ValueError, NameError) as error:
        if failure := _absent_column(model, error):
            raise failure from None
        raise
    return _as_probabilities(returned, len(visits))


def check_on_a_sample(model: Model) -> None:
    train, visits = _sample()
    if leaks := _silent_leaks(model, forecast(model, train, visits)):
        raise CheckFailed(
            f"✗ predict_urgent learns from {', '.join(leaks)} as an input, which `visits` does not "
            f"have. No error shows, because your code fills the gap.{_reasons(leaks)}",
            [f"fills in {' '.join(leaks)}"],
            "Take your inputs only from the columns in INPUTS, in `train` too.",
        )
    print(f"✓ predict_urgent: a probability for each of {len(visits)} visits.")


@cache
def _sample() -> tuple[pd.DataFrame, pd.DataFrame]:
    rows = load_visits(2018, 2019).sample(4500, random_state=9, ignore_index=True)
    return rows[:4000], to_be_scored(rows[4000:])[:300]


def _call(model: Model, train: pd.DataFrame, visits: pd.DataFrame) -> Any:
    with same_randomness():
        return on_copies(model, train, visits)


def _reasons(columns: list[str]) -> str:
    return "".join(f"\n  {name} {ABSENT[name]}." for name in columns)


def _named_in(error: Exception) -> list[str]:
    return [name for name in ABSENT if re.search(rf"\b{name}\b", str(error))]


def _absent_column(model: Model, error: Exception) -> CheckFailed | None:
    if not (named := _named_in(error)):
        return None
    # The column may be missing from a table of the student's own making, and not from `visits`.
    again = _trial(model, _made_up(list(ABSENT)))
    if isinstance(again, Exception) and set(named) & set(_named_in(again)):
        return None
    listed = ", ".join(named)
    if "not found in axis" in str(error) or re.search(r"^del |\.pop\(", origin(error)[1]):
        return CheckFailed(
            f"✗ predict_urgent tries to drop {listed} from `visits`, which has only the columns "
            "in INPUTS.",
            ["drops an absent column"],
            'Choose the columns that you want, or give `drop` the option errors="ignore".',
        )
    return CheckFailed(
        f"✗ predict_urgent needs {listed} from `visits`, which has only the columns in INPUTS."
        + _reasons(named),
        [f"reads {' '.join(named)}"],
    )


def _made_up(columns: list[str]) -> dict[str, Any]:
    """Values for absent columns, taken from other visits."""
    train, visits = _sample()
    others = to_be_scored(train)[: len(visits)]
    return {name: others[name] for name in columns}


def _trial(model: Model, given: Mapping[str, Any], scrambled: str = "") -> np.ndarray | Exception:
    """The forecasts for the sample, with more columns in `visits` or one of `train` shuffled."""
    train, visits = _sample()
    if scrambled:
        train = train.assign(**{scrambled: np.random.default_rng(9).permutation(train[scrambled])})
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            returned = _call(model, train, visits[INPUTS].assign(**given))
        return _as_probabilities(returned, len(visits))
    except Stopped:
        raise
    except Exception as error:
        return error


def _silent_leaks(model: Model, usual: np.ndarray) -> list[str]:
    def gap(given: Mapping[str, Any], scrambled: str = "") -> float:
        found = _trial(model, given, scrambled)  # An error is no evidence either way.
        return np.nan if isinstance(found, Exception) else float(np.abs(found - usual).max())

    if not gap(_made_up(list(ABSENT))) > 1e-9:
        return []
    # A model that uses whatever `visits` has would learn something else from a filled column.
    if not any(gap(dict.fromkeys(ABSENT, filler)) < 1e-9 for filler in FILLERS):
        return []
    return [name for name in ABSENT if gap(_made_up([name])) > 1e-9 and gap({}, name) > 1e-9]


def _as_probabilities(returned: Any, count: int) -> np.ndarray:
    def wrong(outcome: str, what: str, why: str) -> CheckFailed:
        return CheckFailed(f"✗ predict_urgent returned {what}.", [outcome], why)

    wanted = "Return one probability for each row of `visits`, in the same order."
    if returned is None:
        raise wrong("nothing", "nothing (None)", wanted)
    if isinstance(returned, pd.Series | pd.DataFrame) and set(returned.index) == set(range(count)):
        returned = returned.sort_index()  # Its labels say which visit is which.
    try:
        p = np.asarray(returned, dtype=float)
    except (TypeError, ValueError):
        raise wrong("no numbers", "something that is not an array of numbers", wanted) from None
    if p.shape == (count, 2):
        why = "`predict_proba` gives a column for each class. For labels 0 and 1, urgent is [:, 1]."
        raise wrong("two columns", "two columns, expected one", why)
    if p.shape not in ((count,), (count, 1)):
        fewer = p.ndim == 1 and len(p) < count
        raise wrong("too few" if fewer else "shape", f"shape {p.shape}, for {count} visits", wanted)
    if gaps := np.isnan(p).sum():
        why = "Every visit needs a forecast, even with a missing reading or a reason that is new."
        raise wrong("gaps", f"NaN for {gaps} of {count} visits", why)
    if p.min() < -1e-9 or p.max() > 1 + 1e-9:
        raise wrong(
            "range", f"values from {p.min():.3g} to {p.max():.3g}", "A probability is from 0 to 1."
        )
    return p.ravel().clip(0, 1)
