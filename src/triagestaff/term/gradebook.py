"""Write a result into nbgrader's gradebook, keeping the TAs' work."""

from pathlib import Path

from nbgrader.api import Comment, Grade, Gradebook, MissingEntry

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..model.files import write_whole
from ..model.result import Result
from . import own_tables
from .cells import stored_points, stored_sources
from .course import Course
from .given import Given
from .own_tables import GRADED
from .provenance import changed_answers, texts_marked
from .stored import by_cell, stored_for
from .times import EXCHANGE_FILES, timestamp


def require_built(gradebook: Gradebook, assignment: Assignment) -> None:
    """Tests come from source/ and points from the gradebook, so the two must agree."""
    advice = f"Run `course build {assignment.name}` first."
    try:
        notebook = gradebook.find_notebook(assignment.notebook_name, assignment.name)
    except MissingEntry as error:
        raise CourseError(f"{assignment.name} is not in the gradebook yet. {advice}") from error
    if not assignment.has_setup:
        return
    sources, points = stored_sources(gradebook, notebook), stored_points(gradebook, notebook)
    ours = assignment.points
    changed = {name for name in ours | points if ours.get(name) != points.get(name)}
    changed |= {test.id for test in assignment.tests if sources.get(test.id) != test.source}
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
    notebook: str,
) -> None:
    """Put the result for the files in `handed` into the gradebook and autograded/."""
    folder = course.folder("autograded", assignment.name, student)
    before = Result.read(folder)
    if result.unreadable:  # What TAs marked earlier must still be told from what comes next.
        result.answers = before.answers if before else {}
    else:
        _save_marks(gradebook, assignment, student, result, before, handed)
        write_whole(folder / assignment.file_name, notebook)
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
) -> None:
    own_tables.take_write_lock(gradebook)  # so that no TA's mark comes in between
    changed, given = set[str](), Given()
    if stored := stored_for(gradebook, assignment.name, student):
        submission = stored.submission
        changed = changed_answers(result, before, assignment, stored, handed)
        given = Given.read(gradebook, assignment, stored, texts_marked(before, stored))
        given.save(gradebook, stored.id)
    else:
        gradebook.update_or_create_student(student)
        with gradebook.db.no_autoflush:  # or SQLAlchemy warns about nbgrader's half-made rows
            submission = gradebook.add_submission(assignment.name, student)
    submission.timestamp = timestamp(handed) or submission.timestamp
    restored = set()
    for name, grade in by_cell(gradebook, Grade, submission):
        grade.auto_score, answer = result.scores.get(name), assignment.answer_of(name)
        stale = answer in changed or grade.needs_manual_grade
        if stale and (score := given.score(name, result.answers.get(answer))) is not None:
            grade.manual_score, grade.needs_manual_grade = score, False
            restored.add(answer)
        elif grade.manual_score is None:
            grade.needs_manual_grade = grade.auto_score is None
        elif stale:
            grade.needs_manual_grade = True
    for name, comment in by_cell(gradebook, Comment, submission):
        comment.auto_comment = "No response." if name in result.untouched else None
        if name in restored and result.answers[name] in given.comments.get(name, {}):
            comment.manual_comment = given.comments[name][result.answers[name]] or None
    made_from = {"inputs": result.inputs, "files": result.submission, "answers": result.answers}
    own_tables.write(gradebook, GRADED, submission.id, **made_from)
    gradebook.db.commit()
