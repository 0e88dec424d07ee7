"""Fill in the `Mark` of a student who has handed in: which attempt counts, and what it earns."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..model.assignment import Assignment
from ..model.result import Result
from .attempts import Attempt
from .best_attempt import Contender, contender, still_in
from .given import Given
from .gradebook import make_current
from .lateness import Lateness
from .marks import HELD, NOT_GRADED, NOT_MARKED, Mark
from .provenance import belongs_to, is_stored, texts_marked
from .stored import Stored, stored_for

if TYPE_CHECKING:
    from .term import Term


@dataclass
class Assessment:
    term: "Term"
    assignment: Assignment
    mark: Mark

    def __post_init__(self) -> None:
        self.name, self.student = self.assignment.name, self.mark.student
        self.folder = self.term.course.folder("autograded", self.name, self.student)
        self.result = Result.read(self.folder)

    @property
    def stored(self) -> Stored | None:
        return self.term.stored(self.name).get(self.student)

    def fill_in(self) -> dict[str, float]:
        """Returns each notebook's late penalty, if the work has been graded."""
        mark, deadline = self.mark, self.mark.deadline
        attempts = self.term.may_count(self.name, self.student, mark.attempts)
        late = [deadline.lateness(each, mark.attempts) for each in attempts]
        fewest = most = 0  # free days left
        if deadline.due and any(each.days or each.doubt for each in late):
            fewest, most = self.term.free_days_left(self.student, self.name)
            late = [deadline.lateness(each, mark.attempts, most) for each in attempts]
        mark.status, mark.attempt, mark.lateness = NOT_GRADED, attempts[-1], late[-1]

        if self.assignment.language != "Python":  # We cannot grade it, so what is stored stands.
            files = self.term.digests(self.name).of(attempts[-1].folder, self.assignment.limits)
            graded = any(self.folder.glob("*.ipynb"))
            current = self.result.submission == files if self.result else graded
        elif len(attempts) > 1:
            left = self._settle(list(zip(attempts, late, strict=True)))
            current, late = bool(left), [each.lateness for each in left] or late
        else:
            result = self.result
            current = bool(
                result and self._belongs(result, attempts[0]) and self._is_stored(result)
            )
        mark.free_days = (
            min(0 if each.doubt else each.free_days for each in late),
            max(most if each.doubt else each.free_days for each in late),
        )
        mark.chosen = self.term.arranged[self.student].chosen.get(self.name) == mark.attempt.number
        mark.doubt = self._doubt(mark.attempt, fewest) or mark.doubt
        if not mark.attempt.latest and not mark.why_that_one:
            mark.why_that_one = "Later ones came after the last day for late work."
        return self._add_result() if current else {}

    def _add_result(self) -> dict[str, float]:
        mark, result, stored = self.mark, self.result, self.stored
        if result and result.unreadable:
            mark.status, mark.note, mark.free_days = result.status, result.unreadable, (0, 0)
            return {}
        if not stored:
            return {}
        mark.result, mark.status = result, result.status if result else "graded"
        mark.note = " ".join([*(result.repairs if result else []), *mark.warnings])
        penalties = mark.add_marks(stored, self.assignment, self.term.policy.show_missed)
        if mark.doubt and mark.status == NOT_MARKED:
            mark.note += f" {mark.doubt}"
        elif mark.doubt:
            mark.status, mark.note = HELD, mark.doubt
        return penalties

    def _belongs(self, result: Result, attempt: Attempt) -> bool:
        return belongs_to(result, self.assignment, attempt.folder, self.term.digests(self.name))

    def _is_stored(self, result: Result) -> bool:
        return is_stored(result, self.assignment, self.folder, self.stored)

    def _command(self, option: str) -> str:
        return f"`course attempts {self.name} {self.student} {option}`"

    def _doubt(self, attempt: Attempt, free_days: int) -> str:
        mark = self.mark
        if mark.lateness.doubt:
            ask = f" Give it with {self._command('--handed-in-at TIME')}."
            return mark.lateness.doubt + ask * bool(mark.deadline.due and not attempt.at)
        if mark.lateness.free_days > free_days:
            return "Its free late days depend on an earlier assignment that is not settled."
        return ""

    def _results(self, attempt: Attempt) -> Path:
        return self.term.course.attempt_results(self.name, self.student, attempt.number)

    def _settle(self, attempts: list[tuple[Attempt, Lateness]]) -> list[Contender]:
        """Put the likeliest one in the gradebook. Returns none if grading has to come first."""
        mark, stored, given, graded = self.mark, self.stored, Given(), []
        if stored:
            texts = texts_marked(self.result, stored)
            given = Given.read(self.term.gradebook, self.assignment, stored, texts)
        for attempt, lateness in attempts:
            result = Result.read(self._results(attempt))
            if not result or not self._belongs(result, attempt):
                return []
            graded.append(
                contender(attempt, result, lateness, self.assignment, given, mark.deadline)
            )
        left = still_in(graded)
        best = next(filter(self._is_half_marked, left), left[0])
        if best.result.unreadable and (others := [c for c in graded if not c.result.unreadable]):
            mark.doubt = (
                f"Attempt {best.attempt.number} could be the best, but: {best.result.unreadable} "
                f"Ask for it again, or use {self._command('--choose N')}."
            )
            best = max(others, key=lambda each: each.merit)
        if not self._is_in_place(best.result) and not self._put_in_place(best):
            return []
        mark.attempt, mark.lateness = best.attempt, best.lateness
        mark.damage = "" if best.result.unreadable else graded[-1].result.unreadable
        settled = "It earns the most, after any late penalty."
        mark.why_that_one = settled if best.known else "The one that earns the most will count."
        return left

    def _is_half_marked(self, each: Contender) -> bool:
        """TAs finish an attempt that they have begun, for as long as it could be the best."""
        grades = self.stored.grades if self.stored else []
        begun = any(g.manual_score is not None and not g.needs_manual_grade for g in grades)
        clear = not each.result.unreadable and not each.lateness.doubt
        return begun and clear and each.least < each.most and self._is_in_place(each.result)

    def _is_in_place(self, result: Result) -> bool:
        now = self.result
        same = now and now.inputs == result.inputs and now.exercises == result.exercises
        return bool(same) and self._is_stored(result)

    def _put_in_place(self, best: Contender) -> bool:
        course, gradebook, result = self.term.course, self.term.gradebook, best.result
        place = self._results(best.attempt)
        graded = {name: place / f"{name}.ipynb" for name in self.assignment.notebooks}
        with course.lock_if_free(self.name) as free:
            if not (
                free and all(map(Path.exists, graded.values())) and self.term.is_built(self.name)
            ):
                return False
            handed, texts = (
                best.attempt.folder,
                {n: p.read_text("utf-8") for n, p in graded.items()},
            )
            make_current(course, gradebook, self.assignment, self.student, result, handed, texts)
        self.result = result
        if stored := stored_for(gradebook, self.name, self.student):
            self.term.stored(self.name)[self.student] = stored
        return True
