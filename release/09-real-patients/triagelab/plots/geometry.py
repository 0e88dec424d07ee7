"""Points, neighbours and distances in the plane."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .canvas import INK, SERIES, figure

Distance = Callable[[np.ndarray, np.ndarray], ArrayLike]


def neighbors(X: np.ndarray, y: np.ndarray, point: np.ndarray, rows: Any, *, title: str) -> None:
    """Labelled points, with a line from `point` to each of `rows`."""
    with figure(title, height=4.4) as (ax,):
        _draw_neighbors(ax, X, y, point, rows)
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def unit_balls(distances: Mapping[str, Distance], *, title: str) -> None:
    """The points within 1 of the origin, as each function measures it."""
    with figure(title, len(distances), height=3.4, sharey=True) as axes:
        for ax, (name, distance) in zip(axes, distances.items(), strict=True):
            _draw_ball(ax, distance, np.zeros(2), 1)
            ax.plot(0, 0, "+", color=INK)
            ax.set(title=name, xlabel="feature 1", aspect="equal")
            ax.set(xticks=[-1, 0, 1], yticks=[-1, 0, 1])
        axes[0].set_ylabel("feature 2")


def balls_through_neighbors(
    X: np.ndarray,
    y: np.ndarray,
    point: np.ndarray,
    panels: Mapping[str, tuple[Distance, Any]],
    *,
    title: str,
) -> None:
    """For each `(distance, rows)`, the ball around `point` that just holds those rows."""
    with figure(title, len(panels), height=3.8, sharey=True) as axes:
        for ax, (name, (distance, rows)) in zip(axes, panels.items(), strict=True):
            _draw_ball(ax, distance, point, np.max(distance(X[list(rows)], point)))
            _draw_neighbors(ax, X, y, point, rows)
            ax.set(title=name, xlim=(0.5, 6), ylim=(0.5, 6))
            ax.label_outer()
        axes[-1].legend(loc="center left", bbox_to_anchor=(1, 0.5))


def _draw_neighbors(ax: Any, X: np.ndarray, y: np.ndarray, point: np.ndarray, rows: Any) -> None:
    for row in rows:
        ax.plot(*np.transpose([point, X[row]]), color=INK, linewidth=1)
    for label, style in zip(np.unique(y), SERIES, strict=False):
        ax.plot(*X[y == label].T, style["marker"], color=style["color"], label=f"class {label}")
    ax.plot(*point, "*", color=INK, markersize=13, label="new point")
    ax.set(xlabel="feature 1", ylabel="feature 2", aspect="equal")


def _draw_ball(ax: Any, distance: Distance, centre: np.ndarray, radius: float) -> None:
    steps = np.linspace(-1.25 * radius, 1.25 * radius, 51)
    across, up = np.meshgrid(centre[0] + steps, centre[1] + steps)
    far = np.reshape(distance(np.column_stack([across.ravel(), up.ravel()]), centre), across.shape)
    edge = radius * (1 + 1e-9)  # so that a grid point on the edge counts as inside
    ax.contourf(across, up, far, levels=[-1, edge], colors=["#e3edf6"])
    ax.contour(across, up, far, levels=[edge], colors=["#6f93b5"], linewidths=1)
