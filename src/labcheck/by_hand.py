"""Notice when an answer calls the very scikit-learn code that it is meant to rebuild."""

import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from types import FrameType
from typing import Any

# Watching slows Python down, and a borrowed answer shows itself in its first steps.
STEPS_WATCHED = 20_000
# Calls into compiled classes leave no trace, so these are known by their names.
COMPILED = {"BallTree", "DistanceMetric", "KDTree"}


class Borrowed(Exception):
    """The answer called the scikit-learn code that is named in the message."""


def call_by_hand(
    function: Callable[..., Any],
    rebuilds: Collection[str],
    arguments: Sequence[Any],
    keywords: Mapping[str, Any] | None = None,
) -> Any:
    """Call `function`, and raise `Borrowed` if it uses one of the names in `rebuilds`."""
    used: list[str] = []
    steps = 0
    earlier = sys.getprofile()
    compiled = COMPILED.intersection(rebuilds)

    def watch(frame: FrameType, event: str, _: object) -> None:
        nonlocal steps
        steps += 1
        if event == "call":
            module = str(frame.f_globals.get("__name__"))
            if module.startswith("sklearn."):
                name = frame.f_code.co_qualname.partition(".")[0]
                if name in rebuilds:
                    used.append(name)
            elif compiled and module == "__main__":
                used.extend(
                    name
                    for name in compiled.intersection(frame.f_code.co_names)
                    if getattr(frame.f_globals.get(name), "__module__", "") != "__main__"
                )
        if used or steps > STEPS_WATCHED:
            sys.setprofile(None)

    if rebuilds:
        sys.setprofile(watch)
    try:
        return function(*arguments, **(keywords or {}))
    finally:
        sys.setprofile(earlier)
        if used:
            raise Borrowed(used[0])
