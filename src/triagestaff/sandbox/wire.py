"""Values as JSON. All that a student's process sends is this, so it can carry no code.

An object that is not plain data stays where it is, and only a reference to it is sent.
"""

import array
import base64
import datetime
import math
import re
from collections import Counter, UserList, deque, namedtuple
from collections.abc import Callable, Mapping, MappingView, Set
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

DEEPEST = 20
MOST_ELEMENTS = 50_000_000
DTYPE = re.compile(r"[<>|](b1|[iu][1248]|f[248]|c(8|16)|[US][1-9]\d{0,5}|[Mm]8\[[A-Za-z]{1,2}\])")
CONTAINERS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "deque": deque}
SINGLES = {"NA": pd.NA, "NaT": pd.NaT}


class Encoder:
    """Keeps the objects that it has sent references to."""

    def __init__(self) -> None:
        self.objects: dict[int, Any] = {}

    def refer(self, value: Any) -> Any:
        self.objects[id(value)] = value
        return {"object": [id(value), ancestry(type(value))]}

    def __call__(self, value: Any, depth: int = 0) -> Any:
        def each(items: Any) -> list[Any]:
            return [self(item, depth + 1) for item in items]

        if isinstance(value, np.generic) and DTYPE.fullmatch(value.dtype.str):
            return {"scalar": self(np.asarray(value))}
        if value is None or isinstance(value, bool | str):
            return value
        if isinstance(value, Fraction):
            return {"fraction": [int(value.numerator), int(value.denominator)]}
        if isinstance(value, Decimal):
            return {"decimal": str(value)}
        if isinstance(value, Real):
            return int(value) if isinstance(value, Integral) else float(value)
        if depth > DEEPEST or id(value) in self.objects:
            return self.refer(value)
        if isinstance(value, complex):
            return {"complex": [value.real, value.imag]}
        if isinstance(value, bytes):
            return {"bytes": base64.b64encode(value).decode()}
        for name, single in SINGLES.items():
            if value is single:
                return {"single": name}
        if isinstance(value, datetime.date):
            return {"time" if isinstance(value, datetime.datetime) else "date": value.isoformat()}
        if isinstance(value, datetime.timedelta):
            return {"duration": pd.Timedelta(value).isoformat()}
        if isinstance(value, pd.Interval):
            return {"interval": each([value.left, value.right, value.closed])}
        if isinstance(value, pd.DataFrame):
            columns = [_values(value.iloc[:, j]) for j in range(value.shape[1])]
            return {"frame": each([columns, value.index, value.columns])}
        if isinstance(value, pd.Series):
            return {"series": each([_values(value), value.index, value.name])}
        if isinstance(value, pd.RangeIndex):
            return {"range": each([value.start, value.stop, value.step, value.name])}
        if isinstance(value, pd.Index):
            return {"index": each([value.to_numpy(), list(value.names)])}
        if isinstance(value, pd.Categorical):
            return {"categorical": each([value.codes, value.categories, value.ordered])}
        if isinstance(value, Mapping):
            kind = "counter" if isinstance(value, Counter) else "dict"
            return {kind: [each(value.keys()), each(value.values())]}
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return {"named": each([type(value).__name__, list(value._fields), list(value)])}
        for name, container in CONTAINERS.items():
            if isinstance(value, container):
                return {name: each(value)}
        if isinstance(value, MappingView):
            return {"view": each(value)} if isinstance(value, Set) else {"list": each(value)}
        if isinstance(value, frozenset):
            return {"set": each(value)}
        if isinstance(value, range | array.array | bytearray | UserList):
            return {"list": each(value)}
        # A transform of matplotlib's is more than its matrix.
        drawn = type(value).__module__.startswith("matplotlib.")
        if (hasattr(type(value), "__array__") and not drawn) or isinstance(value, memoryview):
            data = np.asarray(value)
            data = data.astype(float) if data.dtype == np.longdouble else data
            if DTYPE.fullmatch(data.dtype.str):
                content = base64.b64encode(data.tobytes()).decode()
                return {"array": [data.dtype.str, data.shape, content]}
            return {"objects": [data.shape, each(data.ravel().tolist())]}
        return self.refer(value)


def ancestry(kind: type) -> list[list[str]]:
    return [[str(base.__module__), base.__name__] for base in kind.__mro__[:-1][:20]]


def _values(column: pd.Series) -> Any:
    return column.array if isinstance(column.dtype, pd.CategoricalDtype) else column.to_numpy()


def decode(data: Any, handle: Callable[[int, Any], Any], depth: int = 0) -> Any:
    """The value that `data` stands for. It may be forged, and then any exception can result."""

    def each(items: list[Any]) -> list[Any]:
        return [decode(item, handle, depth + 1) for item in items]

    if data is None or isinstance(data, bool | int | float | str):
        return data
    if depth > DEEPEST + 3:
        raise ValueError("nested too deeply")
    ((kind, body),) = data.items()
    match kind:
        case "object":
            return handle(*body)
        case "scalar":
            return np.ndarray.reshape(decode(body, handle, depth + 1), ())[()]
        case "complex":
            return complex(*body)
        case "bytes":
            return base64.b64decode(body)
        case "single":
            return SINGLES[body]
        case "time":
            return pd.Timestamp(str(body)[:50])
        case "date":
            return datetime.date.fromisoformat(body)
        case "duration":
            return pd.Timedelta(str(body)[:50])
        case "dict" | "counter":
            pairs = dict(zip(each(body[0]), each(body[1]), strict=True))
            return Counter(pairs) if kind == "counter" else pairs
        case "fraction":
            return Fraction(int(body[0]), int(body[1]))
        case "decimal":
            return Decimal(str(body)[:1000])
        case "interval":
            return pd.Interval(*each(body))
        case "view":
            return dict.fromkeys(each(body)).keys()
        case "named":
            name, fields, values = each(body)
            return namedtuple(name, fields[:250], rename=True)(*values)
        case "range":
            start, stop, step, name = each(body)
            _shape([len(range(start, stop, step))])
            return pd.RangeIndex(start, stop, step, name=name)
        case "index":
            values, names = each(body)
            if len(names) > 1:
                return pd.MultiIndex.from_tuples(values, names=names)
            return pd.Index(values, name=names[0])
        case "categorical":
            return pd.Categorical.from_codes(*each(body))
        case "series":
            values, index, name = each(body)
            return pd.Series(values, index=index, name=name)
        case "frame":
            columns, index, names = each(body)
            return pd.DataFrame(dict(enumerate(columns)), index=index).set_axis(names, axis=1)
        case "array" if DTYPE.fullmatch(body[0]):
            content = bytearray(base64.b64decode(body[2]))
            return np.frombuffer(content, body[0]).reshape(_shape(body[1]))
        case "objects":
            return np.fromiter(each(body[1]), dtype=object).reshape(_shape(body[0]))
    return CONTAINERS[kind](each(body))


def _shape(shape: list[int]) -> list[int]:
    # An empty array costs nothing to send, but can still claim a billion rows.
    if math.prod(max(1, length) for length in shape) > MOST_ELEMENTS // (1 + 999 * (0 in shape)):
        raise ValueError("too large a shape")
    return shape
