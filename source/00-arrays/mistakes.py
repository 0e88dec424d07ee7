"""Wrong answers that students really write. Each docstring is what the student is told."""

import numpy as np


def latest_readings__last_row(readings):
    """You return the last patient's row. One reading from every row is wanted: which index picks
    the column?
    """
    return readings[-1]


def latest_readings__first_column(readings):
    """You return each patient's first reading. The latest is at the other end of the row."""
    return readings[:, 0]


def latest_readings__always_hour_three(readings):
    """Your result is what position 3 gives, which is the last only in a chart of four hours. How
    can you name the last position of any row?
    """
    return readings[:, 3]


def latest_readings__still_a_column(readings):
    """Your values are right, but they stand in a column, and a flat array is wanted. A slice keeps
    an axis, while a single position removes it.
    """
    return readings[:, -1:]


def latest_readings__ignores_its_argument(readings):
    """You return the latest readings of our five patients, whatever chart you are given. Does your
    function use `pulse` where it should use its argument?
    """
    return pulse[:, -1]


def latest_readings__no_return(readings):
    """Your function hands nothing back. Printing shows a value, but only `return` gives it to the
    check.
    """
    print(readings[:, -1])


def patient_swings__for_each_hour(readings):
    """You get a swing for each hour, not for each patient. The axis that you name is the one that
    disappears.
    """
    return readings.max(axis=0) - readings.min(axis=0)


def patient_swings__whole_chart(readings):
    """You get one swing for the whole chart, but each patient needs their own. Do the highest and
    the lowest that you subtract each come from one patient's row?
    """
    return readings.max() - readings.min()


def patient_swings__lowest_of_anyone(readings):
    """Your swings are measured from the lowest reading in the whole chart. Each patient has a
    lowest reading of their own: is that the one that you subtract?
    """
    return readings.max(axis=1) - readings.min()


def patient_swings__last_minus_first(readings):
    """You return the change from the first hour to the last. The highest and lowest readings can
    come at any hour.
    """
    return readings[:, -1] - readings[:, 0]


def patient_swings__lowest_minus_highest(readings):
    """Your swings have the right size, but are negative. Which reading is taken from which?"""
    return readings.min(axis=1) - readings.max(axis=1)


def count_in_range__limits_left_out(readings, low, high):
    """Readings that equal a limit are missing from your counts. Look at both comparisons."""
    return ((readings > low) & (readings < high)).sum(axis=1)


def count_in_range__high_left_out(readings, low, high):
    """A reading equal to `high` is missing from your count. Both limits belong to the range."""
    return ((readings >= low) & (readings < high)).sum(axis=1)


def count_in_range__either_test(readings, low, high):
    """Your counts include every reading, in the range or not. Must a reading pass one of the two
    tests, or both? And do you count only those that pass?
    """
    return ((readings >= low) | (readings <= high)).sum(axis=1)


def count_in_range__counts_alarms(readings, low, high):
    """You count the readings outside the range. This time the ones inside it are wanted."""
    return ((readings < low) | (readings > high)).sum(axis=1)


def count_in_range__one_total(readings, low, high):
    """You get one count for the whole chart, but each patient needs their own. Along which axis do
    you add up, and is that the result that you return?
    """
    return ((readings >= low) & (readings <= high)).sum()


def count_in_range__for_each_hour(readings, low, high):
    """You get a count for each hour, not for each patient. Which axis should disappear?"""
    return ((readings >= low) & (readings <= high)).sum(axis=0)


def count_in_range__fixed_limits(readings, low, high):
    """Your counts are those for 60 to 100, even when other limits are given. Do the values passed
    as `low` and `high` reach your comparisons?
    """
    return ((readings >= 60) & (readings <= 100)).sum(axis=1)


def minutes_waited__both_flat(arrivals, rounds):
    """Your result is what pairing the first patient with the first round, the second with the
    second, and so on gives. That fails when their numbers differ. Is one array a column at the
    moment when you subtract?
    """
    return rounds - arrivals


def minutes_waited__rounds_in_rows(arrivals, rounds):
    """Your table has a row for each round, and should have one for each patient. Which array
    stands up as the column?
    """
    return rounds[:, np.newaxis] - arrivals


def minutes_waited__backwards(arrivals, rounds):
    """Your waits have the right size, but are negative. Which of the two times is the later?"""
    return arrivals[:, np.newaxis] - rounds


def minutes_waited__one_long_list(arrivals, rounds):
    """Your values are right, but in one long line. Each patient needs a row of their own."""
    return [visit - start for start in arrivals for visit in rounds]


def gaps_from_mean__no_keepdims(readings):
    """Your means line up with the hours, not with the patients: that gives an error, or takes off
    somebody else's mean. What shape do they have, and what shape is a column?
    """
    return readings - readings.mean(axis=1)


def gaps_from_mean__mean_of_each_hour(readings):
    """You compare each reading with the ward's mean at that hour. A patient's own mean runs along
    the other axis.
    """
    return readings - readings.mean(axis=0, keepdims=True)


def gaps_from_mean__one_mean(readings):
    """You take the whole chart's mean off every reading. Each patient has a mean of their own."""
    return readings - readings.mean()


def gaps_from_mean__from_the_lowest(readings):
    """Your gaps are measured from each patient's lowest reading. This time their mean is wanted:
    which values do you subtract?
    """
    return readings - readings.min(axis=1, keepdims=True)


def gaps_from_mean__backwards(readings):
    """Your gaps have the wrong sign. A reading above the mean should give a positive gap."""
    return readings.mean(axis=1, keepdims=True) - readings


def gaps_from_mean__cut_to_whole_numbers(readings):
    """When the readings are whole numbers, your gaps lose their decimals. An array of integers,
    or a copy of one, cuts off whatever you store in it.
    """
    gaps = readings.copy()
    for i, row in enumerate(readings):
        gaps[i] = row - row.mean()
    return gaps


def visiting_order__slowest_first(beds, rates):
    """Your round starts with the slowest pulse. Sorting goes from small to large: is the order
    turned round, and is that the order that you use?
    """
    return beds[np.argsort(rates)]


def visiting_order__positions(beds, rates):
    """You return the right positions, but a position is not yet a bed. Do they pick from `beds`,
    and is that what you return?
    """
    return np.argsort(rates)[::-1]


def visiting_order__sorted_rates(beds, rates):
    """You return the pulses themselves, not the beds. Do you find the positions that the pulses
    came from, and which array do those pick from?
    """
    return np.sort(rates)[::-1]


def visiting_order__sorted_beds(beds, rates):
    """Your order goes by the beds' own numbers or names. Which array should decide it?"""
    return beds[np.argsort(beds)[::-1]]


def visiting_order__turned_round_too_soon(beds, rates):
    """Your order is what comes of turning `rates` round before sorting, so that its positions no
    longer match the beds. What do you turn round, and at which step?
    """
    return beds[np.argsort(rates[::-1])]


def gap_to_top__bed_as_position(ward, bed):
    """Your gap is what using `bed` as a position gives, counting down from the top. A bed number is
    a label.
    """
    return ward["pulse"].iloc[0] - ward["pulse"].iloc[bed]


def gap_to_top__top_as_label(ward, bed):
    """Your result is what taking the row labelled 0 as the top gives. That row may be anywhere, or
    missing. The top row is a position, and plain square brackets on this column go by label, as
    `.loc` does.
    """
    return ward["pulse"][0] - ward["pulse"][bed]


def gap_to_top__counts_from_one(ward, bed):
    """Your gap is what comparing with the second row gives. Which row do you take as the top?
    Positions count from 0.
    """
    return ward["pulse"].iloc[1] - ward["pulse"].loc[bed]


def gap_to_top__fastest_as_top(ward, bed):
    """Your gap is what comparing with the fastest pulse gives. The rows may be in any order, so
    that need not be the one on top.
    """
    return ward["pulse"].max() - ward["pulse"].loc[bed]


def gap_to_top__backwards(ward, bed):
    """Your gap has the wrong sign. Which pulse does the docstring take from which?"""
    return ward["pulse"].loc[bed] - ward["pulse"].iloc[0]


def patient_swings__carried_over(readings):
    """Your first patient is right, but each later swing takes in the earlier patients' readings
    too. Each patient starts afresh.
    """
    swings = []
    top = -np.inf
    bottom = np.inf
    for patient in readings:
        for beat in patient:
            top = max(top, beat)
            bottom = min(bottom, beat)
        swings.append(top - bottom)
    return np.array(swings)


def visiting_order__ranks_as_positions(beds, rates):
    """Your order is what indexing `beds` by each patient's rank gives. A rank says where a bed
    goes, and you need to know which bed comes next.
    """
    place = [int((rates > r).sum()) for r in rates]
    return beds[place]


def count_in_range__whole_numbers_only(readings, low, high):
    """Readings with decimals are missing from your counts. Follow 36.4 through your code: is it
    compared, as it is, with the two limits?
    """
    allowed = range(int(low), int(high) + 1)
    return np.array([sum(1 for r in row if r in allowed) for row in readings])
