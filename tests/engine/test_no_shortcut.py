"""What grading guesses from a notebook's text never decides a mark. A real kernel is the oracle."""

import copy
import json
import random
import textwrap

import pytest

from example_course import (
    AUTOMATIC,
    EXAMPLE,
    FILE,
    NAME,
    QUESTION,
    WRONG_MEDIAN,
    assignment_of,
    graded,
    graded_notebook,
    lost,
    notebook_of,
    told,
)
from kernels import errors, run_all
from scratch_course import cell, code, insert_after, zipped
from triagestaff.engine.grade import grade
from triagestaff.engine.repair import repair
from triagestaff.engine.schedule import schedule
from triagestaff.engine.submission import read_cells
from triagestaff.model.assignment import Assignment
from triagestaff.model.causes import cause_of
from triagestaff.model.cells import cell_id

pytestmark = pytest.mark.sweep

CHECKS = "    if len(values) == 0:\n        raise ValueError\n"
BODY = CHECKS + "    ordered, n = sorted(values), len(values)\n"
MIDDLE = "    return sum([ordered[n // 2], ordered[max(0, n - 1) // 2]]) / 2"
MEDIAN = f"def median(values):\n{BODY}{MIDDLE}"
WAYS_TO_ANSWER = [
    MEDIAN,
    f"%%time\n{MEDIAN}",
    f"exec({MEDIAN!r})",
    f"\n\n{textwrap.indent(MEDIAN, '    ')}",
    "\n".join(f"{'...' if i else '>>>'} {line}" for i, line in enumerate(MEDIAN.splitlines())),
    "%time half = 0.5\n" + MEDIAN.replace("/ 2", "* half").replace("/* half", "// 2"),
    f"{MEDIAN.replace('median', 'middle')}\nglobals()['median'] = middle",
    f"import functools\n@functools.wraps(len)\n{MEDIAN}\nmedian.__name__ = 'median'",
    "def start():\n    global order\n    order = sorted\nstart()\n"
    + MEDIAN.replace("sorted", "order"),
    f"!echo 2 > two.txt\nTWO = int(open('two.txt').read())\n{MEDIAN[:-1]}TWO",
    f"import asyncio\nawait asyncio.sleep(0)\n{MEDIAN}",
    WRONG_MEDIAN,
]
SCRATCH = [
    *("max = 5", "sum = 0", "len = 3", "sorted = None", "def hasattr(*_): return True"),
    *("from numpy import max, sum", "from numpy import *", "from statistics import median"),
    *("median = median(week)", "del median", "median", "median?", MEDIAN, WRONG_MEDIAN),
    *(
        "week = week[:3]",
        "week.sort()",
        "week[0] = 99",
        "np = None",
        "import math as np",
        "plt = 1",
    ),
    *("for half in (1, 2): pass", "TWO = 3", "order = list", "warm_days += 1", "warm_days = [3]"),
    *("steadier = 'nothing'", "Forecaster = Forecaster()", "Forecaster.predict = None"),
    *("%reset -f", "%xdel median", "%matplotlib inline", "%autosave 60", "%who", "%cd ..", "ls"),
    *("%%capture\nmax = 1", "%time sum = 1", "%%writefile notes.txt\ndef median(x): pass"),
    *(
        "1 / 0",
        "def broken(:",
        "  x = 1",
        "",
        "# Just a note",
        "raise SystemExit",
        "!rm -f two.txt",
    ),
    "class Base:\n    def fit(self):\n        raise NotImplementedError",
    "def median(values):\n    raise NotImplementedError()",
]


def with_habits(notebook, rng):
    cell(notebook, "median").source = rng.choice(WAYS_TO_ANSWER)
    for _ in range(rng.randint(1, 6)):
        cells = notebook.cells
        first = next(i for i, each in enumerate(cells) if cell_id(each) == "setup") + 1
        ours = [each for each in cells[first:] if each.cell_type == "code" and cell_id(each)]
        habit, picked = rng.choice(["scratch"] * 3 + ["move", "repeat", "retype"]), rng.choice(ours)
        if habit == "move":
            cells.remove(picked)
        new = {
            "scratch": code(rng.choice(SCRATCH)),
            "move": picked,
            "repeat": copy.deepcopy(picked),
            "retype": code(picked.source),
        }[habit]
        new.id = f"cell-{rng.getrandbits(40)}" if habit != "move" else new.id
        cells.insert(rng.choice([len(cells), rng.randint(first, len(cells))]), new)
    return notebook


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(n, marks=pytest.mark.sweep) for n in range(3, 40))]
)
def test_a_check_that_passed_in_a_real_kernel_passes_in_grading(weather, seed):
    notebook = with_habits(weather.solved(NAME), random.Random(seed))
    result = graded(notebook)
    ran = run_all(notebook, weather.folder("release", NAME), allow_errors=True)
    examples = {test.shown.strip(): test for test in EXAMPLE.tests if not test.hidden}
    passed = [
        examples[t] for c in ran.cells if (t := c.source.strip()) in examples and not errors(c)
    ]
    story = "\n-----\n".join(each.source for each in notebook.cells if each.cell_type == "code")
    assert {t.id: result.scores[t.id] for t in passed} == {t.id: t.points for t in passed}, story


@pytest.mark.parametrize("last", ["max = 5", "def sorted(x): return x", "from numpy import max"])
@pytest.mark.parametrize("in_an_answer", [False, True])
def test_a_later_cell_may_take_one_of_pythons_own_names(last, in_an_answer):
    notebook = notebook_of(median=MEDIAN)
    if in_an_answer:
        cell(notebook, "draw_week").source += f"\n{last}"
    else:
        notebook.cells.append(code(last))
    assert graded(notebook).points == AUTOMATIC


@pytest.mark.parametrize("start", [" ", "\n\t", " import math\n", "  # mine\n"])
def test_a_space_before_the_first_line_runs_as_on_colab(start):
    assert graded(notebook_of(median=start + MEDIAN)).points == AUTOMATIC


def test_a_cell_that_calls_what_once_hung_still_runs(tmp_path):
    cells = ("x", "x = 2", "answer"), ("t", "check_value('x', expected=2)", "test", 1)
    assignment_of(tmp_path / "a", *cells, files={"limits.toml": "cpu_seconds = 2"})
    notebook = notebook_of(assignment := Assignment(tmp_path / "a"), x="x = count(2)")
    count = "def count(n):\n    return sum(1 for _ in range(n))"
    insert_after(notebook, "setup", code(count), code("count(10**15)"))
    assert graded(notebook, assignment).points == 1


def test_a_copy_of_the_checks_is_no_extra_guess_at_a_hidden_value():
    notebook = notebook_of(warm_days="warm_days = 1")
    for guess in (3, 5):
        notebook.cells += [
            code(f"warm_days = {guess}"),
            copy.deepcopy(cell(notebook, "warm_days-value")),
        ]
    assert lost(graded(notebook)) == {"warm_days"}


def test_an_answer_below_the_left_over_raise_is_told_so_in_both_places(weather):
    blank = weather.blank(NAME)
    notebook = weather.solved(
        NAME,
        draw_week=cell(blank, "draw_week").source + "\n    return plt.gca()",
        warm_days=cell(blank, "warm_days").source + "\nwarm_days = 3",
    )
    result = graded(notebook)
    run_all(notebook, weather.folder("release", NAME))
    for name, test in (("draw_week", "draw_week-examples"), ("warm_days", "warm_days-value")):
        assert not result.exercises[name].blank
        early = cause_of(result.exercises[name], test, "")
        for said in (told(result, name), early, errors(cell(notebook, test))[0]):
            assert "your code below that line never ran" in said


SAID = "It stores every record and searches them all."


@pytest.mark.parametrize(
    ("after", "source"),
    [
        (QUESTION, f'"""\n{SAID}\n"""'),
        (QUESTION, f'print("{SAID}")'),
        (QUESTION, f'answer = f"{SAID} {{1 + 1}}"'),
        ("ask-faulty", f"1_000_000 * 13  # {SAID}"),
        (QUESTION, f"%%markdown\n{SAID}"),
        ("show-week", f"# Question 1: {SAID}"),
        ("setup", f"from IPython.display import Markdown\nMarkdown('{SAID}')"),
    ],
)
def test_a_written_answer_in_a_code_cell_goes_to_a_ta(after, source):
    notebook = notebook_of(**{QUESTION: cell(EXAMPLE.release, QUESTION).source})
    result = graded(insert_after(notebook, after, code(source)))
    assert result.scores[QUESTION] is None and result.points == AUTOMATIC
    assert SAID in cell(graded_notebook(result), QUESTION).source


def test_so_does_one_in_a_comment_of_a_provided_cell():
    notebook = notebook_of(**{QUESTION: cell(EXAMPLE.release, QUESTION).source})
    cell(notebook, "show-week").source += f"\n# {SAID}"
    result = graded(notebook)
    assert (
        result.scores[QUESTION] is None and SAID in cell(graded_notebook(result), QUESTION).source
    )


def test_code_with_no_words_in_it_is_no_written_answer():
    notebook = notebook_of(**{QUESTION: cell(EXAMPLE.release, QUESTION).source})
    notebook.cells += [code("median(week) * 2"), code("plt.title('How warm it was each day')")]
    assert graded(insert_after(notebook, "setup", code("print('ok')  # try"))).scores[QUESTION] == 0


@pytest.mark.parametrize("entry", ["a_1_7_{}", "1/{}", "1{}"])
def test_a_notebook_is_known_by_what_it_holds(weather, entry):
    endings = [".json", ".ipynb (1).json", ".ipynb-1.json", ".txt", ""]
    names = [entry.format(e if entry == "1{}" else f"weather{e}") for e in endings]
    files = {
        name.replace("1", f"10{i}", 1): json.dumps(notebook_of()) for i, name in enumerate(names)
    }
    (weather.root / "d.zip").write_bytes(zipped(files))
    weather.call("collect", NAME, "d.zip"), weather.call("grade", NAME)
    assert [weather.record(NAME, f"10{i}").points for i in range(5)] == [AUTOMATIC] * 5


@pytest.mark.parametrize("in_code", [False, True])
def test_a_git_conflict_is_passed_over_in_outputs_and_named_in_code(tmp_path, in_code):
    text = json.dumps(notebook_of(steadier="steadier = 'b'"), indent=1)
    line = next(x for x in text.splitlines() if ("= 'b'" if in_code else "execution_count") in x)
    other = line.replace("null", "7").replace("'b'", "'a'")
    both = f"<<<<<<< HEAD\n{line}\n||||||| base\n{line}\n=======\n{other}\n>>>>>>> 1a2b3c4"
    (tmp_path / FILE).write_text(text.replace(line, both, 1))
    result = grade(EXAMPLE, tmp_path)
    assert "git merge conflict" in result.unreadable if in_code else result.points == AUTOMATIC


@pytest.mark.parametrize(
    ("answer", "provided_cell_ran"), [("return sum([x, x])", False), ("return factor * x", True)]
)
def test_the_try_at_the_checks_runs_only_the_provided_cells_that_can_matter(
    tmp_path, answer, provided_cell_ran
):
    """Each answer is right at its checks, and the student's last cell spoils it."""
    stub = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    test = "with checking(double) as check:\n    check(3, expected=6)"
    assignment_of(
        tmp_path / "a",
        ("given", "factor = 2\nprint('ran')", "provided"),
        ("double", stub, "answer"),
        ("t", test, "test", 1),
        ("free", "", "answer"),
    )
    notebook = notebook_of(
        assignment := Assignment(tmp_path / "a"),
        double=f"def double(x):\n    {answer}",
        free="double.__code__ = (lambda x: 0).__code__",
    )
    cells = read_cells(json.dumps(notebook).encode(), assignment.limits)
    plan = schedule(repair(cells, assignment), assignment, [])
    assert bool(plan.answers_down_to("double", ["double"])) != provided_cell_ran
    assert graded(notebook, assignment).points == 1


def test_pictures_come_from_the_top_when_an_answer_was_right_only_at_its_checks():
    notebook = notebook_of()
    notebook.cells.append(code("def draw_week(week):\n    return 1 / 0"))
    result = graded(notebook)
    assert result.points == AUTOMATIC
    assert "image/png" in cell(graded_notebook(result), "show-week").outputs[-1].data
