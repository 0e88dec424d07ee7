"""What 06-handoffs tells students, and gives marks for, is true of its own code."""

from functools import cache
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import CategoricalNB

from explanations import in_the_notebook
from lesson_code import namespace
from scratch_course import ASSIGNMENTS
from triagelab import load_handoffs

NAME = "06-handoffs"
pytestmark = [pytest.mark.sweep, pytest.mark.xdist_group(NAME)]
OWN_SEED = 1
OTHER_LOGS = [42, 0, *range(2, 11)]


@cache
def run(seed):
    names, log = namespace(NAME) | {"plots": Mock(), "reveal": Mock()}, load_handoffs(seed)
    for part in ("log", "past", "validation", "recent", "future"):
        names[part] = log.loc[names[part].index]
    for cell in ASSIGNMENTS[NAME].cells:
        if cell.id.startswith("show-"):
            exec(cell.source, names)
    return SimpleNamespace(**names)


@pytest.fixture
def lesson():
    """The log that students get."""
    return run(OWN_SEED)


@pytest.fixture(params=[OWN_SEED, *OTHER_LOGS])
def depot(request):
    """For what is stated as a rule."""
    return run(request.param)


def forecast(depot, inputs, weeks):
    return depot.your_p_missed(inputs(depot.past), depot.past["missed"], inputs(weeks))


def on_validation(depot, idea):
    return forecast(depot, depot.trial_ideas[idea], depot.validation)


def test_a_quiet_signal_cancels_a_loud_one_and_a_missing_one_does_not(lesson):
    p = lesson.your_p_missed(lesson.X_small, lesson.y_small, [[1, 0], [1, np.nan]])
    assert p == pytest.approx([1 / 2, 2 / 3])


def test_question_1_both_ideas_worsen_the_log_loss(lesson):
    (loss, auc), (twice_loss, twice_auc), (zeros_loss, zeros_auc) = lesson.idea_results.values()
    assert min(twice_loss, zeros_loss) > 1.1 * loss
    assert 0 < auc - twice_auc < 0.01 and round(auc - zeros_auc, 2) == 0.03


def test_question_1_one_outage_counted_twice_exaggerates_but_keeps_the_order(depot):
    once, twice = (on_validation(depot, idea) for idea in ("four signals", "both alarms"))
    outage = depot.validation["belt_alarm"].to_numpy() == 1
    really = depot.validation_missed[outage].mean()
    assert depot.alarms_alike.mean() > 0.98
    assert twice[outage].mean() > max(really, once[outage].mean() + 0.1)
    assert pd.Series(once).rank(pct=True)[outage].mean() > 0.8
    assert pd.Series(once).corr(pd.Series(twice), method="spearman") > 0.95


def test_question_1_silence_read_as_0_is_false_reassurance(depot):
    silent = depot.validation["scan_gap"].isna().to_numpy()
    ignored, as_0 = (on_validation(depot, idea) for idea in ("four signals", "silence read as 0"))
    missed = depot.validation_missed
    assert depot.silence_by_outcome[1] > 3 * depot.silence_by_outcome[0]
    assert np.all(as_0[silent] < ignored[silent]) and missed[silent].mean() > 2 * missed.mean()
    real_0 = depot.validation["scan_gap"].to_numpy() == 0
    assert np.all(as_0[real_0] > ignored[real_0])


def test_over_three_times_as_many_miss_in_the_peak_season(lesson):
    rates = lesson.missed_each_week
    assert 3 < rates.loc[9:].mean() / rates.loc[:8].mean() < 4


def test_the_old_prior_understates_the_risk_and_the_new_one_comes_closer(depot):
    def gaps(p):
        cases = pd.DataFrame({"gap": depot.peak_missed - p, "band": np.minimum(p * 8, 7) // 1})
        bands = cases.groupby("band")["gap"]
        return bands.mean()[bands.size() >= 20]

    stale, shifted = gaps(depot.stale_forecast), gaps(depot.peak_forecast)
    assert stale.loc[:5].min() > 0 and shifted.abs().mean() < stale.mean()
    one_in_three = abs(depot.stale_forecast - 1 / 3) < 0.1
    assert depot.peak_missed[one_in_three].mean() > 0.5


def test_the_threshold_lands_near_the_bottom_of_the_curve(lesson):
    costs = lesson.runner_costs
    assert costs[10] < 1.2 * min(costs) and costs[50] > 1.5 * costs[10]


def test_logistic_regression_loses_its_lead_once_naive_bayes_counts_silence_too(depot):
    past, future = (weeks[depot.signals].fillna(2) for weeks in (depot.past, depot.future))
    counting = CategoricalNB().fit(past, depot.past["missed"]).predict_proba(future)[:, 1]
    rivals = (depot.rival_forecasts[name] for name in ("Naive Bayes", "logistic regression"))
    ignoring, logistic, counting = (
        depot.log_loss(depot.peak_outcomes, p) for p in (*rivals, counting)
    )
    assert logistic < ignoring - 0.05 and abs(counting - logistic) < 0.015


def test_question_2_complaints_would_look_excellent_on_the_log(lesson):
    p = forecast(lesson, lambda weeks: weeks[[*lesson.signals, "complaint"]], lesson.future)
    assert roc_auc_score(lesson.peak_missed, p) > 0.98
    assert roc_auc_score(lesson.peak_missed, lesson.stale_forecast) < 0.96


def test_question_2_no_new_prior_mends_a_signal_that_changed_its_meaning(lesson):
    rng, y = np.random.default_rng(0), lesson.peak_outcomes
    changed = lesson.log.assign(scan_gap=rng.integers(0, 2, len(lesson.log)))
    recent, future = (changed.loc[w.index, lesson.signals] for w in (lesson.recent, lesson.future))
    stale = forecast(lesson, lambda weeks: weeks[lesson.signals], future)
    best_shift = min(
        lesson.log_loss(y, lesson.shift_prior(stale, lesson.rate_before_peak, rate))
        for rate in np.linspace(0.01, 0.99, 99)
    )
    trained_again = lesson.your_p_missed(recent, lesson.recent["missed"], future)
    assert lesson.log_loss(y, trained_again) < 0.8 * best_shift


@pytest.mark.parametrize("kinds", ["set(y)", "pd.unique(y)"])
def test_unsorted_classes_are_named_in_the_notebook(kinds):
    answer = ASSIGNMENTS[NAME].references["fit_bernoulli"].replace("np.unique(y)", kinds)
    told = in_the_notebook(NAME, "fit_bernoulli", fit_bernoulli=answer)
    assert "not in sorted order" in told.text
