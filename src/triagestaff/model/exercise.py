"""An exercise, and its tests."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from .code import Code

MADE_UP_ID = re.compile(r"(.*/)?cell-[0-9a-f]{16}")  # by nbgrader's side panel


@dataclass(frozen=True)
class Test:
    id: str
    source: str
    points: float
    exercise: str  # the nearest answer cell above it
    shown: str  # what students have of it
    number: int

    @cached_property
    def code(self) -> Code:
        return Code(self.source)

    @cached_property
    def visible(self) -> Code:
        return Code(self.shown)

    @property
    def hidden(self) -> bool:
        return self.shown != self.source

    @property
    def part(self) -> str:
        """The name under which its points are shown."""
        return self.exercise or self.id

    @property
    def title(self) -> str:
        """The comment or docstring that the cell starts with, which students see too."""
        found = re.match(r'#+ *(?:Hidden test: *)?(\S.*)|"""\s*(\S.*?)(?:"""|\n)', self.shown)
        words = found and (found[1] or found[2])
        if words:
            return words[0].upper() + words[1:]
        return f"Test {self.number}" if MADE_UP_ID.fullmatch(self.id) else self.id


@dataclass
class Exercise:
    name: str
    reference: str
    tests: list[Test] = field(default_factory=list)

    @cached_property
    def code(self) -> Code:
        return Code(self.reference)

    @cached_property
    def names(self) -> set[str]:
        """What an answer has to define: the cell's id, or else whatever the tests ask for."""
        own = self.code.defines - self.code.imports
        tested = {name for t in self.tests for name in own & (t.code.free_names | t.code.strings)}
        return tested | {self.name} & self.code.defines or own

    @property
    def is_choice(self) -> bool:
        return any("check_choice" in test.source for test in self.tests)
