"""Each exercise gets the best of the fair tries at it, as a whole.

The notebook is tried as it stands at its end and, if that can differ, at the exercise's checks.
Where an exercise builds on an earlier one that is wrong, both are tried with that put right.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from labcheck.checks.diagnosis import UNDEFINED

from ..model.assignment import Assignment
from ..model.code import Code
from ..model.exercise import Exercise
from ..sandbox.shell import Shell
from ..sandbox.watchdog import Budget, GraderFault
from .from_the_top import FromTheTop, from_the_top
from .matching import Repaired
from .outputs import printed_output
from .references import with_references
from .runner import TestResult, TestRunner
from .schedule import schedule
from .session import Session, Step

MOST_PLACES = 20  # at which one exercise is tried


@dataclass
class Try:
    tests: dict[str, TestResult] = field(default_factory=dict)
    replaced_by_reference: list[str] = field(default_factory=list)  # earlier exercises

    @property
    def points(self) -> float:
        return sum(test.points for test in self.tests.values())

    @property
    def lost(self) -> bool:
        return any(test.lost for test in self.tests.values())

    @property
    def rank(self) -> tuple[float, bool]:
        return self.points, not self.lost

    @property
    def found_no_answer(self) -> bool:
        return any(
            test.blank
            or "NameError" in test.message
            or "could not be tried" in test.message
            or any(outcome.startswith(("no option", UNDEFINED)) for outcome in test.outcomes)
            for test in self.tests.values()
        )


class Tries:
    def __init__(
        self,
        assignment: Assignment,
        notebook: Repaired,
        modules: list[Code],
        shell: Shell,
        start: Callable[[Budget, str, list[Step]], Session],
    ) -> None:
        self.assignment, self.notebook, self.shell, self.start = assignment, notebook, shell, start
        self.plan = schedule(notebook, assignment, modules)
        self.source = "\n".join(step.code.source for step in self.plan.own)
        self.at_end = self._runner(Budget(assignment.limits), assignment.setup, self.plan.work)
        self.second_budget = Budget(assignment.limits)
        self.wrong: list[str] = []  # exercises whose own code fails in a state that was tried
        self.failed_at_end: set[str] = set()  # for whatever reason
        self.right_at_checks: set[str] = set()  # and not at the end
        self.second: tuple[object, TestRunner] | None = None

    def best(self, exercise: Exercise) -> Try:
        names = exercise.names.union(*(self.assignment.needs[t.id].theirs for t in exercise.tests))
        attempted = exercise.name in self.notebook.attempted
        reached = self.plan.reached_from(names) if attempted and not exercise.is_choice else set()
        culprits = [n for n in self.wrong if self.assignment.exercises[n].names & reached]

        blamed = [name for name in culprits if name not in self.right_at_checks]
        # Then a second try is likely to pass, and to make the slow tests of this one needless.
        second_first = bool(culprits) and blamed == culprits

        first, second, tests = Try(), None, self._running(exercise, self.at_end)
        for name, result in tests:
            first.tests[name] = result
            if result.lost and second_first:
                break
        if first.lost:
            self.failed_at_end.add(exercise.name)
        if first.lost and second_first:
            second = self._second_try(exercise, self.assignment.setup, self.plan.work)
            if not second.lost:
                return _merged_tries(first, second, blamed)
        first.tests.update(tests)
        if first.lost:
            self.wrong.append(exercise.name)

        position = None
        if (first.lost or exercise.is_choice) and self._may_differ(exercise, names, first):
            first, position = self._or_at_the_checks(exercise, names, first)
        if not (first.lost and culprits):
            return first

        second = second or self._second_try(exercise, self.assignment.setup, self.plan.work)
        if second.lost and position is not None:
            again = self._second_try(exercise, "", self.from_the_top.steps[:position])
            second = max(second, again, key=lambda each: each.rank)
        if blamed or second.rank > first.rank:
            return _merged_tries(first, second, blamed or culprits)
        return first

    def _may_differ(self, exercise: Exercise, names: set[str], first: Try) -> bool:
        if self.plan.plain and exercise.name not in self.notebook.attempted:
            return False
        return self.plan.may_differ(exercise.name, names) or self._needs_whole_run(first)

    def _needs_whole_run(self, first: Try) -> bool:
        """The machine may have caused a crash, and a provided cell may write a file."""
        no_file = any(test.for_want_of_a_file for test in first.tests.values())
        return self.at_end.session.crashed or no_file

    def _or_at_the_checks(
        self, exercise: Exercise, names: set[str], at_end: Try
    ) -> tuple[Try, int | None]:
        """The better try, and the place of the checks that were looked at."""
        if not (places := self.from_the_top.checked_at.get(exercise.name, [])):
            return at_end, None
        ours = {*(step.cell for step in self.plan.provided), *self.assignment.points}
        for step in self.from_the_top.steps:  # Each use of an endless function would hang too.
            step.suspect |= step.cell in ours and bool(
                step.code.uses & self.at_end.session.stopped.keys()
            )
        count = self.plan.answers_down_to(exercise.name, names)
        if count and len(places) == 1 and not self._needs_whole_run(at_end):
            self.answers_alone.session.go_to(count)
            seen, place = Try(dict(self._running(exercise, self.answers_alone))), places[0]
        else:
            seen, place = max(self._at_each(exercise, places), key=lambda each: each[0].rank)
        if not seen.lost and at_end.lost:
            self.right_at_checks.add(exercise.name)
        if exercise.is_choice:  # The better of two would be two guesses.
            return at_end if seen.found_no_answer else seen, place
        tied = seen.rank == at_end.rank and not seen.found_no_answer
        return seen if tied or seen.rank > at_end.rank else at_end, place

    def _at_each(self, exercise: Exercise, places: list[int]) -> Iterator[tuple[Try, int]]:
        """A check that was copied further down may have passed there."""
        is_value = bool(exercise.names & exercise.code.variables)
        for place in places[:MOST_PLACES]:
            self.at_checks.session.go_to(place)
            seen = Try(dict(self._running(exercise, self.at_checks)))
            yield seen, place
            # More tries at a hidden value would be more guesses.
            shown = any(seen.tests[test.id].lost for test in exercise.tests if not test.hidden)
            if not seen.lost or (is_value and not shown and not seen.found_no_answer):
                return

    @cached_property
    def from_the_top(self) -> FromTheTop:
        found = from_the_top(self.notebook, self.assignment, self.plan)
        if not self.at_end.session.crashed:  # One hang is not waited for twice.
            hung = {step.code.source for step in self.plan.work if step.fatal}
            for step in found.steps:
                step.fatal = step.code.source in hung
        return found

    @cached_property
    def at_checks(self) -> TestRunner:
        return self._runner(Budget(self.assignment.limits), "", self.from_the_top.steps)

    @cached_property
    def answers_alone(self) -> TestRunner:
        """For an exercise that the provided cells above it cannot affect."""
        steps = [replace(step) for step in self.plan.defining]
        return self._runner(Budget(self.assignment.limits), self.assignment.setup, steps)

    def _second_try(self, exercise: Exercise, setup: str, steps: list[Step]) -> Try:
        earlier = [name for name in self.wrong if name != exercise.name]
        # One process serves for as long as it would if those answers had been right.
        key = earlier, setup, len(steps)
        if not self.second or self.second[0] != key:
            if self.second:
                self.second[1].session.close()
            changed = with_references(steps, earlier, self.assignment, self.plan)
            self.second = key, self._runner(self.second_budget, setup, changed, self.source)
        found = Try(dict(self._running(exercise, self.second[1])))
        for names, error in self.second[1].session.references.items():
            if error is not None and found.lost:
                raise GraderFault(
                    f"The reference for {names} did not run for a second try: {error}"
                )
        return found

    def _runner(
        self, budget: Budget, setup: str, steps: list[Step], quotable: str | None = None
    ) -> TestRunner:
        session = self.start(budget, setup, steps)
        session.pictures = steps is self.plan.work  # Only the state at the end is shown.
        return TestRunner(self.shell, self.assignment, session, quotable)

    def _running(self, exercise: Exercise, runner: TestRunner) -> Iterator[tuple[str, TestResult]]:
        return ((test.id, runner.run(test)) for test in exercise.tests)


def _merged_tries(first: Try, second: Try, culprits: list[str]) -> Try:
    # The second process saw reference code, so only text that was guarded against that is kept.
    earlier = ", ".join(culprits)
    if first.rank > second.rank and len(first.tests) == len(second.tests):
        return Try(first.tests)
    merged = {}
    for name, again in second.tests.items():
        own = first.tests.get(name)
        alike = own and own.lost == again.lost and own.points == again.points
        if own and alike and (not again.guarded or own.outcomes == again.outcomes):
            kept = replace(own, outcomes=again.outcomes, blank=again.blank)
            merged[name] = replace(kept, calls=again.calls, resume=again.resume)
            continue
        if again.guarded:
            message = again.message
        elif again.lost:
            earned = f"earns {again.points:.3g} of {again.most:g} points"
            message = f"✗ With {earlier} put right, this {earned}."
        else:
            message = f"✓ Passed with {earlier} put right, so that costs nothing here."
        outputs, why = [printed_output(message + "\n")], again.explanation if again.guarded else ""
        merged[name] = replace(
            again, outputs=outputs, message=message if again.lost else "", explanation=why
        )
    return Try(merged, culprits)
