"""The warm parent of judges and students. It never holds a test, a solution or a submission.

Run as `server FD` it forks on request. Run as `judge FD` or `student FD` it is that.
"""

import contextlib
import gc
import json
import os
import select
import shutil
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from ..startup import USUAL_COLLECTION
from . import linux
from .channel import Channel
from .confine import readable_paths
from .launcher import Launcher
from .shell import Shell, start_shell
from .student import Student
from .warm_up import warm_up

ServeJudge = Callable[[Channel, Shell, Launcher], None]


@dataclass
class Server:
    serve_judge: ServeJudge
    shell: Shell
    launcher: Launcher  # for judges

    def serve_as(self, role: str, connection: socket.socket) -> None:
        channel = Channel(connection)
        with contextlib.suppress(EOFError, ConnectionError):
            channel.send(str(os.getpid()).encode())
            if role == "judge":
                self.serve_judge(channel, self.shell, self.launcher)
                return
            if self.launcher.server:
                self.launcher.server.close()
            nothing = os.open(os.devnull, os.O_RDWR)
            for stream in (0, 1, 2):
                os.dup2(nothing, stream)
            gc.set_threshold(*USUAL_COLLECTION)
            Student(channel, self.shell).serve()

    def fork_on_request(self, requests: socket.socket) -> None:
        linux.landlock_version(), linux.seccomp()
        linux.libc().prctl(linux.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        self.launcher.server, from_judges = socket.socketpair(type=socket.SOCK_SEQPACKET)
        sources: list[Any] = [sys.stdin, requests, from_judges]
        while sys.stdin not in (ready := select.select(sources, [], [])[0]):
            message, descriptors, _, _ = socket.recv_fds(ready[0], 2**17, 1)
            if not message:
                return
            if not descriptors:
                self.prepare(*json.loads(message))
                continue
            with socket.socket(fileno=descriptors[0]) as connection:
                if os.fork() == 0:
                    try:
                        os.setsid()
                        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                        requests.close()
                        from_judges.close()
                        self.serve_as(message.decode(), connection)
                    except BaseException:
                        traceback.print_exc()
                    finally:
                        os._exit(0)

    def prepare(self, hidden: list[str] | None, modules: list[str]) -> None:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # An import may run a program, and wait.
        warm_up(self.shell, modules)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        if hidden is not None:
            readable_paths(tuple(map(Path, hidden)), ())  # It is kept, for the children.
        gc.freeze()  # so that a child's collections do not copy the parent's pages


def end_all_descendants() -> None:
    for _ in range(100):  # Those that are still forking take another round.
        if not (descendants := psutil.Process().children(recursive=True)):
            return
        for process in descendants:
            with contextlib.suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(descendants, timeout=0.05)


def main(program: str, serve_judge: ServeJudge, role: str, descriptor: str) -> None:
    connection, scratch = socket.socket(fileno=int(descriptor)), Path.cwd()
    server = Server(serve_judge, start_shell(), Launcher(program, scratch))
    if role != "server":
        server.serve_as(role, connection)
        return
    try:
        server.fork_on_request(connection)
    finally:
        end_all_descendants()
        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)  # Taking the libraries down again would only keep the instructor waiting.
