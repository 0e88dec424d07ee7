"""What a range of models earns in 09-real-patients, from a wrong one to a well-worked one.

Each is trained on 2018 and 2019 and scored on 2021, as in grading. The last column is what the
notebook would estimate, from 2018 and 2019 alone.
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from baselines import FOLDER, MEASURED, probabilities, with_level
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

sys.path.append(str(FOLDER))

from forecast_scores import AUC_SCALE, SAVED_SCALE, auc, loss_saved, points  # noqa: E402
from nhamcs import INPUTS, load_visits, to_be_scored  # noqa: E402

Model = Callable[[pd.DataFrame, pd.DataFrame], np.ndarray]
ARRIVAL = ["ARREMS", "SEX", "SEEN72"]
CODES = [*ARRIVAL, "RFV1", "reason", "group"]
EVERY_ROW = "YEAR > 0"


def base_rate(train: pd.DataFrame, visits: pd.DataFrame) -> np.ndarray:
    return np.full(len(visits), np.mean(to_be_scored(train)["IMMEDR"] <= 2))


def untuned(name: str, train: pd.DataFrame, visits: pd.DataFrame) -> np.ndarray:
    """A model of baselines.py, asked only whether a visit is urgent."""
    known = with_level(train)
    return probabilities(name, known, known["IMMEDR"] <= 2, with_level(visits))[:, 1]


def boosting(
    train: pd.DataFrame,
    visits: pd.DataFrame,
    rows: str = "1 <= IMMEDR <= 5",
    label: str = "IMMEDR <= 2",
    columns: list[str] = INPUTS,
) -> np.ndarray:
    """With scikit-learn's defaults, on the raw codes."""
    known = train.query(rows)
    model = HistGradientBoostingClassifier(random_state=0).fit(known[columns], known.eval(label))
    return model.predict_proba(visits[columns])[:, 1]


def logistic(train: pd.DataFrame, visits: pd.DataFrame, codes: list[str]) -> np.ndarray:
    """As part one teaches it: standardized, with gaps filled and marked, and a column a code."""
    known, filled = with_level(train), SimpleImputer(strategy="median", add_indicator=True)
    prepare = make_column_transformer(
        (make_pipeline(filled, StandardScaler()), MEASURED),
        (OneHotEncoder(handle_unknown="ignore"), codes),
    )
    model = make_pipeline(prepare, LogisticRegression(max_iter=500))
    model.fit(known[INPUTS], known["IMMEDR"] <= 2)
    return model.predict_proba(with_level(visits)[INPUTS])[:, 1]


def new_features(visits: pd.DataFrame) -> pd.DataFrame:
    """How far each sign lies beyond its usual range, which gaps there are, and broader reasons."""
    years_to_12 = (12 - visits["AGE"]).clip(lower=0)
    signs = {
        "age": visits["AGE"] / 30,
        "baby": visits["AGE"] < 1,
        "child": years_to_12 > 0,
        "old": (visits["AGE"] - 50) / 20,
        "fast pulse": (visits["PULSE"] - 100 - 5 * years_to_12) / 20,
        "slow pulse": (60 - visits["PULSE"]) / 10,
        "fast breaths": (visits["RESPR"] - 18 - 1.5 * years_to_12) / 5,
        "low oxygen": (95 - visits["POPCT"]) / 5,
        "low pressure": (105 - visits["BPSYS"]) / 15 * (years_to_12 == 0),
        "high pressure": (visits["BPSYS"] - 160) / 25,
        "fever": (visits["TEMPF"] - 1000) / 15,
        "cold": (970 - visits["TEMPF"]) / 15,
        "pain": visits["PAINSCALE"] / 10,
    }
    codes = visits.assign(reason=visits["RFV1"] // 10, group=visits["RFV1"] // 100)[CODES]
    beyond = pd.DataFrame(signs).astype(float).clip(0, 4).fillna(0)
    return pd.concat([beyond, visits[MEASURED].isna() * 1.0, codes], axis=1)


def logistic_with_new_features(train: pd.DataFrame, visits: pd.DataFrame) -> np.ndarray:
    known, coded = with_level(train), (OneHotEncoder(handle_unknown="ignore"), CODES)
    model = make_pipeline(
        make_column_transformer(coded, remainder="passthrough"),
        LogisticRegression(C=0.3, max_iter=500),
    )
    model.fit(new_features(known), known["IMMEDR"] <= 2)
    return model.predict_proba(new_features(with_level(visits)))[:, 1]


LADDER: dict[str, Model] = {
    "base rate": base_rate,
    "KNN": partial(untuned, "KNN, k=25"),
    "boosting, with the codes below 1 called urgent": partial(boosting, rows=EVERY_ROW),
    "logistic without the reason": partial(logistic, codes=ARRIVAL),
    "boosting without the reason": partial(boosting, columns=[*MEASURED, *ARRIVAL]),
    "boosting, with no level called not urgent": partial(
        boosting, rows=EVERY_ROW, label="1 <= IMMEDR <= 2"
    ),
    "Naive Bayes with the reason": partial(untuned, "CategoricalNB+RFV1"),
    "boosting with its defaults": boosting,
    "logistic with the reason": partial(logistic, codes=[*ARRIVAL, "RFV1"]),
    "boosting with the reason as a category": partial(untuned, "Boosting+RFV1"),
    "logistic with new features": logistic_with_new_features,
}


def scores(train: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
    visits = to_be_scored(later)
    urgent, rate, rows = visits["IMMEDR"] <= 2, base_rate(train, visits)[0], {}
    for name, model in LADDER.items():
        p = model(train, visits)
        area, share = auc(urgent, p)[0], loss_saved(urgent, p, rate)[0]
        rows[name] = area, share, points(area, AUC_SCALE) + points(share, SAVED_SCALE)
    return pd.DataFrame(rows, index=["AUC", "saved", "points"]).T


def both_years() -> tuple[pd.DataFrame, pd.DataFrame]:
    held_out = load_visits(2021, folder=FOLDER / "private")
    return scores(load_visits(2018, 2019), held_out), scores(load_visits(2018), load_visits(2019))


def table_rows(graded: pd.DataFrame, estimated: pd.DataFrame) -> list[str]:
    return [
        f"| {name} | {area:.3f} | {share:.3f} | {earned:.1f} | {estimated['points'][name]:.1f} |"
        for name, (area, share, earned) in graded.iterrows()
    ]


if __name__ == "__main__":
    graded, estimated = both_years()
    print(*table_rows(graded, estimated), "\nOn 2019:", estimated.round(3), sep="\n")
