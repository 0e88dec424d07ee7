"""Wrong answers that students really write. Each docstring is what the student is told."""

import numpy as np


def gini_impurity__purity(y):
    """Your result is the chance that two picks agree, so a pure group gets 1. Impurity is the
    chance that they differ: compare your last step with the formula.
    """
    counts = np.unique(y, return_counts=True)[1]
    p = counts / len(y)
    return np.sum(p**2)


def gini_impurity__counts_as_shares(y):
    """Your result is what counts give in place of shares, so it falls below 0. Do the numbers that
    you square add up to 1?
    """
    counts = np.unique(y, return_counts=True)[1]
    return 1 - np.sum(counts**2)


def gini_impurity__divided_by_classes(y):
    """Your result is what dividing each count by the number of classes gives. A class's share is a
    share of what?
    """
    counts = np.unique(y, return_counts=True)[1]
    p = counts / len(counts)
    return 1 - np.sum(p**2)


def gini_impurity__squares_lost(y):
    """Your result is 0 for every group, as it is when the shares are simply added up, since they
    always make 1. Is each share squared before the sum?
    """
    counts = np.unique(y, return_counts=True)[1]
    p = counts / len(y)
    return 1 - np.sum(p) ** 2


def gini_impurity__once_for_each_row(y):
    """Your result is what you get when a class enters the sum once for each of its rows. How many
    terms should the sum have?
    """
    return 1 - sum(np.mean(y == label) ** 2 for label in y)


def gini_impurity__first_class_only(y):
    """Your result is what the first class alone gives. Does every class reach the sum before you
    return it?
    """
    total = 0
    for label in np.unique(y):
        total += np.mean(y == label) ** 2
        return 1 - total


def gini_impurity__two_classes_assumed(y):
    """Your result is right for two classes, but for more it is what the first class against all the
    rest gives. Does each class have a share of its own?
    """
    p = np.mean(y == np.unique(y)[0])
    return 1 - p**2 - (1 - p) ** 2


def gini_impurity__labels_as_shares(y):
    """Your result comes from arithmetic on the labels themselves, but a label is only the name of a
    class. How many rows does each class have?
    """
    p = y / np.sum(y)
    return 1 - np.sum(p**2)


def gini_impurity__five_levels_assumed(y):
    """Your result is right for the levels 1 to 5, but no other label is counted. Can you get the
    classes from `y` itself?
    """
    return 1 - sum(np.mean(y == level) ** 2 for level in range(1, 6))


def split_impurity__sides_count_equally(values, y, threshold):
    """Your result is the plain mean of the two impurities, so a side with one row counts as much as
    a side with many. Where do the sizes of the sides come in?
    """
    yes = values <= threshold
    left, right = gini_impurity(y[yes]), gini_impurity(y[~yes])
    return (left + right) / 2


def split_impurity__equal_goes_right(values, y, threshold):
    """Your result is what sending a value equal to the threshold to the right gives. Which side
    does the docstring give it?
    """
    yes = values < threshold
    left, right = gini_impurity(y[yes]), gini_impurity(y[~yes])
    return yes.mean() * left + (~yes).mean() * right


def split_impurity__not_divided(values, y, threshold):
    """Your result is too large by a factor of the number of rows. Do the weights of your two sides
    add up to 1?
    """
    yes = values <= threshold
    left, right = gini_impurity(y[yes]), gini_impurity(y[~yes])
    return yes.sum() * left + (~yes).sum() * right


def split_impurity__impurity_of_the_values(values, y, threshold):
    """Your result measures how mixed the values of the column are. The values only decide the side:
    what should be counted on each side?
    """
    yes = values <= threshold
    left, right = gini_impurity(values[yes]), gini_impurity(values[~yes])
    return yes.mean() * left + (~yes).mean() * right


def split_impurity__sides_added(values, y, threshold):
    """Your result is the two impurities added up, each in full. How much should each side count?"""
    yes = values <= threshold
    left, right = gini_impurity(y[yes]), gini_impurity(y[~yes])
    return left + right


def split_impurity__weights_swapped(values, y, threshold):
    """Your result weights each side's impurity by the size of the other side. Which share goes with
    which impurity?
    """
    yes = values <= threshold
    left, right = gini_impurity(y[yes]), gini_impurity(y[~yes])
    return yes.mean() * right + (~yes).mean() * left


def split_impurity__impurity_removed(values, y, threshold):
    """Your result is the impurity that the split removes. Some books use that, but this exercise
    asks for what remains.
    """
    yes = values <= threshold
    left, right = gini_impurity(y[yes]), gini_impurity(y[~yes])
    return gini_impurity(y) - (yes.mean() * left + (~yes).mean() * right)


def split_impurity__cut_by_position(values, y, threshold):
    """Your sides have the right sizes, but your result is what putting the first rows on the left
    gives. The values are in no order: does each label go where its own value sends it?
    """
    n = np.sum(values <= threshold)
    return (n * gini_impurity(y[:n]) + (len(y) - n) * gini_impurity(y[n:])) / len(y)


def split_impurity__sides_of_one_row(values, y, threshold):
    """Your result is what you get if each side counts as one row, whatever its size. Print the two
    sizes that you use. (`np.where(mask)` gives a tuple, whose length is 1.)
    """
    left, right = np.where(values <= threshold), np.where(values > threshold)
    return (len(left) * gini_impurity(y[left]) + len(right) * gini_impurity(y[right])) / len(y)


def candidate_thresholds__repeats_kept(values):
    """Your result is right when all the values differ, but a value that repeats becomes a threshold
    itself. Do you pair up only distinct values?
    """
    v = np.sort(values)
    return (v[:-1] + v[1:]) / 2


def candidate_thresholds__not_sorted(values):
    """Your thresholds lie between values in the order in which they first come. Neighbours here are
    neighbours in size: are the values in order when you pair them?
    """
    v = np.array(list(dict.fromkeys(values)))
    return (v[:-1] + v[1:]) / 2


def candidate_thresholds__order_of_a_set(values):
    """Your thresholds lie between values in the order in which a set holds them, which is not
    always rising. Are the values in order after the repeats are gone?
    """
    v = np.array(list(set(values)))
    return (v[:-1] + v[1:]) / 2


def candidate_thresholds__half_the_gap(values):
    """Your result is half the width of each gap. That is how far the midpoint is from a value, but
    where is the midpoint itself?
    """
    v = np.unique(values)
    return np.diff(v) / 2


def candidate_thresholds__parentheses_lost(values):
    """Each of your thresholds is a whole value plus half of the next. Is it the sum of both that
    you halve?
    """
    v = np.unique(values)
    return v[:-1] + v[1:] / 2


def candidate_thresholds__rounded_down(values):
    """Your thresholds are rounded down to whole numbers. Does your division keep the fraction?"""
    v = np.unique(values)
    return (v[:-1] + v[1:]) // 2


def candidate_thresholds__last_gap_missed(values):
    """Your thresholds stop one short: the gap below the largest value has none. How many gaps are
    there, and how many do you visit?
    """
    v = np.unique(values)
    return [(v[i - 1] + v[i]) / 2 for i in range(1, len(v) - 1)]


def candidate_thresholds__half_added(values):
    """Each of your thresholds is 0.5 above a value, which is midway only when the next value is 1
    higher. Does the next value play a part?
    """
    v = np.unique(values)
    return v[:-1] + 0.5


def best_split__lowest_not_updated(X, y):
    """You return the last split that there is to try, however good it is. When you find a better
    split, do you remember its impurity as well?
    """
    best, lowest = None, np.inf
    for j in range(X.shape[1]):
        for t in candidate_thresholds(X[:, j]):
            impurity = split_impurity(X[:, j], y, t)
            if impurity < lowest:
                best = j, t
    return best


def best_split__pair_of_nones(X, y):
    """Your splits are right, but with no threshold to try you return a pair of Nones. What does the
    docstring ask for in that case?
    """
    best, lowest = (None, None), np.inf
    for j in range(X.shape[1]):
        for t in candidate_thresholds(X[:, j]):
            impurity = split_impurity(X[:, j], y, t)
            if impurity < lowest:
                best, lowest = (j, t), impurity
    return best


def best_split__highest_kept(X, y):
    """You return the split that leaves the most impurity. Is a better split one with a higher
    number, or a lower one?
    """
    best, highest = None, -1
    for j in range(X.shape[1]):
        for t in candidate_thresholds(X[:, j]):
            impurity = split_impurity(X[:, j], y, t)
            if impurity > highest:
                best, highest = (j, t), impurity
    return best


def best_split__first_column_only(X, y):
    """Your result comes from the first column alone. Has every column been tried by the time you
    return?
    """
    best, lowest = None, np.inf
    for j in range(X.shape[1]):
        for t in candidate_thresholds(X[:, j]):
            impurity = split_impurity(X[:, j], y, t)
            if impurity < lowest:
                best, lowest = (j, t), impurity
        return best


def best_split__last_column_only(X, y):
    """You return the best split of the last column that has a threshold, even when an earlier
    column is better. Does the lowest impurity so far survive from one column to the next?
    """
    best = None
    for j in range(X.shape[1]):
        lowest = np.inf
        for t in candidate_thresholds(X[:, j]):
            impurity = split_impurity(X[:, j], y, t)
            if impurity < lowest:
                best, lowest = (j, t), impurity
    return best


def best_split__must_improve(X, y):
    """You return None when no split lowers the impurity. The docstring keeps None for another case:
    what does your first split have to beat?
    """
    best, lowest = None, gini_impurity(y) - 1e-12
    for j in range(X.shape[1]):
        for t in candidate_thresholds(X[:, j]):
            impurity = split_impurity(X[:, j], y, t)
            if impurity < lowest:
                best, lowest = (j, t), impurity
    return best


def best_split__gives_up_at_equal_values(X, y):
    """You return None as soon as one column has no threshold to try. Might another column still
    have one?
    """
    best, lowest = None, np.inf
    for j in range(X.shape[1]):
        if len(candidate_thresholds(X[:, j])) == 0:
            return None
        for t in candidate_thresholds(X[:, j]):
            impurity = split_impurity(X[:, j], y, t)
            if impurity < lowest:
                best, lowest = (j, t), impurity
    return best


def best_split__start_too_low(X, y):
    """You return None when even the best split leaves a high impurity. With many classes it can
    come close to 1: what does your first split have to beat?
    """
    best, lowest = None, 0.7
    for j in range(X.shape[1]):
        for t in candidate_thresholds(X[:, j]):
            impurity = split_impurity(X[:, j], y, t)
            if impurity < lowest:
                best, lowest = (j, t), impurity
    return best


def best_split__impurity_as_threshold(X, y):
    """Your column is right, but your second result is the split's impurity. Which number does the
    docstring ask for?
    """
    best, lowest = None, np.inf
    for j in range(X.shape[1]):
        for t in candidate_thresholds(X[:, j]):
            impurity = split_impurity(X[:, j], y, t)
            if impurity < lowest:
                best, lowest = (j, impurity), impurity
    return best


def best_split__order_swapped(X, y):
    """Your two results are right, but the threshold comes first. Look at their order in the
    docstring.
    """
    best, lowest = None, np.inf
    for j in range(X.shape[1]):
        for t in candidate_thresholds(X[:, j]):
            impurity = split_impurity(X[:, j], y, t)
            if impurity < lowest:
                best, lowest = (t, j), impurity
    return best


def best_split__value_as_threshold(X, y):
    """Your threshold is the value just below the best gap. It splits these rows in the same way,
    but not new ones: which thresholds does the docstring ask you to try?
    """
    best, lowest = None, np.inf
    for j in range(X.shape[1]):
        for t in np.unique(X[:, j])[:-1]:
            impurity = split_impurity(X[:, j], y, t)
            if impurity < lowest:
                best, lowest = (j, t), impurity
    return best


def best_split__feature_as_float(X, y):
    """Your column number has the right value, but it is not an integer, so it cannot pick a column
    later. An array that holds a threshold turns everything in it into floats: does the number pass
    through one?
    """
    best, lowest = None, np.inf
    for j in range(X.shape[1]):
        for t in candidate_thresholds(X[:, j]):
            impurity = split_impurity(X[:, j], y, t)
            if impurity < lowest:
                best, lowest = np.array([j, t]), impurity
    return best


def grow_tree__depth_not_reduced(X, y, max_depth):
    """Your tree stops at a depth of 0, but with any other limit it grows as far as it can. How many
    questions may each side still ask, and is that what it is told?
    """
    if max_depth == 0 or len(set(y)) == 1:
        return commonest_label(y)
    split = best_split(X, y)
    if split is None:
        return commonest_label(y)
    j, t = split
    yes = X[:, j] <= t
    left = grow_tree(X[yes], y[yes], max_depth)
    right = grow_tree(X[~yes], y[~yes], max_depth)
    return {"feature": j, "threshold": t, "left": left, "right": right}


def grow_tree__pure_groups_split(X, y, max_depth):
    """Your tree goes on asking questions of a group whose labels are all the same. Which three
    cases does the docstring give for a leaf?
    """
    if max_depth == 0:
        return commonest_label(y)
    split = best_split(X, y)
    if split is None:
        return commonest_label(y)
    j, t = split
    yes = X[:, j] <= t
    left = grow_tree(X[yes], y[yes], max_depth - 1)
    right = grow_tree(X[~yes], y[~yes], max_depth - 1)
    return {"feature": j, "threshold": t, "left": left, "right": right}


def grow_tree__no_split_forgotten(X, y, max_depth):
    """Your trees are right until a group has different labels but rows that are all alike. What
    does `best_split` return then, and what should happen next?
    """
    if max_depth == 0 or len(set(y)) == 1:
        return commonest_label(y)
    j, t = best_split(X, y)
    yes = X[:, j] <= t
    left = grow_tree(X[yes], y[yes], max_depth - 1)
    right = grow_tree(X[~yes], y[~yes], max_depth - 1)
    return {"feature": j, "threshold": t, "left": left, "right": right}


def grow_tree__none_as_leaf(X, y, max_depth):
    """Where a group has different labels but rows that are all alike, your tree has None.
    `best_split` gives None there: what does the docstring want in the tree?
    """
    if max_depth == 0 or len(set(y)) == 1:
        return commonest_label(y)
    split = best_split(X, y)
    if split is None:
        return None
    j, t = split
    yes = X[:, j] <= t
    left = grow_tree(X[yes], y[yes], max_depth - 1)
    right = grow_tree(X[~yes], y[~yes], max_depth - 1)
    return {"feature": j, "threshold": t, "left": left, "right": right}


def grow_tree__one_too_deep(X, y, max_depth):
    """Your tree may ask one question more than `max_depth` allows. At which value of `max_depth`
    should it stop?
    """
    if max_depth < 0 or len(set(y)) == 1:
        return commonest_label(y)
    split = best_split(X, y)
    if split is None:
        return commonest_label(y)
    j, t = split
    yes = X[:, j] <= t
    left = grow_tree(X[yes], y[yes], max_depth - 1)
    right = grow_tree(X[~yes], y[~yes], max_depth - 1)
    return {"feature": j, "threshold": t, "left": left, "right": right}


def grow_tree__sides_swapped(X, y, max_depth):
    """Your tree has the right questions, but its sides are swapped. Which rows belong on the left
    side?
    """
    if max_depth == 0 or len(set(y)) == 1:
        return commonest_label(y)
    split = best_split(X, y)
    if split is None:
        return commonest_label(y)
    j, t = split
    yes = X[:, j] > t
    left = grow_tree(X[yes], y[yes], max_depth - 1)
    right = grow_tree(X[~yes], y[~yes], max_depth - 1)
    return {"feature": j, "threshold": t, "left": left, "right": right}


def grow_tree__first_label_as_leaf(X, y, max_depth):
    """A leaf of yours has the label of its first row, which is right only by luck when the group is
    mixed. Which label should a leaf have?
    """
    if max_depth == 0 or len(set(y)) == 1:
        return y[0]
    split = best_split(X, y)
    if split is None:
        return y[0]
    j, t = split
    yes = X[:, j] <= t
    left = grow_tree(X[yes], y[yes], max_depth - 1)
    right = grow_tree(X[~yes], y[~yes], max_depth - 1)
    return {"feature": j, "threshold": t, "left": left, "right": right}


def grow_tree__sides_not_grown(X, y, max_depth):
    """Your tree never asks more than one question, whatever the depth. Can each side become a tree
    of its own?
    """
    if max_depth == 0 or len(set(y)) == 1:
        return commonest_label(y)
    split = best_split(X, y)
    if split is None:
        return commonest_label(y)
    j, t = split
    yes = X[:, j] <= t
    left = commonest_label(y[yes])
    right = commonest_label(y[~yes])
    return {"feature": j, "threshold": t, "left": left, "right": right}


def grow_tree__all_rows_passed_on(X, y, max_depth):
    """Your tree repeats its first question on both sides, and every leaf has the label of the whole
    group. Does each side get only its own rows?
    """
    if max_depth == 0 or len(set(y)) == 1:
        return commonest_label(y)
    split = best_split(X, y)
    if split is None:
        return commonest_label(y)
    j, t = split
    left = grow_tree(X, y, max_depth - 1)
    right = grow_tree(X, y, max_depth - 1)
    return {"feature": j, "threshold": t, "left": left, "right": right}


def tree_predict__equal_goes_right(tree, X):
    """Your labels are right except for a value that equals a threshold. Which way does the
    docstring send it?
    """
    found = []
    for row in X:
        node = tree
        while isinstance(node, dict):
            yes = row[node["feature"]] < node["threshold"]
            node = node["left" if yes else "right"]
        found.append(node)
    return found


def tree_predict__not_back_to_the_top(tree, X):
    """Every row gets the label of the first row. Does each row start again from the top of the
    whole tree?
    """
    found = []
    for row in X:
        while isinstance(tree, dict):
            yes = row[tree["feature"]] <= tree["threshold"]
            tree = tree["left" if yes else "right"]
        found.append(tree)
    return found


def tree_predict__sides_swapped(tree, X):
    """Your labels are what going right for a small value gives. Which side is for values that are
    at most the threshold?
    """
    found = []
    for row in X:
        node = tree
        while isinstance(node, dict):
            yes = row[node["feature"]] > node["threshold"]
            node = node["left" if yes else "right"]
        found.append(node)
    return found


def tree_predict__numbers_only(tree, X):
    """Your labels are right when they are numbers, but strings raise an error. Can the container
    that collects your labels hold a string?
    """
    found = np.zeros(len(X))
    for i, row in enumerate(X):
        node = tree
        while isinstance(node, dict):
            yes = row[node["feature"]] <= node["threshold"]
            node = node["left" if yes else "right"]
        found[i] = node
    return found


def tree_predict__first_row_only(tree, X):
    """You return the label of the first row alone. Has every row been through the tree by the time
    you return?
    """
    found = []
    for row in X:
        node = tree
        while isinstance(node, dict):
            yes = row[node["feature"]] <= node["threshold"]
            node = node["left" if yes else "right"]
        found.append(node)
        return found


def tree_predict__one_question_only(tree, X):
    """A row that needs a second question gets a piece of the tree in place of a label. Do you keep
    going until you reach a leaf?
    """
    found = []
    for row in X:
        node = tree
        if isinstance(node, dict):
            yes = row[node["feature"]] <= node["threshold"]
            node = node["left" if yes else "right"]
        found.append(node)
    return found


def tree_predict__top_column_kept(tree, X):
    """Your labels are what using the top question's column at every step gives. Does the feature
    come from the node that the row has reached?
    """
    found = []
    for row in X:
        node = tree
        while isinstance(node, dict):
            yes = row[tree["feature"]] <= node["threshold"]
            node = node["left" if yes else "right"]
        found.append(node)
    return found


def tree_predict__column_number_compared(tree, X):
    """Every row gets the same label: the one that comes from comparing the column's number with the
    threshold. Where do you look up the row's value in that column?
    """
    found = []
    for _ in X:
        node = tree
        while isinstance(node, dict):
            yes = node["feature"] <= node["threshold"]
            node = node["left" if yes else "right"]
        found.append(node)
    return found


def tree_predict__leaf_must_be_a_number(tree, X):
    """Your labels are right when they are numbers, but a leaf that is a string is taken for a
    question. What is true of every question, and of no leaf?
    """
    found = []
    for row in X:
        node = tree
        while not isinstance(node, int | np.integer):
            yes = row[node["feature"]] <= node["threshold"]
            node = node["left" if yes else "right"]
        found.append(node)
    return found


def tree_predict__top_question_repeated(tree, X):
    """Your labels are what asking the top question again at every step gives. Do the feature and
    the threshold both come from the node that the row has reached?
    """
    found = []
    for row in X:
        node = tree
        while isinstance(node, dict):
            yes = row[tree["feature"]] <= tree["threshold"]
            node = node["left" if yes else "right"]
        found.append(node)
    return found


def tree_predict__strings_cut_short(tree, X):
    """Your labels are right when they are numbers, but strings are cut short. An array of strings
    has a fixed width: is yours made before the longest label is known?
    """
    found = []
    for row in X:
        node = tree
        while isinstance(node, dict):
            yes = row[node["feature"]] <= node["threshold"]
            node = node["left" if yes else "right"]
        found.append(node)
    return np.array(found, dtype=np.array(found[0]).dtype)


def tree_rules__threshold_not_formatted(tree, names):
    """Your rules have the right steps, but a threshold such as 6 appears as 6.0. How does the
    docstring ask you to write a threshold?
    """
    if not isinstance(tree, dict):
        return [f"level {tree}"]
    name, t = names[tree["feature"]], tree["threshold"]
    left = [f"{name} <= {t} -> {rule}" for rule in tree_rules(tree["left"], names)]
    right = [f"{name} > {t} -> {rule}" for rule in tree_rules(tree["right"], names)]
    return left + right


def tree_rules__leaf_not_in_a_list(tree, names):
    """For a leaf you return a string, and not a list of one string. A loop over a string takes one
    letter at a time: does every case return a list?
    """
    if not isinstance(tree, dict):
        return f"level {tree}"
    name, t = names[tree["feature"]], tree["threshold"]
    left = [f"{name} <= {t:g} -> {rule}" for rule in tree_rules(tree["left"], names)]
    right = [f"{name} > {t:g} -> {rule}" for rule in tree_rules(tree["right"], names)]
    return left + right


def tree_rules__same_sign_on_both_sides(tree, names):
    """Your rules say <= on the right side too. What is true of the rows that go right?"""
    if not isinstance(tree, dict):
        return [f"level {tree}"]
    name, t = names[tree["feature"]], tree["threshold"]
    left = [f"{name} <= {t:g} -> {rule}" for rule in tree_rules(tree["left"], names)]
    right = [f"{name} <= {t:g} -> {rule}" for rule in tree_rules(tree["right"], names)]
    return left + right


def tree_rules__threshold_rounded(tree, names):
    """Your rules have the right steps, but a threshold with three or more decimals is rounded. How
    does the docstring ask you to write a threshold?
    """
    if not isinstance(tree, dict):
        return [f"level {tree}"]
    name, t = names[tree["feature"]], round(tree["threshold"], 2)
    left = [f"{name} <= {t:g} -> {rule}" for rule in tree_rules(tree["left"], names)]
    right = [f"{name} > {t:g} -> {rule}" for rule in tree_rules(tree["right"], names)]
    return left + right


def tree_rules__names_of_our_columns(tree, names):
    """Your rules use the names of our patients' 13 columns, whichever names you are given. Where do
    you use `names`?
    """
    if not isinstance(tree, dict):
        return [f"level {tree}"]
    name, t = FEATURES[tree["feature"]], tree["threshold"]
    left = [f"{name} <= {t:g} -> {rule}" for rule in tree_rules(tree["left"], names)]
    right = [f"{name} > {t:g} -> {rule}" for rule in tree_rules(tree["right"], names)]
    return left + right


def tree_rules__lists_inside_rules(tree, names):
    """You return two rules, and each has a whole list written inside it. A side gives a list of
    rules: does each rule in it get the step in front?
    """
    if not isinstance(tree, dict):
        return [f"level {tree}"]
    name, t = names[tree["feature"]], tree["threshold"]
    left, right = tree_rules(tree["left"], names), tree_rules(tree["right"], names)
    return [f"{name} <= {t:g} -> {left}", f"{name} > {t:g} -> {right}"]


def tree_rules__column_numbers(tree, names):
    """Your rules show a column's number where its name should be. Where do you use `names`?"""
    if not isinstance(tree, dict):
        return [f"level {tree}"]
    name, t = tree["feature"], tree["threshold"]
    left = [f"{name} <= {t:g} -> {rule}" for rule in tree_rules(tree["left"], names)]
    right = [f"{name} > {t:g} -> {rule}" for rule in tree_rules(tree["right"], names)]
    return left + right


def tree_rules__first_rule_only(tree, names):
    """You return at most two rules, the first of each side. A side may have many: does each of them
    get the step in front?
    """
    if not isinstance(tree, dict):
        return [f"level {tree}"]
    name, t = names[tree["feature"]], tree["threshold"]
    left = [f"{name} <= {t:g} -> {rule}" for rule in tree_rules(tree["left"], names)]
    right = [f"{name} > {t:g} -> {rule}" for rule in tree_rules(tree["right"], names)]
    return left[:1] + right[:1]


def tree_rules__right_side_first(tree, names):
    """Your rules are right, but they come in the opposite order. Which side does the docstring put
    first?
    """
    if not isinstance(tree, dict):
        return [f"level {tree}"]
    name, t = names[tree["feature"]], tree["threshold"]
    left = [f"{name} <= {t:g} -> {rule}" for rule in tree_rules(tree["left"], names)]
    right = [f"{name} > {t:g} -> {rule}" for rule in tree_rules(tree["right"], names)]
    return right + left


def tree_rules__steps_left_behind(tree, names):
    """Your first rule is right, but later ones keep steps from paths that are already finished. If
    both sides share one list of steps, what is in it when the right side starts?
    """
    steps, rules = [], []

    def walk(node):
        if not isinstance(node, dict):
            rules.append(" -> ".join([*steps, f"level {node}"]))
            return
        for side, sign in ("left", "<="), ("right", ">"):
            steps.append(f"{names[node['feature']]} {sign} {node['threshold']:g}")
            walk(node[side])

    walk(tree)
    return rules


def tree_rules__never_smaller(tree, names):
    """A single leaf is right, but for any larger tree the calls never end. Is each call given a
    smaller tree than the call before it?
    """
    if not isinstance(tree, dict):
        return [f"level {tree}"]
    name, t = names[tree["feature"]], tree["threshold"]
    left = [f"{name} <= {t:g} -> {rule}" for rule in tree_rules(tree, names)]
    right = [f"{name} > {t:g} -> {rule}" for rule in tree_rules(tree, names)]
    return left + right
