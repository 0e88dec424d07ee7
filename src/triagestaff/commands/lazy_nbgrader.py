"""Importing any part of nbgrader first loads its four Jupyter extensions, and with them all of it.

That takes longer than most commands do. Here it waits until somebody asks for an extension. So does
setuptools, which nbgrader needs only to unpack archives.
"""

import sys
from functools import partial
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any

ARCHIVES = "setuptools.archive_util"


def defer_nbgraders_extensions() -> None:
    if "nbgrader" in sys.modules or not (spec := find_spec("nbgrader")) or not spec.loader:
        return
    package = sys.modules["nbgrader"] = module_from_spec(spec)
    loader = spec.loader

    def missing(name: str) -> Any:
        if name.startswith("__") or find_spec(f"nbgrader.{name}"):
            raise AttributeError(name)  # Python then imports that part alone.
        del package.__getattr__
        loader.exec_module(package)
        return getattr(package, name)

    version = import_module("nbgrader._version").__version__
    vars(package).update(__getattr__=missing, __version__=version)
    sys.modules.setdefault(ARCHIVES, _archives_on_first_use())


def _archives_on_first_use() -> ModuleType:
    def call(name: str, *arguments: Any, **options: Any) -> Any:
        if sys.modules.get(ARCHIVES) is module:
            del sys.modules[ARCHIVES]
        return getattr(import_module(ARCHIVES), name)(*arguments, **options)

    module = ModuleType(ARCHIVES)
    for name in ("unpack_archive", "unpack_tarfile", "unpack_zipfile"):
        setattr(module, name, partial(call, name))
    return module
