"""Pull and push, against a stand-in for Canvas."""

import itertools
import os
import subprocess

import pytest

from canvas_stand_in import TOKEN, Canvas, Student, running
from scratch_course import SCRIPTS, table
from term_course import (
    FILE,
    NAME,
    OTHER,
    WRONG,
    collect,
    exported,
    gradebook_of,
    graded_and_marked,
    mark_all,
    pasted,
    set_policy,
    work,
)
from triagestaff.lms.canvas_api import connection

pytestmark = pytest.mark.sweep
EARLY, NEXT_DAY, LATE = "2021-02-01T12:00:00Z", "2021-02-02T12:00:00Z", "2021-02-03T12:00:00Z"
POLICY_ON = {"late_submission_deduction_enabled": True, "late_submission_deduction": 10}
MARKS = {"1": 26, "2": 20.8, "3": 26, "4": "missing", "5": "excused"}


@pytest.fixture
def canvas(course, monkeypatch):
    """Ann's first attempt is her best, Bo is late, and Cy has more time."""
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    monkeypatch.setattr(connection, "WHEN_THROTTLED", [0] * 3)
    monkeypatch.setattr(connection, "WHEN_DOWN", [0] * 2)
    (course.root / "course.toml").write_text("[late]\npercent_per_day = 10")
    names = "Ng, Ann", "Li, Bo", "Ó Sé, Cy", "Absent, Di", "Ill, Ed"
    with running(Canvas(*map(Student, itertools.count(1), names))) as canvas:
        canvas.students[3].due, canvas.students[5].excused = "2021-02-04T22:00:00Z", True
        canvas.hand_in(1, EARLY, {FILE: work(course), "helper.py": ""})
        canvas.hand_in(1, "2021-02-01T13:00:00Z", {"odds-1.ipynb": work(course, **WRONG)})
        canvas.hand_in(2, LATE, {FILE: work(course)})
        canvas.hand_in(3, LATE, {"a/b.ipynb": work(course)})
        yield canvas
        assert not canvas.leaks
    written = [path for path in course.root.rglob("*") if path.is_file()]
    assert not [path for path in written if TOKEN.encode() in path.read_bytes()]


@pytest.fixture
def marked(course, canvas):
    course.call("pull", NAME, canvas.address)
    graded_and_marked(course)
    return course


def scores(canvas):
    return [each.score for each in canvas.students.values()]


def comments(canvas):
    return [len(each.comments) for each in canvas.students.values()]


def on_the(number, method, part, reply):
    """That request alone gets the reply, or what calling it gives."""
    fitting = itertools.count(1)

    def hook(asked, path):
        if asked == method and part in path and next(fitting) == number:
            return reply() if callable(reply) else reply

    return hook


def test_a_week_with_no_files_and_no_dates_typed(marked, canvas):
    assert f"Next: course push {NAME}" in (said := marked.call("status"))
    assert "Canvas gives more time to 3" in said
    marked.mark(NAME, "1", "why-logs", 3, "It is an <array of 100>.")
    said = marked.call("push", NAME)
    assert "2 (Bo Li): no mark → 41.60" in said and "Nothing was posted" in said
    assert not canvas.count("PUT") + canvas.count("POST")

    for _ in range(2):
        marked.call("push", NAME, "--yes")
    assert scores(canvas) == [52, 41.6, 52, None, None] and canvas.count("PUT") == 3
    (comment,) = canvas.students[1].comments
    assert comment["attempt"] == 2 and "array of 100" in comment["comment"]
    assert b"&lt;array of 100&gt;" in canvas.files[comment["files"][0]]
    assert "There is nothing to run now" in marked.call("status")

    downloads, facts = canvas.count("GET", "download"), marked.call("status", "1", "--why")
    assert "3 unchanged" in marked.call("pull", NAME)
    assert (canvas.count("GET", "download"), marked.call("status", "1", "--why")) == (
        downloads,
        facts,
    )
    assert exported(marked) == MARKS


def test_what_changes_in_canvas_stops_a_push_until_it_is_pulled(marked, canvas):
    marked.call("push", NAME, "--yes")
    canvas.hand_in(1, "2021-02-01T14:00:00Z", {"odds-2.ipynb": work(marked, "Anew.")})
    canvas.students[2].due = "2021-02-02T22:00:00Z"
    canvas.students[3].due, canvas.students[3].late_policy_status = EARLY, "none"
    canvas.students[5].excused = False
    said = marked.call("push", NAME, "--yes")
    assert "Canvas has a newer attempt" in said and "due date has changed" in said
    assert not canvas.students[5].excused and canvas.count("PUT") == 3
    marked.call(*pasted(said, "pull"))
    assert canvas.count("GET", "download") == 6
    graded_and_marked(marked)
    marked.call("excuse", NAME, "4")
    marked.call("push", NAME, "--yes")
    assert exported(marked) == MARKS | {"2": 23.4, "4": "excused", "5": "missing"}
    assert canvas.students[1].graded_attempt == 3 and canvas.students[4].excused

    marked.call("excuse", NAME, "4", "--undo")
    marked.call("pull", NAME)
    assert exported(marked)["4"] == "missing"


def test_a_mark_that_somebody_changed_is_replaced_only_on_request(marked, canvas):
    canvas.students[3].score = 0
    canvas.about["post_manually"] = True
    assert "Canvas is hiding this from 2 students" in marked.call("push", NAME, "--yes")
    canvas.students[1].score, canvas.students[2].score = 50, None
    mark_all(marked, "1", "2", score=2)
    said = marked.call("push", NAME, "--yes")
    assert scores(canvas)[:3] == [50, None, 0] and comments(canvas)[:3] == [1, 1, 0]
    marked.call(*pasted(said, "push"), "--yes")
    assert scores(canvas)[:3] == [48, None, 0]


def test_a_change_while_the_instructor_reads_is_not_overwritten(marked, canvas):
    change = lambda: setattr(canvas.students[1], "score", 7)  # noqa: E731
    canvas.before = on_the(2, "GET", "late_policy", change)
    assert "just changed for 1 student" in marked.call("push", NAME, "--yes")
    assert scores(canvas)[:3] == [7, 41.6, 52]


def test_throttling_is_waited_out_and_a_lost_reply_sends_nothing_twice(course, canvas):
    limits = itertools.cycle([(429, b""), (403, b"403 Forbidden (Rate Limit Exceeded)"), None])
    canvas.before = lambda _, path: next(limits) if path.count("/") > 1 else None
    assert "limiting our requests" in course.call("pull", NAME, canvas.address)
    graded_and_marked(course)
    canvas.before, canvas.after = lambda *_: None, on_the(2, "PUT", "", (502, b""))
    assert "Nothing is lost" in course.call("push", NAME, "--yes", ok=False)
    canvas.before = on_the(1, "POST", "/3/comments", (403, b""))
    assert "3 (Cy Ó Sé): not posted" in course.call("push", NAME, "--yes", ok=False)
    course.call("push", NAME, "--yes")
    assert comments(canvas) == [1, 1, 1, 0, 0] and canvas.count("PUT") == 3
    assert "There is nothing to run now" in course.call("status")


def test_a_pull_that_is_killed_or_broken_off_goes_on_where_it_was(course, canvas):
    canvas.after = on_the(3, "GET", "download", lambda: pulling.kill())
    pulling = subprocess.Popen([SCRIPTS / "course", "pull", NAME, canvas.address], cwd=course.root)
    assert pulling.wait() < 0
    canvas.after = on_the(2, "GET", "/9003", (200, b"{", {"Content-Length": 999}))
    assert "broke off" in course.call("pull", NAME, canvas.address, ok=False)
    course.call("pull", NAME, canvas.address)
    assert canvas.count("GET", "/files/9000") == canvas.count("GET", "/files/9001") == 1
    graded_and_marked(course)
    assert exported(course) == MARKS


@pytest.mark.parametrize(
    ("part", "reply", "message"),
    [
        ("page=2", (503, b""), "cannot be used now"),
        ("/71", (200, b"<html>"), "does not answer as Canvas does"),
        ("/71", (404, b""), "shows no assignment"),
        ("/71", (302, b"", {"Location": "STORE/9000"}), "where the token is not sent"),
        ("/submissions", (200, [], {"Link": '<STORE/api/v1/x>; rel="next"'}), "another site"),
        ("page=2", (401, b"", {"WWW-Authenticate": "Bearer"}), "may have expired"),
        ("late_policy", (403, b""), "may not see whether Canvas deducts"),
    ],
)
def test_a_failure_is_named_and_changes_nothing(course, canvas, part, reply, message):
    headers = {key: text.replace("STORE", canvas.store) for key, text in (*reply, {})[2].items()}
    canvas.before = lambda _, path: (*reply[:2], headers) if part in path else None
    said = course.call("pull", NAME, canvas.address, ok=False)
    assert message in said and TOKEN not in said
    assert "no collect to take back" in course.call("collect", "--undo", ok=False)


def test_a_wrong_address_or_token_is_refused(marked, canvas, monkeypatch):
    assert f"the address of {NAME}" in marked.call("pull", OTHER, canvas.address, ok=False)
    assert "first, with the address" in marked.call("push", OTHER, ok=False)
    for address in ("http://canvas.invalid/courses/1/assignments/2", f"{canvas.site}/courses/12"):
        assert "starts with https" in marked.call("pull", OTHER, address, ok=False)
    marked.call("collect", NAME, "--undo")
    assert f"those of {NAME}" in marked.call("pull", OTHER, canvas.address, ok=False)
    monkeypatch.setenv("CANVAS_TOKEN", "old")
    assert "may have expired" in marked.call("pull", NAME, canvas.address, ok=False)
    monkeypatch.delenv("CANVAS_TOKEN")
    assert "Set CANVAS_TOKEN" in marked.call("pull", NAME, canvas.address, ok=False)


def test_the_token_reaches_no_students_code(course, canvas):
    course.hand_in(NAME, "s", course.blank(NAME, "import os\nprint(dict(os.environ))"))
    course.run("course", "grade", NAME, CANVAS_TOKEN=os.environ["CANVAS_TOKEN"])
    (printed,) = course.extra_outputs(NAME, "s")
    assert "HOME" in printed and TOKEN not in printed


@pytest.mark.parametrize("first", ["zip", "pull"])
def test_pulled_and_collected_work_mix(course, canvas, first):
    set_policy(course, 'deducted_by = "course"', top='attempts = "latest"')
    canvas.hand_in(1, "2021-02-01T15:00:00Z", {FILE: 9000, "helper.py": 9001})
    canvas.hand_in(4, EARLY, body="See my email.")
    entries = {f"ngann_1_9000_{FILE}": work(course), f"libo_LATE_2_9003_{FILE}": work(course)}
    entries["ngann_1_9001_helper.py"] = ""
    steps = [lambda: collect(course, entries), lambda: course.call("pull", NAME, canvas.address)]
    for step in steps * 2 if first == "zip" else steps[::-1] * 2:
        step()
    course.call("grade", NAME)
    mark_all(course, "1", "2", "3")
    assert exported(course) == MARKS | {"4": "unreadable"}
    assert [len(course.standing(NAME, s).attempts) for s in "12"] == [3, 1]

    roster = gradebook_of(course, 26, u1="Ng, Ann", u2="Li, Bo", u3="Ó Sé, Cy")
    collect(course, entries, "--roster", roster)
    assert exported(course) == MARKS | {"4": "unreadable"}
    course.call("export", NAME, "--into", roster, "--out", "up.csv")
    assert "3 students with new feedback" in course.call("comment", NAME, canvas.address)
    for _ in range(2):
        course.call("comment", NAME, canvas.address, "--send")
    assert comments(canvas) == [1, 1, 1, 0, 0] and not any(scores(canvas))
    course.call("push", NAME, "--yes")
    assert comments(canvas) == [1, 1, 1, 0, 0] and scores(canvas)[:3] == [52, 41.6, 52]


def test_a_group_is_graded_once_and_one_members_mark_never_replaces_anothers(course, canvas):
    canvas.about["group_category_id"] = 3
    for number in (6, 7):
        canvas.students[number] = Student(number, f"Member, {number}", group="Lab_1 / A")
    canvas.students[7].due = "2021-02-02T22:00:00Z"
    canvas.hand_in(6, LATE, {FILE: work(course)})
    course.call("pull", NAME, canvas.address)
    graded_and_marked(course)
    assert exported(course) == MARKS | {"6": 23.4, "7": 23.4}
    assert len(course.standing(NAME, "7").attempts) == 1
    canvas.students[7].score = 3
    assert "would give this mark to 7 too" in (said := course.call("push", NAME, "--yes"))
    assert scores(canvas)[5:] == [None, 3]
    course.call(*pasted(said, "push"), "--yes")
    assert scores(canvas)[5:] == [46.8, 46.8] and comments(canvas)[5:] == [1, 1]

    course.call("drop", "7")
    course.call("extend", NAME, "6", "--days", "3")
    canvas.students[6].group = canvas.students[7].group = "Renamed"
    for command in (["pull", NAME], ["push", NAME, "--yes"], ["drop", "7", "--undo"]):
        course.call(*command)
    course.call("extend", NAME, "6", "--days", "0")
    course.call("push", NAME, "--yes")
    assert scores(canvas)[5:] == [46.8, 46.8]


def test_another_assignments_empty_page_gets_nothing(marked, canvas):
    for each in canvas.students.values():
        each.attempts.clear()
    elsewhere = canvas.address.replace("127.0.0.1", "localhost")
    canvas.site = canvas.site.replace("127.0.0.1", "localhost")
    assert "Nobody has handed that in" in marked.call("pull", NAME, elsewhere, ok=False)
    assert "has none of theirs" in marked.call("comment", NAME, elsewhere, "--send")
    assert not canvas.count("PUT")


def test_only_one_side_ever_deducts(marked, canvas):
    def uploaded():
        roster = gradebook_of(marked, 26, u1="Ng, Ann", u2="Li, Bo")
        said = marked.call("export", NAME, "--into", roster, "--out", "up.csv")
        return said, [row[-1] for row in table(marked.root / "up.csv")[2:]]

    said, marks = uploaded()
    assert marks == ["26.00"] and 'deducted_by = "course"' in said
    set_policy(marked, 'deducted_by = "lms"')
    assert uploaded()[1] == ["26.00", "26.00"]
    assert "nobody would deduct" in marked.call("pull", NAME, ok=False)
    set_policy(marked, 'deducted_by = "course"')
    assert uploaded()[1] == ["26.00", "20.80"]

    canvas.late_policy = POLICY_ON
    for command in (["pull", NAME], ["push", NAME, "--yes"]):
        assert "penalised twice" in marked.call(*command, ok=False)
    set_policy(marked, 'deducted_by = "lms"')
    canvas.hand_in(1, NEXT_DAY, {FILE: 9002})
    canvas.hand_in(3, "2021-02-06T12:00:00Z", {FILE: work(marked, **WRONG)})
    marked.call("pull", NAME)
    graded_and_marked(marked)
    assert "deducts by the time of their latest upload" in marked.call("push", NAME, "--yes")
    assert scores(canvas)[:3] == [None, 52, None]
    assert "before any late penalty" in canvas.students[2].comments[0]["comment"]
    marked.call("extend", NAME, "2", "--days", "3")
    assert "more time here" in marked.call("status", "2")
