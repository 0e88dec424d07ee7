"""What `course watch` does for one assignment: take an upload, grade it and release feedback."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..engine.submission import Unreadable, submission_digest
from ..model.result import Result
from ..model.wording import points
from ..pages.early_feedback import news_of, notice_pages, told_of, unreadable
from ..term.attempt_folders import add_dated, attempts_in, guard_against_overwriting
from ..term.exchange import Exchange, ExchangeUpload
from ..term.facts import Arrival, Irregular, of_kind
from ..term.grader import Grader, StudentRun
from ..term.ledger import append, facts_of_work
from ..term.rules.attempts import Attempt
from ..term.rules.mark import Mark
from ..term.rules.records import Folder
from ..term.sync import sync
from ..term.term import Term
from ..term.times import now
from ..term.timestamps import SECRET_FILE

EXCHANGE = "exchange"
NONE_EXPECTED = (
    "This upload has arrived, but it was not graded, since no work of your own is expected for "
    "this assignment. If you think that it should be, ask your instructor."
)
MOST_KEPT_CURRENT = 20  # of a student's latest pages, besides that of the attempt which counts


@dataclass(frozen=True)
class Ungraded:
    student: str
    folder: Folder
    judge: Callable[[], Result]


class WatchedAssignment:
    """Call it only while holding the assignment's lock."""

    def __init__(self, term: Term, name: str) -> None:
        self.course, self.name, self.exchange = term.course, name, Exchange(term.course)
        self.grader = Grader(term, term.assignment(name))
        self.grader.prepare()
        arrivals = of_kind(Arrival, facts_of_work(term.gradebook, name))
        self.taken_before = {each.entry for each in arrivals}  # which need no turn after a restart
        self.looked_at: dict[str, int] = {}  # by student: a hash of all that their pages rest on

    def term(self, few: bool = True) -> Term:
        self.grader.term = term = self.grader.term.again(few)
        term.now = now()
        return term

    def take(self, upload: ExchangeUpload) -> str:
        """Make it an attempt, unless it is one already. Returns why it was not taken, if so."""
        term, name, student = self.grader.term, self.name, upload.student
        facts = facts_of_work(term.gradebook, name, student)
        folder = self.course.folder("submitted", name, student)
        arrival = Arrival(
            assignment=name, student=student, entry=upload.path.name, time=f"{upload.time}+00:00"
        )
        if arrival.entry in {each.entry for each in of_kind(Arrival, facts)}:
            return ""
        if not self.exchange.vouches_for(upload, term.gradebook):
            why = "An upload came from another account, and was not taken. See `course status`."
            return "" if str(upload.time) in {e.time for e in of_kind(Irregular, facts)} else why
        if upload.time in {each.at for each in attempts_in(folder)}:
            return ""
        try:
            files = upload.files(self.course.limits)
        except Unreadable as error:
            arrival = replace(arrival, refused=[f"an upload. {error}"])
            self._notify(upload, unreadable(str(error)))
        else:
            guard_against_overwriting(folder, self.course.limits)
            attempt = add_dated(folder, files, upload.time)
            stored = submission_digest(attempt.folder, self.course.limits)
            arrival = replace(arrival, attempt=attempt.key, files=stored, stamp=str(attempt.at))
        append(term.gradebook, [arrival])
        term.gradebook.db.commit()
        if arrival.refused:
            return f"Refused {arrival.refused[0]}"
        term = self.term()
        if term.people.main(student) not in term.of_class.left_out(name):
            return ""
        self._notify(upload, NONE_EXPECTED)
        return "An upload was kept, and not graded: they are dropped, excused or in a group."

    def _notify(self, upload: ExchangeUpload, notice: str) -> None:
        secret = upload.secret
        if secret and self.grader.term.policy.rules(self.name).early_per_day != 0:
            pages = notice_pages(self.grader.assignment, notice)
            self.exchange.release(secret, _named(pages, upload.path))

    def ungraded(self, student: str) -> Iterator[Ungraded]:
        """First what nobody has been told of, and then whatever else the mark needs."""
        term = self.term()
        if (student := term.people.main(student)) in term.of_class.left_out(self.name):
            return
        mark = term.rules.own(self.name, student)
        told = {each.attempt for each in told_of(term, mark, EXCHANGE)}
        untold = [a for a in mark.attempts if a.folder.key not in told and self._secret(term, a)]
        from_canvas = mark.attempts[-1:] if term.rules.pulled(self.name) else []
        for attempt in (*untold, *from_canvas, *mark.may_count):
            folder = attempt.folder
            is_graded = folder.files in term.record(self.name, folder.student).current
            if not (is_graded or attempt.was_refused or folder.gone):
                yield Ungraded(student, folder, partial(self.grader.judge, folder, student))

    def store(self, work: Ungraded, result: Result) -> str:
        """Returns what to say of it, or "" if another command moved its folder meanwhile."""
        term, folder = self.term(), work.folder
        now_there = term.record(self.name, folder.student).folders
        if folder not in now_there or result.submission != folder.files:
            return ""
        self.grader.store(StudentRun(work.student, None, []), folder, result)
        sync(term, self.name, [work.student])
        most = sum(test.points for test in self.grader.assignment.tests)
        earned = f"earned {points(result.points)} of {points(most)} automatic points."
        told = f"cannot be read. {result.unreadable}" if result.unreadable else earned
        attempts = term.rules.attempts(self.name, work.student)
        return f"Attempt {next((a.number for a in attempts if a.folder == folder), '')} {told}"

    def release(self, student: str, only: Folder | None = None) -> list[str]:
        """Bring the student's pages in the exchange up to date, and say what was released."""
        term, said = self.term(), []
        if (student := term.people.main(student)) in term.of_class.left_out(self.name):
            return []
        mark = term.mark(self.name, student)
        told = {each.attempt for each in told_of(term, mark, EXCHANGE)}
        for attempt in mark.attempts:
            is_recent = len(mark.attempts) - attempt.number < MOST_KEPT_CURRENT
            is_kept = is_recent or attempt == mark.attempt or attempt.folder.key not in told
            is_wanted = attempt.folder == only if only else is_kept
            secret = is_wanted and self._secret(term, attempt)
            if secret and (telling := news_of(term, mark, attempt, EXCHANGE)):
                folder = self.course.attempt_folder(self.name, attempt.folder)
                if self.exchange.release(secret, _named(telling.pages(), folder)):
                    said.append(f"Released for attempt {attempt.number}: {telling.fact.kind}.")
                append(term.gradebook, [telling.fact])
                term.gradebook.db.commit()
                term = self.term()  # The daily limit counts this one from now on.
        if not only:
            self.looked_at[student] = self._basis(term, mark)
        return [*said, *(f"Held back: {doubt}" for doubt in mark.doubts[:1] if said)]

    def _secret(self, term: Term, attempt: Attempt) -> bytes:
        """By which its sender finds its feedback. Nobody gets any under another's name."""
        path = self.course.attempt_folder(self.name, attempt.folder) / SECRET_FILE
        odd = of_kind(Irregular, term.rules.facts(self.name, attempt.folder.student))
        is_forged = any(each.account and each.time == str(attempt.folder.stamp) for each in odd)
        # `course collect` carries the files of the attempt before it over into a new one.
        is_from_elsewhere = attempt.receipt.collect or attempt.was_refused
        if is_forged or is_from_elsewhere or path.is_symlink() or not path.is_file():
            return b""
        return path.read_bytes()

    def changed(self) -> list[str]:
        """The students for whom a TA, another command or the clock may have brought news."""
        term, found = self.term(few=False), []
        has_all, left_out = term.rules.pulled(self.name), term.of_class.left_out(self.name)
        for student in sorted(set(map(term.people.main, term.with_work(self.name))) - left_out):
            mark = term.mark(self.name, student)
            is_new = self.looked_at.get(student) != self._basis(term, mark)
            if is_new and (has_all or any(self._secret(term, each) for each in mark.attempts)):
                found.append(student)
        return found

    def _basis(self, term: Term, mark: Mark) -> int:
        deadline, keys = mark.deadline, tuple(each.folder.key for each in mark.attempts)
        passed = deadline.closes and deadline.closes < term.now
        return hash((mark.status, mark.fingerprint(term.now), keys, deadline.closes, passed))


def _named(pages: dict[str, str], upload: Path) -> list[tuple[str, str]]:
    """nbgrader looks for feedback under the names that the student's own notebooks have."""
    own = [name.removesuffix(".ipynb") for name in os.listdir(upload) if name.endswith(".ipynb")]
    lacking = [page for name, page in pages.items() if name not in own]
    others = sorted(name for name in own if name and name not in pages)
    return [*pages.items(), *zip(others, lacking, strict=False)]
