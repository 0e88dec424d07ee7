"""Our tables in the gradebook, and so in any backup of it. nbgrader passes over them."""

from typing import Any

from nbgrader.api import Gradebook, Student
from sqlalchemy import (
    JSON,
    Column,
    DateTime,
    Float,
    Integer,
    MetaData,
    String,
    Table,
    Text,
    UniqueConstraint,
    false,
    inspect,
)
from sqlalchemy.schema import CreateTable


def _table(name: str, *columns: Column[Any]) -> Table:
    return Table(name, MetaData(), Column("key", String(128), primary_key=True), *columns)


# By the id of nbgrader's submission: digests of the inputs, the files, and each answer's text.
GRADED = _table(
    "course_graded",
    Column("inputs", String(32)),
    Column("files", String(32)),
    Column("answers", JSON),
)
# By the same id, and only read: for a TA's mark whose answer changed, the text that it is for.
SET_ASIDE = _table("course_set_aside", Column("answers", JSON))
# By the same id: what TAs gave for each text that the gradebook has held.
GIVEN = _table("course_given", Column("marks", JSON))
# By assignment: cells that were added after it was first built.
ADDED = _table("course_added_cells", Column("cells", JSON))
# By assignment: the due date that came from course.toml.
DUE = _table("course_due_dates", Column("due", String(32)))
# By assignment and the place that they went to: digests of marks and feedback.
EXPORTED = _table("course_exported", Column("digests", JSON))
# By assignment: the members of each group that handed in together.
TEAMS = _table("course_teams", Column("members", JSON))
# By student: extensions, and whatever else the instructor has decided.
ARRANGED = _table("course_arrangements", Column("arrangements", JSON))
# Each mark that was given on the marking page, oldest first.
LOG = Table(
    "course_marking_log",
    MetaData(),
    Column("id", Integer, primary_key=True),
    Column("submission", String(32)),
    Column("cell", String(128)),
    Column("text", String(32)),  # a digest of the answer
    Column("score", Float),
    Column("comment", Text),
    Column("items", JSON),
    Column("ta", String(128)),
    Column("at", DateTime),
    Column("note", String(128)),
    UniqueConstraint("submission", "cell", "id"),  # for its index
)
# By the id of a browser's tab: the answer that it has open.
OPEN = _table(
    "course_open_answers",
    Column("answer", String(256)),
    Column("ta", String(128)),
    Column("until", Float),
)


def select(gradebook: Gradebook, table: Table, *conditions: Any) -> list[Any]:
    if not inspect(gradebook.db.connection()).has_table(table.name):
        return []
    return list(gradebook.db.execute(table.select().where(*conditions)))


def read(gradebook: Gradebook, table: Table, key: str) -> Any:
    return next(iter(select(gradebook, table, table.c.key == key)), None)


def create(gradebook: Gradebook, table: Table) -> None:
    gradebook.db.execute(CreateTable(table, if_not_exists=True))


def write(gradebook: Gradebook, table: Table, key: str, **values: Any) -> None:
    """As part of the caller's transaction."""
    create(gradebook, table)
    gradebook.db.execute(table.delete().where(table.c.key == key))
    gradebook.db.execute(table.insert().values(key=key, **values))


def take_write_lock(gradebook: Gradebook) -> None:
    """Until the transaction ends, so that what is read next is still so when it is written."""
    gradebook.db.query(Student).filter(false()).update({"id": Student.id}, False)
