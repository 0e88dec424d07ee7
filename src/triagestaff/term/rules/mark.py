"""Where a student stands in an assignment. Whatever shows or exports a mark goes by this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from ...model.files import digest
from ..facts import Arrival, Sent
from ..times import duration, shown
from .attempts import Attempt
from .best_attempt import Contender
from .doubts import Doubt, command
from .lateness import Deadline, Lateness

NOT_GRADED, NOT_MARKED, HELD = "not graded yet", "not fully marked", "held back"
MISSING, EXCUSED, DROPPED, UNREADABLE = "missing", "excused", "dropped", "unreadable"


@dataclass(frozen=True)
class Mark:
    student: str
    status: str  # graded, repaired, or one of those above
    most: float
    assignment: str = ""
    name: str = ""  # the student's
    ids: Sequence[str] = ()  # all of theirs
    team: str = ""  # whose work it is, if not theirs alone
    deadline: Deadline = Deadline()
    attempts: Sequence[Attempt] = ()
    may_count: Sequence[Attempt] = ()  # and so have to be graded
    attempt: Attempt | None = None  # the one that counts
    why_that_one: str = ""
    damage: str = ""  # of the latest attempt, where another counts
    lateness: Lateness = Lateness()
    # What TAs see. While the status is not graded or unreadable, it is earlier work.
    work: Contender | None = None
    doubts: Sequence[Doubt] = ()
    free_days: tuple[int, int] = 0, 0  # the fewest and the most that it may turn out to use
    sent: Sequence[Sent] = field(default=(), compare=False)
    show_missed: bool = True
    is_built: bool = True

    @property
    def owner(self) -> str:
        return self.team or self.student

    @property
    def who(self) -> str:
        return f"{self.student} ({self.name})" if self.name else self.student

    @property
    def receipt(self) -> Arrival:
        """Of the latest attempt that an LMS brought, which is where feedback has to go."""
        receipts = [each.receipt for each in reversed(self.attempts)]
        return next((r for r in receipts if r.lms != "folder"), next(iter(receipts), Arrival()))

    @property
    def is_graded(self) -> bool:
        return bool(self.work) and self.status not in (NOT_GRADED, UNREADABLE, MISSING)

    @property
    def has_feedback(self) -> bool:
        """Whether any of its numbers may be shown."""
        return self.status in ("graded", "repaired", NOT_MARKED) and not self.doubts

    @cached_property
    def parts(self) -> Mapping[str, float | None]:
        """The points of each exercise and question. None awaits a TA."""
        found: dict[str, float | None] = {}
        for cell, score in self.work.scores.items() if self.work and self.has_feedback else ():
            so_far = found.get(part := self.work.points.part_of[cell], 0)  # type: ignore[union-attr]
            found[part] = None if score is None or so_far is None else so_far + score
        return found

    @property
    def raw_score(self) -> float | None:
        """None unless every mark is in. Nothing else may be exported as a total."""
        complete = self.status in ("graded", "repaired")
        return sum(filter(None, self.parts.values())) if complete else None

    @property
    def penalty(self) -> float:
        return sum(self.work.penalties.values()) if self.work and self.has_feedback else 0

    @cached_property
    def score(self) -> float | None:
        return None if (raw := self.raw_score) is None else max(0, raw - self.penalty)

    @property
    def points(self) -> str:
        """Such as 7/10, or "" while there is nothing to send."""
        if self.score is None:
            return EXCUSED if self.status == EXCUSED else ""
        return f"{round(self.score, 4):g}/{self.most:g}"

    @property
    def share(self) -> str:
        """The same for marks that any LMS shows alike."""
        return self.points if self.score is None else f"{self.score / (self.most or 1):.6f}"

    def differs_from_sent(self, place: str) -> bool:
        return bool((sent := self.last_sent(place)) and sent.share != self.share)

    @property
    def note(self) -> str:
        """For the instructor."""
        said = list(map(str, self.doubts))
        if self.status == NOT_GRADED:
            said += ["Its marks are out of date."] if self.work else []
            steps = ("grade",) if self.is_built else ("build", "grade")
            said.append(f"Run {', then '.join(command(s, self.assignment) for s in steps)}.")
        elif self.work and self.status == NOT_MARKED:
            part_of = self.work.points.part_of
            waiting = dict.fromkeys(part_of[c] for c, s in self.work.scores.items() if s is None)
            said.insert(0, f"A TA has yet to mark {', '.join(waiting)}.")
        elif self.work and self.score is not None:
            said += self.work.graded.repairs
        return " ".join(said)

    @cached_property
    def comments(self) -> Mapping[str, str]:
        """By exercise or question. An override's reason is a line of its exercise's."""
        return comments_on(self.work) if self.work and self.has_feedback else {}

    @cached_property
    def missed(self) -> Mapping[str, list[tuple[float, str]]]:
        """By question: the points of each item that was not ticked, and what the student reads."""
        found: dict[str, list[tuple[float, str]]] = {}
        for name, question in self.work.points.questions.items() if self.work else ():
            cell = self.work.cell(name)  # type: ignore[union-attr]
            if self.show_missed and cell.ticked is not None and cell.automatic is None:
                items = enumerate(zip(question.items, question.missed, strict=True))
                lost = [(p, line) for i, ((p, _), line) in items if i not in cell.ticked]
                found |= {name: lost} if lost and (cell.by_hand or 0) < question.points else {}
        return found

    def doubt_on(self, cell: str) -> Doubt | None:
        return next((each for each in self.doubts if each.cell == cell), None)

    def withheld_until(self, now: datetime) -> datetime | None:
        """While they can still hand in, feedback leaves out what would give hidden tests away."""
        closes = self.deadline.closes
        return closes if closes and now <= closes else None

    @property
    def late(self) -> str:
        seconds, receipt = self.lateness.seconds, self.attempt and self.attempt.receipt
        said = [f"{duration(seconds)} late"] if seconds else []
        said += [f"late in {receipt.lms.capitalize()}"] if receipt and receipt.late else []
        return ", ".join(said)

    @property
    def explanations(self) -> list[str]:
        """For the student: which attempt this is, and what its time cost."""
        said = [f"Your latest upload could not be read: {self.damage}"] if self.damage else []
        if self.attempt and len(self.attempts) > 1 and self.why_that_one:
            at = self.attempt.at
            earlier = f"the one from {shown(at, self.deadline.zone)}" if at else "an earlier one"
            which = "the latest" if self.attempt.latest else f"{earlier}, and not the latest"
            said.append(
                f"Of your {len(self.attempts)} attempts, this is {which}. {self.why_that_one}"
            )
        return list(filter(None, [*said, self.deadline.explained(self.lateness)]))

    def fingerprint(self, now: datetime) -> str:
        """Changes when the student has something new to read."""
        if not self.work or not self.has_feedback:
            return ""
        graded = self.work.graded
        numbers = [None if each is None else float(each) for each in self.parts.values()]
        marks = (
            numbers,
            float(self.most),
            float(round(self.penalty, 4)),
            sorted(self.comments.items()),
        )
        withheld = bool(graded.told and self.withheld_until(now))
        return digest(marks, self.explanations, graded.answers, graded.told, self.missed, withheld)

    def has_news_for(self, place: str, now: datetime) -> bool:
        sent = self.last_sent(place, "feedback")
        return not sent or sent.feedback != self.fingerprint(now)

    def last_sent(self, place: str, what: str = "value") -> Sent | None:
        """The last that had a `value`, or `feedback`."""
        return next((s for s in reversed(self.sent) if s.place == place and getattr(s, what)), None)


def comments_on(work: Contender) -> dict[str, str]:
    tests = work.points.tests
    found = {name: cell.comment for name, cell in work.cells.items() if name not in tests}
    for name, test in tests.items():
        if (cell := work.cells.get(name)) and cell.by_hand is not None and cell.comment:
            line = f"Mark for {name} set to {round(cell.by_hand, 2):g}: {cell.comment}"
            before = found.get(test.part, "")
            found[test.part] = f"{before}\n{line}".strip() if test.exercise else cell.comment
    return {name: text for name, text in found.items() if text}
