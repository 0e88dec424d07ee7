"""What students are told of the attempts in a file of tests/labcheck/attempts/.

python tests/support/explanations.py tests/labcheck/attempts/third.json
"""

import contextlib
import io
import json
import linecache
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from labcheck import CheckFailed, lesson
from labcheck.failures.plain_words import MEANINGS
from lesson_code import checked_references
from scratch_course import ASSIGNMENTS, REPOSITORY
from triagestaff.engine.grade import grade_answers
from triagestaff.engine.job import Options
from triagestaff.engine.launch import launching
from triagestaff.term.course import Course

ATTEMPTS = Path(__file__).parents[1] / "labcheck" / "attempts"
# These say where to look next, and name no cause.
NO_CAUSE = ("For a hint", "This call tries")


@dataclass
class Told:
    text: str
    has_cause: bool


def load(name):
    return json.loads((ATTEMPTS / f"{name}.json").read_bytes())


@contextlib.contextmanager
def notebook(name, **answers):
    """The names of a student's notebook, opened in its release, once its answers have run."""
    assignment, names, before = ASSIGNMENTS[name], {"__name__": "__main__"}, vars(lesson.current)
    lesson.current.__dict__ = vars(lesson.Lesson())
    try:
        with contextlib.chdir(REPOSITORY / "release" / name):
            exec(assignment.setup, names)
            for cell, source in (checked_references(assignment) | answers).items():
                file = f"<cell {cell}>"  # As in IPython, a cell's code can be read back.
                linecache.cache[file] = len(source), None, source.splitlines(True), file
                exec(compile(source, file, "exec"), names)
            yield names
    finally:
        lesson.current.__dict__ = before


def in_the_notebook(name, exercise, **answers):
    """What the exercise's examples say, or None if they pass."""
    with notebook(name, **answers) as names, contextlib.redirect_stdout(io.StringIO()):
        try:
            for test in ASSIGNMENTS[name].exercises[exercise].tests:
                exec(test.visible.source, names)
        except CheckFailed as failed:
            return _told(failed.observed, failed.why, failed.outcomes)


def in_feedback(catalogue, exercise, **answers):
    """What feedback says first of the exercise, or None if it earns full marks."""
    assignment = catalogue.assignment
    options = Options(known=catalogue.by_exercise(), only=exercise)
    result = grade_answers(assignment, assignment.references | answers, options)
    catalogue.explain(result)
    if found := result.exercises.get(exercise):
        test, message = next(iter(found.messages.items()))
        why = "\n".join([*found.mistakes.values(), found.explanation(test)]).strip()
        return _told(message, why, found.outcomes[test])


def _told(observed, why, outcomes):
    first = next((outcome for outcome in outcomes if outcome != "right"), "")
    kind = first.split(" ", 2)[2:] if first.startswith("raised") else []
    in_words = kind and (kind[0] in (*MEANINGS, "ambiguous") or kind[0].startswith(("no ", "=")))
    named = in_words or first == "borrowed"
    cause = named or any(not line.startswith(NO_CAUSE) for line in why.splitlines())
    return Told("\n  ".join([observed, *why.splitlines()]), bool(cause))


@cache
def _catalogue(name):
    course = Course.find(REPOSITORY)
    return course.catalogue(course.assignment(name))


def main(path):
    failures = []
    for attempt in json.loads(Path(path).read_bytes()):
        name, exercise = attempt["assignment"], attempt["function"]
        answer = {exercise: attempt["code"]}
        place, told = "notebook", in_the_notebook(name, exercise, **answer)
        if not told:
            place, told = "feedback", in_feedback(_catalogue(name), exercise, **answer)
        if attempt["kind"] == "right" and not told:
            continue
        if told:
            failures.append(told)
        print(f"=== {attempt['id']}: {attempt['cause'] or 'A right answer.'}")
        print(attempt["code"].strip())
        print(f"--- {place}\n{told.text}\n" if told else "--- earns full marks\n")
    print(f"{sum(told.has_cause for told in failures)} of {len(failures)} failures get a cause.")


if __name__ == "__main__":
    with launching():
        main(sys.argv[1])
