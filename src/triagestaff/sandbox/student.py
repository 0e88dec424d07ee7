"""The student's side: run cells and calls as the judge asks, and report in plain data.

Once a student's cell has run, nothing here can be trusted, and the judge does not.
"""

import io
import json
import os
import pickle
import sys
import tempfile
import threading
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from labcheck.by_hand import call_by_hand
from labcheck.failures import origin
from labcheck.values import fresh_copy, unchanged

from ..model.limits import MB, Limits
from .channel import Channel
from .confine import Protections, confine
from .shell import Shell
from .wire import encode


class Student:
    def __init__(self, channel: Channel, shell: Shell, readable: list[Path] | None) -> None:
        self.channel, self.shell, self.readable = channel, shell, readable
        self.limits = Limits()
        self.one_at_a_time = threading.RLock()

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
            problem = ValueError(f"the result is larger than {self.limits.reply_mb} MB")
            message = json.dumps({"error": _describe(problem)}).encode()
        self.channel.send(message)

    def begin(self, scratch: Path, limits: Limits) -> dict[str, Any]:
        self.limits = limits
        os.chdir(scratch)
        os.environ.update(HOME=str(scratch), TMPDIR=str(scratch))
        tempfile.tempdir = str(scratch)
        held = Protections() if self.readable is None else confine(scratch, self.readable, limits)
        sys.path.append(str(scratch))  # for a module of the student's own
        return asdict(held)

    def run(self, source: str) -> dict[str, Any]:
        outputs, error = self.shell.run(source, self.limits.output_characters)
        return {"outputs": outputs, "error": None if error is None else _describe(error)}

    def look_up(self, name: str) -> dict[str, Any]:
        if name not in self.shell.user_ns:
            return {}
        value = self.shell.user_ns[name]
        return {"function": True} if callable(value) else {"value": encode(value)}

    def call(self, name: str, packed: bytes, rebuilds: list[str]) -> dict[str, Any]:
        reply: dict[str, Any] = {}
        with self.shell.capturing(2000) as outputs:
            try:
                arguments, keywords = self.unpack(packed)
                given = [*arguments, *keywords.values()]
                before = fresh_copy(given)
                try:
                    reply["value"] = encode(
                        call_by_hand(self.named(name), rebuilds, arguments, keywords)
                    )
                finally:
                    reply["changes"] = list(map(_change, given, before))
            except BaseException as error:  # sys.exit() in an answer is one more wrong answer
                reply["error"] = _describe(error)
        return reply | {"printed": "".join(output.get("text", "") for output in outputs)}

    def named(self, name: str) -> Any:
        if name not in self.shell.user_ns:
            raise NameError(f"{name} is not defined. Does its cell run without an error?")
        return self.shell.user_ns[name]

    def unpack(self, packed: bytes) -> Any:
        student = self

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, reference: Any) -> Any:
                name, number = reference
                return student.named(name) if number is None else student.judges(name, number)

        return Unpacker(io.BytesIO(packed)).load()

    def judges(self, name: str, number: int) -> Callable[..., Any]:
        """Stands for a function that a test passed in, which stays in the judge."""

        def function(*arguments: Any, **keywords: Any) -> Any:
            with self.one_at_a_time:
                self.send({"callback": number, "value": encode((arguments, keywords))})
                return self.serve()

        function.__name__ = name
        return function


def _change(after: Any, before: Any) -> Any:
    if isinstance(after, np.random.Generator):
        return encode(after.bit_generator.state)
    if isinstance(after, np.random.RandomState):
        return encode(after.get_state())
    return None if unchanged(after, before) else encode(after)


def _describe(error: BaseException) -> list[str]:
    return [type(error).__name__, str(error)[:2000], *origin(error)]
