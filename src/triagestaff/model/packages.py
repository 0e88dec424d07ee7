"""Our own libraries, which a release carries."""

import io
import zipfile
from collections.abc import Iterable
from functools import cache

from .code import Code
from .files import package_files

PACKAGES = ("labcheck", "triagelab")
# A zip that Python imports from. Under this ending nobody unpacks it along with the download.
LIBRARIES_FILE = "course-libraries.pyz"
OUR_FILES = frozenset([*PACKAGES, LIBRARIES_FILE])  # Grading ignores a student's copies of these.


def packed(packages: Iterable[str]) -> bytes:
    """With no dates and no compression, so that every machine makes the same bytes."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for package in packages:
            for name, data in package_files(package).items():
                archive.writestr(zipfile.ZipInfo(f"{package}/{name}"), data)
    return content.getvalue()


def unpacked(content: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@cache
def imported_by(package: str) -> set[str]:
    texts = (text for name, text in package_files(package).items() if name.endswith(".py"))
    return {module for text in texts for module in Code(text.decode()).modules}
