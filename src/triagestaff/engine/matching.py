"""Which of the course's cells each of a student's is, and where their answers are."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode, from_dict

from ..model.assignment import Assignment
from ..model.cells import cell_id, is_exercise, is_question, key_of, setting
from ..model.code import Code
from ..model.points import TYPED
from .submission import HandedCell

# Five words in a row, or ten characters of Chinese or Japanese.
SENTENCE = re.compile(r"(?:\b[^\W\d_]{1,30}[,:;']? +){4}[^\W\d_]|[\u3040-\u9fff]{10}")
NAMES_A_QUESTION = re.compile(r"""[#"'] *(answer to )?(question|q) ?\d""", re.IGNORECASE)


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


class Matching:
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
        for name in self.exercises:
            self._choose_code(name)
        self._choose_prose()

    def _notes(self) -> list[str]:
        notes = []
        for what, names in self.trouble.items():
            more = f" and {len(names) - 4} more" if len(names) > 4 else ""
            notes.append(f"{what}: {', '.join(names[:4])}{more}.")
        return notes

    def _recognise(self, cell: HandedCell) -> str:
        if cell.grade_id in self.released:
            return cell.grade_id
        name = cell.id if cell.id in self.released else ""
        if not name and cell.source.strip():
            alike = [
                n for n, ours in self.released.items() if ours.source.strip() == cell.source.strip()
            ]
            name = alike[0] if len(alike) == 1 and alike[0] not in self.questions else ""
            if cell.grade_id and any(other.grade_id == name for other in self.handed):
                name = ""  # It has been taken out since, and only looks like one that is left.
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
        untouched = bool(cell.nbgrader.get("solution")) and cell.is_untouched
        return untouched or not cell.source.strip() or self.assignment.is_stub(cell.code)

    def _is_theirs(self, index: int) -> bool:
        return self.claims[index] not in self.released or bool(self._added_text(index))

    def _choose_prose(self) -> None:
        """A written answer is its own cell, and any other text put under the question."""
        order = list(self.released)
        above = ((order[order.index(q) - 1], q) for q in self.questions if q != order[0])
        prompt_of = {name: question for name, question in above if _asks(self.released[name])}
        self.chosen |= {question: [] for question in self.questions}
        loose, under, last = [], "", ""
        in_code = defaultdict[str, list[int]](list)  # by the question that it may answer, if any
        tasks = {name for name, cell in self.released.items() if setting(cell, "task")}
        for i, (cell, claim) in enumerate(zip(self.handed, self.claims, strict=True)):
            last = claim or last
            if not claim and last in tasks:
                continue  # A task is answered in the cells that follow it.
            if last in self.assignment.dropped and self.released[last].cell_type != "code":
                under = ""
                continue  # The answer to a dropped question is no other's.
            if claim:
                under = claim if claim in self.questions else prompt_of.get(claim, "")
            elif cell.kind == "markdown":  # The question itself, with the answer typed into it?
                asked = (
                    q
                    for p, q in prompt_of.items()
                    if self.released[p].source.strip() in cell.source
                )
                under = next(asked, under)
            prose = cell.kind != "code" or not (cell.code.body or cell.source.lstrip()[:1] in "%!")
            if self._added_text(i) and (prose or claim in self.questions):
                if under:
                    self.chosen[under].append(i)
                elif cell.kind != "code" and claim not in self.exercises:
                    loose.append(i)
            if cell.kind == "code" and self._may_answer(i, under):
                in_code["" if claim else under].append(i)
        for question in self.questions:
            # Code beside a question that has an answer is only the student's working.
            self.chosen[question] = self.chosen[question] or in_code[question]
        loose = loose or in_code[""]
        for question in self.questions:
            # Rather show a TA a stray note than give 0 to an answer in an odd place.
            if loose and not self.chosen[question]:
                self.result.stray.append(question)
            self.chosen[question] = self.chosen[question] or loose
            if any(self.claims[i] != question for i in self.chosen[question]):
                self.trouble["Written answers were gathered from other cells"].append(question)

    def _may_answer(self, index: int, under: str) -> bool:
        """Whether a code cell has words for a TA, as a comment, a string or a `print`."""
        if not self._added_text(index):
            return False
        if claim := self.claims[index]:
            added = self._added_text(index)
            # An exercise's own comments are about its code, unless they name a question.
            aside = claim not in self.exercises and SENTENCE.search(Code(added).remarks)
            return bool(aside or NAMES_A_QUESTION.search(added)) and claim not in self.questions
        remarks = self.handed[index].code.remarks
        if under:
            return self.released[under].cell_type == "code" or bool(re.search(r"[^\W\d]", remarks))
        return bool(SENTENCE.search(remarks))

    def _added_text(self, index: int) -> str:
        """What the student typed in a cell, without any text that we had put there."""
        cell, claim = self.handed[index], self.claims[index]
        text = cell.source.strip()
        if claim and claim not in self.questions:
            # Its points may have changed since it was handed out.
            ours = {TYPED.sub("", x).strip() for x in self.released[claim].source.splitlines()}
            added = [x for x in text.splitlines() if TYPED.sub("", x).strip() not in ours]
            return "" if cell.is_untouched else "\n".join(added)
        stub = text in (self.released[q].source.strip() for q in self.questions)
        was_ours = claim or cell.nbgrader.get("locked")  # though it may have been taken out since
        return "" if stub or (was_ours and cell.is_untouched and not cell.attachments) else text


def _asks(cell: NotebookNode) -> bool:
    return cell.cell_type == "markdown" and bool(cell.source.strip()) and not is_question(cell)


def supplies_names(statement: Code) -> bool:
    importing = statement.modules or "path" in statement.source  # `import *`, `sys.path.append`
    return bool(statement.defines or importing) and "checking" not in statement.uses


def new_cell(kind: str, source: str, handed: list[HandedCell]) -> NotebookNode:
    cell: NotebookNode = from_dict({"cell_type": kind, "metadata": {}, "source": source})
    if kind == "code":
        cell.update(outputs=[], execution_count=None)
    elif attachments := {name: data for each in handed for name, data in each.attachments.items()}:
        cell.attachments = attachments
    return cell
