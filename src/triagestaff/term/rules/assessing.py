"""The mark for one person's or group's own work, from their attempts and what TAs gave."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from ...model.result import IN_EARLIER_UPLOAD
from ..facts import Chosen, Fact, Graded, Judgement, Scheme, SeenInLms, last_of, of_kind
from ..times import from_written, shown
from .attempts import Attempt
from .best_attempt import Contender, may_count, still_in
from .cell_marks import by_cell, judged_cells
from .doubts import CLOCKS_DIFFER, Doubt, Doubting, command
from .lateness import Lateness
from .mark import HELD, NOT_GRADED, NOT_MARKED, UNREADABLE, Mark
from .records import Folder, Points


@dataclass(frozen=True)
class Assessing:
    mark: Mark  # with its attempts and deadline
    points: Points
    facts: Sequence[Fact]
    current: Collection[tuple[str, str]]  # the ids and files whose result is from today's inputs
    in_nbgrader: str
    rule: str
    schemes: Sequence[Scheme]
    doubt: Doubting
    free_days_left: Callable[[], tuple[int, int]]

    def finished(self) -> Mark:
        mark = self._counted() if self._attempts else self.mark
        if mark.status in (NOT_GRADED, UNREADABLE) or not mark.work:
            mark = replace(mark, work=self._earlier_work())
        if doubts := [*mark.doubts, *self._not_collected(mark)]:
            waits = mark.status in (NOT_GRADED, NOT_MARKED, UNREADABLE)
            return replace(mark, doubts=doubts, status=mark.status if waits else HELD)
        return mark

    @cached_property
    def _graded(self) -> dict[tuple[str, str], Graded]:
        return {(each.student, each.files): each for each in of_kind(Graded, self.facts)}

    def _result(self, attempt: Attempt) -> Graded | None:
        if attempt.was_refused:
            return Graded(files="", unreadable=refusal(attempt))
        key = attempt.folder.student, attempt.folder.files
        return self._graded.get(key) if key in self.current else None

    @cached_property
    def _attempts(self) -> list[Attempt]:
        """Less those that could not be read, once the instructor has accepted that."""

        def is_given_up(attempt: Attempt) -> bool:
            found = self._graded.get((attempt.folder.student, attempt.folder.files))
            found = self._result(attempt) or found
            return bool(found and found.unreadable and not self.doubt.of_unreadable(attempt, ""))

        return [each for each in self.mark.attempts if not is_given_up(each)]

    @cached_property
    def _judgements(self) -> dict[str, list[Judgement]]:
        answers = {g.files: g.answers for g in self._graded.values() if not g.unreadable}
        return by_cell(self.points, of_kind(Judgement, self.facts), answers)

    def _contender(
        self,
        graded: Graded,
        attempt: Attempt,
        rivals: Sequence[Graded],
        lateness: Lateness,
        time_doubts: Sequence[Doubt] = (),
    ) -> Contender:
        judgements = {} if graded.unreadable else self._judgements
        cells = judged_cells(self.points, graded, judgements, rivals, self.schemes)
        return Contender(
            self.points, graded, cells, attempt, self.mark.deadline, lateness, time_doubts
        )

    def _earlier_work(self) -> Contender | None:
        """TAs can go on with what they had, while newer work waits to be graded."""
        found = (g for g in self._graded.values() if g.files == self.in_nbgrader)
        if not self.mark.attempts or not (graded := next(found, None)) or graded.unreadable:
            return None
        same = (each for each in self.mark.attempts if each.folder.files == graded.files)
        attempt = next(same, Attempt(Folder(graded.student, 0, "", graded.files)))
        return self._contender(graded, attempt, [graded], Lateness())

    def _counted(self) -> Mark:
        mark, deadline, every = self.mark, self.mark.deadline, self._attempts
        of_time = {each.number: self.doubt.of_time(each, mark.attempts, deadline) for each in every}
        choice = last_of(Chosen, self.facts)
        chosen = [each for each in every if choice and each.folder.key == choice.attempt]
        in_doubt = [each for each in every if of_time[each.number]]
        attempts = chosen or may_count(every, self.rule, deadline, in_doubt)
        fewest = most = 0
        if deadline.due and any(deadline.charges(a.at) or a in in_doubt for a in attempts):
            fewest, most = self.free_days_left()
        late = {each.number: deadline.lateness(each.at, most) for each in attempts}

        def days_used(these: Sequence[Attempt]) -> tuple[int, int]:
            used = [(0, most) if a in in_doubt else (late[a.number].free_days,) for a in these]
            return min(map(min, used)), max(map(max, used))

        last, results = attempts[-1], [self._result(each) for each in attempts]
        changed = partial(
            replace, mark, may_count=attempts, attempt=last, lateness=late[last.number]
        )
        if None in results:
            doubts = of_time[last.number] if len(attempts) == 1 else []
            return changed(status=NOT_GRADED, free_days=days_used(attempts), doubts=doubts)
        rivals = list(filter(None, results))
        contenders = [
            self._contender(g, a, rivals, late[a.number], of_time[a.number])
            for g, a in zip(rivals, attempts, strict=True)
        ]
        damage = contenders[-1].graded.unreadable
        if not (readable := [each for each in contenders if not each.graded.unreadable]):
            status, doubts = (
                HELD if last.was_refused else UNREADABLE,
                self.doubt.of_unreadable(last, damage),
            )
            return changed(status=status, doubts=doubts, free_days=(0, days_used([last])[1]))

        marked = last_of(Judgement, self.facts)
        left = still_in(readable, marked.files if marked else "")
        best, doubts = left[0], list(self._doubts_of(left[0], fewest))
        for other in contenders:
            if other is not best and (
                theirs := list(self._could_be_better(other, best, contenders))
            ):
                doubts, left = doubts + theirs, [*left, other]
        doubts += self._deducted_unfairly(readable)
        done = "repaired" if best.graded.repairs else "graded"
        return changed(
            status=NOT_MARKED if None in best.scores.values() else done,
            work=best,
            attempt=best.attempt,
            lateness=best.lateness,
            doubts=doubts,
            damage=damage,
            free_days=days_used([each.attempt for each in left]),
            why_that_one=self._why(best, bool(chosen), len(readable) > 1),
        )

    def _why(self, best: Contender, chosen: bool, compared: bool) -> str:
        if chosen:
            return "Your instructor chose it."
        if compared:
            settled = "It earns the most, after any late penalty."
            return settled if best.known else "The attempt that earns the most will count."
        later = self.mark.attempts[self.mark.attempts.index(best.attempt) + 1 :]
        if later and all(self.mark.deadline.lateness(each.at).closed for each in later):
            return "Later attempts came after the last day for late work."
        return "Later attempts could not be used." if later else ""

    def _doubts_of(self, best: Contender, free_days: int) -> Iterator[Doubt]:
        """Only those that could change the mark."""
        doubt, attempt = self.doubt, best.attempt
        if best.graded.unfinished:
            again = f"Put that right, and then run {command('grade', self.points.name)}."
            yield from doubt("hook", "Your own preprocessor or hook did not finish.", again)
        if best.most:
            yield from best.time_doubts
            if attempt.receipt.draft:
                cause = "It is a draft, which the student has not sent in for marking."
                yield from doubt(
                    "draft",
                    cause,
                    "Once they have sent it in, collect it again.",
                    attempt.folder.key,
                )
            if not best.time_doubts and best.lateness.free_days > free_days:
                cause = "Its free late days depend on an earlier assignment that is not settled."
                why = f"{command('status', self.mark.student)} shows which."
                yield from doubt("earlier", cause, why)
        if best.if_mended:
            yield from doubt.of_cells(self.points, best.cells)
            yield from self._accidents(best, best.graded.warnings)
            yield from self._overwritten(best)

    def _deducted_unfairly(self, contenders: Sequence[Contender]) -> Iterator[Doubt]:
        """An LMS deducts by its own due date and the latest upload, whichever earned the mark."""
        deadline, last = self.mark.deadline, self.mark.attempts[-1]
        at, due = last.also_at or last.at, deadline.in_lms
        if not deadline.by_lms or not (at > due if at and due else last.receipt.late):
            return
        if deadline.ours and (deadline.ours > due + CLOCKS_DIFFER if due else deadline.extended):
            cause = "They have more time here than in the LMS, which deducts by its own date."
            yield from self.doubt(
                "time", cause, "Give them the extension in the LMS too.", deadline.ours, due
            )
        earlier = [c for c in contenders if c.most and (c.attempt is not last or last.also_at)]
        if earlier:
            cause = (
                "The LMS deducts by the time of their latest upload, and an earlier attempt may "
                "be their best."
            )
            choose = self.doubt.attempts_command("--choose", earlier[-1].attempt.number)
            advice = f"If it is, run {choose}, and correct the submission's late status in the LMS."
            yield from self.doubt("time", cause, advice, last.folder.key, at)

    def _accidents(self, each: Contender, warnings: Sequence[str]) -> Iterator[Doubt]:
        can_gain = each.if_mended > each.most
        # A test that may have given too much is the only one that costs nothing.
        for text in warnings if can_gain or not each.graded.told else ():
            yield from self.doubt("accident", text, "", each.graded.files, text)
        if can_gain and each.attempt.receipt.refused:
            yield from self.doubt(
                "refused", refusal(each.attempt), "Ask for it again.", each.graded.files
            )

    def _overwritten(self, best: Contender) -> Iterator[Doubt]:
        """A copy by hand leaves nothing of the upload before it."""
        if (
            best.attempt.folder.collected
            or best.graded.points
            or best.graded.told
            or best.graded.warnings
        ):
            return
        kept = {each.folder.files for each in self.mark.attempts}
        if before := [g for g in self._graded.values() if g.files not in kept and g.points]:
            earned = f"{before[-1].points:g} automatic points"
            cause = f"This upload is blank, and the one before it earned {earned}."
            yield from self.doubt(
                "accident", cause, "Ask for the notebook again.", best.graded.files
            )

    def _could_be_better(
        self, other: Contender, best: Contender, every: Sequence[Contender]
    ) -> Iterator[Doubt]:
        if other.if_mended <= best.most:
            return
        which = f"Attempt {other.attempt.number} could be the best, but: "
        if other.graded.unreadable:
            if other is every[-1]:  # A damaged upload that was redone is out.
                yield from self.doubt.of_unreadable(other.attempt, which + other.graded.unreadable)
            return
        choose = (
            f"To look at it, run {self.doubt.attempts_command('--choose', other.attempt.number)}."
        )
        own = [w for w in other.graded.warnings if IN_EARLIER_UPLOAD not in w]
        for doubt in [*self._accidents(other, own), *self.doubt.of_cells(self.points, other.cells)]:
            yield replace(
                doubt,
                cause=which + doubt.cause,
                cell="",
                advice=choose if doubt.cell else doubt.advice,
            )

    def _not_collected(self, mark: Mark) -> list[Doubt]:
        seen, deadline = last_of(SeenInLms, self.facts), mark.deadline
        if not seen or not (when := from_written(seen.time, deadline.zone)):
            return []
        known = [t for each in mark.attempts for t in (each.at, each.also_at) if t]
        newer = when > max(known) if known else not mark.attempts
        can_gain = newer and (not mark.work or mark.work.if_mended > mark.work.most)
        can_lose = deadline.days(when) > max(map(deadline.days, known), default=0)
        if not can_gain and not can_lose:
            return []
        cause = f"Moodle shows an upload on {shown(when, deadline.zone)}, which was not collected."
        advice = "Download the work and the worksheet again, and collect them."
        return self.doubt("time", cause, advice, seen.time)


def refusal(attempt: Attempt) -> str:
    return " ".join(
        f"Collect refused {each.removesuffix('.')}." for each in attempt.receipt.refused[:3]
    )
