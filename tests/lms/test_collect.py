"""`course collect` on downloads as they really come."""

import io
import json
import stat
import tarfile
import unicodedata
import zipfile

import pytest

from scratch_course import cell, read, zipped
from triagestaff.engine.submission import attempts_folder

NAME = "01-odds"


@pytest.fixture
def work(course):
    """`work("text")` is a right notebook that can be told by that text."""
    return lambda text="": json.dumps(course.solved(NAME, **{"why-costs": text})).encode()


def collect(course, entries, *options, ok=True):
    (course.root / "download.zip").write_bytes(zipped(entries))
    return course.call("collect", NAME, "download.zip", *options, ok=ok)


def collected(course):
    """Each student's telltale text."""
    folders = {s: course.folder("submitted", NAME, s) for s in course.students("submitted", NAME)}
    return {
        s: cell(read(f), "why-costs").source if (f / "odds.ipynb").exists() else None
        for s, f in folders.items()
    }


def snapshot(course):
    paths = [*course.root.glob("submitted/**/*"), course.root / "gradebook.db"]
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in paths if path.is_file()}


def test_every_canvas_form(course, work):
    entries = {
        "doejane_11_501_odds.ipynb": work("plain"),
        "van_der_berg_LATE_12_502_my_odds_2_3_final.ipynb": work("late"),
        "李明_13_503_作业.ipynb": work("any script"),
        "again_14_504_odds.ipynb": work("first"),
        "again_14_1001_odds-1.ipynb": work("second"),
        "again_14_1002_odds-6f1c2a34-1111-4222-8333-444455556666.ipynb": work("latest"),
        "zipper_15_505_work.zip": zipped(
            {
                "01-odds/odds.ipynb": work("zipped"),
                "01-odds/.ipynb_checkpoints/odds-checkpoint.ipynb": work("checkpoint"),
                "__MACOSX/01-odds/._odds.ipynb": b"litter",
                "01-odds/labcheck/checks.py": b"",
            }
        ),
        "typist_16_text.html": b"<p>see my email</p>",
        "linker_LATE_17_link.html": b"<a>",
        "anon_18_508_odds.ipynb": work("really called Anon"),
        "broken_19_509_odds.ipynb": work("whole"),
        "broken_19_510_odds-1.ipynb": work()[:900],
        "__MACOSX/._doejane_11_501_odds.ipynb": b"litter",
        ".DS_Store": b"litter",
        "readme.txt": b"?",
    }
    said = collect(course, entries)
    assert collected(course) == {
        **{"11": "plain", "12": "late", "13": "any script", "14": "latest", "15": "zipped"},
        **{"16": None, "17": None, "18": "really called Anon", "19": "whole"},
    }
    assert "7 new, 2 without a notebook, 1 refused" in said and "refused readme.txt" in said
    assert "Chose odds-6f1c2a34" in said and "odds-1.ipynb (ends in mid-file)" in said
    assert "Took work.zip/01-odds/odds.ipynb" in said and "Canvas marks it as late" in said
    assert [course.standing(NAME, s).receipt.late for s in ("11", "12")] == [
        False,
        True,
    ]

    before = snapshot(course)
    assert "7 unchanged" in collect(course, entries)
    assert snapshot(course) == before


def test_anonymous_canvas_ids_are_kept_apart_from_user_ids(course, work):
    collect(
        course, {"anon_a1B2c_7_odds.ipynb": work("a"), "LATE_anon_12345_8_odds.ipynb": work("b")}
    )
    assert collected(course) == {"anon-a1B2c": "a", "anon-12345": "b"}


def test_every_moodle_form_with_and_without_the_roster(course, work):
    entries = {
        "Ann Lee_21_assignsubmission_file/odds.ipynb": work("folder"),
        "Ann Lee_21_assignsubmission_file/odds (1).ipynb": work("copy"),
        "Bo_de Vries_22_assignsubmission_file_/hw.ipynb": work("older Moodle"),
        unicodedata.normalize("NFD", "Zoë Ñ_23_assignsubmission_file_my_odds.ipynb"): work("flat"),
        "Di_24_assignsubmission_onlinetext/onlinetext.html": b"hello",
    }
    header = "Identifier,Full name,Email address,Status,Grade,Maximum Grade\n"
    (course.root / "sheet.csv").write_text(header + "Participant 21,Ann Lee,Ann@example.edu,,,10\n")
    said = collect(
        course,
        {f"Unzipped/{name}": data for name, data in entries.items()},
        "--roster",
        "sheet.csv",
    )
    assert collected(course) == {
        "ann@example.edu": "copy",
        "22": "older Moodle",
        "23": "flat",
        "24": None,
    }
    assert "Not in sheet.csv" in said
    assert "3 unchanged" in collect(course, entries)

    (course.root / "sheet.csv").write_text(header + "Participant 99,Ann Lee,ann@example.edu,,,10\n")
    assert "same assignment" in collect(course, entries, "--roster", "sheet.csv", ok=False)


def test_a_plain_folder(course, work, tmp_path):
    for name, content in {
        "ann.ipynb": work("a"),
        "bo_odds.ipynb": work("b"),
        "cy/anything.ipynb": work("c"),
        "cy/helper.py": b"",
        "di.zip": zipped({"x/odds.ipynb": work("d")}),
        "odds.ipynb": work("whose?"),
    }.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_bytes(content)
    (tmp_path / "in" / "ed.ipynb").symlink_to(course.folder("source", NAME) / "odds.ipynb")
    said = course.call("collect", NAME, tmp_path / "in")
    assert collected(course) == {"ann": "a", "bo": "b", "cy": "c", "di": "d"}
    assert "refused ed.ipynb: it is a link" in said and "refused odds.ipynb" in said
    assert (course.folder("submitted", NAME, "cy") / "helper.py").exists()


@pytest.mark.parametrize(
    "names",
    [("a_1_5_odds.ipynb", "a_1_6_odds.ipynb"), ("A_1_assignsubmission_file/odds.ipynb",) * 2],
)
def test_earlier_work_is_kept_and_an_old_download_undoes_nothing(course, work, names):
    collect(course, {names[0]: work("first")})
    (course.root / "download.zip").rename(course.root / "old.zip")
    assert "1 replaced" in collect(course, {names[1]: work("second")})
    (kept,) = attempts_folder(course.folder("submitted", NAME, "1")).glob("*/odds.ipynb")
    assert kept.read_bytes() == work("first")
    assert "older than the work already collected" in course.call("collect", NAME, "old.zip")
    assert "earlier one was kept" in collect(course, {names[1].replace("ipynb", "pdf"): b"%PDF"})
    assert collected(course) == {"1": "second"}


def test_dangerous_entries_are_refused_by_name_and_the_others_collected(course, work):
    course.configure("c.Limits.submission_mb = 2")
    link = zipfile.ZipInfo("link_3_3_odds.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    nested = zipped({"a.zip": zipped({"b.zip": zipped({"odds.ipynb": work()})})})
    said = collect(
        course,
        {
            "good_1_1_odds.ipynb": work("good"),
            "../climber_2_2_odds.ipynb": work(),
            link: b"../gradebook.db",
            "big_4_4_odds.ipynb": bytes(3 * 2**20),
            "bomb_5_5_work.zip": zipped({f"{i}.txt": bytes(2**20) for i in range(3)}),
            "deep_6_6_work.zip": nested,
            "torn_7_7_work.zip": nested[:50],
            "mixed_8_8_work.zip": zipped({"../../out.ipynb": work(), "odds.ipynb": work("inside")}),
        },
    )
    assert collected(course) == {"1": "good", "8": "inside"}
    for refusal in [
        "../climber_2_2_odds.ipynb: its path leads out of the folder",
        "link_3_3_odds.ipynb: it is a link",
        "big_4_4_odds.ipynb: it holds 3 MB",
        "bomb_5_5_work.zip: it holds 3 MB",
        "b.zip: archives are nested more than 2 deep",
        "torn_7_7_work.zip: it is damaged",
        "../../out.ipynb: its path leads out of the folder",
    ]:
        assert refusal in said
    assert not [*course.root.parent.rglob("out.ipynb"), *course.root.parent.rglob("climber*")]


def tarred(entries, mode="w:gz"):
    """A text in place of bytes is where a link points."""
    with tarfile.open(fileobj=(content := io.BytesIO()), mode=mode) as archive:
        for name, data in entries.items():
            info = tarfile.TarInfo(name)
            if isinstance(data, str):
                info.type, info.linkname, data = tarfile.SYMTYPE, data, b""
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return content.getvalue()


def test_a_tar_is_read_as_a_zip_is_and_under_the_same_limits(course, work):
    course.configure("c.Limits.submission_mb = 2")
    whole = tarred({"./hw/odds.ipynb": work("gz"), "./hw/helper.py": b"", "./hw/._odds.ipynb": b""})
    said = collect(
        course,
        {
            "a_1_1_work.tar.gz": whole,
            "b_2_2_work.tar-1.gz": tarred({"in.zip": zipped({"odds.ipynb": work("again")})}),
            "c_3_3_work.TGZ": tarred({"odds.ipynb": work("plain"), "timestamp.txt": b"2001"}, "w"),
            "d_4_4_work.tar.xz": tarred({"odds.ipynb": work("xz"), "x.csv": "/etc/passwd"}, "w:xz"),
            "e_5_5_work.tar.gz": tarred({"odds.ipynb": work(), "big": bytes(200 * 2**20)}),
            "f_6_6_work.tar.gz": whole[:-200],
            "g_7_7_work.tar.gz": tarred({"../out.ipynb": work()}),
            "h_8_8_work.tar.gz": tarred({"n" * 30 * 2**20: b""}),
        },
    )
    assert collected(course) == {"1": "gz", "2": "again", "3": "plain", "4": "xz"}
    assert (course.folder("submitted", NAME, "1") / "helper.py").exists()
    assert not [*course.root.glob("submitted/*/*/timestamp.txt"), *course.root.rglob("x.csv")]
    for refusal in [
        "x.csv: it is a link",
        "e_5_5_work.tar.gz: it holds more than the 2 MB",
        "f_6_6_work.tar.gz: it is damaged",
        "../out.ipynb: its path leads out of the folder",
        "h_8_8_work.tar.gz: it holds more than the 2 MB",
    ]:
        assert refusal in said
    collect(course, {"ann.tar.gz": whole})
    assert collected(course)["ann"] == "gz"

    course.call("grade", NAME)
    course.call("export", NAME, "--out", "out.csv")
    returned = zipfile.ZipFile(course.root / f"{NAME}-feedback.zip").read("a_1_1_work.tar.gz")
    with tarfile.open(fileobj=io.BytesIO(returned), mode="r:gz") as archive:
        assert archive.getnames() == ["odds-feedback.html"]


def test_names_that_are_utf8_without_saying_so(course, work):
    content = zipped({"XXXX_9_9_odds.ipynb": work("a")}).replace(b"XXXX_9", "Zoë_9".encode())
    assert not zipfile.ZipFile(io.BytesIO(content)).infolist()[0].flag_bits & 0x800
    (course.root / "d.zip").write_bytes(content)
    course.call("collect", NAME, "d.zip")
    assert course.standing(NAME, "9").receipt.entry == "Zoë_9_9_odds.ipynb"


def test_what_is_no_download_is_named(course):
    assert "nor a whole zip" in course.call("collect", NAME, "nbgrader_config.py", ok=False)
    assert "holds no student's work" in collect(course, {"notes.txt": b""}, ok=False)
    assert "The course has: 01-odds" in course.call("collect", "odds", "download.zip", ok=False)
