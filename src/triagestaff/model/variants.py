"""Other versions of the exercises, from a file of definitions named `exercise__variant`."""

import ast
from dataclasses import dataclass, replace
from pathlib import Path

from .assignment import MISTAKES_FILE, PRIVATE, Assignment
from .errors import CourseError


@dataclass(frozen=True)
class Variant:
    exercise: str
    name: str
    sentence: str  # the function's docstring
    cell: str  # the answer cell of a student who wrote it


def _listed(assignment: Assignment) -> list[Variant]:
    path = assignment.folder / MISTAKES_FILE
    found = read_variants(path) if path.exists() else []
    for mistake in found:
        if not mistake.name or not mistake.sentence:
            raise CourseError(
                f"{path}: {mistake.exercise}__{mistake.name} needs a docstring, and a name that "
                f"starts with one of {', '.join(assignment.exercises)}."
            )
    return found


def mistakes(assignment: Assignment) -> list[Variant]:
    found = (each for each in _listed(assignment) if each.exercise in assignment.exercises)
    return [as_answer(mistake, assignment) for mistake in found]


def leftovers(assignment: Assignment) -> list[str]:
    """Names that have hints or mistakes, and are neither in the notebook nor dropped from it."""
    named = {mistake.exercise for mistake in _listed(assignment)} | assignment.guide.keys()
    return sorted(named - assignment.guided - assignment.dropped_names)


def simulated_answers(assignment: Assignment) -> list[Variant]:
    """For the open-ended exercises: honest answers, from weak to strong."""
    path = assignment.folder / PRIVATE / "simulated.py"
    return read_variants(path) if path.exists() else []


def as_answer(mistake: Variant, assignment: Assignment) -> Variant:
    """For an exercise that is a variable, the function returns its value."""
    name = mistake.exercise
    if (
        name not in assignment.exercises[name].code.variables
        or f"def {name}():" not in mistake.cell
    ):
        return mistake
    return replace(mistake, cell=f"{mistake.cell}\n{name} = {name}()")


def read_variants(path: Path) -> list[Variant]:
    try:
        module = ast.parse(path.read_bytes())
    except SyntaxError as error:
        raise CourseError(f"{path}, line {error.lineno}: {error.msg}") from error
    imports = [node for node in module.body if isinstance(node, ast.Import | ast.ImportFrom)]
    answers = [node for node in module.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    return [_variant(node, imports) for node in answers]


def _variant(
    function: ast.FunctionDef | ast.ClassDef, imports: list[ast.Import | ast.ImportFrom]
) -> Variant:
    function.name, _, name = function.name.partition("__")
    sentence = " ".join((ast.get_docstring(function) or "").split())
    if sentence:
        del function.body[0]
    used = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
    needed = [
        line
        for line in imports
        if any((each.asname or each.name.partition(".")[0]) in used for each in line.names)
    ]
    return Variant(function.name, name, sentence, ast.unparse(ast.Module([*needed, function], [])))
