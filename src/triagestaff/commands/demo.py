"""`course demo`: a teaching week for a simulated class, through the real commands."""

import random
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Collection
from datetime import date, timedelta
from pathlib import Path

import nbformat

from ..lms.spreadsheet import as_csv
from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..model.files import write_whole, write_zip
from ..pages.marking.marking_data import Marking
from ..term.course import Course
from ..term.policy import POLICY_FILE
from .new import new_course
from .simulated import SimulatedAnswers, filled_in, simulate, write_samples

CLASS_SIZE = 8
FIRST_ID = 1001
PLAIN = "plain-example"  # an ordinary nbgrader assignment, which every demo has


def run_week(folder: Path, only: Collection[str]) -> None:
    print(f"Making a scratch course in {folder}", flush=True)
    course = new_course(folder, only, say=lambda _: None)
    shutil.copytree(folder / "docs" / PLAIN, course.folder("source", PLAIN))
    _run(course, "course", "build", PLAIN)
    write_samples(course)
    assignments = [course.assignment(name) for name in course.assignment_names()]
    _write_canvas_gradebook(course, assignments)
    late_at = _write_policy(course, assignments)
    for assignment in assignments:
        name, done = assignment.name, _write_canvas_download(course, assignment)
        _run(course, "course", "collect", name, f"lms/{name}.zip", "--roster", "lms/gradebook.csv")
        _run(course, "course", "grade", name)
        _run(course, "course", "attempts", name, str(FIRST_ID + 1), "--handed-in-at", late_at)
        _mark_as_a_ta(course, assignment, done)
        _run(
            course,
            "course",
            "export",
            name,
            "--into",
            "lms/gradebook.csv",
            "--out",
            f"lms/{name}-marks.csv",
        )
        _run(course, "course", "report", name)
    _run(course, "nbgrader", "generate_feedback", "*", "--log-level=ERROR")
    _run(course, "course", "status")
    _run(course, "course", "status", str(FIRST_ID + 1))
    _run(course, "course", "totals", "--out", "lms/totals.csv")

    shown = next((a for a in assignments if a.name == "02-knn"), assignments[0])
    name, program = shown.name, shlex.quote(str(Path(sysconfig.get_path("scripts"), "course")))
    print(f"""
Every student above is simulated, and so were the TAs' marks. Where to look, in {course.root}:
  a student's feedback  feedback/sample-middling/{name}/{shown.notebook_name}.html
  the same for a plain nbgrader assignment
                        feedback/sample-middling/{PLAIN}/rainfall.html
  the class report      reports/{name}.html
  back to Canvas        lms/{name}-marks.csv and lms/{name}-feedback.zip
  the term's totals     lms/totals.csv
  the marking page      cd {shlex.quote(str(course.root))} && {program} review {name}""")


def _run(course: Course, program: str, *arguments: str) -> None:
    print(f"\n$ {program} {shlex.join(arguments)}", flush=True)
    module = "triagestaff" if program == "course" else program
    if subprocess.call([sys.executable, "-m", module, *arguments], cwd=course.root):
        raise CourseError("The demo stopped, because that command failed.")


def _write_policy(course: Course, assignments: list[Assignment]) -> str:
    """Everything was due a week ago. Returns the time at which the late student handed in."""
    day = date.today() - timedelta(days=7)
    due = "".join(f"\n[assignments.{a.name}]\ndue = {day}T17:00:00\n" for a in assignments)
    rules = (
        'timezone = "America/New_York"\n\n[late]\npercent_per_day = 10\ndeducted_by = "course"\n'
    )
    write_whole(course.root / POLICY_FILE, rules + due)
    return f"{day + timedelta(days=1)} 09:30"


def _write_canvas_gradebook(course: Course, assignments: list[Assignment]) -> None:
    columns = [f"{assignment.name} ({500 + i})" for i, assignment in enumerate(assignments)]
    rows = [
        ["Student", "ID", "Section", *columns],
        ["Points Possible", "", "", *["100.00"] * len(columns)],
    ]
    rows += [
        [f"Student {n + 1}, Simulated", str(FIRST_ID + n), "A", *[""] * len(columns)]
        for n in range(CLASS_SIZE)
    ]
    write_whole(course.root / "lms" / "gradebook.csv", as_csv(rows))


def _write_canvas_download(course: Course, assignment: Assignment) -> dict[str, SimulatedAnswers]:
    """One student is missing, one is late, one has lost metadata and one upload is cut off."""
    done, files = {}, []
    for number in range(CLASS_SIZE - 1):
        student = str(FIRST_ID + number)
        skill = random.Random(student).uniform(0.45, 1)
        strength = 1 - number / (CLASS_SIZE - 2)
        done[student] = simulate(assignment, skill, f"{assignment.name} {student}", strength)
        notebook = filled_in(course, assignment, done[student].answers(assignment))
        for cell in notebook.cells if number == 2 else []:
            cell.metadata = {}
        content = nbformat.writes(notebook).encode()
        if number == 3:
            content = content[: len(content) // 2]
        late, ids = "LATE_" if number == 1 else "", f"{student}_{70000 + number}"
        files.append(
            (
                f"student{number + 1}simulated_{late}{ids}_{assignment.file_name}",
                content,
            )
        )
    write_zip(course.root / "lms" / f"{assignment.name}.zip", files)
    return done


def _mark_as_a_ta(
    course: Course, assignment: Assignment, done: dict[str, SimulatedAnswers]
) -> None:
    """Mark by the scheme, and leave the first student's answers to be marked on the page."""
    with course.gradebook() as gradebook:
        marking = Marking(course, assignment, gradebook)
        for number, (student, work) in enumerate(done.items()):
            stored = marking.term.submission(assignment.name, student)
            for question in assignment.questions if stored and student != str(FIRST_ID) else []:
                work_id = gradebook.find_submission_notebook(
                    question.notebook, assignment.name, student
                ).id
                ticked, version = (
                    work.points_made[question.id],
                    marking.answer(question, work_id)["version"],
                )
                sent = {"score": question.score(ticked), "ticked": ticked, "version": version}
                marking.mark(question, work_id, sent | {"name": f"Simulated TA {1 + number % 2}"})
