"""Why a hidden test failed, without its inputs or its expected value.

While students can still hand in, they could copy those into a better attempt.
"""

import builtins
import re

from labcheck.checks.diagnosis import RAISED, RIGHT, UNDEFINED

from .result import ExerciseResult

# These messages quote no call.
WHOLE = re.compile(r"✗ (Your code was stopped|Your answer could not be|With .* put right)|○|◐")
BY_OUTCOME = {
    "nothing": "Your answer returned nothing (None).",
    "changed": "Your answer changed one of its arguments, which should stay as it was.",
    "no error": "Your answer raised no error where it should.",
    "borrowed": "Your answer called the library code that this exercise rebuilds.",
}
# A line that may hold a value: it has a digit, a collection or a quoted string.
VALUES = re.compile(r"""\d|[\[{"]|(?<!\w)'|^(That was after|At that point|Expected)""")
PLACE = "It happened "  # in the student's own code


def cause_of(result: ExerciseResult, test: str, title: str) -> str:
    if test in result.causes:
        return result.causes[test]
    message = result.messages.get(test, "")
    failed = next((each for each in result.outcomes.get(test, []) if each != RIGHT), "")
    if not message or WHOLE.match(message) or failed == "left-over raise":
        return message
    first, *rest = (line.strip() for line in message.splitlines())
    if partial := re.match(r"✗ This earned \S+ of \S+ points\.", first):
        return partial[0]
    if stopped := re.search(r" was stopped: (it [^()\[\]]*)$", first):
        return f"✗ Your code was stopped: {stopped[1]}"
    if failed.startswith(UNDEFINED):
        why = re.search(r"(?:could not be tried|has no value): (.*)", message, re.DOTALL)
        return f"✗ Your answer could not be tried: {why[1] if why else 'it is not defined.'}"
    kind = re.match(r"\w*", failed.removeprefix(RAISED) if failed else first[2:])
    if failed.startswith(RAISED) or not (failed or first.startswith("✗ Assertion")):
        name = kind[0] if kind and hasattr(builtins, kind[0]) else "an error"
        start, rest = (
            f"The test “{title}” stopped with {name}.",
            [x for x in rest if x.startswith(PLACE)],
        )
    else:
        start = BY_OUTCOME.get(failed, f"Your answer is not what the test “{title}” expects.")
        rest = _without_values(rest) if failed else []
    return "\n  ".join([f"✗ {start}", *rest])


def explanation_of(result: ExerciseResult, test: str) -> str:
    lines = result.explanation(test).splitlines()
    kept = {*_without_values(lines), *result.slip.splitlines()}  # That quotes only their own code.
    return "\n".join(line for line in lines if line in kept or line.startswith("For a hint"))


def _without_values(lines: list[str]) -> list[str]:
    return [line for line in lines if not VALUES.search(line)]
