"""A real Jupyter server on loopback, and real Chromium."""

import contextlib
import os
import secrets
import shutil
import socket
import subprocess
import time
from types import SimpleNamespace

from playwright.sync_api import sync_playwright

from scratch_course import SCRIPTS

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        # Every name fails to resolve, as on a machine that is offline.
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        with playwright.chromium.launch(
            executable_path=CHROMIUM, args=[offline, "--disable-quic"]
        ) as browser:
            yield browser


def open_as(browser, address, name="A", **options):
    """A TA at a browser of their own, who gives their name."""
    page = browser.new_page(**options)
    page.goto(address)
    page.fill("#ta-name", name)
    page.keyboard.press("Enter")
    page.wait_for_selector("#tabs button")
    page.wait_for_selector("body:not([aria-busy])")
    return page


@contextlib.contextmanager
def serving(folder, command, *arguments):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token, private = secrets.token_hex(16), str(folder / ".jupyter")
    places = ("JUPYTER_RUNTIME_DIR", "JUPYTERLAB_WORKSPACES_DIR", "JUPYTERLAB_SETTINGS_DIR")
    with (
        (folder / f"{command}.log").open("w") as log,
        subprocess.Popen(
            [SCRIPTS / command, *arguments, "--no-browser", f"--port={port}"],
            cwd=folder,
            env=os.environ | dict.fromkeys(places, private) | {"JUPYTER_TOKEN": token},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        ) as server,
    ):
        try:
            for _ in range(600):
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                assert server.poll() is None, (folder / f"{command}.log").read_text()
                time.sleep(0.1)
            yield SimpleNamespace(url=f"http://127.0.0.1:{port}", token=token, pid=server.pid)
        finally:
            server.terminate()
