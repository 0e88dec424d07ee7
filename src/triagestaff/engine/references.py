"""For a second try: a notebook's steps, with reference answers in place of wrong ones."""

from collections.abc import Iterable
from dataclasses import replace

from ..model.assignment import Assignment
from ..model.code import Code, supplying
from .schedule import Schedule
from .session import Step


def with_references(
    steps: list[Step], wrong: Iterable[str], assignment: Assignment, plan: Schedule
) -> list[Step]:
    """A reference takes a wrong answer's place as soon as that is defined.

    The student's cells still run, since they may hold helpers.
    """
    exercises = assignment.exercises
    references = {}
    for name in wrong:
        cells = [cell for cell in assignment.code_cells if cell.kind != "test"]
        at = next(i for i, cell in enumerate(cells) if cell.id == name)
        # What a function needs may stand below it, and what a variable needs stands above.
        around = cells[:at] if exercises[name].code.variables else cells[:at] + cells[at + 1 :]
        variables = set().union(*(cell.code.variables for cell in around))
        built_on = supplying(exercises[name].code.free_names, around, (), variables)
        sources = [cell.code.source for cell in [*built_on, cells[at]]]
        put_right = sources, sorted(exercises[name].names), sorted(assignment.names)
        references[name] = Step("", Code(""), put_right=put_right)
    replaced = set().union(*(exercises[name].names for name in references))

    def after(step: Step, code: Code) -> list[Step]:
        names = code.defines if step.cell in references else code.defines - code.variables
        if step.cell in exercises and step.cell not in references:
            names = names - exercises[step.cell].names  # A later exercise may reuse the name.
        return [replace(references[n]) for n in references if exercises[n].names & names]

    changed = [replace(reference) for reference in references.values()]
    for step in steps:
        # A cell that hung may well run, now that what it calls is right.
        theirs = step.fatal and step.cell not in references
        again = theirs and plan.reached_from(step.code.uses) & replaced
        fresh = Step(step.cell, step.code) if again else step
        pieces = [step.code]
        if after(step, step.code) and len(step.code.body) > 1:
            pieces = list(map(Code, step.code.statements()))
        for code in pieces:
            changed += [replace(fresh, code=code), *after(step, code)]
        if step.cell in references and (len(pieces) > 1 or not after(step, step.code)):
            changed.append(replace(references[step.cell]))
    return changed
