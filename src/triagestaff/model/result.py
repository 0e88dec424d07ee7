"""What grading one submission gives, and the file that keeps it beside the graded notebook."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from .errors import CourseError
from .files import digest, write_whole

if TYPE_CHECKING:
    from labcheck import Score

RESULT_FILE = "grading-result.json"
FORMAT = 2
REPLACED_KEY = "spared"  # what the file calls `replaced_by_reference`
IN_EARLIER_UPLOAD = "an earlier upload"  # in the warning that only says what another attempt has


@dataclass
class ExerciseResult:
    """About an exercise that did not earn all its points by itself."""

    blank: bool = False
    messages: dict[str, str] = field(
        default_factory=dict
    )  # by the id of each test that lost points
    explanations: dict[str, str] = field(default_factory=dict)  # of those, with no catalogue
    causes: dict[str, str] = field(default_factory=dict)  # in place of both, with no test's values
    slip: str = ""  # where one small change would make the first of them pass
    outcomes: dict[str, list[str]] = field(default_factory=dict)  # of those tests' calls
    mistakes: dict[str, str] = field(default_factory=dict)  # name -> sentence
    behaviour: str = ""  # the same for answers that fail alike
    replaced_by_reference: list[str] = field(default_factory=list)  # earlier exercises

    def explanation(self, test: str) -> str:
        """What goes under that test's message. A known mistake's sentence stands for most of it."""
        general = "" if self.mistakes else self.explanations.get(test, "")
        first = test == next(iter(self.messages), None)
        return f"{general}\n{self.slip if first else ''}".strip()


@dataclass
class Result:
    # Its inputs: digests of the files, of the assignment, and of the grader's code and limits.
    submission: str = ""
    tests: str = ""
    grader: str = ""
    libraries: dict[str, str] = field(default_factory=dict)  # module -> version, or "" if missing

    unreadable: str = ""  # the cause
    repairs: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # for the instructor only
    scores: dict[str, float | None] = field(default_factory=dict)  # by cell; None awaits a TA
    measured: "dict[str, Score]" = field(default_factory=dict)  # by each test that gave a score
    answers: dict[str, str] = field(default_factory=dict)  # a digest of each answer's text
    exercises: dict[str, ExerciseResult] = field(default_factory=dict)
    untouched: list[str] = field(default_factory=list, compare=False)  # exercises and questions
    stray: list[str] = field(default_factory=list)  # questions with only a note from elsewhere
    absent: list[str] = field(default_factory=list)  # notebooks that were not handed in
    format: int = FORMAT

    # This is not kept in the file.
    notebooks: dict[str, Any] = field(
        default_factory=dict, compare=False, repr=False, metadata={"kept": False}
    )

    def include(self, part: Self, keys: Mapping[str, str]) -> None:
        """Add one notebook's result, whose cells the whole assignment knows by these keys."""

        def keyed(values: Mapping[str, Any]) -> dict[str, Any]:
            return {keys.get(name, name): value for name, value in values.items()}

        # The digest for the tests that follow no exercise covers every notebook.
        loose = digest(self.answers.get(""), part.answers.get(""))
        self.answers |= keyed(part.answers) | {"": loose}
        self.scores |= keyed(part.scores)
        for name, each in keyed(part.exercises).items():
            self.exercises[name] = replace(
                each, messages=keyed(each.messages), causes=keyed(each.causes)
            )
        self.untouched += keyed(dict.fromkeys(part.untouched))
        self.stray += keyed(dict.fromkeys(part.stray))
        self.libraries |= part.libraries
        self.notebooks |= part.notebooks
        self.repairs += part.repairs
        self.warnings += part.warnings
        self.absent += part.absent

    @property
    def status(self) -> str:
        return "unreadable" if self.unreadable else "repaired" if self.repairs else "graded"

    @property
    def points(self) -> float:
        """The automatic ones."""
        return sum(filter(None, self.scores.values()))

    @property
    def inputs(self) -> str:
        return digest(self.submission, self.tests, self.grader, sorted(self.libraries.items()))

    def only_falls_short(self, exercise: str) -> bool:
        """Whether it works, and lost points only for its score."""
        found = self.exercises.get(exercise)
        return bool(found and found.messages and found.messages.keys() <= self.measured.keys())

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        try:
            stored = json.loads((folder / RESULT_FILE).read_bytes())
            if stored["format"] > FORMAT:
                raise CourseError(
                    f"{folder} was graded by a newer version of the course. Install that version "
                    "to read it."
                )
            findings = stored.pop("findings")
            for each in findings.values():
                each["replaced_by_reference"] = each.pop(REPLACED_KEY, [])
                if each.pop("alike_in_part", False):  # Format 2 stored guesses too.
                    each["mistakes"] = {}
            exercises = {name: ExerciseResult(**each) for name, each in findings.items()}
            measured = {name: _score(each) for name, each in stored.pop("measured", {}).items()}
            return cls(**stored, exercises=exercises, measured=measured)
        except (FileNotFoundError, ValueError, TypeError, KeyError, AttributeError):
            return None  # Grading again writes a good one.

    def write(self, folder: Path) -> None:
        stored = {
            f.name: getattr(self, f.name) for f in fields(self) if f.metadata.get("kept", True)
        }
        stored["findings"] = {name: asdict(each) for name, each in stored.pop("exercises").items()}
        for each in stored["findings"].values():
            each[REPLACED_KEY] = each.pop("replaced_by_reference")
        stored["measured"] = {name: asdict(each) for name, each in self.measured.items()}
        write_whole(folder / RESULT_FILE, json.dumps(stored, indent=1) + "\n")


def _score(stored: dict[str, Any]) -> "Score":
    from labcheck import Score  # which loads pandas

    return Score(**stored)
