"""An assignment's source notebook, read as exercises, tests and written questions."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from .errors import CourseError
from .files import digest, read_tree

SETUP = "setup"
HIDDEN_TESTS = re.compile(r"^.*BEGIN HIDDEN TESTS(?s:.*?)END HIDDEN TESTS.*\n?", re.MULTILINE)
MARK_SCHEME = re.compile(r"^.*BEGIN MARK SCHEME.*\n((?s:.*?))^.*END MARK SCHEME.*\n?", re.MULTILINE)
SCHEME_ITEM = re.compile(r"^[-*] \((\d+(?:\.\d+)?)\) (.+(?:\n  .+)*)\n?", re.MULTILINE)


def _nbgrader(cell: NotebookNode, key: str) -> object:
    # Not nbgrader.utils: the grading processes would have to import all of nbgrader for it.
    return cell.metadata.get("nbgrader", {}).get(key)


def cell_id(cell: NotebookNode) -> str:
    return str(_nbgrader(cell, "grade_id") or "")


def is_test(cell: NotebookNode) -> bool:
    return bool(
        cell.cell_type == "code" and _nbgrader(cell, "grade") and not _nbgrader(cell, "solution")
    )


def is_exercise(cell: NotebookNode) -> bool:
    return bool(
        cell.cell_type == "code" and _nbgrader(cell, "solution") and not _nbgrader(cell, "grade")
    )


def is_question(cell: NotebookNode) -> bool:
    """Whether a person marks the cell."""
    return bool(
        _nbgrader(cell, "task") or (_nbgrader(cell, "solution") and _nbgrader(cell, "grade"))
    )


@dataclass(frozen=True)
class Test:
    id: str
    source: str
    points: float
    exercise: str  # the nearest answer cell above it

    @property
    def hidden(self) -> bool:
        return bool(HIDDEN_TESTS.search(self.source))

    @property
    def title(self) -> str:
        """The comment that the cell starts with, which students see too."""
        comment = re.match(r"# *(?:Hidden test: *)?(.+)", HIDDEN_TESTS.sub("", self.source))
        return comment[1][0].upper() + comment[1][1:] if comment else self.id


@dataclass
class Exercise:
    name: str
    reference: str
    tests: list[Test] = field(default_factory=list)


@dataclass(frozen=True)
class Question:
    notebook: str
    id: str
    points: float
    prompt: str
    model_answer: str
    items: list[tuple[float, str]]  # the mark scheme: points, and what earns them
    guidance: str  # whatever else the scheme says


@dataclass
class Assignment:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def notebooks(self) -> dict[str, NotebookNode]:
        found = {}
        for path in sorted(self.folder.glob("*.ipynb")):
            try:
                found[path.stem] = nbformat.convert(
                    nbformat.reader.reads(path.read_text("utf-8")), 4
                )
            except (ValueError, nbformat.ValidationError) as error:
                raise CourseError(f"{path} is not a readable notebook: {error}") from error
        return found

    @cached_property
    def has_setup(self) -> bool:
        """Whether it follows this course's conventions, and is not just any nbgrader assignment."""
        found = any(cell_id(c) == SETUP for nb in self.notebooks.values() for c in nb.cells)
        if found and len(self.notebooks) > 1:
            names = ", ".join(f"{name}.ipynb" for name in self.notebooks)
            raise CourseError(f"{self.folder} must hold one notebook, but has {names}.")
        return found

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
    def tests(self) -> list[Test]:
        found, exercise = [], ""
        for cell in self.cells:
            if is_exercise(cell):
                exercise = cell_id(cell)
            elif is_test(cell):
                found.append(
                    Test(cell_id(cell), cell.source, cell.metadata.nbgrader.points, exercise)
                )
        return found

    @cached_property
    def tests_digest(self) -> str:
        """Changes with anything that bears on marks, but not with the lesson's wording."""
        beside = {n: data for n, data in read_tree(self.folder).items() if not n.endswith(".ipynb")}
        judged = [c for c in self.cells if is_test(c) or is_exercise(c) or cell_id(c) == SETUP]
        points = [
            (cell_id(c), _nbgrader(c, "points")) for c in self.cells if is_test(c) or is_question(c)
        ]
        return digest([cell.source for cell in judged], points, beside)

    @cached_property
    def questions(self) -> list[Question]:
        return [
            _question(name, cell, before)
            for name, notebook in self.notebooks.items()
            for before, cell in zip([None, *notebook.cells], notebook.cells, strict=False)
            if is_question(cell)
        ]


def _question(notebook: str, cell: NotebookNode, before: NotebookNode | None) -> Question:
    lead = before.source if before and before.cell_type == "markdown" else ""
    scheme = "\n".join(MARK_SCHEME.findall(lead + "\n" + cell.source))
    own = MARK_SCHEME.sub("", cell.source).strip()
    # The cell above may discuss a result before it comes to the question's heading.
    prompt = re.split(r"^(?=#+ )", MARK_SCHEME.sub("", lead), flags=re.MULTILINE)[-1]
    return Question(
        notebook=notebook,
        id=cell_id(cell),
        points=cell.metadata.nbgrader.points,
        prompt=own if _nbgrader(cell, "task") else prompt,
        model_answer="" if _nbgrader(cell, "task") else own,
        items=[
            (float(points), " ".join(text.split())) for points, text in SCHEME_ITEM.findall(scheme)
        ],
        guidance=SCHEME_ITEM.sub("", scheme).strip(),
    )
