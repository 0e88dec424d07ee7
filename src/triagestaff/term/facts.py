"""What the ledger holds. A fact is never edited: taking one back is another fact."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypeVar, dataclass_transform

EVERY = "all"  # in place of an assignment's name
KINDS: dict[str, type["Fact"]] = {}
F = TypeVar("F", bound="Fact")


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
def fact(kind: type[F]) -> type[F]:
    KINDS[kind.__name__] = dataclass(frozen=True, kw_only=True)(kind)
    return kind


@dataclass(frozen=True, kw_only=True)
class Fact:
    assignment: str = ""
    student: str = ""
    # Two facts that say the same are equal, whenever they were recorded.
    collect: int = field(default=0, compare=False)  # the id of the `Collect` that brought it
    at: datetime | None = field(default=None, compare=False)
    id: int = field(default=2**62, compare=False)  # One that is not stored yet comes last.


def of_kind(kind: type[F], facts: Iterable[Fact]) -> list[F]:
    return [each for each in facts if type(each) is kind]


def last_of(kind: type[F], facts: Sequence[Fact]) -> F | None:
    return next((each for each in reversed(facts) if type(each) is kind), None)


@fact
class Format(Fact):
    """The first fact of a ledger."""

    number: int


# What came in. A time is text, as it was written: with no zone, it is in the course's.


@fact
class Collect(Fact):
    download: str


@fact
class Listed(Fact):
    """Who was in a download, and on the roster that came with it."""

    lms: str = ""
    senders: Sequence[str] = field(default_factory=list)
    roster: Sequence[str] = field(default_factory=list)
    also: Mapping[str, str] = field(default_factory=dict)  # another id -> whose the roster says


@fact
class Worksheet(Fact):
    """Moodle numbers its participants anew for each assignment, which tells worksheets apart."""

    participants: Mapping[str, str]  # number -> email address and name
    proved: bool = False  # by a number in the download
    first: int = 0  # the id of an earlier copy of it

    @property
    def identity(self) -> int:
        return self.first or self.id


@fact
class LmsDates(Fact):
    """Each student's own due date in the LMS, which is "" where it shows none."""

    lms: str
    due: Mapping[str, str]
    usual: str = ""  # the earliest that anybody has without an extension
    worksheet: int = 0  # the `identity` of the one that gave them


@fact
class Pulled(Fact):
    """From Canvas's API."""

    address: str
    deducts: bool = False  # Its own late policy is on.
    attempts: Mapping[str, int] = field(default_factory=dict)  # the number of each user's latest


@fact
class Grouped(Fact):
    teams: Mapping[str, Sequence[str]]


@fact
class Enrolled(Fact):
    """A collect put these on nbgrader's roster."""

    students: Sequence[str]


@fact
class Strays(Fact):
    """Entries that look like work, and could not be told to be anybody's."""

    download: str
    entries: Sequence[str] = field(default_factory=list)


@fact
class Arrival(Fact):
    attempt: str = ""  # its folder's key; "" if all of it was refused
    files: str = ""  # a digest
    refused: Sequence[str] = field(default_factory=list)
    lms: str = "folder"
    key: str = ""  # the LMS's id
    entry: str = ""  # its name in the download
    name: str = ""
    attachment: int = 0  # higher for a later upload
    time: str = ""
    typed: bool = False  # The time was given for the whole download, and is not the LMS's.
    no_time: str = ""  # why the LMS's time could not be taken
    late: bool | None = None  # None where the LMS does not say
    late_by: str = ""  # in Moodle's words
    draft: bool = False
    extended: bool = False  # The LMS shows more time, and its date was not read.
    worksheet: int = 0  # the `identity` of the one that gave its time
    stamp: str = ""  # what the folder's timestamp.txt then said
    dated: str = field(default="", compare=False)  # the download's own dates
    # What `course collect --undo` has to put back.
    made: bool = field(default=False, compare=False)  # the folder
    after: int = field(default=0, compare=False)  # the number of the attempt that was the latest
    added: Sequence[str] = field(default_factory=list, compare=False)  # to an earlier folder


@fact
class Irregular(Fact):
    """An upload in the exchange, whose owner or date is not what its name says."""

    time: str  # in its name, in UTC
    account: str = ""  # that owns it, if that is not the student's
    written: str = ""  # when its files last changed, if that is far from its time


@fact
class SeenInLms(Fact):
    """The file that was given to an export shows an upload at this time."""

    time: str


# What it earned.


@fact
class Graded(Fact):
    """What marks need of a `Result`. With no grader named, it stands until it is graded again."""

    files: str
    tests: str = ""
    grader: str = ""
    libraries: Mapping[str, str] = field(default_factory=dict)
    unreadable: str = ""
    scores: Mapping[str, float | None] = field(default_factory=dict)
    answers: Mapping[str, str] = field(default_factory=dict)
    untouched: Sequence[str] = field(default_factory=list)
    absent: Sequence[str] = field(default_factory=list)  # notebooks
    repairs: Sequence[str] = field(default_factory=list)
    warnings: Sequence[str] = field(default_factory=list)
    told: str = ""  # a digest of what the student reads about failed tests
    unfinished: bool = False  # The instructor's own steps or hook have yet to succeed.

    @property
    def points(self) -> float:
        return sum(filter(None, self.scores.values()))


@fact
class Judgement(Fact):
    """All that a TA now says of one cell. Without a score, the automatic one stands."""

    cell: str
    text: str = ""  # a digest of the answer
    files: str = ""  # and of the attempt in which it was read
    score: float | None = None
    items: Sequence[Sequence[Any]] | None = None  # the scheme's, each with whether it was ticked
    comment: str = ""
    extra: float = 0  # credit
    ta: str = ""  # "" in Formgrader
    # As things then stood, where that is known.
    most: float | None = None
    test: str = ""
    automatic: float | None = None


@fact
class Scheme(Fact):
    """A question's items at a build, so that ticks follow an item through several rewordings."""

    cell: str
    items: Sequence[Sequence[Any]]


@fact
class CellsAdded(Fact):
    """Students cannot be said to have deleted these, since they may never have had them."""

    cells: Sequence[str]


# What the instructor decided.


@fact
class Undone(Fact):
    target: int  # the id of a `Collect`


@fact
class Moved(Fact):
    """The work under this id turned out to be another's, so the facts before this are void."""

    to: str


@fact
class DueSet(Fact):
    """In nbgrader. It can make course.toml's date later, until that is changed."""

    time: str
    over: str = ""  # what nbgrader's rows had shown


@fact
class Extended(Fact):
    """With none of these, the extension is withdrawn."""

    days: int = 0
    hours: float = 0
    until: str = ""


@fact
class Excused(Fact):
    undo: bool = False


@fact
class Dropped(Fact):
    undo: bool = False


@fact
class Chosen(Fact):
    attempt: str = ""  # "" leaves it to the rules


@fact
class Timed(Fact):
    attempt: str
    time: str = ""  # "" takes it back


@fact
class Joined(Fact):
    """The student is also `other`. With an assignment, `other` is a group that they are in."""

    other: str
    undo: bool = False


@fact
class Accepted(Fact):
    doubt: str  # its key
    kind: str = ""
    cause: str = ""
    undo: bool = False


# What went out.


@fact
class Sent(Fact):
    place: str  # "lms", "table", or an address in Canvas
    column: str = ""
    value: str = ""  # as it was written; "" if only feedback went
    share: str = ""  # the `Mark.share` that it stood for
    feedback: str = ""  # a digest; "" if only a mark went
    export: str = ""  # a digest of the file of marks, if that had only changes


@fact
class Told(Fact):
    """By `course watch`, of one attempt."""

    place: str  # "exchange", or an address in Canvas
    attempt: str
    kind: str
    says: str  # a digest


# These are few, and bear on more than one student's work on one assignment.
OF_THE_CLASS = (
    *(Format, Collect, Listed, Worksheet, Grouped, Enrolled, Strays, Scheme, CellsAdded),
    *(LmsDates, Pulled, Undone, DueSet, Extended, Excused, Dropped, Joined),
)
