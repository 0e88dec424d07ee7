"""nbgrader's exchange, as `nbgrader submit` writes it and `nbgrader fetch_feedback` reads it.

Students own what is in it, and can change it while we read. So no link is ever followed.
"""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from nbgrader.utils import notebook_hash

from ..engine.submission import Unreadable, is_litter, require_within
from ..model.files import replacing
from ..model.limits import Limits
from ..model.settings import configured
from .course import Course
from .facts import Irregular, of_kind
from .ledger import append, facts_of_work
from .rules.doubts import CLOCKS_DIFFER
from .timestamps import SECRET_FILE, TIMESTAMP_FILE, parse_timestamp

if TYPE_CHECKING:
    from nbgrader.api import Gradebook

OURS = b"<!-- Written by course watch, which may replace it. -->\n"
HUB_PREFIX = "jupyter-"  # The Littlest JupyterHub puts it before the name of each account.


@dataclass(frozen=True)
class ExchangeUpload:
    path: Path
    student: str
    assignment: str
    time: datetime

    def is_whole(self) -> bool:
        """After the work, nbgrader writes the time and the secret, and then opens the folder."""
        with suppress(OSError, Unreadable):
            mode = self.path.lstat().st_mode
            if stat.S_ISDIR(mode) and parse_timestamp(self._small(TIMESTAMP_FILE)) == self.time:
                return stat.S_IMODE(mode) == 0o777 or bool(self.secret)
        return False

    @property
    def secret(self) -> bytes:
        return self._small(SECRET_FILE)

    def _small(self, name: str) -> bytes:
        with suppress(OSError):
            folder = os.open(self.path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                return _read(name, folder, 1000) or b""
            finally:
                os.close(folder)
        return b""

    def files(self, limits: Limits) -> dict[str, bytes]:
        """With the time of its name, which is the one that nbgrader goes by."""
        found, count, size = dict[str, bytes](), 0, 0
        for parent, folders, names, folder in os.fwalk(self.path, onerror=_cannot_read):
            folders[:] = [name for name in folders if not is_litter(name)]
            wanted = [name for name in names if not is_litter(name)]
            require_within(limits, count := count + len(folders) + len(wanted), size)
            for name in wanted:
                try:
                    about = os.stat(name, dir_fd=folder, follow_symlinks=False)
                    require_within(limits, count, size := size + about.st_size)
                    is_file = stat.S_ISREG(about.st_mode)
                    if is_file and (content := _read(name, folder, about.st_size)) is not None:
                        found[Path(parent, name).relative_to(self.path).as_posix()] = content
                except OSError as error:
                    _cannot_read(error)
        return found | {TIMESTAMP_FILE: self.path.name.split("+")[-2].encode()}


def _read(name: str, folder: int, most: int) -> bytes | None:
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
    with open(os.open(name, flags, dir_fd=folder), "rb") as file:
        return file.read(most) if stat.S_ISREG(os.fstat(file.fileno()).st_mode) else None


def _cannot_read(error: OSError) -> None:
    raise Unreadable(f"{Path(error.filename).name} cannot be opened: {error.strerror}.") from error


class Exchange:
    def __init__(self, course: Course) -> None:
        self.course = course
        self.folder = course.exchange / str(course.directories.course_id)

    def names(self) -> list[str]:
        """Of all that is in the folder for uploads."""
        inbound = self.folder / "inbound"
        return os.listdir(inbound) if inbound.is_dir() else []

    def upload(self, name: str) -> ExchangeUpload | None:
        """None unless it is named `student+assignment+time+random`."""
        with suppress(ValueError, Unreadable):
            student, assignment, text, _ = name.rsplit("+", 3)
            if time := parse_timestamp(text.encode()):
                return ExchangeUpload(self.folder / "inbound" / name, student, assignment, time)
        return None

    def uploads(self, assignment: str = "") -> Iterator[ExchangeUpload]:
        names = (name for name in sorted(self.names()) if not assignment or assignment in name)
        found = filter(None, map(self.upload, names))
        return (each for each in found if assignment in ("", each.assignment))

    def is_released(self, assignment: str) -> bool:
        return (self.folder / "outbound" / assignment).is_dir()

    def vouches_for(self, upload: ExchangeUpload, gradebook: "Gradebook") -> bool:
        """Whether it is the named student's. Anything irregular goes into the ledger, once."""
        if odd := self._irregular(upload):
            facts = facts_of_work(gradebook, upload.assignment, upload.student)
            if odd.time not in {each.time for each in of_kind(Irregular, facts)}:
                append(gradebook, [odd])
                gradebook.db.commit()
        return not (odd and odd.account)

    def _irregular(self, upload: ExchangeUpload) -> Irregular | None:
        """A student can give an upload any name. Its owner and its date come from the system."""
        import pwd  # which Windows lacks, as it does the exchange

        about = upload.path.lstat()
        checks = configured(self.course.config, "ExchangeCollect", "check_owner", True)
        if not checks or about.st_uid == os.geteuid():
            return None
        account = f"number {about.st_uid}"
        with suppress(KeyError):
            account = pwd.getpwuid(about.st_uid).pw_name
        odd = Irregular(assignment=upload.assignment, student=upload.student, time=str(upload.time))
        if upload.student not in (account, account.removeprefix(HUB_PREFIX)):
            return replace(odd, account=account)
        changes = [
            os.stat(name, dir_fd=folder, follow_symlinks=False).st_ctime
            for _, _, names, folder in os.fwalk(upload.path)
            for name in [".", *names]
        ]
        changed = datetime.fromtimestamp(max(changes, default=about.st_ctime), UTC)
        if abs((written := changed.replace(tzinfo=None)) - upload.time) > CLOCKS_DIFFER:
            return replace(odd, written=str(written))
        return None

    def page(self, secret: bytes, notebook: str) -> Path:
        name = notebook_hash(secret=secret.decode(errors="replace"), notebook_id=notebook)
        return self.folder / "feedback" / f"{name}.html"

    def release(self, secret: bytes, pages: Iterable[tuple[str, str]]) -> bool:
        """Returns whether any was new. A page that the instructor has released stays."""
        folder, is_new = self.folder / "feedback", False
        if not folder.is_dir():  # Nobody can list it, so only a page's own student can find that.
            folder.mkdir(0o700)
            folder.chmod(0o2771 if self.course.directories.groupshared else 0o711)
        for notebook, page in pages:
            path, content = self.page(secret, notebook), page.encode() + OURS
            if not path.exists() or ((old := path.read_bytes()).endswith(OURS) and old != content):
                with replacing(path, sweep=False) as partial:
                    partial.write_bytes(content)
                    partial.chmod(0o644)
                is_new = True
        return is_new
