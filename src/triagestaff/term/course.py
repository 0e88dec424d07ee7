"""A course folder, as its nbgrader_config.py describes it."""

import contextlib
import os
import platform
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import product
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Self, cast
from urllib.parse import quote

import nbformat
from filelock import BaseFileLock, FileLock, Timeout
from nbformat import NotebookNode
from nbformat.v4 import new_notebook
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import NullPool, create_engine, inspect, make_url
from traitlets.config import Config, PyFileConfigLoader

from ..engine.job import Options
from ..engine.submission import attempts_folder
from ..model.assignment import Assignment
from ..model.cells import with_keys
from ..model.errors import CourseError
from ..model.files import digest, write_whole
from ..model.limits import Limits
from ..model.settings import importing_from
from ..model.template import CONFIG_FILE, RECORD_FILE, template_folder
from .facts import Graded
from .ledger import FACTS
from .policy import POLICY_FILE, Policy
from .rules.records import Folder

# The methods that grade or build import what they need, which a command that only reads does not.
if TYPE_CHECKING:
    from nbgrader.api import Gradebook

    from ..engine.catalogue import Catalogue

SAMPLE_PREFIX = "sample-"
HANDOUTS, REPORTS = "handouts", "reports"
USUAL_EXCHANGE = "/usr/local/share/nbgrader/exchange"  # nbgrader's default


class NotInACourse(CourseError):
    pass


def real_class(students: Iterable[str]) -> list[str]:
    """The sample students count only while there is nobody else."""
    everyone = sorted(students)
    return [s for s in everyone if not s.startswith(SAMPLE_PREFIX)] or everyone


def _bring_home(stray: Path, own: Path) -> None:
    """nbgrader's own address for such a course leads to a file outside it."""
    if stray == own or not stray.is_file() or b"submitted_assignment" not in stray.read_bytes():
        return
    if not own.exists():
        write_whole(own, stray.read_bytes())
    elif stray.stat().st_mtime > own.stat().st_mtime:
        raise CourseError(
            f"Because of the ? or % in this course's path, nbgrader has also written a gradebook "
            f"to {stray}, and that is newer than {own}. If it has your marks, move it there. "
            "Otherwise move it away. `course upgrade --apply` keeps this from happening again."
        )


def _lies_in(path: Path, folder: Path) -> bool:
    """In any letter case, which some disks ignore."""
    return Path(str(path.resolve()).casefold()).is_relative_to(str(folder.resolve()).casefold())


@dataclass
class Course:
    directories: CourseDirectory
    config: Config

    def __post_init__(self) -> None:
        """nbgrader writes the folder's name into an address, in which `?` and `%` mean more."""
        path = self.root / "gradebook.db"
        if self.directories.db_url == f"sqlite:///{path}" and re.search("[?%]", str(path)):
            _bring_home(self.database, path)
            self.directories.db_url = f"sqlite:///{quote(str(path))}"
            self.config.CourseDirectory.db_url = self.directories.db_url

    @classmethod
    def find(cls, start: Path | None = None) -> Self:
        """The course that `start`, or else the working directory, lies in."""
        start = (start or Path.cwd()).resolve()
        for folder in (start, *start.parents):
            if (folder / CONFIG_FILE).is_file():
                with importing_from(folder):
                    config = PyFileConfigLoader(CONFIG_FILE, str(folder)).load_config()
                config.CourseDirectory.setdefault("root", str(folder))
                return cls(CourseDirectory(config=config), config)
        raise NotInACourse(f"{start} is not in a course: no {CONFIG_FILE} is in or above it.")

    @property
    def root(self) -> Path:
        return Path(self.directories.root)

    @property
    def workspace(self) -> Path:
        """Caches, locks and work in progress. It can be deleted while no command runs."""
        return self.root / ".course"

    def folder(self, step: str, assignment: str, student: str = ".") -> Path:
        """Where one of nbgrader's steps, such as "submitted", keeps an assignment."""
        return Path(self._place(step, assignment, student))

    def _place(self, step: str, assignment: str, student: str) -> str:
        directory = getattr(self.directories, f"{step}_directory")
        return str(self.directories.format_path(directory, student, assignment))

    def attempt_folder(self, assignment: str, attempt: Folder) -> Path:
        latest = self.folder("submitted", assignment, attempt.student)
        return latest if attempt.latest else attempts_folder(latest) / str(attempt.number)

    def result_folder(self, assignment: str, student: str, files: str) -> Path:
        """Of the attempt with that digest. The one that counts is copied to nbgrader's place."""
        return attempts_folder(self.folder("autograded", assignment, student)) / files

    def graded_folder(self, graded: Graded) -> Path:
        """What stock nbgrader graded is only in its own place."""
        own = self.result_folder(graded.assignment, graded.student, graded.files)
        return own if own.is_dir() else self.folder("autograded", graded.assignment, graded.student)

    def graded_notebook(self, assignment: Assignment, graded: Graded, name: str) -> NotebookNode:
        """With its cells under the names that the whole assignment has for them."""
        path = self.graded_folder(graded) / f"{name}.ipynb"
        notebook = nbformat.v4.reads(path.read_text("utf-8")) if path.exists() else new_notebook()
        return with_keys(notebook, assignment.keys_in(name))

    def graded_cells(self, assignment: Assignment, graded: Graded) -> list[NotebookNode]:
        notebooks = (self.graded_notebook(assignment, graded, n) for n in assignment.notebooks)
        return [cell for notebook in notebooks for cell in notebook.cells]

    def students(self, step: str, assignment: str) -> list[str]:
        """The students who have a folder for the assignment in that step."""
        top = self.root / getattr(self.directories, f"{step}_directory")
        names = sorted(os.listdir(top)) if top.is_dir() else []
        return [name for name in names if os.path.isdir(self._place(step, assignment, name))]

    @property
    def _sources(self) -> Path:
        """The real source/, also while a build works on a copy of one assignment."""
        return self.root / str(self.config.Course.get("sources", self.directories.source_directory))

    def assignment_names(self) -> list[str]:
        notebooks = self._sources.glob("[!.]*/[!.]*.ipynb")
        return sorted({notebook.parent.name for notebook in notebooks})

    def assignment(self, name: str) -> Assignment:
        name = Path(name).name  # A shell completes "02-knn" to "source/02-knn/".
        if name not in (names := self.assignment_names()):
            raise CourseError(
                f"There is no assignment {name!r}. The course has: {', '.join(names)}."
            )
        folder = self.folder("source", name)
        return Assignment(folder if folder.is_dir() else self._sources / name, self.config)

    def selected(self, students: list[str]) -> list[str]:
        """Those whom nbgrader's `--student` and `student_id_exclude` leave in."""
        wanted, excluded = (
            self.directories.student_id,
            self.directories.student_id_exclude.split(","),
        )
        return [
            s for s in students if (s == wanted or fnmatchcase(s, wanted)) and s not in excluded
        ]

    def traits_of(self) -> dict[str, list[str]]:
        found = {}
        for name in self.assignment_names():
            with contextlib.suppress(CourseError):  # One broken draft must not stop other grading.
                found[name] = sorted(self.assignment(name).traits)
        return found

    def policy(self, coming: Iterable[str] = ()) -> Policy:
        """It may also name the assignments that are `coming`, which source/ does not have yet."""
        return Policy.read(self.root / POLICY_FILE, [*self.assignment_names(), *coming])

    @cached_property
    def limits(self) -> Limits:
        return Limits.from_config(self.config)

    @cached_property
    def options(self) -> Options:
        return Options(self.secrets(), self.traits_of())

    def catalogue(self, assignment: Assignment, only: Collection[str] | None = None) -> "Catalogue":
        from ..engine.catalogue import Catalogue

        cache = self.workspace / "catalogue" / f"{assignment.name}.json"
        return Catalogue.of(assignment, self.options, cache, only)

    def prove(self, assignment: Assignment) -> list[str]:
        """Raise `ReferenceFails` if its reference fails here, since students would too."""
        path, inputs = self._proof(assignment)
        if path.exists() and path.read_text() == inputs:
            return []
        from ..engine.proof import require_reference_passes

        notes = require_reference_passes(assignment, self.options)
        self.note_proven(assignment)
        return notes

    def note_proven(self, assignment: Assignment) -> None:
        write_whole(*self._proof(assignment))

    def _proof(self, assignment: Assignment) -> tuple[Path, str]:
        from ..engine.grade import assignment_inputs

        inputs = digest(assignment_inputs(assignment).inputs, platform.node(), platform.release())
        return self.workspace / "proven" / assignment.name, inputs

    def require_not_own(self, *outputs: Path | None) -> None:
        """A slip in `--out` must neither cost the course its files nor publish marks or answers."""
        files = [self.root / name for name in (CONFIG_FILE, POLICY_FILE, RECORD_FILE)]
        published = [self.directories.release_directory, HANDOUTS, self.exchange]
        places = {
            "among the course's own files": [*self._private_folders(), self.database, *files],
            "in a folder that students get": [self.root / each for each in published],
        }
        for path, (where, folders) in product(filter(None, outputs), places.items()):
            if any(_lies_in(path, folder) for folder in folders):
                raise CourseError(f"{path} is {where}. Write it to another folder.")

    def _private_folders(self) -> list[Path]:
        steps = ("source", "solution", "submitted", "autograded")
        return [self.root / getattr(self.directories, f"{step}_directory") for step in steps]

    @property
    def database(self) -> Path:
        return Path(make_url(self.directories.db_url).database or "")

    def secrets(self) -> list[Path]:
        """What a student's code must not read, even if it lies among the libraries."""
        feedback = self.root / self.directories.feedback_directory
        others = feedback, self.database, self.exchange, template_folder()
        return [self.root, *self._private_folders(), *others]

    @property
    def exchange(self) -> Path:
        return self.root / str(self.config.Exchange.get("root", USUAL_EXCHANGE))

    @contextlib.contextmanager
    def lock(self, assignment: str, say: Callable[[str], None] = print) -> Iterator[None]:
        """Wait until no other command is changing this assignment."""
        lock = self._lock(assignment)
        try:
            lock.acquire(timeout=1)  # `course watch` holds it for moments.
        except Timeout:
            say(f"Another command is working on {assignment}. Waiting for it.")
            lock.acquire()
        try:
            shutil.rmtree(self.staging(assignment), ignore_errors=True)  # a killed command's
            yield
        finally:
            shutil.rmtree(self.staging(assignment), ignore_errors=True)
            lock.release()

    @contextlib.contextmanager
    def try_lock(self, assignment: str) -> Iterator[bool]:
        """Says whether it got the lock, and does not wait for it."""
        with contextlib.ExitStack() as held:
            with contextlib.suppress(Timeout):
                held.enter_context((lock := self._lock(assignment)).acquire(timeout=0))
            yield lock.is_locked

    def _lock(self, assignment: str) -> BaseFileLock:
        self.workspace.mkdir(exist_ok=True)
        return FileLock(self.workspace / f"{assignment}.lock", is_singleton=True)

    def staging(self, assignment: str) -> Path:
        """For the work in progress of whoever holds the assignment's lock."""
        return self.workspace / "staging" / assignment

    def gradebook(self) -> "Gradebook":
        from nbgrader.api import Gradebook

        return Gradebook(self.directories.db_url, self.directories.course_id or "default_course")

    @contextlib.contextmanager
    def gradebook_to_read(self) -> "Iterator[Gradebook]":
        """Only its `db.connection()`, which is all that reading needs, and opens much sooner."""
        if self.database.is_file():
            with create_engine(self.directories.db_url, poolclass=NullPool).connect() as connection:
                if inspect(connection).has_table(FACTS.name):
                    session = SimpleNamespace(connection=lambda: connection)
                    yield cast("Gradebook", SimpleNamespace(db=session))
                    return
        with self.gradebook() as gradebook:  # It has to be made, or migrated.
            yield gradebook

    def convert(self, converter: Any, assignment: str, **directories: Path) -> list[str]:
        """Run one of nbgrader's converters afresh, with some `CourseDirectory` settings changed."""
        from .converting import convert

        config: Any = self.config.copy()
        # nbgrader takes its paths for patterns, so leave out a root that may hold [brackets].
        places = {name: os.path.relpath(path, self.root) for name, path in directories.items()}
        config.Course.sources = str(self._sources)
        config.CourseDirectory.update(places, assignment_id=assignment)
        # Our own step takes a mark scheme's pictures out, so nbgrader need not refuse them.
        config.ClearMarkScheme.check_attachment_leakage = False
        if self.staging(assignment).is_dir():  # where a kill leaves nothing behind for long
            config.KernelManager.connection_file = str(self.staging(assignment) / "kernel.json")
        with importing_from(self.root):
            return convert(converter, config, assignment)
