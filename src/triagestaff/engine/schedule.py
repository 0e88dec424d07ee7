"""The two orders in which a repaired notebook's cells can run, and where they may differ."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from ..model.assignment import SETUP, Assignment, is_test, key_of
from ..model.code import Code, supplying
from .repair import Repaired
from .session import Step

CHECKS = {"checking", "check_value", "check_choice"}


@dataclass
class Schedule:
    """The state at the end: the setup, then all the student's cells in their own order."""

    work: list[Step]  # before the tests, with any cell of ours that the student's use
    pictures: list[Step]  # after the tests, where they can cost no points: the other provided cells
    provided: list[Step]  # all of ours, in order
    own: list[Step]
    unsettled: set[str]  # names whose value may depend on where in the notebook one looks
    plain: bool  # whether the student's cells do nothing but define things

    def reached_from(self, names: Iterable[str], steps: list[Step] | None = None) -> set[str]:
        """These names, and all that the cells which define them use or define."""
        reached, rest = set(names), self.work if steps is None else steps
        while found := [s for s in rest if (s.code.defines - s.code.imports) & reached]:
            rest = [step for step in rest if step not in found]
            reached.update(*(step.code.uses | step.code.defines for step in found))
        return reached

    def may_differ(self, names: Iterable[str]) -> bool:
        """Whether these names may do something else when the notebook runs from the top."""
        return not self.plain or bool(self.reached_from(names, self.own) & self.unsettled)

    def worth_running(
        self, known: Collection[str], wrong: set[str], slow: Collection[str]
    ) -> tuple[list[Step], dict[str, set[str]]]:
        """The pictures that may differ from the reference's, and the cells that they build on.

        A slow cell is not run on a wrong answer. Those left out come second, with the answers.
        """
        may_differ, built_on, left_out = [], [], {}
        for step in self.pictures:
            earlier = self.provided[: self.provided.index(step)]
            involved = [step, *supplying(step.code.free_names, earlier)]
            used = set().union(*(each.code.uses & wrong for each in involved))
            if used and any(each.cell in slow for each in involved):
                left_out[step.cell] = used
            elif used or step.cell not in known:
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


def schedule(notebook: Repaired, assignment: Assignment) -> Schedule:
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
        own + needed + [setup] * again,
        key=lambda step: (not assignment.is_stub(step.code), position[step.cell]),
    )
    return Schedule(
        work,
        [step for step in provided if step not in needed],
        provided,
        own,
        _unsettled(setup, own, provided + examples),
        plain=not notebook.edited and all(step.code.only_defines for step in own),
    )


def _unsettled(setup: Step, own: list[Step], ours: list[Step]) -> set[str]:
    meanings: dict[str, set[str]] = defaultdict(set)
    for step in [setup, *own]:
        for name in step.code.defines:
            meanings[name].add(step.code.origins.get(name, step.cell))
    twice = {name for name, found in meanings.items() if len(found) > 1}
    return twice.union(setup.code.variables, *(step.code.defines for step in ours))


@dataclass
class FromTheTop:
    """The state at the checks: the notebook just as it was handed in, from its first cell."""

    steps: list[Step]
    checked_at: dict[str, int]  # exercise -> how many steps stand above its checks


def from_the_top(notebook: Repaired, assignment: Assignment, plan: Schedule) -> FromTheTop:
    tests = {test.id: test for test in assignment.tests}
    present = {claim for claim, _ in notebook.handed}
    last_check = {}
    for name, exercise in assignment.exercises.items():
        # Hidden tests show a student nothing, so they count as standing with the last example.
        ids = [test.id for test in exercise.tests if test.visible.body][::-1]
        ids += [*(test.id for test in exercise.tests), name]
        last_check[next((each for each in ids if each in present), "")] = name
    last_check.pop("", None)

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
            above, below = (statements[:cut], statements[cut:]) if matters else ([], [])
        found.steps += [Step(claim, code) for code in above]
        if claim in last_check:
            found.checked_at.setdefault(last_check[claim], len(found.steps))
        found.steps += [Step(claim, code) for code in below]
    return found


def with_references(
    steps: list[Step], wrong: Iterable[str], assignment: Assignment, plan: Schedule
) -> list[Step]:
    """The steps, with the reference taking a wrong answer's place as soon as that is defined.

    The student's cells still run, since they may hold helpers.
    """
    exercises = assignment.exercises
    everyones = set().union(*(exercise.names for exercise in exercises.values()))
    references = {}
    for name in wrong:
        cells = [cell for cell in assignment.code_cells if cell.kind != "test"]
        at = next(i for i, cell in enumerate(cells) if cell.id == name)
        # What a function needs may stand below it, and what a variable needs stands above.
        around = cells[:at] if exercises[name].code.variables else cells[:at] + cells[at + 1 :]
        variables = set().union(*(cell.code.variables for cell in around))
        built_on = supplying(exercises[name].code.free_names, around, (), variables)
        sources = [cell.code.source for cell in [*built_on, cells[at]]]
        put_right = sources, sorted(exercises[name].names), sorted(everyones)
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
        again = bool(plan.reached_from(step.code.uses) & replaced) and step.cell not in references
        fresh = Step(step.cell, step.code) if again else step
        pieces = [step.code]
        if after(step, step.code) and len(step.code.body) > 1:
            pieces = list(map(Code, step.code.statements()))
        for code in pieces:
            changed += [replace(fresh, code=code), *after(step, code)]
        if step.cell in references and (len(pieces) > 1 or not after(step, step.code)):
            changed.append(replace(references[step.cell]))
    return changed
