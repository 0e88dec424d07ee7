"""The figures that the lessons print, for checking a notebook that has been run."""

import re
import tomllib
from pathlib import Path

from nbformat import from_dict

from scratch_course import cell, printed
from triagestaff.model.question import MARK_SCHEME

# By lesson and cell: patterns, since ties at the k-th neighbour leave a third decimal open.
FIGURES = {
    path.stem: tomllib.loads(path.read_text("utf-8"))
    for path in sorted((Path(__file__).parents[1] / "triagelab" / "figures").glob("*.toml"))
}
# Figures that a lesson lays down, and does not find. Its claims' tests hold them.
RULES = {name: figures.pop("rules", []) for name, figures in FIGURES.items()}
QUOTED = re.compile(r"\d+\.\d\d+(?:e-\d+)?|\d+%|\d+ of \d+")


def assert_expected_figures(name, notebook):
    for shown_in, patterns in FIGURES.get(name, {}).items():
        text = " ".join(printed(cell(notebook, shown_in)).split())
        for pattern in patterns:
            assert re.search(pattern, text), (shown_in, text)


def assert_quoted_figures_were_printed(name, notebook):
    """In the text, and in what is said when a result is revealed."""
    above, quoted = " ".join(RULES.get(name, [])), 0
    for found in notebook.cells:
        outputs = found.get("outputs", [])
        said = [out.data["text/markdown"] for out in outputs if is_markdown(out)]
        if found.cell_type == "markdown":
            said.append(found.source)
        above += printed(from_dict({"outputs": [out for out in outputs if not is_markdown(out)]}))
        prose = re.sub(r"```.*?```", "", MARK_SCHEME.sub("", "\n".join(said)), flags=re.DOTALL)
        for figure in QUOTED.findall(" ".join(prose.split())):
            assert figure in above, f"{figure} in {found.id}"
            quoted += 1
    assert quoted


def is_markdown(output):
    return "text/markdown" in output.get("data", {})
