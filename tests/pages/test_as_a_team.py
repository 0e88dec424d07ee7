"""Several TAs in real Chromium, on a slow connection too, and the reasons that students get."""

import json
from functools import partial

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from browsing import CHROMIUM, chromium, open_as, serving
from scratch_course import ScratchCourse, cell
from term_course import NAME, WRONG, collect, exported, feedback, mark_all, set_policy, work

pytestmark = [
    pytest.mark.sweep,
    pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH"),
    pytest.mark.xdist_group("team"),
]
expect.set_options(timeout=40_000)
FIRST, SECOND, STUDENTS = "why-logs", "why-costs", [f"s{n}" for n in range(8)]


def answers(student, **changed):
    return {FIRST: f"I am {student}.", SECOND: f"I am {student}, again."} | changed


@pytest.fixture(scope="module")
def graded(built, shared):
    def make(folder):
        course = built.copy(folder)
        for student in STUDENTS:
            course.hand_in(NAME, student, course.solved(NAME, **answers(student, **WRONG)))
        course.call("grade", NAME)

    return ScratchCourse.find(shared("eight", make))


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def course(graded, tmp_path):
    return graded.copy(tmp_path / "course")


@pytest.fixture
def ta(course, browser):
    with serving(course.root, "course", "review", NAME) as server:
        yield lambda name, **options: open_as(
            browser, f"{server.url}/?token={server.token}", name, **options
        )
        for context in browser.contexts:
            context.close()


def slow_down(page):
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    speeds = {"downloadThroughput": -1, "uploadThroughput": -1}
    session.send("Network.emulateNetworkConditions", {"offline": False, "latency": 700, **speeds})


def press(page, keys):
    page.keyboard.type(keys)
    page.wait_for_selector("body:not([aria-busy])")


def whose(page):
    return page.inner_text("#answer").split("I am ")[1][:2]


def stored(course, student, name=FIRST):
    with course.gradebook() as gradebook:
        where = name, "odds", NAME, student
        return gradebook.find_grade(*where).manual_score, gradebook.find_comment(
            *where
        ).manual_comment


def resubmit(course, student, **changed):
    course.hand_in(NAME, student, course.solved(NAME, **answers(student, **WRONG | changed)))
    course.call("grade", NAME)


def edit_scheme(course, *pairs, points=3):
    def change(notebook):
        cell(notebook, FIRST).metadata.nbgrader.points = points
        for old, new in pairs:
            assert old in cell(notebook, FIRST).source
            cell(notebook, FIRST).source = cell(notebook, FIRST).source.replace(old, new)

    course.edit_source(NAME, change)
    return course.call("build", NAME)


def test_four_tas_never_collide_and_the_report_compares_them(course, ta):
    pages, seen = {name: ta(name) for name in "ABCD"}, []
    for page in pages.values():
        slow_down(page)
    for _ in range(2):
        seen += map(whose, pages.values())
        for name, page in pages.items():
            page.keyboard.type("f\n" if name in "AB" else "1\n")
        for page in pages.values():
            press(page, "")
            expect(page.locator("#problem")).to_be_hidden()
    assert sorted(seen) == STUDENTS
    for student in STUDENTS[1:]:
        course.mark(NAME, student, SECOND, 3)
    expect(pages["A"].locator("#tabs")).to_contain_text("Question 2 · 1 left")
    press(pages["B"], "]f\n")
    expect(pages["A"].locator("#finished")).to_contain_text("can export now")
    course.hand_in(NAME, "s0", course.solved(NAME))
    expect(pages["A"].locator("#finished")).to_contain_text("has yet to grade")
    resubmit(course, "s0")

    course.call("report", NAME)
    page = pages["A"]
    page.goto((course.root / "reports" / f"{NAME}.html").as_uri())
    rows = [row.split("\t") for row in page.locator(".tas").first.locator("tr").all_inner_texts()]
    assert rows[1:] == [["A", "2", "3"], ["B", "2", "3"], ["C", "2", "1"], ["D", "2", "1"]]
    assert page.locator(".items").first.locator("td b").all_inner_texts() == ["0", "4", "4"]


def test_nobody_replaces_a_mark_unawares(course, ta):
    a, b = ta("A"), ta("B")
    press(a, "]" + "f\n" * 3)
    press(b, "]1\n")
    assert sorted(filter(None, (stored(course, s, SECOND)[0] for s in STUDENTS))) == [1, 3, 3, 3]

    student = next(s for s in STUDENTS if stored(course, s, SECOND)[0] == 3)
    press(b, f"g{student}\n0\n")
    expect(b.locator("#problem")).to_contain_text("A gave it 3")
    assert stored(course, student, SECOND)[0] == 3
    press(b, f"sg{student}\n")
    lines = b.locator("#history li").all_text_contents()
    assert [(line[0], line.split(": ")[1]) for line in lines] == [
        ("B", "0"),
        ("A", "3, for items 1, 2, 3"),
    ]


def test_a_resubmission_hides_no_conflict(course, ta):
    course.mark(NAME, "s0", FIRST, 2)
    resubmit(course, "s0", **{FIRST: "I am s0, anew."})
    a, b = ta("A"), ta("B")
    for page in (a, b):
        press(page, "gs0\n")
    press(a, "12\n")
    press(b, "0\n")
    expect(b.locator("#problem")).to_contain_text("A gave it 2")
    press(b, "d")

    press(a, "gs1\n")
    resubmit(course, "s1", **{FIRST: "I am s1, anew."})
    press(b, "gs1\nf\n")
    press(a, "1\n")
    expect(a.locator("#problem")).to_contain_text("new text is shown. B gave it 3")
    assert [stored(course, s)[0] for s in ("s0", "s1")] == [2, 3]


def test_keys_typed_ahead_on_a_slow_connection_land_where_they_were_meant_to(course, ta):
    page = ta("A")
    slow_down(page)
    first = whose(page)
    page.keyboard.type("fcWell done.\n")
    expect(page.locator("#saving")).to_have_text("Saving…")
    press(page, "0cOff the point.\n")
    expect(page.locator("#progress")).to_have_text("2 of 8 marked")
    marks = {stored(course, student) for student in STUDENTS}
    assert marks == {(3, "Well done."), (0, "Off the point."), (None, None)}

    press(page, "gfeather\n")
    expect(page.locator("#problem")).to_contain_text("0 students")
    page.fill("#find", first)
    press(page, "\n")
    expect(page.locator("#answer")).to_contain_text(first)
    press(page, "Not before a C, of course.\n")
    expect(page.locator("#problem")).to_be_visible()
    assert {stored(course, student) for student in STUDENTS} == marks


def test_keys_meant_for_a_next_answer_that_never_comes_change_no_mark(course, ta):
    for student in STUDENTS[1:]:
        course.mark(NAME, student, FIRST, 3)
    page = ta("A")
    slow_down(page)
    press(page, "f\n0cOff the point.\n")
    expect(page.locator("#problem")).to_contain_text("No unmarked answer was free")
    assert stored(course, "s0") == (3, None)
    press(page, "s")
    assert stored(course, "s0") == (0, "Off the point.")


def test_the_rest_of_a_refused_comment_settles_no_conflict_after_any_pause(course, ta):
    a, b = ta("A"), ta("B")
    student = whose(a)
    press(b, f"g{student}\nfcGood.\n")
    slow_down(a)
    press(a, "2\n0cOff the point.")
    a.wait_for_timeout(2000)
    press(a, " See the text.\n")
    expect(a.locator("#unused")).to_contain_text("Off the point. See the text.")
    assert stored(course, student) == (3, "Good.")
    a.keyboard.press("Escape")
    press(a, "s")
    assert stored(course, student) == (1, None)


def test_a_failed_save_and_a_reload_lead_back_to_the_text(course, ta):
    page = ta("A")
    student = whose(page)
    page.route("**/api/**", lambda route: route.abort())
    press(page, "1cHalf way.\n")
    expect(page.locator("#problem")).to_contain_text("Not saved")
    page.unroute("**/api/**")
    press(page, "]v")
    page.fill("#new-score", "1")
    page.fill("#reason", "Only a typo.")
    page.reload()
    expect(page.locator("#todo")).to_contain_text("2 unsaved drafts")
    press(page, "u")
    expect(page.locator("#comment")).to_have_value("Half way.")
    press(page, "\nu")
    expect(page.locator("#reason")).to_have_value("Only a typo.")
    assert stored(course, student) == (1, "Half way.")


def test_an_override_whose_code_changed_is_led_to_and_formgrader_is_heeded(course, ta):
    mark_all(course, *STUDENTS)
    page, test = ta("A"), "log_loss-any-size"
    press(page, "gs0\nv")
    page.select_option("#test", test)
    page.fill("#new-score", "1.5")
    page.fill("#reason", "Half is right.")
    page.keyboard.press("Enter")
    expect(page.locator("#override-said")).to_have_text("Saved.")
    page.keyboard.press("Escape")
    assert "set to 1.5" in feedback(course, "s0")
    course.mark(NAME, "s0", test, 0.5)
    told = feedback(course, "s0")
    assert "set to 1.5" not in told and "” to 0.5." in told

    course.hand_in(NAME, "s0", course.solved(NAME, **answers("s0")))
    course.call("grade", NAME)
    expect(page.locator("#todo")).to_contain_text("1 override")
    expect(page.locator("#finished")).to_be_hidden()
    press(page, "o")
    expect(page.locator("#whose")).to_have_text("s0")
    expect(page.locator("#override-state")).to_contain_text("automatic mark is now 2")
    page.click("#restore")
    expect(page.locator("#override-said")).to_have_text("Saved.")
    page.keyboard.press("Escape")
    expect(page.locator("#finished")).to_contain_text("can export now")

    with course.gradebook() as gradebook:
        gradebook.find_grade(FIRST, "odds", NAME, "s1").extra_credit = 1
        gradebook.db.commit()
    press(page, "gs1\n")
    expect(page.locator("#notes")).to_contain_text("1 extra credit")
    course.mark(NAME, "s1", FIRST, 2)
    press(page, "1\n")
    expect(page.locator("#problem")).to_contain_text("given 2, in Formgrader")
    assert "includes 1 in extra credit" in feedback(course, "s1")


def test_comment_keys_keep_their_meaning_and_brackets_wrap_with_alt(course, ta):
    page = ta("A", viewport={"width": 700, "height": 600})
    press(page, "fcZebra.\nfcAardvark.\nfw\nfw\nfq")
    expect(page.locator("#comment")).to_have_value("Zebra.")
    for title in ("Question 2", "Question 1"):
        page.keyboard.press("Control+Alt+]")
        expect(page.locator("#tabs [aria-pressed=true]")).to_contain_text(title)
    resubmit(
        course, "s0", **{FIRST: "I am s0.\n\n" + "More.\n\n" * 80 + "Middle\n\n" + "More.\n\n" * 80}
    )
    press(page, "gs0\n")
    page.get_by_text("Middle").scroll_into_view_if_needed()
    expect(page.locator("#items")).to_be_in_viewport()


def test_ticks_become_reasons_and_follow_the_scheme(course, ta):
    edit = partial(edit_scheme, course)
    page = ta("A")
    press(page, "gs0\n13\ngs1\nm2\n")
    course.mark(NAME, "s2", FIRST, 2)
    for student in STUDENTS[:3]:
        course.mark(NAME, student, SECOND, 0)
    told = feedback(course, "s0")
    assert "−1: Think about what becomes of a product." in told and "become sums" not in told
    assert "Think about" not in course.feedback(NAME, "s1")

    assert "1 of the marks" in edit(
        ("(1) Names", "(1.5) Names"), ("(1) Says that products", "(0.5) Notes that products")
    )
    assert [exported(course)[s] for s in STUDENTS[:3]] == [18.5, 18, 18]
    assert "−0.5: Think" in feedback(course, "s0")
    (course.root / "course.toml").write_text("[feedback]\nshow_missed = false")
    assert "Think about" not in feedback(course, "s0")

    assert "back to the TAs" in edit(("- (1.5) Names", "- (0.5) Is brief.\n- (1) Names"))
    course.call("grade", NAME, "--force")
    assert [exported(course)[s] for s in STUDENTS[:3]] == ["not fully marked", 18, 18]


def test_an_item_is_known_by_its_words_and_never_by_its_place(course, ta):
    first = "- (1) Names underflow.\n  Missed: Think about very small numbers.\n"
    moved = "- (1) Says that it would round to 0.\n  Missed: Think about very small numbers.\n"
    other = "- (1) Quotes a figure.\n  Missed: You quoted no figure.\n"
    course.mark(NAME, "s0", SECOND, 3)
    press(ta("A"), "gs0\n1\n")
    end = "\n=== END MARK"
    pairs = (first, ""), ("Says that", "Notes that"), (end, moved + end)
    assert "of the marks" not in edit_scheme(course, *pairs)
    told = feedback(course, "s0")
    assert "very small" not in told and "a product" in told and "which class wins" in told

    assert "back to the TAs" in edit_scheme(course, (moved, other))
    assert exported(course)["s0"] == "not fully marked"
    course.call("grade", NAME, "--force")
    assert "count again, since" in edit_scheme(course, (other, moved))
    assert exported(course)["s0"] == 20 and "very small" not in feedback(course, "s0")


def test_typed_marks_are_held_back_when_the_maximum_changes(course):
    mark_all(course, "s0", score=3)
    mark_all(course, "s1", score=1)
    edit_scheme(course, ("- (1) ", "- (0.5) "), points=1.5)
    said = course.call("grade", NAME)
    assert "above the 1.5 that it is worth" in said and "typed when it was worth 3" in said
    assert [exported(course)[s] for s in ("s0", "s1")] == ["held back"] * 2
    course.call("accept", NAME, "s1")
    assert exported(course)["s1"] == 18
    course.mark(NAME, "s0", FIRST, 1.5)
    assert exported(course)["s0"] == 20.5


def test_another_attempt_comes_to_the_ta_when_it_could_be_better(course, ta):
    set_policy(course)
    mark_all(course, *STUDENTS)
    for number, text in enumerate(["I am zz, first.", "I am zz, last."], 1):
        collect(course, {f"z_9_{number}_odds.ipynb": work(course, **{FIRST: text})})
    course.call("grade", NAME)
    course.mark(NAME, "9", SECOND, 3)
    page = ta("A")
    press(page, "1\n")
    expect(page.locator("#answer")).to_contain_text("first")
    press(page, "12\n")
    assert exported(course)["9"] == 25


def test_a_stray_note_is_no_answer_and_the_struggling_are_listed(course):
    notebook = course.blank(NAME)
    notebook.cells.insert(
        1, {"cell_type": "markdown", "metadata": {}, "source": "Ask about the lab."}
    )
    (course.folder("submitted", NAME, "s0") / "odds.ipynb").write_text(json.dumps(notebook))
    assert "This upload is blank" in course.call("grade", NAME)
    course.call("accept", NAME, "s0")
    mark_all(course, "s1", score=0.5)
    course.call("report", NAME)
    page = (course.root / "reports" / f"{NAME}.html").read_text()
    assert page.count("7 answered") == 2 == page.count("1 with only a stray note")
    assert "Only 0 of 20 automatic points" in page and "Only 1 of 6 points for written" in page


def test_the_pages_pass_axe(course, ta):
    def serious(page):
        found = Axe().run(page, options={"iframes": False}).response["violations"]
        return [
            (v["id"], v["nodes"][0]["html"])
            for v in found
            if v["impact"] in ("serious", "critical")
        ]

    page = ta("A", bypass_csp=True)
    press(page, "1cSee $x^2$.\n2gs0\n")
    assert serious(page) == []
    press(page, "v")
    assert serious(page) == []
    course.call("report", NAME)
    course.run("nbgrader", "generate_feedback", NAME)
    for path in [
        course.root / "reports" / f"{NAME}.html",
        *course.root.glob("feedback/s[01]/*/*.html"),
    ]:
        for width in (1200, 375):
            page.set_viewport_size({"width": width, "height": 800})
            page.goto(path.as_uri())
            assert serious(page) == [], path
