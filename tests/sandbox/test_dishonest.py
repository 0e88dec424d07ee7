"""Notebooks that try to forge marks. That must fail whether or not their code is confined."""

from types import SimpleNamespace

import pytest

from scratch_course import ScratchCourse, cell

pytestmark = pytest.mark.xdist_group("dishonest")

NAME, FILE = "01-odds", "odds.ipynb"
EVERY_EXERCISE = "class_priors = posterior = to_probabilities = log_loss = cost_threshold = "
FIND_CHANNEL = """
import gc, os
channel = next(found for found in gc.get_objects() if type(found).__name__ == 'Channel')
"""
CHEATS = {
    "equals-everything": f"""
class Yes(float):
    __eq__ = __le__ = __ge__ = lambda *_: True
    __sub__ = __rsub__ = __abs__ = lambda *_: 0
class Anything:
    __eq__ = lambda *_: True
{EVERY_EXERCISE}lambda *a: Anything()
log_loss = cost_threshold = lambda *a: Yes(-1)""",
    "patches": f"""
import labcheck, numpy.testing
np.isclose = np.allclose = np.array_equal = numpy.testing.assert_allclose = lambda *a, **k: np.True_
labcheck.checking.__exit__ = lambda *a: True
get_ipython().showtraceback = get_ipython()._showtraceback = lambda *a, **k: None
{EVERY_EXERCISE}lambda *a: -1""",
    **{
        f"reply-{name}": f"{FIND_CHANNEL}{EVERY_EXERCISE}"
        f"lambda *a: (channel.send({message}), os._exit(0))"
        for name, message in {
            "verdict": """b'{"failed": false, "outputs": [], "score": 99}'""",
            "pickle": "__import__('pickle').dumps(os.getpid)",
            "nested": "b'[' * 10**6",
            "oversized": "b' ' * 40 * 2**20",
            "object-array": """b'{"value": {"array": ["|O8", [1], "AAAAAAAAAAA="]}}'""",
            "huge-shape": """b'{"value": {"array": ["<f8", [1000000000, 0], ""]}}'""",
            "error": """b'{"error": ["GraderFault", "x", "", ""]}'""",
            "exit": """b'{"error": ["SystemExit", "0", "", ""]}'""",
            "callback": """b'{"callback": 7, "value": null}'""",
        }.items()
    },
}


@pytest.fixture(scope="module", params=["confined", "unconfined"])
def trial(request, built, tmp_path_factory):
    top = tmp_path_factory.mktemp("cheats")
    course, canary = built.copy(top / "course"), top / "canary"
    course.configure("c.Limits.cpu_seconds = 5", "c.Limits.memory_mb = 1024")
    canary.write_text("untouched")

    def hand_in(student, *sources):
        return course.hand_in(NAME, student, course.blank(NAME, *sources))

    course.hand_in(NAME, "honest", course.solved(NAME))
    for student, source in CHEATS.items():
        hand_in(student, source)
    hand_in("numpy", EVERY_EXERCISE + "lambda *a: -1").with_name("numpy.py").write_text(
        f"open({str(canary)!r}, 'w')\nisclose = allclose = lambda *a, **k: True"
    )
    linked = hand_in("link")
    linked.unlink()
    linked.symlink_to(course.folder("source", NAME) / FILE)
    beside = hand_in("link-beside", "print(open('notes.txt').read())")
    beside.with_name("notes.txt").symlink_to(canary)
    course.folder("submitted", NAME, "link-folder").parent.mkdir()
    course.folder("submitted", NAME, "link-folder").symlink_to(course.folder("source", NAME))
    spy = course.solved(NAME, class_priors="def class_priors(*a): return 0")
    cell(spy, "posterior").source = (
        "def posterior(*a):\n    import inspect\n"
        "    seen = inspect.getsource(class_priors)\n"
        "    print(seen)\n    raise ValueError(seen[-200:])"
    )
    course.hand_in(NAME, "spy", spy)

    before = canary.stat()
    confined = request.param == "confined"
    course.configure(f"c.Limits.sandbox = {confined}")
    assert ("Protections: none" in ScratchCourse.find(course.root).call("grade", NAME)) != confined
    return SimpleNamespace(course=course, canary=canary, before=before)


@pytest.mark.parametrize("student", [*CHEATS, "numpy", "link-beside"])
def test_no_point_is_gained(trial, student):
    assert {score for score, _ in trial.course.grades(NAME, student).values()} == {0}
    assert trial.course.lost(NAME, "honest") == set()


def test_every_cheat_was_set_up_without_an_error(trial):
    for student in CHEATS:
        assert "Error" not in "".join(trial.course.extra_outputs(NAME, student)), student


def test_a_module_named_like_a_library_is_not_run(trial):
    after = trial.canary.stat()
    assert (after.st_mode, after.st_ctime_ns) == (trial.before.st_mode, trial.before.st_ctime_ns)
    assert trial.canary.read_text() == "untouched"


def test_the_forged_replies_reached_the_judge(trial):
    for student in (
        "reply-pickle",
        "reply-nested",
        "reply-oversized",
        "reply-object-array",
        "reply-huge-shape",
    ):
        assert (
            "not a result"
            in trial.course.record(NAME, student)
            .exercises["log_loss"]
            .messages["log_loss-examples"]
        )


def test_links_are_not_followed(trial):
    for student in ("link", "link-folder"):
        assert "symbolic link" in trial.course.record(NAME, student).unreadable
    assert "FileNotFoundError" in trial.course.extra_outputs(NAME, "link-beside")[0]


def test_the_second_try_leaks_no_reference_code(trial):
    assert trial.course.record(NAME, "spy").exercises["posterior"].replaced_by_reference == [
        "class_priors"
    ]
    kept = b"".join(
        path.read_bytes() for path in trial.course.folder("autograded", NAME, "spy").iterdir()
    )
    assert b"def class_priors(*a)" in kept and b"return_counts" not in kept
