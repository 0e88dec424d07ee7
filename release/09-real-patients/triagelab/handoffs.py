"""A synthetic parcel depot's log."""

import numpy as np
import pandas as pd

WEEKS = 12
HANDOFFS_A_WEEK = 800
FIRST_PEAK_WEEK = 9


def load_handoffs(seed: int = 1) -> pd.DataFrame:
    """Twelve weeks of handoffs, oldest first. Signals are 0 or 1; NaN is a missing reading."""
    # NumPy keeps this older generator's draws the same in every version.
    rng = np.random.RandomState(seed)
    week = np.repeat(np.arange(1, WEEKS + 1), HANDOFFS_A_WEEK)
    missed = rng.rand(len(week)) < np.where(week < FIRST_PEAK_WEEK, 0.06, 0.2)

    def signal(if_missed: float, if_made: float) -> np.ndarray:
        return np.asarray(rng.rand(len(week)) < np.where(missed, if_missed, if_made))

    outage = signal(0.45, 0.06)
    return pd.DataFrame(
        {
            "week": week,
            "scan_gap": np.where(signal(0.5, 0.1), np.nan, signal(0.85, 0.08)),
            "staffing_alert": signal(0.55, 0.2),
            "late_truck": signal(0.5, 0.12),
            "belt_alarm": outage ^ signal(0.005, 0.005),
            "sorter_alarm": outage ^ signal(0.005, 0.005),
            "complaint": signal(0.8, 0.01),
            "missed": missed,
        }
    ).pipe(lambda log: log.astype({name: int for name in log if name != "scan_gap"}))
