"""Where a submission came from: what is needed to send marks and feedback back there."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

RECEIPT_FILE = ".collected.json"


@dataclass(frozen=True)
class Receipt:
    lms: str = "folder"
    key: str = ""
    entry: str = ""  # its name in the download
    name: str = ""
    late: bool = False
    attachment: int = 0
    format: int = 1
    attempt: int = 0
    dated: str = ""  # the download's own dates, by which an old one is known
    draft: bool = False
    extended: bool = False  # The LMS shows an extension.
    doubt: str = ""  # why the LMS's time could not be taken

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Any that is not ours counts as none: a student can hand in a file of any name."""
        try:
            found = cls(**json.loads((folder / RECEIPT_FILE).read_bytes()))
        except (OSError, ValueError, TypeError, RecursionError):
            return cls()
        whole = all(type(value) is type(getattr(cls, name)) for name, value in vars(found).items())
        return found if whole else cls()

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()

    @property
    def late_in_lms(self) -> str:
        return f"{self.lms.capitalize()} marks it as late" * self.late

    @property
    def warnings(self) -> list[str]:
        return ["It is a draft, which the student has not sent in for marking."] * self.draft
