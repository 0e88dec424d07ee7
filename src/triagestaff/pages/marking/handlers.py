"""The marking page's routes. Jupyter's token and XSRF check stand before every one."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler, JupyterHandler
from jupyter_server.utils import url_path_join
from nbgrader.api import Gradebook, MissingEntry
from sqlalchemy.exc import OperationalError
from tornado import web

from ...model.assignment import Assignment
from ...model.errors import CourseError
from ...term.course import Course
from .. import render
from .answers import Conflict, Json, Marking

SCRIPT = Path(__file__).with_name("review.js")
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"


class Markings:
    """Keeps the course open between requests, and notices when a source file changes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.opened: tuple[Course, Gradebook] | None = None
        self.assignments: dict[str, tuple[list[int], Assignment]] = {}

    def open(self) -> tuple[Course, Gradebook]:
        if not self.opened:
            course = Course.find(self.folder)
            self.opened = course, course.gradebook()
        return self.opened

    def use(self, name: str, action: Callable[[Marking], Any]) -> Any:
        course, gradebook = self.open()
        fresh = course.assignment(name)
        stamps = [path.stat().st_mtime_ns for path in fresh.folder.rglob("*")]
        if name not in self.assignments or self.assignments[name][0] != stamps:
            self.assignments[name] = stamps, fresh
        try:
            return action(Marking(course, self.assignments[name][1], gradebook))
        finally:
            gradebook.db.remove()  # Ends the transaction, so the next request sees others' marks.


class Page(JupyterHandler):
    auth_resource = "course"

    @property
    def content_security_policy(self) -> str:
        return f"{POLICY}; script-src 'self'; connect-src 'self'; frame-src 'self'"

    @web.authenticated
    @authorized
    def get(self, name: str | None = None) -> None:
        names, problem = [], ""
        try:
            course, _ = self.settings["course_markings"].open()
            names, name = course.assignment_names(), name and course.assignment(name).name
        except CourseError as error:
            self.set_status(404)
            name, problem = None, str(error)
        base, token = url_path_join(self.base_url, "course"), self.xsrf_token.decode()
        self.finish(
            render(
                "review.html", assignment=name, names=names, problem=problem, base=base, xsrf=token
            )
        )


class Script(JupyterHandler):
    @web.authenticated
    def get(self) -> None:
        self.set_header("Content-Type", "text/javascript; charset=utf-8")
        self.finish(SCRIPT.read_bytes())


class Api(APIHandler):
    auth_resource = "course"

    def answer(self, name: str, action: Callable[[Marking], Json]) -> None:
        try:
            status, body = 200, self.settings["course_markings"].use(name, action)
        except Conflict as conflict:
            status, body = 409, conflict.current
        except (CourseError, MissingEntry) as error:
            status, body = 400, {"message": str(error)}
        except OperationalError as error:
            status, body = (
                503,
                {"message": f"The gradebook cannot be used just now ({error.orig})."},
            )
        self.set_status(status)
        self.set_header("Cache-Control", "no-store")
        self.finish(body)

    def sent(self) -> Json:
        body = self.get_json_body()
        return body if isinstance(body, dict) else {}


class Overview(Api):
    @web.authenticated
    @authorized
    def get(self, name: str) -> None:
        self.answer(name, Marking.overview)


class Answer(Api):
    @web.authenticated
    @authorized
    def get(self, name: str, number: str, work: str) -> None:
        self.answer(name, lambda marking: marking.answer(marking.question(int(number)), work))

    @web.authenticated
    @authorized
    def put(self, name: str, number: str, work: str) -> None:
        self.answer(
            name, lambda marking: marking.mark(marking.question(int(number)), work, self.sent())
        )


class Work(Api):
    @web.authenticated
    @authorized
    def get(self, name: str, work: str) -> None:
        self.answer(
            name, lambda marking: marking.tests(work) | {"feedback": marking.feedback(work)}
        )

    @web.authenticated
    @authorized
    def put(self, name: str, work: str) -> None:
        self.answer(
            name,
            lambda marking: (
                marking.override(work, self.sent()) | {"feedback": marking.feedback(work)}
            ),
        )


def add_handlers(server: Any) -> None:
    # Like Formgrader, it serves the course in which Jupyter was started.
    server.web_app.settings["course_markings"] = Markings(Path.cwd())
    routes = {
        r"review\.js": Script,
        r"review(?:/([^/]+))?/?": Page,
        r"api/([^/]+)": Overview,
        r"api/([^/]+)/questions/(\d{1,4})/(\w+)": Answer,
        r"api/([^/]+)/work/(\w+)": Work,
    }
    base = url_path_join(server.base_url, "course/")
    server.web_app.add_handlers(
        ".*$", [(base + route, handler) for route, handler in routes.items()]
    )
