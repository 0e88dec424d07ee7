"""Worksheets from a real Moodle, as they are and as another language or zone would give them."""

import re
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from babel.dates import format_datetime

from scratch_course import table
from term_course import NAME, collect, exported, graded_and_marked, pasted, save, work
from triagestaff.lms.due_dates import dates_of
from triagestaff.lms.systems import SYSTEMS, read_lms_file
from triagestaff.term.times import parse_time

REAL = Path(__file__).with_name("moodle")
TIME = re.compile(r"\w+day, \d+ \w+ \d{4}, \d+:\d\d [AP]M")
LATE, EXTENDED, OVERRIDDEN = "late@example.org", "ext@example.org", "over@example.org"
# The time's pattern, then the words for: submitted, draft, late, extension, yes, no and status.
LANGUAGES = {
    "de": "EEEE, d. MMMM y, HH:mm|Abgegeben|Entwurf (offen)|{} später|Frist bis: |Ja|Nein|Status",
    "fr": "EEEE d MMMM y, HH:mm|Remis|Brouillon (non)|{} en retard|Jusqu'au : |Oui|Non|Statut",
    "ru": "EEEE, d MMMM y, HH:mm|Сдано|Черновик (не сдан)|Опоздание {}|Продлено до: |Да|Нет|Статус",
    "ja": "y年 M月 d日(EEEE) HH:mm|提出|下書き (未提出)|{} 遅く|延長されました: |Yes|No|ステータス",
    "fi": "EEEE, d. MMMM y, HH.mm|Lähetetty|Luonnos (ei)|{} myöhässä|Lisäaika: |Kyllä|Ei|Tila",
    "id": "EEEE, d MMMM y, HH:mm|Terkirim|Draf (belum)|terlambat {}|Sampai: |Iya|Bukan|Keadaan",
}


def worksheet(name, change=lambda time: f"{time:%A, %d %B %Y, %I:%M %p}", hours=0):
    """Six years earlier, when the days of the week were the same, so that none is in the future."""

    def moved(found):
        time = datetime.strptime(found[0], "%A, %d %B %Y, %I:%M %p")
        return change(time.replace(year=2020) + timedelta(hours=hours))

    return [[TIME.sub(moved, cell) for cell in row] for row in table(REAL / f"{name}.csv")]


def translated(name, language):
    pattern, submitted, draft, late, extension, yes, no, status = LANGUAGES[language].split("|")
    header, *rows = worksheet(name, lambda time: format_datetime(time, pattern, locale=language))
    rows[0][header.index("Grade can be changed")] = "No"
    words = {
        "Participant ": "Osaleja",
        "Submitted for grading": submitted,
        r"Draft \(not submitted\)": draft,
        r"(\d+) day (\d+) hours? late": late.format(r"\1 x \2 y"),
        "Extension granted until: ": extension,
        "^Yes$": yes,
        "^No$": no,
    }
    for old, new in words.items():
        rows = [[re.sub(old, new, cell) for cell in row] for row in rows]
    return [[status if title == "Status" else title[::-1] for title in header], *rows]


def set_due(course, due="2020-12-01T17:00:00"):
    text = 'timezone = "America/New_York"\n[late]\npercent_per_day = 10\nlast_day = 5\n'
    own = f"[assignments.{NAME}]\ndue = {due}" if due else ""
    (course.root / "course.toml").write_text(text + own)


def bring(course, name, rows, *options, entries=None):
    save(course.root / "sheet.csv", rows)
    entries = entries or (REAL / f"{name}.entries.txt").read_text("utf-8").splitlines()
    return collect(course, dict.fromkeys(entries, work(course)), "--roster", "sheet.csv", *options)


def without_dates(rows):
    return [row[:4] + row[7:] for row in rows]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", ["plain", "groups", "blind", "online-text", "drafts"])
def test_another_language_reads_as_english_does(tmp_path, name, language):
    def read(rows):
        file = read_lms_file(save(tmp_path / "sheet.csv", rows))
        people = [
            (p.key, p.name, p.email, p.group, p.late, p.draft, dates_of(p))
            + (p.handed_in != "-" and parse_time(p.handed_in),)
            for p in file.people
        ]
        column = SYSTEMS["moodle"].column(file, NAME, [], "")
        titles = SYSTEMS["moodle"].marks_file(file, column, [], None).decode("utf-8-sig")
        return people, column, titles.strip().split(","), [p.locked for p in file.people]

    english, other = read(worksheet(name)), read(translated(name, language))
    assert other[:2] == english[:2]
    assert other[2] == [title[::-1] for title in english[2]]
    assert english[2][-2:] == ["Grade", "Last modified (grade)"]
    assert other[3] == [True, *english[3][1:]] and not any(english[3])


@pytest.mark.parametrize("language", ["", "de"])
def test_a_scale_is_refused_by_name(tmp_path, language):
    rows = translated("scale", language) if language else worksheet("scale")
    with pytest.raises(Exception, match=r"on a scale \(1, 2, 3, 4, 5\)"):
        SYSTEMS["moodle"].column(read_lms_file(save(tmp_path / "s.csv", rows)), NAME, [], "")


@pytest.mark.sweep
def test_overrides_and_extensions_count_and_the_later_date_holds(course):
    def marks():
        found = exported(course)
        return [found[student] for student in (LATE, EXTENDED, OVERRIDDEN)]

    set_due(course, due="")
    bring(course, "plain", translated("plain", "de"))
    graded_and_marked(course)
    assert marks() == [20.8, 26, 26]
    assert f"Moodle gives more time to {EXTENDED}, {OVERRIDDEN}" in course.call("status")
    assert "Moodle gave 2020-12-08 17:00" in course.call("status", OVERRIDDEN, "--why")
    for due, late in {"11-29T17:00": 20.8, "12-02T17:00": 23.4, "12-03T17:00": 26}.items():
        set_due(course, f"2020-{due}:00")
        assert marks() == [late, 26, 26]
        assert "17:00 EST in Moodle, and on" in course.call("status")
        assert "The later date is used" in course.call("status", LATE)

    set_due(course)
    withdrawn = worksheet("plain")
    withdrawn[6][3] = "Submitted for grading - 1 day 16 hours late"
    bring(course, "plain", withdrawn)
    assert marks() == [20.8, "held back", 26]
    assert "An earlier worksheet gave them until Fri 4 Dec" in (said := course.call("status"))
    course.call(*pasted(said, "accept"))
    assert marks() == [20.8, 20.8, 26]
    course.call("collect", NAME, "--undo")
    assert marks() == [20.8, 26, 26]


@pytest.mark.sweep
def test_the_worksheet_of_an_export_adds_time_and_takes_none_away(course):
    def uploaded(rows):
        save(course.root / "into.csv", rows)
        course.call("export", NAME, "--into", "into.csv", "--out", "up.csv")
        return {row[1]: row[2] for row in table(course.root / "up.csv")}["La Te"]

    set_due(course)
    old, new = worksheet("plain"), worksheet("plain")
    new[5][3] = "Submitted for grading - Extension granted until: Friday, 4 December 2020, 5:00 PM"
    bring(course, "plain", old)
    graded_and_marked(course)
    assert [uploaded(rows) for rows in (old, new, old)] == ["80.00", "100.00", "100.00"]


@pytest.mark.sweep
@pytest.mark.parametrize("hours", [6, -3])
@pytest.mark.parametrize("form", [list, without_dates])
def test_a_worksheet_from_another_zone_gives_no_wrong_mark(course, hours, form):
    set_due(course)
    bring(course, "plain", form(worksheet("plain", hours=hours)))
    graded_and_marked(course)
    marks = exported(course)
    right = dict.fromkeys(marks, 26) | {LATE: 20.8, "absent@example.org": "missing"}
    held = {student for student in marks if marks[student] != right[student]}
    assert {marks[student] for student in held} <= {"held back"}
    assert (LATE in held) == (hours < 0 or form is without_dates)
    assert LATE not in held or "another zone" in course.call("status", LATE)

    bring(course, "plain", worksheet("plain"))
    assert exported(course) == right


@pytest.mark.sweep
def test_the_default_group_is_graded_where_its_files_can_be_told_apart(course):
    set_due(course)
    entries = (REAL / "groups.entries.txt").read_text("utf-8").splitlines()
    entries.append("Default group_assignsubmission_file/hw_Over-Ridden.ipynb")
    bring(course, "groups", worksheet("groups"), entries=entries)
    graded_and_marked(course)
    untold = {f"{each}@example.org" for each in ("ann2", "ext", "absent", "jr")}
    marks = exported(course)
    assert marks == dict.fromkeys(marks, 26) | dict.fromkeys(untold, "held back")

    said = course.call("status", EXTENDED)
    assert "share Moodle's “Default group”" in said
    match = re.search(r"--match '(.+?)'", said)[1]
    bring(course, "groups", worksheet("groups"), "--match", match, entries=entries)
    course.call("accept", NAME, "--doubt", "refused")
    graded_and_marked(course)
    said = course.call("export", NAME, "--into", "sheet.csv", "--out", "up.csv")
    assert f"for you to pass on: {EXTENDED}, {OVERRIDDEN}" in said
    assert {row[0][-2:] for row in table(course.root / "up.csv")[1:]} == {
        *("18", "13", "16", "11", "17", "14")
    }
