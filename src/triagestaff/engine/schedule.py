"""The state at the end: the setup, then all the student's cells in their own order."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import takewhile

from ..model.assignment import Assignment
from ..model.cells import SETUP, is_test, key_of
from ..model.code import Code, supplying
from .matching import Repaired
from .session import Step

MOST_READ = 200  # definitions in one module


@dataclass
class Schedule:
    work: list[Step]  # before the tests, with any cell of ours that the student's use
    pictures: list[Step]  # after the tests, where they can cost no points: the other provided cells
    provided: list[Step]  # all of ours, in order
    own: list[Step]
    unsettled: set[str]  # names whose value may depend on where in the notebook one looks
    modules: list[Step]  # the definitions in the student's own modules, which are never run as such
    plain: bool  # whether it is as handed out, but for answers that do nothing but define things
    defining: list[Step]  # its first answers, as far down as that is so

    def reached_from(self, names: Iterable[str], steps: list[Step] | None = None) -> set[str]:
        """These names, and all that the cells which define them use or define."""
        reached, rest = set(names), self.work + self.modules if steps is None else steps
        while found := [s for s in rest if (s.code.defines - s.code.imports) & reached]:
            rest = [step for step in rest if step not in found]
            reached.update(*(step.code.uses | step.code.defines for step in found))
        return reached

    def may_differ(self, exercise: str, names: Iterable[str]) -> bool:
        """False only if these names surely do at the exercise's checks what they do at the end."""
        cells = [step.cell for step in self.own]
        if not self.plain or exercise not in cells:
            return True
        later = (step.code for step in self.own[cells.index(exercise) + 1 :])
        unsettled = self.unsettled.union(*(code.defines - code.origins.keys() for code in later))
        return bool(self.reached_from(names, self.own) & unsettled)

    def answers_down_to(self, exercise: str, names: Iterable[str]) -> int:
        """How many of `defining` give these names what they do at its checks. 0 if unsure."""
        cells = [step.cell for step in self.defining]
        if exercise not in cells or self.reached_from(names, self.own) & self.unsettled:
            return 0
        return cells.index(exercise) + 1

    def worth_running(
        self,
        known: Collection[str],
        wrong: set[str],
        unlike: set[str],  # answers that may differ from the reference without being wrong
        needing_right: Collection[str],
    ) -> tuple[list[Step], dict[str, set[str]]]:
        """The pictures that may differ from the reference's, and the cells that they build on.

        The cells that are left out for want of right answers come second, with those answers.
        """
        may_differ, built_on, left_out = [], [], {}
        for step in self.pictures:
            earlier = self.provided[: self.provided.index(step)]
            involved = [step, *supplying(step.code.free_names, earlier)]
            used = set().union(*(each.code.uses & wrong for each in involved))
            if used and any(each.cell in needing_right for each in involved):
                left_out[step.cell] = used
            elif used or step.cell not in known or any(s.code.uses & unlike for s in involved):
                may_differ.append(step)
                built_on += involved
        variables = set().union(*(step.code.variables for step in self.provided))
        return [
            step if step in may_differ else Step(step.cell, _quiet(step.code, variables))
            for step in self.pictures
            if step in built_on
        ], left_out


def _quiet(code: Code, variables: set[str]) -> Code:
    """The same code, less the statements that only print or draw."""
    showing = [text for text in code.statements(ast.Expr) if not Code(text).changes & variables]
    return Code("\n".join(text for text in code.statements() if text not in showing))


def schedule(notebook: Repaired, assignment: Assignment, modules: list[Code]) -> Schedule:
    ours = {cell.id: cell.code for cell in assignment.code_cells}
    visible = {test.id: test.visible for test in assignment.tests}
    own, provided, examples, position = [], [], [], notebook.position
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        if (name := key_of(cell)) == SETUP:
            setup = Step(SETUP, ours[SETUP])
        elif name in notebook.own:
            own.append(Step(name, notebook.code(cell.source)))
        elif is_test(cell):  # A student may well use a name that an example defines.
            examples.append(Step(name, visible[name]))
        else:
            provided.append(Step(name, ours.get(name) or Code(cell.source)))

    # One cell that defines several exercises stands in each one's place, but ran once.
    own = list({(position[s.cell], s.code.source): s for s in reversed(own)}.values())[::-1]
    defined, used = (set().union(*(getattr(s.code, n) for s in own)) for n in ("defines", "uses"))
    known = defined | setup.code.defines - setup.code.variables
    variables = set().union(*(step.code.variables for step in [setup, *provided]))
    needed = supplying(used - known, provided + examples, known, variables)
    # `%reset` above the setup cell undoes it.
    again = any(position[s.cell] < position[setup.cell] and s.code.has_magic for s in own)
    # An untouched stub runs first, so that it never replaces an answer.
    work = sorted(
        own + needed + ([setup] if again else []),
        key=lambda step: (not assignment.is_stub(step.code), position[step.cell]),
    )
    as_handed_out, read = (
        _is_as_handed_out(notebook, assignment),
        used.union(*(step.code.uses for step in provided)),
    )
    defining = takewhile(
        lambda s: s.code.only_defines or (s.code.only_lists and not s.code.defines & read), own
    )
    return Schedule(
        work,
        [step for step in provided if step not in needed],
        provided,
        own,
        _unsettled(setup, own, provided + examples),
        [Step("", Code(text)) for module in modules for text in module.definitions[:MOST_READ]],
        plain=as_handed_out and all(s.code.only_defines for s in own),
        defining=list(defining) if as_handed_out else [],
    )


def _is_as_handed_out(notebook: Repaired, assignment: Assignment) -> bool:
    """Whether it has our code cells in our order, and no others, with only the answers changed."""

    def kept(cells: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
        texts = ((name, "" if name in assignment.exercises else text) for name, text in cells)
        return [(name, text.strip()) for name, text in texts if name or text.strip()]

    ours = ((key_of(c), c.source) for c in assignment.release.cells if c.cell_type == "code")
    return kept((claim, cell.source) for claim, cell in notebook.handed) == kept(ours)


def _unsettled(setup: Step, own: list[Step], ours: list[Step]) -> set[str]:
    meanings: dict[str, set[str]] = defaultdict(set)
    for step in [setup, *own]:
        for name in step.code.defines:
            meanings[name].add(step.code.origins.get(name, step.cell))
    twice = {name for name, found in meanings.items() if len(found) > 1}
    # As in `from numpy import max`: above that line, the name was Python's own.
    shadowed = meanings.keys() & {*dir(builtins)}
    return twice.union(shadowed, setup.code.variables, *(step.code.defines for step in ours))
