"""The marking page, Formgrader, feedback, the report and the Validate button, in Chromium."""

import io
import re
import shutil
from collections import Counter

import nbformat
import numpy as np
import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect

from browsing import CHROMIUM, chromium, open_as, serving
from scratch_course import TINY_SOURCE, ScratchCourse, cell, code, records
from triagestaff.commands.simulated import filled_in, simulate
from triagestaff.model.assignment import Assignment
from triagestaff.term.ledger import FACTS, MIRROR, OPEN, replace_row

pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH"),
    pytest.mark.xdist_group("browser"),
]
expect.set_options(timeout=40_000)

NAME, FIRST, SECOND = "01-odds", "why-logs", "why-costs"
ASSIGNMENT = Assignment(TINY_SOURCE / NAME)
SCRIPT = '<img src=x onerror="window.top.ran=1"><script>window.top.ran=1</script>'
HOSTILE = (
    f"{SCRIPT}\n\nIf $a<b$ then $\\frac{{a}}{{b}}$. [link](javascript:window.top.ran=1)\n\n"
    f"$\\text{{{SCRIPT}}}$ $\\href{{javascript:ran=1}}{{x}}$ <svg onload=ran=1></svg><iframe "
    "src='//example.org'></iframe>"
    "\n\n&#91;x&#93;(javascript:ran=1) <style>body{display:none}</style>\n\n```\n\n"
    + SCRIPT
    + "\n```"
)
WORK = {f"s{n:02}": simulate(ASSIGNMENT, 0.6, f"class {n}") for n in range(17)}
UNCATALOGUED = "def cost_threshold(a, b): return a / (a + 2 * b)"


@pytest.fixture(scope="module")
def graded(built, shared):
    """Seventeen students with planted mistakes, two with a new one, and one who is hostile."""

    def make(folder):
        course = built.copy(folder)
        for student, work in WORK.items():
            answers = work.answers(ASSIGNMENT) | {FIRST: f"I am {student}.", SECOND: "Hm."}
            course.hand_in(NAME, student, filled_in(course, ASSIGNMENT, answers))
        for student in ("s17", "s18"):
            course.hand_in(
                NAME,
                student,
                course.solved(NAME, cost_threshold=UNCATALOGUED, **{FIRST: f"I am {student}."}),
            )
        hostile = course.solved(NAME, **{FIRST: f"I am s19.\n\n{HOSTILE}"})
        cell(hostile, "log_loss").source = f"def log_loss(y, p): raise ValueError({SCRIPT!r})"
        hostile.cells += [
            code(
                f"from IPython.display import *\nprint({SCRIPT!r})\n"
                f"display(HTML({SCRIPT!r}), Javascript('window.top.ran=1'))"
            ),
            code(
                f"display(Markdown({HOSTILE!r}), SVG('<svg onload=\"ran=1\"/>'))\n"
                f"display({{'image/png': '\">' + {SCRIPT!r}}}, raw=True)"
            ),
            nbformat.v4.new_raw_cell(SCRIPT, metadata={"format": "text/html"}),
        ]
        course.hand_in(NAME, "s19", hostile)
        course.call("grade", NAME)
        with course.gradebook() as gradebook:
            gradebook.update_or_create_student("s19", first_name=SCRIPT, last_name='"' + SCRIPT)
            gradebook.add_student("absent")

    return ScratchCourse.find(shared("twenty", make))


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def desk(graded, tmp_path_factory):
    course = graded.copy(tmp_path_factory.mktemp("desk") / "course")
    jupyter = "jupyter", "server", "--allow-root", "--ip=127.0.0.1"
    with (
        serving(course.root, "course", "review", NAME) as server,
        serving(course.root, *jupyter) as own,
    ):
        server.course, server.jupyter = course, own
        yield server


@pytest.fixture
def open_desk(browser, desk):
    """Each call is one TA at a browser of their own. No answer is marked to begin with."""
    with desk.course.gradebook() as gradebook:
        for work in gradebook.notebook_submissions("odds", NAME):
            for grade in work.grades:
                grade.manual_score, grade.needs_manual_grade = None, grade.auto_score is None
            for comment in work.comments:
                comment.manual_comment = None
        gradebook.db.execute(FACTS.delete().where(FACTS.c.kind == "Judgement"))
        gradebook.db.execute(OPEN.delete())
        blank = {"grades": {}, "comments": {}}
        for key, shows in gradebook.db.execute(MIRROR.select()).all():
            replace_row(gradebook, MIRROR, key, shows=shows | blank)
        gradebook.db.commit()

    def one_ta(name="A"):
        page = open_as(browser, f"{desk.url}/?token={desk.token}", name)
        expect(page.locator("#answer")).to_contain_text("I am")
        return page

    yield one_ta
    for context in browser.contexts:
        context.close()


def whose(page):
    return page.inner_text("#answer").split("I am ")[1][:3]


def stored(desk, student, name=FIRST):
    with desk.course.gradebook() as gradebook:
        where = name, "odds", NAME, student
        return gradebook.find_grade(*where).manual_score, gradebook.find_comment(
            *where
        ).manual_comment


def open_formgrader(page, desk, student):
    page.goto(f"{desk.jupyter.url}/?token={desk.jupyter.token}")
    with desk.course.gradebook() as gradebook:
        work = gradebook.find_submission_notebook("odds", NAME, student)
        page.goto(f"{desk.jupyter.url}/formgrader/submissions/{work.id}/")


def assert_inert(page):
    page.wait_for_load_state("load")
    assert page.evaluate("window.ran") is None
    active = "[onerror], [onload], [href^='javascript'], iframe[src], script:text('top.ran')"
    assert page.locator(active).count() == 0 and page.locator("body").is_visible()


def test_twenty_answers_by_keyboard_reach_feedback_export_and_formgrader(desk, open_desk):
    page, given, loads = open_desk(), {}, []
    page.on(
        "request", lambda request: request.resource_type == "document" and loads.append(request.url)
    )
    ways = [(["f"], 3), (["1", "3"], 2), (["2"], 1), (["0"], 0)]
    for done in range(20):
        keys, given[whose(page)] = ways[done % 4]
        assert whose(page) not in page.inner_text("#who")
        assert_inert(page)
        for key in [*keys, "Enter"]:
            page.keyboard.press(key)
        expect(page.locator("#progress")).to_have_text(f"{done + 1} of 20 marked")
    assert len(given) == 20 and loads == []
    expect(page.locator("#finished")).to_contain_text("next question")

    desk.course.call("export", NAME, "--out", "out.csv")
    exported = records(desk.course.root / "out.csv", "student_id")
    assert {student: int(exported[student][FIRST]) for student in given} == given
    desk.course.run("nbgrader", "generate_feedback", NAME, "--force")
    for student, mark in given.items():
        assert (
            f" {mark} / 3"
            in desk.course.feedback(NAME, student).split(f'id="part-{FIRST}"')[1][:200]
        )
    student = list(given)[1]
    open_formgrader(page, desk, student)
    expect(page.locator(f"input#{FIRST}")).to_have_value("2")


def test_keys_typed_ahead_comments_reused_and_the_place_kept(desk, open_desk):
    page = open_desk()
    first = whose(page)
    page.keyboard.type("1c")
    expect(page.locator("#comment")).to_be_focused()
    page.keyboard.type(f"1 f {SCRIPT}\n")
    expect(page.locator("#progress")).to_have_text("1 of 20 marked")
    second = whose(page)
    page.keyboard.type("fq\n0\n")
    expect(page.locator("#progress")).to_have_text("3 of 20 marked")
    assert (stored(desk, first), stored(desk, second)) == (
        (1, f"1 f {SCRIPT}"),
        (3, f"1 f {SCRIPT}"),
    )
    assert_inert(page)

    page.keyboard.press("ArrowRight")
    expect(page.locator("#who")).to_have_text("Answer 5 of 20")
    page.reload()
    expect(page.locator("#who")).to_have_text("Answer 5 of 20")
    expect(page.locator("#find")).to_be_hidden()
    page.keyboard.press("n")
    expect(page.locator("#who")).to_contain_text(whose(page))
    page.keyboard.type("gs07\n")
    expect(page.locator("#answer")).to_contain_text("I am s07")
    assert_inert(page)


def test_two_tas_and_a_failed_save(desk, open_desk):
    one, other = open_desk(), open_desk("B")
    student = whose(one)
    other.keyboard.press("ArrowLeft")
    expect(other.locator("#notes")).to_contain_text("A has this answer open")
    one.keyboard.type("f\n")
    expect(one.locator("#progress")).to_have_text("1 of 20 marked")
    other.fill("#comment", "Mine.")
    other.keyboard.press("Escape")
    other.keyboard.type("1\n")
    expect(other.locator("#problem")).to_contain_text("A gave it 3")
    assert stored(desk, student) == (3, None)

    other.route("**/api/**", lambda route: route.abort())
    other.get_by_text("Save mine instead").click()
    expect(other.locator("#problem")).to_contain_text("Not saved. The server cannot be reached")
    expect(other.locator("#comment")).to_have_value("Mine.")
    other.unroute("**/api/**")
    other.keyboard.press("s")
    expect(other.locator("#answer")).not_to_contain_text(student)
    assert stored(desk, student) == (1, "Mine.")


def test_an_override_needs_a_reason_and_the_student_sees_it(desk, open_desk):
    page = open_desk()
    page.keyboard.press("v")
    page.select_option("#test", "log_loss-any-size")
    page.fill("#new-score", "1.5")
    page.fill("#reason", " ")
    page.keyboard.press("Enter")
    expect(page.locator("#override-said")).to_contain_text("Give a reason")
    page.fill("#reason", "Right but for a typo.")
    page.keyboard.press("Enter")
    expect(page.frame_locator("#feedback").locator("#part-log_loss")).to_contain_text(
        "set to 1.5: Right but for a typo."
    )
    with desk.course.gradebook() as gradebook:
        assert gradebook.find_grade("log_loss-any-size", "odds", NAME, whose(page)).score == 1.5


def test_a_request_needs_the_token_and_the_server_stays_on_loopback(browser, desk, open_desk):
    page = open_desk()
    answer = (
        f"{desk.url}/course/api/{NAME}/questions/0/{page.get_attribute('#answer', 'data-work')}"
    )
    stranger = browser.new_context().request
    assert stranger.get(answer).status == stranger.put(answer, data={"score": 3}).status == 403
    assert stranger.get(f"{desk.url}/course/review/{NAME}").status == 403
    assert "/login" in stranger.get(f"{desk.jupyter.url}/course/review/{NAME}").url
    assert stranger.get(answer.replace(desk.url, desk.jupyter.url)).status == 403
    assert page.request.put(answer, data={"score": 3}).status == 403  # a cookie, but no XSRF token
    token = {"Authorization": f"token {desk.token}"}
    assert "from 0 to 3" in stranger.put(answer, data={"score": 4}, headers=token).json()["message"]
    (printed,) = re.findall(r"token=(\w+)", (desk.course.root / "course.log").read_text())
    assert browser.new_context().request.get(f"{answer}?token={printed}").ok
    for path in (
        "api/kernels",
        "api/contents",
        "api/terminals",
        "files/gradebook.db",
        "formgrader",
    ):
        assert stranger.get(f"{desk.url}/{path}?token={printed}").status == 404
        assert (
            not browser.new_context()
            .request.get(f"{desk.jupyter.url}/api/kernels?token={printed}")
            .ok
        )
    listening = [
        c.laddr.ip for c in psutil.Process(desk.pid).net_connections() if c.status == "LISTEN"
    ]
    assert listening == ["127.0.0.1"]


def test_nothing_of_a_students_runs_in_formgrader_or_feedback(desk, open_desk):
    desk.course.mark(NAME, "s19", FIRST, 1, f"{SCRIPT} $5 or $10: $x^2$ $\\text{{{SCRIPT}}}$")
    page = open_desk()
    open_formgrader(page, desk, "s19")
    expect(page.locator("body")).to_contain_text("I am s19")
    assert_inert(page)
    for listing, sign in [
        ("manage_students", "s19"),
        (f"manage_submissions/{NAME}", "s19"),
        (f"gradebook/{NAME}/odds", "Submission #1"),
    ]:
        page.goto(f"{desk.jupyter.url}/formgrader/{listing}")
        page.get_by_label("Search").fill(sign)
        expect(page.locator("#main-table")).to_contain_text(sign)
        assert_inert(page)

    desk.course.run("nbgrader", "generate_feedback", NAME, "--student", "s19", "--force")
    phone = page.context.browser.new_page(viewport={"width": 375, "height": 700}, bypass_csp=True)
    fetched = []
    phone.on("request", lambda request: fetched.append(request.url))
    phone.goto((desk.course.folder("feedback", NAME, "s19") / "odds.html").as_uri())
    assert_inert(phone)
    assert [url for url in fetched if not url.startswith("data:")] == [phone.url]
    assert SCRIPT in phone.inner_text(f"#part-{FIRST} .comment") and SCRIPT in phone.inner_text(
        "header"
    )
    assert phone.locator(f"#part-{FIRST} .comment", has_text="$5 or $10").locator("msup").count()
    assert phone.locator(f"#part-{FIRST} mfrac").bounding_box()["height"] > 10
    assert phone.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_report_counts_the_planted_mistakes(browser, graded, tmp_path):
    graded.call("report", NAME, "--out", tmp_path / "report.html")
    page = browser.new_page(viewport={"width": 375, "height": 700}, bypass_csp=True)
    page.goto((tmp_path / "report.html").as_uri())
    assert_inert(page)
    planted = Counter(
        (m.exercise, m.sentence.replace("`", "")) for work in WORK.values() for m in work.mistakes
    )
    rows = [
        row.inner_text().replace("\t", "\n").split("\n")
        for row in page.locator("#mistakes tr").all()
    ]
    assert {(exercise, sentence): int(count) for count, exercise, sentence in rows} == planted
    assert page.locator(".unknown .row").all_inner_texts() == [
        "cost_threshold\n2 students",
        "log_loss\n1 student",
    ]
    right = 3 + sum(
        "to_probabilities" not in [*w.blank, *(m.exercise for m in w.mistakes)]
        for w in WORK.values()
    )
    assert page.inner_text("[data-exercise=to_probabilities] .right") == str(right)
    assert page.locator(".question").first.inner_text() == "Question 1: 20 answered, 0 marked."
    assert "absent\tMissing" in page.inner_text("#attention")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.sweep
def test_under_a_prefix_validate_works_and_so_does_marking(browser, graded, tmp_path):
    """JupyterHub serves each user under a prefix, from a server that nobody started for us."""
    course = graded.copy(tmp_path / "course")
    shutil.copytree(course.folder("release", NAME), course.root / "mine")
    lab = [
        "lab",
        "--allow-root",
        "--ip=127.0.0.1",
        "--ServerApp.base_url=/user/ta/",
        "--LabApp.news_url=None",
    ]
    lab += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with serving(course.root, "jupyter", *lab) as server:
        page = browser.new_page()
        page.goto(f"{server.url}/user/ta/lab/tree/mine/odds.ipynb?token={server.token}")
        page.get_by_text("Validate", exact=True).click()
        expect(page.locator(".jp-Dialog")).to_contain_text("class_priors: not attempted yet")

        page.goto(f"{server.url}/user/ta/course/review")
        page.get_by_text(NAME).click()
        page.fill("#ta-name", "A")
        page.keyboard.press("Enter")
        expect(page.locator("#answer")).to_contain_text("I am")
        page.keyboard.type("f\n")
        expect(page.locator("#progress")).to_have_text("1 of 20 marked")


def test_the_feedback_shows_every_time_that_it_is_opened(open_desk):
    page = open_desk()
    for _ in range(3):
        page.keyboard.press("v")
        expect(page.frame_locator("#feedback").locator("h1").first).to_be_visible()
        # The frame can hold the page and still paint nothing, so look at the pixels.
        page.wait_for_timeout(300)
        inside = np.asarray(Image.open(io.BytesIO(page.locator("#feedback").screenshot())))
        assert inside[10:-10, 10:-30].std() > 5
        page.click("#close")
        expect(page.locator("#work")).to_be_hidden()
    with page.expect_response("**/work/*"):  # Esc, typed before the pane has opened, closes it.
        page.keyboard.press("v")
        page.keyboard.press("Escape")
    page.wait_for_selector("body:not([aria-busy])")
    expect(page.locator("#work")).to_be_hidden()
