"""Which case the failing calls try, beside those that pass."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..checks.calls import Call


def _floats(value: Any) -> np.ndarray:
    numeric = isinstance(value, np.ndarray) and value.dtype.kind == "f"
    return value if numeric else np.zeros(0)


# For tests that name no cases: what an argument may be that ordinary ones are not.
UNUSUAL: dict[str, Callable[[Any], Any]] = {
    "is None": lambda value: value is None,
    "is 0": lambda value: isinstance(value, int | float) and value == 0,
    "is empty": lambda value: isinstance(value, np.ndarray) and not value.size,
    "holds strings": lambda value: isinstance(value, np.ndarray) and value.dtype.kind == "U",
    "holds NaN": lambda value: np.isnan(_floats(value)).any(),
    "holds an infinity": lambda value: np.isinf(_floats(value)).any(),
    "has a constant column": lambda value: (
        _floats(value).ndim == 2 and len(value) > 1 and (value == value[0]).all(axis=0).any()
    ),
    "has an index other than 0, 1, 2, ...": lambda value: (
        isinstance(value, pd.DataFrame | pd.Series) and list(value.index) != [*range(len(value))]
    ),
    "is 2-D": lambda value: isinstance(value, np.ndarray) and value.ndim == 2,
    "is 1-D": lambda value: isinstance(value, np.ndarray) and value.ndim == 1,
}


def contrast(call: Call, calls: Sequence[Call], parameters: Sequence[str]) -> str:
    """A test starts with its plainest call. If that fails, any later one may pass by luck."""
    calls = [each for each in calls if each.looks_at == call.looks_at]
    if calls[0].failed:
        return ""
    wrong = {each.case for each in calls if each.failed}
    if call.case and (right := [c.case for c in calls if c.case and c.case not in wrong]):
        return f"Right on {right[0]}, but wrong on {call.case}."
    named = parameters[: min(len(each.arguments) for each in calls)]
    splits = [
        f"{name} {words}"
        for words, holds in UNUSUAL.items()
        for place, name in enumerate(named)
        if all(bool(holds(each.arguments[place])) == each.failed for each in calls)
    ]
    if splits and not call.case:
        return f"Of these calls, just those fail in which {splits[0]}."
    return f"This call tries {call.case}." if call.case else ""
