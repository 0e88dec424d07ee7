"""What 09-real-patients says is true, its mark is repeatable, and 2021 stays with the judge."""

import importlib
import json

import numpy as np
import pytest
from sklearn.metrics import log_loss, roc_auc_score

from example_course import graded, graded_notebook, lost, notebook_of, told
from lesson_code import graded_on, heavy, namespace
from lesson_figures import RULES
from scratch_course import ASSIGNMENTS, REPOSITORY, code, printed
from triagestaff.model.files import read_tree
from triagestaff.model.variants import simulated_answers

NAME, MODEL = "09-real-patients", "predict_urgent"
pytestmark = heavy(NAME)
PROJECT = ASSIGNMENTS[NAME]
CELLS = {cell.id: cell.source for cell in PROJECT.cells}
RANKING, CALIBRATION = f"{MODEL}-ranking", f"{MODEL}-calibration"
LEAKS = "WAITTIME LOV NUMMED ADMITHOS OBSHOS TRANOTH DIEDED INJURY".split()


def module(name):
    namespace(NAME)
    return importlib.import_module(name)


def scored(*lines):
    body = "\n    ".join(["known = train[train.IMMEDR.between(1, 5)]", *lines])
    return graded_on(NAME, MODEL, **{MODEL: f"def {MODEL}(train, visits):\n    {body}"})


@pytest.fixture(scope="module")
def ladder():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(REPOSITORY / "benchmarks")
        script = importlib.import_module("ladder")
    years = script.both_years()
    return *years, script.table_rows(*years)


def test_the_quoted_baselines_are_what_those_models_score(ladder):
    on_2021, on_2019, rows = ladder
    for quoted, found in [
        (module("forecast_scores").BASELINES_2019, on_2019),
        (module("private.scoring").BASELINES_2021, on_2021),
    ]:
        for name, figures in quoted.items():
            assert figures == pytest.approx(tuple(found.loc[name])[:2], abs=0.0006)
    assert "\n".join(rows) in (REPOSITORY / "docs" / "final-project.md").read_text("utf-8")


def test_the_points_reward_work_and_not_an_import(ladder):
    earned, estimated = (year["points"] for year in ladder[:2])
    assert earned[["base rate", "KNN", "boosting, with the codes below 1 called urgent"]].max() < 3
    assert earned.filter(like="without the reason").max() < 8
    assert 11.5 < earned["boosting with its defaults"] <= earned["logistic with the reason"] < 12.5
    assert earned["logistic with new features"] == 16
    assert (earned - estimated).abs().max() < 2


def test_the_text_states_the_rule_that_grading_uses():
    scores, text = module("forecast_scores"), CELLS[f"about-{MODEL}"]
    for test, scale in {RANKING: scores.AUC_SCALE, CALIBRATION: scores.SAVED_SCALE}.items():
        assert " | ".join(f"{earned:g} at {score:g}" for score, earned in scale.items()) in text
        assert max(scale.values()) == PROJECT.points[test]
    assert f"between {1 - scores.SUREST:.3f} and {scores.SUREST}" in text
    assert f"take {PROJECT.limits.cpu_seconds:g} seconds" in text
    assert all(rule in text + CELLS["about-recall_by_group"] for rule in RULES[NAME])
    points = [scores.points(area, scores.AUC_SCALE) for area in (0.3, 0.65, 0.715, 0.784, 0.9)]
    assert points == [0, 0, 2.25, 5.25, 6]


def test_the_scores_agree_with_scikit_learn_and_their_intervals_with_a_bootstrap():
    scores, rng = module("forecast_scores"), np.random.default_rng(0)
    p = rng.beta(1.5, 7, 3000).round(2).clip(0.01, 0.99)  # with many ties
    y, base = rng.random(3000) < p, np.full(3000, 0.2)

    def both(rows):
        saved = 1 - log_loss(y[rows], p[rows]) / log_loss(y[rows], base)
        return roc_auc_score(y[rows], p[rows]), saved

    ours = np.array([scores.auc(y, p), scores.loss_saved(y, p, 0.2)])
    assert ours[:, 0] == pytest.approx(both(np.arange(3000)))
    again = [both(rng.integers(0, 3000, 3000)) for _ in range(600)]
    assert ours[:, 1:] == pytest.approx(np.percentile(again, [2.5, 97.5], axis=0).T, abs=0.005)


def test_the_model_answer_is_true_of_the_reference():
    names = namespace(NAME)
    for shown in ("estimate", "thresholds", "admitted"):
        exec(CELLS[f"show-{shown}"], names)
    flagged, recall, precision = names["threshold_table"][0.1]
    assert 0.4 < flagged < 0.5 and recall == pytest.approx(0.8, abs=0.02) and precision < 0.5
    assert names["auc_2019"][1] < 0.792 < names["auc_2019"][2]
    admitted = names["two_opinions"].mean()["not urgent"]
    assert admitted["flagged"] == pytest.approx(1 / 6, abs=0.015)

    tables = []
    exec(CELLS["show-audit"], names | {"draw_audit": lambda table, *_: tables.append(table)})
    ages, groups = tables[0].loc["age"], tables[0].loc["ethnicity"]
    assert ages["recall"].round(1).tolist() == [0.6, 0.7, 0.8]
    assert ages["high"].iloc[0] + 0.1 < ages["low"].iloc[2]
    assert groups["low"].max() < groups["high"].min() and groups["urgent visits"].min() == 92


def test_the_simulated_models_run_from_weak_to_strong():
    results = [graded_on(NAME, MODEL, **{MODEL: way.cell}) for way in simulated_answers(PROJECT)]
    areas = [result.measured[RANKING].value for result in results]
    assert areas == sorted(areas) and areas[0] < 0.65 and areas[-1] > 0.76


def test_a_search_over_forests_with_no_seed_gets_the_same_points_twice():
    lines = [
        "from sklearn.ensemble import RandomForestClassifier as Forest",
        "from sklearn.model_selection import GridSearchCV, KFold",
        "columns = list({'AGE', 'PULSE', 'ARREMS', 'RESPR'})",
        "folds, grid = KFold(2, shuffle=True), {'max_depth': [4, 6]}",
        "search = GridSearchCV(Forest(10, n_jobs=-1), grid, cv=folds, n_jobs=-1)",
        "search.fit(known[columns], known.IMMEDR <= 2)",
        "return search.predict_proba(visits[columns])[:, 1]",
    ]
    first, second = scored(*lines), scored(*lines)
    assert first.measured == second.measured and 0 < first.scores[RANKING] < 6


@pytest.mark.parametrize("column", LEAKS)
def test_an_answer_that_reads_a_leak_is_told_so(column):
    result = scored(f"return visits.{column}.clip(0, 1) * visits['{column}'].gt(0)")
    assert result.points == 0 and f"{column} is a leak" in told(result, MODEL)


def test_so_is_one_that_learns_from_a_leak_and_fills_it_in():
    result = scored(
        "from sklearn.naive_bayes import GaussianNB",
        "model = GaussianNB().fit(known[['AGE', 'NUMMED']], known.IMMEDR <= 2)",
        "return model.predict_proba(visits.reindex(columns=['AGE', 'NUMMED']).fillna(0))[:, 1]",
    )
    assert "learns from NUMMED as an input" in told(result, MODEL)


BELLS = "from sklearn.naive_bayes import GaussianNB; c = ['AGE', 'ARREMS']"
FIT = f"{BELLS}; m = GaussianNB().fit(known[c], known.IMMEDR <= 2)"


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (f"{FIT}; return m.predict_proba(visits[c])[:, 0]", "probability of not urgent"),
        (f"{FIT}; return m.predict_proba(visits.sort_values('AGE')[c])[:, 1]", "in the order"),
        (f"{FIT}; return (m.predict_proba(visits[c])[:, 1] > 0.15) * 1", "only 0 and 1"),
        (f"{FIT}; return m.predict_proba(visits[c])[:, 1] / 2 + 0.3", "Weighted classes"),
        (f"{FIT}; return m.predict_proba(visits[c] * np.nan)[:, 1]", "SimpleImputer"),
        (f"{FIT}; return m.predict_proba(visits.to_numpy())[:, 1]", "Start both from INPUTS"),
        (f"{BELLS}; GaussianNB().fit(train[c], urgent_labels(train.IMMEDR))", "have no level out"),
        (
            f"known = to_be_scored(raw_visits); {FIT}; return m.predict_proba(visits[c])[:, 1]",
            "hold 2019",
        ),
        (
            "from sklearn.tree import DecisionTreeClassifier as Tree; c = ['AGE', 'IMMEDR']; "
            "m = Tree().fit(known[c], known.IMMEDR <= 2); "
            "return m.predict_proba(visits.reindex(columns=c))[:, 1]",
            "learns from IMMEDR",
        ),
    ],
)
def test_a_common_slip_in_a_model_is_named(line, said):
    found = scored(line).exercises[MODEL]
    assert said in " ".join([*found.messages.values(), *found.explanations.values()])


def test_a_model_that_fails_its_check_gets_no_estimate():
    names = namespace(NAME, **{MODEL: f"def {MODEL}(train, visits): return visits.AGE / 100"})
    with pytest.raises(AssertionError, match="same forecasts"):
        exec(CELLS["show-estimate"], names)


def test_a_wrong_helper_costs_once_and_the_score_says_that_it_was_put_right():
    wrong = "def urgent_labels(codes): return (codes <= 2).to_numpy(float)"
    result = graded(notebook_of(PROJECT, urgent_labels=wrong), PROJECT)
    assert lost(result) == {"urgent_labels"}
    assert result.measured[RANKING].put_right == ["urgent_labels"]


def test_ethnicity_is_no_input_and_a_students_own_slip_is_not_called_a_leak():
    assert "RACERETH is for the audit" in told(scored("return visits['RACERETH'] / 4"), MODEL)
    said = told(scored("return known[['AGE']]['LOV']"), MODEL)
    assert "KeyError" in said and "leak" not in said


def test_the_students_process_gets_only_the_inputs_of_2021():
    spy = f"""
import gc, pathlib
def {MODEL}(train, visits):
    if len(visits) > 10_000 and 2021 in set(visits.YEAR):
        tables = [t for t in gc.get_objects() if isinstance(t, pd.DataFrame) and "YEAR" in t]
        seen = {{c for t in tables if (t.YEAR == 2021).any() for c in t}}
        files = [p.name for p in pathlib.Path().rglob("*2021*")]
        raise ValueError(f"beyond: {{sorted(seen - set(INPUTS))}} {{files}} in {{len(seen)}}")
    return np.full(len(visits), 0.1)"""
    notebook = notebook_of(PROJECT, **{MODEL: spy})
    notebook.cells.append(code(f"open({str(PROJECT.folder / 'private/nhamcs-2021.csv.gz')!r})"))
    result = graded(notebook, PROJECT)
    assert lost(result) == {MODEL} and "beyond: [] [] in 16" in told(result, MODEL)
    (added,) = (
        each for each in graded_notebook(result).cells if each.id.startswith("student-cell")
    )
    assert "PermissionError" in printed(added)
    assert not {"IMMEDR", "RACERETH", *LEAKS} & set(module("nhamcs").INPUTS)


def test_the_release_has_the_conditions_of_use_and_nothing_of_2021():
    files = read_tree(REPOSITORY / "release" / NAME)
    assert sorted(name for name in files if name.endswith(".gz")) == [
        "nhamcs-2018.csv.gz",
        "nhamcs-2019.csv.gz",
    ]
    title = "".join(json.loads(files[PROJECT.file_name])["cells"][0]["source"])
    for text in (title, files["DATA.md"].decode()):
        assert "restrictions.htm" in text and "NHAMCS emergency department public-use files" in text
