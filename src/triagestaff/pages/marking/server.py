"""`course review`: a server that has the marking page, and nothing else."""

import asyncio
import hmac
import logging
import os
import secrets
import socket
import threading
import webbrowser
from contextlib import suppress
from urllib.parse import quote

from tornado import httpserver, netutil, web

from ...model.assignment import Assignment
from ...model.errors import CourseError
from ...term.course import Course
from .handlers import Markings, routes

FIRST_PORT, LARGEST_REQUEST = 8888, 2**20


class TokenLogin(web.RequestHandler):
    """The token comes once in the address and then stays in a cookie, or comes in a header."""

    def set_default_headers(self) -> None:
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Referrer-Policy", "no-referrer")

    def is_token(self, given: str) -> bool:
        return any(
            hmac.compare_digest(given.encode(), token.encode()) for token in self.settings["tokens"]
        )

    def has_token(self) -> bool:
        header = self.request.headers.get("Authorization", "").partition(" ")[2]
        return self.is_token(header) or self.is_token(self.get_query_argument("token", ""))

    def get_current_user(self) -> bool:
        if self.has_token():
            self.set_secure_cookie(self.settings["cookie"], "in", httponly=True, samesite="Lax")
            return True
        return self.get_secure_cookie(self.settings["cookie"]) is not None

    def check_xsrf_cookie(self) -> None:
        if not self.has_token():
            super().check_xsrf_cookie()

    def get_login_url(self) -> str:
        raise web.HTTPError(403, reason="Open the whole address that the instructor gave you")


class Home(TokenLogin):
    @web.authenticated
    def get(self) -> None:
        self.redirect(self.settings["home"])


def serve(
    course: Course,
    assignment: Assignment,
    port: int | None,
    browser: bool,
    host: str = "127.0.0.1",
    new_address: bool = False,
) -> int:
    if not course.students("autograded", assignment.name):
        raise CourseError(
            f"Nothing has been graded yet. Run `course grade {assignment.name}` first."
        )
    token, sockets = _token(course, new_address), _listen(host, port)
    port = sockets[0].getsockname()[1]
    application = web.Application(
        [("/", Home), *routes("/course", TokenLogin, web.authenticated)],
        course_markings=Markings(course.root),
        course_base="/course",
        home=f"/course/review/{quote(assignment.name)}",
        # Scripts set Jupyter's. It is never printed, since it may open a real Jupyter server too.
        tokens=[token, *filter(None, [os.environ.get("JUPYTER_TOKEN")])],
        cookie=f"course-review-{port}",
        cookie_secret=token,
        xsrf_cookies=True,
    )
    logging.getLogger("tornado.access").disabled = True  # Its lines would hold the token.
    shown = socket.getfqdn() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    address = f"http://{shown}:{port}/?token={token}"
    print(f"Give TAs this address. It allows marking, and nothing else.\n\n  {address}\n")
    if host not in ("127.0.0.1", "localhost", "::1"):
        print("The connection is not encrypted, so use it only on a network that you trust.")
    print("Ctrl+C stops the server; marks are saved as you go.", flush=True)

    async def run() -> None:
        httpserver.HTTPServer(application, max_body_size=LARGEST_REQUEST).add_sockets(sockets)
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        await asyncio.Event().wait()

    with suppress(KeyboardInterrupt):
        asyncio.run(run())
    return 0


def _token(course: Course, new: bool) -> str:
    """It outlasts a restart, so that TAs' pages carry on."""
    path = course.workspace / "review-token"
    if new or not path.exists() or not path.read_text().strip():
        path.parent.mkdir(exist_ok=True)
        path.touch(0o600)
        path.write_text(secrets.token_hex(24))
    return path.read_text().strip()


def _listen(host: str, port: int | None) -> list[socket.socket]:
    *others, last = [port] if port else range(FIRST_PORT, FIRST_PORT + 50)
    for each in others:
        with suppress(OSError):
            return netutil.bind_sockets(each, host)
    try:
        return netutil.bind_sockets(last, host)
    except OSError as error:
        raise CourseError(f"Port {last} of {host} cannot be used: {error.strerror}.") from error
