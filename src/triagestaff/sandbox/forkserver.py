"""The warm parent of judges and students. It never holds a test, a solution or a submission.

Run as `forkserver FD` it forks on request. Run as `judge FD` or `student FD` it is that.
"""

import contextlib
import gc
import importlib
import json
import os
import select
import shutil
import signal
import socket
import sys
import traceback
from pathlib import Path
from typing import Any

import psutil

from .. import startup  # noqa: F401
from ..engine.judge import serve_judge
from . import confine
from .channel import Channel
from .launcher import Launcher
from .shell import Shell, start_shell
from .student import Student

# Whatever happens once here need not happen again in every process.
WARM_UP = """
import numpy as np, pandas as pd, scipy.special, scipy.stats, matplotlib.pyplot as plt
from sklearn import dummy, linear_model, metrics, model_selection, naive_bayes, neighbors
from sklearn import pipeline, preprocessing
import triagelab
X = np.arange(8.0).reshape(4, 2)
neighbors.KNeighborsClassifier(1, algorithm="brute").fit(X, [0, 0, 1, 1]).score(X, [0, 0, 1, 1])
triagelab.plots.lines([1, 2], {"a": [1, 2], "b": [2, 1]}, title="a", xlabel="b", ylabel="c")
table = triagelab.load_patients()
model_selection.train_test_split(table, table["level"], stratify=table["level"])
preprocessing.StandardScaler().fit_transform(table)
naive_bayes.GaussianNB().fit(table, table["level"]).score(table, table["level"])
np.percentile(X, 50), np.random.default_rng(0).choice(3, 2, p=[0.2, 0.3, 0.5])
table.head()
"""


def serve_role(
    role: str,
    connection: socket.socket,
    shell: Shell,
    launcher: Launcher,
    readable: list[Path] | None,
) -> None:
    channel = Channel(connection)
    channel.send(str(os.getpid()).encode())
    with contextlib.suppress(EOFError, ConnectionError):
        if role == "judge":
            serve_judge(channel, shell, launcher)
        else:
            if launcher.forkserver:
                launcher.forkserver.close()
            nothing = os.open(os.devnull, os.O_RDWR)
            for stream in (0, 1, 2):
                os.dup2(nothing, stream)
            Student(channel, shell, readable).serve()


def fork_on_request(requests: socket.socket, shell: Shell) -> None:
    _, error = shell.run(WARM_UP, 0)
    if error:
        raise error
    shell.run("[][0]", 0)  # The first traceback is slow as well.
    shell.reset(new_session=True)
    if not (hidden := requests.recv(2**20)):
        return
    readable = confine.readable_paths([*map(Path, json.loads(hidden)), Path.cwd()])
    importlib.import_module("landlockpy")
    confine.seccomp()
    confine.libc().prctl(confine.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    gc.freeze()  # so that a child's collections do not copy the parent's pages

    judges_ask, asked_by_judges = socket.socketpair(type=socket.SOCK_SEQPACKET)
    sources: list[Any] = [sys.stdin, requests, asked_by_judges]
    while sys.stdin not in (ready := select.select(sources, [], [])[0]):
        role, descriptors, _, _ = socket.recv_fds(ready[0], 16, 1)
        if not descriptors:
            return
        with socket.socket(fileno=descriptors[0]) as connection:
            if os.fork() == 0:
                try:
                    os.setsid()
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    requests.close()
                    asked_by_judges.close()
                    serve_role(
                        role.decode(), connection, shell, Launcher(Path.cwd(), judges_ask), readable
                    )
                except BaseException:
                    traceback.print_exc()
                finally:
                    os._exit(0)


def end_all_descendants() -> None:
    for _ in range(100):  # Those that are still forking take another round.
        if not (descendants := psutil.Process().children(recursive=True)):
            return
        for process in descendants:
            with contextlib.suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(descendants, timeout=0.05)


def main(role: str, descriptor: str) -> None:
    if sys.platform == "win32":
        connection = socket.fromshare(sys.stdin.buffer.read())
    else:
        connection = socket.socket(fileno=int(descriptor))
    if role != "forkserver":
        serve_role(role, connection, start_shell(), Launcher(Path.cwd()), None)
        return
    scratch = Path.cwd()
    try:
        fork_on_request(connection, start_shell())
    finally:
        end_all_descendants()
        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)  # Taking the libraries down again would only keep the instructor waiting.


if __name__ == "__main__":
    main(*sys.argv[1:])
