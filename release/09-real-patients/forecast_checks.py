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
from labcheck.failures import Stopped, describe_error, origin

Model = Callable[[pd.DataFrame, pd.DataFrame], Any]
Columns = Mapping[str, Any]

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
# Part of one of scikit-learn's errors -> what to do about it here.
ADVICE = {
    "Input X contains NaN": "This model cannot take gaps in its inputs. Fill them, for instance "
    "with a SimpleImputer in a pipeline, or use a model that takes NaN.",
    "Input y contains NaN": "Leave the visits that have no level out of the training rows.",
    "Found unknown categories": "`visits` has codes that `train` lacks. "
    'Give the encoder the option handle_unknown="ignore".',
    "feature names should match": "The two tables need the same columns, in the same order. If "
    "`get_dummies` made them, use a OneHotEncoder that is fitted on `train`, with "
    'handle_unknown="ignore".',
    "features as input": "The two tables need the same columns. Start both from INPUTS, since "
    "`train` has more, and fit any encoder on `train` alone.",
    "cardinality": "Keep the commonest codes and merge the rest, as "
    "OrdinalEncoder(max_categories=...) does, or replace each code by its share of urgent visits.",
}
ONLY_INPUTS = "Take your inputs only from the columns in INPUTS, in `train` too."
# What code puts in place of a column that it does not find.
FILLERS = np.nan, 0, -9


def forecast(model: Model, train: pd.DataFrame, visits: pd.DataFrame) -> np.ndarray:
    """The model's probabilities for `visits`, of which it is shown only the inputs."""
    try:
        returned = _call(model, train, visits[INPUTS])
    except (KeyError, AttributeError, ValueError, NameError) as error:
        if failure := _absent_column(model, error):
            raise failure from None
        for part, advice in ADVICE.items():
            if part in str(error):
                said, *details = describe_error(error)[1]
                lines = [said.partition("\n")[0][:150], *details[:1]]
                complaint = "✗ predict_urgent stopped with " + "\n  ".join(lines)
                raise CheckFailed(complaint, [part], advice) from None
        raise
    return _as_probabilities(returned, len(visits))


def check_on_a_sample(model: Model) -> None:
    _require_fair(model)
    print(f"✓ predict_urgent: a probability for each of {len(_sample()[1])} visits.")


def rehearse(model: Model, train: pd.DataFrame, visits: pd.DataFrame) -> np.ndarray:
    """Its forecasts, unless it fails its check: they would then say nothing about its mark."""
    _require_fair(model)
    return forecast(model, train, visits)


def _require_fair(model: Model) -> None:
    train, visits = _sample()
    usual = forecast(model, train, visits)
    if leaks := _silent_leaks(model, usual):
        raise CheckFailed(
            f"✗ predict_urgent learns from {', '.join(leaks)} as an input, which `visits` does not "
            f"have. No error shows, because your code fills the gap.{_reasons(leaks)}",
            [f"fills in {' '.join(leaks)}"],
            ONLY_INPUTS,
        )
    levels = train["IMMEDR"]
    other = _trial(model, {}, {"IMMEDR": levels.mask(levels.between(1, 5), 6 - levels)})
    if isinstance(other, np.ndarray) and np.array_equal(other, usual):
        raise CheckFailed(
            "✗ predict_urgent gives the same forecasts when the levels in `train` are changed.",
            ["learns nothing"],
            "Fit your model inside the function, on `train`, with no label among its inputs. "
            "`raw_visits` and `clean_visits` hold 2019, on which the estimate tests it.",
        )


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
            "Choose the columns that you want from both tables, starting from INPUTS.",
        )
    return CheckFailed(
        f"✗ predict_urgent needs {listed} from `visits`, which has only the columns in INPUTS."
        + _reasons(named),
        [f"reads {' '.join(named)}"],
        ONLY_INPUTS,
    )


def _made_up(columns: list[str]) -> dict[str, Any]:
    """Values for absent columns, taken from other visits."""
    train, visits = _sample()
    others = to_be_scored(train)[: len(visits)]
    return {name: others[name] for name in columns}


def _trial(model: Model, given: Columns, changed: Columns | None = None) -> np.ndarray | Exception:
    """The forecasts for the sample, with more columns in `visits` or other values in `train`."""
    train, visits = _sample()
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            returned = _call(model, train.assign(**changed or {}), visits[INPUTS].assign(**given))
        return _as_probabilities(returned, len(visits))
    except Stopped:
        raise
    except Exception as error:
        return error


def _silent_leaks(model: Model, usual: np.ndarray) -> list[str]:
    def gap(given: Columns, changed: Columns | None = None) -> float:
        found = _trial(model, given, changed)  # An error is no evidence either way.
        return np.nan if isinstance(found, Exception) else float(np.abs(found - usual).max())

    if not gap(_made_up(list(ABSENT))) > 1e-9:
        return []
    # A model that uses whatever `visits` has would learn something else from a filled column.
    if not any(gap(dict.fromkeys(ABSENT, filler)) < 1e-9 for filler in FILLERS):
        return []
    shuffled = _sample()[0].sample(frac=1, random_state=9, ignore_index=True)
    return [
        name
        for name in ABSENT
        if gap(_made_up([name])) > 1e-9
        and (name == "IMMEDR" or gap({}, {name: shuffled[name]}) > 1e-9)
    ]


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
