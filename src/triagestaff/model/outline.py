"""What the checker is told of an assignment: its parts and points, and what each cell needs."""

import ast
from typing import Any

from .assignment import Assignment
from .cells import cell_id, is_exercise, is_question, is_shown_with
from .code import Code, supplying


def outline(assignment: Assignment) -> dict[str, Any]:
    """The fields of `labcheck.lesson.Lesson`. Students get this, so it holds nothing hidden."""
    parts: list[dict[str, Any]] = []
    titles = {each.id: f"Question {n}" for n, each in enumerate(assignment.questions, 1)}
    for cell in assignment.cells:
        if is_exercise(cell):
            exercise = assignment.exercises[cell_id(cell)]
            released = {cell_id(each): each.source.strip() for each in assignment.release.cells}
            parts.append(
                {
                    "title": exercise.name,
                    "points": sum(test.points for test in exercise.tests),
                    "hidden_points": sum(test.points for test in exercise.tests if test.hidden),
                    "names": sorted(exercise.names) if exercise.tests else [],
                    "examples": [released[t.id] for t in exercise.tests if t.visible.body],
                }
            )
            for question, title in titles.items():
                if not exercise.tests and is_shown_with(cell, question):
                    parts[-1]["counts_towards"] = title
        elif is_question(cell):
            name = cell_id(cell)
            parts.append(
                {"title": titles[name], "points": assignment.points[name], "by_hand": True}
            )
    if loose := [test for test in assignment.tests if not test.exercise]:
        points, hidden = (
            sum(t.points for t in loose if t.hidden or every) for every in (True, False)
        )
        parts.insert(0, {"title": "Other tests", "points": points, "hidden_points": hidden})
    return {
        "parts": parts,
        "provided": _provided(assignment),
        "given": given_statements(assignment),
        "seconds": assignment.limits.cpu_seconds,
    }


def _provided(assignment: Assignment) -> dict[str, list[str]]:
    cells = [cell for cell in assignment.code_cells if cell.kind == "provided"]
    released = {cell.source for cell in assignment.release.cells}
    found = {}
    for number, cell in enumerate(cells):
        involved = [cell, *supplying(cell.code.free_names, cells[:number])]
        used = set().union(*(each.code.uses for each in involved))
        if cell.code.source in released:
            found[cell.code.source.strip()] = sorted(used & assignment.names)
    return found


def given_statements(assignment: Assignment) -> list[str]:
    """The first line of each statement that the answer cells are handed out with."""
    stubs = (Code(cell.source) for cell in assignment.release.cells if is_exercise(cell))
    statements = (node for stub in stubs for node in stub.nodes() if isinstance(node, ast.stmt))
    texts = (ast.unparse(node) for node in statements if not _is_docstring(node))
    return sorted({text.partition("\n")[0] for text in texts})


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def parameters_of(assignment: Assignment) -> dict[str, list[str]]:
    return {
        node.name: [argument.arg for argument in node.args.args]
        for exercise in assignment.exercises.values()
        for node in exercise.code.body
        if isinstance(node, ast.FunctionDef)
    }
