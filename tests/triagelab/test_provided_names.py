"""Running one of our cells does not overwrite a helper or a variable of the student's own."""

import ast
import dis
import re
from types import CodeType

import pytest

from lesson_code import right_answers
from scratch_course import ASSIGNMENTS
from triagestaff.model.cells import HIDDEN_TESTS
from triagestaff.model.variants import mistakes

SEVERAL_WORDS = re.compile(r"[A-Za-z0-9]_[A-Za-z0-9]|[a-z][A-Z]")


def names_set_by(source):
    """Loop variables and imports too, but not a comprehension's or a function's own names."""

    def stored(code, *kinds):
        for step in dis.get_instructions(code):
            if step.opname in kinds:
                yield step.argval
            elif isinstance(step.argval, CodeType):
                yield from stored(step.argval, "STORE_GLOBAL")

    return set(stored(compile(source, "cell", "exec"), "STORE_NAME", "STORE_GLOBAL"))


def names_chosen_in(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name


@pytest.fixture(scope="module")
def likely_names():
    """Those in any lesson's answers, right or wrong."""
    answers = []
    for name, assignment in ASSIGNMENTS.items():
        answers += assignment.references.values()
        answers += [variant.cell for variant in [*mistakes(assignment), *right_answers(name)]]
    return {name for answer in answers for name in names_chosen_in(answer)}


def test_every_way_to_set_a_name_is_seen():
    source = (
        "import a\nfrom x import y as b\ndef c(own): also_own = 1\n"
        "for d, *e in []:\n    with x as f: g = [own for own in x if (h := own)]"
    )
    assert names_set_by(source) == set("abcdefgh")


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_our_cells_set_only_names_that_a_student_would_not_choose(name, likely_names):
    ours = {
        (cell.id, found)
        for cell in ASSIGNMENTS[name].code_cells
        if cell.kind in ("provided", "test")
        for found in names_set_by(HIDDEN_TESTS.sub("", cell.code.source)) - {"check"}
    }
    assert ours
    risky = {pair for pair in ours if pair[1] in likely_names or not SEVERAL_WORDS.search(pair[1])}
    assert sorted(risky) == []
