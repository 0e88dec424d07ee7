"""The instructor's plans fit the lessons as they are."""

import re
from datetime import timedelta

import pytest

from scratch_course import ASSIGNMENTS, REPOSITORY
from triagestaff.model.template import lessons_named
from triagestaff.model.variants import mistakes
from triagestaff.term.policy import Policy
from triagestaff.term.times import to_local

PAGE = (REPOSITORY / "docs" / "plan.md").read_text("utf-8")
SECTIONS = dict(part.split("\n", 1) for part in PAGE.split("\n## ")[1:])


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_each_lesson_has_its_notes_and_names_mistakes_of_its_catalogue(name):
    parts = re.findall(r"^- \*\*([\w ]+)", SECTIONS[name], re.MULTILINE)
    assert parts == ["Assumes", "Say first", "Likely mistakes", "Ask", "Ask"]
    named = set(re.findall(r"`(\w+__\w+)`", SECTIONS[name]))
    known = {f"{each.exercise}__{each.name}" for each in mistakes(ASSIGNMENTS[name])}
    assert len(named) == 3 and named <= known


@pytest.mark.parametrize(("weeks", "column"), [(14, 2), (7, 3)])
def test_a_plans_settings_give_each_of_its_lessons_the_week_that_the_page_does(weeks, column):
    path = REPOSITORY / "docs" / "plans" / f"{weeks}-weeks.toml"
    typed = re.search(r"`course new FOLDER(.*)`", path.read_text("utf-8"))[1].split()
    names = lessons_named(REPOSITORY, typed) or list(ASSIGNMENTS)
    policy = Policy.read(path, names)
    due = {name: to_local(policy.rules(name).due, policy.zone).date() for name in names}
    rows = [line.split("|") for line in PAGE.splitlines() if re.match(r"\| \d", line)]
    assert {name: (day - policy.start) // timedelta(7) + 1 for name, day in due.items()} == {
        name: int(row[1]) for row in rows for name in re.findall(r"\d\d-[a-z-]+", row[column])
    }
    assert max(due, key=due.get) == "09-real-patients"
