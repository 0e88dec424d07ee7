"""The judge: it holds the tests, calls into the student's process, and alone decides."""

import os
import pickle
import sys
import traceback
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbformat import from_dict

from labcheck import by_hand
from labcheck.failures import CheckFailed, NotAttempted

from ..model.assignment import Exercise, Test, cell_id
from ..model.code import Code
from ..model.limits import Limits
from ..sandbox.channel import Channel
from ..sandbox.confine import limit_resources
from ..sandbox.launcher import Launcher
from ..sandbox.shell import Shell
from ..sandbox.watchdog import GraderFault, Stopped, Watchdog
from .outputs import OutputFilter, printed_output
from .repair import repair
from .schedule import schedule, supplying
from .session import Session, Step
from .submission import NOTEBOOK_NAME, Unreadable, handed_in, read_submission
from .verdict import Case, TestResult, Verdict


def serve_judge(channel: Channel, shell: Shell, launcher: Launcher) -> None:
    case: Case = pickle.loads(channel.receive())
    if sys.platform == "linux":  # What a student sends is read here.
        limit_resources(
            replace(case.limits, memory_mb=max(case.limits.memory_mb, Limits.memory_mb))
        )
    judge = Judge(case, shell, launcher)
    answer: Verdict | BaseException
    try:
        answer = judge.verdict()
    except (Unreadable, GraderFault) as error:
        answer = error
    except Exception:
        answer = GraderFault(traceback.format_exc())
    finally:
        judge.watchdog.kill()
    channel.send(pickle.dumps(answer))


class Judge:
    def __init__(self, case: Case, shell: Shell, launcher: Launcher) -> None:
        self.case, self.shell, self.launcher = case, shell, launcher
        self.assignment = case.assignment
        self.watchdog = Watchdog(case.limits)

    def verdict(self) -> Verdict:
        case, assignment = self.case, self.assignment
        handed, notes = read_submission(case.submission, assignment, case.exercises_of, case.limits)
        notebook = repair(handed, case)
        plan = schedule(notebook)
        session = Session(self.launcher, self.watchdog, self._files(), assignment.setup, plan.work)
        os.chdir(assignment.folder)
        sys.path.append(str(assignment.folder))  # for a module that the assignment provides
        by_hand.STEPS_WATCHED = 0  # That watch is kept where the student's code runs.

        results = self._run_tests(session, assignment.tests)
        if case.pictures:
            # Drawing takes longer than grading, and right answers draw what the reference drew.
            wrong = {test.exercise for test in assignment.tests if results[test.id].failed}
            wrong |= {name for name, exercise in assignment.exercises.items() if not exercise.tests}
            to_run = plan.worth_running(case.solved_outputs, wrong)
            session.show(to_run)
            for step in plan.pictures:
                if step not in to_run:
                    session.outputs[step.cell] = case.solved_outputs[step.cell]
        session.close()
        self._spare_later_exercises(session, results)

        checked = OutputFilter(case.limits)
        for (
            name,
            result,
        ) in results.items():  # first, so that no flood of pictures can cut a failure
            result.outputs = checked(result.outputs)
            session.outputs.pop(name, None)
        for cell in notebook.cells:
            if cell_id(cell) in results:
                cell.outputs = from_dict(results[cell_id(cell)].outputs)
            elif cell.cell_type == "code":
                cell.outputs = from_dict(checked(session.outputs.get(cell.id)))
        return Verdict(notebook.cells, notes + notebook.notes, results, session.protections)

    def _files(self) -> dict[str, Path]:
        """For the scratch folder: the release's files, and any others that were handed in."""
        released = handed_in(self.case.release_folder, Limits())
        taken = {name.partition("/")[0] for name in released}
        extra = handed_in(self.case.submission, self.case.limits)
        files = {name: path for name, path in extra.items() if name.partition("/")[0] not in taken}
        return {
            name: path
            for name, path in (files | released).items()
            if not NOTEBOOK_NAME.search(name)
        }

    def _run_tests(self, session: Session, tests: list[Test]) -> dict[str, TestResult]:
        _, error = self.shell.run(self.assignment.setup, 0)
        if error:
            raise GraderFault(f"The setup cell failed: {error!r}")
        exercises = self.assignment.exercises
        answers = [Code(exercise.reference) for exercise in exercises.values()]
        functions = set().union(*(answer.functions for answer in answers))
        values = set().union(*(answer.defines - answer.imports for answer in answers)) - functions
        theirs = session.names(sorted(values), functions)
        results = {}
        for test in tests:
            self.shell.user_ns.update(theirs)
            results[test.id] = self._run_test(test)
        for name in theirs:
            self.shell.user_ns.pop(name, None)
        return results

    def _run_test(self, test: Test) -> TestResult:
        outputs, error = self.shell.run(test.source, self.case.limits.output_characters)
        if isinstance(error, GraderFault):
            raise error
        for output in outputs:  # nbgrader would give 0 for a warning.
            if output["output_type"] == "stream":
                output["name"] = "stdout"
        if error is None:
            return TestResult(outputs, failed=False)
        blank = isinstance(error, NotAttempted) or (
            isinstance(error, NotImplementedError) and not error.args
        )
        return TestResult(outputs, True, _message(error), getattr(error, "outcomes", []), blank)

    def _spare_later_exercises(self, session: Session, results: dict[str, TestResult]) -> None:
        """One mistake costs once: try failed tests again, with earlier wrong answers put right."""
        wrong: list[Exercise] = []
        for exercise in self.assignment.exercises.values():
            failed = [test for test in exercise.tests if results[test.id].failed]
            named = {exercise.name}.union(*(Code(test.source).uses for test in failed))
            reached = named.union(*(step.code.uses for step in supplying(named, session.steps)))
            attempted = any(
                exercise.name in s.code.defines and not s.code.is_stub for s in session.steps
            )
            culprits = [earlier.name for earlier in wrong if earlier.name in reached]
            if failed and attempted and culprits:
                second = Session(
                    self.launcher,
                    self.watchdog,
                    session.files,
                    session.setup,
                    _put_right(session.steps, wrong),
                )
                for name, again in self._run_tests(second, failed).items():
                    results[name] = _better(results[name], again, culprits)
                second.close()
            if any(results[test.id].failed for test in exercise.tests):
                wrong.append(exercise)


def _put_right(steps: list[Step], wrong: list[Exercise]) -> list[Step]:
    """The student's cells still run, since they may hold helpers, but each reference follows."""
    references = {exercise.name: Step("", Code(exercise.reference)) for exercise in wrong}
    changed = [replace(reference) for reference in references.values()]
    for step in steps:
        changed += [
            replace(step),
            *(replace(r) for name, r in references.items() if name in step.code.defines),
        ]
    return changed


def _better(first: TestResult, again: TestResult, culprits: list[str]) -> TestResult:
    # The second process saw reference code, so none of its text is kept. Its outcomes are
    # only ever compared with the catalogue's.
    if again.failed:
        return replace(first, outcomes=again.outcomes, blank=again.blank, spared=culprits)
    note = f"✓ Passed once {', '.join(culprits)} was put right, so that costs nothing here.\n"
    return TestResult([printed_output(note)], failed=False, spared=culprits)


def _message(error: Any) -> str:
    if isinstance(error, CheckFailed):
        return error.observed
    if isinstance(error, Stopped):
        return f"✗ Your code was stopped: {error}."
    return f"✗ {type(error).__name__}: {str(error)[:500]}".removesuffix(": ")
