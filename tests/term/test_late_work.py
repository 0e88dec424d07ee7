"""Late work and attempts, from the download to the mark."""

import os
import shutil
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from scratch_course import cell, read
from term_course import (
    A_DAY_LATE,
    FILE,
    NAME,
    ON_TIME,
    OTHER,
    TWO_DAYS_LATE,
    WRONG,
    collect,
    exported,
    feedback,
    mark_all,
    set_policy,
    work,
)
from triagestaff.term.attempt_folders import attempts_in

pytestmark = pytest.mark.sweep
HEADER = (
    "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission)\n"
)


def upload(student, number, late=False):
    return f"a_{'LATE_' * late}{student}_{number}_{FILE}"


def test_a_deduction_is_explained_follows_an_extension_and_shows_in_nbgrader(course):
    set_policy(course)
    assert "in case they join" in course.call("extend", "all", "3", "--days", "1")
    collect(course, {upload(1, 1): work(course)}, at=ON_TIME)
    late = {upload(s, s, late=True): work(course) for s in (2, 3)}
    collect(course, late | {upload(4, 4): work(course)}, at=TWO_DAYS_LATE)
    course.call("grade", NAME)
    mark_all(course, *"1234")
    assert exported(course) == {"1": 26, "2": 20.8, "3": 23.4, "4": 26}
    page = feedback(course, "2")
    assert (
        "Wed 3 Feb 2021, 09:30 EST, 1 day 16 hours 30 minutes after" in page
        and "2 days cost 20%" in page
    )
    with course.gradebook() as gradebook:
        assert gradebook.find_assignment(NAME).duedate == datetime(2021, 2, 1, 22)
        extended = gradebook.find_submission(NAME, "3")
        assert extended.extension == timedelta(days=1)
        assert extended.late_submission_penalty == pytest.approx(2.6)

    course.call("extend", NAME, "2", "--until", "2021-02-03 12:00")
    course.call("extend", "all", "3", "--hours", "0")
    assert exported(course) == {"1": 26, "2": 26, "3": 20.8, "4": 26}
    (course.root / "course.toml").unlink()
    assert set(exported(course).values()) == {26}
    with course.gradebook() as gradebook:
        assert gradebook.find_assignment(NAME).duedate is None


def test_work_flagged_as_late_is_held_until_it_has_a_time(course):
    set_policy(course)
    entries = {upload(s, s, late=s > 1): work(course) for s in (1, 2, 3)}
    assert "--handed-in-at" in collect(course, entries)
    course.call("grade", NAME)
    mark_all(course, *"123")
    assert exported(course) == {"1": 26, "2": "held back", "3": "held back"}
    assert "23.4 / 26" in course.call("attempts", NAME, "2", "--handed-in-at", A_DAY_LATE)
    collect(course, entries, at=TWO_DAYS_LATE)
    course.call("grade", NAME)
    assert exported(course) == {"1": 26, "2": 23.4, "3": 20.8}


@pytest.mark.parametrize("policy", ["course.toml", "nbgrader"])
def test_a_late_second_attempt_never_costs_the_first_its_marks(course, policy):
    if policy == "nbgrader":
        course.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
        course.run("nbgrader", "db", "assignment", "add", NAME, "--duedate=2021-02-01 22:00:00 UTC")
    else:
        set_policy(course)
    collect(course, {upload(1, 1): work(course, "First.")}, at=f"{ON_TIME} -0500")
    course.call("grade", NAME)
    mark_all(course, "1")
    collect(course, {upload(1, 2, late=True): work(course, "Second.")}, at=f"{A_DAY_LATE} -0500")
    assert exported(course) == {"1": "not graded yet"}
    course.call("grade", NAME)
    assert exported(course) == {"1": 26} and "and not the latest" in feedback(course, "1")

    assert "not fully marked" in course.call("attempts", NAME, "1", "--choose", "2")
    course.mark(NAME, "1", "why-costs", 1)
    assert exported(course) == {"1": 0 if policy == "nbgrader" else 21.6}
    assert "26 / 26" in course.call("attempts", NAME, "1", "--choose", "auto")
    assert "There is no attempt 3" in course.call("attempts", NAME, "1", "--choose", "3", ok=False)


def test_written_marks_decide_between_attempts_and_none_is_given_twice(course):
    def on_the_desk():
        return cell(read(course.folder("autograded", NAME, "1")), "why-costs").source

    set_policy(course)
    collect(course, {upload(1, 1): work(course, "First.", **WRONG)}, at=ON_TIME)  # at most 22
    collect(course, {upload(1, 2, True): work(course, "Second.")}, at=A_DAY_LATE)  # at most 23.4
    course.call("grade", NAME)
    assert on_the_desk() == "Second."
    course.mark(NAME, "1", "why-logs", 3)
    course.mark(NAME, "1", "why-costs", 0, "Says nothing.")  # 20.7
    assert exported(course) == {"1": "not fully marked"} and on_the_desk() == "First."
    course.mark(NAME, "1", "why-costs", 1, "A start.")  # 20
    assert exported(course) == {"1": 20.7} and on_the_desk() == "Second."
    page = feedback(course, "1")
    assert "Says nothing." in page and "A start." not in page

    shutil.rmtree(course.root / "autograded")  # A backup has only the gradebook and submitted/.
    course.call("grade", NAME)
    assert exported(course) == {"1": 20.7}
    course.call("extend", NAME, "1", "--days", "1")
    assert exported(course) == {"1": 23}


def test_a_damaged_attempt_holds_the_mark_only_if_it_could_be_better(course):
    set_policy(course)
    collect(course, {upload(1, 1): work(course), upload(2, 2): work(course, **WRONG)}, at=ON_TIME)
    collect(course, {upload(s, 10 + s): work(course)[:900] for s in (1, 2)}, at=A_DAY_LATE)
    course.call("grade", NAME)
    mark_all(course, "1", "2")
    assert exported(course) == {"1": 26, "2": "held back"}
    assert "Your latest upload could not be read" in feedback(course, "1")
    assert "22 / 26" in course.call("attempts", NAME, "2", "--choose", "1")


def test_free_days_are_spent_in_the_order_of_the_due_dates(course):
    set_policy(course, "free_days = 2", f"[assignments.{OTHER}]\ndue = 2021-01-25T17:00:00")
    earlier = {f"a_LATE_{s}_{s}_spread.ipynb": work(course, name=OTHER) for s in (1, 2)}
    collect(course, earlier, name=OTHER)
    course.call("attempts", OTHER, "1", "--handed-in-at", "2021-01-26 10:00")
    collect(course, {upload(s, 10 + s, True): work(course) for s in (1, 2, 3)}, at=TWO_DAYS_LATE)
    course.call("grade", NAME)
    mark_all(course, *"123")
    assert exported(course) == {"1": 23.4, "2": "held back", "3": 26}
    assert "used 1 of your free late days" in feedback(course, "1")
    assert "Free late days left: 0 of 2" in course.call("status", "1")
    course.call("excuse", OTHER, "2")
    assert exported(course)["2"] == 26


def test_going_back_to_an_earlier_version_is_a_new_attempt(course):
    for text in "ABA":
        collect(course, {"ann.ipynb": work(course, text)})
    found = attempts_in(course.folder("submitted", NAME, "ann"))
    assert [cell(read(each.folder), "why-costs").source for each in found] == list("ABA")


def test_an_earlier_download_that_is_collected_afterwards_can_still_count(course):
    set_policy(course)
    collect(course, {upload(1, 2, late=True): work(course, "Second.")}, at=A_DAY_LATE)
    for outcome in ("1 earlier", "1 unchanged"):
        assert outcome in collect(course, {upload(1, 1): work(course, "First.")})
    course.call("grade", NAME)
    mark_all(course, "1")
    assert exported(course) == {"1": 26}


def test_an_attempt_that_nbgraders_exchange_overwrites_is_kept(course):
    set_policy(course)
    folder = course.folder("submitted", NAME, "ann")
    for when, text in [("2021-02-01 21:00:00 UTC", "First."), ("2021-02-03 21:00:00 UTC", "Last.")]:
        shutil.rmtree(folder, ignore_errors=True)  # as `nbgrader collect --update` does
        course.hand_in(NAME, "ann", course.solved(NAME, **{"why-costs": text}))
        (folder / "timestamp.txt").write_text(when)
        course.call("grade", NAME)
        mark_all(course, "ann")
        assert exported(course) == {"ann": 26}


def test_one_collect_from_the_exchange_after_the_deadline_loses_no_attempt(course):
    set_policy(course)
    for when, answers in [("2021-02-01 21:00:00.5 UTC", {}), ("2021-02-02 23:00:00.5 UTC", WRONG)]:
        folder = course.root / "exchange" / "triage" / "inbound" / f"ann+{NAME}+{when}+abc"
        folder.mkdir(parents=True)
        (folder / FILE).write_text(work(course, **answers))
        (folder / "timestamp.txt").write_text(when)
    course.run("nbgrader", "collect", NAME)
    for _ in range(2):
        course.call("grade", NAME)
    mark_all(course, "ann")
    assert exported(course) == {"ann": 26}
    assert len(attempts_in(course.folder("submitted", NAME, "ann"))) == 2


@pytest.mark.parametrize("step", range(3))
def test_an_interrupted_collect_loses_no_time_and_no_attempt(course, monkeypatch, step):
    set_policy(course)
    collect(course, {upload(1, 1): work(course, "First.")}, at=ON_TIME)
    entries, renames = {upload(s, 10 + s): work(course, "Next.") for s in (1, 2)}, iter(range(9))

    def rename(path, target):
        if next(renames) == step:
            raise OSError("Cut off.")
        os.rename(path, target)

    with monkeypatch.context() as patched:
        patched.setattr(Path, "rename", rename)
        collect(course, entries, at=A_DAY_LATE, ok=False)
    collect(course, entries, at=A_DAY_LATE)
    times = [[str(a.at) for a in attempts_in(course.folder("submitted", NAME, s))] for s in "12"]
    assert times == [["2021-02-01 21:00:00", "2021-02-02 14:30:00"], ["2021-02-02 14:30:00"]]


def test_moodle_gives_each_students_time_drafts_and_a_shared_address(course):
    set_policy(course)
    rows = [
        ("Ann", "home@example.edu", "Submitted for grading", "Monday, 1 February 2021, 4:59 PM"),
        ("Bo", "HOME@example.edu", "Submitted - 1 min late", "Monday, 1 February 2021, 5:01 PM"),
        ("Cy", "cy@example.edu", "Draft (not submitted)", "Monday, 1 February 2021, 9:00 AM"),
        ("Di", "di@example.edu", "Submitted for grading", "02/01/2021 16:00"),
        ("Ed", "ed@example.edu", "No submission", "-"),
    ]
    lines = (f'Participant {n},{r[0]},{r[1]},{r[2]},,26,"{r[3]}"\n' for n, r in enumerate(rows, 1))
    (course.root / "sheet.csv").write_text(HEADER + "".join(lines))
    entries = {
        f"{r[0]}_{n}_assignsubmission_file/{FILE}": work(course) for n, r in enumerate(rows, 1)
    }
    said = collect(course, entries, "--roster", "sheet.csv")
    assert "draft" in said and "could be two different days" in said
    assert "draft" in course.call("grade", NAME)
    mark_all(course, *course.students("submitted", NAME))
    assert exported(course) == {
        **{"home@example.edu~ann": 26, "home@example.edu~bo": 23.4},
        **dict.fromkeys(["cy@example.edu", "di@example.edu", "ed@example.edu"], "held back"),
    }
    sheet = course.root / "sheet.csv"
    sent_in = sheet.read_text().replace("Draft (not submitted)", "Submitted - 16 hours late")
    sheet.write_text(sent_in.replace("Monday, 1 February 2021, 9:00 AM", "2021-02-02 09:00"))
    collect(course, entries, "--roster", "sheet.csv")
    course.call("grade", NAME)
    assert exported(course)["cy@example.edu"] == 23.4
    assert "3 marks" in course.call("export", NAME, "--into", "sheet.csv", "--out", "up.csv")


def test_a_late_plugin_in_the_courses_folder(course):
    (course.root / "halving.py").write_text(
        "from nbgrader.plugins import BasePlugin\n"
        "class Half(BasePlugin):\n"
        "    def late_submission_penalty(self, student_id, score, seconds): return score / 2\n"
    )
    course.configure("c.AssignLatePenalties.plugin_class = 'halving.Half'")
    (course.root / "course.toml").write_text(f"[assignments.{NAME}]\ndue = 2021-02-01T17:00:00Z")
    collect(course, {upload(1, 1, True): work(course)}, at=f"{A_DAY_LATE} UTC")
    course.run("nbgrader", "autograde", NAME)
    mark_all(course, "1")
    assert exported(course) == {"1": 13}
    course.configure("c.AssignLatePenalties.plugin_class = 'nowhere.Half'")
    assert "late plug-in cannot be used" in course.call("status", ok=False)


def test_status_names_the_setting_that_a_late_canvas_mark_waits_for(course):
    set_policy(course)
    collect(course, {upload(2, 2, late=True): work(course)}, at=TWO_DAYS_LATE)
    course.call("grade", NAME)
    mark_all(course, "2")
    said = course.call("status")
    assert 'deducted_by = "course"' in said and "Next: course export" not in said
    set_policy(course, 'deducted_by = "course"')
    said = course.call("status")
    assert "deducted_by" not in said and "Next: course export" in said


def test_commands_run_too_early_say_what_comes_first(course, tmp_path):
    set_policy(course)
    roster = tmp_path / "lms.csv"
    roster.write_text(f"Student,ID,{NAME} (7)\nPoints Possible,,26\nSimulated A,1,\n")
    export = "export", NAME, "--into", roster, "--out", tmp_path / "marks.csv"
    assert "Run `course collect` first" in course.call("grade", NAME)
    assert "Run `course collect` first" in course.call(*export, ok=False)
    collect(course, {upload(1, 1): work(course)}, at=ON_TIME)
    course.call("grade", NAME)
    said = course.call(*export)
    assert "do not import it" in said and "Import marks.csv" not in said
