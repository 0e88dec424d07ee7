"""What a cell's code defines and uses, read without running it."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

MAGIC = re.compile(r"^([ \t]*)(%%?[A-Za-z]|![^=]).*", re.MULTILINE)
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Code:
    source: str

    @cached_property
    def _parsed(self) -> tuple[list[ast.stmt], symtable.SymbolTable]:
        for text in (self.source, MAGIC.sub(r"\1pass", self.source)):
            try:
                with warnings.catch_warnings(action="ignore"):
                    return ast.parse(text).body, symtable.symtable(text, "cell", "exec")
            except UNPARSABLE:
                continue
        return [], symtable.symtable("", "cell", "exec")

    @cached_property
    def defines(self) -> set[str]:
        statements, table = self._parsed
        if not statements:  # A definition with a syntax error is still an attempt at it.
            return set(re.findall(r"^def +(\w+)", self.source, re.MULTILINE))
        return {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}

    @cached_property
    def uses(self) -> set[str]:
        """The global names that it reads, inside its functions too."""

        def read_in(table: symtable.SymbolTable) -> Iterator[str]:
            yield from (
                s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global()
            )
            for child in table.get_children():
                yield from read_in(child)

        return set(read_in(self._parsed[1]))

    @cached_property
    def functions(self) -> set[str]:
        return {s.name for s in self._parsed[0] if isinstance(s, ast.FunctionDef)}

    @cached_property
    def imports(self) -> set[str]:
        return {s.get_name() for s in self._parsed[1].get_symbols() if s.is_imported()}

    @cached_property
    def calls(self) -> set[str]:
        """The names that it calls outside its definitions, and so as soon as it runs."""
        nodes = (n for s in self._parsed[0] if not isinstance(s, DEFINITIONS) for n in ast.walk(s))
        return {
            n.func.id for n in nodes if isinstance(n, ast.Call) and isinstance(n.func, ast.Name)
        }

    @cached_property
    def definitions(self) -> list[str]:
        """Its imports, definitions and plain assignments: what is unlikely to hang."""
        return [text for text in self.statements(*DEFINITIONS, ast.Assign) if not Code(text).calls]

    @cached_property
    def without_plots(self) -> "Code":
        """The same code, less the statements that only draw one of the course's pictures."""
        drawing = [text for text in self.statements(ast.Expr) if text.startswith("plots.")]
        kept = [text for text in self.statements() if text not in drawing]
        return Code("\n".join(kept)) if drawing else self

    @cached_property
    def is_stub(self) -> bool:
        """Whether it holds nothing but definitions whose body is `raise NotImplementedError()`."""

        def blank(statement: ast.stmt) -> bool:
            if isinstance(statement, ast.FunctionDef):
                body = statement.body[ast.get_docstring(statement) is not None :]
                return len(body) == 1 and blank(body[0])
            return isinstance(statement, ast.Raise) and "NotImplementedError" in ast.dump(statement)

        return bool(self._parsed[0]) and all(map(blank, self._parsed[0]))

    def statements(self, *kinds: type[ast.AST]) -> list[str]:
        """Its top-level statements, or only those of some kinds, each as code of its own."""
        try:
            return [ast.unparse(s) for s in self._parsed[0] if isinstance(s, kinds or ast.stmt)]
        except UNPARSABLE:
            return []
