"""An instructor's slip is refused, or can be taken back and then leaves nothing in any mark."""

import json
from pathlib import Path

import pytest

from scratch_course import cell, zipped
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
    gradebook_of,
    graded_and_marked,
    mark_all,
    pasted,
    save,
    set_policy,
    totals,
    work,
    worksheet,
)

pytestmark = pytest.mark.sweep
ANN, BO = ("Ann Ng", "ann@example.edu"), ("Bo Li", "bo@example.edu")


def test_another_sections_download_is_taken_back_with_its_students(course):
    collect(
        course,
        {
            f"a_1_1_{FILE}": work(course, "Mine.", **WRONG),
            f"a_2_2_{FILE}": json.dumps(course.blank(NAME)),
        },
    )
    course.call("grade", NAME), mark_all(course, "1")
    collect(course, {f"a_{s}_{10 + s}_{FILE}": work(course, "Not mine.") for s in (1, 2, 7)})
    graded_and_marked(course)
    assert exported(course) == dict.fromkeys("127", 26)
    course.call("collect", "--undo")
    assert exported(course) == {"1": 22, "2": 0}
    assert course.record(NAME, "1").points == 16 and course.students("autograded", NAME) == [
        "1",
        "2",
    ]
    assert len([*course.root.glob(f"submitted/*/.attempts/{NAME}/taken-back-*/{FILE}")]) == 3
    course.call("collect", NAME, "--undo")
    assert exported(course) == {} and "no collect" in course.call("collect", "--undo", ok=False)


@pytest.mark.parametrize("step", range(3))
def test_an_undo_that_is_cut_off_can_be_run_again(course, monkeypatch, step):
    collect(course, {f"a_1_1_{FILE}": work(course, **WRONG)})
    collect(course, {f"a_{s}_{10 + s}_{FILE}": work(course) for s in (1, 2)})
    renames, rename = iter(range(9)), Path.rename

    def failing(path, target):
        if next(renames) == step:
            raise OSError("Cut off.")
        return rename(path, target)

    with monkeypatch.context() as patched:
        patched.setattr(Path, "rename", failing)
        course.call("collect", "--undo", ok=False)
    course.call("collect", "--undo")
    graded_and_marked(course)
    assert exported(course) == {"1": 22}


def test_a_typed_time_and_a_zone_can_be_corrected(course):
    set_policy(course)
    collect(course, {"ann.ipynb": work(course)}, at=TWO_DAYS_LATE)
    course.call("collect", NAME, "d.zip", "--handed-in-at", ON_TIME)
    collect(course, {"ann.ipynb": work(course)}, at=A_DAY_LATE)  # A later download has nothing new.
    graded_and_marked(course)
    assert exported(course) == {"ann": 26}
    policy = course.root / "course.toml"
    policy.write_text(policy.read_text().replace("America/New_York", "Asia/Tokyo"))
    assert exported(course) == {"ann": 26}
    course.call("attempts", NAME, "ann", "--handed-in-at", A_DAY_LATE)
    assert "26 / 26" in course.call("attempts", NAME, "ann", "--handed-in-at", "auto")


def test_another_weeks_worksheet_is_refused_or_replaced(course):
    def week(number, time):
        people = ((10 * number + n, *who, time, "Red") for n, who in enumerate((ANN, BO)))
        return worksheet(course, f"week{number}.csv", *people)

    set_policy(course)
    collect(
        course, {f"Red_7_assignsubmission_file/{FILE}": work(course)}, "--roster", week(2, ON_TIME)
    )
    assert "a different worksheet" in course.call(
        "collect", NAME, "d.zip", "--roster", week(1, A_DAY_LATE)
    )
    graded_and_marked(course)
    assert set(exported(course).values()) == {23.4}
    assert "not the worksheet" in course.call(
        "export", NAME, "--into", "week2.csv", "--out", "up.csv", ok=False
    )
    for entry in ("Red_7_assignsubmission_file/spread.ipynb", "ann@example.edu.ipynb"):
        entries = {entry: work(course, name=OTHER)}
        assert f"collected with {NAME}" in collect(
            course, entries, "--roster", "week1.csv", name=OTHER, ok=False
        )
    collect(course, entries, name=OTHER), graded_and_marked(course, OTHER)
    course.call("export", OTHER, "--into", "week1.csv", "--out", "up.csv", ok=False)
    assert "1 mark" in course.call("export", OTHER, "--into", "week2.csv", "--out", "up.csv")


def test_a_withdrawn_extension_leaves_the_group_and_nbgraders_own_counts(course):
    set_policy(course)
    save(course.root / "groups.csv", [["Group", "ID"], ["Red", 1], ["Red", 2]])
    options = "--roster", gradebook_of(course, ann="Ng, Ann", bo="Li, Bo"), "--groups", "groups.csv"
    collect(course, {f"red_LATE_1_1_{FILE}": work(course)}, *options, at=TWO_DAYS_LATE)
    graded_and_marked(course)
    for days, mark in ((2, 26), (0, 20.8)):
        course.call("extend", NAME, "2", "--days", days)
        assert set(exported(course).values()) == {mark}
    with course.gradebook() as gradebook:
        gradebook.grant_extension(NAME, "group-red", days=1)
    assert set(exported(course).values()) == {23.4}


def test_an_exercise_and_a_question_are_dropped_after_marking_and_come_back(course):
    collect(
        course,
        {"ann.ipynb": work(course, **WRONG), "bo.ipynb": work(course, "", **{"why-costs": ""})},
    )
    course.call("grade", NAME), mark_all(course, "ann")
    course.mark(NAME, "ann", "log_loss-any-size", 1), course.mark(NAME, "bo", "why-logs", 3)
    guide = course.folder("source", NAME) / "exercises.toml"
    guide.write_text("[log_loss]\ndropped = true\n[why-logs]\ndropped = true\n")
    assert "2 of the marks for why-logs no longer count" in course.call("build", NAME)
    assert "dropped" in cell(course.blank(NAME), "why-logs").source
    assert "repaired" not in course.call("grade", NAME)
    assert exported(course) == {"ann": 19, "bo": 16}
    guide.unlink()
    course.call("build", NAME), course.call("grade", NAME)
    assert exported(course) == {"ann": 23, "bo": 23}


def test_a_roster_joins_the_ids_that_it_proves(course):
    def moodle(name, number, *options):
        entry = f"Ann Ng_{number}_assignsubmission_file/x.ipynb"
        collect(course, {entry: work(course, name=name)}, *options, name=name)

    moodle(NAME, 11), graded_and_marked(course)
    moodle(OTHER, 21, "--roster", worksheet(course, "w2.csv", (21, *ANN, ON_TIME + " UTC")))
    graded_and_marked(course, OTHER)
    assert set(totals(course, "--missing-as-zero").values()) == {""}
    moodle(NAME, 11, "--roster", worksheet(course, "w1.csv", (11, *ANN, ON_TIME + " UTC")))
    moodle(
        OTHER,
        21,
        "--roster",
        worksheet(course, "w2.csv", (21, ANN[0], "new@example.edu", ON_TIME + " UTC")),
    )
    assert totals(course, "--missing-as-zero") == {ANN[1]: "100"}
    assert "1 mark" in course.call("export", OTHER, "--into", "w2.csv", "--out", "up.csv")
    course.call("collect", NAME, "--undo")
    assert totals(course).keys() == {"11", ANN[1]}


@pytest.mark.parametrize(("answer", "expected"), [("join", ["100"]), ("part", ["50", "50"])])
def test_one_name_under_two_addresses_is_asked_about(course, answer, expected):
    for number, (name, address) in enumerate({NAME: ANN[1], OTHER: "ng@example.edu"}.items(), 1):
        roster = "--roster", worksheet(course, "w.csv", (number, ANN[0], address, ""))
        collect(
            course,
            {f"Ann Ng_{number}_assignsubmission_file/x.ipynb": work(course, name=name)},
            *roster,
            name=name,
        )
        graded_and_marked(course, name)
    assert list(totals(course, "--missing-as-zero").values()) == ["", ""]
    course.call(*pasted(course.call("status"), answer))
    assert list(totals(course, "--missing-as-zero").values()) == expected


def test_an_emailed_notebook_is_an_attempt_of_whoever_has_that_login(course):
    set_policy(course)
    roster = gradebook_of(course, ann="Ng, Ann")
    collect(course, {f"ngann_1_1_{FILE}": work(course, **WRONG)}, "--roster", roster)
    graded_and_marked(course)
    (course.root / "mail.zip").write_bytes(zipped({"Ann.ipynb": work(course)}))
    assert "This is 1." in course.call("collect", NAME, "mail.zip", "--handed-in-at", A_DAY_LATE)
    course.call("grade", NAME)
    assert exported(course) == {"1": 23.4} and course.standing(NAME, "1").receipt.lms == "canvas"
    course.call("part", "1", "Ann"), course.call("grade", NAME)
    assert exported(course) == {"1": 22, "Ann": "not fully marked"}


def test_a_typed_time_never_reaches_work_that_an_earlier_collect_brought(course):
    set_policy(course)
    (folder := course.root / "in").mkdir()
    (folder / "ann.ipynb").write_text(work(course))
    course.call("collect", NAME, folder)
    (folder / "bo.ipynb").write_text(work(course))
    for time in (TWO_DAYS_LATE, TWO_DAYS_LATE, A_DAY_LATE):
        course.call("collect", NAME, folder, "--handed-in-at", time)
    graded_and_marked(course)
    assert exported(course) == {"ann": 26, "bo": 23.4}


def test_a_due_date_in_the_wrong_year_holds_and_one_moved_in_nbgrader_counts(course):
    set_policy(course)
    collect(course, {"ann.ipynb": work(course)}, at=TWO_DAYS_LATE)
    graded_and_marked(course)
    course.run("nbgrader", "db", "assignment", "add", NAME, "--duedate=2021-02-02 22:00:00 UTC")
    assert exported(course) == exported(course) == {"ann": 23.4}
    assert "moved in nbgrader" in course.call("status")
    policy = course.root / "course.toml"
    policy.write_text(policy.read_text().replace("2021-02-01", "2021-01-31"))
    assert exported(course) == {"ann": 18.2}
    policy.write_text(policy.read_text().replace("2021", "2022"))
    assert exported(course) == {"ann": "held back"}
