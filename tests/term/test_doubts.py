"""A mark that is in doubt has no number anywhere, and the advice that comes with it settles it."""

import json
import zipfile

import pytest

from scratch_course import cell, records, zipped
from term_course import (
    A_DAY_LATE,
    FILE,
    NAME,
    ON_TIME,
    TWO_DAYS_LATE,
    WRONG,
    collect,
    exported,
    gradebook_of,
    graded_and_marked,
    pasted,
    save,
    set_policy,
    totals,
    work,
    worksheet,
)
from triagestaff.model.files import read_tree

pytestmark = pytest.mark.sweep


def test_a_held_mark_is_in_no_export_total_report_or_feedback(course):
    set_policy(course)
    collect(
        course,
        {f"a_1_1_{FILE}": work(course), f"b_LATE_2_2_{FILE}": work(course, **WRONG)},
        at=A_DAY_LATE,
    )
    graded_and_marked(course)
    course.run("nbgrader", "generate_feedback", NAME)
    said = course.call("attempts", NAME, "2", "--handed-in-at", "2999-02-02 09:00")
    assert "in the future" in said and "in the future" in course.call("status")

    assert exported(course) == {"1": 26, "2": "held back"}
    row = records(course.root / "out.csv", "student_id")["2"]
    assert {row[part] for part in ("late_penalty", "cost_threshold", "why-logs")} == {""}
    assert zipfile.ZipFile(course.root / f"{NAME}-feedback.zip").namelist() == [f"a_1_1_{FILE}"]
    assert totals(course, "--missing-as-zero") == {"1": "100", "2": ""}
    course.run("nbgrader", "export", "--to", "theirs.csv", f"--assignment=['{NAME}']")
    assert records(course.root / "theirs.csv", "student_id")["2"]["raw_score"] == ""
    course.run("nbgrader", "generate_feedback", NAME)
    assert not [*course.folder("feedback", NAME, "2").glob("*.html")]
    course.call("report", NAME)
    assert "1 graded, 1 held back" in (course.root / "reports" / f"{NAME}.html").read_text()

    course.call(*pasted(said, "attempts", TIME=A_DAY_LATE))
    assert exported(course) == {"1": 26, "2": 19.8}


@pytest.mark.parametrize(
    ("flag", "time", "cause", "as_it_stands"),
    [
        ("LATE_", "2021-12-02 09:00", "months late", 0),
        ("LATE_", ON_TIME, "not after the due date, but Canvas marks it as late", 26),
        ("", A_DAY_LATE, "Canvas does not mark it as late", 23.4),
        ("", "2020-08-01 16:00", "months before the due date", 26),
        ("", "2020-02-01 16:00", "about a year before the due date", 26),
    ],
)
def test_a_time_that_is_hard_to_believe(course, flag, time, cause, as_it_stands):
    set_policy(course)
    collect(course, {f"a_{flag}{s}_{s}_{FILE}": work(course) for s in (1, 2)}, at=time)
    assert cause in (said := graded_and_marked(course))
    course.call(*pasted(said, "accept"))
    assert exported(course) == {"1": as_it_stands, "2": "held back"}
    course.call(*pasted(course.call("accept", NAME), f"accept {NAME} --doubt"))
    assert set(exported(course).values()) == {as_it_stands}
    course.call("attempts", NAME, "2", "--handed-in-at", "2999-01-01 12:00")
    course.call("accept", NAME, "1", "--undo")
    assert set(exported(course).values()) == {"held back"}
    (course.root / "course.toml").unlink()  # Now no time can change a mark.
    assert set(exported(course).values()) == {26}


def test_refused_work_is_never_missing(course):
    (course.root / "course.toml").write_text('attempts = "best"')
    torn = zipped({FILE: work(course)})[:-40]
    roster = "--roster", gradebook_of(course, ann="Ng, Ann", bo="Li, Bo", cy="Oz, Cy")
    collect(
        course,
        {"ngann_1_1_a.zip": torn, "libo_2_2_a.zip": torn, f"ozcy_3_3_{FILE}": work(course)},
        *roster,
    )
    collect(course, {"ozcy_3_4_a.zip": torn})
    assert "2 held back" in graded_and_marked(course)
    assert totals(course, "--missing-as-zero") == {"1": "", "2": "", "3": "100"}
    course.call("accept", NAME, "bo")
    collect(course, {"ann.ipynb": work(course)})
    graded_and_marked(course)
    assert totals(course, "--missing-as-zero") == {"1": "100", "2": "0", "3": "100"}


def test_work_that_is_nobodys_holds_those_who_have_none(course):
    roster = "--roster", gradebook_of(course, ann="Ng, Ann", bo="Li, Bo")
    collect(course, {"ann.ipynb": work(course), FILE: work(course), "notes.txt": ""}, *roster)
    graded_and_marked(course)
    assert exported(course) == {"1": 26, "2": "held back"}
    collect(course, {"ann.ipynb": work(course), "notes.txt": ""})
    assert exported(course) == {"1": 26, "2": "missing"}


def test_an_accident_holds_the_mark_also_from_an_attempt_that_does_not_count(course):
    set_policy(course)
    needs = {
        "log_loss": "import absent_module\ndef log_loss(y, p): return absent_module.loss(y, p)"
    }
    worse = WRONG | {"cost_threshold": "def cost_threshold(a, b): return 0"}
    for number, (first, second) in enumerate([(needs, needs | worse | needs), (WRONG, {})], 1):
        uploads = {
            f"a_1_{number}1_{FILE}": work(course, **first),
            f"a_2_{number}2_{FILE}": work(course, **second),
        }
        collect(course, uploads)
    assert "without the module absent_module" in graded_and_marked(course)
    assert exported(course) == {"1": "held back", "2": 26}
    course.call("accept", NAME, "1")
    assert exported(course)["1"] == 22


def test_an_override_is_looked_at_again_when_its_test_changes(course):
    test = "cost_threshold-any-costs"
    rounding = {"cost_threshold": "def cost_threshold(a, b): return round(a / (a + b), 2)"}
    collect(course, {f"{s}.ipynb": work(course, **rounding) for s in ("ann", "bo", "cy")})
    graded_and_marked(course)
    for student, score in {"ann": 1, "bo": 2}.items():
        course.mark(NAME, student, test, score)

    def edit(old, new):
        course.edit_source(
            NAME, lambda nb: cell(nb, test).update(source=cell(nb, test).source.replace(old, new))
        )
        course.call("build", NAME), course.call("grade", NAME)

    edit("with checking", "# Only a comment.\nwith checking")
    assert exported(course) == {"ann": 25, "bo": 26, "cy": 24}
    edit("expected=balance", "expected=balance, within=0.01")
    assert exported(course) == {"ann": "held back", "bo": 26, "cy": 26}
    course.mark(NAME, "ann", test, None)
    assert exported(course)["ann"] == 26


def test_a_members_own_upload_beside_the_groups(course):
    roster = "--roster", gradebook_of(course, ann="Ng, Ann", bo="Li, Bo")
    save(course.root / "groups.csv", [["Group", "ID"], ["Red", 1], ["Red", 2]])
    collect(course, {f"red_1_1_{FILE}": work(course, **WRONG)}, *roster, "--groups", "groups.csv")
    said = collect(course, {"bo.ipynb": work(course)})
    graded_and_marked(course)
    assert exported(course) == {"1": 22, "2": "held back"}
    course.call(*pasted(said, "part"))
    graded_and_marked(course)
    assert exported(course) == {"1": 22, "2": 26}
    course.call("join", "2", "group-red", "--in", NAME), course.call(*pasted(said, "accept"))
    assert exported(course) == {"1": 22, "2": 22}


def test_a_worksheet_that_is_newer_than_the_work(course):
    set_policy(course)
    ann = 11, "Ann Ng", "ann@example.edu"
    entries = {f"Ann Ng_11_assignsubmission_file/{FILE}": work(course)}
    collect(course, entries, "--roster", worksheet(course, "old.csv", (*ann, ON_TIME)))
    graded_and_marked(course)
    said = course.call(
        "export",
        NAME,
        "--into",
        worksheet(course, "new.csv", (*ann, TWO_DAYS_LATE)),
        "--out",
        "up.csv",
    )
    assert "0 marks" in said and "was not collected" in said
    course.call("collect", NAME, "d.zip", "--roster", "new.csv")
    assert exported(course) == {"ann@example.edu": 20.8}


def test_advice_can_be_pasted_for_any_id_and_names_the_attempt(course):
    set_policy(course)
    for text, time in (("First.", "2999-01-01 10:00"), ("Second.", "2999-01-02 10:00")):
        collect(course, {"o'brien $x.ipynb": work(course, text)}, at=time)
    for time in (TWO_DAYS_LATE, A_DAY_LATE):
        course.call(*pasted(graded_and_marked(course), "attempts", TIME=time))
    graded_and_marked(course)
    assert exported(course) == {"o'brien $x": 23.4}
    assert "− 2.6 (late) = 23.4 of 26" in course.call(
        *pasted(course.call("status", "o'brien $x"), "status")
    )


def test_an_ordinary_week_raises_no_doubt_and_reading_writes_nothing(course):
    set_policy(course, "grace_minutes = 15\nfree_days = 1")
    times = [ON_TIME, "2021-02-01 17:00", "2021-02-01 17:10", A_DAY_LATE, "2021-01-10 08:00", "-"]
    flags = ["1 hour early", "20 secs late", "10 mins late", "16 hours late", "22 days early", ""]
    people = [
        (
            n,
            "Ann Ng",
            f"ann{n}@example.edu",
            time,
            "",
            f"Submitted for grading - {flag}" if flag else "No submission",
        )
        for n, (time, flag) in enumerate(zip(times, flags, strict=True), 1)
    ]
    texts = [
        work(course),
        work(course, **WRONG),
        json.dumps(course.blank(NAME)),
        work(course),
        work(course),
    ]
    entries = {f"Ann Ng_{n}_assignsubmission_file/{FILE}": text for n, text in enumerate(texts, 1)}
    for _ in range(2):
        collect(course, entries, "--roster", worksheet(course, "w.csv", *people))
    graded_and_marked(course)  # as in Formgrader, so that the ledger lacks these marks

    before = read_tree(course.root, hidden=True)
    assert "no mark is in doubt" in course.call("accept", NAME)
    assert "26 / 26" in course.call("status", "ann1@example.edu", "--why")
    course.call("status"), course.call("attempts", NAME, "ann2@example.edu")
    for command in (["totals"], ["report", NAME]):
        course.call(*command, "--out", course.root.with_name("elsewhere"))
    course.run("nbgrader", "export", "--to", course.root.with_name("elsewhere"))
    assert read_tree(course.root, hidden=True) == before
