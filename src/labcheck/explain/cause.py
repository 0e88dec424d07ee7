"""Say why a check failed: from the most specific cause to the least, while each is certain."""

from collections.abc import Sequence
from typing import Any

from .. import lesson
from ..checks import diagnosis
from ..checks.calls import Call
from ..checks.student_code import parameters_of, reached_from
from ..failures import CheckFailed, stopped_with
from .cases import NOT_REPEATABLE, contrast, depends_on_earlier_calls
from .examples import failing, mend_first
from .relations import relation
from .search.places import NOT_CALLED, TO_LOOK_AT, UNUSED, Place, sentence_about
from .search.slips import find_slip, worth_repeating

READABLE = 100  # values in a call's arguments
MOST_TRIED = 5
OWN_ERRORS = ("no ", "unset", "module-attribute")  # No other function's result can cause these.


def failure(
    name: str,
    complaints: Sequence[tuple[Call, str]],
    calls: Sequence[Call],
    function: Any = None,
    notebook: dict[str, Any] | None = None,
) -> CheckFailed:
    """`complaints` has the calls that failed, each with what it did."""
    outcomes, now = [call.outcome for call in calls], lesson.current
    call, observed = complaints[0]
    if now.silent or call.outcome.startswith(diagnosis.EXPLAINED):
        slow = "Look for a loop that never ends, or for one that NumPy could do on whole arrays."
        failed = CheckFailed(observed, outcomes, slow if "still running after" in observed else "")
    elif isinstance(error := now.undefined.get(name), SyntaxError):  # What ran is not the answer.
        cause = stopped_with(error)
        failed = CheckFailed(f"✗ {name} cannot be tried: {cause}", [diagnosis.undefined(cause)])
    elif why := _earlier_exercise(name, function, call, notebook or {}):
        failed = CheckFailed(observed.partition("\n")[0], outcomes, why)
    else:
        slip: list[Place] = []
        # A judge looks for it later, in the student's process. A changed argument needs no more.
        if not lesson.being_graded() and call.outcome != "changed":
            again = worth_repeating(calls)
            slip = find_slip(function, again, [n for part in now.parts for n in part.names])
        known = diagnosis.recognise(outcomes, now.diagnoses.get(name, {}))
        in_part = bool(known) and outcomes != now.diagnoses[name][known or ""]
        if in_part and len(slip) == 1 and slip[0].kind in TO_LOOK_AT:
            known = None  # One change mends all of it, so it is not that mistake and another.
        if known:
            if slip and (in_part or slip[0].kind == NOT_CALLED):
                known += f"\n{sentence_about(slip, name)}"
            failed = CheckFailed(observed, outcomes, known)
        else:
            parameters = parameters_of(function) or now.parameters.get(name, [])
            call, observed, related = _most_telling(complaints, calls, parameters)
            case = contrast(call, calls, parameters)
            if depends_on_earlier_calls(calls):
                case, slip = NOT_REPEATABLE, []
            why = _in_general(name, call, related, case, slip)
            failed = CheckFailed(observed, outcomes, why)
    failed.guarded = now.quotable is not None
    return failed


def pointer_to_hints(name: str) -> str:
    return (
        f'For a hint, run hint("{name}") in a new cell.' if lesson.current.has_hints(name) else ""
    )


def _earlier_exercise(name: str, function: Any, call: Call, notebook: dict[str, Any]) -> str:
    if call.error_kind.startswith(OWN_ERRORS) and call.raised_in == name:
        return ""
    reached = reached_from([function, *call.arguments, *call.keywords.values()])
    earlier = failing(reached, notebook, before=name)
    return f"This uses {mend_first(earlier)}" if earlier else ""


def _most_telling(
    complaints: Sequence[tuple[Call, str]], calls: Sequence[Call], parameters: Sequence[str]
) -> tuple[Call, str, str]:
    """The first failure, unless a later one shows a cause or has an input small enough to read."""
    found, of_an_object = [], any(call.is_on_object for call in calls)
    by_size = sorted(complaints, key=lambda each: each[0].size > READABLE)
    # An object's later failures may only follow from its first.
    for call, observed in complaints[:1] if of_an_object else by_size[:MOST_TRIED]:
        try:
            related = relation(call, calls, parameters)
        except Exception:  # An odd result must not keep its failure from showing.
            related = ""
        found.append((call, observed, related))
        if related or call.error_kind:
            return found[-1]
    return found[0]


def _in_general(name: str, call: Call, related: str, case: str, slip: list[Place]) -> str:
    unused = bool(slip) and slip[0].kind == UNUSED
    located = sentence_about(slip, name) if slip and not (call.error_kind and unused) else ""
    if located and not unused:
        case = ""
    explained = located or call.error_kind or call.outcome in ("nothing", "changed")
    pointer = "" if explained else pointer_to_hints(name)
    return "\n".join(filter(None, [related, case, located, pointer]))
