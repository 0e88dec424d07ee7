"""A `Result` as a fact."""

from ..model.files import digest
from ..model.result import Result
from .facts import Graded


def as_fact(result: Result, assignment: str, student: str) -> Graded:
    told = [(each.messages, each.mistakes) for each in result.exercises.values() if each.messages]
    return Graded(
        assignment=assignment,
        student=student,
        files=result.submission,
        tests=result.tests,
        grader=result.grader,
        libraries=result.libraries,
        unreadable=result.unreadable,
        scores=result.scores,
        answers=result.answers,
        untouched=result.untouched,
        absent=result.absent,
        repairs=result.repairs,
        warnings=result.warnings,
        told=digest(told) if told else "",
    )
