"""exercises.toml: each exercise's hints, what library code it rebuilds, and if it is dropped."""

import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from .errors import CourseError

EXERCISES_FILE = "exercises.toml"
GUIDE_KEYS: dict[str, type] = {"hints": list, "rebuilds": list, "dropped": bool}


def read_guide(path: Path) -> dict[str, dict[str, Any]]:
    try:
        guide = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        raise CourseError(f"{path}: {error}") from error
    for name, each in guide.items():
        if not isinstance(each, dict):
            raise CourseError(
                f"{path}: {name} must be under a heading with an exercise's name, such as "
                "[standardize]."
            )
        for key, kind in GUIDE_KEYS.items():
            if not isinstance(each.get(key, kind()), kind):
                wanted = "true or false" if kind is bool else "a list"
                raise CourseError(f"{path}: {name}.{key} must be {wanted}.")
        if close := [
            k for k in each if k not in GUIDE_KEYS and get_close_matches(k.lower(), GUIDE_KEYS)
        ]:
            raise CourseError(f"{path}: {name} has {close[0]}. It takes: {', '.join(GUIDE_KEYS)}.")
    return guide
