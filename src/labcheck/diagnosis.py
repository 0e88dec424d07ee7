"""Recognise a known mistake by what it does.

An outcome is a short string for what one call did. A mistake is known by its outcomes alone,
so none of its code has to reach a student.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .values import as_array

RIGHT = "right"
RAISED = "raised "
# Starts the outcome of a wrong value too unusual to share with a mistake by chance.
TELLING = "~"


def wrong_value(value: Any, summary: bool = False) -> str:
    """The outcome of a call that returned `value`: the same for any container or rounding error."""
    digest, telling = hashlib.sha256(), False
    for part in _parts(value):
        if isinstance(part, str):
            digest.update(part.encode(errors="replace"))
        elif part.dtype.kind == "U":
            digest.update(ascii(part.tolist()).encode())
        else:
            finite = part[np.isfinite(part)].clip(-1e12, 1e12) * 2520
            telling |= bool((np.abs(finite - finite.round()) > 1e-4).any())
            # Four significant digits or so. The offset keeps round numbers off the rounding edges.
            coarse = np.arcsinh(np.nan_to_num(part, nan=-1e250).clip(-1e290, 1e290) * 1e7)
            digest.update(str(part.shape).encode())
            digest.update(np.floor(coarse * 1e4 + 0.318).astype("<i8").tobytes())
    return (TELLING if telling and not summary else "=") + digest.hexdigest()[:10]


def _parts(value: Any, depth: int = 0) -> Iterator[np.ndarray | str]:
    if isinstance(value, Mapping) and depth < 3:
        for key in sorted(value, key=str):
            yield str(key)
            yield from _parts(value[key], depth + 1)
    elif (array := as_array(value)) is not None:
        yield array
    elif isinstance(value, list | tuple | pd.Series) and depth < 3:
        for item in value[:100]:
            yield from _parts(item, depth + 1)
    else:
        yield type(value).__name__


def recognise(outcomes: Sequence[str], known: Mapping[str, Sequence[str]]) -> str | None:
    """The key of `known` that explains the first failure among `outcomes`, if just one does.

    A mistake fits if it does the same on every call, or returns the same telling value on that one.
    """
    if all(outcome.startswith(RAISED) for outcome in outcomes):
        return None  # Any typing error does that.
    fitting = [key for key, theirs in known.items() if list(theirs) == list(outcomes)]
    call = next(i for i, outcome in enumerate(outcomes) if outcome != RIGHT)
    if not fitting and outcomes[call].startswith(TELLING):
        fitting = [
            key for key, theirs in known.items() if outcomes[call] in theirs[call : call + 1]
        ]
    return fitting[0] if len(fitting) == 1 else None
