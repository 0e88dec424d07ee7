"""Write a result into nbgrader's gradebook, keeping the TAs' work."""

from collections.abc import Mapping
from pathlib import Path

from nbgrader.api import Comment, Grade, Gradebook, MissingEntry, Notebook

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..model.files import write_whole
from ..model.result import Result
from . import own_tables
from .cells import stored_points, stored_sources
from .course import Course
from .given import Given
from .own_tables import GRADED
from .provenance import changed_answers, texts_in_graded, texts_marked
from .stored import by_cell, stored_for
from .times import EXCHANGE_FILES, timestamp


def require_built(gradebook: Gradebook, assignment: Assignment) -> None:
    """Tests come from source/ and points from the gradebook, so the two must agree."""
    advice = f"Run `course build {assignment.name}` first."
    changed = set()
    for name, part in assignment.parts.items():
        try:
            notebook = gradebook.find_notebook(name, assignment.name)
        except MissingEntry as error:
            raise CourseError(
                f"{assignment.name}'s {name}.ipynb is not in the gradebook yet. {advice}"
            ) from error
        sources, points = stored_sources(gradebook, notebook), stored_points(gradebook, notebook)
        changed |= {
            cell for cell in part.points | points if part.points.get(cell) != points.get(cell)
        }
        changed |= {test.id for test in part.tests if sources.get(test.id) != test.source}
    built = gradebook.db.query(Notebook.name).filter(Notebook.assignment.has(name=assignment.name))
    changed |= {f"{name}.ipynb" for (name,) in built if name not in assignment.parts}
    if changed:
        names = ", ".join(sorted(changed))
        raise CourseError(f"source/ and the gradebook disagree about {names}. {advice}")


def stored_scores(gradebook: Gradebook, assignment: str, student: str) -> dict[str, float | None]:
    stored = stored_for(gradebook, assignment, student)
    return stored.scores if stored else {}


def make_current(
    course: Course,
    gradebook: Gradebook,
    assignment: Assignment,
    student: str,
    result: Result,
    handed: Path,
    notebooks: Mapping[str, str],
) -> None:
    """Put the result for the files in `handed` into the gradebook and autograded/."""
    folder = course.folder("autograded", assignment.name, student)
    before = Result.read(folder)
    if result.unreadable:  # What TAs marked earlier must still be told from what comes next.
        result.answers = before.answers if before else {}
    else:
        _save_marks(gradebook, assignment, student, result, before, handed, folder)
        for name, text in notebooks.items():
            write_whole(folder / f"{name}.ipynb", text)
        for path in [path for path in folder.glob("*.ipynb") if path.stem not in notebooks]:
            path.unlink()  # of a notebook that the assignment no longer has
        for name in EXCHANGE_FILES:
            if (handed / name).is_file() and not (handed / name).is_symlink():
                write_whole(folder / name, (handed / name).read_bytes())
            else:
                (folder / name).unlink(missing_ok=True)
    result.write(folder)  # Last: if we are killed before this, the student is graded again.


def _save_marks(
    gradebook: Gradebook,
    assignment: Assignment,
    student: str,
    result: Result,
    before: Result | None,
    handed: Path,
    graded: Path,
) -> None:
    own_tables.take_write_lock(gradebook)  # so that no TA's mark comes in between
    changed, given = set[str](), Given()
    if stored := stored_for(gradebook, assignment.name, student):
        submission = stored.submission
        texts = texts_marked(before, stored) or texts_in_graded(graded, assignment, before)
        changed = changed_answers(result, before, assignment, stored, handed, texts)
        given = Given.read(gradebook, assignment, stored, texts)
        given.save(gradebook, stored.id)
    else:
        gradebook.update_or_create_student(student)
        with gradebook.db.no_autoflush:  # or SQLAlchemy warns about nbgrader's half-made rows
            submission = gradebook.add_submission(assignment.name, student)
    submission.timestamp = timestamp(handed) or submission.timestamp
    restored, rows = set(), [notebook.id for notebook in submission.notebooks]
    for name, grade in by_cell(gradebook, Grade, assignment.name, rows).items():
        grade.auto_score, answer = result.scores.get(name), assignment.answer_of(name)
        stale = answer in changed or grade.needs_manual_grade
        if stale and (score := given.score(name, result.answers.get(answer))) is not None:
            grade.manual_score, grade.needs_manual_grade = score, False
            restored.add(answer)
        elif grade.manual_score is None:
            grade.needs_manual_grade = grade.auto_score is None
        elif stale:
            grade.needs_manual_grade = True
    for name, comment in by_cell(gradebook, Comment, assignment.name, rows).items():
        comment.auto_comment = "No response." if name in result.untouched else None
        if name in restored and result.answers[name] in given.comments.get(name, {}):
            comment.manual_comment = given.comments[name][result.answers[name]] or None
    made_from = {"inputs": result.inputs, "files": result.submission, "answers": result.answers}
    own_tables.write(gradebook, GRADED, submission.id, **made_from)
    gradebook.db.commit()
