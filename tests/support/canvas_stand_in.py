"""A Canvas on loopback, after its API's documentation and source. Its students are simulated.

Files live on a second port, as they do on another host, which notes any token that reaches it.
"""

import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

TOKEN, DUE, PER_PAGE = "7~simulated-token", "2021-02-01T22:00:00Z", 2
ASSIGNMENT = "/api/v1/courses/12/assignments/71"


@dataclass
class Student:
    id: int
    name: str
    due: str | None = DUE
    group: str = ""
    attempts: list = field(default_factory=list)
    excused: bool = False
    late_policy_status: str | None = None
    score: float | None = None
    graded_attempt: int = 0
    posted: bool = False
    comments: list = field(default_factory=list)


class Canvas:
    def __init__(self, *students):
        self.students = {each.id: each for each in students}
        self.about = {"id": 71, "course_id": 12, "name": "HW 1: Odds", "points_possible": 52.0}
        self.late_policy, self.files, self.requests, self.leaks = None, {}, [], []
        # Given the method and path, it may return a reply to send in place of the right one.
        self.before = self.after = lambda method, path: None

    @property
    def address(self):
        return f"{self.site}/courses/12/assignments/71"

    def hand_in(self, user, at, files=None, **more):
        """A file's content, or the id of one that was uploaded before."""
        attachments = []
        for name, content in (files or {}).items():
            if not isinstance(number := content, int):
                self.files[number := 9000 + len(self.files)] = content.encode()
            attachments.append(
                {"id": number, "display_name": name, "size": len(self.files[number])}
            )
        group = self.students[user].group
        for each in self.students.values():
            if each.id == user or (group and each.group == group):
                each.attempts.append({"submitted_at": at, "attachments": attachments, **more})
                each.late_policy_status = None
        return [each["id"] for each in attachments]

    def count(self, method, part=""):
        return sum(m == method and part in path for m, path in self.requests)

    def _version(self, student, number):
        version = dict(student.attempts[number - 1]) if number else {"submitted_at": None}
        if files := version.pop("attachments", None):
            version["attachments"] = [
                file | {"url": f"{self.site}/files/{file['id']}/download"} for file in files
            ]
        at, due = (t and datetime.fromisoformat(t) for t in (version["submitted_at"], student.due))
        seconds = max(0, (at - due).total_seconds()) if at and due else 0
        status, in_group = student.late_policy_status, student.group and number
        return version | {
            "user_id": student.id,
            "assignment_id": 71,
            "attempt": number or None,
            "cached_due_date": student.due,
            "late": not student.excused and (status == "late" if status else seconds > 0),
            "seconds_late": seconds,
            "late_policy_status": status,
            "excused": student.excused,
            "entered_score": student.score,
            "grade_matches_current_submission": student.score is None
            or student.graded_attempt == number,
            "posted_at": DUE if student.posted else None,
            "group": {"id": len(student.group), "name": student.group}
            if in_group
            else {"id": None, "name": None},
        }

    def _submission(self, student, include=()):
        number = len(student.attempts)
        more = {
            "submission_history": [self._version(student, n) for n in range(1, number + 1) or [0]],
            "submission_comments": student.comments,
            "user": {"sortable_name": student.name, "login_id": f"u{student.id}"},
        }
        return self._version(student, number) | {key: more[key] for key in more.keys() & {*include}}

    def _page(self, query):
        page, everyone = int(query.get("page", [1])[0]), list(self.students.values())
        following = urlencode(query | {"page": [page + 1]}, doseq=True)
        link = f'<{self.site}{ASSIGNMENT}/submissions?{following}>; rel="next"'
        listed = everyone[(page - 1) * PER_PAGE : page * PER_PAGE]
        headers = {"Link": link} if page * PER_PAGE < len(everyone) else {}
        return 200, [self._submission(each, query["include[]"]) for each in listed], headers

    def _put(self, student, form):
        together = student.group and not self.about.get("grade_group_students_individually")
        others = [s for s in self.students.values() if together and s.group == student.group]
        if "submission[excuse]" in form:
            student.excused, student.score = True, None
        for grade in form.get("submission[posted_grade]", []):
            for each in (student, *(each for each in others if not each.excused)):
                each.score, each.excused = float(grade), False
                each.graded_attempt = len(each.attempts)
        for text in form.get("comment[text_comment]", []):
            student.comments.append(
                {
                    "comment": re.sub(r"<[A-Za-z/][^>]*>", "", text),
                    "attempt": int(form.get("comment[attempt]", [1])[0]),
                    "files": [int(each) for each in form.get("comment[file_ids][]", [])],
                }
            )
        student.posted = student.posted or not self.about.get("post_manually")
        return 200, self._submission(student)

    def answer(self, method, url, headers, body):
        path, query = urlsplit(url).path, parse_qs(urlsplit(url).query)
        if headers["Authorization"] != f"Bearer {TOKEN}":
            errors = {"errors": [{"message": "Expired access token."}]}
            return 401, errors, {"WWW-Authenticate": 'Bearer realm="canvas-lms"'}
        if path == ASSIGNMENT:
            return 200, self.about
        if path == "/api/v1/courses/12/late_policy" and self.late_policy:
            return 200, {"late_policy": self.late_policy}
        if path == f"{ASSIGNMENT}/submissions":
            return self._page(query)
        if found := re.fullmatch(r"/files/(\d+)/download", path):
            return 302, b"", {"Location": f"{self.store}/{found[1]}"}
        if found := re.fullmatch(r"/api/v1/files/(\d+)/create_success", path):
            return 200, {"id": int(found[1])}
        if path.endswith("/comments/files"):
            return 200, {"upload_url": self.store, "upload_params": {"key": "k"}}
        if method == "PUT" and (found := re.fullmatch(rf"{ASSIGNMENT}/submissions/(\d+)", path)):
            return self._put(self.students[int(found[1])], parse_qs(body.decode()))
        return 404, {"errors": [{"message": "The specified resource does not exist."}]}

    def answer_as_store(self, method, url, headers, body):
        self.leaks += filter(None, [headers["Authorization"]])
        if method == "GET":
            return 200, self.files[int(url[1:])]
        self.files[number := 9000 + len(self.files)] = body
        return 303, b"", {"Location": f"{self.site}/api/v1/files/{number}/create_success"}


@contextmanager
def _serving(canvas, answer):
    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = self.command, self.path
            canvas.requests.append(request)
            reply = canvas.before(*request) or answer(*request, self.headers, body)
            status, content, headers = (*(canvas.after(*request) or reply), {})[:3]
            content = content if isinstance(content, bytes) else json.dumps(content).encode()
            self.send_response(status)
            for name, value in ({"Content-Length": len(content)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_PUT = handle_any

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def running(canvas):
    with _serving(canvas, canvas.answer) as site, _serving(canvas, canvas.answer_as_store) as store:
        canvas.site, canvas.store = site, store
        yield canvas
