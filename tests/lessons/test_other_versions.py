"""Every lesson, with its hidden tests, runs on Colab's versions and on the oldest that we allow."""

import json
import shutil

import pytest
from packaging.version import Version

from environments import VERSIONS, environment  # noqa: F401
from lesson_figures import assert_expected_figures, assert_quoted_figures_were_printed
from scratch_course import ASSIGNMENTS, REPOSITORY, code, printed, read
from triagestaff.model.assignment import is_test

pytestmark = pytest.mark.sweep

# One worker for each, so that both are built at once.
WHERE = [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in VERSIONS]


@pytest.mark.parametrize("name", ASSIGNMENTS)
@pytest.mark.parametrize("where", WHERE)
def test_a_lesson_runs_without_error_or_warning(environment, where, name, tmp_path):  # noqa: F811
    folder = shutil.copytree(ASSIGNMENTS[name].folder, tmp_path / name)
    notebook, wanted = read(folder), VERSIONS[where]
    ask = "import importlib.metadata, json\n"
    ask += f"print(json.dumps([importlib.metadata.version(name) for name in {list(wanted)}]))"
    notebook.cells.append(code(ask))
    environment(where).execute(notebook, folder, PYTHONPATH=str(REPOSITORY / "src"))

    installed = json.loads(printed(notebook.cells.pop()))
    assert list(map(Version, installed)) == list(map(Version, wanted.values()))
    for found in notebook.cells:
        for out in found.get("outputs", []):
            assert out.output_type != "error", f"{found.id}: {out.ename}: {out.evalue}"
            assert out.get("name") != "stderr", f"{found.id}: {out.text}"
        # A check prints the warnings of the calls that it makes.
        assert "(A warning" not in printed(found), f"{found.id}: {printed(found)}"
        assert not is_test(found) or "✓" in printed(found), found.id
    outputs = [out for found in notebook.cells for out in found.get("outputs", [])]
    assert any("image/png" in out.get("data", {}) for out in outputs)
    assert_expected_figures(name, notebook)
    assert_quoted_figures_were_printed(notebook)
