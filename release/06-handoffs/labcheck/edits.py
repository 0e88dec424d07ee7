"""The small changes that undo a usual slip, as edits of a function's syntax tree."""

import ast
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

# What a student is told to look at, likeliest first. None of them says what to change it to.
KINDS = {
    "axis": "the axis of `{}`",
    "axes": "the axis of `{}`, and of the calls like it",
    "kept axis": "the shape of `{}`, which has lost an axis",
    "stable": "what `{}` does with ties",
    "copy": "whether `{}` works on a copy",
    "indent": "how far `{}` is indented",
    "overwrite": "what `{}` does to the value so far",
    "comparison": "the comparison `{}`",
    "line order": "the order of `{}` and the line after it",
    "function": "which function `{}` calls",
    "fall through": "what happens after `{}` has applied",
    "brackets": "which step comes first in `{}`",
    "index": "the indices in `{}`",
    "option": "the options of `{}`, and their defaults",
    "surplus": "whether all of `{}` is needed",
    "operator": "the operator in `{}`",
    "number": "the number in `{}`",
    "argument order": "the order of the arguments in `{}`",
    "name": "which variables `{}` uses",
    "transposed": "which way round the tables in `{}` lie",
    "step": "whether a step is missing from `{}`",
}
REDUCTIONS = """sum mean max min amax amin prod std var median ptp argmax argmin any all norm nansum
    nanmean percentile quantile concatenate logsumexp count_nonzero average append sort
    apply stack ptp nanmax cumsum diff""".split()
RELATED = [
    group.split()
    for group in """min max, argmin argmax, minimum maximum, idxmin idxmax, std var,
    sum mean prod max nansum, any all, log log2 log10 exp, mean median nanmean, sort argsort,
    floor ceil, max argmax,
    min argmin, percentile quantile, hstack vstack, zeros ones, iloc loc, sqrt square, keys values,
    bisect_left bisect_right, cdf sf pmf, random normal, uniform normal, sum len,
    min minimum, max maximum""".split(",")
]
OPTIONS = {
    "std": "ddof=0",
    "var": "ddof=0",
    "searchsorted": "side='right'",
    "digitize": "right=True",
    "sorted": "reverse=True",
    "cut": "right=False",
    "value_counts": "normalize=True",
    **dict.fromkeys(("zeros_like", "empty_like", "full"), "dtype=float"),
    **dict.fromkeys(("zeros", "empty"), "dtype=int"),
}
OPERATORS = [[ast.Add, ast.Sub, ast.Mult, ast.Div], [ast.BitAnd, ast.BitOr]]
MISTYPED = {ast.BitXor: ast.Pow, ast.FloorDiv: ast.Div, ast.Pow: ast.Mult, ast.MatMult: ast.Mult}
COMPARISONS = [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq]
# Arithmetic is not among these: some factor or power nearly always fits a few examples.
STEPS = "abs({})", "_np.log({})", "_np.unique({})", "sorted({})"


@dataclass
class Edit:
    kind: str
    at: ast.AST  # what to quote
    changes: list[tuple[ast.AST, str, Any]]  # a node, a field of it, and that field's new value


def edits_of(function: ast.FunctionDef) -> list[Edit]:
    found = list(_Edits(function).all())
    return sorted(found, key=lambda edit: list(KINDS).index(edit.kind))


def _expression(text: str) -> Any:
    return ast.parse(text.strip(), mode="eval").body


def _called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", getattr(call.func, "id", "")))


def _with_option(call: ast.Call, option: str) -> tuple[ast.AST, str, Any]:
    new = _expression(f"f({option})").keywords[0]
    return call, "keywords", [*(k for k in call.keywords if k.arg != new.arg), new]


class _Edits:
    def __init__(self, function: ast.FunctionDef) -> None:
        self.function = function
        body = function.body[ast.get_docstring(function) is not None :]
        self.nodes = [node for statement in body for node in ast.walk(statement)]
        self.parents = {c: n for n in [function, *self.nodes] for c in ast.iter_child_nodes(n)}
        self.parameters = [argument.arg for argument in function.args.args]
        stored = (n.id for n in self.nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store)
        self.variables = list(dict.fromkeys([*self.parameters, *stored]))

    def all(self) -> Iterator[Edit]:
        calls = [n for n in self.nodes if isinstance(n, ast.Call) and _called(n) in REDUCTIONS]
        for option in ("axis=0", "axis=1", "axis=-1", "keepdims=True") * (len(calls) > 1):
            for some in (calls, [c for c in calls if all(k.arg != "axis" for k in c.keywords)]):
                if len(some) > 1:
                    kind = "axes" if "axis" in option else "kept axis"
                    yield Edit(kind, some[0], [_with_option(call, option) for call in some])
        for node in [self.function, *self.nodes]:
            yield from getattr(self, f"_in_{type(node).__name__}", lambda _: ())(node)
            if isinstance(getattr(node, "body", None), list):
                yield from self._in_block(node)
            read = (
                isinstance(node, ast.Name)
                and node.id in self.variables
                and type(node.ctx) is ast.Load
            )
            if read or isinstance(node, ast.Call | ast.BinOp):
                at = self._around(node) if read else node
                yield self._swap("transposed", node, f"_np.transpose({ast.unparse(node)})", at)
                if getattr(node, "id", "") in self.parameters:
                    yield self._swap("copy", node, f"{ast.unparse(node)}.copy()", at)
                for step in STEPS:
                    yield self._swap("step", node, step.format(ast.unparse(node)), at)

    def _swap(self, kind: str, old: ast.AST, new: Any, at: ast.AST | None = None) -> Edit:
        new, parent = _expression(new) if isinstance(new, str) else new, self.parents[old]
        for name, value in ast.iter_fields(parent):
            if value is old or isinstance(value, list) and old in value:
                changed = (
                    [new if v is old else v for v in value] if isinstance(value, list) else new
                )
                return Edit(kind, at or old, [(parent, name, changed)])
        raise LookupError(old)

    def _around(self, node: ast.AST) -> ast.AST:
        """Enough code to find a name or a number by."""
        parent = self.parents[node]
        while isinstance(parent, ast.Tuple | ast.Slice | ast.UnaryOp | ast.Attribute | ast.List):
            parent = self.parents[parent]
        return parent if hasattr(parent, "lineno") else node

    def _in_block(self, node: Any) -> Iterator[Edit]:
        body = node.body
        for i, (first, second) in enumerate(itertools.pairwise(body)):
            if first not in self.nodes:
                continue
            if not isinstance(second, ast.Return):
                yield Edit(
                    "line order",
                    first,
                    [(node, "body", [*body[:i], second, first, *body[i + 2 :]])],
                )
        for i, statement in enumerate(body):
            if isinstance(statement, ast.For | ast.While) and len(statement.body) > 1:
                before, after, inside = body[:i], body[i + 1 :], statement.body
                out = [*before, statement, inside[-1], *after]
                yield Edit(
                    "indent", inside[-1], [(statement, "body", inside[:-1]), (node, "body", out)]
                )
                up = [*before, inside[0], statement, *after]
                yield Edit(
                    "indent", inside[0], [(statement, "body", inside[1:]), (node, "body", up)]
                )
            for earlier in body[:i] if isinstance(statement, ast.For) else ():
                if isinstance(earlier, ast.Assign):
                    yield Edit("indent", earlier, [(statement, "body", [earlier, *statement.body])])
            if isinstance(statement, ast.If) and not statement.orelse:
                yield from self._falling_through(node, i)
            if isinstance(statement, ast.For) and body[i + 1 : i + 2]:
                into = [
                    (statement, "body", [*statement.body, body[i + 1]]),
                    (node, "body", body[: i + 1] + body[i + 2 :]),
                ]
                yield Edit("indent", body[i + 1], into)

    def _falling_through(self, node: Any, at: int) -> Iterator[Edit]:
        """An `if` that should end its loop, or whose followers should be `elif`."""
        first = node.body[at]
        if isinstance(node, ast.For):
            yield Edit(
                "fall through", first, [(first, "body", [*first.body, *ast.parse("break").body])]
            )
        chain = list(itertools.takewhile(lambda s: isinstance(s, ast.If), node.body[at:]))
        if len(chain) > 1:
            joined = [(a, "orelse", [b]) for a, b in itertools.pairwise(chain)]
            rest = node.body[: at + 1] + node.body[at + len(chain) :]
            yield Edit("fall through", first, [*joined, (node, "body", rest)])

    def _in_Assign(self, node: ast.Assign) -> Iterator[Edit]:
        target, value = ast.unparse(node.targets[0]), ast.unparse(node.value)
        if isinstance(node.targets[0], ast.Name | ast.Subscript):
            for operator in "+-*":
                yield self._swap("overwrite", node.value, f"{target} {operator} ({value})", node)
        if value in self.parameters:
            yield self._swap("copy", node.value, f"{value}.copy()", node)

    def _in_AugAssign(self, node: ast.AugAssign) -> Iterator[Edit]:
        target, value = ast.unparse(node.target), ast.unparse(node.value)
        anew = ast.unparse(ast.BinOp(_expression(target), node.op, node.value))
        yield self._swap("copy", node, ast.parse(f"{target} = {anew}").body[0])
        yield self._swap("overwrite", node, ast.parse(f"{target} = {value}").body[0])
        yield from self._operators(node)

    def _operators(self, node: ast.BinOp | ast.AugAssign) -> Iterator[Edit]:
        own = type(node.op)
        others = [other for group in OPERATORS if own in group for other in group if other != own]
        for other in [*others, *filter(None, [MISTYPED.get(own)])]:
            yield Edit("operator", node, [(node, "op", other())])

    def _in_BinOp(self, node: ast.BinOp) -> Iterator[Edit]:
        yield from self._operators(node)
        left, right = node.left, node.right
        yield from (self._swap("surplus", node, part) for part in (left, right))
        if isinstance(node.op, ast.Sub | ast.Div):
            yield Edit("argument order", node, [(node, "left", right), (node, "right", left)])
        if isinstance(left, ast.Call) and left.args:  # f(x) ** 2 for f(x ** 2)
            moved = ast.Call(
                left.func, [ast.BinOp(left.args[0], node.op, right), *left.args[1:]], left.keywords
            )
            yield self._swap("brackets", node, ast.unparse(moved))
        last = left
        while isinstance(last, ast.BinOp):  # a * b - 1 for a * (b - 1)
            inner = _expression(ast.unparse(ast.BinOp(last.right, node.op, right)))
            outer = self._swap("brackets", node, left)
            yield Edit("brackets", node, [*outer.changes, (last, "right", inner)])
            last = last.right
        if isinstance(right, ast.BinOp):
            inner = ast.BinOp(left, node.op, right.left)
            yield self._swap("brackets", node, ast.unparse(ast.BinOp(inner, right.op, right.right)))

    def _in_BoolOp(self, node: ast.BoolOp) -> Iterator[Edit]:
        yield Edit(
            "operator", node, [(node, "op", ast.Or() if type(node.op) is ast.And else ast.And())]
        )

    def _in_UnaryOp(self, node: ast.UnaryOp) -> Iterator[Edit]:
        yield self._swap("surplus", node, node.operand)

    def _in_Compare(self, node: ast.Compare) -> Iterator[Edit]:
        for i, own in enumerate(node.ops):
            for other in COMPARISONS if type(own) in COMPARISONS else ():
                if other is not type(own):
                    yield Edit(
                        "comparison",
                        node,
                        [(node, "ops", [*node.ops[:i], other(), *node.ops[i + 1 :]])],
                    )

    def _in_Call(self, node: ast.Call) -> Iterator[Edit]:
        name, plain = _called(node), isinstance(node.func, ast.Name)
        if name in REDUCTIONS:
            numpy = [(node, "func", _expression(f"_np.{name}"))] * plain
            if plain and any(keyword.arg == "axis" for keyword in node.keywords):
                yield Edit("function", node, [*numpy])
                return
            for axis in ("0", "1", "-1", "2", "None"):
                yield Edit("axis", node, [_with_option(node, f"axis={axis}"), *numpy])
            keep = _with_option(node, "keepdims=True")
            yield Edit("kept axis", node, [keep])
            if not node.keywords:
                both = [*_with_option(node, "axis=1")[2], *keep[2]]
                yield Edit("axis", node, [(node, "keywords", both)])
        if name in ("argsort", "sort_values"):
            yield Edit("stable", node, [_with_option(node, "kind='stable'")])
        for other in {other: 0 for group in RELATED if name in group for other in group}:
            if other != name:
                yield Edit("function", node, [(node.func, "id" if plain else "attr", other)])
        for option in filter(None, [OPTIONS.get(name), *(f"{p}={p}" for p in self.parameters)]):
            if option.partition("=")[0] not in self.used or option in OPTIONS.values():
                yield Edit("option", node, [_with_option(node, option)])
        if node.args and isinstance(first := node.args[0], ast.Call) and first.args:
            outer = ast.Call(node.func, [first.args[0], *node.args[1:]], node.keywords)
            turned = ast.Call(first.func, [outer, *first.args[1:]], first.keywords)
            yield self._swap("brackets", node, ast.unparse(turned))
        for word in ("size", "axis") * (bool(node.args) and not node.keywords):
            named = _with_option(node, f"{word}={ast.unparse(node.args[-1])}")
            yield Edit("option", node, [(node, "args", node.args[:-1]), named])
        for keyword in node.keywords:
            kind = "axis" if keyword.arg == "axis" else "option"
            yield Edit(
                kind, node, [(node, "keywords", [k for k in node.keywords if k is not keyword])]
            )
        for inner in [*node.args[:1], *([] if plain else [getattr(node.func, "value", node.func)])]:
            yield self._swap("surplus", node, inner)
        for i, j in itertools.combinations(range(len(node.args)), 2):
            order = list(node.args)
            order[i], order[j] = order[j], order[i]
            yield Edit("argument order", node, [(node, "args", order)])

    @property
    def used(self) -> set[str]:
        return {node.id for node in self.nodes if isinstance(node, ast.Name)}

    def _in_Attribute(self, node: ast.Attribute) -> Iterator[Edit]:
        if node.attr == "T":
            yield self._swap("surplus", node, node.value)

    def _in_Subscript(self, node: ast.Subscript) -> Iterator[Edit]:
        index, inner = node.slice, node.value
        if isinstance(index, ast.Tuple) and len(index.elts) == 2:
            yield Edit("index", node, [(index, "elts", index.elts[::-1])])
            yield from (Edit("index", node, [(node, "slice", part)]) for part in index.elts)
        elif isinstance(index, ast.Slice):
            for bound in filter(None, [index.lower, index.upper]):
                end = ast.unparse(bound).lstrip("-")
                for text in (f":{end}", f"{end}:", f"-({end}):"):
                    yield Edit("index", node, [(node, "slice", _expression(f"x[{text}]").slice)])
        elif not isinstance(index, ast.Tuple):
            yield Edit(
                "index", node, [(node, "slice", _expression(f"x[:, {ast.unparse(index)}]").slice)]
            )
        if isinstance(inner, ast.Subscript):
            yield Edit("index", node, [(node, "slice", inner.slice), (inner, "slice", index)])
        if type(node.ctx) is ast.Load:
            yield self._swap("surplus", node, inner)

    def _in_Name(self, node: ast.Name) -> Iterator[Edit]:
        if node.id in self.variables and type(node.ctx) is ast.Load:
            later = [
                n
                for n in self.nodes
                if isinstance(n, ast.Name) and n.id == node.id and n.lineno == node.lineno
            ]
            # A list that holds itself would send NumPy round and round.
            receiver = ast.unparse(getattr(self.parents[node], "func", node))
            for other in self.variables:
                if other != node.id and f"{other}.append" not in receiver:
                    yield Edit("name", self._around(node), [(node, "id", other)])
                    if len(later) > 2 and node is later[0]:
                        yield Edit("name", self._around(node), [(n, "id", other) for n in later])

    def _in_Constant(self, node: ast.Constant) -> Iterator[Edit]:
        value, at = node.value, self._around(node)
        if isinstance(self.parents[node], ast.JoinedStr):
            return
        if isinstance(value, bool):
            yield Edit("option", at, [(node, "value", not value)])
        elif isinstance(value, int | float):
            tiny = [1e-9, 1e-15] if 0 < value < 0.01 else []
            for other in tiny or [value + 1, value - 1, value * 100, value / 100]:
                yield Edit("number", at, [(node, "value", other)])
        if type(value) is int and value > 1:
            yield from (self._swap("number", node, f"len({name})", at) for name in self.variables)
        if isinstance(value, int | float | str):
            yield from (
                self._swap("number", node, name, at)
                for name in self.parameters
                if name not in self.used
            )
