"""A `Result` as Gradescope's results.json."""

from ..model.assignment import Assignment
from ..model.causes import cause_of, explanation_of
from ..model.exercise import Test
from ..model.result import ExerciseResult, Result
from .autograder_settings import Settings
from .history import History, Json

TEXT = {"output_format": "text", "test_output_format": "text", "test_name_format": "text"}
SHOWN_LATER = {
    "after_due_date": "after the due date",
    "after_published": "when the grades are published",
    "hidden": "only to your instructors",
}


def visibility(test: Test, assignment: Assignment, settings: Settings) -> str:
    """A score on held-out data would give that data away to repeated tries, so it always waits."""
    if not test.hidden:
        return "visible"
    if settings.show_hidden != "hidden" and test.exercise in assignment.held_out:
        return "after_published"
    return settings.show_hidden


def results_of(
    result: Result, assignment: Assignment, settings: Settings, history: History, remarks: list[str]
) -> Json:
    tests: list[Json] = []
    for number, test in enumerate(assignment.tests, 1):
        shown, score = visibility(test, assignment, settings), result.scores[test.id] or 0
        found = result.exercises.get(test.part, ExerciseResult())
        failed = score < test.points or test.id in found.messages or found.blank
        figure = result.measured.get(test.id)
        measured = f"{figure.name} is {figure.value:.3f}." if figure else ""
        tests.append(
            {
                "number": str(number),
                "name": f"{test.exercise}: {test.title}".removeprefix(": "),
                "score": score,
                "max_score": test.points,
                "status": "failed" if failed else "passed",
                "output": _told(test, found, shown == "visible") if failed else measured,
                "visibility": shown,
            }
        )
    attempts, said = history.attempts + 1, []
    if settings.attempts:
        said.append(f"This was attempt {attempts} of {settings.attempts}.")
    for when, wording in SHOWN_LATER.items():
        if waiting := sum(each["max_score"] for each in tests if each["visibility"] == when):
            said.append(f"Hidden tests worth {waiting:g} points will show {wording}.")
    if written := sum(question.points for question in assignment.questions):
        said.append(
            f"People will mark your written answers, which are worth {written:g} more points."
        )
    said += [f"{name}.ipynb was not in this upload, and earns nothing." for name in result.absent]
    said += result.repairs
    return {
        **TEXT,
        "output": "\n".join([*said, *remarks]),
        "tests": tests,
        "leaderboard": _leaderboard(result, assignment, history),
        "extra_data": {"attempts": attempts},
    }


def not_graded(why: str, history: History) -> Json:
    """Gradescope counts the last upload and has no "no mark", so any earlier mark is carried on."""
    kept = {
        key: history.results[key] for key in ("tests", "leaderboard") if history.results.get(key)
    }
    if "tests" not in kept and history.score is not None:  # It may include tests that are hidden.
        kept["tests"] = [
            {"name": "Your earlier upload", "score": history.score, "visibility": "after_published"}
        ]
    if "tests" in kept:
        rest = "The marks here are those of your last upload that was graded."
    else:
        rest, kept["score"] = "The 0 here is not a mark: nothing of yours has been graded yet.", 0
    return {
        **TEXT,
        **kept,
        "output": f"{why}\n{rest}",
        "extra_data": {"attempts": history.attempts},
    }


def _told(test: Test, found: ExerciseResult, at_once: bool) -> str:
    if found.blank:
        return "Not attempted."
    earlier = " and ".join(found.replaced_by_reference)
    own_fault = f"This fails even with {earlier} put right." if earlier else ""
    if earlier and at_once:  # The message is from a process that has seen a solution.
        return f"{own_fault} Mend {earlier} first, and your next upload will say more."
    advice = list(found.mistakes.values()) if test.id == next(iter(found.messages), "") else []
    message, why = found.messages.get(test.id, ""), found.explanation(test.id)
    if at_once and (test.hidden or test.id in found.causes):  # They can still upload.
        message, why = cause_of(found, test.id, test.title), explanation_of(found, test.id)
    return "\n".join(filter(None, [message, why, *advice, own_fault]))


def _leaderboard(result: Result, assignment: Assignment, history: History) -> list[Json]:
    """After Blum and Hardt's Ladder: a rounded score, which moves only for a clear improvement."""
    before = history.results.get("leaderboard") or []
    score = next((result.measured[t.id] for t in assignment.tests if t.id in result.measured), None)
    if not score or score.put_right:
        return list(before)
    best = next((each["value"] for each in before if each["name"] == score.name), None)
    if best is not None and score.low <= best:
        return list(before)
    return [
        {
            "name": score.name,
            "value": max(float(f"{score.value:.2g}"), best or float("-inf")),
            "order": "desc",
        }
    ]
