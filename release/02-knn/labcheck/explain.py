"""Say why a check failed: from the most specific cause to the least, while each is certain."""

import re
from collections.abc import Sequence
from typing import Any

from . import diagnosis, lesson
from .calls import Call
from .cases import contrast
from .examples import first_failing
from .failures import CheckFailed
from .reading import parameters_of, reached_from
from .relations import relation
from .slips import UNUSED, Slip, find_slip, worth_repeating

READABLE = 100  # values in a call's arguments
MOST_TRIED = 5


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
        failed = CheckFailed(observed, outcomes)
    elif why := _earlier_exercise(name, function, calls, notebook or {}):
        failed = CheckFailed(observed.partition("\n")[0], outcomes, why)
    else:
        slip = None
        if now.calls is None:  # A judge looks for it later, in the student's process.
            again = worth_repeating([each for each in calls if each.function is function])
            slip = find_slip(function, again, [n for part in now.parts for n in part.names])
        known = diagnosis.recognise(outcomes, now.diagnoses.get(name, {}))
        if known:
            if outcomes != now.diagnoses[name][known]:
                known = f"{first_sentence(known)}\n{slip.sentence(name)}" if slip else known
            failed = CheckFailed(observed, outcomes, known)
        else:
            parameters = parameters_of(function) or now.parameters.get(name, [])
            call, observed, related = _most_telling(complaints, calls, parameters)
            why = _in_general(name, call, related, contrast(call, calls, parameters), slip)
            failed = CheckFailed(observed, outcomes, why)
    failed.guarded = now.quotable is not None
    return failed


def first_sentence(text: str) -> str:
    """Of a known mistake: what the result does. The rest, on where to look, is only a guess."""
    return re.split(r"(?<=[.?]) (?=[A-Z])", text)[0]


def pointer_to_hints(name: str) -> str:
    return f'For a hint, run hint("{name}") in a new cell.' * lesson.current.has_hints(name)


def _earlier_exercise(
    name: str, function: Any, calls: Sequence[Call], notebook: dict[str, Any]
) -> str:
    failing = [call for call in calls if call.failed]
    given = [value for call in failing for value in [*call.arguments, *call.keywords.values()]]
    part = first_failing(reached_from([function, *given]), notebook, before=name)
    return f"This uses {part.title}, which fails its own checks. Mend that first." if part else ""


def _most_telling(
    complaints: Sequence[tuple[Call, str]], calls: Sequence[Call], parameters: Sequence[str]
) -> tuple[Call, str, str]:
    """The first failure, unless a later one shows a cause or has an input small enough to read."""
    found = []
    for call, observed in sorted(complaints, key=lambda each: each[0].size > READABLE)[:MOST_TRIED]:
        try:
            related = relation(call, calls, parameters)
        except Exception:  # An odd result must not keep its failure from showing.
            related = ""
        found.append((call, observed, related))
        if related or call.error_kind:
            return found[-1]
    return found[0]


def _in_general(name: str, call: Call, related: str, case: str, slip: Slip | None) -> str:
    located = slip.sentence(name) if slip and not (call.error_kind and slip.kind == UNUSED) else ""
    causes = [each for each in (related, located, call.error_kind) if each]
    lines = [related, case * (not located), located, pointer_to_hints(name) * (not causes)]
    return "\n".join(filter(None, lines))
