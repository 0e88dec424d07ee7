"""`course pull`: the roster, the dates and every attempt, collected as a download would be."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC
from pathlib import Path

from ...model.assignment import Assignment
from ...model.errors import CourseError
from ...model.files import MB, digest, write_whole
from ...model.wording import counted
from ...term.course import Course
from ...term.facts import Excused, Fact, Pulled, last_of, of_kind
from ...term.rules.doubts import command
from ...term.sync import sync
from ...term.term import Term
from ..collect import Collecting
from ..entries import Entry
from ..system import Class, Upload
from ..tables import LmsFile, Person, plain
from .canvas_assignment import Attachment, CanvasAssignment, CanvasAttempt, CanvasSubmission
from .connection import Address, Denied

Track = Callable[[Sequence[Attachment]], Iterable[Attachment]]  # shows the downloads' progress


def address_for(term: Term, name: str, typed: str) -> Address:
    if not typed:
        if not (pulled := term.rules.pulled(name)):
            pull = command("pull", name, "ADDRESS")
            raise CourseError(f"Run {pull} first, with the address of its page in Canvas.")
        return Address.read(pulled.address)
    address = Address.read(typed)
    for other in (each for each in term.names if each != name):
        if (pulled := term.rules.pulled(other)) and pulled.address == str(address):
            undo = command("collect", other, "--undo")
            raise CourseError(f"That is the address of {other}. If that was a mistake, run {undo}.")
    return address


def pull(
    course: Course, assignment: Assignment, typed: str, say: Callable[[str], None], track: Track
) -> list[str]:
    name = assignment.name
    with course.lock(name, say), course.gradebook() as gradebook:
        term = sync(Term(course, gradebook, assignment), name)
        canvas = CanvasAssignment(address_for(term, name, typed), say)
        deducts = canvas.require_one_deduction(term, name)
        everyone = canvas.submissions("submission_history", "user", "group")
        say(f"{canvas.about.name!r} in Canvas has {counted(len(everyone), 'student')}.")
        before = term.rules.pulled(name)
        is_another = before and before.attempts and before.address != str(canvas.address)
        if before and is_another and not any(each.submitted_at for each in everyone):
            raise CourseError(
                f"Nobody has handed that in, and the work for {name} came from {before.address}. "
                "Nothing was changed. Check the address."
            )

        known, files = _class_of(everyone), _Files(course, canvas)
        attempts = list(_attempts(everyone))
        wanted = {file.id: file for _, _, each in attempts for file in each.attachments}
        for file in track([file for file in wanted.values() if files.lacks(file)]):
            files.download(file)
        uploads = [upload for each in attempts for upload in _uploads(*each, files)]

        collecting = Collecting(term, assignment, canvas.about.name)
        collecting.take(uploads, known)
        numbers = {each.student: each.attempt for each in everyone if each.attempt}
        pulled = Pulled(
            assignment=name, address=str(canvas.address), deducts=deducts, attempts=numbers
        )
        news = [] if pulled == before else [pulled]
        for fact in [*_excuses(collecting.term, name, everyone), *news]:
            collecting.note(fact)
        return collecting.finished().lines(name)


def _class_of(everyone: list[CanvasSubmission]) -> Class:
    people, groups = [], defaultdict[str, list[str]](list)
    for each in everyone:
        user, due = each.user, str(each.due.astimezone(UTC)) if each.due else ""
        logins = tuple(own.lower() for own in (user.login_id, user.sis_user_id) if own)
        people.append(Person([], each.student, _name(each), logins=logins, due=due))
        if each.group.id:
            groups[_group_name(each)].append(each.student)
    return Class(
        LmsFile(Path("Canvas"), [], lms="canvas", people=people, has_dates=True), dict(groups)
    )


def _name(each: CanvasSubmission) -> str:
    return each.user.sortable_name or each.user.name


def _group_name(each: CanvasSubmission) -> str:
    name = each.group.name.replace("/", " ")
    return name if plain(name) else f"{name} {each.group.id}".strip()


def _attempts(
    everyone: list[CanvasSubmission],
) -> Iterator[tuple[CanvasSubmission, str, CanvasAttempt]]:
    """Each with the name that it has in a download. Canvas copies a group's to every member."""
    seen = set[object]()
    for each in everyone:
        versions = {v.attempt: v for v in (*each.submission_history, each) if v.submitted_at}
        for version in versions.values():
            is_groups = each.group.id and version.group.id in (0, each.group.id)
            key = each.group.id, version.submitted_at, *(file.id for file in version.attachments)
            if not is_groups:
                yield each, plain(_name(each)), version
            elif key not in seen:
                seen.add(key)
                yield each, _group_name(each), version


def _uploads(
    whose: CanvasSubmission, name: str, version: CanvasAttempt, files: "_Files"
) -> Iterator[Upload]:
    assert version.submitted_at
    at, start = version.submitted_at.astimezone(UTC), f"{name}_{whose.student}"
    # The flags in the history go by the due date as it then was.
    late = whose.late and (version is whose or not (whose.due and at <= whose.due))
    found = [
        (file.id, own := _file_name(file), files.entry(file, f"{start}_{file.id}_{own}"))
        for file in version.attachments
    ]
    if not found:
        own, text = "link.html" if version.url else "text.html", version.url or version.body
        found = [(0, own, Entry(f"{start}_{own}", len(text.encode()), text.encode))]
    for number, own, entry in found:
        entry = replace(entry, dated=f"{at:%Y%m%d%H%M%S}")
        yield Upload(entry, "canvas", whose.student, own, entry.name, name, late, number, at)


def _file_name(file: Attachment) -> str:
    return re.sub(r"[/\\]", "_", file.display_name or file.filename) or "file"


class _Files:
    """Each is kept once it is whole, so that no pull downloads it again."""

    def __init__(self, course: Course, canvas: CanvasAssignment) -> None:
        self.folder = course.workspace / "pulled" / digest(str(canvas.address))
        self.canvas, self.most = canvas, int(course.limits.submission_mb * MB)
        self.problems: dict[int, str] = {}

    def lacks(self, file: Attachment) -> bool:
        return (file.size or 0) <= self.most and not (self.folder / str(file.id)).exists()

    def download(self, file: Attachment) -> None:
        try:
            if not file.url:
                raise Denied("Canvas has locked it, or it was deleted.", 403)
            content = self.canvas.connection.download(file.url, self.most)
        except Denied as error:
            self.problems[file.id] = f"it could not be downloaded. {error}"
        else:
            if file.size is not None and len(content) < file.size:
                raise CourseError("A download from Canvas broke off. Run the same command again.")
            write_whole(self.folder / str(file.id), content)

    def entry(self, file: Attachment, name: str) -> Entry:
        path = self.folder / str(file.id)
        size = path.stat().st_size if path.exists() else file.size or 0
        return Entry(name, size, path.read_bytes, self.problems.get(file.id, ""))


def _excuses(term: Term, name: str, everyone: list[CanvasSubmission]) -> Iterator[Fact]:
    """Only what has changed in Canvas, so that a decision which was made here stands."""
    for each in everyone:
        student = term.people.main(each.student)
        own = of_kind(Excused, term.of_class.of_person.get(student, ()))
        own = [fact for fact in own if fact.assignment == name]
        theirs = last_of(Excused, [fact for fact in own if fact.collect])
        if each.excused == bool(theirs and not theirs.undo):
            continue
        if each.excused:
            sent = term.mark(name, student).last_sent("lms")
            if not term.of_class.is_excused(name, student) and not (sent and sent.value == "EX"):
                yield Excused(student=each.student)
        elif own[-1] is theirs:
            yield Excused(student=each.student, undo=True)
