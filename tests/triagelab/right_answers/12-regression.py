"""Right answers that look nothing like the reference."""

import math

import numpy as np
import pandas as pd
from scipy import linalg


def rms_error__distance(y_true, y_pred):
    return math.dist(y_true.tolist(), y_pred.tolist()) / math.sqrt(len(y_true))


def rms_error__norm(y_true, y_pred):
    return np.linalg.norm(y_pred - y_true) / len(y_pred) ** 0.5


def rms_error__series(y_true, y_pred):
    return pd.Series(y_true).sub(y_pred).pow(2).mean() ** 0.5


def fit_least_squares__inverse(X, y):
    A = with_ones(X)
    intercept, *weights = (np.linalg.inv(A.T @ A) @ A.T @ y).tolist()
    return [intercept, weights]


def fit_least_squares__pseudo_inverse_of_the_square(X, y):
    A = np.c_[X, np.ones(len(y))]
    v = np.linalg.pinv(A.T @ A) @ (A.T @ y)
    return v[-1], v[:-1]


def fit_least_squares__pseudo_inverse(X, y):
    v = np.linalg.pinv(with_ones(X)) @ y
    return v[0], tuple(v[1:])


def fit_least_squares__lstsq(X, y):
    v = np.linalg.lstsq(with_ones(X), y, rcond=None)[0]
    return float(v[0]), v[1:]


def fit_least_squares__qr(X, y):
    Q, R = np.linalg.qr(with_ones(X))
    v = linalg.solve_triangular(R, Q.T @ y)
    return v[0], v[1:]


def fit_least_squares__centred_svd(X, y):
    centre = X.mean(axis=0)
    U, s, Vt = np.linalg.svd(X - centre, full_matrices=False)
    weights = Vt.T @ (U.T @ (y - y.mean()) / s)
    return y.mean() - centre @ weights, weights


def fit_least_squares__covariances(X, y):
    table = np.cov(X, y, rowvar=False)
    weights = linalg.solve(table[:-1, :-1], table[:-1, -1], assume_a="pos")
    return np.mean(y - X @ weights), pd.Series(weights, range(1, len(weights) + 1))


def polynomial_features__lists(x, degree):
    return [[value ** (k + 1) for k in range(degree)] for value in x.tolist()]


def polynomial_features__running_product(x, degree):
    return pd.DataFrame(np.tile(x, (degree, 1)).T.cumprod(axis=1))


def polynomial_features__vandermonde(x, degree):
    return np.vander(x, degree + 1, increasing=True)[:, 1:]


def errors_by_size__one_table(X, y, X_val, y_val, sizes):
    table = np.empty((2, len(sizes)))
    for j, size in enumerate(sizes):
        b, w = fit_least_squares(X[:size], y[:size])
        table[0, j] = np.std(y[:size] - X[:size] @ np.array(w))
        table[1, j] = rms_error(y_val, b + X_val @ np.array(w))
    return table


def errors_by_size__zipped_series(X, y, X_val, y_val, sizes):
    def both(size):
        first = np.arange(len(y)) < size
        v = np.linalg.lstsq(with_ones(X[first]), y[first], rcond=None)[0]
        parts = [(X[first], y[first]), (X_val, y_val)]
        return [rms_error(real, with_ones(rows) @ v) for rows, real in parts]

    return [pd.Series(errors, sizes) for errors in zip(*map(both, sizes), strict=True)]


def errors_by_size__tuples(X, y, X_val, y_val, sizes):
    models = {size: fit_least_squares(X[:size], y[:size]) for size in sorted(sizes)}
    return (
        tuple(rms_error(linear_predictions(models[n], X)[:n], y[:n]) for n in sizes),
        tuple(rms_error(linear_predictions(models[n], X_val), y_val) for n in sizes),
    )


def refit_predictions__lists(fit, X, y, draws, X_new):
    curves = []
    for draw in draws.tolist():
        rows = sorted(draw)
        curves.append(linear_predictions(fit(X[rows], y[rows]), X_new).tolist())
    return curves


def refit_predictions__one_product(fit, X, y, draws, X_new):
    solutions = np.array([[b, *w] for b, w in map(fit, X[draws], y[draws])])
    return pd.DataFrame(solutions @ with_ones(X_new).T)


def refit_predictions__filled_table(fit, X, y, draws, X_new):
    table = np.zeros((len(draws), len(X_new)))
    for i in range(len(draws)):
        b, w = fit(X.take(draws[i], axis=0), y.take(draws[i]))
        table[i] = X_new.dot(w) + b
    return table


def bias_and_variance__by_column(predictions, truth):
    bias, variance = [], []
    for column, real in zip(predictions.T.tolist(), truth, strict=True):
        centre = sum(column) / len(column)
        bias.append(centre - real)
        variance.append(sum((value - centre) ** 2 for value in column) / len(column))
    return bias, variance


def bias_and_variance__series(predictions, truth):
    errors = pd.DataFrame(predictions - truth)
    return [errors.mean(), errors.var(ddof=0)]


def bias_and_variance__moments(predictions, truth):
    centre = np.average(predictions, axis=0)
    return np.stack([centre - truth, np.average(predictions**2, axis=0) - centre**2])


def fit_ridge__centred_inverse(X, y, alpha):
    Z = X - X.mean(axis=0)
    weights = np.linalg.inv(Z.T @ Z + alpha * np.identity(Z.shape[1])) @ Z.T @ (y - y.mean())
    return [float(np.mean(y - X @ weights)), weights.tolist()]


def fit_ridge__pseudo_inverse_with_ones_last(X, y, alpha):
    A = np.c_[X, np.ones(len(y))]
    v = np.linalg.pinv(A.T @ A + np.diag([alpha] * X.shape[1] + [0])) @ A.T @ y
    return v[-1], tuple(v[:-1])


def fit_ridge__lstsq_with_extra_rows(X, y, alpha):
    extra = math.sqrt(alpha) * np.eye(X.shape[1] + 1)[1:]
    v = linalg.lstsq(np.vstack([with_ones(X), extra]), np.r_[y, np.zeros(len(extra))])[0]
    return v[0], v[1:]


def fit_ridge__qr_with_extra_rows(X, y, alpha):
    Q, R = np.linalg.qr(np.vstack([with_ones(X), alpha**0.5 * np.eye(X.shape[1] + 1)[1:]]))
    v = np.linalg.solve(R, Q[: len(y)].T @ y)
    return v[0], v[1:]


def fit_ridge__centred_svd(X, y, alpha):
    centre = X.mean(axis=0)
    U, s, Vt = np.linalg.svd(X - centre, full_matrices=False)
    weights = Vt.T @ (s / (s**2 + alpha) * (U.T @ (y - y.mean())))
    return y.mean() - centre @ weights, pd.Series(weights, range(1, len(weights) + 1))


def fit_ridge__least_squares_of_mirrored_rows(X, y, alpha):
    steps = math.sqrt(alpha / 2) * np.eye(X.shape[1])
    rows = np.vstack([X, X.mean(axis=0) + steps, X.mean(axis=0) - steps])
    return fit_least_squares(rows, np.r_[y, np.full(2 * len(steps), y.mean())])
