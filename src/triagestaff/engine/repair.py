"""Put a student's work into the source's notebook, whatever became of the cells around it."""

import copy
from collections import defaultdict
from collections.abc import Collection

from nbformat import NotebookNode

from ..model.assignment import Assignment
from ..model.cells import ADDED, cell_id, is_question, is_shown_with, key_of
from ..model.code import Code
from ..model.files import digest
from ..model.question import MARK_SCHEME
from .matching import Matching, Repaired, new_cell, supplies_names
from .submission import HandedCell


def repair(
    handed: list[HandedCell], assignment: Assignment, added_later: Collection[str] = ()
) -> Repaired:
    return _Repair(handed, assignment, added_later).run()


class _Repair(Matching):
    def run(self) -> Repaired:
        extras = self._extras()
        self.result.cells += extras[""]
        position = -1.0
        for name, released in self.released.items():
            places = self.chosen.get(name) or self._claiming(name)
            position = places[0] if places else position + 1e-4
            cell = self._restored(name, released)
            self.result.position[name] = position
            self.result.cells += [cell, *extras[name]]
        self._note_moves()
        self._describe_answers()
        self.result.notes = self._notes()
        return self.result

    def _describe_answers(self) -> None:
        result = self.result
        result.handed = [
            p for p in zip(self.claims, self.handed, strict=True) if p[1].kind == "code"
        ]
        for cell in result.cells:
            if (name := cell_id(cell)) in self.chosen or is_question(cell):
                others = [i for i in self.defining.get(name, []) if i not in self.chosen[name]]
                also = [self.handed[i].source.strip() for i in others]
                result.answers[name] = digest(cell.source.strip(), cell.get("attachments"), *also)
        result.untouched = [name for name in self.exercises if name not in result.attempted]
        for name in self.questions:
            self._describe_supporting_code(name)

    def _describe_supporting_code(self, name: str) -> None:
        result = self.result
        work = self._work_shown_with(name)
        shown = [key_of(cell) for cell in result.cells if is_shown_with(cell, name)]
        edited = result.edited & {*shown}
        result.saved |= {key: self.saved.get(key) for key in [*shown, *map(key_of, work)]}
        if work:  # A TA's mark is for that as well.
            texts = [(cell.source.strip(), cell.get("attachments")) for cell in work]
            texts += [(c.source, None) for claim, c in result.handed if claim in edited]
            result.answers[name] = digest(result.answers[name], texts)
        exercises = self.assignment.exercises
        tested = {each for each in exercises if exercises[each].tests}
        if not self.chosen[name] and all(cell_id(cell) in tested for cell in work):
            result.untouched.append(name)

    def _work_shown_with(self, question: str) -> list[NotebookNode]:
        """What the student wrote, of all that a TA sees under that answer."""
        result = self.result
        if not any(is_shown_with(cell, question) for cell in result.cells):
            return []
        return [
            cell
            for cell in result.cells
            if cell.id.startswith(ADDED)
            or (is_shown_with(cell, question) and cell_id(cell) in result.attempted)
        ]

    def _extras(self) -> dict[str, list[NotebookNode]]:
        """The student's other cells, by the cell of ours that they follow."""
        extras: dict[str, list[NotebookNode]] = defaultdict(list)
        used = {
            i: name
            for name, indices in self.chosen.items()
            for i in indices
            if name in self.exercises or not self._is_code(i)  # That has to run as well.
        }
        after = ""
        for i, (cell, claim) in enumerate(zip(self.handed, self.claims, strict=True)):
            after, source = used.get(i) or claim or after, cell.source
            if i in used or self._is_stub(cell) or not self._added_text(i) or cell.is_untouched:
                continue
            if claim and claim not in self.exercises:
                # A locked cell is restored, but the student's code may rely on what they added.
                ours = set(Code(self.released[claim].source).statements())
                added = (text for text in cell.code.statements() if text not in ours)
                source = "\n".join(text for text in added if supplies_names(Code(text)))
            if cell.code.defines & (given := self.assignment.dropped_names):
                # Their answer to a dropped exercise must not take the place of the given one.
                kept = (
                    text for text in Code(source).statements() if not Code(text).defines & given
                )
                source = "\n".join(kept)
            if source:
                extra = new_cell("code" if cell.kind == "code" else "markdown", source, [cell])
                extra.id = f"{ADDED}{i}"
                extras[after].append(extra)
                self.saved[extra.id] = None if claim else cell.saved_outputs
                self.result.own.add(extra.id)
                self.result.position[extra.id] = i + 0.5
        return extras

    def _restored(self, name: str, released: NotebookNode) -> NotebookNode:
        claiming = [self.handed[i] for i in self._claiming(name)]
        if len(claiming) > 1:
            self.trouble["Cells appeared more than once"].append(name)
        chosen = [self.handed[i] for i in self.chosen.get(name, [])]
        if came_as := chosen or claiming:
            self.saved[name] = came_as[0].saved_outputs
        if name in self.questions and chosen:
            source = "\n\n".join(map(self._as_written, self.chosen[name]))
        elif chosen:
            source = chosen[0].source
        else:
            source = self.tests.get(name) or MARK_SCHEME.sub("", released.source)
            matters = released.cell_type == "code" and name not in self.assignment.dropped
            if matters and not claiming and name not in self.added_later:
                self.trouble["Missing cells were restored"].append(name)
            elif matters and any(
                c.source.strip() != released.source.strip() and not c.is_untouched for c in claiming
            ):
                self.trouble["Edited cells were restored"].append(name)
                self.result.edited.add(name)
        cell = new_cell(released.cell_type, source, chosen)
        cell.id, cell.metadata = (
            released.get("id") or (digest(name) if cell_id(released) else name),
            copy.deepcopy(released.metadata),
        )
        if name in self.chosen:
            self.result.own.add(name)
        elif "attachments" in released:
            cell.attachments = released.attachments
        return cell

    def _is_code(self, index: int) -> bool:
        return bool(self.handed[index].code.body) and self.claims[index] not in self.questions

    def _as_written(self, index: int) -> str:
        text = self._added_text(index)
        return f"~~~~python\n{text}\n~~~~" if self._is_code(index) else text

    def _note_moves(self) -> None:
        ours = [name for name, cell in self.released.items() if cell.cell_type == "code"]
        ours = [name for name in ours if name in self.claims and name not in self.chosen]
        if moved := [
            b for a, b in zip(ours, sorted(ours, key=self.claims.index), strict=True) if a != b
        ]:
            self.trouble["Moved cells were put back"] = moved
