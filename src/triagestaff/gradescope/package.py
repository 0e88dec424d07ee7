"""`course gradescope`: pack an assignment with the engine that grades it."""

import json
import re
import sys
import zipfile
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

from ..engine.launch import launching
from ..engine.proof import ReferenceFails, require_gradable
from ..model.assignment import Assignment, reads_private_files
from ..model.errors import CourseError
from ..model.files import package_files, read_tree, replacing
from ..model.own_steps import name_of
from ..model.packages import PACKAGES
from ..model.release import STEPS
from ..model.sources import BUILT
from ..model.wording import points
from ..term.course import Course
from ..term.term import Term
from .autograder_settings import SETTINGS_FILE, Settings
from .results_json import visibility

SCRIPTS = ("setup.sh", "run_autograder", "fetch_python.py")
WHEN = {
    "visible": "at once",
    "after_due_date": "after the due date, or the late one if there is one",
    "after_published": "when you publish the grades",
    "hidden": "never",
}


def write_autograder(
    course: Course, assignment: Assignment, settings: Settings, libraries: list[str], out: Path
) -> list[str]:
    """Returns what to tell the instructor."""
    name = assignment.name
    course.require_not_own(out)
    own = [name_of(step) for step in assignment.own_steps.all]
    if own := [each for each in own if each != "IgnorePattern"]:
        raise CourseError(
            f"{name} is graded with your own preprocessor {own[0]}, which cannot be packed for "
            "Gradescope. Without it, the marks could differ."
        )
    requirements = _requirements(assignment, libraries)
    with launching(), course.gradebook() as gradebook:
        notes = require_gradable(assignment, course.options)
        try:
            notes = notes or course.prove(assignment)
        except ReferenceFails as failure:
            raise CourseError(f"The reference solution {failure}") from failure
        known = course.catalogue(assignment).known
        settings = replace(
            settings,
            config=_config(course, assignment),
            traits_of=course.traits_of(),
            added_later=Term(course, gradebook, assignment).added_cells(name),
            outcomes={f"{m.exercise}__{m.name}": outcomes for m, outcomes in known.items()},
        )
    installed = {f"{d.name}=={d.version}" for d in metadata.distributions() if "+" not in d.version}
    files = {
        **{
            script: Path(__file__).with_name(script).read_bytes().replace(b"\r\n", b"\n")
            for script in SCRIPTS
        },
        SETTINGS_FILE: settings.to_bytes(),
        "python-version": "{}.{}".format(*sys.version_info).encode(),
        "requirements.txt": "\n".join([*requirements, ""]).encode(),
        "constraints.txt": "\n".join([*sorted(installed), ""]).encode(),
        **{
            f"assignment/{name}/{path}": data
            for path, data in read_tree(assignment.folder, True).items()
        },
        **{
            f"{BUILT}/{name}/{path}": data
            for path, data in read_tree(course.root / BUILT / name).items()
        },
        **{
            path: (course.root / path).read_bytes()
            for path in settings.config["IncludeHeaderFooter"].values()
            if path
        },
    }
    for package in ("triagestaff", *PACKAGES):  # Students' code can read these, so no template.
        code = package_files(package).items()
        files |= {
            f"packages/{package}/{p}": data for p, data in code if not p.startswith("template/")
        }
    with replacing(out) as partial, zipfile.ZipFile(partial, "w") as archive:
        for path, content in files.items():
            info = zipfile.ZipInfo(path)
            info.external_attr = (0o100755 if path in SCRIPTS else 0o100644) << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return [
        *notes,
        f"{name}: the autograder is in {out}. It holds the answers.",
        *_advice(assignment, settings),
    ]


def _requirements(assignment: Assignment, extra: list[str]) -> list[str]:
    ours = [each for each in metadata.requires("triage-course") or [] if "extra ==" not in each]
    providers = metadata.packages_distributions()
    imported = {
        name for m in assignment.all_modules for name in providers.get(m.partition(".")[0], [])
    }
    for name in extra:
        if not re.fullmatch(r"[\w.-]+", name) or not list(metadata.distributions(name=name)):
            raise CourseError(
                f"The library {name!r} is not installed here. Install it, so that both use one "
                "version."
            )
    return [*ours, *sorted(imported - {"triage-course"}), *extra]


def _config(course: Course, assignment: Assignment) -> dict[str, dict[str, Any]]:
    """Those that shape a release or limit a run. Others may name things that are only here."""
    steps = "IncludeHeaderFooter", *STEPS, "IgnorePattern"
    found = {step: dict(course.config[step]) for step in steps}
    found["CourseDirectory"] = {"ignore": course.directories.ignore}
    found["Autograde"] = {"exclude_overwriting": {assignment.name: assignment.files_to_edit}}
    found["Limits"] = assignment.limits.values() | {"readable": []}
    if any(
        Path(path).is_absolute() or ".." in path for path in found["IncludeHeaderFooter"].values()
    ):
        raise CourseError("For Gradescope, a header or footer must lie in the course's folder.")
    try:
        json.dumps(found)
    except TypeError as error:
        raise CourseError(
            f"A setting of {', '.join(steps)} cannot be packed. Give it with `=`."
        ) from error
    return found


def _advice(assignment: Assignment, settings: Settings) -> list[str]:
    automatic, limits = sum(test.points for test in assignment.tests), assignment.limits
    lines = [
        f"Set Autograder Points to {points(automatic)}. Hidden tests show "
        f"{WHEN[settings.show_hidden]}."
    ]
    if written := [f"{q.id} ({points(q.points)})" for q in assignment.questions]:
        lines.append(f"Enable Manual Grading, and add to the outline: {', '.join(written)}.")
    if held_out := [test for test in assignment.tests if reads_private_files(test)]:
        shown = WHEN[visibility(held_out[0], assignment, settings)]
        lines.append(f"Tests on held-out data show {shown}.")
    if any("Score(" in code.source for code in assignment.code):
        lines.append("Enable the leaderboard to rank the first score.")
        lines.append(
            "Students' own models may not fit in 768 MB. Raise Container Specifications to 2 GB."
        )
    # With half a core, a call that uses all its time takes twice as long, and may be tried twice.
    if (needed := 2 + 6 * limits.cpu_seconds / 60) > settings.minutes:
        lines.append(
            f"A call may take {limits.cpu_seconds:g} seconds, so slow work may not fit in "
            f"{settings.minutes:g} minutes of half a core. Raise Autograder Timeout to "
            f"{min(40, needed):.0f} minutes and give that as --minutes, or choose a larger "
            "container."
        )
    return lines
