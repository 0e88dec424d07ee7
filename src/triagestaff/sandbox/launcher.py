"""Start judges and student processes: from a warm fork server on Linux, and afresh elsewhere."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .channel import Channel

FORK_SERVER = [sys.executable, "-P", "-m", "triagestaff.sandbox.forkserver"]
# The rest of the instructor's environment may hold passwords.
PASSED_ON = """HOME USERPROFILE SYSTEMROOT XDG_CACHE_HOME MPLCONFIGDIR LD_LIBRARY_PATH PYTHONPATH
    PYTHONDONTWRITEBYTECODE OPENBLAS_CORETYPE""".split()
# A process with BLAS or OpenMP threads can neither enter a namespace nor fork safely.
ONE_THREAD = [
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
]


def bare_environment(scratch: Path) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in PASSED_ON if name in os.environ},
        **dict.fromkeys(ONE_THREAD, "1"),
        "PATH": os.defpath,
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",  # The order of a set must not change a mark from run to run.
        "JOBLIB_MULTIPROCESSING": "0",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "IPYTHONDIR": str(scratch),
        "NBGRADER_EXECUTION": "autograde",
    }


@dataclass
class Launcher:
    scratch: Path
    forkserver: socket.socket | None = None
    prepared: bool = False

    def prepare(self, hidden: Sequence[Path], sandbox: bool) -> None:
        """Say what students must not read. The forkserver forks nothing before it knows."""
        if not sandbox:
            self.forkserver = None
        if self.forkserver and not self.prepared:
            self.forkserver.send(json.dumps(list(map(str, hidden))).encode())
            self.prepared = True

    def start(self, role: str) -> tuple[socket.socket, int]:
        """A connection to a new "judge" or "student", and the id of its process group."""
        ours, theirs = socket.socketpair()
        with theirs:
            if self.forkserver:
                socket.send_fds(self.forkserver, [role.encode()], [theirs.fileno()])
            else:
                self._start_afresh(role, theirs)
        return ours, int(Channel(ours).receive())

    def _start_afresh(self, role: str, connection: socket.socket) -> None:
        process = subprocess.Popen(
            [*FORK_SERVER, role, str(connection.fileno())],
            cwd=self.scratch,
            env=bare_environment(self.scratch),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=[] if sys.platform == "win32" else [connection.fileno()],
            start_new_session=True,
        )
        assert process.stdin
        with process.stdin:
            if sys.platform == "win32":
                process.stdin.write(connection.share(process.pid))


@contextmanager
def launching() -> Iterator[Launcher]:
    """A launcher that warms up while the caller goes on. Its processes end with the block."""
    scratch = Path(tempfile.mkdtemp(prefix="course-"))
    try:
        if sys.platform != "linux":
            yield Launcher(scratch)
            return
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        # The forkserver cleans up when its stdin closes, which even our being killed brings about.
        with (
            subprocess.Popen(
                [*FORK_SERVER, "forkserver", str(theirs.fileno())],
                cwd=scratch,
                env=bare_environment(scratch),
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            ) as forkserver,
            ours,
        ):
            theirs.close()
            launcher = Launcher(scratch, ours)
            try:
                yield launcher
            finally:
                if not launcher.prepared:
                    forkserver.kill()  # It has no children, so do not wait for it to warm up.
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
