"""Score a model on 2021. The model is shown the inputs, and the levels stay in this process."""

from pathlib import Path

import forecast_scores as scores
import numpy as np
from forecast_checks import Model, forecast
from forecast_remarks import on_calibration, on_ranking
from nhamcs import load_visits, to_be_scored

from labcheck import Score, partial_credit

# Each model's AUC and share of log loss saved, from benchmarks/ladder.py.
BASELINES_2021 = {
    "base rate": (0.5, 0.0),
    "KNN": (0.659, -0.014),
    "logistic without the reason": (0.695, 0.084),
    "Naive Bayes with the reason": (0.769, 0.112),
    "boosting with its defaults": (0.778, 0.172),
    "logistic with the reason": (0.779, 0.174),
    "logistic with new features": (0.789, 0.187),
}


class Attempt:
    """One call of the model, for both tests. If it fails, they fail alike."""

    def __init__(self, model: Model) -> None:
        train = load_visits(2018, 2019)
        visits = to_be_scored(load_visits(2021, folder=Path(__file__).parent))
        self._urgent = visits["IMMEDR"] <= 2
        self._base_rate = np.mean(to_be_scored(train)["IMMEDR"] <= 2)
        self._result: np.ndarray | Exception
        try:
            self._result = forecast(model, train, visits)
        except Exception as error:
            self._result = error

    def credit_for_ranking(self) -> float:
        area = scores.auc(self._urgent, self._forecasts())
        return partial_credit(
            scores.points(area[0], scores.AUC_SCALE),
            f"Your AUC on 2021 is {scores.in_words(area)}. "
            f"{scores.scale_in_words(scores.AUC_SCALE)} " + on_ranking(self._forecasts(), area),
            score=Score("AUC on 2021", *area, baselines=_baselines(0)),
        )

    def credit_for_calibration(self) -> float:
        share = scores.loss_saved(self._urgent, self._forecasts(), self._base_rate)
        return partial_credit(
            scores.points(share[0], scores.SAVED_SCALE),
            f"The share of the base rate's log loss that you save on 2021 is "
            f"{scores.in_words(share)}. {scores.scale_in_words(scores.SAVED_SCALE)} "
            + on_calibration(self._forecasts(), self._base_rate),
            score=Score("Share of log loss saved on 2021", *share, baselines=_baselines(1)),
        )

    def _forecasts(self) -> np.ndarray:
        if isinstance(self._result, Exception):
            raise self._result
        return self._result


def _baselines(measure: int) -> dict[str, float]:
    return {name: figures[measure] for name, figures in BASELINES_2021.items()}
