"""Times as people write them. Inside, each is in UTC with no zone attached, as nbgrader has it."""

import re
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from functools import lru_cache

from ..model.errors import CourseError

EXAMPLE = "'2027-02-01 17:00'"
LONGEST = 100  # characters


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def to_utc(when: datetime, zone: tzinfo | None = None) -> datetime:
    """In the hour that comes twice when the clocks go back, the first is taken."""
    return when.replace(tzinfo=when.tzinfo or zone).astimezone(UTC).replace(tzinfo=None)


def to_local(when: datetime, zone: tzinfo | None) -> datetime:
    return when.replace(tzinfo=UTC).astimezone(zone or UTC)


def shown(when: datetime, zone: tzinfo | None) -> str:
    local = to_local(when, zone)
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M %Z}"


def duration(seconds: float) -> str:
    if seconds > 3540:
        return f"{seconds / 3600:.1f} hours"
    minutes = round(seconds / 60)
    return f"{minutes} minutes" if minutes > 1 else "a minute" if seconds >= 60 else "moments"


@lru_cache(1024)  # A roster has one due date hundreds of times.
def parse_time(text: str) -> datetime:
    """A day and a time of day, with its zone if it names one. Day and month are never guessed."""
    text = re.sub(r"(\d{4},? \d\d?)\.(\d\d)$", r"\1:\2", " ".join(text.split()))  # as in Finnish
    if len(text) > LONGEST or not re.search(r"\d:\d\d", text):
        raise CourseError(
            f"{text[:LONGEST]!r} needs a day and a time, with the year first: {EXAMPLE}."
        )
    standard = re.sub(r" ?(UTC|Z)$", "+00:00", text.upper())
    with suppress(ValueError):
        if (
            1970
            <= (when := datetime.fromisoformat(re.sub(r" ([+-])", r"\1", standard))).year
            < 9000
        ):
            return when

    import dateparser  # slow to load, and seldom needed

    # `2/1/27` has three readings. A year of four digits in front leaves one.
    orders = ["YMD"] if re.match(r"\d{4}", text) else ["DMY", "MDY"]
    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    readings = {dateparser.parse(text, settings=settings | {"DATE_ORDER": o}) for o in orders}
    found: list[datetime] = [each for each in readings if each and 1970 <= each.year < 9000]
    if len(found) != 1:
        cause = "could be two different days" if found else "is not a time"
        raise CourseError(f"{text!r} {cause}. Write it with the year first: {EXAMPLE}.")
    return found[0]


def read_time(text: str, zone: tzinfo | None = None) -> datetime:
    """As UTC. `zone` is the course's, for a time that names none."""
    when = parse_time(text)
    if not when.tzinfo and not zone:
        raise CourseError(
            f"{text!r} names no zone. Set timezone in course.toml, or write it with the year first "
            "and a zone, as in '2027-02-01 17:00 +0100'."
        )
    return to_utc(when, zone)


def as_written(text: str, zone: tzinfo | None) -> str:
    """For a fact. A time that names no zone gets none, so that it follows course.toml's."""
    read_time(text, zone)
    return str(parse_time(text))


def from_written(text: str, zone: tzinfo | None) -> datetime | None:
    """As UTC. None if there is no time, or no zone for it."""
    when = datetime.fromisoformat(text) if text else None
    return to_utc(when, zone) if when and (when.tzinfo or zone) else None
