"""Whole messages over a socket."""

import contextlib
import socket
from collections.abc import Callable

PATIENCE = 0.1


class TooLarge(Exception):
    pass


class Channel:
    """With `watch`, that function is called between all the steps of a slow transfer."""

    def __init__(self, connection: socket.socket, watch: Callable[[], None] | None = None) -> None:
        self.connection = connection
        self.watch = watch or (lambda: None)
        connection.settimeout(PATIENCE if watch else None)

    def send(self, message: bytes) -> None:
        rest = memoryview(len(message).to_bytes(8) + message)
        while rest:
            self.watch()
            with contextlib.suppress(TimeoutError):
                rest = rest[self.connection.send(rest) :]

    def receive(self, largest: int = 2**40) -> bytes:
        size = int.from_bytes(self._exactly(8))
        if size > largest:
            raise TooLarge
        return self._exactly(size)

    def _exactly(self, size: int) -> bytes:
        message = bytearray()
        while len(message) < size:
            self.watch()
            with contextlib.suppress(TimeoutError):
                part = self.connection.recv(min(size - len(message), 2**20))
                if not part:
                    raise EOFError
                message += part
        return bytes(message)
