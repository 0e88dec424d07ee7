"""What the instructor has decided for each student. It can be decided before any work is in."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field
from typing import Any

from nbgrader.api import Gradebook

from . import own_tables
from .own_tables import ARRANGED, TEAMS

EVERY = "all"  # in place of an assignment's name


@dataclass
class Arrangements:
    dropped: bool = False
    excused: list[str] = field(default_factory=list)
    # By assignment, or EVERY: `days` and `hours`, or `until`. None leaves it to nbgrader's own.
    extensions: dict[str, dict[str, Any]] | None = None
    chosen: dict[str, int] = field(default_factory=dict)  # by assignment, the attempt that counts

    def save(self, gradebook: Gradebook, student: str) -> None:
        own_tables.write(gradebook, ARRANGED, student, arrangements=asdict(self))
        gradebook.db.commit()


def read_arrangements(gradebook: Gradebook) -> defaultdict[str, Arrangements]:
    rows = own_tables.select(gradebook, ARRANGED)
    return defaultdict(Arrangements, {row.key: Arrangements(**row.arrangements) for row in rows})


def left_out(gradebook: Gradebook, assignment: str) -> set[str]:
    """Those whose work on it needs no mark."""
    arranged = read_arrangements(gradebook).items()
    out = {student for student, own in arranged if own.dropped or assignment in own.excused}
    teams = read_teams(gradebook).get(assignment, {})
    idle = (team for team, members in teams.items() if out.issuperset(members))
    return out.union(idle, *teams.values())


def read_teams(gradebook: Gradebook) -> dict[str, dict[str, list[str]]]:
    """By assignment and team. nbgrader takes a team for one student, with one submission."""
    return {row.key: dict(row.members) for row in own_tables.select(gradebook, TEAMS)}


def save_teams(gradebook: Gradebook, assignment: str, teams: dict[str, list[str]]) -> None:
    if teams:
        placed = {member for members in teams.values() for member in members}
        before = read_teams(gradebook).get(assignment, {})
        before = {team: [m for m in members if m not in placed] for team, members in before.items()}
        own_tables.write(gradebook, TEAMS, assignment, members=before | teams)
        gradebook.db.commit()
