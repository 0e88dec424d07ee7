"""macOS's means of confining the calling process. It follows Apple's interface, and was not run."""

import ctypes
import json
import sys
from collections.abc import Iterable
from pathlib import Path

# Not all of /System, which has every user's files under Volumes/Data.
SYSTEM = [
    *("/usr", "/bin", "/System/Library", "/System/Volumes/Preboot/Cryptexes", "/Library/Fonts"),
    *("/opt/homebrew/Cellar", "/private/var/db/timezone", "/private/var/db/dyld"),
    *("/private/var/select", "/dev/urandom", "/dev/zero"),
    *(f"{sys.base_prefix}/{part}" for part in ("Python", "Resources")),  # of a framework build
]
# Not every sysctl, since one of them gives another process's environment.
RULES = """(version 1)
(deny default)
(allow process-fork process-exec)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read
    (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
    (sysctl-name "kern.argmax" "kern.hostname" "kern.maxfilesperproc" "kern.version")
    (sysctl-name "kern.usrstack64" "kern.secure_kernel" "sysctl.proc_cputype"))
(allow ipc-posix-sem)
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read-metadata)
(allow file-read-data (literal "/"))
(allow file-read* file-write-data (literal "/dev/null"))
"""


def profile(scratch: Path, readable: Iterable[Path]) -> str:
    """One rule for each path, because a rule with no path would allow them all."""

    def below(path: Path) -> str:
        return f"(subpath {json.dumps(str(path.resolve()), ensure_ascii=False)})"

    reading = (f"(allow file-read* file-map-executable {below(p)})\n" for p in (*readable, scratch))
    return f"{RULES}{''.join(reading)}(allow file-write* {below(scratch)})\n"


def confine(scratch: Path, readable: list[Path]) -> list[str]:
    system, problem = ctypes.CDLL(None), ctypes.c_char_p()
    rules = profile(scratch, readable).encode()
    if system.sandbox_init(rules, ctypes.c_uint64(0), ctypes.byref(problem)):
        raise OSError(f"Seatbelt refused its rules: {(problem.value or b'').decode()}")
    return ["Seatbelt"]
