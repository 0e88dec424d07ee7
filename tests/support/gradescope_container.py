"""Gradescope's folder layout, and its real `run_autograder` with Landlock off."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from landlock import without_landlock


def opened_to_others(scratch):
    """Commands for a private mount namespace, after which any user can read this Python."""
    needed = {Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix)}
    closed = {
        path: next(above for above in reversed(path.parents) if not above.stat().st_mode & 1)
        for path in needed
        if any(not above.stat().st_mode & 1 for above in path.parents)
    }
    held = {path: scratch / f"held-{i}" for i, path in enumerate(closed)}
    commands = [
        c for path, to in held.items() for c in (["mkdir", "-p", to], ["mount", "--bind", path, to])
    ]
    commands += [
        ["mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", top] for top in set(closed.values())
    ]
    commands += [
        c
        for path, to in held.items()
        for c in (["mkdir", "-p", path], ["mount", "--move", to, path])
    ]
    return [shlex.join(map(str, command)) for command in commands]


@dataclass
class Container:
    top: Path  # which any user can read, as they can / in a container
    previous: list = field(default_factory=list)

    @property
    def root(self):
        return self.top / "autograder"

    def unpack(self, autograder):
        shutil.rmtree(self.root, ignore_errors=True)
        zipfile.ZipFile(autograder).extractall(self.root / "source")
        shutil.copy(self.root / "source" / "run_autograder", self.root)
        (self.root / "run_autograder").chmod(0o755)
        shutil.copytree(self.root / "source" / "packages", self.top / "site", dirs_exist_ok=True)
        self.environment = without_landlock(self.top / "site")
        return self

    def upload(self, files, again=False):
        """Its results. With `again`, it follows the same student's earlier uploads."""
        self.previous = self.previous * again
        for name in ("submission", "results"):
            shutil.rmtree(self.root / name, ignore_errors=True)
            (self.root / name).mkdir()
        for name, content in files.items():
            (self.root / "submission" / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / "submission" / name).write_bytes(
                content.encode() if isinstance(content, str) else content
            )
        now = f"2027-02-01T16:{len(self.previous):02}:00.000000-05:00"
        about = {"created_at": now, "users": [], "previous_submissions": self.previous}
        (self.root / "submission_metadata.json").write_text(json.dumps(about))
        script = " && ".join([*opened_to_others(self.top), "exec ./run_autograder"])
        own = {"PATH": os.defpath, "HOME": str(self.top), "COURSE_PYTHON": sys.executable}
        done = subprocess.run(
            ["unshare", "--mount", "sh", "-c", script],
            cwd=self.root,
            env=own | self.environment,
            capture_output=True,
            text=True,
            timeout=500,
        )
        assert done.returncode == 0, done.stderr
        self.said = done.stdout + done.stderr
        results = json.loads((self.root / "results" / "results.json").read_text())
        score = sum(test["score"] for test in results.get("tests", []))
        self.previous = [each | {"results": {}} for each in self.previous]
        self.previous.append(
            {"submission_time": now, "score": score, "autograder_error": False, "results": results}
        )
        return results
