"""Canvas, after its content_zipper.rb, gradebook_importer.rb and abstract_assignment.rb."""

import io
import re
import tarfile
from collections.abc import Iterator
from dataclasses import replace

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..model.files import write_zip
from ..pages.feedback import Feedback
from ..pages.feedback_notebook import feedback_notebook
from ..term.rules.mark import Mark
from .entries import Entry, is_archive
from .spreadsheet import as_text
from .system import (
    Class,
    Column,
    FeedbackOf,
    Named,
    System,
    Unclear,
    Upload,
    UploadRow,
    pages,
    titled_column,
)
from .tables import LmsFile, Person, as_id, at, plain, table_bytes, words

UPLOAD = r"_(?:(?P<attachment>\d+)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
AFTER_NAME = re.compile(r"(?P<late>LATE_)?(?P<key>\d+)" + UPLOAD)
ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<key>[A-Za-z0-9]+)" + UPLOAD)
COLUMN = re.compile(r"(.+)\((?P<id>\d+)\)")
IDENTIFYING = ["SIS User ID", "SIS Login ID", "Integration ID", "Root Account"]


class Canvas(System):
    name, excused = "canvas", "EX"
    advice = (
        "Import {marks} in Grades, and give {feedback} to the assignment's Re-Upload Submissions."
    )

    def uploads(self, entries: Named, assignment: Assignment, known: Class) -> list[Upload]:
        options = [each for entry, path in entries if (each := _readings(entry, path))]
        anonymous = [
            _upload(entry, path, found, "", "anon-")  # so that it is never taken for a user id
            for entry, path in entries
            if (found := ANONYMOUS.fullmatch(path))
        ]
        # One student may be called Anon. And `hw_2026_10_ann.ipynb` only looks like Canvas.
        if {each[0].path for each in options} <= {upload.path for upload in anonymous}:
            options = [[upload] for upload in anonymous]
        numbered = [
            tuple((u.key, u.attachment) for u in each) for each in options if each[0].attachment
        ]
        if 2 * len(options) < len(entries) or (
            numbered and 2 * len(set(numbered)) <= len(numbered)
        ):
            return []
        sizes = {(len(u.key), len(str(u.attachment))) for u, *others in options if not others}
        return [_likeliest(each, known, sizes) for each in options]

    def owner(self, upload: Upload, known: Class) -> Person | str | None:
        person = known.people.get(upload.key)
        if group := known.group_called(upload.name, upload.key):
            if upload.key not in known.groups[group] and not (
                person and _is_called(person, upload.name)
            ):
                mend = f"If it is that group's work, add --match '{upload.key}={group}'"
                raise Unclear(f"user {upload.key} is not in the group {group}. {mend}")
            if upload.key in known.groups[group]:
                return group
        if person and not _is_called(person, upload.name):
            raise Unclear(
                f"it is named {upload.name!r}, but user {upload.key} is {person.name}. For group "
                "work give --groups. If it is that student's own work, add --match "
                f"{upload.key}={upload.key}"
            )
        return person

    def read(self, file: LmsFile) -> bool:
        key, name = file.column("ID"), file.column("Student", "LastName")
        titled = any(COLUMN.fullmatch(title.strip()) for title in file.header)
        if key is None or (name is None and not titled) or sum(map(bool, file.header)) < 3:
            return False
        first, ids = file.column("FirstName"), [file.column(title) for title in IDENTIFYING[1::-1]]
        for row in file.body:
            if user := as_id(at(row, key)):
                called = ", ".join(filter(None, [at(row, name or 0), at(row, first)]))
                logins = tuple(filter(None, (at(row, column).lower() for column in ids)))
                file.people.append(Person(row, user, called, logins=logins))
            elif re.match(r"\d", at(row, key)):
                raise CourseError(
                    f"{file.path}: {at(row, key)!r} is not a Canvas user id. Export the file again."
                )
        return True

    def find(self, file: LmsFile, marks: list[Mark]) -> list[Mark | None]:
        # A login that is all digits may equal a different student's user id.
        return [
            None if mark and mark.receipt.lms == self.name and person.key not in mark.ids else mark
            for person, mark in zip(file.people, super().find(file, marks), strict=True)
        ]

    def column(self, file: LmsFile, assignment: str, others: list[str], title: str) -> Column:
        index, key = titled_column(file, COLUMN, assignment, others, title)[0], file.column("ID")
        return Column(
            index,
            [at(r, index) for r in file.body if not at(r, key) and re.match(r"\d", at(r, index))],
        )

    def why_left(self, file: LmsFile, person: Person, old: str) -> str:
        return {"EX": "excused", "N/A": "not assigned it"}.get(old.upper(), "")

    def marks_file(
        self, file: LmsFile, column: Column, rows: list[UploadRow], feedback: FeedbackOf
    ) -> bytes:
        # Canvas goes by these titles' places. The other ids are not needed beside its own.
        lines = [["Student", "ID", "Section", file.header[column.index].strip()]]
        lines += [["    Points Possible", "", "", most] for most in column.maxima[:1]]
        lines += [
            [
                as_text(r.person.name),
                r.person.key,
                as_text(file.cell(r.person.cells, "Section")),
                r.text,
            ]
            for r in rows
        ]
        return table_bytes(lines, ";" if file.separator == ";" else ",")

    def feedback(self, mark: Mark, feedbacks: dict[str, Feedback]) -> Iterator[tuple[str, bytes]]:
        """It arrives under the name that the student handed in, so it must be of that kind."""
        if is_archive(entry := mark.receipt.entry):
            content = _packed_as(entry.lower(), pages("", feedbacks))
        else:
            content = feedback_notebook(list(feedbacks.values())).encode()
        # Canvas takes the first two numbers for the ids, and skips a last part "link…".
        name = mark.receipt.name
        entry = re.sub(r"(?<![^_])(\d+)(?![^_])", r"group\1", name) + entry.removeprefix(name)
        start, _, last = entry.rpartition("_")
        yield f"{start}_{'feedback-' if last.startswith('link') else ''}{last}", content


def _packed_as(name: str, files: Iterator[tuple[str, bytes]]) -> bytes:
    packed, ending = io.BytesIO(), name.rpartition(".")[2]
    if ending == "zip":
        write_zip(packed, files)
        return packed.getvalue()
    mode = "w:" + {"tar": "", "tgz": "gz", "tbz2": "bz2", "txz": "xz"}.get(ending, ending)
    with tarfile.open(fileobj=packed, mode=mode) as archive:  # type: ignore[call-overload]
        for file, content in files:
            info = tarfile.TarInfo(file)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return packed.getvalue()


def _upload(entry: Entry, path: str, found: re.Match[str], name: str, prefix: str = "") -> Upload:
    file, attachment = found["file"] or found["typed"], int((found["attachment"] or "0")[:18])
    return Upload(
        entry, "canvas", prefix + found["key"], file, path, name, bool(found["late"]), attachment
    )


def _readings(entry: Entry, path: str) -> list[Upload]:
    """A group's name may end in a number, and a file's may start with one."""
    starts = [0, *(found.end() for found in re.finditer("_", path.partition("/")[0]))][:30]
    found = [
        _upload(entry, path, m, path[:s].removesuffix("_"))
        for s in starts
        if (m := AFTER_NAME.fullmatch(path, s))
    ]
    return (
        [each for each in found if each.late][:1]
        or [each for each in found if each.name and each.key[0] != "0"]
        or found[:1]
    )


def _likeliest(options: list[Upload], known: Class, sizes: set[tuple[int, int]]) -> Upload:
    """With no key if it cannot be told. `sizes` are the lengths of the other entries' numbers."""

    def agrees(upload: Upload) -> bool:
        person, group = known.people.get(upload.key), known.group_called(upload.name, upload.key)
        return upload.key in known.groups.get(group, []) or bool(
            person and _is_called(person, upload.name)
        )

    for fits in (
        agrees,
        lambda upload: upload.key in known.matches,
        lambda upload: upload.key in known.people,
        lambda upload: (len(upload.key), len(str(upload.attachment))) in sizes,
    ):
        if len(options) > 1 and (fitting := [each for each in options if fits(each)]):
            options = fitting
    return options[0] if len(options) == 1 else replace(options[0], key="")


def _is_called(person: Person, name: str) -> bool:
    """Canvas runs the words of a name together, and some versions drop letters with accents."""
    own, given = words(person.name), plain(name)
    spellings = plain(person.name), "".join(re.findall("[a-z0-9]", person.name.lower()))
    return (
        not own
        or all(word in given for word in own)
        or (not given.isdecimal() and any(given in each for each in spellings))
    )
