"""`course export`: the marks and the feedback zip."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..model.files import file_digest, write_whole
from ..model.wording import counted, points
from ..pages.feedback import feedbacks_of
from ..term.accepting import out_of_date
from ..term.course import SAMPLE_PREFIX, Course
from ..term.facts import SeenInLms, Sent, last_of
from ..term.ledger import append
from ..term.rules.doubts import nothing_collected
from ..term.rules.mark import DROPPED, MISSING, Mark
from ..term.sync import sync
from ..term.term import Term
from ..term.times import from_written, parse_time
from .due_dates import later_dates
from .feedback_zip import write_feedback_zip
from .marks_column import fill
from .moodle import is_in_no_group
from .spreadsheet import left_blank, marks_table
from .systems import SYSTEMS, read_lms_file
from .tables import LmsFile, Person
from .worksheets import require_worksheet_for_export


@dataclass(frozen=True)
class Wanted:
    out: Path
    feedback: Path
    into: Path | None = None
    column: str = ""
    maximum: float | None = None
    whole_file: bool = False
    only_changed: bool = False

    def require_sound(self, course: Course) -> None:
        out, into = self.out, self.into
        course.require_not_own(out, self.feedback)
        if self.feedback.resolve() in {path.resolve() for path in (out, into) if path}:
            raise CourseError(
                f"The feedback zip would overwrite {self.feedback}. Choose another name."
            )
        if out.suffix.lower() in (".xlsx", ".xls"):
            raise CourseError(
                f"The marks are written as CSV, so call the file {out.with_suffix('.csv')}."
            )
        if into and into.resolve() == out.resolve() and not self.whole_file:
            raise CourseError(
                f"The marks alone would overwrite {into}. Choose another name for --out, or add "
                "--whole-file."
            )


def export(course: Course, assignment: Assignment, wanted: Wanted) -> list[str]:
    """Write the files, and return what to tell the instructor."""
    wanted.require_sound(course)
    name, file = assignment.name, read_lms_file(wanted.into) if wanted.into else None
    with course.lock(name), course.gradebook() as gradebook:
        term = sync(Term(course, gradebook, assignment), name)
        if file and not term.begun(name):
            raise CourseError(nothing_collected(name))
        if file and file.lms == "moodle":
            require_worksheet_for_export(term, name, file, term.marks(name))
            term = _with_news_from(file, term, name)
        return _Export(term, name, wanted, file).run()


class _Export:
    def __init__(self, term: Term, name: str, wanted: Wanted, file: LmsFile | None) -> None:
        self.term, self.name, self.wanted, self.file = term, name, wanted, file
        self.place, self.column, self.everyone = "table", "", term.marks(name)
        self.values = {mark.student: mark.points for mark in self.everyone if mark.points}
        self.notes = left_blank(self.everyone)
        if file:
            self.everyone = [m for m in self.everyone if not m.student.startswith(SAMPLE_PREFIX)]
            if file.lms == "canvas":
                self.everyone = list(map(term.rules.for_canvas_file, self.everyone))
            others, marks = (
                [each for each in term.names if each != name],
                self.everyone + term.dropped(name),
            )
            self.filled = fill(
                file, term.assignment(name), others, marks, wanted.column, wanted.maximum
            )
            self.place, self.column, self.notes = "lms", self.filled.column, self.filled.notes
            self.values = {row.mark.student: row.text for row in self.filled.rows}

    def run(self) -> list[str]:
        wanted, name, place = self.wanted, self.name, self.place
        readers = {mark.student for mark in self.everyone if mark.has_feedback}
        unread = {
            m.student
            for m in self.everyone
            if m.has_feedback and m.has_news_for(place, self.term.now)
        }
        changed, kept, stale = set(self.values), [], self._stale_in_lms()
        pending = self._in_the_file_at_out() if wanted.only_changed else []
        has_now = {m.student: (m.student in self.values, m.has_feedback) for m in self.everyone}
        taken_out = [s for s in pending if not has_now.get(s.student, (0, 0))[not s.value]]
        if wanted.only_changed:
            changed, readers = (
                {mark.student for mark in self.everyone if self._differs(mark)},
                unread,
            )
            if not changed and not unread and not taken_out:
                waiting = left_blank(
                    [m for m in self.everyone if m.status != MISSING and not m.points]
                )
                start = "no new mark is ready" if waiting or stale else "nothing has changed"
                return [
                    f"{name}: {start} since the last export, so nothing was written.",
                    *waiting,
                    *stale,
                ]
            kept = _keep_the_last_export(wanted, pending, taken_out, changed, readers)
        if not self.file or wanted.whole_file:
            changed = set(self.values)
        elif self.file.lms == "blackboard":  # Its feedback is in its file of marks.
            changed |= readers
        changed &= self.values.keys()
        told = [mark for mark in self.everyone if mark.student in readers and mark.has_feedback]
        # Whether these reached the LMS is no longer known, so they go again once they can.
        unsure = (
            replace(s, export="", at=None, **{"share" if s.value else "feedback": "unsure"})  # type: ignore[arg-type]
            for s in taken_out
        )
        append(self.term.gradebook, unsure)
        self.term.gradebook.db.commit()
        headline = self._write_marks(changed)
        write_feedback_zip(self.term, told, wanted.feedback)
        self._note([mark for mark in self.everyone if mark.student in changed], told)

        lines = [f"{name}: {headline}", *self.notes, *stale, *_remarks(name, self.everyone)]
        lines.append(f"Feedback for {counted(len(told), 'student')} is in {wanted.feedback}")
        if read_before := len(readers - unread):
            lines.append(
                f"  For {read_before} of them it has not changed since an earlier export. If you "
                "uploaded that, add --only-changed, or they will get the same feedback twice."
            )
        if self.file and self.file.lms != "blackboard":
            lines += _feedback_by_hand(self.file.lms, told)
        if self.file and not changed:
            lines.append(f"{wanted.out.name} has no new mark, so do not import it.")
            lines += [f"Upload only {wanted.feedback.name}."] if told else []
        elif self.file and not told:
            lines.append(f"Upload only {wanted.out.name}.")
        elif self.file:
            lines.append(
                SYSTEMS[self.file.lms].advice.format(
                    marks=wanted.out.name, feedback=wanted.feedback.name
                )
            )
        if self.file and wanted.whole_file:
            lines.append(
                "Importing the whole file undoes any mark entered since it was downloaded."
            )
        return lines + kept

    def _in_the_file_at_out(self) -> list[Sent]:
        """If an earlier `--only-changed` wrote it, and it is still there."""
        tag = file_digest(self.wanted.out) if self.wanted.out.is_file() else None
        marks = self.everyone + self.term.dropped(self.name)
        last = (m.last_sent(self.place, what) for m in marks for what in ("value", "feedback"))
        return [sent for sent in last if sent and sent.export == tag]

    def _differs(self, mark: Mark) -> bool:
        sent, value = mark.last_sent(self.place), self.values.get(mark.student)
        if not sent or value is None:
            return value is not None or (not self.file and mark.differs_from_sent("table"))
        # Of a mark that an earlier version sent, only the share is known.
        known = sent.column or not self.file
        return sent.share != mark.share or bool(
            known and (sent.column, sent.value) != (self.column, value)
        )

    def _stale_in_lms(self) -> list[str]:
        """Marks that are there, and that this export cannot put right."""
        marks = self.term.marks(self.name) + self.term.dropped(self.name) if self.file else []
        left = [mark for mark in marks if mark.student not in self.values]
        lines = [f"  {m.who}: {doubt}" for m in left for doubt in self.term.rules.withdrawn(m)]
        if students := out_of_date([mark for mark in left if mark.status != DROPPED]):
            lines.append(
                f"  The marks that the LMS was given are out of date for {', '.join(students)}."
            )
        return lines

    def _write_marks(self, students: set[str]) -> str:
        out, file = self.wanted.out, self.file
        if not file:
            write_whole(out, marks_table(self.term.points(self.name), self.everyone))
            marks = counted(len(self.everyone) - len(self.notes), "mark")
            return f"{marks} and {counted(len(self.notes), 'blank')} in {out}"
        rows = [row for row in self.filled.rows if row.mark.student in students]
        if self.wanted.whole_file:
            write_whole(out, file.to_bytes())
        else:
            told = partial(feedbacks_of, self.term)
            write_whole(out, SYSTEMS[file.lms].marks_file(file, self.filled.place, rows, told))
        return f"{counted(len(rows), 'mark')} filled into {self.column!r} of {out}"

    def _note(self, written: list[Mark], told: list[Mark]) -> None:
        tag = file_digest(self.wanted.out) if self.wanted.only_changed else ""
        sent, facts = partial(Sent, assignment=self.name, place=self.place, export=tag), []
        for mark in written:
            new = sent(
                student=mark.student,
                column=self.column,
                value=self.values[mark.student],
                share=mark.share,
            )
            facts += [new] if new != mark.last_sent(self.place) else []
        for mark in told:
            new = sent(student=mark.student, feedback=mark.fingerprint(self.term.now))
            facts += [new] if new != mark.last_sent(self.place, "feedback") else []
        append(self.term.gradebook, facts)
        self.term.gradebook.db.commit()


def _keep_the_last_export(
    wanted: Wanted, pending: list[Sent], taken_out: list[Sent], changed: set[str], unread: set[str]
) -> list[str]:
    """Writing a file is not uploading it, so what the files that are replaced hold must stay."""
    if pending:
        again, said = [each for each in pending if each not in taken_out], []
        if others := {each.student for each in again} - changed - unread:
            said.append(
                f"{wanted.out} held changes for {counted(len(others), 'other student')}, which are "
                "in it again. Once you have uploaded it, delete it or choose another --out."
            )
        if students := sorted({each.student for each in taken_out if each.value}):
            said.append(f"{wanted.out} no longer holds a mark for student {', '.join(students)}.")
        changed |= {each.student for each in again if each.value}
        unread |= {each.student for each in again if each.feedback}
        return said
    lines = []
    for path in (wanted.out, wanted.feedback):
        if path.is_file() and not (wanted.into and path.samefile(wanted.into)):
            names = (path.with_stem(f"{path.stem}-earlier-{n}") for n in count(1))
            aside = path.rename(next(each for each in names if not each.exists()))
            lines.append(
                f"The earlier {path.name} is now {aside.name}. If you never uploaded it, export "
                "again without --only-changed."
            )
    return lines


def _with_news_from(file: LmsFile, term: Term, name: str) -> Term:
    """The worksheet may be newer than the one with which the work was collected."""
    found = zip(file.people, SYSTEMS[file.lms].find(file, term.marks(name)), strict=True)
    pairs = [(person, mark) for person, mark in found if mark]
    seen = {m.owner: fact for p, m in pairs if (fact := _upload_not_collected(term, p, m))}
    dates = later_dates(term, name, file, {person.key: mark.student for person, mark in pairs})
    if not (facts := [*seen.values(), *filter(None, [dates])]):
        return term
    append(term.gradebook, facts)
    return sync(term, name)


def _upload_not_collected(term: Term, person: Person, mark: Mark) -> SeenInLms | None:
    if person.draft or is_in_no_group(mark):
        return None
    try:
        time = str(parse_time(person.handed_in))
    except CourseError:
        return None
    seen = SeenInLms(assignment=mark.assignment, student=mark.owner, time=time)
    last = last_of(SeenInLms, term.rules.facts(mark.assignment, mark.owner))
    is_known = seen == last or time in [each.receipt.time for each in mark.attempts]
    return seen if from_written(time, term.policy.zone) and not is_known else None


def _feedback_by_hand(lms: str, told: list[Mark]) -> list[str]:
    students = [mark.student for mark in told if mark.receipt.lms != lms or is_in_no_group(mark)]
    if not students:
        return []
    return [
        f"  {lms.capitalize()}'s upload has no place for some of it, since that work was not their "
        f"own submission there. It is in the zip, for you to pass on: {', '.join(students)}."
    ]


def _remarks(name: str, everyone: list[Mark]) -> list[str]:
    final = [each for each in everyone if each.score is not None]
    lines = [f"  {m.who}: {m.late}; {points(m.penalty)} taken off." for m in final if m.late]
    if early := sum(
        bool(m.work and m.work.graded.tests and not m.work.graded.grader) for m in final
    ):
        lines.append(
            f"  An earlier version graded {counted(early, 'student')}. "
            f"`course grade {name}` checks those marks with this one."
        )
    return lines
