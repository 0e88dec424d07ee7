"""What each cell of one attempt earns: its automatic score, or what a TA gave for that text."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from ...model.cells import id_in
from ...model.code import Code
from ...model.files import digest
from ..facts import Graded, Judgement, Scheme
from .records import Points
from .ticks import ticks_in


@dataclass(frozen=True)
class CellMark:
    automatic: float | None = None
    by_hand: float | None = None
    extra: float = 0
    given: Judgement | None = None  # for this text
    ticked: Sequence[int] | None = None
    # A mark for another text, or for other items. Until a TA has looked, the cell has no score.
    outdated: Judgement | None = None
    history: Sequence[Judgement] = ()

    @property
    def score(self) -> float | None:
        score = self.automatic if self.by_hand is None else self.by_hand
        return None if self.outdated or score is None else score + self.extra

    @property
    def comment(self) -> str:
        return self.given.comment if self.given else ""


@cache
def test_digest(source: str) -> str:
    return digest(Code(source).without_wording())


def by_cell(
    points: Points, judgements: Sequence[Judgement], answers: Mapping[str, Mapping[str, str]]
) -> dict[str, list[Judgement]]:
    """Each under today's name for its cell. `answers` has each cell's text in each set of files."""
    found = defaultdict[str, list[Judgement]](list)
    for each in judgements:
        cells = [each.cell]
        if (
            each.cell not in points.notebook_of
        ):  # Its name changes with the notebooks that share it.
            same = (c for c in points.notebook_of if id_in(c) == id_in(each.cell))
            texts = answers.get(each.files, {})
            cells = [c for c in same if texts.get(points.answer_of(c)) == each.text][:1]
        for cell in cells:
            # The same files hold the same code, whichever cells a later grader takes for it.
            by_files = each.files in answers and (cell not in points.questions or not each.text)
            text = answers[each.files].get(points.answer_of(cell), "") if by_files else each.text
            found[cell].append(each if text == each.text else replace(each, text=text))
    return found


def judged_cells(
    points: Points,
    graded: Graded,
    judgements: Mapping[str, Sequence[Judgement]],
    rivals: Collection[Graded],
    schemes: Sequence[Scheme],
) -> dict[str, CellMark]:
    """Those on which a TA has said anything. `rivals` are the attempts that may count."""
    found = {}
    for cell, history in judgements.items():
        automatic, latest = graded.scores.get(cell), {each.text: each for each in history}
        given = latest.get(graded.answers.get(points.answer_of(cell), ""))
        scored = [e for e in history if e.score is not None and latest[e.text] is e]
        outdated, ticked, score = None, None, given.score if given else None
        if cell not in points.of_cell:  # An exercise has only a comment.
            given = history[-1]
        elif question := points.questions.get(cell):
            if given and given.items is not None:
                ticked = ticks_in(question, given, (s for s in schemes if s.cell == cell))
                score, outdated = (
                    (None, given) if ticked is None else (question.score(ticked), None)
                )
            elif not given and scored:
                # A blank in place of a marked answer may be an accident, unless that still counts.
                still_there = any(r.answers.get(cell) == scored[-1].text for r in rivals)
                outdated = None if automatic is not None and still_there else scored[-1]
        elif not given and scored and scored[-1].score != automatic:
            outdated = scored[-1]
        found[cell] = CellMark(
            automatic, score, history[-1].extra, given, ticked, outdated, history
        )
    return found
