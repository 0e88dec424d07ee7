"""nbgrader's timestamp.txt, which says when the work in its folder was handed in."""

import os
import re
from datetime import datetime
from pathlib import Path

from nbgrader.utils import parse_utc

from ..engine.submission import Unreadable
from ..model.errors import CourseError
from .times import LONGEST, read_time

# nbgrader's exchange adds these to each upload.
EXCHANGE_FILES = TIMESTAMP_FILE, SECRET_FILE = "timestamp.txt", "submission_secret.txt"


def timestamp(folder: Path) -> datetime | None:
    """When the work was handed in, if that is known. With no zone it is UTC, as for nbgrader."""
    path = os.path.join(folder, TIMESTAMP_FILE)  # pathlib would take longer than the reading
    if not os.path.isfile(path) or os.path.islink(path):
        return None
    with open(path, "rb", buffering=0) as file:
        return parse_timestamp(file.read())


def parse_timestamp(content: bytes) -> datetime | None:
    text = content.decode("utf-8-sig", errors="replace").strip()[:LONGEST]
    try:
        if re.search(r" [+-]\d\d:?\d\d$| UTC$", text):  # nbgrader takes -0500 for seconds.
            return read_time(text)
        return parse_utc(text) if text else None
    except (ValueError, OverflowError, CourseError) as error:
        raise Unreadable(f"{TIMESTAMP_FILE} holds {text!r}, which is not a time.") from error


def timestamp_text(when: datetime) -> bytes:
    return f"{when} UTC".encode()
