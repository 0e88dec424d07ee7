"""`course new`: a course of one's own, with no students."""

import re
import shutil
from collections.abc import Callable, Collection
from pathlib import Path

from nbgrader.converters import GenerateAssignment

from ..engine.launch import launching
from ..model.errors import CourseError
from ..model.files import read_tree, write_whole
from ..model.template import (
    CONFIG_FILE,
    TemplateRecord,
    lessons_named,
    template_files,
    template_folder,
)
from ..term.course import Course
from ..term.policy import POLICY_FILE
from .build import prepare_handout

EXAMPLE = "example"
GITIGNORE = """# Students' work and marks. Keep the rest private too: it holds the answers.
/submitted/
/autograded/
/feedback/
/reports/
*-check.html
/exchange/
/handouts/
/.course/
/.before-upgrade/
gradebook.db*
.ipynb_checkpoints/
__pycache__/
"""
POLICY = """# The term's rules. All of them are optional, and docs/term.md explains each.
# docs/plans/ has this file filled in, for 14 weeks and for 7.
# timezone = "America/New_York"
# start = 2027-01-11  # for `course next-term`
attempts = "best"  # or "latest"

# [late]
# percent_per_day = 10  # of the mark earned, for each day begun
# grace_minutes = 15
# last_day = 5
# free_days = 3
# deducted_by = "course"  # or "lms", if Canvas's own late policy is on

# [totals]
# drop_lowest = 1

# [feedback]
# show_missed = false
# early_per_day = 3  # uploads on which `course watch` gives a student feedback

# [assignments.{name}]
# due = 2027-02-01T17:00:00
# weight = 2
"""


def require_empty(folder: Path) -> None:
    if folder.exists() and (
        not folder.is_dir() or any(not p.name.startswith(".") for p in folder.iterdir())
    ):
        raise CourseError(f"{folder} is not empty. Choose a new or empty folder.")


def new_course(
    folder: Path,
    only: Collection[str] = (),
    say: Callable[[str], None] = print,
    blank: bool = False,
) -> Course:
    require_empty(folder)
    template = template_folder()
    if (only := lessons_named(template, only)) and blank:
        raise CourseError("A blank course has no lessons. Name the lessons, or give --blank.")
    if only and re.fullmatch(r"\d\d?(-[a-z-]+)?,?", str(folder)):
        raise CourseError(
            f"{folder} looks like a lesson, but the course's folder comes first. For a folder of "
            "that name, give its full path."
        )
    for part in ("docs",) if blank else ("source", "solutions", "docs"):
        for name, content in read_tree(template / part).items():
            if not only or part == "docs" or name.partition("/")[0] in only:
                write_whole(folder / part / name, content)
    settings = (template / CONFIG_FILE).read_text("utf-8")
    if blank:
        shutil.copytree(template / "docs" / EXAMPLE, folder / "source" / EXAMPLE)
        settings = settings.replace('course_id = "triage"', 'course_id = "course"')
    write_whole(folder / CONFIG_FILE, settings)
    if not (folder / ".gitignore").exists():
        write_whole(folder / ".gitignore", GITIGNORE)

    TemplateRecord.of(template_files(template)).write(folder)

    course = Course.find(folder)
    write_whole(folder / POLICY_FILE, POLICY.format(name=course.assignment_names()[0]))
    with launching():
        for name in course.assignment_names():
            course.convert(GenerateAssignment, name)
            say(f"{name}: ready to post as {prepare_handout(course, name)[0]}")
    return course
