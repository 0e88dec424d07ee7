"""What this machine's kernel offers, and a way to make the grader find less."""

import errno
import os
import sys

import pytest

from triagestaff.sandbox import linux

LANDLOCK = linux.landlock_version() if sys.platform == "linux" else 0
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux is asked for Landlock")
needs_confinement = pytest.mark.skipif(
    not LANDLOCK or not linux.seccomp(), reason="needs Linux with Landlock and libseccomp"
)


def with_landlock(folder, version):
    """The environment of a command that finds this earlier version of Landlock."""
    return _answering(folder, f"return {version}")


def without_landlock(folder, error=errno.ENOSYS):
    """The environment of a command whose question about Landlock meets that error."""
    return _answering(folder, f"raise landlockpy.LandlockError({error}, {os.strerror(error)!r})")


def _answering(folder, statement):
    folder.mkdir(exist_ok=True)
    if sys.platform == "linux":
        (folder / "sitecustomize.py").write_text(
            f"import landlockpy\ndef probe(): {statement}\n"
            "landlockpy._syscall.abi_version = probe\n"
        )
    return {"PYTHONPATH": str(folder)}
