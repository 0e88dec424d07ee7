"""Feedback as a notebook, for Canvas, which returns a file under the name it was handed in with."""

import re

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook, new_output, writes

from ..model.wording import points
from . import figure, inert
from .feedback import Check, Feedback, FeedbackPart
from .score_chart import ScoreChart


def feedback_notebook(feedbacks: list[Feedback]) -> str:
    cells = [cell for feedback in feedbacks for cell in [_summary(feedback), *_work(feedback)]]
    for number, cell in enumerate(cells):
        cell.update(id=f"feedback-{number}", metadata={})
    return str(writes(new_notebook(cells=cells, metadata={"language_info": {"name": "python"}})))


def _summary(feedback: Feedback) -> NotebookNode:
    blocks = [
        f"# Feedback on {feedback.assignment}",
        f"**{points(feedback.score)} of {points(feedback.most)} points**"
        + (" so far" if feedback.pending else ""),
        *map(_verbatim, feedback.notices),
        *map(_score, feedback.charts),
        "## What to look at",
    ]
    for part in feedback.to_look_at:
        blocks += [
            f"### {part.title}: {_marks(part)}",
            *part.advice,
            part.message and _verbatim(part.message),
            _comment(part),
        ]
    if feedback.blank:
        listed = (f"- [`{p.title}`](#{_anchor(p)}): {_marks(p)}" for p in feedback.blank)
        blocks += ["### Not attempted", "\n".join(listed)]
    blocks.append(feedback.praise)
    marked = (part for part in feedback.parts.values() if part.checks)
    rows = "".join(f"\n| `{part.title}` | {_marks(part)} |" for part in marked)
    blocks += ["## Marks", "| Part | Points |\n|---|--:|" + rows]
    if feedback.repairs:
        blocks += ["What was repaired, at no cost to you:", _verbatim("\n".join(feedback.repairs))]
    summary: NotebookNode = new_markdown_cell("\n\n".join([*filter(None, blocks), "## Your work"]))
    return summary


def _score(chart: ScoreChart) -> str:
    (score,) = chart.scores
    rows = [f"| {name} | {figure(value)} |" for name, value in chart.baselines]
    interval = f"interval from {figure(score.low)} to {figure(score.high)}"
    rows.append(f"| **Yours** ({interval}) | **{figure(score.value)}** |")
    return "\n".join(
        [f"## {chart.name}\n\n{chart.proviso}\n", "| Model | Score |\n|---|--:|", *rows]
    )


def _work(feedback: Feedback) -> list[NotebookNode]:
    cells = []
    for cell, part, check in feedback.work:
        if check:
            told = _verbatim(check.message) if check.lost and check.message else ""
            cells.append(new_markdown_cell(f"{check.title}: **{_marks(check)}**\n\n{told}"))
            continue
        if cell.cell_type == "code":
            cell.outputs = [
                new_output("display_data", shown.data | {"text/html": str(inert.output(shown))})
                if "text/html" in shown.get("data", {})
                else shown
                for shown in cell.outputs
            ]
        cells.append(cell)
        if part and (part.checks or part.comment):
            heading = f"#### {_anchor(part).replace('-', ' ')}"
            cells.append(new_markdown_cell(f"{heading}\n\n**{_marks(part)}**\n\n{_comment(part)}"))
    return cells


def _anchor(part: FeedbackPart) -> str:
    """Jupyter names a heading by its words, with hyphens between them."""
    return f"Marks for {part.title}".replace(" ", "-")


def _marks(part: FeedbackPart | Check) -> str:
    return (
        "awaiting a TA"
        if part.pending
        else f"{part.sign} {points(part.score)} / {points(part.most)}"
    )


def _comment(part: FeedbackPart) -> str:
    said = [f"From your TA:\n\n{_remark(part.comment)}"] if part.comment else []
    return "\n\n".join([*map(_remark, part.missed), *said])


def _remark(text: str) -> str:
    """As it was typed, except that Jupyter draws its $formulas$."""

    def literal(piece: str) -> str:
        escaped = re.sub(r"[\\`*_\[\]<>&#|~!+=-]|(?<=\d)[.)]", lambda m: f"&#{ord(m[0])};", piece)
        return escaped.replace("$", r"<span>\$</span>").replace("\n", "<br>")

    def formula(piece: str) -> str:
        return "$" + piece.replace("<", r"\lt ").replace(">", r"\gt ").replace("`", "'") + "$"

    pieces = inert.FORMULA.split(text)
    return "> " + "".join(
        formula(each) if i % 2 else literal(each) for i, each in enumerate(pieces)
    )


def _verbatim(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text\n{text}\n{fence}"
