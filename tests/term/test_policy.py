"""course.toml, times, and the arithmetic of lateness and totals."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from triagestaff.model.errors import CourseError
from triagestaff.model.question import Question
from triagestaff.term.facts import Graded
from triagestaff.term.policy import Late, Policy, Rules
from triagestaff.term.rules.attempts import Attempt
from triagestaff.term.rules.best_attempt import Contender
from triagestaff.term.rules.lateness import Deadline
from triagestaff.term.rules.mark import Mark
from triagestaff.term.rules.records import Folder, Points
from triagestaff.term.rules.totals import total_of
from triagestaff.term.times import read_time
from triagestaff.term.timestamps import parse_timestamp

NEW_YORK, ZONE = ZoneInfo("America/New_York"), 'timezone = "America/New_York"\n'


def earning(score):
    points = Points("a", {}, {"q": Question("n", "q", 10, "", "", [], "")}, {"q": "n"})
    return Contender(
        points, Graded(files="f", scores={"q": score}), {}, Attempt(Folder("s", 1, "", "f"))
    )


def policy(tmp_path, text):
    (tmp_path / "course.toml").write_text(text)
    return Policy.read(tmp_path / "course.toml", ["02-knn"])


@pytest.mark.parametrize(
    ("due", "utc"),
    [
        ("2027-02-01T17:00:00", "2027-02-01 22:00:00"),
        ("2027-07-01T17:00:00", "2027-07-01 21:00:00"),
        ("2027-02-01T17:00:00+01:00", "2027-02-01 16:00:00"),
        ('"2027-02-01 17:00 -0500"', "2027-02-01 22:00:00"),
        ('"1 Feb 2027, 5:00 PM"', "2027-02-01 22:00:00"),
        ("2027-02-01", "2027-02-02 04:59:59"),
    ],
)
def test_a_due_date_is_read_in_its_zone(tmp_path, due, utc):
    found = policy(tmp_path, f"\ufeff{ZONE.lower()}[Assignments.02-KNN]\nDue = {due}")
    assert str(found.rules("02-knn").due) == utc


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[late]\npercent_per_day = 10%", "line 2"),
        ("[late]\npercent_per_day = 110", "late.percent_per_day must be"),
        ("[late]\npercent_per_day = nan", "late.percent_per_day must be"),
        ("[late]\npercent_per_day = 0.1", 'For 10% a day, write 10. For 0.1% a day, write "0.1%"'),
        ("[assignments.02-knn]\npercent_per_day = 0.25", "02-knn.percent_per_day is 0.25"),
        ("[late]\npercent_per_day = 5\npoints_per_day = 1", "late has both percent_per_day and"),
        ("[late]\npoints_per_day = -1", "late.points_per_day must be"),
        ("[late]\ngrace_minutes = 0.5", "For 0.5 hours, write 30"),
        ("[late]\nlast_day = 2027-05-02", "late.last_day must be a whole number"),
        ("[late]\nfree_days = 1\nFree_Days = 2", "late.Free_Days is given twice"),
        ("[assignments.02-knn]\nattempts = 1", '02-knn.attempts must be "best" or "latest"'),
        ("[late]\npercent_a_day = 10", "Did you mean percent_per_day?"),
        ("[late]\nfree_days = true", "late.free_days must be"),
        ("late = 10", "late must be a table"),
        ("[late]\n" + ZONE, "late.timezone is not known"),
        ('timezone = "EST"', "timezone must be a place"),
        ('timezone = "America/New_Yrok"', '"America/New_York"'),
        ('attempts = "first"', 'attempts must be "best" or "latest"'),
        ("[assignments.02-kn]", "Did you mean 02-knn?"),
        ("[assignments.02-knn]\nweight = -1", "assignments.02-knn.weight"),
        ("[assignments.02-knn]\ndue = 2027-02-01T17:00:00", "02-knn.due needs a zone"),
        (ZONE + '[assignments.02-knn]\ndue = "01/02/2027 17:00"', "02-knn.due must be"),
        (ZONE + "[assignments.02-knn]\ndue = 2027-03-14T02:30:00", "clocks change"),
        (ZONE + "[assignments.02-knn]\ndue = 2027-11-07T01:30:00", "clocks change"),
        (ZONE + "[assignments.02-knn]\ndue = 2027-02-01\nlast_day = 2027-01-05", "last_day"),
    ],
)
def test_a_bad_value_names_its_line_or_key(tmp_path, text, named):
    with pytest.raises(CourseError, match="course.toml") as refusal:
        policy(tmp_path, text)
    assert named in str(refusal.value)


@pytest.mark.parametrize(
    "text",
    [
        "2027-02-13 17:05",
        "2027-02-13T22:05:00Z",
        "2027-02-13 23:05 +0100",
        "2027-02-13 17:05 EST",
        "Saturday, 13 February 2027, 5:05 PM",
        "Samstag, 13. Februar 2027, 17:05",
        "13/02/2027 17:05",
        "2/13/27 5:05 pm",
    ],
)
def test_one_time_in_many_spellings(text):
    assert read_time(text, NEW_YORK) == datetime(2027, 2, 13, 22, 5)


def test_a_time_is_never_guessed_and_a_numeric_zone_is_not_seconds():
    for text, zone in [("01/02/2027 17:05", NEW_YORK), ("2027-02-01 17:05", None)]:
        with pytest.raises(CourseError, match="year first"):
            read_time(text, zone)
    assert parse_timestamp(b"2027-02-01 17:00:00 -0500") == datetime(2027, 2, 1, 22)


@pytest.mark.parametrize(
    ("due", "at", "free", "kept"),
    [
        ("02-01 17:00", "02-01 17:15", 0, 100),
        ("02-01 17:00", "02-01 17:15:01", 0, 90),
        ("02-01 17:00", "02-02 17:00", 0, 90),
        ("02-01 17:00", "02-02 17:01", 0, 80),
        ("02-01 17:00", "02-04 17:00", 2, 90),
        ("02-01 17:00", "02-04 17:01", 9, 0),
        ("11-06 17:00", "11-07 16:30", 0, 90),  # 24.5 hours
        ("03-13 17:00", "03-14 17:30", 0, 90),  # 23.5 hours
    ],
)
def test_days_begun_grace_free_days_and_the_last_day(due, at, free, kept):
    deadline = Deadline(read_time(f"2027-{due}", NEW_YORK), None, NEW_YORK, Late(10, 15, 3))
    at = read_time(f"2027-{at}", NEW_YORK)
    assert 100 - deadline.penalty(deadline.lateness(at, free), 100) == kept


@pytest.mark.parametrize(
    ("due", "extension", "at", "kept"),
    [
        ("02-01T17:00:00", 0, "02-03 20:00", 70),
        ("02-01T17:00:00", 0, "02-03 23:59:59", 70),
        ("02-01T17:00:00", 0, "02-04 00:00", 0),
        ("02-01T17:00:00", 2, "02-05 23:59", 70),
        ("02-03T17:00:00", 0, "02-03 18:00", 90),
    ],
)
def test_a_last_day_that_is_a_date_lasts_to_its_end(tmp_path, due, extension, at, kept):
    own = f'due = 2027-{due}\nlast_day = 2027-02-03\npercent_per_day = "10%"'
    rules = policy(tmp_path, f"{ZONE}[assignments.02-knn]\n{own}").rules("02-knn")
    deadline = Deadline(rules.due + timedelta(extension), rules.due, NEW_YORK, rules.late)
    at = read_time(f"2027-{at}", NEW_YORK)
    assert 100 - deadline.penalty(deadline.lateness(at), 100) == kept


@pytest.mark.parametrize(
    ("scores", "zero", "lowest", "percent"),
    [
        ([10, 5, 8], False, 0, 77.5),
        ([10, 5, 8], False, 1, 260 / 3),
        ([10, 9, 2], False, 1, 140 / 3),  # The project is never dropped.
        ([10, "excused", 7], False, 0, 80),
        ([10, "missing", 7], False, 0, None),
        ([10, "missing", 7], True, 0, 60),
        ([10, "missing", 7], True, 1, 80),
        ([10, "not fully marked", 7], True, 1, None),
        ([10, "unreadable", 7], True, 0, None),
    ],
)
def test_the_weighted_total(scores, zero, lowest, percent):
    marks = {
        name: Mark("s", each, 10)
        if isinstance(each, str)
        else Mark("s", "graded", 10, work=earning(each))
        for name, each in zip(["a", "b", "project"], scores, strict=True)
    }
    marks["early"] = Mark("s", "graded", 10, deadline=Deadline(datetime(2027, 5, 1)))
    rules = Policy(drop_lowest=lowest, assignments={"project": Rules(weight=2, droppable=False)})
    total = total_of(marks, rules, set(marks), datetime(2027, 4, 1), zero)
    assert total.percent == pytest.approx(percent)


@pytest.mark.parametrize(
    ("days", "free", "cost"), [(0, 0, 0), (1, 0, 1.5), (3, 0, 4.5), (3, 2, 1.5), (7, 0, 10)]
)
def test_points_a_day_are_taken_once_from_all_notebooks_and_never_below_zero(
    tmp_path, days, free, cost
):
    text = "[late]\npercent_per_day = 10\n[assignments.02-knn]\npoints_per_day = 1.5"
    deadline = Deadline(
        due := datetime(2027, 2, 1), late=policy(tmp_path, text).rules("02-knn").late
    )
    lateness = deadline.lateness(due + timedelta(days), free)
    assert sum(deadline.penalties(lateness, {"a": 9, "b": 1}).values()) == pytest.approx(cost)
    if (days, free) == (3, 0):
        assert "At 1.5 points a day, 3 days cost 4.5 points." in deadline.explained(lateness)
