"""Pictures of patients and their levels."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..cohort import FEATURES, LEVELS, UNITS
from .canvas import INK, SERIES, figure
from .charts import heatmap

NAMES = [f"{level} {colour}" for level, colour in LEVELS.items()]
COLOURS = ["#c62828", "#ef7d1a", "#d9b310", "#3a9b5c", "#2f6fc0"]
DASHES = ["-", "--", "-.", ":", "-"]


def level_bars(
    panels: Mapping[str, ArrayLike], *, title: str, ylabel: str, digits: int = 3
) -> None:
    """One panel of five bars, red to blue, for each entry."""
    with figure(title, len(panels), sharey=True) as axes:
        for ax, (name, heights) in zip(axes, panels.items(), strict=True):
            labels = [label.replace(" ", "\n") for label in NAMES]
            drawn = ax.bar(labels, np.asarray(heights), color=COLOURS)
            ax.bar_label(drawn, fmt=f"%.{digits}f", padding=2, fontsize=9)
            ax.margins(y=0.12)
            ax.tick_params(axis="x", labelsize=9)
            ax.set(title=name if len(panels) > 1 else "", xlabel="triage level")
        axes[0].set_ylabel(ylabel)


def vitals_by_level(patients: pd.DataFrame, signs: Sequence[str], *, title: str) -> None:
    """For each sign and level: the median, the middle half and the middle 90%."""
    with figure(title, len(signs), height=3.2, sharey=True) as axes:
        for ax, sign in zip(axes, signs, strict=True):
            groups = [patients.loc[patients["level"] == level, sign] for level in LEVELS]
            low, lower, median, upper, high = np.transpose(
                [np.percentile(group, [5, 25, 50, 75, 95]) for group in groups]
            )
            ax.hlines(NAMES, low, high, colors=COLOURS, linewidth=1.5)
            ax.hlines(NAMES, lower, upper, colors=COLOURS, linewidth=10)
            ax.plot(median, NAMES, "|", color=INK, markersize=14, markeredgewidth=2)
            ax.set(xlabel=f"{sign} ({UNITS[sign]})", ylim=(4.6, -0.6))
        axes[0].set_ylabel("triage level")


def ranges(panels: Mapping[str, ArrayLike], *, title: str, xlabel: str) -> None:
    """For each feature of each table: its whole range, and its middle half as a thick bar."""
    with figure(title, len(panels), height=4.2) as axes:
        rows = np.arange(len(FEATURES))
        for ax, (name, X) in zip(axes, panels.items(), strict=True):
            low, lower, upper, high = np.percentile(np.asarray(X), [0, 25, 75, 100], axis=0)
            ax.hlines(rows, low, high, colors=SERIES[0]["color"], linewidth=1.5)
            ax.hlines(rows, lower, upper, colors=INK, linewidth=6)
            ax.plot(lower, rows, "|", color=INK, markersize=6, markeredgewidth=2)  # if it is 0 wide
            ax.set(title=name if len(panels) > 1 else "", xlabel=xlabel, yticks=[])
            ax.invert_yaxis()
        with_units = [f"{name} ({unit})" for name, unit in UNITS.items()]
        axes[0].set_yticks(rows, with_units if len(panels) == 1 else FEATURES)


def confusion(counts: ArrayLike, *, title: str) -> None:
    """A confusion matrix of the five levels, each row shaded by its own shares."""
    table = pd.DataFrame(np.asarray(counts), index=NAMES, columns=NAMES)
    shades = table.div(table.sum(axis=1), axis=0)
    heatmap(
        table, title=title, xlabel="predicted level", ylabel="true level", digits=0, shades=shades
    )


def bells(means: ArrayLike, variances: ArrayLike, features: Sequence[str], *, title: str) -> None:
    """Each level's bell curve for some features, on a log axis so that a spike fits."""
    from scipy.stats import norm  # comes with scikit-learn

    with figure(title, len(features), sharey=True) as axes:
        for ax, feature in zip(axes, features, strict=True):
            centres = np.asarray(means)[:, FEATURES.index(feature)]
            widths = np.asarray(variances)[:, FEATURES.index(feature)] ** 0.5
            around = centres[:, None] + widths[:, None] * np.linspace(-6, 6, 121)
            for level, x in enumerate(around):
                ax.plot(
                    x,
                    np.log10(norm.pdf(x, centres[level], widths[level])),
                    DASHES[level],
                    color=COLOURS[level],
                    linewidth=2.5 if level == 4 else 1.5,
                    label=NAMES[level],
                )
            ax.set_xlim((centres - 3 * widths).min(), (centres + 3 * widths).max())
            ax.set(xlabel=f"{feature} ({UNITS[feature]})", ylim=(-3, 3))
        axes[0].set_yticks(range(-3, 4), [f"{10.0**power:g}" for power in range(-3, 4)])
        axes[0].set_ylabel("density (log axis)")
        axes[0].legend()
