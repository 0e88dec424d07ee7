"""What a build means for the marks that TAs have given."""

from collections import Counter

from .sync import sync
from .term import Term

MOVED = "changed with its mark scheme."
RESTORED = "count again, since its mark scheme is as it was when they were given."
RETURNED = (
    "go back to the TAs, since the items of its mark scheme have changed. If you put the "
    "items back, those marks count again. "
    'To reword an item, change its words and its "Missed" line in separate builds.'
)
GONE = "no longer count, since that cell is gone. They are kept, and count again if it comes back."


def sync_for_build(term: Term, name: str) -> list[str]:
    """Before any cell changes, so that what was entered in Formgrader is kept. Returns notes."""
    before, cells = term.submissions(name), term.rows(name).cells
    term = sync(term, name).again()
    after, points, counts = term.submissions(name), term.points(name), Counter[tuple[str, str]]()
    for student in before.keys() & after.keys():
        for row, (score, _, waited) in before[student].grades.items():
            cell, (now, _, waits) = cells[row].key, after[student].grades.get(row, [None] * 3)
            if cell not in points.of_cell:
                counts[cell, GONE] += 1
            elif cell in points.questions and (score, waited) != (now, waits):
                counts[cell, RETURNED if waits else RESTORED if waited else MOVED] += 1
    return [
        f"{name}: {count} of the marks for {cell} {said}"
        for (cell, said), count in sorted(counts.items())
    ]
