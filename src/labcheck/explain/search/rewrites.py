"""Edits that put other code around an expression, or in its place. `_` stands for it."""

import ast
from collections.abc import Iterator, Sequence

NAN = ("np.nan", "numpy.nan", "math.nan", "float('nan')", "nan")
MAKERS = ("zeros", "empty", "full", "array", "zeros_like", "empty_like", "full_like")
# For any value that is read or worked out. A slice keeps an edit off single numbers.
AROUND = {
    "container": ["_np.asarray(_[:])", "list(_)"],
    "new axis": ["_[:, None]"],
    "transposed": ["_np.transpose(_[:])"],
    "step": ["abs(_)", "_np.log(_)", "_np.unique(_[:])", "sorted(_)"],
    "arithmetic": ["-_", "1 - _", "_np.exp(_)", "_np.sqrt(_)", "_ ** 2", "_.sum(-1)", "_.mean(-1)"],
}


def rewrites(node: ast.AST, parent: ast.AST, variables: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each with its kind. `variables` are the function's own."""
    read = isinstance(node, ast.Name) and node.id in variables and type(node.ctx) is ast.Load
    read |= (
        type(node) is ast.Attribute
        and type(node.ctx) is ast.Load
        and ast.unparse(node).startswith("self.")
    )
    if read or isinstance(node, ast.Call | ast.BinOp):
        yield from ((kind, text) for kind, texts in AROUND.items() for text in texts)
        if isinstance(parent, ast.Slice | ast.Subscript) or _is_call(parent, "range", "arange"):
            yield from (("off by one", f"_ {sign} 1") for sign in "+-")
        if isinstance(parent, ast.For | ast.comprehension) and node is parent.iter:
            for text in ("_.items()", "_.values()", "enumerate(_)", "range(len(_))", "range(_)"):
                yield "loop over", text
    if read:
        yield "element type", "_.astype(float, copy=False)"
    if _is_call(node, *MAKERS):
        yield from (("element type", f"_.astype({kind})") for kind in ("float", "int", "object"))
    yield from _pitfalls(node)


def _pitfalls(node: ast.AST) -> Iterator[tuple[str, str]]:
    text = ast.unparse
    match node:
        case ast.BinOp(ast.List([ast.BinOp() | ast.List() as row]), ast.Mult(), count):
            yield "shared rows", f"[{text(row)} for _i in range({text(count)})]"
        case ast.BinOp(top, ast.Div(), bottom):
            yield "zero", f"({text(top)}) / _np.where(({text(bottom)}) == 0, 1, {text(bottom)})"
        case ast.Compare(left, [test], [right]) if text(right) in NAN:
            turned = "~" if isinstance(test, ast.NotEq | ast.IsNot) else ""
            yield "nan test", f"{turned}_np.isnan({text(left)})"
        case ast.Subscript(table, ast.Tuple([ast.Slice(None, None), columns]), ast.Load()):
            yield "index", f"{text(table)}[range(len({text(table)})), {text(columns)}]"
        case ast.Call(ast.Name("max" | "min" | "sorted" as name), [ast.Name(tally)], []):
            yield "option", f"{name}({tally}, key={tally}.get)"
        case ast.BoolOp(ast.Or(), [ast.Compare(left, [ast.Eq()], [first]), *rest]) if all(
            isinstance(each, ast.Constant) for each in rest
        ):
            yield "either", f"{text(left)} in [{', '.join(map(text, [first, *rest]))}]"
        case ast.Call(ast.Name("len"), [table], []):
            yield "length", f"_np.shape({text(table)})[-1]"
        case ast.Call(ast.Attribute(table, "reshape"), _, _):
            yield "reshape", f"{text(table)}.T"
        case ast.Call(_, [left, right], []) if ast.Starred not in (type(left), type(right)):
            yield from (("function", f"({text(left)}) {sign} ({text(right)})") for sign in "+*")


def _is_call(node: ast.AST, *names: str) -> bool:
    function = getattr(node, "func", None)
    return getattr(function, "attr", getattr(function, "id", "")) in names
