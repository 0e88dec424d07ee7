"""Run tests in the judge, against one state of the student's notebook, and count their points."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np

from labcheck import Score, lesson
from labcheck.checks.calls import Call
from labcheck.failures import (
    CheckFailed,
    NotAttempted,
    NotDefined,
    describe_error,
    is_blank,
    not_attempted,
)
from labcheck.notebook.variables import PartialCredit

from ..model.assignment import Assignment
from ..model.exercise import Test
from ..model.outline import given_statements, parameters_of
from ..sandbox.scratch import DISK_FULL
from ..sandbox.shell import Output, Shell
from ..sandbox.watchdog import GraderFault, Stopped
from .session import Session


@dataclass
class TestResult:
    points: float
    most: float
    failed: bool = False  # as against passed, or given partial credit
    outputs: list[Output] = field(default_factory=list)
    message: str = ""  # fit for a student to read: it quotes no test
    outcomes: list[str] = field(default_factory=list)
    blank: bool = False
    for_want_of_a_file: bool = False
    explanation: str = ""
    score: Score | None = None
    guarded: bool = False  # whether those two texts are safe to show after a second try
    calls: list[Call] = field(default_factory=list)
    resume: Callable[[], None] = lambda: None  # brings back the state in which they were made

    @property
    def lost(self) -> bool:
        return self.failed or self.points < self.most


class TestRunner:
    def __init__(
        self, shell: Shell, assignment: Assignment, session: Session, quotable: str | None
    ) -> None:
        self.shell, self.assignment, self.session = shell, assignment, session
        self.quotable = quotable  # see `Lesson.quotable`
        self.names: dict[str, Any] = {}
        self.ran: set[str] = set()
        answers = [cell.code for cell in assignment.code_cells if cell.kind == "answer"]
        self.functions = set().union(*(code.functions for code in answers))
        self.classes = set().union(*(code.classes for code in answers))

    def run(self, test: Test) -> TestResult:
        if not self.names:
            self._set_up()
        calls: list[Call] = []
        vars(lesson.current).update(
            calls=calls,
            quotable=self.quotable,
            undefined=self.session.undefined,
            fix_their_randomness=self.session.fix_randomness,
        )
        result, names, position = self._result_of(test), self.names, self.session.reached

        def resume() -> None:
            self.shell.user_ns.clear()
            self.shell.user_ns.update(names)
            if position is not None:
                self.session.go_to(position)

        return replace(result, calls=calls, resume=resume)

    def _result_of(self, test: Test) -> TestResult:
        needs, shell = self.assignment.needs[test.id], self.shell
        self.session.calling = 0
        theirs = self.session.names(sorted(needs.theirs), self.functions, self.classes)
        shell.user_ns.clear()  # Each state has names of its own, and the shell has one namespace.
        shell.user_ns.update(
            {n: v for n, v in self.names.items() if n not in needs.theirs} | theirs
        )
        earlier = None
        for helper in (helper for helper in needs.helpers if helper.id not in self.ran):
            self.ran.add(helper.id)
            for statement in helper.code.statements():  # One that fails must not stop the rest.
                error = self._run(statement, 0)[1]
                earlier = error if earlier is None else earlier
        self.ran.add(test.id)
        outputs, error, value = self._run(test.source, self.assignment.limits.output_characters)
        self.names = dict(shell.user_ns)

        for output in outputs:  # nbgrader's own tools would give 0 for a warning.
            if output["output_type"] == "stream":
                output["name"] = "stdout"
        if error is None:
            return _scored(test, None if test.source.rstrip().endswith(";") else value, outputs)
        if isinstance(error, NameError) and earlier is not None:
            error = earlier
        error = not_attempted(error) if is_blank(error) else error
        message = _message(error)
        result = TestResult(0, test.points, True, outputs, message)
        result.for_want_of_a_file = "FileNotFoundError" in message
        if isinstance(error, CheckFailed):
            result.outcomes, result.explanation = error.outcomes, error.why
            result.blank, result.guarded = isinstance(error, NotAttempted), error.guarded
        return result

    def _set_up(self) -> None:
        self.shell.user_ns.clear()
        self.shell.init_user_ns()
        self.shell.user_ns["__name__"] = "__main__"
        if (error := self._run(self.assignment.setup, 0)[1]) is not None:
            raise GraderFault(f"The setup cell failed. {type(error).__name__}: {error}")
        for guide in lesson.current.exercises.values():
            guide.pop("rebuilds", None)  # Borrowed code is watched for where the student's runs.
        lesson.current.given = given_statements(self.assignment)
        lesson.current.parameters = parameters_of(self.assignment)
        self.names = dict(self.shell.user_ns)

    def _run(self, source: str, characters: int) -> tuple[list[Output], BaseException | None, Any]:
        outputs, error, value = self.shell.run(source, characters)
        if isinstance(error, GraderFault):
            raise error
        ours = error is not None and not hasattr(error, "notebook_context")
        if ours and isinstance(error, OSError) and error.errno in DISK_FULL:
            raise GraderFault(f"A test could not write a file: {error}")
        return outputs, error, value


def _scored(test: Test, value: Any, outputs: list[Output]) -> TestResult:
    """A number on a test's last line is its points, as in nbgrader. So are True and False."""
    if type(value) is np.ndarray and value.shape == ():
        value = value[()]
    if type(value) in (bool, np.bool_):
        value = test.points if value else 0.0
    if not issubclass(type(value), Real):
        return TestResult(test.points, test.points, outputs=outputs)
    points = 0.0 if math.isnan(value) else max(0.0, float(value))
    if points > test.points + 1e-9:
        raise GraderFault(f"{test.id} gave {points:g} points, and is worth {test.points:g}.")
    score = value.score if type(value) is PartialCredit else None
    if points > test.points - 1e-9:
        return TestResult(test.points, test.points, outputs=outputs, score=score)
    sign = "◐" if score else "✗"  # A working answer that could score higher is no failure.
    why = getattr(value, "why", "")
    message = f"{sign} This earned {points:.3g} of {test.points:g} points. {why}".strip()[:1000]
    return TestResult(points, test.points, outputs=outputs, message=message, score=score)


def _message(error: BaseException) -> str:
    if isinstance(error, CheckFailed):
        return error.observed
    if isinstance(error, Stopped):
        return f"✗ Your code was stopped: {error}."
    if isinstance(error, NotDefined):
        return f"✗ Your answer could not be tried: {error}"
    if hasattr(error, "notebook_context"):
        return "✗ " + "\n  ".join(describe_error(error)[1])
    return f"✗ {type(error).__name__}: {str(error)[:500]}".removesuffix(": ")
