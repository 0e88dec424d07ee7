"""A student's notebook as a live thing: its cells run, and it comes back after a hang or crash."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from labcheck import lesson

from ..model.code import Code
from ..sandbox.confine import Protections
from ..sandbox.launcher import Launcher
from ..sandbox.remote import Remote, StudentFunction
from ..sandbox.watchdog import GraderFault, Stopped, Watchdog
from .outputs import stopped_output

# A cell may have run well for the student, and fail here for want of Colab, a keyboard or a file.
SURROUNDINGS = (ImportError, EOFError, OSError)


@dataclass
class Step:
    cell: str  # its id
    code: Code
    fatal: bool = False  # It hung or crashed once, so only its definitions are run again.


@dataclass
class Session:
    launcher: Launcher
    watchdog: Watchdog
    files: Mapping[str, Path]
    setup: str
    steps: list[Step]
    outputs: dict[str, Any] = field(default_factory=dict)  # by cell id, unchecked
    stopped: dict[str, str] = field(default_factory=dict)  # function -> why it was stopped
    protections: Protections = Protections()
    _remote: Remote | None = None

    def close(self) -> None:
        if self._remote:
            self._remote.close()
        self._remote = None

    def names(self, wanted: Iterable[str], exercises: Iterable[str]) -> dict[str, Any]:
        """What stands for each of the student's names in a test."""
        found: dict[str, Any] = {name: StudentFunction(name, self.call) for name in exercises}
        for name in wanted:
            try:
                reply = self._running().look_up(name)
            except Stopped:
                self.close()
                continue
            if "value" in reply:
                found[name] = reply["value"]
            elif reply:
                found[name] = StudentFunction(name, self.call)
        return found

    def call(self, name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if name not in self.stopped:
            try:
                return self._running().call(
                    name, arguments, keywords, lesson.current.rebuilds(name)
                )
            except Stopped as error:
                self.stopped[name] = str(error)
                self.close()
        raise Stopped(self.stopped[name])

    def show(self, steps: Iterable[Step]) -> None:
        """Run provided cells for their pictures. No mark depends on them, so one stop ends it."""
        for step in steps:
            try:
                self.outputs[step.cell] = self._running().run(step.code.source)[0]
            except Stopped as error:
                self.outputs[step.cell] = [stopped_output(str(error))]
                return

    def _running(self) -> Remote:
        while not self._remote:
            if self.watchdog.total > self.watchdog.limits.total_cpu_seconds:
                raise Stopped(self.watchdog.out_of_time)
            self.watchdog.total += 1  # so that even quick crashes come to an end
            self._remote = self._replay()
        return self._remote

    def _replay(self) -> Remote | None:
        remote = Remote(self.launcher, self.watchdog, self.files)
        self.protections = remote.protections
        try:
            error = remote.run(self.setup)[1]
        except Stopped as stop:
            error = stop
        if error:
            remote.close()
            raise GraderFault(
                f"The setup cell failed before any of the student's code ran: {error!r}"
            )

        suspects: set[str] = set()  # the student's functions that a fatal cell may have called
        for step in list(self.steps):
            try:
                self._run_step(remote, step, suspects)
            except Stopped as stop:
                self.outputs[step.cell] = [stopped_output(str(stop))]
                if step.fatal:
                    self.steps.remove(step)
                step.fatal = True
                return None
        try:
            for name, why in self.stopped.items():  # Its callers should not hang in their turn.
                remote.run(
                    f"def {name}(*_, **__): raise RuntimeError({f'{name} was stopped: {why}'!r})"
                )
        except Stopped:
            self.steps.clear()
            return None
        return remote

    def _run_step(self, remote: Remote, step: Step, suspects: set[str]) -> None:
        code = step.code
        if step.fatal:
            defined = set().union(*(each.code.defines for each in self.steps))
            suspects |= code.calls & defined
        if step.fatal or code.calls & suspects:
            self.outputs.setdefault(
                step.cell, [stopped_output("it calls code that had to be stopped")]
            )
            statements = code.definitions
        else:
            outputs, error = remote.run(code.source)
            self.outputs.setdefault(step.cell, outputs)
            statements = code.statements() if isinstance(error, SURROUNDINGS) else []
        for statement in statements:
            remote.run(statement)
