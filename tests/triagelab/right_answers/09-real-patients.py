"""Right answers that are unlike the reference."""

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, SplineTransformer


def urgent_labels__mapped(codes):
    return codes.map({1: 1.0, 2: 1.0, 3: 0.0, 4: 0.0, 5: 0.0})


def urgent_labels__listed(codes):
    return [float(code < 3) if code in range(1, 6) else float("nan") for code in codes]


def to_celsius__series(tenths):
    return (tenths.where(tenths >= 0) - 320) / 18


def to_celsius__listed(tenths):
    return [(each / 10 - 32) / 1.8 if each >= 0 else np.nan for each in tenths]


def blank_impossible__all_floats(visits, ranges):
    table = visits.astype(float)
    for name in ranges:
        table.loc[(table[name] < ranges[name][0]) | (table[name] > ranges[name][1]), name] = np.nan
    return table


def blank_impossible__column_by_column(visits, ranges):
    def clean(column):
        low, high = ranges.get(column.name, (-np.inf, np.inf))
        return column.mask((column < low) | (column > high))

    return visits.apply(clean)


def missing_by_level__dropped(readings, levels):
    return {
        level: 1 - len(readings[levels == level].dropna()) / (levels == level).sum()
        for level in levels.unique()
    }


def missing_by_level__series(readings, levels):
    return (readings.count(axis=1) < readings.shape[1]).groupby(levels).mean()


def late_columns__a_set():
    return {"WAITTIME", "LOV", "NUMMED", "ADMITHOS", "INJURY"}


def late_columns__small_letters():
    return "lov, waittime, injury, nummed and admithos"


def recall_by_group__scipy(urgent, flagged, groups):
    found = {}
    for group, hits in pd.Series(flagged[urgent]).groupby(groups[urgent]):
        ends = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
        found[group] = [hits.mean(), ends.low, ends.high]
    return found


def recall_by_group__roots(urgent, flagged, groups):
    found = {}
    for group in np.unique(groups):
        if n := np.sum(urgent[groups == group]):
            p, c = np.sum((urgent & flagged)[groups == group]) / n, 1.96**2 / n
            found[group] = np.array([p, *sorted(np.roots([1 + c, -2 * p - c, p * p]))])
    return found


def predict_urgent__part_one_alone_in_a_list(train, visits):
    def features(rows):
        signs = rows.mask((rows < 0) | (rows == 998))
        young = (12 - signs["AGE"]).clip(lower=0)
        beyond = [
            *(signs["AGE"] / 30, (signs["AGE"] - 50) / 20, young // 12, young.clip(upper=1)),
            *((signs["PULSE"] - 100 - 5 * young) / 20, (60 - signs["PULSE"]) / 10),
            *((105 - signs["BPSYS"]) / 15 * (young == 0), (signs["BPSYS"] - 160) / 25),
            *((signs["TEMPF"] - 1000) / 15, (970 - signs["TEMPF"]) / 15),
            *((signs["RESPR"] - 18 - 1.5 * young) / 5, (95 - signs["POPCT"]) / 5),
            signs["PAINSCALE"] / 10,
        ]
        codes = [rows["RFV1"] // 10**digits for digits in range(3)]
        amounts = np.nan_to_num(np.transpose(beyond)).clip(0, 4)
        gaps = signs[[*PLAUSIBLE, "PAINSCALE"]].isna()
        return np.column_stack([*codes, rows[["ARREMS", "SEX", "SEEN72"]], amounts, gaps])

    known = train.query("IMMEDR in [1, 2, 3, 4, 5]")
    coded = OneHotEncoder(handle_unknown="ignore"), slice(0, 6)
    prepare = make_column_transformer(coded, remainder="passthrough")
    model = make_pipeline(prepare, LogisticRegression(C=0.3, max_iter=500))
    model.fit(features(known), known["IMMEDR"] < 3)
    return model.predict_proba(features(visits))[:, 1].tolist()


def predict_urgent__two_models_in_place_with_no_seed(train, visits):
    train.drop(index=train.index[~train["IMMEDR"].between(1, 5)], inplace=True)
    train["urgent"] = train["IMMEDR"] < 3
    visits.drop(columns=["YEAR", "VMONTH", "VDAYR", "ARRTIME"], inplace=True)
    prepare = make_column_transformer(
        (SplineTransformer(knots="quantile", n_knots=4), ["AGE", "PULSE", "RESPR", "BPSYS"]),
        (OneHotEncoder(handle_unknown="ignore"), ["RFV1", "ARREMS", "PAINSCALE", "SEX"]),
    )
    models = [
        make_pipeline(prepare, LogisticRegression(max_iter=500)),
        HistGradientBoostingClassifier(max_iter=60, max_features=0.5, early_stopping=False),
    ]
    for model in models:
        model.fit(train[visits.columns], train["urgent"])
    return pd.DataFrame({"p": sum(model.predict_proba(visits)[:, 1] for model in models) / 2})
