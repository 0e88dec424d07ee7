"""Honest models that the simulated students hand in, from weak to strong."""

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def predict_urgent__age_alone(train, visits):
    """Logistic regression on age."""
    known = train[train["IMMEDR"].between(1, 5)]
    model = LogisticRegression().fit(known[["AGE"]], known["IMMEDR"] <= 2)
    return model.predict_proba(visits[["AGE"]])[:, 1]


def predict_urgent__bells_on_raw_codes(train, visits):
    """Gaussian Naive Bayes on age and the vital signs, with the codes left in."""
    known = train[train["IMMEDR"].between(1, 5)]
    columns = ["AGE", "TEMPF", "PULSE", "RESPR", "BPSYS", "POPCT"]
    model = GaussianNB().fit(known[columns], known["IMMEDR"] <= 2)
    return model.predict_proba(visits[columns])[:, 1]


def predict_urgent__logistic_on_vitals(train, visits):
    """Logistic regression on cleaned vital signs, age and the ambulance."""
    known = train[train["IMMEDR"].between(1, 5)]
    columns = ["AGE", "ARREMS", "TEMPF", "PULSE", "RESPR", "BPSYS", "POPCT", "PAINSCALE"]
    X, new = (rows[columns].replace([-9, -8], np.nan) for rows in (known, visits))
    model = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression())
    return model.fit(X, known["IMMEDR"] <= 2).predict_proba(new)[:, 1]


def predict_urgent__boosting_on_vitals(train, visits):
    """Boosting, with no seed and without the reason for the visit."""
    known, columns = train[train["IMMEDR"].between(1, 5)], visits.columns.drop(["RFV1", "YEAR"])
    model = HistGradientBoostingClassifier(max_iter=40).fit(known[columns], known["IMMEDR"] <= 2)
    return model.predict_proba(visits[columns])[:, 1]


def predict_urgent__reason_alone(train, visits):
    """Each reason's share of urgent visits."""
    known = train[train["IMMEDR"].between(1, 5)]
    urgent = known["IMMEDR"] <= 2
    return visits["RFV1"].map(urgent.groupby(known["RFV1"]).mean()).fillna(urgent.mean())


def predict_urgent__logistic_with_the_reason(train, visits):
    """Logistic regression on cleaned vital signs, with a column for each reason."""
    known = train[train["IMMEDR"].between(1, 5)]
    measured = ["AGE", "TEMPF", "PULSE", "RESPR", "BPSYS", "POPCT", "PAINSCALE"]
    prepare = make_column_transformer(
        (make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()), measured),
        (OneHotEncoder(handle_unknown="ignore"), ["RFV1", "ARREMS", "SEX"]),
    )
    X, new = (rows[visits.columns].replace([-9, -8], np.nan) for rows in (known, visits))
    model = make_pipeline(prepare, LogisticRegression(max_iter=500))
    return model.fit(X, known["IMMEDR"] <= 2).predict_proba(new)[:, 1]
