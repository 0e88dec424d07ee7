"""Is an upload a new attempt, one that we have, or an earlier one that turns up only now?"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from ..engine.submission import RECOVERED, Unreadable
from ..model.files import write_whole
from ..model.limits import Limits
from ..term.attempts import Attempt, add_attempt, attempts_in, guard_against_overwriting
from ..term.receipt import RECEIPT_FILE, Receipt
from ..term.times import TIMESTAMP_FILE, parse_timestamp, timestamp_text
from .system import Upload
from .uploads import Choice


@dataclass(frozen=True)
class Arrival:
    choice: Choice
    at: datetime | None = None
    own_time: bool = False  # It is the LMS's for this student, and not one for a whole download.
    late: bool = False
    draft: bool = False
    extended: bool = False
    doubt: str = ""

    @property
    def receipt(self) -> Receipt:
        upload = self.choice.upload
        return Receipt(
            *(upload.lms, upload.key, upload.path, upload.name),
            late=upload.late or self.late,
            attachment=upload.attachment,
            dated=upload.entry.dated,
            draft=self.draft,
            extended=self.extended,
            doubt=self.doubt,
        )


def is_folder_name(name: str) -> bool:
    return (
        0 < len(name.encode(errors="replace")) <= 128
        and name.isprintable()
        and not set(name) & set("/\\")
        and name[0] != "."
    )


@dataclass
class Store:
    """One student's attempts at one assignment."""

    folder: Path
    limits: Limits

    def is_new(self, upload: Upload) -> bool:
        return all(a.receipt.attachment < upload.attachment for a in attempts_in(self.folder))

    def give_time(self, when: datetime) -> bool:
        """To a latest attempt that is flagged as late, and has none."""
        last = attempts_in(self.folder)[-1:]
        lacking = [each for each in last if each.receipt.late and not each.at]
        for attempt in lacking:
            write_whole(attempt.folder / TIMESTAMP_FILE, timestamp_text(when))
        return bool(lacking)

    def add(self, arrival: Arrival) -> str:
        """Returns the outcome. Whatever else there is to say goes into the choice's notes."""
        guard_against_overwriting(self.folder, self.limits)
        choice, known = arrival.choice, attempts_in(self.folder)
        last = known[-1] if known else None
        present = self._files(last) if last else {}
        files = _storable(choice, present)
        arrival = _with_time_from(files, arrival)
        had_notebook = any(name.endswith(".ipynb") for name in present)
        choice.notes += filter(None, [arrival.receipt.late_in_lms + "." * arrival.receipt.late])
        choice.notes += arrival.receipt.warnings
        if not choice.has_notebook:
            kept = " The earlier one was kept." * had_notebook
            choice.notes.append(f"No notebook, only {', '.join(list(choice.files)[:5])}.{kept}")
            if had_notebook:
                return "unchanged"

        def holds_it(attempt: Attempt) -> bool:
            return files.items() <= (present if attempt is last else self._files(attempt)).items()

        if (
            last
            and last.latest
            and _is_older(
                arrival, last, lambda: any(map(holds_it, known[:-1])) and not holds_it(last)
            )
        ):
            same = [each for each in known if holds_it(each) and _same_time(arrival, each)]
            if same and arrival.own_time and arrival.at and not same[0].at:
                write_whole(same[0].folder / TIMESTAMP_FILE, timestamp_text(arrival.at))
            new = not same
            if new:
                self._add(files, arrival, latest=False)
            choice.notes.append(
                "This is older than the work already collected"
                + (", and was added as an earlier attempt." if new else ", which was kept.")
            )
            return "earlier" if new else "unchanged"

        added = sorted(files.keys() - present.keys())
        replaces = any(present.get(name, content) != content for name, content in files.items())
        # A file that an earlier version passed over does not make the same upload a new one.
        later = last and (
            0 < last.receipt.attachment < arrival.receipt.attachment
            or bool(arrival.at and (not last.at or arrival.at > last.at))
            or any(name.endswith(".ipynb") and name != RECOVERED for name in added)
        )
        if last and last.latest and not replaces and not (added and (later or not had_notebook)):
            self._complete(last, {name: files[name] for name in added}, arrival)
            choice.notes += [f"Added {', '.join(added[:5])}."] * bool(added)
            return (
                "without a notebook" if not had_notebook else "replaced" if added else "unchanged"
            )

        if last and arrival.own_time and arrival.at == last.at and arrival.receipt.lms == "moodle":
            why = "The worksheet is older than the download, so its time is not known."
            arrival = replace(arrival, at=None, doubt=why)
        if any(name.endswith(".ipynb") and present.get(name) != files[name] for name in files):
            present.pop(RECOVERED, None)  # It stood for the upload that this one replaces.
        number = self._add(present | files, arrival, latest=True, before=last)
        if had_notebook:
            choice.notes.append(f"This is attempt {number}. The earlier work is kept.")
        return (
            "without a notebook"
            if not choice.has_notebook
            else "replaced"
            if had_notebook
            else "new"
        )

    def _files(self, attempt: Attempt) -> dict[str, bytes]:
        try:
            return attempt.files(self.limits)
        except Unreadable:
            return {}

    def _add(
        self, files: dict[str, bytes], arrival: Arrival, latest: bool, before: Attempt | None = None
    ) -> int:
        receipt = arrival.receipt
        if before and receipt.lms == "folder" != before.receipt.lms:  # as when it came by email
            receipt = replace(
                before.receipt, late=False, dated=receipt.dated, draft=False, doubt=""
            )
        time = {TIMESTAMP_FILE: timestamp_text(arrival.at)} if arrival.at else {}
        return add_attempt(self.folder, files | time, receipt, latest)

    def _complete(self, attempt: Attempt, files: dict[str, bytes], arrival: Arrival) -> None:
        """The same work again. It keeps the time and the flag with which it first came."""
        sent_in = attempt.receipt.draft and not arrival.draft  # Only now is it handed in.
        if arrival.own_time and arrival.at and (sent_in or not attempt.at):
            files[TIMESTAMP_FILE] = timestamp_text(arrival.at)
        for name, content in files.items():
            write_whole(attempt.folder / name, content)
        old, new = attempt.receipt, arrival.receipt
        if new.lms == "folder" != old.lms:
            return
        new = replace(new, attempt=old.attempt, dated=old.dated)
        if new.lms != "canvas" and not arrival.own_time and not arrival.doubt:
            new = replace(
                new, late=old.late, draft=old.draft, extended=old.extended, doubt=old.doubt
            )
        elif 0 < old.attachment < new.attachment:
            new = replace(new, late=old.late)
        if new != old:
            write_whole(attempt.folder / RECEIPT_FILE, new.to_bytes())


def _is_older(arrival: Arrival, last: Attempt, seen_before: Callable[[], bool]) -> bool:
    """By the best evidence that there is: the LMS's numbers, the times, or the download's dates."""
    new, old = arrival.receipt, last.receipt
    if new.attachment and old.attachment:
        return new.attachment < old.attachment
    if arrival.at and last.at:
        return arrival.at < last.at
    return new.dated <= old.dated and seen_before()


def _same_time(arrival: Arrival, attempt: Attempt) -> bool:
    """The same files at a later time could never count instead."""
    return not (arrival.own_time and arrival.at and attempt.at) or attempt.at <= arrival.at


def _with_time_from(files: dict[str, bytes], arrival: Arrival) -> Arrival:
    """An instructor's own folder can say when each student's work came in."""
    try:
        when = parse_timestamp(files.get(TIMESTAMP_FILE, b""))
    except Unreadable:
        return replace(arrival, at=None)  # It is stored as it is, and grading names it.
    files.pop(TIMESTAMP_FILE, None)
    return replace(arrival, at=when, own_time=True) if when else arrival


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
