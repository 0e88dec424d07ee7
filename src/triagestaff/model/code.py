"""What a cell's code defines and uses, read without running it."""

import ast
import contextlib
import re
import symtable
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeVar

# IPython's own lines: %magic, !shell, x = !shell, ?help and help?
MAGIC = re.compile(
    r"^([ \t]*)(?:(?:\w+ *= *)?(?:%%?[A-Za-z]|![^=\n]).*|\?.*|[\w.*]+\?\??[ \t]*(?:#.*)?$)",
    re.MULTILINE,
)
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
IMPORTS = (ast.Import, ast.ImportFrom)
DEFINITIONS = (*IMPORTS, ast.FunctionDef, ast.ClassDef)
PROMPT = re.compile(
    r"^(>>>|\.\.\.|In \[\d+\]:| +\.\.\.:)( |$)", re.MULTILINE
)  # pasted with the code
SHOWING = re.compile(r"\b(print|display|Markdown|HTML|Latex|format|dedent|strip|join)$")
Parsed = tuple[list[ast.stmt], symtable.SymbolTable]


def _parse(source: str) -> Parsed | None:
    for text in (source, MAGIC.sub(r"\1pass", source)):
        with contextlib.suppress(*UNPARSABLE), warnings.catch_warnings(action="ignore"):
            return ast.parse(text).body, symtable.symtable(text, "cell", "exec")
    return None


@dataclass(frozen=True)
class Code:
    source: str

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).copy().items() if name != "_parsed"}

    @cached_property
    def _parsed(self) -> Parsed:
        text = self.runnable
        return (
            _parse(text) or _parse(PROMPT.sub("", text)) or ([], symtable.symtable("", "", "exec"))
        )

    @cached_property
    def runnable(self) -> str:
        """Without an indent before its first line, which each version of IPython takes off."""
        if not (indent := re.match(r"(?:[ \t]*\n)*([ \t]+)\S", self.source)):
            return self.source
        as_on_colab = re.sub(rf"(?m)^{indent[1]}", "", self.source)
        return next(filter(_parse, [textwrap.dedent(self.source), as_on_colab]), self.source)

    @property
    def body(self) -> list[ast.stmt]:
        return self._parsed[0]

    def nodes(self) -> Iterator[ast.AST]:
        return (node for statement in self.body for node in ast.walk(statement))

    @cached_property
    def defines(self) -> set[str]:
        statements, table = self._parsed
        if not statements:  # A definition with a syntax error is still an attempt at it.
            found = re.findall(r"^(?:(?:def|class) +(\w+)|(\w+) *=)", self.source, re.MULTILINE)
            return {"".join(groups) for groups in found}
        bound = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
        return bound - self._only_in_comprehensions

    @cached_property
    def _only_in_comprehensions(self) -> set[str]:
        """From Python 3.12 the symbol table lists their variables as the cell's own."""
        if "for" not in self.source:
            return set()
        loops = [node for node in self._run_at_once() if hasattr(node, "generators")]
        inside = {node for loop in loops for node in ast.walk(loop) if isinstance(node, ast.Name)}
        outside = {n.id for n in self.nodes() if isinstance(n, ast.Name) and n not in inside}
        targets = (each.target for each in self._run_at_once() if type(each) is ast.comprehension)
        names = {n.id for target in targets for n in ast.walk(target) if isinstance(n, ast.Name)}
        return names - outside - self.functions - self.classes - self.imports

    @cached_property
    def changes(self) -> set[str]:
        """The names whose objects it may alter, as in `model.fit(X)` or `table["a"] = 0`."""
        found = set()
        for node in self._run_at_once():
            target: ast.AST | None = None
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                target = node.value.func if isinstance(node.value.func, ast.Attribute) else None
            elif isinstance(node, ast.Attribute | ast.Subscript) and isinstance(
                node.ctx, ast.Store
            ):
                target = node
            while isinstance(target, ast.Attribute | ast.Subscript):
                target = target.value
            if isinstance(target, ast.Name):
                found.add(target.id)
        return found

    @cached_property
    def uses(self) -> set[str]:
        """The global names that it reads, inside its functions too."""

        def read_in(table: symtable.SymbolTable) -> Iterator[str]:
            yield from (
                s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global()
            )
            for child in table.get_children():
                yield from read_in(child)

        table = self._parsed[1]
        return set(read_in(table)) - (self._only_in_comprehensions & set(table.get_identifiers()))

    @cached_property
    def free_names(self) -> set[str]:
        """The names that it needs from other cells."""
        free, twice = self.uses - self.defines, self.uses & self.defines
        for statement in self.body:
            names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
            if isinstance(statement, ast.Assign | ast.Expr):  # as in `rows = rows[:5]`
                stored = {name.id for name in names if isinstance(name.ctx, ast.Store)}
                looped = any(isinstance(node, ast.comprehension) for node in ast.walk(statement))
                read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
                free |= twice & read - (stored if looped else set())
            twice -= {name.id for name in names} | {getattr(statement, "name", "")}
            twice -= {
                (alias.asname or alias.name)
                for alias in getattr(statement, "names", [])
                if isinstance(alias, ast.alias)
            }
        return free

    @cached_property
    def strings(self) -> set[str]:
        constants = (node.value for node in self.nodes() if isinstance(node, ast.Constant))
        return {value for value in constants if isinstance(value, str)}

    @cached_property
    def remarks(self) -> str:
        """Outside its definitions: its comments, and the text that it only shows or keeps."""
        if shown := re.match(r"\s*%%(?:markdown|html|latex)\b(.*)", self.source, re.DOTALL):
            return shown[1]
        comments = re.findall(r"^(?:[^\s#][^#\n]*)?#(.*)", self.source, re.MULTILINE)
        telling = (s for s in self.body if isinstance(s, ast.Expr | ast.Assign) and _only_shows(s))
        constants = (n.value for s in telling for n in ast.walk(s) if isinstance(n, ast.Constant))
        return "\n".join([*comments, *(value for value in constants if isinstance(value, str))])

    @cached_property
    def functions(self) -> set[str]:
        return {s.name for s in self.body if isinstance(s, ast.FunctionDef)}

    @cached_property
    def classes(self) -> set[str]:
        return {s.name for s in self.body if isinstance(s, ast.ClassDef)}

    @cached_property
    def imports(self) -> set[str]:
        return {s.get_name() for s in self._parsed[1].get_symbols() if s.is_imported()}

    @cached_property
    def origins(self) -> dict[str, str]:
        """What each name that it imports, and does not set in any other way, stands for."""
        found = {}
        for statement in self.body:
            if isinstance(statement, IMPORTS):
                for alias in statement.names:
                    module = getattr(statement, "module", "")
                    found[alias.asname or alias.name] = f"{module}.{alias.name}"
        assigned = {s.get_name() for s in self._parsed[1].get_symbols() if s.is_assigned()}
        return {name: origin for name, origin in found.items() if name not in assigned}

    @cached_property
    def variables(self) -> set[str]:
        return self.defines - self.imports - self.functions - self.classes

    @cached_property
    def modules(self) -> set[str]:
        """What it imports anywhere, by full name. Some of `a.b` in `from a import b` are none."""
        found = set()
        for node in self.nodes() if "import" in self.source else ():
            if isinstance(node, ast.Import):
                found |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                found |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        return found

    def _run_at_once(self) -> Iterator[ast.AST]:
        return (n for s in self.body if not isinstance(s, DEFINITIONS) for n in ast.walk(s))

    @cached_property
    def calls(self) -> set[str]:
        """The names that it calls outside its definitions, and so as soon as it runs."""
        return {
            node.func.id
            for node in self._run_at_once()
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
        }

    @cached_property
    def only_defines(self) -> bool:
        """Whether running it does nothing but give values to the names in `defines`."""

        def plain(statement: ast.stmt) -> bool:
            if isinstance(statement, ast.Assign):
                named = all(isinstance(target, ast.Name) for target in statement.targets)
                return named and isinstance(statement.value, ast.Constant | ast.Lambda)
            if isinstance(statement, ast.ImportFrom):
                return statement.names[0].name != "*"
            if isinstance(statement, ast.ClassDef):
                body = statement.body[ast.get_docstring(statement) is not None :]
                return not statement.decorator_list and all(map(plain, body))
            if isinstance(statement, ast.FunctionDef):
                return not statement.decorator_list
            return isinstance(statement, ast.Import) or _is_blank(statement)

        reaches_out = re.search(r"\b(global|globals|exec|eval|get_ipython)\b", self.source)
        return (
            bool(self.body) and not (self.has_magic or reaches_out) and all(map(plain, self.body))
        )

    @cached_property
    def only_lists(self) -> bool:
        """Whether it only gives names to lists of constants, as the answer to a choice does."""
        parts = ast.Assign | ast.List | ast.Constant | ast.expr_context
        return bool(self.body and not self.has_magic) and all(
            isinstance(node, parts) or (isinstance(node, ast.Name) and type(node.ctx) is ast.Store)
            for node in self.nodes()
        )

    @cached_property
    def has_magic(self) -> bool:
        return bool(MAGIC.search(self.source))

    @cached_property
    def definitions(self) -> list[str]:
        """Its imports, definitions and plain assignments: what is unlikely to hang."""
        return [text for text in self.statements(*DEFINITIONS, ast.Assign) if not Code(text).calls]

    @cached_property
    def is_stub(self) -> bool:
        """Whether it holds nothing but `raise NotImplementedError()`, in definitions or alone."""
        return bool(self.body) and all(map(_is_blank, self.body))

    def statements(self, *kinds: type[ast.AST]) -> list[str]:
        """Its top-level statements, or only those of some kinds, each as code of its own."""
        try:
            return [ast.unparse(s) for s in self.body if isinstance(s, kinds or ast.stmt)]
        except UNPARSABLE:
            return []

    def without_wording(self, titles: bool = False) -> str:
        """The same for code that differs only in its layout, comments and docstrings.

        With `titles`, so it is for the phrases in statements that only print or draw.
        """
        module = ast.Module(Code(self.source).body, [])
        for node in ast.walk(module):
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
                del node.body[0]
            for part in ast.walk(node) if titles and isinstance(node, ast.Expr) else ():
                if isinstance(part, ast.Constant) and " " in str(part.value):
                    part.value = ""
                elif isinstance(part, ast.keyword) and re.search("title|label", part.arg or ""):
                    part.value = ast.Constant("")
        magics = re.findall(r"^\s*[%!].*", self.source, re.MULTILINE)
        return "\n".join([ast.unparse(module), *magics]) if module.body else ""


def _only_shows(statement: ast.Expr | ast.Assign) -> bool:
    """Unlike a call that gives a plot its title, or a file its text."""
    call = statement.value
    return not isinstance(call, ast.Call) or bool(SHOWING.search(ast.unparse(call.func)))


def _is_blank(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        body = statement.body[ast.get_docstring(statement) is not None :]
        return bool(body) and all(map(_is_blank, body))
    return isinstance(statement, ast.Raise) and "NotImplementedError" in ast.dump(statement)


class HasCode(Protocol):
    @property
    def code(self) -> Code: ...


Cell = TypeVar("Cell", bound=HasCode)


def supplying(
    names: Iterable[str],
    cells: Sequence[Cell],
    known: Iterable[str] = (),
    mutable: Iterable[str] = (),
) -> list[Cell]:
    """The cells that define these names, and in turn those that define what they use.

    So do the cells that may alter one of them, if it is among the `mutable` names.
    """
    wanted, known, mutable, found = set(names), set(known), set(mutable), set[int]()

    def supplies(code: Code) -> bool:
        return bool(code.defines & wanted or code.changes & wanted & mutable)

    while more := [i for i, cell in enumerate(cells) if i not in found and supplies(cell.code)]:
        found.update(more)
        for i in more:
            wanted |= cells[i].code.free_names - known
    return [cells[i] for i in sorted(found)]
