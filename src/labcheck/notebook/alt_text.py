"""Every figure in words, for those who cannot see it: its title, and then what it shows."""

import base64
import html
from collections.abc import Iterator
from typing import Any

MOST_VALUES = 13
MOST_CELLS = 36


def alt_text(figure: Any) -> str:
    said = [figure.get_suptitle(), *(text for ax in figure.axes for text in _of_axes(ax))]
    sentences = (" ".join(text.split()) for text in dict.fromkeys(said) if text.strip())
    return " ".join(s if s[-1] in ".?!" else f"{s}." for s in sentences) or "An unlabelled plot."


def _of_axes(ax: Any) -> Iterator[str]:
    yield ax.get_title()
    across, up = ax.get_xlabel(), ax.get_ylabel()
    yield "Axes: " + " against ".join(filter(None, [up, across])) if across or up else ""
    ticks = [label.get_text() for label in ax.get_xticklabels()] if ax.containers else []
    for bars in ax.containers:
        upright = getattr(bars, "orientation", "") == "vertical"
        if upright and len(bars) == len(ticks) <= MOST_VALUES:
            pairs = zip(ticks, bars.datavalues, strict=True)
            yield "Bars: " + ", ".join(f"{name} at {height:.4g}" for name, height in pairs)
    if ax.images and 0 < len(ax.texts) <= MOST_CELLS:  # a table of shaded cells
        yield "Its cells, in turn: " + ", ".join(text.get_text() for text in ax.texts)
    if legend := ax.get_legend():
        yield "It shows " + ", ".join(text.get_text() for text in legend.get_texts())


def describe_figures(shell: Any) -> None:
    def bundle(figure: Any) -> dict[str, str]:
        shown = {"text/plain": alt_text(figure)}
        # JupyterLab gives an image no alternative text unless it comes as HTML.
        if hasattr(shell, "kernel") and (png := formatter.formatters["image/png"](figure)):
            png = png[0] if isinstance(png, tuple) else png
            data = png if isinstance(png, str) else base64.b64encode(png).decode()
            alt = html.escape(shown["text/plain"])
            shown["text/html"] = f'<img alt="{alt}" src="data:image/png;base64,{data.strip()}">'
        return shown

    formatter = shell.display_formatter
    formatter.mimebundle_formatter.for_type_by_name("matplotlib.figure", "Figure", bundle)
