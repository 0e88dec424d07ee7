"""The student's side: run cells and calls as the judge asks, and report in plain data.

Once a student's cell has run, nothing here can be trusted, and the judge does not.
"""

import io
import json
import operator
import os
import pickle
import re
import signal
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np

from labcheck.checks.borrowed_code import call_by_hand
from labcheck.checks.calls import own_figures
from labcheck.checks.randomness import fix_randomness
from labcheck.checks.values import fresh_copy, unchanged
from labcheck.explain.search.slips import find_slip
from labcheck.failures.error_context import context_of
from labcheck.notebook.profiler import Profiler

from ..model.files import MB
from ..model.limits import Limits
from .channel import Channel
from .confine import confine
from .shell import Shell
from .wire import Encoder, ancestry

OPERATIONS: dict[str, Callable[..., Any]] = {
    **{each.__name__: each for each in (getattr, setattr, len, iter, next, repr, str)},
    **{each.__name__: each for each in (operator.getitem, operator.setitem)},
    "slip": lambda *given: [list(place) for place in find_slip(*given)],
}
NO_MODULE = re.compile(r"(?:No module named '|optional dependency '|`Import )(\w+)")
NO_ANSWER = "There is no answer called "


class Student:
    def __init__(self, channel: Channel, shell: Shell) -> None:
        self.channel, self.shell = channel, shell
        self.limits = Limits()
        self.encode = Encoder()
        self.references: dict[str, dict[str, Any]] = {}
        self.one_at_a_time = threading.RLock()
        self.sending = threading.Lock()

    def serve(self) -> Any:
        """Answer requests, until the judge sends the result of a function of its own."""
        while True:
            request, *arguments = pickle.loads(self.channel.receive())
            if request == "returned":
                return self.unpack(arguments[0])
            if request == "raised":
                raise ValueError(arguments[0])
            self.send(getattr(self, request)(*arguments))

    def send(self, reply: dict[str, Any]) -> None:
        message = json.dumps(reply).encode()
        if len(message) > self.limits.reply_mb * MB:
            problem = ValueError(f"the result is larger than {self.limits.reply_mb:g} MB")
            message = json.dumps({"error": _describe(problem)}).encode()
        with self.sending:
            self.channel.send(message)

    def begin(self, scratch: Path, hidden: tuple[Path, ...], limits: Limits) -> dict[str, Any]:
        self.limits = limits
        os.chdir(scratch)
        os.environ.update(HOME=str(scratch), TMPDIR=str(scratch))
        tempfile.tempdir = str(scratch)
        try:
            means = confine(scratch, hidden, self.limits)
        except OSError as error:
            return {"refused": str(error)}
        self.shell.work_in(scratch)
        self.shell.catch_programs_output()
        fix_randomness()  # so that the same notebook gets the same mark
        # The judge ends a slow call without notice, so it is told beforehand where the time goes.
        Profiler(
            self.limits.cpu_seconds / 2, lambda _, slowest: self.send({"busy": slowest})
        ).start()
        return {"means": means}

    def run(self, source: str, as_kernel: bool) -> dict[str, Any]:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        outputs, error, _ = self.shell.run(source, self.limits.output_characters, as_kernel)
        signal.signal(signal.SIGINT, lambda *_: None)  # One that comes too late must not end us.
        return {"outputs": outputs, "error": None if error is None else _describe(error)}

    def fix_randomness(self) -> dict[str, Any]:
        fix_randomness()
        return {}

    def look_up(self, name: str) -> dict[str, Any]:
        if name not in self.shell.user_ns:
            return {}
        value = self.shell.user_ns[name]
        if isinstance(value, type) and issubclass(value, Exception):
            return {"exception": ancestry(value)}
        if isinstance(value, type) or callable(value) and hasattr(value, "__name__"):
            return {"callable": True}
        try:
            return {"value": self.encode(value)}
        except Exception:
            return {"value": self.encode.refer(value)}

    def operate(
        self, operation: str, packed: bytes, rebuilds: list[str], watched: bool
    ) -> dict[str, Any]:
        reply: dict[str, Any] = {}
        with self.shell.capturing(2000) as outputs, own_figures():
            try:
                target, arguments, keywords = self.unpack(packed)
                given = [*arguments, *keywords.values()] if watched else []
                before = fresh_copy(given)
                try:
                    if operation == "call":
                        value = call_by_hand(target, rebuilds, arguments, keywords)
                    else:
                        value = call_by_hand(OPERATIONS[operation], rebuilds, [target, *arguments])
                    # An object of a student's class has methods, even if it is a dict as well.
                    own = isinstance(target, type) and type(value) is target
                    keep = own and operation == "call" and not isinstance(value, tuple)
                    reply["value"] = self.encode.refer(value) if keep else self.encode(value)
                except MemoryError as error:
                    # A loop that filled the memory still holds it, and the reply needs some.
                    traceback.clear_frames(error.__traceback__)
                    raise
                finally:
                    reply["changes"] = list(map(self.change, given, before))
            except BaseException as error:
                reply["error"] = _describe(error)
        return reply | {"printed": "".join(output.get("text", "") for output in outputs)}

    def put_right(self, cells: list[str], names: list[str], others: list[str]) -> dict[str, Any]:
        """Give `names`, and their aliases but for `others`, the values that the last cell gives.

        The cells have a namespace to themselves, which the student's names cannot disturb.
        """
        notebook, key = self.shell.user_ns, repr(cells)
        first = key not in self.references
        right = self.references.setdefault(
            key, {"__name__": "__main__", "get_ipython": self.shell.get_ipython}
        )
        with self.shell.capturing(0), own_figures():
            try:
                for source in cells if first else cells[-1:]:
                    exec(self.shell.transform_cell(source), right)
                for name in names:
                    self.replace_aliases(notebook.get(name), right[name], set(others) - {name})
                    notebook[name] = right[name]
            except BaseException as error:
                return {"error": _describe(error)}
        return {}

    def replace_aliases(self, wrong: Any, right: Any, others: set[str]) -> None:
        """In the notebook and the student's own modules, if one of those defined `wrong`."""
        spaces = {"__main__": self.shell.user_ns}
        for name, module in list(sys.modules.items()):
            space = getattr(module, "__dict__", {})
            if str(space.get("__file__")).startswith(str(self.shell.folder)):
                spaces[name] = space
        if callable(wrong) and getattr(wrong, "__module__", "") in spaces:
            for space in spaces.values():
                space.update({n: right for n, v in space.items() if v is wrong and n not in others})

    def change(self, after: Any, before: Any) -> Any:
        if isinstance(after, np.random.Generator):
            return self.encode(after.bit_generator.state)
        if isinstance(after, np.random.RandomState):
            return self.encode(after.get_state())
        return None if after is before or unchanged(after, before) else self.encode(after)

    def named(self, name: str) -> Any:
        if name not in self.shell.user_ns:
            raise NameError(NO_ANSWER + name)
        return self.shell.user_ns[name]

    def unpack(self, packed: bytes) -> Any:
        student = self

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, reference: Any) -> Any:
                if isinstance(reference, tuple):
                    return student.judges(*reference)
                if isinstance(reference, str):
                    return student.named(reference)
                return student.encode.objects[reference]

        return Unpacker(io.BytesIO(packed)).load()

    def judges(self, name: str, number: int) -> Callable[..., Any]:
        """Stands for a function that a test passed in, which stays in the judge."""

        def function(*arguments: Any, **keywords: Any) -> Any:
            with self.one_at_a_time:
                self.send({"callback": number, "value": self.encode((arguments, keywords))})
                return self.serve()

        function.__name__ = name
        return function


def _describe(error: BaseException) -> list[Any]:
    message = str(error)[:2000].replace(f"{Shell.instance().folder}{os.sep}", "")
    return [ancestry(type(error)), message, _missing_module(error), *astuple(context_of(error))]


def _missing_module(error: BaseException | None) -> str:
    """A library may put an error of its own in front of the one that names it."""
    for _ in range(10):
        if isinstance(error, ImportError) and (found := NO_MODULE.search(str(error)[:2000])):
            return found[1]
        error = error and (error.__cause__ or error.__context__)
    return ""
