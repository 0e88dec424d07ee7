"""Where in a student's code an error arose, and what the names in that line held."""

import ast
import builtins
import difflib
import linecache
import re
import textwrap
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from types import FrameType
from typing import Any, Self

import numpy as np
import pandas as pd

from .. import lesson
from ..wording import shorten, show

MOST_NAMES = 4
KINDS = {"f": "floats", "i": "integers", "u": "integers", "b": "booleans", "U": "strings"}
DESCRIPTION = re.compile(
    r"None|True|False|a string|the (float|integer) [-+.\de]{1,9}|a (list|tuple|dict|set) of \d{1,5}"
    r"|an? (array|Series|DataFrame)( of [a-z]{6,8})? with shape \([\d, ]{0,16}\)"
)


@dataclass
class ErrorContext:
    function: str = ""
    line: str = ""
    values: dict[str, str] = field(default_factory=dict)  # a name in the line -> what it held
    similar: str = ""  # a name that exists, and is like the one that does not
    above: list[str] = field(default_factory=list)  # the function's earlier statements
    below: list[str] = field(default_factory=list)  # and its later ones

    @classmethod
    def from_plain(cls, function: Any, line: Any, values: Any, similar: Any, *around: Any) -> Self:
        """From what another process reported, which may be anything."""
        held = {str(k)[:40]: str(v)[:80] for k, v in list(values.items())[:MOST_NAMES]}
        above, below = ([str(text)[:300] for text in each[:50]] for each in around)
        return cls(str(function)[:80], str(line)[:300], held, str(similar)[:40], above, below)

    def quoting_only(self, source: str) -> Self:
        """Without any text that is neither ours nor in `source`."""
        texts: dict[str, Any] = {
            part: getattr(self, part) * (getattr(self, part) in source)
            for part in ("function", "line", "similar")
        }
        held = {
            name: text
            for name, text in self.values.items()
            if name in texts["line"] and DESCRIPTION.fullmatch(text)
        }
        return replace(self, values=held, **texts)


def context_of(error: BaseException) -> ErrorContext:
    # An error copied from another process has no traceback, so it carries the answer.
    if isinstance(copied := getattr(error, "notebook_context", None), ErrorContext):
        return copied
    if lesson.current.calls is not None:
        return ErrorContext()  # In a judge the notebook's code is the hidden tests.
    try:
        return _from_traceback(error)
    except Exception:  # Describing a student's odd object can fail too.
        return ErrorContext()


def _from_traceback(error: BaseException) -> ErrorContext:
    if isinstance(error, SyntaxError):
        return ErrorContext(line=shorten((error.text or "").strip()))
    frames = [at for at in traceback.walk_tb(error.__traceback__) if in_notebook(at[0])]
    if not frames:
        return ErrorContext()
    frame, number = frames[-1]
    line = linecache.getline(frame.f_code.co_filename, number).strip()
    function = function_name(frame)
    local: dict[str, Any] = {}
    for each, _ in frames:  # A comprehension has a frame of its own.
        local |= each.f_locals if function_name(each) == function else {}
    names = dict.fromkeys(re.findall(r"(?<![\w.'\"])[^\W\d]\w*", line.partition("#")[0]))
    if assigned := re.match(r"(\w+) = (?!.*\b\1\b)", line):
        names.pop(assigned[1], None)
    held = {name: describe(local[name]) for name in names if name in local}
    return ErrorContext(
        function,
        shorten(line),
        dict([pair for pair in held.items() if pair[1]][:MOST_NAMES]),
        _similar(error, {**vars(builtins), **frame.f_globals, **local}),
        *(_statements_around(frame, number) if isinstance(error, NotImplementedError) else ()),
    )


def in_notebook(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__") == "__main__"


def function_name(frame: FrameType) -> str:
    return frame.f_code.co_qualname.partition(".<locals>")[0]


def describe(value: Any) -> str:
    """Its kind and shape, or "" for what is not data."""
    if isinstance(value, np.ndarray | pd.Series | pd.DataFrame):
        kind = "an array" if isinstance(value, np.ndarray) else f"a {type(value).__name__}"
        holds = "" if isinstance(value, pd.DataFrame) else KINDS.get(value.dtype.kind, "")
        return f"{kind}{f' of {holds}' if holds else ''} with shape {value.shape}"
    if value is None or isinstance(value, bool | np.bool_):
        return str(value)
    if isinstance(value, Real):
        return (
            f"the {'float' if isinstance(value, float | np.floating) else 'integer'} {show(value)}"
        )
    if isinstance(value, str):
        return "a string"
    kinds = (kind for kind in (list, tuple, dict, set) if isinstance(value, kind))
    return next((f"a {kind.__name__} of {len(value)}" for kind in kinds), "")


def _similar(error: BaseException, names: Mapping[str, Any]) -> str:
    missing = getattr(error, "name", None)
    if type(error) not in (NameError, AttributeError) or not isinstance(missing, str):
        return ""
    if isinstance(error, AttributeError):
        known, setter = dir(error.obj), f"set_{missing}"  # as in matplotlib
        return setter if setter in known else similar_name(missing, known)
    if "self" in names and missing in dir(names["self"]):
        return f"self.{missing}"
    return similar_name(missing, names)


def similar_name(missing: str, names: Any) -> str:
    known = {name.lower(): name for name in map(str, names) if not name.startswith("_")}
    close = difflib.get_close_matches(missing.lower(), known, n=1, cutoff=0.8)
    return known[close[0]] if close and known[close[0]] != missing else ""


def has_instead(owner: Any, missing: str) -> str:
    """A sentence, if the object has an attribute with nearly that name."""
    similar = "" if lesson.being_graded() else similar_name(missing, dir(owner))
    return f"It has `.{similar}`, which is spelt differently." if similar else ""


def _statements_around(frame: FrameType, number: int) -> tuple[list[str], list[str]]:
    try:
        cell = ast.parse(textwrap.dedent("".join(linecache.getlines(frame.f_code.co_filename))))
    except SyntaxError:
        return [], []
    around: Any = cell
    for node in ast.walk(cell):
        if isinstance(node, ast.FunctionDef) and node.lineno <= number <= (node.end_lineno or 0):
            around = node
    body = around.body[ast.get_docstring(around) is not None :]
    lines = {s.lineno: ast.unparse(s).partition("\n")[0] for s in body}
    return [t for n, t in lines.items() if n < number], [t for n, t in lines.items() if n > number]
