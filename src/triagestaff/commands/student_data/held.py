"""Where a student's data is."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ...lms.tables import plain
from ...term import facts as kinds
from ...term.decisions import find_student
from ...term.exchange import Exchange, ExchangeUpload
from ...term.facts import Fact, of_kind
from ...term.ledger import every_fact
from ...term.nbgrader_tables import STUDENTS
from ...term.term import Term
from ...term.timestamps import SECRET_FILE

ERASED = "erased"
STEPS = "submitted", "autograded", "feedback"
BY_ID = "senders roster also due attempts teams students".split()  # fields that list students
# Fields that can quote a student, even in a fact about somebody else's own work.
QUOTING = "cause account to".split()
IN_WORDS = [*QUOTING, *"download entries entry name key refused repairs warnings comment".split()]


class Held:
    def __init__(self, term: Term, typed: str) -> None:
        self.term, self.course, people = term, term.course, term.people
        self.student = people.main(find_student(term, typed)[0])
        self.groups = {
            (name, team)
            for name in term.of_class.of_assignment.keys() | set(term.names)
            if (team := people.team_of(name).get(self.student))
        }
        self.facts = every_fact(term.gradebook)
        self.ids = set(people.ids(self.student))
        rows = term.gradebook.db.execute(STUDENTS.select().where(STUDENTS.c.id.in_(self.ids)))
        self.roster = [row._asdict() for row in rows]
        self.ids |= {team for _, team in self.groups if self._members(team) == {self.student}}
        self.teams = {team for _, team in self.groups} - self.ids  # that others are in too

    def _members(self, team: str) -> set[str]:
        names, people = list(self.term.of_class.of_assignment), self.term.people
        return {member for name in names for member in people.members(name, team)}

    @cached_property
    def names(self) -> set[str]:
        """Their full name, as each system spells it, and their address."""
        arrivals = (each for each in of_kind(kinds.Arrival, self.facts) if each.student in self.ids)
        found = {each.name for each in arrivals} | {row["email"] for row in self.roster}
        for row in self.roster:
            first, last = row["first_name"], row["last_name"] or ""
            if not first:
                first, _, last = last.rpartition(" ")
            found |= {
                f"{first} {last}",
                f"{last}, {first}",
                plain(last + first),
                plain(first + last),
            }
        return {name.strip(", ") for name in found if name and name.strip(", ")}

    @cached_property
    def mention(self) -> re.Pattern[str]:
        """Any of their ids or names, as a word of its own."""
        others = {row["lms_user_id"] for row in self.roster if row["lms_user_id"]}
        return as_words({*self.ids, *others, *self.names})

    def folders(self, ids: set[str]) -> list[Path]:
        found = (self.course.folder(step, ".", each) for step in STEPS for each in sorted(ids))
        return [folder for folder in found if folder.is_dir()]

    @cached_property
    def uploads(self) -> list[ExchangeUpload]:
        return [each for each in Exchange(self.course).uploads() if each.student in self.ids]

    @cached_property
    def released(self) -> dict[Path, str]:
        """Their feedback pages in the exchange, each with its notebook's name."""
        exchange, found = Exchange(self.course), {}
        secrets = {each.path: each.secret for each in self.uploads}
        for folder in self.folders(self.ids):
            secrets |= {p.parent: p.read_bytes() for p in files_in(folder) if p.name == SECRET_FILE}
        usual = {path.stem for path in self.course.folder("source", ".").glob("*/*.ipynb")}
        for folder, secret in secrets.items():
            for name in usual | {path.stem for path in folder.glob("?*.ipynb")} if secret else ():
                if (page := exchange.page(secret, name)).exists():
                    found[page] = name
        return found

    def is_theirs(self, fact: Fact) -> bool:
        if fact.student in self.ids or (type(fact) is kinds.Joined and fact.other in self.ids):
            return True
        moved = self._moved.get((fact.assignment, fact.student))  # It was once filed under that id.
        return bool(
            moved and fact.id < moved and type(fact) not in (kinds.Sent, *kinds.OF_THE_CLASS)
        )

    @cached_property
    def _moved(self) -> dict[tuple[str, str], int]:
        moves = (each for each in of_kind(kinds.Moved, self.facts) if each.to in self.ids)
        return {(each.assignment, each.student): each.id for each in moves}

    def without_them(self, fact: Fact) -> Fact:
        """A fact of the class, of their group or of another student, with nothing of theirs."""
        is_shared, changes = not fact.student or fact.student in self.teams, dict[str, Any]()
        for name, value in ((each.name, getattr(fact, each.name)) for each in fields(fact)):
            if name in BY_ID:
                changes[name] = self._unlisted(value)
            elif name == "participants":
                changes[name] = {k: who for k, who in value.items() if not self._is_called(who)}
            elif name in (IN_WORDS if is_shared else QUOTING):
                changes[name] = self._unnamed(value, name == "comment")
        changed = replace(fact, **changes)
        if isinstance(changed, kinds.Arrival) and changed != fact:  # The LMS has no place for it.
            return replace(changed, lms="folder")
        return changed

    def _is_called(self, participant: str) -> bool:
        """By their address if both have one, since two students can have one name."""
        has_address = "@" in participant and any(row["email"] for row in self.roster)
        word = participant.split(" ")[0 if has_address else -1]
        return word.casefold() in {name.casefold() for name in self.names}

    def _unlisted(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {k: self._unlisted(v) for k, v in value.items() if k not in self.ids}
        return [e for e in value if e not in self.ids] if isinstance(value, list) else value

    def _unnamed(self, value: Any, is_prose: bool) -> Any:
        if isinstance(value, list):
            return [self._unnamed(each, is_prose) for each in value]
        return (self.distinct if is_prose else self.mention).sub(ERASED, value)

    @cached_property
    def distinct(self) -> re.Pattern[str]:
        """As `mention`, less the ids that any text could hold, such as 7."""
        return as_words({*(each for each in self.ids if len(each) > 2), *self.names})

    def extensions_of_groups(self) -> Iterator[Fact]:
        """A group has its members' extra time, and must not lose that with them."""
        for name, team in sorted(self.groups):
            due = name in self.term.names and self.term.rules.deadline(name, self.student)
            if team in self.teams and due and due.extended:
                latest = self.term.rules.deadline(name, team).due
                yield kinds.Extended(assignment=name, student=team, until=f"{latest}+00:00")


def as_words(texts: set[str]) -> re.Pattern[str]:
    longest_first = "|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or r"\b\B"
    return re.compile(rf"(?<![^\W_])(?:{longest_first})(?![^\W_])", re.IGNORECASE)


def files_in(folder: Path) -> list[Path]:
    """Ordinary ones, so that no link that a student handed in is followed."""
    return [p for p in sorted(folder.rglob("*")) if p.is_file() and not p.is_symlink()]
