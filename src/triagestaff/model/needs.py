"""What each test takes from the cells above it: the student's names, and provided helpers."""

from collections.abc import Sequence
from dataclasses import dataclass

from .code import IMPORTS, Code, supplying


@dataclass(frozen=True)
class SourceCell:
    id: str
    code: Code
    kind: str  # setup, answer, test or provided


@dataclass(frozen=True)
class Needs:
    theirs: set[str]  # names that come from the student's process
    helpers: list[SourceCell]  # cells that the judge runs first


def needs_of_tests(cells: Sequence[SourceCell]) -> dict[str, Needs]:
    found, theirs, variables = {}, set[str](), set[str]()
    above: list[SourceCell] = []
    for cell in cells:
        code = cell.code
        if cell.kind == "answer":
            # A test may lean on an import that stands beside the answer.
            own = code.defines - (code.imports - {cell.id})
            imports = [
                text for text in code.statements(*IMPORTS) if cell.id not in Code(text).defines
            ]
            above.append(SourceCell(cell.id, Code("\n".join(imports)), cell.kind))
            theirs |= own
            continue
        if cell.kind == "test":
            wanted = code.free_names | code.strings & theirs
            helpers = supplying(wanted - theirs, above, theirs, variables)
            wanted = wanted.union(*(helper.code.uses for helper in helpers))
            found[cell.id] = Needs(wanted & theirs, helpers)
        else:
            theirs -= code.defines - code.free_names
        variables |= code.variables
        if cell.kind != "setup":
            above.append(cell)
    return found
