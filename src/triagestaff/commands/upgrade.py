"""`course upgrade`: bring a course up to the installed lessons and settings."""

import shutil
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from ..engine.launch import launching
from ..model.errors import CourseError
from ..model.files import read_tree, write_whole
from ..model.old_names import with_new_names
from ..model.template import (
    CONFIG_FILE,
    TemplateRecord,
    content_digest,
    lessons_named,
    template_files,
    template_folder,
)
from ..term.course import SAMPLE_PREFIX, Course
from ..term.exchange import Exchange
from ..term.nbgrader_rows import Rows
from .build import build
from .merging import Merger, points_in, same_lesson

BACKUPS = ".before-upgrade"
NEW_POINTS = "kept as it is, since its points would change. If no student has it, add --include "


@dataclass
class UpgradeStep:
    """For one assignment, the settings, or the docs. It is taken whole or not at all."""

    name: str
    paths: list[str]
    changes: dict[str, bytes | None] = field(default_factory=dict)  # None removes the file.
    edited: bool = False
    conflicts: list[str] = field(default_factory=list)
    left: str = ""  # why it stays as it is

    @property
    def is_assignment(self) -> bool:
        return any(path.startswith("source/") for path in self.paths)


def upgrade(
    course: Course,
    apply: bool,
    skip: Collection[str],
    include: Collection[str],
    side: str,
    say: Callable[[str], None],
) -> bool:
    """`side` settles conflicts: "mine", "new", or "" for neither. Returns whether all went well."""
    template = template_folder()
    if template == course.root.resolve():
        raise CourseError("This is the package's own copy of the course. Update it with git.")
    names = course.assignment_names()
    own, new = own_files(course), template_files(template)
    base, fresh = TemplateRecord.read(course.root, template, own), TemplateRecord.of(new)
    steps = _steps(base, new)
    known = {*names, *(step.name for step in steps)}
    skipped = {*skip, *lessons_named(template, (name for name in skip if name not in known))}
    has_lessons = any(path in own for path in base.digests if path.startswith("source/"))
    included, with_work = lessons_named(template, include), _with_work(course, known)
    if both := skipped.intersection(included):
        raise CourseError(f"{min(both)} is in both --skip and --include. Choose one of them.")
    for step in steps:
        had, has = (any(path in files for path in step.paths) for files in (base.digests, own))
        same = all(base.digests.get(path) == fresh.digests.get(path) for path in step.paths)
        if not has and step.name in included:
            step.changes = {path: new[path] for path in step.paths if path in new}
        elif same or (not has and (had or not has_lessons)):
            continue  # Nothing is new, or the instructor took it out, or teaches another subject.
        else:
            _plan(step, base, own, new, side)
        if step.name.casefold() in map(str.casefold, names) and not (had and has):
            if step.changes or step.conflicts:
                step.left, step.conflicts = "not added, since you have your own of that name", []
        elif step.name in skipped and not has:
            step.left = f"left out. To add it later, use --include {step.name}"
            base.update(step.paths, fresh)
        elif step.name in skipped:
            step.left = "skipped"
        elif step.name in with_work and has:
            step.left, step.conflicts = "kept as it is, since it has submissions", []
        elif step.name in with_work and not same:
            step.left = "not added, since its submissions are for another version. Put that back"
        elif _changes_points(step, own) and step.name not in included:
            # Students may have it already, and work to the points that their notebook states.
            step.left, step.conflicts = NEW_POINTS + step.name, []
        elif step.conflicts and not side and step.name != "docs":
            step.left = "kept as it is, because of conflicts"

    settings = steps[0]
    if (settings.left or not settings.changes) and with_new_names(own[CONFIG_FILE]) != own[
        CONFIG_FILE
    ]:
        # Nothing builds with the old names, so they change even where the rest has to wait.
        steps.insert(0, settings := UpgradeStep("Moved names in the settings", []))
        settings.changes[CONFIG_FILE] = own[CONFIG_FILE]
    if merged := settings.changes.get(CONFIG_FILE):
        settings.changes[CONFIG_FILE] = with_new_names(merged)

    listed = [step for step in steps if step.changes or step.conflicts]
    added = [s for s in listed if s.is_assignment and s.name not in names and not s.left]
    try:  # Every build reads course.toml, which may already name all the lessons that are added.
        course.policy(step.name for step in added)
    except CourseError as error:
        absent = [f"{s.name}: {s.left}" for s in listed if s.left and s.name not in names]
        raise CourseError("\n".join([*absent, str(error), "Nothing was changed."])) from error
    backup, done = course.root / BACKUPS / f"{datetime.now():%Y-%m-%d-%H%M%S}", True
    if apply:
        base.write(course.root)  # A course that is half upgraded is like no earlier version.
        for step in added:
            _put(course, step.changes)
    with launching():
        for step in steps:
            if apply and not step.left:
                done &= _take(step, course, own, backup)
            if apply and not step.left:
                base.update(step.paths, fresh)
                base.write(course.root)
            for line in _described(step, own, side) if step in listed else []:
                say(line)
    for line in _advice(listed, apply, side, backup.relative_to(course.root), backup.exists()):
        say(line)
    return done


def _place(course: Course, path: str) -> Path:
    top, _, rest = path.partition("/")
    if top == "source":
        return course.root / str(course.directories.source_directory) / rest
    return course.root / path


def own_files(course: Course) -> dict[str, bytes]:
    found = {CONFIG_FILE: (course.root / CONFIG_FILE).read_bytes()}
    for part in ("source", "docs"):
        found |= {f"{part}/{n}": content for n, content in read_tree(_place(course, part)).items()}
    return found


def _steps(base: TemplateRecord, new: Mapping[str, bytes]) -> list[UpgradeStep]:
    """The settings come first, since the lessons are built with them."""
    steps: dict[str, UpgradeStep] = {}
    for path in sorted({*base.digests, *new}, key=lambda path: (path != CONFIG_FILE, path)):
        name = path.split("/")[1 if path.startswith("source/") else 0]
        steps.setdefault(name, UpgradeStep(name, [])).paths.append(path)
    return list(steps.values())


def _with_work(course: Course, names: Collection[str]) -> set[str]:
    found = {upload.assignment for upload in Exchange(course).uploads()}
    with course.gradebook() as gradebook:
        for name in names:
            students = [*course.students("submitted", name), *Rows(gradebook, name).students()]
            if any(not student.startswith(SAMPLE_PREFIX) for student in students):
                found.add(name)
    return found


def _changes_points(step: UpgradeStep, own: Mapping[str, bytes]) -> bool:
    return any(
        points_in(own[path], path) != points_in(content, path)
        for path, content in step.changes.items()
        if path.endswith(".ipynb") and path in own and content
    )


def _plan(
    step: UpgradeStep,
    base: TemplateRecord,
    own: Mapping[str, bytes],
    new: Mapping[str, bytes],
    side: str,
) -> None:
    merger = Merger(side == "new", step.conflicts)
    for path in step.paths:
        mine, theirs, text = own.get(path), new.get(path), base.text(path)
        old = base.digests.get(path)
        now, coming = (None if each is None else content_digest(each) for each in (mine, theirs))
        if coming in (old, now):
            step.edited |= now != old and now != coming
            continue
        notebook = path.endswith(".ipynb")
        own_text = (mine or b"").decode("utf-8-sig", "replace")
        if now == old or (notebook and mine and text and same_lesson(text, own_text, path)):
            step.changes[path] = theirs
            continue
        step.edited = True
        if mine and theirs and text and "\ufffd" not in own_text:
            merge = merger.notebook if notebook else merger.text
            merged: bytes | None = merge(text, own_text, theirs.decode(), path).encode()
        else:
            merged = merger.value(old, mine, theirs, path)
        if merged != mine:
            step.changes[path] = merged


def _put(course: Course, files: Mapping[str, bytes | None]) -> None:
    for path, content in files.items():
        if content is None:
            _place(course, path).unlink(missing_ok=True)
        else:
            write_whole(_place(course, path), content)


def _take(step: UpgradeStep, course: Course, own: Mapping[str, bytes], backup: Path) -> bool:
    """If the result does not build, everything is put back."""
    before = {path: own.get(path) for path in step.changes}
    for path in before.keys() & own.keys():
        write_whole(backup / path, own[path])
    try:
        _put(course, step.changes)
        if step.changes:
            course = Course.find(course.root)
        if step.changes and step.is_assignment and step.name in course.assignment_names():
            build(course, course.assignment(step.name), lambda _: None)
    except BaseException as error:
        _put(course, before)
        folder = _place(course, f"source/{step.name}")
        if step.is_assignment and not read_tree(folder):
            shutil.rmtree(folder, ignore_errors=True)
        if not isinstance(error, Exception):
            raise
        step.left = f"put back as it was, since the result does not work: {error}"
    return not step.left


def _described(step: UpgradeStep, own: Mapping[str, bytes], side: str) -> list[str]:
    if step.is_assignment and not any(path in own for path in step.paths):
        what = "new"
    elif step.is_assignment:
        what = "changes in " + ", ".join(path.split("/", 2)[2] for path in step.changes)
    else:
        what = "changes"
    what = (
        what + (", with your edits kept" if step.edited and side != "new" else "")
        if step.changes
        else "no change"
    )
    stands = {"mine": " (yours stands)", "new": " (the new one stands)", "": ""}[side]
    conflicts = (f"  conflict: {where}{stands}" for where in dict.fromkeys(step.conflicts))
    return [f"{step.name}: {step.left or what}", *conflicts]


def _advice(
    listed: list[UpgradeStep], apply: bool, side: str, backup: Path, backed_up: bool
) -> list[str]:
    taken, lines = [step for step in listed if step.changes and not step.left], []
    if any(step.conflicts for step in listed) and not side:
        lines.append(
            "In a conflict, you and the new version changed the same thing. Add --conflicts mine "
            "or --conflicts new to say which version to keep. The new files are in "
            f"{template_folder()}."
        )
    if not taken:
        return [
            *lines,
            "Nothing else is left to upgrade." if listed else "The course is up to date.",
        ]
    if not apply:
        return [
            *lines,
            "Nothing was changed. To make these changes, run the same command with --apply. Add "
            "--skip NAME to leave out a new lesson, or an assignment that students already have.",
        ]
    kept = f" The files that were replaced are in {backup}." if backed_up else ""
    post = "Post the new handouts, and run" if any(s.is_assignment for s in taken) else "Run"
    return [*lines, f"Upgraded {', '.join(s.name for s in taken)}. {post} `course status`.{kept}"]
