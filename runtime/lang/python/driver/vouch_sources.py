"""Finds the file and the syntax tree that define a loaded function or class."""

from __future__ import annotations

import ast
import collections
import functools
import inspect
import sys
import types
import typing
from collections.abc import Iterator
from typing import Any

import vouch_modules
from vouch_errors import PROJECT_PREFIX, is_project_file

FunctionNode = typing.Union[ast.FunctionDef, ast.AsyncFunctionDef]

FUNCTION_NODES = (ast.FunctionDef, ast.AsyncFunctionDef)
SCOPE_NODES = (*FUNCTION_NODES, ast.Lambda, ast.ClassDef)
# The fields in which a statement, a handler or a case holds statements.
BLOCK_FIELDS = ("body", "orelse", "finalbody", "handlers", "cases")


class Definition:
    """A function's syntax tree, indexed in one pass."""

    def __init__(self, node: FunctionNode) -> None:
        self.node = node
        positional = [*node.args.posonlyargs, *node.args.args]
        self.receiver = positional[0].arg if positional else ""  # if it is a method
        self.parents: dict[ast.AST, ast.AST] = {}
        # Each mention of a name, and of an attribute of the receiver. An inner function's parameter is one.
        self.names: dict[str, list[ast.AST]] = collections.defaultdict(list)
        self.attributes: dict[str, list[ast.Attribute]] = collections.defaultdict(list)
        # What its own return statements give, other than None.
        self.results: list[ast.expr] = []
        self.is_generator = False

        pending: list[tuple[ast.AST, ast.AST, bool]] = [(statement, node, True) for statement in node.body]
        for child, parent, is_own in pending:
            self.parents[child] = parent
            self.note(child, is_own)
            is_own = is_own and not isinstance(child, SCOPE_NODES)
            if not isinstance(child, (ast.Name, ast.Constant)):
                pending.extend((inner, child, is_own) for inner in ast.iter_child_nodes(child))

    def note(self, node: ast.AST, is_own: bool) -> None:
        if isinstance(node, ast.Name):
            self.names[node.id].append(node)
        elif isinstance(node, ast.Attribute):
            if is_name(node.value, self.receiver):
                self.attributes[node.attr].append(node)
        elif isinstance(node, ast.arg):
            self.names[node.arg].append(node)
        elif is_own and isinstance(node, ast.Return):
            if node.value and not is_none(node.value):
                self.results.append(node.value)
        elif is_own and isinstance(node, (ast.Yield, ast.YieldFrom)):
            self.is_generator = True

    def ancestors(self, node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Yields each node around one, the innermost first, with its child on the way there."""
        while node in self.parents:
            yield self.parents[node], node
            node = self.parents[node]


def is_name(node: ast.AST | None, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def is_none(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def is_store(node: ast.AST) -> bool:
    return not isinstance(getattr(node, "ctx", None), ast.Load)


def unwrapped(target: Any) -> Any:
    """Returns the function inside decorators and a bound method. A class stays as it is."""
    if isinstance(target, type):
        return target
    try:
        target = inspect.unwrap(target)
    except Exception:  # an object that makes up its attributes
        return target
    return target.__func__ if isinstance(target, types.MethodType) else target


def file_of(target: Any) -> str:
    """Returns the path of the file that defines a function, a class or an object's class, or else ""."""
    target = unwrapped(target)
    if isinstance(target, functools.partial):
        return file_of(target.func)
    if isinstance(target, types.FunctionType):
        return target.__code__.co_filename
    return file_of_class(target if isinstance(target, type) else target.__class__)


@functools.cache
def file_of_class(kind: type) -> str:
    """A method is the surer sign: a package may put its own name in __module__, and two scripts may have one name."""
    for name, item in list(vars(kind).items()):
        is_own_method = type(item) is types.FunctionType and item.__qualname__ == f"{kind.__qualname__}.{name}"
        if is_own_method and is_project_file(path := file_of(item)):
            return path
    return getattr(sys.modules.get(kind.__module__), "__file__", None) or ""


def relative(path: str) -> str:
    """Returns the host's name for a file of the project."""
    return path.removeprefix(PROJECT_PREFIX)


def definition_of(target: Any) -> Definition | None:
    """Returns the definition of a function, if that is a def statement of the project's."""
    function = unwrapped(target)
    if not isinstance(function, types.FunctionType) or not is_project_file(function.__code__.co_filename):
        return None
    code = function.__code__
    node = functions_in(code.co_filename).get((code.co_name, code.co_firstlineno))
    return indexed(node) if node else None


@functools.cache
def indexed(node: FunctionNode) -> Definition:
    return Definition(node)


@functools.cache
def functions_in(path: str) -> dict[tuple[str, int], FunctionNode]:
    """Returns a file's functions by name and first line, which is that of any decorator."""
    found: dict[tuple[str, int], FunctionNode] = {}
    pending = top_level(path)
    for node in pending:
        if isinstance(node, FUNCTION_NODES):
            first = node.decorator_list[0] if node.decorator_list else node
            found[node.name, first.lineno] = node
        if isinstance(node, SCOPE_NODES):
            pending.extend(flattened(node.body))
    return found


def top_level(path: str) -> list[ast.AST]:
    """Returns the statements of a file that are outside its functions and classes."""
    try:
        return flattened(vouch_modules.parse(path).body)
    except (OSError, SyntaxError, ValueError, RecursionError):  # the code does not come from that text
        return []


def flattened(block: Any) -> list[ast.AST]:
    """Returns the statements of a block, with those inside its conditions, loops and the like."""
    found: list[ast.AST] = list(block)
    for node in found:
        if not isinstance(node, SCOPE_NODES):
            for field in BLOCK_FIELDS:
                found.extend(getattr(node, field, ()))
    return found
