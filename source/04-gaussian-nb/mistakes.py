"""Wrong answers that students really write. Each docstring is what the student is told."""

from collections import Counter

import numpy as np
import pandas as pd


def class_priors__counts(y):
    """You return how many rows each class has. Shares sum to 1: are the counts turned into shares,
    and are those what you return?
    """
    return np.unique(y, return_counts=True)[1]


def class_priors__divided_by_classes(y):
    """Your result is what dividing each count by the number of classes gives. A share is a part of
    all the rows.
    """
    counts = np.unique(y, return_counts=True)[1]
    return counts / len(counts)


def class_priors__commonest_first(y):
    """Your shares can come out ordered from the commonest class to the rarest. They should follow
    the sorted labels.
    """
    return pd.Series(y).value_counts(normalize=True)


def class_priors__order_of_appearance(y):
    """Your shares can come out in the order in which the labels first appear. They should follow
    the sorted labels.
    """
    return [count / len(y) for count in Counter(y).values()]


def class_priors__small_integers_only(y):
    """Your result has a share for every whole number from 0 up. The classes are only the labels
    that occur, and may be strings.
    """
    return np.bincount(y) / len(y)


def class_priors__equal_shares(y):
    """Every class gets the same share, however many rows it has. A prior should say how common the
    class is.
    """
    classes = np.unique(y)
    return np.full(len(classes), 1 / len(classes))


def symptom_posterior__prior_left_out(symptoms, y):
    """You return the result that equal priors would give, with a rare class getting the same start
    as a common one. Does each class's share of the rows reach your product?
    """
    scores = np.array([symptoms[y == c].mean(axis=0).prod() for c in np.unique(y)])
    return scores / scores.sum()


def symptom_posterior__not_normalised(symptoms, y):
    """Your result holds the right products, but they do not sum to 1. Is there a step that makes
    them do so, and do you return its result?
    """
    return class_priors(y) * [symptoms[y == c].mean(axis=0).prod() for c in np.unique(y)]


def symptom_posterior__counted_jointly(symptoms, y):
    """You return the result that counting only the patients with all the symptoms at once would
    give. The naive assumption takes each symptom's share by itself.
    """
    scores = np.array([symptoms[y == c].all(axis=1).sum() for c in np.unique(y)])
    return scores / scores.sum()


def symptom_posterior__shares_added(symptoms, y):
    """This is what adding the symptoms' shares gives. That is not how the chances of independent
    events combine.
    """
    scores = class_priors(y) * [symptoms[y == c].mean(axis=0).sum() for c in np.unique(y)]
    return scores / scores.sum()


def symptom_posterior__prior_for_each_symptom(symptoms, y):
    """Your result is what counting the prior once for each symptom gives, which multiplying values
    of P(class | symptom) does too. How often does the prior appear in Bayes' rule?
    """
    shares = np.array([symptoms[y == c].mean(axis=0) for c in np.unique(y)])
    scores = np.prod(class_priors(y)[:, None] * shares, axis=1)
    return scores / scores.sum()


def symptom_posterior__smoothed(symptoms, y):
    """Your result is what adding one to every symptom's counts gives. That is smoothing, which
    comes in a later lesson: see which shares the docstring asks for.
    """
    groups = [symptoms[y == c] for c in np.unique(y)]
    scores = class_priors(y) * [np.prod((g.sum(axis=0) + 1) / (len(g) + 2)) for g in groups]
    return scores / scores.sum()


def symptom_posterior__evidence_taken_as_naive(symptoms, y):
    """Your result is what dividing by the product of the symptoms' overall shares gives. The naive
    assumption holds only within a class: what must the posteriors sum to?
    """
    scores = class_priors(y) * [symptoms[y == c].mean(axis=0).prod() for c in np.unique(y)]
    return scores / symptoms.mean(axis=0).prod()


def fit_gaussian__no_floor(X, y):
    """A feature that is constant within a class keeps a variance of 0. Does a floor reach the
    variances that you return, and is it set by the widest whole column of X?
    """
    groups = [X[y == c] for c in np.unique(y)]
    return [g.mean(axis=0) for g in groups], [g.var(axis=0) for g in groups]


def fit_gaussian__fixed_floor(X, y):
    """Your variances are what a floor of 1e-9 gives, whatever the data. It should grow with the
    widest column of X: which value do you add?
    """
    groups = [X[y == c] for c in np.unique(y)]
    return [g.mean(axis=0) for g in groups], [g.var(axis=0) + 1e-9 for g in groups]


def fit_gaussian__floor_for_each_column(X, y):
    """Your variances are what a floor from each column's own variance gives. All the columns should
    share one, set by the widest: is the floor that you add a single number?
    """
    groups = [X[y == c] for c in np.unique(y)]
    return [g.mean(axis=0) for g in groups], [g.var(axis=0) + 1e-9 * X.var(axis=0) for g in groups]


def fit_gaussian__sample_variance(X, y):
    """Your variances are too large: they are what dividing by n - 1 gives, as some libraries do
    unless they are told otherwise.
    """
    groups = pd.DataFrame(X).groupby(y)
    return groups.mean(), groups.var() + 1e-9 * X.var(axis=0).max()


def fit_gaussian__deviations(X, y):
    """You return standard deviations where variances are wanted."""
    groups, floor = [X[y == c] for c in np.unique(y)], 1e-9 * X.var(axis=0).max()
    return [g.mean(axis=0) for g in groups], [g.std(axis=0) + floor for g in groups]


def fit_gaussian__labels_from_zero(X, y):
    """Some of your classes come out as NaN, as a mean of no rows does. Labels need not be 0, 1, 2
    and so on: which rows do you find for each?
    """
    groups, floor = [X[y == c] for c in range(len(set(y)))], 1e-9 * X.var(axis=0).max()
    return [g.mean(axis=0) for g in groups], [g.var(axis=0) + floor for g in groups]


def fit_gaussian__floor_as_lower_limit(X, y):
    """Your variances are what raising only the smallest ones to the floor gives. Which variances
    does the docstring add it to?
    """
    groups, floor = [X[y == c] for c in np.unique(y)], 1e-9 * X.var(axis=0).max()
    return [g.mean(axis=0) for g in groups], [np.maximum(g.var(axis=0), floor) for g in groups]


def gaussian_log_likelihood__density_first(X, means, variances):
    """Far from the mean your result is -inf, which is the logarithm of a density that has
    underflowed to 0. Do you stay in logarithms all the way?
    """
    gaps = X[:, None] - means
    return np.log(
        np.prod(np.exp(-(gaps**2) / (2 * variances)) / np.sqrt(2 * np.pi * variances), axis=2)
    )


def gaussian_log_likelihood__height_left_out(X, means, variances):
    """Every bell scores 0 at its mean, however wide it is. Does the term that sets a bell's height
    reach your total?
    """
    return -0.5 * np.sum((X[:, None] - means) ** 2 / variances, axis=2)


def gaussian_log_likelihood__variance_squared(X, means, variances):
    """Your result treats the variances as if they were standard deviations. They are σ² already."""
    return -0.5 * np.sum(
        np.log(2 * np.pi * variances**2) + (X[:, None] - means) ** 2 / variances**2, axis=2
    )


def gaussian_log_likelihood__half_misplaced(X, means, variances):
    """You return a value in which distance from the mean costs twice what it should. Compare your
    term for the squared gap with the formula, the half included.
    """
    return np.sum(
        -0.5 * np.log(2 * np.pi * variances) - (X[:, None] - means) ** 2 / variances, axis=2
    )


def gaussian_log_likelihood__classes_in_rows(X, means, variances):
    """Your result has a row for each class. It needs a row for each case and a column for each
    class: check the shape after each step.
    """
    return (
        -0.5
        * np.sum(np.log(2 * np.pi * variances) + (X[:, None] - means) ** 2 / variances, axis=2).T
    )


def gaussian_log_likelihood__densities_added(X, means, variances):
    """Your result is the logarithm of the sum of the features' densities. How do the chances of
    independent features combine, and what does that become in logarithms?
    """
    gaps = X[:, None] - means
    densities = np.exp(-(gaps**2) / (2 * variances)) / np.sqrt(2 * np.pi * variances)
    return np.log(densities.sum(axis=2))


def to_probabilities__no_shift(log_scores):
    """A row of very low scores comes out as NaN, which is what 0 / 0 gives once they have all
    underflowed. Are they moved close to 0, and is it the moved scores that you exponentiate?
    """
    weights = np.exp(log_scores)
    return weights / weights.sum(axis=1, keepdims=True)


def to_probabilities__one_shift_for_all(log_scores):
    """A row far below the others comes out as NaN, as it does when all the rows are shifted by the
    same number. Does each row get a shift of its own?
    """
    weights = np.exp(log_scores - log_scores.max())
    return weights / weights.sum(axis=1, keepdims=True)


def to_probabilities__shifted_by_minimum(log_scores):
    """A score of -inf turns its whole row into NaN. Follow that row step by step: if you shift it,
    is the shift finite?
    """
    weights = np.exp(log_scores - log_scores.min(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def to_probabilities__logs_divided(log_scores):
    """Your result is what dividing the log scores by their total gives. Is the logarithm undone in
    the values that you divide?
    """
    return log_scores / log_scores.sum(axis=1, keepdims=True)


def to_probabilities__in_place(log_scores):
    """The caller's scores are different after your call. Look for a step that writes into them, as
    -= or an assignment to a row would. A new name is not a copy.
    """
    log_scores -= log_scores.max(axis=1, keepdims=True)
    return np.exp(log_scores) / np.exp(log_scores).sum(axis=1, keepdims=True)


def to_probabilities__clipped(log_scores):
    """Very low scores that differ come out equally likely, as they do when they are all held at one
    limit. What can be done to a whole row without changing the gaps in it?
    """
    weights = np.exp(np.clip(log_scores, -700, 700))
    return weights / weights.sum(axis=1, keepdims=True)


def to_probabilities__tiny_constant(log_scores):
    """A row of very low scores comes out as all zeros, which do not sum to 1. Avoiding 0 / 0 does
    not bring back what has underflowed: can the scores be moved first?
    """
    weights = np.exp(log_scores)
    return weights / (weights.sum(axis=1, keepdims=True) + 1e-12)


def gaussian_nb_predict__position_returned(X_train, y_train, X_new):
    """You return the winning column's position, not the label that it stands for."""
    scores = gaussian_log_likelihood(X_new, *fit_gaussian(X_train, y_train))
    return np.argmax(scores + np.log(class_priors(y_train)), axis=1)


def gaussian_nb_predict__prior_left_out(X_train, y_train, X_new):
    """Near the border the rarer class wins where the commoner one should, as it would with no prior
    at all. How does the prior enter your scores?
    """
    scores = gaussian_log_likelihood(X_new, *fit_gaussian(X_train, y_train))
    return np.unique(y_train)[np.argmax(scores, axis=1)]


def gaussian_nb_predict__prior_not_logged(X_train, y_train, X_new):
    """The commoner class moves the border too little, as it would if a plain probability were added
    to a logarithm. Are the prior and the likelihood both natural logarithms in your scores?
    """
    scores = gaussian_log_likelihood(X_new, *fit_gaussian(X_train, y_train))
    return np.unique(y_train)[np.argmax(scores + class_priors(y_train), axis=1)]


def gaussian_nb_predict__product_underflows(X_train, y_train, X_new):
    """With hundreds of features the first class always wins, as it does when every likelihood
    underflows to 0. Do your scores stay logarithms all the way?
    """
    scores = gaussian_log_likelihood(X_new, *fit_gaussian(X_train, y_train))
    return np.unique(y_train)[np.argmax(np.exp(scores) * class_priors(y_train), axis=1)]


def gaussian_nb_predict__labels_cut_short(X_train, y_train, X_new):
    """A long label comes back cut to the length of a short one. An array of strings keeps the width
    that it was made with, and np.apply_along_axis takes that from its first result.
    """
    scores = gaussian_log_likelihood(X_new, *fit_gaussian(X_train, y_train))
    scores, classes = scores + np.log(class_priors(y_train)), np.unique(y_train)
    return np.apply_along_axis(lambda row: classes[row.argmax()], 1, scores)


def class_priors__shares_sorted(y):
    """Your shares rise from the smallest to the largest. It is the labels that should be sorted,
    and each share follows its label.
    """
    shares = pd.Series(y).value_counts(normalize=True)
    return shares.sort_values().to_numpy()


def gaussian_nb_predict__position_in_labels(X_train, y_train, X_new):
    """Your labels are those that stand in `y_train` at the winning positions. A position counts the
    sorted, distinct labels: which array do you pick from?
    """
    scores = gaussian_log_likelihood(X_new, *fit_gaussian(X_train, y_train))
    scores = scores + np.log(class_priors(y_train))
    best = np.argmax(to_probabilities(scores), axis=1)
    return y_train[best]
