"""The open assignment's hints, rules and points, from the files that came with its notebook."""

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

EXERCISES_FILE = "exercises.toml"
DIAGNOSES_FILE = "diagnoses.json"
OUTLINE_FILE = "outline.json"


@dataclass
class Part:
    """An exercise, or a question that a person marks."""

    title: str
    points: float
    hidden_points: float = 0
    names: list[str] = field(default_factory=list)  # those that an exercise's answer defines
    examples: list[str] = field(default_factory=list)  # the code of its visible tests
    by_hand: bool = False
    counts_towards: str = ""  # for code that has no tests: the question that it is marked with


@dataclass
class Lesson:
    # exercise -> its `hints`, and the library names that it `rebuilds`
    exercises: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    # exercise -> a mistake's sentence -> its outcomes on the visible examples
    diagnoses: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    hints_given: Counter[str] = field(default_factory=Counter)

    parts: list[Part] = field(default_factory=list)
    provided: dict[str, list[str]] = field(default_factory=dict)  # code -> the answers it builds on
    given: list[str] = field(default_factory=list)  # the first lines of the stubs' own statements
    seconds: float = 60  # that grading allows one call
    # An answer's name -> the error that kept its cell from defining it.
    undefined: dict[str, BaseException] = field(default_factory=dict)

    # Set by a judge, which keeps the calls to look into once the marks are final.
    calls: list[Any] | None = None
    parameters: dict[str, list[str]] = field(default_factory=dict)  # of each answer's function
    fix_their_randomness: Callable[[], None] | None = None
    # Set where the student's process has seen a solution: the only text of theirs to be shown.
    quotable: str | None = None
    ignores_changes: bool = False  # those that a call makes to its arguments
    silent: bool = False  # only whether checks pass is wanted

    def rebuilds(self, exercise: str) -> list[str]:
        return self.exercises.get(exercise, {}).get("rebuilds", [])

    def has_hints(self, exercise: str) -> bool:
        return bool(self.exercises.get(exercise, {}).get("hints"))


current = Lesson()


def being_graded() -> bool:
    return os.environ.get("NBGRADER_EXECUTION") == "autograde"
