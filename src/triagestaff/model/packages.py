"""Our own libraries, which a release carries."""

from functools import cache

from .code import Code
from .files import package_files

PACKAGES = ("labcheck", "triagelab")


@cache
def imported_by(package: str) -> set[str]:
    texts = (text for name, text in package_files(package).items() if name.endswith(".py"))
    return {module for text in texts for module in Code(text.decode()).modules}
