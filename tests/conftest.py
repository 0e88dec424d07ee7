import os

# Two test workers share the cores. This must be set before NumPy loads.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock
from hypothesis import settings

from scratch_course import REPOSITORY, ScratchCourse

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")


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


@pytest.fixture(scope="session")
def built(shared):
    """The course after `course build`. Tests only read it."""

    def make(folder):
        shutil.copytree(REPOSITORY / "source", folder / "source")
        shutil.copy(REPOSITORY / "nbgrader_config.py", folder)
        course = ScratchCourse.find(folder)
        course.gradebook().close()
        with ThreadPoolExecutor(2) as pool:  # The other worker is waiting for this.
            list(
                pool.map(
                    lambda name: course.run("course", "build", name), course.assignment_names()
                )
            )

    return ScratchCourse.find(shared("built", make))


@pytest.fixture
def course(built, tmp_path):
    """A built course of the test's own, with no students."""
    return built.copy(tmp_path / "course")
