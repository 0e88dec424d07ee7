"""A student's notebook as a live thing: its cells run, and it comes back after a hang or crash."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from labcheck.failures import NotDefined, is_blank, left_over_raise, stopped_with
from labcheck.failures.error_context import similar_name

from ..model.code import Code
from ..sandbox.handles import Handle
from ..sandbox.launcher import Launcher
from ..sandbox.student import NO_ANSWER
from ..sandbox.student_process import StudentProcess
from ..sandbox.watchdog import Budget, Crashed, GraderFault, Stopped, TooSlow
from .outputs import stopped_output

# A cell may have run well for the student, and fail here for want of Colab, a keyboard or a file.
SURROUNDINGS = (ImportError, EOFError, OSError)


class SetupFailed(GraderFault):
    pass


@dataclass
class Step:
    cell: str  # see `key_of`
    code: Code
    fatal: bool = False  # It hung or crashed once, so only its definitions are run again.
    suspect: bool = False  # It calls what hung, so it gets only a little time.
    bare: bool = False  # So did those, so its assignments are left out as well.
    skipped: bool = False  # Even the rest did.
    put_right: tuple[list[str], list[str], list[str]] | None = None  # see `Student.put_right`


@dataclass
class Session:
    launcher: Launcher
    budget: Budget
    files: Mapping[str, Path]
    rebuilds: Mapping[str, list[str]]
    setup: str  # It runs before any step, and must not fail.
    steps: list[Step]
    reached: int | None = None  # how many of the steps have their effect; by default, all
    outputs: dict[str, Any] = field(default_factory=dict)  # by cell, unchecked
    # An answer that was stopped -> why, and after how many steps.
    stopped: dict[str, tuple[str, int]] = field(default_factory=dict)
    missing: dict[str, set[str]] = field(default_factory=dict)  # module -> names left undefined
    undefined: dict[str, BaseException] = field(default_factory=dict)  # name -> its cell's error
    # The names of each reference -> its error, if it never could take an answer's place.
    references: dict[str, Exception | None] = field(default_factory=dict)
    crashed: bool = False
    pictures: bool = True  # whether anybody will see its figures
    calling: float = 0  # the judge's own seconds on the present test's calls
    _process: StudentProcess | None = None
    _done: int = 0
    _lacked_room: str = ""
    _suspects: set[str] = field(default_factory=set)  # what a fatal cell may have called

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._lacked_room = self.lack_of_room()
        self._process = None

    def lack_of_room(self) -> str:
        """What to tell the instructor, if a full disk may have got in the notebook's way."""
        return self._lacked_room or (self._process.lack_of_room() if self._process else "")

    def go_to(self, position: int) -> None:
        if position < self._done:
            self.close()
        self.reached = position
        self.stopped = {
            name: (why, at)
            for name, (why, at) in self.stopped.items()
            if at <= position and not any(name in s.code.defines for s in self.steps[at:position])
        }

    def names(
        self, wanted: Iterable[str], functions: set[str], classes: set[str]
    ) -> dict[str, Any]:
        """What stands for each of the student's names in a test."""
        found: dict[str, Any] = {}
        for name in wanted:
            if name in functions | classes:  # If it is not defined, calling it says so.
                found[name] = Handle(self.operate, name, name, Handle)
            if name not in functions and name not in self.stopped:
                try:
                    found[name] = self._running().look_up(name)
                except KeyError:
                    pass
                except Stopped:
                    self.close()
        return found

    def operate(
        self, handle: Handle, operation: str, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        name, began = handle._answer, time.process_time()
        if name not in self.stopped:
            try:
                # An endless generator takes no time over any one call, so the watchdog is no help.
                if self.calling > self.budget.limits.cpu_seconds:
                    raise Stopped("it kept the test calling it, with no end in sight")
                rebuilds = self.rebuilds.get(name, [])
                return self._running().use(handle, operation, arguments, keywords, rebuilds)
            except Stopped as error:
                self._note(error)
                self.stopped[name] = f"{error}{self._where_slow(error, name)}", self._end
                self.close()
            except (NameError, NotImplementedError) as error:
                if str(error).startswith(NO_ANSWER):
                    raise NotDefined(
                        self._why_no(str(error).removeprefix(NO_ANSWER), name)
                    ) from None
                if is_blank(error) and isinstance(self.undefined.get(name), SyntaxError):
                    raise NotDefined(self._why_no(name, name)) from None  # The stub is still there.
                raise
            except Exception as error:
                self._note(error, {name})
                raise
            finally:
                self.calling += time.process_time() - began
        raise Stopped(self.stopped[name][0])

    def fix_randomness(self) -> None:
        try:
            self._running().fix_randomness()
        except Stopped:  # The next call starts a new process, or says why it cannot.
            self.close()

    def start_drawing(self) -> None:
        """The cells run again, this time with pictures."""
        self.close()
        fatal = {step.cell for step in self.steps if step.fatal}
        self.pictures, self.outputs = True, {c: o for c, o in self.outputs.items() if c in fatal}

    def show(self, steps: Iterable[Step] = ()) -> None:
        """Run provided cells for their pictures. No mark depends on them, so one stop ends it."""
        for step in [Step("", Code("")), *steps]:
            try:
                process = self._running()
                if step.cell:
                    self.outputs[step.cell] = process.run(step.code.source)[0]
            except Stopped as error:
                self.outputs[step.cell] = [stopped_output(str(error))]
                return

    def _where_slow(self, error: Stopped, called: str) -> str:
        slowest = self._process.busy_in.partition(".")[0] if self._process else ""
        known = isinstance(error, TooSlow) and any(slowest in s.code.defines for s in self.steps)
        return f", mostly in {slowest}" if known and slowest != called else ""

    def _why_no(self, name: str, called: str) -> str:
        error = self.undefined.get(name)
        if name != called:
            known = any(name in (s.cell, *s.code.defines) for s in self.steps)
            return f"the test also needs {name if known else 'an answer'}, which is not defined."
        if isinstance(error, Stopped):
            return f"its cell was stopped: {error}."
        if error := error or self.undefined.get(f"cell {name}"):
            return stopped_with(error)
        own = set().union(*(step.code.defines for step in self.steps if step.cell == name))
        if similar := similar_name(name, own):
            return f"it is not defined. Its cell defines `{similar}`: the name must stay as given."
        return "no cell defines it. Its name must stay as given."

    @property
    def _end(self) -> int:
        return len(self.steps) if self.reached is None else self.reached

    def _running(self) -> StudentProcess:
        while True:
            process = self._process = self._process or self._start()
            try:
                while self._done < self._end:
                    self._run_step(process, self.steps[self._done])
                    self._done += 1
                    self._disarm(process)
                return process
            except Stopped as stop:
                step = self.steps[min(self._done, self._end - 1)]
                self.outputs[step.cell] = [stopped_output(str(stop))]
                step.skipped, step.bare, step.fatal = step.bare, step.fatal, True
                self.undefined |= dict.fromkeys(step.code.defines, stop)
                self._note(stop)
                self.close()

    def _start(self) -> StudentProcess:
        self.budget.charge(1)  # so that even quick crashes come to an end
        process = StudentProcess(self.launcher, self.budget, self.files, self.operate)
        self._done, self._suspects = 0, set()
        try:
            if not self.pictures:
                process.run("get_ipython().draws = False")
            error = process.run(self.setup)[1] if self.setup else None
        except Stopped as stop:
            self.budget.charge(0)
            error = stop
        if error is not None:
            process.close()
            cause = process.lack_of_room() or f"{type(error).__name__}: {error}"
            raise SetupFailed(
                f"The setup cell failed before any of the student's code ran. {cause}"
            )
        return process

    def _disarm(self, process: StudentProcess) -> None:
        """The callers of a stopped function should not hang in their turn."""
        for name, (why, position) in self.stopped.items():
            if position == self._done and name.isidentifier():
                process.run(
                    f"def {name}(*_, **__): raise RuntimeError({f'{name} was stopped: {why}'!r})"
                )

    def _run_step(self, process: StudentProcess, step: Step) -> None:
        code = step.code
        if step.fatal:
            written = set().union(*(s.code.defines - s.code.imports for s in self.steps))
            self._suspects |= code.calls & written
        if step.skipped or (step.fatal and step.put_right):
            return
        if step.put_right:
            error, names = process.put_right(*step.put_right), ", ".join(step.put_right[1])
            if self.references.get(names, True) is not None:
                self.references[names] = error
            return
        if step.fatal:
            why = "it calls code that had to be stopped"
            self.outputs.setdefault(step.cell, [stopped_output(why)])
            statements = [
                text for text in code.definitions if not (step.bare and Code(text).variables)
            ]
        else:
            suspect = step.suspect or bool(code.calls & self._suspects)
            outputs, error = process.run(code.source, briefly=suspect)
            self.outputs.setdefault(step.cell, outputs)
            self._note(error, code.defines)
            if error is None:
                for name in code.defines:
                    self.undefined.pop(name, None)
            elif not is_blank(error) or left_over_raise(error):
                self.undefined |= dict.fromkeys([*code.defines, f"cell {step.cell}"], error)
            statements = code.statements() if isinstance(error, SURROUNDINGS) else []
        for statement in statements:
            self._note(process.run(statement)[1], Code(statement).defines)

    def _note(self, error: Exception | None, undefined: Iterable[str] = ()) -> None:
        self.crashed |= isinstance(error, Crashed)
        if module := getattr(error, "missing_module", ""):
            self.missing.setdefault(module, set()).update(undefined)
