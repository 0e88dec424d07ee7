"""Every file inside a file, whatever it is called."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any

from .files import MB

DEEPEST, MOST_MB, MOST_FILES = 5, 4096, 500_000
COMPRESSED: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ\x00": lzma.open,
}
SEALED = (b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07", b"\x28\xb5\x2f\xfd")  # 7-Zip, RAR, Zstandard
BROKEN = (zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error, EOFError, OSError)


class Unopened(Exception):
    """The message says why an archive cannot be looked into."""


def with_contents(name: str, content: bytes) -> Iterator[tuple[str, bytes]]:
    """What it holds, at any depth, and then the file itself."""
    room, files_left = MOST_MB * MB, MOST_FILES

    def unpacked(name: str, content: bytes, depth: int) -> Iterator[tuple[str, bytes]]:
        nonlocal room, files_left
        for inner, file in _members(name, content):
            data = file.read(room + 1)
            room, files_left = room - len(data), files_left - 1
            if depth >= DEEPEST or room < 0 or files_left < 0:
                raise Unopened(
                    f"it is nested more than {DEEPEST} deep, or holds more than {MOST_MB:,} MB or "
                    f"{MOST_FILES:,} files"
                )
            yield from unpacked(inner, data, depth + 1)
        yield name, content

    try:
        yield from unpacked(name, content, 0)
    except (*BROKEN, RuntimeError) as error:
        raise Unopened("it is damaged, or needs a password") from error


def _members(name: str, content: bytes) -> Iterator[tuple[str, IO[bytes]]]:
    file = io.BytesIO(content)
    if content.startswith(SEALED):
        raise Unopened("it is neither a zip nor a tar file")
    if content.startswith(b"PK\x03\x04"):
        archive = zipfile.ZipFile(file)
        yield from ((f"{name}: {each.filename}", archive.open(each)) for each in archive.infolist())
    elif content[257:262] == b"ustar":
        with tarfile.open(fileobj=file) as tar:
            for member in filter(tarfile.TarInfo.isfile, tar):
                yield f"{name}: {member.name}", tar.extractfile(member) or io.BytesIO()
    for start, opened in COMPRESSED.items():
        if content.startswith(start):
            yield name, opened(file)
