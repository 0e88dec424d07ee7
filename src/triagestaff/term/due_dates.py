"""Each student's own due date, and nbgrader's kept in step with course.toml."""

from datetime import datetime, timedelta, tzinfo
from typing import Any

from nbgrader.api import Assignment, Gradebook, SubmittedAssignment

from . import own_tables
from .own_tables import DUE
from .policy import Policy
from .roster import EVERY, Arrangements
from .times import to_local, to_utc


def class_due_dates(gradebook: Gradebook, policy: Policy) -> dict[str, datetime | None]:
    """course.toml's, or else one that was set in nbgrader. The gradebook is brought in step."""
    session = gradebook.db
    ours = {row.key: row.due for row in own_tables.select(gradebook, DUE)}
    found = {name: rules.due for name, rules in policy.assignments.items()}
    for key, name, stored in session.query(
        Assignment.id, Assignment.name, Assignment.duedate
    ).all():
        stated = policy.rules(name).due
        withdrawn = stored and ours.get(name) == str(stored)
        found[name] = due = stated or (None if withdrawn else stored)
        if due != stored or (stated and not withdrawn):
            session.query(Assignment).filter_by(id=key).update({"duedate": due})
            if not due:  # nbgrader cannot add an extension to no date.
                work = session.query(SubmittedAssignment).filter_by(assignment_id=key)
                work.update({"extension": None})
            own_tables.write(gradebook, DUE, name, due=str(stated))
            session.commit()
    return found


def days_after(when: datetime, days: int, zone: tzinfo | None) -> datetime:
    """Where the clocks change in between, by the clock or by 24 hours, whichever is longer."""
    span = timedelta(days=days)
    return max(when + span, to_utc(to_local(when, zone) + span))


def own_due_date(
    assignment: str,
    due: datetime | None,
    arranged: Arrangements,
    in_nbgrader: timedelta | None,
    zone: tzinfo | None,
) -> datetime | None:
    if due is None:
        return None
    if arranged.extensions is None:
        return due + (in_nbgrader or timedelta(0))

    def extended(by: dict[str, Any]) -> datetime:
        if "until" in by:
            return datetime.fromisoformat(by["until"])
        return days_after(due, by.get("days", 0), zone) + timedelta(hours=by.get("hours", 0))

    return max(due, *(extended(arranged.extensions.get(key, {})) for key in (assignment, EVERY)))
