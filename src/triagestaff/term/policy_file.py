"""The keys of course.toml, and the values that each may have."""

import re
from datetime import date, datetime, time, tzinfo
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any, ClassVar, Literal
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, ValidationInfo

from ..model.errors import CourseError
from ..model.validation import Table, must_be, not_that, spelled
from .times import parse_time

END_OF_DAY = time(23, 59, 59)
AT_THE_TOP = "Put it at the top of the file, above any [heading]."


def _percent(value: Any) -> Any:
    if isinstance(value, str) and (typed := re.fullmatch(r" *(\d+(?:\.\d+)?) *% *", value)):
        return float(typed[1])
    if isinstance(value, float) and 0 < value < 1:
        raise ValueError(
            f"is {value:g}, which could mean two things. For {100 * value:g}% a day, write "
            f'{100 * value:g}. For {value:g}% a day, write "{value:g}%".'
        )
    return value


def _minutes(value: float) -> float:
    if 0 < value < 1:
        raise ValueError(
            f"is {value:g}, which is less than a minute. For {value:g} hours, write "
            f"{60 * value:g}. For less than a minute, write 1."
        )
    return value


@cache
def _places() -> dict[str, str]:
    # "EST" is a zone too, but one that never has summer time.
    return {n.casefold(): n for n in available_timezones() if "/" in n or n == "UTC"}


def _zone(value: Any) -> tzinfo | None:
    if value is None:
        return None
    names = _places()
    if (wanted := str(value).strip().replace(" ", "_").casefold()) not in names:
        close = get_close_matches(wanted, names, 1)
        raise not_that(f'a place, such as "{names[close[0]] if close else "Europe/Paris"}"', value)
    return ZoneInfo(names[wanted])


def _time(value: Any) -> datetime | None:
    when = value
    if isinstance(value, str):
        try:
            when = date.fromisoformat(value) if len(value) == 10 else parse_time(value)
        except (CourseError, ValueError) as error:
            raise not_that(
                "a time with the year first, as in 2027-02-01T17:00:00", value
            ) from error
    if type(when) is date:
        when = datetime.combine(when, END_OF_DAY)
    if when is not None and (not isinstance(when, datetime) or not 1970 <= when.year < 9000):
        raise not_that("a time, as in 2027-02-01T17:00:00", value)
    return when


def _assignments(values: Any, info: ValidationInfo) -> dict[str, Any]:
    known = info.context or []

    def advice(unknown: list[str]) -> str | None:
        if len(unknown) == 1 and get_close_matches(unknown[0], known, cutoff=0.8):
            return None
        others = f"The course also lacks {', '.join(unknown[1:])}. " if unknown[1:] else ""
        return (
            f"{others}Delete the section of each assignment that the course does not have, or add "
            f"the lessons with `course upgrade --apply --include NAME,NAME`. It has: "
            f"{', '.join(known)}."
        )

    return spelled(values, known, advice)


WHOLE = "a whole number from 0 to 366"
Days = Annotated[int, Field(ge=0, le=366)]
Whole = Annotated[Days, must_be(WHOLE)]
Flag = Annotated[bool, must_be("true or false")]
Attempts = Annotated[
    Literal["best", "latest"],
    BeforeValidator(lambda value: str(value).lower()),
    must_be('"best" or "latest"'),
]
PerDay = Annotated[
    Annotated[int, Field(ge=0, le=1000)] | None, must_be("a whole number from 0 to 1,000")
]


class Section(Table):
    advice: ClassVar[dict[str, str]] = dict.fromkeys(["timezone", "start", "attempts"], AT_THE_TOP)


class LateKeys(Section):
    percent_per_day: Annotated[
        float, Field(ge=0, le=100), must_be("a number from 0 to 100"), BeforeValidator(_percent)
    ] = 0
    points_per_day: Annotated[float, Field(ge=0, le=1e4), must_be("a number from 0 to 10,000")] = 0
    grace_minutes: Annotated[
        float,
        Field(ge=0, le=10_080),
        must_be("a number from 0 to 10,080"),
        AfterValidator(_minutes),
    ] = 0


class LateSection(LateKeys):
    last_day: Annotated[Days | None, must_be(WHOLE)] = None
    free_days: Whole = 0
    deducted_by: Annotated[
        Literal["course", "lms"] | None,
        BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value),
        must_be('"course" or "lms"'),
    ] = None


class AssignmentSection(LateKeys):
    due: Annotated[datetime | None, PlainValidator(_time)] = None
    last_day: Annotated[Days | date | None, must_be(f"a day, as in 2027-05-02, or {WHOLE}")] = None
    weight: Annotated[float, Field(ge=0, le=1e6), must_be("a number from 0 to 1,000,000")] = 1
    droppable: Flag = True
    attempts: Attempts | None = None
    early_per_day: PerDay = None


class TotalsSection(Section):
    drop_lowest: Whole = 0


class FeedbackSection(Section):
    show_missed: Flag = True
    early_per_day: PerDay = None


class PolicyFile(Table):
    """It is checked with the names of the course's assignments as its context."""

    timezone: Annotated[Any, PlainValidator(_zone)] = None
    start: Annotated[date | None, must_be("a day, as in 2027-01-11")] = None
    attempts: Attempts = "best"
    late: LateSection = Field(default={})  # type: ignore[assignment]
    totals: TotalsSection = Field(default={})  # type: ignore[assignment]
    feedback: FeedbackSection = Field(default={})  # type: ignore[assignment]
    assignments: Annotated[dict[str, AssignmentSection], BeforeValidator(_assignments)] = {}
