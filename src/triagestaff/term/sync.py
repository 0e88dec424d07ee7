"""The one writer of nbgrader's marks and of autograded/, both of which only mirror the facts."""

import filecmp
import os
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from sqlalchemy import Table, delete, insert, select, update

from ..model.files import replacing
from ..model.result import RESULT_FILE
from .facts import EVERY, Fact
from .ledger import MIRROR, append, replace_row, take_write_lock
from .nbgrader_rows import Rows, SubmissionRow, due_date_edits
from .nbgrader_tables import (
    ASSIGNMENTS,
    COMMENTS,
    GRADES,
    STUDENTS,
    SUBMISSIONS,
    SUBMITTED_NOTEBOOKS,
)
from .rules.best_attempt import Contender
from .rules.mark import MISSING, UNREADABLE, Mark, comments_on
from .term import Term

if TYPE_CHECKING:
    from nbgrader.api import Gradebook


def sync(term: Term, name: str, students: Collection[str] = ()) -> Term:
    """For those students, or for all. Returns the term as it then is."""
    take_write_lock(term.gradebook)
    term = _mirror(term.again(few=bool(students)), name, students)
    term.gradebook.db.commit()
    if not students:
        term.digests(name).save()
    return term


def record(term: Term, *facts: Fact, others: Collection[str] = (), alone: bool = False) -> Term:
    """Append facts about some students, after any that were still only in nbgrader's rows.

    Through free late days, they can bear on other assignments. `alone` leaves those for later.
    """
    take_write_lock(term.gradebook)
    students, names = {*others, *(fact.student for fact in facts)}, {f.assignment for f in facts}
    if names & {"", EVERY} or (term.policy.free_days and not alone):
        names = set(term.names)
    before = term.again(few=True, same_class=alone)
    for name in names:
        if any(before.edits(name, each) for each in _concerned(before, name, students)):
            _mirror(before, name, students)
    append(term.gradebook, facts)
    term = term.again(few=True, same_class=alone)
    for name in names:
        _mirror(term, name, students)
    term.gradebook.db.commit()
    return term


def _concerned(term: Term, name: str, students: Iterable[str]) -> set[str]:
    mains = set(map(term.people.main, students))
    teams = {team for member, team in term.people.team_of(name).items() if member in mains}
    return teams.union(*map(term.people.ids, mains))


def _mirror(term: Term, name: str, students: Collection[str]) -> Term:
    rows, gradebook = term.rows(name), term.gradebook
    if not rows.id:
        return term
    append(gradebook, due_date_edits(gradebook))
    _mirror_due_dates(term)
    ids = _concerned(term, name, students) or {*term.submissions(name), *term.with_work(name)}
    writer = _Writer(rows, "" if not students else None)
    for student in sorted({*ids, *map(term.people.main, ids)}):
        found, is_main = term.submission(name, student), term.people.main(student) == student
        has_any = found or any(term.record(name, each).folders for each in term.people.ids(student))
        mark = term.rules.own(name, student) if has_any and is_main else None
        append(gradebook, term.edits(name, student))
        if mark and mark.work:
            writer.write(mark, mark.work, found)
        elif found:
            remove_submission(gradebook, found.id)
        _mirror_files(term, name, student, mark, had_rows=bool(found))
    return term


def _mirror_due_dates(term: Term) -> None:
    session = term.gradebook.db
    found = select(ASSIGNMENTS.c.id, ASSIGNMENTS.c.name, ASSIGNMENTS.c.duedate, MIRROR.c.shows)
    for key, name, stored, written in session.execute(
        found.outerjoin(MIRROR, MIRROR.c.key == ASSIGNMENTS.c.id)
    ).all():
        due = term.rules.due(name)
        if due != stored or str(due or "") != (written or ""):
            _update(term.gradebook, ASSIGNMENTS, key, duedate=due)
            replace_row(term.gradebook, MIRROR, key, shows=str(due or ""))


def _update(gradebook: "Gradebook", kind: Table, key: str, **values: Any) -> None:
    gradebook.db.connection().execute(update(kind).where(kind.c.id == key).values(**values))


class _Writer:
    """Changes only the rows that differ. `whose` is "" to read everybody's at once."""

    def __init__(self, rows: Rows, whose: str | None) -> None:
        self.rows, self.gradebook = rows, rows.gradebook
        self.run = rows.gradebook.db.connection().execute
        self.stored: dict[str, dict[Any, list[Any]]] = {}  # by submission, and kind of row
        if whose is not None:
            self._read(whose)

    def _read(self, student: str) -> None:
        rows, notebook = self.rows, SUBMITTED_NOTEBOOKS.c
        scores = (
            GRADES.c.auto_score,
            GRADES.c.manual_score,
            GRADES.c.extra_credit,
            GRADES.c.needs_manual_grade,
        )
        columns = (
            notebook.assignment_id,
            notebook.notebook_id,
            notebook.id,
            notebook.late_submission_penalty,
        )
        for kind, query in {
            GRADES: rows.of_work(GRADES, student, GRADES.c.id, *scores),
            COMMENTS: rows.of_work(
                COMMENTS, student, COMMENTS.c.id, COMMENTS.c.auto_comment, COMMENTS.c.manual_comment
            ),
            SUBMITTED_NOTEBOOKS: select(*columns).where(
                notebook.assignment_id.in_(rows.work(student, SUBMISSIONS.c.id))
            ),
        }.items():
            for key, *values in self.run(query).all():
                self.stored.setdefault(key, {}).setdefault(kind, []).append(values)

    def _add(self, student: str) -> SubmissionRow:
        from nbgrader import api  # whose classes know the defaults of a new row

        rows, key = self.rows, uuid4().hex
        if not self.run(select(STUDENTS.c.id).where(STUDENTS.c.id == student)).first():
            self.run(insert(api.Student).values(id=student))
        self.run(
            insert(api.SubmittedAssignment).values(
                id=key, assignment_id=rows.id, student_id=student
            )
        )
        notebooks = {each: uuid4().hex for each in rows.notebooks}
        cells = [
            (c, {"cell_id": row, "notebook_id": notebooks[c.notebook]})
            for row, c in rows.cells.items()
        ]
        for kind, values in {
            api.SubmittedNotebook: [
                {"id": own, "notebook_id": n, "assignment_id": key} for n, own in notebooks.items()
            ],
            api.Grade: [each for cell, each in cells if cell.has_grade],
            api.Comment: [each for cell, each in cells if cell.has_comment],
        }.items():
            if values:
                self.run(insert(kind), values)
        return SubmissionRow(key, student, None, None)

    def write(self, mark: Mark, work: Contender, found: SubmissionRow | None) -> None:
        found = found or self._add(mark.student)
        if found.id not in self.stored:
            self._read(mark.student)
        stored, cells, comments = self.stored.get(found.id, {}), self.rows.cells, comments_on(work)
        due, usual = mark.deadline.due, mark.deadline.usual
        new = SubmissionRow(
            found.id, mark.student, work.attempt.at, (due and usual and due - usual) or None
        )
        if (new.timestamp, new.extension) != (found.timestamp, found.extension):
            _update(
                self.gradebook,
                SUBMISSIONS,
                found.id,
                timestamp=new.timestamp,
                extension=new.extension,
            )
        for notebook, key, penalty in stored.get(SUBMITTED_NOTEBOOKS, []):
            if (wanted := work.penalties.get(self.rows.notebooks[notebook], 0)) != (penalty or 0):
                _update(
                    self.gradebook, SUBMITTED_NOTEBOOKS, key, late_submission_penalty=wanted or None
                )
        for row, key, *values in stored.get(GRADES, []):
            cell = work.cell(cells[row].key)
            waits = cell.score is None or bool(mark.doubt_on(cells[row].key))
            entered = [
                cell.outdated.score if cell.outdated else cell.by_hand,
                cell.extra or None,
                waits,
            ]
            if [cell.automatic, *entered] != values:
                names = "auto_score", "manual_score", "extra_credit", "needs_manual_grade"
                _update(
                    self.gradebook,
                    GRADES,
                    key,
                    **dict(zip(names, [cell.automatic, *entered], strict=True)),
                )
            if entered[:2] != [None, None]:
                new.grades[row] = entered
        for row, key, *values in stored.get(COMMENTS, []):
            name, outdated = cells[row].key, work.cell(cells[row].key).outdated
            blank = "No response." if name in work.graded.untouched else None
            if text := comments.get(name) or (outdated and outdated.comment):
                new.comments[row] = text
            if [blank, text or None] != values:
                _update(
                    self.gradebook, COMMENTS, key, auto_comment=blank, manual_comment=text or None
                )
        shows = {
            "student": work.graded.student,
            "files": work.graded.files,
            "attempt": work.attempt.folder.key,
        }
        if (shows := shows | new.editable) != found.written:
            replace_row(self.gradebook, MIRROR, found.id, shows=shows)


def remove_submission(gradebook: "Gradebook", key: str) -> None:
    """As part of the caller's transaction, which nbgrader's own method would commit."""
    run, is_its = gradebook.db.connection().execute, SUBMITTED_NOTEBOOKS.c.assignment_id == key
    notebooks = select(SUBMITTED_NOTEBOOKS.c.id).where(is_its)
    for kind in (GRADES, COMMENTS):
        run(delete(kind).where(kind.c.notebook_id.in_(notebooks)))
    run(delete(SUBMITTED_NOTEBOOKS).where(is_its))
    run(delete(SUBMISSIONS).where(SUBMISSIONS.c.id == key))
    replace_row(gradebook, MIRROR, key)


def _mirror_files(term: Term, name: str, student: str, mark: Mark | None, had_rows: bool) -> None:
    """Formgrader and `nbgrader generate_feedback` look for one graded copy of each student's."""
    course, wanted = term.course, dict[str, Path]()
    folder = course.folder("autograded", name, student)
    shown = [(mark.work.graded.student, mark.work.graded.files)] if mark and mark.work else []
    if mark and mark.attempt and mark.status == UNREADABLE:
        shown.append((mark.attempt.folder.student, mark.attempt.folder.files))
    for place in (course.result_folder(name, *each) for each in shown):
        wanted |= {path.name: path for path in place.glob("[!.]*")}
    if (
        not shown
        and (had_rows or not mark or mark.status == MISSING)
        and (folder / RESULT_FILE).exists()
    ):
        shutil.rmtree(folder)
    for file, path in wanted.items():
        if not (folder / file).exists() or not filecmp.cmp(path, folder / file):
            with replacing(folder / file) as partial:
                shutil.copy2(path, partial)
    ours = (".ipynb", "timestamp.txt", "submission_secret.txt")
    for file in os.listdir(folder) if len(wanted) > 1 else ():
        if file not in wanted and file.endswith(ours):
            (folder / file).unlink()
