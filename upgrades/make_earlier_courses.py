"""The recipe for earlier-courses.json.xz: what `course new` copied before it kept a record.

In a clone with its history: python upgrades/make_earlier_courses.py
"""

import io
import json
import lzma
import subprocess
import tarfile
from pathlib import Path

from triagestaff.model.template import CONFIG_FILE, EARLIER_COURSES, Record

FIRST, LAST = "520ce90", "700d48e"
COPIED = ["source", "docs", CONFIG_FILE]


def git(*arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], capture_output=True, check=True).stdout


def record_at(commit: str) -> Record:
    with tarfile.open(fileobj=io.BytesIO(git("archive", commit, *COPIED))) as archive:
        files = {m.name: archive.extractfile(m).read() for m in archive if m.isfile()}
    return Record.of({path: content for path, content in files.items() if "/." not in path})


commits = [FIRST, *git("rev-list", "--reverse", f"{FIRST}..{LAST}", "--", *COPIED).decode().split()]
records = [record_at(commit) for commit in commits]
stored = {
    "versions": [record.digests for record in records],
    "texts": {digest: text for record in records for digest, text in record.texts.items()},
}
Path(EARLIER_COURSES).write_bytes(lzma.compress(json.dumps(stored).encode()))
