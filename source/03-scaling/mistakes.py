"""Wrong answers that students really write. Each docstring is what the student is told."""

import numpy as np
from sklearn.neighbors import KNeighborsClassifier


def min_max_scale__own_statistics(X_train, X):
    """Your result is what the minimum and range of the rows being scaled give. Check each of the
    two: does it come from the training rows?
    """
    spread = np.ptp(X, axis=0)
    return (X - X.min(axis=0)) / np.where(spread == 0, 1, spread)


def min_max_scale__one_range_for_all(X_train, X):
    """Your result is what one minimum and one range for the whole table give. Each column needs its
    own.
    """
    return (X - X_train.min()) / (np.ptp(X_train) or 1)


def min_max_scale__zero_range(X_train, X):
    """A constant column gives you what dividing by 0 gives. The docstring says what to divide by
    there: does that value reach your division?
    """
    return (X - X_train.min(axis=0)) / np.ptp(X_train, axis=0)


def min_max_scale__divided_by_maximum(X_train, X):
    """Your result is what dividing by the training maximum gives. Work out the first column's range
    by hand, and compare it with what you divide by.
    """
    return (X - X_train.min(axis=0)) / np.where(
        np.ptp(X_train, axis=0) == 0, 1, X_train.max(axis=0)
    )


def min_max_scale__clipped(X_train, X):
    """New values beyond the training range come back within 0..1. A value beyond anything in
    training should stay beyond it.
    """
    spread = np.ptp(X_train, axis=0)
    return np.clip((X - X_train.min(axis=0)) / np.where(spread == 0, 1, spread), 0, 1)


def min_max_scale__constant_column_zeroed(X_train, X):
    """A column that is constant in training comes out as all zeros, even where a new value differs.
    Read the docstring's rule for a range of 0 again.
    """
    spread = np.ptp(X_train, axis=0)
    return np.divide(X - X_train.min(axis=0), spread, out=np.zeros(X.shape), where=spread > 0)


def min_max_scale__statistics_of_both(X_train, X):
    """Your result is what the minimum and range of the training and new rows together give. Which
    rows may a scaler learn from?
    """
    both = np.vstack([X_train, X])
    spread = np.ptp(both, axis=0)
    return (X - both.min(axis=0)) / np.where(spread == 0, 1, spread)


def min_max_scale__constant_column_skipped(X_train, X):
    """A column that is constant in training comes back as it went in. A range of 0 changes only the
    division: what about the step before it?
    """
    spread = np.ptp(X_train, axis=0)
    return np.where(spread == 0, X, (X - X_train.min(axis=0)) / np.where(spread == 0, 1, spread))


def standardize__sample_deviation(X_train, X):
    """Your spread is a little too wide, as if it divides by n - 1. Some libraries do that unless
    they are told otherwise.
    """
    spread = X_train.std(axis=0, ddof=1)
    return (X - X_train.mean(axis=0)) / np.where(spread == 0, 1, spread)


def standardize__own_statistics(X_train, X):
    """Your result is what the mean and deviation of the rows being scaled give. Check each of the
    two: does it come from the training rows?
    """
    spread = X.std(axis=0)
    return (X - X.mean(axis=0)) / np.where(spread == 0, 1, spread)


def standardize__variance(X_train, X):
    """Your result is what dividing by the variance gives, which is in squared units. How does a
    deviation relate to it?
    """
    spread = X_train.var(axis=0)
    return (X - X_train.mean(axis=0)) / np.where(spread == 0, 1, spread)


def standardize__zero_deviation(X_train, X):
    """A constant column gives you what dividing by 0 gives. The docstring says what to divide by
    there: does that value reach your division?
    """
    return (X - X_train.mean(axis=0)) / X_train.std(axis=0)


def standardize__tiny_constant(X_train, X):
    """A new value in a constant column becomes enormous, as it does when it is divided by a tiny
    number. The docstring has another rule.
    """
    return (X - X_train.mean(axis=0)) / (X_train.std(axis=0) + 1e-8)


def standardize__in_place(X_train, X):
    """One of the caller's arrays is different after your call. Look for a step that writes into an
    argument, as -= or an assignment to a column would. A new name is not a copy.
    """
    spread = X_train.std(axis=0)
    X -= X_train.mean(axis=0)
    X /= np.where(spread == 0, 1, spread)
    return X


def standardize__constant_column_zeroed(X_train, X):
    """A column that is constant in training comes out as all zeros, even where a new value differs.
    Read the docstring's rule for a deviation of 0 again.
    """
    spread = X_train.std(axis=0)
    return np.divide(X - X_train.mean(axis=0), spread, out=np.zeros(X.shape), where=spread > 0)


def standardize__constant_column_skipped(X_train, X):
    """A column that is constant in training comes back as it went in. A deviation of 0 changes only
    the division: what about the step before it?
    """
    spread = X_train.std(axis=0)
    return np.where(spread == 0, X, (X - X_train.mean(axis=0)) / np.where(spread == 0, 1, spread))


def robust_scale__centred_on_mean(X_train, X):
    """Your result is what centring on the mean gives, and one wild value can drag that anywhere.
    Robust scaling has another centre: which value do you subtract?
    """
    lower, upper = np.percentile(X_train, [25, 75], axis=0)
    return (X - X_train.mean(axis=0)) / np.where(upper == lower, 1, upper - lower)


def robust_scale__fractions_as_percents(X_train, X):
    """Your result is what quartiles almost at the minimum give. Check their scale: np.percentile
    counts from 0 to 100, and np.quantile from 0 to 1.
    """
    lower, upper = np.percentile(X_train, [0.25, 0.75], axis=0)
    return (X - np.median(X_train, axis=0)) / np.where(upper == lower, 1, upper - lower)


def robust_scale__zero_quartile_range(X_train, X):
    """A column whose middle half is one value, like a rare symptom, gives you what dividing by 0
    gives. The docstring says what to divide by there: does that value reach your division?
    """
    lower, median, upper = np.percentile(X_train, [25, 50, 75], axis=0)
    return (X - median) / (upper - lower)


def robust_scale__own_statistics(X_train, X):
    """Your result is what the median and quartiles of the rows being scaled give. Check your centre
    and your spread: does each come from the training rows?
    """
    lower, median, upper = np.percentile(X, [25, 50, 75], axis=0)
    return (X - median) / np.where(upper == lower, 1, upper - lower)


def robust_scale__medians_of_halves(X_train, X):
    """Your result is what taking the quartiles as the medians of the lower and upper halves gives,
    as many schools do. The docstring names another definition.
    """
    rows, half = np.sort(X_train, axis=0), max(len(X_train) // 2, 1)
    spread = np.median(rows[-half:], axis=0) - np.median(rows[:half], axis=0)
    return (X - np.median(rows, axis=0)) / np.where(spread == 0, 1, spread)


def robust_scale__quartiles_not_interpolated(X_train, X):
    """With two training rows, your result is what taking those two values as the quartiles gives. A
    quartile can lie between two values: see how the docstring finds it.
    """
    rows = np.sort(X_train, axis=0)
    spread = rows[3 * len(rows) // 4] - rows[len(rows) // 4]
    return (X - np.median(rows, axis=0)) / np.where(spread == 0, 1, spread)


def robust_scale__zero_range_zeroed(X_train, X):
    """A column whose quartile range is 0 comes out as all zeros, which would wipe out every rare
    symptom. Read the docstring's rule for that case again.
    """
    lower, median, upper = np.percentile(X_train, [25, 50, 75], axis=0)
    return np.divide(X - median, upper - lower, out=np.zeros(X.shape), where=upper > lower)


def cv_accuracy__scaled_before_folds(X, y, scale, k, metric, cv):
    """You return the accuracy that scaling all the rows before cutting the folds would give, which
    lets the held-out rows leak in. Which rows does your scaler learn from?
    """
    X = X if scale is None else scale(X, X)
    model = KNeighborsClassifier(k, metric=metric)
    return np.mean([model.fit(X[a], y[a]).score(X[b], y[b]) for a, b in cv.split(X, y)])


def cv_accuracy__held_out_scaled_by_itself(X, y, scale, k, metric, cv):
    """You return the accuracy that scaling the held-out rows by their own statistics would give.
    Are both parts of a fold scaled by the same, unscaled, training rows?
    """
    scale = scale or (lambda known, wanted: wanted)
    scores = []
    for a, b in cv.split(X, y):
        model = KNeighborsClassifier(k, metric=metric).fit(scale(X[a], X[a]), y[a])
        scores.append(model.score(scale(X[b], X[b]), y[b]))
    return np.mean(scores)


def cv_accuracy__scored_on_training_rows(X, y, scale, k, metric, cv):
    """You return the accuracy that the model gets on the rows that it learned from, where each row
    is its own nearest neighbour. Which rows do you fit on, and which do you score?
    """
    scores = []
    for a, _ in cv.split(X, y):
        Z = X if scale is None else scale(X[a], X)
        scores.append(KNeighborsClassifier(k, metric=metric).fit(Z[a], y[a]).score(Z[a], y[a]))
    return np.mean(scores)


def cv_accuracy__metric_ignored(X, y, scale, k, metric, cv):
    """You return the accuracy that the Euclidean distance gives, though another metric was asked
    for. Does `metric` reach your model?
    """
    scores = []
    for a, b in cv.split(X, y):
        Z = X if scale is None else scale(X[a], X)
        scores.append(KNeighborsClassifier(k).fit(Z[a], y[a]).score(Z[b], y[b]))
    return np.mean(scores)


def cv_accuracy__last_fold_only(X, y, scale, k, metric, cv):
    """Your figure equals the accuracy of the last fold alone. Print each fold's accuracy: do they
    all reach the mean?
    """
    for a, b in cv.split(X, y):
        Z = X if scale is None else scale(X[a], X)
        score = KNeighborsClassifier(k, metric=metric).fit(Z[a], y[a]).score(Z[b], y[b])
    return score


def cv_accuracy__figure_typed_in(X, y, scale, k, metric, cv):
    """You return the lesson's figure whatever the data. Is the value that you return measured on
    this call's arguments?
    """
    return 0.719


def cv_accuracy__folds_pooled(X, y, scale, k, metric, cv):
    """Your figure is the share of all the held-out rows that are right, in which a larger fold
    weighs more. What does the docstring take the mean of?
    """
    right = []
    for a, b in cv.split(X, y):
        Z = X if scale is None else scale(X[a], X)
        right.extend(KNeighborsClassifier(k, metric=metric).fit(Z[a], y[a]).predict(Z[b]) == y[b])
    return np.mean(right)


def cv_accuracy__held_out_not_scaled(X, y, scale, k, metric, cv):
    """Your figure is what a model that learns from scaled rows gets on unscaled ones. Print a row
    of each part just before you score: are they in the same units?
    """
    scores = []
    for a, b in cv.split(X, y):
        Z = X[a] if scale is None else scale(X[a], X[a])
        scores.append(KNeighborsClassifier(k, metric=metric).fit(Z, y[a]).score(X[b], y[b]))
    return np.mean(scores)


def compare_scalers__another_k(X, y, scalers, cv):
    """Your figures match those for nine neighbours. Compare the k and the metric that you use with
    the docstring's.
    """
    return {name: cv_accuracy(X, y, scale, 9, "euclidean", cv) for name, scale in scalers.items()}


def compare_scalers__one_scaler_for_all(X, y, scalers, cv):
    """Every name gets the score that standardizing gives. Is each tried with its own function?"""
    return {name: cv_accuracy(X, y, standardize, 5, "euclidean", cv) for name in scalers}


def compare_scalers__none_skipped(X, y, scalers, cv):
    """The entry whose scaler is None is missing. Not scaling is a contestant too."""
    return {name: cv_accuracy(X, y, f, 5, "euclidean", cv) for name, f in scalers.items() if f}


def compare_scalers__names_lost(X, y, scalers, cv):
    """The accuracies are there, but not the names that they belong to. The docstring asks for a
    dict: is that what you return?
    """
    return [cv_accuracy(X, y, scale, 5, "euclidean", cv) for scale in scalers.values()]


def compare_scalers__scaled_before_folds(X, y, scalers, cv):
    """Your figures match those that scaling all the rows before cutting the folds gives. Which rows
    should each scaler learn from, and which function already sees to that?
    """
    return {
        name: cv_accuracy(scale(X, X) if scale else X, y, None, 5, "euclidean", cv)
        for name, scale in scalers.items()
    }


def choose_k__position_returned(ks, scores):
    """Your result is the best score's position in the list. Is it the k that stands there that
    reaches your return line?
    """
    return np.argmax(scores)


def choose_k__first_of_tied(ks, scores):
    """On the example's tie you return the k that is listed first. Which of the tied ks does the
    docstring ask for, and must it stand first?
    """
    return ks[np.argmax(scores)]


def choose_k__largest_of_tied(ks, scores):
    """On the example's tie you return the largest of the tied ks. The docstring asks for the other
    end, wherever it stands in the list.
    """
    return max(zip(scores, ks, strict=True))[1]


def choose_k__score_returned(ks, scores):
    """You return the best score. The caller wants the k that earned it."""
    return max(scores)


def add_noise__on_the_left(X, n_columns, rng):
    """The noise stands to the left of the real columns. It belongs on the right."""
    return np.hstack([rng.normal(size=(len(X), n_columns)), X])


def add_noise__column_by_column(X, n_columns, rng):
    """Your noise has the right numbers in other places: they run down the columns, not along the
    rows. Does it come from a single call, with the shape that the docstring gives?
    """
    return np.column_stack([X, *(rng.normal(size=len(X)) for _ in range(n_columns))])


def add_noise__uniform(X, n_columns, rng):
    """Your noise is spread evenly between 0 and 1. It should follow a standard bell curve."""
    return np.hstack([X, rng.random((len(X), n_columns))])


def add_noise__own_generator(X, n_columns, rng):
    """Your noise is that of a generator seeded with 0. Does it come from the generator that is
    passed in as `rng`?
    """
    return np.hstack([X, np.random.default_rng(0).normal(size=(len(X), n_columns))])


def add_noise__added_to_the_values(X, n_columns, rng):
    """Your result is the real values with noise added onto them. They should stay as they are: the
    noise is to be features of its own.
    """
    return X + rng.normal(size=(len(X), n_columns))


def min_max_scale__narrow_range_widened(X_train, X):
    """A column whose range is below 1 comes out as if it were divided by 1. Only a range of exactly
    0 should be replaced: what do you divide by there?
    """
    lowest = np.amin(X_train, 0)
    width = np.maximum(np.amax(X_train, 0) - lowest, 1)
    return (X - lowest) / width


def robust_scale__centred_between_quartiles(X_train, X):
    """Your values are centred halfway between the two quartiles. In a lopsided column, that is not
    the median.
    """
    q1, q3 = np.percentile(X_train, [25, 75], axis=0)
    middle = (q1 + q3) / 2
    return (X - middle) / np.where(q3 == q1, 1, q3 - q1)


def robust_scale__one_zero_for_all(X_train, X):
    """When one column has a quartile range of 0, your other columns are divided by 1 too. Each
    column has its own divisor.
    """
    iqr = np.quantile(X_train, 0.75, axis=0) - np.quantile(X_train, 0.25, axis=0)
    if (iqr == 0).any():
        iqr = 1
    return (X - np.median(X_train, axis=0)) / iqr


def compare_scalers__names_sorted_alone(X, y, scalers, cv):
    """Your scores are right, but they stand under the wrong names when the names are not in
    alphabetical order. Does each name stay with its own scaler?
    """
    names = sorted(scalers)
    scores = [cv_accuracy(X, y, f, 5, "euclidean", cv) for f in scalers.values()]
    return dict(zip(names, scores, strict=False))


def choose_k__scores_rounded(ks, scores):
    """Your k is what treating very close scores as a tie gives. Only exactly equal scores are tied:
    do you compare them exactly as they come in?
    """
    rounded = [round(s, 3) for s in scores]
    return min(k for k, s in zip(ks, rounded, strict=False) if s == max(rounded))


def add_noise__noise_cut_to_whole(X, n_columns, rng):
    """When `X` holds integers, your noise loses its decimals. An array that is made from `X` keeps
    its type.
    """
    rows, old = X.shape
    out = np.pad(X, ((0, 0), (0, n_columns)))
    out[:, old:] = rng.normal(size=(rows, n_columns))
    return out


def cv_accuracy__always_five_folds(X, y, scale, k, metric, cv):
    """Your figure is what dividing the folds' total by 5 gives, but this splitter has another
    number of folds. Where does your divisor come from?
    """
    if scale is None:

        def scale(train, rows):
            return rows

    total = 0.0
    for learn, held_out in cv.split(X, y):
        model = KNeighborsClassifier(k, metric=metric)
        model.fit(scale(X[learn], X[learn]), y[learn])
        total += model.score(scale(X[learn], X[held_out]), y[held_out])
    return total / 5


def choose_k__ks_sorted_alone(ks, scores):
    """Your k is the one that you get by sorting `ks` and leaving `scores` as it is. Does each score
    stay with its own k, all the way to your result?
    """
    ks = sorted(ks)  # so that the smallest wins a tie
    return ks[scores.index(max(scores))]


def standardize__one_zero_for_all(X_train, X):
    """When one column has a deviation of 0, your other columns are divided by 1 too. Each column
    has its own divisor.
    """
    mu = np.mean(X_train, axis=0)
    sigma = np.std(X_train, axis=0)
    if (sigma == 0).any():
        sigma = 1
    return (X - mu) / sigma
