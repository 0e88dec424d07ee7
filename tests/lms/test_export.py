"""From each LMS's download to its filled-in file and feedback zip."""

import io
import json
import zipfile

import nbformat
import pytest

from scratch_course import ScratchCourse, records, table, zipped
from term_course import save
from triagestaff.lms.tables import number

pytestmark = pytest.mark.xdist_group("export")

NAME = "01-odds"  # 20 automatic points, and two questions of 3
WRONG = {
    "log_loss": "def log_loss(y, p): return -np.mean(y * np.log(np.clip(p, 1e-15, 1)))"
}  # loses 4
CANVAS = [
    [
        "Student",
        "ID",
        "SIS User ID",
        "SIS Login ID",
        "Section",
        "Quiz (70)",
        "HW 1: Odds (71)",
        "Current Score",
    ],
    ["", "", "", "", "", "", "Manual Posting", ""],
    ["    Points Possible", "", "", "", "", "5.00", "13.00", "(read only)"],
    ["Ng, Ann", "1", "007", "ann", "A", "4.5", "", "90"],
    ["=1+1, Bo", "2", "008", "bo", "A", "", "", ""],
    ["Unmarked, Cy", "3", "", "cy", "A", "", "", ""],
    ["Torn, Di", "4", "", "di", "A", "", "", ""],
    ["Absent, Ed", "5", "", "ed", "A", "", "", ""],
    ["Excused, Flo", "6", "", "flo", "A", "", "EX", ""],
    ["Sample, Sam", "9", "", "sample-strong", "A", "", "", ""],
]
MOODLE_HEADER = (
    "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments"
).split(",")
GERMAN_HEADER = (
    "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Bewertung kann geändert "
    "werden,"
    "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar"
).split(",")


def mark_all(course, student, comment=None):
    for question in course.assignment(NAME).questions:
        course.mark(NAME, student, question.id, 3, comment)


@pytest.fixture(scope="module")
def canvas(built, shared):
    def make(folder):
        course = built.copy(folder)
        right, wrong = (json.dumps(course.solved(NAME, **answers)) for answers in ({}, WRONG))
        entries = {
            "ngann_1_11_odds.ipynb": right,
            "bo_LATE_2_12_linked.ipynb": wrong,
            "cy_3_13_work.zip": zipped({"odds.ipynb": right}),
            "di_4_14_odds.ipynb": right[:999],
            "flo_6_16_odds.ipynb": right,
            "stranger_7_17_odds.ipynb": right,
        }
        (folder / "d.zip").write_bytes(zipped(entries))
        course.hand_in(NAME, "sample-strong", course.solved(NAME))
        course.call("collect", NAME, "d.zip", "--roster", save(folder / "canvas.csv", CANVAS))
        assert "Canvas marks it as late" in course.call("grade", NAME)
        for student in ("1", "2", "6", "7", "sample-strong"):
            mark_all(course, student, '=HYPERLINK("x"), well done' if student == "2" else None)

    return ScratchCourse.find(shared("canvas", make))


def test_canvas_from_download_to_upload(canvas, tmp_path):
    said = canvas.run(
        "course", "export", NAME, "--into", "canvas.csv", "--out", tmp_path / "out.csv"
    )
    assert table(tmp_path / "out.csv") == [
        ["Student", "ID", "Section", "HW 1: Odds (71)"],
        ["    Points Possible", "", "", "13.00"],
        ["Ng, Ann", "1", "A", "13.00"],
        ["'=1+1, Bo", "2", "A", "11.00"],
    ]
    for listed in [
        "(3): not fully marked",
        "(4): unreadable",
        "(5): missing",
        "(6): excused",
        "7 (stranger): handed in work, but is not in",
        "late in Canvas",
    ]:
        assert listed in said

    with zipfile.ZipFile(tmp_path / f"{NAME}-feedback.zip") as archive:
        assert archive.namelist() == [
            *(
                "ngann_1_11_odds.ipynb",
                "bo_LATE_2_12_feedback-linked.ipynb",
                "cy_3_13_work.zip",
            ),
            *("flo_6_16_odds.ipynb", "stranger_7_17_odds.ipynb"),
        ]
        text = archive.read("bo_LATE_2_12_feedback-linked.ipynb").decode()
        inner = zipfile.ZipFile(io.BytesIO(archive.read("cy_3_13_work.zip")))
    notebook = nbformat.reads(text, 4)
    nbformat.validate(notebook)
    for told in ("22 of 26 points", "Rows whose outcome is 0 cost you nothing", "well done"):
        assert told in notebook.cells[0].source
    assert "HIDDEN TESTS" not in text and "rng.uniform" not in text and "MARK SCHEME" not in text
    assert b"so far" in inner.read("odds-feedback.html")


def test_the_plain_csv_and_nbgraders_have_no_false_zero_sample_or_formula(canvas, tmp_path):
    canvas.call("export", NAME, "--out", tmp_path / "ours.csv")
    canvas.run("nbgrader", "export", "--to", tmp_path / "theirs.csv", f"--assignment=['{NAME}']")
    ours, theirs = (records(tmp_path / name, "student_id") for name in ("ours.csv", "theirs.csv"))
    for rows in (ours, theirs):
        assert {student: (row["score"], row["status"]) for student, row in rows.items()} == {
            **dict.fromkeys("167", ("26", "graded")),
            **dict.fromkeys("59", ("", "missing")),
            **{"2": ("22", "graded"), "3": ("", "not fully marked"), "4": ("", "unreadable")},
        }
        assert not any(value.startswith("=") for row in rows.values() for value in row.values())
    assert theirs["2"]["last_name"] == "'=1+1"
    assert (ours["2"]["log_loss"], ours["3"]["log_loss"], ours["3"]["why-logs"]) == (
        "0",
        "4",
        "",
    )


def commas(rows):
    return [[value.replace(".", ",") for value in row] for row in rows]


@pytest.mark.parametrize(
    ("rows", "form"),
    [
        (commas(CANVAS), {"separator": ";"}),
        (CANVAS, {"separator": "\t", "newline": "\r\n", "encoding": "utf-8-sig"}),
        ([["Marks, autumn"], [], *CANVAS[:4], [], [""] * 8, *CANVAS[4:], []], {}),
        ([[title.upper() for title in CANVAS[0]], *CANVAS[1:]], {}),
        (
            [[row[0], f" {row[1]}.0 " if row[1].isdigit() else row[1], *row[2:]] for row in CANVAS],
            {},
        ),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_marks(canvas, tmp_path, rows, form):
    saved = save(tmp_path / "in.csv", rows, **form)
    canvas.call("export", NAME, "--into", saved, "--out", tmp_path / "out.csv", "--whole-file")
    marks = ("13,00", "11,00") if form.get("separator") == ";" else ("13.00", "11.00")
    expected = [
        [*row[:6], marks[row[3] == "bo"], row[7]] if row[3:4] in (["ann"], ["bo"]) else row
        for row in rows
    ]
    assert (tmp_path / "out.csv").read_bytes() == save(
        tmp_path / "expected.csv", expected, **form
    ).read_bytes()


@pytest.mark.parametrize(
    ("rows", "form", "message"),
    [
        ([["a", "b", "c"], ["1", "2", "3"]], {}, "not a Canvas gradebook or a Moodle"),
        ([[*CANVAS[0][:6], "Homework (71)"], *CANVAS[1:]], {}, "Name it with --column"),
        ([CANVAS[0], *CANVAS[3:]], {}, "Give the maximum with --maximum"),
        ([CANVAS[0], [*CANVAS[2][:6], "1,000"], *CANVAS[3:]], {}, "only '1,000'"),
        ([*CANVAS[:3], ["Other, Course", "88"]], {}, "Nobody in"),
    ],
)
def test_an_unclear_file_gets_a_message_and_no_output(canvas, tmp_path, rows, form, message):
    saved = save(tmp_path / "in.csv", rows, **form)
    assert message in canvas.call(
        "export", NAME, "--into", saved, "--out", tmp_path / "out.csv", ok=False
    )
    assert list(tmp_path.iterdir()) == [saved]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("13", 13),
        ("12,5", 12.5),
        ("1.000,00", 1000),
        ("1,0E+02", 100),
        ("1.000", None),
        ("-", None),
    ],
)
def test_a_maximum_is_read_however_it_is_spelled_but_never_guessed(text, value):
    assert number(text) == value


def test_new_work_is_not_exported_under_the_old_mark(canvas, tmp_path):
    course = canvas.copy(tmp_path / "course")
    course.hand_in(NAME, "1", course.solved(NAME, **WRONG))
    assert "1 (Ann Ng): not graded yet" in course.call("export", NAME, "--out", "out.csv")
    assert records(course.root / "out.csv", "student_id")["1"]["score"] == ""


def test_moodle_from_download_to_upload_in_two_languages(course):
    people = [
        (31, "Ann Ng", "ann@example.edu"),
        (32, "Bø_de Vries", "bo@example.edu"),
        (33, "Ed", "ed@example.edu"),
    ]

    def sheet(header, word, most, marks=("", "", ""), shift=0):
        rows = zip(people, marks, strict=True)
        return [
            header,
            *(
                [f"{word} {key + shift}", name, email, "Submitted", mark, most, "Yes", "-", "-", ""]
                for (key, name, email), mark in rows
            ),
        ]

    save(
        course.root / "sheet.csv",
        sheet(MOODLE_HEADER, "Participant", "100.00"),
        encoding="utf-8-sig",
    )
    entries = {
        "Ann Ng_31_assignsubmission_file/odds.ipynb": json.dumps(course.solved(NAME)),
        "Bø_de Vries_32_assignsubmission_file_hw.ipynb": json.dumps(course.solved(NAME, **WRONG)),
    }
    (course.root / "d.zip").write_bytes(zipped(entries))
    course.call("collect", NAME, "d.zip", "--roster", "sheet.csv")
    assert "ed@example.edu  missing" in course.call("grade", NAME)
    mark_all(course, "ann@example.edu")
    mark_all(course, "bo@example.edu")

    course.call("export", NAME, "--into", "sheet.csv", "--out", "out.csv", "--feedback", "back.zip")
    assert table(course.root / "out.csv") == [
        ["Identifier", "Full name", "Grade", "Last modified (grade)"],
        ["Participant 31", "Ann Ng", "100.00", "-"],
        ["Participant 32", "Bø_de Vries", "84.62", "-"],
    ]
    course.call("export", NAME, "--into", "sheet.csv", "--out", "out.csv", "--whole-file")
    assert table(course.root / "out.csv") == sheet(
        MOODLE_HEADER, "Participant", "100.00", ("100.00", "84.62", "")
    )
    assert (course.root / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with zipfile.ZipFile(course.root / "back.zip") as archive:
        assert archive.namelist() == [
            "Ann Ng_31_assignsubmission_file/odds-feedback.html",
            "Bø de Vries_32_assignsubmission_file_odds-feedback.html",
        ]
        assert "For Bø_de Vries" in archive.read(archive.namelist()[1]).decode()

    save(course.root / "de.csv", sheet(GERMAN_HEADER, "Teilnehmer/in", "50,00"))
    course.call("export", NAME, "--into", "de.csv", "--out", "out.csv", "--whole-file")
    assert table(course.root / "out.csv") == sheet(
        GERMAN_HEADER, "Teilnehmer/in", "50,00", ("50,00", "42,31", "")
    )

    save(course.root / "other.csv", sheet(MOODLE_HEADER, "Participant", "100.00", shift=1))
    assert "this assignment's own" in course.call(
        "export", NAME, "--into", "other.csv", "--out", "x.csv", ok=False
    )
