"""What a model's forecasts suggest is wrong with it. These quote no visit's level."""

import numpy as np
from forecast_scores import Estimate

TOO_GOOD = 0.82  # Even with a leak, the best baseline stays under 0.80.


def on_ranking(p: np.ndarray, area: Estimate) -> str:
    _, low, high = area
    if np.ptp(p) < 1e-3:
        return "Every visit gets much the same forecast. Is the label among the model's inputs?"
    if high < 0.45:
        return "Urgent visits get the lower forecasts. Is this the probability of not urgent?"
    if low < 0.52:
        return "This is about what a coin gets. Are the forecasts in the order of `visits`?"
    if set(np.unique(p)) == {0, 1}:
        return "Your forecasts are only 0 and 1. `predict_proba` gives probabilities."
    return ""


def on_calibration(p: np.ndarray, base_rate: float) -> str:
    level = f"Your forecasts average {p.mean():.2f}, but the base rate is {base_rate:.2f}."
    if p.mean() > 1.5 * base_rate:
        return (
            f"{level} Weighted classes can do this, and so can calling visits with no level urgent."
        )
    if p.mean() < 0.8 * base_rate:
        return f"{level} Calling visits with no level not urgent can do this."
    return ""


def on_the_estimate(p: np.ndarray, area: Estimate, base_rate: float) -> list[str]:
    remarks = [on_ranking(p, area) or on_calibration(p, base_rate)]
    if area[0] > TOO_GOOD:
        remarks.insert(
            0,
            "This is far above every baseline. See that nothing in your model was learned from "
            "`raw_visits` or `clean_visits`: they hold 2019, so the estimate would flatter it.",
        )
    return [remark for remark in remarks if remark]
