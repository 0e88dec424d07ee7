"""Why a mark is held back, and the command that settles it."""

import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from ...model.files import digest
from ..facts import Irregular
from ..times import from_written, shown
from .attempts import Attempt
from .cell_marks import CellMark, test_digest
from .lateness import Deadline
from .lms_dates import DAY, is_late_by
from .records import Points

FAR = timedelta(days=120)  # from the due date, which is more than a term
A_YEAR = timedelta(days=365)
CLOCKS_DIFFER = timedelta(minutes=10)
KINDS = "time draft refused unreadable accident override points group person sender sent".split()
ACCEPTING = {
    "refused": "To go on without that upload",
    "unreadable": "To go on without that upload",
    "group": "For the group's work to count",
    "sender": "Once you have looked into it",
    "sent": "Once you have done so",
}
NEW_WORKSHEET = (
    "Check that course.toml has Moodle's due date, and that your Moodle profile has the course's "
    "zone. Then download the worksheet again, and collect with it."
)


def command(*words: object) -> str:
    """So that it can be pasted into a shell, whatever is in a student's id."""
    return f"`course {shlex.join(map(str, words))}`"


def nothing_collected(assignment: str) -> str:
    return f"No work has been collected for {assignment}. Run `course collect` first."


@dataclass(frozen=True)
class Doubt:
    assignment: str
    student: str  # or the group
    kind: str
    cause: str
    advice: str
    key: str  # It changes with the facts, so that accepting one doubt accepts no other.
    cell: str = ""  # whose mark a TA should look at again

    @property
    def can_be_accepted(self) -> bool:
        return self.kind in KINDS

    def __str__(self) -> str:
        accept = command("accept", self.assignment, self.student, "--doubt", self.kind)
        last = f"{ACCEPTING.get(self.kind, 'If nothing needs to change')}, run {accept}."
        if not self.can_be_accepted or self.kind == "person":  # whose advice covers both answers
            last = ""
        return " ".join(filter(None, [self.cause, self.advice, last]))


@dataclass(frozen=True)
class Doubting:
    """Raises the doubts about one student's work on one assignment, less the accepted ones."""

    assignment: str
    student: str
    accepted: Collection[str]

    def __call__(
        self, kind: str, cause: str, advice: str, *about: object, cell: str = ""
    ) -> list[Doubt]:
        if (key := digest(kind, about)) in self.accepted:
            return []
        return [Doubt(self.assignment, self.student, kind, cause, advice, key, cell)]

    def attempts_command(self, *words: object) -> str:
        return command("attempts", self.assignment, self.student, *words)

    def of_time(self, attempt: Attempt, attempts: Sequence[Attempt], due: Deadline) -> list[Doubt]:
        """Only where being late costs something."""
        if not due.costs:
            return []
        which = f"Attempt {attempt.number}: " if len(attempts) > 1 else ""
        if not (cause := _time_in_doubt(attempt, attempts, due)):
            if not (cause := _worksheet_in_doubt(attempt, due)):
                return []
            return self("time", which + cause, NEW_WORKSHEET, attempt.folder.key, attempt.at, cause)
        give = self.attempts_command("--attempt", attempt.number, "--handed-in-at", "TIME")
        advice = f"Give its time with {give}."
        if not due.due:
            advice = "Put its due date in course.toml."
        elif attempt.at and attempt.at > due.due and not attempt.also_at:
            extend = command("extend", self.assignment, self.student, "--until", "TIME")
            advice = f"Correct its time with {give}, or give more time with {extend}."
        if attempt.receipt.worksheet and due.due and attempt.at:
            advice += f" The worksheet may also be at fault. {NEW_WORKSHEET}"
        return self("time", which + cause, advice, attempt.folder.key, attempt.at, cause)

    def of_irregular(
        self, odd: Irregular, attempts: Sequence[Attempt], deadline: Deadline
    ) -> list[Doubt]:
        at = datetime.fromisoformat(odd.time)
        upload = f"An upload in the exchange, dated {shown(at, deadline.zone)},"
        taken = [each for each in attempts if each.folder.stamp == at]
        if odd.account:
            cause = f"{upload} has their name, but came from the account {odd.account}."
            advice = "It was not taken."
            if taken:
                choose = self.attempts_command("--choose", "NUMBER")
                advice = f"It is attempt {taken[0].number}. To pass over it, run {choose}."
            return self("sender", cause, advice, odd.time, bool(taken))
        written = datetime.fromisoformat(odd.written)
        if not taken or taken[0].at != at or deadline.days(written) == deadline.days(at):
            return []
        give = self.attempts_command("--attempt", taken[0].number, "--handed-in-at", "TIME")
        cause = f"{upload} was last written on {shown(written, deadline.zone)}."
        return self("time", cause, f"Correct its time with {give}.", odd.time, odd.written)

    def of_unreadable(self, attempt: Attempt, why: str) -> list[Doubt]:
        kind = "refused" if attempt.was_refused else "unreadable"
        advice = "Ask the student for the file again, and collect it."
        return self(kind, why, advice, attempt.folder.files, attempt.receipt.entry)

    def of_cells(self, points: Points, cells: Mapping[str, CellMark]) -> Iterator[Doubt]:
        for name, cell in cells.items():
            given, score, most = cell.given, cell.by_hand, points.of_cell.get(name, 0)
            if not given or score is None or cell.ticked is not None:
                continue
            again = f"Mark it again in {command('review', self.assignment)}."
            test, mark = points.tests.get(name), f"Its mark of {score:g} for {name}"
            if test and score == cell.automatic:
                continue
            if score > most:
                cause = f"{mark} is above the {most:g} that it is worth."
                yield from self("points", cause, again, name, given.text, score, most, cell=name)
            elif score and given.most not in (None, most):
                cause = f"{mark} was typed when it was worth {given.most:g}, and not {most:g}."
                yield from self("points", cause, again, name, given.text, score, most, cell=name)
            elif test and (
                given.test not in ("", now := test_digest(test.source))
                or (given.automatic not in (None, cell.automatic) and given.most in (None, most))
            ):
                cause = (
                    f"A TA set the mark for {name} to {score:g}. The test or its result has "
                    f"changed since, and it now gives {cell.automatic or 0:g} of {most:g}."
                )
                about = name, given.text, score, now, cell.automatic
                yield from self("override", cause, again, *about, cell=name)


def _time_in_doubt(attempt: Attempt, attempts: Sequence[Attempt], deadline: Deadline) -> str:
    at, receipt, due = attempt.at, attempt.receipt, deadline.due
    lms, seen = receipt.lms.capitalize(), attempt.first_seen or datetime.max
    if not due or not deadline.usual:
        return f"{lms} marks it as late, and course.toml gives no due date." if receipt.late else ""
    earlier = attempts[: attempts.index(attempt)]
    if not at:
        if seen <= due:
            return ""  # It was here before the due date.
        if receipt.late:
            return f"{lms} marks it as late, and its time is not known."
        if any(a.receipt.late or deadline.charges(a.at) for a in earlier):
            return "It came after a late attempt, and its time is not known."
        return attempt.no_time

    def when() -> str:  # Wording a time is slow, and most work raises no doubt.
        return f"Its time, {shown(at, deadline.zone)},"

    # Files that were here before the later time were only handed in again.
    also_at = attempt.also_at if receipt.lms == "moodle" else None
    if also_at and deadline.days(min(also_at, seen)) > deadline.days(at):
        later = shown(also_at, deadline.zone)
        return (
            f"{when()} is from an earlier worksheet. A later one gives {later} for the same files."
        )
    if deadline.charges(at):
        if at - CLOCKS_DIFFER > seen:
            return f"{when()} was still in the future when the work was already here."
        if at > due + FAR:
            return f"{when()} is months late."
        if receipt.extended and not deadline.extended:
            return f"{lms} shows more time for them, and its date is not known here."
        if receipt.late is not False:
            return ""
        return (
            f"{when()} is late, but {lms} does not mark it as late. Its due date may differ there."
        )
    if A_YEAR - FAR / 2 < deadline.usual - at < A_YEAR + FAR / 2:
        return f"{when()} is about a year before the due date. Check the year in course.toml."
    if seen <= due:
        return ""
    due_earlier_there = deadline.in_lms and deadline.in_lms <= at and deadline.in_lms < due
    flagged = receipt.late and at <= deadline.usual and not due_earlier_there
    if flagged and (at < due or deadline.charges(at + CLOCKS_DIFFER)):
        return f"{when()} is not after the due date, but {lms} marks it as late."
    if at < deadline.usual - FAR:
        return f"{when()} is months before the due date."
    if any(deadline.charges(a.at) and a.receipt.attachment < receipt.attachment for a in earlier):
        return f"{when()} is earlier than the time of the attempt before it."
    return ""


def _worksheet_in_doubt(attempt: Attempt, deadline: Deadline) -> str:
    """A worksheet has the zone of whoever downloads it, and names neither that nor its own age."""
    at, receipt, zone = attempt.at, attempt.receipt, deadline.zone
    if not at or not deadline.usual:
        return ""
    for due, why in deadline.rivals:
        if replace(deadline, due=due).days(at) != deadline.days(at):
            return why
    is_moodles = not receipt.typed and from_written(receipt.time, zone) == at
    measured = is_moodles and not deadline.in_lms and any(map(str.isdigit, receipt.late_by))
    could_cost = deadline.charges(at + DAY)
    if measured and could_cost and not is_late_by(receipt.late_by, at - deadline.usual):
        return (
            f"Moodle says “{receipt.late_by}”, which does not fit its time, {shown(at, zone)}, and "
            "the due date. The worksheet's times may be in another zone."
        )
    return ""
