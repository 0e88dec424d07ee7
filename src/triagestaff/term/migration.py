"""From formats 1 and 2 to the ledger. Nothing else knows those formats.

It only adds files, and changes the gradebook in one transaction, so a kill loses nothing.
"""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import MetaData, Table, inspect

from ..engine.submission import EARLIER, attempts_folder, submission_digest
from ..model.assignment import Assignment
from ..model.cells import SETUP, cell_id, is_exercise, is_question, is_test
from ..model.errors import CourseError
from ..model.files import digest, write_whole
from ..model.result import Result
from .attempt_folders import COLLECTED, AttemptFolder, attempts_in
from .facts import (
    Arrival,
    CellsAdded,
    Chosen,
    Dropped,
    Excused,
    Extended,
    Fact,
    Format,
    Graded,
    Grouped,
    Judgement,
    Listed,
    Sent,
)
from .graded_fact import as_fact
from .ledger import FACTS, FORMAT, MIRROR, TABLES, append, replace_row, take_write_lock
from .nbgrader_rows import Rows, SubmissionRow
from .nbgrader_tables import STUDENTS
from .rules.mark import Mark
from .rules.people import LASTING_IDS

if TYPE_CHECKING:
    from .term import Term

OLD_TABLES = "graded set_aside given added_cells due_dates exported teams arrangements marking_log"
RECEIPT = "lms key entry name attachment dated draft extended".split()


def migrate(term: "Term") -> None:
    gradebook = term.gradebook
    if not inspect(gradebook.db.connection()).has_table(FACTS.name):
        take_write_lock(gradebook)
        if not inspect(gradebook.db.connection()).has_table(FACTS.name):  # by now
            _Migration(term).run()
        gradebook.db.commit()
    first = gradebook.db.connection().execute(FACTS.select().order_by(FACTS.c.id).limit(1)).one()
    if json.loads(first.says)["number"] > FORMAT:
        raise CourseError(
            "A newer version of the course has written this gradebook. Install that version to "
            "open it."
        )


class _Migration:
    def __init__(self, term: "Term") -> None:
        self.term, self.course, self.gradebook = term, term.course, term.gradebook
        connection, self.old = self.gradebook.db.connection(), defaultdict[str, list[Any]](list)
        self.tables = [
            Table(f"course_{name}", MetaData(), autoload_with=connection)
            for name in OLD_TABLES.split()
            if inspect(connection).has_table(f"course_{name}")
        ]
        for table in self.tables:
            self.old[table.name.removeprefix("course_")] = list(connection.execute(table.select()))
        self.arranged = {student: each for student, each in self.old["arrangements"]}
        self.enrolled = [student for (student,) in self.gradebook.db.query(STUDENTS.c.id)]
        self.teams = {name: members for name, members in self.old["teams"]}

    def run(self) -> None:
        gradebook, database = self.gradebook, self.course.database
        if (self.tables or self.enrolled) and database.is_file():
            write_whole(
                database.with_name(f"{database.name}.before-format-{FORMAT}"), database.read_bytes()
            )
        TABLES.create_all(gradebook.db.connection())
        append(gradebook, [Format(number=FORMAT), *self._decisions()])
        for name in sorted({*self.term.names, *(each.name for each in gradebook.assignments)}):
            self._assignment(Rows(gradebook, name))
        append(gradebook, list(self._sent()))
        for table in self.tables:
            table.drop(gradebook.db.connection())

    def _decisions(self) -> Iterator[Fact]:
        for student, own in self.arranged.items():
            yield from [Dropped(student=student)] if own["dropped"] else []
            yield from (Excused(assignment=name, student=student) for name in own["excused"])
            for name, by in (own["extensions"] or {}).items():
                by = {"until": f"{by['until']}+00:00"} if "until" in by else by
                yield Extended(assignment=name, student=student, **by)
        yield from (Grouped(assignment=name, teams=teams) for name, teams in self.teams.items())
        linked = self.gradebook.db.query(STUDENTS.c.lms_user_id, STUDENTS.c.id)
        if also := {
            key: student
            for key, student in linked
            if key and student.isdecimal() and not key.isdecimal()
        }:
            yield Listed(also=also)  # Brightspace's usernames
        added = {
            p.stem: json.loads(p.read_bytes()) for p in self.course.workspace.glob("added/*.json")
        }
        for name, cells in (added | dict(self.old["added_cells"])).items():
            yield CellsAdded(assignment=name, cells=cells)

    def _assignment(self, rows: Rows) -> None:
        name, stored, senders = rows.name, rows.submissions(), defaultdict[str, list[str]](list)
        due = rows.id and self.gradebook.find_assignment(name).duedate
        if due and str(due) == dict(self.old["due_dates"]).get(name):  # It came from course.toml.
            replace_row(self.gradebook, MIRROR, rows.id, shows=str(due))
        for student in sorted({*stored, *self.course.students("submitted", name)}):
            attempts = attempts_in(self.course.folder("submitted", name, student))
            arrivals = list(self._arrivals(name, student, attempts))
            append(self.gradebook, arrivals)
            senders[arrivals[-1].lms if arrivals else "folder"].append(student)
            chosen = self.arranged.get(student, {}).get("chosen", {}).get(name)
            for each in (each for each in attempts if each.number == chosen):
                append(self.gradebook, [Chosen(assignment=name, student=student, attempt=each.key)])
            self._work(rows, student, stored.get(student), attempts)
        senders.pop("folder", None)
        # No roster was kept. Where ids last, two of them are two people even with one name.
        roster = [s for s in self.enrolled if senders.keys() & set(LASTING_IDS)]
        lists = (
            Listed(assignment=name, lms=lms, senders=s, roster=roster) for lms, s in senders.items()
        )
        append(self.gradebook, lists)

    def _arrivals(
        self, name: str, student: str, attempts: list[AttemptFolder]
    ) -> Iterator[Arrival]:
        for each in attempts:
            with suppress(OSError, ValueError, TypeError, KeyError):
                receipt = json.loads((each.folder / COLLECTED).read_bytes())
                yield Arrival(
                    assignment=name,
                    student=student,
                    attempt=each.key,
                    files=submission_digest(each.folder, self.course.limits),
                    time=f"{each.at}+00:00" if each.at else "",
                    stamp=str(each.at or ""),
                    typed=True,
                    late=receipt["late"] or None,
                    no_time=receipt.get("doubt", ""),
                    **{key: receipt[key] for key in RECEIPT if key in receipt},
                )

    def _work(
        self, rows: Rows, student: str, found: SubmissionRow | None, attempts: list[AttemptFolder]
    ) -> None:
        name, made_from = rows.name, self._by_key["graded"].get(found and found.id)
        folder = self.course.folder("autograded", name, student)
        places = [*(attempts_folder(folder) / str(each.number) for each in attempts), folder]
        results = [
            self._result(name, student, place)
            for place in places
            if found or self.tables or attempts[-1].token
        ]
        append(self.gradebook, filter(None, results))
        if not found:
            return
        scores, shown = rows.automatic_scores(student), results[-1]
        if not shown or shown.scores != scores or (made_from and made_from.files != shown.files):
            if made_from:
                about = {"files": made_from.files, "answers": made_from.answers}
            elif shown and shown.unreadable:
                about = {"files": "replaced", "answers": shown.answers}
            elif shown or (attempts and (attempts[-1].folder / EARLIER).exists()):
                about = {"files": "replaced"}  # Which texts the TAs saw is not known.
            else:
                return  # It is read as any work that stock nbgrader has graded.
            same = (each for each in results if each and each.files == about["files"])
            shown = next(same, Graded(assignment=name, student=student, scores=scores, **about))
            append(self.gradebook, [shown])
        history = append(self.gradebook, self._history(rows, found, shown))

        # Whatever the rows say beyond that history was entered in Formgrader.
        last = {each.cell: each for each in history if isinstance(each, Judgement) and each.files}
        waiting = {
            row: each for row, each in found.grades.items() if each[2] and each[0] is not None
        }
        found.written = {
            "grades": waiting
            | {
                row: [last[cell.key].score, None, False]
                for row, cell in rows.cells.items()
                if cell.has_grade
                and cell.key in last
                and last[cell.key].score is not None
                and row not in waiting
            },
            "comments": {
                row: text
                for row, text in found.comments.items()
                if any(rows.cells[each].key == rows.cells[row].key for each in waiting)
                or (rows.cells[row].key in last and last[rows.cells[row].key].comment == text)
            },
        }
        is_derived = (
            student in self.teams.get(name, {})
            or self.arranged.get(student, {}).get("extensions") is not None
        )
        if is_derived:
            found.written["extension"] = found.editable["extension"]
        if len(attempts) != 1 or attempts[0].at:
            found.written["timestamp"] = found.editable["timestamp"]
        key = attempts[-1].key if attempts else ""
        append(self.gradebook, rows.edits(found, shown, key, history))
        shows = {"student": student, "files": shown.files, "attempt": key}
        replace_row(self.gradebook, MIRROR, found.id, shows=shows | found.editable)

    @cached_property
    def _by_key(self) -> dict[str, dict[Any, Any]]:
        found = {
            name: {row.key: row for row in self.old[name]}
            for name in ("graded", "given", "set_aside")
        }
        found["log"] = defaultdict(list)
        for entry in sorted(self.old["marking_log"], key=lambda entry: entry.id):
            found["log"][entry.submission].append(entry)
        return found

    def _result(self, name: str, student: str, folder: Path) -> Graded | None:
        """It is copied to its one place."""
        if not (result := Result.read(folder)):
            return None
        if (place := self.course.result_folder(name, student, result.submission)) != folder:
            shutil.copytree(folder, place, dirs_exist_ok=True)
        # That one is now worked out from the facts.
        warnings = [text for text in result.warnings if not text.startswith("This upload is blank")]
        graded = replace(as_fact(result, name, student), warnings=warnings)
        if result.format > 1:
            return graded
        with suppress(CourseError):
            if result.tests == _first_tests_digest(assignment := self.term.assignment(name)):
                return replace(graded, tests=assignment.tests_digest, grader="")
        return graded

    def _history(self, rows: Rows, found: SubmissionRow, shown: Graded) -> Iterator[Judgement]:
        """A mark has `files` if it is for the texts that nbgrader's rows show."""
        given, aside = (self._by_key[name].get(found.id) for name in ("given", "set_aside"))
        waiting = {
            rows.cells[row].key: score
            for row, (score, _, waits) in found.grades.items()
            if waits and score is not None
        }
        known = dict[tuple[str, str], float | None]()

        def judgement(cell: str, text: str, score: float | None, **more: Any) -> Judgement:
            known[cell, text] = score
            own = text in ("", self._text_of(rows.name, cell, shown))
            return Judgement(
                assignment=rows.name,
                student=found.student,
                cell=cell,
                text=text,
                score=score,
                files=shown.files if own else "",
                most=rows.points.get(cell),
                automatic=shown.scores.get(cell) if own else None,
                **more,
            )

        for each in self._by_key["log"][found.id]:
            ticks = each._mapping["items"]
            yield judgement(
                each.cell,
                each.text,
                each.score,
                items=ticks,
                comment=each.comment,
                ta=each.ta,
                at=each.at,
            )
        marks = given.marks if given else {"scores": {}}
        for cell, by_text in marks["scores"].items():
            for text, score in by_text.items():
                if known.get((cell, text)) != score and text != self._text_of(
                    rows.name, cell, shown
                ):
                    yield judgement(
                        cell,
                        text,
                        score,
                        comment=marks["comments"].get(cell, {}).get(text, ""),
                    )
        for cell, score in waiting.items():
            if not any(c == cell and s == score for (c, _), s in known.items()):
                yield judgement(cell, (aside.answers.get(cell) if aside else "") or "-", score)

    def _text_of(self, name: str, cell: str, shown: Graded) -> str:
        with suppress(CourseError):
            cell = self.term.assignment(name).answer_of(cell)
        return shown.answers.get(cell, "")

    def _sent(self) -> Iterator[Sent]:
        """Format 2 kept only a digest of each mark, which tells whether it is still the same."""
        term = self.term.again(as_stored=True)
        for key, digests in self.old["exported"]:
            name, _, place = key.partition("/")
            for student, then in digests.items() if name in term.names else ():
                mark = Mark(student, "", 0)
                with suppress(CourseError):
                    mark = term.mark(name, student)
                same = then == self._fingerprint(mark)
                about: dict[str, Any] = {
                    "assignment": name,
                    "student": student,
                    "place": place.removesuffix(" feedback"),
                }
                if place in ("lms", "table"):
                    yield Sent(**about, value="a mark", share=mark.share if same else "?")
                else:
                    yield Sent(**about, feedback=mark.fingerprint(term.now) if same else "?")

    def _fingerprint(self, mark: Mark) -> str:
        if not mark.work or not mark.has_feedback:
            return digest(({}, 0, []), [], None, [], {})
        result = Result.read(self.course.graded_folder(mark.work.graded))
        told = (
            [(each.messages, each.mistakes) for each in result.exercises.values()] if result else []
        )
        parts = {name: None if each is None else float(each) for name, each in mark.parts.items()}
        comments = sorted(mark.comments.items())
        penalty = round(mark.penalty, 4)
        return digest(
            (parts, penalty, comments),
            mark.explanations,
            result and result.answers,
            told,
            mark.missed,
        )


def _first_tests_digest(assignment: Assignment) -> str:
    cells = assignment.cells
    judged = [c.source for c in cells if is_test(c) or is_exercise(c) or cell_id(c) == SETUP]
    marked = (c for c in cells if is_test(c) or is_question(c))
    points = [(cell_id(c), c.metadata.nbgrader.get("points")) for c in marked]
    return digest(
        judged, points, {n: (assignment.folder / n).read_bytes() for n in assignment.files}
    )
