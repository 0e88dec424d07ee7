"""`course watch`, with nbgrader's real exchange and a stand-in for Canvas."""

import json
import os
import pwd
import re
import shutil
from datetime import date, timedelta

import psutil
import pytest

from canvas_stand_in import TOKEN, Canvas, Student, running
from term_course import FILE, NAME, OTHER, WRONG, exported, mark_all, pasted, work
from triagestaff.term.attempt_folders import attempts_in
from watching import Learner, eventually, release, watching

sweep = pytest.mark.sweep
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="Only root can give a file to another user.")


@pytest.fixture
def course(course):
    (course.root / "course.toml").write_text("")
    release(course, NAME)
    return course


def hidden_values(course, student):
    """The first line of each hidden test's full message, which quotes its call."""
    result, tests = course.record(NAME, student), course.assignment(NAME).tests
    messages = result.exercises["log_loss"].messages
    found = [messages[t.id].splitlines()[0] for t in tests if t.hidden and t.id in messages]
    assert found
    return [" ".join(each.split()) for each in found]


def attempts(course, student):
    return len(attempts_in(course.folder("submitted", NAME, student)))


@pytest.mark.sweep
def test_early_feedback_is_replaced_once_marked_and_a_kill_loses_nothing(course):
    ann, bo = Learner(course, "ann", NAME), Learner(course, "bo", NAME)
    with watching(course) as watcher:
        ann.submit({FILE: work(course, **WRONG)})
        watcher.wait_for("ann: Attempt 1 earned 16 of 20 .* early feedback")
        (early,) = ann.pages()
        assert "16 of 26 points so far" in early and "yet to mark answers worth 6" in early
        assert not [each for each in hidden_values(course, "ann") if each in early]
        assert "already running" in course.call("watch", ok=False)

        course.mark(NAME, "ann", "why-logs", 2, "Say why it underflows.")
        course.mark(NAME, "ann", "why-costs", 3)
        watcher.wait_for("ann: .*final feedback")
        (final,) = ann.pages()
        assert "21 of 26 points" in final and "Say why it underflows." in final
        assert "yet to mark" not in final
        assert not [each for each in hidden_values(course, "ann") if each in final]
    released = {p: p.stat().st_mtime_ns for p in course.exchange.glob("*/feedback/*")}
    bo.submit({"my copy.ipynb": work(course)})
    with watching(course) as watcher:
        watcher.wait_for("bo: Attempt 1 earned 20")
        assert "20 of 26" in bo.pages()[0] and "ann" not in watcher.log
        assert exported(course) == {"ann": 21, "bo": "not fully marked"}
    assert released == {path: path.stat().st_mtime_ns for path in released}
    assert "No student's code was run" in course.call("grade", NAME)


@sweep
def test_a_half_copied_upload_waits_and_bad_ones_stop_nothing(course):
    course.configure("c.Limits.submission_mb = 0.5", "c.Limits.cpu_seconds = 2")
    slow, big, cut, linked, loop = (
        Learner(course, each, NAME) for each in ("slow", "big", "cut", "linked", "loop")
    )
    whole = slow.submit({FILE: work(course)})
    aside = whole.rename(course.root / "aside")
    whole.mkdir()
    (whole / FILE).write_text(work(course)[:5000])
    (whole.parent / "no upload").mkdir()
    (whole.parent / f"..+{NAME}+2021-01-01 00:00:00 UTC+x").mkdir()
    big.submit({FILE: work(course), "data.csv": "1" * 600_000})
    cut.submit({FILE: work(course)[:5000]})
    upload = linked.submit({FILE: "{}"})
    (upload / FILE).unlink()
    (upload / FILE).symlink_to(course.folder("source", NAME) / FILE)
    os.mkfifo(upload / "pipe")
    loop.submit({FILE: work(course, log_loss="def log_loss(y, p):\n    while True: pass")})
    with watching(course) as watcher:
        for said in ("big: Refused", "cut: .*cannot be read", "linked: .*cannot", "loop: .*early"):
            watcher.wait_for(said)
        assert watcher.log.count("is not named as") == 2 and "slow" not in watcher.log
        assert "the limit is 0.5" in big.pages()[0] and "ends in mid-file" in cut.pages()[0]
        assert "No notebook" in linked.pages()[0]
        shutil.copytree(aside, whole, dirs_exist_ok=True)
        for each in (big, cut):
            each.submit({FILE: work(course)})
        watcher.wait_for("earned 20", 3)
        mark_all(course, "slow", "big", "cut")
        marks = exported(course)
    assert [marks[s] for s in ("slow", "big", "cut", "linked")] == [26, 26, 26, "unreadable"]


@sweep
def test_a_flood_delays_nobody_and_gets_only_its_daily_share(course):
    (course.root / "course.toml").write_text("[feedback]\nearly_per_day = 2")
    flood, bo = Learner(course, "flood", NAME), Learner(course, "bo", NAME)
    for number in range(8):
        flood.submit({FILE: work(course, **({} if number == 5 else WRONG))})
    bo.submit({FILE: work(course)})
    with watching(course) as watcher:
        watcher.wait_for("flood: Attempt 8")
        assert watcher.log.index("bo: Attempt 1") < watcher.log.index("flood: Attempt 4")
        assert ["16 of 26" in page for page in flood.pages()] == [True] * 2 + [False] * 6
        assert "2 uploads a day" in flood.pages()[5]
        mark_all(course, "flood")
        watcher.wait_for("attempt 6: final")
        assert "26 of 26" in flood.pages()[5] and "2 uploads a day" in flood.pages()[7]
        assert "22 of 26" in flood.pages()[0]  # Its written answers are the same.
        # Neither a mark that carries over nor being the best gets an upload past the limit.
        before = flood.pages()
        flood.submit({FILE: work(course)})
        watcher.wait_for("attempt 9: over the limit")
        assert flood.pages()[:8] == before and "earns the most" not in " ".join(before)
    assert exported(course)["flood"] == 26


@sweep
def test_an_upload_that_no_ta_will_mark_says_so(course):
    ann, ill = Learner(course, "ann", NAME), Learner(course, "ill", NAME)
    course.call("excuse", NAME, "ill")
    ann.submit({FILE: work(course, "A first thought.", **WRONG)})
    ann.submit({FILE: work(course)})
    ill.submit({FILE: work(course)})
    with watching(course) as watcher:
        watcher.wait_for("ann: Attempt 2")
        watcher.wait_for("ill: .*kept, and not graded")
        mark_all(course, "ann")
        watcher.wait_for("attempt 2: final")
    assert "marked another of your attempts" in ann.pages()[0] and "26 of 26" in ann.pages()[1]
    assert "yet to mark" not in ann.pages()[0] and "not graded" in ill.pages()[0]


@sweep
def test_other_commands_work_beside_it(course):
    ann, bo = Learner(course, "ann", NAME), Learner(course, "bo", OTHER)
    with watching(course) as watcher:
        ann.submit({FILE: work(course, **WRONG)})
        watcher.wait_for("ann: Attempt 1")
        release(course, OTHER)
        (course.root / "course.toml").write_text("[feedback]\nearly_per_day = many")
        watcher.wait_for("Nothing new is taken .*course.toml")
        bo.submit({"spread.ipynb": work(course, name=OTHER)})
        (course.root / "course.toml").write_text(f"[assignments.{OTHER}]\nearly_per_day = 0")
        watcher.wait_for("bo: Attempt 1")

        def worth_more(notebook):
            tests = (c for c in notebook.cells if c.metadata.get("nbgrader", {}).get("grade"))
            next(tests).metadata.nbgrader.points += 1

        course.edit_source(NAME, worth_more)
        watcher.wait_for(f"{NAME} waits: .*course build")
        course.call("build", NAME)
        watcher.wait_for("ann: Attempt 1 earned 17 of 21")
        assert "17 of 27" in ann.pages()[0] and bo.pages() == []

        mark_all(course, "ann")
        watcher.wait_for("final feedback")
        for step in ("collect", "generate_feedback", "release_feedback"):
            course.run("nbgrader", step, NAME)
        hidden = hidden_values(course, "ann")
        assert all(each in ann.pages()[0] for each in hidden)
        for server in psutil.Process(watcher.process.pid).children():
            server.kill()
        ann.submit({FILE: work(course)})
        watcher.wait_for("ann: Attempt 2 earned 21")
        assert all(each in ann.pages()[0] for each in hidden)
    assert attempts(course, "ann") == 2


@sweep
def test_hidden_tests_are_shown_only_once_no_work_can_earn_anything(course):
    policy = "timezone = 'UTC'\n[assignments.01-odds]\ndue = {}\nlast_day = 1"
    (course.root / "course.toml").write_text(policy.format("2100-01-01"))
    ann, sneak = Learner(course, "ann", NAME), Learner(course, "sneak", NAME)
    ann.submit({FILE: work(course, **WRONG)})
    upload = sneak.submit({"spread.ipynb": work(course, name=OTHER)})
    upload.rename(upload.with_name(upload.name.replace(NAME, OTHER)))  # which is not handed out
    with watching(course) as watcher:
        watcher.wait_for("ann: Attempt 1")
        assert not [each for each in hidden_values(course, "ann") if each in ann.pages()[0]]
        (course.root / "course.toml").write_text(policy.format(date.today() - timedelta(days=5)))
        watcher.wait_for("ann: Released")
        assert all(each in ann.pages()[0] for each in hidden_values(course, "ann"))
        assert "earns nothing" in ann.pages()[0] and "sneak" not in watcher.log


@sweep
def test_a_score_on_held_out_data_is_not_given_early(built_lesson, tmp_path):
    name = "09-real-patients"
    course = built_lesson(name).copy(tmp_path / "course")
    release(course, name)
    ann = Learner(course, "ann", name)
    ann.submit({"real-patients.ipynb": json.dumps(course.solved(name))})
    with watching(course) as watcher:
        watcher.wait_for("ann: Attempt 1")
    scores, (page,) = course.record(name, "ann").measured.values(), ann.pages()
    assert "scored later" in page and scores
    assert not [score for score in scores if f"{score.value:.3f}" in page]


def given_to(account, upload):
    for path in [upload, *upload.iterdir()]:
        os.chown(path, pwd.getpwnam(account).pw_uid, -1)
    return upload


@sweep
@as_root
@pytest.mark.parametrize("by_hand", [False, True])
def test_an_upload_under_anothers_name_is_noticed_and_gets_no_feedback(course, by_hand):
    victim, forger = Learner(course, "daemon", NAME), Learner(course, "bin", NAME)
    given_to("daemon", victim.submit({FILE: work(course, **WRONG)}))
    given_to("bin", forger.submit({FILE: work(course)}, under="daemon"))
    if by_hand:
        course.run("nbgrader", "collect", NAME)
        course.call("grade", NAME)
    with watching(course) as watcher:
        watcher.wait_for("daemon: .*early feedback")
        eventually(lambda: "came from the account bin" in course.call("status"))
    mark_all(course, "daemon")
    assert len(victim.pages()) == 1 and forger.pages() == []
    assert exported(course) == {"daemon": "held back"}
    said = course.call("status")
    if by_hand:
        course.call(*pasted(said, "attempts", NUMBER="1"))
    course.call(*pasted(said, "accept"))
    assert exported(course) == {"daemon": 22}


@sweep
@as_root
def test_an_upload_that_is_dated_back_is_held(course):
    policy = f"timezone = 'UTC'\n[late]\nlast_day = 1\n[assignments.{NAME}]\ndue = 2021-02-01"
    (course.root / "course.toml").write_text(policy)
    upload, early = (
        Learner(course, "bin", NAME).submit({FILE: work(course)}),
        "2021-02-01 09:00:00 UTC",
    )
    (upload / "timestamp.txt").write_text(early)
    given_to("bin", upload.rename(upload.with_name(f"bin+{NAME}+{early}+x")))
    with watching(course) as watcher:
        watcher.wait_for("Held back: .* was last written on")
    mark_all(course, "bin")
    assert exported(course) == {"bin": "held back"}


@sweep
def test_it_polls_canvas_and_comments_but_sends_no_grade(course, monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    shutil.rmtree(course.exchange)
    with running(Canvas(Student(1, "Ng, Ann"), Student(2, "Li, Bo"))) as canvas:
        ann = canvas.students[1]
        course.call("pull", NAME, canvas.address)
        canvas.hand_in(1, "2021-02-01T12:00:00Z", {FILE: work(course, **WRONG)})
        # Canvas takes the first comment, and its answer is lost.
        canvas.after = lambda method, _: (500, {}) if method == "PUT" else None
        with watching(course, "--canvas-every", 1) as watcher:
            watcher.wait_for("in Canvas: .* error 500")
        canvas.after = lambda *_: None
        with watching(course, "--canvas-every", 1) as watcher:
            eventually(lambda: "early feedback" in course.call("status", "1", "--why"))
            (early,) = (each["comment"] for each in ann.comments)
            assert "16 of 26 points so far" in early and "yet to mark" in early
            assert not [v for v in hidden_values(course, "1") if v in " ".join(early.split())]
            canvas.hand_in(1, "2021-02-01T13:00:00Z", {FILE: work(course)})
            watcher.wait_for("1: Posted to Canvas: early")
            mark_all(course, "1")
            watcher.wait_for("1: Posted to Canvas: final")
        assert [each["attempt"] for each in ann.comments] == [1, 2, 2] and ann.score is None
        assert re.search(r"\b26 of 26 points\n", ann.comments[-1]["comment"])
        course.call("push", NAME, "--yes")
        assert len(ann.comments) == 3 and ann.score == 52
