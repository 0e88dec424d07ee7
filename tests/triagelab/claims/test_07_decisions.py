"""What 07-decisions says in its questions, model answers and predictions is true of a run."""

import contextlib
import io
import json
import re
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from sklearn.model_selection import cross_val_predict

from lesson_code import SEEDS, graded_on, heavy, namespace, split_from
from scratch_course import ASSIGNMENTS, REPOSITORY

NAME = "07-decisions"
pytestmark = heavy(NAME)

RECALIBRATED = "recalibrated, cost rule"
FORESTS = ["forest, likeliest", "forest, cost rule"]


def run(**data):
    """The notebook's names after all its provided cells, and the letters that it reveals."""
    names = namespace(NAME) | data | {"plots": Mock(), "reveal": Mock(), "predicted": bool}
    with contextlib.redirect_stdout(io.StringIO()):
        for cell in ASSIGNMENTS[NAME].code_cells:
            if cell.kind == "provided":
                exec(cell.code.source, names)
    letters = dict(call.args[:2] for call in names["reveal"].call_args_list)
    return SimpleNamespace(**names, letters=letters)


def gap_interval(lesson, first, second):
    paid = [lesson.costs_paid(lesson.rival_decisions[name]) for name in (first, second)]
    return lesson.bootstrap_interval(paid[0] - paid[1], 2000, np.random.default_rng(0))


@pytest.fixture(scope="module")
def lesson():
    return run()


@pytest.fixture(scope="module")
def generator():
    return SimpleNamespace(**namespace("01-patients"))


def test_the_predictions_name_the_right_letters(lesson):
    p = lesson.mcnemar(lesson.y_test, lesson.levels_by_bayes, lesson.levels_by_knn)
    assert round(1 / p) == 8
    assert lesson.reds_found.sum() == 26
    assert [40 * lesson.red_recall_low, 40 * lesson.red_recall_high] == pytest.approx([20, 32])
    assert lesson.letters == {"coin": "a", "wobble": "c", "costs": "b"}


def test_the_interval_rules_out_the_promised_saving_but_shows_no_harm(lesson):
    low, high = gap_interval(lesson, "counted, cost rule", "counted, likeliest")
    assert np.round([lesson.expected_gaps.mean(), low, high], 2).tolist() == [-0.41, -0.04, 0.16]


def test_the_counted_model_fears_harm_that_does_not_come(lesson):
    chances, said = lesson.rival_beliefs["counted"], lesson.levels_by_bayes
    assert (round(chances[:, 0].sum()), np.sum(lesson.y_test == 1)) == (65, 40)
    feared = np.sum(chances * 5 * np.maximum(said[:, None] - lesson.levels, 0))
    assert feared > 1.5 * lesson.costs_paid(said)[said > lesson.y_test].sum()
    over = lesson.rival_table["over-triaged"]
    assert over["counted, cost rule"] > 3 * over["counted, likeliest"]


def test_recalibration_matters_less_to_the_likeliest_level_than_to_the_cost_rule(lesson):
    both = [lesson.rival_beliefs[name] for name in ("counted", "recalibrated")]
    likeliest = [lesson.levels[chances.argmax(axis=1)] for chances in both]
    cheapest = [lesson.cheapest_for(chances) for chances in both]
    assert np.sum(likeliest[0] != likeliest[1]) < np.sum(cheapest[0] != cheapest[1])
    assert gap_interval(lesson, RECALIBRATED, "counted, cost rule")[1] < 0
    assert gap_interval(lesson, RECALIBRATED, "recalibrated, likeliest")[1] < 0
    assert both[0].max(axis=1).mean() < np.mean(likeliest[0] == lesson.y_test) - 0.03


def test_the_costs_support_the_forest_with_either_rule(lesson):
    costs = lesson.rival_table["mean cost"]
    assert costs.drop(FORESTS).idxmin() == RECALIBRATED
    assert costs[[*FORESTS, RECALIBRATED]].round(1).tolist() == [0.5, 0.5, 0.7]
    for forest in FORESTS:
        assert gap_interval(lesson, forest, RECALIBRATED)[1] < -0.05
    low, high = gap_interval(lesson, *FORESTS)
    assert low < 0 < high


def test_the_forests_cost_rule_trades_under_triage_for_over_triage(lesson):
    likeliest, by_rule = (lesson.rival_table.loc[name] for name in FORESTS)
    assert by_rule["under-triaged"] < likeliest["under-triaged"]
    assert 0.22 < by_rule["over-triaged"] / len(lesson.y_test) < 0.28


def test_cross_validation_would_choose_the_forest_too(lesson):
    X, y, folds = lesson.X_train, lesson.y_train, lesson.recalibration_folds
    forest, recalibrated = (
        cross_val_predict(model, rows, y, cv=folds, method="predict_proba")
        for model, rows in [
            (lesson.forest_rival, X),
            (lesson.belief_translator, lesson.out_of_fold_logs),
        ]
    )
    costs = [
        lesson.hospital_costs[y - 1, lesson.cheapest_for(chances) - 1].mean()
        for chances in (forest, recalibrated)
    ]
    assert costs[0] < costs[1] - 0.1


def test_the_protocol_finds_33_reds_whatever_their_sex(generator):
    _, patients, _, y = generator.split_patients(generator.load_patients(), 42)

    def by_the_book(table):
        return generator.protocol_level(table, generator.early_warning_score(table))

    said = by_the_book(patients)
    assert sorted(said[y == 1]) == [1] * 33 + [2] * 7
    assert round(np.mean(said != y), 1) == 0.1
    assert np.array_equal(said, by_the_book(patients.assign(male=1 - patients["male"])))


def test_children_have_adult_vital_signs(generator):
    patients = generator.load_patients()
    means = patients.groupby(patients["age"] < 18)[["heart_rate", "resp_rate"]].mean()
    assert np.allclose(means.loc[True], means.loc[False], rtol=0.02)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_findings_hold_on_twelve_cohorts(seed):
    arrays = [part.to_numpy(dtype=float if part.ndim == 2 else int) for part in split_from(seed)]
    lesson = run(**dict(zip(["X_train", "X_test", "y_train", "y_test"], arrays, strict=True)))
    accuracy, costs = lesson.rival_table["accuracy"], lesson.rival_table["mean cost"]
    assert accuracy["KNN"] < accuracy["counted, likeliest"] < accuracy["forest, likeliest"] < 0.92
    gaussian, counted, recalibrated = (
        lesson.multiclass_log_loss(lesson.y_test, chances, lesson.levels)
        for chances in lesson.rival_beliefs.values()
    )
    assert gaussian > counted > recalibrated
    assert lesson.rival_beliefs["counted"][:, 0].mean() > 1.2 * np.mean(lesson.y_test == 1)
    low, _ = gap_interval(lesson, "counted, cost rule", "counted, likeliest")
    assert lesson.expected_gaps.mean() < low
    assert costs[FORESTS].max() < costs[RECALIBRATED] == costs.drop(FORESTS).min()


def test_a_bootstrap_that_ignores_rng_cannot_pass_by_luck():
    answer = ASSIGNMENTS[NAME].references["bootstrap_interval"]
    answer = re.sub(r"= rng\.", "= np.random.default_rng().", answer)
    assert graded_on(NAME, "bootstrap_interval", bootstrap_interval=answer).points == 0


def test_every_wrong_attempt_loses_points_and_no_right_one_does():
    files = sorted((REPOSITORY / "tests" / "labcheck" / "attempts").glob("*.json"))
    attempts = [a for path in files for a in json.loads(path.read_bytes())]
    ours = [attempt for attempt in attempts if attempt["assignment"] == NAME]
    assert ours
    for attempt in ours:
        exercise = attempt["function"]
        failed = graded_on(NAME, exercise, **{exercise: attempt["code"]}).exercises
        assert bool(failed) == (attempt["kind"] == "wrong"), attempt["id"]
