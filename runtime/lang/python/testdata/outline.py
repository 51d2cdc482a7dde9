"""Prints what Python's own parser finds in every Nth file of the standard library, as one JSON object a line.

Usage: outline.py N
"""

import ast
import json
import pathlib
import sys
import sysconfig
import warnings

CALLABLES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def is_docstring(node):
    if not isinstance(node, ast.Expr) or not isinstance(node.value, ast.Constant):
        return False
    is_parenthesized = (node.lineno, node.col_offset) != (node.value.lineno, node.value.col_offset)
    return isinstance(node.value.value, (str, bytes)) and not is_parenthesized


def assigned_name(node):
    """Returns the variable with which an assignment begins, or ""."""
    if isinstance(node, ast.Assign):
        target = node.targets[0]
    elif isinstance(node, (ast.AugAssign, ast.AnnAssign)) and node.value:
        target = node.target
    elif type(node).__name__ == "TypeAlias":
        return node.name.id
    else:
        return ""
    called = [call.func for call in ast.walk(target) if isinstance(call, ast.Call)]
    for name in ast.walk(target):
        is_first = isinstance(name, ast.Name) and (name.lineno, name.col_offset) == (node.lineno, node.col_offset)
        if is_first and name not in called:
            return name.id
    return ""


def definitions(tree):
    for node in tree.body:
        if isinstance(node, CALLABLES):
            yield f"{[*node.decorator_list, node][0].lineno} callable {node.name}"
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            yield f"{node.lineno} import "
        elif not is_docstring(node):
            yield f"{node.lineno} statement {assigned_name(node)}"


def blocks(tree):
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            for part in node.body:
                is_named = isinstance(part, CALLABLES) and not part.name.startswith("__")
                yield f"{part.name if is_named else node.name} {part.lineno}-{part.end_lineno}"
            yield f"{node.name} {node.lineno}-{node.lineno}"
        elif isinstance(node, CALLABLES):
            yield f"{node.name} {node.lineno}-{node.end_lineno}"
        elif isinstance(node, ast.Assign):
            for target in node.targets:
                if isinstance(target, ast.Name):
                    yield f"{target.id} {node.lineno}-{node.end_lineno}"


def imports(tree):
    nodes = [node for node in ast.walk(tree) if isinstance(node, (ast.Import, ast.ImportFrom))]
    for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset)):
        for alias in node.names:
            parts = [getattr(node, "module", None), alias.name.strip("*")]
            yield "." * getattr(node, "level", 0) + ".".join(filter(None, parts))


def main():
    warnings.simplefilter("ignore")
    library = pathlib.Path(sysconfig.get_path("stdlib"))
    paths = sorted(path for path in library.rglob("*.py") if "site-packages" not in path.parts)
    for path in paths[:: int(sys.argv[1])]:
        try:
            source = path.read_text(encoding="utf-8-sig")
            tree = ast.parse(source)
        except (SyntaxError, ValueError):  # the library's own tests have files that are wrong on purpose
            continue
        found = {
            "path": str(path),
            "source": source,
            "definitions": list(definitions(tree)),
            "blocks": list(blocks(tree)),
            "imports": list(imports(tree)),
        }
        print(json.dumps(found))


if __name__ == "__main__":
    main()
