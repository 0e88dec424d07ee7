"""The due dates that an LMS gave, and whether Moodle's times can be in the course's zone."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta, tzinfo

from ..facts import Fact, LmsDates, of_kind
from ..times import from_written

DAY, QUARTER_HOUR = timedelta(days=1), timedelta(minutes=15)
# Moodle gives a span in its two largest units. These are their seconds, by the larger one's name.
UNITS = {"day": (86400, 3600), "hour": (3600, 60), "min": (60, 1), "sec": (1, 0)}
SLACK = 120  # seconds, since a worksheet's times have none, and 23:59 may mean 23:59:59


@dataclass(frozen=True)
class DatesInLms:
    """Of one assignment."""

    lms: str = ""
    usual: datetime | None = None  # the earliest that anybody has without an extension
    own: Mapping[str, datetime | None] = field(default_factory=dict)
    # The latest that any Moodle worksheet gave. None of them says when it was downloaded.
    latest: Mapping[str, datetime] = field(default_factory=dict)

    def zone_shift(self, ours: datetime | None) -> timedelta:
        """How far Moodle's due date is from ours, if another zone could account for that."""
        if self.lms != "moodle" or not ours or not self.usual:
            return timedelta()
        shift = self.usual - ours.replace(second=0)
        return shift if could_be_zones(shift) else timedelta()


def could_be_zones(shift: timedelta) -> bool:
    return timedelta() < abs(shift) < DAY and not shift % QUARTER_HOUR


def dates_in_lms(
    facts: Sequence[Fact], worksheet: int, zone: tzinfo | None, main: Callable[[str], str]
) -> DatesInLms:
    """`worksheet` is the id of the assignment's own."""
    found = [each for each in of_kind(LmsDates, facts) if each.worksheet in (0, worksheet)]
    if not found:
        return DatesInLms()
    usual = from_written(found[-1].usual, zone)
    own, latest = dict[str, datetime | None](), dict[str, datetime]()
    for each in found:
        read = {written: from_written(written, zone) for written in set(each.due.values())}
        then = from_written(each.usual, zone)
        shift = usual - then if usual and then and could_be_zones(usual - then) else timedelta()
        for student, written in each.due.items():
            own[student := main(student)] = due = read[written]
            if due and each.lms == "moodle":
                latest[student] = max(due + shift, latest.get(student, datetime.min))
    return DatesInLms(found[-1].lms, usual, own, latest)


def is_late_by(said: str, late: timedelta) -> bool:
    """Whether Moodle's "1 day 16 hours late" can mean this. Another language's units are tried."""
    first, second, *_ = (*map(int, re.findall(r"\d{1,9}", said)), 0, 0)
    units = [each for name, each in UNITS.items() if re.match(rf"\d+ {name}s?\b", said.lower())]
    return any(
        -SLACK
        <= late.total_seconds() - first * large - second * small
        <= (small if second else large) + SLACK
        for large, small in units or UNITS.values()
    )
