"""The tests that every LMS has to pass."""

import csv

import openpyxl
import pytest

from lms_formats import EARLY, FORMATS, LATE, PEOPLE
from term_course import A_DAY_LATE, NAME, WRONG, collect, exported, mark_all, save, set_policy, work
from triagestaff.lms.systems import SYSTEMS, read_lms_file
from triagestaff.model.errors import CourseError
from triagestaff.term.attempt_folders import attempts_in

ZOE, BO, _ = PEOPLE
every = pytest.mark.parametrize("lms", FORMATS.values(), ids=FORMATS)


def test_every_system_is_tested():
    assert {*FORMATS, "folder"} == SYSTEMS.keys()


@every
@pytest.mark.sweep
def test_from_the_download_to_the_upload(course, lms):
    def uploaded(*options):
        course.call("export", NAME, "--into", "lms.csv", "--out", "up.csv", *options)
        assert "stale" not in (course.root / "up.csv").read_text()
        return lms.imported(course.root / "up.csv", PEOPLE), lms.feedback(course.root, PEOPLE)

    set_policy(course, 'deducted_by = "course"')
    first = lms.entries(ZOE, EARLY, work(course)) | lms.entries(BO, EARLY, work(course, **WRONG))
    save(course.root / "lms.csv", lms.grades(PEOPLE, {ZOE: EARLY, BO: EARLY}))
    assert "refused" not in collect(course, first, "--roster", "lms.csv")
    second = lms.entries(ZOE, EARLY, work(course)) | lms.entries(BO, LATE, work(course))
    # Blackboard and Brightspace give every attempt again.
    second = second if lms in (FORMATS["canvas"], FORMATS["moodle"]) else first | second
    save(course.root / "lms.csv", lms.grades(PEOPLE, {ZOE: EARLY, BO: LATE}))
    collect(course, second, "--roster", "lms.csv", at="" if lms.gives_times else A_DAY_LATE)
    assert "2 unchanged" in collect(course, second, "--roster", "lms.csv")
    zoe, bo, cy = map(lms.student, PEOPLE)
    assert len(attempts_in(course.folder("submitted", NAME, bo))) == 2

    course.call("grade", NAME)
    mark_all(course, zoe, bo)
    assert exported(course) == {zoe: 26, bo: 23.4, cy: "missing"}
    marks, feedback = uploaded()
    assert marks == {101: 52, 102: 46.8} and feedback.keys() == {101, 102}
    assert "10% a day" in feedback[102] and "10% a day" not in feedback[101]

    again = "export", NAME, "--into", "lms.csv", "--out", "up.csv", "--only-changed"
    assert "nothing has changed" in course.call(*again)
    course.mark(NAME, zoe, "why-logs", 2, "<script>Think again.")
    marks, feedback = uploaded("--only-changed")
    assert marks == {101: 50} and feedback.keys() == {101}
    assert "Think again." in feedback[101] and "<script>" not in feedback[101]


@every
@pytest.mark.sweep
def test_with_no_roster_it_makes_no_junk_students_and_still_exports(course, lms):
    collect(
        course,
        lms.entries(ZOE, EARLY, work(course)) | lms.entries(BO, EARLY, work(course, **WRONG)),
    )
    assert len(students := course.students("submitted", NAME)) == 2
    course.call("grade", NAME)
    mark_all(course, *students)
    save(course.root / "lms.csv", lms.grades(PEOPLE, {}))
    course.call("export", NAME, "--into", "lms.csv", "--out", "up.csv")
    assert lms.imported(course.root / "up.csv", PEOPLE) == {101: 52, 102: 44}


@every
@pytest.mark.sweep
def test_two_students_with_one_name_are_never_guessed_at(course, lms):
    twins = [(101, "ann1", "Ann", "Ng"), (102, "ann2", "Ann", "Ng")]
    entries = lms.entries(twins[1], EARLY, work(course, **WRONG))
    save(course.root / "lms.csv", lms.grades(twins, {twins[1]: EARLY}))
    if lms is FORMATS["brightspace"]:  # The others have an id to go by.
        assert "ann1 or ann2" in collect(course, entries, "--roster", "lms.csv", ok=False)
        assert not course.students("submitted", NAME)
        collect(course, entries, "--roster", "lms.csv", "--match", "20102=ann2")
    collect(course, entries, "--roster", "lms.csv")
    course.call("grade", NAME)
    mark_all(course, lms.student(twins[1]))
    course.call("export", NAME, "--into", "lms.csv", "--out", "up.csv")
    assert lms.imported(course.root / "up.csv", twins) == {102: 44}
    if lms is FORMATS["brightspace"]:
        assert "Moved from ann2" in collect(
            course, entries, "--roster", "lms.csv", "--match", "20102=ann1"
        )
        assert exported(course) == {"ann1": 22, "ann2": "missing"}


@every
@pytest.mark.parametrize("form", ["UTF-8 CSV", "Unicode text", "xlsx", "semicolons and a title"])
def test_a_file_that_excel_saved_reads_the_same(tmp_path, lms, form):
    def people(path):
        file = read_lms_file(path)
        column = SYSTEMS[file.lms].column(file, NAME, [], "")
        return file.lms, column, [(p.key, p.name, p.email, p.handed_in) for p in file.people]

    rows, saved = lms.grades(PEOPLE, {ZOE: EARLY}), tmp_path / "saved.xlsx"
    if form == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([int(cell) if cell.isdigit() else cell for cell in row])
        book.save(saved)
    else:
        saved = saved.with_suffix(".txt")
        separator, encoding = {
            "UTF-8 CSV": (",", "utf-8-sig"),
            "Unicode text": ("\t", "utf-16"),
        }.get(form, (";", "utf-8-sig"))
        with saved.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=separator).writerows(
                [["Spring"], []] * (separator == ";") + rows
            )
    assert people(saved) == people(save(tmp_path / "clean.csv", rows))
    assert "Müller" in people(saved)[2][0][1]


@every
@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1252", "Müller"), ("cp1251", "Иванова"), ("gbk", "李明")]
)
def test_a_windows_encoding_is_never_guessed_at(tmp_path, lms, encoding, name):
    rows = lms.grades([(101, "ann", "Ann", name)], {})
    with pytest.raises(CourseError, match="Save it as UTF-8"):
        read_lms_file(save(tmp_path / "in.csv", rows, encoding=encoding))
    assert name in read_lms_file(save(tmp_path / "in.csv", rows)).people[0].name


@pytest.mark.parametrize(
    "time", ["926 PM", "9:26 PM", "9_26 PM", "9\uf03a26 PM", "21:26", "9.26pm"]
)
def test_a_brightspace_time_is_read_however_it_is_spelled(course, time):
    set_policy(course)
    collect(course, {f"601-6203 - Kees Bos - Feb 3, 2021 {time}/odds.ipynb": work(course)})
    assert course.standing(NAME, "601").receipt.time == "2021-02-03 21:26:00"
