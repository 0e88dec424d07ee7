"""A score, or a class's scores, on one scale with the baselines."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from labcheck import Score

BANDS = 30
SPAN = 1.0  # Scores further than this many times the baselines' range from it share the end band.


@dataclass
class ScoreChart:
    scores: Sequence[Score]  # all from one test

    @property
    def name(self) -> str:
        return self.scores[0].name

    @property
    def proviso(self) -> str:
        """For one student's score."""
        names = " and ".join(f"`{name}`" for name in self.scores[0].put_right)
        return (
            f"This is with {names} put right, so the notebook's own figures may differ."
            if names
            else ""
        )

    @property
    def values(self) -> list[float]:
        return sorted(score.value for score in self.scores)

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    @property
    def baselines(self) -> list[tuple[str, float]]:
        return sorted(self.scores[0].baselines.items(), key=lambda baseline: baseline[1])

    @property
    def ends(self) -> tuple[float, float]:
        marks = [value for _, value in self.baselines]
        shown = [*marks, *(each for s in self.scores for each in (s.low, s.value, s.high))]
        low, high = min(shown), max(shown)
        if marks and (room := SPAN * (max(marks) - min(marks))):
            low, high = max(low, min(marks) - room), min(high, max(marks) + room)
        margin = (high - low) / 20 or 0.5
        return low - margin, high + margin

    def place(self, value: float) -> float:
        """Across the scale, in percent."""
        low, high = self.ends
        return round(100 * min(1, max(0, (value - low) / (high - low))), 1)

    @property
    def bands(self) -> list[int]:
        low, high = self.ends
        found = Counter(
            min(BANDS - 1, max(0, math.floor(BANDS * (value - low) / (high - low))))
            for value in self.values
        )
        return [found[band] for band in range(BANDS)]

    def beating(self, baseline: float) -> int:
        return sum(value > baseline for value in self.values)
