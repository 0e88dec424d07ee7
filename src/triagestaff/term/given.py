"""What TAs gave for each text of a student's, so that it stands again if that text comes back."""

from dataclasses import asdict, dataclass, field
from typing import Self

from nbgrader.api import Gradebook

from ..model.assignment import Assignment
from . import own_tables
from .own_tables import GIVEN, SET_ASIDE
from .stored import Stored


@dataclass
class Given:
    # By cell, and then by a digest of its answer's text.
    scores: dict[str, dict[str, float]] = field(default_factory=dict)
    comments: dict[str, dict[str, str]] = field(default_factory=dict)

    @classmethod
    def read(
        cls, gradebook: Gradebook, assignment: Assignment, stored: Stored, texts: dict[str, str]
    ) -> Self:
        """With what the gradebook holds now, which is for `texts`."""
        row, aside = (own_tables.read(gradebook, table, stored.id) for table in (GIVEN, SET_ASIDE))
        given = cls(**row.marks) if row else cls()
        waiting = set()
        for _, name, _, score, _, needs_a_ta in stored.grades:
            answer, known = assignment.answer_of(name), given.scores.setdefault(name, {})
            if needs_a_ta and score is not None:
                waiting.add(answer)
                if aside and (text := aside.answers.get(name)):
                    known.setdefault(text, score)
            elif score is None:
                known.pop(texts.get(answer, ""), None)
            elif answer in texts:
                known[texts[answer]] = score
        for answer in texts.keys() - waiting:
            given.comments.setdefault(answer, {})[texts[answer]] = stored.comments.get(answer, "")
        return given

    def score(self, cell: str, text: str | None) -> float | None:
        return self.scores.get(cell, {}).get(text or "")

    def save(self, gradebook: Gradebook, submission_id: str) -> None:
        own_tables.write(gradebook, GIVEN, submission_id, marks=asdict(self))
