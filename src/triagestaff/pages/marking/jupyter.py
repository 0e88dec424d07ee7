"""The marking page under an existing Jupyter server, behind its login and its XSRF check."""

from pathlib import Path
from typing import Any

from jupyter_server.auth.decorator import allow_unauthenticated, authorized
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.utils import url_path_join
from tornado import web

from .handlers import Markings, Script, routes


class JupyterLogin(JupyterHandler):
    auth_resource = "course"

    def get_login_url(self) -> str:
        if "/course/api/" in self.request.path:  # A script cannot fill in a login page.
            raise web.HTTPError(403)
        return super().get_login_url()


def add_handlers(server: Any) -> None:
    base = url_path_join(server.base_url, "course")
    # Like Formgrader, it serves the course in which Jupyter was started.
    server.web_app.settings.update(course_markings=Markings(Path.cwd()), course_base=base)
    server.web_app.add_handlers(".*$", routes(base, JupyterLogin, _guard))


def _guard(method: Any) -> Any:
    # A browser asks for a module without the XSRF token, and JupyterHub then ignores its login.
    # The scripts are the same for every course, and hold nothing private.
    if method is Script.get:
        return allow_unauthenticated(method)
    return web.authenticated(authorized(method))
