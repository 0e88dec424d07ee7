"""The judge's side of one student process. Everything that comes back is checked."""

import builtins
import io
import json
import pickle
import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd

from labcheck.by_hand import Borrowed

from ..model.limits import MB
from .channel import Channel, TooLarge
from .confine import Protections
from .launcher import Launcher
from .watchdog import GraderFault, Stopped, Watchdog
from .wire import decode

MOST_NESTED_CALLS = 30


class StudentFunction:
    """Stands in a test's namespace for a function that stays in the student's process."""

    def __init__(self, name: str, call: Callable[..., Any]) -> None:
        self.__name__, self.call = name, call

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.call(self.__name__, arguments, keywords)


class Remote:
    """After any method has raised `Stopped`, the process is gone."""

    def __init__(self, launcher: Launcher, watchdog: Watchdog, files: Mapping[str, Path]) -> None:
        self.watchdog = watchdog
        self.callbacks: list[Callable[..., Any]] = []
        self.depth = 0
        self.scratch = Path(tempfile.mkdtemp(dir=launcher.scratch))
        try:
            for name, path in files.items():
                (self.scratch / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, self.scratch / name)
            connection, watchdog.pid = launcher.start("student")
            watchdog.scratch = self.scratch
            self.channel = Channel(connection, watchdog)
            self.protections = Protections(**self._ask("begin", self.scratch, watchdog.limits))
        except (Stopped, OSError, EOFError) as error:
            raise GraderFault(
                f"A process for the student could not be started: {error!r}"
            ) from error

    def close(self) -> None:
        self.watchdog.kill()
        self.channel.connection.close()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def run(self, source: str) -> tuple[Any, Exception | None]:
        """Run a cell. Its outputs are as the process reported them, and so may be anything."""
        reply = self._ask("run", source)
        return reply.get("outputs"), self._error(reply)

    def look_up(self, name: str) -> dict[str, Any]:
        """{"function": True}, {"value": a copy}, or nothing if the name is not defined."""
        reply = self._ask("look_up", name)
        return {"value": self._decode(reply["value"])} if "value" in reply else reply

    def call(
        self, name: str, arguments: tuple[Any, ...], keywords: dict[str, Any], rebuilds: list[str]
    ) -> Any:
        reply = self._ask("call", name, self._pack((arguments, keywords)), rebuilds)
        print(str(reply.get("printed", ""))[:3000], end="")
        if isinstance(changes := reply.get("changes"), list):
            for argument, change in zip([*arguments, *keywords.values()], changes, strict=False):
                if change is not None:
                    _mirror(argument, self._decode(change))
        if error := self._error(reply):
            raise error
        return self._decode(reply.get("value"))

    def _ask(self, *request: Any) -> dict[str, Any]:
        if not self.depth:
            self.watchdog.new_budget()
        self.depth += 1
        try:
            reply = self._exchange(request)
            while "callback" in reply:
                reply = self._exchange(self._call_back(reply))
            return reply
        except Stopped:
            self.close()
            raise
        finally:
            self.depth -= 1

    def _exchange(self, message: tuple[Any, ...]) -> dict[str, Any]:
        try:
            self.channel.send(pickle.dumps(message))
            reply = json.loads(self.channel.receive(self.watchdog.limits.reply_mb * MB))
        except (EOFError, OSError) as error:
            raise Stopped("it crashed Python") from error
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
        callbacks = self.callbacks

        class Packer(pickle.Pickler):
            def persistent_id(self, item: Any) -> Any:
                if isinstance(item, StudentFunction):
                    return item.__name__, None
                # A test's own function must not travel: its code is part of a hidden test.
                if isinstance(item, FunctionType) and (
                    item.__module__ == "__main__" or "<" in item.__qualname__
                ):
                    callbacks.append(item)
                    return item.__name__, len(callbacks) - 1
                if isinstance(item, type) and item.__module__ == "__main__":
                    raise TypeError(f"{item.__name__} is a class of the notebook's own")
                return None

        packed = io.BytesIO()
        try:
            Packer(packed).dump(value)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise GraderFault(f"A test passes an argument that cannot be sent: {error}") from error
        return packed.getvalue()

    def _decode(self, data: Any) -> Any:
        try:
            return decode(data)
        except Exception as error:
            raise self._garbled() from error

    def _error(self, reply: dict[str, Any]) -> Exception | None:
        """A local likeness of the student's exception, which holds only text."""
        match reply.get("error"):
            case None:
                return None
            case ["MemoryError" | "_ArrayMemoryError", *_]:
                self.close()  # What it still holds would starve the other exercises.
                raise Stopped(self.watchdog.out_of_memory)
            case [str(name), str(message), str(function), str(line)] if name.isidentifier():
                base = Borrowed if name == "Borrowed" else getattr(builtins, name, None)
                usable = isinstance(base, type) and issubclass(base, Exception)
                if not usable or name.startswith(("Unicode", "ExceptionGroup")):
                    base = Exception  # or its constructor wants more than a message
                where = {"notebook_origin": (function[:80], line[:300])}
                likeness = type(name[:60], (base,), where)  # type: ignore[arg-type]
                return likeness(*filter(None, [message[:2000]]))  # type: ignore[no-any-return]
        raise self._garbled()

    def _garbled(self) -> Stopped:
        self.close()
        return Stopped("it sent the grader something that is not a result")


def _mirror(argument: Any, changed: Any) -> None:
    """Do to the test's own argument what the student's function did to its copy."""
    if isinstance(argument, np.random.Generator):
        argument.bit_generator.state = changed
    elif isinstance(argument, np.random.RandomState):
        argument.set_state(changed)
    elif isinstance(argument, dict):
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
