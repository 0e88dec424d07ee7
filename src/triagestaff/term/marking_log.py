"""Who gave each mark, when, and for which items of the mark scheme."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from nbgrader.api import Gradebook

from ..model.assignment import Question
from ..model.files import digest
from . import own_tables
from .own_tables import LOG

OVERRIDE = re.compile(r"Mark for (?P<test>\S+) set to (?P<score>[\d.]+): (?P<reason>.*)")


class Item(NamedTuple):
    """One of a mark scheme's, as it was when a mark was given."""

    words: str  # a digest
    points: float
    ticked: bool
    missed: str  # a digest of its "Missed" line, or "" if it has none


@dataclass
class Entry:
    submission: str
    cell: str
    text: str  # a digest of the answer, or "" where none is known
    score: float | None
    comment: str = ""
    items: list[Item] | None = None
    ta: str = ""
    at: datetime | None = None  # None for a mark that was found in the gradebook
    note: str = ""  # why a build changed it
    id: int = 0

    def __post_init__(self) -> None:
        self.items = self.items and [Item(*each) for each in self.items]  # JSON gives lists.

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
        today = items_of(question, ())
        then, now = [item.words for item in self.items], [item.words for item in today]
        if then == now:
            return list(range(len(now)))
        found, free = dict[int, int](), dict(enumerate(today))
        for place, item in enumerate(self.items):
            if fits := [i for i, each in free.items() if each.words == item.words]:
                found[place] = fits[0]
                del free[fits[0]]
        for place, item in enumerate(self.items):
            fits = [i for i, each in free.items() if item.missed and each.missed == item.missed]
            if place not in found and len(fits) == 1:
                found[place] = fits[0]
                del free[fits[0]]
        return None if free else [found[place] for place in sorted(found)]

    def is_reworded_in(self, question: Question) -> bool:
        words = {item.words for item in items_of(question, ())}
        return any(item.words not in words for item in self.items or [])

    def ticked(self, question: Question) -> list[int] | None:
        places = self.places(question)
        pairs = zip(places or [], self.items or [], strict=False)
        return None if places is None else sorted(place for place, item in pairs if item.ticked)

    def missed(self, question: Question) -> dict[int, float]:
        """The points of each item that was not ticked, unless the mark is full without them."""
        pairs = zip(self.places(question) or [], self.items or [], strict=False)
        short = (self.score or 0) < question.points
        return {place: item.points for place, item in sorted(pairs) if short and not item.ticked}


def items_of(question: Question, ticked: Collection[int]) -> list[Item]:
    lines = zip(question.items, question.missed, strict=True)
    return [
        Item(_key(words), points, i in ticked, missed and _key(missed))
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


def override_reasons(comment: str) -> dict[str, str]:
    """By test."""
    lines = map(OVERRIDE.fullmatch, comment.splitlines())
    return {found["test"]: found["reason"] for found in lines if found}


def without_outdated_overrides(comment: str, by_hand: Mapping[str, float]) -> str:
    """An override's reason is a line of its exercise's comment, which Formgrader leaves behind."""

    def holds(line: str) -> bool:
        found = OVERRIDE.fullmatch(line)
        return not found or (
            found["test"] in by_hand and f"{round(by_hand[found['test']], 2):g}" == found["score"]
        )

    return "\n".join(filter(holds, comment.split("\n")))
