"""Which of a student's files make up the submission."""

import re
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath

from ..engine.choose import Candidate, TraitsOf, choose_notebook, rivals_for
from ..engine.submission import is_notebook
from ..model.assignment import Assignment
from ..term.timestamps import EXCHANGE_FILES
from .entries import is_archive
from .system import Upload

# What Canvas and browsers add to the name of a file that they have seen before.
AGAIN = re.compile(r"(?:-(\d{1,3})| ?\((\d{1,3})\)|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$")


@dataclass(frozen=True)
class UploadedFile:
    upload: Upload
    name: str  # with the archives and folders that it lay in
    content: bytes

    @property
    def base(self) -> str:
        return PurePosixPath(self.name).name


@dataclass
class Choice:
    upload: Upload
    files: dict[str, bytes] = field(default_factory=dict)  # by the name to store them under
    notes: list[str] = field(default_factory=list)
    has_notebook: bool = False


def choose(files: list[UploadedFile], assignment: Assignment, traits_of: TraitsOf) -> Choice:
    notebooks = {
        Candidate(f.name, partial(bytes, f.content), f.upload.attachment): f
        for f in files
        if is_notebook(f.name, partial(bytes, f.content))
    }
    rivals = rivals_for(list(notebooks), assignment)
    taken = {id(notebooks[each]) for found in rivals.values() for each in found}
    others = [file for file in files if id(file) not in taken and _is_work(file)]
    choice = Choice(files[-1].upload, has_notebook=bool(notebooks))
    if not rivals:
        choice.files = {file.base: file.content for file in others}
    chosen = {
        f"{name}.ipynb": notebooks[_best(found, assignment.parts[name], traits_of, choice.notes)]
        for name, found in rivals.items()
    }
    for best in chosen.values():
        choice.upload = best.upload
        choice.files |= _beside(best, others)
    choice.files |= {name: best.content for name, best in chosen.items()}
    return choice


def _is_work(file: UploadedFile) -> bool:
    """Only an instructor's own folder can say when work came in."""
    trusted = file.upload.lms == "folder" and not _was_packed(file.name)
    return trusted or file.base.casefold() not in EXCHANGE_FILES


def _was_packed(name: str) -> bool:
    return any(map(is_archive, name.split("/")[:-1]))


def _best(
    candidates: list[Candidate], part: Assignment, traits_of: TraitsOf, notes: list[str]
) -> Candidate:
    if len(candidates) == 1:
        if _was_packed(candidates[0].name):
            notes.append(f"Took {candidates[0].name}.")
        return candidates[0]
    best = choose_notebook(candidates, part, traits_of)
    dated = len({each.upload for each in candidates}) > 1
    why = "the latest upload with answers" if dated else "it has the most answers"
    losers = (
        c.name + (f" ({c.problem})" if c.problem else "") for c in candidates if c is not best
    )
    notes.append(f"Chose {best.name} ({why}) over {', '.join(losers)}.")
    return best


def _beside(notebook: UploadedFile, others: list[UploadedFile]) -> dict[str, bytes]:
    """The other files, under the names by which the notebook would look for them."""
    home = PurePosixPath(notebook.name).parent

    def place(file: UploadedFile) -> PurePosixPath:
        path = PurePosixPath(file.name)
        archives = [above for above in path.parents if is_archive(above.name)]
        shared = [above for above in (home, *home.parents) if path.is_relative_to(above)]
        return path.relative_to(max([*archives[:1], *shared], key=lambda p: len(p.parts)))

    def age(file: UploadedFile) -> tuple[int, bool, int]:
        again = AGAIN.search(PurePosixPath(file.name).stem)
        number = int(again[1] or again[2] or 0) if again else 0
        return file.upload.attachment, PurePosixPath(file.name).is_relative_to(home), number

    found = {}
    for file in sorted(others, key=age):
        path = place(file)
        found[path.as_posix()] = file.content
        stem = AGAIN.sub("", path.stem)
        # `fold-2.csv` is a name of its own if the notebook speaks of `fold-`.
        meant = path.suffix != ".py" and path.stem[: len(stem) + 1].encode() in notebook.content
        loose = file.upload.lms == "canvas" and path.as_posix() == file.name
        if (
            (loose or path.stem.endswith(")"))
            and stem
            and stem != path.stem
            and not meant
            and _is_work(replace(file, name=stem + path.suffix))
        ):
            found[path.with_name(stem + path.suffix).as_posix()] = file.content
    return found
