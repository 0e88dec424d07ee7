"""`course next-term`: what the instructor wrote, with the dates moved, and nothing of students'.

Only what is known to belong to the course is copied, since any other file could be a roster.
"""

import math
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime, timedelta
from pathlib import Path

import tomlkit

from ..engine.launch import launching
from ..model.errors import CourseError
from ..model.files import LITTER, list_tree, write_whole
from ..model.template import CONFIG_FILE, TemplateRecord, template_folder
from ..model.wording import counted
from ..term.course import SAMPLE_PREFIX, Course
from ..term.policy import POLICY_FILE
from ..term.term import Term
from ..term.times import shown, to_local
from .build import build
from .new import GITIGNORE, require_empty
from .student_data.held import as_words
from .upgrade import own_files

WEEK = timedelta(weeks=1)
LEFT_OUT = re.compile(r"""(?m)^c\.CourseDirectory\.student_id(_exclude)? *= *['"].*\n?""")


def next_term(course: Course, folder: Path, start: date, say: Callable[[str], None]) -> bool:
    """Returns whether every assignment could be built."""
    require_empty(folder := folder.resolve())
    if folder.is_relative_to(course.root.resolve()):
        raise CourseError(f"{folder} is inside this term's course. Choose a folder beside it.")
    with course.gradebook() as gradebook:
        term = Term(course, gradebook)
        policy, how = _moved_policy(term, start)
        students = {s for s in term.students(*term.names) if not s.startswith(SAMPLE_PREFIX)}
        people = {*students, *term.people.dropped, *term.of_class.names().values()}
    settings = LEFT_OUT.sub("", (course.root / CONFIG_FILE).read_text("utf-8"))
    modules = _modules_used(course.root, settings)
    source = str(course.directories.source_directory)
    if Path(source).is_absolute():
        raise CourseError(f"source_directory in {CONFIG_FILE} must be a folder inside the course.")
    record = TemplateRecord.read(course.root, template_folder(), own_files(course))
    # Anything else in docs/ may be the instructor's notes on students.
    manual = [name for name in record.digests if name.startswith("docs/")]
    for name in [source, *manual, "autotests.yml", ".course/catalogue", *modules]:
        if (path := course.root / name).is_dir():
            shutil.copytree(path, folder / name, ignore=shutil.ignore_patterns(*LITTER))
        elif path.is_file():
            write_whole(folder / name, path.read_bytes())
    write_whole(folder / POLICY_FILE, policy)
    write_whole(folder / CONFIG_FILE, settings)
    if not (folder / ".gitignore").exists():
        write_whole(folder / ".gitignore", GITIGNORE)
    record.write(folder)
    notes = [*_naming(folder, people), *_keep_apart(course, folder, start)]

    new, all_built = Course.find(folder), True
    moved = new.policy()
    with launching():
        for name in new.assignment_names():
            try:
                build(new, new.assignment(name), say)
                due = moved.rules(name).due
                say(f"{name}: built" + (f", and due on {shown(due, moved.zone)}" if due else ""))
            except CourseError as error:
                all_built = False
                say(f"{name} was copied, but does not build. {error}")
    for line in [how, *notes, f"Next term's course is in {folder}. This one is unchanged."]:
        say(line)
    return all_built


def _moved_policy(term: Term, start: date) -> tuple[str, str]:
    """course.toml with its comments, and a sentence on how its dates were moved."""
    path, zone = term.course.root / POLICY_FILE, term.policy.zone
    # Without the file, the latest attempt counts. With one, the best does unless it says so.
    file = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else 'attempts = "latest"\n')
    found = {name: term.policy.rules(name).due or term.rules.own_due(name) for name in term.names}
    dues = {name: to_local(due, zone) for name, due in found.items() if due}
    if term.policy.start:
        weeks, how = round((start - term.policy.start) / WEEK), ""
    else:
        first = min((due.date() for due in dues.values()), default=start)
        weeks = math.ceil((start - first) / WEEK)
        how = (
            f" The first is now in the term's first week, since this term's {POLICY_FILE} has no "
            "`start`."
        )
    if weeks < 1 and (dues or term.policy.start):
        raise CourseError(f"{start} is not after the start of this term. Check its year.")
    for name, due in dues.items():
        sections = file.setdefault(_key(file, "assignments"), tomlkit.table(True))
        own = sections.setdefault(_key(sections, name), tomlkit.table())
        old = own.get(_key(own, "due"))
        if isinstance(old, datetime) and old.tzinfo and not zone:
            due = due.astimezone(old.tzinfo)
        moved = (due.replace(tzinfo=None) if zone else due) + weeks * WEEK  # by the local clock
        is_day = isinstance(old, date) and not isinstance(old, datetime)
        own[_key(own, "due")] = moved.date() if is_day else moved
        if isinstance(last_day := own.get(_key(own, "last_day")), date):
            own[_key(own, "last_day")] = date.fromordinal(last_day.toordinal()) + weeks * WEEK
    file[_key(file, "start")] = start
    said = f"Each due date is {counted(weeks, 'week')} later, on the same day of the week.{how}"
    return tomlkit.dumps(file), said if dues else f"{POLICY_FILE} has no due dates to move."


def _key(table: Mapping[str, object], name: str) -> str:
    """As the instructor spelt it, in any letter case."""
    return next((key for key in table if key.casefold() == name.casefold()), name)


def _naming(folder: Path, people: set[str]) -> Iterator[str]:
    """A lesson can hold any number and any short word, so those count only in the settings."""
    ids = {each for each in people if len(each) > 2}
    telling = as_words({each for each in ids if len(each) > 4 and not each.isdecimal()})
    for name in (each for each in list_tree(folder) if not each.startswith("docs/")):
        words = telling if "/" in name else as_words(ids)
        if found := words.search((folder / name).read_text("utf-8", "replace")):
            yield f"The new {name} has “{found[0]}”. If that is about the student, delete it."


def _modules_used(root: Path, settings: str) -> list[str]:
    """The instructor's own plug-ins and hooks, and what those import from beside them."""
    beside = [*root.glob("*.py"), *(path.parent for path in root.glob("*/__init__.py"))]
    left, used, texts = {p.stem: p for p in beside if p.name != CONFIG_FILE}, [], [settings]
    for text in texts:
        for name in [each for each in left if re.search(rf"(import |from |['\"]){each}\b", text)]:
            used.append((path := left.pop(name)).name)
            files = path.rglob("*.py") if path.is_dir() else [path]
            texts += [file.read_text("utf-8", "replace") for file in files]
    return used


def _keep_apart(old: Course, folder: Path, start: date) -> list[str]:
    """Settings that name a place in full would lead the new term into this one's files."""
    new, lines, notes = Course.find(folder), [], []
    if new.root.resolve() != folder:
        lines.append(f"c.CourseDirectory.root = {str(folder)!r}")
    if not new.database.resolve().is_relative_to(folder):
        lines.append(f"c.CourseDirectory.db_url = {f'sqlite:///{folder}/gradebook.db'!r}")
    if new.exchange.resolve() == old.exchange.resolve():
        name = re.sub(r"-\d{4}-\d\d-\d\d$", "", old.directories.course_id) + f"-{start}"
        lines.append(f"c.CourseDirectory.course_id = {name!r}")
        if "root" in old.config.Exchange or old.exchange.exists():
            notes.append(
                f"Both terms use one exchange, so the new course_id is {name}. Put that into the "
                "students' nbgrader settings."
            )
    if lines:
        with (folder / CONFIG_FILE).open("a", encoding="utf-8") as file:
            file.write("\n".join(["", f"# For the term that starts on {start}.", *lines, ""]))
    return notes
