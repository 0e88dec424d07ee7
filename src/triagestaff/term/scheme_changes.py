"""When a mark scheme changes, the marks that were ticked from it follow."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from nbgrader.api import Grade, Gradebook

from ..model.assignment import Assignment, Question
from . import own_tables
from .given import Given
from .marking_log import Entry, items_of, standing
from .stored import Stored, by_cell, read_stored
from .times import now

# In the log.
FOLLOWED, SENT_BACK = "the mark scheme changed", "the mark scheme's items changed"
# To the instructor, of some marks.
MOVED = "changed with its mark scheme."
REWORDED = 'keep their ticks for a reworded item, since its "Missed" line is the same.'
RESTORED = "stand again, since its items are as they were."
RETURNED = (
    "go back to the TAs, since its items are not the same. Putting the items back undoes that. "
    'To reword an item, change its words and its "Missed" line in separate builds.'
)


def follow_schemes(
    gradebook: Gradebook, assignment: Assignment, points_before: Mapping[str, float]
) -> list[str]:
    """Returns what to tell the instructor."""
    own_tables.take_write_lock(gradebook)
    counts = Counter[tuple[str, str]]()
    for stored in read_stored(gradebook, assignment.name).values():
        counts.update(_typed_for_other_points(assignment, stored, points_before))
        for question in assignment.questions:
            # The last for each text, since another attempt's mark may come to count.
            for entry in {each.text: each for each in stored.log.get(question.id, [])}.values():
                said = _follow(gradebook, assignment, stored, question, entry)
                counts.update((question.id, each) for each in said)
    gradebook.db.commit()
    return [
        f"{assignment.name}: {count} of the marks for {name} {said}"
        for (name, said), count in sorted(counts.items())
    ]


def _typed_for_other_points(
    assignment: Assignment, stored: Stored, before: Mapping[str, float]
) -> Iterator[tuple[str, str]]:
    for _, name, _, score, _, needs_a_ta in stored.grades:
        most = assignment.points.get(name)
        if score is None or needs_a_ta or most is None or before.get(name, most) == most:
            continue
        entry = standing(stored.log.get(name, []), stored.text_of(name), score)
        if not entry or entry.items is None:
            fate = "are held back, being above" if score > most else "stay as they are, out of"
            yield name, f"were typed when it was worth {before[name]:g}. They {fate} {most:g}."


def _follow(
    gradebook: Gradebook, assignment: Assignment, stored: Stored, question: Question, entry: Entry
) -> list[str]:
    """Returns what became of the gradebook's mark."""
    ticked, was_sent_back = entry.ticked(question), entry.note == SENT_BACK
    if entry.items is None or (ticked is None and was_sent_back):
        return []
    if ticked is None:
        new = replace(entry, note=SENT_BACK)
    else:
        new = replace(entry, items=items_of(question, ticked), score=question.score(ticked))
        if new == entry and not was_sent_back:
            return []
        new.note = FOLLOWED

    grade = by_cell(gradebook, Grade, assignment.name, stored.penalties)[question.id]
    text = stored.text_of(question.id)
    current = grade.needs_manual_grade == was_sent_back and entry is standing(
        stored.log[question.id], text, grade.manual_score
    )
    given = Given.read(gradebook, assignment, stored, {})
    known = given.scores.setdefault(question.id, {})
    expected = None if was_sent_back else entry.score
    if not current and (known.get(entry.text) != expected or entry.text == text):
        return []  # It was replaced in Formgrader.
    if ticked is None:
        known.pop(entry.text, None)
    else:
        known[entry.text] = question.score(ticked)
    replace(new, at=now()).save(gradebook)
    given.save(gradebook, stored.id)
    if not current:
        return []
    grade.manual_score, grade.needs_manual_grade = new.score, ticked is None
    if ticked is None:
        return [RETURNED]
    said = {
        RESTORED: was_sent_back,
        MOVED: new.score != entry.score,
        REWORDED: entry.is_reworded_in(question),
    }
    return [words for words, applies in said.items() if applies]
