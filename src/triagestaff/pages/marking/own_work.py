"""The student's code and results, for a TA to read under a written answer."""

from itertools import groupby

from markupsafe import Markup
from nbformat import NotebookNode

from ...model.assignment import Assignment
from ...model.cells import ADDED, is_exercise, is_shown_with, key_of
from ...model.question import Question
from ...model.result import Result
from .. import render
from ..score_chart import ScoreChart


def own_work(
    cells: list[NotebookNode], assignment: Assignment, question: Question, result: Result | None
) -> Markup:
    """The cells that are tagged for this question, and those that the student added."""
    measured = result.measured if result else {}

    def kind(cell: NotebookNode) -> str:
        if not is_exercise(cell):
            return "own" if key_of(cell).startswith(ADDED) else "provided"
        exercise = assignment.exercises.get(key_of(cell))
        tests = {test.id for test in exercise.tests} if exercise else set()
        return "checked" if tests and not tests & measured.keys() else "own"

    others = (cell for cell in cells if key_of(cell) != question.id)
    shown = (c for c in others if key_of(c).startswith(ADDED) or is_shown_with(c, question.id))
    groups = [(name, list(group)) for name, group in groupby(shown, kind)]
    charts = [ScoreChart([score]) for score in measured.values()]
    return Markup(render("own_work.html", groups=groups, charts=charts))
