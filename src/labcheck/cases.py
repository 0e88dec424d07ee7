"""Which case the failing calls try, beside those that pass."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .calls import Call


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
    failing, passing = [c for c in calls if c.failed], [c for c in calls if not c.failed]
    if call.case:
        wrong = {each.case for each in failing}
        right = list(dict.fromkeys(c.case for c in passing if c.case and c.case not in wrong))
        if right:
            return f"Right on {' and on '.join(right[:2])}, but wrong on {call.case}."
    named = parameters[: min(len(each.arguments) for each in calls)] if passing else []
    splits = [
        f"{name} {words}"
        for words, holds in UNUSUAL.items()
        for place, name in enumerate(named)
        if all(bool(holds(each.arguments[place])) == each.failed for each in calls)
    ]
    if splits and not call.case:
        return f"Of these calls, just those fail in which {splits[0]}."
    return f"This call tries {call.case}." if call.case and call is not calls[0] else ""
