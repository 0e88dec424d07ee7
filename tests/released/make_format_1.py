"""The recipe for format-1.tar.xz: a week of a small course, as the first release stored it.

Run it with commit 520ce90 installed: python make_format_1.py format-1.tar.xz
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

from triagestaff.course import Course
from triagestaff.demo.students import filled_in, simulate
from triagestaff.review.desk import Desk

NAME = "06-handoffs"
ROSTER = "Student,ID,Section,06-handoffs (71)\nPoints Possible,,,100.00\n" + "".join(
    f'"Student {n}, Simulated",{n},A,\n' for n in range(1, 8)
)
HALF_A_LOSS = "def log_loss(y, p): return -np.mean(y * np.log(np.clip(p, 1e-15, 1)))"


def run(folder, *arguments):
    subprocess.run([sys.executable, "-m", "triagestaff", *arguments], cwd=folder, check=True)


def uploads(course, assignment):
    def notebook(**answers):
        right = simulate(assignment, 1, "").answers(assignment)
        return filled_in(course, assignment, right | answers)

    bare = notebook(fit_bernoulli="def fit_bernoulli(X, y, alpha): return [1], [[1]]")
    for cell in bare.cells:
        cell.metadata = {}
    return {
        "simulated_1_11_handoffs.ipynb": json.dumps(notebook()),
        "simulated_LATE_2_12_handoffs.ipynb": json.dumps(notebook(log_loss=HALF_A_LOSS)),
        "simulated_3_13_my work.ipynb": json.dumps(bare),
        "simulated_4_14_handoffs.ipynb": json.dumps(filled_in(course, assignment, {})),
        "simulated_5_15_handoffs.ipynb": json.dumps(notebook())[:999],
        "simulated_6_16_handoffs.ipynb": json.dumps(notebook()),
    }


def mark(course, assignment):
    with course.gradebook() as gradebook:
        desk = Desk(course, assignment, gradebook)
        for student, score in {"1": 3, "2": 2, "3": 1.5}.items():
            work = gradebook.find_submission_notebook("handoffs", NAME, student).id
            for question in assignment.questions:
                version = desk.answer(question, work)["version"]
                desk.mark(question, work, {"score": score, "comment": "Seen.", "version": version})
            if student == "2":
                (test,) = (t for t in desk.tests(work)["tests"] if t["id"] == "log_loss-sklearn")
                sent = {"test": test["id"], "version": test["version"]}
                desk.override(work, sent | {"score": 1, "reason": "Half of it is right."})


def anonymous(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


with tempfile.TemporaryDirectory() as scratch:
    root = Path(scratch, "course")
    run(scratch, "new", "course")
    for other in [*root.glob("source/*"), *root.glob("solutions/*"), *root.glob("release/*")]:
        if other.name != NAME:
            shutil.rmtree(other)
    course = Course.find(root)
    assignment = course.assignment(NAME)
    (root / "canvas.csv").write_text(ROSTER)
    with zipfile.ZipFile(root / "download.zip", "w") as download:
        for name, text in uploads(course, assignment).items():
            download.writestr(name, text)
    run(root, "collect", NAME, "download.zip", "--roster", "canvas.csv")
    run(root, "grade", NAME)
    mark(course, assignment)
    run(root, "export", NAME, "--out", "marks.csv")
    run(root, "export", NAME, "--into", "canvas.csv", "--out", "canvas-marks.csv")
    for bulky in ("docs", "handouts"):
        shutil.rmtree(root / bulky)
    (root / f"{NAME}-feedback.zip").unlink()
    with tarfile.open(sys.argv[1], "w:xz") as archive:
        archive.add(root, ".", filter=anonymous)
