"""What a matplotlib Axes shows. Each function is a `measure` for a check of a picture."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np


def _of_axes(measure: Callable[[Any], Any]) -> Callable[[Any], Any]:
    @wraps(measure)
    def checked(ax: Any) -> Any:
        ax.get_xlim()  # This fails for a Figure, which has an empty list of lines.
        return measure(ax)

    checked.needs = "the Axes of a picture"  # type: ignore[attr-defined]
    return checked


@_of_axes
def bar_heights(ax: Any) -> list[float]:
    """Of upright bars, a histogram's too, from left to right."""
    bars = [bar for group in ax.containers for bar in group if hasattr(bar, "get_height")]
    return [bar.get_height() for bar in sorted(bars, key=lambda bar: bar.get_x())]


@_of_axes
def line_points(ax: Any) -> list[Any]:
    """The (x, y) points of each line, in the order drawn. Guides such as `axhline` are left out."""
    lines = [line for line in ax.lines if line.get_transform() is ax.transData]
    return [np.asarray(line.get_xydata(), dtype=float) for line in lines]


@_of_axes
def scatter_points(ax: Any) -> list[list[float]]:
    """The (x, y) of every marker, sorted, whether `scatter` or `plot` drew it."""
    groups = [each.get_offsets() for each in ax.collections]
    groups += [line.get_xydata() for line in ax.lines if line.get_marker() not in ("None", "")]
    return sorted(point for group in groups for point in np.asarray(group, dtype=float).tolist())


@_of_axes
def labels(ax: Any) -> str:
    """Where there are labels: "on both axes", "on the x axis only" and so on."""
    x, y = ax.get_xlabel().strip(), ax.get_ylabel().strip()
    if x and y:
        return "on both axes"
    return f"on the {'x' if x else 'y'} axis only" if x or y else "on neither axis"
