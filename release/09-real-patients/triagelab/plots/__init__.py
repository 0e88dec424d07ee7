"""The course's pictures. Each function draws one figure and shows it."""

from .charts import bars, heatmap, lines, reliability
from .geometry import balls_through_neighbors, neighbors, unit_balls
from .patients import bells, confusion, level_bars, ranges, vitals_by_level
from .shapes import broadcast, tiles

__all__ = [
    "balls_through_neighbors",
    "bars",
    "bells",
    "broadcast",
    "confusion",
    "heatmap",
    "level_bars",
    "lines",
    "neighbors",
    "ranges",
    "reliability",
    "tiles",
    "unit_balls",
    "vitals_by_level",
]
