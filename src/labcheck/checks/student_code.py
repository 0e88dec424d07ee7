"""Read the functions that a student wrote in the notebook."""

import ast
import contextlib
import linecache
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType
from typing import Any


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from names_in(inner)


def reached_from(items: Iterable[Any]) -> dict[str, Any]:
    """The notebook's names that these functions or classes use, themselves or through others."""
    found: dict[str, Any] = {}
    waiting, seen = list(items), set()
    while waiting:
        item = waiting.pop(0)
        if (
            id(item) in seen
            or type(item) not in (dict, FunctionType)
            and not isinstance(item, type)
        ):
            continue
        seen.add(id(item))
        if isinstance(item, dict):
            waiting += item.values()
        elif item.__module__ == "__main__":
            found.setdefault(item.__name__, item)
            if isinstance(item, type):
                waiting += vars(item).values()
                continue
            space = item.__globals__
            used = {name: space[name] for name in names_in(item.__code__) if name in space}
            found |= {name: value for name, value in used.items() if name not in found}
            waiting += used.values()
    return found


def definition_of(function: Any) -> tuple[ast.FunctionDef, list[str]] | None:
    """A plain function of the notebook as a tree, and the lines of its cell."""
    if type(function) is not FunctionType or function.__module__ != "__main__":
        return None
    code = function.__code__
    lines = linecache.getlines(code.co_filename)
    with contextlib.suppress(SyntaxError):
        for node in ast.parse("".join(lines)).body:
            if isinstance(node, ast.FunctionDef) and node.lineno == code.co_firstlineno:
                return node, lines
    return None


def parameters_of(function: Any) -> list[str]:
    if type(function) is not FunctionType:
        return []
    return list(function.__code__.co_varnames[: function.__code__.co_argcount])


def unused_parameters(tree: ast.FunctionDef) -> list[str]:
    used = {
        node.id
        for statement in tree.body
        for node in ast.walk(statement)
        if isinstance(node, ast.Name)
    }
    return (
        []
        if used & {"locals", "vars", "eval"}
        else [a.arg for a in tree.args.args if a.arg not in used]
    )
