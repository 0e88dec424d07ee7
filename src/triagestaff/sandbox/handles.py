"""What stands in a test for a function, an object or an error in the student's process."""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from labcheck.checks.borrowed_code import Borrowed
from labcheck.failures.error_context import ErrorContext

# (handle, operation, arguments, keywords) -> plain data, or another handle
Operate = Callable[["Handle", str, tuple[Any, ...], dict[str, Any]], Any]
# Other such names are how NumPy, pandas and IPython ask an object for memory or for code.
SPECIAL_NAMES = ("__name__", "__doc__", "__dict__")


class Handle:
    """Calls, attributes, indexing, length and iteration cross to the object.

    Comparison, arithmetic and truth never do, or an object that equals everything would pass.
    """

    _operate: Operate
    _reference: str | int  # a name in the notebook, or an object's number
    _answer: str  # the name in the notebook that it came from
    _kind: type

    def __init__(self, operate: Operate, reference: str | int, answer: str, kind: type) -> None:
        vars(self).update(_operate=operate, _reference=reference, _answer=answer, _kind=kind)
        if isinstance(reference, str):
            vars(self)["__name__"] = reference

    def _do(self, operation: str, /, *arguments: Any, **keywords: Any) -> Any:
        return self._operate(self, operation, arguments, keywords)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return self._kind  # for isinstance(ax, Axes)

    def __instancecheck__(self, other: Any) -> bool:
        """For isinstance(model, TheirClass)."""
        return any(kind.__name__ == self._reference for kind in other.__class__.__mro__)

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_repr_", "_ipython_")) and name not in SPECIAL_NAMES:
            raise AttributeError(name)
        return self._do("getattr", name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._do("setattr", name, value)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self._do("call", *arguments, **keywords)

    def __getitem__(self, key: Any) -> Any:
        return self._do("getitem", key)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._do("setitem", key, value)

    def __len__(self) -> int:
        return int(self._do("len"))

    def __iter__(self) -> Iterator[Any]:
        iterator: Iterator[Any] = self._do("iter")
        return iterator

    def __next__(self) -> Any:
        return self._do("next")

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return str(self._do("repr"))

    def __str__(self) -> str:
        return str(self._do("str"))


def likeness(ancestry: Any) -> type:
    """A class with the name of one in the student's process, and the same library bases.

    The ancestry may be forged. It only ever picks among classes that are loaded already.
    """
    return _likeness(tuple((str(module), str(name)[:60]) for module, name in ancestry[:20]))


@cache
def _likeness(ancestry: tuple[tuple[str, str], ...]) -> type:
    if not ancestry:
        return object
    (module, name), rest = ancestry[0], ancestry[1:]
    if known := _known(module, name):
        return known
    bases = [_likeness(rest)]
    bases += [k for each in rest if (k := _known(*each)) and not issubclass(bases[0], k)]
    try:
        return type(name, tuple(bases), {})
    except Exception:  # A library's class may have rules of its own for subclasses.
        return type(name, (), {})


def _known(module: str, name: str) -> type | None:
    found = getattr(sys.modules.get(module), "__dict__", {}).get(name)
    library = module.partition(".")[0]
    if not isinstance(found, type) or library in ("__main__", "triagestaff"):
        return None
    if issubclass(found, Exception):
        return found if library != "labcheck" or found is Borrowed else None
    # A handle must never pass for data, nor an error for one that ends the judge.
    data = library in ("numpy", "pandas", "labcheck", *sys.stdlib_module_names)
    return None if data or issubclass(found, BaseException) else found


def error_like(ancestry: Any, message: str, module: str, *context: Any) -> Exception:
    """A local copy of the student's exception, which holds only text."""
    kind = likeness(ancestry)
    text = {
        "__str__": lambda _: message[:2000],
        "notebook_context": ErrorContext.from_plain(*context),
        "missing_module": module[:60] if module.isidentifier() else "",
    }
    try:
        if not issubclass(kind, Exception):
            raise TypeError  # sys.exit() in an answer is one more wrong answer
        copy: type[Exception] = type(kind.__name__, (kind,), text)
        error = copy.__new__(copy)  # Its constructor may want more than a message.
    except TypeError:
        error = type(kind.__name__, (Exception,), text)()
    error.args = (message[:2000],) if message else ()
    return error
