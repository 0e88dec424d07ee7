"""`course student-data` and `course erase`, for a simulated student who is in every place."""

import json
import re
import shutil
import zipfile

import pytest

from canvas_stand_in import TOKEN, Canvas, Student, running
from term_course import (
    A_DAY_LATE,
    FILE,
    NAME,
    ON_TIME,
    OTHER,
    collect,
    exported,
    graded_and_marked,
    save,
    set_policy,
    work,
)
from triagestaff.model.archives import with_contents
from triagestaff.model.files import read_tree
from watching import Learner, release, watching

ID, SECOND_ID, TEXT, COMMENT = "88417", "zquill", "Marmalade costs more.", "Mind the kumquats."
THEIRS = [ID, SECOND_ID, "Zora", "Quillfeather", TEXT, COMMENT]


def traces(course):
    return {
        (name, word)
        for path, whole in read_tree(course.root, hidden=True).items()
        for name, content in with_contents(path, whole)
        for word in THEIRS
        # A long number or a digest can hold the id by chance.
        if re.search(
            rf"(?i)(?<![\d.]){word}(?!\d)".encode() if word == ID else f"(?i){word}".encode(),
            name.encode() + b" " + content,
        )
    }


@pytest.fixture
def term(course):
    """Zora works alone on one assignment, and with Bo on the other, for which she has more time."""
    set_policy(course, more=f"[assignments.{OTHER}]\ndue = 2021-02-01T17:00:00")
    header = ["Student", "ID", "SIS Login ID", "Section", f"{NAME} (71)", f"{OTHER} (72)"]
    people = [["Quillfeather, Zora", ID, SECOND_ID, "A", "", ""], ["Li, Bo", 2, "bli", "A", "", ""]]
    save(course.root / "lms.csv", [header, ["Points Possible", "", "", "", 26, 26], *people])
    for number, text in enumerate(["An earlier try.", TEXT]):
        entries = {f"quillfeatherzora_{ID}_{50 + number}_{FILE}": work(course, text)}
        collect(
            course, entries | {f"libo_2_40_{FILE}": work(course)}, "--roster", "lms.csv", at=ON_TIME
        )
    save(course.root / "groups.csv", [["id", "group"], [ID, "Owls"], [2, "Owls"]])
    entries = {f"owls_{ID}_60_spread.ipynb": work(course, name=OTHER)}
    options = "--roster", "lms.csv", "--groups", "groups.csv"
    collect(course, entries, *options, at=A_DAY_LATE, name=OTHER)
    (course.root / "d.zip").unlink()
    course.call("extend", OTHER, ID, "--days", 2)
    for name in (NAME, OTHER):
        graded_and_marked(course, name)
    course.mark(NAME, ID, "why-costs", 2, COMMENT)
    course.call("report", NAME)
    exported(course)
    shutil.copy(course.database, f"{course.database}.before-format-3")
    return course


def test_the_zip_has_all_of_theirs_and_erasing_leaves_none_of_it(term, tmp_path):
    marks = {name: exported(term, name) for name in (OTHER, NAME)}
    assert term.standing(OTHER, "2").score and not term.standing(OTHER, "2").penalty
    term.call("student-data", ID, "--out", tmp_path / "zora.zip")
    with zipfile.ZipFile(tmp_path / "zora.zip") as archive:
        everything = b" ".join(map(archive.read, archive.namelist())).decode()
        kinds = {each["kind"] for each in json.loads(archive.read("facts.json"))}
        assert [name for name in archive.namelist() if name.endswith("spread.ipynb")]
    assert kinds >= {"Arrival", "Graded", "Judgement", "Extended", "Sent", "Listed", "Grouped"}
    assert all(each in everything for each in [*THEIRS, "An earlier try."])
    assert not re.search(r"\bBo\b|\bbli\b|libo|BEGIN HIDDEN|MARK SCHEME", everything)

    unrelated = {
        "patients.csv": [["id", "age"], [2, 40], [ID, 71], [3, 9]],
        "teams.csv": [["user_id", "group_id"], [2, ID]],
    }
    kept = {save(term.root / name, rows) for name, rows in unrelated.items()}
    before, kept = traces(term), {path: path.read_bytes() for path in kept}
    said = term.call("erase", ID)
    assert "Zora Quillfeather" in said and f"submitted/{ID}" in said and "before-format-3" in said
    assert "Nothing was erased" in said and traces(term) == before
    left = term.call("erase", ID, "--yes").partition("were kept")[2]
    assert traces(term) == {(name, ID) for name in unrelated} and "patients.csv" in left
    assert kept == {path: path.read_bytes() for path in kept}
    for name, earlier in marks.items():
        assert exported(term, name) == {"2": earlier["2"]}
        assert "No student's code was run" in term.call("grade", name)
    assert "Nobody on the roster" in term.call("erase", ID, "--yes", ok=False)


@pytest.mark.sweep
def test_the_exchange_and_canvas_leave_no_trace_and_a_download_is_named(term, monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    (term.root / "course.toml").write_text("timezone = 'UTC'")
    with running(Canvas(Student(int(ID), "Quillfeather, Zora"), Student(2, "Li, Bo"))) as canvas:
        canvas.hand_in(int(ID), "2021-02-01T21:30:00Z", {"zora.ipynb": work(term, TEXT + "!")})
        term.call("pull", NAME, canvas.address)
        release(term, NAME)
        zora, cy = Learner(term, SECOND_ID, NAME), Learner(term, "cy", NAME)
        with watching(term, NAME) as watcher:
            zora.submit({"zora's.ipynb": work(term, TEXT)})
            cy.submit({FILE: work(term)})
            watcher.wait_for("Released for attempt", 2)
    assert zora.pages() and any("exchange/triage/feedback" in name for name, _ in traces(term))
    (term.root / "notes.txt").write_text("Email Zora Quillfeather.")
    assert "notes.txt" in term.call("erase", SECOND_ID, "--yes").partition("were kept")[2]
    assert {name for name, _ in traces(term)} == {"notes.txt"}
    assert len(list(term.exchange.glob("*/inbound/*"))) == 1 == len(cy.pages())
