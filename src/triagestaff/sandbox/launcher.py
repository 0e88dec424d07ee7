"""Start judges and student processes: from a warm fork server on Linux, and afresh elsewhere."""

import json
import os
import select
import socket
import subprocess
import sys
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ..model.errors import CourseError
from .channel import Channel
from .scratch import command_scratch

# The rest of the instructor's environment may hold passwords.
PASSED_ON = """HOME XDG_CACHE_HOME MPLCONFIGDIR LD_LIBRARY_PATH PYTHONPATH
    PYTHONDONTWRITEBYTECODE OPENBLAS_CORETYPE""".split()
# A process with BLAS or OpenMP threads can neither enter a namespace nor fork safely.
ONE_THREAD = [
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
]
FORKS = sys.platform == "linux"  # On macOS, the system's libraries are not safe after a fork.


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def bare_environment(scratch: Path) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in PASSED_ON if name in os.environ},
        **dict.fromkeys(ONE_THREAD, "1"),
        "PATH": os.pathsep.join([os.path.dirname(sys.executable), "/usr/local/bin", os.defpath]),
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",  # The order of a set must not change a mark from run to run.
        "JOBLIB_MULTIPROCESSING": "0",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "IPYTHONDIR": str(scratch),
        "TMPDIR": str(scratch),
        "NBGRADER_EXECUTION": "autograde",
        # Otherwise glibc hands each large array back to the kernel, and asks for the next anew.
        "MALLOC_MMAP_THRESHOLD_": str(2**25),
        "MALLOC_TRIM_THRESHOLD_": str(2**26),
    }


@dataclass
class Launcher:
    program: str  # the module that calls `forkserver.main`
    scratch: Path
    server: socket.socket | None = None
    prepared: bytes = b""
    hidden: tuple[Path, ...] = ()  # from students' code
    shown: dict[str, list[str]] = field(default_factory=dict)  # by the probe
    probing: threading.Lock = field(default_factory=threading.Lock)

    def is_running(self) -> bool:
        """The server never writes, so its socket becomes readable only when it has ended."""
        return not self.server or not select.select([self.server], [], [], 0)[0]

    def preload(self, modules: Collection[str]) -> None:
        """Have the server import these while the caller is still getting ready."""
        if self.server and not self.prepared:
            self.server.send(json.dumps([None, sorted(modules)]).encode())

    def prepare(self, hidden: Sequence[Path], modules: Collection[str]) -> None:
        """Say what students must not read, and what to import for them."""
        self.hidden = (*hidden, self.scratch)
        message = json.dumps([list(map(str, self.hidden)), sorted(modules)]).encode()
        if self.server and message != self.prepared:
            self.server.send(message)
            self.prepared = message

    def start(self, role: str) -> tuple[socket.socket, int]:
        """A connection to a new "judge" or "student", and the id of its process group."""
        ours, theirs = socket.socketpair()
        with theirs:
            if self.server:
                socket.send_fds(self.server, [role.encode()], [theirs.fileno()])
            else:
                self.spawn(role, theirs)
        return ours, int(Channel(ours).receive())

    def spawn(self, role: str, connection: socket.socket) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [sys.executable, "-P", "-m", self.program, role, str(connection.fileno())],
            cwd=self.scratch,
            env=bare_environment(self.scratch),
            stdin=subprocess.PIPE if role == "server" else subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[connection.fileno()],
            start_new_session=True,
        )


@contextmanager
def new_launcher(program: str) -> Iterator[Launcher]:
    """A launcher that warms up while the caller goes on. Its processes end with the block."""
    if sys.platform == "win32":
        raise CourseError(
            "Building and grading do not work on Windows itself. Install WSL 2, and keep the "
            "course and its Python in your Linux home folder there. Students can stay on Windows."
        )
    with command_scratch() as scratch:
        launcher = Launcher(program, scratch)
        if not FORKS:
            yield launcher
            return
        launcher.server, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        # The server cleans up when its stdin closes, which even our being killed brings about.
        with launcher.spawn("server", theirs) as server, launcher.server:
            theirs.close()
            try:
                yield launcher
            finally:
                if not launcher.prepared:
                    server.kill()  # It has no children, so do not wait for it to warm up.
