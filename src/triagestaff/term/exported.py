"""Which marks have left the course, so that what has changed since can be told."""

from collections.abc import Iterable

from nbgrader.api import Gradebook

from . import own_tables
from .marks import Mark
from .own_tables import EXPORTED


class Sent:
    """The fingerprint of each student's mark, as it last went to one place."""

    def __init__(self, gradebook: Gradebook, assignment: str, place: str) -> None:
        self.gradebook, self.key = gradebook, f"{assignment}/{place}"
        row = own_tables.read(gradebook, EXPORTED, self.key)
        self.digests: dict[str, str] = dict(row.digests) if row else {}

    def new_of(self, marks: Iterable[Mark]) -> list[Mark]:
        return [mark for mark in marks if self.digests.get(mark.student) != mark.fingerprint]

    def note(self, marks: Iterable[Mark]) -> None:
        self.digests |= {mark.student: mark.fingerprint for mark in marks}
        own_tables.write(self.gradebook, EXPORTED, self.key, digests=self.digests)
        self.gradebook.db.commit()


def exported(gradebook: Gradebook, assignment: str) -> dict[str, str]:
    """Once an LMS has had some of its marks, a plain table no longer counts."""
    return (
        Sent(gradebook, assignment, "lms").digests or Sent(gradebook, assignment, "table").digests
    )
