"""Pythons with other versions of the libraries than the pinned ones, and without this project.

Set COURSE_TEST_ENVIRONMENTS to a folder to keep them there between runs.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient

from scratch_course import REPOSITORY
from triagestaff.model.files import digest

KEPT_IN = "COURSE_TEST_ENVIRONMENTS"
PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["project"]
LIBRARIES = ("numpy", "pandas", "scipy", "matplotlib", "scikit-learn")


def lowest(requirement):
    return re.search(r">=([\d.]+)", requirement)[1]


OLDEST_PYTHON = lowest(PROJECT["requires-python"])
DEPENDENCIES = {re.match(r"[\w-]+", line)[0]: line for line in PROJECT["dependencies"]}
VERSIONS = {
    "colab": {
        "numpy": "2.1.3",
        "pandas": "2.2.3",
        "scipy": "1.16.3",
        "matplotlib": "3.10.0",
        "scikit-learn": "1.6.1",
        "ipython": "7.34.0",
        "ipykernel": "6.17.1",
    },
    "minimum": {name: lowest(DEPENDENCIES[name]) for name in LIBRARIES},
}


@dataclass
class Environment:
    folder: Path

    @property
    def python(self):
        return self.folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")

    def execute(self, notebook, folder, **variables):
        """Run all of a notebook in a kernel that starts in `folder`. Errors become outputs."""
        kernels = KernelSpecManager(kernel_dirs=[str(self.folder / "kernels")])
        manager = AsyncKernelManager(kernel_name="other", kernel_spec_manager=kernels)
        client = NotebookClient(notebook, manager, allow_errors=True, timeout=500)
        # What one kernel compiles, the next need not.
        compiled = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(self.folder / "pyc")}
        variables = _outside() | compiled | variables
        return client.execute(cwd=str(folder), env=variables, cleanup_kc=True)

    def build(self, python, requirements):
        _run(python, "-m", "venv", "--clear", "--without-pip", self.folder)
        # Most modules are never imported, so compiling them all would be wasted.
        options = ["--no-compile", "--only-binary", ":all:"]
        _run(
            sys.executable, "-m", "pip", "--python", self.python, "install", *options, *requirements
        )
        # ipykernel's own entry says "python", which Jupyter takes to mean the running one.
        command = [str(self.python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        entry = self.folder / "kernels" / "other" / "kernel.json"
        entry.parent.mkdir(parents=True)
        entry.write_text(json.dumps({"argv": command, "display_name": "other"}))


def _outside():
    """The variables of a process that is not to find this project or our choice of backend."""
    return {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "MPLBACKEND")}


def _run(*command):
    done = subprocess.run(command, env=_outside(), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def find_python(version):
    """The path of a Python of that version, or None."""
    if version == "{}.{}".format(*sys.version_info):
        return sys.executable
    for folder in os.get_exec_path():
        # A version manager puts commands on PATH that refuse to run.
        found = shutil.which(f"python{version}", path=folder)
        if found and subprocess.run([found, "-V"], capture_output=True).returncode == 0:
            return found
    return None


def _python_for(name):
    if name == "colab":
        return find_python("3.13") or sys.executable
    return find_python(OLDEST_PYTHON) or pytest.skip(
        f"The minimum versions need python{OLDEST_PYTHON} on PATH."
    )


@pytest.fixture(scope="session")
def environment(shared):
    """`environment("colab")` or `environment("minimum")`, built when first asked for."""
    top = Path(os.environ.get(KEPT_IN) or shared("environments", Path.mkdir)).resolve()
    top.mkdir(parents=True, exist_ok=True)

    def find(name):
        python = _python_for(name)
        pinned = [f"{library}=={version}" for library, version in VERSIONS[name].items()]
        requirements = [*pinned, "ipykernel"]
        found = Environment(top / f"{name}-{digest(os.path.realpath(python), requirements)}")
        with FileLock(f"{found.folder}.lock"):
            if not (found.folder / "done").exists():
                found.build(python, requirements)
                (found.folder / "done").touch()
        return found

    return find
