"""A release in a real kernel: it runs to its end, shows its progress, and can be one file."""

import html
import re
import shutil

import nbformat
import pytest
from markupsafe import escape
from nbclient.exceptions import CellExecutionError

from example_course import AUTOMATIC, FILE, NAME, WRONG_MEDIAN, marked_cell
from kernels import errors, run_all
from scratch_course import cell, code, insert_after, printed, read
from triagestaff.model.cells import cell_id
from triagestaff.pages.feedback import feedback_page


def table(notebook):
    rows = printed(cell(notebook, "course-progress")).splitlines()[3:]
    return {row[0]: row[1:] for row in (re.split(r"  +", line) for line in rows)}


def test_a_half_done_notebook_runs_to_its_table_and_validate_fails_no_warning(weather, tmp_path):
    folder = weather.folder("release", NAME)
    blank = read(folder)
    notebook = weather.solved(
        NAME,
        median=WRONG_MEDIAN,
        warm_days="warm_days = (",
        draw_week=cell(blank, "draw_week").source,
    )
    run_all(notebook, folder)
    states = {name: row[0] for name, row in table(notebook).items()}
    assert states == {
        "median": "✗ examples fail",
        "Forecaster": "… waits for median",
        "warm_days": "✗ its cell has an error",
        "steadier": "✓ answered",
        "draw_week": "○ not attempted",
        "Question 1": "✎ for a TA to mark",
    }
    points = weather.assignment(NAME).points
    assert sum(float(row[1]) for row in table(notebook).values()) == sum(points.values())
    said = {cell_id(each): "".join(errors(each)) for each in notebook.cells}
    assert (
        sum("This uses median, which fails its own checks" in text for text in said.values()) == 1
    )
    assert sum("warm_days has no value: its cell stopped with" in t for t in said.values()) == 1
    assert not any("labcheck" in text for text in said.values())

    noisy = "import sys, warnings\n" + cell(weather.solved(NAME), "draw_week").source.replace(
        "    return", "    warnings.warn('old'), print('log', file=sys.stderr)\n    return"
    )
    weather = weather.copy(tmp_path / "plain")  # nbgrader takes [brackets] for a pattern.
    folder = weather.folder("release", NAME)
    nbformat.write(weather.solved(NAME, draw_week=noisy), folder / "noisy.ipynb")
    nbformat.write(notebook, folder / "half.ipynb")
    assert "Success!" in weather.run("nbgrader", "validate", folder / "noisy.ipynb")
    assert "VALIDATION FAILED ON 4" in weather.run("nbgrader", "validate", folder / "half.ipynb")


def test_provided_cells_say_in_a_line_what_they_need_and_a_slow_call_is_warned_of(weather):
    def add_cells(notebook):
        at = notebook.cells.index(cell(notebook, "Forecaster"))
        notebook.cells[at:at] = [
            marked_cell("breaks", "middle = np.zeros(5)[int(median([1, 2, 30]))]", "provided"),
            marked_cell("follows", "print(middle)", "provided"),
            marked_cell("misleads", "print(median(week))", "provided"),
            marked_cell("plain", "assert median([4]) == 4", "test", 1),
        ]

    weather.edit_source(NAME, add_cells)
    weather.configure("c.Limits.cpu_seconds = 3")
    weather.call("build", NAME)
    notebook = weather.solved(NAME, median=WRONG_MEDIAN)
    early = code(cell(notebook, "plain").source)
    slow = code(
        "import time, warnings\ndef wait(): time.sleep(2)\n"
        "def median(values):\n    wait(), warnings.warn('old')\n    return values[0]"
    )
    again = code(early.source)
    late = [
        code("def median(values):\n    raise KeyboardInterrupt"),
        code(early.source),
        code("def median(values):\n    n = 1\nreturn n"),
        code(weather.assignment(NAME).exercises["median"].tests[0].visible.source),
    ]
    insert_after(notebook, "setup", early).cells += [slow, again, *late]
    run_all(notebook, weather.folder("release", NAME), allow_errors=True)

    assert errors(early) == ["○ median is not defined yet. Run its cell, then this one."]
    for name in ("breaks", "follows"):
        assert errors(cell(notebook, name)) == [
            "✗ This cell needs median, which fails its own checks. Mend that first."
        ]
    assert "This used median, which fails its checks" in printed(cell(notebook, "misleads"))
    assert "mostly in wait. Grading stops a call after 3" in printed(again)
    assert {output.name for output in again.outputs} == {"stdout"}
    assert errors(late[1]) == ["■ Interrupted while median was at: raise KeyboardInterrupt"]
    assert "median cannot be tried: its cell stopped with SyntaxError" in errors(late[3])[0]


def test_a_result_waits_for_a_prediction_that_costs_nothing_and_has_alternative_text(weather):
    result = """# @title The result
import labcheck, matplotlib.pyplot as plt
if labcheck.predicted("rain"):
    plt.bar(["Mon", "Tue"], [2, 5]), plt.title('Tuesday is <b>"wetter"'), plt.ylabel("mm")
    plt.show()
    labcheck.reveal("rain", "b", "A front came through.")"""
    shown = marked_cell("rain", result, "provided")
    weather.edit_source(NAME, lambda notebook: insert_after(notebook, "setup", shown))
    weather.call("build", NAME)
    notebook, folder = weather.solved(NAME), weather.folder("release", NAME)
    mine = notebook.cells[notebook.cells.index(shown := cell(notebook, "rain")) - 1]
    assert shown.metadata.jupyter.source_hidden and "editable" not in mine.metadata
    run_all(notebook, folder)
    assert printed(shown).startswith("○ The result waits") and len(shown.outputs) == 1

    mine.source = mine.source.replace('"?"', "' A'")
    run_all(notebook, folder)
    picture, why = (output.data for output in shown.outputs)
    assert why["text/markdown"] == "**You predicted a, and the answer is b.** A front came through."
    alt = 'Tuesday is <b>"wetter". Axes: mm. Bars: Mon at 2, Tue at 5.'
    assert picture["text/html"].startswith(f'<img alt="{html.escape(alt)}" src="data:image/png')

    weather.hand_in(NAME, "s", notebook)
    weather.call("grade", NAME)
    assert (weather.record(NAME, "s").points, weather.record(NAME, "s").repairs) == (AUTOMATIC, [])
    page = feedback_page(weather.told(NAME, "s"))
    assert f'alt="{escape(alt)}"' in page and "A front came" in page and "You predict" not in page


def test_points_in_the_text_follow_the_cells(weather):
    def change(notebook):
        answer = cell(notebook, "faulty")
        answer.metadata.nbgrader.points = 7
        answer.source = answer.source.replace("- (1) Gives", "- (6) Gives")
        prompt = notebook.cells[notebook.cells.index(cell(notebook, "faulty")) - 1]
        prompt.source = "### Question 1 (2 points)\n\nWhy?"
        for test in weather.assignment(NAME).exercises["median"].tests:
            cell(notebook, test.id).metadata.nbgrader.points = 2.5 if test.hidden else 1

    weather.edit_source(NAME, change)
    weather.call("build", NAME)
    texts = [each.source for each in read(weather.folder("release", NAME)).cells]
    assert "### Question 1 (7 points)\n\nWhy?" in texts
    assert "**`median`: 3.5 points**, 2.5 from hidden tests." in texts


def test_a_notebook_away_from_its_folder_says_what_to_do(weather, tmp_path):
    with pytest.raises(CellExecutionError, match="not in the folder that it came in"):
        run_all(read(weather.folder("release", NAME)), tmp_path)


def test_one_file_runs_alone_with_its_data_and_grades_like_any_other(weather, tmp_path):
    (weather.folder("source", NAME) / "data").mkdir()
    (weather.folder("source", NAME) / "data" / "town.txt").write_text("Ely")
    weather.call("build", NAME)
    notebook = nbformat.read(weather.root / "handouts" / f"{NAME}.ipynb", 4)
    nbformat.validate(notebook)
    solved = {cell_id(each): each.source for each in weather.solved(NAME).cells}
    for each in notebook.cells:
        if each.metadata.nbgrader.solution:
            each.source = solved[cell_id(each)]
    own = code(
        "import labcheck\nprint(open('data/town.txt').read(), labcheck.__file__)\nhint('median')"
    )
    notebook.cells.append(own)
    (alone := tmp_path / "downloads").mkdir()
    (alone / "exercises.toml").write_text("# of another assignment")
    run_all(notebook, alone)
    assert not any(map(errors, notebook.cells))
    assert re.match(r"Ely \S+/course-\w+/labcheck/__init__.py\nHint 1", printed(own))
    assert {row[0][0] for row in table(notebook).values()} == {"✓", "✎"}

    path = weather.hand_in(NAME, "whole", notebook)
    shutil.move(path, path.with_name(f"{NAME}.ipynb"))
    cell(notebook, "course-files").source += "\nfrom builtins import sorted as in_order"
    cell(notebook, "median").source = cell(notebook, "median").source.replace("sorted", "in_order")
    for name in ("course-files", "course-progress"):
        cell(notebook, name).update(metadata={}, id=f"lost-{name}")
    weather.hand_in(NAME, "typed-into", notebook)
    weather.call("grade", NAME)
    for student in ("whole", "typed-into"):
        result = weather.record(NAME, student)
        assert (result.points, result.repairs) == (AUTOMATIC, [])
        assert "b64decode" not in (weather.folder("autograded", NAME, student) / FILE).read_text()


def test_feedback_lists_blanks_and_does_not_praise_an_untouched_notebook(weather):
    weather.hand_in(NAME, "none", weather.blank(NAME))
    weather.call("grade", NAME)
    page = feedback_page(weather.told(NAME, "none"))
    summary = page.partition("<h2>Marks")[0]
    assert "has no answers in it" in summary and not re.search("is right|Nothing", summary)
    for name, exercise in weather.assignment(NAME).exercises.items():
        most = sum(test.points for test in exercise.tests)
        assert re.search(rf'href="#part-{name}">{name}</a>[^/]*/td>[^/]*✗ 0 / {most}<', summary)
