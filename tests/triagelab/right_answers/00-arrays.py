"""Right answers that look nothing like the reference."""

import numpy as np
import pandas as pd


def latest_readings__loop(readings):
    return [row[len(row) - 1] for row in readings]


def latest_readings__series(readings):
    return pd.DataFrame(readings).iloc[:, -1]


def patient_swings__sorted_rows(readings):
    return tuple(row[-1] - row[0] for row in map(sorted, readings.tolist()))


def patient_swings__peak_to_peak(readings):
    return pd.Series(np.ptp(readings, axis=-1))


def count_in_range__loops(readings, low, high):
    counts = np.zeros(len(readings))
    for i, row in enumerate(readings):
        for reading in row:
            if low <= reading <= high:
                counts[i] += 1
    return counts


def count_in_range__unmoved_by_clipping(readings, low, high):
    return np.count_nonzero(np.clip(readings, low, high) == readings, axis=1).tolist()


def minutes_waited__loops(arrivals, rounds):
    return [[visit - start for visit in rounds] for start in arrivals]


def minutes_waited__outer(arrivals, rounds):
    return np.subtract.outer(rounds, arrivals).T


def gaps_from_mean__loop(readings):
    return [row - sum(row) / len(row) for row in readings]


def gaps_from_mean__table(readings):
    table = pd.DataFrame(readings)
    return table.sub(table.mean(axis="columns"), axis="index")


def visiting_order__dictionary(beds, rates):
    found = dict(zip(rates, beds, strict=True))
    return [found[rate] for rate in sorted(found, reverse=True)]


def visiting_order__series(beds, rates):
    return pd.Series(beds, index=rates).sort_index(ascending=False)


def gap_to_top__lists(ward, bed):
    rates = list(ward["pulse"])
    return rates[0] - rates[list(ward.index).index(bed)]


def gap_to_top__labels_only(ward, bed):
    return float(ward.at[ward.index[0], "pulse"] - ward.at[bed, "pulse"])
