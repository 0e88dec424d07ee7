"""Read the functions that a student wrote in the notebook."""

import ast
import contextlib
import linecache
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType
from typing import Any

Definition = ast.FunctionDef | ast.ClassDef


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


def function_in(item: Any) -> FunctionType | None:
    """A function of the notebook itself, or the first method of one of its classes."""
    members = vars(item).values() if isinstance(item, type) else [item]
    own = (m for m in members if type(m) is FunctionType and m.__module__ == "__main__")
    return next(own, None)


def definition_of(item: Any) -> tuple[Definition, list[str]] | None:
    """A plain function or class of the notebook as a tree, and the lines of its cell."""
    if not (function := function_in(item)):
        return None
    lines, start = (
        linecache.getlines(function.__code__.co_filename),
        function.__code__.co_firstlineno,
    )
    with contextlib.suppress(SyntaxError):
        for node in ast.parse("".join(lines)).body:
            is_it = isinstance(node, ast.FunctionDef if function is item else ast.ClassDef)
            if is_it and any(each.lineno == start for each in functions_of(node)):
                return node, lines  # type: ignore[return-value]
    return None


def functions_of(tree: Any) -> list[ast.FunctionDef]:
    """The function itself, or a class's methods."""
    nodes = tree.body if isinstance(tree, ast.ClassDef) else [tree]
    return [node for node in nodes if isinstance(node, ast.FunctionDef)]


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
        else [a.arg for a in tree.args.args if a.arg not in {*used, "self"}]
    )
