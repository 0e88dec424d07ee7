"""`course collect`: put each student's work in submitted/, and never destroy what is there."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from nbgrader.api import Gradebook

from ..engine.submission import EARLIER, RECOVERED
from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..model.files import list_tree, write_whole
from ..term.course import Course
from ..term.lateness import TIMESTAMP_FILE
from ..term.receipt import RECEIPT_FILE, Receipt
from .entries import Unpacker, download
from .names import Upload, identify
from .tables import LmsFile, Person
from .uploads import Choice, File, choose


@dataclass
class Collected:
    outcomes: dict[str, str] = field(default_factory=dict)  # by student
    notes: list[tuple[str, str]] = field(default_factory=list)
    refused: list[tuple[str, str]] = field(default_factory=list)

    def lines(self, assignment: str) -> list[str]:
        outcomes = list(self.outcomes.values())
        kinds = ("new", "replaced", "unchanged", "without a notebook")
        counts = [f"{outcomes.count(kind)} {kind}" for kind in kinds if kind in outcomes]
        counts += [f"{len(self.refused)} refused"] * bool(self.refused)
        width = max((len(student) for student, _ in self.notes), default=0)
        return [
            f"{assignment}: {', '.join(counts)}",
            *(f"  {student:{width}}  {note}" for student, note in self.notes),
            *(f"  refused {name}: {why.removesuffix('.')}." for name, why in self.refused),
        ]


def collect(
    course: Course,
    assignment: Assignment,
    path: Path,
    roster: LmsFile | None = None,
    handed_in_at: datetime | None = None,
) -> Collected:
    result, exercises_of = Collected(), course.exercises_of()
    with download(path) as entries, course.lock(assignment.name), course.gradebook() as gradebook:
        uploads, strays = identify(entries, assignment)
        result.refused += [
            (e.name, e.problem or "its name does not say whose it is") for e in strays
        ]
        if not uploads:
            reasons = "".join(f"\n  {name}: {why}" for name, why in result.refused[:20])
            raise CourseError(f"{path} holds no student's work.{reasons}")
        by_key: dict[str, list[Upload]] = defaultdict(list)
        for upload in uploads:
            by_key[upload.key].append(upload)
        ids = _student_ids(course, assignment, uploads, roster, result)
        for person in roster.people if roster else []:
            _enrol(gradebook, ids.get(person.key) or person.email or person.key, person)

        for key, theirs in by_key.items():
            student = ids[key]
            if not _is_folder_name(student):
                result.refused.append(
                    (theirs[0].entry.name, f"{student!r} cannot be a student's id")
                )
                continue
            unpacker = Unpacker(course.limits, lambda *why: result.refused.append(why))
            newest_first = sorted(theirs, key=lambda upload: -upload.attachment)
            files = [
                File(u, *found) for u in newest_first for found in unpacker.unpack(u.entry, u.file)
            ]
            if not files:
                result.notes.append((student, "Nothing could be collected. Ask for it again."))
                continue
            choice = choose(files, assignment, exercises_of)
            folder = course.folder("submitted", assignment.name, student)
            result.outcomes[student] = _store(folder, choice, handed_in_at)
            result.notes += [(student, note) for note in choice.notes]
            _enrol(gradebook, student, Person([], key, choice.upload.name), replace=False)
    return result


def _student_ids(
    course: Course,
    assignment: Assignment,
    uploads: list[Upload],
    roster: LmsFile | None,
    result: Collected,
) -> dict[str, str]:
    lms, ids = uploads[0].lms, {upload.key: upload.key for upload in uploads}
    if roster and lms != "folder":
        people = {person.key: person for person in roster.people}
        if roster.lms != lms or not ids.keys() & people.keys():
            raise CourseError(
                f"Nobody in the download is in {roster.path}. "
                "It must come from the same system and "
                "course, and from Moodle for the same assignment. Anonymous ids join no roster."
            )
        result.notes += [(key, f"Not in {roster.path.name}.") for key in ids if key not in people]
        ids |= {key: people[key].email for key in ids if key in people and people[key].email}
    if lms == "moodle":  # Work collected with and without the roster must not become two students.
        for student in course.students("submitted", assignment.name):
            receipt = Receipt.read(course.folder("submitted", assignment.name, student))
            if receipt.lms == lms:
                ids[receipt.key] = student
    return ids


def _is_folder_name(name: str) -> bool:
    return (
        0 < len(name.encode(errors="replace")) <= 128
        and name.isprintable()
        and not set(name) & set("/\\")
        and name[0] != "."
    )


def _can_be_stored(name: str, taken: list[str]) -> bool:
    """No name can be both a file and a folder."""
    clash = any(name.startswith(f"{other}/") or other.startswith(f"{name}/") for other in taken)
    return not clash and len(name) < 500 and all(map(_is_folder_name, name.split("/")))


def _enrol(gradebook: Gradebook, student: str, person: Person, replace: bool = True) -> None:
    row = gradebook.update_or_create_student(student)
    if person.name and (replace or not row.last_name):
        last, _, first = person.name.partition(", ")
        row.last_name, row.first_name, row.email = last, first or None, person.email or row.email
        gradebook.db.commit()


def _store(folder: Path, choice: Choice, handed_in_at: datetime | None) -> str:
    upload, before = choice.upload, Receipt.read(folder)
    present = {
        name: (folder / name).read_bytes()
        for name in list_tree(folder)
        if not (folder / name).is_symlink()
    }
    files: dict[str, bytes] = {}
    for name, content in choice.files.items():
        if _can_be_stored(name, [*present, *files]):
            files[name] = content
        else:
            choice.notes.append(f"{name} cannot be stored under that name, and was left out.")
    differing = {name: content for name, content in files.items() if present.get(name) != content}
    had_notebook = any(name.endswith(".ipynb") for name in present)

    if not choice.has_notebook:
        choice.notes.append(
            f"No notebook, only {', '.join(list(choice.files)[:5])}."
            + " The earlier one was kept." * had_notebook
        )
        if had_notebook:
            return "unchanged"
    elif had_notebook and differing:
        replaced = [file for file in differing.items() if file[0] in present]
        seen_before = bool(replaced) and all(_earlier(folder, *file).exists() for file in replaced)
        if upload.attachment < before.attachment if upload.attachment else seen_before:
            choice.notes.append("This is older than the work already collected, which was kept.")
            return "unchanged"

    # A file that an earlier version passed over does not make the same upload a new one.
    new_work = (
        not had_notebook or differing.keys() & present or upload.attachment > before.attachment
    )
    if differing and new_work and handed_in_at:
        differing.setdefault(TIMESTAMP_FILE, f"{handed_in_at} UTC".encode())
    for name, content in differing.items():
        if name in present:
            write_whole(_earlier(folder, name, present[name]), present[name])
        write_whole(folder / name, content)
    if RECOVERED in present and any(name.endswith(".ipynb") for name in differing):
        write_whole(_earlier(folder, RECOVERED, present[RECOVERED]), present[RECOVERED])
        (folder / RECOVERED).unlink()  # It stood for the upload that this one replaces.
    receipt = Receipt(
        upload.lms, upload.key, upload.path, upload.name, upload.late, upload.attachment
    )
    if receipt != before and (upload.lms != "folder" or before.lms == "folder"):
        write_whole(folder / RECEIPT_FILE, receipt.to_bytes())
    if upload.late:
        choice.notes.append("Canvas marks it as late.")
    if not choice.has_notebook:
        return "without a notebook"
    if differing and had_notebook:
        kept = f"Replaced; the earlier work is in {EARLIER}/ beside it."
        choice.notes.append(
            kept if differing.keys() & present else f"Added {', '.join(list(differing)[:5])}."
        )
        return "replaced"
    return "new" if differing else "unchanged"


def _earlier(folder: Path, name: str, content: bytes) -> Path:
    return folder / EARLIER / hashlib.sha256(content).hexdigest()[:12] / name
