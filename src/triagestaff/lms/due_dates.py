"""The due dates in an LMS's roster, as a fact."""

from collections.abc import Mapping
from dataclasses import replace

from ..model.errors import CourseError
from ..term.facts import LmsDates, of_kind
from ..term.term import Term
from ..term.times import parse_time
from .tables import LmsFile, Person


def dates_of(person: Person) -> tuple[str, str] | None:
    """Their due date and their extension, each "" if there is none. None if they are unreadable."""
    try:
        due, until = (text and str(parse_time(text)) for text in (person.due, person.extension))
    except CourseError:
        return None
    return due, until


def new_dates(term: Term, name: str, file: LmsFile, ids: Mapping[str, str]) -> LmsDates | None:
    """What a roster says, if that is news. `ids` are the students' by their keys."""
    if not file.has_dates:
        return None
    found = {ids[p.key]: dates for p in file.people if p.key in ids and (dates := dates_of(p))}
    fact = LmsDates(
        assignment=name,
        lms=file.lms,
        due={student: max(dates) for student, dates in found.items()},
        usual=min((due for due, _ in found.values() if due), default=""),
        worksheet=term.rules.worksheet(name) if file.lms == "moodle" else 0,
    )
    earlier = _earlier(term, fact)
    known = {student: due for each in earlier for student, due in each.due.items()}
    is_news = any(known.get(student, "") != due for student, due in fact.due.items())
    return fact if is_news or (earlier and earlier[-1].usual != fact.usual) else None


def later_dates(term: Term, name: str, file: LmsFile, ids: Mapping[str, str]) -> LmsDates | None:
    """Only the time that it adds. The file that is given to an export may be an old one."""
    if not (fact := new_dates(term, name, file, ids)):
        return None
    earlier = _earlier(term, fact)
    later = {
        student: due
        for student, due in fact.due.items()
        if due > max((each.due.get(student, "") for each in earlier), default="")
    }
    usual = max(fact.usual, earlier[-1].usual if earlier else "")
    return replace(fact, due=later, usual=usual) if later else None


def _earlier(term: Term, fact: LmsDates) -> list[LmsDates]:
    facts = of_kind(LmsDates, term.of_class.of_assignment[fact.assignment])
    return [each for each in facts if each.worksheet in (0, fact.worksheet)]
