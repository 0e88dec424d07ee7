"""Time status and export against nbgrader's own start-up, for a small course and a large one."""

import json
import shutil
import statistics
import tempfile
from dataclasses import replace
from pathlib import Path

from grading import timed, with_class

from triagestaff.commands.new import new_course
from triagestaff.commands.simulated import filled_in, hand_in, simulate
from triagestaff.term.course import Course
from triagestaff.term.facts import Fact, Graded, Judgement, Sent, of_kind
from triagestaff.term.ledger import append, facts_of_work
from triagestaff.term.rules.ticks import items_of
from triagestaff.term.sync import sync
from triagestaff.term.term import Term

STUDENTS, SMALL, RUNS = 300, 30, 5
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
        graded = {each.student: each for each in of_kind(Graded, facts_of_work(gradebook, name))}
        for number in range(STUDENTS):
            student, like = f"s{number}", graded["s1" if number % 10 else "s0"]
            if student not in graded:
                shutil.copytree(
                    *(course.folder("submitted", name, s) for s in (like.student, student))
                )
                (place := course.result_folder(name, student, like.files)).mkdir(parents=True)
                for path in course.graded_folder(like).iterdir():
                    (place / path.name).hardlink_to(path)
            facts: list[Fact] = [replace(like, student=student)]
            facts += [
                Judgement(
                    assignment=name,
                    student=student,
                    cell=q.id,
                    text=like.answers[q.id],
                    files=like.files,
                    score=q.score([0]),
                    items=items_of(q, [0]),
                    ta="Simulated TA",
                    most=q.points,
                )
                for q in assignment.questions
            ]
            append(gradebook, facts)
        term = sync(Term(course, gradebook, assignment), name)
        for mark in term.marks(name):
            assert mark.score is not None
            sent = Sent(assignment=name, student=mark.student, place="lms")
            told = replace(sent, feedback=mark.fingerprint(term.now))
            append(gradebook, [replace(sent, value=mark.points, share=mark.share), told])
        gradebook.db.commit()


def repeat_the_facts(course: Course, times: int) -> None:
    """As if everything had been graded, marked and exported that many times."""
    with course.gradebook() as gradebook:
        for name in course.assignment_names():
            append(gradebook, facts_of_work(gradebook, name) * (times - 1))
        gradebook.db.commit()


def medians(course: Course) -> list[float]:
    export = ["course", "export", "02-knn", "--out", "marks.csv"]
    commands = ["course", "status"], export, ["nbgrader", "--version"]
    times = [[timed(command, course.root)[0] for command in commands] for _ in range(RUNS)]
    return list(map(statistics.median, zip(*times, strict=True)))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        course = new_course(Path(folder, "large"), say=lambda _: None)
        names = course.assignment_names()
        due = "".join(f"[assignments.{name}]\ndue = 2020-01-01\n" for name in names)
        (course.root / "course.toml").write_text(POLICY + due)
        with_class(course, small := Path(folder, "small"), "02-knn", range(SMALL))
        timed(["course", "grade", "02-knn"], small)
        status, _, theirs = medians(Course.find(small))
        print(f"course status for {SMALL} students: {status / theirs:.2f} of nbgrader --version.")
        for name in names:
            fill(course, name)
        for name in names:  # which also keeps the files' digests
            timed(["course", "grade", name], course.root)
        *once, theirs = medians(course)
        repeat_the_facts(course, 10)
        for command, ours, tenfold in zip(
            ("status", "export"), once, medians(course), strict=False
        ):
            print(
                f"course {command}: {ours:.2f} s, or {ours / theirs:.2f} of nbgrader --version. "
                f"With ten times the facts it takes {tenfold / ours:.2f} times as long."
            )


if __name__ == "__main__":
    main()
