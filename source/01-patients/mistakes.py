"""Wrong answers that students really write. Each docstring is what the student is told."""

import numpy as np
from sklearn.model_selection import train_test_split

from triagelab import FEATURES, draw_patients, load_patients


def early_warning_score__bounds_go_up(patients):
    """A value exactly on a bound gets the points of the band above it. Look again at which band an
    upper bound belongs to.
    """
    return (
        np.take([3, 1, 0, 2, 3], np.digitize(patients.resp_rate, [8, 11, 20, 24]))
        + np.take([3, 2, 1, 0], np.digitize(patients.spo2, [91, 93, 95]))
        + np.take([3, 2, 1, 0, 3], np.digitize(patients.systolic_bp, [90, 100, 110, 219]))
        + np.take([3, 1, 0, 1, 2, 3], np.digitize(patients.heart_rate, [40, 50, 90, 110, 130]))
        + np.take([3, 1, 0, 1, 2], np.digitize(patients.temperature, [35, 36, 38, 39]))
        + 3 * (patients.consciousness > 0)
    )


def early_warning_score__consciousness_as_points(patients):
    """Your scores are what adding the consciousness code as if it were the points gives. Read the
    last row of the table again.
    """
    return (
        np.take([3, 1, 0, 2, 3], np.searchsorted([8, 11, 20, 24], patients.resp_rate))
        + np.take([3, 2, 1, 0], np.searchsorted([91, 93, 95], patients.spo2))
        + np.take([3, 2, 1, 0, 3], np.searchsorted([90, 100, 110, 219], patients.systolic_bp))
        + np.take([3, 1, 0, 1, 2, 3], np.searchsorted([40, 50, 90, 110, 130], patients.heart_rate))
        + np.take([3, 1, 0, 1, 2], np.searchsorted([35, 36, 38, 39], patients.temperature))
        + patients.consciousness
    )


def early_warning_score__consciousness_forgotten(patients):
    """A patient who is not alert and also has an extreme blood pressure gets only the points for
    one of the two. The table has six signs: does each reach your total?
    """
    return (
        np.take([3, 1, 0, 2, 3], np.searchsorted([8, 11, 20, 24], patients.resp_rate))
        + np.take([3, 2, 1, 0], np.searchsorted([91, 93, 95], patients.spo2))
        + np.take([3, 2, 1, 0, 3], np.searchsorted([90, 100, 110, 219], patients.systolic_bp))
        + np.take([3, 1, 0, 1, 2, 3], np.searchsorted([40, 50, 90, 110, 130], patients.heart_rate))
        + np.take([3, 1, 0, 1, 2], np.searchsorted([35, 36, 38, 39], patients.temperature))
    )


def early_warning_score__worst_sign_only(patients):
    """Your score is the points of the worst sign alone. Several abnormal signs should count for
    more than one: do they all reach your total?
    """
    return np.max(
        [
            np.take([3, 1, 0, 2, 3], np.searchsorted([8, 11, 20, 24], patients.resp_rate)),
            np.take([3, 2, 1, 0], np.searchsorted([91, 93, 95], patients.spo2)),
            np.take([3, 2, 1, 0, 3], np.searchsorted([90, 100, 110, 219], patients.systolic_bp)),
            np.take(
                [3, 1, 0, 1, 2, 3], np.searchsorted([40, 50, 90, 110, 130], patients.heart_rate)
            ),
            np.take([3, 1, 0, 1, 2], np.searchsorted([35, 36, 38, 39], patients.temperature)),
            3 * (patients.consciousness > 0),
        ],
        axis=0,
    )


def early_warning_score__temperature_cut_to_whole(patients):
    """Your scores are what temperatures without their decimal give, as if 38.1 were 38. What
    happens to a value between two whole degrees?
    """
    patients = patients.astype(int)
    return (
        np.take([3, 1, 0, 2, 3], np.searchsorted([8, 11, 20, 24], patients.resp_rate))
        + np.take([3, 2, 1, 0], np.searchsorted([91, 93, 95], patients.spo2))
        + np.take([3, 2, 1, 0, 3], np.searchsorted([90, 100, 110, 219], patients.systolic_bp))
        + np.take([3, 1, 0, 1, 2, 3], np.searchsorted([40, 50, 90, 110, 130], patients.heart_rate))
        + np.take([3, 1, 0, 1, 2], np.searchsorted([35, 36, 38, 39], patients.temperature))
        + 3 * (patients.consciousness > 0)
    )


def early_warning_score__adds_a_column(patients):
    """The caller's table is different after your call. Look for a line that writes into it, and
    keep your working in variables of your own.
    """
    patients["score"] = (
        np.take([3, 1, 0, 2, 3], np.searchsorted([8, 11, 20, 24], patients.resp_rate))
        + np.take([3, 2, 1, 0], np.searchsorted([91, 93, 95], patients.spo2))
        + np.take([3, 2, 1, 0, 3], np.searchsorted([90, 100, 110, 219], patients.systolic_bp))
        + np.take([3, 1, 0, 1, 2, 3], np.searchsorted([40, 50, 90, 110, 130], patients.heart_rate))
        + np.take([3, 1, 0, 1, 2], np.searchsorted([35, 36, 38, 39], patients.temperature))
        + 3 * (patients.consciousness > 0)
    )
    return patients["score"]


def early_warning_score__abnormal_signs_counted(patients):
    """Your score is what counting the abnormal signs gives. The table weighs a sign by how far from
    normal it is.
    """
    p = patients
    normal = [
        p.resp_rate.between(12, 20),
        p.spo2 >= 96,
        p.systolic_bp.between(111, 219),
        p.heart_rate.between(51, 90),
        p.temperature.between(36.1, 38),
        p.consciousness == 0,
    ]
    return 6 - np.sum(normal, axis=0)


def protocol_level__least_urgent_wins(patients, score):
    """When several levels apply, a less urgent one wins over a more urgent one. Look at the order
    in which you apply the rows.
    """
    p, level = patients, np.full(len(patients), 5)
    level[(score >= 9) | (p.consciousness >= 2) | (p.systolic_bp <= 80)] = 1
    level[(score >= 6) | ((p.chest_pain == 1) & (p.age >= 45)) | (p.spo2 <= 91)] = 2
    level[(score >= 4) | (p.pain >= 7) | (p.temperature >= 39) | (p.chest_pain == 1)] = 3
    level[(score >= 1) | (p.pain >= 4) | (p.trauma == 1)] = 4
    return level


def protocol_level__strict_score(patients, score):
    """A score exactly on a threshold misses its level. Compare your signs with the table's."""
    p, score = patients, score - 1
    return np.select(
        [
            (score >= 9) | (p.consciousness >= 2) | (p.systolic_bp <= 80),
            (score >= 6) | ((p.chest_pain == 1) & (p.age >= 45)) | (p.spo2 <= 91),
            (score >= 4) | (p.pain >= 7) | (p.temperature >= 39) | (p.chest_pain == 1),
            (score >= 1) | (p.pain >= 4) | (p.trauma == 1),
        ],
        [1, 2, 3, 4],
        5,
    )


def protocol_level__age_or_chest_pain(patients, score):
    """Being 45 or older makes a patient orange all by itself. That red flag has two parts."""
    p = patients
    orange = (score >= 6) | (p.chest_pain == 1) | (p.age >= 45) | (p.spo2 <= 91)
    return np.select(
        [
            (score >= 9) | (p.consciousness >= 2) | (p.systolic_bp <= 80),
            orange,
            (score >= 4) | (p.pain >= 7) | (p.temperature >= 39) | (p.chest_pain == 1),
            (score >= 1) | (p.pain >= 4) | (p.trauma == 1),
        ],
        [1, 2, 3, 4],
        5,
    )


def protocol_level__score_only(patients, score):
    """Your levels are what the score alone gives. The red flags must count even when the score is
    low: do they reach the levels that you return?
    """
    return np.select([score >= 9, score >= 6, score >= 4, score >= 1], [1, 2, 3, 4], 5)


def protocol_level__no_default(patients, score):
    """Patients to whom nothing applies get level 0, which does not exist. What should be left for
    them?
    """
    p = patients
    return np.select(
        [
            (score >= 9) | (p.consciousness >= 2) | (p.systolic_bp <= 80),
            (score >= 6) | ((p.chest_pain == 1) & (p.age >= 45)) | (p.spo2 <= 91),
            (score >= 4) | (p.pain >= 7) | (p.temperature >= 39) | (p.chest_pain == 1),
            (score >= 1) | (p.pain >= 4) | (p.trauma == 1),
        ],
        [1, 2, 3, 4],
    )


def protocol_level__flag_moves_one_step(patients, score):
    """Your levels are what moving a patient up one step for a red flag gives. Which level does each
    flag's own row of the table name?
    """
    p = patients
    level = np.select([score >= 9, score >= 6, score >= 4, score >= 1], [1, 2, 3, 4], 5)
    flag = (p.consciousness >= 2) | (p.systolic_bp <= 80) | (p.chest_pain == 1) | (p.spo2 <= 91)
    flag |= (p.pain >= 4) | (p.temperature >= 39) | (p.trauma == 1)
    return np.maximum(level - flag.to_numpy(), 1)


def protocol_level__score_before_flags(patients, score):
    """A patient with a low score gets the score's level, even with a red flag that is more urgent.
    When both apply, which should win?
    """
    p = patients
    by_score = [score >= 9, score >= 6, score >= 4, score >= 1]
    by_flag = [
        (p.consciousness >= 2) | (p.systolic_bp <= 80),
        ((p.chest_pain == 1) & (p.age >= 45)) | (p.spo2 <= 91),
        (p.pain >= 7) | (p.temperature >= 39) | (p.chest_pain == 1),
        (p.pain >= 4) | (p.trauma == 1),
    ]
    return np.select(by_score + by_flag, [1, 2, 3, 4] * 2, 5)


def generate_patients__second_generator(n, seed):
    """Your levels are what a fresh generator for the nurse gives, which starts the same numbers
    over. One generator has to make all the draws.
    """
    patients = draw_patients(n, np.random.default_rng(seed))
    level = protocol_level(patients, early_warning_score(patients))
    nurse = np.random.default_rng(seed).choice([-1, 0, 1], size=n, p=[0.05, 0.9, 0.05])
    return patients.assign(level=np.clip(level + nurse, 1, 5))


def generate_patients__not_held_to_range(n, seed):
    """Some patients end up at level 0 or 6. The nurse cannot move anyone beyond red or blue: are
    the levels held in that range after the judgement, and do those reach the column?
    """
    rng = np.random.default_rng(seed)
    patients = draw_patients(n, rng)
    level = protocol_level(patients, early_warning_score(patients))
    return patients.assign(level=level + rng.choice([-1, 0, 1], size=n, p=[0.05, 0.9, 0.05]))


def generate_patients__no_nurse(n, seed):
    """Every level is exactly the protocol's. Does each patient get a judgement of their own, and
    does it reach the column?
    """
    patients = draw_patients(n, np.random.default_rng(seed))
    return patients.assign(level=protocol_level(patients, early_warning_score(patients)))


def generate_patients__seed_ignored(n, seed):
    """Every seed gives the course cohort's draws. Where does your generator's seed come from?"""
    rng = np.random.default_rng(42)
    patients = draw_patients(n, rng)
    level = protocol_level(patients, early_warning_score(patients))
    nurse = rng.choice([-1, 0, 1], size=n, p=[0.05, 0.9, 0.05])
    return patients.assign(level=np.clip(level + nurse, 1, 5))


def generate_patients__file_returned(n, seed):
    """Another seed still gives you the first patients of the course cohort. Each seed must give
    patients of its own.
    """
    return load_patients().head(n)


def generate_patients__judgement_on_score(n, seed):
    """Your levels are what adding the nurse's judgement to the score gives. What does the docstring
    say that the nurse moves?
    """
    rng = np.random.default_rng(seed)
    patients = draw_patients(n, rng)
    nurse = rng.choice([-1, 0, 1], size=n, p=[0.05, 0.9, 0.05])
    return patients.assign(level=protocol_level(patients, early_warning_score(patients) + nurse))


def split_patients__not_stratified(patients, seed):
    """Your test set does not have a quarter of each level, as happens when that is left to chance.
    One of train_test_split's arguments prevents it: does it get the levels?
    """
    return train_test_split(patients[FEATURES], patients.level, test_size=0.25, random_state=seed)


def split_patients__level_among_features(patients, seed):
    """Your X has one column too many. If that is the level, a model could read the answer off."""
    return train_test_split(
        patients, patients.level, test_size=0.25, random_state=seed, stratify=patients.level
    )


def split_patients__fifth_held_out(patients, seed):
    """You hold out a fifth of the patients, as many tutorials do. The docstring asks for another
    share.
    """
    X, y = patients[FEATURES], patients.level
    return train_test_split(X, y, test_size=0.2, random_state=seed, stratify=y)


def split_patients__parts_out_of_order(patients, seed):
    """The middle two of your four parts have changed places. Follow their order from the split to
    your return line, and compare it with the docstring.
    """
    X, y = patients[FEATURES], patients.level
    X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=seed, stratify=y)
    return X_train, y_train, X_test, y_test


def split_patients__seed_ignored(patients, seed):
    """Your split is the one that seed 42 picks, even when another seed is given. Does the value
    passed as `seed` reach the random state?
    """
    X, y = patients[FEATURES], patients.level
    return train_test_split(X, y, test_size=0.25, random_state=42, stratify=y)


def split_patients__no_seed(patients, seed):
    """Your parts have the right sizes and levels, but not the patients that this seed picks. Does
    `seed` reach train_test_split as its random state? With none, every call splits differently.
    """
    X, y = patients[FEATURES], patients.level
    return train_test_split(X, y, test_size=0.25, stratify=y)


def split_patients__cut_by_position(patients, seed):
    """Your test set has the levels of the table's last quarter. Rows may come in any order: what
    gives each level its share in both parts?
    """
    X, y, cut = patients[FEATURES], patients.level, len(patients) * 3 // 4
    return X[:cut], X[cut:], y[:cut], y[cut:]


def early_warning_score__consciousness_multiplied(patients):
    """Your score grows with the level of consciousness. Every level other than alert earns the same
    points.
    """
    bands = {
        "resp_rate": ([8, 11, 20, 24], [3, 1, 0, 2, 3]),
        "spo2": ([91, 93, 95], [3, 2, 1, 0]),
        "systolic_bp": ([90, 100, 110, 219], [3, 2, 1, 0, 3]),
        "heart_rate": ([40, 50, 90, 110, 130], [3, 1, 0, 1, 2, 3]),
        "temperature": ([35, 36, 38, 39], [3, 1, 0, 1, 2]),
    }
    total = 3 * patients["consciousness"].to_numpy()
    for sign, (limits, points) in bands.items():
        total = total + np.array(points)[np.searchsorted(limits, patients[sign])]
    return total


def protocol_level__young_chest_pain_forgotten(patients, score):
    """A patient under 45 with chest pain gets no level for it. Compare your test for yellow with
    the protocol's row: does every part of it take effect?
    """
    p = patients
    red = (score >= 9) | (p["consciousness"] >= 2) | (p["systolic_bp"] <= 80)
    orange = (score >= 6) | ((p["chest_pain"] == 1) & (p["age"] >= 45)) | (p["spo2"] <= 91)
    yellow = (score >= 4) | (p["pain"] >= 7) | (p["temperature"] >= 39)
    green = (score >= 1) | (p["pain"] >= 4) | (p["trauma"] == 1)
    return np.select([red, orange, yellow, green], [1, 2, 3, 4], default=5)


def generate_patients__global_generator(n, seed):
    """Your patients are right, but their judgements are those of NumPy's global generator. Does the
    call that draws them use the same `rng` as the patients?
    """
    np.random.seed(seed)
    cohort = draw_patients(n, np.random.default_rng(seed))
    nurse = np.random.choice([-1, 0, 1], size=n, p=[0.05, 0.9, 0.05])
    cohort["level"] = np.clip(protocol_level(cohort, early_warning_score(cohort)) + nurse, 1, 5)
    return cohort


def protocol_level__last_rule_wins(patients, score):
    """Your levels are what you get when each rule overwrites the more urgent ones before it. Look
    at the order in which you apply the rows.
    """
    p, level = patients, np.full(len(patients), 5)
    chest = p.chest_pain == 1
    level[(score >= 9) | (p.consciousness >= 2) | (p.systolic_bp <= 80)] = 1
    level[(score >= 6) | (chest & (p.age >= 45)) | (p.spo2 <= 91)] = 2
    level[(score >= 4) | (p.pain >= 7) | (p.temperature >= 39) | (chest & (p.age < 45))] = 3
    level[(score >= 1) | (p.pain >= 4) | (p.trauma == 1)] = 4
    return level
