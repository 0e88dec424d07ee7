"""An open-ended assignment on the marking page, in feedback and in the report."""

import shutil

import nbformat
import pytest
from playwright.sync_api import expect

from browsing import CHROMIUM, chromium, open_as, serving
from scored_project import project
from scratch_course import REPOSITORY, ScratchCourse, cell, code
from triagestaff.pages.feedback_notebook import feedback_notebook

pytestmark = [pytest.mark.sweep, pytest.mark.xdist_group("scored")]
NAME, SCORES = "project", {"ann": 0.25, "bob": 0.75}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scored")
    project(folder / "source" / NAME)
    shutil.copy(REPOSITORY / "nbgrader_config.py", folder)
    course = ScratchCourse.find(folder)
    course.call("build")
    for student, score in SCORES.items():
        drawing = "import matplotlib.pyplot as plt\nplt.plot([1, 2]); plt.show()"
        notebook = course.solved(
            NAME, guess=f"def guess(): return {score}", own=drawing, essay=f"I am {student}."
        )
        notebook.cells.insert(-3, code("print('<b>cleaned</b>\\n' * 150)"))
        course.hand_in(NAME, student, notebook)
    course.call("grade", NAME)
    return course


def test_feedback_and_the_report_set_scores_beside_the_baselines(graded):
    graded.run("nbgrader", "generate_feedback", NAME)
    page = graded.feedback(NAME, "ann")
    assert "0.250</span> with an interval from 0.000 to 1.000" in page and "coin" in page
    assert "◐ 0.5 / 2" in page and "✗" not in page and "0 / 0" not in page
    text = feedback_notebook([graded.told(NAME, "ann")])
    summary = nbformat.reads(text, 4).cells[0].source
    assert "| coin | 0.500 |" in summary and "**0.250**" in summary

    graded.call("report", NAME)
    report = (graded.root / "reports" / f"{NAME}.html").read_text("utf-8")
    assert "They run from 0.250 to 0.750" in report and "(beaten by 1)" in report
    assert "The mean is 50% of them" in report


def test_a_score_is_held_back_if_the_student_was_given_another_scale(graded, tmp_path):
    def rescale(notebook):
        test = cell(notebook, "score")
        test.source, test.metadata.nbgrader.points = test.source.replace("2 *", "7 *"), 7

    course = graded.copy(tmp_path / "course")
    course.hand_in(NAME, "best", course.solved(NAME, guess="def guess(): return 1.0"))
    course.edit_source(NAME, rescale)
    course.call("build", NAME)
    course.hand_in(NAME, "later", course.solved(NAME, guess="def guess(): return 0.25"))
    course.call("grade", NAME)
    held = course.call("accept", NAME)
    assert "another scale" in held and all(student in held for student in SCORES)
    assert "best" not in held and "later" not in held
    course.call("accept", NAME, "--doubt", "accident")
    assert "another scale" not in course.call("accept", NAME)


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
def test_a_ta_reads_the_work_under_the_answer_and_starts_the_next_at_its_top(graded):
    with serving(graded.root, "course", "review", NAME) as server, chromium() as browser:
        page = open_as(browser, f"{server.url}/?token={server.token}")
        answer = page.locator("#answer")
        expect(answer).to_contain_text("I am", timeout=40_000)
        first = answer.inner_text().split("I am ")[1][:3]
        for part in (f"return {SCORES[first]}", f"guessed {SCORES[first]}", "<b>cleaned</b>"):
            expect(answer).to_contain_text(part)
        expect(answer.locator("img")).to_have_count(1)

        answer.get_by_text("This student").scroll_into_view_if_needed()
        expect(page.locator("#who")).not_to_be_in_viewport()
        expect(page.locator("#score")).to_be_in_viewport()
        page.keyboard.type("f\n")
        expect(page.locator("#progress")).to_have_text("1 of 2 marked", timeout=40_000)
        expect(answer).not_to_contain_text(f"I am {first}")
        expect(page.locator("#who")).to_be_in_viewport()
