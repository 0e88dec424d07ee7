"""Where a student stands in an assignment. Whatever shows or exports a mark goes by this."""

from dataclasses import dataclass, field
from datetime import datetime

from nbgrader.api import Student, SubmittedAssignment

from ..model.assignment import Assignment
from ..model.files import digest
from ..model.result import Result
from .attempts import Attempt
from .lateness import Deadline, Lateness
from .marking_log import Entry, standing, without_outdated_overrides
from .receipt import Receipt
from .stored import Stored
from .times import duration, now, shown

NOT_GRADED, NOT_MARKED, HELD = "not graded yet", "not fully marked", "held back"
MISSING, EXCUSED, DROPPED = "missing", "excused", "dropped"


@dataclass
class Mark:
    student: str
    status: str  # graded, repaired, unreadable, or one of those above
    most: float
    note: str = ""
    assignment: Assignment | None = None
    person: Student | None = None
    submission: SubmittedAssignment | None = None
    receipt: Receipt = field(default_factory=Receipt)  # the latest attempt's
    result: Result | None = None
    parts: dict[str, float | None] = field(default_factory=dict)  # None while it awaits a TA
    unanswered: set[str] = field(default_factory=set)  # written questions
    penalty: float = 0
    comments: dict[str, str] = field(default_factory=dict)
    entries: dict[str, Entry] = field(
        default_factory=dict
    )  # by question: who gave its mark, and for what
    missed: dict[str, list[tuple[float, str]]] = field(
        default_factory=dict
    )  # by question, for the student
    deadline: Deadline = Deadline()
    attempts: list[Attempt] = field(default_factory=list)
    attempt: Attempt | None = None  # the one that counts
    chosen: bool = False  # by the instructor
    why_that_one: str = ""
    damage: str = ""  # of the latest attempt, where another counts
    lateness: Lateness = Lateness()
    doubt: str = ""  # why it is held back, or will be once it is marked
    free_days: tuple[int, int] = 0, 0  # the fewest and the most that it may turn out to use
    team: str = ""  # whose work it is, if not theirs alone
    also_alone: bool = False

    @property
    def owner(self) -> str:
        """Under whose id the work is kept."""
        return self.team or self.student

    @property
    def is_final(self) -> bool:
        return self.score is not None or self.status == EXCUSED

    @property
    def has_feedback(self) -> bool:
        return bool(self.submission) and not self.doubt

    @property
    def withheld_until(self) -> datetime | None:
        """While they can still hand in, feedback leaves out what would give hidden tests away."""
        closes = self.deadline.closes
        return closes if closes and now() <= closes else None

    @property
    def name(self) -> str:
        names = [self.person.first_name, self.person.last_name] if self.person else []
        return " ".join(filter(None, names))

    @property
    def who(self) -> str:
        return f"{self.student} ({self.name})" if self.name else self.student

    @property
    def warnings(self) -> list[str]:
        own = self.attempt.receipt.warnings if self.attempt else []
        on_time = self.lateness.at and not self.lateness.seconds and not self.deadline.extended
        if (
            on_time
            and self.deadline.costs
            and self.receipt.lms == "moodle"
            and self.attempt
            and self.attempt.receipt.late
        ):
            own.append("Moodle marks it as late, but its time is not after the course's due date.")
        if self.lateness.at and self.lateness.seconds > 120 * 86400:
            own.append(f"Its time, {self.lateness.at:%Y-%m-%d}, is months late. Is the year right?")
        own += [f"The latest upload could not be read: {self.damage}"] * bool(self.damage)
        if self.also_alone:
            own.append(
                f"They have the mark of {self.team}, and also work of their own. For that to "
                "count, take them out of the group and collect again."
            )
        return own + (self.result.warnings if self.result else [])

    @property
    def raw_score(self) -> float | None:
        """None unless every mark is in. Nothing else may be exported as a total."""
        complete = self.status in ("graded", "repaired")
        return sum(filter(None, self.parts.values())) if complete else None

    @property
    def score(self) -> float | None:
        return None if self.raw_score is None else max(0, self.raw_score - self.penalty)

    @property
    def late(self) -> str:
        seconds, receipt = self.lateness.seconds, self.attempt and self.attempt.receipt
        said = [f"{duration(seconds)} late"] * (seconds > 0)
        said += [f"late in {receipt.lms.capitalize()}"] if receipt and receipt.late else []
        return ", ".join(said)

    @property
    def explanations(self) -> list[str]:
        """For the student: which attempt this is, and what its time cost."""
        said = [f"Your latest upload could not be read: {self.damage}" * bool(self.damage)]
        if self.attempt and len(self.attempts) > 1 and (self.why_that_one or self.chosen):
            at = self.attempt.at
            earlier = f"the one from {shown(at, self.deadline.zone)}" if at else "an earlier one"
            which = "the latest" if self.attempt.latest else f"{earlier}, and not the latest"
            why = "Your instructor chose it." if self.chosen else self.why_that_one
            said.append(f"Of your {len(self.attempts)} attempts, this is {which}. {why}")
        said.append(self.deadline.explained(self.lateness))
        if self.doubt:
            said.append("This mark is not final: your instructor has something to settle first.")
        return list(filter(None, said))

    @property
    def fingerprint(self) -> str:
        """Changes when the student has something new to read."""
        found = self.result.exercises.values() if self.result else []
        told = [(each.messages, each.mistakes) for each in found]
        work = self.result and self.result.answers
        marks = self.parts, round(self.penalty, 4), sorted(self.comments.items())
        found_fault = any(messages for messages, _ in told)
        more_to_come = ["withheld"] if found_fault and self.withheld_until else []
        return digest(marks, self.explanations, work, told, self.missed, *more_to_come)

    def add_marks(
        self, stored: Stored, assignment: Assignment, show_missed: bool
    ) -> dict[str, float]:
        """Returns the penalty for each notebook, as nbgrader keeps it."""
        part_of = {test.id: test.part for test in assignment.tests}
        self.submission, by_hand = stored.submission, dict[str, float]()
        self.parts = dict.fromkeys(maxima(assignment), 0)
        earned = dict.fromkeys(stored.penalties, 0.0)
        for notebook, name, automatic, manual, extra, needs_a_ta in stored.grades:
            part, score = part_of.get(name, name), automatic if manual is None else manual
            if name not in part_of and automatic == 0:
                self.unanswered.add(part)
            if needs_a_ta or score is None:
                self.parts[part] = None
                continue
            if manual is not None:
                by_hand[name] = manual
                if manual > (most := assignment.points.get(name, manual)):
                    self.doubt = self.doubt or (
                        f"Its mark of {manual:g} for {name} is above the {most:g} that it is "
                        f"worth. Mark it again in `course review {assignment.name}`."
                    )
            earned[notebook] += score + (extra or 0)
            if (so_far := self.parts.get(part, 0)) is not None:
                self.parts[part] = so_far + score + (extra or 0)
        comments = {
            name: without_outdated_overrides(text, by_hand)
            for name, text in stored.comments.items()
        }
        self.comments = {name: text for name, text in comments.items() if text}
        for name in (name for name, part in part_of.items() if name == part and name in stored.log):
            if entry := standing(stored.log[name], stored.text_of(""), by_hand.get(name)):
                self.comments[name] = entry.comment  # the reason for overriding a test by itself
        for question in assignment.questions if stored.log else []:
            log, text = stored.log.get(question.id, []), stored.text_of(question.id)
            if entry := standing(log, text, by_hand.get(question.id)):
                self.entries[question.id] = entry
                if (
                    show_missed
                    and question.id not in self.unanswered
                    and (missed := entry.missed(question))
                ):
                    self.missed[question.id] = [
                        (lost, question.missed[i]) for i, lost in missed.items()
                    ]
        if waiting := [part for part, score in self.parts.items() if score is None]:
            self.status, self.note = NOT_MARKED, f"A TA has yet to mark {', '.join(waiting)}."
        penalties = {
            key: self.deadline.penalty(self.lateness, each) for key, each in earned.items()
        }
        self.penalty = sum(penalties.values())
        return penalties


def maxima(assignment: Assignment) -> dict[str, float]:
    """The points of each exercise and each written question, in the notebook's order."""
    points: dict[str, float] = {}
    for test in assignment.tests:
        points[test.part] = points.get(test.part, 0) + test.points
    for question in assignment.questions:
        points[question.id] = points.get(question.id, 0) + question.points
    return points
