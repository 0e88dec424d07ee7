"""The synthetic emergency patients."""

from importlib.resources import files
from io import BytesIO

import numpy as np
import pandas as pd

LEVELS = {1: "red", 2: "orange", 3: "yellow", 4: "green", 5: "blue"}
UNITS = {
    "age": "years",
    "male": "0/1",
    "systolic_bp": "mmHg",
    "heart_rate": "per minute",
    "resp_rate": "per minute",
    "spo2": "%",
    "temperature": "°C",
    "consciousness": "0 to 3",
    "pain": "0 to 10",
    "chest_pain": "0/1",
    "dyspnea": "0/1",
    "trauma": "0/1",
    "vomiting": "0/1",
}
FEATURES = list(UNITS)


def draw_patients(n: int, rng: np.random.Generator) -> pd.DataFrame:
    """Draw `n` patients from `rng`: the 13 feature columns, rounded, and no level yet."""
    # The order of the draws defines the cohort. Each has size n, whether or not a row uses it.
    child = rng.random(n) < 0.12
    age = np.where(child, rng.uniform(1, 17, n), rng.normal(52, 20, n)).round().clip(1, 97)
    male = rng.binomial(1, 0.5, n)
    severity = rng.gamma(0.9, 0.55, n)
    infection = rng.binomial(1, 0.12 + 0.1 * (severity > 1), n)
    trauma = rng.binomial(1, 0.2, n)
    chest_pain = rng.binomial(1, np.minimum(0.04 + 0.0025 * age, 0.35), n)
    dyspnea = rng.binomial(1, np.minimum(0.06 + 0.25 * severity, 0.9), n)
    vomiting = rng.binomial(1, 0.12, n)
    shock = (rng.random(n) < 0.35) & (severity > 1.2)
    usual_heart_rate = 76 + 16 * severity + 12 * infection + rng.normal(0, 10, n)
    slow_heart = (rng.random(n) < 0.08) & (severity > 1.3)
    heart_rate = np.where(slow_heart, rng.normal(42, 6, n), usual_heart_rate)
    resp_rate = 15 + 4.5 * severity + 3 * dyspnea + rng.normal(0, 2.2, n)
    spo2 = 98.2 - 2.2 * severity * (0.5 + dyspnea) + rng.normal(0, 1.1, n)
    systolic_bp = 128 + 0.25 * (age - 50) - 28 * severity * shock + rng.normal(0, 16, n)
    temperature = 36.8 + rng.normal(0, 0.35, n) + infection * rng.normal(1.6, 0.6, n)
    impaired = rng.random(n) < np.minimum(0.02 * severity**2.2, 0.9)
    consciousness = impaired * rng.choice([1, 2, 3], n, p=[0.55, 0.3, 0.15])
    pain = rng.normal(2.5 + 3.5 * trauma + 3 * chest_pain + 0.8 * severity, 1.8, n)

    return pd.DataFrame(
        {
            "age": age.astype(int),
            "male": male,
            "systolic_bp": systolic_bp.clip(60, 230).round().astype(int),
            "heart_rate": heart_rate.round().astype(int),
            "resp_rate": resp_rate.round().astype(int),
            "spo2": spo2.clip(70, 100).round().astype(int),
            "temperature": temperature.round(1),
            "consciousness": consciousness,
            "pain": pain.round().clip(0, 10).astype(int),
            "chest_pain": chest_pain,
            "dyspnea": dyspnea,
            "trauma": trauma,
            "vomiting": vomiting,
        }
    )


def load_patients() -> pd.DataFrame:
    """The course cohort: 4,000 patients and their levels.

    It is read from a file because NumPy does not promise the same draws in every version.
    """
    return pd.read_csv(_data("patients.csv"))


def load_split() -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """`X_train, X_test, y_train, y_test` of the course cohort. Columns follow `FEATURES`."""
    patients = load_patients()
    X, y = patients[FEATURES].to_numpy(dtype=float), patients["level"].to_numpy()
    train, test = (np.loadtxt(_data(f"{part}_rows.txt"), dtype=int) for part in ("train", "test"))
    return X[train], X[test], y[train], y[test]


def _data(name: str) -> BytesIO:
    """In a release, this package is inside a zip."""
    return BytesIO((files("triagelab") / "data" / name).read_bytes())
