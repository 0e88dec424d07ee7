"""What 12-regression says is true of other draws, and of every right way to solve the equations."""

import contextlib
import io
from functools import cache
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import linregress
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import learning_curve
from sklearn.preprocessing import PolynomialFeatures

from lesson_code import SEEDS, graded_on, heavy, namespace, patients_from, right_answers
from scratch_course import ASSIGNMENTS

NAME = "12-regression"
pytestmark = heavy(NAME)
LESSON = ASSIGNMENTS[NAME]
each_seed = pytest.mark.parametrize("seed", SEEDS)  # The lesson's own clinics come from seed 0.
PICTURES = ("plots", "draw_fits", "draw_clinics", "draw_learning_curves")


@cache
def run(seed=0, **answers):
    """The notebook's names after its provided cells, with the clinics of that seed."""
    names = namespace(NAME, **answers) | {name: Mock() for name in (*PICTURES, "reveal")}
    with contextlib.redirect_stdout(io.StringIO()) as text:
        for cell in (cell for cell in LESSON.cells if cell.id.startswith("show-")):
            exec(cell.source, names)
            if cell.id == "show-random_clinics":
                names["random_clinics"].__defaults__ = (seed,)
    wild = names["draw_clinics"].call_args_list[0].args[0]["degree 9"]
    return names | {"printed": text.getvalue(), "wild_curves": wild}


def test_the_extract_is_the_usable_pulses_of_the_final_projects_two_public_years():
    from nhamcs import PLAUSIBLE, load_visits

    extract, raw = pd.read_csv(LESSON.folder / "pulses.csv.gz"), load_visits(2018, 2019)
    usable = raw.loc[raw["PULSE"].between(*PLAUSIBLE["PULSE"]), ["YEAR", "AGE", "PULSE"]]
    assert list(extract) == ["year", "age", "pulse"]
    assert sorted(extract.to_numpy().tolist()) == sorted(usable.to_numpy().tolist())

    described = (LESSON.folder / "DATA.md").read_text("utf-8")
    for year, visits in extract.groupby("year"):
        assert f"{year} ({len(visits):,} visits)" in described
        assert set(visits["age"]) == set(range(95))
        assert abs(visits["age"].autocorr()) < 0.02  # shuffled, as the survey's own rows are not
    assert usable["AGE"].autocorr() > 0.1


def test_the_credit_and_conditions_are_passed_on():
    for text in (LESSON.cells[0].source, (LESSON.folder / "DATA.md").read_text("utf-8")):
        assert "cdc.gov/nchs/data_access/restrictions.htm" in text
        assert "NCHS, NHAMCS emergency department public-use files, 2018, 2019." in text
        assert "only for statistical analysis and reporting" in text


@each_seed
def test_least_squares_finds_the_generators_slope(seed):
    cohort = patients_from(seed)
    names = run() | {"load_patients": lambda: cohort}
    exec(next(cell.source for cell in LESSON.cells if cell.id == "show-cohort"), names)
    standard_error = linregress(cohort["age"], cohort["systolic_bp"]).stderr
    assert names["pressure_model"][1] == pytest.approx([0.25], abs=3 * standard_error)
    assert standard_error < 0.015


def test_the_line_misses_the_young_and_degree_9_adds_little_to_degree_5():
    names = run()
    line, means = names["line_and_means"].values()
    assert line[0] < means[0] - 30 and np.all(line[13:20] > means[13:20] + 5)
    errors, curves = names["full_errors"], names["full_curves"]
    assert errors[1] > errors[3] > errors[5] > errors[9] > names["noise_error"] > errors[5] - 0.15
    assert np.abs(curves[5] - curves[9]).max() < 6


def test_unscaled_powers_are_lost_in_rounding_and_scaled_ones_are_not():
    names = run()
    ages, with_ones = names["ages_2018"], names["with_ones"]
    assert len(str(94**9)) == 18
    assert np.linalg.matrix_rank(with_ones(names["polynomial_features"](ages, 9))) < 10
    scaled = names["age_powers"](ages, 9)
    assert np.abs(scaled).max() == 1 and np.linalg.matrix_rank(with_ones(scaled)) == 10


def test_the_tiny_clinics_curve_goes_wild_where_it_has_no_visit():
    names = run()
    wild = np.flatnonzero(np.abs(names["tiny_curves"]["degree 9"] - 115) > 85)
    assert len(wild) and wild.min() > names["tiny_ages"].max()


@each_seed
def test_the_line_wins_with_30_visits_and_degree_9_with_hundreds(seed):
    (line_own, line), (curve_own, curve) = run(seed)["median_errors"].values()
    assert curve_own[0] < line_own[0] and line[0] < 23.2 < curve[0]
    assert np.all(curve[3:] < line[3:] - 2) and curve[3] == pytest.approx(18.5, abs=0.2)
    assert np.all(np.abs(line - line_own)[2:] < 1.5) and line[3:] == pytest.approx(21.1, abs=0.15)
    assert curve[0] - curve_own[0] > 10 and abs(curve[-1] - curve_own[-1]) < 0.5
    noise = run(seed)["noise_error"]
    assert min(*line[1:], *line_own[1:]) > noise + 1 and noise < curve[-1] < noise + 0.2


@each_seed
def test_the_lines_share_a_mistake_and_the_three_parts_add_up(seed):
    names = run(seed)
    baby = names["mean_pulses"][0]
    assert np.mean(names["clinic_lines"][:, 0] < baby) > 0.99
    assert 0.2 < np.mean(names["wild_curves"][:, 0] < baby) < 0.8
    total = names["line_parts"]["both together"] + names["noise_error"] ** 2
    assert total == pytest.approx(np.mean(np.square(names["line_errors"])), rel=1e-9)


@each_seed
def test_a_higher_degree_trades_bias_for_variance(seed):
    names = run(seed)
    parts = names["parts_by_degree"]
    assert parts["bias²"].is_monotonic_decreasing and parts["variance"].is_monotonic_increasing
    assert parts["both together"].idxmin() in (2, 3)
    assert names["error_parts"](names["wild_curves"])["variance"] > 2e6


@each_seed
def test_a_penalty_trades_variance_for_bias_and_beats_every_low_degree(seed):
    names = run(seed)
    parts, curves = names["parts_by_alpha"], names["ridge_curves"]
    assert parts["bias²"].is_monotonic_increasing
    assert parts["variance"].iloc[:-1].is_monotonic_decreasing  # Then it is level.
    assert parts["both together"].idxmin() in (1, 3)
    assert parts["both together"].min() < names["parts_by_degree"]["both together"].min() / 2
    assert np.mean(curves[3][:, 0] - curves[3][:, 20]) > 30

    own_means = names["pulses_2018"][names["random_clinics"](1000, 30)].mean(axis=1)
    assert np.abs(curves[1000] - own_means[:, None]).mean() < 0.5
    assert parts["variance"][1000] == pytest.approx(own_means.var(), rel=0.05)


def test_a_penalty_shrinks_huge_weights_and_only_raises_the_training_error():
    names = run()
    for rows in names["random_clinics"](200, 30):
        X, y = names["age_powers"](names["ages_2018"][rows], 9), names["pulses_2018"][rows]
        models = [names["fit_ridge"](X, y, alpha) for alpha in (0, *names["ridge_curves"])]
        errors = [names["rms_error"](y, names["linear_predictions"](m, X)) for m in models]
        sizes = [np.linalg.norm(weights) for _, weights in models]
        assert errors == sorted(errors) and sizes == sorted(sizes, reverse=True)
        assert sizes[0] > 100 and sizes[-1] < 1


@pytest.mark.parametrize("turn", range(7))
def test_every_right_answer_gives_the_same_figures_and_pictures(turn):
    ways = {exercise: [] for exercise in LESSON.exercises}
    for answer in right_answers(NAME):
        ways[answer.exercise].append(answer.cell)
    assert max(map(len, ways.values())) == 7
    ours, theirs = run(), run(**{name: cells[turn % len(cells)] for name, cells in ways.items()})
    assert theirs["printed"] == ours["printed"]
    assert np.allclose(theirs["wild_curves"], ours["wild_curves"], rtol=0.01, atol=0.1)
    assert np.allclose(
        theirs["tiny_curves"]["degree 9"], ours["tiny_curves"]["degree 9"], atol=0.01
    )

    # With no penalty, ridge has the same hard equations to solve.
    X, y = ours["age_powers"](ours["tiny_ages"], 9), ours["tiny_pulses"]
    assert np.allclose(theirs["fit_ridge"](X, y, 0)[1], ours["fit_least_squares"](X, y)[1])


def assert_fits_agree_with_scikit_learn(X, y, alpha):
    names = run()
    for model, theirs in [
        (names["fit_least_squares"](X, y), LinearRegression().fit(X, y)),
        (names["fit_ridge"](X, y, alpha), Ridge(alpha).fit(X, y)),
    ]:
        assert [model[0], *model[1]] == pytest.approx([theirs.intercept_, *theirs.coef_], abs=1e-6)
        error = names["rms_error"](y, names["linear_predictions"](model, X))
        assert error**2 == pytest.approx(mean_squared_error(y, theirs.predict(X)))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 2**32 - 1), st.integers(1, 5), st.integers(8, 40), st.floats(0.001, 1000))
def test_the_references_agree_with_scikit_learn_on_generated_data(seed, degree, n_rows, alpha):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-0.1, 0.1, n_rows) + np.linspace(-1, 1, n_rows)
    X = run()["polynomial_features"](x, degree)
    theirs = PolynomialFeatures(degree, include_bias=False).fit_transform(x[:, None])
    assert np.allclose(X, theirs)
    assert_fits_agree_with_scikit_learn(X, rng.normal(90, 20, n_rows), alpha)


def test_the_references_agree_with_scikit_learn_on_the_diabetes_data():
    X, y = load_diabetes(return_X_y=True)
    assert_fits_agree_with_scikit_learn(X, y, 0.5)
    sizes, split = [20, 80, 300], [(np.arange(300), np.arange(300, len(y)))]
    _, *scores = learning_curve(
        LinearRegression(), X, y, train_sizes=sizes, cv=split, scoring="neg_root_mean_squared_error"
    )
    errors = run()["errors_by_size"](X[:300], y[:300], X[300:], y[300:], sizes)
    assert np.allclose(errors, -np.array(scores)[:, :, 0])


@pytest.mark.parametrize(
    ("exercise", "module", "name", "body"),
    [
        ("rms_error", "metrics", "mean_squared_error", "f(*a) ** 0.5"),
        ("fit_least_squares", "linear_model", "LinearRegression", "f().fit(*a)"),
        ("polynomial_features", "preprocessing", "PolynomialFeatures", "f(a[1])"),
        ("errors_by_size", "model_selection", "learning_curve", "f(None, *a[:2])"),
        ("fit_ridge", "linear_model", "Ridge", "f(a[2]).fit(*a[:2])"),
    ],
)
def test_the_library_code_that_the_lesson_names_earns_nothing(exercise, module, name, body):
    answer = f"from sklearn.{module} import {name} as f\ndef {exercise}(*a):\n    return {body}"
    result = graded_on(NAME, exercise, **{exercise: answer})
    assert result.points == 0 and f"`{name}`" in LESSON.cells[0].source
    assert all("rebuilds" in said for said in result.exercises[exercise].messages.values())
