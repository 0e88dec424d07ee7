"""How the class did on a written question, item by item and TA by TA."""

import re
from collections import Counter
from dataclasses import dataclass, field

from ..model.assignment import Question
from ..term.marks import Mark


@dataclass
class QuestionRow:
    question: Question
    answered: int = 0
    stray: int = 0  # who left it blank, and have a note somewhere else
    marks: list[float] = field(
        default_factory=list
    )  # of the answers, so that blanks do not drag a mean to 0
    by_ta: dict[str, list[float]] = field(default_factory=dict)
    ticked: int = 0  # answers that were marked by the scheme
    missed: Counter[int] = field(default_factory=Counter)  # by the item's place
    unexplained: int = 0

    @property
    def asked(self) -> str:
        return re.sub(r"\A#+ .*", "", self.question.prompt).strip()


def question_row(question: Question, graded: list[Mark]) -> QuestionRow:
    row, name = QuestionRow(question), question.id
    for mark in {each.owner: each for each in graded}.values():
        score, entry = mark.parts[name], mark.entries.get(name)
        if mark.result and name in mark.result.stray and not score:
            row.stray += 1
        elif name not in mark.unanswered:
            row.answered += 1
            if score is None:
                continue
            row.marks.append(score)
            row.by_ta.setdefault(entry.ta if entry else "", []).append(score)
            if entry and (ticked := entry.ticked(question)) is not None:
                row.ticked += 1
                row.missed.update(set(range(len(question.items))) - set(ticked))
            else:
                row.unexplained += score < question.points and name not in mark.comments
    return row
