import pytest

from scratch_course import ScratchCourse
from triagestaff.commands.new import new_course


@pytest.fixture
def weather(shared, tmp_path):
    """A course on another subject, with no students, in a path that looks like a pattern."""
    made = shared("weather", lambda folder: new_course(folder, say=lambda _: None, blank=True))
    return ScratchCourse.find(made).copy(tmp_path / "term [2]")
