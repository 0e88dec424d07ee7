"""Cell outputs that are safe to save, from whatever a process reported."""

from typing import Any

from ..model.files import MB
from ..model.limits import Limits
from ..sandbox.shell import CUT, MOST_OUTPUTS, SHOWN, Output
from .submission import text_of

BRIEF = 200  # characters


def note_output(kind: str, message: str) -> Output:
    """An error with no traceback."""
    return {"output_type": "error", "ename": kind, "evalue": message, "traceback": [message]}


def stopped_output(why: str) -> Output:
    return note_output("Stopped", f"This cell was stopped: {why}.")


def printed_output(text: str) -> Output:
    return {"output_type": "stream", "name": "stdout", "text": text}


def has_error(outputs: list[Output]) -> bool:
    return any(isinstance(out, dict) and out.get("output_type") == "error" for out in outputs)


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
        """Past the limit it keeps only, and briefly, what could decide a test's points."""
        kept: list[Output] = []
        deciding, cut = set[str](), False
        for output in reported[: 2 * MOST_OUTPUTS] if isinstance(reported, list) else []:
            if not (checked := self._checked(output, self.limits.output_characters)):
                continue
            if not cut and (size := len(str(checked))) <= self.room:
                self.room -= size
                kept.append(checked)
                continue
            kept += [] if cut else [printed_output(CUT)]
            cut, kind = True, checked.get("name", checked["output_type"])
            if kind in {"error", "stderr", "execute_result"} - deciding:
                deciding.add(kind)
                brief = {"text/plain": checked.get("data", {}).get("text/plain", "")[:BRIEF]}
                kept += filter(None, [self._checked(checked | {"data": brief}, BRIEF)])
        return kept

    def _checked(self, output: Any, characters: int) -> Output | None:
        def short(text: Any) -> str:
            return text_of(text)[: characters + len(CUT)]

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
