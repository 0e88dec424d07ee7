"""Linux's means of confining the calling process. Each is used if this kernel offers it."""

import contextlib
import ctypes
import errno
import os
import signal
import socket
import sys
from functools import cache
from pathlib import Path
from typing import Any

import psutil

import labcheck

from ..model.limits import Limits

SYSTEM = [
    *("/usr", "/lib", "/lib64", "/bin", "/etc/ld.so.cache", "/etc/localtime", "/etc/fonts"),
    *("/dev/urandom", "/dev/zero", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
    "/sys/fs/cgroup",
]
# Landlock does not govern a file's mode, owner, times or attributes. A new session would escape
# the kill of the process group. Copying files and starting programs ask for these in passing,
# so they do nothing and report success.
IGNORED_CALLS = """chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat
    futimesat setsid setpgid""".split()
REFUSED_CALLS = """socket connect bind io_uring_setup setxattr lsetxattr fsetxattr removexattr
    lremovexattr fremovexattr truncate ptrace process_vm_readv process_vm_writev pidfd_getfd
    pidfd_send_signal tkill memfd_create shmget shmat shmctl msgget msgsnd msgrcv msgctl semget
    semop semtimedop semctl mq_open mq_unlink add_key keyctl request_key setpriority ioprio_set
    sched_setscheduler sched_setparam sched_setattr unshare setns mount umount2 fallocate flock
    inotify_init inotify_init1 fanotify_init""".split()
# By number, which is the same on every processor, since libseccomp may be older than they are:
# fchmodat2, setxattrat, removexattrat, file_setattr.
NEWER_REFUSED_CALLS = [452, 463, 466, 469]
OPENAT2 = 437
# FS_IOC_SETFLAGS and FS_IOC_FSSETXATTR (chattr); FIOSETOWN and SIOCSPGRP (signals by proxy).
REFUSED_IOCTLS = [0x40086602, 0x401C5820, 0x8901, 0x8902]
NEW_NAMESPACES = 0x10000000 | 0x40000000 | 0x08000000 | 0x00020000  # user, network, IPC, mount
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 1, 36, 38
USERS = 40_000  # A container may have only 65,536 ids.
TRUNCATE_ABI, SIGNAL_SCOPE_ABI = 3, 6


@cache
def libc() -> Any:
    return ctypes.CDLL(None, use_errno=True)


@cache
def seccomp() -> Any:
    """The pyseccomp module, or None where the system has no libseccomp."""
    try:
        import pyseccomp
    except (RuntimeError, OSError):
        return None
    return pyseccomp


@cache
def landlock_version() -> int:
    """0 where there is none, or where a container's own filter refuses the question."""
    import landlockpy

    try:
        return int(landlockpy.abi_version())
    except OSError:
        return 0


def confine(scratch: Path, readable: list[Path], limits: Limits) -> list[str]:
    """Returns the names of the means that this kernel had."""
    abi = landlock_version()  # before any unshare
    other_user = limits.first_user and _own_user(scratch, limits.first_user)
    namespaces = not other_user and _enter_namespaces()
    private_shm = namespaces and libc().mount(b"shm", b"/dev/shm", b"tmpfs", 0, b"size=64m") == 0
    libc().prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    if abi:
        _restrict_files(readable, [scratch, *([Path("/dev/shm")] if private_shm else [])])
    if other_user:
        _become(other_user, limits)
    libc().prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)  # A change of user clears it.
    _drop_capabilities()
    filtered = seccomp() is not None and _filter_calls(abi)
    if other_user and not filtered:
        raise OSError("seccomp cannot be used here, and the code is not run without it")
    means = {
        "Landlock": abi,
        "seccomp": filtered,
        "namespaces": namespaces,
        "a user of its own": other_user,
    }
    return [name for name, held in means.items() if held]


def _own_user(scratch: Path, first: int) -> int:
    """The id of a user who owns the folder, and nothing else."""
    # Once a student's code has had the folder, a link in it could lead a change of owner anywhere.
    if (user := scratch.stat().st_uid) == os.geteuid():
        user = first + os.getpid() % USERS
        scratch.parent.chmod(0o711)
        for path in [scratch, *scratch.rglob("*")]:
            os.chown(path, user, user)
    with contextlib.suppress(OSError):  # If memory runs out, this process should be the one to go.
        Path("/proc/self/oom_score_adj").write_text("1000")
    return user


def _become(user: int, limits: Limits) -> None:
    import resource

    resource.setrlimit(resource.RLIMIT_NPROC, (4 * limits.processes + 64,) * 2)  # threads too
    os.setgroups([])
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)
    for library in (os, psutil, labcheck):  # or an import would fail, and cost the student points
        if not os.access(library.__file__ or "", os.R_OK):
            raise OSError(f"other users cannot read {library.__file__}")


def _enter_namespaces() -> bool:
    user, group = os.geteuid(), os.getegid()
    if libc().unshare(NEW_NAMESPACES):
        return False
    # Ubuntu 24.04 lets the call succeed, and then refuses everything that would make use of it.
    with contextlib.suppress(OSError):
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    return True


def _drop_capabilities() -> None:
    version_3 = (ctypes.c_uint32 * 2)(0x20080522, 0)
    if libc().capset(version_3, (ctypes.c_uint32 * 6)()):
        raise OSError(ctypes.get_errno(), "capabilities could not be dropped")


def _restrict_files(readable: list[Path], writable: list[Path]) -> None:
    from landlockpy import AccessFS, Ruleset, Scope

    read_file = AccessFS.READ_FILE | AccessFS.EXECUTE
    write = (
        AccessFS.WRITE_FILE
        | AccessFS.TRUNCATE
        | AccessFS.REFER
        | AccessFS.MAKE_REG
        | AccessFS.MAKE_DIR
        | AccessFS.MAKE_SYM
        | AccessFS.REMOVE_FILE
        | AccessFS.REMOVE_DIR
    )
    with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as rules:
        for path in [*readable, Path("/proc/self").resolve()]:
            rules.allow_path(path, read_file | AccessFS.READ_DIR if path.is_dir() else read_file)
        for entry in filter(os.path.isdir, sys.path):  # An import lists these.
            rules.allow_path(entry, AccessFS.READ_DIR)
        for path in writable:
            rules.allow_path(path, read_file | AccessFS.READ_DIR | write)
        rules.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
        rules.restrict()


def _filter_calls(abi: int) -> bool:
    sc = seccomp()
    calls, refuse = sc.SyscallFilter(sc.ALLOW), sc.ERRNO(errno.EPERM)

    def low_half(argument: int, value: int) -> Any:
        return sc.Arg(argument, sc.MASKED_EQ, 0xFFFFFFFF, value)

    for name in IGNORED_CALLS:
        calls.add_rule(sc.ERRNO(0), name)
    for call in [*REFUSED_CALLS, *NEWER_REFUSED_CALLS]:
        calls.add_rule(refuse, call)
    for request in REFUSED_IOCTLS:
        calls.add_rule(refuse, "ioctl", low_half(1, request))
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):  # These can write to any named socket.
        calls.add_rule(refuse, "socketpair", sc.Arg(1, sc.MASKED_EQ, 0xF, kind))
    for name in ("prlimit64", "sched_setaffinity"):
        calls.add_rule(refuse, name, sc.Arg(0, sc.NE, 0))
    if 0 < abi < TRUNCATE_ABI:
        # Landlock then stops only those ways of emptying a file that open it for writing.
        for name, flags in {"open": 1, "openat": 2}.items():
            for mode in (os.O_RDONLY, os.O_ACCMODE):
                emptying = sc.Arg(flags, sc.MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, mode | os.O_TRUNC)
                calls.add_rule(refuse, name, emptying)
        calls.add_rule(sc.ERRNO(errno.ENOSYS), OPENAT2)  # A filter cannot see its flags.
    if abi < SIGNAL_SCOPE_ABI:
        for name in ("kill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"):
            calls.add_rule(refuse, name, sc.Arg(0, sc.NE, os.getpid()))
        for set_owner in (8, 15):  # F_SETOWN and F_SETOWN_EX
            calls.add_rule(refuse, "fcntl", low_half(1, set_owner))
    try:
        calls.load()
    except OSError:
        return False
    return True
