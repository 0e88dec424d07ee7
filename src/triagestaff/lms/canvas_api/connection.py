"""Requests to one Canvas. The token goes there alone, and every failure has a plain message."""

import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlsplit

import requests
from canvasapi.requester import Requester

from ...model.errors import CourseError

PAGE = re.compile(r"(?:/api/v1)?/courses/(\d+)/assignments/(\d+)(?:/.*)?")
LOOPBACK = ("127.0.0.1", "localhost", "::1")
TIMEOUT = 60  # seconds
# The seconds to wait before each further try.
WHEN_THROTTLED, WHEN_DOWN = (1, 2, 4, 8, 15, 30, 60), (1, 2, 4)
NEW_TOKEN = "Set CANVAS_TOKEN to a new access token, from Account → Settings in Canvas."


class Denied(CourseError):
    """Canvas refused this one request, and may well take others."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Address:
    site: str
    course: int
    assignment: int

    @classmethod
    def read(cls, typed: str) -> Self:
        site, found = site_of(typed := typed.strip()), None
        if site:
            found = PAGE.fullmatch(urlsplit(typed).path)
        if not found:
            raise CourseError(
                "Give the address of the assignment's page in Canvas, which starts with https, as "
                "in https://canvas.example.edu/courses/12/assignments/71."
            )
        return cls(site, int(found[1]), int(found[2]))

    @property
    def path(self) -> str:
        return f"courses/{self.course}/assignments/{self.assignment}"

    def __str__(self) -> str:
        return f"{self.site}/{self.path}"


def site_of(url: str) -> str:
    """Its scheme, host and port, or "" if what is sent there could be read on the way."""
    try:
        parts = urlsplit(url)
        is_safe = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK)
    except ValueError:
        return ""
    if not is_safe or not re.fullmatch(r"[\w.:\[\]-]+", parts.netloc):
        return ""
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(':443')}"


class Connection(Requester):
    """canvasapi's own sets no timeout, never tries again, and follows any redirect."""

    def __init__(self, site: str, say: Callable[[str], None]) -> None:
        token = os.environ.get("CANVAS_TOKEN", "").strip()
        if not re.fullmatch(r"[!-~]+", token):
            raise CourseError(NEW_TOKEN.replace("a new", "an"))
        super().__init__(site, "kept by the session")  # canvasapi logs a part of it.
        self.session = self._session = _Session(site, token, say)

    def download(self, url: str, most: int) -> bytes:
        """At most that many bytes, and one more."""
        content = bytearray()
        try:
            with self.session.get(url, stream=True) as reply:
                for piece in reply.iter_content(2**16):
                    content += piece
                    if len(content) > most:
                        break
        except requests.RequestException as error:
            raise _down(self.session.site, "a download broke off") from error
        return bytes(content[: most + 1])

    def upload(self, path: str, name: str, content: bytes) -> int:
        """Returns the file's id. canvasapi's upload would post a comment of its own."""
        about = {"name": name, "size": len(content), "content_type": "text/html"}
        place = self.session.post(self.base_url + path, data=about).json()
        file = {place.get("file_param", "file"): (name, content)}
        reply = self.session.post(place["upload_url"], data=place["upload_params"], files=file)
        if "Location" in reply.headers:  # Asking there completes the upload.
            reply = self.session.get(reply.headers["Location"])
        return int(reply.json()["id"])


class _Session(requests.Session):
    def __init__(self, site: str, token: str, say: Callable[[str], None]) -> None:
        super().__init__()
        self.site, self.token, self.say = site, token, say
        self.trust_env = site.startswith("https")  # or a proxy could read the token

    def rebuild_auth(self, prepared_request: requests.PreparedRequest, response: Any) -> None:
        prepared_request.headers.pop("Authorization", None)  # at every redirect

    def request(self, method: str, url: str, **sent: Any) -> requests.Response:  # type: ignore[override]
        if not site_of(url):
            raise CourseError("Canvas named a place for files that does not use https.")
        is_download, is_upload = bool(sent.get("stream")), bool(sent.get("files"))
        has_token = site_of(url) == self.site and not is_upload

        def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
            request.headers.pop("Authorization", None)
            if has_token:
                request.headers["Authorization"] = f"Bearer {self.token}"
            return request

        sent |= {"auth": sign, "timeout": TIMEOUT, "allow_redirects": is_download}
        reply = self._answered(method, url, sent)
        if not reply.ok or (reply.is_redirect and not is_upload):
            raise self._refusal(reply, is_api=not (is_download or is_upload))
        following = reply.links.get("next", {}).get("url", f"{self.site}/api/v1/")
        if not following.startswith(f"{self.site}/api/v1/"):
            raise CourseError(
                f"Canvas goes on with its list at another site than {self.site}, where the token "
                f"is not sent. If {site_of(following) or 'that'} is your Canvas, use that address."
            )
        return reply

    def _answered(self, method: str, url: str, sent: dict[str, Any]) -> requests.Response:
        throttled, down = iter(WHEN_THROTTLED), iter(WHEN_DOWN)
        while True:
            # A mark or a comment may have been taken before the failure, so it is not sent again.
            waits = iter(()) if method == "PUT" else down
            try:
                reply = super().request(method, url, **sent)
            except requests.exceptions.SSLError:
                raise CourseError(f"The certificate of {site_of(url)} is not trusted.") from None
            except requests.RequestException:
                cause = "it did not answer"
            else:
                status = reply.status_code
                if status == 429 or (status == 403 and "Rate Limit Exceeded" in reply.text):
                    cause, waits = "it is limiting our requests", throttled
                elif status >= 500:
                    cause = f"it answered with error {status}"
                else:
                    break
            if (wait := next(waits, None)) is None:
                raise _down(site_of(url), cause)
            self.say(f"Waiting {wait} s for Canvas, since {cause}.")
            time.sleep(wait)
        return reply

    def _refusal(self, reply: requests.Response, is_api: bool) -> CourseError:
        status = reply.status_code
        if reply.is_redirect:
            there = site_of(reply.headers["Location"]) or "another page"
            return CourseError(
                f"{self.site} sends us on to {there}, where the token is not sent. Open the "
                "assignment in your browser, and give the address that you see there."
            )
        has_lapsed = "WWW-Authenticate" in reply.headers or "access token" in reply.text.lower()
        if is_api and status == 401 and has_lapsed:
            return CourseError(f"Canvas refused the token, which may have expired. {NEW_TOKEN}")
        why = {
            401: "this token may not do that",
            403: "this token may not do that",
            404: "not found",
        }
        return Denied(f"Canvas answered {status}: {why.get(status, reply.reason)}.", status)


def _down(site: str, cause: str) -> CourseError:
    return CourseError(
        f"{site} cannot be used now: {cause}. Nothing is lost. Check the address, and run the "
        "same command again later."
    )
