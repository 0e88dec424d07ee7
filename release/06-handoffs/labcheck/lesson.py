"""The open assignment's hints and rules, from the files beside its notebook."""

import json
import sys
import tomllib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .failures import is_blank, not_attempted

EXERCISES_FILE = "exercises.toml"
DIAGNOSES_FILE = "diagnoses.json"


@dataclass
class Lesson:
    # exercise -> its `hints`, and the library names that it `rebuilds`
    exercises: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    # exercise -> a mistake's sentence -> its outcomes on the visible examples
    diagnoses: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    hints_given: Counter[str] = field(default_factory=Counter)

    def rebuilds(self, exercise: str) -> list[str]:
        return self.exercises.get(exercise, {}).get("rebuilds", [])


current = Lesson()


def begin() -> None:
    """Load the hints of the notebook in this folder, and keep blank exercises' errors short."""
    exercises, diagnoses = Path(EXERCISES_FILE), Path(DIAGNOSES_FILE)
    current.exercises = tomllib.loads(exercises.read_text("utf-8")) if exercises.exists() else {}
    current.diagnoses = json.loads(diagnoses.read_bytes()) if diagnoses.exists() else {}
    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        shell.set_custom_exc((NotImplementedError,), _show_not_attempted)


def _show_not_attempted(shell: Any, kind: type, error: Exception, trace: Any, **_: Any) -> None:
    if is_blank(error):
        blank = not_attempted(error)
        shell.showtraceback((type(blank), blank, None))
    else:
        shell.showtraceback((kind, error, trace))


def hint(exercise: str) -> None:
    """Print the next hint for an exercise, as in `hint("standardize")`."""
    name = getattr(exercise, "__name__", exercise)
    hints = current.exercises.get(name, {}).get("hints")
    if not current.exercises:
        print(f"No hints found. Put {EXERCISES_FILE} beside the notebook and run the setup cell.")
    elif not hints:
        print(f"No hints for {name!r}. This notebook has some for: {', '.join(current.exercises)}.")
    elif current.hints_given[name] < len(hints):
        current.hints_given[name] += 1
        number = current.hints_given[name]
        print(f"Hint {number} of {len(hints)}: {hints[number - 1]}")
    else:
        print("Those were all the hints. Here they are together:")
        print("\n".join(f"{number}. {text}" for number, text in enumerate(hints, 1)))
