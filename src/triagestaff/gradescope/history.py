"""A student's earlier uploads. Gradescope gives the results of only the last."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Self

Json = dict[str, Any]


@dataclass
class History:
    attempts: int = 0  # that were graded
    results: Json = field(default_factory=dict)  # the last of those
    score: float | None = None

    @classmethod
    def read(cls, path: Path) -> Self:
        """A staff test has no history, and Gradescope may change the file."""
        with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
            about = json.loads(path.read_bytes())
            now = datetime.fromisoformat(about["created_at"])
            dated = [
                (datetime.fromisoformat(p["submission_time"]), p)
                for p in about["previous_submissions"]
            ]
            # Staff can run an old upload again, when later ones exist.
            earlier = [p for when, p in sorted(dated, key=lambda pair: pair[0]) if when < now]
            results = (earlier[-1].get("results") if earlier else None) or {}
            if "attempts" in (results.get("extra_data") or {}):
                return cls(int(results["extra_data"]["attempts"]), results)
            scores = [float(p["score"] or 0) for p in earlier if not p.get("autograder_error")]
            if earlier and results and results.get("tests"):
                return cls(len(scores), results)
            scores = scores[
                : -1 if results else None
            ]  # Ours with no count is from a run that never began.
            return cls(len(scores), score=scores[-1] if scores else None)
        return cls()
