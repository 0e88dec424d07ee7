"""Pictures of points: in clusters, along a direction, and against each other."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from triagelab.plots.canvas import INK, SERIES, figure


def stages(
    points: np.ndarray,
    states: Mapping[str, tuple[ArrayLike, ArrayLike]],
    *,
    title: str,
    xlabel: str,
    ylabel: str,
) -> None:
    """One panel for each `(centers, clusters)` pair. A star is a centre."""
    previous = np.asarray(next(iter(states.values()))[0])
    with figure(title, panels=len(states), height=3.9, sharex=True, sharey=True) as axes:
        for ax, (name, (centers, clusters)) in zip(axes, states.items(), strict=True):
            # Centres may come in any order, so a star keeps its colour by place, not by number.
            places = np.asarray(centers)
            _, numbers = linear_sum_assignment(np.linalg.norm(previous[:, None] - places, axis=2))
            previous = places[numbers]
            for star, (number, center) in enumerate(zip(numbers, previous, strict=True)):
                style = SERIES[star % len(SERIES)]
                members = points[np.asarray(clusters) == number]
                ax.scatter(*members.T, s=16, alpha=0.6, c=style["color"], marker=style["marker"])
                ax.scatter(*center, s=260, c=style["color"], marker="*", edgecolors=INK)
            ax.set(title=name, xlabel=xlabel, aspect="equal")
        axes[0].set(ylabel=ylabel)


def shadows(
    points: np.ndarray,
    directions: np.ndarray,
    positions: ArrayLike,
    *,
    title: str,
    xlabel: str,
    ylabel: str,
) -> None:
    """One panel for each direction, with every point joined to its place on that line."""
    middle = points.mean(axis=0)
    reach = np.linalg.norm(points - middle, axis=1).max()
    with figure(title, panels=len(directions), height=4.6, sharex=True, sharey=True) as axes:
        for ax, direction, along in zip(axes, directions, np.asarray(positions).T, strict=True):
            on_line = middle + np.outer(along, direction)
            ax.plot(*(middle + np.outer([-reach, reach], direction)).T, color=INK, linewidth=1)
            ax.plot(*np.stack([points, on_line]).transpose(2, 0, 1), color="#c3cad0", zorder=0)
            ax.scatter(*points.T, s=24, color=SERIES[0]["color"], label="a patient")
            ax.scatter(*on_line.T, s=14, color=SERIES[1]["color"], marker="s", label="their shadow")
            ax.set(title=f"direction {direction.tolist()}", xlabel=xlabel, aspect="equal")
        axes[0].set(ylabel=ylabel)
        axes[0].legend(loc="lower left")


def clouds(x: ArrayLike, panels: Mapping[str, ArrayLike], *, title: str, xlabel: str) -> None:
    """One panel of dots against `x` for each entry, whose name labels the y axis."""
    with figure(title, panels=len(panels), height=4) as axes:
        for ax, (name, y) in zip(axes, panels.items(), strict=True):
            ax.scatter(x, y, s=6, alpha=0.3, linewidths=0, color=SERIES[0]["color"])
            ax.set(xlabel=xlabel, ylabel=name)
