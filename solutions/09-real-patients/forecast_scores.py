"""How forecasts are scored, and what a score earns. Grading uses these same functions."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

# A score and its points, joined by straight lines. The middle score is that of a careful model
# from this course, and of a library's default. The last takes work on the features.
AUC_SCALE = {0.65: 0.0, 0.78: 4.5, 0.788: 6.0}
SAVED_SCALE = {0.0: 0.0, 0.175: 7.5, 0.185: 10.0}
SUREST = 0.999  # so that one forecast of 0 or 1 cannot ruin a log loss

# Each model's AUC and share of log loss saved, from the course's benchmarks/ladder.py.
BASELINES_2019 = {
    "base rate": (0.5, 0.0),
    "KNN": (0.662, -0.001),
    "logistic without the reason": (0.688, 0.072),
    "Naive Bayes with the reason": (0.778, 0.122),
    "boosting with its defaults": (0.781, 0.171),
    "logistic with the reason": (0.781, 0.167),
    "logistic with new features": (0.792, 0.181),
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


def points(score: float, scale: Mapping[float, float]) -> float:
    return round(float(np.interp(score, list(scale), list(scale.values()))), 2)


def scale_in_words(scale: Mapping[float, float]) -> str:
    none, most, full = (f"{earned:g} at {score:g}" for score, earned in scale.items())
    return f"Points rise from {none} to {most}, and then to {full}."


def in_words(estimate: Estimate) -> str:
    return "{:.3f} (95% interval {:.3f} to {:.3f})".format(*estimate)


def beside(
    baselines: Mapping[str, tuple[float, float]], area: Estimate, share: Estimate
) -> pd.DataFrame:
    """The baselines and the student's model, with the points that each would earn."""
    rows = {**baselines, "your model": (area[0], share[0])}
    table = pd.DataFrame(rows, index=["AUC", "loss saved"]).T
    for name, scale in {"AUC": AUC_SCALE, "loss saved": SAVED_SCALE}.items():
        table[f"of {max(scale.values()):g} points"] = table[name].apply(points, scale=scale)
    return table.iloc[:, [0, 2, 1, 3]].round(3)
