"""The survey's files, and the columns that a model may use. DATA.md says what they mean."""

from functools import cache
from pathlib import Path

import pandas as pd

# Wide on purpose: babies and the gravely ill have extreme readings that are real.
PLAUSIBLE = {
    "TEMPF": (800, 1100),
    "PULSE": (20, 260),
    "RESPR": (4, 90),
    "BPSYS": (40, 300),
    "BPDIAS": (15, 200),
    "POPCT": (40, 100),
}
INPUTS = [
    *["YEAR", "VMONTH", "VDAYR", "ARRTIME", "AGE", "SEX", "ARREMS", "SEEN72"],
    *[*PLAUSIBLE, "PAINSCALE", "RFV1"],
]


def load_visits(*years: int, folder: Path = Path(__file__).parent) -> pd.DataFrame:
    """Every row and column of these years, with the survey's own codes."""
    tables = [_read(folder / f"nhamcs-{year}.csv.gz") for year in years]
    return pd.concat(tables, ignore_index=True).copy()  # Your changes must not reach the next call.


@cache
def _read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path)


def to_be_scored(visits: pd.DataFrame) -> pd.DataFrame:
    """The visits that have a level, shuffled, since the files keep a hospital's rows together."""
    return visits.query("1 <= IMMEDR <= 5").sample(frac=1, random_state=9, ignore_index=True)
