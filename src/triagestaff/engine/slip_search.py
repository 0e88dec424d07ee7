"""Once the marks are final, have the student's process look for the line that is at fault."""

import contextlib
import io

from labcheck.explain.cause import pointer_to_hints
from labcheck.explain.search.places import KINDS, Place, sentence_about
from labcheck.explain.search.slips import worth_repeating

from ..model.assignment import PRIVATE, Assignment
from ..model.result import ExerciseResult
from ..sandbox.handles import Handle
from ..sandbox.watchdog import GraderFault
from .tries import Try


def add_slip(result: ExerciseResult, best: Try, assignment: Assignment, source: str) -> None:
    """The process sees expected values here, so it may only point at the student's own code."""
    private = any(name.casefold().startswith(f"{PRIVATE}/") for name in assignment.files)
    secret = {test.id for test in assignment.tests if test.hidden and private}
    name, failed = next((name, test) for name, test in best.tests.items() if test.lost)
    function = next((call.answer for call in failed.calls if call.failed), None)
    if name in secret or type(function) is not Handle or "changed" in failed.outcomes:
        return
    calls = list(failed.calls)
    for other, test in best.tests.items():  # A test's own functions need that test's names.
        if not test.lost and other not in secret:
            stateless = not any(call.is_on_object for call in test.calls)
            if stateless or not any(call.measure for call in test.calls):
                calls += [call for call in test.calls if not call.measure]
    own = [call for call in calls if getattr(call.answer, "_reference", "") == function._reference]
    if not (again := worth_repeating(own)):
        return
    with contextlib.suppress(Exception, GraderFault), contextlib.redirect_stdout(io.StringIO()):
        failed.resume()
        found = function._do("slip", again, sorted(assignment.names))
        places = [Place(*map(str, place)) for place in found[:2]]
        quoted = [text for each in places for text in [each.function, *each.code.split(" or ")]]
        if places and {p.kind for p in places} <= KINDS and all(text in source for text in quoted):
            exercise = str(function._reference)
            result.slip = sentence_about(places, exercise)
            lines = (t for t in failed.explanation.splitlines() if t != pointer_to_hints(exercise))
            result.explanations[name] = "\n".join(lines)
