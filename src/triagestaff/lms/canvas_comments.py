"""`course comment`: feedback as a Canvas comment, with its page attached, through Canvas's API."""

import os
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import requests

from ..model.assignment import Assignment
from ..model.errors import CourseError
from ..pages import counted
from ..pages.feedback import feedbacks_of
from ..pages.feedback_summary import summary_text
from ..term.course import Course
from ..term.facts import Sent
from ..term.ledger import append
from ..term.rules.mark import Mark
from ..term.term import Term
from .system import pages

PAGE = re.compile(r"(/courses/\d+/assignments/\d+)(/.*)?")
SECONDS, LONGEST_COMMENT = 60, 15_000


class Api:
    def __init__(self, address: str) -> None:
        parts = urlsplit(address)
        found = PAGE.fullmatch(parts.path)
        local = parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost")
        if not found or not (parts.scheme == "https" or local):
            raise CourseError(
                "Give the assignment's address in Canvas, as in https://…/courses/12/assignments/71."
            )
        self.site = f"{parts.scheme}://{parts.netloc}/"
        self.base = f"{self.site}api/v1{found[1]}"
        self.token = os.environ.get("CANVAS_TOKEN", "").strip()
        if not re.fullmatch(r"[!-~]+", self.token):
            raise CourseError(
                "Set CANVAS_TOKEN to an access token, from Account → Settings in Canvas."
            )

    def ask(self, method: str, url: str, **sent: Any) -> Any:
        """The token goes to Canvas alone, and not to wherever it stores files."""
        headers = {"Authorization": f"Bearer {self.token}"} if url.startswith(self.site) else {}
        reply = requests.request(
            method, url, headers=headers, timeout=SECONDS, allow_redirects=False, **sent
        )
        reply.raise_for_status()
        if "files" in sent and "Location" in reply.headers:  # Following it completes an upload.
            return self.ask("GET", reply.headers["Location"])
        return reply.json()

    def attach(self, user: str, name: str, content: bytes) -> int:
        about = {"name": name, "size": len(content), "content_type": "text/html"}
        place = self.ask("POST", f"{self.base}/submissions/{user}/comments/files", data=about)
        sent = {"data": place["upload_params"], "files": {"file": (name, content)}}
        return int(self.ask("POST", place["upload_url"], **sent)["id"])


def post_comments(
    course: Course, assignment: Assignment, address: str, send: bool, say: Callable[[str], None]
) -> bool:
    """Each student gets one only when there is something new. Returns whether all went well."""
    api, failed = Api(address), 0
    try:
        title = api.ask("GET", api.base)["name"]
    except (requests.RequestException, KeyError, TypeError) as error:
        raise CourseError(
            f"Canvas did not show that assignment. Check the address and the token. {error}"
        ) from error
    with course.lock(assignment.name), course.gradebook() as gradebook:
        term, place = Term(course, gradebook, assignment), api.base.partition("/v1/")[2]
        marks = (
            m
            for m in term.marks(assignment.name)
            if m.receipt.lms == "canvas" and m.score is not None
        )
        waiting = [m for m in marks if _user(m) and m.has_news_for(place, term.now)]
        say(
            f"{counted(len(waiting), 'student')} with new feedback on {assignment.name}, for "
            f"{title!r} in Canvas."
        )
        if not send:
            say("Nothing was posted. If that is the right assignment, add --send.")
        for mark in waiting if send else []:
            feedbacks = feedbacks_of(term, mark)
            text = "\n\n".join(map(summary_text, feedbacks.values()))[:LONGEST_COMMENT]
            try:
                files = [api.attach(_user(mark), *page) for page in pages("", feedbacks)]
                text += (
                    "\n\nThe attached page has all of it, with your work and any formulas drawn."
                )
                comment = {"comment[text_comment]": text, "comment[file_ids][]": files}
                api.ask("PUT", f"{api.base}/submissions/{_user(mark)}", data=comment)
            except (requests.RequestException, KeyError, TypeError) as error:
                say(f"  {mark.who}: not posted. {str(error).partition(' for url')[0]}")
                failed += 1
            else:
                told = mark.fingerprint(term.now)
                append(
                    gradebook,
                    [
                        Sent(
                            assignment=assignment.name,
                            student=mark.student,
                            place=place,
                            feedback=told,
                        )
                    ],
                )
                gradebook.db.commit()
    if send:
        say(f"Posted {len(waiting) - failed}." + " Run it again for the rest." * bool(failed))
    return not failed


def _user(mark: Mark) -> str:
    own = [] if mark.team else [mark.receipt.key]
    return next((each for each in (*own, *mark.ids) if each.isdecimal()), "")
