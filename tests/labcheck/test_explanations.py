"""Wrong answers that the catalogue has not seen get a cause, and never an untrue one."""

import pytest

from explanations import in_feedback, in_the_notebook, load
from labcheck.checks.diagnosis import recognise
from lesson_code import graded_on, swept
from scratch_course import ASSIGNMENTS
from triagestaff.engine.grade import grade_answers
from triagestaff.engine.job import Options

FIRST = {attempt["id"]: attempt for attempt in load("first")}


LATER = "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "twelfth", "thirteenth"
ALL = FIRST | {attempt["id"]: attempt for name in LATER for attempt in load(name)}


def told(attempt, tell=in_the_notebook, where=None):
    exercise = attempt["function"]
    return tell(where or attempt["assignment"], exercise, **{exercise: attempt["code"]})


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["first", "second"])
def test_the_notebook_gives_a_cause_for_eight_failures_in_ten(name):
    failures = list(filter(None, (told(each) for each in load(name) if each["kind"] == "wrong")))
    assert len(failures) > 70
    assert sum(each.has_cause for each in failures) >= 0.8 * len(failures)
    for each in failures:
        assert each.has_cause or "hint(" in each.text


@pytest.mark.parametrize(
    ("attempt", "true", "untrue"),
    [
        ("B089", "`rows[j]`", "add"),
        ("B033", "ties", "NumPy"),
        ("B141", "too small", "Keep p away"),
        ("B122", "tables[j][B[i][j]][c]", "Your result has a row"),
        ("PW14", "float", "tie"),
        ("B009", 'the comparison `p["spo2"] >= 91`', "hint("),
        ("B117", "Each expected row sums to 1", "hint("),
        ("B150", "write & and |", "Use a.any()"),
        ("B148", "prints", "hint("),
        ("PW08", "There is no `abs` in math", "hint("),
        ("G027", "one and the same list", "which way round"),
        ("G046", "lists, arrays and pandas", "the axis of"),
        ("H037", "`(X - q1) / (q3 - q1)` divides by 0", "hint("),
        ("H097", "returned [1, 2, 1]", "between 0 and 1"),
        ("H099", "`len(in_group)`", "largest value"),
        ("H100", "Was it ever added", "iloc"),
        ("S001", "which axis `len(readings)` counts", "which way round"),
        ("S021", "consciousness", "the number in"),
        ("S090", "exactly 0", "equally likely"),
        ("S157", "In fit, look at how far `return self` is indented", "hint("),
        ("S159", "In predict_proba, look at", "In fit"),
        ("S160", "Your `fit` is right", "no intercept"),
        ("S163", "predict_proba never uses its argument X", "In fit"),
        ("S164", "works on a copy", "type of value"),
        ("T026", "fails when it is made again", "wrong on None"),
        ("T032", "shown or closed", "After `plt.show()`"),
        ("T066", "the starting value in `bestScore = 0`", "positions"),
        ("T070", "Look at `scores`: lists", "`max(scores)`"),
        ("T117", "both sides of `count > best_count`", "hint("),
        ("E052", "is made once and then shared by every call", "hint("),
        ("E070", "`self.weights_ = None`, which runs when the object is made", "hint("),
        ("E143", "both sides of `scores[i] > best`", "indented"),
        ("E163", "`losses_ = []`, which runs once for the class", "7 too many"),
        ("E169", "the starting value in `best, best_score = 0, 0`", "that is needed there"),
        ("N010", "each rule overwrites the more urgent ones", "hint("),
        ("N067", "Your priors are right", "hint("),
        ("N095", "`np.median(X, axis=0)`", "spread"),
        ("N168", "runs once before the loop", "indented"),
        ("X080", "`ax.set_xlabel = ...` only stores a value", "hint("),
        ("X094", "`weights.sum(axis=1)`, which has lost an axis", "keepdims"),
        ("X100", "`np.bincount(values[y == c])`", "hint("),
        ("X146", "never uses its argument X or y", "Call its `fit`"),
        ("Z062", "is indented", "cost you nothing"),
        ("Z097", "the shape of `sigmoid(z) - y` lines up with", "the axes in"),
        ("Q021", "`symptoms[y == c, j].sum()`", "the comparison"),
        ("Q087", "hint(", "gives the loop"),
        ("Z028", "gap_to_top(", "the number in"),
        ("S181", "has no line or marker, but the exercise asks for the points (0.01", "parts"),
    ],
)
def test_what_is_said_is_true_of_the_code(attempt, true, untrue):
    text = told(ALL[attempt]).text
    assert true in text and untrue not in text


@pytest.mark.parametrize(
    ("exercise", "old", "new", "said"),
    [
        ("LogisticModel", "weights_", "weight_", "no `.weights_`. It has `.weight_`"),
        ("LogisticModel", "losses_", "losses", "It has `.losses`"),
        ("LogisticModel", "def predict_proba", "def predict_prob", "It has `.predict_prob`"),
        ("search_penalty", "LogisticRegression()", "LogisticRegression", "needs parentheses"),
        ("cv_loss", "StandardScaler()", "StandardScaler", "needs parentheses"),
    ],
)
def test_a_misspelt_part_of_a_class_or_a_pipeline_is_named(exercise, old, new, said):
    reference = ASSIGNMENTS["08-logistic"].references[exercise]
    assert old in reference
    answer = {exercise: reference.replace(old, new)}
    assert said in in_the_notebook("08-logistic", exercise, **answer).text


def test_a_call_with_a_star_does_not_stop_the_search():
    answer = """def manhattan(a, b):
    pair = a, b
    return np.abs(np.subtract(*pair)).max(axis=-1) + np.add(0, *[0])"""
    assert "which function" in in_the_notebook("02-knn", "manhattan", manhattan=answer).text


def test_feedback_names_the_method_and_the_place_too():
    assignment = ASSIGNMENTS["08-logistic"]
    answers = assignment.references | {"LogisticModel": ALL["S157"]["code"]}
    result = grade_answers(assignment, answers, Options(only="LogisticModel"))
    assert "In fit, look at how far `return self`" in result.exercises["LogisticModel"].slip


def test_a_mistake_is_not_named_for_an_answer_that_passes_a_call_which_it_fails():
    known = {"no intercept": ["~1111", "~2222"]}
    assert recognise(["~1111", "~3333"], known) == "no intercept"
    assert recognise(["right", "~2222"], known) is None


def test_a_right_answer_is_told_which_earlier_one_to_mend():
    ruler = """def nearest_neighbors(X_train, x, k, distance):
    return np.argsort(np.linalg.norm(X_train - x, axis=1), kind="stable")[:k]"""
    text = in_the_notebook("02-knn", "knn_predict", nearest_neighbors=ruler).text
    assert text.splitlines()[1:] == [
        "  This uses nearest_neighbors, which fails its own checks. Mend that first."
    ]


def test_a_changed_argument_is_not_put_down_to_an_unrelated_slip():
    in_place = """def to_celsius(tenths):
    tenths[tenths < 0] = np.nan
    return (tenths / 10 - 32) / 1.8"""
    text = in_the_notebook("09-real-patients", "to_celsius", to_celsius=in_place).text
    assert "copy" in text and "One small change" not in text


def test_a_wrong_test_for_stopping_is_not_called_needless():
    stops_early = """def k_means(X, centers, max_rounds):
    for _ in range(max_rounds):
        new = move_centers(X, assign_clusters(X, centers), centers)
        if np.min(np.abs(new - centers)) < 1e-9:
            break
        centers = new
    return centers"""
    text = in_the_notebook("14-clusters", "k_means", k_means=stops_early).text
    assert "when `if np.min(np.abs(new - centers)) < 1e-9:` applies" in text


def test_an_answers_own_typing_error_is_not_blamed_on_an_earlier_one():
    answers = {
        "majority_vote": "def majority_vote(labels): return 0",
        "knn_predict": "def knn_predict(*given): return majority_vote(gievn)",
    }
    assert "Did you mean `given`?" in in_the_notebook("02-knn", "knn_predict", **answers).text


@pytest.mark.sweep
@pytest.mark.parametrize("name", swept())
def test_feedback_explains_what_the_notebook_did_and_right_attempts_lose_nothing(
    built_lesson, name
):
    course = built_lesson(name)
    catalogue = course.catalogue(course.assignment(name))
    for attempt in (each for each in FIRST.values() if each["assignment"] == name):
        exercise, seen = attempt["function"], told(attempt)
        if attempt["kind"] == "right":
            assert not seen, attempt["id"]
            assert not graded_on(name, exercise, **{exercise: attempt["code"]}).exercises
        elif seen and seen.has_cause:
            assert told(attempt, in_feedback, catalogue).has_cause, attempt["id"]
