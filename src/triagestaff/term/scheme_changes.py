"""When a mark scheme changes, the marks that were ticked from it follow."""

from collections import Counter
from dataclasses import replace

from nbgrader.api import Grade, Gradebook

from ..model.assignment import Assignment, Question
from . import own_tables
from .given import Given
from .marking_log import Entry, items_of, standing
from .stored import Stored, by_cell, read_stored
from .times import now


def follow_schemes(gradebook: Gradebook, assignment: Assignment) -> list[str]:
    """Returns what to tell the instructor."""
    own_tables.take_write_lock(gradebook)
    counts = Counter[tuple[str, bool]]()
    for stored in read_stored(gradebook, assignment.name).values():
        for question in assignment.questions:
            # The last for each text, since another attempt's mark may come to count.
            for entry in {each.text: each for each in stored.log.get(question.id, [])}.values():
                if (
                    entry.items is not None
                    and (moved := _follow(gradebook, assignment, stored, question, entry))
                    is not None
                ):
                    counts[question.id, moved] += 1
    gradebook.db.commit()
    return [
        f"{assignment.name}: {count} of the marks for {name} "
        + (
            "changed with its mark scheme."
            if moved
            else "go back to the TAs, since its items are not the same."
        )
        for (name, moved), count in sorted(counts.items())
    ]


def _follow(
    gradebook: Gradebook, assignment: Assignment, stored: Stored, question: Question, entry: Entry
) -> bool | None:
    """True if the gradebook's mark moved, False if it needs a TA again, and None if it stays."""
    ticked = entry.ticked(question)
    if ticked is not None and (items_of(question, ticked), question.score(ticked)) == (
        entry.items,
        entry.score,
    ):
        return None
    grade = dict(by_cell(gradebook, Grade, stored.submission))[question.id]
    current = not grade.needs_manual_grade and entry is standing(
        stored.log[question.id], stored.text_of(question.id), grade.manual_score
    )
    given = Given.read(gradebook, assignment, stored, {})
    known = given.scores.setdefault(question.id, {})
    if not current and (
        known.get(entry.text) != entry.score or entry.text == stored.text_of(question.id)
    ):
        return None  # It was replaced in Formgrader.
    if ticked is None:
        known.pop(entry.text, None)
        new = replace(entry, items=None, note="the mark scheme's items changed")
        grade.needs_manual_grade |= current
    else:
        known[entry.text] = score = question.score(ticked)
        new = replace(
            entry, items=items_of(question, ticked), score=score, note="the mark scheme changed"
        )
        grade.manual_score = score if current else grade.manual_score
    replace(new, at=now()).save(gradebook)
    given.save(gradebook, stored.id)
    return ticked is not None if current and (ticked is None or new.score != entry.score) else None
