"""Time `course status` for 300 students and ten assignments, against nbgrader's own start-up."""

import json
import shutil
import statistics
import tempfile
from pathlib import Path

from grading import timed
from triagestaff.commands.new import new_course
from triagestaff.commands.simulated import filled_in, hand_in, simulate
from triagestaff.model.result import Result
from triagestaff.term.course import Course
from triagestaff.term.exported import Sent
from triagestaff.term.gradebook import make_current
from triagestaff.term.term import marks_of

STUDENTS, RUNS = 300, 5
POLICY = 'timezone = "UTC"\n[late]\npercent_per_day = 10\nfree_days = 2\n'


def fill(course: Course, name: str) -> None:
    """Two students are graded, one of them late. The rest are copies, marked and exported."""
    assignment = course.assignment(name)
    notebook = filled_in(course, assignment, simulate(assignment, 0.8, name).answers(assignment))
    solved = (course.folder("solution", name) / assignment.file_name).read_bytes()
    notebook.metadata["as_large_as_with_pictures"] = json.loads(solved)["cells"]
    for student, day in {"s0": 2, "s1": 1}.items():
        hand_in(course, assignment, student, notebook)
        (course.folder("submitted", name, student) / "timestamp.txt").write_text(
            f"2020-01-0{day} 12:00:00 UTC"
        )
    timed(["course", "grade", name], course.root)
    with course.gradebook() as gradebook:
        for number in range(2, STUDENTS):
            student, like = f"s{number}", "s1" if number % 10 else "s0"
            handed = course.folder("submitted", name, student)
            shutil.copytree(course.folder("submitted", name, like), handed)
            result = Result.read(course.folder("autograded", name, like))
            make_current(course, gradebook, assignment, student, result, handed, "{}")
        gradebook.db.connection().exec_driver_sql(
            "UPDATE grade SET manual_score = 1, needs_manual_grade = 0 WHERE needs_manual_grade"
        )
        marks = marks_of(course, gradebook, assignment)
        assert all(mark.score is not None for mark in marks)
        Sent(gradebook, name, "lms").note(marks)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        course = new_course(Path(folder), say=lambda _: None)
        names = course.assignment_names()
        due = "".join(f"[assignments.{name}]\ndue = 2020-01-01\n" for name in names)
        (course.root / "course.toml").write_text(POLICY + due)
        for name in names:
            fill(course, name)
        commands = ["course", "status"], ["nbgrader", "--version"]
        times = [[timed(command, course.root)[0] for command in commands] for _ in range(RUNS)]
        ours, theirs = map(statistics.median, zip(*times, strict=True))
        print(f"course status: {ours:.2f} s, or {ours / theirs:.2f} of nbgrader --version")


if __name__ == "__main__":
    main()
