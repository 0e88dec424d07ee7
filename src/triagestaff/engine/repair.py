"""Put a student's work into the source's notebook, whatever became of the cells around it."""

import copy
import hashlib
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode, from_dict

from ..model.assignment import MARK_SCHEME, Assignment
from ..model.cells import ADDED, cell_id, is_exercise, is_question, is_shown_with, key_of
from ..model.code import Code
from ..model.files import digest
from .submission import HandedCell


@dataclass
class Repaired:
    """Cells are named by `key_of`."""

    cells: list[NotebookNode] = field(default_factory=list)
    # Where each stood in the student's notebook, which is the order that they ran it in.
    position: dict[str, float] = field(default_factory=dict)
    own: set[str] = field(default_factory=set)  # the cells that the student wrote
    edited: set[str] = field(default_factory=set)  # code cells of ours that the student changed
    # The code cells as they came, each with the cell of ours that it is, if any.
    handed: list[tuple[str, HandedCell]] = field(default_factory=list)
    attempted: set[str] = field(default_factory=set)  # exercises
    untouched: list[str] = field(default_factory=list)  # exercises and questions
    stray: list[str] = field(default_factory=list)  # questions with only a note from elsewhere
    answers: dict[str, str] = field(default_factory=dict)  # a digest of each one's text
    notes: list[str] = field(default_factory=list)
    saved: dict[str, Any] = field(default_factory=dict)  # what the cells that a TA sees had shown

    def code(self, source: str) -> Code:
        """Read once already, most likely."""
        return next((c.code for _, c in self.handed if c.source == source), None) or Code(source)


def repair(
    handed: list[HandedCell], assignment: Assignment, added_later: Collection[str] = ()
) -> Repaired:
    return _Repair(handed, assignment, added_later).run()


class _Repair:
    def __init__(
        self, handed: list[HandedCell], assignment: Assignment, added_later: Collection[str]
    ) -> None:
        self.assignment, self.added_later = assignment, added_later
        self.handed = handed
        self.result = Repaired()
        self.trouble: dict[str, list[str]] = defaultdict(list)
        # The release supplies any text that students see. Tests come whole.
        self.released = {key_of(cell): cell for cell in assignment.release.cells}
        self.tests = {test.id: test.source for test in assignment.tests}
        self.exercises = [name for name, cell in self.released.items() if is_exercise(cell)]
        self.questions = [
            name
            for name, cell in self.released.items()
            if is_question(cell) and cell.metadata.nbgrader.solution
        ]
        self.claims = [self._recognise(cell) for cell in handed]  # which of our cells each one is
        self.chosen: dict[str, list[int]] = {}  # the handed cells that make up each answer
        self.defining: dict[str, list[int]] = {}  # those that define each exercise
        self.saved: dict[str, Any] = {}  # the outputs that each cell came with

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
            self.result.position[name] = position
            self.result.cells += [cell, *extras[name]]
        self._note_moves()
        self._describe_answers()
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
        """The exercise's own cell is the answer, unless that is blank and another defines it."""
        own, names = self._claiming(name), self.assignment.exercises[name].names
        attempts = [i for i, cell in enumerate(self.handed) if not self._is_stub(cell)]
        defining = self.defining[name] = [
            i
            for i in attempts
            if names & self.handed[i].code.defines and self.claims[i] in ("", name)
        ]
        in_place = [i for i in defining if i in own]
        # A definition is likelier to be the answer than a later line that reuses the name.
        defined = [i for i in defining if names - self.handed[i].code.variables]
        self.chosen[name] = (in_place or defined or defining)[-1:] or own[:1]
        if any(
            i in own or (names & self.handed[i].code.defines and self._is_theirs(i))
            for i in attempts
        ):
            self.result.attempted.add(name)
        if defining and not in_place:
            self.trouble["Answers were found in other cells"].append(name)
        elif not defining and own and self.handed[own[0]].kind != "code":
            self.trouble["Answer cells were turned back into code"].append(name)

    def _is_stub(self, cell: HandedCell) -> bool:
        untouched = bool(cell.nbgrader.get("solution")) and _is_untouched(cell)
        return untouched or not cell.source.strip() or self.assignment.is_stub(cell.code)

    def _is_theirs(self, index: int) -> bool:
        return self.claims[index] not in self.released or bool(self._added_text(index))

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
            self._describe_work_behind(name)

    def _describe_work_behind(self, name: str) -> None:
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
            prose = cell.kind != "code" or not (cell.code.body or cell.source.lstrip()[:1] in "%!")
            if self._added_text(i) and (prose or claim in self.questions):
                if under:
                    self.chosen[under].append(i)
                elif cell.kind != "code" and claim not in self.exercises:
                    loose.append(i)
        for question in self.questions:
            # Rather show a TA a stray note than give 0 to an answer in an odd place.
            self.result.stray += [question] * bool(loose and not self.chosen[question])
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
        stub = text in (self.released[q].source.strip() for q in self.questions)
        return "" if stub or (claim and _is_untouched(cell) and not cell.attachments) else text

    def _extras(self) -> dict[str, list[NotebookNode]]:
        """The student's other cells, by the cell of ours that they follow."""
        extras: dict[str, list[NotebookNode]] = defaultdict(list)
        used = {i: name for name, indices in self.chosen.items() for i in indices}
        after = ""
        for i, (cell, claim) in enumerate(zip(self.handed, self.claims, strict=True)):
            after, source = used.get(i) or claim or after, cell.source
            if i in used or self._is_stub(cell) or not self._added_text(i) or _is_untouched(cell):
                continue
            if claim and claim not in self.exercises:
                # A locked cell is restored, but the student's code may rely on what they added.
                ours = set(Code(self.released[claim].source).statements())
                added = (text for text in cell.code.statements() if text not in ours)
                source = "\n".join(text for text in added if _supplies_names(Code(text)))
            if cell.code.defines & (given := self.assignment.dropped_names):
                # Their answer to a dropped exercise must not take the place of the given one.
                kept = (
                    text for text in Code(source).statements() if not Code(text).defines & given
                )
                source = "\n".join(kept)
            if source:
                extra = _new_cell("code" if cell.kind == "code" else "markdown", source, [cell])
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
            source = "\n\n".join(map(self._added_text, self.chosen[name]))
        elif chosen:
            source = chosen[0].source
        else:
            source = self.tests.get(name) or MARK_SCHEME.sub("", released.source)
            matters = released.cell_type == "code" and name not in self.assignment.dropped
            if matters and not claiming and name not in self.added_later:
                self.trouble["Missing cells were restored"].append(name)
            elif matters and any(
                c.source.strip() != released.source.strip() and not _is_untouched(c)
                for c in claiming
            ):
                self.trouble["Edited cells were restored"].append(name)
                self.result.edited.add(name)
        cell = _new_cell(released.cell_type, source, chosen)
        cell.id, cell.metadata = (
            released.get("id") or (digest(name) if cell_id(released) else name),
            copy.deepcopy(released.metadata),
        )
        if name in self.chosen:
            self.result.own.add(name)
        elif "attachments" in released:
            cell.attachments = released.attachments
        return cell

    def _note_moves(self) -> None:
        ours = [name for name, cell in self.released.items() if cell.cell_type == "code"]
        ours = [name for name in ours if name in self.claims and name not in self.chosen]
        if moved := [
            b for a, b in zip(ours, sorted(ours, key=self.claims.index), strict=True) if a != b
        ]:
            self.trouble["Moved cells were put back"] = moved


def _supplies_names(statement: Code) -> bool:
    importing = statement.modules or "path" in statement.source  # `import *`, `sys.path.append`
    return bool(statement.defines or importing) and "checking" not in statement.uses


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
