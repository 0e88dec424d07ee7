"""`course build`: generate beside the old files, and swap only when all of it has worked."""

from collections.abc import Callable
from pathlib import Path

import nbformat
from nbgrader.converters import GenerateAssignment, GenerateSolution
from nbgrader.utils import has_failed

from labcheck.lesson import OUTLINE_FILE

from ..model.assignment import Assignment
from ..model.cells import cell_id, is_test
from ..model.errors import CourseError
from ..model.files import read_tree, replace_folder, replacing, write_whole, write_zip
from ..term.course import Course
from .one_file import as_one_file


def build(course: Course, assignment: Assignment, say: Callable[[str], None] = print) -> Path:
    """Returns the zip to hand out."""
    name = assignment.name
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment(name)  # generate_solution insists on it
    with course.lock(name, say):
        solutions, releases = (course.staging(name) / part for part in ("solutions", "release"))
        solutions.mkdir(parents=True)
        course.convert(GenerateSolution, name, solution_directory=str(solutions))
        _require_clean_run(assignment, solutions / name)
        for note in course.convert(GenerateAssignment, name, release_directory=str(releases)):
            say(note)
        replace_folder(solutions / name, course.folder("solution", name))
        replace_folder(releases / name, course.folder("release", name))
        return prepare_handout(course, name)


def _require_clean_run(assignment: Assignment, solution: Path) -> None:
    """In a real kernel, as a student's notebook and the Validate button will run it."""
    for path in sorted(solution.glob("*.ipynb")):
        for cell in nbformat.read(path, as_version=4).cells:
            errors = [out for out in cell.get("outputs", []) if out.output_type == "error"]
            if errors or (is_test(cell) and has_failed(cell)):
                warned = "".join(out.text for out in cell.outputs if out.get("name") == "stderr")
                cause = f"A test must not write to stderr: {warned[:500]}"
                cause = f"{errors[0].ename}: {errors[0].evalue}" if errors else cause
                raise CourseError(
                    f"{assignment.name}: the reference solution fails in cell "
                    f"{cell_id(cell) or cell.source[:40]!r}, so nothing was changed.\n{cause}"
                )


def prepare_handout(course: Course, name: str) -> Path:
    """Pack the release as a zip and as one notebook, and make the folder of nbgrader's exchange."""
    (course.root / "exchange").mkdir(exist_ok=True)
    files = read_tree(course.folder("release", name))
    handout = Path("handouts", f"{name}.zip")
    with replacing(course.root / handout) as partial:
        write_zip(partial, ((f"{name}/{path}", content) for path, content in files.items()))
    if OUTLINE_FILE in files:
        write_whole(course.root / "handouts" / f"{name}.ipynb", as_one_file(files))
    return handout
