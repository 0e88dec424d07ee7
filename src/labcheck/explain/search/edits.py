"""The small changes that undo a usual slip, as edits of a function's syntax tree."""

import ast
import builtins
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...checks.student_code import Definition, functions_of
from .rewrites import AROUND, rewrites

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
    "reindex": "fill_value=0",
    "unstack": "fill_value=0",
    **dict.fromkeys(("zeros_like", "empty_like", "full"), "dtype=float"),
    **dict.fromkeys(("zeros", "empty"), "dtype=int"),
}
OPERATORS = [[ast.Add, ast.Sub, ast.Mult, ast.Div], [ast.BitAnd, ast.BitOr]]
MISTYPED = {ast.BitXor: ast.Pow, ast.FloorDiv: ast.Div, ast.Pow: ast.Mult, ast.MatMult: ast.Mult}
COMPARISONS = [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq]


@dataclass(eq=False)
class Edit:
    kind: str
    at: Any  # what to quote
    changes: list[tuple[ast.AST, str, Any]]  # a node, a field of it, and that field's new value


def edits_of(tree: Definition) -> list[Edit]:
    found = [edit for function in functions_of(tree) for edit in _Edits(function).all()]
    return [*found, *(_of_class(tree) if isinstance(tree, ast.ClassDef) else ())]


def _of_class(tree: ast.ClassDef) -> Iterator[Edit]:
    """A method inside another, and state that a method should set afresh."""
    methods = functions_of(tree)
    made = [line for method in methods if method.name == "__init__" for line in method.body]
    for method in methods:
        for inner in (each for each in method.body if isinstance(each, ast.FunctionDef)):
            yield Edit("indent", inner, [(tree, "body", [*tree.body, inner])])
        for kind, lines, owner in (("class attribute", tree.body, "self."), ("set once", made, "")):
            for line in (each for each in lines if isinstance(each, ast.Assign)):
                afresh = ast.parse(owner + ast.unparse(line)).body
                yield Edit(kind, line, [(method, "body", [*afresh, *method.body])])


def _expression(text: str) -> Any:
    return ast.parse(text.strip(), mode="eval").body


def _filled(template: str, node: ast.AST) -> Any:
    """It holds `node` itself in place of `_`, so that a second edit inside that still counts."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> ast.AST:
            return node if name.id == "_" else name

    return Filler().visit(_expression(template))


def _called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", getattr(call.func, "id", "")))


def _lacks(call: ast.Call, option: str) -> bool:
    """A change to several calls quotes the first, which must be one that it changes."""
    return option not in map(ast.unparse, call.keywords)


def _with_option(call: ast.Call, option: str) -> tuple[ast.AST, str, Any]:
    new = _expression(f"f({option})").keywords[0]
    return call, "keywords", [*(k for k in call.keywords if k.arg != new.arg), new]


class _Edits:
    def __init__(self, function: ast.FunctionDef) -> None:
        self.function = function
        body = function.body[ast.get_docstring(function) is not None :]
        self.nodes = [node for statement in body for node in ast.walk(statement)]
        self.parents = {c: n for n in [function, *self.nodes] for c in ast.iter_child_nodes(n)}
        self.parameters = [each.arg for each in function.args.args if each.arg != "self"]
        stored = (n.id for n in self.nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store)
        self.variables = list(dict.fromkeys([*self.parameters, *stored]))

    def all(self) -> Iterator[Edit]:
        calls = [n for n in self.nodes if isinstance(n, ast.Call) and _called(n) in REDUCTIONS]
        for option in ("axis=0", "axis=1", "axis=-1", "keepdims=True"):
            other = [call for call in calls if _lacks(call, option)]
            for some in (other, [c for c in other if all(k.arg != "axis" for k in c.keywords)]):
                if len(some) > 1:
                    kind = "axes" if "axis" in option else "kept axis"
                    yield Edit(kind, some[0], [_with_option(call, option) for call in some])
        for name, option in OPTIONS.items():
            alike = [n for n in self.nodes if isinstance(n, ast.Call) and _called(n) == name]
            alike = [call for call in alike if _lacks(call, option)]
            if len(alike) > 1:
                yield Edit("options", alike[0], [_with_option(call, option) for call in alike])
        for name in self.parameters:
            yield from self._wherever_read(name)
        given = self.function.args
        for argument, default in zip(given.args[::-1], given.defaults[::-1], strict=False):
            if isinstance(default, ast.List | ast.Dict):
                afresh = ast.parse(f"{argument.arg} = {argument.arg}.copy()").body
                body = [*afresh, *self.function.body]
                yield Edit("shared default", self.function, [(self.function, "body", body)])
        for node in [self.function, *self.nodes]:
            yield from getattr(self, f"_in_{type(node).__name__}", lambda _: ())(node)
            if isinstance(getattr(node, "body", None), list):
                yield from self._in_block(node)
            if node is self.function:
                continue
            at = self._around(node) if isinstance(node, ast.Name) else node
            for kind, text in rewrites(node, self.parents[node], self.variables):
                yield self._swap(kind, node, _filled(text, node), at)
            if getattr(node, "id", "") in self.parameters:
                yield self._swap("copy", node, _filled("_.copy()", node), at)

    def _wherever_read(self, name: str) -> Iterator[Edit]:
        """One wrong idea of an argument shows at each of its uses."""
        reads = [node for node in self.nodes if getattr(node, "id", "") == name]
        if len(reads) < 2:
            return
        first = min(reads, key=lambda node: getattr(node, "lineno", 0))
        for kind in ("container", "transposed"):
            anew = ast.parse(f"{name} = {ast.unparse(_filled(AROUND[kind][0], first))}").body
            body = [*anew, *self.function.body]
            yield Edit(kind, first, [(self.function, "body", body)])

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
        return parent if getattr(parent, "lineno", 0) == getattr(node, "lineno", -1) else node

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
            if statement in self.nodes and len(body) > 1:
                kind = "branch" if isinstance(statement, ast.If) else "statement"
                yield Edit(kind, statement, [(node, "body", body[:i] + body[i + 1 :])])
            if isinstance(statement, ast.Break | ast.Continue):
                other = "break" if isinstance(statement, ast.Continue) else "continue"
                yield self._swap("leaving", statement, ast.parse(other).body[0])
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
                    again = [earlier, *statement.body]
                    yield Edit("before the loop", earlier, [(statement, "body", again)])
            if isinstance(statement, ast.If) and not statement.orelse:
                yield from self._falling_through(node, i)
            # A `return` in the loop would end it at once, which can be right only by luck.
            following = body[i + 1] if i + 1 < len(body) else ast.Return()
            if isinstance(statement, ast.For) and not isinstance(following, ast.Return):
                into = [
                    (statement, "body", [*statement.body, following]),
                    (node, "body", body[: i + 1] + body[i + 2 :]),
                ]
                yield Edit("indent", following, into)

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
        for start in node.value.elts if isinstance(node.value, ast.Tuple) else [node.value]:
            if re.fullmatch(r"-?[\d.]+", ast.unparse(start)):
                yield from (self._swap("start", start, f"{s}_np.inf", node) for s in "+-")
        if len(node.targets) > 1:
            apart = "; ".join(f"{ast.unparse(each)} = {value}" for each in node.targets)
            yield self._swap("shared names", node, ast.parse(f"if True: {apart}").body[0])

    def _in_AugAssign(self, node: ast.AugAssign) -> Iterator[Edit]:
        target, value = ast.unparse(node.target), ast.unparse(node.value)
        anew = ast.unparse(ast.BinOp(_expression(target), node.op, node.value))
        yield self._swap("copy", node, ast.parse(f"{target} = {anew}").body[0])
        yield self._swap("overwrite", node, ast.parse(f"{target} = {value}").body[0])
        yield from self._operators(node)

    def _operators(self, node: ast.BinOp | ast.AugAssign) -> Iterator[Edit]:
        own = type(node.op)
        others = [other for group in OPERATORS if own in group for other in group if other != own]
        others += [ast.MatMult] if own is ast.Mult else []
        yield from (Edit("operator", node, [(node, "op", other())]) for other in others)
        if own in MISTYPED:
            yield Edit("mistyped", node, [(node, "op", MISTYPED[own]())])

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
        if isinstance(call := self._value_of(right), ast.Call) and call.args:  # 1 - f(x)
            moved = ast.Call(call.func, [ast.BinOp(left, node.op, call.args[0])], call.keywords)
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

    def _value_of(self, node: ast.AST) -> ast.AST:
        """What a name was last given, or else the node itself."""
        given = {ast.unparse(n.targets[0]): n.value for n in self.nodes if type(n) is ast.Assign}
        return given.get(getattr(node, "id", ""), node)

    def _in_List(self, node: ast.List | ast.Tuple) -> Iterator[Edit]:
        is_index = isinstance(self.parents[node], ast.Subscript)
        if len(node.elts) == 2 and type(node.ctx) is ast.Load and not is_index:
            yield Edit("item order", node, [(node, "elts", node.elts[::-1])])

    _in_Tuple = _in_List

    def _in_BoolOp(self, node: ast.BoolOp) -> Iterator[Edit]:
        yield Edit(
            "operator", node, [(node, "op", ast.Or() if type(node.op) is ast.And else ast.And())]
        )

    def _in_If(self, node: ast.If) -> Iterator[Edit]:
        for test in ast.walk(node.test):
            match test:
                case ast.Compare(left, [_], [ast.Name(best)]) if best not in self.parameters:
                    kept = ast.parse(f"{best} = {ast.unparse(left)}").body
                    yield Edit("never updated", test, [(node, "body", [*kept, *node.body])])

    def _in_UnaryOp(self, node: ast.UnaryOp) -> Iterator[Edit]:
        yield self._swap("surplus", node, node.operand)

    def _in_Compare(self, node: ast.Compare) -> Iterator[Edit]:
        for i, own in enumerate(node.ops):
            for other in COMPARISONS if type(own) in COMPARISONS else ():
                if other is not type(own):
                    same_way = COMPARISONS.index(other) // 2 == COMPARISONS.index(type(own)) // 2
                    same_way &= other not in (ast.Eq, ast.NotEq)
                    yield Edit(
                        "comparison" if same_way else "reversed",
                        node,
                        [(node, "ops", [*node.ops[:i], other(), *node.ops[i + 1 :]])],
                    )

    def _in_Call(self, node: ast.Call) -> Iterator[Edit]:
        name, plain = _called(node), isinstance(node.func, ast.Name)
        if name in REDUCTIONS:
            numpy = [(node, "func", _expression(f"_np.{name}"))] if plain else []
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
        for length in self.parameters if name == "bincount" else ():
            yield Edit("option", node, [_with_option(node, f"minlength={length}")])
        if name in ("argsort", "sort_values"):
            yield Edit("stable", node, [_with_option(node, "kind='stable'")])
        for other in {other: 0 for group in RELATED if name in group for other in group}:
            if other != name:
                if plain and not hasattr(builtins, other):
                    yield Edit("function", node, [(node, "func", _expression(f"_np.{other}"))])
                yield Edit("function", node, [(node.func, "id" if plain else "attr", other)])
        for option in filter(None, [OPTIONS.get(name), *(f"{p}={p}" for p in self.parameters)]):
            if option.partition("=")[0] not in self.used or option in OPTIONS.values():
                yield Edit("option", node, [_with_option(node, option)])
        if node.args and isinstance(first := node.args[0], ast.Call) and first.args:
            outer = ast.Call(node.func, [first.args[0], *node.args[1:]], node.keywords)
            turned = ast.Call(first.func, [outer, *first.args[1:]], first.keywords)
            yield self._swap("brackets", node, ast.unparse(turned))
        nameable = node.args and not node.keywords and not isinstance(node.args[-1], ast.Starred)
        for word in ("size", "axis") if nameable else ():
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
            for part in (each for each in index.elts if isinstance(each, ast.Slice)):
                for bound in filter(None, [part.lower, part.upper]):
                    yield self._swap("index", part, bound, node)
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
            scales = isinstance(getattr(self.parents[node], "op", None), ast.Mult | ast.Div)
            for other in tiny or [value + 1, value - 1, value * 100, value / 100]:
                yield Edit(
                    "factor" if scales and not tiny else "number", at, [(node, "value", other)]
                )
        if type(value) is int and value > 1:
            yield from (self._swap("number", node, f"len({name})", at) for name in self.variables)
        if isinstance(value, int | float | str):
            yield from (
                self._swap("number", node, name, at)
                for name in self.parameters
                if name not in self.used
            )
