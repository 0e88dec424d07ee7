"""Pictures of pulse against age. A curve holds one pulse for each age: 0, 1, 2 and so on."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from triagelab.plots.canvas import INK, SERIES, figure

AGE, PULSE = "age (years)", "pulse (beats a minute)"
PULSE_RANGE = (30, 200)  # Fixed, or one wild curve would flatten all the others.
BACKED = {"frameon": True, "edgecolor": "white", "framealpha": 0.9}  # for a legend over data


def draw_fits(
    ages: np.ndarray, pulses: np.ndarray, curves: Mapping[str, ArrayLike], *, title: str
) -> None:
    """A dot for each visit, under the named curves."""
    size, colour = (22, INK) if len(ages) <= 100 else (5, "#b9c2c9")
    with figure(title, height=4.2) as (ax,):
        ax.scatter(ages, pulses, s=size, color=colour, linewidths=0, label=f"{len(ages):,} visits")
        for (name, curve), style in zip(curves.items(), SERIES, strict=False):
            # A marker on a curve would look like a visit.
            ax.plot(curve, label=name, linewidth=2, **{**style, "marker": ""})
        ax.legend(loc="upper center", ncols=2, **BACKED)
        ax.set(xlabel=AGE, ylabel=PULSE, ylim=PULSE_RANGE)


def draw_clinics(panels: Mapping[str, ArrayLike], truth: ArrayLike, *, title: str) -> None:
    """A panel for each table of curves, a clinic to a row. Its first 25 curves are drawn."""
    with figure(title, len(panels), height=4.2, sharey=True) as axes:
        for ax, (name, curves) in zip(axes, panels.items(), strict=True):
            drawn = ax.plot(np.asarray(curves)[:25].T, color=SERIES[0]["color"], lw=0.8, alpha=0.5)
            drawn[0].set_label("one clinic's curve (25 are shown)")
            ax.plot(truth, color=INK, linewidth=2, linestyle="--", label="mean pulse in 2019")
            ax.set(title=name, xlabel=AGE, ylim=PULSE_RANGE)
        axes[0].set(ylabel=PULSE)
        axes[0].legend(loc="upper center", **BACKED)


def draw_learning_curves(
    sizes: Sequence[int], panels: Mapping[str, ArrayLike], noise: float, *, title: str
) -> None:
    """A panel for each pair of training errors and validation errors, with the noise marked."""
    names = ["on its own training visits", "on the visits of 2019"]
    with figure(title, len(panels), height=4.0, sharey=True) as axes:
        for ax, (model, pair) in zip(axes, panels.items(), strict=True):
            for name, errors, style in zip(names, np.asarray(pair), SERIES, strict=False):
                ax.plot(sizes, errors, label=name, markersize=5, **style)
            ax.axhline(noise, color=INK, linewidth=1, linestyle=":", label="the noise in 2019")
            ax.set(title=model, xscale="log", xlabel="number of training visits")
            ax.minorticks_off()
            ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
            ax.grid(axis="y", alpha=0.25)
        axes[0].set(ylabel="median RMSE (beats a minute)")
        axes[0].legend()
