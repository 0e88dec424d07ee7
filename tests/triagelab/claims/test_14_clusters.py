"""What 14-clusters says is true of a run, whichever signs, orders and draws an answer chooses."""

import contextlib
import io
from functools import cache
from itertools import combinations
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from lesson_code import SEEDS, graded_on, heavy, namespace, patients_from, right_answers
from scratch_course import ASSIGNMENTS
from triagelab import FEATURES, draw_patients

NAME = "14-clusters"
pytestmark = heavy(NAME)
SYMPTOMS = ["chest_pain", "dyspnea", "trauma", "vomiting"]
SOURCES = {cell.id: cell.source for cell in ASSIGNMENTS[NAME].cells}
DRAWS = {"reference": ASSIGNMENTS[NAME].references["starting_centers"]} | {
    each.name: each.cell for each in right_answers(NAME) if each.exercise == "starting_centers"
}
HUNT = ("first-component", "severity", "single-columns")


def drawn_with_severity(seed):
    """The generator's patients, and the result of its one draw from a gamma distribution."""
    rng, severities = np.random.default_rng(seed), []

    def gamma(*arguments):
        severities.append(rng.gamma(*arguments))
        return severities[-1]

    patients = draw_patients(4000, Mock(wraps=rng, gamma=gamma))
    (severity,) = severities
    return patients, severity


@cache
def cohort(seed):
    patients = patients_from(seed)
    raw = patients[FEATURES].to_numpy(dtype=float)
    return {
        "all_patients": patients,
        "raw_patients": raw,
        "scaled_patients": scale(raw),
        "hidden_levels": patients["level"].to_numpy(),
        "hidden_severity": drawn_with_severity(seed)[1],
    }


def run(seed, *ids, **answers):
    """The notebook's names after these provided cells, on the cohort of that seed."""
    names = namespace(NAME, **answers) | cohort(seed)
    names |= {"plots": Mock(), "cluster_pictures": Mock(), "reveal": Mock()}
    for each in ids:
        exec(SOURCES[f"show-{each}"], names)
    return names


def share_left(column, groups):
    """Of a column's inertia, when each group has a centre of its own."""
    return (column - column.groupby(groups).transform("mean")).var() / column.var()


def assert_runs_differ(runs):
    assert np.ptp([inertia for _, inertia in runs]) > 100
    assert any(adjusted_rand_score(a, b) < 0.6 for (a, _), (b, _) in combinations(runs, 2))


def test_the_severity_file_is_the_generators_draw_for_the_course_cohort():
    names, (patients, severity) = namespace(NAME), drawn_with_severity(42)
    assert np.array_equal(patients[FEATURES], names["raw_patients"])
    assert names["hidden_severity"] == pytest.approx(severity, abs=5e-5)


def test_only_the_cells_that_judge_a_result_see_the_levels_or_the_severity():
    secrets = {"hidden_levels", "hidden_severity"}
    users = {cell.id for cell in ASSIGNMENTS[NAME].code_cells if cell.code.uses & secrets}
    assert users - {"setup"} == {"show-meaning", "show-severity", "show-single-columns"}


def agree_with_scikit_learn(X, k, n):
    ours = namespace(NAME)
    library = KMeans(k, init=X[:k], n_init=1, tol=0).fit(X)
    centers = ours["k_means"](X, X[:k], 300)
    assert centers == pytest.approx(library.cluster_centers_)
    assert np.array_equal(ours["assign_clusters"](X, centers), library.labels_)

    library, components = PCA(n, svd_solver="full").fit(X), ours["principal_components"](X, n)
    signs = np.sign(np.sum(components * library.components_, axis=1))
    assert components * signs[:, None] == pytest.approx(library.components_, abs=1e-6)
    positions = ours["project_rows"](X, components) * signs
    assert positions == pytest.approx(library.transform(X), abs=1e-6)
    assert ours["explained_share"](X, components) == pytest.approx(
        library.explained_variance_ratio_
    )


@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(1, 4))
def test_the_references_agree_with_scikit_learn_on_generated_data(seed, width, k):
    rng = np.random.default_rng(seed)
    X = rng.normal(rng.normal(0, 20, width), rng.lognormal(0, 1, width), (60, width))
    agree_with_scikit_learn(X, k, min(k, width))


@pytest.mark.parametrize("prepare", [np.asarray, scale])
def test_the_references_agree_with_scikit_learn_on_wines(prepare):
    agree_with_scikit_learn(prepare(load_wine().data), 3, 5)


def test_an_empty_cluster_keeps_its_centre_here_and_takes_a_far_row_in_scikit_learn():
    names, X, start = namespace(NAME), np.array([[0.0], [1], [8]]), np.array([[1.0], [50]])
    assert names["k_means"](X, start, 10).tolist() == [[3], [50]]
    assert KMeans(2, init=start, n_init=1).fit(X).cluster_centers_[1] == pytest.approx([8])
    assert not names["assign_clusters"](X, X[[1, 1]]).any()


def test_neither_step_raises_the_inertia():
    names = run(42)
    X, inertias = names["scaled_patients"], []
    centers = X[:5]
    for _ in range(15):
        clusters = names["assign_clusters"](X, centers)
        moved = names["move_centers"](X, clusters, centers)
        inertias += [np.sum((X - each[clusters]) ** 2) for each in (centers, moved)]
        centers = moved
    assert np.diff(inertias).max() <= 0 and inertias[-1] < inertias[0]


def test_the_stations_find_the_villages_but_not_in_one_round():
    names = run(42, "district")
    agreement = [
        adjusted_rand_score(
            np.repeat(range(3), 30), names["assign_clusters"](names["district_homes"], at)
        )
        for at in names["station_places"].values()
    ]
    assert max(agreement[:2]) < 0.8 and agreement[2] == 1


@pytest.mark.parametrize("draw", DRAWS)
def test_the_runs_differ_for_every_way_of_drawing(draw):
    runs = run(42, "ten-runs", starting_centers=DRAWS[draw])["ten_runs"]
    assert_runs_differ(runs[:2])  # The fixed starts: some right draws often end alike.
    assert_runs_differ(runs[2:])


@pytest.mark.parametrize("draw", DRAWS)
def test_no_way_of_drawing_fails_by_bad_luck(draw):
    names = namespace(NAME, starting_centers=DRAWS[draw])
    right = names["starting_centers"]
    for shift in range(30):
        names["starting_centers"] = lambda X, k, rng, shift=shift: right(
            X, k, np.random.default_rng([shift, rng.integers(2**32)])
        )
        for test in ASSIGNMENTS[NAME].exercises["starting_centers"].tests:
            exec(test.source, names)


def test_what_the_lettered_clusters_hold():
    names = run(42, "ten-runs", "best-run", "meaning")
    means, letters = names["cluster_means"], names["cluster_letters"]
    gathered = means.loc[SYMPTOMS].stack().loc[lambda share: share > 0.9]
    assert set(gathered.index) == {("dyspnea", "B"), ("trauma", "C"), ("chest_pain", "D")}
    assert means.loc[SYMPTOMS, "A"].max() < 0.15
    assert names["all_patients"]["consciousness"][letters == "E"].min() > 0
    assert np.ptp(means.loc["age"]) < names["all_patients"]["age"].std() / 2
    counts = pd.crosstab(names["hidden_levels"], letters)
    assert (counts > 0).sum().min() >= 3 and (counts.max() / counts.sum()).max() > 0.7
    assert np.array_equal(names["best_clusters"], names["library_clusters"].labels_)


def test_the_fixed_start_is_one_of_the_best_of_two_hundred():
    names = run(42)
    X, draw = names["scaled_patients"], names["starting_centers"]
    starts = [draw(X, 5, np.random.default_rng(seed)) for seed in range(200)]
    fits = [KMeans(5, init=start, n_init=1, tol=0).fit(X).inertia_ for start in starts]
    exec(SOURCES["show-best-run"].splitlines()[0], names)
    fixed = KMeans(5, init=names["good_start"], n_init=1, tol=0).fit(X).inertia_
    assert fixed < min(fits) + 1


@pytest.mark.parametrize("seed", SEEDS)
def test_clusters_differ_by_seed_follow_symptoms_and_miss_the_levels(seed):
    names = run(seed, "district", "ten-runs", "elbow")
    patients, runs = names["all_patients"], names["ten_runs"]
    assert_runs_differ(runs)
    assert max(adjusted_rand_score(patients["level"], clusters) for clusters, _ in runs) < 0.3
    best, _ = min(runs, key=lambda each: each[1])
    assert (patients[SYMPTOMS].groupby(best).mean().max() > 0.9).sum() >= 2

    homes, smooth = (-np.diff(curve) for curve in names["inertia_left"].values())
    assert homes.min() > 0 and homes[1] > 20 * homes[2]
    assert smooth.min() > 0 and np.max(smooth[:-1] - smooth[1:]) < 0.06


@pytest.mark.parametrize("seed", SEEDS)
def test_a_cut_removes_all_of_a_symptoms_inertia_and_leaves_much_of_ages(seed):
    patients = cohort(seed)["all_patients"]
    age, trauma = patients["age"], patients["trauma"]
    assert share_left(trauma, trauma) == 0 and np.ptp(scale(trauma)) > 2
    assert min(share_left(age, age > cut) for cut in range(20, 70, 2)) > 0.3


def test_the_shadows_spread_along_the_left_line_and_the_best_angle_is_the_first_component():
    names = run(42, "shadows", "angles")
    left, right = names["explained_share"](names["few_patients"], names["two_directions"])
    assert left > 0.8 and right < 0.2
    shares = pd.Series(names["angle_shares"], names["tried_angles"])
    assert shares[[0, 90]].tolist() == pytest.approx([0.5, 0.5])
    best = PCA(1).fit(names["breathing_signs"]).explained_variance_ratio_[0]
    assert shares.max() == pytest.approx(best)


def test_an_eigenvalue_is_the_variance_along_its_component():
    names = run(42)
    X = names["scaled_patients"]
    positions = names["project_rows"](X, names["principal_components"](X, 13))
    assert np.cov(positions.T) == pytest.approx(np.diag(np.linalg.eigvalsh(np.cov(X.T))[::-1]))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_standardized_component_follows_severity_a_little_better_than_any_column(seed):
    names = run(seed, *HUNT)
    links, severity = names["severity_links"], names["hidden_severity"]
    assert list(links.index[:2]) == ["component", "resp_rate"] and links["component"] > 0.7
    assert 0.01 < links["component"] - links["resp_rate"] < 0.04
    for unrelated in (names["first_positions"]["raw"], names["all_patients"]["age"]):
        assert abs(np.corrcoef(unrelated, severity)[0, 1]) < 0.15

    weights = pd.DataFrame(names["first_weights"], index=FEATURES)
    widest = set(names["all_patients"][FEATURES].var().nlargest(2).index)
    assert widest == {"age", "systolic_bp"} and np.sum(weights["raw"][list(widest)] ** 2) > 0.99
    top = weights["standardized"][weights["standardized"].abs().nlargest(4).index]
    signs = np.sign(top * top["resp_rate"]).to_dict()
    assert signs == {"resp_rate": 1, "spo2": -1, "dyspnea": 1, "heart_rate": 1}


def test_every_right_answer_prints_the_same_figures_and_letters():
    def shown(**answers):
        names = run(42, **answers)
        exec(SOURCES["show-ten-runs"].partition("ten_starts")[0], names)
        with contextlib.redirect_stdout(io.StringIO()) as text:
            for each in ("best-run", "meaning", "shadows", "angles", *HUNT):
                exec(SOURCES[f"show-{each}"], names)
        weights = pd.DataFrame(names["first_weights"]).round(4).to_dict()
        return text.getvalue(), names["cluster_letters"].tolist(), weights

    expected = shown()
    for answer in right_answers(NAME):
        if answer.exercise != "starting_centers":
            assert shown(**{answer.exercise: answer.cell}) == expected, answer.name


@pytest.mark.parametrize(
    ("exercise", "imported", "body"),
    [
        ("assign_clusters", "sklearn.metrics import pairwise_distances_argmin as f", "f(*a)"),
        ("assign_clusters", "scipy.cluster.vq import vq", "vq(a[0] * 1.0, a[1] * 1.0)[0]"),
        ("k_means", "sklearn.cluster import KMeans", "KMeans(len(a[1]), init=a[1]).fit(a[0])"),
        ("k_means", "scipy.cluster.vq import kmeans2 as f", "f(a[0] * 1.0, a[1] * 1.0, a[2])[0]"),
        ("starting_centers", "sklearn.cluster import kmeans_plusplus as f", "f(*a[:2])[0]"),
        ("principal_components", "sklearn.decomposition import PCA", "PCA(a[1]).fit(a[0])"),
    ],
)
def test_calling_the_code_that_is_being_rebuilt_earns_nothing(exercise, imported, body):
    answer = f"from {imported}\ndef {exercise}(*a):\n    return {body}"
    result = graded_on(NAME, exercise, **{exercise: answer})
    assert result.points == 0
    messages = result.exercises[exercise].messages.values()
    assert all("which this exercise rebuilds" in message for message in messages)


def test_the_introduction_names_all_the_code_that_earns_nothing():
    for guide in ASSIGNMENTS[NAME].guide.values():
        for name in guide["rebuilds"]:
            assert f"`{name.rpartition('.')[2]}`" in SOURCES["title"]
