"""Wrong answers that students really write. Each docstring is what the student is told."""

import numpy as np


def rms_error__no_root(y_true, y_pred):
    """Your result is the mean squared error, so it is in squared units. Which step brings it back
    to beats a minute, and does that step reach your return line?
    """
    return np.mean((y_true - y_pred) ** 2)


def rms_error__mean_distance(y_true, y_pred):
    """Your result is the mean size of the errors, so large errors do not count extra. That is also
    what a root of each square gives. In which order does the formula take the mean and the root?
    """
    return np.mean(np.sqrt((y_true - y_pred) ** 2))


def rms_error__summed(y_true, y_pred):
    """Your result is the root of the total of the squares, so it grows with the number of rows.
    Where does the formula's 1/n come in?
    """
    return np.sqrt(np.sum((y_true - y_pred) ** 2))


def rms_error__divided_after_the_root(y_true, y_pred):
    """Your result is what dividing by n after the root gives. Look at what stands under the root
    sign in the formula.
    """
    return np.sqrt(np.sum((y_true - y_pred) ** 2)) / len(y_true)


def rms_error__errors_cancel(y_true, y_pred):
    """Your result is the size of the mean error, in which too high and too low cancel out. Is each
    error squared before the mean is taken?
    """
    return np.sqrt(np.mean(y_true - y_pred) ** 2)


def rms_error__spread_of_errors(y_true, y_pred):
    """Your result is the standard deviation of the errors, which would be 0 for a model that is
    always 10 too high. Do you measure each error from 0, or from the errors' mean?
    """
    return np.std(y_true - y_pred)


def rms_error__squared_before_subtracting(y_true, y_pred):
    """Your result is what subtracting the squares gives, which can even put a negative number under
    the root. In the formula, which comes first: the subtraction or the square?
    """
    return np.sqrt(np.mean(y_true**2 - y_pred**2))


def fit_least_squares__one_array(X, y):
    """Your numbers are right, but they come in one flat sequence. Two results are wanted: a number,
    and then an array of weights, even when there is only one weight.
    """
    A = with_ones(X)
    return np.linalg.solve(A.T @ A, A.T @ y)


def fit_least_squares__through_zero(X, y):
    """Your fit is the best one that passes through 0, with no intercept. Is the table in your
    equations the one that has the column of 1s?
    """
    return 0.0, np.linalg.solve(X.T @ X, X.T @ y)


def fit_least_squares__one_weight(X, y):
    """Your second result is a single number, the first column's weight. It should be an array with
    a weight for every column. Look at the difference between an index and a slice.
    """
    A = with_ones(X)
    v = np.linalg.solve(A.T @ A, A.T @ y)
    return v[0], v[1]


def fit_least_squares__intercept_among_the_weights(X, y):
    """Your weights have one entry too many: the first is the intercept again. Which part of the
    solution belongs to the columns of `X`?
    """
    A = with_ones(X)
    v = np.linalg.solve(A.T @ A, A.T @ y)
    return v[0], v


def fit_least_squares__swapped(X, y):
    """Your two results are right, but the weights come first. Look at their order in the
    docstring.
    """
    A = with_ones(X)
    v = np.linalg.solve(A.T @ A, A.T @ y)
    return v[1:], v[0]


def fit_least_squares__wrong_end(X, y):
    """You have the right numbers in the wrong places: your intercept is the last column's weight.
    At which end of your table is the column of 1s?
    """
    A = with_ones(X)
    v = np.linalg.solve(A.T @ A, A.T @ y)
    return v[-1], v[:-1]


def fit_least_squares__mean_as_intercept(X, y):
    """Your weights are right, but your intercept is the mean of `y`. That is the prediction where
    each column is at its mean. What is the prediction where each column is 0?
    """
    Z = X - X.mean(axis=0)
    return y.mean(), np.linalg.solve(Z.T @ Z, Z.T @ y)


def fit_least_squares__each_column_alone(X, y):
    """Your fit is right for one column. With several, each weight is what its column would get if
    it were alone. Are all the weights found together, from one set of equations?
    """
    Z = X - X.mean(axis=0)
    weights = Z.T @ y / (Z**2).sum(axis=0)
    return y.mean() - X.mean(axis=0) @ weights, weights


def fit_least_squares__intercept_added_afterwards(X, y):
    """Your weights are those of the best fit that passes through 0, and your intercept only moves
    that fit up or down. They must be found together. Which table is in your equations: `X`, or
    the one with the column of 1s?
    """
    weights = np.linalg.solve(X.T @ X, X.T @ y)
    return np.mean(y - X @ weights), weights


def fit_least_squares__divided_by_the_matrix(X, y):
    """Your results are what dividing one side of the equation by the other gives, entry by entry.
    That does not undo a matrix product. Which function in the text above solves such equations?
    """
    A = with_ones(X)
    v = (A.T @ y) / (A.T @ A)
    return v[0], v[1:]


def polynomial_features__starts_at_zero(x, degree):
    """Your powers start at 0, which gives a column of 1s, and they stop one short of the degree.
    Which are the first and the last power that you make?
    """
    return np.column_stack([x**power for power in range(degree)])


def polynomial_features__powers_in_rows(x, degree):
    """Your table has a row for each power. It needs a row for each value of `x`, and a column for
    each power. Look at how the powers are put together.
    """
    return np.array([x**power for power in range(1, degree + 1)])


def polynomial_features__last_power_missing(x, degree):
    """Your table stops one power short of the degree. Does the range of your powers include its
    end?
    """
    return x[:, None] ** np.arange(1, degree)


def polynomial_features__ones_kept(x, degree):
    """Your table has an extra column of 1s in front, which is the power 0. The fit adds that column
    itself. At which power should yours start?
    """
    return np.column_stack([x**power for power in range(degree + 1)])


def polynomial_features__highest_first(x, degree):
    """Your columns run from the highest power down. Look at their order in the docstring."""
    return np.vander(x, degree + 1)[:, :-1]


def polynomial_features__multiples(x, degree):
    """Your columns are x, 2x, 3x and so on, which are all straight lines. How does Python write a
    power?
    """
    return np.column_stack([x * power for power in range(1, degree + 1)])


def polynomial_features__squared_again(x, degree):
    """Your powers go 1, 2, 4, 8: each column is the square of the one before. What should a column
    be multiplied by, to give the next power?
    """
    columns = [x]
    while len(columns) < degree:
        columns.append(columns[-1] * columns[-1])
    return np.column_stack(columns)


def polynomial_features__first_column_empty(x, degree):
    """Your first column is all 0, each power stands one column too far right, and the highest is
    missing. Columns count from 0, but powers from 1. Which power belongs in column 0?
    """
    table = np.zeros((len(x), degree))
    for power in range(1, degree):
        table[:, power] = x**power
    return table


def polynomial_features__stops_at_the_cube(x, degree):
    """Your table is right up to degree 3, but it never has a higher power. Does the number of
    powers that you make depend on `degree`?
    """
    return np.column_stack([x, x**2, x**3][:degree])


def polynomial_features__always_three_powers(x, degree):
    """Your table holds x, x² and x³, whatever `degree` is given. How could a loop make as many
    columns as are asked for?
    """
    return np.column_stack([x, x**2, x**3])


def errors_by_size__training_error_on_all_rows(X, y, X_val, y_val, sizes):
    """Your validation errors are right, but your training errors are those on all of `X`, with rows
    that the model never saw. On which rows should that error be measured?
    """
    models = [fit_least_squares(X[:size], y[:size]) for size in sizes]
    training = [rms_error(y, linear_predictions(model, X)) for model in models]
    return training, [rms_error(y_val, linear_predictions(model, X_val)) for model in models]


def errors_by_size__validation_cut_too(X, y, X_val, y_val, sizes):
    """Your validation errors are those on only the first `size` validation rows. Is every model
    judged on the whole validation set?
    """
    training, validation = [], []
    for size in sizes:
        model = fit_least_squares(X[:size], y[:size])
        training.append(rms_error(y[:size], linear_predictions(model, X[:size])))
        validation.append(rms_error(y_val[:size], linear_predictions(model, X_val[:size])))
    return training, validation


def errors_by_size__fitted_on_all_rows(X, y, X_val, y_val, sizes):
    """Your errors are those of a model that learned from all of `X`, whatever the size. Which rows
    reach each fit?
    """
    model = fit_least_squares(X, y)
    training = [rms_error(y[:size], linear_predictions(model, X[:size])) for size in sizes]
    return training, [rms_error(y_val, linear_predictions(model, X_val))] * len(sizes)


def errors_by_size__first_size_only(X, y, X_val, y_val, sizes):
    """You return the errors of the first size only. Does your function go through all the sizes
    before it returns? Look at the indentation.
    """
    training, validation = [], []
    for size in sizes:
        model = fit_least_squares(X[:size], y[:size])
        training.append(rms_error(y[:size], linear_predictions(model, X[:size])))
        validation.append(rms_error(y_val, linear_predictions(model, X_val)))
        return training, validation


def errors_by_size__fitted_on_validation(X, y, X_val, y_val, sizes):
    """Your validation errors are those of a model that learned from the validation set itself. Do
    both errors of a size come from the same model?
    """
    training, validation = [], []
    for size in sizes:
        model = fit_least_squares(X[:size], y[:size])
        training.append(rms_error(y[:size], linear_predictions(model, X[:size])))
        model = fit_least_squares(X_val, y_val)
        validation.append(rms_error(y_val, linear_predictions(model, X_val)))
    return training, validation


def errors_by_size__a_pair_for_each_size(X, y, X_val, y_val, sizes):
    """Your errors are right, but they come as one pair for each size. Two results are wanted: all
    the training errors, and then all the validation errors.
    """
    pairs = []
    for size in sizes:
        model = fit_least_squares(X[:size], y[:size])
        own = rms_error(y[:size], linear_predictions(model, X[:size]))
        pairs.append((own, rms_error(y_val, linear_predictions(model, X_val))))
    return pairs


def errors_by_size__swapped(X, y, X_val, y_val, sizes):
    """Your errors are right, but the validation errors come first. Look at their order in the
    docstring.
    """
    training, validation = [], []
    for size in sizes:
        model = fit_least_squares(X[:size], y[:size])
        training.append(rms_error(y[:size], linear_predictions(model, X[:size])))
        validation.append(rms_error(y_val, linear_predictions(model, X_val)))
    return validation, training


def errors_by_size__rows_cut_for_good(X, y, X_val, y_val, sizes):
    """After a small size, a larger one gets the same errors again, as if the other rows were gone.
    Do `X` and `y` still hold all their rows when the next size has its turn?
    """
    training, validation = [], []
    for size in sizes:
        X, y = X[:size], y[:size]
        model = fit_least_squares(X, y)
        training.append(rms_error(y, linear_predictions(model, X)))
        validation.append(rms_error(y_val, linear_predictions(model, X_val)))
    return training, validation


def refit_predictions__always_least_squares(fit, X, y, draws, X_new):
    """Your predictions are those of least squares, whatever `fit` is given. Which function makes
    your models?
    """
    return [linear_predictions(fit_least_squares(X[rows], y[rows]), X_new) for rows in draws]


def refit_predictions__own_rows_predicted(fit, X, y, draws, X_new):
    """Each of your models predicts the rows that it learned from. To compare the models, they must
    all predict the same rows. Which argument holds those?
    """
    return [linear_predictions(fit(X[rows], y[rows]), X[rows]) for rows in draws]


def refit_predictions__fitted_on_all_rows(fit, X, y, draws, X_new):
    """Every row of your result is the same: it comes from a model that learned from all of `X`. Do
    a draw's row numbers choose what reaches `fit`?
    """
    return [linear_predictions(fit(X, y), X_new) for _ in draws]


def refit_predictions__draws_in_columns(fit, X, y, draws, X_new):
    """Your table has a column for each draw. The docstring asks for a row for each draw: look at
    how the predictions are put together.
    """
    return np.column_stack([linear_predictions(fit(X[rows], y[rows]), X_new) for rows in draws])


def refit_predictions__first_draw_only(fit, X, y, draws, X_new):
    """You return the predictions of the first draw only. Does your function go through all the
    draws before it returns? Look at the indentation.
    """
    curves = []
    for rows in draws:
        curves.append(linear_predictions(fit(X[rows], y[rows]), X_new))
        return np.array(curves)


def refit_predictions__intercept_left_out(fit, X, y, draws, X_new):
    """Each row of your result is off by its model's intercept. Do both parts of what `fit` returns
    reach the predictions?
    """
    return [X_new @ fit(X[rows], y[rows])[1] for rows in draws]


def refit_predictions__repeats_dropped(fit, X, y, draws, X_new):
    """Your predictions are what you get when a row that was drawn twice counts once. Does your way
    of picking the rows keep the repeats?
    """
    masks = [np.isin(np.arange(len(X)), rows) for rows in draws]
    return [linear_predictions(fit(X[mask], y[mask]), X_new) for mask in masks]


def refit_predictions__first_column_only(fit, X, y, draws, X_new):
    """Your predictions use only the first column and its weight. A model has a weight for every
    column. Which function of the setup cell uses them all?
    """
    models = [fit(X[rows], y[rows]) for rows in draws]
    return [intercept + weights[0] * X_new[:, 0] for intercept, weights in models]


def refit_predictions__columns_not_added_up(fit, X, y, draws, X_new):
    """You have a value for each column of each new row, as multiplying entry by entry gives. A
    prediction adds the weighted columns up. Which function of the setup cell does that?
    """
    models = [fit(X[rows], y[rows]) for rows in draws]
    return np.array([intercept + weights * X_new for intercept, weights in models])


def bias_and_variance__variance_around_the_truth(predictions, truth):
    """Your bias is right, but your variance is the mean squared distance from the truth, which
    counts the bias again. From what should each prediction's distance be measured?
    """
    return predictions.mean(axis=0) - truth, np.mean((predictions - truth) ** 2, axis=0)


def bias_and_variance__sign_reversed(predictions, truth):
    """Your bias has the wrong sign: it is positive where the clinics predict too little. Look at
    which way round you subtract.
    """
    return truth - predictions.mean(axis=0), predictions.var(axis=0)


def bias_and_variance__bias_squared(predictions, truth):
    """Your first result is the square of the bias, so it no longer says whether the clinics are too
    high or too low. What does the docstring say about its sign?
    """
    return (predictions.mean(axis=0) - truth) ** 2, predictions.var(axis=0)


def bias_and_variance__standard_deviation(predictions, truth):
    """Your second result is the standard deviation, the square root of what is wanted. Does the
    definition of the variance have a root in it?
    """
    return predictions.mean(axis=0) - truth, predictions.std(axis=0)


def bias_and_variance__variance_across_ages(predictions, truth):
    """You have one variance for each clinic, which says how its curve changes with age. One for
    each age is wanted. Along which axis do the clinics lie?
    """
    return predictions.mean(axis=0) - truth, predictions.var(axis=1)


def bias_and_variance__one_variance(predictions, truth):
    """Your variance is a single number, that of the whole table. Each age needs its own: is it
    worked out over the clinics only?
    """
    return predictions.mean(axis=0) - truth, predictions.var()


def bias_and_variance__one_clinic_fewer(predictions, truth):
    """Your variance is too large: it is what dividing by one less than the number of clinics gives.
    pandas does that unless told otherwise. What does the docstring divide by?
    """
    squares = (predictions - predictions.mean(axis=0)) ** 2
    return predictions.mean(axis=0) - truth, squares.sum(axis=0) / (len(predictions) - 1)


def bias_and_variance__sign_lost(predictions, truth):
    """Your bias has the right size, but it is never negative. What does the docstring say about its
    sign?
    """
    return np.abs(predictions.mean(axis=0) - truth), predictions.var(axis=0)


def bias_and_variance__a_bias_for_each_clinic(predictions, truth):
    """Your first result holds every clinic's own error. The bias is the part that they share: one
    number for each age. Where is the mean over the clinics taken?
    """
    return predictions - truth, predictions.var(axis=0)


def bias_and_variance__variance_around_the_bias(predictions, truth):
    """Your bias is right, but your variance is the mean squared distance from the bias, which is an
    error and not a pulse. From what should each prediction's distance be measured?
    """
    bias = predictions.mean(axis=0) - truth
    return bias, np.mean((predictions - bias) ** 2, axis=0)


def bias_and_variance__whole_table(predictions, truth):
    """Your results come from the mean and the variance of the whole table, with all ages mixed.
    Each age needs its own. Along which axis do the clinics lie?
    """
    return predictions.mean() - truth, predictions.var()


def bias_and_variance__both_across_ages(predictions, truth):
    """Your means run over the ages, which gives one for each clinic. One for each age is wanted,
    to compare with the truth. Along which axis do the clinics lie?
    """
    return predictions.mean(axis=1) - truth, predictions.var(axis=1)


def fit_ridge__intercept_penalised(X, y, alpha):
    """Your fit is what you get when the intercept is penalised too, and pulled toward 0. Which
    entry of the solution is the intercept, and what does your penalty hold for it?
    """
    A = with_ones(X)
    v = np.linalg.solve(A.T @ A + alpha * np.eye(A.shape[1]), A.T @ y)
    return v[0], v[1:]


def fit_ridge__alpha_everywhere(X, y, alpha):
    """Your fit is what adding alpha to every entry of the square table gives, as adding a plain
    number to a table does. Which entries of P should not be 0?
    """
    A = with_ones(X)
    v = np.linalg.lstsq(A.T @ A + alpha, A.T @ y, rcond=None)[0]
    return v[0], v[1:]


def fit_ridge__penalty_as_a_row(X, y, alpha):
    """Your fit is what adding the diagonal's values to every row of the square table gives. NumPy
    does that with a 1-D array. What shape does your penalty have?
    """
    A = with_ones(X)
    v = np.linalg.lstsq(A.T @ A + np.array([0] + [alpha] * X.shape[1]), A.T @ y, rcond=None)[0]
    return v[0], v[1:]


def fit_ridge__penalty_one_size_too_small(X, y, alpha):
    """Your fit acts as if P had a row and a column only for each column of `X`. With one column,
    NumPy adds that single alpha everywhere, and with two the shapes clash. How many entries does
    `v` have?
    """
    A = with_ones(X)
    v = np.linalg.solve(A.T @ A + alpha * np.eye(X.shape[1]), A.T @ y)
    return v[0], v[1:]


def fit_ridge__alpha_off_the_diagonal(X, y, alpha):
    """Your fit is right for one column. With more, it is what you get when alpha fills the weights'
    whole corner of P. Print your P for two columns: which entries should be 0?
    """
    A = with_ones(X)
    P = np.zeros((A.shape[1], A.shape[1]))
    P[1:, 1:] = alpha
    v = np.linalg.lstsq(A.T @ A + P, A.T @ y, rcond=None)[0]
    return v[0], v[1:]


def fit_ridge__alpha_left_out(X, y, alpha):
    """Your fit is that of alpha = 1, whatever `alpha` is given. Does `alpha` reach the penalty that
    you add?
    """
    A = with_ones(X)
    v = np.linalg.solve(A.T @ A + np.diag([0] + [1] * X.shape[1]), A.T @ y)
    return v[0], v[1:]


def fit_ridge__no_penalty(X, y, alpha):
    """Your fit is plain least squares, whatever `alpha` is given. Does the penalty reach the
    equations that you solve, and is anything in it above 0?
    """
    v = np.linalg.lstsq(with_ones(X), y, rcond=None)[0]
    return v[0], v[1:]


def fit_ridge__mean_as_intercept(X, y, alpha):
    """Your weights are right, but your intercept is the mean of `y`. That is the prediction where
    each column is at its mean. What is the prediction where each column is 0?
    """
    Z = X - X.mean(axis=0)
    return y.mean(), np.linalg.solve(Z.T @ Z + alpha * np.eye(X.shape[1]), Z.T @ y)


def fit_ridge__mean_of_the_squares(X, y, alpha):
    """Your penalty is too strong: it acts as alpha times the number of rows. The formula adds the
    penalty to the sum of the squared errors. Do your equations hold a sum, or a mean?
    """
    A, P = with_ones(X), np.diag([0] + [alpha] * X.shape[1])
    v = np.linalg.solve(A.T @ A / len(A) + P, A.T @ y / len(A))
    return v[0], v[1:]


def fit_ridge__alpha_squared(X, y, alpha):
    """Your fit is the one for the square of alpha. In the formula, the weights are squared and
    alpha is not. Where could it be multiplied by itself in your code?
    """
    A, P = with_ones(X), np.diag([0] + [alpha] * X.shape[1])
    v = np.linalg.solve(A.T @ A + alpha * P, A.T @ y)
    return v[0], v[1:]


def fit_ridge__alpha_cut_to_a_whole_number(X, y, alpha):
    """Your fit is right for a whole alpha, but any other acts as if it were rounded down. An array
    of integers cuts off whatever is stored in it. What kind of numbers does your penalty hold?
    """
    A, P = with_ones(X), np.diag([0] * (X.shape[1] + 1))
    for j in range(1, len(P)):
        P[j, j] = alpha
    v = np.linalg.solve(A.T @ A + P, A.T @ y)
    return v[0], v[1:]
