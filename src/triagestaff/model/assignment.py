"""An assignment's source notebook, read as exercises, tests and written questions."""

import re
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from nbformat import NotebookNode
from traitlets.config import Config

from .cells import (
    SETUP,
    cell_id,
    is_exercise,
    is_in_gradebook,
    is_question,
    is_test,
    key_of,
    points_of,
    setting,
    unique_keys,
    with_keys,
)
from .code import Code
from .dropping import drop_exercises
from .errors import CourseError
from .exercise import MADE_UP_ID, Exercise, Test
from .files import digest, list_tree
from .guide import EXERCISES_FILE, read_guide
from .limits import LIMITS_FILE, Limits
from .needs import Needs, SourceCell, needs_of_tests
from .own_steps import OwnSteps
from .packages import PACKAGES, imported_by
from .question import Question, read_question
from .release import blank_notebook
from .settings import cell_timeout, configured, hidden_tests
from .sources import as_built, read_source

PRIVATE = "private"
MISTAKES_FILE = "mistakes.py"


PICTURE = re.compile(r"""!\[[^]\n]*]\(<?([^)>"\n]+?)>?(?: +"[^)]*)?\)|<img[^>]*src=["']([^"']+)""")


@dataclass
class Assignment:
    folder: Path
    config: Config = field(default_factory=Config, repr=False, compare=False)  # the course's

    def __post_init__(self) -> None:
        self.folder = self.folder.absolute()  # A judge works in another folder.

    def __getstate__(self) -> dict[str, Any]:
        """For a judge. The settings can hold anything, so send what follows from them instead."""
        needed = "limits release released_files rebuilds needs stubs names files_to_edit"
        for name in needed.split():
            getattr(self, name)
        return vars(self) | {"config": Config(), "own_steps": None}

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def limits(self) -> Limits:
        defaults = {}
        if not self.has_setup:  # As under nbgrader, each test may take all the time of one cell.
            usual = Limits()
            seconds = min(cell_timeout(self.config) or usual.cpu_seconds, usual.total_cpu_seconds)
            in_all = usual.total_cpu_seconds + seconds * len(self.tests)
            defaults = {"cpu_seconds": seconds, "total_cpu_seconds": in_all}
        return Limits.from_config(self.config, **defaults).changed_by(self.folder / LIMITS_FILE)

    @cached_property
    def _sources(self) -> dict[str, NotebookNode]:
        paths = sorted(self.folder.glob("[!.]*.ipynb"))
        found = {path.stem: read_source(path, self.config) for path in paths}
        if not _has_setup(found):
            for path in paths:
                as_built(found[path.stem], path, self.config)
        given = [name for each in found.values() for name in drop_exercises(each, self.dropped)]
        if unknown := [name for name in self.dropped if name not in given]:
            raise CourseError(
                f"{self.folder / EXERCISES_FILE} drops {unknown[0]}, which is not the id of an "
                "exercise or of a written question."
            )
        return found

    @cached_property
    def has_setup(self) -> bool:
        """Whether it follows this course's conventions, and is not just any nbgrader assignment."""
        return _has_setup(self._sources)

    @cached_property
    def _keys(self) -> dict[tuple[str, str], str]:
        cells = ((name, cell) for name, each in self._sources.items() for cell in each.cells)
        return unique_keys((name, cell_id(cell)) for name, cell in cells if is_in_gradebook(cell))

    def keys_in(self, notebook: str) -> dict[str, str]:
        """What the whole assignment calls each cell of one notebook, by the cell's own id."""
        return {name: key for (where, name), key in self._keys.items() if where == notebook}

    @cached_property
    def notebooks(self) -> dict[str, NotebookNode]:
        return {name: with_keys(each, self.keys_in(name)) for name, each in self._sources.items()}

    @property
    def parts(self) -> "dict[str, Assignment]":
        """Each notebook as an assignment by itself."""
        return self._several or {self.notebook_name: self}

    @cached_property
    def _several(self) -> "dict[str, Assignment]":
        found = {}
        for name, notebook in self._sources.items() if len(self._sources) > 1 else ():
            part = found[name] = Assignment(self.folder, self.config)
            part._sources, part.has_setup, part.limits = {name: notebook}, False, self.limits
        return found

    @property
    def with_feedback(self) -> list[str]:
        """The notebooks that have points, or all of them if none has."""
        return [name for name, part in self.parts.items() if part.points] or list(self.parts)

    @cached_property
    def language(self) -> str:
        """Python, or else the first other language that one of its notebooks names."""
        for notebook in self._sources.values():
            kernel, about = (notebook.metadata.get(k, {}) for k in ("kernelspec", "language_info"))
            named = kernel.get("language") or about.get("name") or kernel.get("name") or "python"
            if "python" not in named.lower():
                return str(named)
        return "Python"

    @cached_property
    def own_steps(self) -> OwnSteps:
        """They need one run of the whole notebook, which judged tests do not have."""
        return OwnSteps() if self.has_setup else OwnSteps.of(self.config)

    @cached_property
    def files_to_edit(self) -> list[str]:
        return list(
            configured(self.config, "Autograde", "exclude_overwriting", {}).get(self.name, [])
        )

    @cached_property
    def texts(self) -> set[str]:
        """A digest of each cell that students get as it is."""
        given = (cell for cell in self.cells if not setting(cell, "solution"))
        shown = {test.id: test.shown for test in self.tests}
        return {digest(t) for c in given if (t := shown.get(cell_id(c), c.source).strip())}

    @cached_property
    def traits(self) -> set[str]:
        """What tells a copy of it from another assignment's, quickly found."""
        answers = "\n".join(cell.source for cell in self.cells if is_exercise(cell))
        defined = re.findall(r"^(?:def|class) +(\w+)", answers, re.MULTILINE)
        return {*(name for _, name in self._keys), *defined, *self.texts}

    @property
    def notebook_name(self) -> str:
        return next(iter(self.notebooks))

    @property
    def file_name(self) -> str:
        return f"{self.notebook_name}.ipynb"

    @property
    def cells(self) -> list[NotebookNode]:
        return [cell for notebook in self.notebooks.values() for cell in notebook.cells]

    @property
    def setup(self) -> str:
        return next(str(cell.source) for cell in self.cells if cell_id(cell) == SETUP)

    @cached_property
    def exercises(self) -> dict[str, Exercise]:
        found = {cell_id(c): Exercise(cell_id(c), c.source) for c in self.cells if is_exercise(c)}
        for test in self.tests:
            if test.exercise:
                found[test.exercise].tests.append(test)
        return found

    @cached_property
    def names(self) -> set[str]:
        """Those that the answers have to define."""
        return set().union(*(exercise.names for exercise in self.exercises.values()))

    @cached_property
    def tests(self) -> list[Test]:
        found, hidden = list[Test](), hidden_tests(self.config)
        for notebook in self.notebooks.values():
            exercise = ""
            for cell in notebook.cells:
                if is_exercise(cell):
                    exercise = cell_id(cell)
                elif is_test(cell):
                    shown = hidden.sub("", cell.source)
                    about = exercise, shown, len(found) + 1
                    found.append(Test(cell_id(cell), cell.source, points_of(cell), *about))
                elif is_question(cell) and cell.cell_type == "code" and not self.has_setup:
                    exercise = ""  # The tests below it are for code that a TA marks.
        return found

    @cached_property
    def held_out(self) -> set[str]:
        """The exercises that are scored on private data, which repeated tries would give away."""
        return {test.exercise for test in self.tests if reads_private_files(test)}

    def title_of(self, part: str) -> str:
        """For an exercise, or a test that follows none: its id, unless nobody chose that."""
        if not MADE_UP_ID.fullmatch(part):
            return part
        titles = {test.id: test.title for test in self.tests}
        titles |= {name: f"Exercise {n}" for n, name in enumerate(self.exercises, 1)}
        return titles.get(part, part)

    def answer_of(self, cell: str) -> str:
        """The exercise that a test is for. A question is its own answer."""
        return next((test.exercise for test in self.tests if test.id == cell), cell)

    @cached_property
    def release(self) -> NotebookNode:
        """Its first notebook, as that is handed out."""
        try:
            return blank_notebook(self._sources[self.notebook_name], self.config)
        except (RuntimeError, ValueError) as error:
            raise CourseError(f"{self.folder / self.file_name}: {error}") from error

    @property
    def released_cells(self) -> list[NotebookNode]:
        return [cell for part in self.parts.values() for cell in part.release.cells]

    @cached_property
    def stubs(self) -> set[str]:
        return {Code(c.source).without_wording() for c in self.released_cells if is_exercise(c)}

    def is_stub(self, code: Code) -> bool:
        """Whether it is an answer cell as it was handed out, or has nothing more in it."""
        untouched = "NotImplementedError" in code.source and code.without_wording() in self.stubs
        return code.is_stub or (untouched and bool(code.body))

    @property
    def references(self) -> dict[str, str]:
        """The author's code for each cell that students fill in."""
        return {cell.id: cell.code.source for cell in self.code_cells if cell.kind == "answer"}

    @cached_property
    def code_cells(self) -> list[SourceCell]:
        def kind(cell: NotebookNode) -> str:
            if cell_id(cell) == SETUP:
                return "setup"
            return (
                "answer" if setting(cell, "solution") else "test" if is_test(cell) else "provided"
            )

        cells = (cell for cell in self.cells if cell.cell_type == "code")
        return [SourceCell(key_of(cell), Code(cell.source), kind(cell)) for cell in cells]

    @cached_property
    def needs(self) -> dict[str, Needs]:
        return needs_of_tests(self.code_cells) if self.has_setup else {}

    @cached_property
    def tests_digest(self) -> str:
        from .inputs import tests_digest

        return tests_digest(self)

    @cached_property
    def grader_digest(self) -> str:
        from .inputs import grader_digest

        return grader_digest(self)

    @cached_property
    def files(self) -> list[str]:
        """Those beside the notebook, private ones included."""
        names = list_tree(self.folder, hidden=not self.has_setup)
        text = "\n".join(cell.source for cell in self.cells)

        def is_meant(name: str) -> bool:
            """A hidden file, such as .env, counts only if a notebook names it."""
            return all(part in text for part in name.split("/") if part.startswith("."))

        return [name for name in names if not name.endswith(".ipynb") and is_meant(name)]

    @cached_property
    def released_files(self) -> list[str]:
        """All but the private ones, and the pictures that only a model answer or scheme shows."""
        source, released = (
            unquote("\n".join(cell.source for cell in cells))
            for cells in (self.cells, self.released_cells)
        )
        shown = {link.removeprefix("./") for found in PICTURE.findall(source) for link in found}
        secret = {name for name in shown if name not in released}
        return [name for name in self.files if self._is_public(name) and name not in secret]

    def _is_public(self, name: str) -> bool:
        parts, ignored = name.split("/"), configured(self.config, "CourseDirectory", "ignore", [])
        return parts[0].casefold() not in (PRIVATE, MISTAKES_FILE, LIMITS_FILE) and not any(
            fnmatch(part, pattern) for part in parts for pattern in ignored
        )

    @cached_property
    def guide(self) -> dict[str, dict[str, Any]]:
        return read_guide(self.folder / EXERCISES_FILE)

    @property
    def dropped(self) -> list[str]:
        """The exercises whose answers are given to students."""
        return [name for name, each in self.guide.items() if each.get("dropped")]

    @cached_property
    def dropped_names(self) -> set[str]:
        cells = (cell for cell in self.code_cells if cell.id in self.dropped)
        return set(self.dropped).union(*(cell.code.defines - cell.code.imports for cell in cells))

    @property
    def guided(self) -> set[str]:
        """The names for which a hint or a ban makes sense."""
        return set(self.exercises).union(*(each.code.defines for each in self.exercises.values()))

    @cached_property
    def rebuilds(self) -> dict[str, list[str]]:
        """For each name that an answer defines, the library code that it may not call."""
        listed = {name: each for name, each in self.guide.items() if name in self.guided}
        return {name: each["rebuilds"] for name, each in listed.items() if "rebuilds" in each}

    @cached_property
    def code(self) -> list[Code]:
        """Of its cells, and of the modules beside it."""
        modules = [name for name in self.files if name.endswith(".py") and name != MISTAKES_FILE]
        texts = [(self.folder / name).read_text("utf-8", "replace") for name in modules]
        return [*(cell.code for cell in self.code_cells), *map(Code, texts)]

    @cached_property
    def modules(self) -> set[str]:
        return {module for code in self.code for module in code.modules}

    @cached_property
    def all_modules(self) -> set[str]:
        """With those that our packages import for it."""
        return self.modules.union(*map(imported_by, self.packages))

    @property
    def packages(self) -> list[str]:
        """Those of ours that its release needs."""
        used = {module.partition(".")[0] for module in self.modules}
        return [name for name in PACKAGES if name in used or name == "labcheck"]

    @cached_property
    def points(self) -> dict[str, float]:
        """Of each test and each question."""
        return {t.id: t.points for t in self.tests} | {q.id: q.points for q in self.questions}

    @cached_property
    def questions(self) -> list[Question]:
        return [
            read_question(name, cell, before)
            for name, notebook in self.notebooks.items()
            for before, cell in zip([None, *notebook.cells], notebook.cells, strict=False)
            if is_question(cell)
        ]


def reads_private_files(test: Test) -> bool:
    return any(
        text.removeprefix("./").startswith((f"{PRIVATE}/", f"{PRIVATE}."))
        for text in [*test.code.strings, *(f"{m}." for m in test.code.modules)]
    )


def _has_setup(notebooks: dict[str, NotebookNode]) -> bool:
    found = [c.source for each in notebooks.values() for c in each.cells if cell_id(c) == SETUP]
    if len(notebooks) > 1 and any(re.search("|".join(PACKAGES), source) for source in found):
        names = ", ".join(f"{name}.ipynb" for name in notebooks)
        raise CourseError(f"An assignment with a `setup` cell holds one notebook, and not {names}.")
    return bool(found) and len(notebooks) == 1
