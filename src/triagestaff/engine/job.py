"""What a judge is given."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from ..model.assignment import Assignment


@dataclass(frozen=True)
class Options:
    """What a course knows beyond the assignment. None of it changes a mark."""

    secrets: list[Path] = field(default_factory=list)  # to hide, besides the assignment's folder
    # Every assignment's, to recognise a notebook that was handed in for the wrong one.
    traits_of: dict[str, list[str]] = field(default_factory=dict)
    added_later: list[str] = field(default_factory=list)  # cells that a handout may have lacked
    pictures: bool = True  # whether to run the provided cells that no mark depends on
    solved_outputs: dict[str, Any] = field(default_factory=dict)  # theirs, for right answers
    # exercise -> the outcomes of each known mistake. An answer just like one is not looked into.
    known: dict[str, list[dict[str, list[str]]]] = field(default_factory=dict)
    slips: bool = True  # whether to look for the line at fault in the other failures
    only: str = ""  # run just this exercise's tests
    student: str = "reference"  # for the instructor's own preprocessors


@dataclass(frozen=True)
class Job:
    assignment: Assignment
    submission: Path
    options: Options
    hidden: tuple[Path, ...]  # from the student's code
    own_stages: list[str]  # those at which the instructor has preprocessors


@dataclass(frozen=True)
class StepRequest:
    """From a judge, which has neither nbgrader nor the instructor's modules."""

    stage: str
    name: str
    notebook: NotebookNode
    folder: Path  # in which it runs
