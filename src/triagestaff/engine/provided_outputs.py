"""The outputs of the provided cells that no mark depends on. They run after the tests."""

from collections.abc import Collection
from typing import Any

from ..model.cells import key_of
from .outputs import note_output
from .tries import Tries

# The tag of a slow experiment, or of a picture whose title would be untrue of a wrong answer.
NEEDS_RIGHT = "needs-right-answers"


def draw_pictures(tries: Tries, known: dict[str, Any], scored: Collection[str]) -> set[str]:
    """Into the outputs of the state at the end. `known` is what they show for right answers.

    The exercises that are `scored` have no one right answer, so theirs are never known.
    Returns the cells that were run.
    """
    session, plan, assignment = tries.at_end.session, tries.plan, tries.assignment
    if tries.right_at_checks:  # The state at the end would draw what the student never saw.
        top = tries.at_checks.session
        top.start_drawing()
        top.go_to(len(top.steps))
        top.show()
        session.outputs |= {step.cell: top.outputs.get(step.cell) for step in plan.provided}
        return {step.cell for step in plan.provided}

    # Drawing takes longer than grading, and right answers draw what the reference drew.
    exercises = assignment.exercises
    wrong = set().union(*(exercises[name].names for name in tries.failed_at_end - {*scored}))
    unlike = set().union(*(e.names for e in exercises.values() if not e.tests or e.name in scored))
    tagged = [key_of(c) for c in assignment.cells if NEEDS_RIGHT in c.metadata.get("tags", [])]
    to_run, left_out = plan.worth_running(known, wrong, unlike, tagged)
    session.show(to_run)
    for step in plan.pictures:
        if names := ", ".join(sorted(left_out.get(step.cell, []))):
            why = f"This was not run while grading, since {names} failed a test."
            session.outputs[step.cell] = [note_output("NotRun", why)]
        elif step not in to_run:
            session.outputs[step.cell] = known.get(step.cell)
    return {step.cell for step in to_run if step in plan.pictures}
