"""The state at the checks: the notebook just as it was handed in, run from its first cell."""

from dataclasses import dataclass

from ..model.assignment import Assignment
from ..model.cells import SETUP
from ..model.code import Code
from .matching import Repaired
from .schedule import Schedule
from .session import Step

CHECKS = {"checking", "check_value", "check_choice"}


@dataclass
class FromTheTop:
    steps: list[Step]
    checked_at: dict[str, list[int]]  # exercise -> how many steps stand above each of its checks


def from_the_top(notebook: Repaired, assignment: Assignment, plan: Schedule) -> FromTheTop:
    tests = {test.id: test for test in assignment.tests}
    present = {claim for claim, _ in notebook.handed}
    checking: dict[str, str] = {}
    for name, exercise in assignment.exercises.items():
        # Hidden tests show a student nothing, so they count as standing with the examples.
        examples = [test.id for test in exercise.tests if test.visible.body and test.id in present]
        others = [each for each in (*(test.id for test in exercise.tests), name) if each in present]
        checking |= dict.fromkeys(examples or others[:1], name)

    used = set().union(*(step.code.uses for step in plan.own))
    found = FromTheTop([] if SETUP in present else [Step(SETUP, Code(assignment.setup))], {})
    for claim, cell in notebook.handed:
        above, below = [cell.code], list[Code]()
        if claim in tests:
            statements = list(map(Code, cell.code.statements()))
            ours = tests[claim].visible.statements()
            checks = [i for i, s in enumerate(statements) if s.source in ours or s.uses & CHECKS]
            cut = checks[-1] + 1 if checks else len(statements)
            matters = claim in notebook.edited or cell.code.defines & used
            above, below = (statements[:cut], statements[cut:]) if matters else ([], [cell.code])
        found.steps += [Step(claim, code) for code in above]
        if claim in checking:
            found.checked_at.setdefault(checking[claim], []).append(len(found.steps))
        found.steps += [Step(claim, code) for code in below]
    return found
