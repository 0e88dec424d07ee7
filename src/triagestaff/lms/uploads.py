"""Which of a student's files make up the submission."""

import re
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath

from ..engine.choose import Candidate, choose_notebook, run_by_another
from ..engine.submission import NOTEBOOK_NAME
from ..model.assignment import Assignment
from ..term.times import EXCHANGE_FILES
from .system import Upload

# What Canvas and browsers add to the name of a file that they have seen before.
AGAIN = re.compile(r"(?:-(\d{1,3})| ?\((\d{1,3})\)|-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$")


@dataclass(frozen=True)
class File:
    upload: Upload
    name: str  # with the zips and folders that it lay in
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


def choose(files: list[File], assignment: Assignment, exercises_of: dict[str, list[str]]) -> Choice:
    notebooks = [file for file in files if NOTEBOOK_NAME.search(file.name)]
    helpers = run_by_another({file.name: partial(bytes, file.content) for file in notebooks})
    notebooks = [file for file in notebooks if file.name not in helpers]
    others = [
        f for f in files if (f.name in helpers or not NOTEBOOK_NAME.search(f.name)) and _is_work(f)
    ]
    choice = Choice(files[-1].upload)
    if not notebooks:
        choice.files = {file.base: file.content for file in others}
        return choice

    for name in assignment.notebooks:
        several = len(assignment.notebooks) > 1
        rivals = [f for f in notebooks if not several or re.match(rf"{re.escape(name)}\b", f.base)]
        if rivals:
            best = _best(rivals, assignment, exercises_of, choice.notes)
            choice.upload, choice.has_notebook = best.upload, True
            choice.files |= _beside(best, others) | {f"{name}.ipynb": best.content}
    return choice


def _is_work(file: File) -> bool:
    """Only an instructor's own folder can say when work came in."""
    trusted = file.upload.lms == "folder" and ".zip/" not in file.name.lower()
    return trusted or file.base.casefold() not in EXCHANGE_FILES


def _best(
    rivals: list[File], assignment: Assignment, exercises_of: dict[str, list[str]], notes: list[str]
) -> File:
    if len(rivals) == 1:
        notes += [f"Took {rivals[0].name}."] * (".zip/" in rivals[0].name.lower())
        return rivals[0]
    candidates = [Candidate(f.name, partial(bytes, f.content), f.upload.attachment) for f in rivals]
    best = choose_notebook(candidates, assignment, exercises_of)
    dated = len({each.upload for each in candidates}) > 1
    why = "the latest upload with answers" if dated else "it has the most answers"
    losers = (c.name + f" ({c.problem})" * bool(c.problem) for c in candidates if c is not best)
    notes.append(f"Chose {best.name} ({why}) over {', '.join(losers)}.")
    return next(file for file, each in zip(rivals, candidates, strict=True) if each is best)


def _beside(notebook: File, others: list[File]) -> dict[str, bytes]:
    """The other files, under the names by which the notebook would look for them."""
    home = PurePosixPath(notebook.name).parent

    def place(file: File) -> PurePosixPath:
        path = PurePosixPath(file.name)
        zips = [above for above in path.parents if above.suffix.lower() == ".zip"]
        shared = [above for above in (home, *home.parents) if path.is_relative_to(above)]
        return path.relative_to(max([*zips[:1], *shared], key=lambda p: len(p.parts)))

    def age(file: File) -> tuple[int, bool, int]:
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
