"""Notice when an answer calls the very library code that it is meant to rebuild.

A name such as "log_loss" is scikit-learn's. Any other library's is dotted: "statistics.median".
While an answer runs, each such function has its code swapped for an alarm. Unlike a profiler,
that slows nothing down, so it can stay on for the whole call, and it holds for every alias.
"""

import contextlib
import inspect
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, FunctionType, ModuleType
from typing import Any

from .student_code import names_in

# Compiled classes have no code to swap, so these are known by their names.
COMPILED = {"BallTree", "DistanceMetric", "KDTree"}


class Borrowed(Exception):
    """The answer called the library code that is named in the message."""


def call_by_hand(
    function: Callable[..., Any],
    rebuilds: Collection[str],
    arguments: Sequence[Any],
    keywords: Mapping[str, Any] | None = None,
) -> Any:
    """Call `function`, and raise `Borrowed` if it uses one of the names in `rebuilds`."""
    if not rebuilds:
        return function(*arguments, **(keywords or {}))
    if compiled := COMPILED.intersection(rebuilds):
        for name in _compiled_in(function, compiled, set()):
            raise Borrowed(name)
    with _Alarms(tuple(rebuilds)):
        return function(*arguments, **(keywords or {}))


class _Alarms:
    def __init__(self, rebuilds: tuple[str, ...]) -> None:
        self.rebuilds = rebuilds
        self.originals: dict[FunctionType, CodeType] = {}
        self.used: list[str] = []

    def __enter__(self) -> None:
        self._set()
        sys.meta_path.insert(0, self)

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(ValueError):
            sys.meta_path.remove(self)
        for function, code in self.originals.items():
            function.__code__ = code
        if self.used:  # even if the answer caught the alarm
            raise Borrowed(self.used[0]) from None

    def _set(self) -> None:
        for function, name in _banned(self.rebuilds, len(sys.modules)).items():
            if function not in self.originals:
                self.originals[function] = function.__code__
                function.__code__ = _alarm(function.__code__, self._ringer(name))

    def _ringer(self, name: str) -> Callable[[], None]:
        def ring() -> None:
            self.used.append(name)
            raise Borrowed(name)

        return ring

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """An answer may import the library only once it is called."""
        if name.partition(".")[0] not in map(_library, self.rebuilds):
            return None
        spec = PathFinder.find_spec(name, path)
        if not spec or type(spec.loader) is not SourceFileLoader:
            return None
        alarms = self

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                super().exec_module(module)
                _banned.cache_clear()
                alarms._set()

        spec.loader = Loader(name, spec.loader.path)
        return spec


def _library(name: str) -> str:
    return name.partition(".")[0] if "." in name else "sklearn"


@lru_cache(maxsize=32)
def _banned(rebuilds: tuple[str, ...], _modules_loaded: int) -> dict[FunctionType, str]:
    scikit_learn = [vars(m) for n, m in list(sys.modules.items()) if n.startswith("sklearn.") and m]
    found = {}
    for name in rebuilds:
        module, _, own = name.rpartition(".")
        spaces = [getattr(sys.modules.get(module), "__dict__", {})] if module else scikit_learn
        for item in [space[own] for space in spaces if own in space]:
            if not module and not str(getattr(item, "__module__", "")).startswith("sklearn"):
                continue
            for member in vars(item).values() if isinstance(item, type) else [item]:
                function = inspect.unwrap(member) if callable(member) else None
                # A class may hold a function that other classes share.
                if isinstance(function, FunctionType) and (
                    member is item or function.__qualname__.startswith(f"{own}.")
                ):
                    found[function] = name
    return found


def _alarm(code: CodeType, ring: Callable[[], None]) -> CodeType:
    template = _alarm_template(len(code.co_freevars), bool(code.co_flags & inspect.CO_GENERATOR))
    return template.replace(co_consts=tuple(ring if c == "RING" else c for c in template.co_consts))


@lru_cache
def _alarm_template(closure_size: int, generator: bool) -> CodeType:
    """Python swaps code only for code of the same kind, with as many free variables."""
    free = ", ".join(f"v{i}" for i in range(closure_size))
    last = "yield" if generator else "return"
    names: dict[str, Any] = {}
    exec(
        f"def outer({free}):\n"
        f" def alarm(*_, **__): ring = 'RING'; ring(); {last} {free}\n"
        " return alarm",
        names,
    )
    code: CodeType = names["outer"](*range(closure_size)).__code__
    return code


def _compiled_in(item: Any, compiled: set[str], seen: set[int]) -> Iterator[str]:
    """The compiled classes that a function or class of the notebook names, itself or by others."""
    item = getattr(item, "__func__", item) if inspect.ismethod(item) else item
    kind = item if isinstance(item, type) else type(item)
    if id(item) in seen:
        return
    seen.add(id(item))
    for base in kind.__mro__:
        if base.__module__.startswith("sklearn."):
            yield from compiled.intersection([base.__name__.rstrip("0123456789")])
        elif base.__module__ == "__main__":
            for member in vars(base).values():
                yield from _compiled_in(member, compiled, seen)
    if isinstance(item, FunctionType) and item.__module__ == "__main__":
        names = list(names_in(item.__code__))
        modules = [
            vars(m)["__name__"] for m in map(item.__globals__.get, names) if inspect.ismodule(m)
        ]
        from_sklearn = any(name.startswith("sklearn") for name in names + modules)  # not SciPy's
        for name in names:
            if name in item.__globals__:
                yield from _compiled_in(item.__globals__[name], compiled, seen)
            elif name in compiled and from_sklearn:
                yield name
