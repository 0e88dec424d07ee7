"""Values as JSON. All that a student's process sends is this, so it can carry no code."""

import base64
import math
import re
from collections.abc import Mapping, ValuesView
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

DEEPEST = 20
MOST_ELEMENTS = 50_000_000
DTYPE = re.compile(r"[<>|](b1|[iu][1248]|f[248]|U[1-9]\d{0,5})")
CONTAINERS = {"list": list, "tuple": tuple, "set": set}


@dataclass(frozen=True, eq=False)
class Opaque:
    """Stands for an object that is not plain data. It equals nothing."""

    kind: str

    def __repr__(self) -> str:
        return f"<{self.kind} object>"


def encode(value: Any, depth: int = 0) -> Any:
    def each(items: Any) -> list[Any]:
        return [encode(item, depth + 1) for item in items]

    if depth > DEEPEST:
        return {"opaque": "deeply nested"}
    if isinstance(value, np.generic) and DTYPE.fullmatch(value.dtype.str):
        return {"scalar": encode(np.asarray(value), depth)}
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, Real | Decimal):
        return int(value) if isinstance(value, Integral) else float(value)
    if isinstance(value, pd.DataFrame):
        columns = [value.iloc[:, j].to_numpy() for j in range(value.shape[1])]
        return {"frame": each([columns, value.index, value.columns])}
    if isinstance(value, pd.Series):
        return {"series": each([value.to_numpy(), value.index, value.name])}
    if isinstance(value, Mapping):
        return {"dict": [each(value.keys()), each(value.values())]}
    for name, container in CONTAINERS.items():
        if isinstance(value, container):
            return {name: each(value)}
    if isinstance(value, range | ValuesView):
        return {"list": each(value)}
    if hasattr(type(value), "__array__"):
        array = np.asarray(value)
        array = array.astype(float) if array.dtype == np.longdouble else array
        if DTYPE.fullmatch(array.dtype.str):
            return {
                "array": [array.dtype.str, array.shape, base64.b64encode(array.tobytes()).decode()]
            }
        return {"objects": [array.shape, each(array.ravel().tolist())]}
    return {"opaque": type(value).__name__}


def decode(data: Any, depth: int = 0) -> Any:
    """The value that `data` stands for. It may be forged, and then any exception can result."""

    def each(items: list[Any]) -> list[Any]:
        return [decode(item, depth + 1) for item in items]

    if data is None or isinstance(data, bool | int | float | str):
        return data
    if depth > DEEPEST + 2:
        raise ValueError("nested too deeply")
    ((kind, body),) = data.items()
    match kind:
        case "opaque":
            return Opaque(str(body)[:60])
        case "scalar":
            return decode(body, depth + 1).reshape(())[()]
        case "dict":
            return dict(zip(each(body[0]), each(body[1]), strict=True))
        case "series":
            values, index, name = each(body)
            return pd.Series(values, index=index, name=name)
        case "frame":
            columns, index, names = each(body)
            return pd.DataFrame(dict(enumerate(columns)), index=index).set_axis(names, axis=1)
        case "array" if DTYPE.fullmatch(body[0]):
            return np.frombuffer(bytearray(base64.b64decode(body[2])), body[0]).reshape(
                _shape(body[1])
            )
        case "objects":
            return np.fromiter(each(body[1]), dtype=object).reshape(_shape(body[0]))
    return CONTAINERS[kind](each(body))


def _shape(shape: list[int]) -> list[int]:
    # An empty array costs nothing to send, but can still claim a billion rows.
    if math.prod(max(1, length) for length in shape) > MOST_ELEMENTS // (1 + 999 * (0 in shape)):
        raise ValueError("too large a shape")
    return shape
