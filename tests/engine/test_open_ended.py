"""Answers that earn points by a score: repeatable, within an assignment's own limits, and shown."""

import nbformat
import pytest
from traitlets.config import Config

from example_course import assignment_of, graded, graded_notebook, lost, notebook_of, told
from labcheck import Score
from scored_project import project
from scratch_course import cell, code, insert_after, printed
from triagestaff.engine.job import Options
from triagestaff.engine.proof import require_gradable
from triagestaff.model.assignment import Assignment
from triagestaff.model.errors import CourseError
from triagestaff.model.inputs import grader_digest
from triagestaff.model.outline import outline
from triagestaff.model.result import Result
from triagestaff.pages.score_chart import BANDS, ScoreChart


@pytest.fixture
def assignment(tmp_path):
    return project(tmp_path / "project")


def test_a_score_is_kept_with_its_baselines(assignment, tmp_path):
    result = graded(notebook_of(assignment, guess="def guess(): return 0.25"), assignment)
    assert result.scores["score"] == 0.5 and result.only_falls_short("guess")
    result.write(tmp_path)
    assert Result.read(tmp_path).measured == {"score": Score("Luck", 0.25, 0, 1, {"coin": 0.5})}

    broken = graded(notebook_of(assignment, guess="def guess(): return 1 / 0"), assignment)
    assert broken.measured == {} and not broken.only_falls_short("guess")


def test_a_cell_shows_the_students_own_figures_even_at_full_marks(assignment):
    known = Options(solved_outputs={"show-guess": []})
    notebook = notebook_of(assignment, guess="def guess(): return 1.0")
    result = graded(notebook, assignment, options=known)
    assert (
        lost(result) == set()
        and printed(cell(graded_notebook(result), "show-guess")) == "guessed 1.0\n"
    )


@pytest.mark.parametrize(
    "draw",
    [
        "np.random.rand()",
        "np.random.default_rng().random()",
        "np.random.RandomState().rand()",
        "random.random()",
        "random.Random().random()",
        "np.random.seed() or np.random.rand()",
        "random.seed() or random.random()",
        "hash('a name') % 1000 / 1000",
        "np.mean(Parallel(n_jobs=-1)(delayed(lambda: np.random.rand())() for _ in range(4)))",
    ],
)
def test_code_with_no_seed_gets_the_same_points_whatever_ran_before(assignment, draw):
    answer = f"import random\nfrom joblib import Parallel, delayed\ndef guess(): return {draw}"
    first, second = (notebook_of(assignment, guess=answer) for _ in range(2))
    second.cells.append(code("for _ in range(3): guess()"))
    points = [graded(each, assignment).scores["score"] for each in (first, second)]
    assert 0 < points[0] == points[1] < 2


def test_two_generators_with_no_seed_still_differ(assignment):
    fresh = "np.random.default_rng().random(), random.Random().random()"
    answer = f"import random\ndef guess(): return len({{{fresh}, {fresh}}}) / 4"
    assert graded(notebook_of(assignment, guess=answer), assignment).scores["score"] == 2


def test_an_answer_may_do_anything_to_its_copies(tmp_path):
    test = """import pandas as pd
from labcheck import on_copies
rows = pd.DataFrame({"a": range(2000)})
assert on_copies(f, rows) == 1000 and rows.shape == (2000, 1)"""
    answer = """import pandas as pd
def f(rows):
    rows.query("a < 1000", inplace=True)
    rows["band"], rows["text"] = pd.cut(rows["a"], 3), "x" * 1000
    return len(rows)"""
    assignment = assignment_of(
        tmp_path / "a",
        ("f", answer, "answer"),
        ("t", test, "test", 1),
        config=Config(Limits={"reply_mb": 0.1}),
    )
    assert graded(notebook_of(assignment), assignment).points == 1


def test_an_assignments_own_limits_come_before_the_courses(tmp_path):
    plain = project(tmp_path / "plain")
    quick = project(tmp_path / "quick", **{"limits.toml": "\ufeffcpu_seconds = 0.5"})
    within = Assignment(quick.folder, Config(Limits={"cpu_seconds": 99, "processes": 7}))
    assert (within.limits.cpu_seconds, within.limits.processes) == (0.5, 7)
    assert "limits.toml" not in quick.released_files and outline(quick)["seconds"] == 0.5
    assert grader_digest(quick) != grader_digest(plain)
    result = graded(notebook_of(quick, guess="def guess():\n    while True: pass"), quick)
    assert "0.5 seconds" in told(result, "guess")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("cpu_seconds = ", "limits.toml: .*end of document"),
        ("cpu_second = 5", "cpu_second is not known here. Did you mean cpu_seconds?"),
        ("sandbox = false", "cannot set sandbox"),
        ("memory_mb = 0", "memory_mb must be a number above 0"),
        ('cpu_seconds = "a minute"', "cpu_seconds must be a number above 0"),
    ],
)
def test_a_bad_limit_is_named(tmp_path, text, said):
    with pytest.raises(CourseError, match=said):
        graded(nbformat.v4.new_notebook(), project(tmp_path / "a", **{"limits.toml": text}))


def test_an_assignments_own_module_is_not_taken_for_a_library(tmp_path):
    assignment = project(tmp_path / "a", **{"rich.py": ""})
    result = graded(notebook_of(assignment, own="import rich, jinja2"), assignment)
    assert "jinja2" in result.libraries and "rich" not in result.libraries


def test_a_tas_mark_is_for_the_work_behind_the_answer_too(assignment):
    def answer(*added, **answers):
        notebook = notebook_of(assignment, **answers)
        notebook.cells += map(code, added)
        return graded(notebook, assignment).answers["essay"]

    others = [answer(own="print(2)"), answer(guess="def guess(): return 0"), answer("x = 1")]
    assert answer() == answer() and len({answer(), *others}) == 4


def test_what_the_student_saw_is_kept_where_grading_cannot_show_it(assignment):
    notebook = notebook_of(assignment, own="print('run again')")
    cell(notebook, "show-guess").source += "\nprint('my threshold')"
    insert_after(notebook, "guess", code("# a long search"), code("open('gone.csv')"))
    for each in (
        each for each in notebook.cells if each.cell_type == "code" and each.id != "guess"
    ):
        each.outputs = [nbformat.v4.new_output("stream", text="as saved")]
    cells = graded_notebook(graded(notebook, assignment)).cells
    kept = [each.id[:12] for each in cells if "not made by grading:\nas saved" in printed(each)]
    assert kept == ["student-cell", "student-cell", "show-guess"]


def test_a_cell_that_needs_one_that_stopped_says_so_in_a_line(assignment):
    result = graded(notebook_of(assignment, guess="def guess(): return 1 / 0"), assignment)
    assert "ZeroDivisionError" in printed(cell(graded_notebook(result), "show-guess"))
    assert printed(cell(graded_notebook(result), "show-twice")).startswith(
        "This needs a cell above"
    )


def test_a_result_with_no_score_is_told_so(assignment):
    result = graded(notebook_of(assignment, guess="def guess(): return np.nan"), assignment)
    assert result.points == 0 and "Luck cannot be worked out" in told(result, "guess")


def test_pictures_with_no_text_still_go_to_a_ta(assignment):
    notebook = notebook_of(assignment, blank=True, guess="def guess(): return 1")
    assert graded(notebook, assignment).scores["essay"] == 0
    cell(notebook, "own").source = "print('my picture')"
    assert graded(notebook, assignment).scores["essay"] is None


def test_the_progress_table_is_told_which_question_untested_code_belongs_to(assignment):
    parts = {part["title"]: part.get("counts_towards") for part in outline(assignment)["parts"]}
    assert parts == {"guess": None, "own": "Question 1", "Question 1": None}


def test_a_tag_for_no_question_stops_the_build(tmp_path):
    with pytest.raises(CourseError, match="show-with:esay, but no written .* are: essay"):
        require_gradable(project(tmp_path / "a", tag="show-with:esay"), Options())


def test_one_wild_score_does_not_squash_the_chart():
    baselines = {"low": 0, "high": 0.2}
    chart = ScoreChart([Score("s", v, v - 0.01, v + 0.01, baselines) for v in (-40, 0.1, 0.25)])
    assert chart.place(0.2) - chart.place(0) > 30 and chart.place(-40) == 0
    assert (len(chart.bands), sum(chart.bands), chart.bands[0]) == (BANDS, 3, 1)
    assert (chart.median, chart.beating(0), chart.beating(0.2)) == (0.1, 2, 1)
