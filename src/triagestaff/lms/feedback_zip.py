"""One zip of feedback, named so that the LMS's bulk upload gives each student their own."""

from collections.abc import Iterator
from pathlib import Path

from ..model.files import replacing, write_zip
from ..pages.feedback import feedbacks_of
from ..term.rules.mark import Mark
from ..term.term import Term
from .entries import IS_FEEDBACK
from .systems import SYSTEMS


def write_feedback_zip(term: Term, graded: list[Mark], path: Path) -> None:
    def entries() -> Iterator[tuple[str, bytes]]:
        written = set()
        for mark in graded:
            system = SYSTEMS.get(mark.receipt.lms, SYSTEMS["folder"])
            for name, content in system.feedback(mark, feedbacks_of(term, mark)):
                if name not in written:  # The LMS gives a group's to all its members.
                    written.add(name)
                    yield name, content

    with replacing(path) as partial:
        write_zip(partial, entries(), IS_FEEDBACK)
