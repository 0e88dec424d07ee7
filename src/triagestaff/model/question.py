"""A written question, and its mark scheme."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode

from .cells import cell_id, points_of, setting

MARK_SCHEME = re.compile(r"^.*BEGIN MARK SCHEME.*\n((?s:.*?))^.*END MARK SCHEME.*\n?", re.MULTILINE)
SCHEME_ITEM = re.compile(r"^[-*] \((\d+(?:\.\d+)?)\) (.+(?:\n  .+)*)\n?", re.MULTILINE)
MISSED = re.compile(r"^ +(?:[-*] )?Missed:", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class Question:
    notebook: str
    id: str
    points: float
    prompt: str
    model_answer: str
    items: list[tuple[float, str]]  # the mark scheme: points, and what earns them
    guidance: str  # whatever else the scheme says
    attachments: dict[str, Any] = field(default_factory=dict)  # the model answer's pictures
    missed: list[str] = field(default_factory=list)  # what a student reads who misses each item

    def score(self, ticked: Iterable[int]) -> float:
        return float(min(self.points, round(sum(self.items[i][0] for i in ticked), 6)))


def read_question(notebook: str, cell: NotebookNode, before: NotebookNode | None) -> Question:
    lead = before.source if before and before.cell_type == "markdown" else ""
    scheme = "\n".join(MARK_SCHEME.findall(lead + "\n" + cell.source))
    own = MARK_SCHEME.sub("", cell.source).strip()
    # The cell above may discuss a result before it comes to the question's heading.
    prompt = re.split(r"^(?=#+ )", MARK_SCHEME.sub("", lead), flags=re.MULTILINE)[-1]
    items = [(float(points), MISSED.split(text, 1)) for points, text in SCHEME_ITEM.findall(scheme)]
    return Question(
        notebook=notebook,
        id=cell_id(cell),
        points=points_of(cell),
        prompt=own if setting(cell, "task") else prompt,
        model_answer="" if setting(cell, "task") else own,
        items=[(points, " ".join(parts[0].split())) for points, parts in items],
        missed=[" ".join("".join(parts[1:]).split()) for _, parts in items],
        guidance=SCHEME_ITEM.sub("", scheme).strip(),
        attachments=cell.get("attachments", {}),
    )
