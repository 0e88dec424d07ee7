"""Which case the failing calls try, beside those that pass."""

import contextlib
import io
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .. import lesson
from ..checks.calls import Call
from ..checks.diagnosis import RIGHT

NOT_REPEATABLE = (
    "The first call passed, but it fails when it is made again. So your result depends on more "
    "than the arguments, such as a variable that outlasts the call."
)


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


def depends_on_earlier_calls(calls: Sequence[Call]) -> bool:
    """Then the failing case is not to blame. An extra call in grading could cost a mark."""
    of_an_object = any(call.is_on_object for call in calls)
    if lesson.being_graded() or calls[0].failed or calls[0].measure or of_an_object:
        return False
    with contextlib.redirect_stdout(io.StringIO()):
        return calls[0].again().make(())[0] != RIGHT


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
