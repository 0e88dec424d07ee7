"""What 02-knn says is true of a run, also for a student whose answers are wrong."""

import re
from unittest.mock import Mock

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from explanations import in_the_notebook
from lesson_code import graded_on, heavy, namespace
from scratch_course import ASSIGNMENTS
from triagelab import load_patients, load_split
from triagestaff.model.variants import mistakes

NAME = "02-knn"
pytestmark = heavy(NAME)
CELLS = {cell.id: cell.source for cell in ASSIGNMENTS[NAME].cells}
MISTAKES = {f"{each.exercise}__{each.name}": each for each in mistakes(ASSIGNMENTS[NAME])}


def after(*cells, **answers):
    names = namespace(NAME, **answers) | {"plots": Mock()}
    for cell in ("show-library-fit", *cells):
        exec(CELLS[cell], names)
    return names


@pytest.fixture(scope="module")
def lesson():
    return after()


def test_most_missed_red_patients_are_more_than_one_level_off():
    _, one_off, *further = after("show-confusion_counts")["triage_confusions"][0]
    assert sum(further) > one_off


def test_accuracy_barely_feels_the_missed_red_patients(lesson):
    counts = confusion_matrix(lesson["y_test"], lesson["library_levels"])
    assert (counts[0, 1:].sum(), counts[0].sum(), counts[1:, 0].sum()) == (17, 40, 1)
    assert counts[0, 1:].sum() / counts.sum() < 0.02
    assert np.triu(counts, 1).sum() > np.tril(counts, -1).sum()


def test_red_patients_are_rare_scattered_and_often_outnumbered(lesson):
    X, y = lesson["X_train"], lesson["y_train"]
    assert np.bincount(y)[1:].argmin() == 0
    assert np.argmax([X[y == level].var(axis=0).sum() for level in range(1, 6)]) == 0
    rows = lesson["library_knn"].kneighbors(lesson["X_test"][lesson["y_test"] == 1])[1]
    assert np.mean((y[rows] == 1).sum(axis=1) <= 4) > 0.4


def test_each_arrival_is_measured_against_every_record(lesson):
    measured = []

    def counting(a, b):
        measured.append(len(a))
        return lesson["manhattan"](a, b)

    lesson["knn_predict"](lesson["X_train"], lesson["y_train"], lesson["X_test"][:2], 9, counting)
    assert measured == [3000, 3000]


def test_the_quoted_ceiling_is_what_the_first_lesson_finds(capsys):
    first = namespace("01-patients")
    _, X_test, _, y_test = first["split_patients"](load_patients(), 42)
    levels = first["protocol_level"](X_test, first["early_warning_score"](X_test))
    assert round(np.mean(levels == y_test), 1) == 0.9
    assert round(np.mean(y_test == 4), 1) == 0.4
    after("show-precision_recall")
    red = levels[y_test == 1]
    assert f"in assignment 1: {np.sum(red == 1)} of {len(red)}." in capsys.readouterr().out


def test_the_given_settings_win_the_cross_validation_and_owe_much_to_scaling():
    X, _, y, _ = load_split()

    def accuracy(k, metric, scaler=StandardScaler):
        model = make_pipeline(scaler(), KNeighborsClassifier(k, metric=metric, algorithm="brute"))
        folds = StratifiedKFold(5, shuffle=True, random_state=42)
        return cross_val_score(model, X, y, cv=folds).mean()

    ks = [1, 3, 5, 7, 9, 11, 15, 21, 31, 51, 101]
    assert max(ks, key=lambda k: accuracy(k, "euclidean")) == 9
    assert accuracy(9, "manhattan") > max(accuracy(9, "euclidean"), accuracy(9, "chebyshev"))
    assert accuracy(9, "manhattan") > accuracy(9, "manhattan", lambda: "passthrough") + 0.1


def test_each_other_ball_drops_one_of_the_rulers_bs_for_an_a():
    names = after("show-vote-panels")
    panels = {title: set(rows) for title, (_, rows) in names["vote_panels"].items()}
    assert list(panels) == ["Euclidean says B", "Manhattan says A", "Chebyshev says A"]
    ruler, *others = panels.values()
    for rows in others:
        assert names["y_small"][[*ruler - rows, *rows - ruler]].tolist() == ["B", "A"]


def test_an_answer_that_agrees_on_nobody_is_told_so_of_the_tied_votes_too(capsys):
    after("show-knn_predict", knn_predict="def knn_predict(X, y, new, k, d): return [0] * len(new)")
    assert re.findall(r"\d+", capsys.readouterr().out) == ["0", "1000", "45", "0"]


def test_a_single_prediction_is_not_counted_for_every_patient(capsys):
    after("show-knn_predict", knn_predict=MISTAKES["knn_predict__return_inside_loop"].cell)
    said = capsys.readouterr().out
    assert "shape (1,)" in said and "agree" not in said


def test_a_wrong_confusion_matrix_does_not_change_how_many_red_patients_were_found(capsys):
    after("show-precision_recall", confusion_counts=MISTAKES["confusion_counts__transposed"].cell)
    assert "by KNN: 23 of 40" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("knn_predict__labels_cut_to_the_first", "long label is cut"),
        ("majority_vote__order_of_a_set", "order of a set"),
    ],
)
def test_cut_labels_and_the_order_of_a_set_do_not_pass_by_luck(name, cause):
    exercise, cell = MISTAKES[name].exercise, MISTAKES[name].cell
    assert cause in in_the_notebook(NAME, exercise, **{exercise: cell}).text
    failed = graded_on(NAME, exercise, **{exercise: cell}).exercises[exercise].messages
    assert any(test.hidden and test.id in failed for test in ASSIGNMENTS[NAME].tests)
