"""Points from the outputs of a notebook that ran in place, by nbgrader's rules, with reasons."""

import builtins
import re
from collections.abc import Mapping

from nbformat import NotebookNode

from labcheck.failures import NotAttempted, is_blank, not_attempted
from labcheck.failures.error_context import ErrorContext

from ..model.assignment import Assignment
from ..model.cells import AFTER_HIDDEN, cell_id, is_test
from ..model.exercise import Test
from ..model.files import digest
from ..model.result import ExerciseResult, Result
from ..sandbox.watchdog import GraderFault, Stopped
from .matching import Repaired

LONGEST = 500  # characters that are quoted of an output
NOT_A_NUMBER = re.compile(r"(?:np\.)?False_?|np\.\w+\((-?[\d.]+)\)")
STDERR = "wrote a warning or other text to stderr, and for that nbgrader gives no points"


def points_for(outputs: list[NotebookNode], most: float) -> tuple[float, NotebookNode | None]:
    """As `nbgrader.utils.determine_grade`, with the output that decided it."""
    for output in outputs:
        if output.output_type == "error" or output.get("name") == "stderr":
            return 0, output
        if output.output_type == "execute_result":
            try:
                points = float(output.data.get("text/plain", ""))
            except ValueError:
                return most, output
            return points if points >= 0 else most, output
    return most, None


def score_outputs(
    notebook: NotebookNode,
    assignment: Assignment,
    repaired: Repaired,
    errors: Mapping[str, Exception | None],
) -> Result:
    """`errors` has what each of the assignment's cells raised, as its process described it."""
    result = Result(
        repairs=repaired.notes,
        answers=repaired.answers,
        untouched=repaired.untouched,
        stray=repaired.stray,
        notebooks={assignment.notebook_name: notebook},
    )
    cells = {cell_id(cell): cell for cell in notebook.cells if is_test(cell)}
    shown = [cell.source for cell in notebook.cells if not is_test(cell)]
    quotable = "\n".join([*shown, *(test.visible.source for test in assignment.tests)])
    for test in assignment.tests:
        if test.id not in cells:
            raise GraderFault(f"One of your own preprocessors took the test {test.id} out.")
        points, output = points_for(cells[test.id].outputs, test.points)
        if points > test.points:
            raise GraderFault(f"{test.id} gave {points:g} points, and is worth {test.points:g}.")
        result.scores[test.id] = float(points)
        if output is None:
            continue
        if output.output_type == "execute_result" and points == test.points:
            result.warnings += _meant_as_less(test, output.data.get("text/plain", ""))
            continue
        found = result.exercises.setdefault(test.part, ExerciseResult())
        found.blank = test.exercise in repaired.untouched
        if not found.blank:
            error, subject = errors.get(test.id), f"The test “{test.title}”"
            if isinstance(error, NameError) and errors.get(test.exercise) is not None:
                message, cause = _told(errors[test.exercise], quotable, "Your answer's cell")
            elif output.output_type == "error":
                message, cause = _told(error, quotable, subject)
            elif output.output_type == "stream":
                cause = f"✗ {subject} {STDERR}."
                message = f"{cause}\n  {output.text.strip()[:LONGEST]}"
            else:
                message = cause = f"✗ {subject} gave you {points:g} of {test.points:g} points."
            found.messages[test.id] = message + _printed(cells[test.id])
            found.behaviour = digest(found.messages)
            if AFTER_HIDDEN in cells[test.id].metadata.get("tags", []):
                found.causes[test.id] = cause
    for question in assignment.questions:
        result.scores[question.id] = 0.0 if question.id in repaired.untouched else None
    return result


def _told(error: Exception | None, quotable: str, subject: str) -> tuple[str, str]:
    """In full, and without any value. Neither quotes a line that students were not given."""
    if error is None:  # It was shown and not raised, as by a thread or a picture.
        return (f"✗ {subject} showed an error.",) * 2
    if isinstance(error, Stopped):
        return (f"✗ {subject} was stopped: {error}.",) * 2
    context = getattr(error, "notebook_context", ErrorContext()).quoting_only(quotable)
    if is_blank(error) and context.line:
        blank = not_attempted(error)
        if isinstance(blank, NotAttempted) and context.function != "<module>":
            return (f"✗ {subject} needs {context.function or 'an answer'}, which is blank.",) * 2
        if context.function:
            return (str(blank),) * 2
    name, said = type(error).__name__, str(error).strip()[:LONGEST]
    place = f"in {context.function}, " if context.function not in ("", "<module>") else ""
    where = f"\n  It happened {place}at: {context.line}" if context.line else ""
    if isinstance(error, AssertionError):
        start = plain = f"✗ {subject} failed at an assertion"
    else:
        start = f"✗ {subject} stopped with {name}"
        plain = start if hasattr(builtins, name) else f"✗ {subject} stopped with an error"
    return f"{start}{f': {said}' if said else '.'}{where}", f"{plain}.{where}"


def _printed(test: NotebookNode) -> str:
    text = "".join(each.text for each in test.outputs if each.get("name") == "stdout").strip()
    return f"\n  It printed: {text[-LONGEST:]}" if text else ""


def _meant_as_less(test: Test, value: str) -> list[str]:
    found = NOT_A_NUMBER.fullmatch(value)
    if not found or not test.points or float(found[1] or 0) >= test.points:
        return []
    return [
        f"{test.id} ends with the value {value}, for which nbgrader gives all its points. If it "
        "should give fewer, end the test with `assert` or with `float(...)`."
    ]
