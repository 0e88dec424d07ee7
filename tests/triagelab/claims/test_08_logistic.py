"""What 08-logistic says is true of a run, and its picture may be drawn in any reasonable way."""

from unittest.mock import Mock

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler

from lesson_code import SEEDS, graded_on, heavy, namespace, split_from
from scratch_course import ASSIGNMENTS
from triagelab import FEATURES

NAME = "08-logistic"
pytestmark = heavy(NAME)


def run(seed, *ids):
    """The notebook's names after these provided cells, on the cohort of that seed."""
    names = namespace(NAME) | {"plots": Mock(), "reveal": Mock()}
    if seed != 42:
        X, _, levels, _ = (np.asarray(part, dtype=float) for part in split_from(seed))
        names |= {"X_train": X, "y_train": (levels <= 2).astype(int)}
    sources = {cell.id: cell.source for cell in ASSIGNMENTS[NAME].cells}
    for each in ("logistic_loss", *ids):
        exec(sources[f"show-{each}"], names)
    return names


def test_a_sure_probability_is_rounded_to_one_and_the_loss_from_scores_is_not():
    names = namespace(NAME)
    assert names["sigmoid"](np.array([40.0])) == 1
    assert names["logistic_loss"](np.array([[40.0]]), np.array([0]), np.ones(1)) == 40


def test_the_formula_agrees_with_the_measured_slopes_and_the_model_with_scikit_learn():
    names = run(42, "numerical_gradient", "agreement")
    assert names["formula_slopes"] == pytest.approx(names["measured_slopes"], abs=1e-8)
    assert names["largest_gap"] < 0.001
    weights = names["feature_weights"]
    assert weights.abs().idxmax() == "chest_pain" and weights["spo2"] < 0
    assert "spo2" in weights.abs().nlargest(5)


@pytest.mark.parametrize("seed", SEEDS)
def test_descent_crawls_on_raw_columns_although_their_lowest_loss_is_the_same(seed):
    names = run(seed, "training")
    X, y, lowest = names["X_train"], names["y_train"], names["scaled_model"].losses_[-1]
    slow, jumping = names["raw_models"].values()
    assert np.all(np.diff(slow.losses_) < 0) and slow.losses_[-1] > lowest + 0.1
    assert min(jumping.losses_) > lowest + 0.1 and np.ptp(jumping.losses_[-100:]) > 0.5

    best = LogisticRegression(C=1e9, solver="newton-cholesky", tol=1e-8).fit(X, y)
    assert log_loss(y, best.predict_proba(X)) == pytest.approx(lowest, abs=1e-4)
    chest_pain = FEATURES.index("chest_pain")
    assert abs(slow.weights_[1 + chest_pain]) < best.coef_[0, chest_pain] / 100


@pytest.mark.parametrize("seed", SEEDS)
def test_copies_share_one_weight_and_alarm_only_naive_bayes(seed):
    names = run(seed, "pasting")
    alone, five = names["pasted_results"][1], names["pasted_results"][5]
    fifth = names["oxygen_weights"][1][0] / 5
    assert names["oxygen_weights"][5] == pytest.approx([fifth] * 5, rel=0.01)
    assert five["logistic"] == pytest.approx(alone["logistic"], abs=0.001)
    assert five["Naive Bayes"] > alone["Naive Bayes"] + 0.05

    table, weights = names["with_ones"](names["pasted_table"]), names["pasted_models"]["logistic"]
    assert names["loss_gradient"](table, names["y_train"], weights.weights_) == pytest.approx(
        0, abs=1e-4
    )


def test_naive_bayes_counts_each_copy_in_full():
    names = run(42)
    X, y, oxygen = names["scaled_train"], names["y_train"], [FEATURES.index("spo2")]

    def evidence(columns):
        model = GaussianNB().fit(X[:, columns], y)
        return model.predict_joint_log_proba(X[:, columns]) - np.log(model.class_prior_)

    every = [*range(13)]
    assert evidence(every + oxygen * 4) == pytest.approx(evidence(every) + 4 * evidence(oxygen))


def test_columns_that_are_merely_correlated_share_weight_too():
    names = run(42)
    X, y, oxygen = names["scaled_train"], names["y_train"], FEATURES.index("spo2")
    beside_others = LogisticRegression().fit(X, y).coef_[0, oxygen]
    unrelated = [i for i, name in enumerate(FEATURES) if name not in ("resp_rate", "dyspnea")]
    without_kin = LogisticRegression().fit(X[:, unrelated], y).coef_[0, unrelated.index(oxygen)]
    assert without_kin < beside_others - 0.1 < 0


@pytest.mark.parametrize("seed", SEEDS)
def test_a_weak_penalty_hurts_the_small_clinic_and_not_the_hospital(seed):
    names = run(seed, "search_penalty")
    full, small = names["full_losses"], names["small_losses"]
    assert np.ptp(full[3:]) < 0.005 and full[0] > full.min() + 0.1
    assert 0 < small.argmin() < 5 and small[-1] > small.min() + 0.02


def test_both_of_the_colleagues_leaks_are_small_here():
    names = run(42, "search_penalty")
    X, y, X_test, y_test = (names[part] for part in ("X_train", "y_train", "X_test", "y_test"))
    honest = log_loss(y_test, names["full_search"].predict_proba(X_test))
    scaler = StandardScaler().fit(np.vstack([X, X_test]))

    def leaky(C):
        model = LogisticRegression(C=C).fit(scaler.transform(X), y)
        return log_loss(y_test, expit(model.decision_function(scaler.transform(X_test))))

    assert leaky(names["full_search"].best_estimator_[-1].C) == pytest.approx(honest, abs=1e-4)
    assert honest - 0.01 < min(map(leaky, np.logspace(-3, 2, 50))) < honest


def test_the_search_fits_its_scaler_on_each_folds_training_rows_alone(monkeypatch):
    names, seen, fit = namespace(NAME), [], StandardScaler.fit

    def noting(self, X, y=None):
        seen.append(len(X))
        return fit(self, X, y)

    monkeypatch.setattr(StandardScaler, "fit", noting)
    names["search_penalty"](names["X_train"], names["y_train"], [0.1, 1], names["folds"])
    assert seen == [2400] * 10 + [3000]


def test_no_cell_but_the_last_uses_the_test_set():
    cells = ASSIGNMENTS[NAME].code_cells
    users = [cell.id for cell in cells if cell.code.uses & {"X_test", "y_test", "levels_test"}]
    assert users == ["setup", cells[-1].id]


def drawn_by(drawing):
    source = (
        "def draw_search(Cs, losses, title):\n"
        "    fig, ax = plt.subplots()\n"
        "    ax.set(xlabel='C', ylabel='loss', title=title)\n"
        f"    {drawing}\n"
        "    return ax"
    )
    return not graded_on(NAME, "draw_search", draw_search=source).exercises


@pytest.mark.parametrize(
    "drawing",
    [
        "ax.scatter(Cs, losses, c=losses); ax.set_xscale('log', base=2)",
        "ax.loglog(Cs[::-1], losses[::-1])",
        "ax.plot(np.log(Cs), losses)",
        "ax.errorbar(Cs, losses, yerr=0.01, capsize=2); ax.set_xscale('log')",
        "ax.stem(Cs, losses); ax.set_xscale('log')",
        "ax.semilogx(Cs, losses); ax.fill_between(Cs, losses); ax.axvline(1); plt.show()",
        "ax.semilogx(Cs, losses); ax.annotate('best', (1, 1)); ax.set_title(f'{title} (5 folds)')",
        "pd.Series(losses, Cs).plot(ax=ax, logx=True, xlabel='C')",
        "pd.DataFrame({'C': Cs, 'loss': losses}).plot.scatter('C', 'loss', ax=ax, logx=True)",
    ],
)
def test_any_reasonable_picture_earns_full_marks(drawing):
    assert drawn_by(drawing)


@pytest.mark.parametrize(
    "drawing",
    [
        "ax.semilogx(losses)",
        "ax.semilogx(Cs, -losses)",
        "ax.semilogx(Cs[1:], losses[1:])",
        "ax.semilogx(Cs, np.sort(losses))",
        "ax.semilogx(np.log10(Cs), losses)",
        "ax.semilogy(Cs, losses)",
        "ax.semilogx(Cs, losses); ax.set_ylabel('')",
        "ax.semilogx(Cs, losses); ax.set_title('The middle wins')",
    ],
)
def test_a_wrong_picture_does_not(drawing):
    assert not drawn_by(drawing)
