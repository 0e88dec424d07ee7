"""The notebooks' own code, run in a real kernel, gives the course's figures."""

import hashlib

import pytest

from lesson_code import namespace, swept
from lesson_figures import FIGURES, assert_expected_figures, assert_quoted_figures_were_printed
from scratch_course import read
from triagelab import load_patients

COHORT_SHA256 = "8fc8a72120bb6ae5c393646b520f16045a8c6f8a57ce963b8b36c755312f8013"


@pytest.mark.parametrize("name", swept(FIGURES))
def test_the_notebook_prints_the_expected_figures(built_lesson, name):
    assert_expected_figures(name, read(built_lesson(name).folder("solution", name)))


@pytest.mark.parametrize("name", swept())
def test_a_figure_in_the_text_was_printed_above_it(built_lesson, name):
    assert_quoted_figures_were_printed(name, read(built_lesson(name).folder("solution", name)))


def test_the_generator_makes_the_stored_cohort():
    cohort = namespace("01-patients")["generate_patients"](4000, 42)
    assert cohort["level"].value_counts().sort_index().tolist() == [158, 530, 780, 1671, 861]
    for table in (cohort, load_patients()):
        text = table.to_csv(index=False, lineterminator="\n")
        assert hashlib.sha256(text.encode()).hexdigest() == COHORT_SHA256


def test_the_distance_decides_the_small_example():
    knn = namespace("02-knn")
    votes = [
        knn["knn_predict"](knn["X_small"], knn["y_small"], [knn["new_point"]], k, knn[distance])[0]
        for k, distance in [(3, "euclidean"), (3, "manhattan"), (3, "chebyshev"), (1, "euclidean")]
    ]
    assert votes == ["B", "A", "A", "A"]
