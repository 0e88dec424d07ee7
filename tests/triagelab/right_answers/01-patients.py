"""Right answers that look nothing like the reference."""

import warnings

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedShuffleSplit, train_test_split

from triagelab import FEATURES, draw_patients


def early_warning_score__row_by_row(patients):
    scores = []
    for p in patients.itertuples():
        r, o, b, h, t = p.resp_rate, p.spo2, p.systolic_bp, p.heart_rate, p.temperature
        total = 3 if r <= 8 else 1 if r <= 11 else 0 if r <= 20 else 2 if r <= 24 else 3
        total += 3 if o <= 91 else 2 if o <= 93 else 1 if o <= 95 else 0
        total += 3 if b <= 90 or b >= 220 else 2 if b <= 100 else 1 if b <= 110 else 0
        total += 3 if h < 41 or h > 130 else 2 if h > 110 else 1 if h < 51 or h > 90 else 0
        total += 3 if t <= 35 else 1 if t <= 36 else 0 if t <= 38 else 1 if t <= 39 else 2
        scores.append(total + (3 if p.consciousness else 0))
    return scores


def early_warning_score__pandas_cut(patients):
    def points(sign, edges, labels):
        return pd.cut(
            patients[sign], [-np.inf, *edges, np.inf], labels=labels, ordered=False
        ).astype(float)

    warnings.warn("this is only a warning", stacklevel=1)
    return (
        points("resp_rate", [8, 11, 20, 24], [3, 1, 0, 2, 3])
        + points("spo2", [91, 93, 95], [3, 2, 1, 0])
        + points("systolic_bp", [90, 100, 110, 219], [3, 2, 1, 0, 3])
        + points("heart_rate", [40, 50, 90, 110, 130], [3, 1, 0, 1, 2, 3])
        + points("temperature", [35, 36, 38, 39], [3, 1, 0, 1, 2])
        + patients.consciousness.ne(0) * 3
    )


def protocol_level__ifs(patients, score):
    def level(p, s):
        if s > 8 or p["consciousness"] > 1 or p["systolic_bp"] < 81:
            return 1
        if s > 5 or p["spo2"] < 92 or (p["chest_pain"] and p["age"] > 44):
            return 2
        if s > 3 or p["pain"] > 6 or p["temperature"] >= 39 or p["chest_pain"]:
            return 3
        return 4 if s or p["pain"] > 3 or p["trauma"] else 5

    return tuple(map(level, patients.to_dict("records"), score))


def protocol_level__queries(patients, score):
    table = patients.assign(score=score, level=5)
    table.loc[table.eval("score >= 1 or pain >= 4 or trauma == 1"), "level"] = 4
    table.loc[
        table.eval("score >= 4 or pain >= 7 or temperature >= 39 or chest_pain == 1"), "level"
    ] = 3
    table.loc[
        table.eval("score >= 6 or (chest_pain == 1 and age >= 45) or spo2 <= 91"), "level"
    ] = 2
    table.loc[table.eval("score >= 9 or consciousness >= 2 or systolic_bp <= 80"), "level"] = 1
    return table["level"]


def generate_patients__loop(n, seed):
    generator = np.random.default_rng(seed)
    table = draw_patients(n, generator)
    moves = generator.choice([-1, 0, 1], n, p=[0.05, 0.9, 0.05])
    levels = list(protocol_level(table, np.array(early_warning_score(table))))
    table["level"] = [max(1, min(5, levels[i] + moves[i])) for i in range(n)]
    print("made", n, "patients")
    return table


def generate_patients__chained(n, seed):
    rng = np.random.Generator(np.random.PCG64(seed))
    return (
        draw_patients(n, rng)
        .assign(level=lambda t: list(protocol_level(t, np.array(early_warning_score(t)))))
        .assign(level=lambda t: (t.level + rng.choice(3, n, p=[0.05, 0.9, 0.05]) - 1.0).clip(1, 5))
    )


def split_patients__whole_table(patients, seed):
    train, test = train_test_split(patients, stratify=patients.level, random_state=seed)
    return [
        train.drop(columns="level"),
        test.drop(columns="level"),
        list(train.level),
        list(test.level),
    ]


def split_patients__row_numbers(patients, seed):
    X, y = patients[FEATURES].to_numpy(), patients.level.to_numpy()
    ((a, b),) = StratifiedShuffleSplit(1, test_size=0.25, random_state=seed).split(X, y)
    return X[a], X[b], y[a], y[b]
