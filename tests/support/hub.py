"""A real JupyterHub, set up as docs/jupyterhub.md says, on a private view of this machine.

The view is a mount and a PID namespace. Its accounts and files are in memory, and ending its
first process ends all the others.
"""

import contextlib
import os
import secrets
import shlex
import shutil
import socket
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import psutil
import pytest

from scratch_course import REPOSITORY
from watching import PATIENCE, Watcher

INSTRUCTOR, STUDENTS = "instructor", ("student-a", "student-b")
STUDENTS_ENV, COURSE_ENV = "/opt/jupyterhub", "/home/instructor/course-env"
COURSE, EXCHANGE = "/home/instructor/ml-course", "/srv/nbgrader/exchange"
PROGRAMS = "configurable-http-proxy unshare nsenter setpriv useradd chpasswd".split()
UNSHARE = "unshare --mount --propagation=private --pid --fork --kill-child --mount-proc".split()
SYSTEM_PATH = "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

# Both environments start as writable layers over the one that runs the tests, so nothing is
# downloaded. Python and the wheel are set aside before the folders around them are covered.
PRIVATE_VIEW = """
mount -t tmpfs layers "$LAYERS"
cd "$LAYERS"
layer() {
    mkdir $2 $2.upper $2.work
    mount -t overlay $2 -o "lowerdir=$1,upperdir=$PWD/$2.upper,workdir=$PWD/$2.work" $2
}
show() { mkdir -p "$2"; mount --no-canonicalize --rbind $1 "$2"; }
layer /etc etc
layer "$VENV" students
layer "$VENV" course
mkdir python
mount --rbind "$PYTHON" python
"$VENV/bin/pip" wheel --quiet --no-deps --no-index --no-build-isolation -w given "$REPOSITORY"
cp -r "$REPOSITORY/docs/jupyterhub" given

show etc /etc
for folder in "$@"; do
    if [ -d "$folder" ]; then mount -t tmpfs -o mode=755 empty "$folder"; fi
done
chmod 1777 /tmp
show python "$PYTHON"
show given /home/instructor/given
show students /opt/jupyterhub
show course /home/instructor/course-env
for environment in /opt/jupyterhub /home/instructor/course-env; do
    grep -lI "^#!$VENV/" $environment/bin/* | xargs sed -i "1s|$VENV|$environment|"
    $environment/bin/python -m pip uninstall --quiet --yes triage-course
    rm -rf $environment/lib/*/site-packages/triagestaff  # Bytecode can be left behind.
done
echo ready
read -r until_the_test_ends
"""


def why_no_hub():
    if sys.platform != "linux" or os.geteuid() != 0:
        return "A hub with separate accounts needs root on Linux."
    if missing := [name for name in PROGRAMS if not shutil.which(name, path=SYSTEM_PATH)]:
        return f"A hub needs {', '.join(missing)}."
    if sys.prefix == sys.base_prefix:
        return "The hub's environments are made from a virtual environment."
    overlay = "mount -t tmpfs a /tmp && mount -t overlay b -o lowerdir=/etc:/tmp /srv"
    tried = subprocess.run([*UNSHARE, "sh", "-c", overlay], capture_output=True, text=True)
    return tried.returncode and f"This machine allows no private mounts: {tried.stderr}"


@dataclass
class Hub:
    first_process: int
    logs: Path
    cleanup: contextlib.ExitStack
    url: str = ""
    passwords: dict = field(default_factory=dict)

    def _command(self, account, script):
        home = "/srv" if account == "root" else f"/home/{account}"
        programs = COURSE_ENV if account == INSTRUCTOR else STUDENTS_ENV
        return [
            *("nsenter", f"--target={self.first_process}", "--mount", "--pid"),
            *("setpriv", f"--reuid={account}", f"--regid={account}", "--init-groups"),
            *("env", "-i", f"HOME={home}", f"PATH={programs}/bin:{SYSTEM_PATH}", "LANG=C.UTF-8"),
            *("COLUMNS=200", "bash", "-ec", f"umask 022; cd; {script}"),
        ]

    def run(self, account, script, ok=True):
        """All that the script prints, as if that account had typed it in a terminal."""
        done = subprocess.run(
            self._command(account, script),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=3 * PATIENCE,
        )
        assert ok is None or (done.returncode == 0) == ok, f"{script}\n{done.stdout}"
        return done.stdout

    def start(self, account, script, name):
        with (path := self.logs / f"{name}.log").open("w") as log:
            process = subprocess.Popen(
                self._command(account, script), stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        self.cleanup.callback(process.wait, PATIENCE)
        return Watcher(process, path)

    def log_in(self, browser, account, address):
        """A browser of the account's own, at this address of its server."""
        page = browser.new_context(viewport={"width": 1280, "height": 900}).new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(f"{self.url}/hub/spawn?next=/user/{account}/{address}")
        page.fill("#username_input", account)
        page.fill("#password_input", self.passwords[account])
        page.click("#login_submit")
        page.wait_for_url(f"{self.url}/user/{account}/{address}*")
        return page


@contextlib.contextmanager
def _private_view(folder):
    (layers := folder / "layers").mkdir()
    python = Path(sys.base_prefix)
    closed = [each for each in python.parents if not each.stat().st_mode & 0o001]
    covered = [REPOSITORY, *closed, "/home", "/opt", "/srv", "/run", "/var/log", "/tmp"]
    places = {"LAYERS": layers, "VENV": sys.prefix, "PYTHON": python, "REPOSITORY": REPOSITORY}
    with (
        contextlib.ExitStack() as cleanup,
        subprocess.Popen(
            [*UNSHARE, "bash", "-ec", f"umask 022; {PRIVATE_VIEW}", "view", *covered],
            env={"PATH": SYSTEM_PATH, "HOME": layers, **places},
            stdin=subprocess.PIPE,  # Closing it ends the view, even if the tests are killed.
            stdout=subprocess.PIPE,
            text=True,
        ) as view,
    ):
        assert "ready\n" in view.stdout, "The private view could not be made."
        (first,) = psutil.Process(view.pid).children()
        yield Hub(first.pid, folder, cleanup)


def _make_accounts(hub):
    """The students' homes are left open, as Debian makes them, for the hub to close."""
    hub.run("root", "groupadd triage")
    for account in (INSTRUCTOR, *STUDENTS):
        hub.passwords[account] = password = secrets.token_hex(16)
        hub.run("root", f"useradd -m -U -G triage -s /bin/bash -K HOME_MODE=0755 {account}")
        hub.run("root", f"echo {account}:{password} | chpasswd")
    hub.run("root", "chmod 700 /home/instructor; chown instructor: /home/instructor")


def _make_course(hub, lesson):
    """`course new` would build every lesson, so this takes one from the installed package."""
    install = "-m pip install --no-deps --no-index /home/instructor/given/*.whl"
    hub.run("root", f"{COURSE_ENV}/bin/python {install}")
    template = f"{COURSE_ENV}/lib/*/site-packages/triagestaff/template"
    hub.run(
        INSTRUCTOR,
        f"""mkdir -p {COURSE}/source; cd {COURSE}
        cp -r {template}/source/{lesson} source; cp {template}/nbgrader_config.py .
        echo 'c.Exchange.root = "{EXCHANGE}"' >> nbgrader_config.py
        course build""",
    )


def _start_hub(hub):
    with contextlib.ExitStack() as held:
        free = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(3)]
        hub.url, inner, api = (f"http://127.0.0.1:{each.getsockname()[1]}" for each in free)
    command = [
        "NODE_PATH=/usr/share/nodejs",  # for Debian's proxy, if Node.js is not Debian's
        "jupyterhub",
        "--config=/srv/jupyterhub/jupyterhub_config.py",
        f"--JupyterHub.bind_url={hub.url}",
        f"--JupyterHub.hub_bind_url={inner}",
        f"--ConfigurableHTTPProxy.api_url={api}",
        f"--Spawner.http_timeout={PATIENCE}",
    ]
    return hub.start("root", shlex.join(command), "hub")


@contextlib.contextmanager
def running_hub(folder, lesson):
    """With the lesson built, and not yet released."""
    if why := why_no_hub():
        pytest.skip(why)
    with _private_view(folder) as hub:
        _make_accounts(hub)
        hub.run("root", f"sh /home/instructor/given/jupyterhub/install.sh {INSTRUCTOR}")
        started = _start_hub(hub)
        _make_course(hub, lesson)
        started.wait_for("JupyterHub is now running")
        yield hub
