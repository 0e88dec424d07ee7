"""The order in which a repaired notebook's cells run."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from ..model.assignment import HIDDEN_TESTS, SETUP, cell_id, is_test
from ..model.code import Code
from .repair import Repaired
from .session import Step


@dataclass
class Schedule:
    # Before the tests: the student's cells in their own order, and any cell of ours that they use.
    work: list[Step]
    # After the tests, where they can cost no points: the other provided cells.
    pictures: list[Step]
    provided: list[Step]  # all of ours, in order

    def worth_running(self, already_known: Collection[str], wrong: set[str]) -> list[Step]:
        """The pictures that may differ from the reference's, and the cells that they build on."""
        may_differ, built_on = [], []
        for step in self.pictures:
            earlier = self.provided[: self.provided.index(step)]
            involved = [step, *supplying(step.code.uses - step.code.defines, earlier)]
            if step.cell not in already_known or any(each.code.uses & wrong for each in involved):
                may_differ.append(step)
                built_on += involved
        return [
            step if step in may_differ else Step(step.cell, step.code.without_plots)
            for step in self.pictures
            if step in built_on
        ]


def schedule(notebook: Repaired) -> Schedule:
    own, provided, examples, from_setup = [], [], [], set()
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        if cell_id(cell) == SETUP:
            from_setup = Code(cell.source).defines
        elif cell.id in notebook.own:
            own.append(Step(cell.id, Code(cell.source)))
        elif is_test(cell):  # A student may well use a name that an example defines.
            examples.append(Step(cell.id, Code(HIDDEN_TESTS.sub("", cell.source))))
        else:
            provided.append(Step(cell.id, Code(cell.source)))

    # One cell that defines several exercises stands in each one's place, but ran once.
    own = list({(notebook.position[s.cell], s.code.source): s for s in reversed(own)}.values())[
        ::-1
    ]
    known = from_setup.union(*(step.code.defines for step in own))
    missing = set().union(*(step.code.uses for step in own)) - known
    needed = supplying(missing, provided + examples, known)
    # An untouched stub runs first, so that it never replaces an answer.
    work = sorted(
        own + needed, key=lambda step: (not step.code.is_stub, notebook.position[step.cell])
    )
    return Schedule(work, [step for step in provided if step not in needed], provided)


def supplying(names: Iterable[str], steps: list[Step], known: Iterable[str] = ()) -> list[Step]:
    """The steps that define these names, and in turn those that define what they use."""
    wanted, found, rest = set(names), [], steps
    while more := [step for step in rest if step.code.defines & wanted]:
        found += more
        rest = [step for step in rest if not step.code.defines & wanted]
        wanted |= set().union(*(step.code.uses - step.code.defines for step in more)) - set(known)
    return found
