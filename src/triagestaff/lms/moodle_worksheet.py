"""Moodle's grading worksheet in any language, after the order of columns in gradingtable.php.

Identifier, [name, email and other ids], status, [from, due, cut-off], [group], [marker], grade,
maximum or scale, [workflow], can be changed, last modified, [online text], last modified, [...]
"""

import re
from collections import Counter
from dataclasses import dataclass

from .tables import LmsFile, Person, at, number, plain

PARTICIPANT = re.compile(r"\D+?(\d{1,18})")  # "Participant 123"
TIME = re.compile(r"(?=.*\d[:.]\d\d)(.*\d{4}|\d+[./-]\d+[./-]\d+)")
SCALE = re.compile(r"\s*\n\s*|\s{2,}")  # between its levels
ENGLISH = {
    "key": "Identifier",
    "name": "Full name",
    "email": "Email address",
    "status": "Status",
    "due": "Due date",
    "group": "Group",
    "grade": "Grade",
    "most": "Maximum Grade",
    "can_change": "Grade can be changed",
    "handed_in": "Last modified (submission)",
    "graded": "Last modified (grade)",
}
STATUS = "Status Statut Estado Estatus Stato Estat Статус Durum 状态 狀態 ステータス 상태".split()
NO = {
    plain(word)
    for word in "no nein non não nee nej nei ei ne nie nu nem hayır tidak không нет ні не όχι לא "
    "لا خیر 否 いいえ 아니오 아니요 ไม่ नहीं".split()
}


@dataclass(frozen=True)
class Layout:
    """The place of each column that the file has."""

    key: int
    name: int | None = None
    email: int | None = None
    status: int | None = None
    due: int | None = None
    group: int | None = None
    grade: int | None = None
    most: int | None = None  # or the scale
    can_change: int | None = None
    handed_in: int | None = None
    graded: int | None = None


def read_people(file: LmsFile) -> bool:
    """Returns whether it is a worksheet."""
    if not (layout := layout_of(file)):
        return False
    rows, file.has_dates = _participants(file, layout.key), True
    locked = _words_for_no([at(row, layout.can_change) for row in rows.values()])
    for key, row in rows.items():
        person = Person(row, key, at(row, layout.name), at(row, layout.email).lower())
        person.group, person.due = at(row, layout.group), at(row, layout.due)
        person.handed_in = at(row, layout.handed_in)
        person.locked = plain(at(row, layout.can_change)) in locked
        _read_status(person, at(row, layout.status))
        file.people.append(person)
    return True


def _read_status(person: Person, status: str) -> None:
    """Its parts are the state, then perhaps the lateness, some words, and last an extension."""
    state, *parts = re.split(r"\s+-\s+", status)
    dated = next((i for i, part in enumerate(parts) if re.search(r"\d{4}", part)), len(parts))
    person.extension = re.sub(r"^[^\d:：]*[:：]\s*", "", " - ".join(parts[dated:]))
    # Every language pack that was read says "Draft (not submitted)" with those brackets.
    person.draft = bool(re.search(r"[(（]|^draft", state, re.IGNORECASE))
    if person.handed_in != "-" and status:
        spans = (p for p in parts[:dated] if re.search(r"\d|\blate\b", p) and "early" not in p)
        person.late_by = next(spans, "")
        person.late = bool(person.late_by)


def _words_for_no(cells: list[str]) -> set[str]:
    """In a language that is not listed, few marks are locked and the rest are not."""
    counts = Counter(filter(None, map(plain, cells))).most_common()
    unknown = len(counts) == 2 and counts[0][1] > counts[1][1] and not NO & dict(counts).keys()
    return {counts[1][0]} if unknown else NO


def _participants(file: LmsFile, key: int) -> dict[str, list[str]]:
    found = ((PARTICIPANT.fullmatch(at(row, key)), row) for row in file.body)
    return {str(int(participant[1])): row for participant, row in found if participant}


def layout_of(file: LmsFile) -> Layout | None:
    titled = {name: file.column(title) for name, title in ENGLISH.items()}
    if (key := titled.pop("key")) is not None and titled["grade"] is not None:
        most = file.column("Maximum Grade", "Scale")
        return Layout(key, **titled | {"most": most})
    if key is None:
        key = next(i for i, title in enumerate(file.header) if title.strip())
        first = at(file.body[0], key) if file.body and len(file.header) > 5 else ""
        if PARTICIPANT.fullmatch(at(file.header, key)) or not PARTICIPANT.fullmatch(first):
            return None
    by_content = _by_content(file, key)
    return Layout(key, **by_content | {n: i for n, i in titled.items() if i is not None})


def _by_content(file: LmsFile, key: int) -> dict[str, int | None]:
    rows = _participants(file, key).values()
    cells = {i: [at(row, i) for row in rows] for i in range(key + 1, len(file.header))}

    def holds_times(i: int, blank: str) -> bool:
        return all(cell == blank or (len(cell) < 80 and TIME.match(cell)) for cell in cells[i])

    def is_maximum(i: int) -> bool:
        first, *others = set(cells[i]) or {""}
        return not others and bool(number(first) or SCALE.search(first))

    modified = [i for i in cells if holds_times(i, "-")][-2:]
    handed_in, graded = [None, None, *modified][-2:]
    end = handed_in or graded or len(file.header)
    most = max((i for i in range(key + 2, end) if is_maximum(i)), default=None)
    grade = most and most - 1
    before = range(key + 1, grade or end)
    email = next((i for i in before if any(re.fullmatch(r"\S+@\S+", c) for c in cells[i])), None)

    # The three dates stand together, and only where somebody has an override.
    dates = [i for i in before if holds_times(i, "")]
    due = next((i + 1 for i in dates if {i + 1, i + 2} <= {*dates} and any(cells[i + 1])), None)
    status = due - 2 if due else file.column(*STATUS)
    if status is None:  # It has fewer values than a name, and comes before a group.
        near = [i for i in before[-3:] if i > (email or key) and all(cells[i])]
        status = min(near, key=lambda i: _variety(cells[i]), default=None)
    group = due + 2 if due else status and status + 1
    return {
        "name": key + 1 if status and status > key + 1 else None,
        "email": email,
        "status": status,
        "due": due,
        "group": group if group and group in before else None,
        "grade": grade,
        "most": most,
        "can_change": end - 1 if most and end - 1 > most else None,
        "handed_in": handed_in,
        "graded": graded,
    }


def _variety(cells: list[str]) -> tuple[bool, int]:
    """Least for the status, whose first parts are few, and which may go on to a lateness."""
    goes_on = any(re.search(r" - .*\d", cell) for cell in cells)
    return not goes_on, len({cell.partition(" - ")[0] for cell in cells})
