"""Which answer each TA has open. It is in the gradebook, so that several servers agree."""

import time

from nbgrader.api import Gradebook

from ...term.ledger import OPEN, replace_row

SECONDS = 150  # A browser lets a tab in the background call only once a minute.


def open_elsewhere(gradebook: Gradebook, tab: str, question: str) -> dict[str, str]:
    """By the work's id, the name of whoever has its answer to that question open."""
    rows = gradebook.db.execute(OPEN.select().where(OPEN.c.key != tab, OPEN.c.until > time.time()))
    answers = ((*row.answer.partition("/"), row.ta) for row in rows)
    return {work: ta or "Another TA" for work, _, name, ta in answers if name == question}


def hold(gradebook: Gradebook, tab: str, ta: str, question: str, work: str) -> None:
    """In place of whatever the tab had. With no work, it has none."""
    until = time.time() + (SECONDS if work else 0)
    replace_row(gradebook, OPEN, tab, answer=f"{work}/{question}", ta=ta, until=until)
    gradebook.db.execute(OPEN.delete().where(OPEN.c.until <= time.time()))
    gradebook.db.commit()


def needs_renewing(gradebook: Gradebook, tab: str) -> bool:
    row = gradebook.db.execute(OPEN.select().where(OPEN.c.key == tab)).first()
    return not row or row.until < time.time() + 0.8 * SECONDS
