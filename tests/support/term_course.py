"""A term of the tiny course, through the real commands."""

import csv
import json
import re
import shlex

from scratch_course import records, zipped

NAME, OTHER, FILE = "01-odds", "02-spread", "odds.ipynb"  # 20 automatic points, and 3 + 3 written
WRONG = {"log_loss": "def log_loss(y, p): return -np.mean(y * np.log(np.clip(p, 1e-15, 1)))"}  # -4
POLICY = """timezone = "America/New_York"
[late]
percent_per_day = 10
{late}
[assignments.01-odds]
due = 2021-02-01T17:00:00
{more}"""
ON_TIME, A_DAY_LATE, TWO_DAYS_LATE = "2021-02-01 16:00", "2021-02-02 09:30", "2021-02-03 09:30"


def save(path, rows, separator=",", encoding="utf-8", newline="\n"):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator, lineterminator=newline).writerows(rows)
    return path


def set_policy(course, late="", more="", top=""):
    (course.root / "course.toml").write_text(f"{top}\n" + POLICY.format(late=late, more=more))


def work(course, text="", name=NAME, **answers):
    return json.dumps(course.solved(name, **answers | ({"why-costs": text} if text else {})))


def collect(course, entries, *options, at="", name=NAME, ok=True):
    (course.root / "d.zip").write_bytes(zipped(entries))
    when = ["--handed-in-at", at] if at else []
    return course.call("collect", name, "d.zip", *options, *when, ok=ok)


def mark_all(course, *students, score=3, name=NAME):
    for student in students:
        for question in course.assignment(name).questions:
            course.mark(name, student, question.id, score)


def exported(course, name=NAME):
    """Each student's mark, or why there is none."""
    course.call("export", name, "--out", "out.csv")
    rows = records(course.root / "out.csv", "student_id")
    return {s: float(row["score"]) if row["score"] else row["status"] for s, row in rows.items()}


def pasted(said, start, **filled_in):
    """The first advice that starts with these words, as a shell would split it."""
    words = shlex.split(re.search(rf"`course ({start}[^`]*)`", said)[1])
    return [filled_in.get(word, word) for word in words]


def totals(course, *options):
    course.call("totals", "--out", "totals.csv", *options)
    return {s: row["total"] for s, row in records(course.root / "totals.csv", "student_id").items()}


def worksheet(course, path, *people):
    """Each is a participant's number, name, address and time, and may have a group and a status."""
    header = "Identifier,Full name,Email address,Last modified (submission),Group,Status,Grade,"
    header += "Maximum Grade"
    rows = [[f"Participant {p[0]}", *p[1:], *[""] * (7 - len(p)), "26"] for p in people]
    return save(course.root / path, [header.split(","), *rows]).name


def gradebook_of(course, most=26, **people):
    """Canvas's, with the ids 1, 2 and so on for these logins and names."""
    rows = [[name, n, login, "A", "", ""] for n, (login, name) in enumerate(people.items(), 1)]
    header = ["Student", "ID", "SIS Login ID", "Section", f"{NAME} (71)", f"{OTHER} (72)"]
    return save(
        course.root / "lms.csv", [header, ["Points Possible", "", "", "", most, most], *rows]
    ).name


def graded_and_marked(course, name=NAME):
    said = course.call("grade", name)
    with course.gradebook() as gradebook:
        students = [each.student.id for each in gradebook.assignment_submissions(name)]
    mark_all(course, *students, name=name)
    return said


def feedback(course, student):
    course.run("nbgrader", "generate_feedback", NAME, "--force")
    return course.feedback(NAME, student)
