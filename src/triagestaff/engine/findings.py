"""From a judge's results to what the student and the class report are told."""

from ..model.files import digest
from ..model.result import Finding
from .catalogue import Behaviours
from .verdict import Verdict


def findings(verdict: Verdict, behaviours: Behaviours) -> dict[str, Finding]:
    found = {}
    for name, exercise in behaviours.assignment.exercises.items():
        results = {test.id: verdict.tests[test.id] for test in exercise.tests}
        failed = {test: result for test, result in results.items() if result.failed}
        spared = sorted({earlier for result in results.values() for earlier in result.spared})
        outcomes = {test: result.outcomes for test, result in failed.items()}
        if failed and all(result.blank for result in failed.values()):
            found[name] = Finding(blank=True)
        elif failed:
            found[name] = Finding(
                messages={test: result.message for test, result in failed.items()},
                mistakes={m.name: m.sentence for m in behaviours.recognise(name, outcomes)},
                behaviour=digest(outcomes),
                spared=spared,
            )
        elif spared:
            found[name] = Finding(spared=spared)
    return found
