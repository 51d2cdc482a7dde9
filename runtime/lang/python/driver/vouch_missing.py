"""Prints the top-level modules that a file needs and that cannot be found.

    vouch_missing.py FILE

It follows imports through the project's own files, and runs none of them.
"""

from __future__ import annotations

import ast
import importlib.util
import os
import sys
from collections.abc import Iterator

import vouch_modules


def required_imports(path: str) -> Iterator[tuple[str, int]]:
    """Yields the name and the number of leading dots of each import that a file cannot do without."""
    nodes: list[ast.AST] = [vouch_modules.parse(path)]
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module:
            yield node.module, node.level
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                yield alias.name, getattr(node, "level", 0)
        elif not isinstance(node, (ast.Try, ast.If)):  # an import under one of these is optional
            nodes.extend(ast.iter_child_nodes(node))


def own_files(name: str, roots: list[str]) -> Iterator[str]:
    """Yields the project's files that a dotted name can stand for."""
    for root in roots:
        if root.startswith(os.getcwd()) and "site-packages" not in root:
            stem = os.path.join(root, *name.split("."))
            yield from filter(os.path.exists, [stem + ".py", stem + "/__init__.py"])


def main(path: str) -> None:
    vouch_modules.make_importable(path)
    sys.path.extend(vouch_modules.project_roots())
    files = [os.path.abspath(path)]
    for file in files:
        for name, level in required_imports(file):
            roots = sys.path
            top = name.partition(".")[0]
            if level:
                roots = [os.path.normpath(os.path.join(file, *[".."] * level))]
            elif importlib.util.find_spec(top) is None:
                print(top)
            files.extend(own for own in own_files(name, roots) if own not in files)


if __name__ == "__main__":
    main(sys.argv[1])
