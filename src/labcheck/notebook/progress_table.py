"""The table at the end of a notebook: how each part stands, and what to do next."""

import html
import re
import sys
from dataclasses import dataclass
from typing import Any

from .. import lesson
from ..checks.student_code import reached_from
from ..explain import examples
from ..lesson import Part
from . import kernel

HEADINGS = "Part", "State", "Points", "From hidden tests", "What to do next"
PASSED = "✓ examples pass"


@dataclass
class ProgressRow:
    part: Part
    state: str
    next_step: str

    @property
    def cells(self) -> list[str]:
        if self.part.counts_towards:
            return [self.part.title, self.state, "", "", self.next_step]
        hidden = "" if self.part.by_hand else f"{self.part.hidden_points:g}"
        return [self.part.title, self.state, f"{self.part.points:g}", hidden, self.next_step]


@dataclass
class Progress:
    rows: list[ProgressRow]

    @property
    def summary(self) -> str:
        exercises = [row for row in self.rows if not row.part.by_hand and row.part.examples]
        done = sum(row.state.startswith("✓") for row in exercises)
        total = sum(row.part.points for row in self.rows)
        hidden = sum(row.part.hidden_points for row in self.rows)
        by_hand = sum(row.part.points for row in self.rows if row.part.by_hand)
        return (
            f"{done} of {len(exercises)} exercises pass their examples. Of the {total:g} points, "
            f"hidden tests decide {hidden:g}" + (f" and a TA {by_hand:g}" if by_hand else "") + "."
        )

    def __repr__(self) -> str:
        table = [list(HEADINGS), *(row.cells for row in self.rows)]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)
        return "\n".join([self.summary, "", *lines])

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Any) -> str:
            sides = "left", "left", "right", "right", "left"
            return "".join(
                f'<{tag} style="text-align: {side}">{html.escape(text)}</{tag}>'
                for side, text in zip(sides, cells, strict=True)
            )

        body = "".join(f"<tr>{line('td', row.cells)}</tr>" for row in self.rows)
        head = f"<thead><tr>{line('th', HEADINGS)}</tr></thead>"
        return f"<p><b>{self.summary}</b></p><table>{head}<tbody>{body}</tbody></table>"


def show_progress() -> Progress | None:
    """As a cell's last line: try every exercise's examples, and draw the table."""
    if not lesson.current.parts:
        print("There is nothing to show yet. Run the cells at the top of the notebook first.")
        return None
    notebook = sys._getframe(1).f_globals
    rows: list[ProgressRow] = []
    for part in lesson.current.parts:
        rows.append(ProgressRow(part, *_standing(part, notebook, rows)))
    return Progress(rows)


def _standing(part: Part, notebook: dict[str, Any], above: list[ProgressRow]) -> tuple[str, str]:
    if part.by_hand:
        return "✎ for a TA to mark", "See that you have answered it."
    if part.counts_towards:
        return f"✎ marked with {part.counts_towards}", "See that it shows what your answer quotes."
    if any(name in lesson.current.undefined for name in part.names):
        return "✗ its cell has an error", "Mend the error, and run the cell again."
    state = examples.state_of(part, notebook)
    passed = kernel.watching.passed if kernel.watching else {}
    if state == examples.PASSES:
        if any("check_choice" in test for test in part.examples):
            return "✓ answered", "Nothing. Whether it is right is seen when it is graded."
        slow = kernel.watching.slow if kernel.watching else {}
        if slowest := next(filter(None, map(slow.get, part.names)), ""):
            return f"{PASSED}, slowly", f"Make {slowest} quicker, or grading may stop it."
        return PASSED, "Check it against the rest of its description." if part.hidden_points else ""
    if part.examples and all(passed.get(test) for test in part.examples):
        return "? changed since it passed", "Run its cell and its examples again."
    if state == examples.UNDEFINED:
        advice = "".join(kernel.misspelt(name, notebook) for name in part.names[:1])
        return "○ not defined yet", advice or "Write your answer, and run its cell."
    if state == examples.UNKNOWN:
        if part.examples:
            return "? not checked yet", "Run the notebook from the top."
        return "? has no examples", "Try it on an input of your own."
    if state == examples.BLANK:
        return "○ not attempted", "Put your code in place of the raise line."
    used = set(reached_from(notebook[name] for name in part.names))
    used |= set(re.findall(r"\w+", " ".join(part.examples)))
    for row in above:
        if used & set(row.part.names) and row.state[0] in "✗○…":
            return f"… waits for {row.part.title}", f"Finish {row.part.title} first."
    hint = f', or run hint("{part.title}")' if lesson.current.has_hints(part.title) else ""
    return "✗ examples fail", f"Read the message under its examples{hint}."
