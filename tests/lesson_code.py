"""The real lessons, for the tests that are about them."""

import contextlib

import pytest

from scratch_course import ASSIGNMENTS, REPOSITORY
from triagestaff.engine.grade import grade_answers
from triagestaff.engine.job import Options
from triagestaff.model.variants import read_variants

# The quickest lesson. `make test` takes it all the way, and `make sweeps` the others.
END_TO_END = "06-handoffs"


def heavy(name):
    """The marks of slow work on one lesson. It stays with the worker that built that lesson."""
    return [pytest.mark.xdist_group(name), *[pytest.mark.sweep] * (name != END_TO_END)]


def swept(names=ASSIGNMENTS):
    return [pytest.param(name, marks=heavy(name)) for name in names]


def right_answers(name):
    return read_variants(REPOSITORY / "tests" / "right_answers" / f"{name}.py")


def namespace(name, **answers):
    """The notebook's names after its setup and answer cells, with some answers replaced."""
    assignment, names = ASSIGNMENTS[name], {"__name__": "__main__"}
    with contextlib.chdir(assignment.folder):
        for source in [assignment.setup, *(assignment.references | answers).values()]:
            exec(source, names)
    return names


def graded_on(name, exercise, **answers):
    """The result of one exercise's tests, with some reference answers replaced."""
    assignment = ASSIGNMENTS[name]
    result = grade_answers(
        assignment, assignment.references | answers, Options(only=exercise, slips=False)
    )
    assert not result.unreadable, result.unreadable
    return result
