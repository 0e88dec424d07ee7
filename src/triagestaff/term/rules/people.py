"""Which ids are one person, which only look it, and who works with whom."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property

from ..facts import Dropped, Fact, Grouped, Joined, Listed, of_kind

LASTING_IDS = ("canvas", "blackboard")  # Two of these are always two people.


class People:
    def __init__(self, facts: Sequence[Fact], names: Callable[[], Mapping[str, str]]) -> None:
        self.facts, self._names = facts, names
        self.links: dict[frozenset[str], tuple[str, str]] = {}
        self.parted: set[frozenset[str]] = set()
        for each in facts:
            if isinstance(each, Listed):
                for pair in each.also.items():
                    if frozenset(pair) not in self.parted:
                        self.links.setdefault(frozenset(pair), pair)
            elif isinstance(each, Joined) and not each.assignment:
                both = frozenset([each.student, each.other])
                self.links.pop(both, None)
                if each.undo:
                    self.parted.add(both)
                else:
                    self.parted.discard(both)
                    self.links[both] = each.other, each.student
        self._main: dict[str, str] = {}
        self._ids: dict[str, list[str]] = {}
        for other, student in self.links.values():
            if (old := self.main(other)) != (new := self.main(student)):
                self._ids[new] = [*self.ids(new), *self._ids.pop(old, [old])]
                self._main |= dict.fromkeys(self._ids[new], new)
        dropped = {each.student: not each.undo for each in of_kind(Dropped, facts)}
        self.dropped = {student for student, is_so in dropped.items() if is_so}
        self.dropped &= set(map(self.main, self.dropped))
        self._teams: dict[str, dict[str, str]] = {}

    def main(self, student: str) -> str:
        """The id under which the person's marks are given."""
        return self._main.get(student, student)

    def ids(self, student: str) -> list[str]:
        return self._ids.get(self.main(student), [student])

    def team_of(self, assignment: str) -> dict[str, str]:
        """By member. nbgrader takes a team for one student, with one submission."""
        if assignment not in self._teams:
            placed, left = dict[str, str](), dict[tuple[str, str], bool]()
            for each in (each for each in self.facts if each.assignment == assignment):
                if isinstance(each, Grouped):
                    placed = {m: team for m, team in placed.items() if team not in each.teams}
                    placed |= {
                        self.main(m): t for t, members in each.teams.items() for m in members
                    }
                elif isinstance(each, Joined):
                    left[self.main(each.student), each.other] = each.undo
            placed |= {member: team for (member, team), gone in left.items() if not gone}
            self._teams[assignment] = {m: t for m, t in placed.items() if not left.get((m, t))}
        return self._teams[assignment]

    def members(self, assignment: str, team: str) -> list[str]:
        if team not in self.teams:
            return []
        return [member for member, own in self.team_of(assignment).items() if own == team]

    @cached_property
    def teams(self) -> set[str]:
        return {team for each in of_kind(Grouped, self.facts) for team in each.teams}

    @cached_property
    def alike(self) -> Mapping[str, Collection[str]]:
        """For each person, those who have their name and never stood on one list with them."""
        lists, lasting, on_a_roster = defaultdict[str, set[object]](set), set[str](), set[str]()
        for each in of_kind(Listed, self.facts):
            for part, students in enumerate((each.roster, each.senders)):
                for student in map(self.main, students):
                    lists[student].add((each.id, part))
            on_a_roster.update(map(self.main, each.roster))
            if each.lms in LASTING_IDS:
                lasting.update(map(self.main, [*each.senders, *each.roster]))
        names = {s: name for s, name in self._names().items() if s not in self.teams}
        by_name, by_word = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        for student, name in names.items():
            words, own = _words(name), "".join(_words(student.partition("@")[0]))
            for key in {"".join(words), "".join(words[-1:] + words[:-1]), own} - {""}:
                by_name[key].add(self.main(student))
            for word in words:
                by_word[word].add(self.main(student))
        pairs = {(a, b) for same in by_name.values() for a in same for b in same if a < b}
        for student, name in names.items():  # such as `ann`, from a notebook that was emailed
            if not name and (main := self.main(student)) not in on_a_roster:
                pairs |= {(main, b) for b in by_word.get(student.casefold(), ()) if b != main}
        parted = {frozenset(map(self.main, pair)) for pair in self.parted}
        found = defaultdict[str, set[str]](set)
        for a, b in pairs:
            told_apart = lists[a] & lists[b] or {a, b} <= lasting or frozenset([a, b]) in parted
            if (lists[a] or lists[b]) and not told_apart and not {a, b} & self.dropped:
                found[a].add(b)
                found[b].add(a)
        return dict(found)


def _words(name: str) -> list[str]:
    letters = (c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", "".join(letters).casefold())
