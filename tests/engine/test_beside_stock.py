"""A plain assignment gets the marks that stock nbgrader gives it, with real kernels."""

import shutil
from pathlib import Path

import nbgrader
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from nbgrader.utils import determine_grade

from plain_course import (
    answer,
    by_stock_nbgrader,
    check,
    function,
    hand_in,
    handout,
    hidden,
    in_gradebook,
    locked,
    question,
    task,
    write_source,
)
from scratch_course import code, insert_after
from triagestaff.engine.scoring import points_for

NAME = "ps1"
SHARED_NAMESPACE = [
    new_code_cell("import inspect, os, subprocess, sys, warnings\nimport numpy as np"),
    locked("given", "%autosave 60\nRATE = 2"),
    function("double", "RATE * x"),
    check("plain", "assert double(2) == 4"),
    check("partial", "sum(double(x) == 2 * x for x in (0, 1, 2, 3)) / 2", 2),
    check("numpy-scalar", "np.float64(double(1) == 2)"),
    check("truth", "double(1) == 2"),
    check("negative", "double(1) - 3"),
    check("silenced", "double(0) / 2;"),
    check("changes-a-global", "RATE = 3\ntry:\n    assert double(1) == 3\nfinally:\n    RATE = 2"),
    check("reads-its-source", "assert 'for ' not in inspect.getsource(double)"),
    check("reads-the-history", "assert any('def double' in text for text in In[:-1])"),
    check("prints-much", "print('x' * 30_000)\nassert double(1) == 2"),
    function("quadruple", "double(double(x))"),
    hidden(
        "deletes-a-function",
        "kept = double\ndel double\ntry:\n    quadruple(1)\nexcept NameError:\n    pass\n"
        "else:\n    assert False\nfinally:\n    double = kept",
    ),
    answer(
        "Money",
        "### BEGIN SOLUTION\nclass Money(int):\n    __add__ = lambda a, b: Money(a.real + b)\n"
        "### END SOLUTION",
    ),
    hidden("objects", "assert Money(1) + Money(2) == Money(3) and type(Money(1) + 1) is Money"),
    check("shell", "n = double(2)\n!echo {n} > n.txt\nsaid = !cat n.txt\nassert said == ['4']"),
    check("bash", "%%bash\ngrep -q 4 n.txt"),
    check("program", "assert b'2' == subprocess.check_output([sys.executable, 'two.py'])[:1]"),
    check("awaits", "import asyncio\nawait asyncio.sleep(0)\nassert double(1) == 2"),
    check("environment", "assert os.environ.get('NBGRADER_EXECUTION', 'autograde') == 'autograde'"),
    new_markdown_cell("Why?"),
    question("why"),
    question("sketch", make=new_code_cell, source="sketch = 1"),
    check("after-manual-code", "assert sketch == 1"),
    task("draw"),
]
SECOND = [
    function("double", "x + x"),  # The same ids as in the first notebook.
    check("plain", "assert double(5) == 10", 3),
    check("a-file-of-the-first", "open('n.txt').close()"),
    check("a-new-namespace", "assert 'RATE' not in globals()"),
    question("why", 1),
]
RIGHT = {
    "double": "def double(x):\n    return RATE * x",
    "quadruple": "def quadruple(x):\n    return double(double(x))",
    "Money": "class Money(int):\n    def __add__(self, b):\n        return Money(int(self) + b)",
    "why": "Because.",
    "sketch": "sketch = 1",
}
HABITS = {
    "right": {},
    "wrong": {"double": "def double(x):\n    return x * x", "quadruple": "quadruple = abs"},
    "warns": {"double": "def double(x):\n    print('?', file=sys.stderr)\n    return RATE * x"},
    "hangs": {
        "double": "def double(x):\n    while x == 0:\n        pass\n    return RATE * x",
        "Money": RIGHT["Money"] + "\nwhile True:\n    pass",
    },
    "typo": {"double": "def double(x)\n    return RATE * x", "sketch": "sketch = 2"},
    "edits-tests": {"double": "double = abs", "plain": "pass", "given": "RATE = 1"},
}


@pytest.mark.sweep
@pytest.mark.parametrize("old", [False, True], ids=["4.5", "4.2"])
def test_every_kind_of_test_and_of_student(course, old):
    course.configure("c.Execute.timeout = 4")
    source = course.folder("source", NAME)
    write_source(source, old, first=SHARED_NAMESPACE, second=SECOND)
    (source / "two.py").write_text("print(2)")
    course.run("nbgrader", "generate_assignment", NAME)
    second = handout(course, NAME, "second", double="def double(x):\n    return 2 * x", why="So.")
    for student, answers in HABITS.items():
        first = handout(course, NAME, "first", **RIGHT | answers)
        hand_in(course, NAME, student, first=first, second=second)
    hand_in(course, NAME, "blank", **{n: handout(course, NAME, n) for n in ("first", "second")})
    hand_in(course, NAME, "only-one", second=second)
    scratch = handout(course, NAME, "first", **RIGHT)
    scratch.cells[0].source += "\nimport math"
    insert_after(scratch, "quadruple", code("1 / 0"), code(""), code("quadruple = math.sqrt"))
    for cell in scratch.cells if old else []:
        cell.pop("id", None)
    hand_in(course, NAME, "scratch", first=scratch, second=second)

    expected = by_stock_nbgrader(course, NAME)
    assert {0, 0.5, 1, 2, 3, None} <= {points for points, _ in expected.values()}
    assert all(points != 0 for (s, *_), (points, _) in expected.items() if s == "right")
    course.call("grade", NAME)
    assert in_gradebook(course, NAME) == expected


@pytest.mark.sweep
def test_nbgraders_own_quickstart_assignment(course):
    example = Path(nbgrader.__file__).parent / "docs" / "source" / "user_guide" / "source" / NAME
    shutil.copytree(example, course.folder("source", NAME), ignore=shutil.ignore_patterns("*.html"))
    course.run("nbgrader", "generate_assignment", NAME)
    squares = "def squares(n):\n    return [i * i for i in range(1, n + 1)]"
    first, second = handout(course, NAME, "problem1", squares=squares), "problem2"
    hand_in(course, NAME, "s", problem1=first, problem2=handout(course, NAME, second))
    expected = by_stock_nbgrader(course, NAME)
    assert {0, 1} <= {points for points, _ in expected.values()}
    for command in (["nbgrader", "autograde"], ["course", "grade"]):
        assert "Protections: Landlock" in course.run(*command, NAME, "--force")
        assert in_gradebook(course, NAME) == expected
    course.run("nbgrader", "generate_feedback", NAME)
    assert "squares" in (course.folder("feedback", NAME, "s") / "problem1.html").read_text()


VALUES = ["0", "1.5", "2", "-1", "nan", "False", "True", "np.float64(0.5)", "'1'", "[1]", "1e-3"]
OUTPUTS = [
    *(new_output("execute_result", {"text/plain": value}) for value in VALUES),
    new_output("display_data", {"text/plain": "1"}),
    *(new_output("stream", name=name, text="1") for name in ("stdout", "stderr")),
    new_output("error", ename="E", evalue="", traceback=[]),
]


@given(st.lists(st.sampled_from(OUTPUTS), max_size=3))
def test_outputs_are_scored_by_nbgraders_rule(outputs):
    cell = check("t", "", 2)
    cell.outputs = outputs
    assert points_for(outputs, 2)[0] == determine_grade(cell)[0]
