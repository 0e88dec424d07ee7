"""What each catalogued mistake does on its exercise's tests, worked out once and kept."""

import contextlib
import json
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..model.files import digest, write_whole
from ..model.result import Result
from ..model.variants import Variant, mistakes
from ..sandbox.launcher import cores
from ..sandbox.watchdog import GraderFault
from .grade import assignment_inputs, grade_answers
from .job import Options
from .launch import launching
from .recognise import Outcomes, first_example, recognised


@dataclass
class Catalogue:
    assignment: Assignment
    known: dict[Variant, Outcomes]

    @classmethod
    def of(
        cls,
        assignment: Assignment,
        options: Options,
        cache: Path,
        only: Collection[str] | None = None,
    ) -> Self:
        """With `only`, it has just the mistakes in those exercises."""
        # A plain test's failure has no outcomes, by which to tell one mistake from another.
        listed = mistakes(assignment) if assignment.has_setup else []
        inputs = assignment_inputs(assignment).inputs
        keys = {mistake: digest(inputs, mistake.exercise, mistake.cell) for mistake in listed}
        found, listed = {}, [m for m in listed if only is None or m.exercise in only]
        with contextlib.suppress(OSError, ValueError):
            found = json.loads(cache.read_bytes())
        if new := [mistake for mistake in listed if keys[mistake] not in found]:
            with launching(), ThreadPoolExecutor(cores()) as pool:
                tried = pool.map(lambda mistake: _outcomes(assignment, mistake, options), new)
                found |= dict(zip(map(keys.get, new), tried, strict=True))
            write_whole(cache, json.dumps({k: found[k] for k in keys.values() if k in found}))
        return cls(assignment, {mistake: found[keys[mistake]] for mistake in listed})

    def recognise(self, exercise: str, outcomes: Outcomes) -> list[Variant]:
        """The mistakes that explain an exercise's failed tests. None, if several fit as well."""
        known = {m: theirs for m, theirs in self.known.items() if m.exercise == exercise}
        return recognised(self.assignment.exercises[exercise], outcomes, known) if known else []

    def by_exercise(self) -> dict[str, list[Outcomes]]:
        return {
            name: [outcomes for m, outcomes in self.known.items() if m.exercise == name]
            for name in self.assignment.exercises
        }

    def explain(self, result: Result) -> bool:
        """Give the result today's sentences, and say whether that changed it. No mark changes."""
        before = [each.mistakes for each in result.exercises.values()]
        for name, each in result.exercises.items():
            found = self.recognise(name, each.outcomes)
            each.mistakes = {mistake.name: mistake.sentence for mistake in found}
        return before != [each.mistakes for each in result.exercises.values()]

    def on_visible_tests(self) -> dict[str, dict[str, list[str]]]:
        """For a release: by exercise and sentence, the outcomes on the first example that fails."""
        table: dict[str, dict[str, list[str]]] = {}
        for mistake, outcomes in self.known.items():
            if failed := first_example(self.assignment.exercises[mistake.exercise], outcomes):
                table.setdefault(mistake.exercise, {})[mistake.sentence] = failed
        return table


def _outcomes(assignment: Assignment, mistake: Variant, options: Options) -> Outcomes:
    answers = assignment.references | {mistake.exercise: mistake.cell}
    try:
        result = grade_answers(
            assignment, answers, replace(options, only=mistake.exercise, slips=False)
        )
    except GraderFault as fault:
        raise CourseError(
            f"{assignment.name}: {mistake.exercise}__{mistake.name} could not be run. {fault}"
        ) from fault
    failed = result.exercises.get(mistake.exercise)
    return failed.outcomes if failed else {}
