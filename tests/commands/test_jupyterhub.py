"""A week on a real JupyterHub, with the files of docs/jupyterhub/ and two simulated students."""

import json
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from browsing import CHROMIUM, chromium
from hub import COURSE, COURSE_ENV, EXCHANGE, INSTRUCTOR, STUDENTS, STUDENTS_ENV, running_hub
from watching import PATIENCE

pytestmark = [
    pytest.mark.sweep,
    pytest.mark.xdist_group("hub"),
    pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH"),
]
NAME, (FIRST, SECOND) = "00-arrays", STUDENTS
OWN_WORDS = "typed in the browser"
SOON = {"timeout": PATIENCE * 1000}


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    with running_hub(tmp_path_factory.mktemp("hub"), NAME) as hub:
        hub.run(INSTRUCTOR, f"cd {COURSE}; nbgrader release_assignment {NAME}")
        yield hub


@pytest.fixture(scope="module")
def watcher(hub):
    return hub.start(INSTRUCTOR, f"cd {COURSE}; course watch", "watch")


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def first(hub, watcher, browser):
    """The first student does one exercise in JupyterLab, hands it in and opens the feedback."""
    page = hub.log_in(browser, FIRST, "lab")
    page.wait_for_selector(".jp-Launcher")
    page.get_by_role("menuitem", name="Nbgrader").click()
    menu = page.locator(".lm-Menu").inner_text().strip()
    page.get_by_role("menuitem", name="Assignment List").click()
    page.get_by_role("button", name="Fetch", exact=True).click()
    fetched = page.locator("#fetched_assignments_list")
    fetched.get_by_text(NAME).click()
    fetched.get_by_text("arrays", exact=True).click()

    page.get_by_text("| Idle").wait_for()
    page.get_by_role("heading", name="Five patients").click()
    active = page.locator(".jp-Notebook .jp-Cell.jp-mod-active")
    for number in range(2, 9):  # to the first exercise
        page.keyboard.press("Shift+Enter")
        page.get_by_text(f"Cell {number}/").wait_for()
    page.locator(".jp-OutputArea img").wait_for(state="attached")  # Nothing moves after this.
    active.get_by_text("NotImplementedError").click()
    page.keyboard.press("End")
    page.keyboard.press("Shift+Home")
    page.keyboard.type(f"return readings[:, -1]  # {OWN_WORDS}")
    page.keyboard.press("Shift+Enter")
    expect(active).to_contain_text("# Examples", **SOON)
    page.keyboard.press("Shift+Enter")
    page.get_by_text("✓ latest_readings: 3 checks passed.").wait_for()

    page.locator(".jp-NotebookPanel-toolbar").get_by_text("Validate").click()  # It saves first.
    dialog = page.locator(".jp-Dialog")
    validated = dialog.inner_text()
    dialog.get_by_role("button", name="OK").click()

    page.get_by_role("tab", name="Assignments").click()
    page.get_by_role("button", name="Submit").click()
    watcher.wait_for(f"{FIRST}: .*Released for attempt 1")
    page.get_by_role("button", name="Fetch Feedback").click()
    page.get_by_text("view feedback").click()
    page.locator(".jp-DirListing-item", has_text="arrays.html").dblclick()
    feedback = page.frame_locator(".jp-HTMLViewer iframe")
    text = " ".join(feedback.locator("main").inner_text().split())
    page.screenshot(path=hub.logs / "feedback.png")
    return SimpleNamespace(menu=menu, validated=validated, feedback=feedback, text=text)


@pytest.fixture(scope="module")
def second(hub, browser):
    """The second student has logged in, and has fetched the assignment in a terminal."""
    hub.run(SECOND, f"nbgrader fetch_assignment {NAME}")
    return hub.log_in(browser, SECOND, "api/status")


def test_a_student_works_hands_in_and_reads_the_feedback(first):
    assert first.menu == "Assignment List"
    assert "patient_swings: not attempted yet" in first.validated
    assert "latest_readings" not in first.validated
    assert f"For {FIRST} 3 of 25 points" in first.text and OWN_WORDS in first.text
    assert first.feedback.locator("img").first.evaluate("picture => picture.naturalWidth") > 0


def test_the_links_in_feedback_work_in_jupyterlab(first):
    first.feedback.get_by_role("link", name="patient_swings").first.click()
    expect(first.feedback.locator("#part-patient_swings")).to_be_in_viewport(**SOON)


def test_a_student_finds_no_work_or_feedback_of_another(hub, first):
    search = f"grep -rlsF '{OWN_WORDS}' --exclude-dir=course-env /home /srv /tmp"
    places = [f"/home/{FIRST}", f"{EXCHANGE}/triage/inbound", f"{EXCHANGE}/triage/feedback", COURSE]
    found = hub.run("root", search)
    for place in places:
        assert f"{place}/" in found
        assert "Permission denied" in hub.run(SECOND, f"ls {place}", ok=False)
    assert hub.run(SECOND, search, ok=False) == ""
    assert "Permission denied" in hub.run(SECOND, "ls /srv/jupyterhub", ok=False)
    moving = f"mv {EXCHANGE}/triage {EXCHANGE}/moved"
    assert "not permitted" in hub.run(SECOND, moving, ok=False)


def test_a_students_kernel_is_encrypted(hub, first):
    connection = json.loads(hub.run(FIRST, "cat .local/share/jupyter/runtime/kernel-*.json"))
    assert connection["curve_secretkey"]


def test_the_installed_package_holds_the_answers_and_students_do_not_have_it(hub):
    search = f"find {STUDENTS_ENV} {COURSE_ENV} /home /srv /tmp -name arrays.ipynb -readable"
    assert f"template/solutions/{NAME}/arrays.ipynb" in hub.run(INSTRUCTOR, search, ok=None)
    found = hub.run(SECOND, f"{search} 2>/dev/null", ok=None).split()
    assert set(found) - {f"/home/{SECOND}/{NAME}/arrays.ipynb"} == {
        f"{EXCHANGE}/triage/outbound/{NAME}/arrays.ipynb"
    }
    assert "ModuleNotFoundError" in hub.run(SECOND, "python -c 'import triagestaff'", ok=False)


def test_only_the_instructor_marks_and_the_student_gets_the_mark(hub, watcher, browser, second):
    hub.run(SECOND, f"sed -i 's/YOUR ANSWER HERE/I am not sure./' {NAME}/arrays.ipynb")
    hub.run(SECOND, f"nbgrader submit {NAME}")
    page = hub.log_in(browser, INSTRUCTOR, "formgrader/manage_assignments")
    page.get_by_role("link", name=NAME).wait_for()
    watcher.wait_for(f"{SECOND}: .*Released for attempt 1")
    for address in ("formgrader", "course/review", f"course/api/{NAME}"):
        assert second.goto(f"{hub.url}/user/{INSTRUCTOR}/{address}").status == 403
        assert second.goto(f"{hub.url}/user/{SECOND}/{address}").status == 404

    page.goto(f"{hub.url}/user/{INSTRUCTOR}/course/review")
    page.get_by_role("link", name=NAME).click()
    page.fill("#ta-name", "A")
    page.keyboard.press("Enter")
    for question in range(2):
        page.locator("#tabs button").nth(question).click()
        page.wait_for_selector("body:not([aria-busy])")
        expect(page.locator("#answer")).to_contain_text("I am not sure.", **SOON)
        with page.expect_response(lambda response: '"score"' in (response.request.post_data or "")):
            page.keyboard.type("f\n")
    page.screenshot(path=hub.logs / "marking.png")
    watcher.wait_for(f"{SECOND}: .*Released for attempt 1", times=2)
    hub.run(SECOND, f"nbgrader fetch_feedback {NAME}")
    (sent,) = hub.run(SECOND, f"ls {NAME}/feedback").splitlines()
    second.goto(f"{hub.url}/user/{SECOND}/files/{NAME}/feedback/{sent}/arrays.html")
    expect(second.locator("main")).to_contain_text("4 of 25 points")


def test_a_student_cannot_open_the_server_of_another(hub, first, second):
    for address in ("lab", f"files/{NAME}/arrays.ipynb"):
        assert second.goto(f"{hub.url}/user/{FIRST}/{address}").status == 403


def test_an_upload_under_another_name_is_not_taken_and_is_noticed(hub, watcher, first, second):
    hub.run(SECOND, f"nbgrader submit {NAME} --student {FIRST}")
    watcher.wait_for(f"{FIRST}: An upload came from another account, and was not taken")
    status = hub.run(INSTRUCTOR, f"cd {COURSE}; course status {FIRST}")
    assert "held back" in status and f"came from the account {SECOND}" in status
    assert OWN_WORDS in hub.run(INSTRUCTOR, f"cat {COURSE}/submitted/{FIRST}/{NAME}/arrays.ipynb")
    said = hub.run(SECOND, f"nbgrader fetch_feedback {NAME} --student {FIRST}")
    assert "Could not find feedback" in said
    hub.run(SECOND, f"grep -rF '{OWN_WORDS}' {NAME}", ok=False)
