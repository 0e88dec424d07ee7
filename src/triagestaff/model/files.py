"""Writes that an interruption cannot leave half done."""

import contextlib
import hashlib
import os
import shutil
import uuid
import zipfile
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import IO

import psutil

MB = 2**20
LITTER = ("__pycache__", ".ipynb_checkpoints", ".git", ".DS_Store", ".virtual_documents")


@contextlib.contextmanager
def replacing(path: Path, sweep: bool = True) -> Iterator[Path]:
    """Give a file to write, which takes the place of `path` once the block has succeeded.

    `sweep` clears away what killed commands left, which takes long in a very large folder.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    for left in path.parent.glob(".*-*.partial") if sweep else ():
        writer = left.name[1:].partition("-")[0]
        if writer.isdecimal() and len(writer) < 10 and not psutil.pid_exists(int(writer)):
            left.unlink(missing_ok=True)
    partial = path.with_name(f".{os.getpid()}-{uuid.uuid4().hex}.partial")
    try:
        yield partial
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: str | bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


def write_zip(
    target: Path | IO[bytes], files: Iterable[tuple[str, bytes]], comment: bytes = b""
) -> None:
    """With no dates in it, so that the same files make the same zip."""
    with zipfile.ZipFile(target, "w") as archive:
        archive.comment = comment
        for name, content in files:
            info = zipfile.ZipInfo(name)
            info.external_attr = 0o100644 << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)


def replace_folder(new: Path, old: Path) -> None:
    """The old folder is left beside `new`'s place, for whoever made that to clear away."""
    old.parent.mkdir(parents=True, exist_ok=True)
    if old.exists():
        shutil.move(old, new.with_name(f".{new.name}.replaced"))
    shutil.move(new, old)


def list_tree(folder: Path, hidden: bool = False) -> list[str]:
    """The files below `folder` by relative path, in order. Caches are left out."""
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return [
        name.as_posix()
        for name in names
        if not any(part in LITTER or (part[0] == "." and not hidden) for part in name.parts)
    ]


def read_tree(folder: Path, hidden: bool = False) -> dict[str, bytes]:
    return {name: (folder / name).read_bytes() for name in list_tree(folder, hidden)}


def package_files(name: str) -> dict[str, bytes]:
    """A package as it is installed. It is not imported."""
    spec = find_spec(name)
    assert spec and spec.origin
    return read_tree(Path(spec.origin).parent)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]
