"""Each one-file handout runs in an empty folder, on Colab's versions and on our oldest."""

import json
import re
import shutil

import nbformat
import pytest
from packaging.version import Version

from environments import VERSIONS, environment  # noqa: F401
from lesson_code import checked_exercises
from lesson_figures import assert_expected_figures, assert_quoted_figures_were_printed
from scratch_course import ASSIGNMENTS, REPOSITORY, cell, code, printed
from triagestaff.commands.one_file import as_one_file
from triagestaff.model.cells import cell_id, is_test
from triagestaff.model.files import read_tree

pytestmark = pytest.mark.sweep

# One worker for each, so that both are built at once.
WHERE = [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in VERSIONS]


def handout(name, sources):
    notebook = nbformat.v4.reads(as_one_file(read_tree(REPOSITORY / "release" / name)))
    for found in notebook.cells:
        found.source = sources.get(cell_id(found), found.source).replace(', "?")', ', "a")')
    return notebook


@pytest.mark.parametrize("where", WHERE)
def test_failures_are_explained_there_too(environment, where, tmp_path):  # noqa: F811
    answers = {
        "euclidean": "def euclidean(a, b):\n    return np.sqrt(((a - b) ^ 2).sum(axis=-1))",
        "manhattan": "def manhattan(a, b)\n    return 0",
    }
    notebook = environment(where).execute(handout("02-knn", answers), tmp_path)
    said = printed(cell(notebook, "euclidean-examples"))
    assert "^ is not a power" in said and "Look at the operator in `(a - b) ^ 2`" in said
    assert "its cell stopped with SyntaxError" in printed(cell(notebook, "manhattan-examples"))
    for found in notebook.cells:
        assert cell_id(found) in answers or not re.search("labcheck|triagelab", printed(found))
    assert "○ not attempted" in printed(notebook.cells[-1])


@pytest.mark.parametrize("name", ASSIGNMENTS)
@pytest.mark.parametrize("where", WHERE)
def test_a_lesson_runs_without_error_or_warning(environment, where, name, tmp_path):  # noqa: F811
    solved = {cell.id: cell.code.source for cell in ASSIGNMENTS[name].code_cells}
    if (private := ASSIGNMENTS[name].folder / "private").exists():  # The hidden tests run too.
        shutil.copytree(private, tmp_path / "private")
    notebook, wanted = handout(name, solved), VERSIONS[where]
    ask = "import importlib.metadata, json\n"
    ask += f"print(json.dumps([importlib.metadata.version(name) for name in {list(wanted)}]))"
    notebook.cells.append(code(ask))
    environment(where).execute(notebook, tmp_path)

    installed = json.loads(printed(notebook.cells.pop()))
    assert list(map(Version, installed)) == list(map(Version, wanted.values()))
    for found in notebook.cells:
        for out in found.get("outputs", []):
            assert out.output_type != "error", f"{found.id}: {out.ename}: {out.evalue}"
            assert out.get("name") != "stderr", f"{found.id}: {out.text}"
        # A check prints the warnings of the calls that it makes.
        assert "(A warning" not in printed(found), f"{found.id}: {printed(found)}"
        assert not is_test(found) or re.search("✓|Points rise", printed(found)), found.id
    total = len(checked_exercises(ASSIGNMENTS[name]))
    assert printed(notebook.cells.pop()).startswith(f"{total} of {total} exercises pass")
    outputs = [out for found in notebook.cells for out in found.get("outputs", [])]
    assert any("image/png" in out.get("data", {}) for out in outputs)
    assert_expected_figures(name, notebook)
    assert_quoted_figures_were_printed(name, notebook)
