"""Is an upload a new attempt, one that we have, or an earlier one that turns up only now?"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from ..engine.submission import RECOVERED, Unreadable, submission_digest
from ..model.files import write_whole
from ..term.attempt_folders import (
    AttemptFolder,
    add_attempt,
    attempts_in,
    guard_against_overwriting,
    is_folder_name,
)
from ..term.facts import Arrival
from ..term.rules.attempts import Attempt, is_in_another_zone, merged
from ..term.term import Term
from ..term.times import from_written
from ..term.timestamps import TIMESTAMP_FILE, parse_timestamp, timestamp_text
from .uploads import Choice

STALE_WORKSHEET = "The worksheet is older than the download, so its time is not known."


@dataclass
class Store:
    """The attempts under one id, at one assignment."""

    term: Term
    assignment: str
    student: str
    note: Callable[[Arrival], None]  # puts it in the ledger

    @property
    def folder(self) -> Path:
        return self.term.course.folder("submitted", self.assignment, self.student)

    def known(self) -> dict[str, Attempt]:
        """By key, with the latest last."""
        attempts = self.term.again(few=True, same_class=True).rules.attempts(
            self.assignment, self.student
        )
        return {
            a.folder.key: a
            for a in attempts
            if a.folder.student == self.student and not a.was_refused
        }

    def add(self, choice: Choice, arrival: Arrival) -> str:
        """Returns the outcome. Whatever else there is to say goes into the choice's notes."""
        guard_against_overwriting(self.folder, self.term.course.limits)
        folders, known = attempts_in(self.folder), self.known()
        last = folders[-1] if folders else None
        present = self._files(last) if last else {}
        files = _storable(choice, present)
        arrival = _with_time_from(files, arrival)
        at = from_written(arrival.time, self.term.policy.zone)
        had_notebook = any(name.endswith(".ipynb") for name in present)
        if not choice.has_notebook:
            kept = " The earlier one was kept." if had_notebook else ""
            choice.notes.append(f"No notebook, only {', '.join(list(choice.files)[:5])}.{kept}")
            if had_notebook:
                if arrival.refused:  # which may have been the notebook
                    self.note(arrival)
                return "unchanged"

        def holds_it(each: AttemptFolder) -> bool:
            return files.items() <= (present if each is last else self._files(each)).items()

        def seen_before() -> bool:
            return any(map(holds_it, folders[:-1])) and not holds_it(folders[-1])

        moved = last and holds_it(last) and is_in_another_zone(known[last.key].receipt, arrival)
        if (
            last
            and last.latest
            and not moved
            and _is_older(arrival, at, known[last.key], seen_before)
        ):
            same = [f for f in folders if holds_it(f) and _no_later(known[f.key], arrival, at)]
            if not same:
                self._add(files, arrival, at, latest=False)
            elif not known[same[0].key].at:
                self._again(same[0], known[same[0].key], arrival)
            fate = "which was kept" if same else "and was added as an earlier attempt"
            choice.notes.append(f"This is older than the work already collected, {fate}.")
            return "unchanged" if same else "earlier"

        added, before = sorted(files.keys() - present.keys()), last and known[last.key]
        replaces = any(present.get(name, content) != content for name, content in files.items())
        # A file that an earlier version passed over does not make the same upload a new one.
        later = before and (
            0 < before.receipt.attachment < arrival.attachment
            or bool(at and (not before.at or at > before.at))
            or any(name.endswith(".ipynb") and name != RECOVERED for name in added)
        )
        if (
            last
            and before
            and last.latest
            and not replaces
            and not (added and (later or not had_notebook))
        ):
            for name in added:
                write_whole(last.folder / name, files[name])
            self._again(last, before, replace(arrival, added=added))
            choice.notes += [f"Added {', '.join(added[:5])}."] if added else []
            return (
                "without a notebook" if not had_notebook else "replaced" if added else "unchanged"
            )

        if before and at and at == before.at and arrival.lms == "moodle" and not arrival.typed:
            arrival, at = replace(arrival, time="", no_time=STALE_WORKSHEET, late=None), None
        if any(name.endswith(".ipynb") and present.get(name) != files[name] for name in files):
            present.pop(RECOVERED, None)  # It stood for the upload that this one replaces.
        number = self._add(
            present | files, replace(arrival, after=last.number if last else 0), at, latest=True
        )
        if had_notebook:
            choice.notes.append(f"This is attempt {number}. The earlier work is kept.")
        return (
            "without a notebook"
            if not choice.has_notebook
            else "replaced"
            if had_notebook
            else "new"
        )

    def _files(self, attempt: AttemptFolder) -> dict[str, bytes]:
        try:
            return attempt.files(self.term.course.limits)
        except Unreadable:
            return {}

    def _about(self, attempt: AttemptFolder, arrival: Arrival) -> Arrival:
        files = submission_digest(attempt.folder, self.term.course.limits)
        return replace(arrival, attempt=attempt.key, files=files, stamp=str(attempt.at or ""))

    def _add(
        self, files: dict[str, bytes], arrival: Arrival, at: datetime | None, latest: bool
    ) -> int:
        time = {TIMESTAMP_FILE: timestamp_text(at)} if at else {}  # for nbgrader's own commands
        attempt = add_attempt(self.folder, files | time, latest)
        self.note(replace(self._about(attempt, arrival), made=True))
        return attempt.number

    def _again(self, folder: AttemptFolder, known: Attempt, arrival: Arrival) -> None:
        """The same work. It is a fact only if it tells something new."""
        old, new = known.receipt, self._about(folder, arrival)
        if not old.attempt and folder.token:  # A collect was cut off before it could say so.
            self.note(replace(new, made=True))
            return
        new = replace(new, stamp=old.stamp, time="" if new.typed else new.time)
        together, later = merged(old, new)
        again = from_written(later, self.term.policy.zone)
        if new.added or together != old or (again and again > (known.also_at or datetime.min)):
            self.note(new)


def _is_older(
    new: Arrival, at: datetime | None, last: Attempt, seen_before: Callable[[], bool]
) -> bool:
    """By the best evidence that there is: the times, the LMS's numbers, or the download's dates."""
    numbered = new.attachment and last.receipt.attachment
    guessed = new.typed or last.receipt.typed or from_written(last.receipt.time, None) != last.at
    if at and last.at and at != last.at and not (numbered and guessed):
        return at < last.at
    if numbered:
        return new.attachment < last.receipt.attachment
    return new.dated <= last.receipt.dated and seen_before()


def _no_later(attempt: Attempt, arrival: Arrival, at: datetime | None) -> bool:
    """The same files at a later time could never count instead."""
    return arrival.typed or not at or not attempt.at or attempt.at <= at


def _with_time_from(files: dict[str, bytes], arrival: Arrival) -> Arrival:
    """An instructor's own folder can say when each student's work came in."""
    try:
        when = parse_timestamp(files.get(TIMESTAMP_FILE, b""))
    except Unreadable:
        return replace(arrival, time="")  # It is stored as it is, and grading names it.
    files.pop(TIMESTAMP_FILE, None)
    return replace(arrival, time=f"{when}+00:00", typed=False) if when else arrival


def _storable(choice: Choice, present: dict[str, bytes]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for name, content in choice.files.items():
        # No name can be both a file and a folder.
        clash = any(
            name.startswith(f"{o}/") or o.startswith(f"{name}/") for o in (*present, *files)
        )
        if not clash and len(name) < 500 and all(map(is_folder_name, name.split("/"))):
            files[name] = content
        else:
            choice.notes.append(f"{name} cannot be stored under that name, and was left out.")
    return files
