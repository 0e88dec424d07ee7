"""Which items of today's mark scheme a TA's ticks stand for."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from ...model.files import digest
from ...model.question import Question
from ..facts import Judgement, Scheme


class Item(NamedTuple):
    words: str  # a digest
    points: float
    ticked: bool
    missed: str  # a digest of its "Missed" line, or "" if it has none


def items_of(question: Question, ticked: Collection[int] = ()) -> list[list[Any]]:
    lines = zip(question.items, question.missed, strict=True)
    return [
        list(Item(_key(words), points, i in ticked, missed and _key(missed)))
        for i, ((points, words), missed) in enumerate(lines)
    ]


@cache
def _key(words: str) -> str:
    return digest(words.split())


def ticks_in(question: Question, given: Judgement, schemes: Iterable[Scheme]) -> list[int] | None:
    """None if the items are no longer the same."""
    items = given.items or []
    if [item[0] for item in items] == [_key(words) for _, words in question.items] != []:
        return [place for place, item in enumerate(items) if Item(*item).ticked]
    today = items_of(question)
    if not (found := followed(items, today)):
        for scheme in (each for each in schemes if each.id > given.id):
            items = followed(items, scheme.items) or items
        found = followed(items, today)
    return [place for place, item in enumerate(found) if item.ticked] if found else None


def followed(before: Sequence[Sequence[Any]], after: Sequence[Sequence[Any]]) -> list[Item]:
    """The later items with the earlier ticks, or none unless they are the same items.

    An item is known by its words, or else by its "Missed" line. Its place proves nothing.
    """
    if len(before) != len(after):
        return []
    new, left = [Item(*each) for each in after], list[Item]()
    free, ticked = dict(enumerate(new)), dict[int, bool]()
    for item in (Item(*each) for each in before):
        if (place := next((i for i in free if free[i].words == item.words), None)) is None:
            left.append(item)
        else:
            ticked[place] = item.ticked
            del free[place]
    for item in left:
        fits = [i for i, each in free.items() if item.missed and each.missed == item.missed]
        if len(fits) != 1:
            return []
        ticked[fits[0]] = item.ticked
        del free[fits[0]]
    return [item._replace(ticked=ticked[place]) for place, item in enumerate(new)]
