"""Put a student's work into the source's notebook, whatever became of the cells around it."""

import ast
import copy
import hashlib
from collections import defaultdict
from dataclasses import dataclass, field

from nbformat import NotebookNode, from_dict

from ..model.assignment import MARK_SCHEME, cell_id, is_exercise, is_question
from ..model.code import DEFINITIONS, Code
from .submission import HandedCell
from .verdict import Case


@dataclass
class Repaired:
    cells: list[NotebookNode] = field(default_factory=list)
    # By cell id: where it stood in the student's notebook, which is the order that they ran it in.
    position: dict[str, float] = field(default_factory=dict)
    own: set[str] = field(default_factory=set)  # the ids of the cells that the student wrote
    notes: list[str] = field(default_factory=list)


def repair(handed: list[HandedCell], case: Case) -> Repaired:
    return _Repair(handed, case).run()


class _Repair:
    def __init__(self, handed: list[HandedCell], case: Case) -> None:
        self.added_later = case.added_later
        self.handed = handed
        self.result = Repaired()
        self.trouble: dict[str, list[str]] = defaultdict(list)
        # The release supplies the checksums, and any text that students see. Tests come whole.
        self.released = {cell_id(cell) or cell.id: cell for cell in case.release.cells}
        self.tests = {test.id: test.source for test in case.assignment.tests}
        self.exercises = [name for name, cell in self.released.items() if is_exercise(cell)]
        self.questions = [
            name
            for name, cell in self.released.items()
            if is_question(cell) and cell.metadata.nbgrader.solution
        ]
        self.claims = [self._recognise(cell) for cell in handed]  # which of our cells each one is
        self.chosen: dict[str, list[int]] = {}  # the handed cells that make up each answer

    def run(self) -> Repaired:
        for name in self.exercises:
            self._choose_code(name)
        self._choose_prose()
        extras = self._extras()
        self.result.cells += extras[""]
        position = -1.0
        for name, released in self.released.items():
            places = self.chosen.get(name) or self._claiming(name)
            position = places[0] if places else position + 1e-4
            cell = self._restored(name, released)
            self.result.position[cell.id] = position
            self.result.cells += [cell, *extras[name]]
        self._note_moves()
        for what, names in self.trouble.items():
            listed = ", ".join(names[:4]) + (
                f" and {len(names) - 4} more" if len(names) > 4 else ""
            )
            self.result.notes.append(f"{what}: {listed}.")
        return self.result

    def _recognise(self, cell: HandedCell) -> str:
        if cell.grade_id in self.released:
            return cell.grade_id
        name = cell.id if cell.id in self.released else ""
        if not name:
            alike = [
                n for n, ours in self.released.items() if ours.source.strip() == cell.source.strip()
            ]
            name = alike[0] if len(alike) == 1 and alike[0] not in self.questions else ""
        if name and cell_id(self.released[name]):
            self.trouble["Cells without their metadata were recognised"].append(name)
        return name

    def _claiming(self, name: str) -> list[int]:
        return [i for i, claim in enumerate(self.claims) if claim == name]

    def _choose_code(self, name: str) -> None:
        """The last cell that defines the name is the answer, as it was in the student's kernel."""
        own = self._claiming(name)
        defining = [
            i
            for i, cell in enumerate(self.handed)
            if name in cell.code.defines and not cell.code.is_stub
            if self.claims[i] in ("", name)
        ]
        self.chosen[name] = defining[-1:] or own[:1]
        if defining and defining[-1] not in own:
            self.trouble["Answers were found in other cells"].append(name)
        elif not defining and own and self.handed[own[0]].kind != "code":
            self.trouble["Answer cells were turned back into code"].append(name)

    def _choose_prose(self) -> None:
        """A written answer is its own cell, and any other text put under the question."""
        order = list(self.released)
        prompt_of = {order[order.index(question) - 1]: question for question in self.questions}
        self.chosen |= {question: [] for question in self.questions}
        loose, under = [], ""
        for i, (cell, claim) in enumerate(zip(self.handed, self.claims, strict=True)):
            if claim:
                under = claim if claim in self.questions else prompt_of.get(claim, "")
            elif cell.kind == "markdown":  # The question itself, with the answer typed into it?
                asked = (
                    q
                    for p, q in prompt_of.items()
                    if self.released[p].source.strip() in cell.source
                )
                under = next(asked, under)
            # Code beside a question is the student's working, unless it is only comments or prose.
            prose = cell.kind != "code" or not (
                cell.code.statements() or cell.source.lstrip()[:1] in "%!"
            )
            if self._added_text(i) and (prose or claim in self.questions):
                if under:
                    self.chosen[under].append(i)
                elif cell.kind != "code" and claim not in self.exercises:
                    loose.append(i)
        for question in self.questions:
            # Rather show a TA a stray note than give 0 to an answer in an odd place.
            self.chosen[question] = self.chosen[question] or loose
            if any(self.claims[i] != question for i in self.chosen[question]):
                self.trouble["Written answers were gathered from other cells"].append(question)

    def _added_text(self, index: int) -> str:
        """What the student typed in a cell, without any text that we had put there."""
        cell, claim = self.handed[index], self.claims[index]
        text = cell.source.strip()
        if claim and claim not in self.questions:
            ours = {line.strip() for line in self.released[claim].source.splitlines()}
            added = [line for line in text.splitlines() if line.strip() not in ours]
            return "" if _is_untouched(cell) else "\n".join(added)
        return "" if text in (self.released[q].source.strip() for q in self.questions) else text

    def _extras(self) -> dict[str, list[NotebookNode]]:
        """The student's other cells, by the cell of ours that they follow."""
        extras: dict[str, list[NotebookNode]] = defaultdict(list)
        used = {i: name for name, indices in self.chosen.items() for i in indices}
        after = ""
        for i, (cell, claim) in enumerate(zip(self.handed, self.claims, strict=True)):
            after, source = used.get(i) or claim or after, cell.source
            if i in used or cell.code.is_stub or not self._added_text(i) or _is_untouched(cell):
                continue
            if claim and claim not in self.exercises:
                # A locked cell is restored, but the student's code may rely on what they added.
                ours = set(Code(self.released[claim].source).statements())
                added = cell.code.statements(*DEFINITIONS, ast.Assign, ast.AnnAssign)
                source = "\n".join(statement for statement in added if statement not in ours)
            if source:
                extra = _new_cell("code" if cell.kind == "code" else "markdown", source, [cell])
                extra.id = f"student-cell-{i}"
                extras[after].append(extra)
                self.result.own.add(extra.id)
                self.result.position[extra.id] = i + 0.5
        return extras

    def _restored(self, name: str, released: NotebookNode) -> NotebookNode:
        claiming = [self.handed[i] for i in self._claiming(name)]
        if len(claiming) > 1:
            self.trouble["Cells appeared more than once"].append(name)
        chosen = [self.handed[i] for i in self.chosen.get(name, [])]
        if name in self.questions and chosen:
            source = "\n\n".join(map(self._added_text, self.chosen[name]))
        elif chosen:
            source = chosen[0].source
        else:
            source = self.tests.get(name) or MARK_SCHEME.sub("", released.source)
            matters = released.cell_type == "code"
            if matters and not claiming and name not in self.added_later:
                self.trouble["Missing cells were restored"].append(name)
            elif matters and any(
                c.source.strip() != released.source.strip() and not _is_untouched(c)
                for c in claiming
            ):
                self.trouble["Edited cells were restored"].append(name)
        cell = _new_cell(released.cell_type, source, chosen)
        cell.id, cell.metadata = released.id, copy.deepcopy(released.metadata)
        if name in self.chosen:
            self.result.own.add(cell.id)
        return cell

    def _note_moves(self) -> None:
        ours = [name for name, cell in self.released.items() if cell.cell_type == "code"]
        ours = [name for name in ours if name in self.claims and name not in self.chosen]
        if moved := [
            b for a, b in zip(ours, sorted(ours, key=self.claims.index), strict=True) if a != b
        ]:
            self.trouble["Moved cells were put back"] = moved


def _new_cell(kind: str, source: str, handed: list[HandedCell]) -> NotebookNode:
    cell: NotebookNode = from_dict({"cell_type": kind, "metadata": {}, "source": source})
    if kind == "code":
        cell.update(outputs=[], execution_count=None)
    elif attachments := {name: data for each in handed for name, data in each.attachments.items()}:
        cell.attachments = attachments
    return cell


def _is_untouched(cell: HandedCell) -> bool:
    """Whether a cell is as it was handed out, in any release, by nbgrader's checksum."""
    meta = cell.nbgrader
    grade, solution = bool(meta.get("grade")), bool(meta.get("solution"))
    locked = not solution and (grade or bool(meta.get("locked")))
    points = meta.get("points") if grade else None
    worth = str(float(points)) if isinstance(points, int | float) and abs(points) < 1e9 else ""
    text = f"{cell.source}{cell.kind}{grade}{solution}{locked}{cell.grade_id}{worth}"
    return meta.get("checksum") == hashlib.md5(text.encode(errors="replace")).hexdigest()
