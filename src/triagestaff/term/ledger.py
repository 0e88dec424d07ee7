"""Our tables in the gradebook, and so in any backup of it. nbgrader passes over them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

from sqlalchemy import JSON, Column, Float, Index, Integer, MetaData, String, Table, Text, false

from .facts import KINDS, OF_THE_CLASS, Fact
from .nbgrader_tables import STUDENTS
from .times import now

if TYPE_CHECKING:
    from nbgrader.api import Gradebook

FORMAT = 3
TABLES = MetaData()
FACTS = Table(
    "course_facts",
    TABLES,
    Column("id", Integer, primary_key=True),
    Column("at", String(32)),
    Column("kind", String(32)),
    Column("assignment", String(128)),
    Column("student", String(128)),
    Column("says", Text),  # JSON, without the fields that have their defaults
    Index("course_facts_by_work", "assignment", "student"),
    Index("course_facts_by_kind", "kind"),
)
# By the id of nbgrader's submission or assignment: what was last written there.
MIRROR = Table(
    "course_mirror", TABLES, Column("key", String(32), primary_key=True), Column("shows", JSON)
)
# By the id of a browser's tab: the answer that it has open.
OPEN = Table(
    "course_open_answers",
    TABLES,
    Column("key", String(128), primary_key=True),
    Column("answer", String(256)),
    Column("ta", String(128)),
    Column("until", Float),
)
CLASS_KINDS = [kind.__name__ for kind in OF_THE_CLASS]


def take_write_lock(gradebook: "Gradebook") -> None:
    """Until the transaction ends, so that what is read next is still so when it is written."""
    gradebook.db.execute(STUDENTS.update().where(false()).values(id=STUDENTS.c.id))


def append(gradebook: "Gradebook", facts: Iterable[Fact], keep_ids: bool = False) -> list[Fact]:
    """As part of the caller's transaction. Returns them with their ids."""
    stored, connection = [], gradebook.db.connection()
    for fact in facts:
        says = {f.name: v for f in fields(fact) if (v := getattr(fact, f.name)) != f.default}
        row = {name: says.pop(name, "") for name in ("assignment", "student")}
        row |= {"id": says.pop("id")} if keep_ids else {}
        says.pop("id", None)
        at = says.pop("at", None) or now()
        row |= {"at": str(at), "kind": type(fact).__name__, "says": json.dumps(says)}
        (number,) = connection.execute(FACTS.insert(), row).inserted_primary_key
        stored.append(replace(fact, id=number, at=at))
    return stored


def rewrite(gradebook: "Gradebook", erased: Iterable[Fact], changed: Sequence[Fact]) -> None:
    """Only for erasing a student. Nothing else may touch a fact that is stored."""
    for fact in [*erased, *changed]:
        gradebook.db.execute(FACTS.delete().where(FACTS.c.id == fact.id))
    append(gradebook, changed, keep_ids=True)


def facts_of_the_class(gradebook: "Gradebook") -> list[Fact]:
    return _read(gradebook, FACTS.c.kind.in_(CLASS_KINDS))


def facts_of_work(gradebook: "Gradebook", assignment: str, student: str = "") -> list[Fact]:
    """Everybody's, or the one's."""
    whose = [FACTS.c.student == student] if student else []
    wanted = FACTS.c.assignment == assignment, FACTS.c.kind.not_in(CLASS_KINDS), *whose
    return _read(gradebook, *wanted)


def every_fact(gradebook: "Gradebook") -> list[Fact]:
    return _read(gradebook)


def _read(gradebook: "Gradebook", *conditions: Any) -> list[Fact]:
    rows = gradebook.db.connection().execute(FACTS.select().where(*conditions)).all()
    return [
        KINDS[kind](
            id=n,
            at=datetime.fromisoformat(at),
            assignment=name,
            student=student,
            **json.loads(says),
        )
        for n, at, kind, name, student, says in sorted(rows, key=lambda row: row[0])
    ]


def replace_row(gradebook: "Gradebook", table: Table, key: str, **values: Any) -> None:
    """With no values, it is only removed."""
    gradebook.db.execute(table.delete().where(table.c.key == key))
    if values:
        gradebook.db.execute(table.insert().values(key=key, **values))
