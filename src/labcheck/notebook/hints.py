"""Hints, one at a time."""

from ..lesson import EXERCISES_FILE, current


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
