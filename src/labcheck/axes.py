"""What a matplotlib Axes shows. Each function is a `measure` for a check of a picture."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import numpy as np

from .wording import shorten


def _of_axes(measure: Callable[[Any], Any]) -> Callable[[Any], Any]:
    @wraps(measure)
    def checked(ax: Any) -> Any:
        ax.get_xlim()  # This fails for a Figure, which has an empty list of lines.
        return measure(ax)

    vars(checked).update(needs="the Axes of a picture", of_a_picture=True)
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


def log_curve(x: Sequence[float], y: Sequence[float], title: str) -> dict[str, Any]:
    """A check's `measure` and `expected`, for labelled points over a logarithmic x axis."""
    asked = {
        "points": _points_in_words(np.c_[x, y]),
        "scale": "a logarithmic x axis",
        "labels": "labels on both axes",
        "title": f"the title {title!r}",
    }

    @_of_axes
    def picture(ax: Any) -> dict[str, str]:
        lines = [line for line in line_points(ax) if len(line) > 1]  # One point makes no line.
        drawn = np.vstack([np.reshape(scatter_points(ax), (-1, 2)), *lines])
        as_given, *as_logs = (
            all(np.isclose(drawn, point).all(axis=1).any() for point in np.c_[across, y])
            for across in (x, np.log10(x), np.log(x))
        )
        scale = str(ax.get_xscale())
        by_hand = any(as_logs) and scale == "linear"
        titles = [ax.figure.get_suptitle(), *map(ax.get_title, ["left", "center", "right"])]
        shown = " ".join(filter(None, titles))
        other_title = f"the title {shown!r}" if shown else "no title"
        return {
            "points": asked["points"] if as_given or by_hand else _points_in_words(drawn),
            "scale": asked["scale"] if by_hand or scale == "log" else f"a {scale} x axis",
            "labels": f"labels {labels(ax)}",
            "title": asked["title"] if title in shown else other_title,
        }

    return {"measure": picture, "expected": asked}


def _points_in_words(points: np.ndarray) -> str:
    listed = ", ".join(f"({x:g}, {y:g})" for x, y in np.unique(points, axis=0))
    return shorten(f"the points {listed}") if listed else "no line or marker"
