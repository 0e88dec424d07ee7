"""The look that all the pictures share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

INK = "#22303c"
# Series differ by marker and dashes as well as by colour.
SERIES: list[dict[str, Any]] = [
    {"color": "#1f6fb2", "marker": "o", "linestyle": "-"},
    {"color": "#c8501e", "marker": "s", "linestyle": "--"},
    {"color": "#2b8a62", "marker": "^", "linestyle": "-."},
    {"color": "#7a4fa3", "marker": "D", "linestyle": ":"},
]
STYLE: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8a96a0",
    "axes.titlesize": 10,
    "axes.titley": 1.0,
    "figure.dpi": 90,
    "figure.facecolor": "white",
    "font.size": 10,
    "legend.frameon": False,
    "text.color": INK,
}


@contextmanager
def figure(title: str, panels: int = 1, height: float = 3.6, **shared: Any) -> Iterator[list[Any]]:
    """Give a row of panels to draw on, then show them under `title`."""
    import matplotlib.pyplot as plt  # slow, and not every user of triagelab draws

    plt.draw_if_interactive()  # Loads the backend, whose settings the context below would undo.
    with plt.rc_context(STYLE):
        width = 6.8 if panels == 1 else 9.6
        drawn, axes = plt.subplots(1, panels, figsize=(width, height), squeeze=False, **shared)
        try:
            drawn.subplots_adjust(top=1 - (0.42 if panels == 1 else 0.7) / height)
            drawn.suptitle(title, fontsize=11.5, fontweight="bold", y=1 - 0.06 / height)
            yield list(axes[0])
            plt.show()
        finally:
            plt.close(drawn)
