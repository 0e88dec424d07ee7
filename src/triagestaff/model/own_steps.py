"""The preprocessors and hooks that an instructor has added to nbgrader's `Autograde`."""

import contextlib
import json
import logging
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from nbformat import NotebookNode
from traitlets.config import Config
from traitlets.utils.importstring import import_item

from .errors import CourseError
from .files import digest, file_digest
from .settings import configured, course_root, importing_from

LISTS = "sanitize_preprocessors", "autograde_preprocessors"
# The engine, or whoever stores its result, does the work of these.
REPLACED = """ClearOutput DeduplicateIds OverwriteKernelspec OverwriteCells CheckCellMetadata
    Execute ClearMetadataPreprocessor LimitOutput SaveAutoGrades AssignLatePenalties""".split()
_one_at_a_time = threading.RLock()  # They were written for nbgrader, which has one thread.


class StepFailed(Exception):
    """The instructor's own code raised an error."""


@dataclass
class OwnSteps:
    before: list[Any] = field(default_factory=list)  # the notebook runs
    after: list[Any] = field(default_factory=list)  # it has run, and before it is scored
    stored: list[Any] = field(default_factory=list)  # once its marks are in the gradebook

    @classmethod
    def of(cls, config: Config) -> Self:
        found = cls()
        if not config.Autograde.keys() & set(LISTS) and not config.IgnorePattern.get("enabled"):
            return found
        from nbgrader.converters import Autograde  # slow to load
        from nbgrader.preprocessors import Execute, IgnorePattern, SaveAutoGrades

        defaults = {name: Autograde.class_traits()[name].default() for name in LISTS}
        listed = (
            s for name in LISTS for s in configured(config, "Autograde", name, defaults[name])
        )
        stage = found.before
        for step in (_imported(each, config) for each in listed):
            kind = step if isinstance(step, type) else type(step)
            stage = found.stored if issubclass(kind, SaveAutoGrades) else stage
            stock = kind.__module__.startswith(("nbgrader.", "nbconvert."))
            if any(base.__name__ == "ExecutePreprocessor" for base in kind.__mro__):
                if not stock or not issubclass(kind, Execute):
                    raise CourseError(
                        f"c.Autograde's preprocessor {kind.__name__} would run students' code "
                        "unconfined. Put nbgrader.preprocessors.Execute in its place."
                    )
                stage = found.after
            idle = step is IgnorePattern and not config.IgnorePattern.get("enabled")
            # nbgrader's own commands read the settings twice, and so `append` each step twice.
            again = name_of(step) != "<lambda>" and name_of(step) in map(name_of, stage)
            if not (stock and kind.__name__ in REPLACED) and not idle and not again:
                stage.append(step)
        return found

    @property
    def all(self) -> list[Any]:
        return [*self.before, *self.after, *self.stored]

    def digest(self, config: Config) -> str:
        """Of their names, their settings and the files that define them."""
        stages = self.before, self.after, self.stored
        return digest([[_described(step, config) for step in stage] for stage in stages])


def name_of(step: Any) -> str:
    return str(getattr(step, "__name__", type(step).__name__))


def _described(step: Any, config: Config) -> tuple[str, str, list[str]]:
    kind = step if isinstance(step, type) else type(step)
    functions = (each for each in (step, *vars(kind).values()) if hasattr(each, "__code__"))
    files = sorted({Path(each.__code__.co_filename) for each in functions})
    settings = json.dumps(config.get(name_of(step), {}), default=name_of, sort_keys=True)
    return name_of(step), settings, [file_digest(path) for path in files if path.is_file()]


def _imported(named: Any, config: Config) -> Any:
    try:
        with importing_from(course_root(config)):
            return import_item(named) if isinstance(named, str) else named
    except Exception as error:  # the instructor's own code
        raise CourseError(f"nbgrader_config.py: {named} cannot be loaded. {error!r}") from error


def run_steps(
    steps: Sequence[Any],
    config: Config,
    notebook: NotebookNode,
    folder: Path,
    about: dict[str, str],
) -> NotebookNode:
    """`about` has the names of the assignment, the notebook and the student."""
    root, log = course_root(config), logging.Logger("quiet", logging.ERROR)
    database = configured(config, "CourseDirectory", "db_url", f"sqlite:///{root}/gradebook.db")
    resources = {
        "nbgrader": about | {"db_url": database},
        "metadata": {"name": about["notebook"], "path": str(folder)},
        "unique_key": about["notebook"],
    }
    for step in steps:
        with _as_under_nbgrader(step, config):
            made = step(config=config, log=log) if isinstance(step, type) else step
            notebook, resources = made(notebook, resources)
    return notebook


def hook_of(name: str, config: Config) -> Any:
    return config.Autograde.get(name) or config.BaseConverter.get(name)


def run_hook(name: str, config: Config, assignment: str, student: str, folder: Path) -> None:
    """With the notebooks in the student's folder."""
    if hook := hook_of(name, config):
        with _as_under_nbgrader(hook := _imported(hook, config), config):
            notebooks = sorted(map(str, folder.glob("*.ipynb")))
            hook(assignment=assignment, student=student, notebooks=notebooks)


@contextlib.contextmanager
def _as_under_nbgrader(step: Any, config: Config) -> Any:
    root = course_root(config)
    try:
        with _one_at_a_time, importing_from(root), contextlib.chdir(root):
            yield
    except Exception as error:
        raise StepFailed(f"Your own {name_of(step)} failed with {error!r}.") from error
