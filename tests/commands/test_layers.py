"""Imports run only downward."""

import ast
import graphlib
import importlib.util
import re
import subprocess
import sys

import pytest

from scratch_course import REPOSITORY

SOURCE = REPOSITORY / "src"
LAYERS = "labcheck model sandbox engine term pages lms gradescope plugins commands".split()


def layer_of(module):
    parts = module.split(".")
    return parts[1] if parts[0] == "triagestaff" and len(parts) > 1 else parts[0]


def imported_by(path):
    package = ".".join(path.relative_to(SOURCE).parts[:-1])
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_nothing_above_it_and_no_subject(layer):
    folder = SOURCE / layer if layer == "labcheck" else SOURCE / "triagestaff" / layer
    used = {layer_of(name) for path in folder.rglob("*.py") for name in imported_by(path)}
    assert used and not used & {*LAYERS[LAYERS.index(layer) + 1 :], "triagelab"}
    assert layer != "labcheck" or "sklearn" not in used


@pytest.mark.parametrize("layer", LAYERS[LAYERS.index("engine") + 1 :])
def test_no_layer_above_the_engine_asks_which_kind_an_assignment_is(layer):
    files = list((SOURCE / "triagestaff" / layer).rglob("*.py"))
    assert files and not [p for p in files if "has_setup" in p.read_text()]


def test_the_checkers_parts_import_only_downward_and_in_no_circle():
    order = "wording lesson axes failures checks explain notebook".split()
    package = SOURCE / "labcheck"
    names = {
        path: ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")
        for path in package.rglob("*.py")
        if path != package / "__init__.py"
    }
    assert {name.split(".")[1] for name in names.values()} == set(order)
    graph = {}
    for path, name in names.items():
        used = [each for each in imported_by(path) if each.startswith("labcheck.")]
        graph[name] = {each if each in names.values() else each.rpartition(".")[0] for each in used}
        above = order[order.index(name.split(".")[1]) + 1 :]
        assert not [each for each in used if each.split(".")[1] in above], name
    graphlib.TopologicalSorter(graph).prepare()


def test_the_tests_have_one_folder_for_each_package():
    folders = {path.name for path in (REPOSITORY / "tests").glob("[!._]*/") if path.is_dir()}
    assert folders == {*LAYERS, "triagelab", "support", "released"}


def test_every_package_has_its_place_and_is_on_the_architecture_page():
    packages = {path.parent.name for path in SOURCE.glob("triagestaff/*/__init__.py")}
    assert packages == set(LAYERS[1:])
    page = (REPOSITORY / "docs" / "architecture.md").read_text("utf-8")
    assert re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE)[: len(LAYERS)] == LAYERS[::-1]


def test_the_help_loads_none_of_the_heavy_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "triagestaff", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "grade" in done.stdout
    assert not re.search(
        r"\| +(nbgrader|nbformat|numpy|rich|traitlets)$", done.stderr, re.MULTILINE
    )


def test_the_rules_for_marks_reach_no_file_no_gradebook_and_no_clock():
    files = list((SOURCE / "triagestaff" / "term" / "rules").glob("*.py"))
    used = {name for path in files for name in imported_by(path)}
    outside = r"^(os|io|pathlib|time|nbgrader|sqlalchemy)\b|term\.(course|ledger|term|sync)|\.now$"
    assert used and not [name for name in used if re.search(outside, name)]
    assert not [path for path in files if re.search(r"\b(now|today|open)\(", path.read_text())]
