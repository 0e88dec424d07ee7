"""Confine the calling process by this system's means. The probe shows whether that held."""

import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import psutil

from ..model.files import MB
from ..model.limits import Limits
from . import linux, seatbelt


def confine(scratch: Path, hidden: tuple[Path, ...], limits: Limits) -> list[str]:
    """From here on, it can change nothing outside `scratch`. Returns the names of the means."""
    limit_resources(limits)
    if not limits.sandbox:
        return []
    readable = readable_paths(hidden, tuple(limits.readable))
    if sys.platform == "darwin":
        return seatbelt.confine(scratch, readable)
    return linux.confine(scratch, readable, limits) if sys.platform == "linux" else []


@cache
def readable_paths(hidden: tuple[Path, ...], allowed: tuple[str, ...]) -> list[Path]:
    """Python, its libraries, the system's and what the course allows, less anything hidden."""
    secret = {path.resolve() for path in hidden}
    system = seatbelt.SYSTEM if sys.platform == "darwin" else linux.SYSTEM
    prefixes = [
        os.path.join(prefix, part)
        for prefix in {sys.prefix, sys.base_prefix}
        for part in ("lib", "bin", "pyvenv.cfg")
    ]

    def without_secrets(path: Path) -> Iterator[Path]:
        if path in secret or not path.exists():
            return
        if any(path in each.parents for each in secret):
            for child in path.iterdir():
                if not child.is_symlink():
                    yield from without_secrets(child)
        else:
            yield path

    wanted = {Path(path).resolve() for path in (*system, *prefixes, *sys.path, *allowed) if path}
    return sorted({each for path in wanted for each in without_secrets(path)})


def limit_resources(limits: Limits) -> None:
    import resource  # which Windows lacks, where the commands that run no code still work

    wanted = {
        resource.RLIMIT_CPU: int(limits.total_cpu_seconds + 2 * limits.cpu_seconds) + 1,
        resource.RLIMIT_FSIZE: int(max(limits.scratch_mb, limits.submission_mb) * MB),
        resource.RLIMIT_NOFILE: 256,
        resource.RLIMIT_CORE: 0,
    }
    if sys.platform == "linux":  # Elsewhere the watchdog looks after memory.
        in_use = psutil.Process().memory_info().vms
        wanted[resource.RLIMIT_AS] = in_use + int(limits.memory_mb * MB)
    for kind, most in wanted.items():
        ceiling = resource.getrlimit(kind)[1]
        most = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
        resource.setrlimit(kind, (most, most))
