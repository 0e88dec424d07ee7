"""The real lessons, for the tests that are about them."""

import contextlib
import sys

import pytest

from scratch_course import ASSIGNMENTS, REPOSITORY
from triagestaff.engine.grade import grade_answers
from triagestaff.engine.job import Options
from triagestaff.model.variants import as_answer, read_variants, simulated_answers

# The quickest lesson. `make test` takes it all the way, and `make sweeps` the others.
END_TO_END = "06-handoffs"
# Of the twelve cohorts on which claims are tested. The first is the course's own.
SEEDS = [42, *range(11)]
# A lesson's own modules, for its cells that run in this process.
sys.path += [str(assignment.folder) for assignment in ASSIGNMENTS.values()]


def heavy(name):
    """The marks of slow work on one lesson. It stays with the worker that built that lesson."""
    group = pytest.mark.xdist_group(name)
    return [group] if name == END_TO_END else [group, pytest.mark.sweep]


def swept(names=ASSIGNMENTS):
    return [pytest.param(name, marks=heavy(name)) for name in names]


def checked_exercises(assignment):
    """Its exercises, without those that only a TA looks at."""
    return {name: each for name, each in assignment.exercises.items() if each.tests}


def checked_references(assignment):
    return {name: each.reference for name, each in checked_exercises(assignment).items()}


def open_ended(assignment):
    """The exercises that earn points by a score, and so have no one right result."""
    return {each.exercise for each in simulated_answers(assignment)}


def right_answers(name):
    found = read_variants(REPOSITORY / "tests" / "triagelab" / "right_answers" / f"{name}.py")
    return [as_answer(each, ASSIGNMENTS[name]) for each in found]


def namespace(name, **answers):
    """The notebook's names after its setup and answer cells, with some answers replaced."""
    assignment, names = ASSIGNMENTS[name], {"__name__": "__main__"}
    with contextlib.chdir(assignment.folder):
        for source in [assignment.setup, *(checked_references(assignment) | answers).values()]:
            exec(source, names)
    return names


def patients_from(seed):
    return namespace("01-patients")["generate_patients"](4000, seed)


def split_from(seed):
    """`X_train, X_test, y_train, y_test` of that seed's cohort, as 01-patients makes them."""
    return namespace("01-patients")["split_patients"](patients_from(seed), 42)


def graded_on(name, exercise, **answers):
    """The result of one exercise's tests, with some reference answers replaced."""
    assignment = ASSIGNMENTS[name]
    result = grade_answers(
        assignment, assignment.references | answers, Options(only=exercise, slips=False)
    )
    assert not result.unreadable, result.unreadable
    return result
