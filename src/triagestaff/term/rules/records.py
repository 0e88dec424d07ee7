"""What the rules are given besides the facts of the class and course.toml."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from ...model.exercise import Test
from ...model.question import Question
from ..facts import Fact

# nbgrader's late plug-in: from the assignment, student, points earned and seconds late.
Plugin = Callable[[str, str, float, float], float]


@dataclass(frozen=True)
class Points:
    """What can be earned in an assignment."""

    name: str
    tests: Mapping[str, Test]
    questions: Mapping[str, Question]
    notebook_of: Mapping[str, str]  # for each test, question and exercise
    is_built: bool = True

    @cached_property
    def of_cell(self) -> dict[str, float]:
        return {
            name: each.points
            for cells in (self.tests, self.questions)
            for name, each in cells.items()
        }

    @cached_property
    def of_part(self) -> dict[str, float]:
        """Of each exercise and each written question."""
        found: dict[str, float] = {}
        for cell, points in self.of_cell.items():
            found[self.part_of[cell]] = found.get(self.part_of[cell], 0) + points
        return found

    @cached_property
    def part_of(self) -> dict[str, str]:
        return {
            name: self.tests[name].part if name in self.tests else name for name in self.of_cell
        }

    @cached_property
    def most(self) -> float:
        return sum(self.of_cell.values())

    def answer_of(self, cell: str) -> str:
        return self.tests[cell].exercise if cell in self.tests else cell


@dataclass(frozen=True)
class Folder:
    """One attempt, as it lies in submitted/."""

    student: str  # under whose id
    number: int
    key: str  # by which facts name it
    files: str  # a digest
    stamp: datetime | None = None  # from its timestamp.txt
    latest: bool = True
    collected: bool = False  # by `course collect`
    stamped: datetime | None = None  # when its timestamp.txt was written
    gone: bool = False  # Its files were taken away after it was graded, which changes no mark.


@dataclass(frozen=True)
class WorkRecord:
    """All that is known under one id, for one assignment."""

    folders: Sequence[Folder] = ()
    facts: Sequence[Fact] = ()
    current: Collection[str] = field(default=())  # the files whose result is from today's inputs
    in_nbgrader: str = ""  # the files that nbgrader's rows show
