"""Cell outputs that are safe to save, from whatever a process reported."""

from typing import Any

from ..model.limits import MB, Limits
from ..sandbox.shell import CUT, MOST_OUTPUTS, SHOWN, Output
from .submission import text_of


def note_output(kind: str, message: str) -> Output:
    """An error with no traceback."""
    return {"output_type": "error", "ename": kind, "evalue": message, "traceback": [message]}


def stopped_output(why: str) -> Output:
    return note_output("Stopped", f"This cell was stopped: {why}.")


def printed_output(text: str) -> Output:
    return {"output_type": "stream", "name": "stdout", "text": text}


def has_error(outputs: list[Output]) -> bool:
    return any(output["output_type"] == "error" for output in outputs)


def as_saved(outputs: list[Output]) -> list[Output]:
    """What a cell had shown the student, set apart from what grading made of it."""
    if not outputs or has_error(outputs):
        return []
    return [printed_output("Saved in the notebook, and not made by grading:\n"), *outputs]


class OutputFilter:
    """Checks one notebook's outputs, and keeps count of their size."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.room = limits.display_mb * MB

    def __call__(self, reported: Any) -> list[Output]:
        kept: list[Output] = []
        for output in reported[:MOST_OUTPUTS] if isinstance(reported, list) else []:
            if checked := self._checked(output):
                size = len(str(checked))
                if size > self.room:
                    return [*kept, printed_output(CUT)]
                self.room -= size
                kept.append(checked)
        return kept

    def _checked(self, output: Any) -> Output | None:
        def short(text: Any) -> str:
            return text_of(text)[: self.limits.output_characters + len(CUT)]

        match output:
            case {"output_type": "stream", "name": "stdout" | "stderr" as name, "text": text}:
                return {"output_type": "stream", "name": name, "text": short(text)}
            case {"output_type": "error", "ename": name, "evalue": value, "traceback": list(lines)}:
                texts = {"ename": short(name), "evalue": short(value)}
                return {"output_type": "error", **texts, "traceback": list(map(short, lines[-40:]))}
            case {"output_type": "display_data" | "execute_result" as kind, "data": dict(data)}:
                shown = {mime: text_of(data[mime]) for mime in SHOWN if mime in data}
                count = {"execution_count": None} if kind == "execute_result" else {}
                return {"output_type": kind, "data": shown, "metadata": {}, **count}
        return None
