"""Importing any part of nbgrader first loads its four Jupyter extensions, and with them all of it.

That takes longer than most commands do. Here it waits until somebody asks for an extension.
"""

import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any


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
