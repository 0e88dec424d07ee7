"""The open assignment's hints, rules and points, from the files that came with its notebook."""

import json
import os
import sys
import tomllib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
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


def begin() -> None:
    """Load the notebook's hints and points, and keep the errors in provided cells short."""
    from .notebook.alt_text import describe_figures
    from .notebook.kernel import watch_cells

    # A notebook that came as one file has unpacked these beside this package.
    beside = Path(__file__).parents[1]
    folder = beside if (beside / OUTLINE_FILE).exists() else Path()

    def read(name: str, parse: Any) -> Any:
        return parse((folder / name).read_text("utf-8")) if (folder / name).exists() else {}

    current.exercises = read(EXERCISES_FILE, tomllib.loads)
    current.diagnoses = read(DIAGNOSES_FILE, json.loads)
    if not being_graded():
        outline = read(OUTLINE_FILE, json.loads)
        current.parts = [Part(**part) for part in outline.pop("parts", [])]
        vars(current).update(outline)
    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        watch_cells(shell)
        describe_figures(shell)


def hint(exercise: str) -> None:
    """Print the next hint for an exercise, as in `hint("standardize")`."""
    name = getattr(exercise, "__name__", exercise)
    hints = current.exercises.get(name, {}).get("hints")
    if not current.exercises:
        print(f"No hints found. Put {EXERCISES_FILE} beside the notebook and run the setup cell.")
    elif not hints:
        print(f"No hints for {name!r}. This notebook has some for: {', '.join(current.exercises)}.")
    elif current.hints_given[name] < len(hints):
        current.hints_given[name] += 1
        number = current.hints_given[name]
        print(f"Hint {number} of {len(hints)}: {hints[number - 1]}")
    else:
        print("Those were all the hints. Here they are together:")
        print("\n".join(f"{number}. {text}" for number, text in enumerate(hints, 1)))
