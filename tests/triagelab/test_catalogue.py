"""Every wrong answer loses points and is explained; no right answer loses any."""

import json
import tomllib
from collections import Counter

import matplotlib
import pytest

from labcheck import CheckFailed
from labcheck.checks.diagnosis import recognise
from lesson_code import checked_exercises, graded_on, heavy, namespace, right_answers, swept
from scratch_course import ASSIGNMENTS, REPOSITORY
from triagestaff.model.variants import mistakes, read_variants

each_assignment = pytest.mark.parametrize("name", swept())


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_every_exercise_has_mistakes_right_answers_and_hints(name):
    assignment = ASSIGNMENTS[name]
    wrong = Counter(mistake.exercise for mistake in mistakes(assignment))
    right = Counter(answer.exercise for answer in right_answers(name))
    guide = tomllib.loads((assignment.folder / "exercises.toml").read_text("utf-8"))
    assert list(guide) == list(checked_exercises(assignment))
    for exercise in checked_exercises(assignment):
        assert wrong[exercise] >= 3 and right[exercise] >= 2
        assert len(guide[exercise]["hints"]) in (2, 3)


def test_a_mistake_brings_the_imports_that_it_uses(tmp_path):
    text = "import os.path\nimport re\ndef f__joined():\n    return os.path.join('a')"
    (tmp_path / "mistakes.py").write_text(text)
    (mistake,) = read_variants(tmp_path / "mistakes.py")
    assert mistake.cell.startswith("import os.path\n\ndef f()")


def test_the_catalogue_is_large():
    assert sum(len(mistakes(assignment)) for assignment in ASSIGNMENTS.values()) >= 120


@each_assignment
def test_every_mistake_fails_a_hidden_test_and_is_told_from_the_others(built_lesson, name):
    course = built_lesson(name)
    catalogue = course.catalogue(course.assignment(name))
    hidden = {test.id for test in catalogue.assignment.tests if test.hidden}
    for mistake, outcomes in catalogue.known.items():
        assert hidden & set(outcomes), mistake.name
        assert all(outcomes.values()), f"{mistake.name} breaks the test itself"
        assert catalogue.recognise(mistake.exercise, outcomes) == [mistake]


@each_assignment
def test_a_mistake_that_the_examples_catch_gets_its_sentence_from_the_release(name):
    assignment = ASSIGNMENTS[name]
    table = json.loads((REPOSITORY / "release" / name / "diagnoses.json").read_bytes())
    caught = 0
    checkable = [m for m in mistakes(assignment) if not assignment.exercises[m.exercise].is_choice]
    for mistake in checkable:
        names = namespace(name, **{mistake.exercise: mistake.cell})
        for test in (t for t in assignment.exercises[mistake.exercise].tests if not t.hidden):
            try:
                exec(test.source, dict(names))  # as in the student's own notebook
            except CheckFailed as error:
                assert recognise(error.outcomes, table[mistake.exercise]) == mistake.sentence
                caught += 1
    assert caught >= len(checkable) - (name == "02-knn")  # One there shows only in rounding.


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        pytest.param(name, answer, id=f"{name}-{answer.exercise}-{answer.name}", marks=heavy(name))
        for name in ASSIGNMENTS
        for answer in right_answers(name)
        if answer.name != "slow_loops"  # Once is enough: test_every_assignment grades it in full.
    ],
)
def test_a_right_answer_passes_its_own_tests_and_those_that_build_on_it(name, answer, capsys):
    assignment = ASSIGNMENTS[name]
    users = {
        exercise.name
        for exercise in checked_exercises(assignment).values()
        if any(
            answer.exercise in part
            for part in [exercise.reference, *(t.source for t in exercise.tests)]
        )
    }
    assert answer.exercise in users
    for user in users:
        result = graded_on(name, user, **{answer.exercise: answer.cell})
        assert result.exercises == {}
        assert result.points == sum(test.points for test in assignment.exercises[user].tests)

    # Validate fails a test that writes to stderr. The grader does not, so it cannot show that.
    names = namespace(name, **{answer.exercise: answer.cell})
    for test in (test for test in assignment.tests if test.exercise in users):
        exec(test.source, names)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("name", "exercise", "imported", "body"),
    [
        (
            "02-knn",
            "euclidean",
            "metrics.pairwise import euclidean_distances as f",
            "f(np.atleast_2d(a[0]), [a[1]]).reshape(a[0].shape[:-1])",
        ),
        (
            "02-knn",
            "chebyshev",
            "metrics import DistanceMetric",
            "DistanceMetric.get_metric('chebyshev').pairwise(np.atleast_2d(a[0]), "
            "[a[1]]).reshape(a[0].shape[:-1])",
        ),
        (
            "02-knn",
            "knn_predict",
            "neighbors import KNeighborsClassifier as K",
            "K(a[3], metric=a[4].__name__).fit(a[0], a[1]).predict(a[2])",
        ),
        (
            "02-knn",
            "confusion_counts",
            "metrics import confusion_matrix as f",
            "f(a[0], a[1], labels=a[2])",
        ),
        (
            "03-scaling",
            "standardize",
            "preprocessing import StandardScaler as S",
            "S().fit(a[0]).transform(a[1])",
        ),
        (
            "04-gaussian-nb",
            "gaussian_nb_predict",
            "naive_bayes import GaussianNB as G",
            "G().fit(*a[:2]).predict(a[2])",
        ),
        ("06-handoffs", "log_loss", "metrics import log_loss as f", "f(*a, labels=[0, 1])"),
    ],
)
def test_calling_the_code_that_is_being_rebuilt_earns_nothing(name, exercise, imported, body):
    tests = ASSIGNMENTS[name].exercises[exercise].tests
    answer = f"from sklearn.{imported}\ndef {exercise}(*a):\n    return {body}"
    result = graded_on(name, exercise, **{exercise: answer})
    failures = result.exercises[exercise].messages
    assert result.points == 0
    assert len(failures) == len(tests)
    assert all("which this exercise rebuilds" in message for message in failures.values())
    assert "earns nothing" in " ".join(ASSIGNMENTS[name].cells[0].source.split())


@pytest.mark.filterwarnings("ignore")
@each_assignment
@pytest.mark.parametrize("which", [0, 1])
def test_the_lessons_own_cells_cope_with_lists_and_series(name, which):
    matplotlib.use("Agg")
    answers = [answer for answer in right_answers(name)[which::2] if answer.name != "slow_loops"]
    names = namespace(name, **{answer.exercise: answer.cell for answer in answers})
    if "X_train" in names:  # The containers are what is tried here, and fewer rows are quicker.
        names |= {part: names[part][:1000] for part in ("X_train", "y_train")}
    shown = [cell for cell in ASSIGNMENTS[name].cells if cell.id.startswith("show-")]
    assert shown
    for cell in shown:
        exec(cell.source, names)
