"""`course erase`. The gradebook comes last, so that running it again after a kill finishes it."""

import os
import re
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import select, text

from ...lms.entries import IS_FEEDBACK
from ...model.archives import Unopened, with_contents
from ...model.errors import CourseError
from ...model.files import write_whole
from ...model.wording import counted
from ...term.course import HANDOUTS, REPORTS, Course
from ...term.facts import Fact
from ...term.ledger import OPEN, append, rewrite, take_write_lock
from ...term.nbgrader_tables import STUDENTS, SUBMISSIONS
from ...term.rules.doubts import command
from ...term.sync import remove_submission, sync
from ...term.term import Term
from .held import Held, files_in
from .table_rows import TheirRows, their_rows

CACHES = "pulled", "digests", "staging"  # in the workspace
MOST_LISTED = 20


@dataclass
class Plan:
    paths: dict[str, list[Path]]  # by what they are
    tables: dict[Path, TheirRows]
    erased: list[Fact]
    changed: list[Fact]


def erase(
    course: Course, typed: str, agrees: Callable[[], bool], say: Callable[[list[str]], None]
) -> bool:
    """Returns False if something could not be erased."""
    with course.gradebook() as gradebook, ExitStack() as locks:
        held = Held(Term(course, gradebook), typed)
        if held.student in held.term.people.teams:
            raise CourseError(f"{held.student} is a group. Erase each of its members.")
        say(_shown(held, _plan(held)))
        gradebook.db.commit()  # TAs go on marking while the instructor reads.
        if not agrees():
            say(["", "Nothing was erased. To erase without being asked, add --yes."])
            return True
        term = Term(course, gradebook)
        for name in term.names:
            locks.enter_context(course.lock(name))
        for name in term.begun():  # What was entered in Formgrader becomes facts.
            sync(term, name)
        held = Held(term.again(), held.student)
        stuck = _erase_files(plan := _plan(held))
        _erase_records(held, plan)
    lines = [f"{held.student} has been erased."]
    if stuck:
        lines += ["These could not be deleted. Have an administrator delete them:", *stuck]
    if others := [f"  {_short(course, path)}" for path in _still_naming(held)]:
        lines += [
            "These files of yours or of other students were kept, and may name them:",
            *others,
        ]
    say(lines)
    return not stuck


def _plan(held: Held) -> Plan:
    course, own = held.course, list(_own_files(held.course))
    database = course.database
    copies = (p for p in database.parent.iterdir() if p.name.startswith(f"{database.name}."))
    paths = {
        # These are found by the secrets in their uploads, and so go before those.
        "Feedback in the exchange": list(held.released),
        "Uploads in the exchange": [each.path for each in held.uploads],
        "Work, results and feedback": held.folders(held.ids),
        "Reports, which `course report` writes again": files_in(course.root / REPORTS),
        "Zips of feedback, which `course export` writes again": [
            path for path in own if _is_feedback_zip(path) and _holds(held.mention, path)
        ],
        "Whole backups of the gradebook": [p for p in copies if _is_in_backup(held, p)],
        "Caches": [path for name in CACHES if (path := course.workspace / name).exists()],
    }
    tables = {path: their_rows(held, path) for path in own if path.suffix.lower() == ".csv"}
    others = [fact for fact in held.facts if not held.is_theirs(fact)]
    return Plan(
        {what: found for what, found in paths.items() if found},
        {path: found for path, found in tables.items() if found},
        list(filter(held.is_theirs, held.facts)),
        [rest for fact in others if (rest := held.without_them(fact)) != fact],
    )


def _shown(held: Held, plan: Plan) -> list[str]:
    who = held.term.of_class.names().get(held.student)
    also = ", ".join(sorted(held.ids - {held.student}))
    lines = [f"This erases {held.student}{f' ({who})' if who else ''}{also and f', also {also}'}."]
    for what, paths in plan.paths.items():
        listed = [f"  {_short(held.course, path)}" for path in paths[:MOST_LISTED]]
        more = [f"  and {len(paths) - MOST_LISTED} more"] if paths[MOST_LISTED:] else []
        lines += [f"{what}:", *listed, *more]
    for path, found in plan.tables.items():
        lines += [f"From {_short(held.course, path)}:", *(f"  {row[:100]}" for row in found.rows)]
    own, others = counted(len(plan.erased), "fact"), counted(len(plan.changed), "other fact")
    lines.append(
        f"In the gradebook: their place on the roster, their marks, {own} about them, and their "
        f"name in {others}."
    )
    if held.teams:
        lines.append(f"The work and marks of their group stay: {', '.join(sorted(held.teams))}.")
    first = command("student-data", held.student, "--out", "FILE.zip")
    return [*lines, f"To keep a copy for them, first run {first}."]


def _short(course: Course, path: Path) -> Path:
    return path.relative_to(course.root) if path.is_relative_to(course.root) else path


def _own_files(course: Course) -> Iterator[Path]:
    """What the instructor has put or exported into the course's folder."""
    steps = "source", "solution", "release", "submitted", "autograded", "feedback"
    passed = {course.folder(step, ".") for step in steps} | {course.exchange}
    passed |= {course.root / name for name in (HANDOUTS, "docs")}
    for parent, folders, names in os.walk(course.root):
        folders[:] = [n for n in folders if n[0] != "." and Path(parent, n) not in passed]
        if "pyvenv.cfg" in names:
            folders.clear()
        paths = (Path(parent, name) for name in sorted(names) if name[0] != ".")
        yield from (p for p in paths if p.is_file() and not p.is_symlink() and p != course.database)


def _is_feedback_zip(path: Path) -> bool:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return archive.comment == IS_FEEDBACK
    return False


def _is_in_backup(held: Held, path: Path) -> bool:
    """A database has no spaces between its values."""
    content = path.read_bytes() if path.is_file() else b""
    return any(text.encode() in content for text in {*held.ids, *held.names})


def _holds(mention: re.Pattern[str], path: Path) -> bool:
    with suppress(Unopened):
        for name, content in with_contents(path.name, path.read_bytes()):
            is_text = not content.startswith(b"PK")
            # Without its zeros, UTF-16 reads as UTF-8.
            words = content.replace(b"\0", b"").decode(errors="replace") if is_text else ""
            if mention.search(name) or mention.search(words):
                return True
    return False


def _erase_files(plan: Plan) -> list[str]:
    """Returns those that are left. A student's own account can lock a folder in the exchange."""
    paths = [path for found in plan.paths.values() for path in found]
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path, ignore_errors=True)
        else:
            with suppress(OSError):
                path.unlink()
    for path, found in plan.tables.items():
        write_whole(path, found.rest)
    return [f"  {path}" for path in paths if os.path.lexists(path)]


def _erase_records(held: Held, plan: Plan) -> None:
    gradebook = held.term.gradebook
    take_write_lock(gradebook)
    append(gradebook, held.extensions_of_groups())
    rewrite(gradebook, plan.erased, plan.changed)
    theirs = select(SUBMISSIONS.c.id).where(SUBMISSIONS.c.student_id.in_(held.ids))
    for key in gradebook.db.scalars(theirs).all():
        remove_submission(gradebook, key)
    gradebook.db.execute(STUDENTS.delete().where(STUDENTS.c.id.in_(held.ids)))
    gradebook.db.execute(OPEN.delete())
    gradebook.db.commit()
    term = held.term.again()
    for name in term.begun():
        sync(term, name)
    # SQLite keeps what was deleted in its file's free pages.
    with gradebook.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.execute(text("VACUUM"))


def _still_naming(held: Held) -> list[Path]:
    shared = (path for folder in held.folders(held.teams) for path in files_in(folder))
    return [path for path in [*_own_files(held.course), *shared] if _holds(held.distinct, path)]
