"""Right answers that look nothing like the reference."""

import math

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import expit, log_expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler


def sigmoid__lists(z):
    return [math.exp(score) / (1 + math.exp(score)) for score in z.tolist()]


def sigmoid__tanh(z):
    return pd.Series((1 + np.tanh(z / 2)) / 2)


def logistic_loss__signed_scores(X, y, weights):
    return np.logaddexp(0, np.where(y == 1, -1, 1) * (X * weights).sum(axis=1)).mean()


def logistic_loss__scipy(X, y, weights):
    z = X.dot(weights)
    return -(log_expit(z[y == 1]).sum() + log_expit(-z[y == 0]).sum()) / len(X)


def loss_gradient__by_column(X, y, weights):
    errors = np.array(sigmoid(X @ weights)) - y
    return [float(np.mean(errors * column)) for column in X.T]


def loss_gradient__broadcast(X, y, weights):
    return pd.Series((X * (expit(X @ weights) - y)[:, None]).mean(axis=0))


def numerical_gradient__copies(f, point, h):
    slopes = []
    for j in range(len(point)):
        up, down = point.astype(float), point.astype(float)
        up[j] += h
        down[j] -= h
        slopes.append((f(up) - f(down)) / 2 / h)
    return slopes


def numerical_gradient__one_array_put_back(f, point, h):
    moved, slopes = np.array(point, dtype=float), {}
    for j, value in enumerate(point):
        moved[j] = value + h
        above = f(moved)
        moved[j] = value - h
        slopes[j] = (above - f(moved)) / (h + h)
        moved[j] = value
    return pd.Series(slopes)


class LogisticModel__lists:
    def __init__(self, rate, n_steps):
        self.rate, self.n_steps = rate, n_steps

    def fit(self, X, y):
        table = np.hstack([np.ones((len(X), 1)), X])
        path = [np.zeros(len(table[0]))]
        while len(path) <= self.n_steps:
            path.append(path[-1] - self.rate * np.array(loss_gradient(table, y, path[-1])))
        self.weights_ = path[-1].tolist()
        self.losses_ = tuple(logistic_loss(table, y, each) for each in path[1:])
        return self

    def predict_proba(self, X):
        return [[1 - p, p] for p in sigmoid(self.weights_[0] + X @ self.weights_[1:])]


class LogisticModel__intercept_apart:
    def __init__(self, rate, n_steps):
        self.rate, self.n_steps = rate, n_steps

    def fit(self, X, y):
        self.intercept, self.slopes, losses = 0, np.zeros(X.shape[1]), []
        for _ in range(self.n_steps):
            errors = expit(self.scores(X)) - y
            self.intercept -= self.rate * errors.mean()
            self.slopes -= self.rate * X.T.dot(errors) / len(X)
            losses.append(-log_expit((2 * y - 1) * self.scores(X)).mean())
        self.losses_ = pd.Series(losses)
        return self

    @property
    def weights_(self):
        return pd.Series([self.intercept, *self.slopes])

    def scores(self, X):
        return self.intercept + X @ self.slopes

    def predict_proba(self, X):
        return pd.DataFrame({"no": expit(-self.scores(X)), "yes": expit(self.scores(X))})


def cv_loss__own_loop(X, y, C, cv):
    losses = []
    for learn, held in cv.split(X, y):
        scaler = StandardScaler().fit(X[learn])
        model = LogisticRegression(C=C, solver="newton-cholesky", tol=1e-10)
        model.fit(scaler.transform(X[learn]), y[learn])
        losses.append(log_loss(y[held], model.predict_proba(scaler.transform(X[held]))))
    return sum(losses) / len(losses)


def cv_loss__cross_validate(X, y, C, cv):
    model = make_pipeline(StandardScaler(), LogisticRegression(C=C, max_iter=1000))
    return abs(np.mean(cross_validate(model, X, y, cv=cv, scoring="neg_log_loss")["test_score"]))


def search_penalty__make_pipeline(X, y, Cs, cv):
    model = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky", tol=1e-10))
    grid = {"logisticregression__C": list(Cs)}
    search = GridSearchCV(model, grid, scoring="neg_log_loss", cv=cv, return_train_score=True)
    search.fit(X, y)
    return search


def search_penalty__whole_models(X, y, Cs, cv):
    model = Pipeline([("z", StandardScaler()), ("last", LogisticRegression())])
    grid = [{"last": [LogisticRegression(C=C)]} for C in Cs]
    return GridSearchCV(model, grid, scoring="neg_log_loss", cv=cv).fit(X, y)


def draw_search__pyplot_with_guides(Cs, losses, title):
    plt.figure(figsize=(5, 3))
    plt.semilogx(Cs, losses, "s--", label="loss")
    plt.vlines(Cs[np.argmin(losses)], 0, min(losses))
    plt.axhline(min(losses), color="grey")
    plt.plot([Cs[0], Cs[-1]], [max(losses)] * 2, ":")
    plt.xlabel("C")
    plt.ylabel("loss")
    plt.suptitle(title)
    plt.legend()
    return plt.gca()


def draw_search__markers_at_logarithms(Cs, losses, title):
    ax = plt.figure().add_subplot()
    for C, loss in zip(Cs, losses, strict=True):
        ax.scatter(math.log10(C), loss)
    ax.set_xlabel("log10 of C")
    ax.set_ylabel("loss")
    ax.set_title(title, loc="left")
    return ax
