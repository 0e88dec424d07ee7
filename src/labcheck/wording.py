"""Write values and calls short enough to read in a message."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

MOST_VALUES = 24
MOST_CHARACTERS = 300


def show(value: Any, digits: int = 3, depth: int = 0) -> str:
    """`value` as a student would type it, or its size if it is too long for that."""
    if depth > 4:
        return "..."
    if isinstance(value, pd.DataFrame):
        return f"<table of {len(value):,} row{'s' if len(value) != 1 else ''}>"
    if isinstance(value, np.ndarray | pd.Series | pd.Index | np.generic):
        if value.size > MOST_VALUES:
            return f"<array of {' × '.join(f'{n:,}' for n in value.shape)}>"
        value = value.tolist()
    if isinstance(value, float):
        plain = value == 0 or 0.01 <= abs(value) < 1e15
        return repr(round(value, digits)) if plain else f"{value:.{digits}g}"
    if isinstance(value, Mapping | list | tuple) and len(value) > MOST_VALUES:
        return f"<{len(value):,} values>"
    if isinstance(value, Mapping):
        items = (f"{show(key)}: {show(item, digits, depth + 1)}" for key, item in value.items())
        return shorten("{" + ", ".join(items) + "}")
    if isinstance(value, list | tuple):
        inner = shorten(", ".join(show(item, digits, depth + 1) for item in value))
        return f"[{inner}]" if isinstance(value, list) else f"({inner})"
    if isinstance(value, np.random.Generator):
        return "rng"
    if callable(value) and hasattr(value, "__name__"):
        return str(value.__name__)
    try:
        return shorten(re.sub(r"__main__\.| at 0x\w+", "", repr(value)))
    except Exception:  # A student's own `__repr__` can fail too.
        return f"<{value.__class__.__name__} object>"


def show_apart(got: Any, expected: Any) -> tuple[str, str]:
    """Both values, with enough digits to see that they differ."""
    for digits in (3, 6, 9, 12):
        texts = show(got, digits), show(expected, digits)
        if (
            len({text.replace(".0,", ",").replace(".0]", "]").removesuffix(".0") for text in texts})
            > 1
        ):
            break
    return texts


def show_call(
    name: str, arguments: Sequence[Any], keywords: Mapping[str, Any] | None = None
) -> str:
    shown = [show(argument, 6) for argument in arguments]
    shown += [f"{key}={show(argument, 6)}" for key, argument in (keywords or {}).items()]
    return f"{name}({', '.join(shown)})"


def show_row(table: pd.DataFrame, row: int) -> str:
    return ", ".join(f"{name} {show(table[name].iloc[row])}" for name in table)


def shorten(text: str) -> str:
    return text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + "..."
