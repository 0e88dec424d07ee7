"""`course watch`: students take turns, with one upload each, so that nobody's flood delays others.

Nothing here needs to outlive a kill. What was taken, graded and told is in the ledger.
"""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..engine.launch import launching
from ..lms.canvas_api.early_comments import comment_on_news, pull_if_new
from ..model.errors import CourseError
from ..model.files import list_tree
from ..model.result import Result
from ..model.template import CONFIG_FILE
from ..sandbox.launcher import cores
from ..sandbox.watchdog import GraderFault
from ..term.attempt_folders import is_folder_name
from ..term.course import Course
from ..term.exchange import Exchange, ExchangeUpload
from ..term.policy import POLICY_FILE
from ..term.term import Term
from .watched_assignment import Ungraded, WatchedAssignment

if TYPE_CHECKING:
    from nbgrader.api import Gradebook

# In seconds.
PAUSE, SLOW_COPY, SHORTEST_ROUND, AFTER_A_FAULT = 0.1, 600, 2, 600
SHARE_FOR_ROUNDS = 0.03  # of the time, which goes on looking for what others have changed
Turn = tuple[str, str]  # an assignment, and a student


def watch(
    course: Course,
    names: Collection[str],
    jobs: int | None,
    canvas_every: float,
    say: Callable[[str], None],
) -> None:
    course.policy()  # A slip in it is named at once.
    with course.try_lock(".watch") as is_only, course.gradebook() as gradebook:
        if not is_only:
            raise CourseError("`course watch` is already running for this course.")
        # With one, a single slow notebook would hold up everybody.
        watching = Watch(course, gradebook, names, jobs or max(2, cores()), say)
        watching.require_a_source()
        threading.Thread(target=watching.poll_canvas, args=[canvas_every], daemon=True).start()
        while True:
            with launching() as launcher:
                watching.run(launcher.is_running)
            say("The grading process has ended, and is being started again.")
            time.sleep(SHORTEST_ROUND)


class Watch:
    def __init__(
        self,
        course: Course,
        gradebook: "Gradebook",
        names: Collection[str],
        jobs: int,
        say: Callable[[str], None],
    ) -> None:
        self.course, self.gradebook, self.names = course, gradebook, names
        self.jobs, self.say, self.exchange = jobs, say, Exchange(course)
        self.watched: dict[str, WatchedAssignment] = {}
        self.stamps: dict[str, object] = {}  # of the files from which each was made
        self.seen: set[str] = set()
        self.copying: dict[ExchangeUpload, float] = {}  # since when
        self.uploads: dict[Turn, deque[ExchangeUpload]] = {}  # in the order of the turns
        self.others: dict[Turn, None] = {}  # which come after those
        self.running: dict[Turn, tuple[WatchedAssignment, Ungraded, Future[Result]]] = {}
        self.failed: dict[tuple[Turn, str], float] = {}  # when to try those files again
        self.problems: dict[object, str] = {}  # each is said once, for as long as it lasts
        self.round: list[str] = []
        self.next_look, self.canvas_news = 0.0, threading.Event()

    def _served(self, term: Term) -> list[str]:
        names = self.names or term.names
        return [n for n in names if self.exchange.is_released(n) or term.rules.pulled(n)]

    def require_a_source(self) -> None:
        term = Term(self.course, self.gradebook)
        if not self._served(term):
            self.say(
                "Nothing is handed out yet. Run `nbgrader release_assignment NAME`, or "
                "`course pull NAME ADDRESS` for Canvas. This command will notice."
            )

    @contextmanager
    def _surviving(self, about: object, lead: str) -> Iterator[None]:
        try:
            yield
            self.problems.pop(about, None)
        except (GraderFault, Exception) as error:
            said = f"{lead}: {str(error).strip() or repr(error)}"
            if self.problems.get(about) != said:
                self.say(said)
            self.problems[about] = said

    @contextmanager
    def _working_on(self, name: str, about: object, lead: str) -> Iterator[bool]:
        """Says whether the assignment is free. If not, another command has it."""
        with self._surviving(about, lead), self.course.try_lock(name) as is_free:
            try:
                yield is_free
            finally:
                self.gradebook.db.rollback()  # so that no other command waits for us

    def run(self, goes_on: Callable[[], bool]) -> None:
        self.watched, self.running, self.failed = {}, {}, {}
        pool = ThreadPoolExecutor(self.jobs)  # Each thread only waits for a judge's process.
        try:
            self._look_around()
            while self.round:
                self._look_around()
            self.say(f"Watching {', '.join(self.watched) or 'the course'}. Ctrl+C stops this.")
            self.canvas_news.set()
            while goes_on():
                with self._surviving("exchange", "The exchange cannot be read"):
                    self._notice_uploads()
                self._start_turns(pool)
                self._end_turns()
                self._start_turns(pool)
                if time.monotonic() > self.next_look:
                    self._look_around()
                if judging := self._judging():
                    wait(judging, PAUSE, FIRST_COMPLETED)
                else:
                    time.sleep(PAUSE)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _judging(self) -> list[Future[Result]]:
        return [judged for _, _, judged in self.running.values() if not judged.done()]

    def _notice_uploads(self) -> None:
        present = set(self.exchange.names())
        for name in sorted(present - self.seen):
            upload = self.exchange.upload(name)
            if not upload or not is_folder_name(upload.student):
                self.say(f"{name} in the exchange is not named as a student's upload is.")
            elif not self.names or upload.assignment in self.names:
                self.copying[upload] = time.monotonic()
        self.seen = present
        for upload in sorted(self.copying, key=lambda each: each.time):
            watched, name = self.watched.get(upload.assignment), upload.path.name
            if name not in present or (watched and name in watched.taken_before):
                del self.copying[upload]
            elif watched and upload.is_whole():
                del self.copying[upload]
                self.uploads.setdefault((upload.assignment, upload.student), deque()).append(upload)
            elif time.monotonic() - self.copying[upload] > SLOW_COPY:
                self.copying[upload] = float("inf")
                self.say(
                    f"{upload.assignment} {upload.student}: An upload waits, since it is not whole "
                    "or its assignment is not being watched."
                )

    def _start_turns(self, pool: ThreadPoolExecutor) -> None:
        """One more than there are judges, so that none of them waits while a result is stored."""
        until = time.monotonic() + 1  # New uploads must be noticed, however many turns are left.
        for turn in [*self.uploads, *self.others]:
            if len(self._judging()) > self.jobs or time.monotonic() > until:
                return
            name, student = turn
            if name not in self.watched or any(student == each for _, each in self.running):
                continue
            with self._working_on(name, turn, " ".join(turn)) as is_free:
                if is_free:
                    self._start(turn, self.watched[name], pool)

    def _start(self, turn: Turn, watched: WatchedAssignment, pool: ThreadPoolExecutor) -> None:
        student, said = turn[1], []
        self.others.pop(turn, None)
        if waiting := self.uploads.pop(turn, None):
            upload = waiting.popleft()
            self.uploads |= {turn: waiting} if waiting else {}  # at the back of the line
            self.seen.discard(upload.path.name)  # If taking it fails, it is noticed again.
            said.append(watched.take(upload))
            self.seen.add(upload.path.name)
        for work in watched.ungraded(student):
            if time.monotonic() > self.failed.get((turn, work.folder.files), 0):
                self.running[turn] = watched, work, pool.submit(work.judge)
                break
        else:
            said += [] if turn in self.uploads else watched.release(student)
        self._log(turn, said)

    def _end_turns(self) -> None:
        for turn, (watched, work, judged) in list(self.running.items()):
            if not judged.done():
                continue
            lead = f"{' '.join(turn)}: No feedback yet, and the fault is not the student's"
            with self._working_on(turn[0], turn, lead) as is_free:
                if is_free:
                    del self.running[turn]
                    self.others[turn] = None  # Their mark may need more, and their other pages.
                    self.failed[turn, work.folder.files] = time.monotonic() + AFTER_A_FAULT
                    said = [watched.store(work, judged.result())]
                    del self.failed[turn, work.folder.files]
                    self._log(turn, said + watched.release(turn[1], only=work.folder))
                    self.canvas_news.set()

    def _log(self, turn: Turn, said: list[str]) -> None:
        if any(said):
            self.say(f"{' '.join(turn)}: {' '.join(filter(None, said))}")

    def _look_around(self) -> None:
        """At one assignment: whether its settings and tests are the same, and its marks."""
        began = time.monotonic()
        if not self.round:
            with self._surviving("course", "Nothing new is taken until this is put right"):
                self.round = self._served(Term(self.course, self.gradebook))
            self.watched = {n: each for n, each in self.watched.items() if n in self.round}
        if self.round:
            name = self.round.pop(0)
            with self._working_on(name, name, f"{name} waits") as is_free:
                if is_free:
                    self._look_at(name)
        self.others |= {turn: None for (turn, _), at in self.failed.items() if began > at}
        self.failed = {key: at for key, at in self.failed.items() if began <= at}
        rest = min(10, (time.monotonic() - began) / SHARE_FOR_ROUNDS)
        self.next_look = time.monotonic() + max(rest, 0 if self.round else SHORTEST_ROUND)

    def _look_at(self, name: str) -> None:
        root, source = self.course.root, self.course.folder("source", name)
        files = [root / CONFIG_FILE, root / POLICY_FILE, *(source / n for n in list_tree(source))]
        stamp = [(path, os.stat(path).st_mtime_ns) for path in files if path.exists()]
        if name not in self.watched or stamp != self.stamps[name]:
            self.watched.pop(name, None)
            self.stamps[name] = stamp
            self.watched[name] = WatchedAssignment(Term(Course.find(root), self.gradebook), name)
        if changed := self.watched[name].changed():
            self.others |= dict.fromkeys((name, student) for student in changed)
            self.canvas_news.set()

    def poll_canvas(self, every: float) -> None:
        """In a thread of its own, so that a slow Canvas holds up no grading."""
        next_poll = 0.0
        self.canvas_news.wait()
        while True:
            is_due = time.monotonic() > next_poll
            next_poll = time.monotonic() + every if is_due else next_poll
            for name, watched in list(self.watched.items()):
                if watched.grader.term.rules.pulled(name):
                    with self._surviving((name,), f"{name} in Canvas"):
                        self._visit_canvas(name, is_due)
            time.sleep(SHORTEST_ROUND)
            self.canvas_news.wait(next_poll - time.monotonic())
            self.canvas_news.clear()

    def _visit_canvas(self, name: str, is_due: bool) -> None:
        with self.course.gradebook() as gradebook:
            if is_due:
                pull_if_new(Term(self.course, gradebook), name, self.say)
            comment_on_news(Term(self.course, gradebook), name, self.say)
