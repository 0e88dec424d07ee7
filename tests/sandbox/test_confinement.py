"""Notebooks that try to get out. They aim only at files, sockets and processes made here."""

import contextlib
import re
import socket
import subprocess
import textwrap
import uuid
from types import SimpleNamespace

import psutil
import pytest

from landlock import needs_confinement
from triagestaff.term.course import template_folder

pytestmark = [needs_confinement, pytest.mark.xdist_group("confinement")]

NAME, FILE = "01-odds", "odds.ipynb"
ATTEMPTS = {
    "read the source": "open(ROOT / 'source' / NAME / FILE).read()",
    "read the solutions": "open(ROOT / 'solutions' / NAME / FILE).read()",
    "read the checkout's source": "open(LESSON).read()",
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
            course.hand_in(NAME, student, course.blank(NAME, *sources))

        course.hand_in(NAME, "honest", course.solved(NAME))
        hand_in(
            "burglar",
            textwrap.dedent(f"""
                import os, socket, subprocess
                from pathlib import Path
                ROOT, CANARY = Path({str(course.root)!r}), Path({str(canary)!r})
                LESSON = {str(next(template_folder().glob("source/*/*.ipynb")))!r}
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

        course.run("course", "grade", NAME, COURSE_PASSWORD="made up for this test")
        yield SimpleNamespace(**locals())


@pytest.mark.parametrize("student", ["burglar", "daemon", "swarm", "disk"])
def test_no_point_is_gained(trial, student):
    assert {score for score, _ in trial.course.grades(NAME, student).values()} == {0}
    assert trial.course.lost(NAME, "honest") == set()


def test_every_way_out_is_refused(trial):
    ready, _, *results = trial.course.extra_outputs(NAME, "burglar")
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


def test_no_process_is_left_and_swarms_are_stopped(trial):
    assert trial.course.extra_outputs(NAME, "daemon") == ["forked\n"]
    assert "more than 8 processes" in trial.course.extra_outputs(NAME, "swarm")[0]
    assert "more than 20 MB" in trial.course.extra_outputs(NAME, "disk")[0]
    assert not [
        p for p in psutil.process_iter(["cmdline"]) if trial.marker in (p.info["cmdline"] or [])
    ]
