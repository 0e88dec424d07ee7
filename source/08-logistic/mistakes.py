"""Wrong answers that students really write. Each docstring is what the student is told."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler


def sigmoid__sign_lost(z):
    """Your probability falls as the score rises: it is the chance of not being urgent. Compare what
    stands above the line, and the sign in the exponent, with the formula.
    """
    return 1 / (1 + np.exp(z))


def sigmoid__brackets_lost(z):
    """Your result is 1 + e^(-z), which is never below 1. All of that sum belongs below the line:
    look at your brackets.
    """
    return 1 / 1 + np.exp(-z)


def sigmoid__shared_out(z):
    """Your probabilities sum to 1 over the rows, as if the patients were classes. Each patient's
    probability depends on their own score alone.
    """
    return np.exp(z) / np.exp(z).sum()


def sigmoid__whole_numbers_kept(z):
    """Scores that are integers give you probabilities cut to 0 or 1. An array that is made like `z`
    holds only integers when `z` does.
    """
    result = np.zeros_like(z)
    result[:] = 1 / (1 + np.exp(-z))
    return result


def logistic_loss__summed(X, y, weights):
    """Your result is the total over the rows. The loss is for one row on average: do you return a
    mean over the rows?
    """
    z = X @ weights
    return np.sum(np.log1p(np.exp(z)) - y * z)


def logistic_loss__by_probabilities(X, y, weights):
    """Your loss is right for ordinary scores, but not finite for a very sure one. That happens when
    a probability is rounded to 1. Does your loss come straight from the scores, with no probability
    on the way?
    """
    p = 1 / (1 + np.exp(-X @ weights))
    return -np.mean(np.log(p) * y + np.log(1 - p) * (1 - y))


def logistic_loss__clipped(X, y, weights):
    """A model that is very sure and wrong costs you too little, as it does when probabilities are
    kept away from 0 and 1. The formula for scores needs no margin.
    """
    p = np.clip(1 / (1 + np.exp(-X @ weights)), 1e-15, 1 - 1e-15)
    return -np.mean(np.log(p) * y + np.log(1 - p) * (1 - y))


def logistic_loss__exponent_negated(X, y, weights):
    """Your result is what e^(-z) inside the logarithm gives. The sigmoid has that minus sign, but
    this formula does not.
    """
    z = X @ weights
    return np.mean(np.log1p(np.exp(-z)) - y * z)


def logistic_loss__probabilities_as_scores(X, y, weights):
    """Your result is what the formula gives for probabilities in place of scores. Here z is the
    weighted sum itself, before any sigmoid.
    """
    z = 1 / (1 + np.exp(-X @ weights))
    return np.mean(np.log1p(np.exp(z)) - y * z)


def logistic_loss__outcome_added(X, y, weights):
    """In your loss a high score costs an urgent patient more, when it should cost them less. Look
    at the sign before y × z.
    """
    z = X @ weights
    return np.mean(np.log1p(np.exp(z)) + y * z)


def loss_gradient__summed(X, y, weights):
    """Your slopes are totals over the rows. The loss is a mean, so its slopes are means too: is it
    the means that you return?
    """
    p = 1 / (1 + np.exp(-X @ weights))
    return X.T @ (p - y)


def loss_gradient__downhill(X, y, weights):
    """Every slope has the wrong sign, so yours point downhill. Look at which way round the error is
    taken.
    """
    p = 1 / (1 + np.exp(-X @ weights))
    return X.T @ (y - p) / len(X)


def loss_gradient__scores_as_probabilities(X, y, weights):
    """Your slopes are what score minus outcome gives. An error compares the outcome with a
    probability: is that what reaches your subtraction?
    """
    return X.T @ (X @ weights - y) / len(X)


def loss_gradient__divided_by_columns(X, y, weights):
    """Your slopes are totals divided by the number of columns. The mean is over the rows."""
    p = 1 / (1 + np.exp(-X @ weights))
    return X.T @ (p - y) / len(weights)


def loss_gradient__one_number(X, y, weights):
    """You return one number, the mean of all the slopes. Each weight needs its own: is every mean
    that you take over the rows only?
    """
    p = 1 / (1 + np.exp(-X @ weights))
    return np.mean(X.T * (p - y))


def loss_gradient__rounded_to_decisions(X, y, weights):
    """Your slopes are what errors of only -1, 0 and 1 give. Does each probability reach its error
    as it is, or does some step round it or turn it into a decision?
    """
    p = 1 / (1 + np.exp(-X @ weights))
    return X.T @ ((p >= 0.5) - y) / len(X)


def numerical_gradient__divided_by_h(f, point, h):
    """Your slopes are twice too large. How far apart are the two points at which you call `f`, and
    is that what you divide by?
    """
    steps = h * np.eye(len(point))
    return [(f(point + step) - f(point - step)) / h for step in steps]


def numerical_gradient__brackets_lost(f, point, h):
    """Your slopes are what dividing by 2 and then multiplying by h gives. All of 2h belongs below
    the line.
    """
    steps = h * np.eye(len(point))
    return [(f(point + step) - f(point - step)) / 2 * h for step in steps]


def numerical_gradient__one_sided(f, point, h):
    """Your slopes are what comparing a nudge up with the point itself gives. The formula nudges
    both ways, which is far more exact: at which two points do you really call `f`?
    """
    steps = h * np.eye(len(point))
    return [(f(point + step) - f(point)) / h for step in steps]


def numerical_gradient__all_at_once(f, point, h):
    """You return one number, the slope when all the entries are nudged together. Does each entry
    get a nudge of its own, and a slope of its own in your result?
    """
    return (f(point + h) - f(point - h)) / (2 * h)


def numerical_gradient__whole_numbers_kept(f, point, h):
    """Your slopes are right for floats, but not for a point of integers. A copy of such an array
    holds only integers too, so a small nudge is cut off.
    """
    slopes = []
    for j in range(len(point)):
        up, down = point.copy(), point.copy()
        up[j] += h
        down[j] -= h
        slopes.append((f(up) - f(down)) / (2 * h))
    return slopes


def numerical_gradient__nudges_pile_up(f, point, h):
    """Your first slope is right, but the later ones are what you get when earlier nudges stay in
    place. For each entry, do the two points differ from the original in that entry alone?
    """
    steps = h * np.tri(len(point))
    return [(f(point + step) - f(point - step)) / (2 * h) for step in steps]


class LogisticModel__uphill:
    """Your steps go uphill, so the loss grows. The gradient points to where the loss rises: check
    its sign, and the sign of your step.
    """

    def __init__(self, rate, n_steps):
        self.rate, self.n_steps = rate, n_steps

    def fit(self, X, y):
        X = with_ones(X)
        self.weights_, self.losses_ = np.zeros(X.shape[1]), []
        for _ in range(self.n_steps):
            self.weights_ += self.rate * loss_gradient(X, y, self.weights_)
            self.losses_.append(logistic_loss(X, y, self.weights_))
        return self

    def predict_proba(self, X):
        p = sigmoid(with_ones(X) @ self.weights_)
        return np.column_stack([1 - p, p])


class LogisticModel__nothing_returned:
    """Your `fit` learns the right weights, but returns nothing. `LogisticModel(...).fit(X, y)`
    should give the model itself.
    """

    def __init__(self, rate, n_steps):
        self.rate, self.n_steps = rate, n_steps

    def fit(self, X, y):
        X = with_ones(X)
        self.weights_, self.losses_ = np.zeros(X.shape[1]), []
        for _ in range(self.n_steps):
            self.weights_ -= self.rate * loss_gradient(X, y, self.weights_)
            self.losses_.append(logistic_loss(X, y, self.weights_))

    def predict_proba(self, X):
        p = sigmoid(with_ones(X) @ self.weights_)
        return np.column_stack([1 - p, p])


class LogisticModel__loss_before_the_step:
    """Your weights are right, but your losses are one step behind: the first is that of weights of
    0. Is each loss worked out from the weights after its step?
    """

    def __init__(self, rate, n_steps):
        self.rate, self.n_steps = rate, n_steps

    def fit(self, X, y):
        X = with_ones(X)
        self.weights_, self.losses_ = np.zeros(X.shape[1]), []
        for _ in range(self.n_steps):
            self.losses_.append(logistic_loss(X, y, self.weights_))
            self.weights_ -= self.rate * loss_gradient(X, y, self.weights_)
        return self

    def predict_proba(self, X):
        p = sigmoid(with_ones(X) @ self.weights_)
        return np.column_stack([1 - p, p])


class LogisticModel__no_intercept:
    """Your model has a weight for each feature, but no intercept. Both methods get `X` without its
    column of 1s: is it added, and is that wider table the one that you use?
    """

    def __init__(self, rate, n_steps):
        self.rate, self.n_steps = rate, n_steps

    def fit(self, X, y):
        self.weights_, self.losses_ = np.zeros(X.shape[1]), []
        for _ in range(self.n_steps):
            self.weights_ -= self.rate * loss_gradient(X, y, self.weights_)
            self.losses_.append(logistic_loss(X, y, self.weights_))
        return self

    def predict_proba(self, X):
        p = sigmoid(X @ self.weights_)
        return np.column_stack([1 - p, p])


class LogisticModel__one_column:
    """Your `predict_proba` gives P(1) alone. Like scikit-learn's, it should have a column for each
    class.
    """

    def __init__(self, rate, n_steps):
        self.rate, self.n_steps = rate, n_steps

    def fit(self, X, y):
        X = with_ones(X)
        self.weights_, self.losses_ = np.zeros(X.shape[1]), []
        for _ in range(self.n_steps):
            self.weights_ -= self.rate * loss_gradient(X, y, self.weights_)
            self.losses_.append(logistic_loss(X, y, self.weights_))
        return self

    def predict_proba(self, X):
        p = sigmoid(with_ones(X) @ self.weights_)
        return p


class LogisticModel__columns_swapped:
    """Your `predict_proba` has P(1) first. The columns follow the sorted classes: 0, then 1."""

    def __init__(self, rate, n_steps):
        self.rate, self.n_steps = rate, n_steps

    def fit(self, X, y):
        X = with_ones(X)
        self.weights_, self.losses_ = np.zeros(X.shape[1]), []
        for _ in range(self.n_steps):
            self.weights_ -= self.rate * loss_gradient(X, y, self.weights_)
            self.losses_.append(logistic_loss(X, y, self.weights_))
        return self

    def predict_proba(self, X):
        p = sigmoid(with_ones(X) @ self.weights_)
        return np.column_stack([p, 1 - p])


class LogisticModel__losses_kept:
    """A second fit adds its losses to those of the first. Is `self.losses_` itself emptied at the
    start of every call of `fit`?
    """

    def __init__(self, rate, n_steps):
        self.rate, self.n_steps = rate, n_steps
        self.losses_ = []

    def fit(self, X, y):
        X = with_ones(X)
        self.weights_ = np.zeros(X.shape[1])
        for _ in range(self.n_steps):
            self.weights_ -= self.rate * loss_gradient(X, y, self.weights_)
            self.losses_.append(logistic_loss(X, y, self.weights_))
        return self

    def predict_proba(self, X):
        p = sigmoid(with_ones(X) @ self.weights_)
        return np.column_stack([1 - p, p])


def cv_loss__negative(X, y, C, cv):
    """Your result is scikit-learn's score: the loss with a minus sign. A loss is positive: follow
    the sign from the scores to your return line.
    """
    model = make_pipeline(StandardScaler(), LogisticRegression(C=C))
    return cross_val_score(model, X, y, cv=cv, scoring="neg_log_loss").mean()


def cv_loss__scaled_before_the_folds(X, y, C, cv):
    """Your loss is what scaling all the rows first gives, which lets the scaler see the rows held
    out. Do the raw rows go into the cross-validation, with the scaler as a step of what it fits?
    """
    X, model = StandardScaler().fit_transform(X), LogisticRegression(C=C)
    return -cross_val_score(model, X, y, cv=cv, scoring="neg_log_loss").mean()


def cv_loss__not_scaled(X, y, C, cv):
    """Your loss is what a model on the raw columns gives. Is there a scaler before the model, and
    is that pipeline what you cross-validate?
    """
    model = LogisticRegression(C=C, max_iter=1000)
    return -cross_val_score(model, X, y, cv=cv, scoring="neg_log_loss").mean()


def cv_loss__default_penalty(X, y, C, cv):
    """Your loss is that of C = 1, whatever `C` is given. Does `C` reach the model that you
    cross-validate?
    """
    model = make_pipeline(StandardScaler(), LogisticRegression())
    return -cross_val_score(model, X, y, cv=cv, scoring="neg_log_loss").mean()


def cv_loss__accuracy(X, y, C, cv):
    """Your result is the mean accuracy with a minus sign. A classifier is scored by accuracy unless
    `scoring` says otherwise: what does your cross-validation get for it?
    """
    model = make_pipeline(StandardScaler(), LogisticRegression(C=C))
    return -cross_val_score(model, X, y, cv=cv).mean()


def cv_loss__every_fold(X, y, C, cv):
    """You return one loss for each fold. Their mean is wanted: is that what reaches your return
    line?
    """
    model = make_pipeline(StandardScaler(), LogisticRegression(C=C))
    return -cross_val_score(model, X, y, cv=cv, scoring="neg_log_loss")


def cv_loss__min_max(X, y, C, cv):
    """Your loss is what min-max scaling gives, as in the KNN cell. The docstring names another
    scaler.
    """
    model = make_pipeline(MinMaxScaler(), LogisticRegression(C=C))
    return -cross_val_score(model, X, y, cv=cv, scoring="neg_log_loss").mean()


def search_penalty__accuracy(X, y, Cs, cv):
    """Your search's scores are accuracies, as they are unless `scoring` says otherwise. Does the
    search itself get the scoring for log loss?
    """
    model = make_pipeline(StandardScaler(), LogisticRegression())
    grid = {"logisticregression__C": Cs}
    return GridSearchCV(model, grid, cv=cv).fit(X, y)


def search_penalty__not_fitted(X, y, Cs, cv):
    """What you return has no search results, or no winner to predict with. Call its `fit` if you
    have not. If you have, is that the search that you return, and does it refit the winner, as it
    does by default?
    """
    model = make_pipeline(StandardScaler(), LogisticRegression())
    grid = {"logisticregression__C": Cs}
    return GridSearchCV(model, grid, cv=cv, scoring="neg_log_loss")


def search_penalty__winner_only(X, y, Cs, cv):
    """What you return does not hold the scores of all the Cs. Is it the fitted search itself, and
    not a pipeline or another part of it?
    """
    model = make_pipeline(StandardScaler(), LogisticRegression())
    grid = {"logisticregression__C": Cs}
    return GridSearchCV(model, grid, cv=cv, scoring="neg_log_loss").fit(X, y).best_estimator_


def search_penalty__scaled_before_the_folds(X, y, Cs, cv):
    """Your scores are what scaling all the rows first gives, which lets the scaler see the rows
    held out. Is the search fitted on the raw rows, with the scaler as a step of its pipeline?
    """
    X, model = StandardScaler().fit_transform(X), LogisticRegression()
    grid = {"C": Cs}
    return GridSearchCV(model, grid, cv=cv, scoring="neg_log_loss").fit(X, y)


def search_penalty__not_scaled(X, y, Cs, cv):
    """Your scores are what a model on the raw columns gives. Is there a scaler before the model,
    and is that whole pipeline what you search over?
    """
    model = LogisticRegression(max_iter=1000)
    grid = {"C": Cs}
    return GridSearchCV(model, grid, cv=cv, scoring="neg_log_loss").fit(X, y)


def search_penalty__sorted_grid(X, y, Cs, cv):
    """Your scores stand in the order of the Cs from the smallest up. Does your grid get `Cs` in the
    order given, so that each score lines up with its C?
    """
    model = make_pipeline(StandardScaler(), LogisticRegression())
    grid = {"logisticregression__C": sorted(Cs)}
    return GridSearchCV(model, grid, cv=cv, scoring="neg_log_loss").fit(X, y)


def draw_search__linear_scale(Cs, losses, title):
    """The x axis of the Axes that you return is linear, so all the small Cs crowd together at its
    left end. Is the scale set for that axis, and on that same Axes?
    """
    _, ax = plt.subplots()
    ax.plot(Cs, losses)
    ax.set(xlabel="C", ylabel="loss", title=title)
    return ax


def draw_search__no_labels(Cs, losses, title):
    """Neither axis has a label, so a reader cannot tell what is drawn. Are the labels set by calls,
    on the Axes that you return?
    """
    _, ax = plt.subplots()
    ax.plot(Cs, losses)
    ax.set_xscale("log")
    ax.set(title=title)
    return ax


def draw_search__no_y_label(Cs, losses, title):
    """Your y axis has no label, so a reader cannot tell what the heights mean. Is one set for that
    axis, on the Axes that you return?
    """
    _, ax = plt.subplots()
    ax.plot(Cs, losses)
    ax.set(xscale="log", xlabel="C", title=title)
    return ax


def draw_search__no_title(Cs, losses, title):
    """The Axes that you return does not show the title that was passed in. Does the value of
    `title` reach a call that sets that Axes' title?
    """
    _, ax = plt.subplots()
    ax.plot(Cs, losses)
    ax.set_xscale("log")
    ax.set(xlabel="C", ylabel="loss")
    return ax


def draw_search__figure_returned(Cs, losses, title):
    """You return the whole Figure. The Axes is wanted: the second of the two things that
    `plt.subplots()` gives.
    """
    fig, ax = plt.subplots()
    ax.plot(Cs, losses)
    ax.set_xscale("log")
    ax.set(xlabel="C", ylabel="loss", title=title)
    return fig


def draw_search__nothing_returned(Cs, losses, title):
    """Your function hands back None. Showing a picture is not enough: is there a return, and is the
    value that it gives the Axes?
    """
    _, ax = plt.subplots()
    ax.plot(Cs, losses)
    ax.set_xscale("log")
    ax.set(xlabel="C", ylabel="loss", title=title)


def draw_search__swapped(Cs, losses, title):
    """Your picture has the losses across and the Cs going up. What goes across comes first."""
    _, ax = plt.subplots()
    ax.plot(losses, Cs)
    ax.set_xscale("log")
    ax.set(xlabel="C", ylabel="loss", title=title)
    return ax


def draw_search__empty_axes(Cs, losses, title):
    """The Axes that you return is empty, as a new one is, such as the current one after a figure is
    shown or closed. Are the points drawn, and on that same Axes?
    """
    plt.semilogx(Cs, losses)
    plt.gca().set(xlabel="C", ylabel="loss", title=title)
    plt.close()
    return plt.gca()


def loss_gradient__means_multiplied(X, y, weights):
    """Your slopes are the mean error times each column's mean. Does each row's error meet only that
    row's values before you take the mean? Check the shapes of what you multiply.
    """
    errors = sigmoid(np.matmul(X, weights)) - y
    return errors.mean() * X.mean(axis=0)


class LogisticModel__steps_used_up:
    """Your first `fit` is right, but a second takes no steps. Does `fit` change `self.n_steps`?"""

    def __init__(self, rate, n_steps):
        self.rate = rate
        self.n_steps = n_steps

    def fit(self, X, y):
        X1 = with_ones(X)
        self.weights_ = np.zeros(X1.shape[1])
        losses = []
        while self.n_steps > 0:
            self.weights_ = self.weights_ - self.rate * loss_gradient(X1, y, self.weights_)
            losses.append(logistic_loss(X1, y, self.weights_))
            self.n_steps -= 1
        self.losses_ = np.array(losses)
        return self

    def predict_proba(self, X):
        urgent = sigmoid(with_ones(X).dot(self.weights_))
        return np.array([1 - urgent, urgent]).T


class LogisticModel__intercept_unused:
    """Your `fit` is right, but `predict_proba` gives what leaving the intercept out of the score
    gives. Does the first weight reach the score there too?
    """

    def __init__(self, rate, n_steps):
        self.rate = rate
        self.n_steps = n_steps

    def fit(self, X, y):
        full = with_ones(X)
        w = np.zeros(X.shape[1] + 1)
        trail = []
        for _ in range(self.n_steps):
            w = w - self.rate * loss_gradient(full, y, w)
            trail.append(logistic_loss(full, y, w))
        self.weights_ = w
        self.losses_ = np.array(trail)
        return self

    def predict_proba(self, X):
        z = X @ self.weights_[1:]  # the shapes did not match otherwise
        return np.column_stack([sigmoid(-z), sigmoid(z)])


class LogisticModel__one_weight_at_a_time:
    """Your weights are what you get when the later ones move by a gradient that has already seen
    the earlier ones move. Within one step, do all the weights use the same gradient?
    """

    def __init__(self, rate, n_steps):
        self.rate = rate
        self.n_steps = n_steps

    def fit(self, X, y):
        A = with_ones(X)
        w = np.zeros(A.shape[1])
        self.losses_ = []
        for _step in range(self.n_steps):
            for j in range(len(w)):
                w[j] -= self.rate * loss_gradient(A, y, w)[j]
            self.losses_.append(logistic_loss(A, y, w))
        self.weights_ = w
        return self

    def predict_proba(self, X):
        return np.array([[1 - p, p] for p in sigmoid(with_ones(X) @ self.weights_)])


class LogisticModel__stops_early:
    """Your losses end early when the loss no longer falls. Does `fit` always take `n_steps` steps,
    and keep the loss of each?
    """

    def __init__(self, rate, n_steps):
        self.rate = rate
        self.n_steps = n_steps

    def fit(self, X, y):
        A = with_ones(X)
        w = np.zeros(A.shape[1])
        losses = []
        for i in range(self.n_steps):
            w = w - self.rate * loss_gradient(A, y, w)
            losses.append(logistic_loss(A, y, w))
            if i > 0 and abs(losses[-2] - losses[-1]) < 1e-5:
                break  # converged
        self.weights_ = w
        self.losses_ = np.array(losses)
        return self

    def predict_proba(self, X):
        p = sigmoid(with_ones(X) @ self.weights_)
        return np.vstack([1 - p, p]).T


def cv_loss__decisions_scored(X, y, C, cv):
    """Your loss is what decisions of 0 or 1 give, where each wrong one costs a huge amount. Is it
    the model's probabilities that reach the log loss?
    """
    losses = []
    for a, b in cv.split(X, y):
        pipe = Pipeline([("s", StandardScaler()), ("m", LogisticRegression(C=C))]).fit(X[a], y[a])
        losses.append(log_loss(y[b], pipe.predict(X[b])))
    return np.mean(losses)


def cv_loss__only_number_of_folds(X, y, C, cv):
    """Your loss is right for a plain splitter, but not for one that shuffles. Do your folds come
    from the splitter that is passed in, and not from a number of folds or another splitter?
    """
    steps = [("scale", StandardScaler()), ("logistic", LogisticRegression(C=C))]
    scores = cross_val_score(Pipeline(steps), X, y, cv=cv.get_n_splits(), scoring="neg_log_loss")
    return abs(scores.mean())


def draw_search__positions_across(Cs, losses, title):
    """Your points stand at 0, 1, 2, ... across. They should stand at the Cs themselves, on a
    logarithmic scale.
    """
    fig, ax = plt.subplots(figsize=(7, 4))
    spots = range(len(Cs))
    ax.plot(spots, losses, marker="o")
    ax.set_xticks(spots, [f"{c:g}" for c in Cs])
    ax.set(xlabel="C", ylabel="loss", title=title)
    return ax


def draw_search__logarithm_twice(Cs, losses, title):
    """Your points stand at the logarithms of the Cs, on an axis that is logarithmic too. The scale
    alone does that job.
    """
    _, ax = plt.subplots()
    ax.plot(np.log10(Cs), losses, ".-")
    ax.set_xscale("log")
    ax.set_xlabel("C (log scale)")
    ax.set_ylabel("Mean log loss")
    ax.set_title(title)
    return ax


def draw_search__both_returned(Cs, losses, title):
    """You return both things that `plt.subplots()` gives. Only the second, the Axes, is wanted."""
    ax = plt.subplots()
    plt.scatter(Cs, losses)
    plt.xscale("log")
    plt.xlabel("C")
    plt.ylabel("cross-validated loss")
    plt.title(title)
    return ax


def draw_search__lines_returned(Cs, losses, title):
    """You return the list of lines that `plot` gives. The Axes that holds them is wanted."""
    plt.figure(figsize=(6, 4))
    ax = plt.plot(Cs, losses, color="teal")
    plt.xscale("log")
    plt.xlabel("penalty setting C")
    plt.ylabel("loss")
    plt.title(title)
    return ax
