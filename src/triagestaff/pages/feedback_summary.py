"""A student's marks and reasons without their notebook, for an LMS's comment box."""

from collections.abc import Iterator

from markupsafe import Markup

from ..model.wording import points
from . import figure, inert
from .feedback import Feedback


def _paragraphs(feedback: Feedback) -> Iterator[tuple[str, str]]:
    """Each with its kind: heading, text, output or comment."""
    so_far = " so far" if feedback.pending else ""
    yield (
        "heading",
        f"{feedback.assignment}: {points(feedback.score)} of {points(feedback.most)} "
        f"points{so_far}",
    )
    yield from (("text", notice) for notice in feedback.notices)
    for chart in feedback.charts:
        yield "text", f"{chart.name}: {figure(chart.scores[0].value)}. {chart.proviso}".strip()
    for part in feedback.to_look_at:
        marks = part.awaits or f"{points(part.score)} of {points(part.most)}"
        yield "heading", f"{part.title}: {marks}"
        yield from (("text", advice) for advice in part.advice)
        if part.message:
            yield "output", part.message
        yield from (("comment", words) for words in part.missed)
        if part.comment:
            yield "comment", f"From your TA: {part.comment}"
    if blank := [
        f"{part.title} (0 of {points(part.most)})" for part in feedback.blank if not part.score
    ]:
        yield "text", f"Not attempted: {', '.join(blank)}."
    looked_at = [*feedback.to_look_at, *feedback.blank]
    if right := [
        p.title for p in feedback.parts.values() if p.score and not p.pending and p not in looked_at
    ]:
        yield "text", f"Full marks: {', '.join(right)}."


def summary_text(feedback: Feedback) -> str:
    return "".join(
        ("\n" if kind == "heading" else "") + f"{text}\n" for kind, text in _paragraphs(feedback)
    ).strip()


def summary_html(feedback: Feedback) -> str:
    """On one line, and with no styles, which an LMS would strip."""
    forms = {
        "heading": lambda text: Markup("<b>{}</b>").format(text),
        "text": inert.sentence,
        "output": lambda text: Markup("<code>{}</code>").format(text),
        "comment": inert.remark,
    }
    html = "".join(f"<p>{forms[kind](text)}</p>" for kind, text in _paragraphs(feedback))
    return "<br>".join(html.splitlines())
