"""Students' Markdown, code and outputs as HTML that can neither run nor fetch anything."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import nh3
from latex2mathml.converter import convert
from markupsafe import Markup, escape
from nbconvert.filters import strip_ansi
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

# Longer text is shown as it was typed, since Markdown can take quadratic time.
LONGEST_MARKDOWN = 20_000
LONGEST_HTML = 500_000
MATHML = """math mrow mi mn mo ms mtext mspace msub msup msubsup mfrac msqrt mroot mover munder
    munderover mtable mtr mtd mstyle mpadded mphantom menclose""".split()
MATHML_ATTRIBUTES = {"display", "mathvariant", "stretchy", "accent", "width", "minsize", "maxsize"}
FORMULA = re.compile(r"\$\$?(?=\S)([^$\n]{1,500})(?<=\S)\$\$?(?!\d)")  # but not "$5 or $10"
Attachments = Mapping[str, Mapping[str, str]]
PICTURE = re.compile(r"data:image/(png|jpeg|gif);base64,[A-Za-z0-9+/=\s]*")


def _only_safe_addresses(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if PICTURE.fullmatch(value) else None
    if attribute == "href":
        return value if value.startswith(("https://", "http://")) else None
    return value


CLEANER = nh3.Cleaner(
    tags=(nh3.ALLOWED_TAGS - {"area", "map"}) | set(MATHML),
    attributes={
        "a": {"href"},
        "img": {"src", "alt"},
        "ol": {"start"},
        **{tag: {"colspan", "rowspan"} for tag in ("td", "th")},
        **dict.fromkeys(MATHML, MATHML_ATTRIBUTES),
    },
    url_schemes={"http", "https", "data"},
    attribute_filter=_only_safe_addresses,
)


class Renderer(IPythonRenderer):
    """Jupyter's Markdown, with formulas as MathML, which browsers draw with no script or font."""

    def inline_math(self, body: str, display: str = "inline") -> str:
        try:
            return convert(body, display=display)
        except Exception:  # It has many ways to refuse a formula, and the student's text must show.
            return f"<code>{escape(body)}</code>"

    def block_math(self, body: str) -> str:
        return self.inline_math(body, "block")

    def latex_environment(self, name: str, body: str) -> str:
        return self.inline_math(rf"\begin{{{name}}}{body}\end{{{name}}}", "block")


@lru_cache(maxsize=512)  # A lesson's text is the same for the whole class.
def _markdown(text: str, with_html: bool) -> str:
    renderer = Renderer(escape=not with_html, exclude_anchor_links=True)
    return CLEANER.clean(str(MarkdownWithMath(renderer=renderer)(text)))


def lesson(text: str, attachments: Attachments | None = None) -> Markup:
    """The instructor's Markdown. Its HTML is cleaned, where a student's is shown as typed."""
    return prose(text, attachments, with_html=True)


def prose(text: str, attachments: Attachments | None = None, with_html: bool = False) -> Markup:
    """Markdown. Pasted pictures follow the text."""
    words = re.sub(r"!\[[^\]\n]{0,200}\]\(attachment:[^)\n]{0,200}\)", "", text)
    try:
        html = (
            Markup(_markdown(words, with_html)) if len(words) <= LONGEST_MARKDOWN else plain(words)
        )
    except Exception:  # nested past the parser's depth, for one
        html = plain(words)
    return html + Markup().join(map(_picture, (attachments or {}).values()))


def plain(text: str) -> Markup:
    return Markup("<pre>{}</pre>").format(strip_ansi(text))


def remark(text: str) -> Markup:
    """A TA's comment, as it was typed, except that $formulas$ are drawn."""
    pieces = FORMULA.split(text)
    return Markup().join(
        Markup(CLEANER.clean(Renderer().inline_math(piece))) if i % 2 else piece
        for i, piece in enumerate(pieces)
    )


def sentence(text: str) -> Markup:
    """Plain text in which `names` are set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


@lru_cache(maxsize=512)
def code(source: str) -> Markup:
    if len(source) > LONGEST_MARKDOWN:
        return plain(source)
    return Markup(highlight(source, PythonLexer(), HtmlFormatter(cssclass="code")))


def output(shown: Mapping[str, Any]) -> Markup:
    """One output of a code cell."""
    data = shown.get("data", {})
    if picture := _picture(data):
        return picture
    if 0 < len(data.get("text/html", "")) <= LONGEST_HTML:
        return Markup(CLEANER.clean(data["text/html"]))
    if "text/markdown" in data:
        return prose(data["text/markdown"])
    return plain(
        shown.get("text") or "\n".join(shown.get("traceback", [])) or data.get("text/plain", "")
    )


def _picture(data: Mapping[str, Any]) -> Markup:
    for mime in ("image/png", "image/jpeg"):
        if mime in data and PICTURE.fullmatch(address := f"data:{mime};base64,{data[mime]}"):
            alt = str(data.get("text/plain", "<"))  # "<Figure size ...>" says nothing.
            alt = "A picture from the notebook" if alt.startswith("<") else alt
            return Markup('<img src="{}" alt="{}">').format(address, alt)
    return Markup()
