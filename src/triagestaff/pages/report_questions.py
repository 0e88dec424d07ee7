"""How the class did on a written question, item by item and TA by TA."""

import re
from collections import Counter
from dataclasses import dataclass, field

from ..model.question import Question
from ..model.result import Result
from ..term.rules.mark import Mark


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


def question_row(question: Question, results: list[tuple[Mark, Result]]) -> QuestionRow:
    row, name = QuestionRow(question), question.id
    for work, result in {m.owner: (m.work, result) for m, result in results if m.work}.values():
        cell = work.cell(name)
        if name in result.stray and not cell.score:
            row.stray += 1
        elif cell.automatic != 0:
            row.answered += 1
            if (score := cell.score) is None:
                continue
            row.marks.append(score)
            row.by_ta.setdefault(cell.given.ta if cell.given else "", []).append(score)
            if (ticked := cell.ticked) is not None:
                row.ticked += 1
                row.missed.update(set(range(len(question.items))) - set(ticked))
            else:
                row.unexplained += score < question.points and not cell.comment
    return row
