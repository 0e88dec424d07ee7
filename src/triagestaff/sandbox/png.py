"""Figures as PNG in half the time that Jupyter's inline backend takes."""

import io
from typing import Any

import numpy as np
from IPython.core.pylabtools import print_figure
from matplotlib.transforms import Bbox
from PIL import Image

# In inches: left, bottom, right, top. Labels and legends may stand this far outside a figure.
OVERHANG = np.array([[-1.6, -0.7], [1.6, 0.4]])
MARGIN = 8  # pixels


def as_png(figure: Any) -> Any:
    try:
        return _drawn_once(figure)
    except Exception:  # An error that Jupyter would not have shown could fail a test.
        return print_figure(figure, "png")


def _drawn_once(figure: Any) -> bytes:
    """That backend draws once to find the edges and again to save. Draw once, and crop."""
    dpi = figure.dpi
    corners = (figure.bbox_inches.get_points() + OVERHANG) * dpi
    width, height = (corners[1] - corners[0]).astype(int)
    area = Bbox(np.array([corners[0], corners[0] + [width + 0.5, height + 0.5]]) / dpi)
    raw = io.BytesIO()
    figure.savefig(raw, format="rgba", dpi=dpi, bbox_inches=area, facecolor="white")
    inked = np.frombuffer(raw.getbuffer(), np.uint32).reshape(height, width) != 0xFFFFFFFF
    columns, rows = np.flatnonzero(inked.any(axis=0)), np.flatnonzero(inked.any(axis=1))
    image = Image.frombuffer("RGBA", (width, height), raw.getvalue())
    if rows.size:
        start = max(0, columns[0] - MARGIN), max(0, rows[0] - MARGIN)
        image = image.crop(
            (*start, min(width, columns[-1] + MARGIN), min(height, rows[-1] + MARGIN))
        )
    png = io.BytesIO()
    image.convert("RGB").save(png, "png", compress_level=3)
    return png.getvalue()
