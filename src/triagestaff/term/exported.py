"""Which marks have left the course, so that what has changed since can be told."""

from collections.abc import Iterable

from nbgrader.api import Gradebook

from . import own_tables
from .marks import Mark
from .own_tables import EXPORTED


def _digests(gradebook: Gradebook, assignment: str) -> dict[str, dict[str, str]]:
    row = own_tables.read(gradebook, EXPORTED, assignment)
    return dict(row.digests) if row else {}


def exported(gradebook: Gradebook, assignment: str) -> dict[str, str]:
    """Each mark's fingerprint. Once an LMS has had some, a plain table no longer counts."""
    found = _digests(gradebook, assignment)
    return found.get("lms") or found.get("table", {})


def note_exported(
    gradebook: Gradebook, assignment: str, marks: Iterable[Mark], to_lms: bool
) -> None:
    found, kind = _digests(gradebook, assignment), "lms" if to_lms else "table"
    new = {mark.student: mark.fingerprint for mark in marks if mark.score is not None}
    own_tables.write(
        gradebook, EXPORTED, assignment, digests=found | {kind: found.get(kind, {}) | new}
    )
    gradebook.db.commit()
