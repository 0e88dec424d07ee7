"""Work that came in oddly, and lost points that are not the student's doing."""

import json
import os
import shutil
import subprocess

import nbformat
import pytest
from traitlets.config import Config

from example_course import AUTOMATIC, EXAMPLE, FILE, NAME, graded, notebook_of, told
from scratch_course import SCRIPTS, code, zipped
from triagestaff.engine.submission import attempts_folder
from triagestaff.model.assignment import Assignment

MODULE = EXAMPLE.references["median"]
FULL, BLANK = json.dumps(notebook_of()), json.dumps(notebook_of(blank=True))


def collect(course, entries):
    (course.root / "download.zip").write_bytes(zipped(entries))
    return course.call("collect", NAME, "download.zip")


def line_on(student, said):
    return next(line for line in said.splitlines() if line.startswith(f"  {student}  held back"))


def test_files_that_come_with_the_notebook_reach_it(weather):
    def importing(module, **answers):
        return json.dumps(notebook_of(median=f"from {module} import median", **answers))

    reading = {"warm_days": "warm_days = int(open('data/n.txt').read())"}
    folds = {
        "warm_days": "warm_days = int(open('fold.txt').read()) - int(open('fold-1.txt').read())"
    }
    collect(
        weather,
        {
            "a_1_10_work.zip": zipped(
                {
                    f"hw/{FILE}": importing("utils.middle", **reading),
                    "hw/utils/middle.py": MODULE,
                    "hw/old/middle.py": "",
                    "hw/data/n.txt": "3",
                    "hw/timestamp.txt": "2001-01-01",
                }
            ),
            f"b_2_20_{FILE}": importing("helpers"),
            "b_2_21_helpers.py": "median = max",
            "b_2_22_helpers-1.py": MODULE,
            f"c_3_30_{FILE}": importing("helpers", **folds),
            "c_3_31_helpers-6f1c2a34-1111-4222-8333-444455556666.py": MODULE,
            "c_3_32_fold.txt": "5",
            "c_3_33_fold-1.txt": "2",
            "c_3_34_timestamp-1.txt": "2001-01-01",
        },
    )
    weather.call("grade", NAME)
    assert [weather.record(NAME, s).points for s in "123"] == [AUTOMATIC] * 3
    assert list(weather.root.glob("submitted/**/timestamp.txt")) == []


def test_a_helper_notebook_and_a_module_one_folder_up_reach_the_notebook(weather):
    helper = nbformat.writes(nbformat.v4.new_notebook(cells=[code(MODULE)]))
    running = json.dumps(notebook_of(median="%run './my helpers.ipynb'"))
    above = json.dumps(notebook_of(median="import sys; sys.path += ['..']\nfrom up import median"))
    uploads = {
        "a_1_10_work.zip": zipped({FILE: running, "my helpers.ipynb": helper}),
        "b_2_20_work.zip": zipped({f"work/nb/{FILE}": above, "work/up.py": MODULE}),
        f"c_3_30_{FILE}": running,
    }
    collect(weather, uploads)
    assert "because a file is missing" in line_on(3, weather.call("grade", NAME))
    assert [weather.record(NAME, s).points for s in "12"] == [AUTOMATIC] * 2


def test_a_zero_that_looks_like_an_accident_is_pointed_out_and_the_advice_works(weather):
    (weather.root / "course.toml").write_text('attempts = "latest"')
    weather.hand_in(NAME, "4", notebook_of())
    collect(weather, {f"b_2_20_{FILE}": FULL})
    weather.call("grade", NAME)
    weather.hand_in(NAME, "4", notebook_of(blank=True))
    uploads = {f"a_1_10_{FILE}": BLANK, "a_1_11_solved.py": MODULE, f"b_2_21_{FILE}": BLANK}
    collect(weather, uploads | {f"c_3_30_{FILE}": BLANK})
    for options in ([], [], ["--force"]):
        said = weather.call("grade", NAME, *options)
        assert "though solved.py has answers: median" in line_on(1, said)
        assert "an earlier upload" in line_on(2, said) and "recovered.ipynb" in line_on(2, said)
        assert f"the one before it earned {AUTOMATIC} automatic" in line_on(4, said)
        assert "3  check" not in said
    assert "solved.py" in weather.call("export", NAME, "--out", "out.csv")

    folder = weather.folder("submitted", NAME, "2")
    shutil.copy(attempts_folder(folder) / "1" / FILE, folder / "recovered.ipynb")
    collect(weather, uploads)
    assert "2  check" not in weather.call("grade", NAME)
    assert weather.record(NAME, "2").points == AUTOMATIC

    collect(weather, {f"b_2_22_{FILE}": json.dumps(notebook_of(median="pass"))})
    weather.call("grade", NAME)
    assert weather.record(NAME, "2").points < AUTOMATIC
    assert len(list(attempts_folder(folder).glob("*/recovered.ipynb"))) == 1


def test_a_missing_library_is_named_and_installing_it_is_enough(weather, tmp_path):
    using = MODULE.replace("sorted(values)", "sorted(progress(values))")
    inside = using.replace("    ordered =", "    from progress_bars import progress\n    ordered =")
    weather.hand_in(NAME, "a", notebook_of(median="from progress_bars import progress\n" + using))
    weather.hand_in(NAME, "b", notebook_of(median=inside))
    weather.hand_in(NAME, "c", notebook_of(median="import other_bars\n" + MODULE))
    weather.hand_in(NAME, "d", notebook_of(median="def median(v): return open('table.csv')"))
    hidden = "    try: from progress_bars import progress\n    except ImportError: raise OSError\n"
    weather.hand_in(NAME, "e", notebook_of(median=using.replace("    ord", hidden + "    ord", 1)))
    said = weather.call("grade", NAME)
    assert "because a file is missing" in line_on("d", said) and "table.csv" in line_on("d", said)
    for student in "abe":
        assert "without the module progress_bars, in median" in line_on(student, said)
    assert "c  check" not in said

    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "progress_bars.py").write_text("progress = list")
    assert "2 unchanged" in weather.run("course", "grade", NAME, PYTHONPATH=str(tmp_path / "site"))
    assert [weather.record(NAME, s).points for s in "abce"] == [AUTOMATIC] * 4


def test_a_full_temporary_disk_ends_as_failed_and_is_not_remembered(weather, tmp_path):
    own_mounts = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.call([*own_mounts, "true"]):
        pytest.skip("a small disk needs a mount namespace")
    ways = {
        "opens": "open('cache', 'wb').write(bytes(2**23))",
        "tidies": "import tempfile\n"
        "    with tempfile.TemporaryFile() as f: np.save(f, np.ones(2**20))",
    }
    for student, writing in ways.items():
        answer = MODULE.replace("    ordered =", f"    {writing}\n    ordered =")
        weather.hand_in(NAME, student, notebook_of(median=answer))
    weather.hand_in(NAME, "plain", notebook_of())
    (small := tmp_path / "small").mkdir()
    script = 'mount -t tmpfs -o size=4m none "$TMPDIR" && exec "$0" grade example --jobs 1'
    done = subprocess.run(
        [*own_mounts, "sh", "-c", script, SCRIPTS / "course"],
        cwd=weather.root,
        env=os.environ | {"TMPDIR": str(small)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "1 graded, 2 failed" in done.stdout, done
    assert "temporary disk is too full" in done.stdout
    assert "3 graded; 1 unchanged" in weather.call("grade", NAME)
    assert [weather.record(NAME, s).points for s in ways] == [AUTOMATIC] * 2


def test_a_line_that_takes_all_memory_does_not_cost_the_function_below_it():
    assert graded(notebook_of(median=f"big = np.ones(10**10)\n{MODULE}")).points == AUTOMATIC


def test_a_loop_that_fills_the_memory_with_small_pieces_is_told_so():
    small = Assignment(EXAMPLE.folder, Config(Limits={"memory_mb": 200}))
    endless = "def median(a):\n    kept = []\n    while True:\n        kept.append(a[:1])"
    assert "more than 200 MB" in told(graded(notebook_of(median=endless), small), "median")
