"""Every mark, as a function of course.toml, the assignments and the facts."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, partial

from ..facts import (
    EVERY,
    Accepted,
    Chosen,
    DueSet,
    Excused,
    Extended,
    Fact,
    Graded,
    Irregular,
    Judgement,
    Moved,
    Pulled,
    Scheme,
    Sent,
    Strays,
    Undone,
    Worksheet,
    last_of,
    of_kind,
)
from ..policy import Policy
from ..times import from_written, shown
from .assessing import Assessing, refusal
from .attempts import Attempt, attempts_of, taken_back
from .doubts import Doubt, Doubting, command
from .lateness import Deadline, extended
from .lms_dates import DatesInLms, dates_in_lms
from .mark import DROPPED, EXCUSED, HELD, MISSING, NOT_GRADED, NOT_MARKED, UNREADABLE, Mark
from .people import People
from .records import Plugin, Points, WorkRecord


class ClassFacts:
    """Those that still stand, sorted for looking up."""

    def __init__(self, facts: Sequence[Fact], names: Callable[[], Mapping[str, str]]) -> None:
        self.undone = {each.target for each in of_kind(Undone, facts)}
        self.facts = [each for each in facts if not {each.collect, each.id} & self.undone]
        self.names, self.people = cache(names), People(self.facts, lambda: self.names())
        self.of_assignment = defaultdict[str, list[Fact]](list)
        self.of_person = defaultdict[str, list[Fact]](list)
        for each in self.facts:
            if each.student:
                self.of_person[self.people.main(each.student)].append(each)
            else:
                self.of_assignment[each.assignment].append(each)

    def last_excuse(self, assignment: str, student: str) -> Excused | None:
        own = [each for each in self.of_person.get(student, ()) if each.assignment == assignment]
        return last_of(Excused, own)

    def is_excused(self, assignment: str, student: str) -> bool:
        return bool((last := self.last_excuse(assignment, student)) and not last.undo)

    def left_out(self, assignment: str) -> set[str]:
        """Those whose own work on it needs no mark."""
        out = {s for s in self.of_person if self.is_excused(assignment, s)} | self.people.dropped
        team_of = self.people.team_of(assignment)
        busy = {team for member, team in team_of.items() if member not in out}
        return out | team_of.keys() | (self.people.teams - busy)


class Marks:
    """Each is worked out when it is first asked for, from what it is given and nothing else."""

    def __init__(
        self,
        policy: Policy,
        assignments: Sequence[str],
        of_class: ClassFacts,
        points: Callable[[str], Points],
        record: Callable[[str, str], WorkRecord],
        plugin: Plugin | None = None,
    ) -> None:
        self.policy, self.assignments, self.of_class = policy, assignments, of_class
        self.people, self.points, self.plugin = of_class.people, points, plugin
        self._record = cache(record)
        self.own, self.mark, self.facts = cache(self._own), cache(self._mark), cache(self._facts)
        self.own_due, self.dates_in_lms = cache(self._own_due), cache(self._dates_in_lms)

    def _own_due(self, name: str) -> datetime | None:
        edits, due = of_kind(DueSet, self.of_class.of_assignment[name]), self.policy.rules(name).due
        counts = edits and (not due or any(each.over == str(due) for each in edits))
        return _latest(due, from_written(edits[-1].time, None) if counts else None)

    def worksheet(self, name: str) -> int:
        found = last_of(Worksheet, self.of_class.of_assignment[name])
        return found.identity if found else 0

    def _dates_in_lms(self, name: str) -> DatesInLms:
        facts = self.of_class.of_assignment[name]
        return dates_in_lms(facts, self.worksheet(name), self.policy.zone, self.people.main)

    def due(self, name: str) -> datetime | None:
        """The class's. Where ours and the LMS's differ, the later one holds."""
        return _latest(self.own_due(name), self.dates_in_lms(name).usual)

    def pulled(self, name: str) -> Pulled | None:
        return last_of(Pulled, self.of_class.of_assignment[name])

    def has_late_rule(self, name: str) -> bool:
        late = self.policy.rules(name).late
        return late.costs if late else bool(self.plugin)

    def is_deducted_by_lms(self, name: str) -> bool:
        pulled = self.pulled(name)
        only_there = pulled and pulled.deducts and not self.has_late_rule(name)
        return self.policy.deducted_by == "lms" or bool(only_there)

    def deadline(self, name: str, student: str) -> Deadline:
        zone, dates, ours = self.policy.zone, self.dates_in_lms(name), self.own_due(name)
        usual, extensions = self.due(name), self.extensions(name, student)
        people = [student, *self.people.members(name, student)]
        in_lms = _latest(*map(dates.own.get, people))
        due = _latest(usual and extended(usual, extensions, zone), in_lms)
        ours, rivals = ours and extended(ours, extensions, zone), []
        if due and (before := _latest(*map(dates.latest.get, people))) and before > due:
            why = (
                f"An earlier worksheet gave them until {shown(before, zone)}. The latest "
                "worksheet does not."
            )
            rivals.append((before, why))
        if ours and dates.usual and (shift := dates.zone_shift(self.own_due(name))):
            why = (
                f"Moodle's due date reads {shown(dates.usual, zone)}, which is hours from ours, so "
                "the worksheet's times may be in another zone."
            )
            rivals.append((max(ours + shift, in_lms or dates.usual), why))
        plugin = self.plugin and partial(self.plugin, name, student)
        late = self.policy.rules(name).late
        by_lms = self.is_deducted_by_lms(name)
        return Deadline(due, usual or due, zone, late, plugin, ours, in_lms, rivals, by_lms)

    def _facts(self, name: str, student: str) -> list[Fact]:
        """Those of a person's work that still stand, in order."""
        found: list[Fact] = []
        for own in self.people.ids(student):
            record, undone = self._record(name, own), self.of_class.undone
            moved = last_of(Moved, record.facts)
            facts = [e for e in record.facts if not moved or e.id > moved.id or type(e) is Sent]
            void = taken_back(facts, undone, record.folders) if undone else ()
            found += [
                each
                for each in facts
                if each.collect not in undone
                and not (isinstance(each, Graded | Judgement) and each.files in void)
            ]
        return sorted(found, key=lambda each: each.id)

    def extensions(self, name: str, student: str) -> list[Extended]:
        """A group has those of all its members."""
        facts = [*self.of_class.of_person.get(student, ()), *self.facts(name, student)]
        latest = {each.assignment: each for each in of_kind(Extended, facts)}
        members = (self.extensions(name, each) for each in self.people.members(name, student))
        return [latest[key] for key in (name, EVERY) if key in latest] + [
            e for m in members for e in m
        ]

    def _doubting(self, name: str, student: str) -> Doubting:
        latest = {each.doubt: each for each in of_kind(Accepted, self.facts(name, student))}
        return Doubting(name, student, {key for key, each in latest.items() if not each.undo})

    def attempts(self, name: str, student: str) -> list[Attempt]:
        facts = self.facts(name, student)
        graded = {(each.student, each.files) for each in of_kind(Graded, facts)}
        folders = [f for own in self.people.ids(student) for f in self._record(name, own).folders]
        folders = [f for f in folders if not f.gone or (f.student, f.files) in graded]
        return attempts_of(folders, facts, self.worksheet(name), self.policy.zone)

    def _own(self, name: str, student: str) -> Mark:
        """For their own work, whether or not that is what counts for them."""
        return self._assessed(name, student, self.facts(name, student))

    def alone(self, mark: Mark, attempt: Attempt, with_tas: bool = False) -> Mark:
        """What one of its attempts earns by itself, with or without what TAs have given."""
        facts = self.facts(mark.assignment, mark.owner)
        facts = [each for each in facts if with_tas or type(each) is not Judgement]
        facts.append(Chosen(attempt=attempt.folder.key))
        found = self._assessed(mark.assignment, mark.owner, facts)
        return replace(found, student=mark.student, name=mark.name, team=mark.team, why_that_one="")

    def why_unreadable(self, mark: Mark, attempt: Attempt) -> str:
        results = of_kind(Graded, self.facts(mark.assignment, mark.owner))
        causes = [each.unreadable for each in results if each.files == attempt.folder.files]
        return refusal(attempt) if attempt.was_refused else "".join(causes[-1:])

    def _assessed(self, name: str, student: str, facts: Sequence[Fact]) -> Mark:
        points, rules = self.points(name), self.policy.rules(name)
        records = {own: self._record(name, own) for own in self.people.ids(student)}
        mark = Mark(
            student,
            MISSING,
            points.most,
            name,
            ids=list(records),
            attempts=self.attempts(name, student),
            deadline=self.deadline(name, student),
            show_missed=self.policy.show_missed,
            is_built=points.is_built,
        )
        doubt = self._doubting(name, student)
        if any(r.folders and not r.folders[-1].latest for r in records.values()):
            cause = "Its latest upload is not in submitted/."
            return replace(mark, status=HELD, doubts=doubt("files", cause, "Collect it again."))
        return Assessing(
            mark,
            points,
            facts,
            {(own, files) for own, record in records.items() for files in record.current},
            next((r.in_nbgrader for r in records.values() if r.in_nbgrader), ""),
            rules.attempts,
            of_kind(Scheme, self.of_class.of_assignment[name]),
            doubt,
            partial(self.free_days_left, student, name),
        ).finished()

    def _mark(self, name: str, student: str) -> Mark:
        student, names = self.people.main(student), self.of_class.names()
        mark = own = self.own(name, student)
        doubts = list(self._of_identity(own))
        if team := self.people.team_of(name).get(student, ""):
            mark = self.own(name, team)
            doubts = list(self._beside_the_group(own, mark))
        called = next(filter(None, map(names.get, own.ids)), "")
        sent = of_kind(Sent, self.facts(name, student))
        mark = replace(mark, student=student, ids=own.ids, team=team, name=called, sent=sent)
        if self.of_class.is_excused(name, student):
            return replace(mark, status=EXCUSED, doubts=(), free_days=(0, 0))
        if not doubts:
            return mark
        waits = mark.status in (NOT_GRADED, NOT_MARKED, UNREADABLE)
        return replace(mark, status=mark.status if waits else HELD, doubts=[*mark.doubts, *doubts])

    def _beside_the_group(self, own: Mark, team: Mark) -> Iterator[Doubt]:
        theirs = {each.folder.files for each in team.attempts}
        if files := sorted({each.folder.files for each in own.attempts} - theirs):
            part = command("part", own.student, team.student, "--in", own.assignment)
            cause = f"They would have the mark of {team.student}, and also have work of their own."
            advice = f"For their own work to count, run {part}."
            yield from self._doubting(own.assignment, own.student)("group", cause, advice, files)

    def _of_identity(self, mark: Mark) -> Iterator[Doubt]:
        name, student = mark.assignment, mark.student
        doubt = self._doubting(name, student)
        for other in sorted(self.people.alike.get(student, ())):
            theirs = self.own(name, other)
            has_work = theirs.attempts or other in self.people.team_of(name)
            more_time = theirs.deadline.extended or self.policy.free_days
            excused = not mark.attempts and self.of_class.is_excused(name, other)
            if has_work or excused or (more_time and mark.deadline.charges(mark.lateness.at)):
                advice = (
                    f"If so, run {command('join', student, other)}. "
                    f"If not, run {command('part', student, other)}."
                )
                yield from doubt(
                    "person", f"They may be the same person as {other}.", advice, other
                )
        for odd in of_kind(Irregular, self.facts(name, student)):
            yield from doubt.of_irregular(odd, mark.attempts, mark.deadline)
        strays = {s.download: s.entries for s in of_kind(Strays, self.of_class.of_assignment[name])}
        if not mark.attempts and (entries := sorted({e for each in strays.values() for e in each})):
            cause = f"Collect could not tell whose work this is: {', '.join(entries[:3])}."
            advice = "If it is theirs, put their id in the file's name, and collect it again."
            yield from doubt("refused", cause, advice, entries)

    def free_days_left(self, student: str, before: str = "") -> tuple[int, int]:
        """The fewest and the most. They are spent in the order of the due dates."""
        fewest = most = self.policy.free_days
        if not most:
            return 0, 0
        if members := self.people.members(before, student):
            left = [self.free_days_left(member, before) for member in members]
            return min(each[0] for each in left), min(each[1] for each in left)
        dated = [(due, name) for name in self.assignments if (due := self.due(name))]
        order = [name for _, name in sorted(dated)]
        for name in order[: order.index(before) if before in order else None]:
            if most and not self.of_class.is_excused(name, student):
                owner = self.people.team_of(name).get(student, student)
                at_least, at_most = self.own(name, owner).free_days
                fewest, most = max(0, fewest - at_most), max(0, most - at_least)
        return fewest, most

    def for_canvas_file(self, mark: Mark) -> Mark:
        """A gradebook file does not say whether Canvas deducts for late work too."""
        is_late = mark.score is not None and (mark.penalty or mark.lateness.free_days)
        if self.policy.deducted_by or not is_late:
            return mark
        cause = "It is late, and Canvas would deduct again if its own late policy is on."
        advice = (
            'Under [late] in course.toml, put deducted_by = "course" if that policy is off, or '
            'deducted_by = "lms" to leave deductions to it.'
        )
        doubt = Doubt(mark.assignment, mark.student, "policy", cause, advice, "")
        return replace(mark, status=HELD, doubts=[doubt])

    def withdrawn(self, mark: Mark) -> list[Doubt]:
        """A mark that an LMS was given, and that the student no longer has."""
        sent = mark.last_sent("lms")
        if not sent or mark.status not in (MISSING, EXCUSED, DROPPED) or sent.share == mark.share:
            return []
        cause = f"The LMS was given {sent.value} for them, and they are now {mark.status}."
        doubt = self._doubting(mark.assignment, mark.student)
        return doubt("sent", cause, "Clear that mark in the LMS.", sent.id)


def _latest(*dates: datetime | None) -> datetime | None:
    return max(filter(None, dates), default=None)
