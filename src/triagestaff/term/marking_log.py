"""Who gave each mark, when, and for which items of the mark scheme."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import cache
from typing import Any

from nbgrader.api import Gradebook

from ..model.assignment import Question
from ..model.files import digest
from . import own_tables
from .own_tables import LOG

WORDS, MISSED = 0, 3  # places in a logged item
OVERRIDE = re.compile(r"Mark for (?P<test>\S+) set to (?P<score>[\d.]+): (?P<reason>.*)")


@dataclass
class Entry:
    submission: str
    cell: str
    text: str  # a digest of the answer, or "" where none is known
    score: float | None
    comment: str = ""
    # For each: a digest of its words, its points, its tick, and a digest of its "Missed" line.
    items: list[Any] | None = None
    ta: str = ""
    at: datetime | None = None  # None for a mark that was found in the gradebook
    note: str = ""  # why a build changed it
    id: int = 0

    def save(self, gradebook: Gradebook) -> None:
        """As part of the caller's transaction."""
        own_tables.create(gradebook, LOG)
        values = {name: value for name, value in asdict(self).items() if name != "id"}
        gradebook.db.execute(LOG.insert().values(**values))

    def places(self, question: Question) -> list[int] | None:
        """Where each of its items is in today's scheme. None unless they are the same items.

        An item is known by its words, or else by its "Missed" line. Its place proves nothing.
        """
        if self.items is None or len(self.items) != len(question.items):
            return None
        today, found = items_of(question, ()), dict[int, int]()
        for part in (WORDS, MISSED):
            for place, item in enumerate(self.items):
                fits = [
                    i
                    for i, each in enumerate(today)
                    if item[part] and each[part] == item[part] and i not in found.values()
                ]
                if place not in found and (len(fits) == 1 or (fits and part == WORDS)):
                    found[place] = fits[0]
        return [found[i] for i in sorted(found)] if len(found) == len(today) else None

    def is_reworded_in(self, question: Question) -> bool:
        words = {item[WORDS] for item in items_of(question, ())}
        return any(item[WORDS] not in words for item in self.items or [])

    def ticked(self, question: Question) -> list[int] | None:
        places = self.places(question)
        pairs = zip(places or [], self.items or [], strict=False)
        return None if places is None else sorted(place for place, item in pairs if item[2])

    def missed(self, question: Question) -> dict[int, float]:
        """The points of each item that was not ticked, unless the mark is full without them."""
        pairs = zip(self.places(question) or [], self.items or [], strict=False)
        short = (self.score or 0) < question.points
        return {place: item[1] for place, item in sorted(pairs) if short and not item[2]}


def items_of(question: Question, ticked: Collection[int]) -> list[Any]:
    lines = zip(question.items, question.missed, strict=True)
    return [
        [_key(words), points, i in ticked, missed and _key(missed)]
        for i, ((points, words), missed) in enumerate(lines)
    ]


@cache
def _key(words: str) -> str:
    return digest(words.split())


def read_log(gradebook: Gradebook, submissions: Any, cell: str = "") -> list[Entry]:
    """Oldest first. `submissions` are ids, or a query for them."""
    wanted = [LOG.c.submission.in_(submissions), *[LOG.c.cell == cell] * bool(cell)]
    rows = own_tables.select(gradebook, LOG, *wanted)
    return sorted((Entry(**row._mapping) for row in rows), key=lambda entry: entry.id)


def standing(log: Sequence[Entry], text: str, score: float | None) -> Entry | None:
    """The entry for the gradebook's mark. None if that was given elsewhere, as in Formgrader."""
    last = next((entry for entry in reversed(log) if entry.text in (text, "")), None)
    return last if last and score is not None and last.score == score else None


def without_outdated_overrides(comment: str, by_hand: Mapping[str, float]) -> str:
    """An override's reason is a line of its exercise's comment, which Formgrader leaves behind."""

    def holds(line: str) -> bool:
        found = OVERRIDE.fullmatch(line)
        return not found or (
            found["test"] in by_hand and f"{round(by_hand[found['test']], 2):g}" == found["score"]
        )

    return "\n".join(filter(holds, comment.split("\n")))
