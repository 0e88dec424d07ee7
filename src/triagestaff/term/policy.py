"""course.toml: due dates, late work, attempts and weights. All of it is optional."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta, tzinfo
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn, Self
from zoneinfo import ZoneInfo, available_timezones

from ..model.errors import CourseError
from .times import parse_time, to_local, to_utc

POLICY_FILE = "course.toml"
LARGEST_KB = 200
END_OF_DAY = time(23, 59, 59)


@dataclass(frozen=True)
class Late:
    percent_per_day: float = 0
    grace_minutes: float = 0
    last_day: int | None = None  # the last late day on which work earns anything


@dataclass(frozen=True)
class Rules:
    """For one assignment."""

    due: datetime | None = None
    late: Late | None = None  # With none, nbgrader's plug-in decides.
    attempts: str = ""  # best or latest; "" where there is no course.toml
    weight: float = 1
    droppable: bool = True


@dataclass(frozen=True)
class Policy:
    zone: tzinfo | None = None
    free_days: int = 0
    drop_lowest: int = 0
    show_missed: bool = True
    usual: Rules = Rules()
    assignments: Mapping[str, Rules] = field(default_factory=dict)

    def rules(self, assignment: str) -> Rules:
        return self.assignments.get(assignment, self.usual)

    @classmethod
    def read(cls, path: Path, assignments: Collection[str]) -> Self:
        if not path.exists():
            return cls()
        top = _Section(
            _load(path), "", "timezone attempts late totals feedback assignments".split()
        )
        zone = top.zone("timezone")
        late = top.section("late", [*LATE_KEYS, "free_days"])
        usual = Rules(
            late=_late(late, Late()) if late.values else None,
            attempts=top.choice("attempts", ATTEMPTS, "best"),
        )
        listed = top.section("assignments", assignments)
        return cls(
            zone,
            late.whole("free_days", 0),
            top.section("totals", ["drop_lowest"]).whole("drop_lowest", 0),
            top.section("feedback", ["show_missed"]).flag("show_missed", True),
            usual,
            {name: _rules(listed.section(name, OWN_KEYS), usual, zone) for name in listed.values},
        )


ATTEMPTS = ("best", "latest")
LATE_KEYS = ("percent_per_day", "grace_minutes", "last_day")
OWN_KEYS = ("due", "weight", "droppable", "attempts", *LATE_KEYS)


def _load(path: Path) -> dict[str, Any]:
    if path.stat().st_size > LARGEST_KB * 1024:
        raise CourseError(f"{POLICY_FILE} is larger than {LARGEST_KB} KB.")
    try:
        text = path.read_text("utf-8-sig")
        return tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise CourseError(f"{POLICY_FILE} is not UTF-8 text. Save it as that.") from error
    except (ValueError, RecursionError) as error:
        raise CourseError(
            f'{POLICY_FILE}: {error}. Words need "quotes", a number has no unit, and a time is '
            "written as in 2027-02-01T17:00:00."
        ) from error


def _late(section: "_Section", usual: Late) -> Late:
    return Late(
        section.number("percent_per_day", usual.percent_per_day, most=100),
        section.number("grace_minutes", usual.grace_minutes, most=7 * 24 * 60),
        section.whole("last_day", usual.last_day),
    )


def _rules(section: "_Section", usual: Rules, zone: tzinfo | None) -> Rules:
    due = section.time("due", zone)
    if type(last := section.values.get("last_day")) is date:
        if not due or last < to_local(due, zone).date():
            section.refuse("last_day", "a day that is not before this assignment's due date")
        section.values["last_day"] = (last - to_local(due, zone).date()).days
    own_late = section.values.keys() & set(LATE_KEYS)
    return replace(
        usual,
        due=due,
        late=_late(section, usual.late or Late()) if own_late else usual.late,
        attempts=section.choice("attempts", ATTEMPTS, usual.attempts),
        weight=section.number("weight", 1, most=1e6),
        droppable=section.flag("droppable", True),
    )


class _Section:
    """One table of the file. Each complaint names its key in full."""

    def __init__(self, values: dict[str, Any], prefix: str, known: Collection[str]) -> None:
        self.prefix, self.values = prefix, dict[str, Any]()
        spelled = {name.casefold(): name for name in known}
        for key, value in values.items():
            name = key if key in known else spelled.get(key.casefold(), "")
            if not name or name in self.values:
                close = get_close_matches(key, known, 1)
                advice = f"Did you mean {close[0]}?" if close else f"It takes: {', '.join(known)}."
                if key in ("timezone", "attempts"):
                    advice = "Put it at the top of the file, above any [heading]."
                cause = "is given twice." if name else f"is not known here. {advice}"
                raise CourseError(f"{POLICY_FILE}: {prefix}{key} {cause}")
            self.values[name] = value

    def refuse(self, key: str, wanted: str) -> NoReturn:
        value = self.values[key]
        said = repr(value) if isinstance(value, str) else str(value)
        raise CourseError(f"{POLICY_FILE}: {self.prefix}{key} must be {wanted}, not {said[:80]}.")

    def section(self, key: str, known: Collection[str]) -> "_Section":
        if not isinstance(values := self.values.get(key, {}), dict):
            self.refuse(key, f"a table that starts with [{self.prefix}{key}]")
        return _Section(values, f"{self.prefix}{key}.", known)

    def number(self, key: str, usual: float, most: float) -> float:
        value = self.values.get(key, usual)
        if type(value) not in (int, float) or not 0 <= value <= most:
            self.refuse(key, f"a number from 0 to {most:,.0f}")
        return float(value)

    def whole(self, key: str, usual: int | None) -> Any:
        value = self.values.get(key, usual)
        if value is not None and (type(value) is not int or not 0 <= value <= 366):
            self.refuse(key, "a whole number from 0 to 366")
        return value

    def flag(self, key: str, usual: bool) -> bool:
        if not isinstance(value := self.values.get(key, usual), bool):
            self.refuse(key, "true or false")
        return value

    def choice(self, key: str, options: Collection[str], usual: str) -> str:
        if (value := str(self.values.get(key, usual)).lower()) not in options:
            self.refuse(key, " or ".join(f'"{option}"' for option in options))
        return value

    def zone(self, key: str) -> tzinfo | None:
        if key not in self.values:
            return None
        # "EST" is a zone too, but one that never has summer time.
        names = {n.casefold(): n for n in available_timezones() if "/" in n or n == "UTC"}
        wanted = str(self.values[key]).strip().replace(" ", "_").casefold()
        if wanted not in names:
            close = get_close_matches(wanted, names, 1)
            self.refuse(key, f'a place, such as "{names[close[0]] if close else "Europe/Paris"}"')
        return ZoneInfo(names[wanted])

    def time(self, key: str, zone: tzinfo | None) -> datetime | None:
        if (when := self.values.get(key)) is None:
            return None
        if isinstance(when, str):
            try:
                when = date.fromisoformat(when) if len(when) == 10 else parse_time(when)
            except (CourseError, ValueError):
                self.refuse(key, "a time with the year first, as in 2027-02-01T17:00:00")
        if type(when) is date:
            when = datetime.combine(when, END_OF_DAY)
        if not isinstance(when, datetime) or not 1970 <= when.year < 9000:
            self.refuse(key, "a time, as in 2027-02-01T17:00:00")
        if not when.tzinfo and not zone:
            raise CourseError(
                f"{POLICY_FILE}: {self.prefix}{key} needs a zone. Put a line such as "
                'timezone = "America/New_York" at the top of the file.'
            )
        if abs(to_utc(when.replace(fold=1), zone) - to_utc(when, zone)) > timedelta(0):
            self.refuse(key, "a time that comes just once on the night when the clocks change")
        return to_utc(when, zone)
