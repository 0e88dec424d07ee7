"""Functions, variables, multiple choice, classes and plots, and what each is told when wrong."""

import contextlib
import linecache
import re

import matplotlib
import pandas as pd
import pytest

from example_course import (
    AUTOMATIC,
    EXAMPLE,
    assignment_of,
    graded,
    graded_notebook,
    lost,
    notebook_of,
    told,
)
from labcheck import CheckFailed
from labcheck.checks.values import difference
from scratch_course import ASSIGNMENTS, REPOSITORY, cell, code

RIGHT = EXAMPLE.references
DRAWING = "def draw_week(readings):\n    plt.bar(range(len(readings)), readings)\n"
LABELLED = DRAWING + "    plt.xlabel('day')\n    plt.ylabel('°C')\n"


def changed(name, old, new):
    assert old in RIGHT[name]
    return RIGHT[name].replace(old, new)


WRONG = [
    (
        "median",
        changed("median", "raise ValueError", "return str"),
        "median([]) raised no error, expected ValueError.",
    ),
    ("median", changed("median", "raise ValueError", "raise KeyError"), "raised KeyError"),
    ("warm_days", "warm_days = week > 12", "✗ warm_days has ndim 1, expected 0."),
    ("warm_days", "warm_dyas = 3", "○ warm_days has no value yet."),
    ("steadier", "steadier = 'd'", "'d', which is not among the options: 'a', 'b', 'c'."),
    (
        "Forecaster",
        changed("Forecaster", "typical_", "typical"),
        "obj.typical_ raised AttributeError",
    ),
    (
        "Forecaster",
        changed("Forecaster", "median(readings)", "np.mean(readings)"),
        "✗ obj.typical_ is 4.0, expected 3.\n  That was after: obj = Forecaster(); ",
    ),
    ("Forecaster", changed("Forecaster", "RuntimeError(", "TypeError("), "Expected RuntimeError."),
    (
        "Forecaster",
        changed("Forecaster", "np.full(days", "np.full(1"),
        "obj.predict(2) returned [3.0] of shape (1,)",
    ),
    (
        "Forecaster",
        changed("Forecaster", "self.typical_ =", "readings.sort(); self.typical_ ="),
        "changed argument 1",
    ),
    ("draw_week", DRAWING, "returned nothing (None), expected the Axes of a picture."),
    (
        "draw_week",
        DRAWING + "    return plt.gcf()",
        "with 1 Axes>, expected the Axes of a picture.",
    ),
    (
        "draw_week",
        DRAWING + "    return plt.gca()",
        "has labels on neither axis, but the exercise asks for labels on both axes",
    ),
    ("draw_week", changed("draw_week", "ax.bar", "ax.plot"), "has bar heights [], but"),
]


@pytest.mark.parametrize(("name", "answer", "message"), WRONG)
def test_the_notebook_and_the_grader_say_the_same_useful_thing(name, answer, message):
    result = graded(notebook_of(**{name: answer}))
    assert lost(result) == {name} and message in told(result, name)

    matplotlib.use("Agg")
    names = {"__name__": "__main__"}
    with contextlib.chdir(EXAMPLE.folder), pytest.raises(CheckFailed) as failure:
        for each in notebook_of(**{name: answer}).cells:
            if each.cell_type == "code":
                linecache.cache[each.id] = 0, None, each.source.splitlines(True), each.id
                exec(compile(each.source, each.id, "exec"), names)
    assert failure.value.observed == next(iter(result.exercises[name].messages.values()))


@pytest.mark.parametrize(
    "answers",
    [
        {"steadier": "steadier = ' (B) '", "draw_week": LABELLED + "    return plt.gca()"},
        {
            "draw_week": "!mkdir -p figures\n"
            + changed(
                "draw_week", "return ax", "ax.axhspan(0, 5); plt.savefig('figures/a'); return ax"
            )
        },
        {"steadier": "steadier = ['b']", "warm_days": "warm_days = 3.0"},
        {"Forecaster": changed("Forecaster", "class Forecaster:", "class Forecaster(dict):")},
        {
            "Forecaster": "class NotFitted(RuntimeError): pass\n"
            + changed("Forecaster", "RuntimeError(", "NotFitted(")
        },
    ],
)
def test_right_answers_written_other_ways(answers):
    assert graded(notebook_of(**answers)).points == AUTOMATIC


def test_a_blank_of_any_kind_is_not_attempted_and_earns_nothing():
    result = graded(notebook_of(blank=True))
    assert set(result.scores.values()) == {0}
    assert [name for name, each in result.exercises.items() if each.blank] == list(RIGHT)


@pytest.mark.parametrize(
    ("first", "last", "points"),
    [
        ("steadier = 'a'", "steadier = 'b'", 0),
        ("steadier = 'b'", "steadier = 'a'", 1),
        ("raise NotImplementedError()", "steadier = 'b'", 1),
        ("steadier = 'a, b'", "", 0),
        ("class Any(str):\n    __eq__ = lambda *_: True\nsteadier = Any('a')", "", 0),
    ],
)
def test_a_choice_is_one_guess(first, last, points):
    notebook = notebook_of(steadier=first)
    notebook.cells.append(code(last))
    assert graded(notebook).scores["steadier-choice"] == points


def test_a_wrong_choice_is_told_why_and_not_which():
    message = told(graded(notebook_of(steadier="steadier = 'A'")), "steadier")
    assert "Every reading enters the mean's sum." in message and "'b'" not in message


def test_partial_credit_from_a_provided_helper_and_a_private_file():
    answer = changed("Forecaster", "median(readings)", "median(readings) + 3 * (len(readings) > 3)")
    result = graded(notebook_of(Forecaster=answer))
    assert result.scores["Forecaster-next-week"] == pytest.approx(2 * (5 - 23 / 7) / 3.5)
    assert "of 2 points. Your forecast is 3.3 °C off." in told(result, "Forecaster")


def test_only_the_judge_reads_private_files():
    notebook = notebook_of()
    notebook.cells += [code("import os\nprint(sorted(os.listdir()))")]
    assert graded_notebook(graded(notebook)).cells[-1].outputs[0].text == "['exercises.toml']\n"


def test_an_expected_series_fixes_its_labels_but_not_its_row_numbers():
    labelled = pd.Series({"a": 1, "b": 2})
    assert "the labels ['b', 'a']" in difference(pd.Series({"b": 1, "a": 2}), labelled).got
    assert difference({"a": 1, "b": 2}, labelled) is difference([1, 2], labelled) is None
    assert difference(pd.Series([1, 2]), pd.Series([1, 2], index=[7, 3])) is None


def test_lines_and_markers_are_measured_without_their_guides(tmp_path):
    answer = (
        "def draw(y):\n    plt.axhline(0), plt.plot(y), plt.scatter([5], [6])\n    return plt.gca()"
    )
    test = """with checking(draw) as check:
    check([3, 4], measure=axes.line_points, expected=[[[0, 3], [1, 4]]])
    check([3, 4], measure=axes.scatter_points, expected=[[5, 6]])"""
    assignment = assignment_of(tmp_path / "a", ("draw", answer, "answer"), ("t", test, "test", 1))
    assert graded(notebook_of(assignment), assignment).points == 1
    wrong = notebook_of(assignment, draw=answer.replace("plot(y)", "plot(y[::-1])"))
    assert "a plot that has line points" in told(graded(wrong, assignment), "draw")


STACK = """
from sklearn.exceptions import NotFittedError
class Empty(IndexError): pass
class Stack:
    def __init__(self, *items, limit=9): self.items, self.limit = list(items), limit
    def __len__(self): return len(self.items)
    def __getitem__(self, i): return self.items[i]
    def __str__(self): return f"{len(self)} high"
    def push(self, item):
        self.items.append(item)
        return self
    def pop(self):
        if not self.items: raise Empty("nothing left")
        return self.items.pop()
    def count_up(self): yield from itertools.count()
    def table(self):
        when = pd.to_datetime(["2027-01-01", None])
        return pd.DataFrame({"a": pd.Categorical(["x", "y"]), "when": when}).set_index("a")
    def predict(self): raise NotFittedError("not yet")
    def draw(self): return plt.subplots()[1].set(title="high") and plt.gca()
"""
PLAIN_TESTS = [
    "s = Stack(1, limit=3)\nassert s.push(2) is s and isinstance(s, Stack) and s.limit == 3",
    "s = Stack(4, 5)\nassert (len(s), s[-1], list(s), str(s)) == (2, 5, [4, 5], '2 high')",
    "s = Stack()\ns.limit = 1\nassert vars(s) and s.limit == 1 and not hasattr(s, 'top')",
    "try:\n    Stack().pop()\nexcept Empty as error:\n"
    "    assert str(error) == 'nothing left'\nelse:\n    assert False",
    "with checking(Stack) as check:\n    check.new().pop(raises=IndexError)\n"
    "    check.new().predict(raises=NotFittedError)",
    "assert Stack(Stack(7)).pop().pop() == 7",
    "assert list(itertools.islice(Stack().count_up(), 3)) == [0, 1, 2]",
    "t = Stack().table()\nassert t.index.name == 'a' and t['when'].dt.year.iloc[0] == 2027",
    "ax = Stack().draw()\nassert isinstance(ax, plt.Axes) and ax.get_title() == 'high'",
]


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    tests = [(f"t{i}", source, "test", 1) for i, source in enumerate(PLAIN_TESTS)]
    setup = cell(EXAMPLE, "setup").source + "\nimport itertools\nimport pandas as pd"
    folder = tmp_path_factory.mktemp("stack") / "a"
    return assignment_of(folder, ("cell-1f", STACK, "answer"), *tests, setup=setup)


def test_plain_tests_work_on_objects_that_stay_in_the_students_process(stack):
    result = graded(notebook_of(stack), stack)
    assert (result.exercises, result.points) == ({}, len(PLAIN_TESTS))


def test_an_object_that_agrees_with_everything_earns_nothing(stack):
    agreeable = """
class Stack:
    __init__ = lambda self, *a, **k: None
    __getattr__ = __call__ = __getitem__ = lambda self, *a, **k: Stack()
    __eq__ = __contains__ = __bool__ = __le__ = __ge__ = lambda *a: True
    __iter__ = lambda self: iter([Stack()] * 3)
    __array_interface__ = {"shape": (9,), "typestr": "<f8", "data": (8, False), "version": 3}
"""
    assert graded(notebook_of(stack, **{"cell-1f": agreeable}), stack).points == 0


def test_the_authoring_page_quotes_the_example():
    page = (REPOSITORY / "docs" / "authoring.md").read_text("utf-8")
    sources = [each.source for each in EXAMPLE.cells] + [
        (EXAMPLE.folder / "mistakes.py").read_text()
    ]
    sources += [each.source for lesson in ASSIGNMENTS.values() for each in lesson.cells]
    sources += [path.read_text("utf-8") for path in (REPOSITORY / "source").rglob("*.py")]
    blocks = re.findall(r"```python\n(.*?)\n```", page, re.DOTALL)
    assert len(blocks) >= 6
    assert [block for block in blocks if not any(block in source for source in sources)] == []
