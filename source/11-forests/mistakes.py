"""Wrong answers that students really write. Each docstring is what the student is told."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import resample


def out_of_bag__length_of_the_bag(drawn, n_rows):
    """Your result is right only when the bag has as many draws as the table has rows. Which
    argument says how many rows there are?
    """
    return [row for row in range(len(drawn)) if row not in drawn]


def out_of_bag__rows_in_the_bag(drawn, n_rows):
    """You return the rows that were drawn. The exercise asks for the others: which way round is
    your test?
    """
    return [row for row in range(n_rows) if row in drawn]


def out_of_bag__mask(drawn, n_rows):
    """You return True or False for every row. The exercise asks for row numbers: at which places is
    your result True?
    """
    return ~np.isin(np.arange(n_rows), drawn)


def out_of_bag__order_of_a_set(drawn, n_rows):
    """You return the right rows, but not always in rising order. Does your result pass through
    something that keeps no order, such as a set?
    """
    return list(set(range(n_rows)) - set(drawn.tolist()))


def out_of_bag__up_to_the_largest_drawn(drawn, n_rows):
    """Your result lacks the rows that come after the largest one drawn. How far do the row numbers
    of the table go?
    """
    return np.flatnonzero(np.bincount(drawn) == 0)


def out_of_bag__counted_from_one(drawn, n_rows):
    """Your result treats the rows as numbered from 1 to `n_rows`. What are the first and the last
    row numbers in NumPy?
    """
    return [row for row in range(1, n_rows + 1) if row not in drawn]


def out_of_bag__tuple_of_where(drawn, n_rows):
    """Your row numbers are wrapped in one more layer, as `np.where` and `np.nonzero` return them:
    one array for each axis. Is it the array itself that you return?
    """
    return np.where(~np.isin(np.arange(n_rows), drawn))


def out_of_bag__floats(drawn, n_rows):
    """Your row numbers are right, but they are floats, and NumPy cannot pick rows with floats. An
    array that starts empty, or as zeros, holds floats unless you give it a `dtype`.
    """
    rows = np.array([])
    for row in range(n_rows):
        if row not in drawn:
            rows = np.append(rows, row)
    return rows


def grow_forest__one_tree_refitted(X, y, n_trees, max_features, rng):
    """Your bags differ, but all your trees know the same rows. Fitting a tree again makes it forget
    what it knew: does each bag get a tree of its own?
    """
    tree = new_tree(max_features, rng)
    bags = [rng.integers(len(X), size=len(X)) for _ in range(n_trees)]
    return [tree.fit(X[bag], y[bag]) for bag in bags], bags


def grow_forest__without_replacement(X, y, n_trees, max_features, rng):
    """No bag of yours holds a row twice, so each is the whole table in another order. Can your way
    of drawing pick a row that it has already picked?
    """
    bags = [rng.choice(len(X), len(X), replace=False) for _ in range(n_trees)]
    return [new_tree(max_features, rng).fit(X[bag], y[bag]) for bag in bags], bags


def grow_forest__fitted_on_all_rows(X, y, n_trees, max_features, rng):
    """Every tree knows all the rows, even those that are not in its bag. Which rows reach `fit`?"""
    bags = [rng.integers(len(X), size=len(X)) for _ in range(n_trees)]
    return [new_tree(max_features, rng).fit(X, y) for _ in bags], bags


def grow_forest__labels_not_drawn(X, y, n_trees, max_features, rng):
    """Your trees give rows the labels of other rows. Do the rows and the labels that reach `fit`
    come from the same bag, in the same order?
    """
    bags = [rng.integers(len(X), size=len(X)) for _ in range(n_trees)]
    return [new_tree(max_features, rng).fit(X[bag], y) for bag in bags], bags


def grow_forest__one_bag_for_all(X, y, n_trees, max_features, rng):
    """All your trees have the same bag. Is a bag drawn anew for each tree, from a generator that
    has moved on?
    """
    bags = [rng.integers(len(X), size=len(X))] * n_trees
    return [new_tree(max_features, rng).fit(X[bag], y[bag]) for bag in bags], bags


def grow_forest__other_randomness(X, y, n_trees, max_features, rng):
    """Two generators with the same seed give you different bags, so nobody could repeat your
    forest. Does every draw come from `rng`?
    """
    bags = [np.random.randint(len(X), size=len(X)) for _ in range(n_trees)]
    return [new_tree(max_features, rng).fit(X[bag], y[bag]) for bag in bags], bags


def grow_forest__own_seed(X, y, n_trees, max_features, rng):
    """Generators with different seeds give you the same bags. Do the draws come from the `rng` that
    you are given, or from a seed of your own?
    """
    bags = [resample(np.arange(len(X)), random_state=seed) for seed in range(n_trees)]
    return [new_tree(max_features, rng).fit(X[bag], y[bag]) for bag in bags], bags


def grow_forest__last_row_never_drawn(X, y, n_trees, max_features, rng):
    """The last row is in none of your bags, however many there are. Look up whether the upper end
    of your draw is included.
    """
    bags = [rng.integers(0, len(X) - 1, len(X)) for _ in range(n_trees)]
    return [new_tree(max_features, rng).fit(X[bag], y[bag]) for bag in bags], bags


def grow_forest__all_columns_at_each_split(X, y, n_trees, max_features, rng):
    """Your trees have no limit on the columns that a split may choose among. Does `max_features`
    reach each tree?
    """
    bags = [rng.integers(len(X), size=len(X)) for _ in range(n_trees)]
    return [DecisionTreeClassifier(random_state=0).fit(X[bag], y[bag]) for bag in bags], bags


def grow_forest__bags_first(X, y, n_trees, max_features, rng):
    """You return the bags first and the trees second. Compare that with the first line of the
    docstring.
    """
    bags = [rng.integers(len(X), size=len(X)) for _ in range(n_trees)]
    return bags, [new_tree(max_features, rng).fit(X[bag], y[bag]) for bag in bags]


def grow_forest__trees_alone(X, y, n_trees, max_features, rng):
    """You return only the trees. Exercise 4 needs to know which rows each tree saw: what else does
    the docstring ask for?
    """
    bags = [rng.integers(len(X), size=len(X)) for _ in range(n_trees)]
    return [new_tree(max_features, rng).fit(X[bag], y[bag]) for bag in bags]


def grow_forest__rows_as_bags(X, y, n_trees, max_features, rng):
    """Each of your bags is a table. What does the docstring say that a bag holds: the rows
    themselves, or their numbers?
    """
    bags = [rng.integers(len(X), size=len(X)) for _ in range(n_trees)]
    trees = [new_tree(max_features, rng).fit(X[bag], y[bag]) for bag in bags]
    return trees, [X[bag] for bag in bags]


def vote_shares__classes_in_rows(votes, classes):
    """Your shares are right, but you have a row for each class and a column for each patient. Which
    shape does the docstring ask for?
    """
    return np.array([(votes == label).mean(axis=0) for label in classes])


def vote_shares__counts(votes, classes):
    """You return numbers of votes. A patient's shares add up to 1: what is each count a share
    of?
    """
    return np.array([(votes == label).sum(axis=0) for label in classes]).T


def vote_shares__over_the_patients(votes, classes):
    """Your result has a row for each tree, and says how that tree's votes are spread over the
    patients. Which axis of `votes` holds all the votes on one patient?
    """
    return np.array([(votes == label).mean(axis=1) for label in classes]).T


def vote_shares__divided_by_patients(votes, classes):
    """Your counts are divided by the number of patients. How many votes does each patient get?"""
    return np.array([(votes == label).sum(axis=0) for label in classes]).T / votes.shape[1]


def vote_shares__only_classes_with_votes(votes, classes):
    """A class that gets no vote has no column in your result. Where do your columns come from?"""
    return np.array([(votes == label).mean(axis=0) for label in np.unique(votes)]).T


def vote_shares__positions_as_labels(votes, classes):
    """Your shares are those of the labels 0, 1, 2 and so on. Is each vote compared with a class's
    label, or with its position in `classes`?
    """
    return np.array([np.isin(votes, [k]).mean(axis=0) for k in range(len(classes))]).T


def vote_shares__all_patients_together(votes, classes):
    """You return one share for each class, from the votes on all the patients together. Each
    patient needs shares of their own: along which axis should the votes be counted?
    """
    return np.array([np.mean(votes == label) for label in classes])


def out_of_bag_error__divided_by_all_rows(votes, bags, y):
    """Your result is the number of wrong rows as a share of all the rows. What does the docstring
    say about a row that every tree drew?
    """
    wrong = []
    for i in range(len(y)):
        said = votes[[i not in bag for bag in bags], i]
        if len(said):
            labels, counts = np.unique(said, return_counts=True)
            wrong.append(labels[counts.argmax()] != y[i])
    return np.sum(wrong) / len(y)


def out_of_bag_error__accuracy(votes, bags, y):
    """You return the share of the judged rows that the vote gets right. Is that the error?"""
    wrong = []
    for i in range(len(y)):
        said = votes[[i not in bag for bag in bags], i]
        if len(said):
            labels, counts = np.unique(said, return_counts=True)
            wrong.append(labels[counts.argmax()] != y[i])
    return 1 - np.mean(wrong)


def out_of_bag_error__every_tree_votes(votes, bags, y):
    """Your result is the error when every tree votes on every row. Which trees have not seen a
    given row, and do only those vote on it?
    """
    wrong = []
    for i in range(len(y)):
        said = votes[:, i]
        if len(said):
            labels, counts = np.unique(said, return_counts=True)
            wrong.append(labels[counts.argmax()] != y[i])
    return np.mean(wrong)


def out_of_bag_error__trees_that_drew_it(votes, bags, y):
    """Your result is the error when a row is judged by the trees that did draw it. Which way round
    is your test of the bag?
    """
    wrong = []
    for i in range(len(y)):
        said = votes[[i in bag for bag in bags], i]
        if len(said):
            labels, counts = np.unique(said, return_counts=True)
            wrong.append(labels[counts.argmax()] != y[i])
    return np.mean(wrong)


def out_of_bag_error__mean_of_the_trees_errors(votes, bags, y):
    """Your result is the mean of the single trees' errors. The forest can be right where some of
    its trees are wrong: do the trees vote on a row before you compare it with `y`?
    """
    errors = []
    for said, bag in zip(votes, bags, strict=True):
        rows = [i for i in range(len(y)) if i not in bag]
        errors.append(np.mean(said[rows] != y[rows]))
    return np.mean(errors)


def out_of_bag_error__tie_to_the_first_tree(votes, bags, y):
    """Your result is what a tie gives when it goes to the earliest tree's vote. Which label does
    the docstring choose?
    """
    wrong = []
    for i in range(len(y)):
        said = votes[[i not in bag for bag in bags], i]
        if len(said):
            wrong.append(max(said, key=list(said).count) != y[i])
    return np.mean(wrong)


def out_of_bag_error__unjudged_rows_get_the_first_label(votes, bags, y):
    """Your result is what comes out if a row with no votes is given the smallest label. What does
    `argmax` say about counts that are all 0, and should that row count?
    """
    wrong = []
    for i in range(len(y)):
        said = votes[[i not in bag for bag in bags], i]
        if len(said):
            labels, counts = np.unique(said, return_counts=True)
            wrong.append(labels[counts.argmax()] != y[i])
        else:
            wrong.append(np.unique(votes)[0] != y[i])
    return np.mean(wrong)


def out_of_bag_error__tie_not_to_the_smallest(votes, bags, y):
    """Your result is what comes out when a tie goes to the larger label, as it can in a set, which
    keeps no order. Which label does the docstring choose?
    """
    wrong = []
    for i in range(len(y)):
        said = votes[[i not in bag for bag in bags], i]
        if len(said):
            wrong.append(max(sorted(said, reverse=True), key=list(said).count) != y[i])
    return np.mean(wrong)


def shuffle_column__in_place(X, column, rng):
    """Your table is right, but the caller's `X` is shuffled too. Does the table that you write into
    have values of its own, or is it `X` under another name?
    """
    table = X
    table[:, column] = rng.permutation(table[:, column])
    return table


def shuffle_column__whole_rows(X, column, rng):
    """Your rows are in a new order, but each patient still has all their own values. How many of
    the columns should move?
    """
    return rng.permutation(X)


def shuffle_column__with_replacement(X, column, rng):
    """Some values of the column come more often than before, and others are lost. A bag is drawn
    like that, but a shuffle is not: can your draw pick a row twice?
    """
    table = X.copy()
    table[:, column] = rng.choice(X[:, column], len(X))
    return table


def shuffle_column__result_of_shuffle_stored(X, column, rng):
    """Your column holds values that it never had. If they are NaN, look at what your shuffling call
    returns: NumPy stores `None` as NaN.
    """
    table = X.copy()
    table[:, column] = rng.shuffle(table[:, column])
    return table


def shuffle_column__shuffled_copy_dropped(X, column, rng):
    """Your table is the same as `X`. Does the shuffled column get back into the table that you
    return?
    """
    table = X.copy()
    rng.permutation(table[:, column])
    return table


def shuffle_column__column_alone(X, column, rng):
    """You return one value for each row. The model needs a whole table: where are the other
    columns?
    """
    return rng.permutation(X[:, column])


def shuffle_column__own_seed(X, column, rng):
    """Every call gives the same order, so repeating the shuffle would tell you nothing new. Does
    the order come from the `rng` that you are given?
    """
    table = X.copy()
    table[:, column] = np.random.default_rng(42).permutation(X[:, column])
    return table


def shuffle_column__other_randomness(X, column, rng):
    """Two generators with the same seed give you different orders, so nobody could repeat your
    result. Does the order come from `rng`?
    """
    table = X.copy()
    table[:, column] = np.random.permutation(X[:, column])
    return table


def shuffle_column__weak_shuffle(X, column, rng):
    """Too many values are still in their old place, or still follow the same value as before. Does
    your way of drawing give every order the same chance?
    """
    table = X.copy()
    half = len(X) // 2
    table[:half, column] = rng.permutation(X[:half, column])
    return table


def shuffle_importance__sign_reversed(predict, X, y, n_repeats, rng):
    """Your importances have the wrong sign: a column that the model needs comes out negative. Which
    accuracy is taken from which?
    """
    before = np.mean(predict(X) == y)
    drops = []
    for j in range(X.shape[1]):
        after = []
        for _ in range(n_repeats):
            table = np.asarray(shuffle_column(X, j, rng))
            after.append(np.mean(predict(table) == y))
        drops.append(np.mean(after) - before)
    return drops


def shuffle_importance__shuffles_pile_up(predict, X, y, n_repeats, rng):
    """A column that the model ignores gets the same drop as the column before it, as if that one
    were still shuffled. Does every shuffle start from the original `X`?
    """
    before = np.mean(predict(X) == y)
    drops = []
    for j in range(X.shape[1]):
        after = []
        for _ in range(n_repeats):
            X = table = np.asarray(shuffle_column(X, j, rng))
            after.append(np.mean(predict(table) == y))
        drops.append(before - np.mean(after))
    return drops


def shuffle_importance__accuracy_after(predict, X, y, n_repeats, rng):
    """You return the accuracy after the shuffle. The importance is how far it fell: from what?"""
    drops = []
    for j in range(X.shape[1]):
        after = []
        for _ in range(n_repeats):
            table = np.asarray(shuffle_column(X, j, rng))
            after.append(np.mean(predict(table) == y))
        drops.append(np.mean(after))
    return drops


def shuffle_importance__summed(predict, X, y, n_repeats, rng):
    """Your importances grow with `n_repeats`, as a total over the shuffles does. What does the
    docstring ask for?
    """
    before = np.mean(predict(X) == y)
    drops = []
    for j in range(X.shape[1]):
        after = []
        for _ in range(n_repeats):
            table = np.asarray(shuffle_column(X, j, rng))
            after.append(np.mean(predict(table) == y))
        drops.append(np.sum(before - np.array(after)))
    return drops


def shuffle_importance__one_shuffle(predict, X, y, n_repeats, rng):
    """Your importance is what a single shuffle gives. Are there `n_repeats` different shuffles of
    each column, and does every one reach the mean?
    """
    before = np.mean(predict(X) == y)
    drops = []
    for j in range(X.shape[1]):
        after = []
        for _ in range(1):
            table = np.asarray(shuffle_column(X, j, rng))
            after.append(np.mean(predict(table) == y))
        drops.append(before - np.mean(after))
    return drops


def shuffle_importance__from_a_perfect_score(predict, X, y, n_repeats, rng):
    """Your drops are measured from an accuracy of 1, so even a column that the model ignores has
    one. How good is the model before any shuffle?
    """
    drops = []
    for j in range(X.shape[1]):
        after = []
        for _ in range(n_repeats):
            table = np.asarray(shuffle_column(X, j, rng))
            after.append(np.mean(predict(table) == y))
        drops.append(1 - np.mean(after))
    return drops


def shuffle_importance__changed_predictions(predict, X, y, n_repeats, rng):
    """Your result is the share of predictions that a shuffle changes. A change can also be for the
    better: what are the predictions compared with?
    """
    before = predict(X)
    drops = []
    for j in range(X.shape[1]):
        after = []
        for _ in range(n_repeats):
            table = np.asarray(shuffle_column(X, j, rng))
            after.append(np.mean(predict(table) == before))
        drops.append(1 - np.mean(after))
    return drops


def shuffle_importance__never_negative(predict, X, y, n_repeats, rng):
    """When a shuffle raises the accuracy, you report that as a drop of the same size. What sign
    does the docstring give it?
    """
    before = np.mean(predict(X) == y)
    drops = []
    for j in range(X.shape[1]):
        after = []
        for _ in range(n_repeats):
            table = np.asarray(shuffle_column(X, j, rng))
            after.append(np.mean(predict(table) == y))
        drops.append(abs(before - np.mean(after)))
    return drops


def boosted_forecasts__one_array_stored_each_round(X, y, X_new, n_rounds, rate, depth):
    """Every row of your result holds the forecasts of the last round. Does a later round change an
    array that you have already stored?
    """
    fitted, ahead = np.full(len(X), np.mean(y)), np.full(len(X_new), np.mean(y))
    history = []
    for _ in range(n_rounds):
        tree = DecisionTreeRegressor(max_depth=depth).fit(X, y - fitted)
        fitted = fitted + rate * tree.predict(X)
        ahead += rate * tree.predict(X_new)
        history.append(ahead)
    return history


def boosted_forecasts__residuals_never_updated(X, y, X_new, n_rounds, rate, depth):
    """Your first round is right, but every later round takes that same step again. Do the training
    rows' forecasts, and so their residuals, change from round to round?
    """
    fitted, ahead = np.full(len(X), np.mean(y)), np.full(len(X_new), np.mean(y))
    history = []
    for _ in range(n_rounds):
        tree = DecisionTreeRegressor(max_depth=depth).fit(X, y - fitted)
        ahead = ahead + rate * tree.predict(X_new)
        history.append(ahead)
    return history


def boosted_forecasts__trees_fitted_to_y(X, y, X_new, n_rounds, rate, depth):
    """Your steps are what trees give that learn `y` itself. What should each tree learn?"""
    ahead = np.full(len(X_new), np.mean(y))
    history = []
    for _ in range(n_rounds):
        tree = DecisionTreeRegressor(max_depth=depth).fit(X, y)
        ahead = ahead + rate * tree.predict(X_new)
        history.append(ahead)
    return history


def boosted_forecasts__starts_from_zero(X, y, X_new, n_rounds, rate, depth):
    """Your forecasts are what a start from 0 gives. What is the forecast before the first round?"""
    fitted, ahead = np.full(len(X), 0.0), np.full(len(X_new), 0.0)
    history = []
    for _ in range(n_rounds):
        tree = DecisionTreeRegressor(max_depth=depth).fit(X, y - fitted)
        fitted = fitted + rate * tree.predict(X)
        ahead = ahead + rate * tree.predict(X_new)
        history.append(ahead)
    return history


def boosted_forecasts__full_steps(X, y, X_new, n_rounds, rate, depth):
    """Your forecasts take each tree's whole prediction. How long should a step be?"""
    fitted, ahead = np.full(len(X), np.mean(y)), np.full(len(X_new), np.mean(y))
    history = []
    for _ in range(n_rounds):
        tree = DecisionTreeRegressor(max_depth=depth).fit(X, y - fitted)
        fitted = fitted + tree.predict(X)
        ahead = ahead + tree.predict(X_new)
        history.append(ahead)
    return history


def boosted_forecasts__full_steps_on_training_rows(X, y, X_new, n_rounds, rate, depth):
    """Your first round is right, but later trees correct too little, as if the training rows had
    taken whole steps. Do both sets of forecasts move at the same rate?
    """
    fitted, ahead = np.full(len(X), np.mean(y)), np.full(len(X_new), np.mean(y))
    history = []
    for _ in range(n_rounds):
        tree = DecisionTreeRegressor(max_depth=depth).fit(X, y - fitted)
        fitted = fitted + tree.predict(X)
        ahead = ahead + rate * tree.predict(X_new)
        history.append(ahead)
    return history


def boosted_forecasts__residuals_reversed(X, y, X_new, n_rounds, rate, depth):
    """Your forecasts move away from `y`. Which way round is a residual taken, and is the step
    added?
    """
    fitted, ahead = np.full(len(X), np.mean(y)), np.full(len(X_new), np.mean(y))
    history = []
    for _ in range(n_rounds):
        tree = DecisionTreeRegressor(max_depth=depth).fit(X, fitted - y)
        fitted = fitted + rate * tree.predict(X)
        ahead = ahead + rate * tree.predict(X_new)
        history.append(ahead)
    return history


def boosted_forecasts__last_round_alone(X, y, X_new, n_rounds, rate, depth):
    """You return only the forecasts of the last round. What shape does the docstring ask for?"""
    fitted, ahead = np.full(len(X), np.mean(y)), np.full(len(X_new), np.mean(y))
    history = []
    for _ in range(n_rounds):
        tree = DecisionTreeRegressor(max_depth=depth).fit(X, y - fitted)
        fitted = fitted + rate * tree.predict(X)
        ahead = ahead + rate * tree.predict(X_new)
        history.append(ahead)
    return history[-1]


def boosted_forecasts__start_stored_too(X, y, X_new, n_rounds, rate, depth):
    """Your result has one row too many: the first holds the forecasts before any round. Which
    forecasts does the docstring ask for?
    """
    fitted, history = np.full(len(X), np.mean(y)), [np.full(len(X_new), np.mean(y))]
    for _ in range(n_rounds):
        tree = DecisionTreeRegressor(max_depth=depth).fit(X, y - fitted)
        fitted = fitted + rate * tree.predict(X)
        history.append(history[-1] + rate * tree.predict(X_new))
    return history


def boosted_forecasts__unlimited_depth(X, y, X_new, n_rounds, rate, depth):
    """Your forecasts are what trees of any depth give, which learn the residuals by heart. Does
    `depth` reach each tree?
    """
    fitted, ahead = np.full(len(X), np.mean(y)), np.full(len(X_new), np.mean(y))
    history = []
    for _ in range(n_rounds):
        tree = DecisionTreeRegressor().fit(X, y - fitted)
        fitted = fitted + rate * tree.predict(X)
        ahead = ahead + rate * tree.predict(X_new)
        history.append(ahead)
    return history
