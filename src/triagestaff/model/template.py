"""What `course new` copies, and a record of it, against which an upgrade finds edits."""

import hashlib
import json
import lzma
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from .errors import CourseError
from .files import read_tree, write_whole

CONFIG_FILE = "nbgrader_config.py"
RECORD_FILE = ".made-from.json.xz"
EARLIER_COURSES = "upgrades/earlier-courses.json.xz"
MERGED = (".ipynb", ".py", ".toml", ".md")


def template_folder() -> Path:
    """The course that this package was made from: a wheel's copy of it, or the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "template" if (package / "template").is_dir() else package.parents[1]


def template_files(folder: Path) -> dict[str, bytes]:
    found = {CONFIG_FILE: (folder / CONFIG_FILE).read_bytes()}
    for part in ("source", "docs"):
        found |= {f"{part}/{name}": content for name, content in read_tree(folder / part).items()}
    return found


def lessons_named(template: Path, typed: Iterable[str]) -> list[str]:
    """Each by its name or its number: 02-knn, 02 or 2."""
    names = sorted(folder.name for folder in (template / "source").glob("[!.]*/"))
    spellings = {s.lstrip("0"): name for name in names for s in (name, name.partition("-")[0])}
    found = set()
    for word in ",".join(Path(each).name for each in typed).replace(",", " ").split():
        if not (name := spellings.get(word.casefold().lstrip("0"))):
            raise CourseError(f"There is no lesson {word!r}. The lessons are: {', '.join(names)}.")
        found.add(name)
    return sorted(found)


def content_digest(content: bytes) -> str:
    """Git on Windows changes the ends of lines, which is no edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:20]


@dataclass
class TemplateRecord:
    digests: dict[str, str]  # by path
    texts: dict[str, str]  # by digest, of the files that can be merged

    @classmethod
    def of(cls, files: Mapping[str, bytes]) -> Self:
        digests = {path: content_digest(content) for path, content in files.items()}
        merged = (path for path in files if path.endswith(MERGED) and not path.startswith("docs/"))
        return cls(digests, {digests[path]: files[path].decode() for path in merged})

    def text(self, path: str) -> str | None:
        return self.texts.get(self.digests.get(path, ""))

    def update(self, paths: Collection[str], newer: Self) -> None:
        self.digests = {path: each for path, each in self.digests.items() if path not in paths}
        self.digests |= {path: each for path, each in newer.digests.items() if path in paths}
        self.texts |= newer.texts

    def write(self, root: Path) -> None:
        texts = {each: self.texts[each] for each in self.digests.values() if each in self.texts}
        stored = {"format": 1, "digests": self.digests, "texts": texts}
        write_whole(root / RECORD_FILE, lzma.compress(json.dumps(stored).encode(), preset=1))

    @classmethod
    def read(cls, root: Path, template: Path, files: Mapping[str, bytes]) -> Self:
        """For a course from before these records, the earlier version that is most like it."""
        if (root / RECORD_FILE).exists():
            stored = _load(root / RECORD_FILE)
            return cls(stored["digests"], stored["texts"])
        earlier, now = _load(template / EARLIER_COURSES), cls.of(template_files(template))
        own, texts = (
            {path: content_digest(c) for path, c in files.items()},
            earlier["texts"] | now.texts,
        )

        @cache
        def likeness(path: str, digest: str) -> float:
            if own.get(path) == digest or path not in own or digest not in texts:
                return own.get(path) == digest
            theirs, ours = (set(t.splitlines()) for t in (files[path], texts[digest].encode()))
            return len(theirs & ours) / len(theirs | ours)

        versions = [*earlier["versions"], now.digests]
        return cls(max(versions, key=lambda v: sum(likeness(*each) for each in v.items())), texts)


def _load(path: Path) -> Any:
    try:
        return json.loads(lzma.decompress(path.read_bytes()))
    except (lzma.LZMAError, ValueError) as error:
        raise CourseError(f"{path} is damaged. Put it back from a backup.") from error
