"""Restore the tests in a notebook that is graded in place, and leave the student's cells alone.

As it was handed in, it runs as under nbgrader. The mended arrangement also puts answers and moved
cells where they belong. That is a guess, so it counts only if it earns more.
"""

import copy
from collections.abc import Collection

from nbformat import NotebookNode

from ..model.assignment import Assignment
from ..model.cells import ADDED, SHOW_WITH, add_tag, cell_id, is_question, is_test, setting
from ..model.code import Code
from ..model.files import digest
from ..model.question import MARK_SCHEME
from .matching import Matching, Repaired, new_cell, supplies_names
from .submission import HandedCell

RESTORED = "restored-cell-"  # how the id starts of an answer cell that was missing, and is not run


def arrange(
    handed: list[HandedCell],
    assignment: Assignment,
    added_later: Collection[str] = (),
    mended: bool = False,
) -> Repaired:
    return _Arrangement(handed, assignment, added_later, mended).run()


def _is_fixed(cell: NotebookNode) -> bool:
    """Whether students get it back as it was, whatever they did to it."""
    flags = (setting(cell, flag) for flag in ("locked", "grade", "task"))
    return any(flags) and not setting(cell, "solution")


class _Arrangement(Matching):
    def __init__(
        self,
        handed: list[HandedCell],
        assignment: Assignment,
        added_later: Collection[str],
        mended: bool,
    ) -> None:
        super().__init__(handed, assignment, added_later)
        self.mended = mended
        self.trouble.clear()  # Only what this arrangement does is told.
        places = ((self._place_of(name), name) for name in self.released)
        self.standing_for = {place: name for place, name in places if place is not None}

    def run(self) -> Repaired:
        # Each of our cells, with the student's own cells that follow it.
        groups: dict[str, list[NotebookNode]] = {"": []}
        last = ""
        for index in range(len(self.handed)):
            if name := self.standing_for.get(index):
                groups[last := name] = self._ours(name, index)
            elif not (self.mended and self._is_spare_stub(index)):
                groups[last].append(self._own(index))
        order = self._in_order(list(groups))
        before = ""
        for name, ours in self.released.items():
            if name not in groups and (cell := self._missing(name, ours)):
                if is_test(ours) or setting(ours, "solution"):  # below any answer that was retyped
                    order.insert(order.index(before) + 1, name)
                    groups[name] = [cell]
                else:
                    own = (i for i, c in enumerate(groups[before]) if c.id.startswith(ADDED))
                    groups[before].insert(next(own, len(groups[before])), cell)
            before = name if name in groups else before
        self.result.cells = [cell for name in order for cell in groups[name]]
        self._describe_answers()
        self.result.notes = self._notes()
        return self.result

    def _place_of(self, name: str) -> int | None:
        """As in nbgrader, of several copies the last one counts."""
        claiming = self._claiming(name)
        claiming = [i for i in claiming if self.handed[i].grade_id == name] or claiming
        if name in self.chosen:
            claiming = [i for i in claiming if not self._is_stub(self.handed[i])] or claiming
        if not claiming and name in self.exercises:
            claiming = [i for i in self.chosen[name] if self._answered_first_by(i) == name]
        return claiming[-1] if claiming else None

    def _answered_first_by(self, index: int) -> str:
        lacking = (name for name in self.exercises if not self._claiming(name))
        return next((name for name in lacking if index in self.chosen[name]), "")

    def _in_order(self, names: list[str]) -> list[str]:
        as_released = sorted(names, key=["", *self.released].index)
        if not self.mended or names == as_released:
            return names
        moved = [b for a, b in zip(names, as_released, strict=True) if a != b]
        self.trouble["Moved cells were put back"] = list(map(self._called, moved))
        return as_released

    def _called(self, name: str) -> str:
        return cell_id(self.released[name]) or "a provided cell"

    def _is_spare_stub(self, index: int) -> bool:
        spare = self.claims[index] in self.exercises and self._is_stub(self.handed[index])
        if spare:
            self.trouble["Blank copies of answer cells were left out"].append(self.claims[index])
        return spare

    def _ours(self, name: str, index: int) -> list[NotebookNode]:
        ours, came = self.released[name], self.handed[index]
        if cell_id(ours) and came.grade_id != name:
            self.trouble["Cells without their metadata were recognised"].append(name)
        edited = came.source.strip() != ours.source.strip() and not came.is_untouched
        if _is_fixed(ours):
            cell = self._cell(name, self._whole(name), [])
            if not edited or name in self.assignment.dropped:
                return [cell]
            self.trouble["Edited cells were restored"].append(name)
            return self._with_additions(cell, index)
        if not setting(ours, "solution"):  # nbgrader leaves such a cell as the student has it.
            cell = self._own(index) if edited else self._cell(name, came.source, [came])
            cell.metadata = copy.deepcopy(ours.metadata)
            return [cell]
        if self.mended and self._is_stub(came) and self.defining.get(name):
            came = self.handed[self.chosen[name][0]]
            self.trouble["Answers were found in other cells"].append(name)
        return [self._cell(name, came.source, [came])]

    def _with_additions(self, restored: NotebookNode, index: int) -> list[NotebookNode]:
        """What a student typed into a locked cell. Ours comes last, so that its values stand."""
        if restored.cell_type != "code":
            added = self._added_text(index)
            return [restored, self._own(index, added)] if added else [restored]
        ours = set(Code(restored.source).statements())
        theirs = (text for text in self.handed[index].code.statements() if text not in ours)
        added = "\n".join(text for text in theirs if supplies_names(Code(text)))
        return [self._own(index, added), restored] if added and self.mended else [restored]

    def _missing(self, name: str, ours: NotebookNode) -> NotebookNode | None:
        if _is_fixed(ours) or setting(ours, "solution"):
            cell = self._cell(name, self._whole(name), [])
            if setting(ours, "solution"):
                cell.id = RESTORED + digest(name)
        else:
            theirs = set().union(*(each.code.defines for each in self.handed))
            if not self.mended or ours.cell_type != "code" or Code(ours.source).defines <= theirs:
                return None
            cell = self._cell(name, ours.source, [])
        if ours.cell_type == "code" and name not in self.added_later:
            self.trouble["Missing cells were restored"].append(self._called(name))
        return cell

    def _whole(self, name: str) -> str:
        return self.tests.get(name) or MARK_SCHEME.sub("", self.released[name].source)

    def _cell(self, name: str, source: str, came_as: list[HandedCell]) -> NotebookNode:
        ours = self.released[name]
        cell = new_cell(ours.cell_type, source, came_as)
        cell.id, cell.metadata = digest(name), copy.deepcopy(ours.metadata)
        if not came_as and "attachments" in ours:
            cell.attachments = ours.attachments
        return cell

    def _own(self, index: int, source: str = "") -> NotebookNode:
        came = self.handed[index]
        cell = new_cell(
            "code" if came.kind == "code" else "markdown", source or came.source, [came]
        )
        cell.id = f"{ADDED}{index}"
        return cell

    def _describe_answers(self) -> None:
        """From the cells as they came, so that both arrangements give the same digests."""
        result, place = self.result, {name: i for i, name in self.standing_for.items()}

        def texts(places: Collection[int]) -> str:
            cells = (self.handed[i] for i in sorted(places))
            return digest([(c.source.strip(), c.attachments) for c in cells if c.source.strip()])

        everything = [i for i in range(len(self.handed)) if self._is_theirs(i)]
        result.answers[""] = texts(everything)  # for a test that follows no exercise
        for name in self.exercises:
            own = {*self.chosen[name], *self.defining[name]}
            result.answers[name] = texts(own or everything)
        result.untouched = [n for n in self.exercises if n in place and n not in result.attempted]
        for cell in filter(is_question, result.cells):
            own = {place[name]} if (name := cell_id(cell)) in place else set()
            answering = set(self.chosen.get(name, everything))  # A task may be done anywhere.
            result.answers[name] = texts(answering)
            if name in self.chosen and not answering:
                result.untouched.append(name)
            elif answering - own:
                add_tag(cell, SHOW_WITH + name)
