"""Wrong answers that students really write. Each docstring is what the student is told."""

import numpy as np
import pandas as pd
from sklearn.naive_bayes import GaussianNB


def urgent_labels__codes_count_as_urgent(codes):
    """Visits that have no level get a label, and -9 and 0 come out as urgent. They are below 2, but
    they are not levels: does NaN for them reach your result?
    """
    return (codes <= 2).astype(float)


def urgent_labels__no_level_is_not_urgent(codes):
    """A visit with no level comes out as not urgent. Nobody knows what it was, so it needs NaN:
    does that reach the array that you return?
    """
    return codes.isin([1, 2]).astype(float)


def urgent_labels__only_negatives_blanked(codes):
    """The negative codes give NaN, but 0 and 7 get a label. Look them up in DATA.md, and follow
    each through your tests.
    """
    return np.where(codes < 0, np.nan, codes <= 2)


def urgent_labels__level_three_too(codes):
    """Level 3 comes out as urgent. The survey uses that word for it, but here urgent means level 1
    or 2.
    """
    return np.where(codes.between(1, 5), codes <= 3, np.nan)


def to_celsius__tenths_forgotten(tenths):
    """Your temperatures are in the hundreds, as if 986 meant 986 °F. The column is in tenths of a
    degree: is it degrees, and not tenths, that reach your formula?
    """
    return (tenths.mask(tenths < 0) - 32) * 5 / 9


def to_celsius__codes_converted(tenths):
    """The codes for no reading come out as temperatures of about -18 °C. Are they replaced by NaN,
    and in the values that your result comes from?
    """
    return (tenths / 10 - 32) * 5 / 9


def to_celsius__only_minus_nine(tenths):
    """The code -9 gives NaN, but other negative numbers come out as temperatures. Every one of them
    is a code.
    """
    return (tenths.replace(-9, np.nan) / 10 - 32) * 5 / 9


def blank_impossible__ends_left_out(visits, ranges):
    """You blank a reading that is exactly at an end of its range. Both ends are allowed: an oxygen
    saturation of 100 is common.
    """
    return visits.assign(
        **{c: visits[c].where((visits[c] > a) & (visits[c] < b)) for c, (a, b) in ranges.items()}
    )


def blank_impossible__clipped(visits, ranges):
    """You move an impossible reading to the end of its range, so a blank pulse becomes a very slow
    one. A reading that is unknown needs NaN.
    """
    return visits.assign(**{c: visits[c].clip(a, b) for c, (a, b) in ranges.items()})


def blank_impossible__rows_dropped(visits, ranges):
    """A visit with an impossible reading is missing from your table. Every row should stay, with
    only that reading blank: which step loses rows?
    """
    for name, (lowest, highest) in ranges.items():
        visits = visits[visits[name].between(lowest, highest)]
    return visits


def blank_impossible__other_columns_lost(visits, ranges):
    """Your table has only the columns that have a range. The others should come through as they
    are.
    """
    return pd.DataFrame({c: visits[c].where(visits[c].between(*r)) for c, r in ranges.items()})


def missing_by_level__all_missing(readings, levels):
    """Your shares are what counting only the visits that lack every reading gives. One gap is
    enough: does a gap in any column count?
    """
    return readings.isna().all(axis=1).groupby(levels).mean().to_dict()


def missing_by_level__share_of_readings(readings, levels):
    """You give the share of readings that are missing. We want the share of visits, and a visit
    counts once, however many gaps it has.
    """
    return readings.isna().mean(axis=1).groupby(levels).mean().to_dict()


def missing_by_level__share_of_everybody(readings, levels):
    """Your shares are what dividing by the number of all the visits gives. Each level's share is
    out of its own visits.
    """
    return (readings.isna().any(axis=1).groupby(levels).sum() / len(levels)).to_dict()


def late_columns__injury_trusted():
    """All that you chose come after triage, but one is missing. Read how each of the others is
    made: does any draw on the diagnoses?
    """
    return ["ADMITHOS", "LOV", "NUMMED", "WAITTIME"]


def late_columns__outcome_only():
    """You chose only how the visit ended. Much else happens between the triage desk and the end
    of a visit.
    """
    return ["ADMITHOS"]


def late_columns__reason_too():
    """You found every leak, but also count the reason for the visit. That is the patient's own
    complaint, and not a diagnosis.
    """
    return ["ADMITHOS", "INJURY", "LOV", "NUMMED", "RFV1", "WAITTIME"]


def recall_by_group__plain_interval(urgent, flagged, groups):
    """Your interval is the recall plus or minus 1.96 standard errors. That can pass 1, and has no
    width when all are found. Compare the ends that you return with Wilson's formula.
    """
    found = {}
    for group in set(groups[urgent].tolist()):
        hits = flagged[urgent & (groups == group)]
        margin = 1.96 * hits.std() / np.sqrt(len(hits))
        found[group] = hits.mean(), hits.mean() - margin, hits.mean() + margin
    return found


def recall_by_group__everybody_counted(urgent, flagged, groups):
    """You give the share of all a group's visits that are flagged. Recall looks only at its urgent
    visits: does `urgent` narrow down both k and n?
    """
    found = {}
    for group in set(groups.tolist()):
        k, n = flagged[groups == group].sum(), np.sum(groups == group)
        ends = k + 1.96**2 / 2 + np.array([-1.96, 1.96]) * np.sqrt(k * (n - k) / n + 1.96**2 / 4)
        found[group] = k / n, *(ends / (n + 1.96**2))
    return found


def recall_by_group__divided_by_n(urgent, flagged, groups):
    """Your recalls are right, but the ends of the intervals are too high. Look at what the formula
    divides by.
    """
    found = {}
    for group in set(groups[urgent].tolist()):
        k, n = np.sum(flagged & urgent & (groups == group)), np.sum(urgent & (groups == group))
        ends = k + 1.96**2 / 2 + np.array([-1.96, 1.96]) * np.sqrt(k * (n - k) / n + 1.96**2 / 4)
        found[group] = k / n, *(ends / n)
    return found


def predict_urgent__both_columns(train, visits):
    """Your result has two numbers for each visit. Only the probability of being urgent is wanted:
    is that column alone what you return?
    """
    known, columns = train[train["IMMEDR"].between(1, 5)], ["AGE", "PULSE"]
    return GaussianNB().fit(known[columns], known["IMMEDR"] <= 2).predict_proba(visits[columns])


def predict_urgent__length_of_visit(train, visits):
    """Nobody at the triage desk knows how long a visit will last. Take your inputs from the columns
    in `INPUTS`.
    """
    known, columns = train[train["IMMEDR"].between(1, 5)], ["AGE", "LOV"]
    model = GaussianNB().fit(known[columns], known["IMMEDR"] <= 2)
    return model.predict_proba(visits[columns])[:, 1]


def predict_urgent__visits_dropped(train, visits):
    """You return fewer forecasts than there are visits. You may drop rows from `train`, but every
    row of `visits` needs an answer.
    """
    known, columns = train[train["IMMEDR"].between(1, 5)], ["AGE", "PULSE"]
    model = GaussianNB().fit(known[columns], known["IMMEDR"] <= 2)
    return model.predict_proba(visits.loc[visits["PULSE"] > 0, columns])[:, 1]


def predict_urgent__new_reasons_unanswered(train, visits):
    """Some of your forecasts are NaN. See what your code does with a missing reading, and with a
    code that `train` does not have.
    """
    known = train[train["IMMEDR"].between(1, 5)]
    return visits["RFV1"].map((known["IMMEDR"] <= 2).groupby(known["RFV1"]).mean())


def to_celsius__cold_readings_blanked(tenths):
    """A reading below freezing gives NaN. Only a negative code stands for no reading: does your
    test look at the codes, or at values that are already converted?
    """
    celsius = (tenths.to_numpy() / 10 - 32) * 5 / 9
    celsius[celsius < 0] = np.nan
    return celsius


def blank_impossible__whole_visit_blanked(visits, ranges):
    """One impossible reading blanks that visit's other columns too. Does the step that writes NaN
    pick one column as well as the rows?
    """
    clean = visits.copy()
    for name, (lo, hi) in ranges.items():
        bad = (clean[name] < lo) | (clean[name] > hi)
        clean.loc[bad] = np.nan
    return clean


def missing_by_level__complete_visits_counted(readings, levels):
    """Your share is that of the visits with every reading. The share that lack one is wanted."""
    shares = {}
    for level in levels.unique():
        part = readings[levels == level]
        shares[level] = len(part.dropna()) / len(part)
    return shares


def recall_by_group__all_flagged_counted(urgent, flagged, groups):
    """Your result is what a k that also counts flagged visits that are not urgent gives, so a
    recall can pass 1. Is each visit in your k both urgent and flagged?
    """
    z = 1.96
    result = {}
    for g in np.unique(groups):
        n = urgent[groups == g].sum()
        k = flagged[groups == g].sum()
        if n == 0:
            continue
        half = z * np.sqrt(k * (n - k) / n + z**2 / 4)
        result[g] = (k / n, (k + z**2 / 2 - half) / (n + z**2), (k + z**2 / 2 + half) / (n + z**2))
    return result


def recall_by_group__centred_on_recall(urgent, flagged, groups):
    """Your interval has the right width, but it is centred on the recall. Wilson's centre lies a
    little nearer to one half.
    """
    z = 1.96
    df = pd.DataFrame({"group": groups, "hit": flagged})[urgent]
    answer = {}
    for name, part in df.groupby("group"):
        k, n = part["hit"].sum(), len(part)
        margin = z * (k * (n - k) / n + z * z / 4) ** 0.5 / (n + z * z)
        answer[name] = (k / n, k / n - margin, k / n + margin)
    return answer


def urgent_labels__low_codes_urgent(codes):
    """The codes below 1 come out as urgent, but a code outside 1 to 5 is no level. Follow 0 through
    your tests, in their order: which one decides its label?
    """
    labels = []
    for code in codes:
        if code <= 2:
            labels.append(1.0)
        elif code <= 5:
            labels.append(0.0)
        else:
            labels.append(np.nan)
    return np.array(labels)
