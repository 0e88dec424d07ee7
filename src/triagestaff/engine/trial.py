"""Run an assignment's tests on trusted answers, in this process. Never on a student's.

As a program, it prints what each mistake of the assignment in the working directory does.
"""

import contextlib
import io
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .. import startup  # noqa: F401
from ..model.assignment import Assignment, Test
from ..model.variants import mistakes


class Trial:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        if str(assignment.folder) not in sys.path:
            sys.path.append(str(assignment.folder))  # for a module that the assignment provides

    def namespace(self, **answers: str) -> dict[str, Any]:
        """The notebook's names after its setup and answer cells, with some answers replaced."""
        names: dict[str, Any] = {"__name__": "__main__"}
        with contextlib.chdir(self.assignment.folder):
            exec(self.assignment.setup, names)
            for name, exercise in self.assignment.exercises.items():
                exec(answers.get(name, exercise.reference), names)
        return names

    def failures(self, tests: Iterable[Test], **answers: str) -> dict[str, Exception]:
        """The error of each test that fails, by the test's id."""
        names, failed = self.namespace(**answers), {}
        with contextlib.chdir(self.assignment.folder), contextlib.redirect_stdout(io.StringIO()):
            for test in tests:
                try:
                    exec(test.source, dict(names))
                except Exception as error:
                    failed[test.id] = error
        return failed

    def behaviours(self) -> list[dict[str, Any]]:
        found = []
        for mistake in mistakes(self.assignment):
            tests = self.assignment.exercises[mistake.exercise].tests
            failed = self.failures(tests, **{mistake.exercise: mistake.cell})
            outcomes = {test: getattr(error, "outcomes", []) for test, error in failed.items()}
            found.append({"exercise": mistake.exercise, "name": mistake.name, "outcomes": outcomes})
        return found


if __name__ == "__main__":
    with contextlib.redirect_stdout(io.StringIO()):
        result = Trial(Assignment(Path.cwd())).behaviours()
    print(json.dumps(result))
