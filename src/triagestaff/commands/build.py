"""`course build`: generate beside the old files, and swap only when all of it has worked."""

import re
import shutil
import tempfile
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.converters import GenerateAssignment, GenerateSolution

from labcheck.lesson import OUTLINE_FILE

from ..engine.proof import ReferenceFails, reference_failure
from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..model.files import read_tree, replace_folder, replacing, write_whole, write_zip
from ..model.old_names import require_new_names
from ..model.settings import configured
from ..model.template import CONFIG_FILE
from ..plugins.bundle import BundleLab
from ..plugins.save_cells import SaveChangedCells
from ..term.build_notes import sync_for_build
from ..term.course import HANDOUTS, Course
from ..term.nbgrader_cells import bring_notebooks_in_line
from ..term.publishing import require_public
from ..term.term import Term
from .one_file import as_one_file


def build(course: Course, assignment: Assignment, say: Callable[[str], None] = print) -> list[Path]:
    """Returns the files to hand out, any one of which will do."""
    name = assignment.name
    require_new_names((course.root / CONFIG_FILE).read_bytes())
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment(name)  # generate_solution insists on it
    with course.lock(name, say):
        solutions, releases = (course.staging(name) / part for part in ("solutions", "release"))
        _solve(course, assignment, solutions)
        with course.gradebook() as gradebook:
            for note in sync_for_build(Term(course, gradebook, assignment), name):
                say(note)
            bring_notebooks_in_line(gradebook, assignment)
        places = {"source_directory": _copied(course, assignment), "release_directory": releases}
        for note in _with_our_steps(course).convert(GenerateAssignment, name, **places):
            say(note)
        # Once more as it now is, since an instructor's own hook or preprocessor may add to it.
        require_public(course, assignment, read_tree(releases / name, hidden=True))
        replace_folder(solutions / name, course.folder("solution", name))
        replace_folder(releases / name, course.folder("release", name))
        try:
            course.prove(course.assignment(name))  # afresh, with any tests that the build has made
        except ReferenceFails as failure:
            say(f"{name} cannot be graded here as it is. Its reference solution {failure}")
        except CourseError as error:
            say(str(error))
        return prepare_handout(course, name)


def _copied(course: Course, assignment: Assignment, without: Collection[str] = ()) -> Path:
    """A folder to stand for source/. Whatever the solutions write there must not be released."""
    folder = Path(tempfile.mkdtemp(dir=course.staging(assignment.name)))
    copy = shutil.copytree(
        assignment.folder, folder / assignment.name, ignore_dangling_symlinks=True
    )
    for name in without:
        (copy / name).unlink()
    return folder


def _solve(course: Course, assignment: Assignment, solutions: Path) -> None:
    config: Any = course.config.copy()
    if assignment.language == "Python":  # Grading uses this Python, whatever kernel it names.
        config.Execute.kernel_name = "python3"
    course = replace(course, config=config)

    def run(into: Path, without: Collection[str] = ()) -> list[str]:
        """Returns the released files that it wrote, just as they are in source/."""
        into.mkdir(parents=True)
        source = _copied(course, assignment, without)
        places = {"source_directory": source, "solution_directory": into}
        course.convert(GenerateSolution, assignment.name, **places)
        _require_clean_run(assignment, into / assignment.name)
        return [
            name
            for name in assignment.released_files
            if (new := source / assignment.name / name).is_file()
            and new.stat().st_mtime != (old := assignment.folder / name).stat().st_mtime
            and new.read_bytes() == old.read_bytes()
        ]

    written = run(solutions)
    try:
        made = written and run(solutions.with_name("without"), written)
    except CourseError:  # It needs them, and only saves them again.
        return
    if made:
        raise CourseError(
            f"Students would get {', '.join(made)}, which running the solutions makes. Delete that "
            f"from source/{assignment.name}/."
        )


def _with_our_steps(course: Course) -> Course:
    """A course that was made for nbgrader alone does not name them."""
    config: Any = course.config.copy()
    usual = GenerateAssignment.class_traits()["preprocessors"].default()
    steps = configured(config, "GenerateAssignment", "preprocessors", usual)
    if not any("triagestaff" in str(step) for step in steps):
        ours = (SaveChangedCells if re.search(r"\bSaveCells\b", str(s)) else s for s in steps)
        config.GenerateAssignment.preprocessors = [BundleLab, *ours]
    return replace(course, config=config)


def _require_clean_run(assignment: Assignment, solution: Path) -> None:
    """In a real kernel, as a student's notebook and the Validate button will run it."""
    for name, part in assignment.parts.items():
        solved = nbformat.read(solution / f"{name}.ipynb", as_version=4)
        if failure := reference_failure(part, solved, every_cell=True):
            place, _, cause = failure.partition(".\n")
            raise CourseError(
                f"{assignment.name}: the reference solution {place}, so nothing was changed.\n"
                + cause
            )


def prepare_handout(course: Course, name: str) -> list[Path]:
    """Pack the release as a zip and as one notebook, and make the folder of nbgrader's exchange."""
    (course.root / "exchange").mkdir(exist_ok=True)
    files = read_tree(course.folder("release", name), hidden=True)
    handouts = [Path(HANDOUTS, f"{name}.zip")]
    with replacing(course.root / handouts[0]) as partial:
        write_zip(partial, ((f"{name}/{path}", content) for path, content in files.items()))
    if OUTLINE_FILE in files:
        handouts.append(Path(HANDOUTS, f"{name}.ipynb"))
        write_whole(course.root / handouts[1], as_one_file(files))
    return handouts
