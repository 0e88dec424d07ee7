"""The picture of an audit."""

import pandas as pd

from triagelab.plots.canvas import INK, SERIES, figure


def draw_audit(table: pd.DataFrame, overall: float, title: str) -> None:
    """A dot and an interval for each row of `table`, which has `recall`, `low` and `high`."""
    names, colour = [f"{kind}: {group}" for kind, group in table.index], SERIES[0]["color"]
    with figure(title, height=4.2) as (ax,):
        ax.hlines(names, table["low"], table["high"], color=colour)
        ax.plot(table["recall"], names, "o", color=colour, label="recall, with its 95% interval")
        ax.axvline(overall, color=INK, linewidth=0.8, linestyle=":", label="all urgent visits")
        ax.invert_yaxis()
        ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=2)
        ax.set(xlabel="share of the urgent visits that are flagged", ylabel="group", xlim=(0, 1.02))
