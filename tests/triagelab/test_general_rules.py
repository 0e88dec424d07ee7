"""What a lesson states as a rule holds on twelve cohorts, by the lesson's own code."""

import contextlib
import io
import re
from functools import cache
from unittest.mock import Mock, patch

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import triagelab
from lesson_code import namespace
from scratch_course import ASSIGNMENTS
from triagestaff.model.cells import is_test

pytestmark = [pytest.mark.sweep, pytest.mark.xdist_group("cohorts")]

SEEDS = [42, *range(11)]


def run_lesson(name, **replaced):
    """The notebook's names after each of its cells, and what each printed, on other data."""
    names, after = {"__name__": "__main__"}, {}
    with patch.multiple(triagelab, plots=Mock(), **replaced):
        for cell in ASSIGNMENTS[name].cells:
            if cell.cell_type == "code" and not is_test(cell):
                with contextlib.redirect_stdout(io.StringIO()) as text:
                    exec(cell.source, names)
                figures = [float(n) for n in re.findall(r"-?\d+\.\d+", text.getvalue())]
                after[cell.id] = names | {"figures": figures}
    return after


@pytest.fixture(scope="module")
def on_cohorts():
    first = namespace("01-patients")
    splits = []
    for seed in SEEDS:
        parts = first["split_patients"](first["generate_patients"](4000, seed), 42)
        splits.append([part.to_numpy(dtype=float if part.ndim == 2 else int) for part in parts])
    return cache(lambda name: [run_lesson(name, load_split=lambda s=split: s) for split in splits])


def test_red_is_rarest_and_the_nurse_sets_a_ceiling():
    first = namespace("01-patients")
    for seed in SEEDS:
        cohort = first["generate_patients"](4000, seed)
        assert cohort["level"].value_counts().index[[0, -1]].tolist() == [4, 1]
        by_the_book = first["protocol_level"](cohort, first["early_warning_score"](cohort))
        assert 0.89 < np.mean(by_the_book == cohort["level"]) < 0.93


def test_accuracy_hides_missed_red_patients(on_cohorts):
    for after in on_cohorts("02-knn"):
        end = after["show-precision_recall"]
        assert end["knn_recall"][0] < after["show-library"]["figures"][0]
        assert end["knn_recall"][0] < end["knn_precision"][0]
        counts = end["triage_confusions"]
        assert np.triu(counts, 1).sum() > np.tril(counts, -1).sum()


def test_scaling_k_distance_and_noise(on_cohorts):
    winners, best_ks = [], []
    for after in on_cohorts("03-scaling"):
        end = after["show-test-score"]
        none, *scaled = end["rival_accuracies"].values()
        assert min(scaled) - none > 0.1 > max(scaled) - min(scaled)
        euclidean, manhattan, chebyshev = after["show-metrics"]["figures"]
        assert manhattan > euclidean > chebyshev
        assert end["trial_scores"] == sorted(end["trial_scores"], reverse=True)
        winners.append(max(end["rival_accuracies"], key=end["rival_accuracies"].get))
        best_ks.append(end["choose_k"](end["surveyed_ks"], end["survey_scores"]))
    assert winners.count("standardized") == 7
    assert (min(best_ks), max(best_ks)) == (7, 15)


def test_bells_are_over_confident_and_dropping_columns_is_no_cure(on_cohorts):
    for after in on_cohorts("04-gaussian-nb"):
        accuracy, *_, confidence = after["show-gaussian_nb_predict"]["figures"]
        assert confidence > accuracy + 0.1
        assert max(after["show-dropping"]["figures"]) < 0.7


def test_counting_helps_and_repeated_evidence_hurts(on_cohorts):
    beat_mixed = 0
    for after, knn in zip(on_cohorts("05-categorical-nb"), on_cohorts("02-knn"), strict=True):
        gaussian, mixed, counted = after["show-mixed_log_scores"]["figures"]
        assert mixed > gaussian + 0.1
        assert counted > knn["show-library"]["figures"][0]
        beat_mixed += counted > mixed
        accuracy, confidence, _ = after["show-repeat_evidence"]["pasting_effect"].to_numpy().T
        assert accuracy[-1] < accuracy[0] and confidence[-1] > confidence[0]
        assert confidence[0] < accuracy[0]
        assert after["show-correlations"]["figures"][0] < -0.4
    assert beat_mixed == 10


@pytest.mark.parametrize("seed", SEEDS)
def test_the_depot(seed):
    log = triagelab.load_handoffs(seed)
    after = run_lesson("06-handoffs", load_handoffs=lambda: log)
    loss, auc, twice_loss, twice_auc, zeros_loss, _ = after["show-experiments"]["figures"]
    assert twice_loss > loss and abs(twice_auc - auc) < 0.02
    assert zeros_loss > loss
    past, _, recent, future = after["show-base-rate"]["figures"]
    assert past < 0.08 and min(recent, future) > 2.5 * past
    lazy, bayes, logistic, new_bayes, new_logistic = after["show-contest"]["figures"][2::3]
    assert lazy > bayes > new_bayes > new_logistic and bayes > logistic > new_logistic
    end = after["show-cost_threshold"]
    assert end["runner_costs"][10] < end["runner_costs"][50]
    assert roc_auc_score(end["peak_missed"], end["peak_forecast"]) > 0.9


def test_the_cost_rule_needs_recalibration(on_cohorts):
    raw_helped = 0
    for after in on_cohorts("07-decisions"):
        knn, bayes = after["show-difference"]["figures"]
        gaussian, counted, recalibrated = after["show-multiclass_log_loss"]["figures"]
        table = after["show-forest"]["rival_table"]
        likeliest, raw_rule, recalibrated_rule = table["mean cost"][
            ["counted, likeliest", "counted, cost rule", "recalibrated, cost rule"]
        ]
        assert knn < bayes < table["accuracy"]["forest, likeliest"] < 0.92
        assert gaussian > counted > recalibrated
        assert recalibrated_rule < likeliest
        raw_helped += raw_rule < likeliest
    assert raw_helped == 9
