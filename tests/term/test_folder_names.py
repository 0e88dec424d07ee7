"""A course works in a folder of any name, and keeps its gradebook there."""

import re
import shutil

import pytest

from scratch_course import ScratchCourse, records
from term_course import OTHER, collect, exported, work


def with_earlier_settings(course):
    path = course.root / "nbgrader_config.py"
    path.write_text(re.sub(r'if "\?" in str.*\n.*\n', "", path.read_text()))


@pytest.mark.parametrize("name", ["What is ML? 2027", "100%25 #1 & 'é'; a=b", "[2]*"])
def test_nothing_is_written_outside_it(built, tmp_path, name):
    course = built.copy(tmp_path / name)
    collect(course, {"ann.ipynb": work(course, name=OTHER)}, name=OTHER)
    course.call("build", OTHER), course.call("grade", OTHER)
    assert exported(course, OTHER) == {"ann": 1}
    course.run("nbgrader", "export")
    assert "1" in [
        row["score"] for row in records(course.root / "grades.csv", "assignment").values()
    ]
    assert list(tmp_path.iterdir()) == [course.root]


def test_a_gradebook_that_was_written_outside_it_is_brought_in(course, tmp_path):
    course.hand_in(OTHER, "ann", course.solved(OTHER))
    course.call("grade", OTHER)
    with_earlier_settings(course)
    root = course.root.rename(tmp_path / "ML? 2027")
    (root / "gradebook.db").rename(tmp_path / "ML")
    assert exported(course := ScratchCourse.find(root), OTHER) == {"ann": 1}

    shutil.copy(root / "gradebook.db", tmp_path / "ML")  # as nbgrader's own commands still would
    assert "newer than" in course.call("status", ok=False)
