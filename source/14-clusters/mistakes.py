"""Wrong answers that students really write. Each docstring is what the student is told."""

import numpy as np


def assign_clusters__nearest_row_of_each_center(X, centers):
    """Your result has one number for each centre: that of its nearest row. One number for each row
    is wanted. Along which axis of your distances do the centres lie?
    """
    return np.linalg.norm(X[:, None] - centers, axis=2).argmin(axis=0)


def assign_clusters__distances_returned(X, centers):
    """Your result says how far each row is from its nearest centre. What would tell you which
    centre that is?
    """
    return np.linalg.norm(X[:, None] - centers, axis=2).min(axis=1)


def assign_clusters__summed_before_squaring(X, centers):
    """Your clusters are what you get when a gap in one column can cancel an opposite gap in
    another. Is each gap squared before the gaps are added up?
    """
    return ((X[:, None] - centers).sum(axis=2) ** 2).argmin(axis=1)


def assign_clusters__tie_to_the_last(X, centers):
    """A row that is equally far from two centres gets the higher number. What happens when a later
    centre is exactly as near as the best one so far?
    """
    clusters = []
    for row in X:
        least = np.inf
        for j, center in enumerate(centers):
            if np.linalg.norm(row - center) <= least:
                least, best = np.linalg.norm(row - center), j
        clusters.append(best)
    return np.array(clusters)


def assign_clusters__manhattan(X, centers):
    """Your clusters are those of the Manhattan distance. Compare your distance with the Euclidean
    one: what happens to each gap before the gaps are added up?
    """
    return np.abs(X[:, None] - centers).sum(axis=2).argmin(axis=1)


def assign_clusters__farthest(X, centers):
    """Each row gets the centre that is farthest from it. Which end of the distances do you pick?"""
    return np.linalg.norm(X[:, None] - centers, axis=2).argmax(axis=1)


def assign_clusters__centers_returned(X, centers):
    """Your result holds the nearest centre itself for each row. Only that centre's number is
    wanted: look at what reaches your return line.
    """
    return centers[np.linalg.norm(X[:, None] - centers, axis=2).argmin(axis=1)]


def move_centers__whole_numbers(X, clusters, centers):
    """When the old centres are integers, your means lose their fractions. An array of integers
    cannot hold 1.5: what is the type of the array that receives the means?
    """
    moved = centers.copy()
    for j in range(len(centers)):
        if np.any(clusters == j):
            moved[j] = X[clusters == j].mean(axis=0)
    return moved


def move_centers__empty_is_nan(X, clusters, centers):
    """The centre of an empty cluster becomes NaN, as the mean of no rows does. Where does the
    docstring want that centre to be?
    """
    return np.array([X[clusters == j].mean(axis=0) for j in range(len(centers))])


def move_centers__empty_at_zero(X, clusters, centers):
    """The centre of an empty cluster jumps to 0 in every column. Does its old place reach your
    result?
    """
    moved = np.zeros(centers.shape)
    for j in np.unique(clusters):
        moved[j] = X[clusters == j].mean(axis=0)
    return moved


def move_centers__mean_of_all_columns(X, clusters, centers):
    """Each moved centre has the same value in every column: the mean of all its cluster's numbers.
    Along which axis should the mean run?
    """
    moved = centers.astype(float)
    for j in np.unique(clusters):
        moved[j] = X[clusters == j].mean()
    return moved


def move_centers__empty_dropped(X, clusters, centers):
    """The centres of empty clusters are missing from your result, so the later centres change
    their numbers. Does every one of the k old centres give a row?
    """
    return np.array([X[clusters == j].mean(axis=0) for j in np.unique(clusters)])


def move_centers__old_centers_overwritten(X, clusters, centers):
    """Your means are right, but the call also changes the old centres, so the caller cannot see
    whether they moved. Do the means go into an array of their own?
    """
    moved = np.asarray(centers, dtype=float)
    for j in np.unique(clusters):
        moved[j] = X[clusters == j].mean(axis=0)
    return moved


def move_centers__divided_by_all_rows(X, clusters, centers):
    """Your centres are each cluster's sum divided by the number of all the rows. How many rows went
    into that sum?
    """
    moved = centers.astype(float)
    for j in np.unique(clusters):
        moved[j] = X[clusters == j].sum(axis=0) / len(X)
    return moved


def move_centers__last_empty_dropped(X, clusters, centers):
    """Your result ends at the highest cluster that has a row, so the empty ones after it are
    missing. Which argument tells you k, even when the last cluster is empty?
    """
    groups = [X[clusters == j] for j in range(max(clusters) + 1)]
    return np.array(
        [rows.mean(axis=0) if len(rows) else centers[j] for j, rows in enumerate(groups)]
    )


def move_centers__old_center_in_the_sum(X, clusters, centers):
    """Your centres are what you get when the old centre is added to the sum of its cluster's rows.
    What does each sum hold before the first row is added?
    """
    sums = centers.astype(float)
    np.add.at(sums, clusters, X)
    return sums / np.bincount(clusters, minlength=len(centers)).clip(1)[:, None]


def move_centers__zeros_look_empty(X, clusters, centers):
    """A centre stays in its old place although its cluster has a row: the first row, which is all
    zeros. Does your test for an empty cluster count the rows, or ask whether some number is not 0?
    """
    moved = centers.astype(float)
    for j in range(len(centers)):
        if X[clusters == j].any():
            moved[j] = X[clusters == j].mean(axis=0)
    return moved


def k_means__one_round(X, start, max_rounds):
    """Your centres are those after one round, however many are allowed. Does each round begin from
    the centres of the round before? And if you test for movement, are the old centres still there
    to compare with?
    """
    centers = start
    for _ in range(max_rounds):
        centers = move_centers(X, assign_clusters(X, centers), centers)
        previous = centers
        if np.array_equal(centers, previous):
            break
    return centers


def k_means__stops_when_one_center_rests(X, start, max_rounds):
    """Your result is what stopping gives as soon as some centre stands still, while others are
    moving. Is your test for stopping true only when all of them are unchanged?
    """
    centers = start
    for _ in range(max_rounds):
        moved = move_centers(X, assign_clusters(X, centers), centers)
        if np.any(moved == centers):
            return moved
        centers = moved
    return centers


def k_means__all_before_comparing(X, start, max_rounds):
    """Your run stops while centres are still moving, as it does when `.all()` is taken of each
    array before the two are compared. Does your test for stopping compare the numbers themselves?
    """
    centers = start
    for _ in range(max_rounds):
        moved = move_centers(X, assign_clusters(X, centers), centers)
        if np.all(moved) == np.all(centers):
            return moved
        centers = moved
    return centers


def k_means__moves_cancel(X, start, max_rounds):
    """Your run stops after a round whose moves add up to 0, although the centres did move. In your
    test for stopping, can a move up cancel a move down?
    """
    centers = start
    for _ in range(max_rounds):
        moved = move_centers(X, assign_clusters(X, centers), centers)
        if np.sum(moved - centers) == 0:
            return moved
        centers = moved
    return centers


def k_means__empty_goes_back_to_the_start(X, start, max_rounds):
    """A centre that loses all its rows jumps back to where it started. Which old centres does each
    round use for an empty cluster?
    """
    centers = start
    for _ in range(max_rounds):
        centers = move_centers(X, assign_clusters(X, centers), start)
    return centers


def k_means__no_limit(X, start, max_rounds):
    """Your centres go on until nothing moves, even when `max_rounds` allows fewer rounds. What
    counts the rounds, and does that count end the loop?
    """
    centers = start
    while True:
        moved = move_centers(X, assign_clusters(X, centers), centers)
        if np.array_equal(moved, centers):
            return moved
        centers = moved


def k_means__start_returned(X, start, max_rounds):
    """Your centres are still those of the start. Are the moved centres kept, and can the loop end
    before they are?
    """
    centers = start
    for _ in range(max_rounds):
        move_centers(X, assign_clusters(X, centers), centers)
    return centers


def k_means__one_round_short(X, start, max_rounds):
    """When the limit ends the run, your centres are one round behind. With `max_rounds` of 1, how
    many times do they move, and are the newest ones returned?
    """
    centers = start
    for _ in range(1, max_rounds):
        centers = move_centers(X, assign_clusters(X, centers), centers)
    return centers


def k_means__one_round_too_many(X, start, max_rounds):
    """When the limit ends the run, your centres are one round ahead. With `max_rounds` of 1, how
    many times do they move? Count any move outside the loop too.
    """
    centers = start
    for _ in range(max_rounds + 1):
        centers = move_centers(X, assign_clusters(X, centers), centers)
    return centers


def k_means__first_round_looks_finished(X, start, max_rounds):
    """Your centres do not move at all when every row starts in cluster 0. In the first round, what
    does your test for stopping compare the clusters with?
    """
    centers, previous = start, np.zeros(len(X))
    for _ in range(max_rounds):
        clusters = assign_clusters(X, centers)
        if np.array_equal(clusters, previous):
            break
        centers, previous = move_centers(X, clusters, centers), clusters
    return centers


def k_means__clusters_returned(X, start, max_rounds):
    """Your result has a cluster number for each row. What does the docstring ask you to return?"""
    centers = start
    for _ in range(max_rounds):
        centers = move_centers(X, assign_clusters(X, centers), centers)
    return assign_clusters(X, centers)


def k_means__clusters_returned_too(X, start, max_rounds):
    """You return the centres together with the rows' clusters. Which of the two does the docstring
    ask for?
    """
    centers = start
    for _ in range(max_rounds):
        clusters = assign_clusters(X, centers)
        centers = move_centers(X, clusters, centers)
    return centers, clusters


def k_means__whole_numbers(X, start, max_rounds):
    """When the start holds integers, your centres lose their fractions. What is the type of the
    array that receives the moved centres?
    """
    centers = start.copy()
    for _ in range(max_rounds):
        centers[:] = move_centers(X, assign_clusters(X, centers), centers)
    return centers


def starting_centers__with_repeats(X, k, rng):
    """Your draw can take the same row more than once. Once a row has been taken, what keeps it from
    being taken again?
    """
    return X[rng.integers(len(X), size=k)]


def starting_centers__row_numbers(X, k, rng):
    """Your result has one number for each centre, and not a whole row of `X`. If those are row
    numbers, what is left to do with them?
    """
    return rng.choice(len(X), k, replace=False)


def starting_centers__other_randomness(X, k, rng):
    """Two generators with the same seed give you different draws, so a run cannot be repeated. Does
    all your randomness come from the `rng` that is passed in?
    """
    return X[np.random.choice(len(X), k, replace=False)]


def starting_centers__always_the_same(X, k, rng):
    """Every seed gives you the same rows, so trying other seeds would find nothing new. Does the
    `rng` that is passed in choose among all the rows?
    """
    return X[np.random.default_rng(42).choice(len(X), k, replace=False)]


def starting_centers__not_rows(X, k, rng):
    """Your centres have the right shape, but they are not all rows of `X`. Does each centre take
    all its values from one and the same row?
    """
    return rng.uniform(X.min(axis=0), X.max(axis=0), (k, X.shape[1]))


def starting_centers__table_shuffled(X, k, rng):
    """Your draw is right, but the call changes `X`, so its rows no longer match the caller's other
    data. Does one of your steps work in place, as `shuffle` does?
    """
    rng.shuffle(X)
    return X[:k]


def project_rows__not_centred(X, directions):
    """Your positions are measured from 0, and not from the mean of the rows. Is it the centred
    table that meets the directions?
    """
    return X @ directions.T


def project_rows__directions_as_columns(X, directions):
    """Your positions are what reading the directions down the columns gives. Each direction is a
    row: write down the shapes on both sides of your product.
    """
    return (X - X.mean(axis=0)) @ directions


def project_rows__one_mean(X, directions):
    """Your positions are what taking one mean of the whole table away gives. Does each column lose
    its own mean?
    """
    return (X - X.mean()) @ directions.T


def project_rows__transposed(X, directions):
    """Your positions are right, but there is a row for each direction. Compare the shape of your
    result with the docstring's.
    """
    return directions @ (X - X.mean(axis=0)).T


def project_rows__row_means(X, directions):
    """Your positions are what taking each row's own mean away gives. Along which axis does the mean
    of a column run?
    """
    return (X - X.mean(axis=1, keepdims=True)) @ directions.T


def project_rows__standardized(X, directions):
    """Your positions are those of the standardized table. Which of the two steps of standardizing
    does the docstring ask for?
    """
    return (X - X.mean(axis=0)) / X.std(axis=0) @ directions.T


def explained_share__of_what_is_kept(X, directions):
    """Your shares add up to 1 even when the directions miss some of the variance. Does the bottom
    of the fraction come from all the columns of `X`?
    """
    variances = np.var(project_rows(X, directions), axis=0)
    return variances / variances.sum()


def explained_share__variance_of_all_numbers(X, directions):
    """Your shares are divided by one variance of all the table's numbers together. Does each column
    get its own variance before you add them up?
    """
    return np.var(project_rows(X, directions), axis=0) / np.var(X)


def explained_share__not_divided(X, directions):
    """Your result is the variance along each direction, and not yet a share. What is it a share
    of?
    """
    return np.var(project_rows(X, directions), axis=0)


def explained_share__standard_deviations(X, directions):
    """Your shares compare standard deviations. Look at which measure of spread the formula has,
    in the top and the bottom of its fraction.
    """
    return np.std(project_rows(X, directions), axis=0) / np.std(X, axis=0).sum()


def explained_share__two_kinds_of_variance(X, directions):
    """Your shares are too small by the factor (rows - 1) / rows. `np.cov` and pandas divide by one
    less than `np.var` does: are all the variances in your fraction of one kind?
    """
    return np.var(project_rows(X, directions), axis=0) / np.trace(np.cov(X.T))


def explained_share__one_number(X, directions):
    """Your result is a single number, the mean of the directions' shares. Does each direction get a
    variance of its own?
    """
    return np.var(project_rows(X, directions)) / np.var(X, axis=0).sum()


def explained_share__variance_of_row_sums(X, directions):
    """Your shares are divided by the variance of the rows' sums. In the bottom of the fraction,
    which comes first: taking variances, or adding up?
    """
    return np.var(project_rows(X, directions), axis=0) / np.var(X.sum(axis=1))


def explained_share__columns_weighted(X, directions):
    """Your shares are a weighted sum of the columns' own shares, which misses how the columns move
    together. Is the top of your fraction the variance of the positions?
    """
    return directions**2 @ np.var(X, axis=0) / np.var(X, axis=0).sum()


def explained_share__summed_before_squaring(X, directions):
    """Your shares are divided by the square of the sum of the columns' standard deviations. Is each
    one squared before they are added up?
    """
    return np.var(project_rows(X, directions), axis=0) / np.std(X, axis=0).sum() ** 2


def principal_components__least_variance_first(X, n):
    """Your directions start from the one with the least variance. Print the eigenvalues: in which
    order do they come?
    """
    variances, directions = np.linalg.eigh(np.cov(X.T))
    return directions.T[:n]


def principal_components__covariance_of_rows(X, n):
    """Your directions have a weight for each row of `X`, and not for each column. Print the shape
    of the matrix whose eigenvectors you find: does it compare rows, or columns?
    """
    variances, directions = np.linalg.eigh(np.cov(X))
    return directions.T[::-1][:n]


def principal_components__rows_of_the_eigenvectors(X, n):
    """Your result is what reversing the rows of the matrix of eigenvectors gives. Is an eigenvector
    a row of that matrix, or a column?
    """
    variances, directions = np.linalg.eigh(np.cov(X.T))
    return directions[np.argsort(-variances)[:n]]


def principal_components__one_in_each_column(X, n):
    """Your result has the right directions, but one in each column. Compare its shape with the
    docstring's.
    """
    variances, directions = np.linalg.eigh(np.cov(X.T))
    return directions[:, ::-1][:, :n]


def principal_components__sorted_but_not_turned(X, n):
    """The components stand in the right order, but down the columns of your result, where a small
    `n` cuts them short. Is each direction in a row before you keep `n` rows?
    """
    variances, directions = np.linalg.eigh(np.cov(X.T))
    return directions[:, ::-1][:n]


def principal_components__first_rows_of_the_eigenvectors(X, n):
    """Your result is the first rows of the matrix of eigenvectors, just as `eigh` gives it. Is an
    eigenvector a row of that matrix, or a column? And which one has the most variance?
    """
    variances, directions = np.linalg.eigh(np.cov(X.T))
    return directions[:n]


def principal_components__not_sorted(X, n):
    """Your directions are eigenvectors, but the one with the most variance does not always come
    first. `np.linalg.eig` promises no order: do the eigenvalues decide yours?
    """
    variances, directions = np.linalg.eig(np.cov(X.T))
    return directions.T[:n]


def principal_components__best_last(X, n):
    """You have the right `n` directions, but the one with the most variance comes last. In which
    order do the eigenvalues come, and which order does the docstring ask for?
    """
    variances, directions = np.linalg.eigh(np.cov(X.T))
    return directions[:, -n:].T


def principal_components__weights_reversed(X, n):
    """Your directions come in the right order, but the weights within each one run backwards. Does
    your reversal turn one axis, or both?
    """
    variances, directions = np.linalg.eigh(np.cov(X.T))
    return np.flip(directions.T)[:n]


def principal_components__pair_not_unpacked(X, n):
    """Your result holds the eigenvalues, which are variances and not directions. `eigh` returns a
    pair: which of its two parts do you need?
    """
    return np.linalg.eigh(np.cov(X.T))[:n]


def principal_components__not_centred(X, n):
    """Your directions are those of a table that is not centred, so the first one leans toward the
    mean. Are the column means taken away before you look for directions?
    """
    return np.linalg.svd(X, full_matrices=False)[2][:n]


def principal_components__standardized(X, n):
    """Your directions are those of the standardized table, which the correlation matrix gives too.
    Does each column keep its own spread?
    """
    variances, directions = np.linalg.eigh(np.corrcoef(X.T))
    return directions.T[::-1][:n]


def principal_components__all_of_them(X, n):
    """You return every component, however few are asked for. Where does `n` come in?"""
    variances, directions = np.linalg.eigh(np.cov(X.T))
    return directions.T[::-1]
