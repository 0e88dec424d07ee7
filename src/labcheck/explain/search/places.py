"""What a student is told of the places in their code that a search has found."""

from collections.abc import Sequence
from typing import NamedTuple

# What to look at, likeliest first. None of them says what to change it to.
TO_LOOK_AT = {
    "shared rows": "`{}`, whose items are all one and the same list",
    "shared names": "`{}`, which gives one and the same value several names",
    "shared default": "the default in `{}`, which is made once and then shared by every call",
    "class attribute": "`{}`, which runs once for the class, and is shared by all its objects",
    "set once": "`{}`, which runs when the object is made, and not again at each call",
    "either": "`{}`: each side of `or` is a test by itself",
    "reshape": "`{}`, which keeps the values in the same order, row by row",
    "nan test": "`{}`: NaN equals nothing, not even NaN",
    "copy": "whether `{}` works on a copy",
    "element type": "what type of value `{}` can hold",
    "container": "`{}`: lists, arrays and pandas objects do not behave alike",
    "loop over": "what `{}` gives the loop each time round",
    "axis": "the axis of `{}`",
    "axes": "the axis of `{}`, and of the calls like it",
    "length": "which axis `{}` counts",
    "kept axis": "the shape of `{}`, which has lost an axis",
    "stable": "what `{}` does with ties",
    "indent": "how far `{}` is indented",
    "before the loop": "`{}`, which runs once before the loop, and not again in each round",
    "start": "the starting value in `{}`",
    "never updated": "whether both sides of `{}` change as the loop goes on",
    "overwrite": "what `{}` does to the value so far",
    "comparison": "the comparison `{}`",
    "mistyped": "the operator in `{}`",
    "branch": "when `{}` applies, and whether it should apply then",
    "reversed": "the comparison `{}`",
    "leaving": "what the loop skips after `{}`",
    "line order": "the order of `{}` and the line after it",
    "function": "which function `{}` calls",
    "fall through": "what happens after `{}` has applied",
    "brackets": "which step comes first in `{}`",
    "index": "the indices in `{}`",
    "option": "the options that `{}` is given, or is not given",
    "options": "the options of `{}`, and of the calls like it",
    "surplus": "whether all of `{}` is needed",
    "statement": "whether `{}` should be there",
    "operator": "the operator in `{}`",
    "number": "the number in `{}`",
    "off by one": "whether `{}` is off by one",
    "factor": "the number in `{}`",
    "item order": "the order of the items in `{}`",
    "argument order": "the order of the arguments in `{}`",
    "name": "which variables `{}` uses",
    "zero": "what `{}` does where it divides by 0",
    "new axis": "how the shape of `{}` lines up with what it is then combined with",
    "transposed": "which way round the tables in `{}` lie",
    "step": "whether `{}` is the value that is needed there",
    "arithmetic": "whether `{}` is the value that is needed there",
}
# The start of NumPy's warning -> what the code did.
NOT_FINITE = {
    "divide by zero encountered in log": "takes the logarithm of 0",
    "divide by zero encountered in divide": "divides by 0",
    "invalid value encountered in log": "takes the logarithm of a negative number",
    "invalid value encountered in sqrt": "takes the root of a negative number",
    "invalid value encountered in divide": "has to work out 0 / 0 or inf / inf",
    "invalid value encountered in multiply": "has to work out 0 × inf",
    "invalid value encountered in subtract": "has to work out inf - inf",
    "invalid value encountered in add": "has to work out inf - inf",
    "overflow encountered in": "gives a number too large for a float",
}
UNUSED, NOT_CALLED = "unused", "not called"
KINDS = {*TO_LOOK_AT, *NOT_FINITE, UNUSED, NOT_CALLED}


class Place(NamedTuple):
    kind: str
    function: str
    code: str


def sentence_about(places: Sequence[Place], exercise: str) -> str:
    kind, function, code = places[0]
    if kind == UNUSED:
        return f"{function} never uses its argument {code}."
    if kind == NOT_CALLED:
        return f"`{code} = ...` only stores a value. To change a picture, call a `set_` method."
    if kind in NOT_FINITE:
        return f"In {function}, `{code}` {NOT_FINITE[kind]}."
    said = [TO_LOOK_AT[place.kind].format(place.code) for place in places]
    look = "Look" if function == exercise else f"In {function}, look"
    if len(places) == 1:
        return f"{look} at {said[0]}. One small change there makes these checks pass."
    second = "and" if places[1].function == function else f"and in {places[1].function}"
    return (
        f"{look} at {said[0]}, {second} at {said[1]}. A small change in each makes these checks "
        "pass."
    )
