"""What the instructor's machine tells the autograder."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

SETTINGS_FILE = "settings.json"


@dataclass
class Settings:
    assignment: str
    show_hidden: str  # one of Gradescope's four visibilities
    attempts: int | None
    minutes: float
    config: dict[str, dict[str, Any]] = field(default_factory=dict)  # the course's, for a release
    traits_of: dict[str, list[str]] = field(default_factory=dict)
    added_later: list[str] = field(default_factory=list)
    outcomes: dict[str, dict[str, list[str]]] = field(default_factory=dict)  # of each known mistake

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / SETTINGS_FILE).read_bytes()))

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()
