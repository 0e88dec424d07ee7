"""What each catalogued mistake does on its exercise's tests, worked out once and kept."""

import json
import subprocess
import sys
from dataclasses import dataclass
from typing import Self

from labcheck.diagnosis import RAISED, TELLING

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..model.files import digest, libraries_digest, write_whole
from ..model.variants import Variant, mistakes
from ..term.course import Course

# The id of each test that failed -> the outcomes of its calls.
Outcomes = dict[str, list[str]]


@dataclass
class Behaviours:
    assignment: Assignment
    known: dict[Variant, Outcomes]

    @classmethod
    def of(cls, course: Course, assignment: Assignment) -> Self:
        catalogue = mistakes(assignment)
        if not catalogue:
            return cls(assignment, {})
        key = digest(assignment.tests_digest, libraries_digest())
        cache = course.workspace / "behaviours" / f"{assignment.name}-{key}.json"
        if not cache.exists():
            command = [sys.executable, "-m", "triagestaff.engine.trial"]
            trial = subprocess.run(command, cwd=assignment.folder, capture_output=True, check=False)
            if trial.returncode:
                cause = trial.stderr.decode(errors="replace").strip().rpartition("\n")[2]
                raise CourseError(f"The mistakes of {assignment.name} could not be run: {cause}")
            write_whole(cache, trial.stdout)
        outcomes = (entry["outcomes"] for entry in json.loads(cache.read_bytes()))
        return cls(assignment, dict(zip(catalogue, outcomes, strict=True)))

    def recognise(self, exercise: str, outcomes: Outcomes) -> list[Variant]:
        """The mistakes that explain an exercise's failed tests. None, if several fit as well."""
        known = {m: theirs for m, theirs in self.known.items() if m.exercise == exercise}
        calls = [outcome for test in outcomes.values() for outcome in test]
        passed_some = len(outcomes) < len(self.assignment.exercises[exercise].tests)
        if not passed_some and all(outcome.startswith(RAISED) for outcome in calls):
            return []
        if alike := [mistake for mistake, theirs in known.items() if theirs == outcomes]:
            return alike if len(alike) == 1 else []
        # The answer may hold two mistakes, or one with a difference: go by telling values alone.
        found = []
        for test, ours in outcomes.items():
            for call, outcome in enumerate(ours):
                if outcome.startswith(TELLING):
                    alike = [m for m in known if outcome in known[m].get(test, [])[call : call + 1]]
                    found += alike if len(alike) == 1 else []
        return list(dict.fromkeys(found))

    def on_visible_tests(self) -> dict[str, dict[str, list[str]]]:
        """For a release: by exercise and sentence, the outcomes on the first example that fails."""
        table: dict[str, dict[str, list[str]]] = {}
        for mistake, outcomes in self.known.items():
            tests = self.assignment.exercises[mistake.exercise].tests
            if failed := [outcomes[t.id] for t in tests if not t.hidden and t.id in outcomes]:
                table.setdefault(mistake.exercise, {})[mistake.sentence] = failed[0]
        return table
