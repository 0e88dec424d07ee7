"""Wrong answers, which only simulated students hand in: plain tests cannot tell them apart."""


def is_dry__fixed_limit(amounts):
    """The limit is typed in, so a change of DRY_BELOW is missed."""
    return np.asarray(amounts) < 1


def longest_spell__last_one_missed(amounts):
    """A spell counts only once a wet day has ended it."""
    longest = now = 0
    for dry in is_dry(amounts):
        if dry:
            now += 1
        else:
            longest, now = max(longest, now), 0
    return longest


def longest_spell__all_dry_days(amounts):
    """It counts every dry day, in a row or not."""
    return int(is_dry(amounts).sum())
