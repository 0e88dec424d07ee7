"""Who is in which group, from the roster's Group column or a file of its own."""

from collections import defaultdict
from pathlib import Path

from ..model.errors import CourseError
from .tables import LmsFile, as_id, at, readings

GROUP = ["group_name", "Group", "Team", "Group Code"]
STUDENT = [
    "canvas_user_id",
    "Username",
    "student_id",
    "ID",
    "Email address",
    "Email",
    "login_id",
    "Student",
]


def read_groups(path: Path | None, roster: LmsFile | None) -> dict[str, list[str]]:
    """Each group's members, by their keys on the roster."""
    people, groups = roster.people if roster else [], defaultdict[str, list[str]](list)
    if not path:
        for person in (person for person in people if person.group):
            groups[person.group].append(person.key)
        return dict(groups)
    keys = {other: p.key for p in people for other in (*p.logins, p.email) if other} | {
        p.key: p.key for p in people
    }
    for file in readings(path):
        columns = (
            [c for c in map(file.column, titles) if c is not None] for titles in (GROUP, STUDENT)
        )
        group, student = (next(iter(found), None) for found in columns)
        if group is None or student is None:
            continue
        seen, spellings = dict[str, str](), dict[tuple[str, ...], str]()
        for row in (row for row in file.body if at(row, group) and at(row, student)):
            typed = at(row, student).lstrip("#")
            key = keys.get(typed.lower()) or keys.get(as_id(typed)) or as_id(typed) or typed
            name = spellings.setdefault(tuple(at(row, group).casefold().split()), at(row, group))
            if seen.setdefault(key, name) != name:
                raise CourseError(f"{path}: {typed} is in both {seen[key]} and {at(row, group)}.")
        if not seen:
            raise CourseError(f"{path} puts nobody in a group.")
        for key, name in seen.items():
            groups[name].append(key)
        return dict(groups)
    raise CourseError(
        f"{path} needs a column {' or '.join(GROUP[:2])}, and one of {', '.join(STUDENT[:5])}."
    )
