"""The judge's side of one student process. Everything that comes back is checked."""

import io
import json
import pickle
from collections.abc import Callable, Mapping
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd

from labcheck import lesson

from ..model.files import MB
from .channel import Channel, TooLarge
from .handles import Handle, Operate, error_like, likeness
from .launcher import Launcher
from .scratch import DISK_FULL, Scratch
from .watchdog import Budget, Crashed, GraderFault, Stopped, Watchdog
from .wire import decode

MOST_NESTED_CALLS = 30


def _no_handles(*_: Any) -> Any:
    raise TypeError("This process only runs cells.")


class StudentProcess:
    """After any method has raised `Stopped`, the process is gone."""

    def __init__(
        self,
        launcher: Launcher,
        budget: Budget,
        files: Mapping[str, Path] | Scratch,
        operate: Operate = _no_handles,
    ) -> None:
        """It works in a new folder with copies of these files, or in one that outlasts it."""
        self.shares_folder = isinstance(files, Scratch)
        self.operate = operate  # what the handles that come from here call
        self.callbacks: list[Callable[..., Any]] = []
        self.handles: dict[int, Handle] = {}
        self.errors: list[Exception] = []  # the first few
        self.lacked_room = ""
        self.answer, self.depth = "", 0
        self.busy_in = ""  # the function that a slow request spends its time in, it says
        try:
            self.scratch = files if isinstance(files, Scratch) else Scratch(launcher.scratch, files)
            connection, pid = launcher.start("student")
            self.watchdog = Watchdog(budget, pid, self.scratch)
            self.channel = Channel(connection, self.watchdog)
            begun = self._ask("begin", self.scratch.path, launcher.hidden, budget.limits)
            if "refused" in begun:
                raise OSError(begun["refused"])
            self.means: list[str] = begun["means"]  # of confinement
        except (Stopped, OSError, EOFError) as error:
            raise GraderFault(f"A process for the student could not be started: {error}") from error

    def close(self, stopped: bool = False) -> None:
        if not self.watchdog.pid:
            return
        self.watchdog.kill()
        self.channel.connection.close()
        self.lack_of_room(stopped)
        if not self.shares_folder:
            self.scratch.remove()

    def lack_of_room(self, stopped: bool = False) -> str:
        if self.lacked_room or not self.scratch.path.exists():
            return self.lacked_room
        (free, had), promised = self.scratch.room(), self.watchdog.limits.scratch_mb
        said_so = any(f"[Errno {n}]" in str(error) for error in self.errors for n in DISK_FULL)
        # Any error counts, since libraries report a full disk in many ways.
        if said_so or (had < promised and (free < 1 or stopped or self.errors)):
            self.lacked_room = (
                f"The temporary disk is too full: it had {had:.0f} MB, and a notebook may write "
                f"{promised:g}. Free some space, or point TMPDIR elsewhere, and grade again."
            )
        return self.lacked_room

    def run(
        self, source: str, as_kernel: bool = False, briefly: bool = False
    ) -> tuple[Any, Exception | None]:
        """Run a cell. Its outputs are as the process reported them, and so may be anything.

        With `as_kernel` it enters the history, and if it is too slow it is first interrupted.
        """
        self.watchdog.interrupts, self.watchdog.brief = as_kernel, briefly
        reply = self._ask("run", source, as_kernel)
        self.watchdog.brief = False
        return reply.get("outputs"), self.watchdog.interrupted or self._error(reply)

    def put_right(self, cells: list[str], names: list[str], others: list[str]) -> Exception | None:
        return self._error(self._ask("put_right", cells, names, others))

    def fix_randomness(self) -> None:
        self._ask("fix_randomness")

    def look_up(self, name: str) -> Any:
        """A copy of the value, or a handle to it. Raises KeyError if the name is not defined."""
        reply, self.answer = self._ask("look_up", name), name
        if "callable" in reply:
            return Handle(self.operate, name, name, Handle)
        if "exception" in reply:
            return self._checked(likeness, reply["exception"])
        return self._decode(reply["value"])

    def use(
        self,
        handle: Handle,
        operation: str,
        arguments: tuple[Any, ...],
        keywords: dict[str, Any],
        rebuilds: list[str],
    ) -> Any:
        packed, watched = (
            self._pack((handle, arguments, keywords)),
            not lesson.current.ignores_changes,
        )
        reply = self._ask("operate", operation, packed, rebuilds, watched)
        self.answer = handle._answer
        print(str(reply.get("printed", ""))[:3000], end="")
        if watched and isinstance(changes := reply.get("changes"), list):
            for argument, change in zip([*arguments, *keywords.values()], changes, strict=False):
                if change is not None:
                    _mirror(argument, self._decode(change))
        if (error := self._error(reply)) is not None:
            raise error
        return self._decode(reply.get("value"))

    def _ask(self, *request: Any) -> dict[str, Any]:
        if not self.depth:
            self.watchdog.start_request()
            self.busy_in = ""
        self.depth += 1
        try:
            reply = self._exchange(request)
            while "callback" in reply:
                reply = self._exchange(self._call_back(reply))
            return reply
        except Stopped:
            self.close(stopped=True)
            raise
        finally:
            self.depth -= 1

    def _exchange(self, message: tuple[Any, ...]) -> dict[str, Any]:
        try:
            self.channel.send(pickle.dumps(message))
            while True:
                reply = json.loads(self.channel.receive(int(self.watchdog.limits.reply_mb * MB)))
                if not isinstance(reply, dict) or "busy" not in reply:
                    break
                self.busy_in = str(reply["busy"])
        except (EOFError, OSError) as error:
            raise Crashed("it crashed Python") from error
        except (TooLarge, ValueError, RecursionError, MemoryError) as error:
            raise self._garbled() from error
        if not isinstance(reply, dict) or self.depth > MOST_NESTED_CALLS:
            raise self._garbled()
        return reply

    def _call_back(self, request: dict[str, Any]) -> tuple[str, Any]:
        try:
            arguments, keywords = self._decode(request["value"])
            return "returned", self._pack(
                self.callbacks[request["callback"]](*arguments, **keywords)
            )
        except Stopped:
            raise
        except Exception as error:
            return "raised", f"the function that was passed in failed: {error}"

    def _pack(self, value: Any) -> bytes:
        callbacks, handles = self.callbacks, self.handles

        class Packer(pickle.Pickler):
            def persistent_id(self, item: Any) -> Any:
                if type(item) is Handle:
                    reference = item._reference
                    if isinstance(reference, int) and handles.get(reference) is not item:
                        raise Stopped("Python had to be restarted since this object was made")
                    return reference
                # A test's own function must not travel: its code is part of a hidden test.
                if isinstance(item, FunctionType) and (
                    item.__module__ == "__main__" or "<" in item.__qualname__
                ):
                    callbacks.append(item)
                    return item.__name__, len(callbacks) - 1
                return None

        packed = io.BytesIO()
        try:
            Packer(packed).dump(value)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise GraderFault(f"A test passes an argument that cannot be sent: {error}") from error
        return packed.getvalue()

    def _decode(self, data: Any) -> Any:
        return self._checked(decode, data, self._handle)

    def _handle(self, number: int, ancestry: Any) -> Handle:
        if (number := int(number)) not in self.handles:
            self.handles[number] = Handle(self.operate, number, self.answer, likeness(ancestry))
        return self.handles[number]

    def _checked(self, read: Callable[..., Any], *sent: Any) -> Any:
        try:
            return read(*sent)
        except Exception as error:
            raise self._garbled() from error

    def _error(self, reply: dict[str, Any]) -> Exception | None:
        if reply.get("error") is None:
            return None
        error: Exception = self._checked(lambda sent: error_like(*sent), reply["error"])
        if isinstance(error, MemoryError):
            self.close()  # What it still holds would starve the other exercises.
            raise Stopped(self.watchdog.out_of_memory)
        if len(self.errors) < 1000 and not isinstance(error, NotImplementedError | StopIteration):
            self.errors.append(error)
        return error

    def _garbled(self) -> Stopped:
        self.close()
        return Stopped("it sent the grader something that is not a result")


def _mirror(argument: Any, changed: Any) -> None:
    """Do to the test's own argument what the student's function did to its copy."""
    if isinstance(argument, np.random.Generator):
        argument.bit_generator.state = changed
    elif isinstance(argument, np.random.RandomState):
        argument.set_state(changed)
    elif isinstance(argument, dict | set):
        argument.clear()
        argument.update(changed)
    elif isinstance(argument, list):
        argument[:] = changed
    elif isinstance(argument, pd.DataFrame) and len(changed) == len(argument):
        argument.drop(columns=argument.columns, inplace=True)
        argument.index = changed.index
        argument[list(changed)] = changed
    elif isinstance(argument, np.ndarray | pd.Series) and np.shape(changed) == argument.shape:
        argument[:] = np.asarray(changed)
    else:
        raise ValueError("the function reshaped one of its arguments, which should stay unchanged")
