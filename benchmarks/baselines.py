"""Untuned models that predict all five levels of 2021 from 2018 and 2019, and also admission."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score, log_loss, roc_auc_score
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

FOLDER = Path(__file__).parents[1] / "source" / "09-real-patients"
MEASURED = ["AGE", "TEMPF", "PULSE", "RESPR", "BPSYS", "BPDIAS", "POPCT", "PAINSCALE"]
PLAIN = [*MEASURED, "SEX", "ARREMS", "SEEN72"]
MODELS = {
    "Majority": ("majority", PLAIN),
    "KNN, k=25": ("knn", PLAIN),
    "GaussianNB": ("gaussian", PLAIN),
    "CategoricalNB": ("counted", PLAIN),
    "CategoricalNB+RFV1": ("counted", [*PLAIN, "RFV1"]),
    "Logistic": ("logistic", PLAIN),
    "Logistic+RFV1": ("logistic", [*PLAIN, "RFV1"]),
    "Boosting": ("boosting", PLAIN),
    "Boosting+RFV1": ("boosting", [*PLAIN, "RFV1"]),
    "Boosting+RFV1+LOV (leak)": ("boosting", [*PLAIN, "RFV1", "LOV"]),
}
COMMON_REASONS = 200  # Boosting takes at most 255 categories.


def load(*years: int) -> pd.DataFrame:
    paths = [next(FOLDER.rglob(f"nhamcs-{year}.csv.gz")) for year in years]
    return with_level(pd.concat(map(pd.read_csv, paths)))


def with_level(visits: pd.DataFrame) -> pd.DataFrame:
    """The visits that have a level, with NaN for special codes."""
    visits = visits.query("1 <= IMMEDR <= 5").reset_index(drop=True)
    return visits.mask(visits < 0).replace({"PULSE": 998, "BPDIAS": 998}, np.nan)


def with_reasons_numbered(visits: pd.DataFrame, train: pd.DataFrame) -> pd.DataFrame:
    common = train["RFV1"].value_counts().sort_index().nlargest(COMMON_REASONS).index
    return visits.assign(RFV1=common.get_indexer(visits["RFV1"]) + 1)


def as_categories(visits: pd.DataFrame, train: pd.DataFrame) -> pd.DataFrame:
    """Six intervals for each measurement, and category 0 for whatever is missing."""
    table = visits.copy()
    for name in MEASURED:
        cuts = train[name].quantile(np.arange(1, 6) / 6).unique()
        table[name] = np.where(visits[name].isna(), 0, np.digitize(visits[name], cuts) + 1)
    return table.fillna(0).astype(int)


def new_model(kind: str, columns: list[str]) -> Any:
    reason = [name for name in columns if name == "RFV1"]
    prepare = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), PLAIN),
        (OneHotEncoder(handle_unknown="ignore"), reason),
    )
    return {
        "majority": DummyClassifier(),
        "knn": make_pipeline(prepare, KNeighborsClassifier(25)),
        "gaussian": make_pipeline(prepare, GaussianNB()),
        "counted": CategoricalNB(),
        "logistic": make_pipeline(prepare, LogisticRegression(max_iter=1000)),
        "boosting": HistGradientBoostingClassifier(
            categorical_features=reason or None, random_state=0
        ),
    }[kind]


def probabilities(name: str, train: pd.DataFrame, y: pd.Series, test: pd.DataFrame) -> np.ndarray:
    kind, columns = MODELS[name]
    known, new = (with_reasons_numbered(part, train)[columns] for part in (train, test))
    if kind == "counted":
        known, new = as_categories(known, train), as_categories(new, train)
    return np.asarray(new_model(kind, columns).fit(known, y).predict_proba(new))


def was_admitted(visits: pd.DataFrame) -> pd.Series:
    return visits["ADMITHOS"] + visits["OBSHOS"] > 0


def five_levels() -> pd.DataFrame:
    train, test = load(2018, 2019), load(2021)
    levels, admitted = test["IMMEDR"], was_admitted(test)
    rows = {}
    for name in MODELS:
        p = probabilities(name, train, train["IMMEDR"], test)
        guess, p_urgent = p.argmax(axis=1) + 1, p[:, :2].sum(axis=1)
        p_admitted = probabilities(name, train, was_admitted(train), test)[:, 1]
        rows[name] = {
            "Accuracy": accuracy_score(levels, guess),
            "Macro F1": f1_score(levels, guess, average="macro"),
            "Recall 1-2": np.mean(guess[levels <= 2] <= 2),
            "Log loss": log_loss(levels, p),
            "AUC 1-2": roc_auc_score(levels <= 2, p_urgent),
            "AUC admitted": roc_auc_score(admitted, p_admitted),
        }
    rows["Nurse's level"] = {"AUC admitted": roc_auc_score(admitted, -levels)}
    return pd.DataFrame(rows).T


if __name__ == "__main__":
    print(five_levels().to_string(float_format="%.3f", na_rep=""))
