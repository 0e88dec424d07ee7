"""Module names from earlier releases, which courses' settings and scripts still use."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# The earlier module -> where its names are now.
MOVED = {
    "assignment": ["model.assignment", "model.cells"],
    "building.build": ["commands.build"],
    "building.bundle": ["plugins.bundle"],
    "building.mending": ["plugins.save_cells"],
    "building.new": ["commands.new"],
    "catalogue.behaviours": ["engine.catalogue"],
    "catalogue.variants": ["model.variants"],
    "cli": ["commands.cli"],
    "collecting.choosing": ["lms.uploads"],
    "collecting.collect": ["lms.collect"],
    "collecting.entries": ["lms.entries"],
    "collecting.names": ["lms.system", "lms.systems", "lms.moodle"],
    "collecting.receipt": ["term.receipt"],
    "course": ["term.course"],
    "demo.students": ["commands.simulated"],
    "demo.week": ["commands.demo"],
    "errors": ["model.errors"],
    "exporting.export": ["lms.export"],
    "exporting.filling": ["lms.marks_column"],
    "exporting.returning": ["lms.feedback_zip"],
    "exporting.spreadsheet": ["lms.spreadsheet", "plugins.export"],
    "exporting.standing": ["term.marks", "term.term"],
    "feedback.formgrader": ["plugins.formgrader"],
    "feedback.notebook": ["pages.feedback_notebook"],
    "feedback.page": ["plugins.feedback", "pages.feedback"],
    "feedback.sheet": ["pages.feedback"],
    "files": ["model.files"],
    "grading.autograde": ["plugins.autograde"],
    "grading.code": ["model.code"],
    "grading.grader": ["term.grader"],
    "grading.judge": ["engine.judge"],
    "grading.lateness": ["term.times", "term.term", "term.arranging"],
    "grading.marks": ["term.gradebook"],
    "grading.nursery": ["sandbox.forkserver"],
    "grading.outputs": ["engine.outputs"],
    "grading.record": ["model.result"],
    "grading.repair": ["engine.repair"],
    "grading.run": ["term.summary"],
    "grading.schedule": ["engine.schedule"],
    "grading.session": ["engine.session"],
    "grading.submission": ["engine.submission"],
    "reporting.report": ["pages.report"],
    "review": ["pages.marking"],
    "review.desk": ["pages.marking.answers"],
    "review.handlers": ["pages.marking.handlers", "pages.marking.jupyter"],
    "review.launch": ["pages.marking.launch"],
    "sandbox.limits": ["model.limits"],
    "sandbox.plain": ["sandbox.wire"],
    "tables": ["lms.tables", "lms.systems"],
}
PACKAGES = {name.partition(".")[0] for name in MOVED if "." in name}
RENAMED = {
    "Desk": "Marking",
    "Desks": "Markings",
    "Finding": "ExerciseResult",
    "MendCells": "SaveChangedCells",
    "RECORD_FILE": "RESULT_FILE",
    "Record": "Result",
    "Sheet": "Feedback",
    "Standing": "Mark",
    "make_sheet": "make_feedback",
    "sheet_for": "feedback_for",
    "standings": "marks_of",
}


class Forwarder:
    """Python asks it only for modules that it has not found."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        package, _dot, inner = name.partition(".")
        if package != __package__ or not (inner in MOVED or inner in PACKAGES):
            return None
        return ModuleSpec(name, self, is_package=inner in PACKAGES)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        names = vars(module)
        for target in MOVED.get(module.__name__.partition(".")[2], []):
            found = vars(importlib.import_module(f"{__package__}.{target}"))
            names |= {name: value for name, value in found.items() if not name.startswith("__")}
        names |= {old: names[new] for old, new in RENAMED.items() if new in names}


def install() -> None:
    sys.meta_path.append(Forwarder())
