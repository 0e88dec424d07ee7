"""How forecasts are scored, and what a score earns. Grading uses these same functions."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

AUC_POINTS, AUC_RANGE = 12, (0.55, 0.76)
SAVED_POINTS, SAVED_RANGE = 4, (0.0, 0.14)
SUREST = 0.999  # so that one forecast of 0 or 1 cannot ruin a log loss

# Each model's AUC and share of log loss saved, from the course's benchmarks/baselines.py.
BASELINES_2019 = {
    "base rate": (0.5, 0.0),
    "KNN": (0.662, -0.001),
    "Naive Bayes with the reason": (0.778, 0.122),
    "boosting with the reason": (0.791, 0.184),
}

Estimate = tuple[float, float, float]  # a figure, and the ends of its 95% interval


def auc(happened: ArrayLike, p: ArrayLike) -> Estimate:
    """The area under the ROC curve, with DeLong's interval."""
    yes, values = np.asarray(happened, dtype=bool), pd.Series(np.asarray(p, dtype=float))
    others_below = values.rank() - values.groupby(yes).rank()
    shares = others_below[yes] / np.sum(~yes), others_below[~yes] / np.sum(yes)
    area = float(shares[0].mean())
    margin = 1.96 * np.sqrt(sum(share.var() / len(share) for share in shares))
    return area, max(0, area - margin), min(1, area + margin)


def loss_saved(happened: ArrayLike, p: ArrayLike, base_rate: float) -> Estimate:
    """The share of the base rate's log loss that the forecasts save. Below 0, they are worse."""
    yes, held = np.asarray(happened, dtype=bool), np.clip(np.asarray(p), 1 - SUREST, SUREST)
    own, base = (-np.log(np.where(yes, each, 1 - each)) for each in (held, base_rate))
    ratio = own.mean() / base.mean()
    margin = 1.96 * np.std(own - ratio * base) / base.mean() / np.sqrt(len(yes))
    return 1 - ratio, 1 - ratio - margin, 1 - ratio + margin


def auc_points(area: float) -> float:
    return round(float(np.interp(area, AUC_RANGE, [0, AUC_POINTS])), 2)


def saved_points(share: float) -> float:
    return round(float(np.interp(share, SAVED_RANGE, [0, SAVED_POINTS])), 2)


def in_words(estimate: Estimate) -> str:
    return "{:.3f} (95% interval {:.3f} to {:.3f})".format(*estimate)


def beside(
    baselines: Mapping[str, tuple[float, float]], area: Estimate, share: Estimate
) -> pd.DataFrame:
    """The baselines and the student's model, with the points that each would earn."""
    rows = {**baselines, "your model": (area[0], share[0])}
    table = pd.DataFrame(rows, index=["AUC", "loss saved"]).T
    table[f"of {AUC_POINTS} points"] = table["AUC"].map(auc_points)
    table[f"of {SAVED_POINTS} points"] = table["loss saved"].map(saved_points)
    return table.iloc[:, [0, 2, 1, 3]].round(3)
