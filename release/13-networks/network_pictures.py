"""Pictures of a network, and of what a model makes of a pulse."""

from collections.abc import Mapping
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from triagelab.plots.canvas import INK, SERIES, figure

FEWEST_PATIENTS = 5  # for a dot


def draw_layers(*, title: str) -> None:
    """Three features, four hidden units and two scores, with a line for each weight."""
    layers = {"X\n(rows, features)": 3, "hidden\n(rows, units)": 4, "scores\n(rows, classes)": 2}
    heights = [np.arange(size) - (size - 1) / 2 for size in layers.values()]
    joins = ["W1 (features, units)\nb1 (units,), then ReLU", "W2 (units, classes)\nb2 (classes,)"]
    with figure(title) as (ax,):
        for place, text in enumerate(joins):
            for ends in product(heights[place], heights[place + 1]):
                ax.plot([place, place + 1], ends, color="#8a96a0", linewidth=0.8)
            ax.text(place + 0.5, 1.75, text, ha="center")
        for place, (name, up) in enumerate(zip(layers, heights, strict=True)):
            ax.scatter(np.full(len(up), place), up, s=450, color=SERIES[place]["color"], zorder=3)
            ax.text(place, -2, name, ha="center", va="top")
        ax.set(xlim=(-0.3, 2.3), ylim=(-2.6, 2.5))
        ax.set_axis_off()


def draw_risk(
    pulses: ArrayLike,
    urgent: ArrayLike,
    grid: ArrayLike,
    curves: Mapping[str, ArrayLike],
    *,
    title: str,
) -> None:
    """The share of urgent patients in bands of ten beats, and each model's curve over `grid`."""
    patients = pd.DataFrame({"pulse": np.ravel(pulses), "urgent": np.asarray(urgent)})
    bands = patients.groupby((patients["pulse"] - 1) // 10)
    means = bands.mean()[bands.size() >= FEWEST_PATIENTS]
    with figure(title) as (ax,):
        dots = "share of training patients,\nin bands of 10 beats"
        ax.plot(means["pulse"], means["urgent"], "o", color=INK, label=dots)
        for (name, chances), style in zip(curves.items(), SERIES, strict=False):
            ax.plot(np.ravel(grid), chances, label=name, **(style | {"marker": ""}))
        ax.legend(loc="upper center")
        ax.grid(axis="y", alpha=0.25)
        ax.set(xlabel="pulse (beats per minute)", ylabel="chance of being urgent", ylim=(0, 1.03))
