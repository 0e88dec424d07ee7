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

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / RECEIPT_FILE
        try:
            return cls(**json.loads(path.read_bytes())) if path.is_file() else cls()
        except (ValueError, TypeError, RecursionError):
            return cls()  # not ours: a student can hand in a file of any name

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()
