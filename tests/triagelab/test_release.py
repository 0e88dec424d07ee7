"""What students are handed: current, self-contained, and with nothing given away."""

import ast
import re
import shutil
import sys

import pytest
from nbclient import NotebookClient

from lesson_code import checked_exercises, swept
from scratch_course import ASSIGNMENTS, REPOSITORY, cell, printed, read
from triagestaff.model.cells import HIDDEN_TESTS, is_test
from triagestaff.model.code import Code
from triagestaff.model.files import read_tree
from triagestaff.model.packages import LIBRARIES_FILE, unpacked
from triagestaff.model.variants import mistakes

each_assignment = pytest.mark.parametrize("name", ASSIGNMENTS)
STUDENTS_HAVE = {*"numpy pandas sklearn scipy matplotlib IPython labcheck triagelab".split()}


def statements(source):
    """The simple statements of some code, spelled one way, if they are long enough to tell."""
    simple = (ast.Assign, ast.AugAssign, ast.Return)
    found = (
        ast.unparse(n.value)
        for n in ast.walk(ast.parse(source))
        if isinstance(n, simple) and n.value
    )
    return {text for text in found if len(text) > 30}


def released_code(name):
    folder = REPOSITORY / "release" / name
    cells = [found.source for found in read(folder).cells if found.cell_type == "code"]
    files = read_tree(folder) | unpacked((folder / LIBRARIES_FILE).read_bytes())
    return cells + [content.decode() for path, content in files.items() if path.endswith(".py")]


@pytest.mark.parametrize("name", swept())
def test_generated_files_are_up_to_date(built_lesson, name):
    built = built_lesson(name)
    assert read_tree(REPOSITORY / "release" / name) == read_tree(built.folder("release", name))
    committed, fresh = read(REPOSITORY / "solutions" / name), read(built.folder("solution", name))
    assert [(c.id, c.source) for c in committed.cells] == [(c.id, c.source) for c in fresh.cells]
    shown = (out.get("data", {}) for c in committed.cells for out in c.get("outputs", []))
    pictures = [data for data in shown if "image/png" in data]
    assert pictures and all(re.match(r'<img alt="\S+( \S+){4}', p["text/html"]) for p in pictures)
    assert not any(found.get("outputs") for found in ASSIGNMENTS[name].cells)


@each_assignment
def test_a_release_holds_no_hidden_test_or_mark_scheme(name):
    assignment, files = ASSIGNMENTS[name], read_tree(REPOSITORY / "release" / name)
    release = read(REPOSITORY / "release" / name)
    assert not [each for each in files if re.match("mistakes.py|limits.toml|private/", each)]
    assert not re.search(rb"BEGIN (SOLUTION|HIDDEN|MARK)", b"".join(files.values()))
    for test in assignment.tests:
        assert cell(release, test.id).source.strip() == HIDDEN_TESTS.sub("", test.source).strip()
    for question in assignment.questions:
        assert cell(release, question.id).source == "YOUR ANSWER HERE"


def test_no_release_holds_a_line_of_any_solution_or_mistake():
    secrets = set()
    for assignment in ASSIGNMENTS.values():
        for source in [e.reference for e in assignment.exercises.values()]:
            secrets |= statements(source)
        for mistake in mistakes(assignment):
            secrets |= statements(mistake.cell)
    assert len(secrets) > 200
    for name in ASSIGNMENTS:
        code = "\n".join(ast.unparse(ast.parse(source)) for source in released_code(name))
        code = re.sub(r'""".*?"""', "", code, flags=re.DOTALL)  # A docstring may name a call.
        assert [secret for secret in secrets if secret in code] == []


@each_assignment
def test_a_release_imports_only_what_students_have(name):
    own = {path.stem for path in (REPOSITORY / "release" / name).glob("*.py")}
    allowed = STUDENTS_HAVE | sys.stdlib_module_names | own
    for source in released_code(name):
        for node in ast.walk(ast.parse(source)):
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            if isinstance(node, ast.ImportFrom) and not node.level:
                modules = [node.module]
            assert {m.partition(".")[0] for m in modules} <= allowed


@pytest.mark.parametrize("name", swept())
def test_a_blank_release_runs_anywhere_and_says_not_attempted_yet(name, tmp_path):
    folder = shutil.copytree(REPOSITORY / "release" / name, tmp_path / "my work é")
    notebook = read(folder)
    cell(notebook, "setup").source = (
        "import sys; sys.modules.update(triagestaff=None, nbgrader=None)\n"
        + cell(notebook, "setup").source
        + "\nprint(sys.modules['triagelab'].__file__, sys.modules['labcheck'].__file__, sep='\\n')"
    )
    NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": folder}}).execute()

    bundled = [
        str(folder / LIBRARIES_FILE / package / "__init__.py")
        for package in ("triagelab", "labcheck")
    ]
    assert printed(cell(notebook, "setup")).splitlines() == bundled
    for found in notebook.cells:
        errors = [out for out in found.get("outputs", []) if out.output_type == "error"]
        assert errors or not (is_test(found) and "with checking" in found.source)
        for error in errors:
            blank = r"○ (\w+(\.\w+)?|This exercise): not attempted yet|○ \w+ has no value yet"
            assert re.match(blank, error.traceback[0]), (found.id, error)
            assert len(error.traceback) == 2


@each_assignment
def test_the_source_keeps_the_conventions(name):
    assignment = ASSIGNMENTS[name]
    assert all(found.id == found.metadata.nbgrader.grade_id for found in assignment.cells)
    assert 1 <= len(assignment.questions) <= 3
    for question in assignment.questions:
        assert sum(points for points, _ in question.items) == question.points
        secret = " ".join([question.model_answer, *(text for _, text in question.items)]).lower()
        for words in (each.lower().split() for each in question.missed):
            runs = (" ".join(words[i : i + 7]) for i in range(len(words) - 6))
            assert words and not [run for run in runs if run in secret]
        heading = f"{question.prompt.splitlines()[0]} ({question.points} points)"
        assert any(heading in each.source for each in read(REPOSITORY / "release" / name).cells)
        assert len(question.model_answer.split("\n\n")) == len(question.items)
    for exercise in (each for each in checked_exercises(assignment).values() if not each.is_choice):
        (defined,) = ast.parse(exercise.reference).body
        assert defined.name == exercise.name and ast.get_docstring(defined)
        assert {test.hidden for test in exercise.tests} == {True, False}


@each_assignment
def test_each_prediction_is_followed_by_a_folded_result_that_no_other_cell_needs(name):
    cells, asked = read(REPOSITORY / "release" / name).cells, []
    for number, found in enumerate(cells):
        if found.cell_type == "markdown" and "Predict first" in found.source:
            mine, result = cells[number + 1 : number + 3]
            asked.append(question := re.search(r'my_prediction\((".*"), "\?"', mine.source)[1])
            assert result.metadata.jupyter.source_hidden and result.source.startswith("# @title ")
            answer = re.search(rf'reveal\(\s*{question},\s*"(\w)"', result.source)[1]
            assert f"**{answer}.**" in found.source.partition("Predict first")[2]
            later = (Code(c.source) for c in cells[number + 3 :] if c.cell_type == "code")
            assert not any(Code(result.source).defines & code.free_names for code in later)
    assert len(set(asked)) == len(asked) > 0
