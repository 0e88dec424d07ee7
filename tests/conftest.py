import os

# Two test workers share the cores. This must be set before NumPy loads.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import shutil

import pytest
from filelock import FileLock
from hypothesis import settings

import triagestaff.startup  # noqa: F401
from scratch_course import REPOSITORY, TINY_SOURCE, ScratchCourse
from triagestaff.commands.new import new_course
from triagestaff.engine.launch import launching

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def warm_grader():
    """All the grading in a worker's own process shares one fork server."""
    with launching():
        yield


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """`shared(name, make)` gives a folder that `make` fills once for all the workers."""
    top = tmp_path_factory.getbasetemp()
    top = top.parent if "PYTEST_XDIST_WORKER" in os.environ else top

    def once(name, make):
        with FileLock(top / f"{name}.lock"):
            if not (top / f"{name}.done").exists():
                shutil.rmtree(top / name, ignore_errors=True)
                make(top / name)
                (top / f"{name}.done").touch()
        return top / name

    return once


def build(folder, *sources):
    for source in sources:
        shutil.copytree(source, folder / "source" / source.name)
    shutil.copy(REPOSITORY / "nbgrader_config.py", folder)
    ScratchCourse.find(folder).call("build")


@pytest.fixture(scope="session")
def built(shared):
    """The tiny course after `course build`. Tests only read it."""
    sources = TINY_SOURCE.glob("[!.]*/")
    return ScratchCourse.find(shared("built", lambda folder: build(folder, *sources)))


@pytest.fixture
def course(built, tmp_path):
    """A built tiny course of the test's own, with no students."""
    return built.copy(tmp_path / "course")


@pytest.fixture(scope="session")
def built_lesson(shared):
    """`built_lesson(name)` is a course of that one real lesson, built when first asked for."""

    def find(name):
        source = REPOSITORY / "source" / name
        return ScratchCourse.find(shared(f"built-{name}", lambda folder: build(folder, source)))

    return find


@pytest.fixture
def weather(shared, tmp_path):
    """A course on another subject, with no students, in a path that looks like a pattern."""
    made = shared("weather", lambda folder: new_course(folder, say=lambda _: None, blank=True))
    return ScratchCourse.find(made).copy(tmp_path / "term [2]")
