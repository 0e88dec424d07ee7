"""What grading found, kept beside each autograded notebook. Marks live in the gradebook."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from .errors import CourseError
from .files import write_whole

RECORD_FILE = "grading-result.json"
FORMAT = 1


@dataclass
class Finding:
    """About an exercise that did not pass by itself."""

    blank: bool = False
    messages: dict[str, str] = field(default_factory=dict)  # by the id of each failed test
    mistakes: dict[str, str] = field(default_factory=dict)  # name -> sentence
    behaviour: str = ""  # the same for answers that fail alike
    spared: list[str] = field(default_factory=list)  # earlier exercises that it relies on


@dataclass
class Record:
    submission: str  # digests of the submission, the tests, and the libraries and limits
    tests: str
    grader: str
    unreadable: str = ""  # the cause
    repairs: list[str] = field(default_factory=list)
    scores: dict[str, float | None] = field(default_factory=dict)  # as they went into the gradebook
    answers: dict[str, str] = field(default_factory=dict)  # a digest of each answer's text
    findings: dict[str, Finding] = field(default_factory=dict)

    @property
    def status(self) -> str:
        return "unreadable" if self.unreadable else "repaired" if self.repairs else "graded"

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        try:
            stored = json.loads((folder / RECORD_FILE).read_bytes())
            if stored.pop("format") > FORMAT:
                raise CourseError(f"{folder} was graded by a newer version of the course. Upgrade.")
            findings = {name: Finding(**each) for name, each in stored.pop("findings").items()}
            return cls(**stored, findings=findings)
        except (FileNotFoundError, ValueError, TypeError, KeyError, AttributeError):
            return None  # Grading again writes a good one.

    def write(self, folder: Path) -> None:
        write_whole(
            folder / RECORD_FILE, json.dumps({"format": FORMAT, **asdict(self)}, indent=1) + "\n"
        )
