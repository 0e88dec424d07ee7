"""Run a function in a copy of this process, where it can neither hang nor disturb the notebook."""

import contextlib
import io
import json
import os
import select
import signal
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

SPARE_MEMORY = 2**28


def run_forked(function: Callable[[], Any], seconds: float) -> Any:
    """Its result, which is plain data. None if it fails or overruns, or on Windows."""
    if not hasattr(os, "fork"):
        return None
    reading, writing = os.pipe()
    with open(reading, "rb", buffering=0) as answer, open(writing, "wb", buffering=0) as pipe:
        try:
            with warnings.catch_warnings(action="ignore"):  # about threads, which it does not use
                child = os.fork()
        except OSError:
            return None
        if not child:
            try:
                _hold_back(seconds)
                pipe.write(json.dumps(function()).encode())
            finally:
                os._exit(0)
        pipe.close()
        try:
            ready = select.select([answer], [], [], seconds)[0]
            return json.loads(answer.read(4096) or "null") if ready else None
        finally:
            with contextlib.suppress(OSError):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _hold_back(seconds: float) -> None:
    import resource

    sys.stdout = sys.stderr = io.StringIO()
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(int(seconds) + 1)  # in case the kernel is shut down meanwhile
    with contextlib.suppress(OSError, ValueError):  # Only Linux has this.
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (in_use + SPARE_MEMORY,) * 2)
    # OpenMP would wait for threads that are gone. In grading it has none, and /proc is closed.
    if os.environ.get("OMP_NUM_THREADS") != "1" and (pools := sys.modules.get("threadpoolctl")):
        pools.threadpool_limits(1)
