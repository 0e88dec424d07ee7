"""`course next-term`."""

import pytest

from scratch_course import REPOSITORY, ScratchCourse
from term_course import FILE, NAME, OTHER, collect, graded_and_marked, work
from triagestaff.model.files import read_tree
from triagestaff.model.template import TemplateRecord, content_digest
from triagestaff.term.times import to_local

POLICY = f"""timezone = "America/New_York"
{{start}}
[late]
percent_per_day = 10  # as the department asks

[assignments.{NAME.upper()}]
Due = "2027-02-01 17:00"
weight = 2

[assignments.{OTHER}]
due = 2027-04-30
last_day = 2027-05-02
"""


def local_dues(course):
    policy = course.policy()
    return [str(to_local(policy.rules(name).due, policy.zone))[:16] for name in (NAME, OTHER)]


@pytest.mark.sweep
def test_it_has_the_lessons_and_settings_with_the_dates_moved_and_no_student(course, tmp_path):
    (course.root / "course.toml").write_text(POLICY.format(start="start = 2027-01-11"))
    (course.root / "my_hooks.py").write_text("LIMIT = 50")
    (course.root / "mail_merge.py").write_text("TO = 'zquill'")
    course.configure(
        "import my_hooks",
        "c.Limits.cpu_seconds = my_hooks.LIMIT",
        "c.CourseDirectory.student_id_exclude = 'zquill2'",
        f"c.Exchange.root = {str(tmp_path / 'exchange')!r}",
        f"c.CourseDirectory.db_url = 'sqlite:///{course.database}'",
    )
    collect(course, {f"zquill/{FILE}": work(course, "Marmalade costs more.")})
    graded_and_marked(course)
    before, new = read_tree(course.root), tmp_path / "autumn"
    assert "Check its year" in course.call("next-term", new, "--start", "2026-09-07", ok=False)
    said = course.call("next-term", new, "--start", "2027-09-07")
    assert "34 weeks later" in said and "course_id is triage-2027-09-07" in said

    autumn = ScratchCourse.find(new)
    assert read_tree(course.root) == before
    assert read_tree(new / "source") == read_tree(course.root / "source")
    assert local_dues(autumn) == ["2027-09-27 17:00", "2027-12-24 23:59"]
    assert "last_day = 2027-12-26" in (policy := (new / "course.toml").read_text())
    assert "as the department asks" in policy and autumn.limits.cpu_seconds == 50
    everything = b"".join(read_tree(new, hidden=True).values())
    assert b"zquill" not in everything and b"Marmalade" not in everything
    assert autumn.call("status").startswith("0 students") and (new / "handouts").is_dir()
    assert "not empty" in course.call("next-term", new, "--start", "2027-09-07", ok=False)


@pytest.mark.sweep
def test_with_no_start_the_first_assignment_is_due_in_the_first_week(course, tmp_path):
    (course.root / "course.toml").write_text(POLICY.format(start=""))
    assert "first week" in course.call("next-term", tmp_path / "a", "--start", "2027-09-07")
    autumn = ScratchCourse.find(tmp_path / "a")
    assert local_dues(autumn)[0] == "2027-09-13 17:00"
    autumn.call("next-term", tmp_path / "b", "--start", "2028-01-11")
    assert local_dues(ScratchCourse.find(tmp_path / "b"))[0] == "2028-01-17 17:00"


@pytest.mark.sweep
def test_an_upgrade_still_knows_what_the_instructor_has_not_edited(weather, tmp_path):
    page, record = "docs/term.md", TemplateRecord.read(weather.root, REPOSITORY, {})
    record.digests[page] = content_digest(b"As an earlier version had it.")
    record.write(weather.root)
    (weather.root / page).write_text("As an earlier version had it.")
    weather.call("next-term", tmp_path / "next", "--start", "2027-09-07")
    assert "conflict" not in ScratchCourse.find(tmp_path / "next").call("upgrade", "--apply")
    assert (tmp_path / "next" / page).read_bytes() == (REPOSITORY / page).read_bytes()
