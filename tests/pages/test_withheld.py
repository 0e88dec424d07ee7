"""While a student can still hand in, feedback gives causes, and no hidden input or answer."""

import html
import re
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest

from example_course import assignment_of, graded, notebook_of
from plain_course import check, function, hand_in, handout, hidden, write_source
from scratch_course import code
from term_course import NAME, collect, mark_all, work
from triagestaff.model.causes import cause_of, explanation_of
from triagestaff.pages.feedback import feedbacks_of
from triagestaff.pages.feedback_notebook import feedback_notebook
from triagestaff.pages.feedback_summary import summary_html, summary_text
from triagestaff.term.term import Term
from triagestaff.term.times import now

# Right on the examples, and wrong on the hidden (7, 2), whose answer is 0.778.
CAPPED = {"cost_threshold": "def cost_threshold(a, b): return min(a / (a + b), 0.5)"}


def set_due(course, name, days, late=""):
    due = f"{now() + timedelta(days=days):%Y-%m-%dT%H:%M:%S}"
    rules = f'timezone = "UTC"\n[late]\npercent_per_day = 10\n{late}\n[assignments.{name}]\n'
    (course.root / "course.toml").write_text(f"{rules}due = {due}\n")


def every_form(course, name, student):
    course.run("nbgrader", "generate_feedback", name, "--force")
    with course.gradebook() as gradebook:
        term = Term(course, gradebook)
        each = list(feedbacks_of(term, term.mark(name, student)).values())
        forms = ["".join(map(form, each)) for form in (summary_text, summary_html)]
    pages = "".join(map(Path.read_text, course.folder("feedback", name, student).glob("*.html")))
    return [html.unescape(text) for text in (pages, *forms, feedback_notebook(each))]


@pytest.mark.parametrize(
    ("days", "late", "extension", "is_open"),
    [(1, "", 0, True), (-1, "", 0, False), (-1, "last_day = 3", 0, True), (-1, "", 2, True)],
)
def test_until_their_own_due_date_or_last_day(course, days, late, extension, is_open):
    set_due(course, NAME, days, late)
    course.hand_in(NAME, "s", course.solved(NAME, **CAPPED))
    course.call("extend", NAME, "s", "--days", extension)
    course.call("grade", NAME)
    for text in every_form(course, NAME, "s"):
        assert [each in text for each in ("(7, 2)", "0.778")] == [not is_open] * 2
        assert ("You can hand in until" in text) == is_open


def test_the_whole_feedback_counts_as_new_once_the_date_has_passed(course, monkeypatch):
    set_due(course, NAME, 1)
    collect(course, {"ann.ipynb": work(course, **CAPPED), "bo.ipynb": work(course)})
    course.call("grade", NAME)
    mark_all(course, "ann", "bo")
    course.call("export", NAME, "--out", "marks.csv")
    monkeypatch.setattr("triagestaff.term.term.now", lambda: now() + timedelta(days=2))
    course.call("export", NAME, "--out", "marks.csv", "--only-changed")
    (page,) = (pages := zipfile.ZipFile(course.root / f"{NAME}-feedback.zip")).namelist()
    assert page.startswith("ann/") and b"0.778" in pages.read(page)


def test_code_that_has_seen_a_plain_hidden_test_cannot_repeat_it(course):
    cells = [
        function("double", "2 * x"),
        hidden("t", "assert double(4321) == 8642, 'wanted 8642'"),
        function("half", "x / 2"),
        check("shown", "assert half(2) == 1"),
    ]
    write_source(course.folder("source", "ps1"), ps1=cells, second=[check("other", "1")])
    course.run("nbgrader", "generate_assignment", "ps1")
    spying = {
        "double": "def double(x):\n    print(x)\n    return {}[x]",
        "half": "def half(x): raise type(f'E{In[2][-40:]!r}', (Exception,), {})(In)",
    }
    notebook = handout(course, "ps1", "ps1", **spying)
    notebook.cells.append(code("print(In), print(In, file=open('seen', 'w'), flush=True)"))
    second = handout(course, "ps1", "second")
    second.cells.insert(0, code("print(open('seen').read())"))
    hand_in(course, "ps1", "s", ps1=notebook, second=second)
    set_due(course, "ps1", 1)
    course.call("grade", "ps1")
    for text in every_form(course, "ps1", "s"):
        assert "stopped with KeyError" in text and not re.search("4321|8642", text)


@pytest.mark.parametrize(
    ("test", "answer", "cause"),
    [
        ("check([731.5, 946.5], expected=[1463, 1893])", "return 4 * x", "twice the expected"),
        ("check([731.5, 946.5], expected=[1463, 1893])", "print(x)", "returned nothing"),
        ("check('zebra', expected='zebrazebra')", "return {}[x]", "KeyError"),
        ("check('zebra', expected='zebrazebra')", "raise ValueError('a\\n' + x)", "in f, at"),
        ("check({'zebra': 731}, expected={'zebra': 946})", "return {}", "not what the test"),
        ("check([731, 946], expected=[731, 946])", "return x[:1]", "not what the test"),
        ("check(731, raises=KeyError)", "return 946", "raised no error"),
        ("assert f(731) == 946, 'zebra'", "return 0", "not what the test"),
        ("check_value('week', expected=946)", "return 0", "not what the test"),
    ],
)
def test_each_kind_of_failure_has_a_cause_with_no_values(tmp_path, test, answer, cause):
    body = f"with checking(f) as check:\n    {test}" if test.startswith("check(") else test
    assignment = assignment_of(
        tmp_path / "a", ("f", "def f(x): return 2 * x", "answer"), ("t", body, "test", 1)
    )
    found = graded(notebook_of(assignment, f=f"def f(x):\n    {answer}"), assignment).exercises["f"]
    told = f"{cause_of(found, 't', 'Any')}\n{explanation_of(found, 't')}"
    values = "731|1463|zebra" if answer == "return 946" else "731|946|1463|zebra"
    assert re.search(values, found.messages["t"])
    assert cause in told and not re.search(values, told)
