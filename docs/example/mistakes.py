"""Wrong answers. Each docstring is what the student is told."""

import numpy as np


def median__not_sorted(values):
    """You take the value in the middle of the list as it came. Put the values in order first."""
    if len(values) == 0:
        raise ValueError
    return (values[len(values) // 2] + values[(len(values) - 1) // 2]) / 2


def warm_days__median_counted():
    """The day that has the median itself is not warmer than the median."""
    return np.sum(week >= median(week))


class Forecaster__mean:
    """Your forecaster keeps the mean, which one faulty reading can move a long way."""

    def fit(self, readings):
        self.typical_ = np.mean(readings)
        return self

    def predict(self, days):
        if not hasattr(self, "typical_"):
            raise RuntimeError
        return np.full(days, self.typical_)
