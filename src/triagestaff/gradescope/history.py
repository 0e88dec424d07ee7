"""A student's earlier uploads. Gradescope gives the results of only the last."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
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
            # Our count is lost. An upload that was not graded has 0, or repeats the mark before it.
            scores = [float(p["score"] or 0) for p in earlier if not p.get("autograder_error")]
            marks = [score for score, _ in groupby(filter(None, scores))]
            return cls(len(marks), results, marks[-1] if marks else None)
        return cls()
