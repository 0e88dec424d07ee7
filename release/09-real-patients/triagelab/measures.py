"""Measures for checks of predictions."""

from collections.abc import Callable
from typing import Any

import numpy as np


def accuracy_on(y_true: np.ndarray) -> Callable[[Any], float]:
    """A `measure` for predictions: the share of them that equal `y_true`."""

    def accuracy(predicted: Any) -> float:
        from sklearn.metrics import accuracy_score

        return float(accuracy_score(y_true, np.asarray(predicted).tolist()))

    return accuracy
