"""What a mark depends on. A hint or a lesson's wording is no part of it."""

import platform
import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from .assignment import MISTAKES_FILE, Assignment
from .cells import cell_id
from .files import digest, file_digest, package_files, read_tree
from .guide import EXERCISES_FILE
from .limits import LIMITS_FILE
from .packages import PACKAGES

GRADER = ("model", "sandbox", "engine")
# Whatever a notebook imports, these run it or lie beneath what it imports.
ALWAYS = ("IPython", "labcheck", "numpy", "pandas", "scipy")
DOCUMENTS = (".md", ".pdf", ".html", ".png", ".jpg", ".jpeg", ".gif", ".svg")


def tests_digest(assignment: Assignment) -> str:
    text = "\n".join(code.source for code in assignment.code)
    files = {
        name: file_digest(assignment.folder / name)
        for name in assignment.files
        if name not in (EXERCISES_FILE, MISTAKES_FILE, LIMITS_FILE)
        # A picture or a handout is part of the lesson, unless some code reads files of its kind.
        if (suffix := Path(name).suffix.lower()) not in DOCUMENTS or suffix in text
    }
    points = [(name, float(most)) for name, most in assignment.points.items()]
    released = [name for name in assignment.released_files if name in files]
    if not assignment.has_setup:  # Its tests may read any of its text, a docstring's too.
        cells = (cell for cell in assignment.cells if cell.cell_type == "code")
        code = [
            (cell_id(c), c.source, "skip-execution" in c.metadata.get("tags", [])) for c in cells
        ]
        own = assignment.own_steps.digest(assignment.config), assignment.files_to_edit
        return digest(code, points, files, released, list(assignment.notebooks), own)
    meanings = [
        (
            cell.id if cell.kind != "provided" else "",
            cell.code.without_wording(cell.kind == "provided"),
        )
        for cell in assignment.code_cells
    ]
    return digest(meanings, points, files, released, assignment.rebuilds)


def grader_digest(assignment: Assignment) -> str:
    return digest(_grader_code(), sorted(assignment.limits.values().items()))


@cache
def _grader_code() -> str:
    package = Path(__file__).parents[1]
    return digest([read_tree(package / part) for part in GRADER], platform.python_version())


def libraries(modules: Iterable[str]) -> dict[str, str]:
    """The version of each library that these modules belong to, or "" if it is not installed."""
    names = {module.partition(".")[0] for module in modules}.union(ALWAYS)
    return {name: _version(name) for name in sorted(names - sys.stdlib_module_names)}


@cache
def _version(module: str) -> str:
    if module in PACKAGES:
        return digest(package_files(module))
    try:
        return metadata.version({"sklearn": "scikit-learn"}.get(module, module))
    except metadata.PackageNotFoundError:
        spec = (
            getattr(sys.modules[module], "__spec__", None)
            if module in sys.modules
            else find_spec(module)
        )
        if module == "__main__" or not spec or not spec.origin:
            return ""
        return " ".join(map(metadata.version, _distributions().get(module, []))) or "installed"


_distributions = cache(metadata.packages_distributions)
