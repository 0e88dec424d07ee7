"""Show that an assignment can be graded, by grading its reference and its blank release."""

import ast
import re
from itertools import permutations

from nbformat import NotebookNode

from ..model.assignment import PRIVATE, Assignment
from ..model.cells import SHOW_WITH, cell_id
from ..model.code import Code
from ..model.errors import CourseError
from ..model.own_steps import StepFailed
from ..model.result import Result
from ..model.variants import leftovers
from ..sandbox.watchdog import GraderFault
from .grade import grade_answers
from .job import Options

PLACEHOLDER = re.compile(
    r"(\w+ *= *)?(pass|None|return|return None|\.\.\.|raise NotImpl.*)? *(#.*)?"
)
# Errors that come from the machine, and so would cost every student their points.
SURROUNDINGS = """ModuleNotFoundError ImportError PermissionError FileNotFoundError URLError
    ConnectionError gaierror""".split()
CONFINED = (
    "\nIt runs as students' code does: in this Python, with no network, and with only the files "
    "that students get. c.Limits.readable can open a shared folder to it."
)


class ReferenceFails(CourseError):
    pass


def require_reference_passes(assignment: Assignment, options: Options) -> list[str]:
    """Returns a note for each test that gives the reference only partial credit."""
    try:
        result = _graded(assignment, assignment.references, options)
    except StepFailed:  # It may need a real student, and it will be named for each of those.
        return []
    for name, notebook in result.notebooks.items():
        part = assignment.parts[name]
        if failure := reference_failure(part, notebook):
            raise ReferenceFails(failure + ("" if part.has_setup else CONFINED))
    notes = []
    for test in assignment.tests:
        if (points := result.scores[test.id] or 0) < test.points:
            notes.append(f"The reference earns {points:g} of {test.points:g} points in {test.id}.")
    return notes


def reference_failure(part: Assignment, solved: NotebookNode, every_cell: bool = False) -> str:
    """What went wrong in a run of the reference, or "". Of a lesson, `every_cell` can be asked."""
    tests, earlier = {test.id: test for test in part.tests}, []
    for cell in (cell for cell in solved.cells if cell.cell_type == "code"):
        errors = [out for out in cell.outputs if out.output_type == "error"]
        warned = "".join(out.text for out in cell.outputs if out.get("name") == "stderr")
        test, name = tests.get(cell_id(cell)), cell_id(cell) or cell.source[:40]
        if errors:
            cause = f"cell {name!r}.\n{errors[0].ename}: {errors[0].evalue}"
            earlier.append((errors[0].ename, cause))
        elif test and warned:
            cause = f"cell {name!r}.\nA test must not write to stderr: {warned[:500]}"
        else:
            continue
        if part.has_setup and (every_cell or name in part.points):
            return f"fails in {cause}"
        if test and test.points:
            if lacking := [text for kind, text in earlier if kind in SURROUNDINGS]:
                return f"fails in {lacking[0]}"
            blank = any(error.ename == "NotImplementedError" for error in errors)
            if _has_reference(part, test.exercise) and not blank:
                return f"fails in {cause}"
    return ""


def _has_reference(part: Assignment, exercise: str) -> bool:
    """The source of a plain assignment may hold no solutions."""
    given = {line.strip() for cell in part.release.cells for line in cell.source.splitlines()}
    answers = (text for name, text in part.references.items() if exercise in (name, ""))
    lines = {line.strip() for text in answers for line in text.splitlines()} - given
    return not all(map(PLACEHOLDER.fullmatch, lines))


def require_gradable(assignment: Assignment, options: Options) -> list[str]:
    """Raise `CourseError` if it must not be released. Returns what else its author should know."""
    require_schemes_add_up(assignment)
    _require_no_copy(assignment)
    if not assignment.has_setup:  # Its tests are known only once it is built.
        return []
    _require_nothing_given_away(assignment)
    _require_known_questions(assignment)
    try:
        notes = require_reference_passes(assignment, options)
        blank = _graded(assignment, {}, options)
    except ReferenceFails as failure:
        raise CourseError(f"The reference solution {failure}") from failure
    for test in assignment.tests:
        if points := blank.scores[test.id] or 0:
            said = (
                f"The untouched notebook earns {points:g} of {test.points:g} points in {test.id}."
            )
            if points == test.points:
                raise CourseError(f"{said} Make that test check an answer, or give it 0 points.")
            notes.append(said)
    if left := leftovers(assignment):
        notes.append(
            f"No exercise is called {' or '.join(left)}, so its hints and mistakes were left out."
        )
    return notes


def require_schemes_add_up(assignment: Assignment) -> None:
    for question in assignment.questions:
        total = round(sum(points for points, _ in question.items), 6)
        capped = total > question.points and re.search(
            rf"\bat most {question.points:g}(?!\.?\d)", question.guidance, re.IGNORECASE
        )
        if question.items and total != question.points and not capped:
            choice = f' If any of them will do, add the line "At most {question.points:g} points."'
            raise CourseError(
                f"{assignment.name}: {question.id} is worth {question.points:g} points, but the "
                f"items of its mark scheme add up to {total:g}. Change one or the other."
                + (choice if total > question.points else "")
            )


def _graded(assignment: Assignment, answers: dict[str, str], options: Options) -> Result:
    try:
        result = grade_answers(assignment, answers, options)
    except GraderFault as fault:
        raise ReferenceFails(f"cannot be graded.\n{fault}") from fault
    if result.unreadable:
        raise ReferenceFails(f"cannot be graded.\n{result.unreadable}")
    return result


def _require_no_copy(assignment: Assignment) -> None:
    """A notebook that was duplicated in Jupyter would double the points, and halve every mark."""

    def asked(part: Assignment) -> list[str]:
        return [*(test.source for test in part.tests), *(each.prompt for each in part.questions)]

    for (name, part), (other, second) in permutations(assignment.parts.items(), 2):
        if part.points and part.points.keys() == second.points.keys():
            named = re.fullmatch(rf"{re.escape(name)}\W*(copy|old|backup|\(\d+\)).*", other, re.I)
            same = asked(part) == asked(second) and part.references == second.references
            if named or (same and (len(name), name) < (len(other), other)):
                raise CourseError(
                    f"{other}.ipynb is a copy of {name}.ipynb, and students would have to hand in "
                    f"both. Delete it from source/{assignment.name}/, or move it into {PRIVATE}/."
                )


def _require_known_questions(assignment: Assignment) -> None:
    known = [question.id for question in assignment.questions]
    for cell in assignment.cells:
        for tag in cell.metadata.get("tags", []):
            if tag.startswith(SHOW_WITH) and tag.removeprefix(SHOW_WITH) not in known:
                raise CourseError(
                    f"Cell {cell_id(cell) or cell.id!r} has the tag {tag}, but no written answer "
                    f"has that id. Their ids are: {', '.join(known) or 'none'}."
                )


def _require_nothing_given_away(assignment: Assignment) -> None:
    for cell in (cell for cell in assignment.release.cells if cell.cell_type == "code"):
        code, where = Code(cell.source), f"Students would see cell {cell_id(cell) or cell.id!r}"
        for call in (node for node in code.nodes() if isinstance(node, ast.Call)):
            telling = {"expected", "why"} & {keyword.arg for keyword in call.keywords}
            if telling and ast.unparse(call.func).endswith("check_choice"):
                raise CourseError(f"{where}, with the right choice. Move that into a hidden test.")
        paths = [*code.strings, *(f"{module}/".replace(".", "/") for module in code.modules)]
        if (assignment.folder / PRIVATE).is_dir() and any(
            re.match(rf"(\./)?{PRIVATE}[/\\]", path) for path in paths
        ):
            raise CourseError(f"{where}, which reads {PRIVATE}/. Only a hidden test can do that.")
