"""What a judge is given, and what it answers."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from ..model.assignment import Assignment
from ..model.limits import Limits
from ..sandbox.confine import Protections


@dataclass(frozen=True)
class Case:
    assignment: Assignment
    release: NotebookNode
    release_folder: Path
    exercises_of: dict[str, list[str]]  # for every assignment, to recognise a wrong notebook
    limits: Limits
    added_later: list[str]  # cells that the notebook handed out may not have had
    solved_outputs: dict[str, Any]  # of the provided cells in solutions/, by cell id
    submission: Path = Path()
    pictures: bool = True


@dataclass
class TestResult:
    outputs: list[dict[str, Any]]
    failed: bool
    message: str = ""  # fit for a student to read: it quotes no test
    outcomes: list[str] = field(default_factory=list)
    blank: bool = False
    spared: list[str] = field(default_factory=list)  # earlier exercises that it was tried without


@dataclass
class Verdict:
    cells: list[NotebookNode]
    repairs: list[str]
    tests: dict[str, TestResult]
    protections: Protections
