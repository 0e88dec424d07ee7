"""Other versions of the exercises, read from a file of functions named `exercise__variant`."""

import ast
from dataclasses import dataclass
from pathlib import Path

from .assignment import Assignment
from .errors import CourseError

MISTAKES_FILE = "mistakes.py"


@dataclass(frozen=True)
class Variant:
    exercise: str
    name: str
    sentence: str  # the function's docstring
    cell: str  # the answer cell of a student who wrote it


def mistakes(assignment: Assignment) -> list[Variant]:
    path = assignment.folder / MISTAKES_FILE
    found = read_variants(path) if path.exists() else []
    for mistake in found:
        if mistake.exercise not in assignment.exercises or not mistake.sentence:
            raise CourseError(
                f"{path}: {mistake.exercise}__{mistake.name} needs a docstring, and a name that "
                f"starts with one of {', '.join(assignment.exercises)}."
            )
    return found


def read_variants(path: Path) -> list[Variant]:
    try:
        module = ast.parse(path.read_bytes())
    except SyntaxError as error:
        raise CourseError(f"{path}, line {error.lineno}: {error.msg}") from error
    imports = [node for node in module.body if isinstance(node, ast.Import | ast.ImportFrom)]
    return [_variant(node, imports) for node in module.body if isinstance(node, ast.FunctionDef)]


def _variant(function: ast.FunctionDef, imports: list[ast.Import | ast.ImportFrom]) -> Variant:
    function.name, _, name = function.name.partition("__")
    sentence = " ".join((ast.get_docstring(function) or "").split())
    if sentence:
        del function.body[0]
    used = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
    needed = [line for line in imports if any((a.asname or a.name) in used for a in line.names)]
    return Variant(function.name, name, sentence, ast.unparse(ast.Module([*needed, function], [])))
