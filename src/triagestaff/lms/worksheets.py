"""Refuse a Moodle worksheet that is another assignment's. Only its participants' numbers tell."""

from collections.abc import Mapping, Sequence

from ..model.errors import CourseError
from ..term.facts import Worksheet, last_of
from ..term.rules.doubts import command
from ..term.rules.mark import Mark
from ..term.term import Term
from .moodle import MOODLE, is_called
from .owners import Owners
from .tables import LmsFile, plain


def worksheet_for_collect(term: Term, name: str, owners: Owners) -> Worksheet | None:
    """The fact to keep, if the download came with one."""
    if not (file := owners.known.roster) or file.lms != "moodle":
        return None
    from_moodle = owners.system.name == "moodle"
    found = [(o.person, o.uploads[0]) for o in owners.found.values() if not o.members]
    proved = from_moodle and any(
        person and person.key == upload.key and MOODLE.fullmatch(upload.path)
        for person, upload in found
    )
    own, participants = _worksheet_of(term, name), _participants(file)
    same = bool(own and _are_same(own.participants, participants))
    if not proved and not same:
        # A group's download has no participant's number, so its first worksheet may be the slip.
        _require_own(term, name, file, bool(own and (own.proved or not from_moodle)))
    if not from_moodle:
        return None
    if own and same:
        participants, proved = {**own.participants, **participants}, proved or own.proved
        if (participants, proved) == (own.participants, own.proved):
            return own
    first = own.identity if own and same else 0
    return Worksheet(assignment=name, participants=participants, proved=proved, first=first)


def require_worksheet_for_export(
    term: Term, name: str, file: LmsFile, marks: Sequence[Mark]
) -> None:
    people, own = {person.key: person for person in file.people}, _worksheet_of(term, name)
    receipts = [m.receipt for m in marks if m.receipt.lms == "moodle" and not m.team]
    if own and _are_same(own.participants, _participants(file)):
        return
    if any(r.key in people and is_called(people[r.key], r.name) for r in receipts):
        return
    has_groups = any(person.group for person in file.people)
    _require_own(term, name, file, bool(own or (receipts and not has_groups)))


def _require_own(term: Term, name: str, file: LmsFile, known_to_differ: bool) -> None:
    start, participants = f"{file.path} is not the worksheet of {name}", _participants(file)
    end = "Download this assignment's own worksheet."
    for other in (each for each in term.names if each != name):
        if (theirs := _worksheet_of(term, other)) and _are_same(theirs.participants, participants):
            undo = f" If that collect was the mistake, run {command('collect', other, '--undo')}."
            raise CourseError(
                f"{start}: it was collected with {other}. {end}{'' if theirs.proved else undo}"
            )
    if known_to_differ:
        raise CourseError(
            f"{start}: its participants have other numbers than those that were collected. {end}"
        )


def _worksheet_of(term: Term, name: str) -> Worksheet | None:
    return last_of(Worksheet, term.of_class.of_assignment[name])


def _participants(file: LmsFile) -> dict[str, str]:
    return {person.key: f"{person.email} {plain(person.name)}".strip() for person in file.people}


def _are_same(first: Mapping[str, str], second: Mapping[str, str]) -> bool:
    """Students come and go, change an address or a name, and can be hidden."""
    both = [
        (set(first[key].split()), set(second[key].split())) for key in first.keys() & second.keys()
    ]
    return 2 * sum(bool(a & b) or not a or not b for a, b in both) > len(both)
