"""Group work, and what is Canvas's alone."""

import json
import zipfile

import pytest

from lms_formats import EARLY, FORMATS, PEOPLE
from scratch_course import table
from term_course import FILE, NAME, WRONG, collect, exported, mark_all, save, set_policy, work

pytestmark = pytest.mark.sweep
CANVAS = FORMATS["canvas"]


@pytest.mark.parametrize("roster", [["--roster", "sheet.csv"], []])
def test_a_moodle_groups_number_is_never_taken_for_a_participants(course, roster):
    header = "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade".split(",")
    teams = {1: "C++", 2: "C++", 3: "C#", 4: "C#", 5: "Team Late"}
    rows = [
        [f"Participant {n}", f"P {n}", f"p{n}@example.edu", "", team, "", "26"]
        for n, team in teams.items()
    ]
    save(course.root / "sheet.csv", [header, *rows])
    entries = {
        f"C++_3_assignsubmission_file/{FILE}": work(course),
        f"C#_5_assignsubmission_file/{FILE}": work(course, **WRONG),
    }
    collect(course, entries, *roster)
    assert "2 graded" in course.call("grade", NAME)
    mark_all(course, *course.students("submitted", NAME))
    course.call("export", NAME, "--into", "sheet.csv", "--out", "up.csv")
    marks = {row[0][-1]: row[2] for row in table(course.root / "up.csv")[1:]}
    assert marks == {"1": "26.00", "2": "26.00", "3": "22.00", "4": "22.00"}
    if roster:
        assert "4 totals" in course.call("totals", "--out", "totals.csv")
    names = zipfile.ZipFile(course.root / f"{NAME}-feedback.zip").namelist()
    assert sorted(name.partition("/")[0] for name in names) == sorted(
        e.partition("/")[0] for e in entries
    )

    save(course.root / "sheet.csv", [row[:4] + row[5:] for row in [header, *rows]])
    said = collect(course, entries, "--roster", "sheet.csv", ok=False)
    assert "named 'C++', but participant 3 is P 3" in said


def test_canvas_groups_with_numbers_for_names(course):
    people = [(1, "one", "User", "One"), *PEOPLE]
    set_policy(course)
    save(course.root / "lms.csv", CANVAS.grades(people, {}))
    members = [("lab_1", 101), ("lab_1", 102), ("1", 103)]
    save(
        course.root / "groups.csv",
        [["name", "canvas_user_id", "group_name"], *(["", n, g] for g, n in members)],
    )
    entries = {
        f"lab_1_LATE_102_77001_{FILE}": work(course),
        f"1_103_77002_{FILE}": work(course, **WRONG),
    }
    assert "give --groups" in collect(course, entries, "--roster", "lms.csv", ok=False)
    assert "two ways" in collect(course, {f"lab_1_102_77001_{FILE}": work(course)}, ok=False)
    collect(course, entries, "--roster", "lms.csv", "--groups", "groups.csv")
    course.call("grade", NAME)
    mark_all(course, "group-lab-1", "group-1")
    course.call("attempts", NAME, "101", "--handed-in-at", "2021-02-02 09:00")
    assert exported(course) == {"1": "missing", "101": 23.4, "102": 23.4, "103": 22}
    assert CANVAS.feedback(course.root, people).keys() == {102, 103}
    course.call("extend", NAME, "101", "--days", "1")
    course.call("drop", "103")
    assert exported(course) == {"1": "missing", "101": 26, "102": 26}
    course.call("report", NAME)


@pytest.fixture
def marked(course):
    collect(
        course, {k: v for p in PEOPLE for k, v in CANVAS.entries(p, EARLY, work(course)).items()}
    )
    course.call("grade", NAME)
    mark_all(course, "101", "102", "103")
    course.mark(NAME, "101", "why-logs", 2, "Costs $5 or $10, *not* <b>: use $a<b^2$.")
    return course


def test_cells_that_canvas_does_not_take_are_left_and_formulas_are_drawn(marked):
    rows = CANVAS.grades(PEOPLE, {})
    rows[3][5], rows[4][5] = "N/A", "EX"
    save(marked.root / "lms.csv", rows)
    marked.call("export", NAME, "--into", "lms.csv", "--out", "up.csv")
    assert CANVAS.imported(marked.root / "up.csv", PEOPLE) == {101: 50}
    summary = "".join(json.loads(CANVAS.feedback(marked.root, PEOPLE)[101])["cells"][0]["source"])
    assert r"<span>\$</span>10, &#42;not&#42; &#60;b&#62;: use $a\lt b^2$." in summary
    assert "would overwrite" in marked.call(
        "export", NAME, "--into", "lms.csv", "--out", "lms.csv", ok=False
    )
    marked.call("excuse", NAME, "101")
    marked.call("export", NAME, "--into", "lms.csv", "--out", "up.csv")
    assert table(marked.root / "up.csv")[2:] == [["Müller, Zoë", "101", "A", "EX"]]
