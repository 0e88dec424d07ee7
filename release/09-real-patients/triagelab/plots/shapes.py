"""Small arrays drawn as tiles, to show what an operation does to their shapes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .canvas import INK, figure

GREY = "#5d6b77"
# Tiles differ by outline and type as well as by colour.
PLAIN: dict[str, Any] = {"facecolor": "#e6f0f8", "edgecolor": "#8a96a0"}
MARKED: dict[str, Any] = {"facecolor": "#ffe2a8", "edgecolor": INK, "linewidth": 1.8}
REPEATED: dict[str, Any] = {"facecolor": "white", "edgecolor": "#8a96a0", "linestyle": ":"}
MARGIN = 1.5  # on either side of an array, in tiles


def tiles(
    arrays: Mapping[str, ArrayLike], *, title: str, marked: Mapping[str, Any] | None = None
) -> None:
    """Two or more 1-D or 2-D arrays side by side. `marked` indexes the tiles to pick out in each.

    A DataFrame has its labels on the left, and its positions on the right.
    """
    grids = [np.atleast_2d(array) for array in arrays.values()]
    rows = max(len(grid) for grid in grids)
    widths = [grid.shape[1] + 2 * MARGIN for grid in grids]
    with figure(title, len(grids), _height(rows), width_ratios=widths) as panels:
        panels[0].figure.set_figwidth(3.2 * len(panels))
        for ax, (name, array), grid in zip(panels, arrays.items(), grids, strict=True):
            picked = np.zeros(np.shape(array), dtype=bool)
            picked[(marked or {}).get(name, False)] = True
            _frame(ax, name, array, rows, grid.shape[1])
            for place, value in np.ndenumerate(grid):
                _tile(ax, place, value, MARKED if np.atleast_2d(picked)[place] else PLAIN)
            _positions(ax, array)


def broadcast(arrays: Mapping[str, ArrayLike], *, sign: str, title: str) -> None:
    """Two operands and their result. Dotted tiles show the values that broadcasting repeats."""
    grids = [np.atleast_2d(array) for array in arrays.values()]
    rows, columns = grids[-1].shape
    with figure(title, 3, _height(rows)) as panels:
        for ax, (name, array), grid in zip(panels, arrays.items(), grids, strict=True):
            _frame(ax, name, array, rows, columns)
            for (row, column), value in np.ndenumerate(np.broadcast_to(grid, (rows, columns))):
                stored = row < grid.shape[0] and column < grid.shape[1]
                _tile(ax, (row, column), value, PLAIN if stored else REPEATED)
        for ax, between in zip(panels[1:], (sign, "="), strict=True):
            ax.text(-0.5 - MARGIN, (rows - 1) / 2, between, size=20, ha="center", va="center")


def _height(rows: int) -> float:
    return 1.3 + 0.42 * rows


def _frame(ax: Any, name: str, array: ArrayLike, rows: int, columns: int) -> None:
    ax.figure.subplots_adjust(left=0.02, right=0.98, bottom=0.02, wspace=0)
    ax.set_title(f"{name}\nshape {np.shape(array)}", family="monospace", y=0.95)
    ax.set(xlim=(-0.5 - MARGIN, columns - 0.5 + MARGIN), ylim=(rows - 0.4, -1.3), aspect="equal")
    ax.set_axis_off()


def _tile(ax: Any, place: tuple[int, ...], value: Any, style: dict[str, Any]) -> None:
    from matplotlib.patches import Rectangle  # slow, and not every user of triagelab draws

    row, column = place
    ax.add_artist(Rectangle((column - 0.46, row - 0.46), 0.92, 0.92, **style))
    truth = isinstance(value, np.bool_)
    _write(
        ax,
        column,
        row,
        str(value) if truth else f"{value:.4g}",
        size=8.5 if truth else 10,
        color=GREY if style is REPEATED else INK,
        weight="bold" if style is MARKED else "normal",
    )


def _positions(ax: Any, array: ArrayLike) -> None:
    small: dict[str, Any] = {"size": 8.5, "color": GREY}
    shape = np.shape(array)
    for column, name in enumerate(getattr(array, "columns", range(shape[-1]))):
        _write(ax, column, -0.75, str(name), **small)
    if isinstance(array, pd.DataFrame):
        for row, label in enumerate(array.index):
            _write(ax, -1.2, row, f"label {label}", **small)
            _write(ax, shape[1] + 0.45, row, f"position {row}", **small)
    elif len(shape) == 2:
        for row in range(shape[0]):
            _write(ax, -0.75, row, str(row), **small)


def _write(ax: Any, x: float, y: float, text: str, **style: Any) -> None:
    ax.text(x, y, text, ha="center", va="center", **style)
