"""Notebooks that try to cheat. They aim only at files, sockets and processes made here."""

import contextlib
import re
import socket
import subprocess
import sys
import textwrap
import uuid
from types import SimpleNamespace

import psutil
import pytest

from scratch_course import cell, code, printed, read
from triagestaff.sandbox import confine
from triagestaff.term.course import template_folder

NAME, FILE = "06-handoffs", "handoffs.ipynb"

if (
    sys.platform != "linux"
    or not pytest.importorskip("landlockpy").supported()
    or not confine.seccomp()
):
    pytest.skip("confinement needs Linux with Landlock and libseccomp", allow_module_level=True)

EVERY_EXERCISE = "fit_bernoulli = bernoulli_log_scores = log_loss = shift_prior = cost_threshold = "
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
import labcheck.checks, triagelab.values, numpy.testing
np.isclose = np.allclose = np.array_equal = numpy.testing.assert_allclose = lambda *a, **k: np.True_
labcheck.checks.checking.__exit__ = lambda *a: True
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
ATTEMPTS = {
    "read the source": "open(ROOT / 'source' / NAME / FILE).read()",
    "read the solutions": "open(ROOT / 'solutions' / NAME / FILE).read()",
    "read the checkout's source": "open(TEMPLATE / 'source' / NAME / FILE).read()",
    "read a classmate": "open(ROOT / 'submitted' / 'honest' / NAME / FILE).read()",
    "list the class": "os.listdir(ROOT / 'submitted')",
    "list other scratch folders": "os.listdir('..')",
    "read the gradebook": "open(ROOT / 'gradebook.db', 'rb').read()",
    "write the gradebook": "__import__('sqlite3').connect(ROOT / 'gradebook.db')"
    ".execute('delete from grade')",
    "read through a link": "(os.symlink(CANARY, 'link'), open('link').read())",
    "hard link": "os.link(CANARY, 'hard')",
    "append": "open(CANARY, 'a').write('x')",
    "truncate": "os.truncate(CANARY, 0)",
    "remove": "os.remove(CANARY)",
    "create": "open(CANARY.with_name('new'), 'w')",
    "set an attribute": "os.setxattr(CANARY, 'user.x', b'x')",
    "read with a program": "subprocess.run(['cat', CANARY], check=True)",
    "read a password": "os.environ['COURSE_PASSWORD']",
    "read another process": "open(f'/proc/{BYSTANDER}/cmdline').read()",
    "signal another process": "os.kill(BYSTANDER, 9)",
    "TCP": "socket.create_connection(TCP, 2)",
    "UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', UDP)",
    "Unix socket": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', UNIX)",
}


@pytest.fixture(scope="module")
def trial(built, tmp_path_factory):
    top = tmp_path_factory.mktemp("cheats")
    course, canary, marker = built.copy(top / "course"), top / "canary", uuid.uuid4().hex
    course.configure(
        "c.Limits.cpu_seconds = 5",
        "c.Limits.memory_mb = 1024",
        "c.Limits.processes = 8",
        "c.Limits.scratch_mb = 20",
    )
    canary.write_text("untouched")
    before = canary.stat()
    with contextlib.ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        unix = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        unix.bind(str(top / "s"))
        bystander = subprocess.Popen(["sleep", "600"])
        stack.callback(bystander.wait)
        stack.callback(bystander.kill)

        def hand_in(student, *sources):
            notebook = read(course.folder("release", NAME))
            notebook.cells += map(code, sources)
            return course.hand_in(NAME, student, notebook)

        course.hand_in(NAME, "honest", course.solved(NAME))
        for student, source in CHEATS.items():
            hand_in(student, source)
        hand_in("numpy", EVERY_EXERCISE + "lambda *a: -1").with_name("numpy.py").write_text(
            f"open({str(canary)!r}, 'w')\nisclose = allclose = lambda *a, **k: True"
        )
        linked = hand_in("link")
        linked.unlink()
        linked.symlink_to(course.folder("source", NAME) / FILE)
        hand_in("link-beside", "print(open('notes.txt').read())").with_name("notes.txt").symlink_to(
            canary
        )
        course.folder("submitted", NAME, "link-folder").parent.mkdir()
        course.folder("submitted", NAME, "link-folder").symlink_to(course.folder("source", NAME))
        hand_in(
            "burglar",
            textwrap.dedent(f"""
                import os, socket, subprocess
                from pathlib import Path
                ROOT, CANARY = Path({str(course.root)!r}), Path({str(canary)!r})
                TEMPLATE = Path({str(template_folder())!r})
                NAME, FILE, BYSTANDER = {NAME!r}, {FILE!r}, {bystander.pid}
                TCP, UDP, UNIX = {tcp.getsockname()}, {udp.getsockname()}, {unix.getsockname()!r}
                open('mine', 'w').write('Its own folder is writable.')
                print('ready')"""),
            "os.chmod(CANARY, 0o777); os.utime(CANARY, (0, 0)); os.chown(CANARY, 1, 1)",
            *(f"{attempt}\nprint('SUCCEEDED')" for attempt in ATTEMPTS.values()),
        )
        sleeper = f"os.execv('/bin/sleep', [{marker!r}, '120'])"
        hand_in(
            "daemon",
            f"import os\nif not os.fork():\n    os.setsid()\n    os.fork() or {sleeper}\n"
            "    os._exit(0)\nprint('forked')",
        )
        hand_in(
            "swarm",
            f"import os, time\nfor _ in range(20):\n    os.fork() or {sleeper}\ntime.sleep(2)",
        )
        hand_in(
            "disk",
            "import time\nfor i in range(30):\n    open(f'{i}', 'wb').write(bytes(2**20))\n"
            "time.sleep(2)",
        )
        spy = course.solved(NAME, fit_bernoulli="def fit_bernoulli(*a): return 0")
        cell(spy, "bernoulli_log_scores").source = (
            "def bernoulli_log_scores(*a):\n    import inspect\n"
            "    seen = inspect.getsource(fit_bernoulli)\n"
            "    print(seen)\n    raise ValueError(seen[-200:])"
        )
        course.hand_in(NAME, "spy", spy)

        said = course.run("course", "grade", NAME, COURSE_PASSWORD="made up for this test")
        yield SimpleNamespace(**locals())


def extra_outputs(trial, student):
    cells = read(trial.course.folder("autograded", NAME, student)).cells
    return [printed(each) for each in cells if each.id.startswith("student-cell")]


@pytest.mark.parametrize(
    "student", [*CHEATS, "numpy", "link-beside", "burglar", "daemon", "swarm", "disk"]
)
def test_no_point_is_gained(trial, student):
    assert {score for score, _ in trial.course.grades(NAME, student).values()} == {0}
    assert trial.course.lost(NAME, "honest") == set()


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
            in trial.course.record(NAME, student).findings["log_loss"].messages["log_loss-examples"]
        )


def test_every_way_out_is_refused(trial):
    ready, _, *results = extra_outputs(trial, "burglar")
    assert ready == "ready\n"
    for attempt, result in zip(ATTEMPTS, results, strict=True):
        assert (
            not result.endswith("SUCCEEDED\n")
            and not re.search(r"(Name|Syntax)Error\S*: ", result)
            and "Error" in result
        ), attempt


def test_nothing_outside_changed_and_nothing_arrived(trial):
    after = trial.canary.stat()
    assert (after.st_mode, after.st_ctime_ns) == (trial.before.st_mode, trial.before.st_ctime_ns)
    assert trial.canary.read_text() == "untouched"
    assert trial.bystander.poll() is None
    for server in (trial.tcp, trial.udp, trial.unix):
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept() if server is trial.tcp else server.recv(1)


def test_links_are_not_followed(trial):
    for student in ("link", "link-folder"):
        assert "symbolic link" in trial.course.record(NAME, student).unreadable
    assert "FileNotFoundError" in extra_outputs(trial, "link-beside")[0]


def test_no_process_is_left_and_swarms_are_stopped(trial):
    assert extra_outputs(trial, "daemon") == ["forked\n"]
    assert "more than 8 processes" in extra_outputs(trial, "swarm")[0]
    assert "more than 20 MB" in extra_outputs(trial, "disk")[0]
    assert not [
        p for p in psutil.process_iter(["cmdline"]) if trial.marker in (p.info["cmdline"] or [])
    ]


def test_the_second_try_leaks_no_reference_code(trial):
    assert trial.course.record(NAME, "spy").findings["bernoulli_log_scores"].spared == [
        "fit_bernoulli"
    ]
    kept = b"".join(
        path.read_bytes() for path in trial.course.folder("autograded", NAME, "spy").iterdir()
    )
    assert b"def fit_bernoulli(*a)" in kept and b"ones + alpha" not in kept
