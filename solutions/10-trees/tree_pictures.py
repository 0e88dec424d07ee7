"""Pictures of decision trees."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from triagelab import LEVELS
from triagelab.plots.canvas import INK, figure
from triagelab.plots.patients import COLOURS

MARKERS = "Xs^oD"  # Levels differ by shape as well as by colour.


def draw_tree(tree: Any, names: Sequence[str], *, title: str) -> None:
    """A small tree of levels, with its first question at the top."""

    def draw(part: Any, across: float, down: int) -> None:
        if isinstance(part, dict):
            words = f"{names[part['feature']]} ≤ {part['threshold']:g}?"
            box: dict[str, Any] = {"facecolor": "white", "edgecolor": INK}
            for side, reply, way in (("left", "yes", -1), ("right", "no", 1)):
                step = way / 2 ** (down + 2)
                ax.plot([across, across + step], [down, down + 1], color="#8a96a0")
                align = "right" if way < 0 else "left"
                ax.text(across + step / 2, down + 0.44, f" {reply} ", ha=align, fontsize=9)
                draw(part[side], across + step, down + 1)
        else:
            words = f"{int(part)} {LEVELS[int(part)]}"
            box = {"facecolor": "white", "edgecolor": COLOURS[int(part) - 1], "linewidth": 2.5}
        ax.text(across, down, words, ha="center", va="center", bbox=box | {"boxstyle": "round"})

    with figure(title, height=3.8) as (ax,):
        ax.figure.set_figwidth(9.6)
        draw(tree, 0.5, 0)
        ax.margins(x=0.04, y=0.08)
        ax.invert_yaxis()
        ax.axis("off")


def draw_boxes(
    trees: Mapping[str, Any], X: np.ndarray, y: np.ndarray, *, title: str, xlabel: str, ylabel: str
) -> None:
    """For each tree of levels on two columns: a box for each leaf, under the rows of `X`."""

    def shade(ax: Any, part: Any, low: np.ndarray, high: np.ndarray) -> None:
        if not isinstance(part, dict):
            fill = COLOURS[int(part) - 1] + "38"
            ax.fill_between([low[0], high[0]], low[1], high[1], fc=fill, ec=INK, linewidth=0.5)
            return
        is_cut = np.arange(2) == part["feature"]
        shade(ax, part["left"], low, np.where(is_cut, part["threshold"], high))
        shade(ax, part["right"], np.where(is_cut, part["threshold"], low), high)

    margin = np.ptp(X, axis=0) / 18
    with figure(title, len(trees), height=4.4, sharey=True) as axes:
        for ax, (name, tree) in zip(axes, trees.items(), strict=True):
            shade(ax, tree, X.min(axis=0) - margin, X.max(axis=0) + margin)
            for level in sorted(set(y)):
                look = {"color": COLOURS[level - 1], "marker": MARKERS[level - 1], "s": 24}
                label = f"{level} {LEVELS[level]}"
                ax.scatter(*X[y == level].T, label=label, edgecolor=INK, linewidth=0.4, **look)
            ax.margins(0)
            ax.set(title=name if len(trees) > 1 else "", xlabel=xlabel)
        axes[0].set_ylabel(ylabel)
        axes[-1].legend(title="level", loc="upper left", bbox_to_anchor=(1, 1))
