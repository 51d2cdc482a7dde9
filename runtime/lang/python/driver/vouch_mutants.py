"""Chooses the small faults that can be planted in an expression or a statement."""

from __future__ import annotations

import ast
import typing

from vouch_syntax import is_incidental, is_number, is_sequence, rebuilt

MAX_QUOTED = 30

SYMBOLS: dict[type, str] = {
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.And: "and",
    ast.Or: "or",
}

REPLACEMENTS: dict[type, type] = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.Mult,
    ast.And: ast.Or,
    ast.Or: ast.And,
}


class Fault(typing.NamedTuple):
    """What a mutant says that it changes, and the code that it runs instead."""

    text: str
    code: typing.Any


def faults_of(node: ast.AST) -> list[Fault]:
    """Returns the faults in a node's own operators or value, and not those in its children."""
    if isinstance(node, ast.Constant):
        return literal_faults(node)
    if isinstance(node, ast.expr) and is_number(node):
        text = ast.unparse(node)
        return [Fault(f"`{text}` to `({text}) + 1`", ast.BinOp(node, ast.Add(), ast.Constant(1)))]
    if isinstance(node, ast.Compare):
        return [comparison_fault(node, i) for i in range(len(node.ops))]
    if isinstance(node, (ast.BinOp, ast.BoolOp, ast.AugAssign)) and type(node.op) in REPLACEMENTS:
        # Subtracting from a string fails on any input, which says nothing about the inputs.
        if is_sequence(node.value if isinstance(node, ast.AugAssign) else node):
            return []
        suffix = "=" if isinstance(node, ast.AugAssign) else ""
        new = REPLACEMENTS[type(node.op)]
        return [Fault(f"`{SYMBOLS[type(node.op)]}{suffix}` to `{SYMBOLS[new]}{suffix}`", rebuilt(node, op=new()))]
    return []


def comparison_fault(node: ast.Compare, index: int) -> Fault:
    old = type(node.ops[index])
    ops = list(node.ops)
    ops[index] = REPLACEMENTS[old]()
    return Fault(f"`{SYMBOLS[old]}` to `{SYMBOLS[REPLACEMENTS[old]]}`", rebuilt(node, ops=ops))


def literal_faults(node: ast.Constant) -> list[Fault]:
    old = node.value
    new: bool | float | str
    if isinstance(old, bool):
        new = not old
    elif isinstance(old, (int, float)) and old + 1 != old:
        new = old + 1
    elif isinstance(old, str):
        new = old + "X"
    else:
        return []
    text = f"`{old!r}` to `{new!r}`"
    if isinstance(old, str) and len(old) > MAX_QUOTED:
        text = "the string gets one more character"
    return [Fault(text, ast.Constant(new))]


def negation(test: ast.expr) -> Fault:
    return Fault("the condition is negated", ast.UnaryOp(ast.Not(), test))


def lost_result() -> Fault:
    return Fault("the result is replaced by `None`", ast.Constant(None))


def omission() -> Fault:
    return Fault("the statement is left out", ast.Pass())


def can_be_left_out(node: ast.stmt, bound: set[str]) -> bool:
    """Bound holds the variables that have a value by now. Without its first assignment, any use of one would fail."""
    if isinstance(node, ast.Expr):
        value = node.value.value if isinstance(node.value, ast.Await) else node.value
        return isinstance(value, ast.Call) and not is_incidental(value)
    if isinstance(node, ast.Assign):
        return not is_incidental(node.value) and names_bound_by(*node.targets) <= bound
    return isinstance(node, ast.AugAssign)


def names_bound_by(*targets: ast.AST) -> set[str]:
    nodes = [node for target in targets for node in ast.walk(target)]
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
