"""Charts for any lesson."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .canvas import INK, SERIES, figure


def bars(
    values: Mapping[Any, float], *, title: str, xlabel: str, ylabel: str, digits: int = 3
) -> None:
    """One labelled bar for each entry."""
    heights = dict(values)
    with figure(title) as (ax,):
        drawn = ax.bar([str(n) for n in heights], list(heights.values()), color=SERIES[0]["color"])
        ax.bar_label(drawn, fmt=f"%.{digits}f", padding=2)
        ax.margins(y=0.12)
        ax.set(xlabel=xlabel, ylabel=ylabel)


def lines(
    x: ArrayLike,
    series: Mapping[str, ArrayLike],
    *,
    title: str,
    xlabel: str,
    ylabel: str,
    log_x: bool = False,
    marks: Mapping[str, float] | None = None,
) -> None:
    """One line for each series. `marks` names places on the x axis."""
    x = np.asarray(x)
    with figure(title) as (ax,):
        for number, (name, y) in enumerate(series.items()):
            style = SERIES[number % len(SERIES)]
            size = 5 if len(x) <= 12 or len(series) > 1 else 0
            ax.plot(x, y, label=name, markersize=size, markevery=max(1, len(x) // 12), **style)
        if log_x:
            ax.set_xscale("log")
            ax.minorticks_off()
        if len(x) <= 12:
            ax.set_xticks(x, [f"{value:g}" for value in x])
        for name, place in (marks or {}).items():
            ax.axvline(place, color=INK, linewidth=0.8, linestyle=":")
            ax.text(place, 0.99, f" {name}", transform=ax.get_xaxis_transform(), va="top")
        if len(series) > 1:
            ax.legend()
        ax.margins(y=0.15)
        ax.grid(axis="y", alpha=0.25)
        ax.set(xlabel=xlabel, ylabel=ylabel)


def heatmap(
    table: pd.DataFrame,
    *,
    title: str,
    xlabel: str,
    ylabel: str,
    digits: int = 2,
    shades: ArrayLike | None = None,
) -> None:
    """A table's numbers on tiles, shaded by their size or by `shades`."""
    numbers = table.to_numpy(dtype=float)
    shade = numbers if shades is None else np.asarray(shades, dtype=float)
    darkest = np.nanmax(np.abs(shade)) or 1
    signed = np.nanmin(shade) < 0
    with figure(title, height=3.9) as (ax,):
        colours = "RdBu" if signed else "Blues"
        ax.imshow(shade, cmap=colours, vmin=-darkest if signed else 0, vmax=darkest, aspect="auto")
        for (row, column), number in np.ndenumerate(numbers):
            colour = "white" if abs(shade[row, column]) > 0.6 * darkest else INK
            text = f"{number:.{digits}f}"
            ax.text(column, row, text, ha="center", va="center", color=colour, in_layout=False)
        ax.set_xticks(range(table.shape[1]), table.columns)
        ax.set_yticks(range(table.shape[0]), table.index)
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
        ax.set(xlabel=xlabel, ylabel=ylabel)


def reliability(
    forecasts: Mapping[str, tuple[ArrayLike, ArrayLike]], *, title: str, xlabel: str, ylabel: str
) -> None:
    """How often an event happened against its predicted probability, for `(happened, p)` pairs.

    Each point stands for one of eight equal bands of probability that holds 20 cases or more.
    """
    with figure(title, height=4.2) as (ax,):
        ax.plot([0, 1], [0, 1], color="#8a96a0", linewidth=1, label="a perfect forecast")
        for number, (name, (happened, p)) in enumerate(forecasts.items()):
            cases = pd.DataFrame({"happened": np.asarray(happened), "p": np.asarray(p)})
            bands = cases.groupby(np.minimum(cases["p"] * 8, 7) // 1)
            means = bands.mean()[bands.size() >= 20]
            ax.plot(means["p"], means["happened"], label=name, **SERIES[number % len(SERIES)])
        ax.legend()
        ax.set(xlabel=xlabel, ylabel=ylabel, xlim=(0, 1.02), ylim=(0, 1.02))
