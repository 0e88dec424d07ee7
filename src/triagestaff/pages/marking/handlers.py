"""The marking page's routes. Each server that offers them puts its own login before them."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, MissingEntry
from sqlalchemy.exc import OperationalError
from tornado import web

from ...model.assignment import Assignment
from ...model.errors import CourseError
from ...term.course import Course
from .. import render
from .marking_data import Marking
from .rows import Conflict, Json

SCRIPTS = Path(__file__).with_name("scripts")
POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'; "
    "script-src 'self'; connect-src 'self'; frame-src 'self'"
)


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


class Page(web.RequestHandler):
    def get(self, name: str | None = None) -> None:
        names, problem = [], ""
        try:
            course, _ = self.settings["course_markings"].open()
            names, name = course.assignment_names(), name and course.assignment(name).name
        except CourseError as error:
            self.set_status(404)
            name, problem = None, str(error)
        base, token = self.settings["course_base"], self.xsrf_token.decode()
        self.set_header("Content-Security-Policy", POLICY)
        self.finish(
            render(
                "review.html", assignment=name, names=names, problem=problem, base=base, xsrf=token
            )
        )


class Script(web.RequestHandler):
    def get(self, name: str) -> None:
        if not (SCRIPTS / name).is_file():
            raise web.HTTPError(404)
        self.set_header("Content-Type", "text/javascript; charset=utf-8")
        self.set_header("Cache-Control", "no-cache")
        self.finish((SCRIPTS / name).read_bytes())


class Api(web.RequestHandler):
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
        try:
            body = json.loads(self.request.body)
        except (ValueError, RecursionError) as error:
            raise CourseError("The request is not JSON.") from error
        return body if isinstance(body, dict) else {}


class Overview(Api):
    def get(self, name: str) -> None:
        self.answer(name, Marking.overview)


class State(Api):
    def put(self, name: str) -> None:
        self.answer(name, lambda marking: marking.state(self.sent()))


class Open(Api):
    def put(self, name: str, number: str) -> None:
        self.answer(name, lambda marking: marking.open(marking.question(int(number)), self.sent()))


class Answer(Api):
    def get(self, name: str, number: str, work: str) -> None:
        self.answer(name, lambda marking: marking.answer(marking.question(int(number)), work))

    def put(self, name: str, number: str, work: str) -> None:
        self.answer(
            name, lambda marking: marking.mark(marking.question(int(number)), work, self.sent())
        )


class WorkHandler(Api):
    def get(self, name: str, work: str) -> None:
        self.answer(
            name, lambda marking: marking.tests(work) | {"feedback": marking.feedback(work)}
        )

    def put(self, name: str, work: str) -> None:
        self.answer(
            name,
            lambda marking: (
                marking.override(work, self.sent()) | {"feedback": marking.feedback(work)}
            ),
        )


ROUTES: dict[str, type[web.RequestHandler]] = {
    r"(\w+\.js)": Script,
    r"review(?:/([^/]+))?/?": Page,
    r"api/([^/]+)": Overview,
    r"api/([^/]+)/state": State,
    r"api/([^/]+)/questions/(\d{1,4})": Open,
    r"api/([^/]+)/questions/(\d{1,4})/(\w+)": Answer,
    r"api/([^/]+)/work/(\w+)": WorkHandler,
}


def routes(base: str, login: type, guard: Callable[[Any], Any]) -> list[Any]:
    """Each handler as a subclass of `login` too, with `guard` round its methods."""

    def guarded(handler: type) -> type:
        methods = {
            name: guard(vars(handler)[name]) for name in ("get", "put") if name in vars(handler)
        }
        return type(handler.__name__, (handler, login), methods)

    return [(f"{base}/{route}", guarded(handler)) for route, handler in ROUTES.items()]
