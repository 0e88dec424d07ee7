"""A person's attempts at an assignment: what each one is, and when it came in."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo

from ..facts import Arrival, Fact, Timed, of_kind
from ..times import from_written
from .lms_dates import could_be_zones
from .records import Folder

NO_ZONE = "Its time has no time zone. Set timezone in course.toml."
WRONG_WORKSHEET = "Its time came from another assignment's worksheet."
NO_ARRIVAL = "The gradebook does not know how it came in. Collect it again."


@dataclass(frozen=True)
class Attempt:
    folder: Folder
    receipt: Arrival = Arrival()  # what its arrivals come to
    number: int = 1
    latest: bool = True
    at: datetime | None = None
    no_time: str = ""  # why, where it should have one
    first_seen: datetime | None = None  # It cannot have been handed in after this.
    also_at: datetime | None = None  # a later time that the LMS gave for the same files

    @property
    def was_refused(self) -> bool:
        return not self.folder.files


def attempts_of(
    folders: Sequence[Folder], facts: Sequence[Fact], worksheet: int, zone: tzinfo | None
) -> list[Attempt]:
    """Oldest first. `worksheet` is the id of the assignment's own."""
    arrivals = defaultdict[tuple[str, str], list[Arrival]](list)
    for arrival in of_kind(Arrival, facts):
        if arrival.worksheet not in (0, worksheet):
            unknown = {"late": None, "late_by": "", "draft": False, "extended": False}
            arrival = replace(arrival, time="", no_time=WRONG_WORKSHEET, **unknown)  # type: ignore[arg-type]
        arrivals[arrival.student, arrival.attempt].append(arrival)
    given = {each.attempt: each.time for each in of_kind(Timed, facts)}
    found = [
        _attempt(folder, arrivals[folder.student, folder.key], given, zone) for folder in folders
    ]
    if len({folder.student for folder in folders}) > 1:
        found = _interleaved(found)

    last = max(of_kind(Arrival, facts), key=lambda each: (each.collect, each.id), default=None)
    if last and not last.attempt:  # A refused upload is out once another has come.
        folder = Folder(last.student, len(found) + 1, f"refused {last.entry}", "")
        found.append(_attempt(folder, [last], given, zone))
    return [each if each is found[-1] else replace(each, latest=False) for each in found]


def _attempt(
    folder: Folder,
    arrivals: Sequence[Arrival],
    given: dict[str, str],
    zone: tzinfo | None,
) -> Attempt:
    receipt, also = arrivals[0] if arrivals else Arrival(), ""
    for arrival in arrivals[1:]:
        receipt, later = merged(receipt, arrival)
        also = later or (also if receipt.time != arrival.time else "")
    written, no_time = receipt.time, receipt.no_time
    # Collect's own timestamp.txt is only a copy for nbgrader. One that differs was put there.
    edited = folder.stamp and arrivals and str(folder.stamp) not in {a.stamp for a in arrivals}
    if folder.stamp and (edited or not (written or no_time)):
        written = f"{folder.stamp}+00:00"
    if given.get(folder.key):
        written, also = given[folder.key], ""
    if at := from_written(written, zone):
        no_time = ""
    elif written or (folder.collected and not arrivals):
        no_time = NO_ZONE if written else NO_ARRIVAL
    seen = receipt.at or folder.stamped
    return Attempt(
        folder, receipt, folder.number, True, at, no_time, seen, from_written(also, zone)
    )


def merged(old: Arrival, new: Arrival) -> tuple[Arrival, str]:
    """The same files again. Also returns any later time that the LMS gives for them."""
    if new.lms == "folder" != old.lms:  # A copy by email says nothing of the upload.
        return old, ""
    same_download = new.dated == old.dated
    later = bool(old.time and new.time and not new.typed and new.time > old.time)
    if new.time and old.draft and not new.draft:  # Only now is it handed in.
        return new, ""
    if new.time and (
        (not old.time and not new.attachment > old.attachment > 0)
        or (old.typed and (not new.typed or same_download))
        or (later and same_download and new.attachment == old.attachment)  # a newer worksheet
        or is_in_another_zone(old, new)
    ):
        return replace(new, at=old.at), ""
    again = new.attachment > old.attachment or later
    says_more = not again and (new.late is not None or new.time == old.time != "" or new.no_time)
    flags = new if says_more and (not new.time or new.time >= old.time) else old
    merged = replace(
        flags,
        key=new.key,
        entry=new.entry,
        name=new.name,
        lms=new.lms,
        refused=new.refused,
        attachment=max(new.attachment, old.attachment),
        time=old.time,
        typed=old.typed,
        at=old.at,
        dated=old.dated,
        id=old.id,
    )
    return merged, new.time if later and new.lms in ("moodle", "canvas") else ""


def is_in_another_zone(old: Arrival, new: Arrival) -> bool:
    """Whether a second worksheet shows the same upload, by the clock of another place."""
    times = [from_written(each.time, UTC) for each in (old, new) if not each.typed]
    if len(times) < 2 or not times[0] or not times[1] or not old.lms == new.lms == "moodle":
        return False
    as_late = new.late is not None and (old.late, old.late_by) == (new.late, new.late_by)
    return as_late and could_be_zones(times[1] - times[0])


def _interleaved(found: list[Attempt]) -> list[Attempt]:
    """Attempts under several ids go by their times, or else by when they were collected."""
    if all(each.at for each in found):
        found = sorted(found, key=lambda each: each.at or datetime.min)
    else:
        last = {each.folder.student: each.receipt.id for each in found}
        found = sorted(found, key=lambda each: min(each.receipt.id, last[each.folder.student]))
    return [replace(each, number=number) for number, each in enumerate(found, 1)]


def taken_back(
    facts: Sequence[Fact], undone: Collection[int], folders: Sequence[Folder]
) -> set[str]:
    """The files that only a collect which was undone had brought."""
    arrivals = of_kind(Arrival, facts)
    kept = {each.files for each in arrivals if each.collect not in undone}
    present = {folder.files for folder in folders if not folder.gone}
    return {each.files for each in arrivals} - kept - present - {""}
