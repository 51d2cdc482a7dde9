"""Evaluates annotations that are strings, even where they name what only a type checker imports."""

from __future__ import annotations

import ast
import builtins
import contextlib
import functools
import os
import sys
import types
import typing
from typing import Any

from vouch_errors import is_project_file
from vouch_sources import flattened, top_level
from vouch_syntax import last_name, load

UNION_NAME = "__vouch_union__"

# These are imported for an annotation's sake. Another library is not, since that may take seconds.
CHEAP_MODULES = {"decimal", "fractions", "ipaddress", "numbers", "pathlib", "urllib", "uuid", "zoneinfo"}


class Scope(typing.Dict[str, Any]):
    """The names that the annotations of a function or a class can use."""

    def __init__(self, variables: dict[str, Any], owner: type | None) -> None:
        """Variables are the module's, and owner is the class that Self stands for."""
        super().__init__({UNION_NAME: typing.Union})
        self.variables = variables
        self.owner = owner

    def __missing__(self, name: str) -> Any:
        if self.owner and name == "Self":
            return self.owner
        for names in (self.variables, vars(builtins)):
            if name in names:
                return names[name]
        if self.owner and name == self.owner.__name__:
            return self.owner
        if isinstance(nested := getattr(self.owner, name, None), type):
            return nested
        return checker_imports(self.variables.get("__name__", "")).get(name, getattr(typing, name, Any))

    def evaluate(self, text: str) -> Any:
        try:
            return eval(compiled(text), {}, self)
        except Exception:
            return Any


class UnionRewriter(ast.NodeTransformer):
    """Spells X | Y as Union[X, Y], which Python 3.9 can evaluate, and which takes strings."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        options = ast.Tuple([self.visit(node.left), self.visit(node.right)], ast.Load())
        return ast.Subscript(load(UNION_NAME), options, ast.Load())


@functools.cache
def compiled(text: str) -> types.CodeType:
    tree: ast.Expression = UnionRewriter().visit(ast.parse(text.strip(), mode="eval"))
    return compile(ast.fix_missing_locations(tree), "<annotation>", "eval")


@functools.cache
def checker_imports(module_name: str) -> dict[str, Any]:
    """Returns the names that a module imports under `if TYPE_CHECKING`. The module itself does not get them."""
    module = sys.modules.get(module_name)
    path = getattr(module, "__file__", None) or ""
    names = {"__name__": module_name, "__package__": getattr(module, "__package__", None)}
    for block in top_level(path) if is_project_file(path) else ():
        if isinstance(block, ast.If) and last_name(block.test) == "TYPE_CHECKING":
            for statement in flattened(block.body):
                if isinstance(statement, (ast.Import, ast.ImportFrom)) and is_cheap(statement, path):
                    with contextlib.suppress(Exception, SystemExit):
                        exec(compile(ast.Module([statement], []), path, "exec", dont_inherit=True), names)
    return names


def is_cheap(statement: ast.Import | ast.ImportFrom, path: str) -> bool:
    if isinstance(statement, ast.ImportFrom) and statement.level:
        return True
    name = statement.module if isinstance(statement, ast.ImportFrom) else statement.names[0].name
    top = (name or "").partition(".")[0]
    if top in sys.modules or top in CHEAP_MODULES:
        return True
    sibling = os.path.join(os.path.dirname(path), top)
    return os.path.exists(sibling + ".py") or os.path.isdir(sibling)
