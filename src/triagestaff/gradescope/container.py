"""What Gradescope's container allows, and closing its folders to the student's code."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

from ..model.files import MB
from ..sandbox.linux import seccomp
from ..sandbox.watchdog import GraderFault

FIRST_USER = 20_000  # Each of the student's processes gets a user id of its own, from here up.
OWN_MEMORY_MB = 400  # for the runner, the fork server and the judge


def close_folders(root: Path) -> list[Path]:
    """Returns what was closed."""
    if os.geteuid() != 0 or not seccomp():
        raise GraderFault(
            "Students' code is never run unconfined, and that needs root and libseccomp."
        )
    names = "source", "results", "submission", "submission_metadata.json"
    for path in (closed := [root / name for name in names if (root / name).exists()]):
        os.chown(path, 0, 0)
        path.chmod(0o700)
    for path in (root, root / "run_autograder"):
        if path.exists():
            path.chmod(path.stat().st_mode & ~0o022)
    return closed


def memory_for_student() -> float:
    """In MB. Past the container's limit, the whole run would be killed without a word."""
    limits = [psutil.virtual_memory().total]
    own = dict(line.split(":")[1:3] for line in Path("/proc/self/cgroup").read_text().splitlines())
    for name in (
        "memory.max",
        f"{own.get('', '')}/memory.max",
        "memory/memory.limit_in_bytes",
        f"memory/{own.get('memory', '')}/memory.limit_in_bytes",
    ):
        with suppress(OSError, ValueError):
            limits.append(int(Path(f"/sys/fs/cgroup/{name}").read_text()))
    return max(100, int(min(limits) / MB) - OWN_MEMORY_MB)
