"""The judge: it holds the tests, calls into the student's process, and alone decides."""

import contextlib
import os
import pickle
import traceback
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from nbformat import from_dict

from labcheck.lesson import EXERCISES_FILE

from ..model.cells import AFTER_HIDDEN, FROM_SOLUTION, add_tag, cell_id, key_of
from ..model.code import Code
from ..model.files import digest, file_digest
from ..model.limits import Limits
from ..model.result import ExerciseResult, Result
from ..sandbox.channel import Channel
from ..sandbox.confine import limit_resources
from ..sandbox.launcher import Launcher
from ..sandbox.scratch import Scratch
from ..sandbox.shell import Shell
from ..sandbox.watchdog import Budget, GraderFault
from .choose import read_submission
from .in_place import grade_in_place
from .job import Job, StepRequest
from .matching import Repaired
from .mishaps import another_scale, imported, missing_files, missing_libraries, work_elsewhere
from .outputs import OutputFilter, as_saved, has_error, note_output
from .provided_outputs import draw_pictures
from .repair import repair
from .runner import TestResult
from .session import Session, SetupFailed, Step
from .slip_search import add_slip
from .submission import Unreadable, beside, merged_files
from .tries import Tries, Try


def serve_judge(channel: Channel, shell: Shell, launcher: Launcher) -> None:
    job: Job = pickle.loads(channel.receive())
    launcher.hidden, limits = job.hidden, job.assignment.limits
    # What a student sends is read here.
    limit_resources(
        limits.model_copy(update={"memory_mb": max(limits.memory_mb, Limits().memory_mb)})
    )

    def run_steps(request: StepRequest) -> Any:
        channel.send(pickle.dumps(request))
        return pickle.loads(channel.receive())

    judge = Judge(job, shell, launcher)
    answer: Result | GraderFault
    try:
        judged = job.assignment.has_setup
        answer = judge.result() if judged else grade_in_place(job, launcher, run_steps)
    except Unreadable as error:
        answer = Result(unreadable=str(error))
    except GraderFault as error:
        answer = error
    except OSError as error:
        answer = GraderFault(f"Grading could not use its files: {error}")
    except Exception:
        answer = GraderFault(traceback.format_exc())
    finally:
        judge.close()
    channel.send(pickle.dumps(answer))


class Judge:
    def __init__(self, job: Job, shell: Shell, launcher: Launcher) -> None:
        self.job, self.shell, self.launcher = job, shell, launcher
        self.assignment, self.options = job.assignment, job.options
        self.sessions: list[Session] = []
        self.scratch: Scratch | None = None
        self.handed: dict[str, Path] = {}

    def close(self) -> None:
        for session in self.sessions:
            session.close()
        if self.scratch:
            self.scratch.remove()

    def result(self) -> Result:
        assignment, options = self.assignment, self.options
        found, notes = read_submission(self.job.submission, assignment, options.traits_of)
        (chosen,) = found.values()
        notebook = repair(chosen.cells, assignment, options.added_later)
        self.handed = beside(self.job.submission, assignment.limits, chosen.name)
        self._work_in_a_copy()

        modules = self._own_modules()
        tries = Tries(assignment, notebook, modules, self.shell, self._session)
        # Their edit of a released file may hold an answer, or be older than our correction of it.
        edited = self._edited_files()
        as_edited = partial(self._session, edited=edited)
        with_edits = Tries(assignment, notebook, modules, self.shell, as_edited) if edited else None
        loose = [] if options.only else [test for test in assignment.tests if not test.exercise]
        tests = {test.id: tries.at_end.run(test) for test in loose}
        exercises = {n: _exercise_result(Try({n: t}), True) for n, t in tests.items() if t.lost}
        chosen_tries = {}
        for name, exercise in assignment.exercises.items():
            if options.only in ("", name):
                best = tries.best(exercise)
                if with_edits:
                    with contextlib.suppress(SetupFailed):
                        best = max(with_edits.best(exercise), best, key=lambda each: each.rank)
                chosen_tries[name] = best
                tests |= best.tests
                for test in best.tests.values():
                    if test.score:
                        test.score = replace(
                            test.score, put_right=sorted(best.replaced_by_reference)
                        )
                if best.lost or best.replaced_by_reference:
                    exercises[name] = _exercise_result(best, name in notebook.attempted)
        tries.at_end.session.show()  # Even a notebook that no test has called on must have run.
        if any(each.messages for each in exercises.values()):
            for session in self.sessions:
                if lack := session.lack_of_room():
                    raise GraderFault(lack)
        self._fill_in_outputs(notebook, tries, tests)
        for name, best in chosen_tries.items() if options.slips else ():
            each = exercises.get(name)
            if each and each.messages and each.outcomes not in options.known.get(name, []):
                add_slip(each, best, assignment, tries.source)

        blank = [name for name, each in exercises.items() if each.blank]
        missing = tries.at_end.session.missing
        written = {q.id: 0.0 if q.id in notebook.untouched else None for q in assignment.questions}
        graded = {**assignment.release, "nbformat_minor": 5, "cells": notebook.cells}
        return Result(
            libraries=imported([*(step.code for step in tries.plan.own), *modules], missing),
            repairs=notes + notebook.notes,
            warnings=[
                *work_elsewhere(assignment, self.job.submission, self.handed, blank),
                *another_scale(notebook, tests),
                *missing_files(exercises),
                *missing_libraries(assignment, tries.plan, missing, exercises),
            ],
            scores={name: float(test.points) for name, test in tests.items()} | written,
            measured={name: test.score for name, test in tests.items() if test.score},
            answers=notebook.answers,
            exercises=exercises,
            notebooks={assignment.notebook_name: from_dict(graded)},
            untouched=notebook.untouched,
            stray=notebook.stray,
        )

    def _edited_files(self) -> dict[str, Path]:
        return {
            name: self.handed[name]
            for name in self.handed.keys() & {*self.assignment.released_files} - {EXERCISES_FILE}
            if file_digest(self.handed[name]) != file_digest(self.assignment.folder / name)
        }

    def _work_in_a_copy(self) -> None:
        """Tests read private/ from here, and whatever they write leaves the source as it was."""
        files = {name: self.assignment.folder / name for name in self.assignment.files}
        self.scratch = Scratch(self.launcher.scratch, files)
        os.chdir(self.scratch.path)
        self.shell.work_in(self.scratch.path)

    def _session(
        self, budget: Budget, setup: str, steps: list[Step], edited: dict[str, Path] | None = None
    ) -> Session:
        ours = {name: self.assignment.folder / name for name in self.assignment.released_files}
        files = merged_files(ours | (edited or {}), self.handed)
        session = Session(self.launcher, budget, files, self.assignment.rebuilds, setup, steps)
        self.sessions.append(session)
        return session

    def _fill_in_outputs(
        self, notebook: Repaired, tries: Tries, tests: dict[str, TestResult]
    ) -> None:
        session, run_late = tries.at_end.session, set[str]()
        if self.options.pictures:
            scored = [
                t.exercise for t in self.assignment.tests if t.id in tests and tests[t.id].score
            ]
            run_late = draw_pictures(tries, self.options.solved_outputs, scored)
        checked = OutputFilter(self.assignment.limits)
        ours, one_stopped = {step.cell for step in tries.plan.provided}, False
        for cell in sorted(notebook.cells, key=lambda cell: cell_id(cell) not in tests):
            if test := tests.get(cell_id(cell)):  # first, so that no flood of pictures cuts them
                outputs = checked(test.outputs)
                if test.failed and not has_error(outputs):
                    outputs.append(note_output("CheckFailed", test.message))
                cell.outputs = from_dict(outputs)
            elif cell.cell_type == "code":
                outputs = checked(session.outputs.get(name := key_of(cell)))
                if name in run_late:
                    add_tag(cell, AFTER_HIDDEN)
                elif outputs and session.outputs[name] is self.options.solved_outputs.get(name):
                    add_tag(cell, FROM_SOLUTION)
                if name in ours and has_error(outputs):
                    if one_stopped and outputs[-1].get("ename") == "NameError":
                        why = "This needs a cell above, which did not run to its end."
                        outputs = [note_output("NotRun", why)]
                    one_stopped = True
                if name in notebook.edited or not outputs or has_error(outputs):
                    outputs += as_saved(checked(notebook.saved.get(name)))
                cell.outputs = from_dict(outputs)

    def _own_modules(self) -> list[Code]:
        found, room = [], self.assignment.limits.source_characters
        for name, path in self.handed.items():
            if name.endswith(".py") and (room := room - path.stat().st_size) > 0:
                found.append(Code(path.read_text("utf-8", "replace")))
        return found


def _exercise_result(best: Try, attempted: bool) -> ExerciseResult:
    lost = {name: test for name, test in best.tests.items() if test.lost}
    if lost and (all(t.blank for t in lost.values()) or (not attempted and best.found_no_answer)):
        return ExerciseResult(blank=True)
    outcomes = {name: test.outcomes for name, test in lost.items()}
    messages = {name: test.message for name, test in lost.items()}
    # A plain `assert` has no outcomes to tell one failure from another.
    alike = outcomes if any(outcomes.values()) else messages
    return ExerciseResult(
        messages=messages,
        explanations={name: test.explanation for name, test in lost.items() if test.explanation},
        outcomes=outcomes,
        behaviour=digest(alike) if lost else "",
        replaced_by_reference=sorted(best.replaced_by_reference),
    )
