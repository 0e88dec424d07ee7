"""A student's rows in a CSV file. An id such as 10 can also be anything else, in any table."""

import csv
import io
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .held import Held, as_words

OF_A_PERSON = re.compile(r"student|user|login|mail", re.IGNORECASE)


class TheirRows(NamedTuple):
    rows: list[str]
    rest: bytes  # of the file, byte for byte


def their_rows(held: Held, path: Path) -> TheirRows | None:
    """Those with their id beside their name, or in a column that lists the class."""
    with suppress(UnicodeDecodeError, csv.Error, IndexError):
        lines = io.StringIO(path.read_bytes().decode(), newline="").readlines()
        reader = csv.reader(lines, delimiter=max(",;\t", key=lines[0].count))
        rows, start = [], 0
        for row in reader:
            cells = [cell.strip().removeprefix("#").casefold() for cell in row]
            rows.append((cells, "".join(lines[start : reader.line_num])))
            start = reader.line_num
        ids, called = {each.casefold() for each in held.ids}, as_words(held.names)
        columns = _columns_of_students(held, [cells for cells, _ in rows])
        plain = [i for i, title in enumerate(rows[0][0]) if title.lstrip("\ufeff") == "id"]

        def is_theirs(cells: list[str], text: str) -> bool:
            places = [*columns, *(plain if called.search(text) else [])]
            return any(cells[i] in ids for i in places if i < len(cells))

        if found := [text.strip() for cells, text in rows[1:] if is_theirs(cells, text)]:
            rest = (text for cells, text in rows[1:] if not is_theirs(cells, text))
            return TheirRows(found, "".join([rows[0][1], *rest]).encode())
    return None


def _columns_of_students(held: Held, rows: list[list[str]]) -> list[int]:
    term, header = held.term, rows[0]
    everyone = {*term.students(*term.names), *term.people.dropped}
    known = {own.casefold() for student in everyone for own in term.people.ids(student)}
    has_groups, found = any("group" in title for title in header), []
    for i, title in enumerate(header):
        values = [row[i] for row in rows[1:] if i < len(row) and row[i]]
        is_titled = OF_A_PERSON.search(title) or (has_groups and title.lstrip("\ufeff") == "id")
        if is_titled and 2 * sum(value in known for value in values) > len(values):
            found.append(i)
    return found
