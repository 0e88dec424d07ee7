"""Each released format becomes the ledger once, after a backup, however often that is cut off."""

import contextlib
import os
import signal
import sqlite3
import subprocess
import sys
import tarfile

import pytest

from scratch_course import REPOSITORY, ScratchCourse

KILLED = """
import os, signal, sys
from sqlalchemy import event
from sqlalchemy.engine import Engine
from triagestaff.commands.cli import app

@event.listens_for(Engine, "after_cursor_execute")
def kill(connection, cursor, statement, *_):
    if statement.strip().startswith(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)

app(["status"])
"""


def unpacked(number, folder):
    with tarfile.open(REPOSITORY / "tests" / "released" / f"format-{number}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return ScratchCourse.find(folder)


def dump(path, query=""):
    with contextlib.closing(sqlite3.connect(path)) as database:
        return list(database.execute(query) if query else database.iterdump())


@pytest.mark.sweep
@pytest.mark.parametrize("number", [1, 2])
def test_a_kill_loses_nothing(tmp_path, number):
    course, whole = unpacked(number, tmp_path / "killed"), unpacked(number, tmp_path / "whole")
    before = dump(course.database)
    for statement in ("CREATE TABLE course_", "INSERT INTO course_mirror", "DROP TABLE")[
        : number + 1
    ]:
        done = subprocess.run(
            [sys.executable, "-c", KILLED, statement], cwd=course.root, env=os.environ
        )
        assert done.returncode == -signal.SIGKILL and dump(course.database) == before
    assert course.call("status") == whole.call("status")
    facts = "SELECT kind, assignment, student, says FROM course_facts"
    assert dump(course.database, facts) == dump(whole.database, facts)
    assert dump(course.root / "gradebook.db.before-format-3") == before
    tables = dump(
        course.database,
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE 'course%'",
    )
    assert {name for (name,) in tables} == {
        "course",
        "course_facts",
        "course_mirror",
        "course_open_answers",
    }


def test_what_was_exported_and_who_ticked_what_are_still_known(tmp_path):
    course = unpacked(2, tmp_path)
    course.call("grade", "01-odds")
    said = course.call(
        "export", "01-odds", "--into", "canvas.csv", "--out", "up.csv", "--only-changed"
    )
    assert "nothing was written" in said
    assert "Simulated TA gave why-logs in attempt 1: 2, for items 1, 2" in course.call(
        "status", "103", "--why"
    )


def test_a_newer_format_is_refused(course):
    with contextlib.closing(sqlite3.connect(course.database)) as database, database:
        database.execute("""UPDATE course_facts SET says = '{"number": 4}' WHERE kind = 'Format'""")
    assert "newer version" in course.call("status", ok=False)
