"""Tells from a file's syntax whether it awaits the result of a method that has no declaration."""

from __future__ import annotations

import ast
import collections
import functools
import types

from vouch_classes import assignments_in
from vouch_errors import is_project_file
from vouch_sources import FUNCTION_NODES, SCOPE_NODES, top_level
from vouch_syntax import last_name

# The functions of asyncio that take coroutines first, and the one that takes them at any position.
TAKES_FIRST = {"as_completed", "create_task", "ensure_future", "run_until_complete", "shield", "wait_for"}
TAKES_ALL = "gather"


def is_awaited(method: str, frame: types.FrameType) -> bool:
    """Reports whether the call of a method that a frame is about to make is one that it awaits."""
    file = frame.f_code.co_filename
    return is_project_file(file) and (method, frame.f_lineno) in awaited_calls(file)


@functools.cache
def awaited_calls(file: str) -> set[tuple[str, int]]:
    """Returns the name and each line of the methods whose results a file awaits."""
    definitions = [node for node in top_level(file) if isinstance(node, SCOPE_NODES)]
    functions = [node for top in definitions for node in ast.walk(top) if isinstance(node, FUNCTION_NODES)]
    methods = [method for function in functions for method in awaited_methods(function)]
    return {(m.attr, line) for m in methods for line in range(m.lineno, (m.end_lineno or m.lineno) + 1)}


def awaited_methods(function: ast.AST) -> list[ast.Attribute]:
    # What is assigned or appended to each variable.
    held: dict[str, list[ast.AST]] = collections.defaultdict(list)
    awaited: list[ast.AST] = []
    for node in ast.walk(function):
        for target, value in assignments_in(node):
            if isinstance(target, ast.Name):
                held[target.id].append(value)
        if isinstance(node, ast.Await):
            awaited.append(node.value)
        elif isinstance(node, ast.Call):
            awaited.extend(coroutines_given_to(node))
            if isinstance(node.func, ast.Attribute) and node.func.attr == "append":
                held[last_name(node.func.value)].extend(node.args)

    methods = []
    # The list grows as it is read.
    for node in awaited:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            methods.append(node.func)
        elif isinstance(node, ast.Name):
            awaited.extend(held.pop(node.id, ()))
        else:
            awaited.extend(items_in(node))
    return methods


def coroutines_given_to(call: ast.Call) -> list[ast.expr]:
    name = last_name(call.func)
    if name == TAKES_ALL:
        return call.args
    return call.args[:1] if name in TAKES_FIRST or ast.unparse(call.func) == "asyncio.run" else []


def items_in(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.Starred):
        return [node.value]
    if isinstance(node, (ast.ListComp, ast.SetComp, ast.GeneratorExp)):
        return [node.elt]
    return node.elts if isinstance(node, (ast.List, ast.Tuple, ast.Set)) else []
