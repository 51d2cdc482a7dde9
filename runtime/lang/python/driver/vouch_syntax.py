"""Builds syntax trees, and answers questions about them."""

from __future__ import annotations

import ast
import re
import typing
from typing import Any

Node = typing.TypeVar("Node", bound=ast.AST)

# The calls that only write a log, and those that only affect speed or room.
LOG_NAME = re.compile(
    r"(?i)(^|[._])(log|logger|logging|getLogger|warnings)\.(debug|info|warn|warning|error|exception|critical|log)$"
    r"|stderr\.write$|^warn$|\.print_exc$"
)
HINT_NAMES = ("setrecursionlimit", "stack_size", "set_int_max_str_digits", "lru_cache", "flush", "sleep")
ERROR_NAME = re.compile(r"(Error|Exception|Warning)$")
UNREACHABLE_TEXT = re.compile(r"(?i)unreachable|impossible|(cannot|can't|never|not) (happen|be reached|get here)")


def rebuilt(node: Node, **changes: Any) -> Node:
    """Returns a copy of a node with some fields changed. It shares the other children."""
    return type(node)(**{**vars(node), **changes})


def load(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())


def call(name: str, *args: ast.expr) -> ast.expr:
    return ast.Call(load(name), list(args), [])


def either(*values: ast.expr) -> ast.expr:
    return ast.BoolOp(ast.Or(), list(values))


def dotted_name(node: ast.AST | None) -> str:
    """Returns the text of a name with attributes, as "os.path.join". What is called on the way is left out."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute):
        return f"{dotted_name(node.value)}.{node.attr}"
    if isinstance(node, ast.Call):
        return dotted_name(node.func)
    return ""


def last_name(node: ast.AST | None) -> str:
    return dotted_name(node).rpartition(".")[2]


def is_number(node: ast.AST) -> bool:
    """Reports whether an expression is made of numeric literals alone, as 2**31 - 1 is."""
    if isinstance(node, ast.UnaryOp):
        return not isinstance(node.op, ast.Not) and is_number(node.operand)
    if isinstance(node, ast.BinOp):
        return is_number(node.right) and is_number(node.left)
    return isinstance(node, ast.Constant) and type(node.value) in (int, float)


def is_constant(node: ast.AST) -> bool:
    if isinstance(node, ast.Tuple):
        return all(map(is_constant, node.elts))
    return isinstance(node, ast.Constant) or is_number(node)


def is_repeatable(node: ast.AST) -> bool:
    """Reports whether evaluating an expression twice in a row is the same as doing so once."""
    return isinstance(node, ast.Name) or is_constant(node)


def is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and type(node.value) in (str, bytes))


def is_sequence(node: ast.AST) -> bool:
    """Reports whether an expression is seen to be a string or a collection, so that + and * on it are no arithmetic."""
    if isinstance(node, ast.BinOp):
        return is_sequence(node.right) or is_sequence(node.left)
    if isinstance(node, ast.Subscript):
        return isinstance(node.slice, ast.Slice)
    if isinstance(node, ast.Call):
        return last_name(node) in ("str", "chr", "list", "set", "join", "format", "lower", "upper", "strip")
    return is_text(node) or isinstance(node, (ast.List, ast.Tuple, ast.Set, ast.ListComp))


def is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def fixed_truth(test: ast.expr) -> bool | None:
    """Returns the outcome of a condition that always has the same one."""
    if isinstance(test, ast.Constant):
        return bool(test.value)
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        truth = fixed_truth(test.operand)
        return None if truth is None else not truth
    if last_name(test) == "TYPE_CHECKING":
        return False
    return None


def is_main_guard(test: ast.expr) -> bool:
    return isinstance(test, ast.Compare) and dotted_name(test.left) == "__name__" and isinstance(test.ops[0], ast.Eq)


def is_incidental(node: ast.AST) -> bool:
    """Reports whether a node is a call that makes an error, writes a log or only affects speed."""
    if not isinstance(node, ast.Call):
        return False
    name = dotted_name(node)
    if name == "print":
        return any(keyword.arg == "file" and last_name(keyword.value) == "stderr" for keyword in node.keywords)
    if last_name(node) in ("exit", "error") and node.args and is_sequence(node.args[0]):
        return True  # sys.exit and argparse print such a message to standard error
    return bool(LOG_NAME.search(name) or ERROR_NAME.search(name)) or last_name(node) in HINT_NAMES


def leaves_block(body: list[ast.stmt]) -> bool:
    """Reports whether the code that follows a block is seen never to run after it."""
    return bool(body) and isinstance(body[-1], (ast.Return, ast.Raise, ast.Continue, ast.Break))


def only_raises(body: list[ast.stmt]) -> bool:
    *before, last = body
    return isinstance(last, ast.Raise) and all(isinstance(s, ast.Expr) and is_incidental(s.value) for s in before)


def is_unreachable(body: list[ast.stmt]) -> bool:
    """Reports whether all that a block does is to say that it cannot be reached."""
    if len(body) != 1:
        return False
    only = body[0]
    if isinstance(only, ast.Assert):
        return fixed_truth(only.test) is False
    if isinstance(only, ast.Expr):
        return last_name(only.value) == "assert_never"
    if not isinstance(only, ast.Raise):
        return False
    texts = [str(node.value) for node in ast.walk(only) if isinstance(node, ast.Constant)]
    return last_name(only.exc) == "AssertionError" or any(map(UNREACHABLE_TEXT.search, texts))
